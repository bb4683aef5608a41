"""The few units that win nearly all rows of a cell, among which the epochs of quick training search.

A cell lists the units that lie in it, and then those nearest to its border. The lists are as long as the cells' probes
show to be needed. A row whose BMU is not listed gets the nearest unit that is.
"""

import numpy as np

from somviewer.core.search import Fetch, Search
from somviewer.core.search.cells import PROBES, Cells
from somviewer.core.search.ranking import lowest, product, rank
from somviewer.core.search.scores import Points

# The share of the probes whose BMU is on their cell's list.
_RECALL = 0.99
# Multiplications in a full search, below which making the lists takes longer than they save.
_LEAST_WORK = 2**27
# A BMU's place on a list is estimated among about so many units.
_COMPARED = 1024


def shortlists(search: Search, cells: Cells, rows: int) -> np.ndarray | None:
    """Cells x places: rising units for a search of so many rows. None where a full search is about as quick."""
    units, features = search.codebook.shape
    if rows < 8 * PROBES or rows * units * (features + 16) < _LEAST_WORK:
        return None
    # A copy of a unit is never the BMU.
    eligible = np.flatnonzero(search.is_original)
    centres = search.frame.points(cells.centres.codebook, np.float32)
    margins = product(centres.matrix, search.scorer(np.float32, ()).weights[eligible].T)
    margins += np.square(centres.length)[:, None]
    margins -= margins.min(0)
    bmu = lowest(cells.probes.matrix, search.scorer(np.float32, cells.gaps).weights[eligible]).units[:, 0]
    step = 1 + len(eligible) // _COMPARED
    places = step * np.count_nonzero(
        margins[:, ::step][cells.probe_cell] <= margins[cells.probe_cell, bmu, None], axis=1
    )
    # Every unit is on the list of its own cell, or one that is on its way to some rare rows might lose them.
    length = max(np.sort(places)[int(_RECALL * len(places))], np.count_nonzero(margins == 0, axis=1).max())
    if length > len(eligible) // 2:
        return None
    return eligible[np.sort(np.argpartition(margins, length)[:, :length])]


def shortlisted_winners(
    search: Search, points: Points, scaled: Fetch, lists: np.ndarray, starts: list[int]
) -> np.ndarray:
    """Rows x 1: the nearest listed unit of `points`, of which those from each of the `starts` on share a list."""
    scorer, cell = search.scorer(np.float32, points.gaps), np.repeat(np.arange(len(lists)), np.diff(starts))
    # Every list has one of so many units that lie nearest to the centre of the frame.
    slack = scorer.slack(points.length, len(search.codebook) - lists.shape[1] + 1)
    places, _, doubts = rank(points.matrix, scorer.weights.take(lists, axis=0), slack, starts=starts)
    bmu = lists.take(cell[:, None] * lists.shape[1] + places)
    doubts[1] = np.where(doubts[1] < 0, -1, lists[cell[doubts[0]], doubts[1]])
    crowded = search.settle(bmu, doubts, scaled, bool(points.gaps))
    for each in np.unique(cell[crowded]):
        rows, among = crowded[cell[crowded] == each], Search(search.codebook[lists[each]], search.mask)
        bmu[rows] = lists[each][among.nearest(scaled(rows), 1)[0]]
    return bmu
