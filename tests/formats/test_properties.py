"""Round trips hold for any content, and a damaged file gives InputError and nothing else."""

import random
import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import somviewer as sv
from tests.formats import samples
from tests.formats.samples import FILES, described
from tests.formats.test_arrays import save

seeded = settings(derandomize=True, max_examples=25, deadline=None, database=None)
values = st.floats(-1e150, 1e150)
names = st.text(st.characters(categories=["L", "N", "P", "S"], include_characters=" "), min_size=1, max_size=6)
words = st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=4)
TOKENS = [b"", b"x", b"-1", b"0", b"1e999", b"9" * 25, b"\n", b"%", b"#", b"\t", b"\0", b"\xff\xff\xff\x7f", b"nan"]


def damaged(content, chance):
    """The content cut short, or with a few bytes changed, added or removed."""
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        at, kind = int(len(content) * chance.random() ** chance.choice([1, 3])), chance.random()
        if kind < 0.1:
            del content[at:]
        elif kind < 0.4:
            content[at : at + chance.randint(0, 4)] = chance.choice(TOKENS)
        else:
            content[at : at + 1] = chance.randbytes(1)
    return bytes(content)


@pytest.mark.parametrize("suffix", [".cod", ".wts", ".mat", ".som.h5"])
@seeded
@given(st.data())
def test_maps_round_trip(tmp_path_factory, suffix, drawn):
    grid = sv.Grid(drawn.draw(st.integers(1, 3)), drawn.draw(st.integers(2, 3)), "rect")
    own = drawn.draw(st.lists(names, min_size=1, max_size=3))
    labels = [drawn.draw(st.lists(words, max_size=0 if suffix == ".wts" else 2)) for _ in range(grid.units)]
    som = sv.Map(grid, drawn.draw(arrays(float, (grid.units, len(own)), elements=values)), names=own, labels=labels)
    path = tmp_path_factory.mktemp("map") / f"m{suffix}"
    sv.write_map(som, path)
    back = sv.read_map(path)
    assert described([back.grid, back.codebook, back.names, back.labels]) == described(
        [grid, som.codebook, som.names, som.labels]
    )


@pytest.mark.parametrize("suffix", [".dat", ".data", ".lrn", ".mat", ".npy", ".som.h5"])
@seeded
@given(st.data())
def test_data_round_trips(tmp_path_factory, suffix, drawn):
    own, rows = drawn.draw(st.lists(names, min_size=1, max_size=3)), drawn.draw(st.integers(1, 4))
    matrix = drawn.draw(arrays(float, (rows, len(own)), elements=values | st.just(np.nan)))
    data = sv.Dataset(matrix, own, {"the_label": drawn.draw(st.lists(words, min_size=rows, max_size=rows))})
    path = tmp_path_factory.mktemp("data") / f"d{suffix}"
    sv.write_data(data, path)
    back = sv.read_data(path, missing=())
    numbers = [column.array() for column in back.columns if column.role == "feature" or column.reason == "empty"]
    np.testing.assert_array_equal(np.transpose(numbers), matrix)
    if suffix != ".npy":
        assert (back.names, back.labels["the_label"].tolist()) == (data.names, data.labels["the_label"].tolist())


@pytest.mark.parametrize(
    "name",
    [
        *("toolbox_nan.data", "sompak_synthetic.dat", "toolbox_hexa_labels.cod", "somoclu_input.lrn"),
        *("somoclu_toroid.wts", "somoclu_toroid.umx", "somoclu_input.cls", "somoclu_input.names"),
        *("toolbox_toroid_mask_v6.mat", "toolbox_map_and_data.mat", "emulated_v73_map_var_norm.mat"),
        *("kohonen_hexagonal.rds", "version-1.som.h5", "a.npy", "a.npz", "a.h5"),
    ],
)
def test_damage_gives_input_error_and_nothing_else(tmp_path, name, rounds=25):
    path, chance = tmp_path / name, random.Random(name)
    opened = path.with_suffix({".umx": ".wts", ".cls": ".lrn", ".names": ".lrn"}.get(path.suffix, path.suffix))
    if name.startswith("a."):
        save(path, x=samples.numbers(9, 3))
    elif path.suffix in (".cls", ".names"):
        labels = {"class": ["p", "q"] * 20, "name": [*"abcd"] * 10}
        sv.write_data(sv.Dataset(samples.numbers(40, 2), labels=labels), opened)
    else:
        for each in FILES.glob(f"{path.stem}.*"):
            shutil.copy(each, tmp_path)
    content, whole = path.read_bytes(), described(sv.read_file(opened))
    for _ in range(rounds):
        path.write_bytes(damaged(content, chance))
        with suppress(sv.InputError):
            found = sv.read_file(opened)
            assert found.maps or found.datasets
            # Only our own format has checksums on everything.
            assert not name.endswith(".som.h5") or described(found) == whole


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
@settings(seeded, max_examples=100)
@given(
    arrays(int, st.tuples(st.integers(1, 3), st.integers(1, 3)), elements=st.sampled_from([2000, 1234, -99001, 125]))
)
def test_our_own_tables_open_without_a_question(tmp_path_factory, suffix, thousandths):
    path = tmp_path_factory.mktemp("table") / f"t{suffix}"
    sv.write_data(sv.Dataset(thousandths / 1000, [*"abc"][: thousandths.shape[1]]), path)
    back = sv.read_data(path)
    assert (back.values.tolist(), back.notes) == ((thousandths / 1000).tolist(), ())
