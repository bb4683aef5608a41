"""What the user may change about a figure, and what any picture can do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from PySide6.QtCore import QSizeF
from PySide6.QtGui import QPainter

from somviewer.workspace.themes import Theme

# Touches no widget, so it may run on any thread.
Drawing = Callable[[QPainter], None]


@dataclass(frozen=True)
class FigureStyle:
    """None, and '' for the palette, leave a thing as the view has it. An empty `title` leaves the title out.

    `low` and `high` are the ends of the colour scale in the data's own units, and `zoom` is a view's.
    """

    title: str | None = None
    palette: str = ""
    low: float | None = None
    high: float | None = None
    zoom: Any = None


class Picture(Protocol):
    """Plain data, from which the window, figures and the report all draw."""

    @property
    def title(self) -> str: ...

    def least_width(self, theme: Theme, style: FigureStyle) -> float:
        """The width that a figure needs to hold all of its names, or 0."""
        ...

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        """The height at which it fills a figure of this width, with no room to spare."""
        ...

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        """The picture in vector shapes, with its title and legend."""
        ...
