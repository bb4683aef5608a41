"""Predictions against the truth, on rows that the map had not seen: a confusion matrix, or a dot per row."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedLayout

from somviewer.core.chunks import sample
from somviewer.core.prediction.scoring import Scores
from somviewer.gui.base.controls import column, having, label
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU, BROKEN
from somviewer.gui.predict.confusion import ConfusionMatrix, ConfusionPicture
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import CENTRE, draw_cloud, draw_dots, draw_lines, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.gui.views.view import View
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.predict.assessment import assessment
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode
from somviewer.workspace.themes import Theme

_MOST_DOTS = 4000


@dataclass(frozen=True, eq=False)
class Check:
    """A picture of `scores`. They are `is_own` if their rows are those on show, and so can be selected."""

    picture: ConfusionPicture | Charts
    scores: Scores
    is_own: bool

    @property
    def title(self) -> str:
        return self.picture.title

    def least_width(self, theme: Theme, style: FigureStyle) -> float:
        return 0

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        return self.picture.height_for(width, theme, style)

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        return self.picture.drawing(size, theme, style)


class CheckView(View[Check]):
    """A figure `waits` for cross-validation. The window runs that as a job of its own, which can be stopped."""

    name, title = "prediction-scores", "Against the truth"
    about = "Predictions against the truth, on rows that the map had not seen. Click or drag to select rows."
    waits: ClassVar[bool] = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.message = having(label(role="muted", wrap=True), alignment=CENTRE, margin=16, minimumWidth=1)
        self.matrix, self.plot = ConfusionMatrix(session.theme), Plot("Predicted against true", session.theme, "equal")
        self._pages = QStackedLayout()
        self.setLayout(column(self._pages, margin=2))
        for page in (self.message, self.matrix, self.plot):
            self._pages.addWidget(page)
        for page in (self.matrix, self.plot):
            page.menu_requested.connect(self.menu_requested)
        self.matrix.picked.connect(self._pick_cell)
        self.plot.clicked.connect(self._pick_dot)
        self.plot.brushed.connect(self._brush)

    @classmethod
    def compute(cls, request: Request) -> Check:
        found = assessment(request, waits=cls.waits)
        scores, rows = found.require_scores(), request.settled.selection.rows
        selected = rows[scores.rows] if found.is_own and rows is not None else np.zeros(len(scores.rows), bool)
        note = f"{len(scores.rows):,} held-out rows" + (f" of '{found.scored_table}'" * (not found.is_own))
        if not scores.classes:
            return Check(_dots(request.theme, scores, selected, note), scores, found.is_own)
        marked = np.zeros(scores.confusion.shape, bool)
        marked[scores.truth[selected].astype(int), scores.predicted[selected].astype(int)] = True
        picture = ConfusionPicture(f"Confusion matrix of {scores.name}", note, scores.classes, scores.confusion, marked)
        return Check(picture, scores, found.is_own)

    def present(self, answer: Check) -> None:
        if isinstance(answer.picture, ConfusionPicture):
            self.matrix.show_picture(answer.picture, self.session.theme)
            self._pages.setCurrentWidget(self.matrix)
        else:
            self.plot.show_chart(answer.picture.charts[0], self.session.theme)
            self._pages.setCurrentWidget(self.plot)
        self.setFocusProxy(self.matrix if answer.scores.classes else self.plot)

    def explain(self, problem: str) -> None:
        self.plot.show_chart(Chart(), self.session.theme)
        self.message.setText(problem)
        self._pages.setCurrentWidget(self.message)

    @property
    def zoom(self) -> Any:
        return [(self.plot.frame.x, self.plot.frame.y)] if self._pages.currentWidget() is self.plot else None

    def fit(self) -> None:
        self.plot.fit()

    def _select(self, among_scored: Any, mode: Mode) -> None:
        assert self.answer
        if self.answer.is_own:
            self.select_rows(self.answer.scores.rows[among_scored], mode, narrow=True)
        else:
            self.session.noticed.emit("These are rows of the training table. Switch to it to select them.")

    def _pick_cell(self, true: int, predicted: int, mode: Mode) -> None:
        if self.answer:
            scores = self.answer.scores
            self._select(
                ((scores.truth == true) | (true < 0)) & ((scores.predicted == predicted) | (predicted < 0)), mode
            )

    def _pick_dot(self, place: QPointF, mode: Mode) -> None:
        if self.answer:
            hit = self.plot.frame.nearest(_points(self.answer.scores), place)
            self._select([] if hit is None else [hit], mode)

    def _brush(self, box: QRectF, mode: Mode) -> None:
        if self.answer:
            frame = PlotFrame(box, (box.left(), box.right()), (box.top(), box.bottom()))
            self._select(frame.inside(_points(self.answer.scores)), mode)


class LiveCheckView(CheckView):
    waits = False


def _points(scores: Scores) -> np.ndarray:
    return np.column_stack([scores.truth, scores.predicted])


def _dots(theme: Theme, scores: Scores, selected: np.ndarray, note: str) -> Charts:
    """Of very many rows, the worst and a sample of the rest are drawn."""
    points, worst = _points(scores), np.argsort(-scores.errors)[: _MOST_DOTS // 20]
    shown = points[np.union1d(sample(np.arange(len(points)), _MOST_DOTS), worst)]
    unsure, chosen = (points[sample(np.flatnonzero(each), _MOST_DOTS // 2)] for each in (scores.unsure, selected))
    low, high = float(points.min()), float(points.max())
    span = low - 0.03 * (high - low), high + 0.03 * (high - low)

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        ends = min(*frame.x, *frame.y), max(*frame.x, *frame.y)
        draw_lines(painter, frame.pixels([[(end, end) for end in ends]]), theme.faint, 1, dashed=True)
        opacity, radius = (0.75, 2.8) if len(shown) < 600 else (0.4, 2.1)
        draw_cloud(painter, frame.pixels(shown), translucent(theme.muted, opacity), radius, frame.vector)
        draw_cloud(painter, frame.pixels(unsure), BROKEN, radius, frame.vector)
        if len(chosen) == 1:
            draw_dots(painter, frame.pixels(chosen).tolist(), BMU, 5.5, halo=True)
        else:
            draw_cloud(painter, frame.pixels(chosen), BMU, radius + 0.6, frame.vector)

    key = [KeyEntry("disc", note, theme.muted)]
    key += [KeyEntry("disc", "unsure", BROKEN)] * bool(len(unsure))
    key += [KeyEntry("disc", "selected", BMU)] * bool(len(chosen))
    chart = Chart(f"Predicted {scores.name}", span, span, [draw], key, f"true {scores.name}", equal=True)
    return Charts([chart], aspect=0.9)
