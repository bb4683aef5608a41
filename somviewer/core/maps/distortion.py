"""The SOM's cost function, and its split into accuracy and ordering."""

from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.errors import require_one_of
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.neighbourhood import kernel_weights, smooth
from somviewer.core.search.scores import zero_missing
from somviewer.core.settings import KERNELS, as_radius
from somviewer.core.sums import sum_by_unit

# A difference this small beside its terms has fewer than 10 good digits.
_CANCELLED = 1e-5


@dataclass(frozen=True)
class DistortionTerms:
    """Means over the mapped rows; NaN for a map without a lattice.

    `accuracy` measures rows against their unit's centroid, weighted by that unit's kernel sum. `ordering` measures
    the centroids against the codebook vectors around them.
    """

    accuracy: float
    ordering: float

    @property
    def total(self) -> float:
        return self.accuracy + self.ordering


def distortion(evaluation: Evaluation, kernel: str | None = None, radius: float | None = None) -> float:
    """The cost function: the mean over rows of the kernel-weighted squared distances to all units."""
    return distortion_terms(evaluation, kernel, radius).total


def distortion_terms(evaluation: Evaluation, kernel: str | None = None, radius: float | None = None) -> DistortionTerms:
    """The cost function's two terms, by default with the map's own kernel and last radius."""
    som = evaluation.map
    kernel = som.kernel if kernel is None else kernel
    require_one_of("kernel", kernel, KERNELS)
    radius = as_radius(som.last_radius if radius is None else radius)
    if som.grid is None or not evaluation.mapped_rows:
        return DistortionTerms(np.nan, np.nan)
    counts, offsets, scatter = _centroids(evaluation)
    kernel_sums = smooth(som.grid, np.ones(som.units), kernel, radius)
    accuracy = kernel_sums @ (scatter @ som.mask)
    ordering = _ordering(som.grid, som.codebook, offsets, counts * som.mask, kernel, radius)
    return DistortionTerms(float(accuracy) / evaluation.mapped_rows, ordering / evaluation.mapped_rows)


def _centroids(evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per unit and feature: the known values' count, their mean less the codebook's value, and their scatter."""
    data, units = evaluation.data, evaluation.map.units

    def moments(rows: slice) -> np.ndarray:
        residuals = evaluation.residuals(rows)
        known = ~zero_missing(residuals)
        return np.array([sum_by_unit(terms, evaluation.bmu[rows], units) for terms in (known, residuals, residuals**2)])

    counts, sums, squares = reduce(iadd, map_chunks(moments, len(data), max(data.chunk_rows, units)))
    offsets = sums / np.maximum(counts, 1)
    return counts, offsets, np.maximum(squares - offsets * sums, 0)


def _ordering(
    grid: Grid, codebook: np.ndarray, offsets: np.ndarray, weights: np.ndarray, kernel: str, radius: float
) -> float:
    """The weighted sum of h(b, u) (centroid of b - codebook vector of u)² over all pairs of units."""
    vectors = codebook - codebook.mean(0)
    centroids = vectors + offsets
    mass, pull = np.hsplit(smooth(grid, np.hstack([weights, weights * centroids]), kernel, radius), 2)
    squares = smooth(grid, (weights * centroids**2).sum(1), kernel, radius).sum() + (mass * vectors**2).sum()
    ordering = squares - 2 * (pull * vectors).sum()
    if ordering >= _CANCELLED * squares:
        return float(ordering)
    hit = np.flatnonzero(weights.any(1))

    def by_differences(part: slice) -> float:
        pulls = kernel_weights(kernel, grid.squared_distances(hit[part, None], np.arange(grid.units)), radius)
        row, unit = np.nonzero(pulls)
        own = hit[part][row]
        return pulls[row, unit] @ ((codebook[own] - codebook[unit] + offsets[own]) ** 2 * weights[own]).sum(1)

    return float(sum(map_chunks(by_differences, len(hit), max(1, 2**20 // codebook.size))))
