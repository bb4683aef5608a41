"""The sensors over time, on which the user marks the periods of normal operation."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from somviewer.core.monitoring.logbook import places_in
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.views.lanes_view import ColumnsOverTime
from somviewer.gui.views.over_time import places_under
from somviewer.workspace.monitor.alarm_focus import Focus
from somviewer.workspace.monitor.normal_periods import mark_period
from somviewer.workspace.monitor.series import timeline_of
from somviewer.workspace.monitor.watch import MonitorOptions, watch
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode


class SensorsView(ColumnsOverTime):
    name, title = "sensors", "Sensors"
    about = (
        f"Each sensor over time. Drag to mark a period as normal, and {CONTROL}-drag to unmark one. Click a sensor "
        f"for its trend. The wheel scrolls, and with {CONTROL} it zooms."
    )

    @classmethod
    def periods(cls, request: Request) -> dict[str, np.ndarray]:
        timeline, request = timeline_of(request), request.settled
        if request.evaluation:
            marks = watch(request).marks
            return {"normal period": marks["normal"], "alarm": marks["alarm"]}
        assert request.data
        return {"normal period": timeline.times[places_in(timeline, request.data.logbook.normal)]}

    def brush(self, box: QRectF, mode: Mode) -> None:
        shown, data = self.shown and self.shown.data, self.workspace.data
        if self.answer and shown and data and shown.name == data.name:
            timeline = self.answer.timeline
            mark_period(self.workspace, timeline, places_under(timeline, box), mode != "subtract")
            self.workspace.set(MonitorOptions, side="normal")

    def click(self, at: QPointF, mode: Mode) -> None:
        if self.answer and (som := self.workspace.map):
            (low, high), names = self.plot.frame.y, self.answer.names
            name = names[min(max(int((high - at.y()) / (high - low) * len(names)), 0), len(names) - 1)]
            if name in som.names:
                self.workspace.set(Focus, sensor=name)
                self.workspace.set(MonitorOptions, view="trend")
