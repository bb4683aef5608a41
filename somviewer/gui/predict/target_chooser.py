"""The columns that could be predicted. One click gets from here to predictions and scores."""

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from somviewer.core.errors import InputError
from somviewer.core.prediction.supervision import takes_part
from somviewer.gui.base.controls import column, having, label, tip
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.predict.learning_runs import start_learning
from somviewer.workspace.predict.assessment import Predicting
from somviewer.workspace.predict.target_edits import offered_columns, teaching_table
from somviewer.workspace.request import Request

# The name of the table to learn from, and for each column its name, what it holds and what a click does.
Offers = tuple[str, list[tuple[str, str, str]]]


class TargetChooser(AnswerPanel[Offers]):
    name, title, about = "columns", "Columns", "Choose a column to predict."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.note = label(role="muted", wrap=True)
        self.list = having(QTreeWidget(), rootIsDecorated=False, uniformRowHeights=True, accessibleName="Columns")
        self.list.setHeaderLabels(["Column", "Holds", "A click"])
        self.list.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.list.header().setStretchLastSection(False)
        for index, mode in enumerate(("Interactive", "Stretch", "ResizeToContents")):
            self.list.header().setSectionResizeMode(index, getattr(QHeaderView.ResizeMode, mode))
        self.list.setColumnWidth(0, 190)
        self.list.clicked.connect(self._choose)
        self.list.activated.connect(self._choose)
        self.setLayout(column(label("Which column should be predicted?", "title"), self.note, self.list, margin=12))
        self.setFocusProxy(self.list)
        self._lines: list[tuple[str, str, str]] = []

    @classmethod
    def compute(cls, request: Request) -> Offers:
        request = request.settled
        if not (table := teaching_table(request)):
            raise InputError("Open a table that has the column for some of its rows.")
        som = request.map if request.evaluation else None

        def step(name: str) -> str:
            if not som:
                return "trains a map"
            if name in som.targets:
                return "shows its predictions"
            return "trains a map without it" if takes_part(som, name) else "teaches this map"

        if not (offered := request.memo(offered_columns, table, keep=2)):
            raise InputError(f"No column of {table.name} holds numbers that differ, or classes that repeat.")
        return table.name, [(each.name, each.holds, step(each.name)) for each in offered]

    def present(self, answer: Offers) -> None:
        table, lines = answer
        self.note.setText(
            f"It is learned from the rows of '{table}' that have it. It never helps to place a row on the map, so new "
            "rows need not have it."
        )
        self._show(lines)

    def explain(self, problem: str) -> None:
        self.note.setText(problem)
        self._show([])

    def _show(self, lines: list[tuple[str, str, str]]) -> None:
        if lines == self._lines:
            return
        self._lines = lines
        self.list.clear()
        for line in lines:
            item = QTreeWidgetItem(self.list, [" ".join(text.split()) + "  " for text in line])
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 12))
            item.setToolTip(0, tip(line[0]))
            item.setToolTip(1, tip(line[1]))
            bold = item.font(0)
            bold.setBold(True)
            item.setFont(0, bold)

    def _choose(self, index: QModelIndex) -> None:
        name, som = self._lines[index.row()][0], self.workspace.map
        if som and name in som.targets:
            self.workspace.set(Predicting, target=name, view="prediction")
        elif not self.workspace.live:
            start_learning(self.session, name)
