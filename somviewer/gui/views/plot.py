"""A plot with axes. pyqtgraph zooms, pans and ticks; layers draw the data in pixels, on screen and in figures alike."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem, QWidget

from somviewer.gui.theme import Theme, font
from somviewer.gui.views.legend import draw_key, key_height
from somviewer.gui.views.marks import CENTRE, RIGHT, draw_lines, draw_text
from somviewer.gui.views.picture import KeyEntry
from somviewer.gui.widgets import column, described, mode_of

Span = tuple[float, float]
_LEFT_AXIS = 50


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
    """What a plot shows. `x` and `y` are the ranges that fit it, and `x_label` goes under its axis."""

    title: str = ""
    x: Span = (0, 1)
    y: Span = (0, 1)
    layers: Sequence[PlotLayer] = ()
    key: Sequence[KeyEntry] = ()
    x_label: str = ""

    @property
    def heading(self) -> list[KeyEntry]:
        return [KeyEntry("title", self.title), *self.key]


class Plot(QWidget):
    """Left button: click, or drag a box. Right or middle button: pan. Wheel: zoom. Places are in data coordinates.

    `zoom` is "x", or "equal" for both axes on one scale. `x_axis` may be another pyqtgraph axis, such as one for dates.
    """

    clicked = Signal(QPointF, str)
    brushed = Signal(QRectF, str)
    menu_requested = Signal(object)

    def __init__(self, name: str, theme: Theme, zoom: str = "x", x_axis: pg.AxisItem | None = None) -> None:
        super().__init__()
        self.chart, self.theme, self.zoom = Chart(), theme, zoom
        self._styled: Theme | None = None
        self.box = _Box(self)
        self.box.setMouseEnabled(x=True, y=zoom != "x")
        self.box.setAspectLocked(zoom == "equal")
        axes = {"bottom": x_axis} if x_axis else None
        self.graphics = described(pg.PlotWidget(viewBox=self.box, enableMenu=False, axisItems=axes), name)
        self.graphics.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graphics.hideButtons()
        self.graphics.plotItem.layout.setContentsMargins(0, 2, 10, 0)
        self.graphics.getAxis("left").setWidth(_LEFT_AXIS)
        self._still, self._live = _Sketch(self), _Sketch(self)
        self._still.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._heading = _Heading(self)
        self.setLayout(column(self._heading, self.graphics, spacing=0))
        self.setMinimumSize(120, 70)

    @property
    def frame(self) -> PlotFrame:
        x, y = self.box.viewRange()
        return PlotFrame(QRectF(self.box.rect()), tuple(x), tuple(y))

    def show_chart(self, chart: Chart, theme: Theme) -> None:
        """The zoom stays for as long as the chart's ranges do."""
        is_new = (chart.x, chart.y) != (self.chart.x, self.chart.y)
        if self._styled is not theme or chart.x_label != self.chart.x_label:
            self._style(theme)
            self.graphics.getAxis("bottom").setLabel(html.escape(chart.x_label) or None, color=theme.muted)
        self.chart, self.theme = chart, theme
        self._still.show_layers(chart.layers)
        self._heading.adjust()
        if is_new:
            self.fit()

    def show_live(self, layers: Sequence[PlotLayer]) -> None:
        """Draw layers over the chart without redrawing it."""
        self._live.show_layers(layers)

    def fit(self) -> None:
        self.box.setRange(xRange=_padded(self.chart.x), yRange=_padded(self.chart.y), padding=0)

    def frame_like(self, other: "Plot") -> None:
        self.box.setAspectLocked(False)
        self.box.setRange(xRange=other.frame.x, yRange=other.frame.y, padding=0)

    def drawing(self, box: QRectF) -> Callable[[QPainter], None]:
        """The plot as shapes inside `box`, with the ticks that pyqtgraph picks for that size."""
        chart, theme = self.chart, self.theme
        top, bottom = key_height(chart.heading, box.width() - 20) + 4, 42 if chart.x_label else 24
        area, x, y = box.adjusted(_LEFT_AXIS + 4, top, -14, -bottom), _padded(chart.x), _padded(chart.y)
        if not self.box.state["aspectLocked"]:
            x, y = self.frame.x, self.frame.y
        if self.zoom == "equal":
            per_pixel = max((x[1] - x[0]) / area.width(), (y[1] - y[0]) / area.height())
            x, y = _around(x, per_pixel * area.width()), _around(y, per_pixel * area.height())
        frame = PlotFrame(area, x, y, vector=True)
        x_ticks, y_ticks = self._ticks("bottom", x, area.width()), self._ticks("left", y, area.height())

        def draw(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(box, QColor(theme.surface))
            draw_key(painter, box.adjusted(10, 4, -10, 0), chart.heading, theme)
            corner = area.left(), area.bottom()
            lines = [[corner, (area.left(), area.top())], [corner, (area.right(), area.bottom())]]
            for value, text in x_ticks:
                at = frame.pixels((value, y[0]))[0]
                lines.append([(at, area.bottom()), (at, area.bottom() + 4)])
                draw_text(painter, QRectF(at - 60, area.bottom() + 5, 120, 16), text, theme.muted, CENTRE, size=11)
            for value, text in y_ticks:
                at = frame.pixels((x[0], value))[1]
                lines.append([(area.left() - 4, at), (area.left(), at)])
                draw_text(painter, QRectF(area.left() - 127, at - 8, 120, 16), text, theme.muted, RIGHT, size=11)
            draw_lines(painter, np.array(lines), theme.faint, 1)
            draw_text(
                painter, QRectF(area.left(), area.bottom() + 22, area.width(), 16), chart.x_label, theme.muted, CENTRE
            )
            painter.save()
            painter.setClipRect(area)
            for layer in chart.layers:
                layer(painter, frame)
            painter.restore()

        return draw

    def _ticks(self, side: str, span: Span, pixels: float) -> list[tuple[float, str]]:
        axis = self.graphics.getAxis(side)
        if isinstance(axis, pg.DateAxisItem):
            axis.fontMetrics = self.fontMetrics()
        spacing, values = next((level for level in axis.tickValues(*span, pixels) if len(level[1]) > 1), (1, []))
        ticks = zip(values, axis.tickStrings(values, 1, spacing) if values else [], strict=True)
        return [(value, text) for value, text in ticks if span[0] <= value <= span[1]]

    def _style(self, theme: Theme) -> None:
        self._styled = theme
        self.graphics.setBackground(theme.surface)
        for side in ("left", "bottom"):
            axis = self.graphics.getAxis(side)
            axis.setPen(theme.faint)
            axis.setTextPen(theme.muted)
            axis.enableAutoSIPrefix(False)
            axis.label.setFont(font(11))
            axis.setStyle(tickFont=font(11), tickLength=3, maxTickLevel=1, tickTextOffset=4)


def _padded(span: Span) -> Span:
    """Never empty, so that one value can be drawn."""
    return _around(span, (span[1] - span[0]) * 1.03 or abs(span[0]) / 5 or 1)


def _around(span: Span, size: float) -> Span:
    return (span[0] + span[1] - size) / 2, (span[0] + span[1] + size) / 2


class _Box(pg.ViewBox):
    def __init__(self, plot: Plot) -> None:
        super().__init__(enableMenu=False)
        self._plot = plot
        self.disableAutoRange()
        self.rbScaleBox.setPen(pg.mkPen("#0072b2"))
        self.rbScaleBox.setBrush(pg.mkBrush(0, 114, 178, 40))

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        if event.button() == Qt.MouseButton.LeftButton:
            self._plot.clicked.emit(self.mapToView(event.pos()), mode_of(event.modifiers()))
        elif event.button() == Qt.MouseButton.RightButton:
            self._plot.menu_requested.emit(event.screenPos().toPoint())

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.button() != Qt.MouseButton.LeftButton or axis is not None:
            move = self.mapToView(event.lastPos()) - self.mapToView(event.pos())
            self.translateBy(x=move.x(), y=move.y() if self._plot.zoom != "x" else None)
            return
        start, end = QPointF(event.buttonDownPos()), QPointF(event.pos())
        if self._plot.zoom == "x":
            start.setY(0)
            end.setY(self.height())
        self.updateScaleBox(start, end)
        if event.isFinish():
            self.rbScaleBox.hide()
            box = QRectF(self.mapToView(start), self.mapToView(end)).normalized()
            self._plot.brushed.emit(box, mode_of(event.modifiers(), drag=True))


class _Sketch(pg.GraphicsWidget):
    """Covers the view box, and paints layers in its pixels."""

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot.box)
        self._plot = plot
        self._layers: Sequence[PlotLayer] = ()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        plot.box.sigResized.connect(self._follow)
        plot.box.sigRangeChanged.connect(self._follow)

    def show_layers(self, layers: Sequence[PlotLayer]) -> None:
        if layers or self._layers:
            self._layers = layers
            self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for layer in self._layers:
            layer(painter, self._plot.frame)

    def _follow(self, *_: Any) -> None:
        self.setGeometry(self._plot.box.rect())
        self.update()


class _Heading(QWidget):
    """The title, followed by the key."""

    def __init__(self, plot: Plot) -> None:
        super().__init__()
        self._plot = plot

    def adjust(self) -> None:
        self.setFixedHeight(round(key_height(self._plot.chart.heading, max(self.width(), 120) - 20)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.adjust()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_key(painter, QRectF(self.rect()).adjusted(10, 3, -10, 0), self._plot.chart.heading, self._plot.theme)
