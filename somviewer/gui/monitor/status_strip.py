"""The status that reads from across a room."""

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox

from somviewer.core.monitoring.logbook import Logbook
from somviewer.gui.base.controls import STRETCH, described, frame, row, tip
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.monitor.poller import FilePoller
from somviewer.gui.rendering.marks import draw_text, text_width
from somviewer.gui.rendering.trails import ALARM
from somviewer.workspace.monitor.following import file_to_follow, is_followed, toggle_following
from somviewer.workspace.monitor.process_status import Status, status_of
from somviewer.workspace.monitor.watch import Watch, watch
from somviewer.workspace.request import Request

FOLLOW_HELP = "Show the rows that are added to this data's text file, as they come."
# The colours of the strip and of its text. They are the same in both themes.
_COLOURS = {"normal": ("#0a7452", "#ffffff"), "alarm": (ALARM, "#ffffff"), "no data": ("#f5b800", "#111418")}


class StatusStrip(AnswerPanel[Watch]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.status, self._poller = Status("idle", "", ""), FilePoller.of(session)
        self._problem = ""
        self._poller.polled.connect(self._show)
        self.follow = described(QCheckBox("Follow the file"), "Follow the file")
        self.follow.toggled.connect(self._toggle)
        self._plate = frame(row(self.follow, margin=6), "card")
        layout = row(STRETCH, margin=10)
        layout.addWidget(self._plate, 0, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(layout)
        self.setAccessibleName("Status")

    @classmethod
    def compute(cls, request: Request) -> Watch:
        return watch(request)

    def refresh(self) -> None:
        with QSignalBlocker(self.follow):
            self.follow.setChecked(is_followed(self.workspace))
        path = file_to_follow(self.workspace)
        self._plate.setVisible(bool(path))
        self.follow.setToolTip(tip(f"{FOLLOW_HELP}\n{path}"))
        self.setFixedHeight(150 if self.window().isFullScreen() else 58)

    def present(self, answer: Watch) -> None:
        self._show()

    def explain(self, problem: str) -> None:
        self._problem = problem if self.workspace.map else ""
        self._show()

    def _toggle(self) -> None:
        self.session.attempt(lambda: toggle_following(self.workspace))
        self.refresh()

    def _show(self) -> None:
        data, poller = self.workspace.data, self._poller
        logbook = data.logbook if data else Logbook()
        self.status = status_of(self.answer, logbook, poller.newest, poller.trouble, is_followed(self.workspace))
        if self.answer is None and self._problem and not poller.trouble:
            self.status = Status("idle", "Not monitored", self._problem)
        self.setAccessibleDescription(f"{self.status.headline}. {self.status.detail}")
        self.setToolTip(tip(self.status.detail))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, status, height = self.session.theme, self.status, self.height()
        back, ink = _COLOURS.get(status.level, (theme.raised, theme.text))
        width = (self._plate.x() if self._plate.isVisible() else self.width()) - 26
        size = 0.45 * height
        size *= min(1, width / max(text_width(status.headline, size, bold=True) + 8, 1))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(back))
            painter.drawRoundedRect(self.rect(), 6, 6)
            draw_text(
                painter, QRectF(14, 0.05 * height, width, 0.58 * height), status.headline, ink, size=size, bold=True
            )
            box = QRectF(15, 0.62 * height, width, 0.3 * height)
            draw_text(painter, box, status.detail, ink, size=max(12, 0.15 * height))
