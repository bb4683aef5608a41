"""The table of rows: sortable, searchable, and on the one selection."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QTableView

from somviewer.core.data.expressions.conditions import CONDITION_HELP
from somviewer.core.errors import InputError
from somviewer.core.wording import counted
from somviewer.gui.base.controls import (
    CompactTable,
    button,
    column,
    described,
    frame,
    having,
    label,
    mode_of,
    row,
    with_role,
)
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.panels.row_model import RowModel
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.listing import TableColumn, listed_rows, sort_order, table_columns
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode, Selection
from somviewer.workspace.view_options import Listing

_FILTERS = (
    ("all", "none"),
    ("topographic", "topographic errors"),
    ("missing", "partly missing"),
    ("unusable", "unusable"),
    ("unseen", "unseen in training"),
)
_FIND = f"Text in any label, a row number, or a condition. Enter selects the rows.\n\n{CONDITION_HELP}"
_SIZED_COLUMNS = 150


class _Table(CompactTable):
    """Qt's own selection is off, since it takes seconds to hold a million scattered rows."""

    picked = Signal(int, int, str)  # the first and last line, and the selection mode

    def __init__(self, model: RowModel) -> None:
        super().__init__("Rows")
        self.anchor = 0
        self.setModel(model)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._pick(self.indexAt(event.position().toPoint()), event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.currentIndex().row()
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.picked.emit(0, self.model().rowCount() - 1, "replace")
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.horizontalHeader().sectionClicked.emit(self.currentIndex().column())
        elif not event.text():
            super().keyPressEvent(event)
            if self.currentIndex().row() != before:
                self._pick(self.currentIndex(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier)

    def _pick(self, index: QModelIndex, modifiers: Qt.KeyboardModifier) -> None:
        if not index.isValid():
            return
        if (mode := mode_of(modifiers)) == "add":
            self.picked.emit(*sorted((self.anchor, index.row())), "replace")
        else:
            self.anchor = index.row()
            self.picked.emit(self.anchor, self.anchor, mode)


@dataclass(frozen=True, eq=False)
class RowList:
    """`order` gives the row on each line. `line` is that of the selected row, and `broken` marks topographic errors."""

    columns: list[TableColumn]
    order: np.ndarray
    line: int | None
    broken: np.ndarray | None


class RowsPanel(AnswerPanel[RowList]):
    name, title, about = (
        "rows",
        "Rows",
        "Every row with its errors. Click a heading, or press Enter in its column, to sort.",
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = RowModel()
        self.table = _Table(self.model)
        self.table.picked.connect(self._pick)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self._followed: Selection | None = None
        self._keys: list[str] = []
        self.count = having(label(role="muted"), minimumWidth=1)
        self.show_all = button("Show all", self._widen, "link", "List all rows again. The selection stays.")
        self.search = described(QLineEdit(placeholderText="Find", clearButtonEnabled=True), "Find rows", _FIND)
        self.search.setMinimumWidth(170)
        self.search.textChanged.connect(lambda text: self.workspace.set(Listing, find=text))
        self.search.returnPressed.connect(
            lambda: session.ask(self.compute, lambda found: self.workspace.select_rows(found.order))
        )
        scrolled = QTimer(self, singleShot=True, interval=150)
        scrolled.timeout.connect(self._fit_numbers)
        for bar in (self.table.verticalScrollBar(), self.table.horizontalScrollBar()):
            bar.valueChanged.connect(lambda _: scrolled.start())
        self.filter = OptionBox(session, Listing, "only", "Filter", _FILTERS, letters=12)
        self.tools = frame(row(self.count, self.show_all, self.filter, self.search, spacing=8))
        self.problem = having(label(wrap=True), alignment=Qt.AlignmentFlag.AlignCenter, margin=8, visible=False)
        self.setLayout(column(self.table, self.problem, margin=1))
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        if self.search.text() != (wanted := self.workspace.get(Listing).find):
            self.search.setText(wanted)

    @classmethod
    def compute(cls, request: Request) -> RowList:
        request = request.settled
        if not (data := request.data):
            raise InputError("No data is open. Open a table to see where its rows lie on the map.")
        listing, evaluation, selection = request.get(Listing), request.evaluation, request.selection
        order = request.memo(sort_order, data.dataset, evaluation, listing.sort_by, listing.descending, keep=2)
        rows = order.rows
        if selection.scope is not None or listing.only != "all" or listing.find:
            rows = request.memo(listed_rows, order, listing.only, listing.find, selection.scope, keep=2)
        line = int(hit.argmax()) if selection.row is not None and (hit := rows == selection.row).any() else None
        columns = request.memo(table_columns, data.dataset, evaluation, keep=2)
        return RowList(columns, rows, line, evaluation.is_topographic_error if evaluation else None)

    def present(self, answer: RowList) -> None:
        assert self.shown and self.shown.data
        data = self.shown.data
        listing, selection, order = self.shown.get(Listing), self.shown.settled.selection, answer.order
        if order is not self.model.order or answer.columns is not self.model.columns:
            self._show_rows(answer)
        self.model.mark(selection.rows, self.session.theme)
        self.table.viewport().update()
        self.model.arrows = {listing.sort_by: " ▾" if listing.descending else " ▴"}
        self.table.horizontalHeader().viewport().update()
        is_all = len(order) == len(data.dataset)
        self.count.setText("" if is_all else f"{len(order):,} of {counted(len(data.dataset), 'row')}")
        self.show_all.setVisible(not is_all)
        self._say("" if len(order) else "No row matches.", "muted")
        if selection is not self._followed and answer.line is not None:
            self.table.anchor = answer.line
            self.table.setCurrentIndex(self.model.index(self.table.anchor, max(self.table.currentIndex().column(), 0)))
        self._followed = selection

    def explain(self, problem: str) -> None:
        self.model.show_rows(self.model.columns if problem and self.workspace.data else [], np.zeros(0, int), None)
        self.count.clear()
        self.show_all.setVisible(bool(self.search.text()))
        self._say(problem, "broken" if self.workspace.data else "muted")

    def _say(self, text: str, role: str) -> None:
        """In the table's place, where there is room for a whole sentence."""
        having(with_role(self.problem, role), text=text[:400], visible=bool(text))
        self.table.setVisible(not text)

    def _show_rows(self, answer: RowList) -> None:
        is_same, scrolled = answer.columns is self.model.columns, self.table.horizontalScrollBar().value()
        current = max(self.table.currentIndex().column(), 0)
        widths = {key: self.table.columnWidth(index) for index, key in enumerate(self._keys[:_SIZED_COLUMNS])}
        self.model.show_rows(answer.columns, answer.order, answer.broken)
        self._keys = [each.key for each in answer.columns]
        measure, first = self.fontMetrics().horizontalAdvance, answer.order[:3].tolist()
        for index, each in enumerate(answer.columns[:_SIZED_COLUMNS]):
            texts = [] if is_same else [f"{each.title} ", each.longest, *map(each.text, first)]
            width = min(max((measure(text[:60]) + 24 for text in texts), default=0), 320)
            self.table.setColumnWidth(index, max(widths.get(each.key, 0), width))
        self.table.horizontalScrollBar().setValue(scrolled)
        self.table.scrollToTop()
        self.table.selectionModel().setCurrentIndex(
            self.model.index(0, current), QItemSelectionModel.SelectionFlag.NoUpdate
        )
        self._fit_numbers()

    def _fit_numbers(self) -> None:
        """Widen the columns of numbers in view for the rows in view, since half a number says nothing."""
        table, measure = self.table, self.fontMetrics().horizontalAdvance
        top, left = max(table.rowAt(0), 0), max(table.columnAt(0), 0)
        rows = self.model.order[top : top + 1 + table.height() // table.verticalHeader().defaultSectionSize()].tolist()
        for index, each in enumerate(self.model.columns[left : left + table.width() // 50], left):
            if each.is_number and rows:
                needed = min(measure(max(map(each.text, rows), key=len)) + 16, 320)
                table.setColumnWidth(index, max(table.columnWidth(index), needed))

    def _pick(self, first: int, last: int, mode: Mode) -> None:
        self.select_rows(self.model.order[first : last + 1], mode)

    def _sort(self, section: int) -> None:
        listing, key = self.workspace.get(Listing), self._keys[section]
        descending = not listing.descending if key == listing.sort_by else key.startswith("measure:")
        self.workspace.set(Listing, sort_by=key, descending=descending)

    def _widen(self) -> None:
        self.workspace.set(Listing, only="all", find="")
        if (now := self.workspace.state.selection) and now.scope is not None:
            self.workspace.select(Selection(now.rows, now.units, now.row))
