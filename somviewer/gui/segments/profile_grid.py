"""The profile as a table: a line per trait, and a column for all rows and for each segment."""

import re
from collections.abc import Collection
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView

from somviewer.core.maps.unit_groups import numbered
from somviewer.core.palettes import segment_colour
from somviewer.core.segmentation.profiles import ALL_ROWS, Profile, Trait
from somviewer.core.wording import percent
from somviewer.formats.profile_workbook import shade_colour
from somviewer.gui.base.controls import CompactTable, having, mode_of, tip
from somviewer.gui.base.mac import CONTROL
from somviewer.gui.base.theme import INK, font
from somviewer.gui.rendering.marks import CENTRE, LEFT, RIGHT, draw_text
from somviewer.workspace.themes import Theme

Index = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
_TITLE_PIXELS, _BAR = 11, 14
_TOP = QModelIndex()
_SIZES = ("Rows", "Share of rows")
_TITLE_FLAGS = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap


class ProfileModel(QAbstractTableModel):
    """Column 0 is all rows, so segment i is column i + 1. The sizes come before the traits."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.profile: Profile | None = None
        self.statistic, self.theme = "mean", theme
        self.selected: Collection[int] = ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(_SIZES) + len(self.profile.traits) if self.profile else 0

    def columnCount(self, parent: Index = _TOP) -> int:
        return 1 + len(self.profile.names) if self.profile else 0

    def trait(self, line: int) -> Trait | None:
        return self.profile.traits[line - len(_SIZES)] if self.profile and line >= len(_SIZES) else None

    def texts(self, line: int) -> list[str]:
        """One per segment, and last for all rows."""
        assert self.profile
        if trait := self.trait(line):
            return trait.texts(self.statistic)
        if line:
            return [percent(share, 0 if share >= 0.01 else 1) for share in (*self.profile.shares, 1)]
        return [f"{size:,}" for size in (*self.profile.sizes, self.profile.sizes.sum())]

    def data(self, index: Index, role: int = ItemRole.DisplayRole) -> Any:
        trait, segment = self.trait(index.row()), index.column() - 1
        if role == ItemRole.DisplayRole:
            return self.texts(index.row())[segment]
        if role == ItemRole.TextAlignmentRole:
            return RIGHT
        if role == ItemRole.ForegroundRole and segment < 0:
            return QColor(self.theme.muted)
        if role == ItemRole.BackgroundRole and trait and segment >= 0:
            paper = QColor(self.theme.surface)
            return QColor(
                shade_colour(trait.shades(self.statistic)[segment], (paper.red(), paper.green(), paper.blue()))
            )
        if role == ItemRole.ToolTipRole and trait and segment >= 0:
            texts, departure = self.texts(index.row()), trait.departures(self.statistic)[segment]
            distance = f"{abs(departure):.1f} standard deviations {'above' if departure > 0 else 'below'}"
            return tip(f"{trait.title}\n{texts[segment]}, against {texts[-1]} in all rows ({distance}).")
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        if not self.profile:
            return None
        if orientation == Qt.Orientation.Horizontal:
            name = (ALL_ROWS, *self.profile.names)[section]
            hint = f"{name}\nClick to select, {CONTROL}-click to add, double-click to name." if section else ""
            return name if role == ItemRole.DisplayRole else tip(hint) if role == ItemRole.ToolTipRole else None
        trait = self.trait(section)
        name = trait.title if trait else _SIZES[section]
        if role == ItemRole.ToolTipRole and trait:
            return tip(name + ("" if trait.is_feature else "\nA label: the map was not trained on it."))
        if role == ItemRole.FontRole and trait and not trait.is_feature:
            return having(font(), italic=True)
        return name if role == ItemRole.DisplayRole else None


class SegmentHeader(QHeaderView):
    """Each segment's name, wrapped, over a bar with its colour and number."""

    def __init__(self, model: ProfileModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        having(self, sectionsClickable=True, minimumSectionSize=30)

    def title(self, section: int) -> str:
        """Among many segments, an unnamed one has only its number, so that more of them fit."""
        name = self._model.headerData(section, Qt.Orientation.Horizontal)
        return "" if self._model.columnCount() > 7 and name == numbered(section - 1) else " ".join(name.split())

    def sizeHint(self) -> QSize:
        metrics = QFontMetrics(font(_TITLE_PIXELS))
        heights = [
            metrics.boundingRect(0, 0, self.sectionSize(each) - 6, 0, _TITLE_FLAGS, self.title(each)).height()
            for each in range(min(self.count(), 100))
        ]
        return QSize(0, min(max(heights, default=0), 6 * metrics.lineSpacing()) + _BAR + 6)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        theme = self._model.theme
        painter.fillRect(rect, QColor(theme.selected if section - 1 in self._model.selected else theme.surface))
        bar = QColor(segment_colour(section - 1) if section else theme.border)
        painter.fillRect(below := rect.adjusted(1, rect.height() - _BAR - 1, -1, -1), bar)
        draw_text(painter, QRectF(below), str(section or ""), INK, CENTRE, size=10, bold=True)
        having(painter, font=font(_TITLE_PIXELS), pen=QColor(theme.text if section else theme.muted))
        painter.drawText(rect.adjusted(3, 2, -3, -_BAR - 4), _TITLE_FLAGS, self.title(section))


class ProfileGrid(CompactTable):
    """A click, Enter or Space picks a segment and a trait. A double click or F2 asks for the segment's name."""

    segment_picked = Signal(int, str)
    trait_picked = Signal(object)
    naming_asked = Signal(int)

    def __init__(self, theme: Theme) -> None:
        super().__init__("Profile of each segment")
        self.cells = ProfileModel(theme)
        self.header = SegmentHeader(self.cells)
        having(self, horizontalHeader=self.header, model=self.cells, selectionMode=self.SelectionMode.NoSelection)
        having(self, cornerButtonEnabled=False, horizontalScrollMode=self.ScrollMode.ScrollPerPixel)
        having(self.verticalHeader(), visible=True, defaultAlignment=LEFT, textElideMode=Qt.TextElideMode.ElideMiddle)
        self.setStyleSheet(
            "QHeaderView::section, QTableCornerButton::section { border: none; background: transparent; }"
        )
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.header.sectionClicked.connect(lambda column: self._pick(-1, column))
        self.header.sectionDoubleClicked.connect(lambda column: self.naming_asked.emit(column - 1) if column else None)
        self.verticalHeader().sectionClicked.connect(lambda line: self._pick(line, 0))
        self.clicked.connect(lambda index: self._pick(index.row(), index.column()))

    def show_profile(self, profile: Profile, statistic: str, selected: Collection[int], theme: Theme) -> None:
        """The scroll position and the current cell stay for as long as the table keeps its shape."""
        cells = self.cells
        is_alike = (cells.rowCount(), cells.columnCount()) == (
            len(_SIZES) + len(profile.traits),
            1 + len(profile.names),
        )
        place = self.verticalScrollBar().value()
        if not is_alike:
            cells.beginResetModel()
        cells.profile, cells.statistic, cells.selected, cells.theme = profile, statistic, selected, theme
        if not is_alike:
            cells.endResetModel()
        self._fit_columns()
        self.verticalScrollBar().setValue(place)
        for part in (self, self.header, self.verticalHeader()):
            part.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._pick(index.row(), index.column())
        elif event.key() == Qt.Key.Key_F2 and index.column() > 0:
            self.naming_asked.emit(index.column() - 1)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def _pick(self, line: int, column: int) -> None:
        if column > 0:
            self.segment_picked.emit(column - 1, mode_of(QApplication.keyboardModifiers()))
        if trait := self.cells.trait(line):
            self.trait_picked.emit(trait)

    def _fit_columns(self) -> None:
        """Columns share the width, but none is narrower than its numbers or the longest word of its name."""
        cells, plain, small = self.cells, self.fontMetrics(), QFontMetrics(font(_TITLE_PIXELS))
        if not cells.profile:
            return
        lines = range(min(cells.rowCount(), 150))
        names = 12 + max(plain.horizontalAdvance(cells.headerData(line, Qt.Orientation.Vertical)) for line in lines)
        self.verticalHeader().setFixedWidth(names := min(names, max(self.width() * 2 // 7, 90)))
        numbers = 10 + plain.horizontalAdvance(max((cells.texts(line)[-1] for line in lines), key=len))
        widths = [
            max(
                numbers,
                min(8 + max(map(small.horizontalAdvance, re.split(r" |(?<=-)", self.header.title(column)))), 110),
            )
            for column in range(cells.columnCount())
        ]
        widths[0] = max(numbers, 8 + small.horizontalAdvance(ALL_ROWS))
        room = self.width() - names - self.verticalScrollBar().sizeHint().width() - 2
        even = next((w for w in range(150, 0, -2) if sum(max(own, w) for own in widths[1:]) <= room - widths[0]), 0)
        for column, width in enumerate(widths):
            self.header.resizeSection(column, max(width, even) if column else width)
        self.updateGeometries()
