"""The search for best-matching units: as fast as a float32 product, and equal to a float64 brute force.

Rows are scored in float32. Those whose margin is inside the rounding bound, ties among them, are settled by plain
differences to the few units that could win. Where those units are a crowd, scores in float64 thin it out first.
"""

from collections.abc import Callable

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import even_size, ranges, thread_count
from somviewer.core.progress import report
from somviewer.core.search.ranking import TILE, rank
from somviewer.core.search.scores import Points, Scorer, SearchSpace, cached_rows, row_products, zero_missing

# Gives the rows at some indices in scaled units.
Fetch = Callable[[np.ndarray], np.ndarray]
Products = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Up to this many differences, taking them all is quicker than setting up a product.
_FEW = 2**14
# Multiplications below which a second thread costs more in handing over the GIL than it saves.
_WORTH_SHARING = 2**26


def _alike_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Unlike BLAS, einsum adds up every row in the same order, so equal vectors tie exactly."""
    return np.einsum("...k,...k->...", a, b)


def _with_distances(units: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    squares[units[:, 0] < 0] = np.nan
    return units, np.sqrt(squares)


class Search:
    """Finds the nearest units of one codebook under one mask. Threads may share it."""

    def __init__(self, codebook: np.ndarray, mask: np.ndarray, frame: SearchSpace | None = None) -> None:
        self.codebook, self.mask = np.asarray(codebook, float), mask
        self.frame = frame or SearchSpace.around(self.codebook, mask)
        self._scorers: dict[tuple[type, bool], Scorer] = {}
        self._is_plain = bool((mask == 1).all())

    @property
    def chunk_rows(self) -> int:
        """How many rows make some milliseconds of work, and fit the cache while they are scaled and measured."""
        return max(64, min(2**19 // len(self.mask), self._most_points))

    def chunk_size(self, rows: int, are_points: bool = False) -> int:
        """Cuts so many rows into equal chunks, at least one for each thread if that is worth it."""
        share = max(-(-rows // thread_count()), self.rows_worth_sharing)
        return even_size(rows, min(self._most_points if are_points else self.chunk_rows, share))

    @property
    def rows_worth_sharing(self) -> int:
        """Up to so many rows, one thread is as quick as two."""
        units, features = self.codebook.shape
        return _WORTH_SHARING // ((units + 64) * (features + 16))

    @property
    def _most_points(self) -> int:
        units, features = self.codebook.shape
        return max(64, min(2**21 // features, 2**30 // (units * (features + 16)), 2**15))

    @cached_property
    def is_original(self) -> np.ndarray:
        """False for units that repeat a lower one and so are never a BMU. Kernels with an edge make many."""
        keys = _alike_products(self.codebook, np.cos(np.arange(len(self.mask))))
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        first = first[group]
        is_original = first == np.arange(len(keys))
        is_original[~is_original] = (self.codebook[~is_original] != self.codebook[first[~is_original]]).any(1)
        return is_original

    @cached_property
    def suits_single_precision(self) -> bool:
        """Whether successive units lie far enough apart for means that are added up in float32 to part them."""
        vectors = self.scorer(np.float32, ()).weights[:, :-1]
        steps = np.diff(vectors, axis=0)
        return bool(_alike_products(steps, steps).min() > 1e-8 * _alike_products(vectors, vectors).max())

    def nearest(self, scaled: np.ndarray, count: int = 2) -> tuple[np.ndarray, np.ndarray]:
        """The `count` nearest units of each scaled row and their distances, both rows x count.

        A row with no known value under the mask gets -1 and NaN. Ties go to the lowest unit.
        """
        if len(scaled) * self.codebook.size > _FEW:
            points = self.frame.points(scaled, np.float32)
            return self.measured(scaled, self.winners(points, scaled.__getitem__, count), bool(points.gaps))
        squares = self._squares(scaled[:, None] - self.codebook, True)
        units = np.argsort(squares, axis=1, kind="stable")[:, :count]
        squares = np.take_along_axis(squares, units, 1)
        units[np.isnan(scaled[:, self.mask > 0]).all(1)] = -1
        return _with_distances(units, squares)

    def measured(self, scaled: np.ndarray, units: np.ndarray, has_gaps: bool) -> tuple[np.ndarray, np.ndarray]:
        """What `nearest` gives, from the rows' `winners`."""
        squares = self._measure(scaled, units, has_gaps, row_products)
        # The ranking is sure of which units are nearest, but not of their order.
        if len(close := np.flatnonzero((squares[:, 1:] <= squares[:, :-1] * (1 + 1e-9)).any(1))):
            exact = self._measure(scaled[close], units[close], has_gaps, _alike_products)
            order = np.lexsort((units[close], exact))
            units[close], squares[close] = (np.take_along_axis(each, order, 1) for each in (units[close], exact))
        return _with_distances(units, squares)

    def winners(self, points: Points, scaled: Fetch, count: int = 1) -> np.ndarray:
        """Rows x count: the nearest units of `points` in no set order, or -1."""
        scorer = self.scorer(np.float32, points.gaps)
        units, _, doubts = rank(points.matrix, scorer.by_term, scorer.slack(points.length, count), count)
        self.resolve(units, doubts, scaled, points.gaps)
        if points.gaps:
            units[np.isnan(points.length)] = -1
        return units

    def scorer(self, dtype: type, gaps: tuple[int, ...]) -> Scorer:
        scorer = self._scorers.get((dtype, bool(gaps)))
        if scorer is None or scorer.gaps != gaps:
            scorer = self._scorers[dtype, bool(gaps)] = Scorer(self.frame.coordinates(self.codebook), dtype, gaps)
        return scorer

    def resolve(self, units: np.ndarray, doubts: np.ndarray, scaled: Fetch, gaps: tuple[int, ...]) -> None:
        """Correct the `units` of the rows that a float32 ranking left in doubt."""
        if len(crowded := self.settle(units, doubts, scaled, bool(gaps))):
            units[crowded] = self._recheck(scaled(crowded), units.shape[1], gaps)

    def _recheck(self, scaled: np.ndarray, count: int, gaps: tuple[int, ...]) -> np.ndarray:
        # Ties come in crowds where rows repeat, as on a rating scale, so each distinct row is settled once.
        as_bytes = np.ascontiguousarray(scaled).view(f"V{scaled[0].nbytes}")[:, 0]
        _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        scorer, found = self.scorer(np.float64, gaps), []
        for part in ranges(len(first), max(1, 4 * TILE // len(self.codebook))):
            report(1)
            rows = scaled[first[part]]
            points = self.frame.points(rows, np.float64, gaps)
            slack = scorer.slack(points.length, count)
            units, _, doubts = rank(points.matrix, scorer.weights, slack, count, crowd=len(self.codebook))
            self.settle(units, doubts, rows.__getitem__, bool(gaps))
            found.append(units)
        return np.concatenate(found)[copy_of]

    def settle(self, units: np.ndarray, doubts: np.ndarray, scaled: Fetch, has_gaps: bool) -> np.ndarray:
        """Decide among the listed units by plain differences, and return the rows that list a crowd instead."""
        if not doubts.size:
            return doubts[0]
        is_crowd = doubts[1] < 0
        row, unit = doubts[:, ~is_crowd]
        is_first = np.diff(row, prepend=-1) != 0
        starts, owner = np.flatnonzero(is_first), np.cumsum(is_first) - 1
        rows, squares = scaled(row[starts]), np.empty(len(row))
        for part in ranges(len(row), cached_rows(len(self.mask))):
            differences = self.codebook.take(unit[part], axis=0)
            differences -= rows.take(owner[part], axis=0)
            squares[part] = self._squares(differences, has_gaps)
        for place in range(units.shape[1] if len(row) else 0):
            lowest = np.flatnonzero(squares == np.minimum.reduceat(squares, starts)[owner])
            best = lowest[np.searchsorted(lowest, starts)]
            units[row[starts], place], squares[best] = unit[best], np.inf
        return doubts[0, is_crowd]

    def _measure(self, scaled: np.ndarray, units: np.ndarray, has_gaps: bool, products: Products) -> np.ndarray:
        squares = np.empty(units.shape, order="F")
        for rows in ranges(len(scaled), cached_rows(len(self.mask))):
            for place in range(units.shape[1]):
                differences = self.codebook.take(units[rows, place], axis=0)
                differences -= scaled[rows]
                squares[rows, place] = self._squares(differences, has_gaps, products)
        return squares

    def _squares(self, differences: np.ndarray, has_gaps: bool, products: Products = _alike_products) -> np.ndarray:
        if has_gaps:
            zero_missing(differences)
        return products(differences, differences if self._is_plain else differences * self.mask)
