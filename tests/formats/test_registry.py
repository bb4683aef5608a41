import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import somviewer as sv
from somviewer.formats import registry
from tests.formats import samples
from tests.formats.samples import FILES, assert_same_measures, written


def test_the_table_loads_no_slow_library():
    code = "import sys, somviewer.formats.reading, somviewer.formats.writing; "
    code += "print({'h5py', 'scipy', 'duckdb', 'rdata'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_every_function_in_the_table_exists():
    for each in registry.formats():
        assert all(callable(registry.function_named(n)) for n in (each.reader, each.data_writer, each.map_writer) if n)
        assert set(each.unrecorded) <= set(each.options)


@pytest.mark.parametrize(
    ("read", "name", "options", "message"),
    [
        (sv.read_data, "absent.csv", {}, "does not exist"),
        (sv.read_data, "", {}, "is a folder"),
        (sv.read_data, "README.md", {}, "unknown suffix '.md'"),
        (sv.read_data, "sompak_hexa.cod", {}, "holds a map but no data"),
        (sv.read_data, "toolbox_map_var_norm.mat", {}, "holds a map but no data"),
        (sv.read_data, "kohonen_toroidal_rectangular.rds", {}, "holds a map but no data"),
        (sv.read_map, "toolbox_x.data", {}, "holds data but no map"),
        (sv.read_map, "somoclu_planar.umx", {}, "adds to a .wts"),
        (sv.read_map, "sompak_hexa.cod", {"lattice": "rect"}, "records its lattice as hex"),
        (sv.read_map, "somoclu_planar.wts", {"shape": "ball"}, "Unknown shape"),
        (sv.read_data, "somoclu_input.lrn", {"sheet": "a"}, "'sheet' does not apply"),
        (sv.read_data, "somoclu_input.lrn", {"roles": {"z": "label"}}, "no column 'z'"),
        (sv.read_map, "version-1.som.h5", {"name": "z"}, "no map named 'z'.*'first'"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(read, name, options, message):
    with pytest.raises(sv.InputError, match=message) as raised:
        read(FILES / name, **options)
    assert (FILES / name).name in str(raised.value)


@pytest.mark.parametrize("suffix", registry.FORMATS)
def test_an_empty_file(tmp_path, suffix):
    with pytest.raises(sv.InputError, match="is empty"):
        sv.read_file(written(tmp_path, f"a{suffix}", ""))


def test_suffixes_in_capitals_and_names(tmp_path):
    for suffix in ("wts", "umx"):
        shutil.copy(FILES / f"somoclu_toroid.{suffix}", tmp_path / f"Run.1.{suffix.upper()}")
    som = sv.read_map(tmp_path / "Run.1.WTS")
    assert (som.name, som.grid.shape) == ("Run.1", "torus")
    sv.write_map(som, tmp_path / "A.SOM.H5")
    assert sv.read_map(tmp_path / "A.SOM.H5").name == "Run.1"
    assert sv.read_data(FILES / "somoclu_input.lrn", name="own", roles={"pH": "label"}).name == "own"


@pytest.mark.parametrize(
    ("changes", "word", "keeping"),
    [
        ({"scaling": samples.scaling()}, "scaling", {".mat"}),
        ({"mask": [1, 0, 2]}, "mask", {".mat"}),
        ({"graph": sv.Grid(4, 3, "rect", "torus")}, "torus", {".mat", ".wts"}),
        ({"graph": sv.Grid(4, 3, "rect", "cylinder")}, "cylinder", {".mat"}),
        ({"graph": sv.Grid(4, 3)}, "hex", {".mat", ".cod"}),
        ({"graph": sv.Grid(4, 3, "rect", diagonals=True)}, "diagonal", set()),
    ],
)
@pytest.mark.parametrize("suffix", [".cod", ".wts", ".mat", ".som.h5"])
def test_a_map_measures_the_same_or_is_refused(tmp_path, changes, word, keeping, suffix):
    som, data, path = samples.som(sv.Grid(4, 3, "rect"), **changes), samples.data(), tmp_path / f"m{suffix}"
    if suffix in keeping | {".som.h5"}:
        sv.write_map(som, path)
        assert (sv.read_map(path).grid, sv.read_map(path).names) == (som.grid, som.names)
        assert_same_measures(som, data, sv.read_map(path), data)
        return
    with pytest.raises(sv.FormatLoss, match=word) as raised:
        sv.write_map(som, path)
    assert pickle.loads(pickle.dumps(raised.value)).losses == sv.losses(som, path)
    assert not list(tmp_path.iterdir())
    sv.write_map(som, path, lossy=True)
    np.testing.assert_array_equal(sv.read_map(path).codebook, som.prototypes)


@pytest.mark.parametrize("suffix", [".cod", ".wts", ".mat", ".som.h5"])
def test_scaled_files_keep_the_measures(tmp_path, suffix):
    som, data = samples.som(sv.Grid(4, 3, "rect"), scaling=samples.scaling(), mask=[0.5, 0, 2]), samples.data()
    unrelated = [written(tmp_path, f"m-scaled{each}", "mine") for each in (".dat", ".lrn")]
    paths = sv.write_scaled(som, data, tmp_path / f"m{suffix}")
    assert_same_measures(som, data, sv.read_map(paths[0]), sv.read_data(paths[-1]))
    assert sv.read_data(paths[-1]).labels["kind"].tolist() == data.labels["kind"].tolist()
    assert [path.read_text() for path in unrelated] == ["mine", "mine"]


def test_scaled_files_do_not_hide_a_lost_shape(tmp_path):
    som = samples.som(sv.Grid(4, 3, shape="torus"), mask=[1, 2, 3])
    with pytest.raises(sv.FormatLoss) as raised:
        sv.write_scaled(som, samples.data(), tmp_path / "m.cod")
    assert raised.value.losses == ["the torus shape, which becomes a sheet"]


def test_the_codebook_as_a_table(tmp_path):
    som = samples.som(scaling=samples.scaling(), names=["x", "b", "c"])
    sv.write_map(som, tmp_path / "m.csv", lossy=True)
    table = sv.read_data(tmp_path / "m.csv")
    np.testing.assert_array_equal(np.transpose([table.column(name).array() for name in som.names]), som.prototypes)
    assert [table.column(name).text(5) for name in ("unit", "row", "col", "x (2)")] == ["5", "1", "2", "2.5"]
    assert table.column("labels").text(0) == "one; two"


def test_a_mesh_needs_a_format_without_a_lattice(tmp_path):
    with pytest.raises(sv.InputError, match=r"m\.cod: This format needs a lattice"):
        sv.write_map(samples.project().maps[1], tmp_path / "m.cod", lossy=True)


@pytest.mark.parametrize("suffix", [".dat", ".data", ".lrn", ".mat", ".som.h5", ".tsv"])
def test_data_round_trips(tmp_path, suffix):
    data = samples.data()
    sv.write_data(data, tmp_path / f"d{suffix}")
    back = sv.read_data(tmp_path / f"d{suffix}")
    np.testing.assert_array_equal(back.values, data.values)
    assert back.names == data.names
    assert all(back.labels[name].tolist() == cells.tolist() for name, cells in data.labels.items())


def test_writing_needs_a_fitting_suffix(tmp_path):
    with pytest.raises(sv.InputError, match=r"Cannot write a map to m\.lrn.*\.cod"):
        sv.write_map(samples.som(), tmp_path / "m.lrn")
    with pytest.raises(sv.InputError, match=r"\.som\.h5"):
        sv.write_project(sv.Project(), tmp_path / "p.h5")
