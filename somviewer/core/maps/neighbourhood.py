"""Neighbourhood kernels, and smoothing with them over a lattice."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from somviewer.core.chunks import even_size, map_chunks, one_blas_thread, ranges
from somviewer.core.maps.grid import Grid
from somviewer.core.progress import report

# Up to this many units, one units x units product is quicker than one along each side.
_SMALL = 100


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
    if grid.units <= _SMALL:
        with one_blas_thread:
            return kernel_weights(kernel, _all_squared_distances(grid), radius) @ values
    planes = values.reshape(grid.rows, grid.cols, -1)
    method = _smooth_gaussian if kernel == "gaussian" else _smooth_truncated
    smoothed = np.empty(planes.shape)

    def work(part: slice) -> None:
        smoothed[:, :, part] = method(grid, planes[:, :, part], kernel, radius)

    list(map_chunks(work, planes.shape[2], even_size(planes.shape[2], max(8, 2**17 // grid.units))))
    return smoothed.reshape(values.shape)


@lru_cache(maxsize=8)
def _all_squared_distances(grid: Grid) -> np.ndarray:
    units = np.arange(grid.units)
    return grid.squared_distances(units[:, None], units)


def _smooth_gaussian(grid: Grid, planes: np.ndarray, kernel: str, radius: float) -> np.ndarray:
    """A Gaussian is the product of one down the rows and one across them, which on hex depends on the rows' parity."""
    down = _by_offset(kernel_weights(kernel, grid.squared_down(np.arange(1 - grid.rows, grid.rows)), radius))
    smoothed, kinds = np.zeros(planes.shape), grid.row_kinds
    for source in range(kinds):
        rows = planes[source::kinds].reshape(-1, planes[0].size)
        gathered = _product(down[:, source::kinds], rows).reshape(planes.shape)
        for target in range(kinds):
            across = kernel_weights(kernel, _squared_across(grid, target - source), radius)
            smoothed[target::kinds] += _product(_by_offset(across), gathered[target::kinds])
    return smoothed


def _smooth_truncated(grid: Grid, planes: np.ndarray, kernel: str, radius: float) -> np.ndarray:
    """One product across the rows for each distance down them that the kernel reaches."""
    smoothed, kinds = np.zeros(planes.shape), grid.row_kinds
    offsets = np.arange(1 - grid.rows, grid.rows)
    down = grid.squared_down(offsets)
    groups: dict[tuple[float, int], list[int]] = {}
    for offset in offsets[kernel_weights(kernel, down, radius) > 0].tolist():
        groups.setdefault((down[offset + grid.rows - 1], offset % kinds), []).append(offset)
    for done, ((squared, shifted), group) in enumerate(groups.items()):
        report(done / len(groups))
        gathered = np.zeros(planes.shape)
        for offset in group:
            start, stop = max(offset, 0), grid.rows + min(offset, 0)
            gathered[start:stop] += planes[start - offset : stop - offset]
        for target in range(kinds):
            across = kernel_weights(kernel, squared + _squared_across(grid, shifted * (2 * target - 1)), radius)
            smoothed[target::kinds] += _product(_by_offset(across), gathered[target::kinds])
    return smoothed


def _squared_across(grid: Grid, half_steps: int) -> np.ndarray:
    return grid.squared_across(np.arange(1 - grid.cols, grid.cols) + half_steps / 2)


def _by_offset(weights: np.ndarray) -> np.ndarray:
    """A view whose entry [i, j] is the weight of offset i - j, from those of the offsets 1 - n to n - 1."""
    side, step = (len(weights) + 1) // 2, weights.strides[0]
    return as_strided(weights[side - 1 :], (side, side), (step, -step), writeable=False)


def _product(view: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`view @ values`, copying only a band of the view at a time: on a long chain it is units x units."""
    product = np.empty((*values.shape[:-2], len(view), values.shape[-1]))
    for band in ranges(len(view), max(1, 2**19 // len(view))):
        np.matmul(np.ascontiguousarray(view[band]), values, out=product[..., band, :])
    return product
