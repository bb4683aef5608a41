"""The monitoring commands and example, and what watches the workspace for them."""

from functools import partial
from typing import TYPE_CHECKING

from somviewer.gui.command import Command
from somviewer.gui.monitoring.cursor import RowTracker
from somviewer.gui.monitoring.example import PAGES, start_example
from somviewer.gui.monitoring.limits import ask_limit
from somviewer.gui.monitoring.poller import FilePoller
from somviewer.gui.monitoring.timeline import FOLLOW_HELP
from somviewer.gui.panels.welcome import Example
from somviewer.workspace.following import can_follow, is_followed, toggle_following
from somviewer.workspace.monitoring_updates import keep_calibrated
from somviewer.workspace.options import Display

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow


def attach(window: "MainWindow") -> tuple[list[Command], list[Example]]:
    session, workspace = window.session, window.workspace

    def has_both() -> object:
        return workspace.entry and workspace.data and not workspace.live

    def shows_cursor() -> bool:
        return any(getattr(workspace.get(Display), panel) == page for panel, page in PAGES.items())

    # Calibrating trains five more maps, so it waits until the user monitors.
    session.changed.connect(lambda: keep_calibrated(workspace) if shows_cursor() else None)
    RowTracker(window, session, shows_cursor)
    FilePoller(window, session)
    example = partial(start_example, window)
    commands = [
        Command("monitor", "Map", "&Monitor the process", partial(window.show_page, **PAGES), "M",
                lambda: not workspace.is_empty, about="Show trajectory, timeline and alarms", starts_group=True),
        Command("set_limit", "Map", "Set the alarm &limit…", partial(ask_limit, window, session), "", has_both),
        Command("follow", "Map", "&Follow the file", partial(toggle_following, workspace), "",
                partial(can_follow, workspace), partial(is_followed, workspace), about=FOLLOW_HELP),
        Command("monitor_example", "Learn", "Monitor a chemical &plant", example),
    ]  # fmt: skip
    return commands, [
        Example("monitor", "Monitor a process", "A chemical plant runs into a fault. Find its cause.", example)
    ]
