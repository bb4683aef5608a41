"""The periods of normal operation, training on them, and what the limit was learnt from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.logbook import Period
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.verdicts import AT_ONCE
from somviewer.core.wording import counted, listed, number
from somviewer.gui.base.controls import (
    STRETCH,
    button,
    clear_layout,
    column,
    frame,
    having,
    label,
    row,
    scrolling,
    with_role,
)
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.monitor.limit_dialog import ask_limit, set_limit
from somviewer.workspace.monitor.alarm_focus import Focus
from somviewer.workspace.monitor.normal_periods import Retrained, mark_period, trained_on_periods
from somviewer.workspace.monitor.series import timeline_of
from somviewer.workspace.monitor.watch import MonitorOptions, limits_of
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry

_HOW = "Drag over the sensors to mark each period in which the plant ran well. The rest is then monitored."
_MOST_LISTED = 30
_TITLE = "Training"


@dataclass(frozen=True, eq=False)
class NormalSummary:
    timeline: Timeline
    limits: Limits | None


def retrain(session: Session, work: Callable[[Request], Retrained]) -> None:
    """Train and calibrate in the background, and then show the alarms."""
    workspace, request = session.workspace, session.workspace.request().settled
    if earlier := session.jobs.titled(_TITLE):
        earlier.abandon()

    def done(result: Retrained) -> None:
        result.apply(workspace)
        workspace.set(MonitorOptions, side="alarms", view="trend")
        workspace.set(Focus, **vars(Focus()))
        if (limits := result.map.limits) and (normal := limits.normal):
            more = f" {normal.left_out_text}" if len(normal.left_out) else ""
            session.noticed.emit(f"Trained on {counted(normal.rows, 'normal row')}.{more}")

    session.run(_TITLE, lambda _: work(request), done)


def train_on_periods(session: Session) -> None:
    if data := session.workspace.data:
        retrain(session, lambda request: Retrained(trained_on_periods(request, data), data.name))


class NormalPanel(AnswerPanel[NormalSummary]):
    name, title = "normal", "Normal operation"
    about = "The periods that the plant is compared with, and the alarm rule."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.caption, self.periods = label(role="title", wrap=True), column(spacing=4)
        self._listed: object = None
        self.add = button("Add the selected rows", self._add_selection, "link", "Mark the selected rows as normal.")
        self.train = button("Train on these periods", partial(train_on_periods, session), "primary")
        self.learnt, self.rule, self.left_out = (label(wrap=True) for _ in range(3))
        self.change = button("Change…", partial(ask_limit, session), "link", "Set the limit, the delay and the hold.")
        self.show_rows = button("Select them", self._select_left_out, "link")
        self.keep = button("Keep them", self._keep_all, "link", "Accept these rows as normal states of their own.")
        self.wild = frame(
            column(self.left_out, row(self.show_rows, self.keep, STRETCH), margin=8, spacing=2), "caution"
        )
        heading = row(label("Alarm rule", "title"), STRETCH, self.change)
        heading.setContentsMargins(0, 8, 0, 0)
        self.details = frame(column(heading, self.rule, with_role(self.learnt, "muted"), self.wild))
        page = column(
            self.caption, label(_HOW, "muted", wrap=True), self.periods, row(self.add, STRETCH), self.train,
            self.details, STRETCH, margin=10,
        )  # fmt: skip
        self.setLayout(column(scrolling(frame(page), self.title)))

    @classmethod
    def compute(cls, request: Request) -> NormalSummary:
        som = request.state.map
        return NormalSummary(timeline_of(request), limits_of(request.settled, som) if som else None)

    def present(self, answer: NormalSummary) -> None:
        assert self.shown and self.shown.data
        periods, selection, limits = self.shown.data.logbook.normal, self.shown.state.selection, answer.limits
        self.caption.setText(counted(len(periods), "normal period") if periods else "No period is marked")
        if (listed := (self.shown.data.name, answer.timeline.kind, periods)) != self._listed:
            self._listed = listed
            self._list(answer.timeline, periods)
        self.add.setVisible(bool(selection and selection.rows is not None and selection.row is None))
        self.train.setEnabled(bool(periods))
        self.details.setVisible(bool(limits))
        if limits:
            normal = limits.normal
            self.rule.setText(_rule(limits))
            self.learnt.setText(_origin(limits))
            self.wild.setVisible(bool(normal and len(normal.left_out)))
            self.left_out.setText(normal.left_out_text if normal else "")
            self.show_rows.setVisible(bool(normal and normal.data_name == self.shown.data.name))
            self.keep.setVisible(self._source() is not None)

    def _list(self, timeline: Timeline, periods: tuple[Period, ...]) -> None:
        clear_layout(self.periods)
        for period in periods[:_MOST_LISTED]:
            places = timeline.between(*period)
            text = label(f"{timeline.text(period[0])} to {timeline.text(period[1])}", wrap=True)
            remove = having(
                button("Remove", partial(self._remove, period), "link"), accessibleName=f"Remove {text.text()}"
            )
            size = label(counted(places.stop - places.start, "row"), "muted")
            self.periods.addWidget(frame(column(text, row(size, STRETCH, remove), margin=6, spacing=0), "card"))
        if len(periods) > _MOST_LISTED:
            self.periods.addWidget(label(f"and {len(periods) - _MOST_LISTED:,} more", "muted"))

    def _remove(self, period: Period) -> None:
        if self.answer:
            mark_period(self.workspace, self.answer.timeline, self.answer.timeline.between(*period), False)

    def _add_selection(self) -> None:
        selection = self.workspace.state.selection
        if self.answer and self.is_current and selection and selection.rows is not None:
            mark_period(self.workspace, self.answer.timeline, self.answer.timeline.ordered(selection.rows))

    def _source(self) -> DataEntry | None:
        """The open table that the limit was learnt from."""
        normal = self.answer.limits.normal if self.answer and self.answer.limits else None
        return next((data for data in self.workspace.state.datasets if normal and data.name == normal.data_name), None)

    def _select_left_out(self) -> None:
        if self.answer and self.answer.limits and (normal := self.answer.limits.normal):
            self.select_rows(normal.left_out[normal.left_out < len(self.answer.timeline.rows)], narrow=True)

    def _keep_all(self) -> None:
        if source := self._source():
            set_limit(self.session, source, keep_all=True)


def _rule(limits: Limits) -> str:
    at_once = f", or by one above {number(AT_ONCE * limits.distance, 3)}" if limits.delay > 1 else ""
    return (
        f"Raised by {counted(limits.delay, 'row')} above {number(limits.distance, 3)}{at_once}. "
        f"Cleared by {counted(limits.hold, 'row')} below {number(limits.clear * limits.distance, 3)}."
    )


def _origin(limits: Limits) -> str:
    if not (normal := limits.normal):
        return "This limit is on the quantization error alone. One that is learnt from normal data catches more."
    states = f", in {counted(len(normal.states.centres), 'operating state')}" if normal.states else ""
    text = f"Learnt from {counted(normal.rows, 'row')} of {normal.data_name}{states}."
    if limits.distance != normal.limit:
        text += f" The limit is set to {number(limits.distance / normal.limit, 3)} times the learnt one."
    if labels := list(normal.checks.categories):
        text += f" A new value in {listed(labels)} is an alarm."
    return text
