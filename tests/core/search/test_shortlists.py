import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.search import Search
from somviewer.core.search.shortlists import shortlists
from somviewer.core.training.batch import epochs
from tests.core import slow
from tests.core.search.test_pruning import in_cells
from tests.core.stored import lazy_dataset

GRID = sv.Grid(24, 24)
VALUES = slow.clustered(40_000, 16)


def assert_each_row_gets_the_nearest_listed_unit(values, codebook, mask, length):
    search, pruned = in_cells(values, codebook, mask)
    random, expected = np.random.default_rng(0), Search(codebook, mask).nearest(values, 1)[0]
    lists = np.sort([random.permutation(len(codebook))[:length] for _ in range(len(pruned.cells))])
    for cell, units in enumerate(lists):
        rows = pruned.cell == cell
        expected[rows] = units[Search(codebook[units], mask).nearest(values[rows], 1)[0]]
    assert_array_equal(pruned.winners(search, values.__getitem__, lists=lists), expected)


@pytest.mark.parametrize("length", [20, 270])
@pytest.mark.parametrize("gaps", [0, 0.02, 0.4])
@pytest.mark.parametrize("kind", slow.AWKWARD)
def test_the_search_is_exact_among_the_listed_units(kind, gaps, length):
    values = slow.AWKWARD[kind](slow.clustered(2300, 5)).astype(float)
    mask = np.array([1, 3, 0, 1, 1])
    assert_each_row_gets_the_nearest_listed_unit(slow.with_gaps(values[:2000], gaps), values[2000:], mask, length)


def test_ties_go_to_the_lowest_listed_unit():
    random = np.random.default_rng(0)
    values, codebook = random.integers(9, size=(3000, 2)) / 2, random.integers(5, size=(250, 2)).astype(float)
    assert_each_row_gets_the_nearest_listed_unit(values, codebook, np.ones(2), 100)


@pytest.mark.parametrize("grid", [GRID, sv.Grid(15, 17)])
def test_short_lists_have_nearly_every_bmu_and_every_unit(grid):
    som = sv.train(VALUES, grid, scaling=None)
    search, pruned = in_cells(VALUES, som.codebook, som.mask)
    lists = shortlists(search, pruned.cells, len(VALUES))
    assert lists.shape[1] < som.units / 4
    assert np.unique(lists).tolist() == list(range(som.units))
    assert (lists[pruned.cell] == som.evaluate(VALUES).bmu[:, None]).any(1).mean() > 0.98


def test_a_shapeless_cloud_gets_no_lists():
    values = slow.clustered(40_000, 40, clusters=1)
    search, pruned = in_cells(values, values[:600], np.ones(40))
    assert shortlists(search, pruned.cells, len(values)) is None


@pytest.mark.parametrize("gaps", [0, 0.002, 0.2])
def test_lists_cost_no_quality_and_the_seed_alone_decides_the_map(gaps, monkeypatch, tmp_path):
    values, made = slow.with_gaps(VALUES, gaps), []
    values[:40] = np.random.default_rng(0).normal(size=(40, 16)) / 3 + np.resize([12, -12], 16)
    monkeypatch.setattr(epochs, "shortlists", lambda *given: made.append(shortlists(*given)) or made[-1])
    with using_threads(1):
        som = sv.train(values, GRID)
    assert sum(lists is not None for lists in made) > 2
    with using_threads(3):
        assert_array_equal(sv.train(values, GRID).codebook, som.codebook)
    assert_array_equal(sv.train(lazy_dataset(values, tmp_path), GRID).codebook, som.codebook)

    monkeypatch.setattr(epochs, "shortlists", lambda *_: None)
    listed, full = som.evaluate(values), sv.train(values, GRID).evaluate(values)
    assert_array_equal(som.training.hits, listed.hits)
    assert listed.quantization_error < 1.003 * full.quantization_error
    assert listed.distance[:40].mean() < 1.1 * full.distance[:40].mean()
