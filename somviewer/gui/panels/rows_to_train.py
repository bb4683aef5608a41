"""Choosing the rows to train on: by a condition, by the selection, or by leaving some out."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit

from somviewer.core.data.expressions.conditions import CONDITION_HELP
from somviewer.core.errors import InputError
from somviewer.gui.base.command import Command
from somviewer.gui.base.controls import STRETCH, button, column, described, having, label, row, with_role
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.panels.training_run import start_training
from somviewer.workspace.request import Request
from somviewer.workspace.row_choice import chosen_mask, set_training_rows
from somviewer.workspace.selection import mask_of

_HELP = f"Only rows that meet this condition shape the next map. The others are mapped as unseen.\n\n{CONDITION_HELP}"


class RowsToTrain(AnswerPanel[tuple[np.ndarray, int]]):
    """A box for a condition, with how many rows are chosen. It takes one line, or two if it `is_narrow`."""

    def __init__(self, session: Session, *, is_narrow: bool = False) -> None:
        super().__init__(session)
        self.condition = described(QLineEdit(), "Rows to train on", _HELP)
        # Each key counts at once, so that Train can never pass over what has been typed.
        self.condition.textEdited.connect(partial(set_training_rows, self.workspace, is_typing=True))
        self.count, self.problem = label(role="muted"), having(label(role="broken", wrap=True), visible=False)
        self.list_them = button("Select", self._select, "link", "Select and list the rows to train on.")
        self.all = button("Use all", partial(set_training_rows, self.workspace, None), "link", "Train on all rows.")
        self.explain("")
        box, outcome = (label("Train on"), self.condition), (self.count, self.list_them, self.all)
        lines = [row(*box), row(*outcome, STRETCH)] if is_narrow else [row(*box, *outcome)]
        self.setLayout(column(*lines, self.problem, spacing=2))
        self._examples = "all rows" if is_narrow else "all rows, or type a condition such as year >= 2000"

    def refresh(self) -> None:
        rows = self.workspace.data.training_rows if self.workspace.data else None
        if self.condition.text().strip() != (text := rows if isinstance(rows, str) else "").strip():
            with QSignalBlocker(self.condition):
                self.condition.setText(text)
        self.condition.setPlaceholderText("picked rows" if isinstance(rows, np.ndarray) else self._examples)
        self.all.setVisible(rows is not None)

    @classmethod
    def compute(cls, request: Request) -> tuple[np.ndarray, int]:
        if not (data := request.data):
            raise InputError("")
        mask = request.memo(chosen_mask, data, keep=1)
        return mask, int(np.count_nonzero(mask))

    def present(self, answer: tuple[np.ndarray, int]) -> None:
        mask, count = answer
        is_chosen = bool(self.workspace.data and self.workspace.data.training_rows is not None)
        having(self.count, text=f"{count:,} of {len(mask):,}", visible=is_chosen)
        with_role(self.count, "strong" if count >= 2 else "broken")
        self.list_them.setVisible(is_chosen and count > 0)
        self.problem.hide()

    def explain(self, problem: str) -> None:
        having(self.problem, text=problem[:300], visible=bool(problem))
        self.count.hide()
        self.list_them.hide()

    def _select(self) -> None:
        if self.answer:
            self.select_rows(self.answer[0], narrow=True)


def train_without(session: Session, rows: Callable[[Request], np.ndarray | None]) -> None:
    """Leave out these rows too, given as indices or a mask, and train."""

    def remaining(request: Request) -> np.ndarray | None:
        if not request.data or (dropped := rows(request)) is None:
            raise InputError("Select the rows to leave out first.")
        return chosen_mask(request.data) & ~mask_of(dropped, len(request.data.dataset))

    session.ask(remaining, partial(train_on, session))


def train_on(session: Session, rows: np.ndarray | None) -> None:
    """Make a mask of rows, or all, the ones to train on from now on, and train."""
    set_training_rows(session.workspace, rows)
    start_training(session)


def row_commands(session: Session) -> list[Command]:
    workspace = session.workspace

    def selected() -> np.ndarray | None:
        return workspace.state.selection.rows if workspace.state.selection else None

    def has_several() -> bool:
        return bool(workspace.state.selection and workspace.state.selection.count > 1 and not workspace.live)

    def has_any() -> bool:
        is_automatic = workspace.state.selection is None and workspace.map and workspace.data
        return bool((is_automatic or selected() is not None) and not workspace.live)

    return [
        Command("train_selected", "Map", "Train on the &selected rows", lambda: train_on(session, selected()), "",
                has_several, about="Train a new map on only the selected rows. The others are mapped as unseen."),
        Command("train_without", "Map", "Train &without the selected rows",
                partial(train_without, session, lambda request: request.selection.rows), "", has_any,
                about="Leave the selected rows out, beside any that are left out already, and train a new map."),
        Command("train_all", "Map", "Train on &all rows", partial(train_on, session, None), "",
                lambda: workspace.data and workspace.data.training_rows is not None),
    ]  # fmt: skip
