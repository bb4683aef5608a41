"""The Monitor task's page, commands and example."""

from functools import partial

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.calibration import calibrate
from somviewer.core.training.algorithms import train
from somviewer.gui.base.command import Command
from somviewer.gui.base.session import Responder, Session
from somviewer.gui.monitor.alarms_panel import AlarmsPanel
from somviewer.gui.monitor.limit_dialog import ask_limit
from somviewer.gui.monitor.poller import FilePoller
from somviewer.gui.monitor.timeline_view import FOLLOW_HELP, TimelineView
from somviewer.gui.monitor.trajectory_view import TrajectoryView
from somviewer.gui.panels.examples import open_example
from somviewer.gui.views.task import Example, Task, TaskPage
from somviewer.gui.widgets.tabs import Tab, Tabs
from somviewer.workspace import edits
from somviewer.workspace.monitor.following import can_follow, is_followed, toggle_following
from somviewer.workspace.monitor.watch import TrailOptions, limit_of
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Selection
from somviewer.workspace.view_options import Pages


def _page(session: Session) -> TaskPage:
    main, side, lower = (Tabs(session, [Tab.of(panel)]) for panel in (TrajectoryView, AlarmsPanel, TimelineView))
    return TaskPage(main, side, lower, (270, 180))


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
        workspace.set(Pages, task="monitor")

    open_example(session, "plant-normal.csv", train_map)


def _attach(session: Session) -> list[Command | Example]:
    workspace, example = session.workspace, partial(_start_example, session)

    def keep_limit(request: Request, found: float | InputError | None) -> None:
        if isinstance(found, float) and (som := request.state.map) and som.limit is None:
            workspace.amend_map(som, lambda each: each if each.limits else each.with_limit(found), needs_saving=True)

    FilePoller(session)
    limit = Responder(session, lambda request: limit_of(request, request.settled.require_map()), keep_limit)
    # Finding a limit trains five more maps, so it waits until the user monitors.
    session.changed.connect(lambda: limit.update() if workspace.get(Pages).task == "monitor" else None)
    return [
        Command("set_limit", "Map", "Set the alarm &limit…", partial(ask_limit, session), "",
                lambda: workspace.map and workspace.data and not workspace.live, starts_group=True),
        Command("follow", "Map", "&Follow the file", partial(toggle_following, workspace), "",
                partial(can_follow, workspace), partial(is_followed, workspace), about=FOLLOW_HELP),
        Command("monitor_example", "Learn", "Monitor a chemical &plant", example, starts_group=True),
        Example("monitor", "Monitor a process", "A chemical plant runs into a fault. Find its cause.", example),
    ]  # fmt: skip


MONITOR_TASK = Task(
    "monitor",
    "Monitor",
    "Is the process normal now, and if not, why?",
    _page,
    lambda workspace: workspace.map and workspace.data,
    (TrajectoryView, TimelineView),
    _attach,
)
