"""The outcome of the search: why the best won, the plots, and the open map with its cost."""

from collections.abc import Sequence
from dataclasses import replace

from somviewer.core.errors import InputError
from somviewer.core.maps.distortion import DistortionTerms, distortion_terms
from somviewer.core.maps.map import Map
from somviewer.core.wording import number
from somviewer.gui.base.controls import column, described, frame, label, row
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.map.best.candidate_plots import CandidateCharts, CandidatePlots
from somviewer.gui.map.best.meanings import MEANINGS, cost_sum
from somviewer.gui.rendering.picture import MapPicture
from somviewer.gui.views.main_maps import hits_picture, u_matrix_picture
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.view import View
from somviewer.gui.widgets.bars import Bar, Bars
from somviewer.workspace.request import Request


class _OpenMap(MapView):
    name, title = "open-map", "The open map"

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        evaluation = request.evaluation
        if evaluation and not len(som.edges):
            picture = hits_picture(request, som, evaluation)
        else:
            picture = u_matrix_picture(request, som, evaluation)
        return [replace(picture, title=f"{'In training' if request.live else som.name}, {som.graph}: {picture.title}")]


class CostSplit(AnswerPanel[tuple[DistortionTerms, Map]]):
    """The two terms of the cost function for the active map and data, whichever way that map was made."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.total = described(label(role="strong"), "Cost", MEANINGS["Cost"])
        self.total.setMinimumWidth(1)
        self.bars = {name: Bars(name, session.theme) for name in ("Accuracy", "Ordering")}
        for name, bars in self.bars.items():
            described(bars, name, MEANINGS[name])
        self.setLayout(column(self.total, row(*self.bars.values(), spacing=14), spacing=3))

    @classmethod
    def compute(cls, request: Request) -> tuple[DistortionTerms, Map]:
        evaluation = request.settled.require_evaluation()
        if not (evaluation.map.grid and evaluation.mapped_rows):
            raise InputError("The cost function needs a lattice and rows.")
        return request.memo(distortion_terms, evaluation), evaluation.map

    def present(self, answer: tuple[DistortionTerms, Map]) -> None:
        terms, som = answer
        self.total.setText(f"Cost {number(terms.total)} on all rows, {som.kernel}, radius {som.last_radius:g}")
        self.total.setAccessibleDescription(cost_sum(terms))
        parts = (terms.accuracy, "rows to centroids"), (terms.ordering, "centroids to neighbours")
        for (name, bars), (value, detail) in zip(self.bars.items(), parts, strict=True):
            bars.show_bars([Bar(name, number(value), value / (terms.total or 1), detail)], self.session.theme)

    def explain(self, problem: str) -> None:
        self.total.clear()
        for bars in self.bars.values():
            bars.show_bars([], self.session.theme)


class BestView(View[CandidateCharts]):
    name, title = "best", "Find best"
    about = "The candidates of Find best, why the best won, and the open map's cost function. Click a dot to open it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.reason, self.notes = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.plots, self.map, self.cost = CandidatePlots(session), _OpenMap(session), CostSplit(session)
        self.tools = self.map.tools
        self.cost.setContentsMargins(10, 0, 12, 4)
        for view in (self.plots, self.map):
            view.menu_requested.connect(self.menu_requested)
        words, halves = column(self.reason, self.notes, spacing=1), row(spacing=0)
        words.setContentsMargins(12, 6, 10, 2)
        halves.addWidget(self.plots, 1)
        self._right = frame(right := column(self.map, self.cost, spacing=2))
        right.setStretch(0, 1)
        halves.addWidget(self._right, 1)
        self.setLayout(whole := column(words, halves, spacing=0))
        whole.setStretch(1, 1)

    @classmethod
    def compute(cls, request: Request) -> CandidateCharts:
        return CandidatePlots.compute(request)

    def present(self, answer: CandidateCharts) -> None:
        self._show(answer.search.reason, " ".join(answer.search.notes))

    def explain(self, problem: str) -> None:
        self._show("", "")

    def fit(self) -> None:
        self.plots.fit()
        self.map.fit()

    def _show(self, reason: str, notes: str) -> None:
        for words, text in ((self.reason, reason), (self.notes, notes)):
            words.setText(text)
            words.setVisible(bool(text))
        self._right.setVisible(self.workspace.map is not None)
