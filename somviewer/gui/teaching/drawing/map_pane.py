"""A learner's map: as coloured cells, as beads on a string, or as the main window's views show it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.caching import cached_property
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.layout import layout_of
from somviewer.core.maps.map import Map
from somviewer.core.teaching.probing import Probe
from somviewer.core.teaching.toys import Toy
from somviewer.gui.map.components import ComponentsView
from somviewer.gui.rendering.cell_drawing import draw_cells
from somviewer.gui.rendering.layers import text_layer
from somviewer.gui.rendering.marks import BADGE_RADIUS, draw_lines, draw_path
from somviewer.gui.rendering.picture import Camera, Frame, MapPicture
from somviewer.gui.rendering.sheet import PictureSheet
from somviewer.gui.views.main_maps import error_picture, hits_picture, topographic_picture, u_matrix_picture
from somviewer.workspace.request import Request
from somviewer.workspace.state import State
from somviewer.workspace.themes import Theme


def draw_coloured(painter: QPainter, pixels: np.ndarray, colours: np.ndarray, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    for (x, y), colour in zip(pixels.tolist(), colours.tolist(), strict=True):
        painter.setBrush(QColor.fromRgba(colour))
        painter.drawEllipse(QPointF(x, y), radius, radius)


@dataclass(frozen=True, eq=False)
class MapPane:
    """`som` in `area`, in these `colours` unless `view` names another of `MAP_VIEWS`."""

    som: Map
    toy: Toy
    view: str
    colours: np.ndarray
    area: QRectF
    theme: Theme
    vector: bool

    @cached_property
    def _sheet(self) -> PictureSheet | None:
        if self.view == "places" or not (pictures := _pictures(self.view, self.som, self.toy, self.theme)):
            return None
        return PictureSheet(pictures, self.area.size(), self.theme, Camera(), self.vector)

    @cached_property
    def _frame(self) -> Frame:
        return Frame.fit(layout_of(self.som.graph), self.area, Camera(), self.theme, self.vector)

    @cached_property
    def centres(self) -> list[np.ndarray]:
        """The units' pixels, once for each picture of the map."""
        units, corner = np.arange(self.som.units), (self.area.left(), self.area.top())
        if self._sheet:
            return [tile.frame.centres(units) + corner for tile in self._sheet.tiles]
        grid = self.som.grid
        return [_beads(grid, self.area) if grid and grid.rows == 1 else self._frame.centres(units)]

    @cached_property
    def spacing(self) -> float:
        """How many pixels lie between neighbours."""
        return float(np.hypot(*(self.centres[0][0] - self.centres[0][1]))) if self.som.grid else self._frame.cell

    def unit_at(self, pixel: QPointF) -> int | None:
        gaps = np.hypot(*(np.concatenate(self.centres) - (pixel.x(), pixel.y())).T)
        return int(gaps.argmin()) % self.som.units if gaps.min() <= max(0.65 * self.spacing, 6) else None

    def draw(self, painter: QPainter) -> None:
        som = self.som
        if self._sheet:
            painter.save()
            painter.translate(self.area.topLeft())
            self._sheet.draw(painter)
            painter.restore()
        elif som.grid and som.grid.rows > 1:
            draw_cells(painter, self._frame, MapPicture("", som, self._frame.layout, self.colours))
        else:
            (centres,) = self.centres
            draw_lines(painter, centres[som.edges], QColor(self.theme.muted), 2 if som.grid else 1)
            draw_coloured(painter, centres, self.colours, min(max(0.35 * self.spacing, 2), 18 if som.grid else 10))

    def draw_probe(self, painter: QPainter, found: Probe) -> None:
        # Badges that are wider than the spacing would step back from their units, and neighbours would look apart.
        size = min(max(self.spacing / (2.05 * BADGE_RADIUS), 0.55), 1)
        for centres in self.centres:
            stops = centres[list(found.path or (found.first, found.second))]
            draw_path(
                painter, np.stack([stops[:-1], stops[1:]], 1)[: max(found.steps, 0)], stops, found.steps == 1, size
            )


def _beads(grid: Grid, area: QRectF) -> np.ndarray:
    """A ring as a circle. A chain runs to and fro in rows, since in one line its units would be too small."""
    units, room = np.arange(grid.units), np.array([area.width(), area.height()]).clip(30)
    if grid.wraps[0]:
        turns = 2 * np.pi * units / grid.units
        points = np.column_stack([np.sin(turns), -np.cos(turns)]) * (room.min() / 2 - 12)
    else:
        across = min(max(math.ceil(math.sqrt(1.25 * grid.units * room[0] / room[1])), 2), grid.units)
        row, place = np.divmod(units, across)
        points = np.column_stack([np.where(row % 2, across - 1 - place, place), 1.25 * row])
        points = (points - points.max(0) / 2) * (room / (points.max(0) + 1)).min()
    return points + np.array([area.center().x(), area.center().y()])


def _pictures(view: str, som: Map, toy: Toy, theme: Theme) -> Sequence[MapPicture]:
    """None where the view does not apply, as the U-matrix does not to a map without links."""
    request = Request(State(), theme=theme)
    if view == "u-matrix":
        return [u_matrix_picture(request, som, None)] if len(som.edges) else []
    if view == "components":
        planes = ComponentsView.pictures(request, som)
        return [replace(plane, title=name) for plane, name in zip(planes, toy.names, strict=True)]
    found = som.evaluate(toy.rows)
    if view == "hits":
        counts = text_layer(lambda unit: str(found.hits[unit] or ""), smallest_cell=24)
        return [replace(hits_picture(request, som, found), layers=(counts,))]
    return [make(request, som, found) for make in (error_picture, topographic_picture)[: 1 + found.has_topology]]
