"""The list of alarms, and the features behind the one at the cursor."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from somviewer.core.analysis.samples import sample
from somviewer.core.monitoring.causes import Cause
from somviewer.core.monitoring.episodes import ONSET_ROWS, Episode
from somviewer.core.wording import counted, number, percent
from somviewer.gui.base.controls import STRETCH, button, column, frame, having, label, row, scrolling, tip, with_role
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.monitor.cursor import move_cursor
from somviewer.gui.monitor.limit_dialog import ask_limit, set_limit
from somviewer.gui.panels.row_model import ROOT, Index
from somviewer.gui.rendering.marks import LEFT, RIGHT
from somviewer.gui.widgets.bars import Bar, Bars
from somviewer.workspace.monitor.watch import Watch, cursor_time, watch
from somviewer.workspace.request import Request

_NO_LIMIT = (
    "This map has no alarm limit. Open the data that it was trained on, and the limit is set by itself, or set it from "
    "any other period of normal operation."
)
_BLIND = "Too few sensors have a value for these rows to be judged."
_TITLES = "Start", "Rows", "First cause"
_LINES, _CAUSES, _LEAST_SHARE = 5, 4, 0.02
Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.alarms: AlarmList | None = None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.alarms.starts) if self.alarms else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_TITLES)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not self.alarms or role not in (Role.DisplayRole, Role.ToolTipRole):
            return self._alignment(index.column(), role)
        found, line = self.alarms.watch.episodes, index.row()
        start, size, cause = (
            found.timeline.text(self.alarms.starts[line]),
            int(found.sizes[line]),
            self.alarms.leading[line],
        )
        if role == Role.ToolTipRole:
            return tip(f"{start}, {counted(size, 'row')}: {cause}")
        if found.timeline.kind == "number":
            start = start.rpartition(" ")[2]
        elif found.timeline.kind == "date" and found.timeline.step < 86_400:
            start = start[len("2000-") : len("2000-01-01 00:00")]
        return (start, f"{size:,}", cause)[index.column()]

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_title = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return _TITLES[section] if is_title else self._alignment(section, role)

    def _alignment(self, section: int, role: int) -> Any:
        return (RIGHT if section == 1 else LEFT) if role == Role.TextAlignmentRole else None


@dataclass(frozen=True, eq=False)
class AlarmList:
    """`starts` and `leading` have each alarm's first time and first cause."""

    watch: Watch
    starts: np.ndarray
    leading: np.ndarray


class AlarmsPanel(AnswerPanel[AlarmList]):
    name, title, about = "alarms", "Alarms", "When the error passed its limit, and which features caused it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown: Watch | None = None
        self._chosen: tuple[Watch, int] | None = None
        self.caption, self.summary = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.limit = button("Set limit…", partial(ask_limit, session), "link")
        self.use = button("Use this data as normal", self._use_data, help_text="Set the limit from the data on show.")
        self.table = self._make_table()
        self.heading, self.span = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.onset, self.overall = Bars("Causes at the start", session.theme), Bars("Causes overall", session.theme)
        self.onset.setToolTip(tip(f"Each feature's share of the squared error in the first {ONSET_ROWS} rows."))
        self.later = label("Over the whole alarm", "strong")
        self.details = frame(column(self.heading, self.span, self.onset, self.later, self.overall, spacing=4))
        top = row(self.caption, self.limit)
        top.setStretch(0, 1)
        page = column(top, self.summary, self.use, self.table, self.details, STRETCH, margin=10, spacing=5)
        self.setLayout(column(scrolling(frame(page), "Alarms")))

    def _make_table(self) -> QTableView:
        table = having(QTableView(), showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName="Alarms")
        self.model = _Model(table)
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        having(table.verticalHeader(), visible=False, minimumSectionSize=1, defaultSectionSize=20)
        header = having(table.horizontalHeader(), highlightSections=False, resizeContentsPrecision=0)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        table.clicked.connect(self._go_to)
        table.selectionModel().currentRowChanged.connect(self._step)
        return table

    @classmethod
    def compute(cls, request: Request) -> AlarmList:
        found = watch(request)
        return AlarmList(found, found.episodes.starts, found.episodes.leading)

    def present(self, answer: AlarmList) -> None:
        found = answer.watch
        count, rows, has_limit = len(found.episodes), len(found.episodes.places), found.limit is not None
        if found is not self._shown:
            self.model.beginResetModel()
            self._shown, self.model.alarms = found, answer
            self.model.endResetModel()
        self._chosen = None
        share = percent(rows / len(found.errors))
        summary = f"{counted(rows, 'row')} ({share}), limit {number(found.monitoring.limit, 3)}"
        title = counted(count, "alarm") if count else "No alarms"
        self._say(title if has_limit else "No limit yet", summary if has_limit else _NO_LIMIT, has_limit)
        self.table.setVisible(has_limit and count > 0)
        self.table.setFixedHeight(self.table.horizontalHeader().sizeHint().height() + 20 * min(count, _LINES) + 4)
        if not (has_limit and count):
            self.details.hide()
        self.catch_up()

    def explain(self, problem: str) -> None:
        self._shown = None
        self._say("Alarms", problem, False)
        self.table.hide()
        self.details.hide()

    def catch_up(self) -> None:
        super().catch_up()
        found = self._shown
        if not (self.isVisible() and found and found.limit is not None and found.episodes):
            return
        index = found.episodes.at(found.timeline.place_at(cursor_time(self.workspace, found.timeline)))
        index = int(found.episodes.sizes.argmax()) if index is None else index
        if self._chosen != (found, index):
            self._chosen = chosen = found, index
            self.session.ask(lambda _: _episode(*chosen), lambda more: self._show(*chosen, *more))

    def _say(self, title: str, text: str, has_limit: bool) -> None:
        self.caption.setText(title)
        self.summary.setText(text)
        with_role(self.summary, "muted" if has_limit else "")
        self.limit.setVisible(bool(self._shown))
        self.use.setVisible(bool(self._shown) and not has_limit)

    def _show(self, found: Watch, index: int, episode: Episode, overall: list[Cause]) -> None:
        if self._chosen != (found, index):
            return
        self.heading.setText(f"Alarm from {found.timeline.text(episode.start)}")
        self.span.setText(f"{counted(len(episode.rows), 'row')}, peak {number(episode.peak, 3)}. "
                          + ("It began with:" if episode.causes else _BLIND))  # fmt: skip
        self.onset.show_bars(_bars(episode.causes), self.session.theme)
        self.overall.show_bars(_bars(overall), self.session.theme)
        self.later.setVisible(bool(overall))
        self.details.show()
        with QSignalBlocker(self.table.selectionModel()):
            self.table.setCurrentIndex(self.model.index(index, 0))
        self.table.scrollTo(self.model.index(index, 0))
        self.table.viewport().update()

    def _step(self, current: QModelIndex, previous: QModelIndex) -> None:
        # A table that gains the focus makes its first line current, which is no choice of the user's.
        if previous.isValid():
            self._go_to(current)

    def _go_to(self, index: QModelIndex) -> None:
        if not ((found := self._shown) and index.isValid()):
            return
        episodes, line = found.episodes, index.row()
        places = episodes.places[episodes.borders[line] : episodes.borders[line + 1]]

        rows, selection = found.timeline.rows[places], self.workspace.state.selection
        # A click comes both as a change of line and as a click, and must be one step of undo.
        if self.is_current and not (
            selection and selection.rows is not None and selection.count == selection.rows[rows].sum() == len(rows)
        ):
            self.select_rows(rows, narrow=True)
        move_cursor(self.session, found.timeline, found.timeline.times[places[0]])

    def _use_data(self) -> None:
        if self.workspace.data:
            set_limit(self.session, self.workspace.data)


def _episode(found: Watch, index: int) -> tuple[Episode, list[Cause]]:
    """An episode, and its causes over all its rows if it goes on well beyond its onset."""
    episode = found.episodes[index]
    return episode, found.monitoring.causes(sample(episode.rows, 2000)) if len(episode.rows) > 2 * ONSET_ROWS else []


def _bars(causes: Sequence[Cause]) -> list[Bar]:
    return [
        Bar(cause.name, f"{cause.share:.0%}", cause.share, f"{number(cause.actual)}, expected {number(cause.expected)}")
        for cause in causes[:_CAUSES]
        if cause is causes[0] or cause.share >= _LEAST_SHARE
    ]
