"""The health check: whether this map can be trusted, and what to do if not."""

from dataclasses import dataclass

from somviewer.core.analysis.health import Finding, health_check
from somviewer.gui.base.controls import STRETCH, button, clear_layout, column, frame, label, scrolling
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import ViewOptions

_LEVELS = {"warning": ("!", "broken"), "note": ("•", "strong"), "good": ("✓", "good")}


@dataclass(frozen=True)
class HealthOptions(ViewOptions):
    """The name of the map that the user has asked to check on held-out rows."""

    key = "health"
    holdout: str = ""


class HealthPanel(AnswerPanel[list[Finding]]):
    name, title, about = "health", "Health", "Whether this map can be trusted."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.findings: list[Finding] = []
        self.status, self._lines = label(role="muted", wrap=True), column(spacing=3)
        help_text = "Train the map again without a fifth of the rows, and measure it on those."
        self.holdout = button("Check on held-out rows", self._ask_for_holdout, help_text=help_text)
        page = frame(column(self.status, self.holdout, self._lines, STRETCH, margin=10))
        self.setLayout(column(scrolling(page, "Health check")))

    @classmethod
    def compute(cls, request: Request) -> list[Finding]:
        evaluation = request.settled.require_evaluation()
        return request.memo(health_check, evaluation, request.get(HealthOptions).holdout == evaluation.map.name)

    def present(self, findings: list[Finding]) -> None:
        warnings = sum(finding.level == "warning" for finding in findings)
        self.status.setText(
            f"{warnings} of {len(findings)} checks call for care." if warnings else "No check found a fault."
        )
        self.holdout.setVisible(not any(each.title == "Held-out rows" for each in findings))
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
        self.status.setText("Checking…")
        self.workspace.set(HealthOptions, holdout=self.workspace.map.name if self.workspace.map else "")
