"""The rows as a Qt table model that holds no cell until it is painted."""

from functools import lru_cache
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from somviewer.gui.base.controls import tip
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.rendering.marks import LEFT, RIGHT
from somviewer.workspace.listing import TableColumn
from somviewer.workspace.themes import Theme

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# As plain numbers, because `data` is called for every role of every cell that is painted.
_TEXT, _ALIGNMENT, _FILL, _INK, _TIP = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "TextAlignment", "Background", "Foreground", "ToolTip")
)
_ALIGNMENTS = {True: RIGHT.value, False: LEFT.value}


class RowModel(QAbstractTableModel):
    """`order` gives the row on each line, and `selected` is a mask of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[TableColumn] = []
        self.order = np.zeros(0, int)
        self.selected: np.ndarray | None = None
        self.arrows: dict[str, str] = {}
        self._broken: np.ndarray | None = None
        self._fill = self._ink = QColor()
        self._text = self._cell_text

    def show_rows(self, columns: list[TableColumn], order: np.ndarray, broken: np.ndarray | None) -> None:
        self.beginResetModel()
        self.columns, self.order, self._broken = columns, order, broken
        self._text = lru_cache(2000)(self._cell_text)
        self.endResetModel()

    def mark(self, selected: np.ndarray | None, theme: Theme) -> None:
        self.selected, self._fill, self._ink = selected, QColor(theme.selected), QColor(theme.broken)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role == _TEXT:
            return self._text(index.row(), index.column())
        if role == _ALIGNMENT:
            return _ALIGNMENTS[self.columns[index.column()].is_number]
        if role == _FILL and self.selected is not None and self.selected[self.order[index.row()]]:
            return self._fill
        if role == _INK and self._broken is not None and self.columns[index.column()].key == "measure:steps":
            return self._ink if self._broken[self.order[index.row()]] else None
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _ALIGNMENT, _TIP) or orientation == Qt.Orientation.Vertical:
            return None
        column = self.columns[section]
        if role == _TIP:
            return tip(DEFINITIONS[column.title] if column.key.startswith("measure:") else column.title)
        return (
            _indented(column, column.title + self.arrows.get(column.key, ""))
            if role == _TEXT
            else _ALIGNMENTS[column.is_number]
        )

    def _cell_text(self, line: int, column: int) -> str:
        text = self.columns[column].text(int(self.order[line]))
        return _indented(self.columns[column], text[:200].replace("\n", " "))


def _indented(column: TableColumn, text: str) -> str:
    """Keeps text clear of the numbers that end just to its left."""
    return text if column.is_number else f"   {text}"
