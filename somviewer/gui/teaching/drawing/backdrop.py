"""The part of a plot that stands still while a map learns, drawn once."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from somviewer.core.caching import cached_property
from somviewer.gui.rendering.charts import Chart, PlotFrame
from somviewer.workspace.themes import Theme

# Three planes and two curves are on show at most.
_KEPT = 8


def blank_image(size: QSizeF, ratio: float) -> QImage:
    """An image with `ratio` pixels to each unit of `size`. Text, lines and cells drawn on it all grow with that."""
    image = QImage((size * ratio).toSize(), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    return image


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A chart in `box`, and the frame in which to draw over it. Without an `image` it is drawn as shapes."""

    box: QRectF
    chart: Chart
    theme: Theme
    image: QImage | None = None

    @cached_property
    def frame(self) -> PlotFrame:
        return replace(self.chart.frame_in(self.box), vector=self.image is None)

    def draw(self, painter: QPainter) -> None:
        if self.image is None:
            self.chart.draw(painter, self.box, self.theme)
        else:
            painter.drawImage(self.box.topLeft(), self.image)


class Backdrops:
    """Makes backdrops, and remembers the last few."""

    def __init__(self) -> None:
        self._made: dict[Hashable, Backdrop] = {}

    def get(self, chart: Chart, theme: Theme, box: QRectF, ratio: float | None, *content: Hashable) -> Backdrop:
        """`content` stands for what the chart's layers draw. Without a `ratio` of pixels, it is for a figure."""
        if ratio is None:
            return Backdrop(box, chart, theme)
        key = chart.title, chart.x, chart.y, box.getRect(), theme, ratio, content
        self._made[key] = self._made.pop(key) if key in self._made else _draw(chart, theme, box, ratio)
        if len(self._made) > _KEPT:
            del self._made[next(iter(self._made))]
        return self._made[key]


def _draw(chart: Chart, theme: Theme, box: QRectF, ratio: float) -> Backdrop:
    image = blank_image(box.size(), ratio)
    image.fill(QColor(theme.surface))
    with QPainter(image) as painter:
        painter.translate(-box.topLeft())
        chart.draw(painter, box, theme)
    return Backdrop(box, chart, theme, image)
