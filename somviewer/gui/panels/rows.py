"""The table of rows: sortable, searchable, and on the one selection."""

import numpy as np
from PySide6.QtCore import QItemSelectionModel, QModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QLineEdit, QTableView

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.wording import counted
from somviewer.gui.panels.row_model import RowModel
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.views.view import OptionBox
from somviewer.gui.widgets import STRETCH, CompactTable, button, column, described, having, label, mode_of, row
from somviewer.workspace.listing import Scope, listed_rows, sort_order, table_columns
from somviewer.workspace.options import Listing
from somviewer.workspace.selection import Mode, Selection

_FILTERS = (
    ("all", "none"),
    ("topographic", "topographic errors"),
    ("missing", "partly missing"),
    ("unusable", "unusable"),
)
_FIND = (
    "Text in any label, a row number, or conditions such as 'mass > 4000 and island = Dream'. Enter selects the rows."
)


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


class RowsPanel(Part):
    title, about = "Rows", "Every row with its errors. Click a heading, or press Enter in its column, to sort."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = RowModel()
        self.table = _Table(self.model)
        self.table.picked.connect(self._pick)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self._followed: Selection | None = None
        self._measured: tuple[Dataset, Evaluation | None] | None = None
        self._keys: list[str] = []
        self.count = having(label(role="muted"), minimumWidth=1)
        self.show_all = button("Show all", self._widen, "link", "List all rows again. The selection stays.")
        self.search = described(QLineEdit(placeholderText="Find", clearButtonEnabled=True), "Find rows", _FIND)
        self.search.setMinimumWidth(170)
        self.search.textChanged.connect(lambda text: self.workspace.set(Listing, find=text))
        self.search.returnPressed.connect(lambda: self.act(self._select_listed))
        self.filter = OptionBox(session, Listing, "only", "Filter", _FILTERS, letters=12)
        self.tools = row(STRETCH, self.count, self.show_all, self.filter, self.search, spacing=8)
        self.setLayout(column(self.table, margin=1))
        self.setFocusProxy(self.table)

    def refresh(self) -> None:
        if not (data := self.workspace.data):
            raise InputError("No data is open.")
        listing, evaluation = self.workspace.get(Listing), self.workspace.evaluation()
        selection = self.workspace.selection()
        with QSignalBlocker(self.search):
            if self.search.text() != listing.find:
                self.search.setText(listing.find)
        order = self._listed(data.dataset, evaluation, selection)
        if order is not self.model.order:
            self._show_rows(data.dataset, evaluation, order)
        self.model.mark(selection.rows, self.session.theme)
        self.table.viewport().update()
        self.model.arrows = {listing.sort_by: " ▾" if listing.descending else " ▴"}
        self.table.horizontalHeader().viewport().update()
        is_all = len(order) == len(data.dataset)
        self.count.setText("" if is_all else f"{len(order):,} of {counted(len(data.dataset), 'row')}")
        self.show_all.setVisible(not is_all)
        if selection is not self._followed and selection.row is not None and (hit := order == selection.row).any():
            self.table.anchor = int(hit.argmax())
            self.table.setCurrentIndex(self.model.index(self.table.anchor, max(self.table.currentIndex().column(), 0)))
        self._followed = selection

    def explain(self, problem: str) -> None:
        self.model.show_rows(self.model.columns if self.workspace.data else [], np.zeros(0, int), None)
        self.count.setText(problem)
        self.show_all.hide()

    def _listed(self, data: Dataset, evaluation: Evaluation | None, selection: Selection) -> np.ndarray:
        listing, get = self.workspace.get(Listing), self.workspace.derived.get
        order = get(sort_order, data, evaluation, listing.sort_by, listing.descending, keep=2)
        if selection.scope is None and listing.only == "all" and not listing.find:
            return order.rows
        return get(listed_rows, order, listing.only, listing.find, Scope(selection.scope), keep=2)

    def _show_rows(self, data: Dataset, evaluation: Evaluation | None, order: np.ndarray) -> None:
        is_same = self.model.columns and self._measured == (data, evaluation)
        columns = self.model.columns if is_same else table_columns(data, evaluation)
        self._measured, scrolled = (data, evaluation), self.table.horizontalScrollBar().value()
        current = max(self.table.currentIndex().column(), 0)
        widths = {key: self.table.columnWidth(index) for index, key in enumerate(self._keys)}
        self.model.show_rows(columns, order, evaluation)
        self._keys = [each.key for each in columns]
        measure = self.fontMetrics().horizontalAdvance
        for index, each in enumerate(columns[:60]):
            if is_same:
                self.table.setColumnWidth(index, widths[each.key])
                continue
            width = max(
                measure(each.title) + 24, measure(each.text(0)) + 26, measure(each.text(len(data) - 1)) + 26, 56
            )
            self.table.setColumnWidth(index, max(widths.get(each.key, 0), min(width, 200)))
        self.table.horizontalScrollBar().setValue(scrolled)
        self.table.scrollToTop()
        self.table.selectionModel().setCurrentIndex(
            self.model.index(0, current), QItemSelectionModel.SelectionFlag.NoUpdate
        )

    def _pick(self, first: int, last: int, mode: Mode) -> None:
        rows = self.model.order[first : last + 1]
        self.act(lambda: self.workspace.select_rows(rows, mode))

    def _select_listed(self) -> None:
        if data := self.workspace.data:
            rows = self._listed(data.dataset, self.workspace.evaluation(), self.workspace.selection())
            self.workspace.select_rows(rows)

    def _sort(self, section: int) -> None:
        listing, key = self.workspace.get(Listing), self._keys[section]
        descending = not listing.descending if key == listing.sort_by else key.startswith("measure:")
        self.workspace.set(Listing, sort_by=key, descending=descending)

    def _widen(self) -> None:
        self.workspace.set(Listing, only="all", find="")
        if (now := self.workspace.state.selection) and now.scope is not None:
            self.workspace.select(Selection(now.rows, now.units, now.row))
