"""A map's layout with cells that each hold a panel of any proportions, under a caption."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from somviewer.core.caching import cached_property
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.layout import Layout
from somviewer.gui.rendering.marks import LEFT, RIGHT, draw_text, text_width
from somviewer.gui.rendering.picture import Frame

# The share of a cell's width and height that a rectangle in it may take, by its lattice.
_ROOM = {"rect": (1.0, 1.0), "hex": (0.84, 0.7), None: (0.7, 0.7)}
_GAP = 0.06
# On screen, more panels than these take too long to draw.
_MOST_PANELS = 2500


@dataclass(frozen=True, eq=False)
class PanelLayout(Layout):
    """The layout `plain`, stretched for panels of the width by height `aspect`.

    `caption` is the room above each panel and `axes` that left of and below the map, as shares of a panel's width.
    """

    plain: Layout
    aspect: float
    caption: float
    axes: tuple[float, float]

    @classmethod
    def of(cls, plain: Layout, aspect: float, caption: float = 0, axes: tuple[float, float] = (0, 0)) -> "PanelLayout":
        return cls(plain.graph, plain.roll, plain, aspect, caption, axes)

    @cached_property
    def _cell(self) -> np.ndarray:
        """The size of a cell, in widths of a panel."""
        room = _ROOM[self.graph.lattice if isinstance(self.graph, Grid) else None]
        return np.array([1 + _GAP, 1 / self.aspect + max(self.caption + _GAP / 3, _GAP)]) / room

    @cached_property
    def width(self) -> float:
        """That of a panel on the map."""
        return float(1 / self._cell.min())

    @cached_property
    def _stretch(self) -> np.ndarray:
        return self._cell * self.width

    @cached_property
    def positions(self) -> np.ndarray:
        return self.plain.positions * self._stretch

    @cached_property
    def corners(self) -> np.ndarray:
        return self.plain.corners * self._stretch

    @cached_property
    def bounds(self) -> np.ndarray:
        return self.plain.bounds * self._stretch + self.width * np.array([(-self.axes[0], 0), (0, self.axes[1])])

    @cached_property
    def seams(self) -> np.ndarray:
        return self.plain.seams * self._stretch

    def units_at(self, points: np.ndarray, wrap: bool = True) -> np.ndarray:
        return self.plain.units_at(points / self._stretch, wrap)

    def steps(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self.plain.steps(a, b) * self._stretch

    def edges_of(self, unit: int) -> tuple[bool, bool]:
        """Whether a unit of a square lattice is drawn at the left edge, and whether at the bottom."""
        if not (isinstance(self.graph, Grid) and self.graph.lattice == "rect"):
            return False, False
        x, y = self.plain.positions[unit]
        return bool(x == 0), bool(y == self.graph.rows - 1)

    def draw_caption(self, painter: QPainter, frame: Frame, box: QRectF, name: str, value: str) -> None:
        """The name at the left and the value at the right, as far as they fit."""
        height = self.caption * box.width()
        if height < 6:
            return
        size = min(12, max(int(height / 1.25), 7))
        above = QRectF(box.left(), box.top() - 1.35 * size, box.width(), 1.3 * size)
        draw_text(painter, above, value, frame.theme.text, RIGHT, size=size, bold=True)
        if text_width(f"{name}  ", size) + text_width(value, size, True) <= box.width():
            draw_text(painter, above, name, frame.theme.muted, LEFT, size=size)


def panels_in(frame: Frame) -> list[tuple[int, QRectF]]:
    """The units in view, each with the box of its panel. None at all where they are too many."""
    layout = frame.layout
    assert isinstance(layout, PanelLayout)
    size = frame.cell * layout.width * np.array([1, 1 / layout.aspect])
    corners = frame.pixels(layout.positions + np.array([0, layout.width * layout.caption / 2])) - size / 2
    low, high = (frame.area.left(), frame.area.top()), (frame.area.right(), frame.area.bottom())
    units = np.flatnonzero(((corners + 1.3 * size > low) & (corners - 0.3 * size < high)).all(1))
    if len(units) > _MOST_PANELS * (10 if frame.vector else 1):
        return []
    width, height = size.tolist()
    return [
        (unit, QRectF(x, y, width, height))
        for unit, (x, y) in zip(units.tolist(), corners[units].tolist(), strict=True)
    ]
