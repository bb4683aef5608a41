"""Files that other programs wrote give the values that those programs computed."""

import sys

import numpy as np
import pytest

import somviewer as sv
from tests.formats.samples import FILES, expected

MAPS = sorted(p.name for p in FILES.iterdir() if p.suffix in (".cod", ".mat", ".wts", ".rds") and "two_" not in p.name)


def label_rows(data):
    columns = [cells for cells in data.labels.values() if cells.dtype == object]
    return [[cells[row] for cells in columns if cells[row]] for row in range(len(data))]


@pytest.mark.parametrize("name", ["toolbox_nan.data", "toolbox_x.data", "sompak_synthetic.dat", "somoclu_input.lrn"])
def test_data(name):
    data, want = sv.read_data(FILES / name), expected(name)
    np.testing.assert_array_equal(data.values, np.array(want["data"], float))
    assert list(data.names) == want.get("comp_names", [f"column {n}" for n in range(1, 5)])
    assert label_rows(data) == want.get("labels", [[]] * 60)
    if "label_names" in want:
        assert list(data.labels) == want["label_names"]
    if "keys" in want:
        assert data.labels["Key"].tolist() == want["keys"]


@pytest.mark.parametrize("name", MAPS)
def test_map(name):
    som, want = sv.read_map(FILES / name), expected(name)
    shape = {"toroid": "torus"}.get(want["shape"], want["shape"])
    assert som.grid == sv.Grid(want["rows"], want["cols"], want["lattice"].replace("hexa", "hex"), shape)
    columns = np.arange(want["cols"])[:: -1 if name.endswith(".rds") and want["lattice"] == "hexa" else 1]
    np.testing.assert_array_equal(som.codebook, np.array(want["codebook_rc"])[:, columns].reshape(-1, 4))
    assert som.mask.tolist() == want.get("mask", [1] * 4)
    assert list(som.names) == want.get("comp_names", [f"column {n}" for n in range(1, 5)])
    if "neigh" in want:
        assert som.settings["kernel"] == want["neigh"]
        assert [list(labels) for labels in som.labels] == [labels for row in want["labels_rc"] for labels in row]
    if "codebook_denormalized_rc" in want:
        np.testing.assert_allclose(som.prototypes, np.reshape(want["codebook_denormalized_rc"], (-1, 4)), 1e-12)

    kept = want.get("data_in_file", True)
    ev = som.evaluate(sv.read_data(FILES / (want.get("data_file") or name)) if kept else np.array(want["data"], float))
    assert ev.bmu.tolist() == [-1 if rc is None else rc[0] * want["cols"] + columns[rc[1]] for rc in want["bmu_rc"]]
    assert (ev.quantization_error, ev.topographic_error) == pytest.approx((want["qe"], want["te"]), 1e-9)
    if want["lattice"] == "rect" and (eight := want.get("te_8", want.get("te_kohonen_adjacency"))):
        assert sv.read_map(FILES / name, diagonals=True).evaluate(ev.data).topographic_error == pytest.approx(eight)


@pytest.mark.parametrize("name", [name for name in MAPS if "data_struct" in expected(name)])
def test_data_struct(name):
    project, want = sv.read_file(FILES / name), expected(name)["data_struct"]
    [data], [som] = project.datasets, project.maps
    np.testing.assert_allclose(som.scaling.apply(data.values), np.array(want["data"], float), 1e-12, 1e-12)
    np.testing.assert_allclose(data.values, sv.read_data(FILES / "toolbox_nan.data").values, 1e-9)
    assert (list(data.names), list(data.labels)) == (want["comp_names"], want["label_names"])
    assert label_rows(data) == want["labels"]


def test_kohonen_hex_units_are_adjacent_where_kohonen_draws_them_one_apart():
    som, want = sv.read_map(FILES / "kohonen_hexagonal.rds"), expected("kohonen_hexagonal.rds")
    vectors = np.reshape(want["codebook_rc"], (-1, 4)).tolist()
    points = np.reshape(want["kohonen_pts_rc"], (-1, 2))[[vectors.index(each) for each in som.codebook.tolist()]]
    near = np.triu(np.linalg.norm(points[:, None] - points, axis=2) < 1.01, 1)
    np.testing.assert_array_equal(som.edges, np.argwhere(near))


def test_kohonen_scale_becomes_the_scaling():
    want = expected("kohonen_hexagonal.rds")
    centre, spread = sv.read_map(FILES / "kohonen_hexagonal.rds").scaling.linear
    np.testing.assert_allclose([centre, spread], [want["scaled_center"], want["scaled_scale"]], 1e-14)


def test_kohonen_layers_are_refused():
    with pytest.raises(sv.InputError, match=r"kohonen_two_layers\.rds: The map has 2 layers"):
        sv.read_map(FILES / "kohonen_two_layers.rds")


def test_kohonen_without_the_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rdata.parser", None)
    with pytest.raises(sv.InputError, match=r"somviewer\[r\]"):
        sv.read_map(FILES / "kohonen_hexagonal.rds")
