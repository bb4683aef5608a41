"""The outcome of the search: why the best won, the plots, and the open map with its cost."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import number
from somviewer.gui.choosing.plots import CandidatePlots
from somviewer.gui.choosing.words import MEANINGS, cost_sum, searched
from somviewer.gui.panels.bars import Bar, Bars
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.theme import font
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.maps import hits_picture, u_matrix_picture
from somviewer.gui.views.picture import MapPicture
from somviewer.gui.views.view import Drawing, View
from somviewer.gui.widgets import column, described, frame, label, row
from somviewer.workspace.choosing import cost_terms


class _OpenMap(MapView):
    name, title = "open-map", "The open map"

    def shared_controls(self) -> list[QWidget]:
        return []

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        has_only_hits = evaluation and not len(som.edges)
        picture = (
            hits_picture(self, som, evaluation)
            if evaluation and has_only_hits
            else u_matrix_picture(self, som, evaluation)
        )
        name = self.workspace.entry.name if self.workspace.entry and not self.workspace.live else "In training"
        return [replace(picture, title=f"{name}, {som.graph}: {picture.title}")]


class CostSplit(Part):
    """The two terms of the cost function for the active map and data, whichever way that map was made."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.total = described(label(role="strong"), "Cost", MEANINGS["Cost"])
        self.total.setMinimumWidth(1)
        self.bars = {name: Bars(name, session.theme) for name in ("Accuracy", "Ordering")}
        for name, bars in self.bars.items():
            described(bars, name, MEANINGS[name])
        self.setLayout(column(self.total, row(*self.bars.values(), spacing=14), spacing=3))

    def refresh(self) -> None:
        evaluation = None if self.workspace.live else self.workspace.evaluation()
        if not (evaluation and evaluation.map.grid and evaluation.mapped_rows):
            raise InputError("")
        terms, som = cost_terms(self.workspace, evaluation), evaluation.map
        self.total.setText(f"Cost {number(terms.total)} on all rows, {som.kernel}, radius {som.last_radius:g}")
        self.total.setAccessibleDescription(cost_sum(terms))
        parts = (terms.accuracy, "rows to centroids"), (terms.ordering, "centroids to neighbours")
        for (name, bars), (value, detail) in zip(self.bars.items(), parts, strict=True):
            bars.show_bars([Bar(name, number(value), value / (terms.total or 1), detail)], self.session.theme)

    def explain(self, problem: str) -> None:
        self.total.clear()
        for bars in self.bars.values():
            bars.show_bars([], self.session.theme)


class BestView(View):
    name, title = "best", "Best"
    about = "The candidates of Find best, why the best won, and the open map's cost function. Click a dot to open it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.reason, self.notes = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.plots, self.map, self.cost = CandidatePlots(session), _OpenMap(session), CostSplit(session)
        self.map.bar.setContentsMargins(0, 0, 0, 0)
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

    def refresh(self) -> None:
        selection = searched(self.workspace)
        self._show(selection.reason, " ".join(selection.notes))

    def explain(self, problem: str) -> None:
        self._show("", "")

    def drawing(self, size: QSizeF) -> Drawing:
        """The words, over the two plots."""
        self.plots.refresh()
        theme, top, texts = self.session.theme, 6.0, []
        wrap = Qt.TextFlag.TextWordWrap
        for words, colour, bold in ((self.reason, theme.text, True), (self.notes, theme.muted, False)):
            box = QRectF(10, top, size.width() - 20, size.height())
            texts.append((box, words.text(), colour, bold))
            top += QFontMetricsF(font(bold=bold)).boundingRect(box, wrap, words.text()).height() + 2
        plots = self.plots.drawing(QSizeF(size.width(), max(size.height() - top, 120)))

        def draw(painter: QPainter) -> None:
            painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.surface))
            for box, text, colour, bold in texts:
                painter.setFont(font(bold=bold))
                painter.setPen(QColor(colour))
                painter.drawText(box, wrap, text)
            painter.save()
            painter.translate(0, top)
            plots(painter)
            painter.restore()

        return draw

    def fit(self) -> None:
        self.plots.fit()
        self.map.fit()

    def _show(self, reason: str, notes: str) -> None:
        for words, text in ((self.reason, reason), (self.notes, notes)):
            words.setText(text)
            words.setVisible(bool(text))
        self._right.setVisible(self.workspace.map is not None)
