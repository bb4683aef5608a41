"""What the teaching windows share: jobs of their own, the main window's theme and lifetime, and presentation mode."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QLayout, QMainWindow, QPushButton, QWidget

from somviewer.gui.base.command import Actions, Command
from somviewer.gui.base.controls import button, column, fit_to_screen, frame
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.banner import Banner
from somviewer.gui.widgets.status import StatusLine


class Classroom(QMainWindow):
    """A window of its own, so that it can go on a projector. Its `session` has nothing open; `host` is the main one."""

    def __init__(self, main: QWidget, host: Session, title: str) -> None:
        super().__init__()
        self.setWindowTitle(f"{title} - somviewer")
        self.setWindowIcon(main.windowIcon())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.host, self.session = host, Session(self, host.theme)
        self.magnification = 1.0
        self.failure, self.status = Banner("failure", can_close=True), StatusLine(self.session)
        self.setStatusBar(self.status)
        self.session.failed.connect(self.failure.say)
        host.changed.connect(self._follow_theme)
        main.installEventFilter(self)

    def furnish(self, content: QLayout) -> None:
        whole = column(self.failure, content, margin=6)
        whole.setContentsMargins(6, 6, 6, 0)
        whole.setStretch(1, 1)
        self._page = frame(whole)
        self.setCentralWidget(self._page)
        self.session.changed.connect(self.refresh)
        # Left to the layout, the least size could exceed a small screen, and Qt would then leave full screen.
        self.setMinimumSize(800, 480)
        fit_to_screen(self, 1280, 720)

    def declare(self, commands: Iterable[Command]) -> None:
        shared = [
            Command("present", "", "Present", self.toggle_presenting, "F11", about="Full screen, with large text"),
            Command("escape", "", "Escape", self.escape, "Esc"),
            Command("close", "", "Close", self.close, "Ctrl+W"),
        ]
        self.commands = Actions(self, self.session, [*commands, *shared])

    def button_for(self, name: str, role: str = "") -> QPushButton:
        action = self.commands[name]
        made = button(action.text(), action.trigger, role)
        made.setToolTip(action.toolTip())
        # A click leaves the arrow keys with the picture.
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        action.enabledChanged.connect(made.setEnabled)
        made.setEnabled(action.isEnabled())
        return made

    def refresh(self) -> None:
        """Show the state, the theme and the magnification as they are now."""

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def toggle_presenting(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def escape(self) -> None:
        if self.isFullScreen():
            self.toggle_presenting()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and self.host.is_closed:
            self.close()
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self._magnify()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._magnify()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()

    def _magnify(self) -> None:
        fitting = round(min(self.width() / 1100, self.height() / 620) * 4) / 4
        wanted = max(fitting, 1.25) if self.isFullScreen() else 1.0
        if wanted != self.magnification:
            self.magnification = wanted
            self._page.setStyleSheet(f"* {{ font-size: {round(12 * wanted)}px; }}" if wanted > 1 else "")
            self.refresh()

    def _follow_theme(self) -> None:
        if self.host.theme is not self.session.theme:
            self.session.set_theme(self.host.theme)
