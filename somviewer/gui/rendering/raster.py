"""A lattice as one image. The cell under each pixel is found once per viewport, so recolouring is a table look-up."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from somviewer.core.caching import cached_property
from somviewer.core.maps.grid import Grid
from somviewer.gui.rendering.colours import blended
from somviewer.gui.rendering.picture import Frame

FADE = 0.72
SMALLEST_OUTLINED = 6


@dataclass(frozen=True)
class _Raster:
    """`width` x `height` pixels, the first at (`left`, `top`) on the map, with `cell` pixels between neighbours."""

    grid: Grid
    left: float
    top: float
    cell: float
    width: int
    height: int
    gap: float

    @cached_property
    def _candidates(self) -> tuple[np.ndarray, ...]:
        """A pixel belongs to the lattice row above or below it, and there to the nearest column."""
        grid, spacing = self.grid, self.grid.squared_row_height**0.5
        x = self.left + (np.arange(self.width) + 0.5) / self.cell - [[0], [0.5 if grid.lattice == "hex" else 0]]
        y = self.top + (np.arange(self.height) + 0.5) / self.cell
        col, row = np.rint(x).astype(np.int32), np.floor(y / spacing).astype(np.int32) + np.array([[0], [1]], np.int32)
        # Cells beyond the sides get numbers from `units` on, and those beyond the top or bottom from twice that.
        col_part = col % grid.cols + (col != col % grid.cols) * np.int32(grid.units)
        row_part = row % grid.rows * grid.cols + (row != row % grid.rows) * np.int32(2 * grid.units)
        shift = (row % grid.rows if grid.wraps[1] else row) & 1
        return (
            col_part,
            row_part,
            shift,
            np.abs(x - col, dtype=np.float32),
            np.square(y - row * spacing, dtype=np.float32),
        )

    @cached_property
    def _margin(self) -> np.ndarray:
        """The squared distance to the upper candidate minus that to the lower."""
        _, _, shift, across, down = self._candidates
        margin = (across[:, None] ** 2 - across[None] ** 2)[shift[0], shift[1]]
        margin += (down[0] - down[1])[:, None]
        return margin

    def _of_nearer(self, per_column: np.ndarray, per_row: np.ndarray | None = None) -> np.ndarray:
        shift = self._candidates[2]
        upper, lower = per_column[shift[0]], per_column[shift[1]]
        if per_row is not None:
            upper += per_row[0][:, None]
            lower += per_row[1][:, None]
        np.copyto(upper, lower, where=self._margin > 0)
        return upper

    @cached_property
    def cells(self) -> np.ndarray:
        return self._of_nearer(*self._candidates[:2])

    @cached_property
    def outline(self) -> np.ndarray:
        """A mask that makes the gaps between cells transparent, with smooth edges."""
        inset = self._of_nearer(1 - 2 * self._candidates[3])
        np.minimum(inset, np.abs(self._margin), out=inset)
        inset *= self.cell / 2
        inset += 0.5 - self.gap / 2
        return _alpha_mask(inset)

    @cached_property
    def from_centre(self) -> np.ndarray:
        """Each pixel's distance from the middle of its cell, in pixels."""
        across, down = self._candidates[3:]
        return np.sqrt(self._of_nearer(across**2, down)) * np.float32(self.cell)


_remembered = lru_cache(maxsize=3)(_Raster)


def gap_between(cell: float) -> float:
    """The pixels between two cells. Outlines go when cells get small."""
    return 0 if cell < SMALLEST_OUTLINED else min(cell / 20, 1.2)


def draw_raster(
    painter: QPainter, frame: Frame, colours: np.ndarray, radii: np.ndarray | None = None, *, repeat: bool = False
) -> None:
    """Fill each unit's cell with its colour or, given `radii` in cells, draw a disc in it."""
    grid, extent, ratio = frame.layout.graph, frame.extent.toAlignedRect(), painter.device().devicePixelRatioF()
    assert isinstance(grid, Grid)
    if extent.isEmpty():
        return
    left, top = np.round(frame.point(extent.left(), extent.top()), 9).tolist()
    size = round(extent.width() * ratio), round(extent.height() * ratio)
    gap = gap_between(frame.cell) * ratio
    raster = _remembered(grid, left, top, frame.cell * ratio, *size, gap)
    table = np.zeros((4, grid.units), np.uint32)
    table[0] = colours[frame.layout.unit_in_cell]
    if repeat and grid.wraps[0]:
        table[1 : 4 if grid.wraps[1] else 2] = blended(table[0], frame.theme.surface, FADE)
    pixels = table.ravel().take(raster.cells, mode="wrap")
    if radii is not None:
        reach = np.tile((radii[frame.layout.unit_in_cell] * frame.cell * ratio + 0.5).astype(np.float32), 4)
        pixels &= _alpha_mask(reach.take(raster.cells, mode="wrap") - raster.from_centre)
    elif gap:
        pixels &= raster.outline
    image = QImage(pixels.data, *size, QImage.Format.Format_ARGB32)
    image.setDevicePixelRatio(ratio)
    painter.drawImage(QPointF(extent.topLeft()), image)


def _alpha_mask(coverage: np.ndarray) -> np.ndarray:
    np.clip(coverage, 0, 1, out=coverage)
    coverage *= 255
    mask = coverage.astype(np.int32).view(np.uint32)
    mask <<= 24
    mask |= 0xFFFFFF
    return mask
