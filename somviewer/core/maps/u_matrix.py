"""The U-matrix: how far each unit's codebook vector lies from its neighbours'."""

from typing import TYPE_CHECKING

import numpy as np

from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.grid import Grid

if TYPE_CHECKING:
    from somviewer.core.maps.map import Map

STATISTICS = ("median", "mean", "min", "max")


def u_matrix(som: "Map", expanded: bool, statistic: str) -> np.ndarray:
    require_one_of("statistic", statistic, STATISTICS)
    heights = _per_unit(som, statistic)
    if som.grid is None:
        if expanded:
            raise InputError("Only a map on a lattice has an expanded U-matrix. Ask for the one per unit.")
        return heights
    heights = heights.reshape(som.grid.rows, som.grid.cols)
    return _expand(som, som.grid, heights) if expanded else heights


def _per_unit(som: "Map", statistic: str) -> np.ndarray:
    """NaN for a unit with no neighbour."""
    units, lengths = som.edges.ravel(), np.repeat(som.edge_lengths, 2)
    degree = np.bincount(units, minlength=som.units)
    if statistic == "mean":
        return np.bincount(units, lengths, som.units) / np.where(degree, degree, np.nan)
    order = np.argsort(units, kind="stable")
    table = np.full((som.units, max(degree.max(), 1)), np.nan)
    table[units[order], np.arange(len(units)) - np.repeat(np.cumsum(degree) - degree, degree)] = lengths[order]
    table.sort(axis=1)
    places = {"min": [0 * degree], "max": [degree - 1], "median": [(degree - 1) // 2, degree // 2]}[statistic]
    return np.mean([table[np.arange(som.units), place] for place in places], axis=0)


def _expand(som: "Map", grid: Grid, heights: np.ndarray) -> np.ndarray:
    here = np.arange(grid.units).reshape(grid.rows, grid.cols)
    right, below = np.roll(here, -1, axis=1), np.roll(here, -1, axis=0)
    diagonal = np.roll(right, -1, axis=0)

    def between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return som.distances(a.ravel(), b.ravel()).reshape(here.shape)

    def along_edge(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.where(grid.adjacent(a, b), between(a, b), np.nan)

    cells = np.empty((2 * grid.rows, 2 * grid.cols))
    cells[::2, ::2], cells[::2, 1::2], cells[1::2, ::2] = heights, along_edge(here, right), along_edge(here, below)
    if grid.lattice == "rect":
        cells[1::2, 1::2] = (between(here, diagonal) + between(below, right)) / (2 * np.sqrt(2))
    else:
        odd = (np.arange(grid.rows) % 2 == 1)[:, None]
        cells[1::2, 1::2] = along_edge(np.where(odd, here, right), np.where(odd, diagonal, below))
    seam_right, seam_below = grid.wraps[0] and grid.cols > 1, grid.wraps[1] and grid.rows > 1
    return cells[: 2 * grid.rows - 1 + seam_below, : 2 * grid.cols - 1 + seam_right]
