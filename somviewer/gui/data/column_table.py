"""The table of the data's columns. A change in one of several selected lines applies to them all."""

from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt
from PySide6.QtGui import QCursor, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QMenu

from somviewer.core.data.columns import ROLES, Column
from somviewer.core.settings import TRANSFORMS
from somviewer.gui.base.controls import CompactTable, having, tip
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.session import Session
from somviewer.gui.data import column_actions
from somviewer.gui.data.column_model import (
    AFTER,
    BEFORE,
    CODES,
    FIELDS,
    GAPS,
    NAME,
    ROLE,
    TRANSFORM,
    WEIGHT,
    ColumnModel,
)
from somviewer.gui.data.column_painter import LINE_HEIGHT, ColumnPainter
from somviewer.gui.panels.row_model import Index
from somviewer.workspace.data.overview import Field

_Select = QItemSelectionModel.SelectionFlag
_TRANSFORM_HELP = {
    "auto": "A logarithm for a long tail, a limit on wild values, and one weight for all of a column's categories.",
    "none": "The column is only scaled.",
    "log": "For amounts that span several orders of size. It also takes zeros and negatives.",
    "sqrt": "Milder than a logarithm. For counts.",
    "rank": "Only the order of the values counts.",
    "clip": "The lowest and highest 1% count as the nearest of the rest, and do not show as errors.",
}
# Each section's least width, and its share of the room that is left once the names have theirs.
_WIDTHS = {
    ROLE: (74, 0.06), BEFORE: (74, 0.24), TRANSFORM: (92, 0.1), AFTER: (74, 0.24), WEIGHT: (50, 0.04), GAPS: (44, 0.08),
    CODES: (56, 0.08),
}  # fmt: skip
_NAME_WIDTH = 180


class _Position(NamedTuple):
    """Where the user is in a table of so many `columns`. `selected`, `current` and `top` are indices of those."""

    table: str
    columns: int
    selected: set[int]
    current: int
    section: int
    top: int
    is_at_end: bool


class ColumnTable(CompactTable):
    def __init__(self, session: Session) -> None:
        super().__init__("Columns")
        self._session, self.columns = session, ColumnModel()
        self.setModel(self.columns)
        self.painter = ColumnPainter(self, self.columns, session)
        having(self, itemDelegate=self.painter, mouseTracking=True)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QAbstractItemView.EditTrigger.EditKeyPressed)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().setDefaultSectionSize(LINE_HEIGHT)
        self._remark_rows: list[int] = []
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        having(self.horizontalHeader(), sectionResizeMode=QHeaderView.ResizeMode.Fixed, sectionsClickable=False)
        # The header would ask every line whether it is selected, each time that it is painted.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.columns, self))
        self.menus = {ROLE: self._menu("role", {role: role.capitalize() for role in ROLES})}
        self.menus[TRANSFORM] = self._menu("transform", TRANSFORMS, _TRANSFORM_HELP)
        self.context_menu = QMenu(self)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_all)
        self.clicked.connect(self._click)
        self.activated.connect(self._activate)
        self.columns.edited.connect(self._take_edit)
        self._kept: _Position | None = None
        self._pressed = QPoint()
        self.columns.modelAboutToBeReset.connect(self._remember)
        self.columns.modelReset.connect(self._restore)

    def selected_columns(self) -> list[Column]:
        return [self.columns.column_at(row) for row in self._selected_rows()]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_sections()
        if event.size().width() != event.oldSize().width():
            self._fit_remarks()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and self.model():
            self._fit_sections()
            self._fit_remarks()

    def _fit_sections(self) -> None:
        scale = magnification(self)
        room, header = self.viewport().width() / scale, self.horizontalHeader()
        spare = max(room - _NAME_WIDTH - sum(least for least, _ in _WIDTHS.values()), 0)
        widths = {section: least + int(share * spare) for section, (least, share) in _WIDTHS.items()}
        for section, width in (widths | {NAME: max(room - sum(widths.values()), 80)}).items():
            header.resizeSection(section, int(scale * width))

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> QItemSelectionModel.SelectionFlag:
        """A plain click on a control of a selected line keeps the selection."""
        is_click = isinstance(event, QMouseEvent) and not event.modifiers() and event.type() != QEvent.Type.MouseMove
        if is_click and index.column() in FIELDS and self.selectionModel().isSelected(index):
            return _Select.NoUpdate
        return super().selectionCommand(index, event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        # A remark's link shows the focus, whichever of the line's cells has it.
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mouseReleaseEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Only a name takes one. Elsewhere the first click has acted, and the lines may have moved since."""
        index = self.indexAt(event.position().toPoint())
        if index.column() == NAME and self.columns.can_change(index) and event.position().x() > 22:
            self.edit(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        index = self.indexAt(point := event.position().toPoint())
        is_control = self._is_on_link(point) or (index.column() in FIELDS and self.columns.can_change(index))
        self.viewport().setCursor(QCursor(Qt.CursorShape.PointingHandCursor) if is_control else QCursor())

    def _menu(self, field: Field, titles: dict[Any, str], about: dict[str, str] | None = None) -> QMenu:
        menu = QMenu(field.capitalize(), self, toolTipsVisible=bool(about))
        for value, title in titles.items():
            having(menu.addAction(title), data=value, checkable=True, toolTip=tip((about or {}).get(value, "")))
        menu.triggered.connect(lambda action: self._change_selected(field, action.data()))
        menu.aboutToShow.connect(partial(self._tick, menu, field))
        return menu

    def _tick(self, menu: QMenu, field: Field) -> None:
        columns, entry = self.selected_columns(), self.columns.entry
        transforms = entry.transforms if entry else {}
        values = {column.role if field == "role" else transforms.get(column.name, "auto") for column in columns}
        takes_all = field == "role" or any(column.kind == "number" for column in columns)
        for action in menu.actions():
            having(action, checked=values == {action.data()}, enabled=takes_all or action.data() in ("auto", "none"))

    def _change_selected(self, field: Field, value: Any) -> None:
        if columns := self.selected_columns():
            column_actions.change(self._session, columns, field, value)

    def _is_on_link(self, point: QPoint) -> bool:
        remark = self.columns.lines[row].remark if (row := self.rowAt(point.y())) >= 0 else None
        return remark is not None and self.painter.remark_areas(row, remark)[1].contains(point / magnification(self))

    def _click(self, index: QModelIndex) -> None:
        is_remark = self.columns.lines[index.row()].remark
        if (
            self._is_on_link(self._pressed)
            if is_remark
            else index.column() != NAME and self.selectionModel().isSelected(index)
        ):
            self._activate(index)

    def _activate(self, index: QModelIndex) -> None:
        if remark := self.columns.lines[index.row()].remark:
            column_actions.change(self._session, [self.columns.column_at(index.row())], remark.field, remark.value)
        elif self.columns.can_change(index) and self.state() != QAbstractItemView.State.EditingState:
            if not self.selectionModel().isSelected(index):
                self.selectionModel().select(index, _Select.ClearAndSelect | _Select.Rows)
            if menu := self.menus.get(index.column()):
                menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))
            else:
                self._edit(index)

    def _edit(self, index: QModelIndex) -> None:
        self.selectionModel().setCurrentIndex(index, _Select.NoUpdate)
        self.edit(index)

    def _take_edit(self, column: Column, section: int, value: Any) -> None:
        entry = self._session.workspace.data
        if not (entry and self.columns.entry and entry.name == self.columns.entry.name):
            return
        selected = self.selected_columns()
        columns = selected if column in selected else [column]
        if section == NAME:
            column_actions.rename(self._session, column, value)
        elif section == ROLE:
            column_actions.change(self._session, columns, "role", "feature" if value else "label")
        else:
            column_actions.change(self._session, columns, FIELDS[section], value)

    def _offer_all(self, place: QPoint) -> None:
        if not (rows := self._selected_rows()):
            return
        row = self.currentIndex().row() if self.currentIndex().row() in rows else rows[0]
        menu, column = self.context_menu, self.columns.column_at(row)
        menu.clear()
        menu.addMenu(self.menus[ROLE])
        menu.addMenu(self.menus[TRANSFORM]).setEnabled(any(each.role == "feature" for each in self.selected_columns()))
        for section, title in ((WEIGHT, "Weight"), (CODES, "No-data codes"), (NAME, "Rename")):
            index = self.columns.index(row, section)
            menu.addAction(title, partial(self._edit, index)).setEnabled(self.columns.can_change(index))
        menu.addAction("Find no-data codes", partial(self._change_selected, "codes", None))
        if column.formula:
            menu.addSeparator()
            menu.addAction(
                "Change the formula…", partial(column_actions.change, self._session, [column], "formula", None)
            )
            menu.addAction("Remove the column", partial(column_actions.remove, self._session, column))
        menu.popup(self.viewport().mapToGlobal(place))

    def _selected_rows(self) -> list[int]:
        parts = self.selectionModel().selection().toList()
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        return sorted(row for row in rows if not self.columns.lines[row].remark)

    def _fit_remarks(self) -> None:
        height, header = cache(self.painter.line_height), self.verticalHeader()
        header.setDefaultSectionSize(height(None))
        remarks = {row: line.remark for row, line in enumerate(self.columns.lines) if line.remark}
        # A line keeps its height when the model is reset.
        for row in {*self._remark_rows, *remarks}:
            header.resizeSection(row, height(remarks.get(row)))
        self._remark_rows = list(remarks)

    def _remember(self) -> None:
        """Lines come and go with their remarks. The selection, the focus and the scrolling stay with the columns."""
        lines, entry, bar = self.columns.lines, self.columns.entry, self.verticalScrollBar()
        self.context_menu.close()
        current, top = (lines[row].place if row >= 0 else -1 for row in (self.currentIndex().row(), self.rowAt(0)))
        selected, section = {lines[row].place for row in self._selected_rows()}, self.currentIndex().column()
        is_at_end = 0 < bar.value() == bar.maximum()
        self._kept = (
            _Position(entry.name, len(entry.columns), selected, current, section, top, is_at_end) if entry else None
        )

    def _restore(self) -> None:
        model, kept = self.columns, self._kept
        self._fit_remarks()
        if not (kept and model.entry and model.entry.name == kept.table):
            self.scrollToTop()
            return
        selection, row = QItemSelection(), 0
        for is_selected, lines in groupby(model.lines, lambda line: line.place in kept.selected):
            first, row = row, row + len(list(lines))
            if is_selected:
                selection.select(model.index(first, 0), model.index(row - 1, CODES))
        self.selectionModel().select(selection, _Select.ClearAndSelect)
        rows = {line.place: row for row, line in enumerate(model.lines) if not line.remark}
        if kept.current in rows:
            self.selectionModel().setCurrentIndex(model.index(rows[kept.current], kept.section), _Select.NoUpdate)
        self.updateGeometries()
        # A column that has been added is the last.
        is_at_end = kept.is_at_end or len(model.entry.columns) > kept.columns
        self.verticalScrollBar().setValue(len(model.lines) if is_at_end else rows.get(kept.top, 0))
