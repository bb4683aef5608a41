"""One sensor over time, with the value that was expected of it and the band about that."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.monitoring.causes import BAND
from somviewer.gui.base.controls import Choices, frame, row
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import polygon, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.views.over_time import TimePlotView, draw_curve, shading, span_of
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.monitor.alarm_focus import Focus, Trend, trend
from somviewer.workspace.monitor.series import TimeSeries
from somviewer.workspace.monitor.watch import MonitorOptions
from somviewer.workspace.request import Request
from somviewer.workspace.workspace import Workspace

_EXTENTS = [("alarm", "the alarm"), ("all", "everything"), ("selection", "the selection")]
_MOST_LISTED = 2000


class TrendView(TimePlotView[Charts]):
    name, title = "trend", "Trend"
    about = (
        "One sensor, and what the sensors that are not suspect lead one to expect of it. The band is "
        f"{BAND} standard deviations wide on either side. Click a cause to see its trend."
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session, "Trend of a sensor")
        self.sensor = OptionBox(session, Focus, "sensor", "Sensor", _sensors, letters=12)
        self.extent = OptionBox(session, MonitorOptions, "extent", "Over", _EXTENTS)
        self.tools = frame(row(self.sensor, self.extent, spacing=8))

    @classmethod
    def compute(cls, request: Request) -> Charts:
        found, theme = trend(request), request.theme
        timeline, marks = found.actual.timeline, found.watch.marks
        span, expected = span_of(timeline), TimeSeries.of(timeline, found.band[1])
        within = {name: times[slice(*times.searchsorted([span[0], np.nextafter(span[1], np.inf)]))]
                  for name, times in (("normal period", marks["normal"]), ("alarm", marks["alarm"]))}  # fmt: skip
        shade, shades = shading(within, found.watch.timeline.step)
        fill = translucent(theme.accent, 0.28)
        key = [KeyEntry("line", "actual", theme.text)]
        key += [KeyEntry("line", "expected", theme.accent)] if len(expected.coarse) else []
        if not np.isnan(found.band[0]).all():
            key.append(KeyEntry("cell", "normal band", fill.name(QColor.NameFormat.HexArgb)))

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            _draw_band(painter, frame, found, fill)
            draw_curve(painter, frame, expected, theme.accent)
            draw_curve(painter, frame, found.actual, theme.text)

        dates = timeline.kind == "date"
        chart = Chart(found.name, span, _heights(found), [shade, draw], [*key, *shades], dates=dates)
        return Charts([chart], aspect=0.4)


def _heights(found: Trend) -> tuple[float, float]:
    """All of the actual values, and all but the outermost ends of the band."""
    ends = found.band[np.isfinite(found.band)]
    ends = np.append(np.quantile(ends, [0.01, 0.99]) if len(ends) else [], [found.actual.low, found.actual.high])
    return (float(np.nanmin(ends)), float(np.nanmax(ends))) if np.isfinite(ends).any() else (0, 1)


def _draw_band(painter: QPainter, frame: PlotFrame, found: Trend, fill: QColor) -> None:
    """One upright strip for each column of pixels, which stays quick however much the band jumps about."""
    times, area = found.actual.timeline.times, frame.area
    edges = np.linspace(*frame.x, max(int(area.width()), 1) + 1)
    middles, starts = (edges[1:] + edges[:-1]) / 2, times.searchsorted(edges)
    low, high = (np.interp(middles, times, found.band[end], left=np.nan, right=np.nan) for end in (0, 2))
    if len(full := np.flatnonzero(np.diff(starts) > 1)):
        low[full] = np.fmin.reduceat(found.band[0, : starts[-1]], starts[:-1].clip(max=starts[-1] - 1))[full]
        high[full] = np.fmax.reduceat(found.band[2, : starts[-1]], starts[:-1].clip(max=starts[-1] - 1))[full]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    # Smoothing an outline that jumps with every pixel is slow, and shows nothing more.
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, 2 * len(full) < len(middles))
    runs = np.flatnonzero(np.diff(np.isfinite(low + high), prepend=False, append=False)).reshape(-1, 2)
    for part in (slice(*each) for each in runs.tolist()):
        outline = [np.column_stack([middles[part], low[part]]), np.column_stack([middles[part], high[part]])[::-1]]
        painter.drawPolygon(polygon(frame.pixels(np.vstack(outline))))
    painter.restore()


def _sensors(workspace: Workspace) -> Choices:
    names = workspace.map.names[:_MOST_LISTED] if workspace.map else ()
    return [("", "first cause"), *((name, name) for name in names)]
