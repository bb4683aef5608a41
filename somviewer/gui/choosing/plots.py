"""The candidates as dots: quantization against topographic error, and goodness against size."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.gui.choosing.words import searched
from somviewer.gui.session import Session
from somviewer.gui.theme import CLASSES
from somviewer.gui.views.marks import draw_cloud, draw_dots, draw_lines, pen
from somviewer.gui.views.picture import KeyEntry
from somviewer.gui.views.plot import Chart, Plot, PlotFrame, PlotLayer, Span
from somviewer.gui.views.plot_view import PlotView
from somviewer.workspace import choosing

_BEST = CLASSES[0]


class CandidatePlots(PlotView):
    """A click on a dot opens its map."""

    def __init__(self, session: Session) -> None:
        names = "Quantization against topographic error", "Goodness against units"
        super().__init__(session, [(Plot(name, session.theme), 1) for name in names], stacked=True)
        self.candidates: list[Candidate] = []
        self.points = [np.empty((0, 2))] * 2
        for index, plot in enumerate(self.plots):
            plot.clicked.connect(partial(self._open, index))

    def charts(self) -> list[Chart]:
        selection, theme = searched(self.workspace), self.session.theme
        # Winners come first, so that a click on dots that coincide opens the one that is drawn on top.
        self.candidates = candidates = [
            *selection.winners,
            *(c for c in selection.candidates if not selection.stages_won(c)),
        ]
        errors = np.array([(100 * each.topographic_error, each.quantization_error) for each in candidates])
        sizes = np.array([(each.grid.units, each.goodness) for each in candidates])
        self.points = [errors, sizes]
        key = [
            KeyEntry("disc", "best", _BEST),
            KeyEntry("disc", "stage 1", theme.accent),
            KeyEntry("disc", "other", theme.faint),
        ]
        rows = ", held out" if len(selection.held_out) else ""
        ring = [KeyEntry("text", "ring: the open map")] if choosing.shown_candidate(self.workspace) else []
        dots = [self._dots(selection, points) for points in self.points]
        return [
            Chart(f"Quantization error{rows}", *_spans(errors), [dots[0]], ring, "topographic error, %"),
            Chart(f"Goodness{rows}", *_spans(sizes), [self._trends(selection), dots[1]], key, "units"),
        ]

    def _dots(self, selection: MapSelection, points: np.ndarray) -> PlotLayer:
        theme, winners, shown = self.session.theme, len(selection.winners), choosing.shown_candidate(self.workspace)
        ringed = points[[each is shown for each in self.candidates]]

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

    def _trends(self, selection: MapSelection) -> PlotLayer:
        """A line through the winners of each kernel and radius."""
        series: dict[tuple[str, float], list[tuple[int, float]]] = {}
        for each in selection.winners:
            series.setdefault((each.kernel, each.radius), []).append((each.grid.units, each.goodness))
        colour = self.session.theme.accent

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            for points in series.values():
                pixels = frame.pixels(sorted(points))
                draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 1.2)

        return draw

    def _open(self, plot: int, place: QPointF, _mode: str) -> None:
        if (hit := self.plots[plot].frame.nearest(self.points[plot], place)) is not None:
            choosing.visit(self.workspace, self.candidates[hit])


def _spans(points: np.ndarray) -> tuple[Span, Span]:
    """With room for the ring around a dot at the edge."""
    low, high = points.min(0), points.max(0)
    room = np.where(high > low, high - low, np.where(high > 0, high, 1)) * (0.04, 0.11)
    (left, bottom), (right, top) = (low - room).tolist(), (high + room).tolist()
    return (left, right), (bottom, top)
