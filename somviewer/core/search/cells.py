"""Rows sorted into compact cells, so that repeated searches can pass over the units that cannot win in a cell.

If unit v is nearest to a cell's centre c, then unit u loses to v for every row within r of c as soon as
|c - u|² - |c - v|² > 2 r |u - v|. The BMUs are those of the full search.
"""

import numpy as np

from somviewer.core.chunks import even_size, map_chunks, map_items, ranges, thread_count
from somviewer.core.progress import report
from somviewer.core.search import Fetch, Search
from somviewer.core.search.ranking import product, rank
from somviewer.core.search.scores import Points, Scorer
from somviewer.core.sums import sum_by_unit

_MOST_CELLS = 192
_FEWEST_CELLS = 8
_FEWEST_ROWS = 400
# Multiplications in the full search of one cell, below which its bookkeeping costs more than it saves.
_LEAST_WORK = 2**25
# The outermost rows would double a cell's radius, so they are searched in full.
_INSIDE = 0.96
_STEPS = 4


def cell_count(rows: int, features: int, units: int, searches: int) -> int:
    """How many cells pay for themselves in so many searches, or 0."""
    count = min(_MOST_CELLS, rows // _FEWEST_ROWS, rows * units * (features + 16) // _LEAST_WORK)
    return count if count >= _FEWEST_CELLS and units >= 128 and units * searches >= 2000 else 0


class Cells:
    """Points in up to `count` cells. Outliers and rows with missing values stay outside, and with 0 all do."""

    def __init__(self, points: Points, count: int) -> None:
        self._order: np.ndarray | None = None
        self._points, self._starts = points, [0]
        terms = points.matrix.shape[1] - len(points.gaps)
        if not count:
            return
        is_whole = np.isfinite(points.length) & points.matrix[:, terms:].all(1)
        if np.count_nonzero(is_whole) < len(points) / 4:
            return
        whole = Points(points.matrix[:, :terms], points.length, ())
        picked = np.random.default_rng(0).integers(len(points), size=16 * count)
        centres = _centres(whole[picked[is_whole[picked]]], count)
        scorer = Scorer(centres, np.float32)
        size = even_size(len(points), min(2**15, 2**21 // terms))
        parts = map_chunks(lambda rows: _nearest(whole[rows], scorer), len(points), size)
        cell, distance = map(np.concatenate, zip(*parts, strict=True))
        self._radii = _radii(cell, distance, is_whole, len(centres))
        cell[~(is_whole & (distance <= self._radii[cell]))] = len(centres)
        self._centres = np.column_stack([centres, np.ones(len(centres))]).astype(np.float32)
        self._starts = [0, *np.cumsum(np.bincount(cell, minlength=len(centres)))[: len(centres)].tolist()]
        self._order = np.argsort(cell, kind="stable")
        self._points = _reordered(points, self._order)

    def winners(self, search: Search, scaled: Fetch) -> np.ndarray:
        """Each row's BMU or -1, in the rows' own order."""
        order, cells, inside = self._order, len(self._starts) - 1, self._starts[-1]
        bmu = np.empty(len(self._points), np.int32)

        def work(task: tuple[slice, slice | None]) -> None:
            rows, part = task
            own = np.arange(rows.start, rows.stop) if order is None else order[rows]

            def fetch(doubtful: np.ndarray) -> np.ndarray:
                return scaled(own[doubtful])

            found = self._in_cells(search, part, fetch) if part else search.winners(self._points[rows], fetch)
            bmu[own] = found[:, 0]

        size = max(1, min(-(-cells // (3 * thread_count())), 8 * search.chunk_rows * cells // max(inside, 1)))
        in_cells = [(slice(self._starts[part.start], self._starts[part.stop]), part) for part in ranges(cells, size)]
        outside = ranges(len(bmu), even_size(len(bmu) - inside, search.chunk_rows), inside)
        list(map_items(work, [*in_cells, *((rows, None) for rows in outside)]))
        return bmu

    def _in_cells(self, search: Search, cells: slice, scaled: Fetch) -> np.ndarray:
        scorer, starts = search.scorer(np.float32, ()), self._starts[cells.start : cells.stop + 1]
        points = self._points[starts[0] : starts[-1]]
        matrix, slack = points.matrix[:, : self._centres.shape[1]], scorer.slack(points.length)
        bmu, doubts = np.empty((len(points), 1), np.int32), []
        for index, may_win in enumerate(_may_win(self._centres[cells], self._radii[cells], scorer)):
            report(index / len(starts))
            rows, units = slice(starts[index] - starts[0], starts[index + 1] - starts[0]), may_win.nonzero()[0]
            best, _, (row, unit) = rank(matrix[rows], scorer.weights.take(units, axis=0), slack[rows])
            bmu[rows] = units.take(best)
            if len(row):
                doubts.append([row + rows.start, np.where(unit < 0, -1, units[unit])])
        if doubts:
            search.resolve(bmu, np.concatenate(doubts, axis=1), scaled, ())
        return bmu


def _may_win(centres: np.ndarray, radii: np.ndarray, scorer: Scorer) -> np.ndarray:
    """Cells x units. Every rounding error counts in favour of the unit."""
    weights = scorer.weights
    scores = product(centres, weights.T)
    nearest = weights[scores.argmin(1)]
    reach = np.linalg.norm(centres[:, :-1], axis=1) + radii + np.sqrt(nearest[:, -1])
    error = 4 * scorer.rounding * (weights[:, -1] + np.square(reach)[:, None]) + 1e-30
    apart = product(np.column_stack([nearest[:, :-1] / -2, centres[:, -1]]), weights.T) + nearest[:, -1:] + error
    return scores <= scores.min(1, keepdims=True) + 2 * radii[:, None] * np.sqrt(apart) + error


def _nearest(points: Points, scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre, and an upper bound on its distance."""
    cell, score, _ = rank(points.matrix, scorer.weights, np.zeros(len(points), np.float32), crowd=0)
    squares = score + (1 + 2 * scorer.rounding) * points.length**2 + scorer.slack(points.length)
    return cell[:, 0].astype(np.uint8), np.sqrt(np.maximum(squares, 0))


def _centres(sample: Points, count: int) -> np.ndarray:
    """A few steps of k-means. Each adds the worst served points as centres, so that no cluster is left without one."""
    centres = sample.matrix[: count - _STEPS * (count // 12), :-1]
    for _ in range(_STEPS):
        distance = _nearest(sample, Scorer(centres.astype(float), np.float32))[1]
        centres = np.vstack([centres, sample.matrix[np.argsort(distance)[len(sample) - count // 12 :], :-1]])
        cell = _nearest(sample, Scorer(centres.astype(float), np.float32))[0]
        sums = sum_by_unit(sample.matrix, cell, len(centres))
        sums = sums[sums[:, -1] > 0]
        centres = (sums[:, :-1] / sums[:, -1:]).astype(np.float32)
    return centres.astype(float)


def _radii(cell: np.ndarray, distance: np.ndarray, is_whole: np.ndarray, count: int) -> np.ndarray:
    """The same multiple of each cell's mean distance, such that most rows lie inside."""
    sample = np.flatnonzero(is_whole)[:: 1 + len(cell) // (200 * count)]
    cell, distance = cell[sample], distance[sample]
    means = np.bincount(cell, distance, count) / np.maximum(np.bincount(cell, minlength=count), 1) + 1e-30
    return (means * np.quantile(distance / means[cell], _INSIDE)).astype(np.float32)


def _reordered(points: Points, order: np.ndarray) -> Points:
    matrix = np.empty_like(points.matrix)
    if matrix.flags.c_contiguous:
        list(map_chunks(lambda rows: points.matrix.take(order[rows], 0, matrix[rows], "clip"), len(order), 2**12))
    else:
        list(map_items(lambda k: points.matrix[:, k].take(order, 0, matrix[:, k], "clip"), range(matrix.shape[1])))
    return Points(matrix, points.length[order], points.gaps)
