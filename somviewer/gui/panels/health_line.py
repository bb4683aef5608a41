"""The health check's verdict in one line, which leads to its findings."""

from somviewer.core.analysis.health import Finding
from somviewer.core.errors import InputError
from somviewer.core.wording import counted
from somviewer.gui.base.controls import button, column, having, with_role
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.workspace.map.checkup import checkup
from somviewer.workspace.request import Request


def verdict(findings: list[Finding]) -> tuple[str, str]:
    """A few words, and the role of their style."""
    warnings, notes = (sum(each.level == level for each in findings) for level in ("warning", "note"))
    if warnings:
        return f"! {counted(warnings, 'thing')} to check", "broken"
    return "✓ No fault found" + f", {counted(notes, 'note')}" * bool(notes), "good"


class HealthLine(AnswerPanel[list[Finding]]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.link = button("Health", lambda: session.commanded.emit("health"), "link", "Open the health check.")
        self.setLayout(column(self.link, margin=4))
        self.link.hide()

    def refresh(self) -> None:
        if not self.is_current:
            self.link.hide()

    @classmethod
    def compute(cls, request: Request) -> list[Finding]:
        if request.live:
            raise InputError("The map is still learning.")
        return checkup(request)

    def present(self, findings: list[Finding]) -> None:
        text, role = verdict(findings)
        having(with_role(self.link, "alert" if role == "broken" else "link"), text=text, visible=True)

    def explain(self, problem: str) -> None:
        self.link.hide()
