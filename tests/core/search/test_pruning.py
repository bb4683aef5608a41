from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.search import Search, cells, pruning
from somviewer.core.search.scores import SearchSpace
from somviewer.core.training.batch import plan
from tests.core import slow


def fitted_cells(points, search, count):
    return cells.Cells.fitted(points[cells.rows_to_fit(len(points), count)], search.frame, search.mask, count)


def in_cells(values, codebook, mask):
    """A search, and the rows in 24 cells however loose those are."""
    search = Search(codebook, mask, SearchSpace.around(np.nan_to_num(values), mask))
    points = search.frame.points(values, np.float32)
    with patch.object(cells, "_are_compact", return_value=True):
        return search, pruning.PrunedRows.of(points, fitted_cells(points, search, 24), values.__getitem__)


def assert_cells_change_nothing(values, codebook, mask):
    search, pruned = in_cells(values, codebook, mask)
    for places in (1, 2):
        found = pruned.winners(search, values.__getitem__, places)
        assert_array_equal(np.sort(found), np.sort(Search(codebook, mask).nearest(values, places)[0]))


@pytest.mark.parametrize("gaps", [0, 0.02, 0.1, 0.5])
@pytest.mark.parametrize("features", [2, 30])
@pytest.mark.parametrize("kind", slow.AWKWARD)
def test_cells_find_the_bmus_of_the_full_search(kind, features, gaps):
    values = slow.AWKWARD[kind](slow.clustered(2250, features)).astype(float)
    assert_cells_change_nothing(slow.with_gaps(values[:2000], gaps), values[2000:], np.resize([1, 3, 0], features))


@pytest.mark.parametrize("gaps", [0, 0.4])
@pytest.mark.parametrize("levels", [1, 2, 9])
def test_repeated_rows_and_ties(levels, gaps):
    random = np.random.default_rng(0)
    values = slow.with_gaps(random.integers(levels, size=(3000, 2)) / 2, gaps)
    assert_cells_change_nothing(values, random.integers(5, size=(250, 2)), np.ones(2))


@pytest.mark.parametrize("gaps", [0, 0.4])
@pytest.mark.parametrize("distance", [1e3, 1e30])
def test_a_codebook_far_from_all_rows(distance, gaps):
    values = slow.with_gaps(slow.clustered(1000, 3), gaps)
    assert_cells_change_nothing(values, distance + slow.clustered(50, 3), np.ones(3))


def test_only_exact_repeats_of_a_lower_unit_are_passed_over():
    codebook = np.array([[1e20, 1], [0, 0], [1e20, 2], [0, 0], [1e20, 1]])
    assert Search(codebook, np.ones(2)).is_original.tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(("gaps", "kernel"), [(0, "gaussian"), (0, "bubble"), (0.1, "gaussian")])
def test_training_passes_over_most_units_and_gives_the_same_map(monkeypatch, gaps, kernel):
    values, grid, scored, rank = slow.with_gaps(slow.clustered(20_000, 12), gaps), sv.Grid(30, 30), [], pruning.rank

    def noting(matrix, weights, *arguments, **options):
        scored.append(len(weights))
        return rank(matrix, weights, *arguments, **options)

    monkeypatch.setattr(pruning, "rank", noting)
    som = sv.train(values, grid, epochs=4, kernel=kernel)
    assert len(scored) > 40
    assert np.mean(scored[-10:]) < grid.units / 2
    monkeypatch.setattr(plan, "cell_count", lambda *_: 0)
    assert_array_equal(sv.train(values, grid, epochs=4, kernel=kernel).codebook, som.codebook)


@pytest.mark.parametrize(("clusters", "has_cells"), [(1, False), (6, True)])
def test_only_rows_that_lie_in_groups_are_sorted_into_cells(clusters, has_cells):
    values = slow.clustered(8000, 30, clusters=clusters)
    search = Search(values[:300], np.ones(30))
    assert bool(fitted_cells(search.frame.points(values, np.float32), search, 16)) == has_cells


@pytest.mark.parametrize("gaps", [0, 0.01, 0.4])
def test_a_large_map_is_evaluated_in_cells_with_the_same_result(gaps, monkeypatch):
    values = slow.with_gaps(slow.clustered(16_000, 6), gaps)
    som = sv.train(values, sv.Grid(45, 50), kernel="bubble", epochs=2)
    monkeypatch.setattr(cells, "_LEAST_WORK", 2**20)
    search = Search(som.codebook, som.mask)
    assert pruning.cell_count(pruning.chunk_rows(search, len(values)), 6, som.units, 1)
    ev = som.evaluate(values)
    units, distances = search.nearest(som.scaling.apply(values))
    assert_array_equal([ev.bmu, ev.second_bmu], units.T)
    np.testing.assert_allclose([ev.distance, ev.second_distance], distances.T, 1e-14)
