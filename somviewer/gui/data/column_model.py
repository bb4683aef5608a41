"""The lines of the Data task's table: one for each column of the data, and under it one for each remark on it."""

from itertools import repeat
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, Qt, Signal

from somviewer.core.data.columns import Column, cell_text
from somviewer.core.settings import TRANSFORMS
from somviewer.core.wording import counted, number, percent
from somviewer.gui.base.controls import tip
from somviewer.gui.panels.row_model import ROOT, Index
from somviewer.gui.rendering.marks import LEFT, RIGHT
from somviewer.workspace.data.histograms import Histogram
from somviewer.workspace.data.overview import ColumnReport, Field, Remark, TableReport
from somviewer.workspace.state import DataEntry

NAME, ROLE, BEFORE, TRANSFORM, AFTER, WEIGHT, GAPS, CODES = range(8)
FIELDS: dict[int, Field] = {ROLE: "role", TRANSFORM: "transform", WEIGHT: "weight", CODES: "codes"}
_Role = Qt.ItemDataRole
_HEADINGS = (
    ("Column", "Tick the columns that the map should learn from. Double-click a name, or press F2, to rename it."),
    (
        "Role",
        "A feature shapes the map. A label names or groups rows, a target is predicted, and the time orders rows.",
    ),
    ("Values", "The column as it is, from its least value to its greatest."),
    ("Transform", "What is done to the column before it is scaled."),
    ("Map sees", "The column after its transform and scaling, in the units in which distances are measured."),
    ("Weight", "How much a feature counts in distances. At 0 the map follows it but is not steered by it."),
    ("Gaps", "The cells that are empty or hold a no-data code."),
    ("No-data", "Numbers such as -999 that stand for a missing value. Part several with commas."),
)


class ColumnLine(NamedTuple):
    """`place` is the index of a column of the data."""

    place: int
    remark: Remark | None = None


class ColumnModel(QAbstractTableModel):
    """The user's own choices show at once. Histograms and remarks follow with each `TableReport`.

    `edited` gives a line's column, the section, and the text that was typed or whether the box was ticked.
    """

    edited = Signal(object, int, object)

    def __init__(self) -> None:
        super().__init__()
        self.entry: DataEntry | None = None
        self.lines: list[ColumnLine] = []
        self._plain: list[ColumnLine] = []
        self._reports: list[ColumnReport] = []
        self._find, self._only_remarks = "", False

    def show_entry(self, entry: DataEntry | None) -> None:
        if entry is not self.entry:
            is_alike = (
                entry and self.entry and (entry.name, len(entry.columns)) == (self.entry.name, len(self.entry.columns))
            )
            self._update(entry, self._reports if is_alike else [])

    def show_overview(self, overview: TableReport) -> None:
        if overview.columns is not self._reports:
            self._update(overview.entry, overview.columns)

    def narrow(self, find: str, only_remarks: bool) -> None:
        """List only the columns that have `find` in their name and, if asked, a remark."""
        self._find, self._only_remarks = find.strip().casefold(), only_remarks
        self._update(self.entry, self._reports)

    def column_at(self, row: int) -> Column:
        assert self.entry
        return self.entry.columns[self.lines[row].place]

    def report_at(self, row: int) -> ColumnReport | None:
        return self._reports[self.lines[row].place] if self._reports else None

    def histogram_at(self, index: Index) -> Histogram | None:
        if not (report := self.report_at(index.row())) or index.column() not in (BEFORE, AFTER):
            return None
        if index.column() == BEFORE:
            return report.before
        return report.after if self.column_at(index.row()).role == "feature" else None

    def texts_at(self, index: Index) -> tuple[str, str]:
        """A cell's text, and the small print under it."""
        assert self.entry
        column, report, section = self.column_at(index.row()), self.report_at(index.row()), index.column()
        if section == NAME:
            return column.name, " · ".join(
                filter(None, [column.unit, column.former_name and f"was {column.former_name}"])
            )
        if section == ROLE:
            return column.role.capitalize(), ""
        if section == GAPS and report and report.gaps:
            return _share(report.gaps / len(self.entry.dataset)), f"{report.gaps:,}"
        if section == CODES:
            return ", ".join(map(cell_text, column.missing_codes)), ""
        if column.role == "feature" and section == WEIGHT:
            return f"{column.weight:.4g}", ""
        if column.role == "feature" and section == TRANSFORM:
            if own := self.entry.transforms.get(column.name):
                return TRANSFORMS[own], ""
            return (report.treatment, "automatic") if report and report.treatment else (TRANSFORMS["auto"], "")
        return "", ""

    def in_map_at(self, index: Index) -> str:
        """The active map's choice for a cell, where that is another."""
        report, field = self.report_at(index.row()), FIELDS.get(index.column())
        return report.in_map.get(field, "") if report and field else ""

    def can_change(self, index: Index) -> bool:
        column, section = self.column_at(index.row()), index.column()
        if self.lines[index.row()].remark:
            return False
        if section == CODES:
            return column.kind != "date" and not column.formula
        return section in (NAME, ROLE) or (section in (TRANSFORM, WEIGHT) and column.role == "feature")

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        title, help_text = _HEADINGS[section]
        alignment = RIGHT if section >= WEIGHT else LEFT
        answers: dict[int, Any] = {
            _Role.DisplayRole: title, _Role.ToolTipRole: tip(help_text), _Role.TextAlignmentRole: alignment,
        }  # fmt: skip
        return answers.get(role)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = Qt.ItemFlag.ItemIsEnabled
        if not index.isValid() or self.lines[index.row()].remark:
            return flags
        if index.column() in (NAME, WEIGHT, CODES) and self.can_change(index):
            flags |= Qt.ItemFlag.ItemIsEditable
        flags |= Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == NAME else flags

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if remark := self.lines[index.row()].remark:
            answers: dict[int, str] = {
                _Role.AccessibleTextRole: f"{remark.text} {remark.action}", _Role.ToolTipRole: tip(remark.text),
            }  # fmt: skip
            return answers.get(role)
        if role in (_Role.EditRole, _Role.AccessibleTextRole):
            return self.texts_at(index)[0] or (self._described(index) if role == _Role.AccessibleTextRole else "")
        if role == _Role.CheckStateRole and index.column() == NAME:
            return Qt.CheckState.Checked if self.column_at(index.row()).role == "feature" else Qt.CheckState.Unchecked
        return tip(self._described(index)) if role == _Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        if role == _Role.CheckStateRole:
            self.edited.emit(self.column_at(index.row()), ROLE, Qt.CheckState(value) == Qt.CheckState.Checked)
        elif value != self.texts_at(index)[0]:
            self.edited.emit(self.column_at(index.row()), index.column(), value)
        return True

    def _described(self, index: Index) -> str:
        if histogram := self.histogram_at(index):
            return histogram.caption or f"From {number(histogram.low)} to {number(histogram.high)}"
        if index.column() == GAPS and (report := self.report_at(index.row())):
            return counted(report.gaps, "gap")
        if not self.can_change(index):
            return ""
        own = f"The map on show has: {in_map}." if (in_map := self.in_map_at(index)) else ""
        return "\n".join(filter(None, [*self.texts_at(index), own, _HEADINGS[index.column()][1]]))

    def _update(self, entry: DataEntry | None, reports: list[ColumnReport]) -> None:
        columns, lines = entry.columns if entry else [], list[ColumnLine]()
        # Making these anew at each change would stall the window on a table of many columns.
        self._plain += map(ColumnLine, range(len(self._plain), len(columns)))
        for line, column, report in zip(self._plain, columns, reports or repeat(None), strict=False):
            remarks = report.remarks if report else ()
            if (remarks or not self._only_remarks) and self._find in column.name.casefold():
                lines.append(line)
                if remarks:
                    lines += [ColumnLine(line.place, remark) for remark in remarks]
        is_same_table = entry and self.entry and entry.name == self.entry.name
        if is_same_table and [line.place for line in lines] == [line.place for line in self.lines]:
            # No signal: it would put the stored text back into a cell that is being typed in.
            self.entry, self._reports, self.lines = entry, reports, lines
        else:
            self.beginResetModel()
            self.entry, self._reports, self.lines = entry, reports, lines
            self.endResetModel()


def _share(share: float) -> str:
    """Never 0% for a few, nor 100% for nearly all."""
    return "<1%" if share < 0.01 else percent(1 if share == 1 else min(share, 0.99), 0)
