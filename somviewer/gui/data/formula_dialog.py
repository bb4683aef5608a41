"""Adding a column that is calculated from others, or changing its formula."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.formulas import FORMULA_HELP
from somviewer.core.data.expressions.syntax import spelled
from somviewer.core.errors import InputError
from somviewer.core.wording import counted, number, span
from somviewer.gui.base.controls import combo, label, with_role
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import Dialog, DialogWork, form
from somviewer.workspace.data.column_edits import replace_table

_MOST_LISTED = 2000


class FormulaDialog(Dialog):
    """It tries the formula as it is typed, and stays open with the reason if that cannot be calculated."""

    def __init__(self, session: Session, edited: Column | None = None) -> None:
        self._session, self._edited = session, edited
        self.name = QLineEdit(
            edited.name if edited else "", placeholderText="The formula itself", readOnly=bool(edited)
        )
        self.formula = QLineEdit(edited.formula if edited else "", placeholderText="gdp / pop")
        columns = session.workspace.data.columns[:_MOST_LISTED] if session.workspace.data else []
        self.inserter = combo("Insert a column", [("", "Insert a column…"), *((c.name, c.name) for c in columns)])
        self.outcome = label(wrap=True)
        self.outcome.setMinimumHeight(2 * self.outcome.fontMetrics().height())
        fields = form({"Formula": self.formula, "": self.inserter, "Name": self.name})
        content = [fields, self.outcome, label(f"For example:\n{FORMULA_HELP}", "muted", wrap=True)]
        title, answer = ("Change the formula", "Change") if edited else ("Add a calculated column", "Add")
        super().__init__(session.window, title, content, {answer: lambda: None})  # type: ignore[arg-type]
        self.setMinimumWidth(480)
        # In the list of columns, each letter of a typed name would insert one.
        self.setTabOrder(self.formula, self.name)
        self._work = DialogWork(self, session)
        self._pause = QTimer(self, singleShot=True, interval=250)
        self._pause.timeout.connect(lambda: self._calculate(keep=False))
        for line in (self.name, self.formula):
            line.textChanged.connect(lambda: self._pause.start())
        self.inserter.activated.connect(self._insert)
        self.finished.connect(self._pause.stop)
        self.formula.setFocus()

    def _answer(self, action: Callable[[], Any]) -> None:
        self._calculate(keep=True)

    def _insert(self) -> None:
        if name := self.inserter.currentData():
            self.formula.insert(spelled(name))
        self.inserter.setCurrentIndex(0)
        self.formula.setFocus()

    def _calculate(self, *, keep: bool) -> None:
        self._pause.stop()
        self._work.abandon()
        formula, entry = self.formula.text().strip(), self._session.workspace.data
        name = self.name.text().strip() or formula
        if not (formula and entry):
            self._say("Type a formula." * keep, "broken")
            return
        if not self._edited and any(column.name == name for column in entry.columns):
            self._say(f"The data has a column '{name}' already. Give the calculated one another name.", "broken")
            return

        def work() -> tuple[Dataset, str]:
            table = entry.dataset.with_column(name, formula)
            return table, _summary(table.column(name).array())

        def done(result: tuple[Dataset, str]) -> None:
            self._say(result[1], "")
            if keep:
                self.accept()
                action = "change of formula" if self._edited else "adding a column"
                replace_table(self._session.workspace, action, entry.dataset, result[0])

        def refused(error: InputError) -> None:
            self._say(str(error), "broken" if keep else "muted")

        self._work.start(work, done, "Calculating", refused=refused, quiet=not keep)

    def _say(self, text: str, role: str) -> None:
        with_role(self.outcome, role).setText(text)


def _summary(values: np.ndarray) -> str:
    first = ", ".join(number(value) for value in values[:4].tolist())
    gaps = int(np.count_nonzero(np.isnan(values)))
    lacking = f" No result in {counted(gaps, 'row')}." if gaps else ""
    return f"From {span(np.nanmin(values), np.nanmax(values))}. First rows: {first}.{lacking}"
