"""Where a map's cells lie in the plane: their outlines, which one holds a point, and lines between them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import sample
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.mesh import Mesh
from somviewer.core.search import Search

# A mesh's cells are Voronoi cells, cut off at this distance from their unit.
_MESH_REACH = 0.8
_MESH_CORNERS = 48


@dataclass(frozen=True, eq=False)
class Layout:
    """A graph, with a wrapped lattice rolled down and to the right by `roll`. Make one with `layout_of`."""

    graph: Grid | Mesh
    roll: tuple[int, int]

    @cached_property
    def unit_in_cell(self) -> np.ndarray:
        """The unit that each cell shows, cells being numbered like the units of the unrolled map."""
        units = np.arange(self.graph.units)
        if isinstance(self.graph, Mesh):
            return units
        return np.roll(units.reshape(self.graph.rows, -1), self.roll, (0, 1)).ravel()

    @cached_property
    def positions(self) -> np.ndarray:
        positions = np.empty((self.graph.units, 2))
        positions[self.unit_in_cell] = self.graph.positions
        return positions

    @cached_property
    def corners(self) -> np.ndarray:
        """Units x corners x 2: each cell's outline, relative to its position."""
        if isinstance(self.graph, Mesh):
            return _voronoi_corners(self.positions)
        sides = 6 if self.graph.lattice == "hex" else 4
        outline = _directions(sides, half_step=True) * 0.5 / np.cos(np.pi / sides)
        return np.broadcast_to(outline, (self.graph.units, sides, 2))

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and the highest x and y to show, with a margin on each side where the map wraps."""
        reach = _MESH_REACH if isinstance(self.graph, Mesh) else self.corners[0].max(0)
        reach = reach + (self.graph.period > 0) * np.maximum(1.0, 0.03 * self.graph.period)
        x, y = self.positions.T
        return np.array([np.array([x.min(), y.min()]) - reach, np.array([x.max(), y.max()]) + reach])

    @cached_property
    def seams(self) -> np.ndarray:
        """Lines x 2 x 2 along the edges that are joined."""
        period, middle = self.graph.period, self.bounds.mean(0)
        half = np.where(period, period, self.bounds[1] - self.bounds[0]) / 2
        sides = np.array([[[-1, -1], [-1, 1]], [[1, -1], [1, 1]], [[-1, -1], [1, -1]], [[-1, 1], [1, 1]]])
        return (middle + half * sides)[np.repeat(period > 0, 2)]

    def units_at(self, points: np.ndarray, wrap: bool = True) -> np.ndarray:
        """The unit whose cell holds each point, or -1. With `wrap`, a wrapped map repeats beyond its edges."""
        grid = self.graph
        if isinstance(grid, Mesh):
            units, distances = Search(self.positions, np.ones(2)).nearest(points, 1)
            return np.where(distances[:, 0] <= _MESH_REACH, units[:, 0], -1)
        height = grid.squared_row_height**0.5
        row = np.floor(points[:, 1] / height).astype(int) + np.array([[0], [1]])
        shift = ((row % grid.rows if grid.wraps[1] else row) & 1) * (0.5 if grid.lattice == "hex" else 0)
        col = np.rint(points[:, 0] - shift).astype(int)
        gaps = (points[:, 0] - shift - col) ** 2 + (points[:, 1] - row * height) ** 2
        row, col = (np.where(gaps[0] <= gaps[1], each[0], each[1]) for each in (row, col))
        inside = (col == col % grid.cols) | (wrap and grid.wraps[0])
        inside &= (row == row % grid.rows) | (wrap and grid.wraps[1])
        return np.where(inside, self.unit_in_cell[row % grid.rows * grid.cols + col % grid.cols], -1)

    def steps(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """The shortest move in the plane from each unit `a` to `b`, which may cross a seam."""
        period = self.graph.period
        move = self.positions[b] - self.positions[a]
        return move - period * np.rint(move / np.where(period, period, np.inf))

    def lines(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Lines x 2 x 2 from each `a` to its `b`, and the pair that each line belongs to.

        A pair on both sides of a seam gets two lines, one leaving the map and one entering it.
        """
        start, end, move = self.positions[a], self.positions[b], self.steps(a, b)
        seam = np.flatnonzero(np.abs(start + move - end).sum(1) > 0.1)
        leaving, entering = np.stack([start, start + move], 1), np.stack([end[seam] - move[seam], end[seam]], 1)
        return np.concatenate([leaving, entering]), np.concatenate([np.arange(len(start)), seam])

    def borders(self, groups: np.ndarray, outer: bool = False) -> np.ndarray:
        """Lines x 2 x 2 along the sides that part a group of units from the rest. Group -1 is no group.

        `outer` adds the sides at the edge of the map.
        """
        units = np.flatnonzero(groups >= 0)
        beyond, wrapped = self._beyond[:, units] if len(units) > 500 else self._beyond_sides(units)
        own = groups[units, None]
        parts = np.where(beyond < 0, outer | ((wrapped >= 0) & (groups[wrapped] != own)), groups[beyond] < own)
        which, side = np.nonzero(parts)
        unit, corners = units[which], self.corners
        ends = np.stack([corners[unit, side], corners[unit, (side + 1) % corners.shape[1]]], 1)
        return ends + self.positions[unit, None]

    def neighbour(self, unit: int, right: int, down: int) -> int:
        """The unit that an arrow key leads to, or `unit` itself at the edge of the map."""
        if isinstance(grid := self.graph, Grid):
            row, col = divmod(unit, grid.cols)
            row = (row + down) % grid.rows if grid.wraps[1] else min(max(row + down, 0), grid.rows - 1)
            col = (col + right) % grid.cols if grid.wraps[0] else min(max(col + right, 0), grid.cols - 1)
            return row * grid.cols + col
        moves = self.positions - self.positions[unit]
        ahead, aside = moves @ (right, down), np.abs(moves @ (down, right))
        return int(np.where(ahead > 0, ahead + 2 * aside, np.inf).argmin()) if (ahead > 0).any() else unit

    def middle(self, units: np.ndarray) -> int:
        """The unit in the middle of these or, if they are drawn in several pieces, of the main one."""
        units = sample(units, 256)
        x, y = self.positions[units].T
        # Under the root, far units hardly pull. The mean position would lie between the pieces.
        return int(units[np.sqrt(np.sqrt((x - x[:, None]) ** 2 + (y - y[:, None]) ** 2)).sum(1).argmin()])

    def roll_to_centre(self, units: np.ndarray) -> tuple[int, int]:
        """The roll that brings these units to the middle of a wrapped lattice."""
        if not isinstance(grid := self.graph, Grid):
            return 0, 0
        sides = np.array([grid.rows, grid.cols])
        turns = np.exp(2j * np.pi * np.column_stack(np.divmod(units, grid.cols)) / sides).sum(0)
        rows, cols = np.rint((sides - 1) / 2 - np.angle(turns) / (2 * np.pi) * sides).astype(int)
        return int(rows), int(cols)

    @cached_property
    def _beyond(self) -> np.ndarray:
        return self._beyond_sides(np.arange(self.graph.units))

    def _beyond_sides(self, units: np.ndarray) -> np.ndarray:
        """2 x units x sides: the unit beyond each side of a cell or -1, as drawn and then across the seams."""
        corners = self.corners[units]
        outside = self.positions[units, None] + 0.6 * (corners + np.roll(corners, -1, axis=1))
        beyond = np.reshape(
            [self.units_at(outside.reshape(-1, 2), wrap) for wrap in (False, True)], (2, *corners.shape[:2])
        )
        return np.where(beyond == units[:, None], -1, beyond)


def layout_of(graph: Grid | Mesh, roll: tuple[int, int] = (0, 0)) -> Layout:
    """The layout for the nearest roll that the graph allows: hex rows roll in pairs, and only if they are even."""
    rows = cols = 0
    if isinstance(graph, Grid):
        step = 2 if graph.lattice == "hex" else 1
        rows = roll[0] // step * step % graph.rows if graph.wraps[1] and graph.rows % step == 0 else 0
        cols = roll[1] % graph.cols if graph.wraps[0] else 0
    return _remembered(graph, (rows, cols))


_remembered = lru_cache(maxsize=8)(Layout)


def _directions(count: int, half_step: bool = False) -> np.ndarray:
    angles = (np.arange(count) + half_step / 2) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _voronoi_corners(positions: np.ndarray) -> np.ndarray:
    from scipy.spatial import KDTree

    nearest = KDTree(positions).query(positions, k=min(len(positions), 13))[1][:, 1:]
    gaps, directions = positions[nearest] - positions[:, None], _directions(_MESH_CORNERS)
    # A ray meets the line midway to another unit after gap^2 / (2 gap . direction).
    closeness = (2 * gaps @ directions.T / np.maximum((gaps**2).sum(2, keepdims=True), 1e-12)).max(1)
    return directions / np.maximum(closeness, 1 / _MESH_REACH)[..., None]


def expanded_layout(layout: Layout, matrix: np.ndarray) -> tuple[Layout, np.ndarray]:
    """An expanded U-matrix as values on a lattice of its own, which is drawn at half the spacing."""
    grid = layout.graph
    assert isinstance(grid, Grid)
    cells = np.full((2 * grid.rows, 2 * grid.cols), np.nan)
    cells[: matrix.shape[0], : matrix.shape[1]] = matrix
    if grid.lattice == "hex":
        # The units of odd rows sit half a step to the right, which is one whole cell here.
        cells[2::4] = np.roll(cells[2::4], 1, axis=1)
    finer = Grid(*cells.shape, grid.lattice, grid.shape)
    return layout_of(finer, (2 * layout.roll[0], 2 * layout.roll[1])), cells.ravel()
