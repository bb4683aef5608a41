"""The table of alarms, the newest on top, and a list of causes that can be clicked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton, QWidget

from somviewer.core.monitoring.causes import Cause
from somviewer.core.monitoring.episodes import Episode
from somviewer.core.monitoring.logbook import Logbook
from somviewer.core.wording import counted
from somviewer.gui.base.controls import column, described, having, label, tip, with_role
from somviewer.gui.base.theme import font
from somviewer.gui.panels.row_model import ROOT, Index
from somviewer.gui.rendering.marks import LEFT, RIGHT
from somviewer.gui.rendering.trails import ALARM
from somviewer.gui.widgets.bars import Bar, Bars
from somviewer.workspace.monitor.watch import Watch
from somviewer.workspace.themes import Theme

_TITLES = "", "Start", "Rows", "First cause"
Role = Qt.ItemDataRole


@dataclass(frozen=True, eq=False)
class AlarmList:
    """`acknowledged` has a boolean for each alarm. `alarm`, of this `index`, and its `sensor` are in focus."""

    watch: Watch
    logbook: Logbook
    acknowledged: np.ndarray
    index: int | None
    alarm: Episode | None
    sensor: str


class AlarmModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.alarms: AlarmList | None = None

    def show_alarms(self, alarms: AlarmList | None) -> None:
        """The table keeps its place while only its contents change."""
        if alarms and len(alarms.acknowledged) == self.rowCount():
            self.alarms = alarms
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, len(_TITLES) - 1))
        else:
            self.beginResetModel()
            self.alarms = alarms
            self.endResetModel()

    def flipped(self, index: int) -> int:
        """An alarm's line in the table, or a line's alarm."""
        return self.rowCount() - 1 - index

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.alarms.acknowledged) if self.alarms else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_TITLES)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not self.alarms:
            return None
        found, alarm = self.alarms.watch.episodes, self.flipped(index.row())
        is_new = not self.alarms.acknowledged[alarm]
        if role == Role.FontRole:
            return font(bold=True) if is_new else None
        if role == Role.ForegroundRole:
            return QColor(ALARM) if is_new and index.column() == 0 else None
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return self._alignment(index.column(), role)
        start, size, cause = (
            found.timeline.text(found.starts[alarm]),
            int(found.sizes[alarm]),
            self.alarms.watch.leading[alarm],
        )
        if role == Role.ToolTipRole:
            note = self.alarms.logbook.remark(found.starts[alarm], found.ends[alarm]).note
            state = "Not acknowledged" if is_new else "Acknowledged"
            return tip(f"{start}, {counted(size, 'row')}: {cause}\n{state}. {note}")
        if found.timeline.kind == "number":
            start = start.rpartition(" ")[2]
        elif found.timeline.kind == "date" and found.timeline.step < 86_400:
            start = start[len("2000-") : len("2000-01-01 00:00")]
        return ("●" if is_new else "✓", start, f"{size:,}", cause)[index.column()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else self._alignment(section, role)

    def _alignment(self, section: int, role: int) -> Any:
        return (RIGHT if section == 2 else LEFT) if role == Role.TextAlignmentRole else None


class CauseList(QWidget):
    """A heading over up to `most` causes, each a button. `chosen` gives the name of the one that is pressed."""

    chosen = Signal(str)

    def __init__(self, heading: str, help_text: str, most: int, theme: Theme) -> None:
        super().__init__()
        self.causes: Sequence[Cause] = ()
        self.heading, self.more = (
            described(label(heading, "heading"), heading, help_text),
            label(role="muted", wrap=True),
        )
        self.buttons = [with_role(described(QPushButton(autoDefault=False), "Cause"), "flat") for _ in range(most)]
        self._bars = [Bars("Cause", theme) for _ in range(most)]
        for index, (each, bars) in enumerate(zip(self.buttons, self._bars, strict=True)):
            bars.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            having(each, layout=column(bars), cursor=Qt.CursorShape.PointingHandCursor, fixedHeight=46)
            each.layout().setContentsMargins(5, 3, 5, 0)  # type: ignore[union-attr]
            each.clicked.connect(lambda _=False, index=index: self.chosen.emit(self.causes[index].name))
        self.setContentsMargins(0, 5, 0, 0)
        self.setLayout(column(self.heading, *self.buttons, self.more, spacing=1))

    def show_causes(self, causes: Sequence[Cause], shown: str, theme: Theme) -> None:
        """`shown` is the sensor whose trend is on show."""
        self.causes, rest = causes, [cause.name for cause in causes[len(self.buttons) :]]
        self.setVisible(bool(causes))
        having(self.more, text=f"And {', '.join(rest[:30])}{'…' * (len(rest) > 30)}", visible=bool(rest))
        for index, (each, bars) in enumerate(zip(self.buttons, self._bars, strict=True)):
            each.setVisible(index < len(causes))
            if index < len(causes):
                cause = causes[index]
                bars.show_bars([Bar(cause.name, f"{cause.share:.0%}", cause.share, cause.finding)], theme)
                described(
                    with_role(each, "notice" if cause.name == shown else "flat"),
                    str(cause),
                    f"{cause}\nClick for its trend.",
                )
