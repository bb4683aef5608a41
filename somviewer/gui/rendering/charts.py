"""Plots with axes as plain data, and drawing them as shapes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.marks import CENTRE, RIGHT, draw_lines, draw_text, text_width
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.gui.rendering.ticks import date_ticks, number_texts, round_values
from somviewer.workspace.themes import Theme

Span = tuple[float, float]
LEFT_AXIS = 50


@dataclass(frozen=True, eq=False)
class PlotFrame:
    """The ranges `x` and `y` drawn into `area`. `vector` asks for shapes, not pixels."""

    area: QRectF
    x: Span
    y: Span
    vector: bool = False

    def pixels(self, points: Any) -> np.ndarray:
        """Pixel positions of points (... x 2), kept near enough to the area for Qt to draw lines to them."""
        scale = self.area.width() / (self.x[1] - self.x[0]), -self.area.height() / (self.y[1] - self.y[0])
        pixels = (np.asarray(points, float) - (self.x[0], self.y[0])) * scale + (self.area.left(), self.area.bottom())
        return np.clip(pixels, -1e6, 1e6)

    def inside(self, points: np.ndarray) -> np.ndarray:
        x, y = points[..., 0], points[..., 1]
        return (x >= self.x[0]) & (x <= self.x[1]) & (y >= self.y[0]) & (y <= self.y[1])

    def nearest(self, points: np.ndarray, to: QPointF, reach: float = 14) -> int | None:
        """The index of the point that is drawn nearest to another, if one is within `reach` pixels."""
        gaps = np.fmin(np.hypot(*(self.pixels(points) - self.pixels((to.x(), to.y()))).T), np.inf)
        return int(gaps.argmin()) if len(gaps) and gaps.min() <= reach else None


PlotLayer = Callable[[QPainter, PlotFrame], None]


@dataclass(frozen=True, eq=False)
class Chart:
    """What a plot shows. `x` and `y` are the ranges that fit it, and `x_label` goes under its axis.

    With `dates`, x is in seconds since 1970. With `equal`, both axes have one scale. `x_ticks` are places and texts.
    """

    title: str = ""
    x: Span = (0, 1)
    y: Span = (0, 1)
    layers: Sequence[PlotLayer] = ()
    key: Sequence[KeyEntry] = ()
    x_label: str = ""
    dates: bool = False
    equal: bool = False
    x_ticks: Sequence[tuple[float, str]] = ()
    has_y: bool = True

    @property
    def heading(self) -> list[KeyEntry]:
        return [KeyEntry("title", self.title), *self.key][not self.title :]

    def frame_in(self, box: QRectF, zoom: tuple[Span, Span] | None = None) -> PlotFrame:
        """The room that heading and axes leave in `box`, showing the ranges `zoom` or else all."""
        top, bottom = key_height(self.heading, box.width() - 20) + 4, 42 if self.x_label else 24
        area, (x, y) = box.adjusted(LEFT_AXIS + 4, top, -14, -bottom), zoom or (padded(self.x), padded(self.y))
        if self.equal:
            per_pixel = max((x[1] - x[0]) / area.width(), (y[1] - y[0]) / max(area.height(), 1))
            x, y = _around(x, per_pixel * area.width()), _around(y, per_pixel * max(area.height(), 1))
        return PlotFrame(area, x, y, vector=True)

    def draw(self, painter: QPainter, box: QRectF, theme: Theme, zoom: tuple[Span, Span] | None = None) -> None:
        frame = self.frame_in(box, zoom)
        area, x, y = frame.area, frame.x, frame.y
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(box, QColor(theme.surface))
        draw_key(painter, box.adjusted(10, 4, -10, 0), self.heading, theme)
        corner = area.left(), area.bottom()
        lines = [[corner, (area.left(), area.top())], [corner, (area.right(), area.bottom())]]
        usual = date_ticks(*x, area.width() / 120) if self.dates else _ticks(x, area.width() / 60)
        for value, text in self.x_ticks or usual:
            at = frame.pixels((value, y[0]))[0]
            lines.append([(at, area.bottom()), (at, area.bottom() + 4)])
            # A long text at the end of the axis moves in from the edge.
            at = min(at, box.right() - min(text_width(text, 11), 120) / 2 - 2)
            draw_text(painter, QRectF(at - 60, area.bottom() + 5, 120, 16), text, theme.muted, CENTRE, size=11)
        for value, text in _ticks(y, area.height() / 28)[:: 1 + (area.height() < 45)] if self.has_y else ():
            at = frame.pixels((x[0], value))[1]
            lines.append([(area.left() - 4, at), (area.left(), at)])
            draw_text(painter, QRectF(area.left() - 127, at - 8, 120, 16), text, theme.muted, RIGHT, size=11)
        draw_lines(painter, np.array(lines), theme.faint, 1)
        draw_text(painter, QRectF(area.left(), area.bottom() + 22, area.width(), 16), self.x_label, theme.muted, CENTRE)
        painter.save()
        painter.setClipRect(area)
        for layer in self.layers:
            layer(painter, frame)
        painter.restore()


@dataclass(frozen=True, eq=False)
class Charts:
    """The picture of a plot view: charts side by side, as wide as their shares. `aspect` is height by width."""

    charts: Sequence[Chart]
    shares: Sequence[int] = ()
    aspect: float = 0.36

    @property
    def title(self) -> str:
        return self.charts[0].title

    def least_width(self, theme: Theme, style: FigureStyle) -> float:
        return 0

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        return max(width * self.aspect, 160)

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        charts = [replace(self.charts[0], title=self.title if style.title is None else style.title), *self.charts[1:]]
        shares = np.cumsum([0, *(self.shares or [1] * len(charts))])
        edges = (shares / shares[-1] * size.width()).tolist()

        def draw(painter: QPainter) -> None:
            for index, chart in enumerate(charts):
                box = QRectF(int(edges[index]), 0, edges[index + 1] - edges[index] + 1, size.height())
                chart.draw(painter, box, theme, style.zoom and style.zoom[index])

        return draw


def _ticks(span: Span, most: float) -> list[tuple[float, str]]:
    values = round_values(*span, max(most, 3))
    return list(zip(values, number_texts(values), strict=True))


def padded(span: Span) -> Span:
    """Never empty, so that one value can be drawn."""
    return _around(span, (span[1] - span[0]) * 1.03 or abs(span[0]) / 5 or 1)


def _around(span: Span, size: float) -> Span:
    return (span[0] + span[1] - size) / 2, (span[0] + span[1] + size) / 2
