"""Bare arrays in NumPy, HDF5 and MATLAB files, in memory and past it."""

import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np
import pytest
from scipy.io import savemat

import somviewer as sv
from somviewer.core import limits
from somviewer.core.data.lazy import LazyMatrix
from somviewer.formats.arrays.stored import release
from tests.formats import samples
from tests.formats.samples import numbers


def save(path, compression=None, **arrays):
    if path.suffix == ".npy":
        np.save(path, *arrays.values())
    elif path.suffix == ".npz":
        np.savez_compressed(path, **arrays)
    elif path.suffix == ".mat":
        savemat(path, arrays, do_compression=True)
    else:
        with h5py.File(path, "w") as file:
            for name, array in arrays.items():
                file.create_dataset(name, data=array, compression=compression)
    return path


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".h5", ".mat"])
@pytest.mark.parametrize(("dtype", "order"), [("f8", "C"), ("f4", "F"), (">f8", "F"), ("i2", "C"), ("?", "C")])
def test_a_matrix_is_data(tmp_path, suffix, dtype, order):
    matrix = np.array(numbers(9, 4), dtype, order=order)
    data = sv.read_data(save(tmp_path / f"a{suffix}", x=matrix))
    np.testing.assert_array_equal(data.values, matrix)
    assert (data.values.dtype, data.name) == ("f4" if dtype == "f4" else "f8", "a")


@pytest.mark.parametrize("suffix", [".npz", ".h5", ".mat"])
def test_several_matrices_need_a_choice(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}", test=numbers(3, 2), train=numbers(9, 2), y=np.arange(9) % 2)
    with pytest.raises(sv.ChoiceNeeded) as raised:
        sv.read_file(path)
    assert raised.value.choices == {"dataset": ["test", "train"]}
    data = sv.read_data(path, dataset="train")
    assert (data.name, data.values.shape, data.labels["y"].tolist()) == ("a train", (9, 2), [0, 1] * 4 + [0])
    assert sv.read_data(path, dataset="y").values.size == 9
    with pytest.raises(sv.InputError, match="no 'z' among"):
        sv.read_data(path, dataset="z")


def test_names_and_records(tmp_path):
    path = save(
        tmp_path / "a.h5", **{"g/x": numbers(3, 2), "g/columns": [b"u", "ü".encode()], "g/y": [b"a", b"b", b""]}
    )
    assert (sv.read_data(path).names, sv.read_data(path).labels["y"].tolist()) == (("u", "ü"), ["a", "b", ""])
    records = np.array([(1.5, "p", 2), (2.5, "q", 7)], [("a", "f8"), ("kind", "U3"), ("b", "i4")])
    data = sv.read_data(save(tmp_path / "a.npy", x=records))
    assert (data.names, data.values.tolist(), list(data.labels)) == (("a", "b"), [[1.5, 2], [2.5, 7]], ["kind"])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[{}, 1]], object), "Python objects"),
        (np.ones((2, 2), complex), "complex"),
        (np.ones((2, 2, 2, 2)), "shape"),
        (np.ones((0, 2)), "shape"),
        (np.ones((2, 2, 2)), "open it as a map"),
    ],
)
def test_other_arrays_are_refused(tmp_path, array, message):
    with pytest.raises(sv.InputError, match=message):
        sv.read_data(save(tmp_path / "a.npy", x=array))


@pytest.mark.parametrize("order", "CF")
def test_a_3d_array_is_a_map_once_the_user_says_which(tmp_path, order):
    path = save(tmp_path / "m.npy", x=np.array(numbers(3, 4, 2), order=order))
    with pytest.raises(sv.ChoiceNeeded) as raised:
        sv.read_file(path)
    assert list(raised.value.choices) == ["holds", "lattice", "shape", "layout"]
    som = sv.read_map(path, shape="torus")
    assert (som.grid, som.codebook.tolist()) == (sv.Grid(3, 4, "rect", "torus"), numbers(12, 2).tolist())


@pytest.mark.parametrize("rows", [4, 5])
def test_minisom_hex_units_keep_their_neighbours(tmp_path, rows):
    # Each weight is the unit's own place in MiniSom: the last row and every second before it are half a step left.
    x, y = np.meshgrid(np.arange(3.0), np.arange(float(rows)))
    x[::-2] -= 0.5
    path = save(tmp_path / "m.npy", x=np.stack([x.T, y.T * 0.75**0.5], axis=2))
    som = sv.read_map(path, lattice="hex", layout="minisom")
    assert som.grid == sv.Grid(rows, 3)
    np.testing.assert_allclose(som.edge_lengths, 1)


def test_absurd_sizes_are_refused(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 9)})
    with pytest.raises(sv.InputError, match="header promises"):
        sv.read_data(tmp_path / "a.npy")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", (10**12, 9), "f8", chunks=(8, 9))
    with pytest.raises(sv.InputError, match="beyond the limits"):
        sv.read_data(tmp_path / "a.h5")


@pytest.mark.parametrize("kind", ["external link", "soft link", "external storage", "virtual"])
@pytest.mark.parametrize("name", ["a.h5", "version-1.som.h5", "emulated_v73_map_var_norm.mat"])
def test_hdf5_that_points_elsewhere_is_refused(tmp_path, kind, name):
    other, path = save(tmp_path / "other.h5", x=numbers(3, 2)), tmp_path / name
    if name != "a.h5":
        path.write_bytes((samples.FILES / name).read_bytes())
    with h5py.File(path, "a") as file:
        if kind.endswith("link"):
            file["g/x"] = h5py.ExternalLink(str(other), "x") if kind == "external link" else h5py.SoftLink("/y")
        elif kind == "virtual":
            layout = h5py.VirtualLayout((3, 2), "f8")
            layout[:] = h5py.VirtualSource(str(other), "x", (3, 2))
            file.create_virtual_dataset("x", layout)
        else:
            file.create_dataset("x", (3, 2), "f8", external=[(str(other), 0, 48)])
    with pytest.raises(sv.InputError, match="can draw on other files"):
        sv.read_file(path)


@pytest.fixture(params=[("a.npy", "C", None), ("a.npy", "F", None), ("a.h5", "C", None), ("a.h5", "C", "gzip")])
def stored(request, tmp_path):
    name, order, compression = request.param
    matrix = np.array(numbers(3000, 5), "f4", order=order)
    return save(tmp_path / name, compression, x=matrix), matrix


def test_lazy_rows_equal_those_in_memory(stored):
    path, matrix = stored
    values = sv.read_data(path, lazy=True).values
    picks = [slice(5, 900), slice(2990, 4000), slice(9, 3), slice(None, None, -7), [2999, 0, 0, 1500, -2], 7]
    picks += [matrix[:, 0] > 5, np.empty(0, int)]
    with ThreadPoolExecutor(4) as pool:
        for source in (values, pickle.loads(pickle.dumps(values))):
            for pick, block in zip(picks * 5, pool.map(source.__getitem__, picks * 5), strict=True):
                np.testing.assert_array_equal(block, matrix[pick], strict=True)
    assert len(pickle.dumps(values)) < 1000
    with pytest.raises(IndexError):
        values[[3000]]


def test_large_data_is_lazy_by_default(stored, monkeypatch):
    assert isinstance(sv.read_data(stored[0]).values, np.ndarray)
    monkeypatch.setattr(limits, "LAZY_BYTES", 1000)
    assert isinstance(sv.read_data(stored[0]).values, LazyMatrix)
    assert isinstance(sv.read_data(stored[0], lazy=False).values, np.ndarray)


def test_a_changed_file_is_never_read_as_the_old_one(stored):
    path, matrix = stored
    values = sv.read_data(path, lazy=True).values
    copy = pickle.dumps(values)
    save(path, x=matrix + 1)
    os.utime(path, (1, 1))
    for source in (values, values, pickle.loads(copy)):
        with pytest.raises(sv.InputError, match="has changed"):
            source[:5]


def test_lazy_data_survives_saves_over_its_own_file(stored, tmp_path):
    source, matrix = stored
    path = tmp_path / "p.som.h5"
    sv.write_data(sv.read_data(source, lazy=True, roles={"column 2": "label"}), path)
    release(source)
    source.unlink()
    data = sv.read_data(path)
    assert isinstance(data.values, LazyMatrix)
    copy = pickle.dumps(data.values)
    sv.write_project(sv.Project((samples.data(), data, data.with_roles({"column 1": "ignored"}))), path)
    np.testing.assert_array_equal(data.values[:], matrix[:, [0, 2, 3, 4]])
    release(path)
    for values in (data.values, pickle.loads(copy), sv.read_project(path, lazy=False).datasets[1].values):
        np.testing.assert_array_equal(values[:], matrix[:, [0, 2, 3, 4]])
    np.testing.assert_array_equal(sv.read_project(path).datasets[2].labels["column 2"], matrix[:, 1])
    assert path.stat().st_size < 2 * matrix.nbytes


@pytest.mark.parametrize("fault", ["heap of texts", "longer than the file"])
def test_damaged_texts_neither_hang_nor_fill_the_memory(tmp_path, fault):
    path = save(tmp_path / "a.h5", x=numbers(3, 2), y=[b"a", b"b", b"c"])
    content = bytearray(path.read_bytes())
    with h5py.File(path) as file:
        start = content.index(b"GCOL") + 16 if fault == "heap of texts" else file["y"].id.get_offset()
    content[start : start + 16] = bytes(16) if fault == "heap of texts" else b"\xee" * 16
    path.write_bytes(content)
    with pytest.raises(sv.InputError, match=fault):
        sv.read_data(path)


def test_lazy_data_trains_and_measures_as_in_memory(stored):
    lazy, held = (sv.read_data(stored[0], lazy=choice) for choice in (True, False))
    som = sv.train(lazy, sv.Grid(3, 4), epochs=2)
    np.testing.assert_allclose(som.codebook, sv.train(held, sv.Grid(3, 4), epochs=2).codebook, 1e-9, 1e-12)
    samples.assert_same_measures(som, lazy, som, held)
