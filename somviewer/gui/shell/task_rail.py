"""The tasks down the left edge, and the page of the chosen one."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QStackedWidget, QToolButton, QWidget

from somviewer.gui.base.controls import STRETCH, column, described, having, row, with_role
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.tasks import TASKS
from somviewer.gui.views.task import TaskPage
from somviewer.workspace.view_options import Pages


class TaskRail(Panel):
    """A task that has nothing to show yet is not offered. `page_made` gives each panel when it is first shown."""

    page_made = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.made: dict[str, TaskPage] = {}
        self.buttons = {name: described(QToolButton(), task.title, task.about) for name, task in TASKS.items()}
        for name, button in self.buttons.items():
            having(button, text=TASKS[name].title, checkable=True, iconSize=QSize(20, 20), fixedWidth=64)
            with_role(button, "task").setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            button.clicked.connect(partial(self.show_task, name))
            button.installEventFilter(self)
        self._stack, self._shown = QStackedWidget(), ""
        self.setLayout(row(column(*self.buttons.values(), STRETCH, spacing=2), self._stack, spacing=4))

    @property
    def current_name(self) -> str:
        """The chosen task, or else the first that has something to show."""
        useful = [name for name, task in TASKS.items() if task.is_useful(self.workspace)] or ["data"]
        return wanted if (wanted := self.workspace.get(Pages).task) in useful else useful[0]

    @property
    def current(self) -> TaskPage:
        return self.page(self.current_name)

    def page(self, name: str) -> TaskPage:
        if name not in self.made:
            self.made[name] = page = TASKS[name].page(self.session)
            for tabs in (page.main, page.side, page.below):
                tabs.page_made.connect(self.page_made)
            self._stack.addWidget(page)
        return self.made[name]

    def prepare(self, names: Sequence[str] = ("data", "map")) -> None:
        """Make what these tasks show first, a piece at a time. All at once, it would be a stall."""

        def pieces() -> Iterator[QWidget]:
            for page in map(self.page, names):
                yield page
                yield from (tabs.current for tabs in (page.main, page.side, page.below))
            yield self.page("map").below.page("training")

        def make_next(rest: Iterator[QWidget]) -> None:
            if (piece := next(rest, None)) is not None:
                piece.ensurePolished()
                QTimer.singleShot(10, self, partial(make_next, rest))

        make_next(pieces())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A task is prepared when the pointer comes to its button. Sooner, it would slow every change of theme."""
        if event.type() == QEvent.Type.Enter:
            self.prepare([name for name, button in self.buttons.items() if button is watched])
        return False

    def show_task(self, name: str, *_: object) -> None:
        self.workspace.set(Pages, task=name)
        self.refresh()

    def catch_up(self) -> None:
        if not (self.isVisible() or self.workspace.is_empty):
            # It is about to be shown, which sets the page in front computing.
            self._stack.setCurrentWidget(self.current)
        super().catch_up()

    def refresh(self) -> None:
        current, theme = self.current_name, self.session.theme
        for name, button in self.buttons.items():
            having(button, visible=bool(TASKS[name].is_useful(self.workspace)), checked=name == current)
            button.setIcon(icon(name, theme.accent if name == current else theme.muted))
        if current != self._shown:
            self._shown = current
            self._stack.setCurrentWidget(self.current)
            self.current.main.current.setFocus()
        self.current.fold(self.window().isFullScreen())
