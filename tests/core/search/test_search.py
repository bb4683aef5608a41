import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.search import Search
from tests.core import slow


def assert_equals_brute_force(rows, codebook, mask, count=2):
    units, distances = Search(codebook, mask).nearest(rows, count)
    seen = (~np.isnan(rows) * mask).any(1)
    assert (units[~seen] == -1).all()
    assert np.isnan(distances[~seen]).all()
    squares = slow.squares(rows[seen], codebook, mask)
    best = np.sort(squares, axis=1)[:, : count + 1]
    assert_allclose(distances[seen], np.sqrt(best[:, :count]), rtol=1e-14)
    # Two ways of adding up the same squares may differ in the last digit.
    clear = (np.diff(best) > 1e-14 * best[:, 1:]).all(1)
    assert_array_equal(units[seen][clear], np.argsort(squares, axis=1)[clear, :count])


@pytest.mark.parametrize("features", [1, 5, 40])
@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("kind", slow.AWKWARD)
def test_awkward_data(kind, gaps, features):
    values = slow.AWKWARD[kind](slow.clustered(500, features)).astype(float)
    mask = np.resize([2.5, 0, 1], features) if gaps else np.ones(features)
    assert_equals_brute_force(slow.with_gaps(values[:400], gaps), values[400:], mask)
    assert_equals_brute_force(slow.with_gaps(values[100:], gaps), values[:100], mask)


@pytest.mark.parametrize("rows", [1, 3, 3000])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_ties_go_to_the_lowest_unit(rows, count):
    random = np.random.default_rng(0)
    values, codebook = random.integers(4, size=(rows, 3)) / 2, random.integers(3, size=(70, 3)).astype(float)
    units, _ = Search(codebook, np.ones(3)).nearest(values, count)
    assert_array_equal(units, np.argsort(slow.squares(values, codebook), axis=1, kind="stable")[:, :count])


@pytest.mark.parametrize("features", [2, 300])
def test_margins_that_single_precision_cannot_see(features):
    random = np.random.default_rng(0)
    codebook = random.normal(size=(40, features))
    a, b = codebook[random.integers(40, size=(2, 600))]
    assert_equals_brute_force((a + b) / 2 + (a - b) * np.logspace(-13, -4, 600)[:, None], codebook, np.ones(features))


def test_a_map_of_two_units():
    assert_equals_brute_force(slow.clustered(9000, 2), np.array([[0.0, 1], [1, 0]]), np.ones(2))


def test_a_map_whose_units_are_all_alike():
    units, _ = Search(np.full((50, 3), 7.0), np.ones(3)).nearest(slow.clustered(500, 3))
    assert (units == [0, 1]).all()


def test_no_rows():
    units, distances = Search(np.eye(3), np.ones(3)).nearest(np.empty((0, 3)))
    assert units.shape == distances.shape == (0, 2)


def test_evaluation_of_many_chunks_leaves_the_data_untouched():
    values = slow.with_gaps(slow.clustered(70_000, 2), 0.01)
    before, codebook = values.copy(), slow.clustered(12, 2, seed=1)
    ev = sv.Map(sv.Grid(3, 4), codebook).evaluate(values)
    assert_array_equal(ev.bmu, np.where(np.isnan(values).all(1), -1, slow.squares(values, codebook).argmin(1)))
    assert_array_equal(values, before)
