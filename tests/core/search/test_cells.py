import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.search import Search, cells
from somviewer.core.search.scores import Frame
from somviewer.core.training import blocks
from tests.core import slow


def assert_cells_change_nothing(values, codebook, mask):
    search = Search(codebook, mask, Frame.around(np.nan_to_num(values), mask))
    found = cells.Cells(search.frame.points(values, np.float32), 24).winners(search, values.__getitem__)
    assert_array_equal(found, Search(codebook, mask).nearest(values, 1)[0][:, 0])


@pytest.mark.parametrize("gaps", [0, 0.02, 0.5])
@pytest.mark.parametrize("features", [2, 30])
@pytest.mark.parametrize("kind", slow.AWKWARD)
def test_cells_find_the_bmus_of_the_full_search(kind, features, gaps):
    values = slow.AWKWARD[kind](slow.clustered(2250, features)).astype(float)
    assert_cells_change_nothing(slow.with_gaps(values[:2000], gaps), values[2000:], np.resize([1, 3, 0], features))


@pytest.mark.parametrize("levels", [1, 2, 9])
def test_repeated_rows_and_ties(levels):
    random = np.random.default_rng(0)
    assert_cells_change_nothing(
        random.integers(levels, size=(3000, 2)) / 2, random.integers(5, size=(250, 2)), np.ones(2)
    )


def test_a_codebook_far_from_all_rows():
    for distance in (1e3, 1e30):
        assert_cells_change_nothing(slow.clustered(1000, 3), distance + slow.clustered(50, 3), np.ones(3))


def test_training_passes_over_most_units_and_gives_the_same_map(monkeypatch):
    values, grid, kept, may_win = slow.clustered(20_000, 8), sv.Grid(30, 30), [], cells._may_win

    def noting(*arguments):
        kept.append(may_win(*arguments))
        return kept[-1]

    monkeypatch.setattr(cells, "_may_win", noting)
    som = sv.train(values, grid, epochs=4)
    assert kept[-1].mean() < 0.5
    monkeypatch.setattr(blocks, "cell_count", lambda *_: 0)
    assert_array_equal(sv.train(values, grid, epochs=4).codebook, som.codebook)
