"""Rows sorted into compact cells, so that repeated searches can pass over the units that cannot win in a cell.

`landmarks` finds those units. The BMUs equal those of the full search.
"""

from itertools import pairwise

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import even_size, map_chunks, map_items, ranges, thread_count
from somviewer.core.progress import report, stage
from somviewer.core.search import Fetch, Search
from somviewer.core.search.landmarks import Landmarks, nearest_vectors
from somviewer.core.search.ranking import rank
from somviewer.core.search.scores import Points, Scorer
from somviewer.core.sums import sum_by_unit

_MOST_CELLS = 128
_FEWEST_CELLS = 8
_FEWEST_ROWS = 400
# Multiplications in the full search of one cell, below which its bookkeeping costs more than it saves.
_LEAST_WORK = 2**25
# So many cells part the groups of most tables. Further ones save less, and must have four times that work.
_ORDINARY_CELLS = 32
# Cells whose rows lie further from their centre than this share of all rows' spread rule out hardly a unit.
_LOOSE = 0.7
_STEPS = 4
# From this share of complete rows, it is quicker to keep the cells for them and search the others in full.
_MOSTLY = 0.5
# The most that one thread sorts into cells for a single search.
_CHUNK_VALUES = 2**21
_CHUNK_ROWS = 2**17


def cell_count(rows: int, features: int, units: int, searches: int) -> int:
    """How many cells pay for themselves in so many searches, or 0."""
    paid_for = rows * units * (features + 16) // _LEAST_WORK
    count = min(_MOST_CELLS, rows // _FEWEST_ROWS, max(min(paid_for, _ORDINARY_CELLS), paid_for // 4))
    return count if count >= _FEWEST_CELLS and units >= 128 and units * searches >= 2000 else 0


def chunk_rows(search: Search, rows: int) -> int:
    """How many of so many rows to give `nearest_two` at once: enough to fill cells, where those pay."""
    units, features = search.codebook.shape
    size = even_size(rows, min(_CHUNK_VALUES // features, _CHUNK_ROWS))
    return size if cell_count(size, features, units, 1) else search.chunk_size(rows)


def nearest_two(search: Search, scaled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same as `search.nearest(scaled)`, but quicker for many rows on a large map."""
    if not (cells := cell_count(len(scaled), len(search.mask), len(search.codebook), 1)):
        return search.nearest(scaled)
    with stage(0, 0):
        points = search.frame.points(scaled, np.float32)
        pruned = PrunedRows(points, cells, places=2)
    return search.measured(scaled, pruned.winners(search, scaled.__getitem__), bool(points.gaps))


class PrunedRows:
    """Points in up to `count` cells, to find their nearest `places` units. With 0, all stay outside."""

    def __init__(self, points: Points, count: int, places: int = 1) -> None:
        self._places = places
        self._order: np.ndarray | None = None
        self._points, self._starts = points, [0]
        if not count:
            return
        terms, fits = points.matrix.shape[1] - len(points.gaps), np.isfinite(points.length)
        is_whole = fits & np.concatenate([points.matrix[part, terms:].all(1) for part in ranges(len(points), 2**14)])
        self._gaps = () if is_whole.mean() >= _MOSTLY else points.gaps
        terms, fits = terms + len(self._gaps), fits if self._gaps else is_whole
        if fits.mean() < 0.25:
            return
        whole = Points(points.matrix[:, :terms], points.length, self._gaps)
        picked = np.random.default_rng(0).integers(len(points), size=20 * count)
        fitted, tried = np.split(picked[fits[picked]], [np.count_nonzero(fits[picked]) * 4 // 5])
        centres = _centres(whole[fitted], count)
        scorer = Scorer(centres, np.float32, self._gaps)
        if not _are_compact(whole[tried], scorer):
            return
        size = even_size(len(points), min(2**15, 2**21 // terms))
        cell = np.concatenate(list(map_chunks(lambda rows: _cells_of(whole[rows], scorer), len(points), size)))
        cell[~fits] = len(centres)
        self._starts = [0, *np.cumsum(np.bincount(cell, minlength=len(centres)))[: len(centres)].tolist()]
        self._order = np.argsort(cell, kind="stable")
        self._points = _reordered(points, self._order)

    def take(self, rows: np.ndarray | slice) -> Points:
        """The points at some indices in the rows' own order."""
        return self._points[rows if self._order is None else self._place[rows]]

    @cached_property
    def _place(self) -> np.ndarray:
        place = np.empty(len(self._points), np.int32)
        place[self._order] = np.arange(len(place))
        return place

    def winners(self, search: Search, scaled: Fetch) -> np.ndarray:
        """Rows x places, in the rows' own order: each one's nearest units in no set order, or -1."""
        order, cells, inside = self._order, len(self._starts) - 1, self._starts[-1]
        bmu = np.empty((len(self._points), self._places), np.int32)
        landmarks = Landmarks(search, self._gaps, self._places) if cells else None

        def work(task: tuple[slice, slice | None]) -> None:
            rows, part = task
            own = np.arange(rows.start, rows.stop) if order is None else order[rows]

            def fetch(doubtful: np.ndarray) -> np.ndarray:
                return scaled(own[doubtful])

            if part and landmarks:
                bmu[own] = self._in_cells(search, part, fetch, landmarks)
            else:
                bmu[own] = search.winners(self._points[rows], fetch, self._places)

        size = max(1, min(-(-cells // (3 * thread_count())), 8 * search.chunk_rows * cells // max(inside, 1)))
        in_cells = [(slice(self._starts[part.start], self._starts[part.stop]), part) for part in ranges(cells, size)]
        outside = ranges(len(bmu), search.chunk_size(len(bmu) - inside, are_points=True), inside)
        list(map_items(work, [*in_cells, *((rows, None) for rows in outside)]))
        return bmu

    def _in_cells(self, search: Search, cells: slice, scaled: Fetch, landmarks: Landmarks) -> np.ndarray:
        scorer, starts = search.scorer(np.float32, self._gaps), self._starts[cells.start : cells.stop + 1]
        points = self._points[starts[0] : starts[-1]]
        matrix, slack = points.matrix[:, : scorer.weights.shape[1]], scorer.slack(points.length, self._places)
        bmu, doubts = np.empty((len(points), self._places), np.int32), []
        # A copy of a unit is never the BMU, but may be the second.
        eligible = search.is_original if self._places == 1 else True
        parts = [slice(start - starts[0], stop - starts[0]) for start, stop in pairwise(starts)]
        cell = np.repeat(np.arange(len(parts)), np.diff(starts))
        kept = landmarks.may_win(Points(matrix, points.length, self._gaps), cell, len(parts)) & eligible
        for rows, may_win in zip(parts, kept, strict=True):
            report(rows.start / max(len(points), 1))
            units = may_win.nonzero()[0]
            best, _, (row, unit) = rank(matrix[rows], scorer.weights.take(units, axis=0), slack[rows], self._places)
            bmu[rows] = units.take(best)
            if len(row):
                doubts.append([row + rows.start, np.where(unit < 0, -1, units[unit])])
        if doubts:
            search.resolve(bmu, np.concatenate(doubts, axis=1), scaled, self._gaps)
        return bmu


def _cells_of(points: Points, centres: Scorer) -> np.ndarray:
    return rank(points.matrix, centres.weights, np.zeros(len(points), np.float32), crowd=0).units[:, 0].astype(np.uint8)


def _centres(sample: Points, count: int) -> np.ndarray:
    """A few steps of k-means. Each adds the worst served points as centres, so that no cluster is left without one."""
    features = sample.matrix.shape[1] - 1 - len(sample.gaps)
    sums = sample.matrix[: count - _STEPS * (count // 12)]

    def means() -> np.ndarray:
        known = np.repeat(sums[:, features, None], features, axis=1)
        known[:, sample.gaps] = sums[:, features + 1 :]
        return (sums[:, :features] / np.maximum(known, 1)).astype(np.float32).astype(float)

    for _ in range(_STEPS):
        distance = nearest_vectors(sample, Scorer(means(), np.float32, sample.gaps))[1]
        sums = np.vstack([sums, sample.matrix[np.argsort(distance)[len(sample) - count // 12 :]]])
        sums = sum_by_unit(
            sample.matrix, nearest_vectors(sample, Scorer(means(), np.float32, sample.gaps))[0], len(sums)
        )
        sums = sums[sums[:, features] > 0]
    return means()


def _are_compact(points: Points, centres: Scorer) -> bool:
    """Whether points that had no say in the centres lie much nearer to them than to the middle of the frame."""
    return bool(np.median(nearest_vectors(points, centres)[1]) < _LOOSE * np.median(points.length))


def _reordered(points: Points, order: np.ndarray) -> Points:
    matrix = np.empty_like(points.matrix)
    if matrix.flags.c_contiguous:
        list(map_chunks(lambda rows: points.matrix.take(order[rows], 0, matrix[rows], "clip"), len(order), 2**12))
    else:
        list(map_items(lambda k: points.matrix[:, k].take(order, 0, matrix[:, k], "clip"), range(matrix.shape[1])))
    return Points(matrix, points.length[order], points.gaps)
