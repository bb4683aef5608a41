"""The error over time, against the alarm limit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QCheckBox

from somviewer.core.analysis.thinning import extremes
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.wording import number
from somviewer.gui.base.controls import described
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU, BROKEN, CLASSES, TRAJECTORY
from somviewer.gui.monitor.cursor import move_cursor
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame, PlotLayer
from somviewer.gui.rendering.marks import draw_cloud, draw_dots, draw_lines, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.trails import ALARM
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.monitor.following import can_follow, is_followed, toggle_following
from somviewer.workspace.monitor.watch import Cursor, Watch, cursor_time, watch
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode, Selection
from somviewer.workspace.themes import Theme

FOLLOW_HELP = "Show the rows that are added to this data's text file, as they come."
_MISSING = CLASSES[2]
# The axis ends at this many times the limit, or one wild value would flatten all the rest.
_TALLEST = 10


class _TimeAxis(pg.DateAxisItem):
    """Dates as they are written in the data, with no time zone, or plain numbers."""

    def __init__(self) -> None:
        super().__init__(utcOffset=0)
        self.shows_dates = False

    def tickValues(self, *arguments: Any) -> Any:
        return (pg.DateAxisItem if self.shows_dates else pg.AxisItem).tickValues(self, *arguments)

    def tickStrings(self, values: Any, scale: float, spacing: float) -> Any:
        if self.shows_dates:
            return super().tickStrings(values, scale, spacing)
        return [f"{value:z.12g}" for value in values]

    def linkToView(self, view: Any) -> None:
        # The date axis would keep the view within the years 1 to 9999, which numbers may exceed.
        pg.AxisItem.linkToView(self, view)


@dataclass(frozen=True, eq=False, kw_only=True)
class TimelineChart(Charts):
    watch: Watch


class TimelineView(PlotView[TimelineChart]):
    name, title = "timeline", "Timeline"
    about = "The error over time against the alarm limit. Click to move the cursor, or drag to select a period."

    def __init__(self, session: Session) -> None:
        self.axis = _TimeAxis()
        self.plot = Plot("Error over time", session.theme, x_axis=self.axis)
        super().__init__(session, [self.plot])
        self.plot.clicked.connect(self._click)
        self.plot.brushed.connect(self._brush)
        self.follow = described(QCheckBox("Follow the file"), "Follow the file", FOLLOW_HELP)
        self.follow.toggled.connect(lambda: toggle_following(self.workspace))
        self.tools = self.follow
        self._cursor: Cursor | None = None

    def refresh(self) -> None:
        with QSignalBlocker(self.follow):
            self.follow.setEnabled(can_follow(self.workspace))
            self.follow.setChecked(is_followed(self.workspace))

    def present(self, answer: TimelineChart) -> None:
        before, (left, right) = self.plot.chart.x, self.plot.frame.x
        self.axis.shows_dates = answer.charts[0].dates
        super().present(answer)
        after = self.plot.chart.x
        if after[0] == before[0] and after != before and right - left < before[1] - before[0]:
            # The record has grown. A zoomed view stays zoomed, and moves along if it shows the end.
            shift = (after[1] - before[1]) * (right >= before[1])
            self.plot.box.setXRange(left + shift, right + shift, padding=0)
        self._show_cursor()

    @classmethod
    def compute(cls, request: Request) -> TimelineChart:
        found, selection = watch(request), request.state.selection
        timeline, theme, step = found.timeline, request.theme, found.timeline.step
        selected = request.memo(_selected_times, found.monitoring.evaluation, found, selection, keep=1)
        shaded = {"alarm": (found.marks["alarm"], ALARM), "selected": (selected, BMU)}
        ticked = {
            "topographic error": (found.marks["broken"], BROKEN),
            "missing data": (found.marks["missing"], _MISSING),
        }
        key = [KeyEntry("line", f"limit {number(found.limit, 3)}", ALARM)] if found.limit is not None else []
        key += [KeyEntry("cell", name, _pale(colour).name(QColor.NameFormat.HexArgb))
                for name, (times, colour) in shaded.items() if len(times)]  # fmt: skip
        key += [KeyEntry("cell", name, colour) for name, (times, colour) in ticked.items() if len(times)]
        if found.limit is None:
            key.append(KeyEntry("text", "No alarm limit: it needs data of normal operation."))
        elif _ceiling(found) < found.highest:
            key.append(KeyEntry("text", f"cut off at {_TALLEST} × the limit"))

        def draw_marks(painter: QPainter, frame: PlotFrame) -> None:
            area = frame.area
            for times, colour in shaded.values():
                for left, right in _bands(times, step, frame):
                    painter.fillRect(QRectF(left, area.top(), right - left, area.height()), _pale(colour))
            for (times, colour), top in zip(ticked.values(), (area.bottom() - 5, area.top()), strict=True):
                for left, right in _bands(times, step, frame):
                    painter.fillRect(QRectF(left, top, right - left, 5), QColor(colour))

        first, last = timeline.times[[0, -1]].tolist()
        span = (first, last) if last > first else (first - 1, last + 1)
        dates, heights = timeline.kind == "date", (-0.1 * _ceiling(found), 1.1 * _ceiling(found))
        title = "Quantization error " + ("over time" if dates else f"by {timeline.name}")
        chart = Chart(title, span, heights, [draw_marks, _error_layer(found, theme)], key, dates=dates)
        return TimelineChart([chart], watch=found)

    def catch_up(self) -> None:
        super().catch_up()
        if self.isVisible() and self.answer and self._cursor != (cursor := self.workspace.get(Cursor)):
            self._cursor, now, (left, right) = (
                cursor,
                cursor_time(self.workspace, self.answer.watch.timeline),
                self.plot.frame.x,
            )
            if not left <= now <= right:
                self.plot.box.translateBy(x=now - (left + right) / 2)
            self._show_cursor()

    def _show_cursor(self) -> None:
        if not (self.answer and (found := self.answer.watch)):
            return
        place = found.timeline.place_at(cursor_time(self.workspace, found.timeline))
        point = found.timeline.times[place], np.minimum(found.errors[place], _ceiling(found))

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            x, y = frame.pixels(point)
            draw_lines(
                painter, np.array([[(x, frame.area.top()), (x, frame.area.bottom())]]), TRAJECTORY, 1.6, halo=True
            )
            draw_dots(painter, [] if np.isnan(y) else [(x, y)], TRAJECTORY, 4, halo=True)

        self.plot.show_live([draw])

    def _click(self, at: QPointF, mode: Mode) -> None:
        if self.answer and (found := self.answer.watch):
            points, places = _points(found, self.plot.frame)
            if (hit := self.plot.frame.nearest(points, at, reach=6)) is not None:
                place = int(places[hit])
            else:
                place = found.timeline.place_at(at.x() + found.timeline.step / 2)
            self._select(found, place, place + 1, mode)

    def _brush(self, box: QRectF, mode: Mode) -> None:
        if self.answer and (found := self.answer.watch):
            times = found.timeline.times
            self._select(
                found, int(times.searchsorted(box.left())), int(times.searchsorted(box.right(), "right")), mode
            )

    def _select(self, found: Watch, start: int, stop: int, mode: Mode) -> None:
        self.select_rows(found.timeline.rows[start:stop], mode, narrow=True)
        if stop > start:
            move_cursor(self.session, found.timeline, found.timeline.times[stop - 1])


def _selected_times(_: Evaluation, found: Watch, selection: Selection | None) -> np.ndarray:
    rows = selection.rows if selection else None
    return np.zeros(0) if rows is None else found.timeline.times[rows[found.timeline.rows]]


def _pale(colour: str) -> QColor:
    return translucent(colour, 0.2)


def _ceiling(found: Watch) -> float:
    return min(max(found.highest, 1.2 * found.limit), _TALLEST * found.limit) if found.limit else found.highest or 1


def _bands(times: np.ndarray, step: float, frame: PlotFrame) -> list[list[float]]:
    """The runs of pixel columns that rising `times` touch, each time being a `step` wide."""
    edges = np.linspace(*frame.x, max(int(frame.area.width()), 1) + 1)
    is_touched = times.searchsorted(edges[1:] + step / 2) > times.searchsorted(edges[:-1] - step / 2)
    changes = np.flatnonzero(np.diff(is_touched, prepend=False, append=False))
    return (frame.area.left() + changes * frame.area.width() / len(is_touched)).reshape(-1, 2).tolist()


def _points(found: Watch, frame: PlotFrame) -> tuple[np.ndarray, np.ndarray]:
    """Time and error of the rows that stand for those in view, and their places."""
    start, stop = found.timeline.times.searchsorted(frame.x).tolist()
    places = extremes(found.errors, start - 1, stop + 1, max(int(frame.area.width()) // 2, 10))
    return np.column_stack([found.timeline.times[places], np.minimum(found.errors[places], _ceiling(found))]), places


def _error_layer(found: Watch, theme: Theme) -> PlotLayer:
    def draw(painter: QPainter, frame: PlotFrame) -> None:
        points, places = _points(found, frame)
        pixels = frame.pixels(points)
        is_unbroken = np.diff(found.timeline.stretches(places)) == 0
        is_unbroken &= ~np.isnan(found.errors[places[:-1] + 1])
        joined = is_unbroken | (np.diff(pixels[:, 0]) < 3)
        # Rows that share their times, as countries share years, are not one series.
        joined &= np.count_nonzero(np.diff(points[:, 0]) == 0) < len(points) / 3
        draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1)[joined], theme.text, 1)
        is_alone = ~(np.append(joined, False) | np.append(False, joined))[: len(pixels)]
        draw_cloud(painter, pixels[is_alone | (len(pixels) < frame.area.width() / 8)], theme.text, 2, frame.vector)
        if found.limit is not None:
            line = frame.pixels([[(frame.x[0], found.limit), (frame.x[1], found.limit)]])
            draw_lines(painter, line, ALARM, 1.3, dashed=True)

    return draw
