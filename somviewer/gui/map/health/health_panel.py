"""The health check: what needs attention first, each with a button for the next step."""

from functools import partial

from PySide6.QtWidgets import QWidget

from somviewer.core.analysis.checks.finding import NOTHING, Remedy
from somviewer.core.analysis.health import Finding
from somviewer.core.wording import counted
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
    with_role,
)
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.map.health.remedies import apply_remedy
from somviewer.gui.panels.health_line import verdict
from somviewer.workspace.map.checkup import HealthOptions, checkup
from somviewer.workspace.request import Request

_HOLD_OUT = Remedy("hold_out", "Check on held-out rows")


class HealthPanel(AnswerPanel[list[Finding]]):
    name, title, about = "health", "Health", "Whether this map can be trusted, and what to do if not."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.findings: list[Finding] = []
        self.status, self._open, self._passed = label(wrap=True), column(spacing=8), column(spacing=6)
        self.fold = button("Passed checks", self._toggle, "flat", "Show or hide the checks that found nothing.")
        self.passed = frame(self._passed)
        help_text = "Train the map again without a fifth of the rows, and measure it on those."
        self.holdout = button(_HOLD_OUT.title, partial(self._apply, _HOLD_OUT), "link", help_text)
        page = frame(column(self.status, self._open, self.fold, self.passed, self.holdout, STRETCH, margin=8))
        self.setLayout(column(scrolling(page, "Health check")))
        self.explain("Checking…")

    def refresh(self) -> None:
        if self.shown and self.shown.state.subject != self.workspace.state.subject:
            self.explain("Checking…")

    @classmethod
    def compute(cls, request: Request) -> list[Finding]:
        return checkup(request)

    def present(self, findings: list[Finding]) -> None:
        text, role = verdict(findings)
        with_role(self.status, role).setText(text)
        self._show(findings)
        offered = {remedy.action for each in findings for remedy in each.remedies}
        can_retrain = bool(self.workspace.map and "algorithm" in self.workspace.map.settings)
        is_done = any(each.title == "Held-out rows" for each in findings)
        self.holdout.setVisible(can_retrain and not is_done and "hold_out" not in offered)

    def explain(self, problem: str) -> None:
        with_role(self.status, "muted").setText(problem)
        self.holdout.hide()
        self._show([])

    def _show(self, findings: list[Finding]) -> None:
        # The user has asked for the check on held-out rows, so its result is never folded away.
        passed = [each for each in findings if each.level == "good" and each.title != "Held-out rows"]
        is_open = self.workspace.get(HealthOptions).shows_passed
        having(
            self.fold, text=f"✓ {counted(len(passed), 'check')} passed {'▾' if is_open else '▸'}", visible=bool(passed)
        )
        self.passed.setVisible(is_open and bool(passed))
        if findings is self.findings:
            return
        self.findings = findings
        clear_layout(self._open)
        clear_layout(self._passed)
        for finding in sorted(findings, key=lambda each: (each.title != "Held-out rows", each.level != "warning")):
            (self._passed if finding in passed else self._open).addWidget(self._card(finding))

    def _card(self, finding: Finding) -> QWidget:
        parts = column(label(finding.title, "strong", wrap=True), label(finding.text, wrap=True), spacing=3)
        if finding.advice != NOTHING:
            parts.addWidget(label(finding.advice, "muted" * (finding.level != "warning"), wrap=True))
        for place, remedy in enumerate(finding.remedies):
            role = "link" if place else ""
            parts.addLayout(row(button(remedy.title, partial(self._apply, remedy), role), STRETCH))
        margin = 6 * (finding.level != "good")
        parts.setContentsMargins(margin, margin, margin, margin)
        return frame(parts, {"warning": "caution", "note": "card", "good": ""}[finding.level])

    def _apply(self, remedy: Remedy) -> None:
        if not self.is_current:
            return
        if remedy.action == "hold_out":
            with_role(self.status, "muted").setText("Training again without a fifth of the rows…")
        self.session.attempt(partial(apply_remedy, self.session, remedy))

    def _toggle(self) -> None:
        self.workspace.set(HealthOptions, shows_passed=not self.workspace.get(HealthOptions).shows_passed)
