"""The data's columns, each with its role and its weight."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPoint, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QAbstractItemView, QMenu

from somviewer.core.data.columns import ROLES, Column
from somviewer.core.errors import InputError
from somviewer.gui.base.controls import CompactTable, parse_number, tip
from somviewer.gui.base.session import Session
from somviewer.gui.panels.row_model import ROOT, Index
from somviewer.gui.rendering.marks import LEFT, RIGHT
from somviewer.workspace import edits
from somviewer.workspace.state import DataEntry

NAME, ROLE, WEIGHT, REASON = range(4)
_Role = Qt.ItemDataRole
_HEADINGS = (
    ("Column", "Tick the columns that the map should learn from."),
    ("Role", "A feature shapes the map. A label names or groups rows, and the time orders them."),
    ("Weight", "How much a feature counts in distances. At 0 the map follows it but is not steered by it."),
    ("Why", "The reason for an automatic choice."),
)


class ColumnModel(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.entry: DataEntry | None = None

    def show_entry(self, entry: DataEntry | None) -> None:
        if entry and self.entry and entry.dataset is self.entry.dataset:
            self.entry = entry
        else:
            self.beginResetModel()
            self.entry = entry
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.entry.columns) if self.entry else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        title, help_text = _HEADINGS[section]
        answers: dict[int, Any] = {_Role.DisplayRole: title, _Role.ToolTipRole: tip(help_text)}
        return (RIGHT if section == WEIGHT else LEFT) if role == _Role.TextAlignmentRole else answers.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        if index.column() == NAME:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        is_weight = index.column() == WEIGHT and self.column_at(index).role == "feature"
        return flags | Qt.ItemFlag.ItemIsEditable if is_weight else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        assert self.entry
        column, place = self.column_at(index), index.column()
        if role in (_Role.DisplayRole, _Role.EditRole):
            weight = f"{column.weight:g}" if column.role == "feature" else ""
            return (
                column.name,
                column.role,
                weight,
                f"   Not a feature by default: {column.reason}." * bool(column.reason),
            )[place]
        if role == _Role.CheckStateRole and place == NAME:
            return Qt.CheckState.Checked if column.role == "feature" else Qt.CheckState.Unchecked
        if role == _Role.ForegroundRole and place == ROLE:
            return QColor(self._session.theme.accent)
        if role == _Role.TextAlignmentRole and place == WEIGHT:
            return RIGHT
        if role == _Role.ToolTipRole:
            return tip(f"Click to change. {_HEADINGS[place][1]}" if place in (ROLE, WEIGHT) else column.name)
        return None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        column = self.column_at(index)
        if role == _Role.CheckStateRole:
            self.set_role([column], "feature" if Qt.CheckState(value) == Qt.CheckState.Checked else "label")
        elif self.entry is self._session.workspace.data:
            self._session.attempt(lambda: edits.set_weight(self._session.workspace, column.name, _weight(value)))
        return True

    def column_at(self, index: Index) -> Column:
        assert self.entry
        return self.entry.columns[index.row()]

    def set_role(self, columns: list[Column], role: str) -> None:
        roles = dict.fromkeys((column.name for column in columns), role)
        self._session.attempt(lambda: edits.set_roles(self._session.workspace, roles))


class ColumnTable(CompactTable):
    """A role is changed from a menu, which applies to all the selected columns."""

    def __init__(self, session: Session) -> None:
        super().__init__("Columns")
        self.columns = ColumnModel(session)
        self.setModel(self.columns)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        header = self.horizontalHeader()
        header.setMinimumSectionSize(20)
        header.setStretchLastSection(True)
        for section, width in ((NAME, 220), (ROLE, 70), (WEIGHT, 60)):
            header.resizeSection(section, width)
        self.role_menu = QMenu(self)
        for role in ROLES:
            self.role_menu.addAction(role.capitalize()).setData(role)
        self.role_menu.triggered.connect(lambda action: self._set_role(action.data()))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_roles)
        self.clicked.connect(self._activate)
        self.activated.connect(self._activate)

    def _activate(self, index: QModelIndex) -> None:
        if index.column() == ROLE:
            self._offer_roles(self.visualRect(index).bottomLeft())
        elif index.flags() & Qt.ItemFlag.ItemIsEditable and self.state() != QAbstractItemView.State.EditingState:
            self.edit(index)

    def _offer_roles(self, place: QPoint) -> None:
        if self.selectionModel().hasSelection():
            self.role_menu.popup(self.viewport().mapToGlobal(place))

    def _set_role(self, role: str) -> None:
        self.columns.set_role([self.columns.column_at(index) for index in self.selectionModel().selectedRows()], role)


def _weight(text: str) -> float:
    if 0 <= (weight := parse_number(text)) <= 1e12:
        return weight
    raise InputError(f"A weight is a number of at least 0, such as 0.5 or 2, not '{text}'.")
