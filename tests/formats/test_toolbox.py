import numpy as np
import pytest
from scipy.io import loadmat, savemat

import somviewer as sv
from somviewer.core.data.scaling import Scaling, Step
from tests.formats import samples
from tests.formats.samples import FILES, assert_same_measures, expected, written


def structs(name):
    """A sample's variables as scipy reads them, to be changed and saved again."""
    return {key: value for key, value in loadmat(FILES / name).items() if not key.startswith("__")}


def test_scipy_reads_what_the_toolbox_wrote_and_what_we_write_alike(tmp_path):
    project = sv.read_file(FILES / "toolbox_toroid_mask_v6.mat")
    sv.write_map(project.maps[0], tmp_path / "m.mat", data=project.datasets[0])
    ours, theirs = (loadmat(p, simplify_cells=True) for p in (tmp_path / "m.mat", FILES / "toolbox_toroid_mask_v6.mat"))
    for key in ("type", "codebook", "topol", "neigh", "mask", "comp_names", "comp_norm"):
        np.testing.assert_equal(samples.described(ours["sMap"][key]), samples.described(theirs["torus"][key]))
    assert (list(ours["sMap"]), list(ours["sData"])) == (list(theirs["torus"]), list(theirs["sD"]))
    np.testing.assert_allclose(ours["sData"]["data"], theirs["sD"]["data"], 1e-12, 1e-12)


@pytest.mark.parametrize("before", [(), (Step("zscore", [0.3, 1.7]),), (Step("log", [-3]), Step("logistic", [1, 0.7]))])
def test_data_stored_as_ranks_measures_right(tmp_path, before):
    data = samples.data()
    values = Scaling((before,) * 3).apply(data.values)
    steps = tuple((*before, Step("rank", np.unique(column[~np.isnan(column)]))) for column in values.T)
    som = samples.som(scaling=Scaling(steps))
    sv.write_map(som, tmp_path / "m.mat", data=data)
    back = sv.read_file(tmp_path / "m.mat")
    assert_same_measures(som, data, back.maps[0], back.datasets[0])
    np.testing.assert_allclose(back.datasets[0].values, data.values, 1e-9, 1e-12)


def test_a_map_trained_on_the_bare_matrix_of_normalised_data(tmp_path):
    variables, want = structs("toolbox_toroid_mask_v6.mat"), expected("toolbox_toroid_mask_v6.mat")
    variables["torus"]["comp_norm"][0, 0] = np.empty((0, 0))
    savemat(tmp_path / "m.mat", variables)
    ev = sv.read_map(tmp_path / "m.mat").evaluate(sv.read_data(tmp_path / "m.mat"))
    assert ev.quantization_error == pytest.approx(want["qe"])
    variables["torus"]["codebook"][0, 0] = np.swapaxes(want["codebook_denormalized_rc"], 0, 1).reshape(-1, 4)
    savemat(tmp_path / "m.mat", variables)
    assert sv.read_map(tmp_path / "m.mat").scaling.is_identity


def test_several_maps(tmp_path):
    savemat(tmp_path / "m.mat", structs("toolbox_map_and_data.mat") | structs("toolbox_map_var_norm.mat") | {"n": 3})
    assert [som.name for som in sv.read_file(tmp_path / "m.mat").maps] == ["sMap", "sM"]
    with pytest.raises(sv.ChoiceNeeded) as raised:
        sv.read_map(tmp_path / "m.mat")
    assert raised.value.choices == {"dataset": ["sMap", "sM"]}
    assert sv.read_map(tmp_path / "m.mat", name="sM").grid.rows == 6


def test_a_map_beside_a_bare_matrix_gives_both(tmp_path):
    savemat(tmp_path / "m.mat", structs("toolbox_map_var_norm.mat") | {"D": samples.numbers(9, 4), "n": 3})
    project = sv.read_file(tmp_path / "m.mat")
    assert (len(project.maps), [len(data) for data in project.datasets]) == (1, [9])


def test_what_cannot_be_represented_is_refused(tmp_path):
    variables = structs("toolbox_map_var_norm.mat")
    variables["sM"]["comp_norm"][0, 0][0, 0]["method"][0, 0] = np.array(["eval"])
    savemat(tmp_path / "m.mat", variables)
    with pytest.raises(sv.InputError, match="'eval', which only MATLAB can apply"):
        sv.read_map(tmp_path / "m.mat")
    variables["sM"]["topol"][0, 0]["msize"][0, 0] = np.array([[2.0, 3, 4]])
    savemat(tmp_path / "m.mat", variables)
    with pytest.raises(sv.InputError, match="3 dimensions"):
        sv.read_map(tmp_path / "m.mat")
    with pytest.raises(sv.InputError, match="-v7"):
        sv.read_data(written(tmp_path, "text.mat", "# Created by Octave\n# name: a\n# type: scalar\n1\n"))


def test_a_file_that_crashes_scipy_is_refused():
    with pytest.raises(sv.InputError, match="damaged"):
        sv.read_file(FILES.parent / "damaged" / "crashes_loadmat.mat")
