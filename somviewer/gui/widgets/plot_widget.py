"""A plot with axes. pyqtgraph zooms, pans and ticks; layers draw the data in pixels, on screen and in figures alike."""

import html
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsItem, QWidget

from somviewer.gui.base.controls import column, described, mode_of
from somviewer.gui.base.mac import pinched
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.theme import font
from somviewer.gui.rendering.charts import LEFT_AXIS, Chart, PlotFrame, PlotLayer, padded
from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.ticks import round_values
from somviewer.workspace.themes import Theme


class Plot(QWidget):
    """Left button: click, or drag a box. Right or middle button: pan. Wheel or pinch: zoom. Places are in data units.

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
        self.left, self.bottom = _ValueAxis("left"), x_axis or pg.AxisItem("bottom")
        self.left.setWidth(LEFT_AXIS)
        # pyqtgraph's PlotWidget would bring sixty hidden widgets for its menu, all to be made and styled.
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(0, 2, 10, 0)
        grid.setSpacing(0)
        for item, place in ((self.left, (0, 0)), (self.box, (0, 1)), (self.bottom, (1, 1))):
            grid.addItem(item, *place)
        for axis in (self.left, self.bottom):
            axis.linkToView(self.box)
        self.graphics = described(pg.GraphicsView(), name)
        self.graphics.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.graphics.setCentralItem(grid)
        self._still, self._live = _Sketch(self), _Sketch(self)
        self._still.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._heading = _Heading(self)
        self.setLayout(column(self._heading, self.graphics, spacing=0))
        self.setMinimumSize(120, 70)

    @property
    def frame(self) -> PlotFrame:
        """Its area is in the layers' pixels, which a presentation enlarges."""
        x, y = self.box.viewRange()
        return PlotFrame(QRectF(QPointF(), self.box.rect().size() / magnification(self)), tuple(x), tuple(y))

    def show_chart(self, chart: Chart, theme: Theme) -> None:
        """The zoom stays for as long as the chart's ranges do."""
        is_new = (chart.x, chart.y) != (self.chart.x, self.chart.y)
        if self._styled is not theme or chart.x_label != self.chart.x_label:
            self._style(theme)
            self.bottom.setLabel(html.escape(chart.x_label) or None, color=theme.muted)
        if chart.x_ticks != self.chart.x_ticks:
            self.bottom.setTicks([list(chart.x_ticks)] if chart.x_ticks else None)
        self.chart, self.theme = chart, theme
        self._still.show_layers(chart.layers)
        self._heading.adjust()
        if is_new:
            self.fit()

    def show_live(self, layers: Sequence[PlotLayer]) -> None:
        """Draw layers over the chart without redrawing it."""
        self._live.show_layers(layers)

    def fit(self) -> None:
        self.box.setRange(xRange=padded(self.chart.x), yRange=padded(self.chart.y), padding=0)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self._styled:
            self._style(self._styled)
            self._heading.adjust()

    def event(self, event: QEvent) -> bool:
        return pinched(event, self._zoom_at) or super().event(event)

    def _zoom_at(self, pixel: QPointF, factor: float) -> None:
        place = self.box.mapSceneToView(self.graphics.mapToScene(self.graphics.mapFrom(self, pixel.toPoint())))
        self.box.scaleBy(x=1 / factor, y=None if self.zoom == "x" else 1 / factor, center=place)

    def _style(self, theme: Theme) -> None:
        self._styled, scale = theme, magnification(self)
        self.left.setWidth(LEFT_AXIS * scale)
        self.graphics.setBackground(theme.surface)
        for axis in (self.left, self.bottom):
            axis.setPen(theme.faint)
            axis.setTextPen(theme.muted)
            axis.enableAutoSIPrefix(False)
            axis.label.setFont(font(11 * scale))
            axis.setStyle(tickFont=font(11 * scale), tickLength=3, maxTickLevel=1, tickTextOffset=4)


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
        painter.scale(scale := magnification(self._plot), scale)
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
        scale = magnification(self)
        self.setFixedHeight(round(scale * key_height(self._plot.chart.heading, max(self.width() / scale, 120) - 20)))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.adjust()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale := magnification(self), scale)
            draw_key(
                painter,
                QRectF(10, 3, self.width() / scale - 20, self.height()),
                self._plot.chart.heading,
                self._plot.theme,
            )


class _ValueAxis(pg.AxisItem):
    """pyqtgraph puts up to five values on an axis however short, and there they overlap."""

    def tickSpacing(self, low: float, high: float, size: float) -> Any:
        values = round_values(min(low, high), max(low, high), size / 14)
        is_short = size < 70 and high != low
        step = values[1] - values[0] if len(values) > 1 else abs(values[0] if values else 0) or abs(high - low)
        return [(step, 0)] if is_short else super().tickSpacing(low, high, size)
