"""The silhouette and the Davies-Bouldin index against the number of segments."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from somviewer.core.errors import InputError
from somviewer.core.segmentation.segmenting import Divisions
from somviewer.core.segmentation.validity import validity
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BROKEN
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import draw_dots, draw_lines
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.segments.segment_commands import change_count
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.map.segment_findings import current_divisions, segmented_map
from somviewer.workspace.request import Request


@dataclass(frozen=True, eq=False, kw_only=True)
class CountCharts(Charts):
    divisions: Divisions


class CountPlotsView(PlotView[CountCharts]):
    name, title = "segment-counts", "How many?"
    about = (
        "Two scores of how compact and far apart the segments are, for each number of them. Both favour round groups. "
        "Click to choose a number."
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session, [Plot(name, session.theme) for name in ("Silhouette", "Davies-Bouldin index")])
        for plot in self.plots:
            plot.clicked.connect(self._choose)

    @classmethod
    def compute(cls, request: Request) -> CountCharts:
        request = request.settled
        (som, segments), divisions, data = segmented_map(request), current_divisions(request), request.data
        key = som.codebook, data and data.dataset, divisions
        found = request.memo(validity, som, request.evaluation, divisions, key=key)
        if not (known := np.isfinite(found.silhouette)).any():
            raise InputError("All rows fall in one segment, so there is nothing to compare.")
        count = None if segments.edited else len(segments)
        charts = [
            _chart(title, better, np.column_stack([found.counts, scores])[known], count, request.theme.accent)
            for title, better, scores in (
                ("Silhouette", "higher", found.silhouette),
                ("Davies-Bouldin", "lower", found.davies_bouldin),
            )
        ]
        return CountCharts(charts, divisions=divisions)

    def _choose(self, place: QPointF, _: str) -> None:
        if self.is_current and self.answer and (count := round(place.x())) in self.answer.divisions.counts:
            change_count(self.workspace, self.answer.divisions, count)


def _chart(title: str, better: str, points: np.ndarray, count: int | None, colour: str) -> Chart:
    def draw(painter: QPainter, frame: PlotFrame) -> None:
        pixels = frame.pixels(points)
        draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 1.5)
        draw_dots(painter, pixels.tolist(), colour, 2.5)
        draw_dots(painter, pixels[points[:, 0] == count].tolist(), BROKEN, 5, halo=True)

    (first, low), (last, high) = points.min(0).tolist(), points.max(0).tolist()
    margin = (high - low) / 10
    key = [KeyEntry("text", f"{better} is better")]
    return Chart(title, (first - 1, last + 1), (low - margin, high + margin), [draw], key)
