import re
from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.data.columns import Column
from somviewer.core.data.lazy import LazyColumn
from somviewer.core.data.no_data import coded_count, find_codes, parse_codes, with_missing
from somviewer.formats.tables.follower import Follower
from somviewer.formats.tables.text import read_pasted
from tests.core.stored import lazy_dataset
from tests.formats.tables.helpers import contents

PENGUINS = files("somviewer.resources") / "examples" / "penguins.csv"
TABLE = "id,a,b\n" + "".join(f"{row + 7},{row % 5},{row * 3}\n" for row in range(9))


@pytest.fixture
def coded_penguins(tmp_path):
    path = tmp_path / "coded.csv"
    path.write_text(re.sub(r"(?<=,)(NA)?(?=[,\n])", "-999", PENGUINS.read_text()))
    return path


def test_penguins_with_a_code_equal_penguins(coded_penguins):
    data, plain = sv.read_data(coded_penguins), sv.read_data(PENGUINS)
    assert contents(data) == contents(plain)
    assert "-999, in 19 cells" in data.notes[-1]
    assert_array_equal(sv.train(data).codebook, sv.train(plain).codebook)


def test_the_choice_can_be_undone_also_after_saving(coded_penguins, tmp_path):
    sv.write_data(sv.read_data(coded_penguins), tmp_path / "p.som.h5")
    data = sv.read_data(tmp_path / "p.som.h5")
    assert (data.column("sex").missing_codes, coded_count(data.column("sex"))) == ((-999,), 11)
    undone = with_missing(data, ())
    assert (contents(undone), undone.notes) == (contents(sv.read_data(coded_penguins, missing=())), ())
    assert contents(with_missing(undone)) == contents(data)
    one = with_missing(data.take(slice(10)), {"body_mass_g": ()})
    assert one.values[3].tolist()[3] == -999 and one.missing[3] == 3


@pytest.mark.parametrize(
    ("rest", "others", "codes"),
    [
        (np.linspace(2700, 6300, 20), [-999], [-999]),
        (np.linspace(-30, 40, 20), [-9999, -999, 9999], [-9999, -999, 9999]),
        (np.linspace(-3, 3, 20), [-99.99], [-99.99]),
        (np.float32(np.linspace(270, 300, 20)), np.float32([1e20, -99.99]), [-99.99, 1e20]),
        (np.float32(np.linspace(0, 1, 20)), np.float32([9.96921e36]), [9.96921e36]),
        (np.linspace(-400, 4000, 20), [-32768], [-32768]),
        ([1, 2, 3, 4, 5] * 4, [98, 99], [98, 99]),
        (np.linspace(0, 96, 20), [99, 999], [999]),
        (np.linspace(20, 700, 20), [999], []),
        (np.linspace(-800, 800, 20), [-999], []),
        (np.linspace(0, 1, 20), [5000, -1234], []),
        ([1, 2], [99], []),
        ([], [99.9] * 9, []),
    ],
)
def test_a_code_is_a_usual_one_far_outside_the_rest(rest, others, codes):
    cells = (
        np.concatenate([np.asarray(rest, np.asarray(others).dtype), others])
        if isinstance(others, np.ndarray)
        else np.array([*rest, *others], float)
    )
    assert find_codes(Column("x", cells)) == tuple(codes)


def test_declared_codes_hold_for_all_columns_but_ids_or_for_those_named():
    assert read_pasted(TABLE, missing=[9, 4]).missing.tolist() == [0, 0, 0, 1, 1, 0, 0, 0, 0]
    assert not np.isnan(read_pasted(TABLE, missing=9).labels["id"]).any()
    assert read_pasted(TABLE + "20,1,-999\n", missing={"a": [0]}).missing.tolist() == [1, 0, 0, 0, 0, 1, 0, 0, 0, 1]
    assert parse_codes(" 9999; −1,5 ") == (-1, 5, 9999)
    for missing, cause in (("NA", "are numbers"), ([np.nan], "are numbers"), ({"c": [1]}, "no column 'c'")):
        with pytest.raises(sv.InputError, match=cause):
            read_pasted(TABLE, missing=missing)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [(".npy", {}), (".npy", {"lazy": True}), (".dat", {}), (".lrn", {}), (".mat", {}), (".xlsx", {})],
)
def test_codes_in_other_formats(tmp_path, suffix, options):
    values = np.random.default_rng(0).uniform(1, 2, (30, 12))
    values[4, 2], values[5, 3] = -32768, 7
    sv.write_data(values, path := tmp_path / f"t{suffix}")
    for missing, rows in ((None, [4]), ((), []), ([7], [5])):
        assert np.flatnonzero(sv.read_data(path, missing=missing, **options).missing).tolist() == rows


def test_a_saved_map_applies_its_codes_to_new_data(tmp_path):
    sv.write_map(sv.train(read_pasted(TABLE, missing=[-1]), sv.Grid(2, 2)), tmp_path / "m.som.h5")
    som = sv.read_map(tmp_path / "m.som.h5")
    for new in (read_pasted("B,a\n-1,2\n3,1\n"), np.array([[2, -1], [1, 3]])):
        matched = som.match(new)
        assert_array_equal(matched.values, [[2, np.nan], [1, 3]])
        assert "-1, in 1 cell" in matched.notes[0]


def test_a_number_that_training_saw_is_no_code_in_a_small_batch():
    som = sv.train(sv.Dataset(np.arange(240.0).reshape(-1, 2), ["a", "b"]), sv.Grid(2, 2))
    batch = "a,b\n1,1\n2,1\n3,1\n1,2\n2,5\n99,4\n"
    assert read_pasted(batch).missing.sum() == 1
    assert (som.match(read_pasted(batch)).values[-1, 0], som.match(read_pasted(batch)).notes) == (99, ())


def test_a_followed_file_keeps_its_codes(tmp_path):
    (path := tmp_path / "log.csv").write_text(TABLE + "20,99,1\n")
    follower = Follower(path)
    follower.poll()
    with path.open("a") as file:
        file.write("21,99,99\n")
    assert_array_equal(follower.poll().values, [[np.nan, 99]])


def test_the_codes_of_all_columns_of_a_lazy_matrix_take_one_reading(tmp_path):
    values = np.random.default_rng(0).normal(size=(50, 30))
    data = lazy_dataset(np.where(np.eye(50, 30, 29), -999, values), tmp_path)
    assert [find_codes(column) for column in data.columns] == [()] * 29 + [(-999,)]
    assert find_codes(Column("blank", LazyColumn(data.values.source, -1))) == ()
    assert [len(ranges) for ranges in data.values.source.ranges_read().values()] == [1]
