"""The Tennessee Eastman example: train on normal operation, then play into a fault."""

from typing import TYPE_CHECKING

from somviewer.core.maps.map import Map
from somviewer.core.monitoring.calibration import calibrate
from somviewer.core.training.algorithms import train
from somviewer.gui.monitoring.cursor import move_cursor
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.monitoring import Course, watch
from somviewer.workspace.selection import Selection

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow

PAGES = {"view": "trajectory", "lower": "timeline", "side": "alarms"}
# The fault begins after row 160, so this leaves a few seconds of normal operation.
_START = 125


def start_example(window: "MainWindow") -> None:
    session, workspace = window.session, window.workspace

    def train_map() -> None:
        if not (data := workspace.data):
            return

        def open_fault(som: Map) -> None:
            edits.add_trained(workspace, som, data.name, "Plant")
            window.opening.open([resource("examples", "plant-fault.csv")], show, remember=False)

        session.run("Training", lambda _: calibrate(train(data.dataset), data.dataset), open_fault)

    def show() -> None:
        workspace.options[Course.__name__] = Course()
        workspace.commit("open", merge=True, selection=Selection())
        window.show_page(**PAGES)
        session.attempt(play)

    def play() -> None:
        window.views.catch_up()
        if (found := watch(workspace)) and len(found.errors) > _START:
            view = window.views.page("trajectory")
            view.refresh()
            move_cursor(session, found.timeline, found.timeline.times[_START])
            view.player.play(view.isVisible())

    window.opening.open([resource("examples", "plant-normal.csv")], train_map, remember=False)
