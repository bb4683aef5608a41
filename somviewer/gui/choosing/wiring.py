"""The commands that find the best map."""

from typing import TYPE_CHECKING

from somviewer.gui.choosing.finder import Finder
from somviewer.gui.command import Command
from somviewer.gui.panels.welcome import Example

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow


def attach(window: "MainWindow") -> tuple[list[Command], list[Example]]:
    finder = Finder(window)
    about = "Train maps of several sizes from several starts, and pick the best"
    return [
        Command("find_best", "Map", "Find &best", finder.find, "Ctrl+B", finder.is_ready, icon="best", about=about,
                starts_group=True),
        Command("find_best_options", "Map", "Find best with &options…", finder.ask, "Ctrl+Shift+B", finder.is_ready),
    ], []  # fmt: skip
