"""Rows sorted by cell, so that a search can pass over most units for each.

`landmarks` finds the units that cannot win in a cell, and the BMUs then equal those of the full search. Quick training
passes over far more with its `shortlists`.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import even_size, map_chunks, map_items, ranges, thread_count
from somviewer.core.progress import report, stage
from somviewer.core.search import Fetch, Search
from somviewer.core.search.cells import Cells, cell_count, rows_to_fit
from somviewer.core.search.landmarks import Landmarks
from somviewer.core.search.ranking import rank
from somviewer.core.search.scores import Points
from somviewer.core.search.shortlists import shortlisted_winners

# The most that one thread sorts into cells for a single search.
_CHUNK_VALUES = 2**21
_CHUNK_ROWS = 2**17


def chunk_rows(search: Search, rows: int) -> int:
    """How many of so many rows to give `nearest_two` at once: enough to fill cells, where those pay."""
    units, features = search.codebook.shape
    size = even_size(rows, min(_CHUNK_VALUES // features, _CHUNK_ROWS))
    return size if cell_count(size, features, units, 1) else search.chunk_size(rows)


def nearest_two(search: Search, scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same as `search.nearest(scaled)`, but quicker for many rows on a large map."""
    if not (count := cell_count(len(scaled), len(search.mask), len(search.codebook), 1)):
        return search.nearest(scaled)
    with stage(0, 0):
        points = search.frame.points(scaled, np.float32)
        cells = Cells.fitted(points[rows_to_fit(len(points), count)], search.frame, search.mask, count)
        pruned = PrunedRows.of(points, cells, scaled.__getitem__)
    return search.measured(scaled, pruned.winners(search, scaled.__getitem__, 2), bool(points.gaps))


@dataclass(frozen=True, eq=False)
class PrunedRows:
    """With `cells`, `cell` has each row's, and `points` are in the `order` that sorts the rows by it."""

    points: Points
    cells: Cells | None = None
    cell: np.ndarray | None = None
    order: np.ndarray | None = None

    @classmethod
    def of(cls, points: Points, cells: Cells | None, scaled: Fetch) -> "PrunedRows":
        if cells is None:
            return cls(points)
        order = np.argsort(cell := cells.of(points, scaled), kind="stable")
        return cls(_reordered(points, order), cells, cell, order)

    def sample(self, rows: np.ndarray, in_cells: bool) -> "PrunedRows":
        """Some of the rows."""
        if not in_cells or self.cell is None:
            return PrunedRows(self.take(rows))
        order = np.argsort(cell := self.cell[rows], kind="stable")
        return PrunedRows(self.take(rows[order]), self.cells, cell, order)

    def take(self, rows: np.ndarray) -> Points:
        """The points at some indices in the rows' own order."""
        return self.points[rows if self.order is None else self._place[rows]]

    @cached_property
    def _place(self) -> np.ndarray:
        place = np.empty(len(self.points), np.int32)
        place[self.order] = np.arange(len(place))
        return place

    @cached_property
    def _starts(self) -> list[int]:
        """Where each cell's points begin, and then those that have no cell."""
        if self.cells is None or self.cell is None:
            return [0]
        return np.searchsorted(self.cell, np.arange(len(self.cells) + 1, dtype=np.uint8), sorter=self.order).tolist()

    def winners(self, search: Search, scaled: Fetch, places: int = 1, lists: np.ndarray | None = None) -> np.ndarray:
        """Rows x places, in the rows' own order: each one's nearest units in no set order, or -1.

        With `lists`, the rows of a cell get the nearest unit on its shortlist.
        """
        cells, inside, gaps = len(self._starts) - 1, self._starts[-1], self.cells.gaps if self.cells else ()
        bmu = np.empty((len(self.points), places), np.int32)
        landmarks = Landmarks(search, gaps, places) if cells and lists is None else None

        def work(task: tuple[slice, slice | None]) -> None:
            rows, part = task
            own = np.arange(rows.start, rows.stop) if self.order is None else self.order[rows]

            def fetch(doubtful: np.ndarray) -> np.ndarray:
                return scaled(own[doubtful])

            if part is None:
                bmu[rows if self.order is None else own] = search.winners(self.points[rows], fetch, places)
                return
            points = self.points[rows].without_gaps_but(gaps)
            starts = [start - rows.start for start in self._starts[part.start : part.stop + 1]]
            if landmarks:
                bmu[own] = _proven_winners(search, points, fetch, landmarks, starts, places)
            elif lists is not None:
                bmu[own] = shortlisted_winners(search, points, fetch, lists[part], starts)

        tasks = (3 if landmarks else 1) * thread_count()
        size = max(1, min(-(-cells // tasks), 8 * search.chunk_rows * cells // max(inside, 1)))
        in_cells = [(slice(self._starts[part.start], self._starts[part.stop]), part) for part in ranges(cells, size)]
        outside = ranges(len(bmu), search.chunk_size(len(bmu) - inside, are_points=True), inside)
        list(map_items(work, [*in_cells, *((rows, None) for rows in outside)]))
        return bmu


def _proven_winners(
    search: Search, points: Points, scaled: Fetch, landmarks: Landmarks, starts: list[int], places: int
) -> np.ndarray:
    """The nearest units of `points`, of which those from each of the `starts` on share a cell."""
    scorer = search.scorer(np.float32, points.gaps)
    slack, bmu, doubts = scorer.slack(points.length, places), np.empty((len(points), places), np.int32), []
    # A copy of a unit is never the BMU, but may be the second.
    eligible = search.is_original if places == 1 else True
    parts = [slice(start, stop) for start, stop in pairwise(starts) if start < stop]
    for rows, may_win in zip(parts, landmarks.may_win(points, parts) & eligible, strict=True):
        report(rows.start / len(points))
        units = may_win.nonzero()[0]
        best, _, (row, unit) = rank(points.matrix[rows], scorer.weights.take(units, axis=0), slack[rows], places)
        bmu[rows] = units.take(best)
        if len(row):
            doubts.append([row + rows.start, np.where(unit < 0, -1, units[unit])])
    if doubts:
        search.resolve(bmu, np.concatenate(doubts, axis=1), scaled, points.gaps)
    return bmu


def _reordered(points: Points, order: np.ndarray) -> Points:
    matrix = np.empty_like(points.matrix)
    if matrix.flags.c_contiguous:
        list(map_chunks(lambda rows: points.matrix.take(order[rows], 0, matrix[rows], "clip"), len(order), 2**12))
    else:
        list(map_items(lambda k: points.matrix[:, k].take(order, 0, matrix[:, k], "clip"), range(matrix.shape[1])))
    return Points(matrix, points.length[order], points.gaps)
