import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.training.defaults import default_last_radius

RANDOM = np.random.default_rng(0)
YEAR = RANDOM.integers(1990, 2010, 120)
LATE = YEAR >= 2000
VALUES = RANDOM.normal(size=(120, 3)) + 50 * ~LATE[:, None]
KIND = np.where(LATE, RANDOM.choice(["b", "c"], 120), "a")


def table(rows=slice(None)):
    return sv.Dataset(VALUES[rows], list("xyz"), {"year": YEAR[rows], "kind": KIND[rows]}).with_roles(
        {"kind": "feature"}
    )


@pytest.mark.parametrize("rows", ["year >= 2000", LATE, LATE.tolist(), np.flatnonzero(LATE)[::-1]], ids=type)
@pytest.mark.parametrize("algorithm", ["batch", "sequential"])
def test_the_map_is_that_of_a_table_of_only_those_rows(rows, algorithm):
    weights = np.arange(120.0) + 1
    som = sv.train(table(), rows=rows, algorithm=algorithm, epochs=3, weights=weights, mask=[1, 2, 3, 4, 4, 4])
    alone = sv.train(table(LATE), algorithm=algorithm, epochs=3, weights=weights[LATE], mask=[1, 2, 3, 4, 4])
    assert (som.grid, som.names) == (alone.grid, alone.names)
    np.testing.assert_array_equal(som.prototypes, alone.prototypes)
    np.testing.assert_array_equal(som.training.rows, LATE)
    for again in (
        sv.train(table(), som.grid, mask=som.mask, **som.settings),
        sv.retrain(som, table()),
        sv.retrain(som, table(LATE)),
    ):
        np.testing.assert_allclose(again.codebook, som.codebook)


@pytest.mark.parametrize("train", [sv.grow_cells, sv.train_mscl])
def test_the_other_algorithms_take_rows_too(train):
    som = train(table(), rows="year >= 2000", units=4)
    assert som.prototypes[:, :3].max() < 10
    np.testing.assert_array_equal(som.evaluate(table()).seen, LATE)


def test_the_search_holds_rows_out_of_the_chosen_ones():
    found = sv.select_map(table(), [12], restarts=1, holdout=0.2, rows="year >= 2000")
    assert LATE[found.held_out].all()
    np.testing.assert_array_equal(found.best.evaluate(table()).seen, LATE & ~np.isin(np.arange(120), found.held_out))


@pytest.mark.parametrize("rows", ["year >= 2000", LATE], ids=type)
def test_the_rest_are_mapped_and_known_as_unseen_after_saving(rows, tmp_path):
    sv.write_map(sv.train(table(), rows=rows), tmp_path / "a.som.h5")
    som = sv.read_map(tmp_path / "a.som.h5")
    ev = som.evaluate(table())
    assert ev.is_mapped.all()
    assert {c.name: c for c in sv.row_table(ev)}["training"].array().tolist() == np.where(
        LATE, "seen", "unseen"
    ).tolist()
    assert ev.among(ev.seen).quantization_error == pytest.approx(som.evaluate(table(LATE)).quantization_error)
    assert som.evaluate(table(LATE)).seen.all()
    assert som.evaluate(table(~LATE)).seen is None
    in_reverse = som.evaluate(table(slice(None, None, -1))).seen
    assert np.array_equal(in_reverse, LATE[::-1]) if isinstance(rows, str) else in_reverse is None


def test_rows_that_stay_in_their_file_are_not_loaded(tmp_path):
    np.save(tmp_path / "a.npy", VALUES)
    data = sv.read_data(tmp_path / "a.npy", lazy=True)
    som = sv.train(data, rows="column 1 < 25")
    np.testing.assert_allclose(som.codebook, sv.train(VALUES[LATE]).codebook)
    assert isinstance(som.evaluate(data).among(LATE).data.values, LazyMatrix)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("year > 3000", "holds for 0 of the 120"),
        ([], "at least 2"),
        (LATE[:5], "5 entries"),
        ([0, 120], "no row of index 120"),
        (LATE.astype(int), "booleans"),
        ([0.5, 1.5], "whole indices"),
        (7, "whole indices"),
        ([[1], [2, 3]], "whole indices"),
    ],
)
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(sv.InputError, match=message):
        sv.train(table(), rows=rows)


def test_a_small_map_comes_out_sharper_and_stays_in_order():
    points = RANDOM.normal(size=(1000, 6)) * [3, 2, 1, 1, 0.5, 0.5]
    grid = sv.Grid(3, 4, "rect", diagonals=True)
    sharp, blurred = (sv.train(points, grid, radius=radius, scaling=None).evaluate(points) for radius in (None, 1))
    assert np.mean(sharp.distance**2) < 0.75 * np.mean(blurred.distance**2)
    assert sharp.topographic_error < 0.1
    assert sv.train(points, grid, kernel="bubble").last_radius == 1


@pytest.mark.parametrize("kind", [("hex", "sheet"), ("rect", "sheet"), ("hex", "torus")])
def test_a_map_of_the_default_size_ends_at_radius_1(kind):
    for rows in range(2, 300, 3):
        assert default_last_radius(sv.default_grid(RANDOM.normal(size=(rows, 2)), *kind), rows) == 1


def test_retraining_on_another_table_keeps_the_condition():
    values = np.random.default_rng(0).normal(size=(200, 3))
    old, new = sv.Dataset(values[:100], list("abc")), sv.Dataset(values, list("abc"))
    som = sv.train(old, rows="a > 0", epochs=2)
    expected = sv.train(new, som.grid, **som.settings)
    np.testing.assert_array_equal(sv.retrain(som, new).codebook, expected.codebook)
