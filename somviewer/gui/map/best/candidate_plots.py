"""The candidates as dots, and what another size would give."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.palettes import CLASSES
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.gui.base.session import Session
from somviewer.gui.map.best.meanings import searched
from somviewer.gui.map.best.size_curve import size_chart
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
    """`points` has, for each chart, the dot of each of its `candidates`. Those of the second may be a size curve."""

    search: MapSelection
    candidates: list[list[Candidate]]
    points: list[np.ndarray]


class CandidatePlots(PlotView[CandidateCharts]):
    """A click on a dot opens its map, and one on the size curve also takes its size."""

    def __init__(self, session: Session) -> None:
        names = "The candidates' errors", "Errors by size"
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
        key = [
            KeyEntry("disc", "best", _BEST),
            KeyEntry("disc", "stage 1", theme.accent),
            KeyEntry("disc", "other", theme.faint),
        ]
        rows = ", held out" if len(selection.held_out) else ""
        ring = [KeyEntry("text", "ring: the open map")] if shown else []
        ringed, plain = [each is shown for each in candidates], selection.reference

        def dots(points: np.ndarray) -> PlotLayer:
            return cls._dots(theme, len(selection.winners), points, points[ringed])

        if plain:
            errors = np.array([(100 * each.topographic_error, each.goodness) for each in candidates])
            bounds = cls._bounds(errors[candidates.index(plain)], theme)
            key.append(KeyEntry("cell", "no worse than Train", theme.selected))
            first = Chart(f"Goodness{rows}", *_spans(errors), [bounds, dots(errors)], key, "topographic error, %")
            second, sizes = size_chart(selection, shown, theme)
        else:
            errors = np.array([(100 * each.topographic_error, each.quantization_error) for each in candidates])
            sizes = np.array([(each.grid.units, each.goodness) for each in candidates])
            first = Chart(f"Quantization error{rows}", *_spans(errors), [dots(errors)], ring, "topographic error, %")
            second = Chart(
                f"Goodness{rows}", *_spans(sizes), [cls._trends(selection, theme.accent), dots(sizes)], key, "units"
            )
        each_chart = [candidates, selection.size_curve if plain else candidates]
        return CandidateCharts(
            [first, second], aspect=0.45, search=selection, candidates=each_chart, points=[errors, sizes]
        )

    @staticmethod
    def _bounds(plain: np.ndarray, theme: Theme) -> PlotLayer:
        """The corner in which a candidate is no worse than plain training in either measure."""

        def draw(painter: QPainter, frame: PlotFrame) -> None:
            (x, y), area = frame.pixels(plain).tolist(), frame.area
            painter.fillRect(
                QRectF(QPointF(min(area.left(), x), y), QPointF(x, max(area.bottom(), y))), QColor(theme.selected)
            )

        return draw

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
        if not (answer := self.answer):
            return
        if plot and answer.search.reference:
            candidate = answer.candidates[plot][int(np.abs(answer.points[plot][:, 0] - place.x()).argmin())]
            best_map.pick_size(self.workspace, candidate)
            size = f"{candidate.grid.rows} × {candidate.grid.cols}"
            self.session.noticed.emit(f"The size under Settings is now {size}. Find best searches at that size.")
        elif (hit := self.plots[plot].frame.nearest(answer.points[plot], place)) is not None:
            best_map.open_candidate(self.workspace, answer.candidates[plot][hit])


def _spans(points: np.ndarray) -> tuple[Span, Span]:
    """With room for the ring around a dot at the edge."""
    low, high = points.min(0), points.max(0)
    room = np.where(high > low, high - low, np.where(high > 0, high, 1)) * (0.04, 0.11)
    (left, bottom), (right, top) = (low - room).tolist(), (high + room).tolist()
    return (left, right), (bottom, top)
