"""A task: one page of the window, with the commands and examples that belong to it. It knows only the session."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Session
from somviewer.gui.views.view import View
from somviewer.gui.widgets.tabs import Tabs
from somviewer.workspace.workspace import Workspace

# A panel folds by itself if it would leave the view less than this many pixels.
_LEAST_ROOM = {"side": 560, "lower": 300}


@dataclass(frozen=True)
class Example:
    """A tile on the first screen."""

    icon: str
    title: str
    about: str
    start: Callable[[], Any]


class TaskPage(QSplitter):
    """The `main` tabs over the `lower` ones, with the `side` ones beside. `sizes` are for side and lower.

    A size below 1 is a share of the page. One in pixels grows in a large window. Both hold until the user drags.
    """

    def __init__(self, main: Tabs, side: Tabs, lower: Tabs, sizes: tuple[float, float] = (236, 124)) -> None:
        super().__init__()
        self.main, self.side, self.below, self._is_presenting = main, side, lower, False
        self._insisted = ""
        self._stack = QSplitter(Qt.Orientation.Vertical)
        self._usual = {self: sizes[0], self._stack: sizes[1]}
        for splitter, view, panel, size in ((self._stack, main, lower, sizes[1]), (self, self._stack, side, sizes[0])):
            splitter.addWidget(view)
            splitter.addWidget(panel)
            splitter.setHandleWidth(5)
            splitter.setChildrenCollapsible(False)
            splitter.setStretchFactor(0, 1)
            splitter.setSizes([400, round(size)])
            splitter.splitterMoved.connect(lambda *_, moved=splitter: self._usual.pop(moved, None))

    @staticmethod
    def is_wanted(panel: str) -> bool:
        """Whether the user has left the "side" or the "lower" panel open."""
        return not QSettings().value(f"folded/{panel}", False, bool)

    def set_wanted(self, panel: str, wanted: bool) -> None:
        QSettings().setValue(f"folded/{panel}", not wanted)
        # A panel that the user asks for shows even where it would fold by itself.
        self._insisted = panel
        self.fold()

    def fold(self, is_presenting: bool | None = None) -> None:
        """Show the panels that are wanted and for which there is room."""
        self._is_presenting = self._is_presenting if is_presenting is None else is_presenting
        for name, panel, room in (("side", self.side, self.width() - 244), ("lower", self.below, self.height() - 128)):
            panel.setVisible(
                self.is_wanted(name)
                and (room >= _LEAST_ROOM[name] or name == self._insisted)
                and not self._is_presenting
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for splitter, size in self._usual.items():
            room, small, growth = (self.width(), 1210, 1 / 1500) if splitter is self else (self.height(), 650, 1 / 500)
            own = round(size * room if size < 1 else size * (1 + growth * max(room - small, 0)))
            splitter.setSizes([max(room - own - splitter.handleWidth(), 1), own])
        self.fold()


@dataclass(frozen=True)
class Task:
    """`page` is made when the task is first shown, and the task is offered only while it `is_useful`.

    `views` can be drawn as figures. `attach` starts what the task keeps running, and gives its commands and examples.
    """

    name: str
    title: str
    about: str
    page: Callable[[Session], TaskPage]
    is_useful: Callable[[Workspace], object]
    views: Sequence[type[View[Any]]] = ()
    attach: Callable[[Session], Sequence[Command | Example]] = lambda _: ()
