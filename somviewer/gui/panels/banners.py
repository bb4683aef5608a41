"""Lines across the top of the window: what went wrong, and what calls for caution."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from somviewer.core.analysis.health import flatters
from somviewer.core.errors import AbsentColumns, InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.wording import counted
from somviewer.gui.part import Part
from somviewer.gui.session import Offer, Session
from somviewer.gui.widgets import button, column, having, label, literal, row, with_role
from somviewer.workspace.findings import training_evaluation
from somviewer.workspace.state import MapEntry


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


class Cautions(Part):
    """What the user must know before trusting the picture. It stays for as long as it is true."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.banner = Banner("caution", can_close=False)
        self.setLayout(column(self.banner))

    def refresh(self) -> None:
        entry, data = self.workspace.entry, self.workspace.data
        sentences, offer = [], None
        if entry and entry.map.partial:
            sentences.append("Training was stopped early, so this map is unfinished.")
        if entry and data:
            try:
                evaluation = self.workspace.evaluate(entry, data)
                if not evaluation.mapped_rows:
                    sentences.append("No row has a value in any feature that counts, so nothing can be measured.")
                elif flatters(evaluation) and self._may_be_its_own(entry, evaluation):
                    sentences.append(
                        f"This map has {entry.map.units:,} units for {counted(evaluation.mapped_rows, 'row')}. "
                        "If it was trained on them it can learn them by heart, and both errors then flatter it."
                    )
            except AbsentColumns as error:
                sentences.append(str(error))
                offer = "Treat as missing", lambda: self.workspace.change_data("answer", absent="missing")
            except InputError as error:
                sentences.append(str(error))
        self.banner.say("" if self.workspace.live else " ".join(sentences), offer)

    def _may_be_its_own(self, entry: MapEntry, evaluation: Evaluation) -> bool:
        return not entry.map.training.data_hashes or training_evaluation(self.workspace, entry) is evaluation
