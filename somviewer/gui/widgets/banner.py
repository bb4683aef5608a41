"""A line across the top of the window: what went wrong, or what calls for caution."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from somviewer.gui.base.controls import button, having, label, literal, row, with_role
from somviewer.gui.base.session import Offer


class Banner(QFrame):
    """A message with up to two things to do about it, of which `action` is the first."""

    def __init__(self, role: str, *, can_close: bool) -> None:
        super().__init__()
        self._offers: tuple[Offer | None, ...] = ()
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.action, self.other = (button("Answer", partial(self._act, index)) for index in range(2))
        layout = row(
            self.message, self.action, self.other, *([button("Dismiss", self.hide, "link")] if can_close else [])
        )
        layout.setContentsMargins(10, 4, 6, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        with_role(self, role).hide()

    def say(self, message: str, first: Offer | None = None, second: Offer | None = None) -> None:
        self._offers = first, second
        self.message.setText(message[:1200])
        for widget, offer in zip((self.action, self.other), self._offers, strict=True):
            text = offer[0] if offer else "Answer"
            having(widget, text=literal(text), accessibleName=text, visible=bool(offer))
        self.setVisible(bool(message))

    def _act(self, index: int) -> None:
        if offer := self._offers[index]:
            self.hide()
            offer[1]()
