"""The selected row, rows or units in detail, and a preview of the unit under the pointer."""

import numpy as np

from somviewer.core.analysis.explanation import RowExplanation
from somviewer.core.wording import number
from somviewer.gui.base.controls import (
    STRETCH,
    button,
    clear_layout,
    column,
    frame,
    having,
    label,
    row,
    scrolling,
    tip,
    with_role,
)
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.panels.health_line import HealthLine
from somviewer.gui.rendering.marks import RIGHT
from somviewer.gui.views.shaped_rows import RowPictureStrip
from somviewer.gui.widgets.bars import Bar, Bars
from somviewer.workspace.map import findings
from somviewer.workspace.map.descriptions import Description, description, unit_summary
from somviewer.workspace.request import Request

# The selection, and each unit's mean quantization error for the preview.
Inspection = tuple[Description, np.ndarray | None]


class Inspector(AnswerPanel[Inspection]):
    name, title, about = "selection", "Selection", "The selected row, rows or units."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.caption, self.subtitle = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.facts = column(spacing=3)
        self.verdict, self.total = label(wrap=True), label(wrap=True)
        self.total.setToolTip(tip(DEFINITIONS["Goodness"]))
        self.name_region = button("Name this region…", lambda: session.commanded.emit("name_region"), "link")
        self.train_on = button("Train on these rows", lambda: session.commanded.emit("train_selected"), "link")
        self.leave_out = button("Train without these rows", lambda: session.commanded.emit("train_without"), "link")
        self.heading, self.bars = label(role="heading", wrap=True), Bars("Features, ranked", session.theme)
        self.heading.setContentsMargins(0, 8, 0, 0)
        self.hovered = having(label(role="footer", wrap=True), indent=0)
        self.hovered.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 12)
        self.pictures = RowPictureStrip(session)
        parts = self.caption, self.subtitle, self.pictures, self.facts, self.verdict, self.total, self.name_region
        page = frame(
            column(*parts, self.train_on, self.leave_out, self.heading, self.bars, STRETCH, margin=10, spacing=5)
        )
        self.health = HealthLine(session)
        self.setLayout(column(scrolling(page, "Selection"), self.hovered, self.health, spacing=0))
        session.hovered.connect(self._preview)

    @classmethod
    def compute(cls, request: Request) -> Inspection:
        if request.live:
            return Description("Training", "The map is unfolding."), None
        errors = request.memo(findings.per_unit, ev, "distance", "mean") if (ev := request.evaluation) else None
        return description(request), errors

    def present(self, answer: Inspection) -> None:
        self._show(answer[0])
        self.name_region.setVisible(bool(self.shown and self.shown.selection.units is not None))
        count = self.shown.selection.count if self.shown else 0
        self.train_on.setVisible(count > 1)
        having(self.leave_out, text=f"Train without {'this row' if count == 1 else 'these rows'}", visible=count > 0)

    def explain(self, problem: str) -> None:
        self._show(Description("No map yet", problem))

    def _preview(self, unit: int | None) -> None:
        shown, text = self.shown, ""
        if self.is_current and shown and shown.map and self.answer and unit is not None:
            text = unit_summary(shown.map, shown.evaluation, self.answer[1], unit)
        self.hovered.setText(text[:300])

    def _show(self, found: Description) -> None:
        heading = "Why it fits as it does" if found.explanation else "What sets them apart" if found.contrasts else ""
        texts = found.title, found.subtitle, found.verdict, found.total, heading
        for widget, text in zip(
            (self.caption, self.subtitle, self.verdict, self.total, self.heading), texts, strict=True
        ):
            widget.setText(text)
            widget.setVisible(bool(text))
        with_role(self.verdict, "broken" if found.is_broken else "strong")
        for link in (self.name_region, self.train_on, self.leave_out):
            link.hide()
        clear_layout(self.facts)
        for name, value in found.facts:
            shown, is_name = label(name, "muted"), name in ("Segment", "Region")
            shown.setMinimumWidth(1)
            shown.setToolTip(tip(DEFINITIONS.get(name, name)))
            told = having(label(value, wrap=is_name), alignment=RIGHT)
            line = row(shown)
            line.addWidget(told, 1)
            self.facts.addWidget(frame(line))
        if found.explanation:
            self.bars.show_bars(_shares(found.explanation), self.session.theme)
            self.bars.setToolTip(tip("Each feature's share of the squared error: the row's value, then both BMUs'."))
        else:
            self.bars.show_contrasts(found.contrasts, self.session.theme)
            self.bars.setToolTip(tip("How far their mean lies from the other rows', in standard deviations (sd)."))


def _measured(value: float) -> str:
    """A whole number as it is, so that 8 cylinders do not read as 8.000."""
    return f"{value:z,.0f}" if value == round(value) and abs(value) < 1e6 else number(value)


def _shares(found: RowExplanation) -> list[Bar]:
    def detail(feature: int) -> str:
        value = "missing" if np.isnan(found.values[feature]) else _measured(found.values[feature])
        return f"{value} here; BMUs {number(found.first[feature])} and {number(found.second[feature])}"

    ranked = np.argsort(-found.shares, kind="stable")[:30]
    return [Bar(found.names[each], f"{found.shares[each]:.0%}", found.shares[each], detail(each)) for each in ranked]
