"""A combo box that is tied to one of the workspace's options."""

from collections.abc import Callable
from typing import Any

from somviewer.gui.base.controls import Choices, combo, fill_combo, label, row
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.workspace.view_options import ViewOptions
from somviewer.workspace.workspace import Workspace


class OptionBox(Panel):
    """A labelled combo box that shows and sets one field of the options `kind`."""

    def __init__(
        self,
        session: Session,
        kind: type[ViewOptions],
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
