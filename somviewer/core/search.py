"""The search for best-matching units: as fast as a float32 product, and equal to a float64 brute force.

Rows are scored in float32. Those whose margin is inside the rounding bound are scored again in float64, and those
still in doubt, ties among them, are settled by plain differences to the few units that could win.
"""

from collections.abc import Callable

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.progress import report
from somviewer.core.scores import Frame, Points, Scorer, zero_missing

# Numbers in a block that stays in the cache.
_TILE = 2**17
# Up to this many differences, taking them all is quicker than setting up a product.
_FEW = 2**14


class Search:
    """Finds the nearest units of one codebook under one mask. Threads may share it."""

    def __init__(self, codebook: np.ndarray, mask: np.ndarray, frame: Frame | None = None) -> None:
        self.codebook, self.mask = np.asarray(codebook, float), mask
        self.frame = frame or Frame.around(self.codebook, mask)
        self._scorers: dict[type, tuple[tuple[int, ...], Scorer]] = {}
        self._is_plain = bool((mask == 1).all())

    @property
    def chunk_rows(self) -> int:
        """How many rows make some milliseconds of work."""
        units, features = self.codebook.shape
        return max(64, min(2**19 // features, 2**30 // (units * (features + 16)), 2**15))

    def nearest(self, scaled: np.ndarray, count: int = 2) -> tuple[np.ndarray, np.ndarray]:
        """The `count` nearest units of each scaled row and their distances, both rows x count.

        A row with no known value under the mask gets -1 and NaN. Ties go to the lowest unit.
        """
        if len(scaled) * self.codebook.size <= _FEW:
            squares = self._squares(scaled[:, None] - self.codebook, True)
            units = np.argsort(squares, axis=1, kind="stable")[:, :count]
            squares = np.take_along_axis(squares, units, 1)
            units[np.isnan(scaled[:, self.mask > 0]).all(1)] = -1
        else:
            points = self.frame.points(scaled, np.float32)
            units = self.winners(points, scaled.__getitem__, count)
            squares = np.empty(units.shape, order="F")
            for rows in ranges(len(scaled), max(1, _TILE // 2 // len(self.mask))):
                for rank in range(count):
                    differences = self.codebook.take(units[rows, rank], axis=0)
                    differences -= scaled[rows]
                    squares[rows, rank] = self._squares(differences, bool(points.gaps))
            if count > 1:
                _put_in_order(units, squares)
        squares[units[:, 0] < 0] = np.nan
        return units, np.sqrt(squares)

    def winners(self, points: Points, scaled: Callable[[np.ndarray], np.ndarray], count: int = 1) -> np.ndarray:
        """Rows x count: the nearest units of `points` in no set order, or -1. `scaled` fetches rows in doubt."""
        scorer = self.scorer(points)
        units, margin = rank_scores(points.matrix, scorer.weights, count)
        doubtful = np.flatnonzero(margin <= scorer.slack(points.length, count))
        if len(doubtful):
            units[doubtful] = self.recheck(scaled(doubtful), count, points.gaps)
        units[np.isnan(points.length)] = -1
        return units

    def scorer(self, points: Points) -> Scorer:
        dtype = points.matrix.dtype.type
        gaps, scorer = self._scorers.get(dtype, (None, None))
        if scorer is None or gaps != points.gaps:
            scorer = Scorer(self.codebook, self.frame, dtype, points.gaps)
            self._scorers[dtype] = points.gaps, scorer
        return scorer

    def recheck(self, scaled: np.ndarray, count: int, gaps: tuple[int, ...]) -> np.ndarray:
        """The nearest units of rows that float32 could not decide."""
        points = self.frame.points(scaled, np.float64, gaps)
        scorer = self.scorer(points)
        units, margin = rank_scores(points.matrix, scorer.weights, count)
        slack = scorer.slack(points.length, count)
        doubtful = np.flatnonzero(margin <= slack)
        if not len(doubtful):
            return units
        # Ties come in crowds where rows repeat, as on a rating scale, so each distinct row is settled once.
        as_bytes = np.ascontiguousarray(scaled[doubtful]).view(f"V{scaled[0].nbytes}")[:, 0]
        _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
        for part in ranges(len(first), max(1, _TILE // len(self.codebook))):
            report(1)
            rows = doubtful[first[part]]
            scores = points.matrix[rows] @ scorer.weights
            limit = np.take_along_axis(scores, units[rows, -1:], 1) + slack[rows, None]
            units[rows] = self._settle(scaled[rows], scores <= limit, count, bool(gaps))
        units[doubtful] = units[doubtful[first[copy_of]]]
        return units

    def _settle(self, scaled: np.ndarray, may_win: np.ndarray, count: int, has_gaps: bool) -> np.ndarray:
        squares = np.full(may_win.shape, np.inf)
        pairs = np.flatnonzero(may_win)
        for part in ranges(len(pairs), max(1, _TILE // len(self.mask))):
            row, unit = np.divmod(pairs[part], len(self.codebook))
            differences = self.codebook.take(unit, axis=0) - scaled.take(row, axis=0)
            squares.put(pairs[part], self._squares(differences, has_gaps))
        units = np.empty((len(scaled), count), np.intp)
        for rank in range(count):
            units[:, rank] = squares.argmin(1)
            squares[np.arange(len(scaled)), units[:, rank]] = np.inf
        return units

    def _squares(self, differences: np.ndarray, has_gaps: bool) -> np.ndarray:
        # Unlike BLAS, einsum adds up every row in the same order, so equal vectors tie exactly.
        if has_gaps:
            zero_missing(differences)
        return np.einsum("...k,...k->...", differences, differences if self._is_plain else differences * self.mask)


def rank_scores(matrix: np.ndarray, weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` lowest columns in each row of `matrix @ weights`, and the margin from the last to the next lowest."""
    rows, units = len(matrix), weights.shape[1]
    # argmin is fastest on whole multiples of 64, and the product needs some rows to pay for packing `weights`.
    width = -(-units // 64) * 64
    height = max(1, min(rows, max(2 * _TILE // width, min(128, 32 * _TILE // width))))
    tile = np.empty((height, width), weights.dtype)
    tile[:, units:] = np.inf
    flat, starts = tile.reshape(-1), np.arange(0, tile.size, width)
    columns, scores = np.empty((count + 1, rows), np.intp), np.empty((count + 1, rows), weights.dtype)
    for part in ranges(rows, height):
        size = part.stop - part.start
        np.matmul(matrix[part], weights, out=tile[:size, :units])
        for rank in range(count + 1):
            places = tile[:size].argmin(1, out=columns[rank, part]) + starts[:size]
            scores[rank, part] = flat[places]
            if rank < count:
                flat[places] = np.inf
    return columns[:count].T, scores[count] - scores[count - 1]


def _put_in_order(units: np.ndarray, squares: np.ndarray) -> None:
    rows = np.flatnonzero((squares[:, 1:] <= squares[:, :-1]).any(1))
    order = np.lexsort((units[rows], squares[rows]))
    units[rows], squares[rows] = np.take_along_axis(units[rows], order, 1), np.take_along_axis(squares[rows], order, 1)
