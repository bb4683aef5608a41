"""Ruling out units by a row's distances to a few of them.

Unit u, whose nearest landmark is p, is at least |z - p| - |u - p| from a row z. It cannot win if a landmark is
nearer than that. This holds with missing values too, since leaving features out only brings u closer to p.
"""

import numpy as np

from somviewer.core.chunks import even_size, ranges
from somviewer.core.search import Search
from somviewer.core.search.ranking import lowest, product
from somviewer.core.search.scores import Points, Scorer

_MOST = 128
# So many at a time stay in the cache.
_DISTANCES = 2**19


class Landmarks:
    """Units spread all over a codebook, for finding the nearest `places` (1 or 2) units of points with these `gaps`."""

    def __init__(self, search: Search, gaps: tuple[int, ...], places: int) -> None:
        vectors = search.frame.coordinates(search.codebook)
        units, weights = search.frame.points(search.codebook, np.float32), search.scorer(np.float32, ()).weights
        picked, squares = [0], np.full(len(units), np.inf, np.float32)
        # Each landmark is the unit that is furthest from those before it.
        for _ in range(min(int(2 * len(units) ** 0.5), _MOST) - 1):
            np.minimum(squares, weights @ units.matrix[picked[-1]] + weights[picked[-1], -1], out=squares)
            picked.append(int(squares.argmax()))
        self._scorer, self._longest = Scorer(vectors[picked], np.float32, gaps), units.length.max()
        self._landmark, self._apart = nearest_vectors(units, Scorer(vectors[picked], np.float32))
        self._to_another = None
        if places > 1 and np.isfinite(self._longest):
            scores = product(units.matrix[picked], weights.T)
            scores[np.arange(len(picked)), picked] = np.inf
            steps = vectors[picked] - vectors[scores.argmin(1)]
            self._to_another = np.linalg.norm(steps, axis=1, keepdims=True).astype(np.float32)

    def may_win(self, points: Points, cells: list[slice]) -> np.ndarray:
        """Cells x units: those that may be among the nearest of any point in a cell, which is a run of `points`."""
        if np.isinf(self._longest):
            return np.ones((len(cells), len(self._apart)), bool)
        least = np.full((len(cells), len(self._scorer.weights)), np.inf, np.float32)
        starts = np.array([cell.start for cell in cells], np.intp)
        for rows in ranges(len(points), even_size(len(points), _DISTANCES // least.shape[1])):
            met = slice(np.searchsorted(starts, rows.start, "right") - 1, np.searchsorted(starts, rows.stop))
            found = np.minimum.reduceat(self._margins(points[rows]), np.maximum(starts[met] - rows.start, 0), axis=1)
            np.minimum(least[met], found.T, out=least[met])
        return least.take(self._landmark, axis=1) <= self._apart

    def _margins(self, points: Points) -> np.ndarray:
        """Landmarks x points: at least how much further each is than the units that are sought."""
        error = 4 * self._scorer.rounding * np.square(points.length + self._longest) + 1e-30
        distances = product(self._scorer.weights, points.matrix.T)
        distances += np.square(points.length) + error
        nearest = np.sqrt(distances, out=distances).min(0)
        # A landmark and the unit next to it are two, so the second nearest is no further than the worse of them.
        reach = nearest if self._to_another is None else (distances + self._to_another).min(0)
        # The distances are upper bounds, and too high by at most 2 error / nearest.
        distances -= reach + 2 * error / nearest
        return distances


def nearest_vectors(points: Points, scorer: Scorer) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest of up to 255 vectors, and an upper bound on its distance."""
    nearest, score, _ = lowest(points.matrix, scorer.weights)
    squares = score + (1 + 2 * scorer.rounding) * points.length**2 + scorer.slack(points.length)
    return nearest[:, 0].astype(np.uint8), np.sqrt(np.maximum(squares, 0))
