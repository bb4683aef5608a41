"""Slow, obvious versions of the core's routines, and awkward data to compare them on."""

import numpy as np

from somviewer.core.maps.neighbourhood import kernel_weights


def squares(rows, codebook, mask=1.0):
    return (np.nan_to_num(rows[:, None] - codebook) ** 2 * mask).sum(2)


def kernel_matrix(grid, kernel, radius):
    units = np.arange(grid.units)
    return kernel_weights(kernel, grid.squared_distances(units[:, None], units), radius)


def batch(rows, codebook, grid, kernel, radii, mask=1.0, weights=1.0):
    known = ~np.isnan(rows)
    weights = weights * (known * mask).any(1)
    centre = np.nanmean(rows, 0)
    for radius in radii:
        pulls = kernel_matrix(grid, kernel, radius)[:, squares(rows, codebook, mask).argmin(1)] * weights
        total = pulls @ known
        means = centre + pulls @ np.nan_to_num(rows - centre) / np.where(total, total, 1)
        codebook = np.where(total, means, codebook)
    return codebook


def sequential(rows, codebook, grid, kernel, radii, rates, mask=1.0):
    for row, radius, rate in zip(rows, radii, rates, strict=True):
        bmu = squares(row[None], codebook, mask).argmin()
        pulls = rate * kernel_weights(kernel, grid.squared_distances(bmu, np.arange(grid.units)), radius)
        codebook = codebook + pulls[:, None] * np.nan_to_num(row - codebook)
    return codebook


def clustered(rows, features, seed=0, clusters=6):
    random = np.random.default_rng(seed)
    centres = random.normal(0, 3, (clusters, features))
    return centres[random.integers(clusters, size=rows)] + random.normal(size=(rows, features))


def with_gaps(rows, share=0.2):
    return np.where(np.random.default_rng(1).random(rows.shape) < share, np.nan, rows)


def _two_clusters(gap):
    return lambda x: 0.01 * x + gap * (np.arange(len(x)) % 2)[:, None]


AWKWARD = {
    "plain": lambda x: x,
    "single precision": lambda x: x.astype(np.float32),
    "far from the origin": lambda x: 1e6 + 0.01 * x,
    "two tight clusters": _two_clusters(1e3),
    "two tight clusters very far apart": _two_clusters(1e7),
    "unscaled columns": lambda x: x * np.logspace(-6, 6, x.shape[1]),
    "huge": lambda x: x * 1e140,
    "tiny": lambda x: x * 1e-120,
    "an outlier": lambda x: np.vstack([x[:1] * 1e25, x[1:]]),
    "heavy tails": lambda x: x**7,
}
