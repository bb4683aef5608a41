"""Neighbourhood kernels, and smoothing with them over a lattice."""

import numpy as np

from somviewer.core.grid import Grid

KERNELS = ("gaussian", "cutgauss", "bubble", "ep")


def kernel_weights(kernel: str, squared_distances: np.ndarray, radius: float | np.ndarray) -> np.ndarray:
    """How strongly a unit at each squared lattice distance follows the BMU. With radius 0, only the BMU does."""
    squared_radius = np.maximum(np.square(radius), np.finfo(float).eps)
    if kernel == "ep":
        return np.maximum(0, 1 - squared_distances / squared_radius)
    inside = squared_distances <= squared_radius
    if kernel == "bubble":
        return inside.astype(float)
    bell = np.exp(squared_distances / (-2 * squared_radius))
    return bell if kernel == "gaussian" else bell * inside


def smooth(grid: Grid, values: np.ndarray, kernel: str, radius: float) -> np.ndarray:
    """For each unit, the kernel-weighted sum of `values` (units x columns) over all units."""
    units = np.arange(grid.units)
    blocks = np.array_split(units, -(-grid.units // 256))
    return np.concatenate(
        [kernel_weights(kernel, grid.squared_distances(b[:, None], units), radius) @ values for b in blocks]
    )
