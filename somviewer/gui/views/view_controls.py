"""The controls that several map views offer."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSpinBox, QToolButton

from somviewer.gui.base.controls import Choices, described, having, row, tip
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.map.findings import SEEN_IN_TRAINING, colour_column
from somviewer.workspace.view_options import Display
from somviewer.workspace.workspace import Workspace

_SWITCHES = {
    "show_hits": ("Hits on the U-matrix", DEFINITIONS["Hits"]),
    "segment_borders": ("Segment borders", "The borders between the map's segments."),
    "crossed_edges": ("Crossed edges", DEFINITIONS["Crossed edges"]),
}
_CHOICES = {
    "paths": {
        "row": "Path of one row",
        "selection": "Paths of all selected rows",
        "totals": "Paths of all topographic errors, per edge",
    },
    "unit_labels": {
        "map": "Labels saved in the map",
        "vote": "Labels by majority vote",
        "name": "Labels by row name",
        "none": "No labels",
    },
}


class ColourBox(OptionBox):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Display, "colour_by", "Colour by", _columns, "The column that colours the hits.")

    def current(self) -> Any:
        return colour_column(self.workspace.data, self.workspace.get(Display).colour_by)


class LayersButton(Panel):
    """A menu of the layers that can lie over any map. `entries` has its actions by option and value."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.button = described(
            having(QToolButton(), text="Layers"), "Layers", "Paths, borders and labels over the map."
        )
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.menu = QMenu(self, toolTipsVisible=True)
        having(self.button, menu=self.menu, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.entries: dict[tuple[str, Any], QAction] = {}
        for field, (text, help_text) in _SWITCHES.items():
            self._add(field, True, text).setToolTip(tip(help_text))
        for field, choices in _CHOICES.items():
            self.menu.addSeparator()
            for value, text in choices.items():
                self._add(field, value, text)
        self.least = having(
            QSpinBox(minimum=1, maximum=1_000_000, prefix="≥ "), maximumWidth=70, keyboardTracking=False
        )
        described(self.least, "Fewest rows on an edge", "Hide the edges that fewer rows than this travel along.")
        self.least.valueChanged.connect(lambda value: self.workspace.set(Display, least_rows=value))
        self.setLayout(row(self.least, self.button))
        self.least.hide()

    def refresh(self) -> None:
        display = self.workspace.get(Display)
        self.button.setIcon(icon("layers", self.session.theme.muted))
        for (field, value), action in self.entries.items():
            action.setChecked(getattr(display, field) == value)
        with QSignalBlocker(self.least):
            having(self.least, visible=display.paths == "totals", value=min(display.least_rows, self.least.maximum()))

    def _add(self, field: str, value: Any, text: str) -> QAction:
        self.entries[field, value] = action = having(self.menu.addAction(text), checkable=True)
        action.triggered.connect(partial(self._choose, field, value))
        return action

    def _choose(self, field: str, value: Any, *_: object) -> None:
        is_switch = value is True
        self.workspace.set(Display, **{field: not getattr(self.workspace.get(Display), field) if is_switch else value})
        self.refresh()


def _columns(workspace: Workspace) -> Choices:
    columns = workspace.data.columns if workspace.data else []
    labels_first = sorted((column for column in columns if column.kind != "date"), key=lambda c: c.role != "label")
    training = [(SEEN_IN_TRAINING, "seen in training")] * bool(
        workspace.map and workspace.map.training.rows is not None
    )
    return [("", "nothing"), *training, *((column.name, column.name) for column in labels_first[:500])]
