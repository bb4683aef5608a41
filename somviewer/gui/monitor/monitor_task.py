"""The Monitor task's page, commands and example."""

from functools import partial

from PySide6.QtWidgets import QBoxLayout

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.calibration import calibrate
from somviewer.core.training.algorithms import train
from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Responder, Session
from somviewer.gui.monitor.alarms_panel import AlarmsPanel, export_alarms
from somviewer.gui.monitor.limit_dialog import ask_limit
from somviewer.gui.monitor.normal_panel import NormalPanel, train_on_periods
from somviewer.gui.monitor.poller import FilePoller
from somviewer.gui.monitor.sensors_view import SensorsView
from somviewer.gui.monitor.status_strip import FOLLOW_HELP, StatusStrip
from somviewer.gui.monitor.timeline_view import TimelineView
from somviewer.gui.monitor.trajectory_view import TrajectoryView
from somviewer.gui.monitor.trend_view import TrendView
from somviewer.gui.panels.examples import open_example
from somviewer.gui.views.task import Example, Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace import edits
from somviewer.workspace.monitor.alarm_focus import Focus
from somviewer.workspace.monitor.following import file_to_follow, is_followed, toggle_following
from somviewer.workspace.monitor.watch import MonitorOptions, TrailOptions, limits_of
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Selection
from somviewer.workspace.view_options import Pages
from somviewer.workspace.workspace import Workspace


class MonitorPage(TaskPage):
    """The status stands over the main view. Until there is a map, the sensors have the timeline's room too."""

    def __init__(self, session: Session) -> None:
        def has_map(workspace: Workspace) -> object:
            return workspace.map

        self._workspace, self.status = session.workspace, StatusStrip(session)
        views = [Tab.of(SensorsView), Tab.of(TrendView, is_useful=has_map), Tab.of(TrajectoryView, is_useful=has_map)]
        main = Tabs(session, views, (MonitorOptions, "view"))
        side = Tabs(session, [Tab.of(NormalPanel), Tab.of(AlarmsPanel, is_useful=has_map)], (MonitorOptions, "side"))
        super().__init__(main, side, Tabs(session, [Tab.of(TimelineView)]), (290, 170))
        layout = main.layout()
        assert isinstance(layout, QBoxLayout)
        layout.insertWidget(0, self.status)

    def is_wanted(self, panel: str) -> bool:  # type: ignore[override]
        return super().is_wanted(panel) and (panel != "lower" or self._workspace.map is not None)


def _start_example(session: Session) -> None:
    """Train on the Tennessee Eastman plant's normal operation, and show one of its faults."""
    workspace = session.workspace

    def train_map() -> None:
        if data := workspace.data:
            session.run("Training", lambda _: calibrate(train(data.resolve()), data.dataset), open_fault)

    def open_fault(som: Map) -> None:
        edits.add_trained(workspace, som, "Plant")
        open_example(session, "plant-fault.csv", show)

    def show() -> None:
        workspace.commit("open", merge=True, selection=Selection())
        workspace.set(TrailOptions, **vars(TrailOptions()))
        workspace.set(MonitorOptions, view="trajectory", side="alarms")
        workspace.set(Focus, **vars(Focus()))
        workspace.set(Pages, task="monitor")

    open_example(session, "plant-normal.csv", train_map)


def _attach(session: Session) -> list[Command | Example]:
    workspace, example = session.workspace, partial(_start_example, session)

    def keep_limits(request: Request, found: Limits | InputError | None) -> None:
        if isinstance(found, Limits) and (som := request.state.map) and som.limits is None:
            workspace.amend_map(
                som, lambda each: each if each.limits else each.replace(limits=found), needs_saving=True
            )

    def has_both() -> object:
        return workspace.map and workspace.data and not workspace.live

    FilePoller.of(session)
    limits = Responder(session, lambda request: limits_of(request, request.settled.require_map()), keep_limits)
    # A look at the task leaves the map as it is, but following a file puts its limits to use.
    session.changed.connect(lambda: limits.update() if is_followed(workspace) else limits.let_go())
    return [
        Command("train_normal", "Map", "Train on the &normal periods", partial(train_on_periods, session), "",
                lambda: workspace.data and workspace.data.logbook.normal, starts_group=True),
        Command("set_limit", "Map", "Set the alarm ru&le…", partial(ask_limit, session), "", has_both),
        Command("export_alarms", "Map", "Export the &alarms…", partial(export_alarms, session), "", has_both),
        Command("follow", "Map", "&Follow the file", partial(toggle_following, workspace), "",
                partial(file_to_follow, workspace), partial(is_followed, workspace), about=FOLLOW_HELP),
        Command("monitor_example", "Learn", "Monitor a chemical &plant", example, starts_group=True),
        Example("monitor", "Monitor a process", "A chemical plant runs into a fault. Find its cause.", example),
    ]  # fmt: skip


def _is_useful(workspace: Workspace) -> object:
    """Without a map, only a table with a time invites monitoring, unless the user is at it already."""
    data = workspace.data
    return data and (workspace.map or data.with_role("time") or workspace.get(Pages).task == "monitor")


MONITOR_TASK = Task(
    "monitor",
    "Monitor",
    "Is the process normal now, and if not, why?",
    MonitorPage,
    _is_useful,
    (TrajectoryView, TimelineView, TrendView, SensorsView),
    _attach,
)
