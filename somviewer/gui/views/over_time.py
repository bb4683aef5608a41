"""What the plots over time share: their axis, their zoom, and the drawing of curves and periods."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.palettes import CLASSES
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU
from somviewer.gui.rendering.charts import Charts, PlotFrame, PlotLayer, Span
from somviewer.gui.rendering.marks import draw_cloud, draw_lines, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.ticks import date_ticks
from somviewer.gui.rendering.trails import ALARM
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.monitor.series import TimeSeries, timeline_of
from somviewer.workspace.request import Request

C = TypeVar("C", bound=Charts)
NORMAL = CLASSES[2]
_SHADES = {"normal period": NORMAL, "alarm": ALARM, "selected": BMU}


class _TimeAxis(pg.DateAxisItem):
    """Dates as they are written in the data, with no time zone, or plain numbers.

    pyqtgraph would write a day as "02", with no month or year, so it marks only a span of a few seconds.
    """

    def __init__(self) -> None:
        super().__init__(utcOffset=0)
        self.shows_dates = False
        self._dates: dict[float, str] = {}

    def tickValues(self, low: float, high: float, size: float) -> Any:
        self._dates = {}
        if self.shows_dates and high - low > 5 and max(-low, high) < 1e12:
            self._dates = dict(date_ticks(low, high, size / QFontMetricsF(self.style["tickFont"]).height() / 9))
            return [(high - low, list(self._dates))]
        return (pg.DateAxisItem if self.shows_dates else pg.AxisItem).tickValues(self, low, high, size)

    def tickStrings(self, values: Any, scale: float, spacing: float) -> Any:
        if self._dates:
            return [self._dates.get(value, "") for value in values]
        if self.shows_dates:
            return super().tickStrings(values, scale, spacing)
        return [f"{value:z.12g}" for value in values]

    def linkToView(self, view: Any) -> None:
        # The date axis would keep the view within the years 1 to 9999, which numbers may exceed.
        pg.AxisItem.linkToView(self, view)


class TimePlotView(PlotView[C]):
    """One plot over time. A zoomed one stays zoomed when its record grows, and moves along if it shows the end."""

    def __init__(self, session: Session, name: str) -> None:
        self.axis = _TimeAxis()
        self.plot = Plot(name, session.theme, x_axis=self.axis)
        super().__init__(session, [self.plot])

    def present(self, answer: C) -> None:
        before, title, (left, right) = self.plot.chart.x, self.plot.chart.title, self.plot.frame.x
        self.axis.shows_dates = answer.charts[0].dates
        super().present(answer)
        after = self.plot.chart.x
        has_grown = after[0] <= before[0] and after[1] >= before[1] and title == self.plot.chart.title
        if (has_grown or after[0] == before[0]) and right - left < before[1] - before[0]:
            shift = (after[1] - before[1]) * (right >= before[1])
            self.plot.box.setXRange(left + shift, right + shift, padding=0)


def span_of(timeline: Timeline) -> Span:
    first, last = timeline.times[[0, -1]].tolist()
    return (first, last) if last > first else (first - 1, last + 1)


def places_under(timeline: Timeline, box: QRectF) -> slice:
    return slice(int(timeline.times.searchsorted(box.left())), int(timeline.times.searchsorted(box.right(), "right")))


def selected_times(request: Request) -> np.ndarray:
    """The rising times of the rows that the user has selected."""
    rows = request.state.selection.rows if request.state.selection else None
    return np.zeros(0) if rows is None else request.memo(_times_of, timeline_of(request), rows, keep=1)


def _times_of(timeline: Timeline, rows: np.ndarray) -> np.ndarray:
    return timeline.times[timeline.ordered(rows)]


def shading(periods: Mapping[str, np.ndarray], step: float) -> tuple[PlotLayer, list[KeyEntry]]:
    """The layer and the key that shade the rising times of a "normal period", of an "alarm", or that are "selected"."""
    shown = {name: (times, translucent(_SHADES[name], 0.13)) for name, times in periods.items() if len(times)}

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        for times, colour in shown.values():
            draw_spans(painter, frame, times, step, colour, frame.area.top(), frame.area.height())

    return draw, [KeyEntry("cell", name, colour.name(QColor.NameFormat.HexArgb)) for name, (_, colour) in shown.items()]


def draw_spans(
    painter: QPainter, frame: PlotFrame, times: np.ndarray, step: float, colour: QColor, top: float, height: float
) -> None:
    """Fill the runs of pixel columns that rising `times` touch, each time being a `step` wide."""
    area = frame.area
    edges = np.linspace(*frame.x, max(int(area.width()), 1) + 1)
    is_touched = times.searchsorted(edges[1:] + step / 2) > times.searchsorted(edges[:-1] - step / 2)
    changes = np.flatnonzero(np.diff(is_touched, prepend=False, append=False))
    for left, right in (area.left() + changes * area.width() / len(is_touched)).reshape(-1, 2).tolist():
        painter.fillRect(QRectF(left, top, right - left, height), colour)


def points_of(series: TimeSeries, frame: PlotFrame) -> tuple[np.ndarray, np.ndarray]:
    """The time and value of the rows that stand for those in view, and their places."""
    places = series.places_in(frame.x, max(int(frame.area.width()) // 2, 10))
    return np.column_stack([series.timeline.times[places], series.values[places]]), places


def draw_curve(
    painter: QPainter,
    frame: PlotFrame,
    series: TimeSeries,
    colour: str,
    height: Callable[[np.ndarray], np.ndarray] = lambda values: values,
) -> None:
    """A line that breaks at missing values and at gaps in the record. `height` places the values on the y axis."""
    points, places = points_of(series, frame)
    pixels = frame.pixels(np.column_stack([points[:, 0], height(points[:, 1])]))
    is_unbroken = (np.diff(series.timeline.stretches(places)) == 0) & ~np.isnan(series.values[places[:-1] + 1])
    joined = is_unbroken | (np.diff(pixels[:, 0]) < 3)
    # Rows that share their times, as countries share years, are not one series.
    joined &= np.count_nonzero(np.diff(points[:, 0]) == 0) < len(points) / 3
    draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1)[joined], colour, 1)
    is_alone = ~(np.append(joined, False) | np.append(False, joined))[: len(pixels)]
    draw_cloud(painter, pixels[is_alone | (len(pixels) < frame.area.width() / 12)], colour, 1.6, frame.vector)
