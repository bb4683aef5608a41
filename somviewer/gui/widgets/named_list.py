"""A short list of named things with a few figures each."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from somviewer.gui.base.controls import having, tip
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.rendering.marks import RIGHT


@dataclass(frozen=True)
class Line:
    name: str
    figures: Sequence[str]
    note: str = ""
    colour: str = ""


class NamedList(QTreeWidget):
    """With `most`, it is as tall as up to so many lines. With `can_rename`, double-click or F2 changes a name."""

    chosen = Signal(int)
    renamed = Signal(int, str)

    def __init__(self, titles: Sequence[str], *, most: int = 0, can_rename: bool = False) -> None:
        super().__init__()
        having(self, rootIsDecorated=False, uniformRowHeights=True, accessibleName=titles[0])
        self._most, self._can_rename = most, can_rename
        self.setHeaderLabels(list(titles))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(52)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for index, title in enumerate(titles[1:], 1):
            self.headerItem().setTextAlignment(index, RIGHT)
            self.headerItem().setToolTip(index, tip(DEFINITIONS.get(title, "")))
        self.itemSelectionChanged.connect(self._choose)
        self.itemChanged.connect(lambda item: self.renamed.emit(self.indexOfTopLevelItem(item), item.text(0)))

    def show_lines(self, lines: Sequence[Line], current: int | None) -> None:
        with QSignalBlocker(self):
            while self.topLevelItemCount() > len(lines):
                self.takeTopLevelItem(len(lines))
            for index, line in enumerate(lines):
                item = self.topLevelItem(index) or QTreeWidgetItem(self)
                if self._can_rename:
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(0, line.name)
                item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 6))
                item.setToolTip(0, tip(line.note or line.name))
                item.setData(0, Qt.ItemDataRole.DecorationRole, QColor(line.colour) if line.colour else None)
                for place, figure in enumerate(line.figures, 1):
                    item.setText(place, figure)
                    item.setTextAlignment(place, RIGHT)
                if index == current:
                    self.setCurrentItem(item)
            if current is None:
                self.clearSelection()
        height = max(self.sizeHintForRow(0), 0) * min(len(lines), self._most)
        if self._most:
            self.setFixedHeight(self.header().sizeHint().height() + height + 4)

    def _choose(self) -> None:
        if items := self.selectedItems():
            self.chosen.emit(self.indexOfTopLevelItem(items[0]))
