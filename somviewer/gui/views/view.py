"""What every view is: a pure function from a request to a picture, and the widget that shows that picture."""

from typing import Any, ClassVar, TypeVar

from PySide6.QtCore import Signal

from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.rendering.styles import Picture

P = TypeVar("P", bound=Picture)


class View(AnswerPanel[P]):
    """`name` is the view's name on the command line and in saved files, `title` its tab, `about` its tooltip.

    Figures and the report call `compute` alone, and make no widget.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]
    menu_requested = Signal(object)

    @property
    def zoom(self) -> Any:
        """How it is zoomed, for `FigureStyle`."""

    def fit(self) -> None:
        """Undo all zooming and panning."""
