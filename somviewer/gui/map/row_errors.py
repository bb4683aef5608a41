"""Every row's quantization error: in row order, and as a histogram."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.analysis.thinning import ErrorSpread, error_spread, extremes
from somviewer.core.maps.evaluation import Evaluation
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU, BROKEN
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import draw_cloud, draw_dots, draw_lines
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode, Selection


def _all_and_broken(evaluation: Evaluation) -> tuple[ErrorSpread, ErrorSpread]:
    return error_spread(evaluation, evaluation.is_mapped), error_spread(evaluation, evaluation.is_topographic_error)


def _selected(evaluation: Evaluation, selection: Selection) -> ErrorSpread | None:
    return None if selection.rows is None else error_spread(evaluation, selection.rows)


def _points(values: np.ndarray, frame: PlotFrame) -> np.ndarray:
    """Row number and error of the rows that stand for those in view."""
    rows = extremes(values, int(frame.x[0]) - 1, int(frame.x[1]) + 1, max(int(frame.area.width()) // 3, 10))
    return np.column_stack([rows + 1, values[rows]])


@dataclass(frozen=True, eq=False, kw_only=True)
class ErrorCharts(Charts):
    errors: ErrorSpread


class RowErrorsView(PlotView[ErrorCharts]):
    name, title = "errors", "Errors"
    about = "Each row's quantization error. Click a row, or drag over rows or over the histogram to select them."

    def __init__(self, session: Session) -> None:
        self.by_row, self.histogram = Plot("Errors by row", session.theme), Plot("Histogram of errors", session.theme)
        super().__init__(session, [self.by_row, self.histogram])
        self.by_row.clicked.connect(self._click_row)
        self.by_row.brushed.connect(self._brush_rows)
        self.histogram.clicked.connect(lambda at, mode: self._brush_bins(QRectF(at, at), mode))
        self.histogram.brushed.connect(self._brush_bins)

    @classmethod
    def compute(cls, request: Request) -> ErrorCharts:
        evaluation, selection, theme = request.settled.require_evaluation(), request.selection, request.theme
        every, broken = request.memo(_all_and_broken, evaluation, keep=2)
        selected = request.memo(_selected, evaluation, selection, keep=2)

        def draw_rows(painter: QPainter, frame: PlotFrame) -> None:
            points = _points(every.values, frame)
            if frame.x[1] - frame.x[0] > 2 * frame.area.width():
                pixels = frame.pixels(points)
                draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), theme.faint, 1)
            else:
                draw_cloud(painter, frame.pixels(points), theme.faint, 2, frame.vector)
            if selection.row is not None and evaluation.bmu[selection.row] >= 0:
                place = frame.pixels((selection.row + 1, every.values[selection.row]))
                draw_dots(painter, [place], BMU, 5.5, halo=True)
            elif selected:
                draw_cloud(painter, frame.pixels(_points(selected.values, frame)), BMU, 3, frame.vector)
            draw_cloud(painter, frame.pixels(_points(broken.values, frame)), BROKEN, 2.3, frame.vector)

        def draw_bars(painter: QPainter, frame: PlotFrame) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            for errors, colour in ((every, theme.faint), (selected or every, BMU if selected else theme.faint)):
                for index in np.flatnonzero(errors.counts):
                    corners = (errors.edges[index], errors.counts[index]), (errors.edges[index + 1], 0)
                    (left, top), (right, bottom) = frame.pixels(corners)
                    # A bin with one outlier among a million rows must still show.
                    height = max(bottom - top, 2)
                    painter.fillRect(QRectF(left, bottom - height, max(right - left - 1, 1), height), QColor(colour))

        span = 0, float(every.edges[-1])
        key = [KeyEntry("disc", "topographic error", BROKEN)] * evaluation.has_topology
        key += [KeyEntry("disc", "selected", BMU)] * bool(selected)
        charts = [
            Chart("Quantization error by row", (1, len(every.values)), (0, 1.06 * span[1]), [draw_rows], key),
            Chart("Rows by quantization error", span, (0, int(every.counts.max())), [draw_bars]),
        ]
        return ErrorCharts(charts, (2, 1), errors=every)

    def _click_row(self, place: QPointF, mode: Mode) -> None:
        if self.answer:
            points = _points(self.answer.errors.values, self.by_row.frame)
            hit = self.by_row.frame.nearest(points, place)
            self.select_rows(slice(0) if hit is None else int(points[hit, 0]) - 1, mode, narrow=True)

    def _brush_rows(self, box: QRectF, mode: Mode) -> None:
        self.select_rows(slice(max(int(np.ceil(box.left())) - 1, 0), max(int(box.right()), 0)), mode, narrow=True)

    def _brush_bins(self, box: QRectF, mode: Mode) -> None:
        if self.answer:
            self.select_rows(self.answer.errors.rows_in_bins(box.left(), box.right()), mode, narrow=True)
