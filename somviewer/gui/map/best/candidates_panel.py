"""The candidates in a sortable table. The current line is the open map."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QHeaderView, QTableView

from somviewer.core.selection.candidate_table import Heading, headings, table_lines
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.gui.base.controls import button, column, frame, having, label, row, tip
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.gui.map.best.meanings import MEANINGS
from somviewer.gui.rendering.marks import RIGHT
from somviewer.workspace.map import best_map
from somviewer.workspace.map.best_map import Comparison

Role, Mode = Qt.ItemDataRole, QHeaderView.ResizeMode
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


class CandidatesPanel(Panel):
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
            resizeContentsPrecision=40,
        )
        self.header.setSectionResizeMode(Mode.ResizeToContents)
        self.header.sortIndicatorChanged.connect(self._sort)
        self.table.selectionModel().selectionChanged.connect(self._open)
        self.count = label(role="muted")
        self.keep = button(
            "Keep this map",
            lambda: best_map.keep_candidate(self.workspace),
            "link",
            "Keep the open candidate among the maps. Otherwise the next one that you open takes its place.",
        )
        self.tools = frame(row(self.keep, self.count, spacing=12))
        self.setLayout(column(self.table, margin=1))
        self._is_following = False

    def refresh(self) -> None:
        state, options = self.workspace.state, self.workspace.get(Comparison)
        if not (state.data and (selection := state.data.search)):
            return
        shown, was_shown = best_map.shown_candidate(state), self._selected()
        self._is_following = True
        self.model.show_selection(selection, options.sort_by, options.descending)
        titles = [each.title for each in self.model.headings]
        for index, title in enumerate(titles):
            self.header.setSectionHidden(index, title == "Kernel" and len({c.kernel for c in selection.candidates}) < 2)
        order = Qt.SortOrder.DescendingOrder if options.descending else Qt.SortOrder.AscendingOrder
        with QSignalBlocker(self.header):
            self.header.setSortIndicator(titles.index(options.sort_by) if options.sort_by in titles else 0, order)
        if shown and shown in selection.candidates:
            # A candidate that finishes must not scroll the table away from where the user is reading.
            self.table.setAutoScroll(shown is not was_shown)
            self.table.selectRow([candidate for candidate, _ in self.model.lines].index(shown))
            self.table.setAutoScroll(True)
        else:
            self.table.clearSelection()
        self._is_following = False
        held_out = f"; QE, TE and goodness on {len(selection.held_out):,} held-out rows" * bool(len(selection.held_out))
        self.count.setText(f"{len(selection.candidates):,} of {selection.planned:,} trained{held_out}")
        self.keep.setVisible(best_map.is_visitor(state, state.map))

    def _selected(self) -> Candidate | None:
        rows: list[QModelIndex] = self.table.selectionModel().selectedRows()
        return self.model.lines[rows[0].row()][0] if rows else None

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        title = self.model.headings[column].title
        self.workspace.set(Comparison, sort_by=title, descending=order == Qt.SortOrder.DescendingOrder)

    def _open(self) -> None:
        if not self._is_following and (candidate := self._selected()):
            best_map.open_candidate(self.workspace, candidate)
