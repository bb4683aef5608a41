"""The base of the views that are plots with axes."""

from collections.abc import Sequence
from typing import Any, TypeVar

from PySide6.QtWidgets import QStackedLayout

from somviewer.gui.base.controls import column, frame, having, label, row
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.charts import Chart, Charts
from somviewer.gui.rendering.marks import CENTRE
from somviewer.gui.views.view import View
from somviewer.gui.widgets.plot_widget import Plot

C = TypeVar("C", bound=Charts)


class PlotView(View[C]):
    """`plots` stand side by side, or on screen `stacked`. A subclass's `compute` gives one chart for each."""

    def __init__(self, session: Session, plots: Sequence[Plot], *, stacked: bool = False) -> None:
        super().__init__(session)
        self.plots, self.message = plots, having(label(role="muted", wrap=True), alignment=CENTRE)
        self._beside = (column if stacked else row)(*plots, spacing=0)
        for plot in plots:
            plot.menu_requested.connect(self.menu_requested)
        self._pages = QStackedLayout()
        self.setLayout(column(self._pages, margin=2, spacing=0))
        self._pages.addWidget(self.message)
        self._pages.addWidget(frame(self._beside))

    def present(self, answer: C) -> None:
        for index, (plot, chart) in enumerate(zip(self.plots, answer.charts, strict=True)):
            self._beside.setStretch(index, answer.shares[index] if answer.shares else 1)
            plot.show_chart(chart, self.session.theme)
        self._pages.setCurrentIndex(1)

    def explain(self, problem: str) -> None:
        for plot in self.plots:
            plot.show_chart(Chart(), self.session.theme)
        self.message.setText(problem)
        self._pages.setCurrentIndex(0)

    @property
    def zoom(self) -> Any:
        return [(plot.frame.x, plot.frame.y) for plot in self.plots]

    def fit(self) -> None:
        for plot in self.plots:
            plot.fit()
