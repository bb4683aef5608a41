"""The base classes of the widgets that show the workspace. Each keeps up with it only while it is visible."""

from functools import partial
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.gui.base.session import Responder, Session
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode, mask_of

T = TypeVar("T")
# Among more rows than this, those of a unit are found in the background.
_ROWS_AT_ONCE = 2**21


class Panel(QWidget):
    """For what is quick to show. `tools` are its controls, which the tabs that hold it put beside themselves."""

    tools: QWidget | None = None

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.workspace = session, session.workspace
        self._refreshed = -1
        session.changed.connect(self.catch_up)

    def refresh(self) -> None:
        """Show the workspace as it is now. This runs on the GUI thread, so it must not grow with the data."""

    def catch_up(self) -> None:
        if self.isVisible() and self._refreshed != self.workspace.version:
            self._refreshed = self.workspace.version
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()


class AnswerPanel(Panel, Generic[T]):
    """For what takes time: `compute` turns a request into an answer in the background, and `present` shows that.

    `shown` is the request and `answer` the answer on show; both are None while a problem is explained instead.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: Request | None = None
        self.answer: T | None = None
        self._responder = Responder(session, type(self).compute, self._deliver)

    @classmethod
    def compute(cls, request: Request) -> T:
        """A pure function that any thread may run. An InputError that it raises goes to `explain`."""
        raise NotImplementedError

    def present(self, answer: T) -> None:
        raise NotImplementedError

    def explain(self, problem: str) -> None:
        """Show why there is nothing to show."""

    def catch_up(self) -> None:
        super().catch_up()
        if self.isVisible():
            self._responder.update()
        else:
            self._responder.let_go()

    @property
    def is_current(self) -> bool:
        """Whether the answer on show is about the active map and data, so that a click on it means something."""
        return bool(self.shown and not self.shown.live and self.shown.state.subject == self.workspace.state.subject)

    def select_rows(self, rows: int | slice | np.ndarray, mode: Mode = "replace", *, narrow: bool = False) -> None:
        if self.is_current and self.shown and (data := self.shown.data):
            before = self.workspace.state.selection or self.shown.selection
            self.workspace.select(before.with_rows(mask_of(rows, len(data.dataset)), mode, narrow=narrow))

    def select_units(self, units: int | np.ndarray, mode: Mode = "replace") -> None:
        if self.is_current and self.shown and (som := self.shown.map):
            before, evaluation = self.workspace.state.selection or self.shown.selection, self.shown.evaluation
            combined = partial(
                before.with_units, mask_of(units, som.units), evaluation.bmu if evaluation else None, mode
            )
            if evaluation and len(evaluation.bmu) > _ROWS_AT_ONCE:
                self.session.ask(lambda _: combined(), self.workspace.select)
            else:
                self.workspace.select(combined())

    def _deliver(self, request: Request, answer: T | InputError) -> None:
        if isinstance(answer, InputError):
            self.shown = self.answer = None
            self.explain(str(answer))
        else:
            self.shown, self.answer = request, answer
            self.present(answer)
