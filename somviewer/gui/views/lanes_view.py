"""The sensors over time, one lane each. It needs no map."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QLineEdit, QScrollBar

from somviewer.core.errors import InputError
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.wording import counted, number
from somviewer.gui.base.controls import described, having
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import draw_lines, draw_text, text_width
from somviewer.gui.views.over_time import TimePlotView, draw_curve, places_under, selected_times, shading, span_of
from somviewer.workspace.monitor.series import TimeSeries, overview_series, sensor_series, sensors_of, timeline_of
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode
from somviewer.workspace.view_options import ViewOptions

_LANE_PIXELS, _MOST_LANES = 44, 40
_OVERVIEW = "All sensors"
_FIND = "Show the sensors whose names have this text. Separate several with commas."


@dataclass(frozen=True)
class Lanes(ViewOptions):
    """So many `lanes` are shown, from the `first` of the sensors that `find` picks."""

    key = "lanes"
    find: str = ""
    first: int = 0
    lanes: int = 10


@dataclass(frozen=True, eq=False, kw_only=True)
class LaneChart(Charts):
    """`names` are those of the lanes from the top, and `hidden` counts the sensors for which there is no room."""

    timeline: Timeline
    names: list[str]
    hidden: int


class ColumnsOverTime(TimePlotView[LaneChart]):
    name, title = "over-time", "Over time"
    about = f"Each feature over time. Drag to select a period. The wheel scrolls, and with {CONTROL} it zooms."

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Sensors over time")
        self.plot.left.hide()
        self.plot.graphics.viewport().installEventFilter(self)
        self.plot.brushed.connect(self.brush)
        self.plot.clicked.connect(self.click)
        self.search = described(having(QLineEdit(), placeholderText="Find sensors", maximumWidth=170), "Find", _FIND)
        self.search.textEdited.connect(lambda text: self.workspace.set(Lanes, find=text, first=0))
        self.scroller = described(QScrollBar(Qt.Orientation.Vertical), "Sensors")
        self.scroller.valueChanged.connect(lambda first: self.workspace.set(Lanes, first=first))
        self.plot.parentWidget().layout().addWidget(self.scroller)  # type: ignore[union-attr]
        self.tools = self.search
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @classmethod
    def periods(cls, request: Request) -> dict[str, np.ndarray]:
        return {"selected": selected_times(request)}

    @classmethod
    def compute(cls, request: Request) -> LaneChart:
        timeline, options, theme = timeline_of(request), request.get(Lanes), request.theme
        assert request.data
        if not (sensors := sensors_of(request.data, options.find)):
            raise InputError(f"No feature's name has '{options.find}'." if options.find else "No feature is a number.")
        room = min(max(options.lanes, 2), _MOST_LANES)
        lanes = {_OVERVIEW: overview_series(request)} if len(sensors) > room and not options.find else {}
        hidden = max(len(sensors) + len(lanes) - room, 0)
        shown = sensors[min(max(options.first, 0), hidden) :][: room - len(lanes)]
        labels = [(_OVERVIEW, "mean distance from their medians")] * len(lanes)
        series = [*lanes.values(), *(sensor_series(request, column.name) for column in shown)]
        labels += [
            (column.name, _range(each, column.unit)) for column, each in zip(shown, series[len(lanes) :], strict=True)
        ]
        shade, key = shading(cls.periods(request), timeline.step)

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            for index, (each, (name, detail)) in enumerate(zip(series, labels, strict=True)):
                top = frame.area.top() + frame.area.height() * index / len(series)
                lane = QRectF(frame.area.left(), top, frame.area.width(), frame.area.height() / len(series))
                draw_lines(painter, np.array([[(lane.left(), top), (lane.right(), top)]]), theme.border, 1)
                heights = (each.low, each.high) if each.high > each.low else (each.low - 1, each.low + 1)
                inner = PlotFrame(lane.adjusted(0, min(16, lane.height() / 2), 0, -2), frame.x, heights, frame.vector)
                if len(each.coarse):
                    draw_curve(painter, inner, each, theme.text if index < len(lanes) else theme.accent)
                width = min(text_width(name, 11, bold=True) + 2, lane.width() / 2)
                draw_text(painter, QRectF(lane.left() + 8, top + 1, width, 14), name, theme.text, size=11, bold=True)
                box = QRectF(lane.left() + width + 16, top + 1, lane.width() - width - 20, 14)
                draw_text(painter, box, detail, theme.muted, size=11)

        title = counted(len(sensors), "sensor") + (" over time" if timeline.kind == "date" else f" by {timeline.name}")
        chart = Chart(title, span_of(timeline), (0, 1), [shade, draw], key, dates=timeline.kind == "date", has_y=False)
        names = [name for name, _ in labels]
        return LaneChart([chart], aspect=0.1 + 0.06 * len(series), timeline=timeline, names=names, hidden=hidden)

    def refresh(self) -> None:
        if (text := self.workspace.get(Lanes).find) != self.search.text():
            self.search.setText(text)
        self._fit_lanes()

    def present(self, answer: LaneChart) -> None:
        super().present(answer)
        with QSignalBlocker(self.scroller):
            having(self.scroller, maximum=answer.hidden, pageStep=len(answer.names), visible=answer.hidden > 0)
            self.scroller.setValue(self.workspace.get(Lanes).first)

    def brush(self, box: QRectF, mode: Mode) -> None:
        if self.answer:
            self.select_rows(self.answer.timeline.rows[places_under(self.answer.timeline, box)], mode, narrow=True)

    def click(self, at: QPointF, mode: Mode) -> None:
        if self.answer and (timeline := self.answer.timeline):
            self.select_rows(int(timeline.rows[timeline.place_at(at.x() + timeline.step / 2)]), mode)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The wheel scrolls through the sensors where they do not all fit."""
        is_plain = isinstance(event, QWheelEvent) and not event.modifiers()
        if is_plain and self.scroller.isVisible():
            self.scroller.event(event)
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.scroller.keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_lanes()

    def _fit_lanes(self) -> None:
        if self.isVisible():
            self.workspace.set(Lanes, lanes=max(int(self.height() / magnification(self) - 46) // _LANE_PIXELS, 2))


def _range(series: TimeSeries, unit: str) -> str:
    if not len(series.coarse):
        return "no values"
    extent = f"{number(series.low)} to {number(series.high)}" if series.high > series.low else f"always {series.low:zg}"
    return f"{extent} {unit}".strip()
