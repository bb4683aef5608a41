"""Rows sorted into compact cells, so that repeated searches can pass over the units that cannot win in a cell.

If unit v is nearest to a cell's centre c, then unit u loses to v for every row within r of c as soon as
|c - u|² - |c - v|² > 2 r |u - v|. Missing values break that rule, so rows with them are measured against a few
landmark units instead: u, whose landmark is p, loses to landmark q for a row z if |z - p| - |z - q| > |u - p|.
Either way the BMUs are those of the full search.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import even_size, map_chunks, map_items, ranges, thread_count
from somviewer.core.progress import report, stage
from somviewer.core.search import Fetch, Search
from somviewer.core.search.ranking import product, rank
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
# The outermost rows would double a cell's radius, so they are searched in full.
_INSIDE = 0.96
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
    """Points in up to `count` cells, to find their nearest `places` units. Outliers stay outside, and with 0 all do."""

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
        # Landmarks can only tell which units are not the very nearest.
        if fits.mean() < 0.25 or (self._gaps and places > 1):
            return
        whole = Points(points.matrix[:, :terms], points.length, self._gaps)
        picked = np.random.default_rng(0).integers(len(points), size=20 * count)
        fitted, tried = np.split(picked[fits[picked]], [np.count_nonzero(fits[picked]) * 4 // 5])
        centres = _centres(whole[fitted], count)
        scorer = Scorer(centres, np.float32, self._gaps)
        if not _are_compact(whole[tried], scorer):
            return
        size = even_size(len(points), min(2**15, 2**21 // terms))
        parts = map_chunks(lambda rows: _nearest(whole[rows], scorer), len(points), size)
        cell, distance = map(np.concatenate, zip(*parts, strict=True))
        self._radii = _radii(cell, distance, fits, len(centres))
        cell[~(fits & (distance <= self._radii[cell]))] = len(centres)
        self._centres = np.column_stack([centres, np.ones(len(centres))]).astype(np.float32)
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
        landmarks = _Landmarks(search, self._gaps) if cells and self._gaps else None

        def work(task: tuple[slice, slice | None]) -> None:
            rows, part = task
            own = np.arange(rows.start, rows.stop) if order is None else order[rows]

            def fetch(doubtful: np.ndarray) -> np.ndarray:
                return scaled(own[doubtful])

            if part:
                bmu[own] = self._in_cells(search, part, fetch, landmarks)
            else:
                bmu[own] = search.winners(self._points[rows], fetch, self._places)

        size = max(1, min(-(-cells // (3 * thread_count())), 8 * search.chunk_rows * cells // max(inside, 1)))
        in_cells = [(slice(self._starts[part.start], self._starts[part.stop]), part) for part in ranges(cells, size)]
        outside = ranges(len(bmu), search.chunk_size(len(bmu) - inside, are_points=True), inside)
        list(map_items(work, [*in_cells, *((rows, None) for rows in outside)]))
        return bmu

    def _in_cells(self, search: Search, cells: slice, scaled: Fetch, landmarks: "_Landmarks | None") -> np.ndarray:
        scorer, starts = search.scorer(np.float32, self._gaps), self._starts[cells.start : cells.stop + 1]
        points = self._points[starts[0] : starts[-1]]
        matrix, slack = points.matrix[:, : scorer.weights.shape[1]], scorer.slack(points.length, self._places)
        bmu, doubts = np.empty((len(points), self._places), np.int32), []
        # A copy of a unit is never the BMU, but may be the second.
        counts = search.is_original if self._places == 1 else True
        parts = [slice(start - starts[0], stop - starts[0]) for start, stop in pairwise(starts)]
        if landmarks:
            kept: Iterable[np.ndarray] = (landmarks.may_win(points[rows]) for rows in parts)
        else:
            kept = _may_win(self._centres[cells], self._radii[cells], scorer, self._places)
        for rows, may_win in zip(parts, kept, strict=True):
            report(rows.start / max(len(points), 1))
            units = (may_win & counts).nonzero()[0]
            best, _, (row, unit) = rank(matrix[rows], scorer.weights.take(units, axis=0), slack[rows], self._places)
            bmu[rows] = units.take(best)
            if len(row):
                doubts.append([row + rows.start, np.where(unit < 0, -1, units[unit])])
        if doubts:
            search.resolve(bmu, np.concatenate(doubts, axis=1), scaled, self._gaps)
        return bmu


class _Landmarks:
    """Units spread all over a codebook, and for every unit the nearest of them and its distance at most."""

    def __init__(self, search: Search, gaps: tuple[int, ...]) -> None:
        units, weights = search.frame.points(search.codebook, np.float32), search.scorer(np.float32, ()).weights
        picked, squares = [0], np.full(len(units), np.inf, np.float32)
        # Each landmark is the unit that is furthest from those before it.
        for _ in range(min(int(2 * len(units) ** 0.5), _MOST_CELLS)):
            np.minimum(squares, weights @ units.matrix[picked[-1]] + weights[picked[-1], -1], out=squares)
            picked.append(int(squares.argmax()))
        vectors = search.frame.coordinates(search.codebook[picked])
        self._scorer = Scorer(vectors, np.float32, gaps)
        self._landmark, self._apart = _nearest(units, Scorer(vectors, np.float32))
        self._longest = units.length.max()

    def may_win(self, points: Points) -> np.ndarray:
        """For each unit, whether it may be the BMU of any of `points`. Every rounding error counts in its favour."""
        if not len(points) or np.isinf(self._longest):
            return np.ones(len(self._apart), bool)
        error = 4 * self._scorer.rounding * np.square(points.length + self._longest) + 1e-30
        squares = product(self._scorer.weights, points.matrix.T)
        squares += np.square(points.length) + error
        nearest = np.sqrt(squares.min(0))
        # The squares are upper bounds, and their roots are too high by at most 2 error / nearest.
        margins = np.sqrt(squares, out=squares)
        margins -= nearest + 2 * error / nearest
        return margins.min(1)[self._landmark] <= self._apart


def _may_win(centres: np.ndarray, radii: np.ndarray, scorer: Scorer, places: int) -> np.ndarray:
    """Cells x units: those that do not lose to all of the centre's `places` nearest. Rounding counts for them."""
    weights, cells = scorer.weights, np.arange(len(centres))
    scores = product(centres, weights.T)
    may_win = np.zeros(scores.shape, bool)
    for _ in range(places):
        best = scores.argmin(1)
        nearest, lowest = weights[best], scores[cells, best, None]
        reach = np.linalg.norm(centres[:, :-1], axis=1) + radii + np.sqrt(nearest[:, -1])
        error = 4 * scorer.rounding * (weights[:, -1] + np.square(reach)[:, None]) + 1e-30
        apart = product(np.column_stack([nearest[:, :-1] / -2, centres[:, -1]]), weights.T) + nearest[:, -1:] + error
        may_win |= scores <= lowest + 2 * radii[:, None] * np.sqrt(apart) + error
        scores[cells, best] = np.inf
    return may_win


def _nearest(points: Points, scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre, and an upper bound on its distance."""
    cell, score, _ = rank(points.matrix, scorer.weights, np.zeros(len(points), np.float32), crowd=0)
    squares = score + (1 + 2 * scorer.rounding) * points.length**2 + scorer.slack(points.length)
    return cell[:, 0].astype(np.uint8), np.sqrt(np.maximum(squares, 0))


def _centres(sample: Points, count: int) -> np.ndarray:
    """A few steps of k-means. Each adds the worst served points as centres, so that no cluster is left without one."""
    features = sample.matrix.shape[1] - 1 - len(sample.gaps)
    sums = sample.matrix[: count - _STEPS * (count // 12)]

    def means() -> np.ndarray:
        known = np.repeat(sums[:, features, None], features, axis=1)
        known[:, sample.gaps] = sums[:, features + 1 :]
        return (sums[:, :features] / np.maximum(known, 1)).astype(np.float32).astype(float)

    for _ in range(_STEPS):
        distance = _nearest(sample, Scorer(means(), np.float32, sample.gaps))[1]
        sums = np.vstack([sums, sample.matrix[np.argsort(distance)[len(sample) - count // 12 :]]])
        sums = sum_by_unit(sample.matrix, _nearest(sample, Scorer(means(), np.float32, sample.gaps))[0], len(sums))
        sums = sums[sums[:, features] > 0]
    return means()


def _are_compact(points: Points, centres: Scorer) -> bool:
    """Whether points that had no say in the centres lie much nearer to them than to the middle of the frame."""
    return bool(np.median(_nearest(points, centres)[1]) < _LOOSE * np.median(points.length))


def _radii(cell: np.ndarray, distance: np.ndarray, fits: np.ndarray, count: int) -> np.ndarray:
    """The same multiple of each cell's mean distance, such that most rows lie inside."""
    sample = np.flatnonzero(fits)[:: 1 + len(cell) // (200 * count)]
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
