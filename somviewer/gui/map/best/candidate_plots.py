"""The candidates as dots: quantization against topographic error, and goodness against size."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import CLASSES
from somviewer.gui.map.best.meanings import searched
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame, PlotLayer, Span
from somviewer.gui.rendering.marks import draw_cloud, draw_dots, draw_lines, pen
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.map import best_map
from somviewer.workspace.request import Request
from somviewer.workspace.themes import Theme

_BEST = CLASSES[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class CandidateCharts(Charts):
    """`points` has each chart's dot for each of the `candidates`."""

    search: MapSelection
    candidates: list[Candidate]
    points: list[np.ndarray]


class CandidatePlots(PlotView[CandidateCharts]):
    """A click on a dot opens its map."""

    def __init__(self, session: Session) -> None:
        names = "Quantization against topographic error", "Goodness against units"
        super().__init__(session, [Plot(name, session.theme) for name in names], stacked=True)
        for index, plot in enumerate(self.plots):
            plot.clicked.connect(partial(self._open, index))

    @classmethod
    def compute(cls, request: Request) -> CandidateCharts:
        selection, theme, shown = searched(request), request.theme, best_map.shown_candidate(request.state)
        # Winners come first, so that a click on dots that coincide opens the one that is drawn on top.
        candidates = [
            *selection.winners,
            *(c for c in selection.candidates if not selection.stages_won(c)),
        ]
        errors = np.array([(100 * each.topographic_error, each.quantization_error) for each in candidates])
        sizes = np.array([(each.grid.units, each.goodness) for each in candidates])
        key = [
            KeyEntry("disc", "best", _BEST),
            KeyEntry("disc", "stage 1", theme.accent),
            KeyEntry("disc", "other", theme.faint),
        ]
        rows = ", held out" if len(selection.held_out) else ""
        ring = [KeyEntry("text", "ring: the open map")] if shown else []
        ringed = [each is shown for each in candidates]
        dots = [cls._dots(theme, len(selection.winners), points, points[ringed]) for points in (errors, sizes)]
        charts = [
            Chart(f"Quantization error{rows}", *_spans(errors), [dots[0]], ring, "topographic error, %"),
            Chart(f"Goodness{rows}", *_spans(sizes), [cls._trends(selection, theme.accent), dots[1]], key, "units"),
        ]
        return CandidateCharts(charts, aspect=0.45, search=selection, candidates=candidates, points=[errors, sizes])

    @staticmethod
    def _dots(theme: Theme, winners: int, points: np.ndarray, ringed: np.ndarray) -> PlotLayer:
        def draw(painter: QPainter, frame: PlotFrame) -> None:
            pixels = frame.pixels(points)
            draw_cloud(painter, pixels[winners:], theme.faint, 3, frame.vector)
            draw_dots(painter, pixels[1:winners].tolist(), theme.accent, 4.5)
            draw_dots(painter, pixels[:1].tolist(), _BEST, 6)
            painter.setPen(pen(theme.text, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for x, y in frame.pixels(ringed).tolist():
                painter.drawEllipse(QPointF(x, y), 8.5, 8.5)

        return draw

    @staticmethod
    def _trends(selection: MapSelection, colour: str) -> PlotLayer:
        """A line through the winners of each kernel and radius."""
        series: dict[tuple[str, float], list[tuple[int, float]]] = {}
        for each in selection.winners:
            series.setdefault((each.kernel, each.radius), []).append((each.grid.units, each.goodness))

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            for points in series.values():
                pixels = frame.pixels(sorted(points))
                draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 1.2)

        return draw

    def _open(self, plot: int, place: QPointF, _mode: str) -> None:
        if self.answer and (hit := self.plots[plot].frame.nearest(self.answer.points[plot], place)) is not None:
            best_map.open_candidate(self.workspace, self.answer.candidates[hit])


def _spans(points: np.ndarray) -> tuple[Span, Span]:
    """With room for the ring around a dot at the edge."""
    low, high = points.min(0), points.max(0)
    room = np.where(high > low, high - low, np.where(high > 0, high, 1)) * (0.04, 0.11)
    (left, bottom), (right, top) = (low - room).tolist(), (high + room).tolist()
    return (left, right), (bottom, top)
