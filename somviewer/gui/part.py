"""The base of every widget that shows the workspace."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.gui.session import Session
from somviewer.workspace.derived import Pending


class Part(QWidget):
    """Redraws itself from the workspace while it is visible.

    `refresh` and `preview` read first and change widgets last. A read may raise `Pending`, which leaves the old
    picture up until the value is there.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.workspace = session, session.workspace
        self._drawn_version = -1
        self._drawn_for: tuple[object, object] | None = None
        self._previewed: tuple[int, int | None] | None = None
        session.changed.connect(self.catch_up)

    def refresh(self) -> None:
        """Show the workspace as it is now."""

    def preview(self) -> None:
        """Show the hovered unit. This runs at every move of the mouse."""

    def explain(self, problem: str) -> None:
        """Show why there is nothing to show."""

    def catch_up(self) -> None:
        if not self.isVisible():
            return
        version, hovered = self.workspace.version, self.workspace.hovered_unit
        with suppress(Pending):
            try:
                if self._drawn_version != version:
                    self.refresh()
                    self._drawn_version, self._drawn_for = version, self._subject()
                if self._previewed != (version, hovered):
                    self.preview()
                    self._previewed = version, hovered
            except InputError as error:
                self.explain(str(error))

    @property
    def is_current(self) -> bool:
        return self._drawn_version == self.workspace.version

    def act(self, action: Callable[[], Any]) -> None:
        """Do what a click asks for, unless it fell on the picture of a map or data set that has just gone."""
        subject = self._drawn_for
        self.session.attempt(lambda: subject == self._subject() and action())

    def _subject(self) -> tuple[object, object]:
        return self.workspace.map, self.workspace.data and self.workspace.data.dataset

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()
