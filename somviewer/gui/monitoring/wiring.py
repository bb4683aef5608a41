"""What this package adds to the window."""

from typing import TYPE_CHECKING

from somviewer.gui.command import Command
from somviewer.gui.panels.tabs import Page
from somviewer.gui.panels.welcome import Example
from somviewer.gui.views.view import View

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow

MAIN_VIEWS: tuple[type[View], ...] = ()
LOWER_VIEWS: tuple[type[View], ...] = ()
SIDE_PAGES: tuple[Page, ...] = ()


def attach(window: "MainWindow") -> tuple[list[Command], list[Example]]:
    return [], []
