"""The score and the quantization error over time, against the alarm limit."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from somviewer.core.palettes import CLASSES
from somviewer.core.wording import number
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BROKEN, TRAJECTORY
from somviewer.gui.monitor.cursor import move_cursor
from somviewer.gui.monitor.poller import FilePoller
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import draw_cloud, draw_dots, draw_lines
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.trails import ALARM
from somviewer.gui.views.over_time import (
    TimePlotView,
    draw_curve,
    draw_spans,
    places_under,
    points_of,
    selected_times,
    shading,
    span_of,
)
from somviewer.workspace.monitor.alarm_focus import Focus
from somviewer.workspace.monitor.watch import Cursor, Watch, cursor_time, watch
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode

# The rows that get a tick: their mark, name, colour, and place from the top (0) to the bottom (1).
_TICKS = (
    ("missing", "missing data", CLASSES[1], 0),
    ("left out", "left out", CLASSES[3], 0),
    ("broken", "topographic error", BROKEN, 1),
)
# The axis ends at this many times the limit, or one wild value would flatten all the rest.
_TALLEST = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class TimelineChart(Charts):
    watch: Watch


class TimelineView(TimePlotView[TimelineChart]):
    name, title = "timeline", "Timeline"
    about = (
        "How far each row is from normal operation (its score) and from the map (its quantization error). Click to "
        "move the cursor, or drag to select a period."
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Score over time")
        self.plot.clicked.connect(self._click)
        self.plot.brushed.connect(self._brush)
        self._cursor = self.workspace.get(Cursor)
        self._poller = FilePoller.of(session)
        self._poller.polled.connect(self._show_cursor)

    def present(self, answer: TimelineChart) -> None:
        super().present(answer)
        self._show_cursor()

    @classmethod
    def compute(cls, request: Request) -> TimelineChart:
        found, theme = watch(request), request.theme
        timeline, limits, top = found.timeline, found.monitoring.limits, _ceiling(found)
        has_score, step = bool(limits.normal and limits.normal.states), timeline.step
        periods = {"normal period": found.marks["normal"], "alarm": found.marks["alarm"]}
        shade, shades = shading(periods | {"selected": selected_times(request)}, step)
        key = [
            KeyEntry("line", "alarm score", theme.text),
            KeyEntry("line", "quantization error", theme.faint),
        ] * has_score
        key += [KeyEntry("line", f"limit {number(found.limit, 3)}", ALARM)] if found.limit is not None else []
        key += [
            *shades,
            *(KeyEntry("cell", name, colour) for mark, name, colour, _ in _TICKS if len(found.marks[mark])),
        ]
        if found.limit is None:
            key.append(KeyEntry("text", "No alarm limit: it needs data of normal operation."))
        elif top < found.score.high:
            key.append(KeyEntry("text", f"cut at {number(top, 3)}"))

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            for mark, _, colour, place in _TICKS:
                at = frame.area.top() + place * (frame.area.height() - 4)
                draw_spans(painter, frame, found.marks[mark], step, QColor(colour), at, 4)
            for series, colour in [(found.error, theme.faint)] * has_score + [(found.score, theme.text)]:
                draw_curve(painter, frame, series, colour, lambda values: np.minimum(values, top))
            if found.limit is not None:
                line = frame.pixels([[(frame.x[0], found.limit), (frame.x[1], found.limit)]])
                draw_lines(painter, line, ALARM, 1.3, dashed=True)

        dates = timeline.kind == "date"
        title = ("Score" if has_score else "Quantization error") + ("" if dates else f" by {timeline.name}")
        chart = Chart(title, span_of(timeline), (-0.06 * top, 1.08 * top), [shade, draw], key, dates=dates)
        return TimelineChart([chart], watch=found)

    def catch_up(self) -> None:
        super().catch_up()
        if self.isVisible() and self.answer and self._cursor != (cursor := self.workspace.get(Cursor)):
            self._cursor, now = cursor, cursor_time(self.workspace, self.answer.watch.timeline)
            left, right = self.plot.frame.x
            if not left <= now <= right:
                self.plot.box.translateBy(x=now - (left + right) / 2)
            self._show_cursor()

    def _show_cursor(self) -> None:
        """Also draws the followed rows that the table does not have yet."""
        if not (self.answer and (found := self.answer.watch)):
            return
        timeline, top, newest, theme = found.timeline, _ceiling(found), self._poller.newest, self.session.theme
        place = timeline.place_at(cursor_time(self.workspace, timeline))
        point, fresh = (timeline.times[place], np.minimum(found.score.values[place], top)), np.zeros((0, 2))
        if newest and newest.total > len(timeline.rows):
            fresh = np.column_stack([newest.times, np.minimum(newest.score, top)])[~np.isnan(newest.score)][-500:]
            point = tuple(fresh[-1]) if len(fresh) and place == len(timeline.rows) - 1 else point

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            (x, y), area = frame.pixels(point), frame.area
            draw_cloud(painter, frame.pixels(fresh), theme.text, 1.6, False)
            draw_lines(painter, np.array([[(x, area.top()), (x, area.bottom())]]), TRAJECTORY, 1.6, halo=True)
            draw_dots(painter, [] if np.isnan(y) else [(x, y)], TRAJECTORY, 4, halo=True)

        self.plot.show_live([draw])

    def _click(self, at: QPointF, mode: Mode) -> None:
        if self.answer and (found := self.answer.watch):
            points, places = points_of(found.score, self.plot.frame)
            points[:, 1] = np.minimum(points[:, 1], _ceiling(found))
            if (hit := self.plot.frame.nearest(points, at, reach=6)) is not None:
                place = int(places[hit])
            else:
                place = found.timeline.place_at(at.x() + found.timeline.step / 2)
            self._select(found, slice(place, place + 1), mode)
            if found.episodes.at(place) is not None and (data := self.workspace.data):
                self.workspace.set(Focus, data=data.name, time=float(found.timeline.times[place]), sensor="")

    def _brush(self, box: QRectF, mode: Mode) -> None:
        if self.answer:
            self._select(self.answer.watch, places_under(self.answer.watch.timeline, box), mode)

    def _select(self, found: Watch, places: slice, mode: Mode) -> None:
        self.select_rows(found.timeline.rows[places], mode, narrow=True)
        if places.stop > places.start:
            move_cursor(self.session, found.timeline, found.timeline.times[places.stop - 1])


def _ceiling(found: Watch) -> float:
    highest = float(np.fmax.reduce([found.score.high, found.error.high, 0]))
    return min(max(highest, 1.2 * found.limit), _TALLEST * found.limit) if found.limit else highest or 1
