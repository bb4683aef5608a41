"""What every view is: a row of controls over a picture that can also be drawn as a figure."""

from collections.abc import Callable
from typing import Any, ClassVar

from PySide6.QtCore import QSizeF, Signal
from PySide6.QtGui import QPainter

from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.widgets import Choices, combo, fill_combo, label, row
from somviewer.workspace.workspace import Workspace

# Touches no widget, so it may run on any thread.
Drawing = Callable[[QPainter], None]
NO_MAP = "Press Train to make a map of this data."
NO_DATA = "Open data that fits this map to see this."


class View(Part):
    """`name` is the view's name on the command line and in saved files, `title` its tab, `about` its tooltip."""

    name: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]
    menu_requested = Signal(object)

    def drawing(self, size: QSizeF) -> Drawing:
        """The picture as of the last `refresh`, in vector shapes, with its title and legend."""
        raise NotImplementedError

    def frame_like(self, other: Any) -> None:
        """Take over the zoom of another view of the same kind."""

    def fit(self) -> None:
        """Undo all zooming and panning."""

    def toggle_play(self) -> None:
        """Start or pause the view's animation, if it has one."""


class OptionBox(Part):
    """A labelled combo box that shows and sets one field of the options `kind`."""

    def __init__(
        self,
        session: Session,
        kind: type,
        field: str,
        title: str,
        choices: Choices | Callable[[Workspace], Choices],
        help_text: str = "",
        *,
        letters: int = 9,
    ) -> None:
        super().__init__(session)
        self._kind, self._field, self._choices = kind, field, choices
        self.box = combo(title, help_text=help_text, letters=letters)
        self.box.currentIndexChanged.connect(self._choose)
        self.bar = row(label(title, "muted"), self.box, spacing=4)
        self.setLayout(self.bar)

    def current(self) -> Any:
        return getattr(self.workspace.get(self._kind), self._field)

    def refresh(self) -> None:
        fill_combo(
            self.box, self._choices(self.workspace) if callable(self._choices) else self._choices, self.current()
        )

    def _choose(self) -> None:
        self.workspace.set(self._kind, **{self._field: self.box.currentData()})
