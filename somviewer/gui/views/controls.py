"""The controls that several map views offer."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QSpinBox, QToolButton

from somviewer.gui.definitions import DEFINITIONS
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.theme import icon
from somviewer.gui.views.view import OptionBox
from somviewer.gui.widgets import Choices, described, having, row, tip
from somviewer.workspace.findings import colour_column
from somviewer.workspace.options import Display
from somviewer.workspace.workspace import Workspace

_SWITCHES = {
    "show_hits": ("Hits on the U-matrix", DEFINITIONS["Hits"]),
    "cluster_borders": ("Cluster borders", "The clusters of the Clusters view, over any other."),
    "crossed_edges": ("Crossed edges", DEFINITIONS["Crossed edges"]),
}
_UNIT_LABELS = {
    "map": "Labels saved in the map",
    "vote": "Labels by majority vote",
    "name": "Labels by row name",
    "none": "No labels",
}


class ColourBox(OptionBox):
    def __init__(self, session: Session) -> None:
        super().__init__(session, Display, "colour_by", "Colour by", _columns, "The column that colours the hits.")

    def current(self) -> Any:
        column = colour_column(self.workspace)
        return column.name if column else ""


class PathsBox(OptionBox):
    def __init__(self, session: Session) -> None:
        choices = [("selected", "selected"), ("totals", "all, per edge"), ("none", "one row only")]
        help_text = "Which paths between first and second BMU to draw."
        super().__init__(session, Display, "paths", "Paths", choices, help_text, letters=8)
        self.least = having(
            QSpinBox(minimum=1, maximum=1_000_000, prefix="≥ "), maximumWidth=70, keyboardTracking=False
        )
        described(self.least, "Fewest rows on an edge", "Hide the edges that fewer rows than this travel along.")
        self.least.valueChanged.connect(lambda value: self.workspace.set(Display, least_rows=value))
        self.least.hide()
        self.bar.addWidget(self.least)

    def refresh(self) -> None:
        super().refresh()
        display = self.workspace.get(Display)
        self.least.setVisible(display.paths == "totals")
        with QSignalBlocker(self.least):
            self.least.setValue(min(max(display.least_rows, 1), self.least.maximum()))


class LayersButton(Part):
    """A menu of the layers that can lie over any map."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.button = described(
            having(QToolButton(), text="Layers"), "Layers", "Borders, edges and labels over the map."
        )
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu, labels = QMenu(self, toolTipsVisible=True), QActionGroup(self)
        self.switches: dict[str, QAction] = {}
        for field, (text, help_text) in _SWITCHES.items():
            self.switches[field] = action = QAction(text, self, checkable=True, toolTip=tip(help_text))
            action.toggled.connect(partial(self._switch, field))
        for value, text in _UNIT_LABELS.items():
            action = labels.addAction(QAction(text, self, checkable=True))
            action.setData(value)
        labels.triggered.connect(lambda action: self.workspace.set(Display, unit_labels=action.data()))
        self.labels = labels.actions()
        menu.addActions(list(self.switches.values()))
        menu.addSeparator()
        menu.addActions(self.labels)
        self.button.setMenu(menu)
        self.setLayout(row(self.button))

    def refresh(self) -> None:
        display = self.workspace.get(Display)
        self.button.setIcon(icon("layers", self.session.theme.muted))
        for field, action in self.switches.items():
            action.setChecked(getattr(display, field))
        for action in self.labels:
            action.setChecked(action.data() == display.unit_labels)

    def _switch(self, field: str, on: bool) -> None:
        self.workspace.set(Display, **{field: on})


def _columns(workspace: Workspace) -> Choices:
    columns = workspace.data.columns if workspace.data else []
    labels_first = sorted((column for column in columns if column.kind != "date"), key=lambda c: c.role != "label")
    return [("", "nothing"), *((column.name, column.name) for column in labels_first[:2000])]
