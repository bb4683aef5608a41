"""Drawing pixels or sites at their places, with a title, coordinates and a key. The window and figures both do."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from somviewer.core.caching import cached_property
from somviewer.core.chunks import ranges
from somviewer.core.places.ground import Ground, Window
from somviewer.formats.geo.coastlines import coastlines
from somviewer.gui.base.theme import BMU, HALO, INK
from somviewer.gui.rendering.colours import Scale, blended
from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.marks import CENTRE, RIGHT, draw_lines, draw_text, pen, text_width
from somviewer.gui.rendering.picture import Camera, KeyEntry
from somviewer.gui.rendering.ticks import round_values
from somviewer.workspace.request import NOTHING
from somviewer.workspace.selection import Selection
from somviewer.workspace.themes import Theme

_MARGIN, _TITLE, _AXIS, _TEXT = 10, 24, 18, 10
# More sites than this are too small for a rim, and are drawn as an image.
_MOST_DISCS, _COUNTED_ROWS = 3000, 200_000
_FADE = 0.84
# In a smaller view the coastlines are too coarse to be true.
_COAST_DEGREES = 5


@dataclass(frozen=True, eq=False)
class GroundPicture:
    """`values` gives those of some rows: numbers for `scale` or, without one, colours. `reading` words a row's."""

    title: str
    ground: Ground
    values: Callable[[np.ndarray], np.ndarray]
    reading: Callable[[int], str]
    scale: Scale | None = None
    key: tuple[KeyEntry, ...] = ()
    selection: Selection = NOTHING

    @property
    def chosen(self) -> np.ndarray | None:
        """The rows that stand out from the rest. A single one gets a ring instead."""
        return self.selection.rows if self.selection.row is None else None

    def colours(self, rows: np.ndarray, theme: Theme) -> np.ndarray:
        """0 for a row that has no value."""
        colours = self.scale.colours(self.values(rows)) if self.scale else self.values(rows)
        if self.chosen is None:
            return colours
        return np.where(self.chosen[rows], colours, blended(colours, theme.surface, _FADE))


@dataclass(frozen=True, eq=False)
class GroundSheet:
    """A picture laid out in a `size`. All but `draw_rows` is quick."""

    picture: GroundPicture
    size: QSizeF
    theme: Theme
    camera: Camera

    @cached_property
    def room(self) -> QRectF:
        """All that the title, the coordinates and the key leave."""
        width = self.size.width() - 2 * _MARGIN
        height = self.size.height() - _TITLE - _AXIS - 2 - key_height(self.picture.key, width)
        return QRectF(_MARGIN + _AXIS, _TITLE, max(int(width - _AXIS), 20), max(int(height), 20))

    @cached_property
    def area(self) -> QRectF:
        """Where the rows show: the room, or as much of it as a raster fills, on whole pixels."""
        room = np.array([self.room.width(), self.room.height()])
        least = np.minimum(room, 24) if self.picture.ground.places.grid else room
        filled = np.clip(np.rint(self.picture.ground.size * self.pixels_per_unit), least, room)
        left, top = (room - filled) // 2
        return QRectF(self.room.left() + left, self.room.top() + top, *filled)

    @cached_property
    def pixels_per_unit(self) -> float:
        fitting = np.array([self.room.width(), self.room.height()]) / self.picture.ground.size
        return self.camera.zoom * float(fitting.min())

    @cached_property
    def window(self) -> Window:
        """The ground in the area. The camera's middle stops where the edge of the ground would come into view."""
        ground, cells = self.picture.ground, np.array([self.area.width(), self.area.height()])
        steps = 1 / (self.pixels_per_unit * ground.stretch)
        middle = ground.bounds.mean(0) + (self.middle - 0.5) * ground.size / ground.stretch
        (left, top), (dx, dy) = (middle - steps * cells / 2).tolist(), steps.tolist()
        return Window(left, top, dx, dy, int(cells[0]), int(cells[1]))

    @cached_property
    def middle(self) -> np.ndarray:
        """The point in the middle of the area, as a share of the ground's width and height."""
        shown = np.array([self.area.width(), self.area.height()]) / self.pixels_per_unit / self.picture.ground.size
        half = np.minimum(shown / 2, 0.5)
        return np.clip((self.camera.x, self.camera.y), half, 1 - half)

    @property
    def heading(self) -> QRectF:
        return QRectF(_MARGIN, 2, self.size.width() - 2 * _MARGIN, _TITLE - 2)

    def fitting_height(self) -> float:
        """The height that the picture fills at this width, whatever `size` says of it."""
        wide, tall = self.picture.ground.size
        rest = _TITLE + _AXIS + 2 + key_height(self.picture.key, self.size.width() - 2 * _MARGIN)
        return rest + self.room.width() * min(max(tall / wide, 0.1), 1.3)

    def pixels(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """... x 2: where points of the ground lie on the sheet."""
        return np.stack(self.window.cells(x, y), -1) + np.array([self.area.left(), self.area.top()])

    def draw_around(self, painter: QPainter) -> None:
        """All that lies around the rows, or over them."""
        picture, area, theme = self.picture, self.area, self.theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_text(painter, self.heading, picture.title, theme.text, bold=True)
        painter.setPen(pen(theme.faint, 0.8))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(area)
        self._draw_coordinates(painter)
        below = QRectF(_MARGIN, self.room.bottom() + _AXIS + 2, self.size.width() - 2 * _MARGIN, self.size.height())
        draw_key(painter, below, picture.key, theme)
        if (row := picture.selection.row) is not None:
            self.draw_ring(painter, row, BMU, 2.5)

    def draw_ring(self, painter: QPainter, row: int, colour: str, width: float) -> None:
        ground = self.picture.ground
        centre = QPointF(*self.pixels(ground.x[row], ground.places.y[row]).tolist())
        if math.isfinite(centre.manhattanLength()) and self.area.contains(centre):
            side = math.sqrt(ground.places.grid.pixel_area) * self.pixels_per_unit if ground.places.grid else 0
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for stroke in (pen(HALO, width + 2.5), pen(colour, width)):
                painter.setPen(stroke)
                painter.drawEllipse(centre, *[min(max(side * 0.75, 9), 30)] * 2)

    def draw_rows(self, painter: QPainter, ratio: float) -> Callable[[int, int], int]:
        """Draw with `ratio` dots to a pixel. The result gives the row, or -1, so far across and down the area."""
        ground, window = self.picture.ground, self.window.finer(ratio)
        painter.save()
        painter.setClipRect(self.area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if ground.has_pixels:
            self._draw_image(painter, found := ground.pixel_rows(window))
        else:
            self._draw_coasts(painter)
            found = self._draw_sites(painter, ratio)
        painter.restore()
        down, across = np.divide(found.shape, (self.window.height, self.window.width))
        return lambda x, y: int(found[min(int(y * down), len(found) - 1), min(int(x * across), found.shape[1] - 1)])

    def _draw_sites(self, painter: QPainter, ratio: float) -> np.ndarray:
        """Gives the row at each cell of the area."""
        ground, rows = self.picture.ground, self._sites_in_view()
        some = rows[:: 1 + len(rows) // _COUNTED_ROWS]
        count = len(np.unique(ground.x[some] + 1j * ground.places.y[some]))
        radius = min(max(0.22 * math.sqrt(self.window.width * self.window.height / max(count, 1)), 1), 6.5)
        if count > _MOST_DISCS or ground.places.grid:
            self._draw_image(painter, found := ground.stamped_rows(self.window.finer(ratio), rows, radius * ratio))
            return found
        self._draw_discs(painter, rows, radius := max(radius, 2.5))
        return ground.stamped_rows(self.window, rows, radius + 3)

    def _sites_in_view(self) -> np.ndarray:
        """The chosen ones last, so that they lie on top."""
        window, chosen = self.window, self.picture.chosen

        def is_near(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            return (x > -8) & (x < window.width + 8) & (y > -8) & (y < window.height + 8)

        rows = np.flatnonzero(self.picture.ground.rows_in(window, is_near))
        return rows if chosen is None else np.concatenate([rows[~chosen[rows]], rows[chosen[rows]]])

    def _draw_image(self, painter: QPainter, rows: np.ndarray) -> None:
        colours = np.zeros(rows.shape, np.uint32)
        for lines in ranges(len(rows), 1 + 2**16 // rows.shape[1]):
            is_row = rows[lines] >= 0
            colours[lines][is_row] = self.picture.colours(rows[lines][is_row], self.theme)
        image = QImage(colours.data, rows.shape[1], len(rows), QImage.Format.Format_ARGB32_Premultiplied)
        # A PDF reads the image only when it is finished.
        painter.drawImage(self.area, image.copy())

    def _draw_discs(self, painter: QPainter, rows: np.ndarray, radius: float) -> None:
        """Rows that share a site divide its disc."""
        ground, chosen = self.picture.ground, self.picture.chosen
        sites, site_of = np.unique(ground.x[rows] + 1j * ground.places.y[rows], return_inverse=True)
        shares, counts = np.unique(site_of << 32 | self.picture.colours(rows, self.theme), return_counts=True)
        starts, totals = np.searchsorted(shares >> 32, np.arange(len(sites) + 1)), np.bincount(site_of)
        is_strong = np.zeros(len(sites), bool) if chosen is None else np.bincount(site_of, chosen[rows]) > 0
        plain = pen(self.theme.muted if chosen is None else self.theme.faint, 0.7)
        points = self.pixels(sites.real, sites.imag).tolist()
        for site in np.argsort(is_strong, kind="stable").tolist():
            (x, y), own = points[site], slice(*starts[site : site + 2])
            box = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
            # Qt measures angles in sixteenths of a degree.
            ends = np.rint(np.cumsum(counts[own]) / totals[site] * 360 * 16).astype(int).tolist()
            painter.setPen(Qt.PenStyle.NoPen)
            for share, start, end in zip(shares[own].tolist(), [0, *ends], ends, strict=False):
                painter.setBrush(QColor.fromRgba(share & 0xFFFFFFFF))
                painter.drawPie(box, 90 * 16 - start, start - end)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(pen(self.theme.text, 1.3) if is_strong[site] else plain)
            painter.drawEllipse(box)

    def _draw_coasts(self, painter: QPainter) -> None:
        window, ground = self.window, self.picture.ground
        (west, north), (east, south) = window.point(0, 0), window.point(window.width, window.height)
        if ground.places.is_in_degrees and max(east - west, north - south) >= _COAST_DEGREES:
            lines = coastlines(west, east, south, north)
            draw_lines(painter, self.pixels(lines[..., 0], lines[..., 1]), self.theme.faint, 0.8)

    def _draw_coordinates(self, painter: QPainter) -> None:
        """Along the bottom, and turned along the left side."""
        window, area, theme = self.window, self.area, self.theme
        axes = (window.left, window.dx, window.width, "EW"), (window.top, window.dy, window.height, "NS")
        for is_upright, (start, step, length, sides) in enumerate(axes):
            low, high = sorted((start, start + step * length))
            sides = sides if self.picture.ground.places.is_in_degrees else ""
            widest = max(text_width(text, _TEXT) for text in _coordinate_texts(round_values(low, high, 8), sides))
            values = round_values(low, high, length / (widest + 24))
            painter.save()
            painter.translate(area.bottomLeft())
            painter.rotate(-90 * is_upright)
            way = -1 if is_upright else 1
            for value, text in zip(values, _coordinate_texts(values, sides), strict=True):
                at = length - (value - start) / step if is_upright else (value - start) / step
                draw_lines(painter, np.array([[(at, 0), (at, 3 * way)]]), theme.faint, 0.8)
                if (half := text_width(text, _TEXT) / 2) - 12 <= at <= length + 8 - half:
                    box = QRectF(at - 100, 10 * way - 7, 200, 14)
                    draw_text(painter, box, text, theme.muted, CENTRE, size=_TEXT)
            painter.restore()

    def draw_reading(self, painter: QPainter, row: int) -> None:
        """A hovered row's ring, and its value beside the title."""
        self.draw_ring(painter, row, INK, 1.3)
        box = self.heading.adjusted(text_width(self.picture.title, bold=True) + 12, 0, 0, 0)
        draw_text(painter, box, self.picture.reading(row), self.theme.accent, RIGHT)


def _coordinate_texts(values: list[float], sides: str) -> list[str]:
    """Whole, since a rounded coordinate finds no place. With `sides` they are degrees, such as '20°W'."""
    step = abs(values[1] - values[0]) if len(values) > 1 else 0
    decimals = min(max(math.ceil(-math.log10(step) - 1e-6), 0), 12) if step else 0
    if not sides:
        return [f"{value:z,.{decimals}f}" if step and abs(value) < 1e12 else f"{value:z,.10g}" for value in values]
    turned = [(value + 180) % 360 - 180 for value in values]
    texts = [f"{abs(value):.{decimals}f}" if step else f"{abs(value):.8g}" for value in turned]
    return [
        f"{text}°{sides[value < 0] if float(text) not in (0, 180) else ''}"
        for text, value in zip(texts, turned, strict=True)
    ]
