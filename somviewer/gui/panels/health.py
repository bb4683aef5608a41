"""The health check: whether this map can be trusted, and what to do if not."""

from somviewer.core.analysis.health import Finding, health_check
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.views.view import NO_DATA, NO_MAP
from somviewer.gui.widgets import STRETCH, button, clear_layout, column, frame, label, scrolling

_LEVELS = {"warning": ("!", "broken"), "note": ("•", "strong"), "good": ("✓", "good")}


class HealthPanel(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.findings: list[Finding] = []
        self._with_holdout: Evaluation | None = None
        self.status, self._lines = label(role="muted", wrap=True), column(spacing=3)
        help_text = "Train the map again without a fifth of the rows, and measure it on those."
        self.holdout = button("Check on held-out rows", lambda: self.act(self._ask_for_holdout), help_text=help_text)
        page = frame(column(self.status, self.holdout, self._lines, STRETCH, margin=10))
        self.setLayout(column(scrolling(page, "Health check")))

    def refresh(self) -> None:
        if not (evaluation := self.workspace.evaluation()):
            raise InputError(NO_DATA if self.workspace.entry else NO_MAP)
        if evaluation is not self._with_holdout:
            self._with_holdout = None
        self.status.setText("Checking…")
        self.holdout.setEnabled(False)
        findings = self.workspace.derived.get(health_check, evaluation, self._with_holdout is not None)
        warnings = sum(finding.level == "warning" for finding in findings)
        self.status.setText(
            f"{warnings} of {len(findings)} checks call for care." if warnings else "No check found a fault."
        )
        self.holdout.setEnabled(True)
        self.holdout.setVisible(self._with_holdout is None)
        self._show(findings)

    def explain(self, problem: str) -> None:
        self.status.setText(problem)
        self.holdout.hide()
        self._show([])

    def _show(self, findings: list[Finding]) -> None:
        if findings == self.findings:
            return
        self.findings = findings
        clear_layout(self._lines)
        for finding in sorted(
            findings, key=lambda each: (each.title != "Held-out rows", list(_LEVELS).index(each.level))
        ):
            mark, role = _LEVELS[finding.level]
            title = label(f"{mark} {finding.title}", role, wrap=True)
            title.setContentsMargins(0, 8, 0, 0)
            self._lines.addWidget(title)
            self._lines.addWidget(label(finding.text, wrap=True))
            if finding.level != "good":
                self._lines.addWidget(label(f"Next: {finding.advice}", "muted", wrap=True))

    def _ask_for_holdout(self) -> None:
        self._with_holdout = self.workspace.evaluation()
        self.workspace.touch()
