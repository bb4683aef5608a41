"""The base of the views that are plots with axes."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLayout, QStackedLayout

from somviewer.gui.session import Session
from somviewer.gui.views.marks import CENTRE
from somviewer.gui.views.plot import Chart, Plot
from somviewer.gui.views.view import Drawing, View
from somviewer.gui.widgets import column, frame, label, row


class PlotView(View):
    """`plots` stand side by side, or on screen `stacked`, each with its share, under an optional row of `controls`.

    A subclass gives one chart per plot in `charts`. Raising InputError shows that text instead.
    """

    def __init__(
        self,
        session: Session,
        plots: Sequence[tuple[Plot, int]],
        controls: QLayout | None = None,
        *,
        stacked: bool = False,
    ) -> None:
        super().__init__(session)
        self.plots, self._shares = [plot for plot, _ in plots], [share for _, share in plots]
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(CENTRE)
        beside = column(spacing=0) if stacked else row(spacing=0)
        for plot, share in plots:
            beside.addWidget(plot, share)
            plot.menu_requested.connect(self.menu_requested)
        self._pages = QStackedLayout()
        self.setLayout(column(*([controls] if controls else []), self._pages, margin=2, spacing=0))
        self._pages.addWidget(self.message)
        self._pages.addWidget(frame(beside))

    def charts(self) -> Sequence[Chart]:
        raise NotImplementedError

    def refresh(self) -> None:
        for plot, chart in zip(self.plots, self.charts(), strict=True):
            plot.show_chart(chart, self.session.theme)
        self._pages.setCurrentIndex(1)

    def explain(self, problem: str) -> None:
        self.message.setText(problem)
        self._pages.setCurrentIndex(0)
        for plot in self.plots:
            plot.show_chart(Chart(), self.session.theme)

    def drawing(self, size: QSizeF) -> Drawing:
        parts, left = [], 0.0
        for plot, share in zip(self.plots, self._shares, strict=True):
            width = size.width() * share / sum(self._shares)
            parts.append(plot.drawing(QRectF(int(left), 0, width + 1, size.height())))
            left += width

        def draw(painter: QPainter) -> None:
            for part in parts:
                part(painter)

        return draw

    def frame_like(self, other: Any) -> None:
        for plot, model in zip(self.plots, other.plots, strict=True):
            if model.chart.layers:
                plot.frame_like(model)

    def fit(self) -> None:
        for plot in self.plots:
            plot.fit()
