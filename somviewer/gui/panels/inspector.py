"""The selected row, rows or units in detail, and a preview of the unit under the pointer."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from somviewer.core.analysis.explanation import RowExplanation
from somviewer.core.wording import number
from somviewer.gui.definitions import DEFINITIONS
from somviewer.gui.panels.bars import Bar, Bars
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.views.marks import RIGHT
from somviewer.gui.widgets import STRETCH, button, clear_layout, column, frame, label, scrolling, tip, with_role
from somviewer.workspace import findings
from somviewer.workspace.descriptions import Description, description, unit_summary


class Inspector(Part):
    naming_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.title, self.subtitle = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.facts = QGridLayout()
        self.facts.setSpacing(3)
        self.verdict, self.total = label(wrap=True), label(wrap=True)
        self.total.setToolTip(tip(DEFINITIONS["Goodness"]))
        self.name_region = button("Name this region…", self.naming_requested.emit, "link")
        self.heading, self.bars = label(role="heading", wrap=True), Bars("Features, ranked", session.theme)
        self.heading.setContentsMargins(0, 8, 0, 0)
        self.hovered = label(role="muted", wrap=True)
        self.hovered.setContentsMargins(10, 4, 10, 6)
        self.hovered.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 12)
        parts = self.title, self.subtitle, self.facts, self.verdict, self.total, self.name_region, self.heading
        page = frame(column(*parts, self.bars, STRETCH, margin=10, spacing=5))
        self.setLayout(column(scrolling(page, "Selection"), self.hovered, spacing=0))

    def refresh(self) -> None:
        som = self.workspace.map
        if self.workspace.live:
            self._show(Description("Training", "The map is unfolding."))
        elif not som:
            self._show(Description("No map yet", "Press Train. The row that fits worst will show here."))
        else:
            selection = self.workspace.selection()
            self._show(description(self.workspace, som))
            self.name_region.setVisible(selection.units is not None)

    def preview(self) -> None:
        som, unit, text = self.workspace.map, self.workspace.hovered_unit, ""
        if som and unit is not None:
            evaluation = self.workspace.shown_evaluation()
            errors = (
                self.workspace.derived.get(findings.per_unit, evaluation, "distance", "mean") if evaluation else None
            )
            text = unit_summary(som, evaluation, errors, unit)
        if text != self.hovered.text():
            self.hovered.setText(text)
            self.session.pointed.emit(text)

    def _show(self, found: Description) -> None:
        heading = (
            "Where its error comes from" if found.explanation else "What sets them apart" if found.contrasts else ""
        )
        texts = found.title, found.subtitle, found.verdict, found.total, heading
        for widget, text in zip(
            (self.title, self.subtitle, self.verdict, self.total, self.heading), texts, strict=True
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        with_role(self.verdict, "broken" if found.is_broken else "strong")
        self.name_region.hide()
        clear_layout(self.facts)
        for line, (name, value) in enumerate(found.facts):
            shown = label(name, "muted")
            shown.setMinimumWidth(1)
            shown.setToolTip(tip(DEFINITIONS.get(name, name)))
            self.facts.addWidget(shown, line, 0)
            self.facts.addWidget(label(value), line, 1, RIGHT)
        if found.explanation:
            self.bars.show_bars(_shares(found.explanation), self.session.theme)
            self.bars.setToolTip(tip("Each feature's share of the squared error: the row's value, then both BMUs'."))
        else:
            self.bars.show_contrasts(found.contrasts, self.session.theme)
            self.bars.setToolTip(tip("How far their mean lies from the other rows', in standard deviations (sd)."))


def _shares(found: RowExplanation) -> list[Bar]:
    def detail(feature: int) -> str:
        value = "missing" if np.isnan(found.values[feature]) else number(found.values[feature])
        return f"{value} here; BMUs {number(found.first[feature])} and {number(found.second[feature])}"

    ranked = np.argsort(-found.shares, kind="stable")[:30]
    return [Bar(found.names[each], f"{found.shares[each]:.0%}", found.shares[each], detail(each)) for each in ranked]
