"""The alarms, what the user does about them, and the causes of the one in focus."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView

from somviewer.core.errors import InputError
from somviewer.core.monitoring.causes import main_causes
from somviewer.core.monitoring.episodes import ONSET_ROWS, Episode
from somviewer.core.monitoring.logbook import AlarmRemark, alarm_table
from somviewer.core.wording import counted, number, percent
from somviewer.gui.base.controls import (
    STRETCH,
    CompactTable,
    button,
    column,
    described,
    frame,
    having,
    label,
    row,
    scrolling,
    tip,
    with_role,
)
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.monitor.alarm_list import AlarmList, AlarmModel, CauseList
from somviewer.gui.monitor.cursor import move_cursor
from somviewer.gui.monitor.limit_dialog import set_limit
from somviewer.gui.monitor.normal_panel import retrain
from somviewer.gui.widgets.asking import ask_to_save
from somviewer.workspace.monitor.alarm_focus import Focus, focused_alarm, focused_index, focused_sensor
from somviewer.workspace.monitor.normal_periods import accepting, change_logbook
from somviewer.workspace.monitor.watch import MonitorOptions, watch
from somviewer.workspace.request import Request
from somviewer.workspace.table_sources import require_export

_NO_LIMIT = (
    "This map has no alarm limit. Open the data that it was trained on, or set the limit from any other period "
    "of normal operation."
)
_KEEP = (
    "This limit follows from the open training data. Once it is kept, the map has it when saved or exported, and "
    "exported rows and the report have the alarms."
)
_BLIND = "Too few sensors have a value for these rows to be judged."
_FORMATS = (("CSV", [".csv"]), ("Excel workbook", [".xlsx"]), ("Tab-separated text", [".tsv"]))
_LINES = 5


def export_alarms(session: Session) -> None:
    def write(path: Path) -> None:
        from somviewer.formats.tables.table_writing import write_table

        request = session.workspace.request()

        def work(_: object) -> None:
            require_export(request.state, path)
            if (found := watch(request)).limit is None:
                raise InputError(_NO_LIMIT)
            write_table(alarm_table(found.episodes, request.data.logbook if request.data else None), path)

        session.run(f"Writing {path.name}", work, lambda _: session.noticed.emit(f"Wrote {path}"), essential=True)

    if data := session.workspace.data:
        ask_to_save(session.window, "Export the alarms", _FORMATS, f"{data.name} alarms", write)


class AlarmsPanel(AnswerPanel[AlarmList]):
    name, title, about = "alarms", "Alarms", "When the process left normal operation, and which sensors caused it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.caption, self.summary = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.export = button(
            "Export…", partial(export_alarms, session), "link", "Write the alarms and notes as a table."
        )
        self.all = button("Acknowledge all", self._acknowledge_all, "link")
        self.use = button("Use this data as normal", self._use_data, help_text="Set the limit from the data on show.")
        self.keep = button("Keep the limit with the map", self._keep_limit, help_text=_KEEP)
        self.table = self._make_table()
        self.heading, self.span = label(role="strong", wrap=True), label(role="muted", wrap=True)
        self.acknowledge = button("Acknowledge", self._acknowledge)
        self.accept = button(
            "This was normal", self._accept, help_text="Add it to the normal periods, and train again."
        )
        self.note = described(QLineEdit(placeholderText="Add a note"), "Note")
        self.note.textEdited.connect(self._annotate)
        theme = session.theme
        self.onset = CauseList("It began with", f"Each sensor's share in the first {ONSET_ROWS} rows.", 3, theme)
        self.overall = CauseList("Over the whole alarm", "Each sensor's share, every row counting alike.", 4, theme)
        self.faults = CauseList("Faulty sensors", "The share of the alarm's rows in which each failed.", 4, theme)
        for each in (self.onset, self.overall, self.faults):
            each.chosen.connect(self._show_trend)
        self.details = frame(column(
            self.heading, self.span, row(self.acknowledge, self.accept), self.note, self.onset, self.overall,
            self.faults, spacing=5,
        ))  # fmt: skip
        top, second = row(self.caption, self.export), row(self.summary, self.all)
        top.setStretch(0, 1)
        second.setStretch(0, 1)
        page = column(top, second, self.use, self.keep, self.table, self.details, STRETCH, margin=10, spacing=4)
        self.setLayout(column(scrolling(frame(page), "Alarms")))
        self.explain("")

    def _make_table(self) -> QTableView:
        table = having(CompactTable("Alarms"), horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.model = AlarmModel(table)
        table.setModel(self.model)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        header = having(table.horizontalHeader(), resizeContentsPrecision=0, minimumSectionSize=16)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(3, QHeaderView.ResizeMode.Stretch)
        table.clicked.connect(self._go_to)
        table.selectionModel().currentRowChanged.connect(self._step)
        return table

    @classmethod
    def compute(cls, request: Request) -> AlarmList:
        found = watch(request)
        assert request.data
        logbook, sensor = request.data.logbook, found.monitoring.evaluation.map.names[focused_sensor(request, found)]
        acknowledged = logbook.are_acknowledged(found.episodes) if found.limit is not None else np.zeros(0, bool)
        index, alarm = focused_index(request, found), focused_alarm(request, found)
        return AlarmList(found, logbook, acknowledged, index, alarm, sensor)

    def present(self, answer: AlarmList) -> None:
        found, count, new = answer.watch, len(answer.acknowledged), int(np.count_nonzero(~answer.acknowledged))
        rows, watched = len(found.episodes.places), len(found.timeline.rows) - len(found.marks["normal"])
        summary = (
            f"{percent(rows / watched, 0 if rows in (0, watched) else 1)} of {counted(watched, 'row')}"
            if watched
            else ""
        )
        title = (counted(count, "alarm") if count else "No alarms") + (f", {new:,} new" if 0 < new < count else "")
        self._say(*(("No limit yet", _NO_LIMIT) if found.limit is None else (title, summary)), count)
        self.use.setVisible(found.limit is None)
        self.keep.setVisible(found.limit is not None and not (self.workspace.map and self.workspace.map.limits))
        self.all.setVisible(new > 1)
        with QSignalBlocker(self.table.selectionModel()):
            self.model.show_alarms(answer)
            if answer.index is not None and self.table.currentIndex().row() != (
                line := self.model.flipped(answer.index)
            ):
                self.table.setCurrentIndex(self.model.index(line, 1))
                self.table.scrollTo(self.model.index(line, 0))
        self.table.viewport().update()
        line_height = self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(
            self.table.horizontalHeader().sizeHint().height() + line_height * min(count, _LINES) + 4
        )
        if answer.alarm:
            self._show(answer, answer.alarm)

    def explain(self, problem: str) -> None:
        self._say("Alarms", problem, 0)
        self.model.show_alarms(None)
        for each in (self.use, self.keep, self.all):
            each.hide()

    def _say(self, title: str, text: str, count: int) -> None:
        self.caption.setText(title)
        self.summary.setText(text)
        for each in (self.table, self.details, self.export):
            each.setVisible(count > 0)

    def _show(self, answer: AlarmList, alarm: Episode) -> None:
        timeline, theme, remark = answer.watch.timeline, self.session.theme, self._remark(alarm)
        is_active = answer.watch.episodes.is_active and answer.index == len(answer.acknowledged) - 1
        until = "and still on" if is_active else f"until {timeline.text(alarm.end)}"
        self.heading.setText(f"Alarm from {timeline.text(alarm.start)}")
        peak = f"Peak {number(alarm.peak, 3)}." if alarm.causes else _BLIND
        self.span.setText(f"{counted(len(alarm.rows), 'row')} {until}. {peak}")
        having(self.acknowledge, enabled=not remark.acknowledged, text="Acknowledge" + "d" * bool(remark.acknowledged))
        self.acknowledge.setToolTip(tip(remark.acknowledged or "Record that this alarm has been seen."))
        with_role(self.acknowledge, "" if remark.acknowledged else "primary")
        if self.note.text() != remark.note:
            self.note.setText(remark.note)
        onset, overall = main_causes(alarm.causes, 3), main_causes(alarm.overall_causes, 4)
        is_alike = len(alarm.rows) <= 2 * ONSET_ROWS or all(cause.kind != "deviation" for cause in (*onset, *overall))
        told = {(cause.name, cause.kind) for cause in onset}
        shown = answer.sensor if self.workspace.get(MonitorOptions).view == "trend" else ""
        self.onset.show_causes(onset, shown, theme)
        self.overall.show_causes([] if is_alike else overall, shown, theme)
        self.faults.show_causes(
            [each for each in alarm.sensor_faults if (each.name, each.kind) not in told], shown, theme
        )

    def _remark(self, alarm: Episode) -> AlarmRemark:
        """As it is now, which may be a keystroke ahead of the answer on show."""
        data = self.workspace.data
        return data.logbook.remark(alarm.start, alarm.end) if data else AlarmRemark(alarm.start, alarm.end)

    def _alarm(self) -> Episode | None:
        """The alarm on show, unless other data has taken the place of its own."""
        shown, data = self.shown and self.shown.data, self.workspace.data
        return self.answer.alarm if self.answer and shown and data and shown.name == data.name else None

    def _record(self, action: str, remarks: list[AlarmRemark], merge: bool = False) -> None:
        if data := self.workspace.data:
            change_logbook(self.workspace, action, data.logbook.remarking(remarks), merge=merge)

    def _acknowledge(self) -> None:
        if alarm := self._alarm():
            self.note.setFocus()
            self._record("acknowledging", [replace(self._remark(alarm), acknowledged=_now())])

    def _acknowledge_all(self) -> None:
        if self._alarm() and self.answer and (data := self.workspace.data):
            found, is_new, logbook = self.answer.watch.episodes, ~self.answer.acknowledged, data.logbook
            periods = zip(found.starts[is_new].tolist(), found.ends[is_new].tolist(), strict=True)
            remarks = (*logbook.remarks, *(AlarmRemark(*period, _now()) for period in periods))
            change_logbook(self.workspace, "acknowledging", replace(logbook, remarks=remarks))

    def _annotate(self, text: str) -> None:
        """Each keystroke counts at once, so that a new alarm cannot take the note. The run of them is one step."""
        if (alarm := self._alarm()) and self.answer and (data := self.workspace.data):
            self.workspace.set(Focus, data=data.name, time=alarm.start)
            action = f"note on {self.answer.watch.timeline.text(alarm.start)}"
            self._record(action, [replace(self._remark(alarm), note=text)], merge=True)

    def _accept(self) -> None:
        if alarm := self._alarm():
            retrain(self.session, lambda request: accepting(request, alarm))

    def _show_trend(self, sensor: str) -> None:
        if (som := self.workspace.map) and not any(sensor in (each.name, each.column) for each in som.recipe.features):
            self.session.noticed.emit(f"'{sensor}' is a label, and has no trend.")
            return
        self.workspace.set(Focus, sensor=sensor)
        self.workspace.set(MonitorOptions, view="trend", extent="alarm")

    def _step(self, current: QModelIndex, previous: QModelIndex) -> None:
        # A table that gains the focus makes its first line current, which is no choice of the user's.
        if previous.isValid():
            self._go_to(current)

    def _go_to(self, line: QModelIndex) -> None:
        if not (self.answer and line.isValid() and (data := self.workspace.data)):
            return
        found, index = self.answer.watch.episodes, self.model.flipped(line.row())
        rows, selection = (
            found.timeline.rows[found.places[slice(*found.borders[index : index + 2])]],
            self.workspace.state.selection,
        )
        # A click comes both as a change of line and as a click, and must be one step of undo.
        if self.is_current and not (
            selection and selection.rows is not None and selection.count == selection.rows[rows].sum() == len(rows)
        ):
            self.select_rows(rows, narrow=True)
        self.workspace.set(Focus, data=data.name, time=float(found.starts[index]), sensor="")
        move_cursor(self.session, found.timeline, found.starts[index])

    def _keep_limit(self) -> None:
        if self.answer and (som := self.workspace.map):
            watched = self.answer.watch.monitoring.evaluation.map
            if watched.codebook is som.codebook:
                self.workspace.change_map("keeping the alarm limit", som.replace(limits=watched.limits))

    def _use_data(self) -> None:
        if self.workspace.data:
            set_limit(self.session, self.workspace.data)


def _now() -> str:
    return datetime.now().isoformat(" ", "minutes")
