"""The candidates in a sortable table. The current line is the open map."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, QSignalBlocker, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QStackedLayout, QTableView

from somviewer.core.selection.candidate_table import Heading, headings, table_lines
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.gui.choosing.words import MEANINGS, searched
from somviewer.gui.session import Session
from somviewer.gui.views.marks import CENTRE, RIGHT, draw_text
from somviewer.gui.views.view import Drawing, View
from somviewer.gui.widgets import STRETCH, button, having, label, row, tip
from somviewer.workspace import choosing
from somviewer.workspace.choosing import Choosing

Role, Mode = Qt.ItemDataRole, QHeaderView.ResizeMode
_NARROW = ("No.", "Units", "TE")
_LINE = 19


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.selection: MapSelection | None = None
        self.headings: list[Heading] = []
        self.lines: list[tuple[Candidate, list[str]]] = []
        self._order: tuple[Any, ...] = "", False

    def show_selection(self, selection: MapSelection, *order: Any) -> None:
        if (selection, order) != (self.selection, self._order):
            self.beginResetModel()
            self.selection, self._order = selection, order
            self.headings, self.lines = headings(selection), table_lines(selection, *order)
            self.endResetModel()

    def rowCount(self, parent: Any = None) -> int:
        return len(self.lines)

    def columnCount(self, parent: Any = None) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.headings):
            return None
        title = self.headings[section].title
        if role == Role.ToolTipRole:
            return tip(MEANINGS.get(title, ""))
        # Qt's own arrow would cover the end of a title that is aligned to the right.
        sort_by, descending = self._order
        return _cell(f"{'↓' if descending else '↑'} {title}" if title == sort_by else title, role)

    def data(self, index: Any, role: int = Role.DisplayRole) -> Any:
        candidate, cells = self.lines[index.row()]
        if role == Role.FontRole and self.selection and candidate is self.selection.winner:
            bold = QFont()
            bold.setBold(True)
            return bold
        if role == Role.ToolTipRole:
            first = candidate.map.settings["radius"]["first"]
            return tip(f"{candidate.grid}, seed {candidate.seed}, first radius {first:g}")
        return _cell(cells[index.column()], role)


def _cell(text: str, role: int) -> Any:
    return text if role == Role.DisplayRole else RIGHT if role == Role.TextAlignmentRole else None


class CandidatesView(View):
    name, title = "candidates", "Candidates"
    about = "The maps that Find best has trained. Click one to open it, or a heading to sort."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model = _Model()
        self.table = having(QTableView(showGrid=False, wordWrap=False), tabKeyNavigation=False, model=self.model)
        self.table.setAccessibleName("Candidates")
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        having(self.table.verticalHeader(), visible=False, minimumSectionSize=1, defaultSectionSize=_LINE)
        self.header = having(self.table.horizontalHeader(), highlightSections=False)
        having(
            self.header,
            minimumSectionSize=self.fontMetrics().horizontalAdvance("100.0%") + 10,
            resizeContentsPrecision=0,
        )
        self.header.sortIndicatorChanged.connect(self._sort)
        self.table.selectionModel().selectionChanged.connect(self._open)
        self.message, self.count = having(label(role="muted", wrap=True), alignment=CENTRE), label(role="muted")
        self.keep = button(
            "Keep this map",
            lambda: choosing.keep_candidate(self.workspace),
            "link",
            "Keep the open candidate among the maps. Otherwise the next one that you open takes its place.",
        )
        self.tools = row(STRETCH, self.keep, self.count, spacing=12)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.message)
        self._pages.addWidget(self.table)
        self._is_following = False

    def refresh(self) -> None:
        selection, options = searched(self.workspace), self.workspace.get(Choosing)
        shown, was_shown = choosing.shown_candidate(self.workspace), self._selected()
        self._is_following = True
        self.model.show_selection(selection, options.sort_by, options.descending)
        titles = [each.title for each in self.model.headings]
        for index, title in enumerate(titles):
            self.header.setSectionResizeMode(index, Mode.ResizeToContents if title in _NARROW else Mode.Stretch)
        order = Qt.SortOrder.DescendingOrder if options.descending else Qt.SortOrder.AscendingOrder
        with QSignalBlocker(self.header):
            self.header.setSortIndicator(titles.index(options.sort_by) if options.sort_by in titles else 0, order)
        if shown:
            # A candidate that finishes must not scroll the table away from where the user is reading.
            self.table.setAutoScroll(shown is not was_shown)
            self.table.selectRow([candidate for candidate, _ in self.model.lines].index(shown))
            self.table.setAutoScroll(True)
        else:
            self.table.clearSelection()
        self._is_following = False
        held_out = f"; QE, TE and goodness on {len(selection.held_out):,} held-out rows" * bool(len(selection.held_out))
        self.count.setText(f"{len(selection.candidates):,} of {selection.planned:,} trained{held_out}")
        self.keep.setVisible(choosing.is_visiting(self.workspace))
        self._pages.setCurrentWidget(self.table)

    def explain(self, problem: str) -> None:
        self.message.setText(problem)
        self.count.clear()
        self.keep.hide()
        self._pages.setCurrentWidget(self.message)

    def drawing(self, size: QSizeF) -> Drawing:
        """As many lines as fit."""
        theme, columns = self.session.theme, self.model.headings
        lines = [cells for _, cells in self.model.lines[: max(1, int(size.height() - 10) // _LINE - 2)]]
        title = f"Candidates for the best map: {len(lines):,} of {len(self.model.lines):,}"
        width = (size.width() - 20) / len(columns)

        def draw(painter: QPainter) -> None:
            painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.surface))
            draw_text(painter, QRectF(10, 5, size.width() - 20, _LINE), title, theme.text, bold=True)
            for down, cells in enumerate([[each.title for each in columns], *lines]):
                for across, text in enumerate(cells):
                    box = QRectF(10 + across * width, 5 + (down + 1) * _LINE, width, _LINE)
                    draw_text(painter, box, text, theme.text if down else theme.muted, RIGHT, size=11)

        return draw

    def _selected(self) -> Candidate | None:
        rows: list[QModelIndex] = self.table.selectionModel().selectedRows()
        return self.model.lines[rows[0].row()][0] if rows else None

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        title = self.model.headings[column].title
        self.workspace.set(Choosing, sort_by=title, descending=order == Qt.SortOrder.DescendingOrder)

    def _open(self) -> None:
        if not self._is_following and (candidate := self._selected()):
            choosing.visit(self.workspace, candidate)
