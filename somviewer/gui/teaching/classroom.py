"""What the teaching windows share: jobs of their own, the main window's theme and lifetime, and presentation mode."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QCloseEvent, QColor, QDragEnterEvent, QDropEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QLayout, QMainWindow, QMenu, QPushButton, QWidget

from somviewer.formats.files import require_output
from somviewer.gui.base.command import Actions, Command
from somviewer.gui.base.controls import button, column, described, fit_to_screen, frame, having, literal
from somviewer.gui.base.presenting import magnification, magnify
from somviewer.gui.base.session import Session
from somviewer.gui.files.figures import FIGURE_FORMATS, Figure
from somviewer.gui.rendering.styles import Drawing
from somviewer.gui.widgets.asking import ask_to_save
from somviewer.gui.widgets.banner import Banner
from somviewer.gui.widgets.status import StatusLine
from somviewer.workspace.themes import Theme

_FIGURE_DPI = 300


def figure_of(title: str, box: QRectF, draw: Drawing, theme: Theme) -> Figure:
    """What `draw` puts into `box`, on the theme's background."""

    def moved(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-box.topLeft())
        painter.fillRect(box.adjusted(0, 0, 1, 1), QColor(theme.surface))
        draw(painter)

    return Figure(moved, box.size().toSize(), title)


class Classroom(QMainWindow):
    """A window of its own, so that it can go on a projector. It has its own `session`; `host` is the main one."""

    def __init__(self, main: QWidget, host: Session, title: str) -> None:
        super().__init__()
        self.setWindowTitle(f"{title} - somviewer")
        self.setAcceptDrops(True)
        self.setWindowIcon(main.windowIcon())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.host, self.session = host, Session(self, host.theme)
        self.failure, self.status = Banner("failure", can_close=True), StatusLine(self.session)
        self.setStatusBar(self.status)
        self.session.failed.connect(self.failure.say)
        host.changed.connect(self._follow_theme)
        main.installEventFilter(self)

    @property
    def magnification(self) -> float:
        return magnification(self)

    def furnish(self, content: QLayout) -> None:
        whole = column(self.failure, content, margin=6)
        whole.setContentsMargins(6, 6, 6, 0)
        whole.setStretch(1, 1)
        self.setCentralWidget(frame(whole))
        self.session.changed.connect(self.refresh)
        # Left to the layout, the least size could exceed a small screen, and Qt would then leave full screen.
        self.setMinimumSize(760, 440)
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

    def export_button(self, fill: Callable[[QMenu], None]) -> QPushButton:
        """A button whose menu is filled anew each time that it opens."""
        made, menu = described(QPushButton("Export", autoDefault=False), "Export"), QMenu(self)
        menu.aboutToShow.connect(menu.clear)
        menu.aboutToShow.connect(lambda: fill(menu))
        return having(made, menu=menu, focusPolicy=Qt.FocusPolicy.TabFocus)

    def offer_figures(self, menu: QMenu, figures: Mapping[str, Figure]) -> None:
        def ask(figure: Figure) -> None:
            save = partial(self.write_figure, figure)
            ask_to_save(self, "Export as PNG, SVG or PDF", FIGURE_FORMATS, figure.title.lower(), save)

        for title, figure in figures.items():
            menu.addAction(f"{literal(title)}…", partial(ask, figure))

    def write_figure(self, figure: Figure, path: Path) -> None:
        self.write(path, lambda: figure.write(path, _FIGURE_DPI))

    def write(self, path: Path, write: Callable[[], None]) -> None:
        def work(_: object) -> None:
            require_output(path)
            write()

        self.session.run(
            f"Writing {path.name}", work, lambda _: self.session.noticed.emit(f"Saved {path.name}."), essential=True
        )

    def open(self, path: Path) -> None:
        """Show a file that was chosen or dropped."""
        raise NotImplementedError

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

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self._magnify()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._magnify()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()

    def _magnify(self) -> None:
        if magnify(self):
            self.refresh()

    def _follow_theme(self) -> None:
        if self.host.theme is not self.session.theme:
            self.session.set_theme(self.host.theme)
