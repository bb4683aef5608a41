"""The controls that several map views offer."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QSpinBox, QToolButton

from somviewer.gui.base.controls import Choices, described, having, literal, row, tip
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.listing import name_column
from somviewer.workspace.map.findings import SEEN_IN_TRAINING, colour_column
from somviewer.workspace.view_options import AUTOMATIC, Display
from somviewer.workspace.workspace import Workspace

_SWITCHES = {
    "show_hits": ("Hits on the U-matrix", DEFINITIONS["Hits"]),
    "segment_borders": ("Segment borders", "The borders between the map's segments."),
    "crossed_edges": ("Crossed edges", DEFINITIONS["Crossed edges"]),
}
_CHOICES = {
    "points": {"none": "Hits as discs", "error": "Rows as points, by error", "colour": "Rows as points, by colour"},
    "paths": {
        "row": "Path of one row",
        "selection": "Paths of all selected rows",
        "totals": "Paths of all topographic errors, per edge",
    },
    "unit_labels": {
        "map": "Labels saved in the map",
        "vote": "Labels by majority vote",
        "none": "No labels",
    },
}
_COLUMN_LAYERS = {
    "names": ("Names", "Write each row's name in its cell."),
    "trajectories": ("Trajectories", "Draw the way through time of the selected rows' groups, such as countries."),
}


class ColourBox(OptionBox):
    def __init__(self, session: Session) -> None:
        super().__init__(
            session, Display, "colour_by", "Colour by", _columns, "The column that colours the hits.", letters=7
        )

    def current(self) -> Any:
        return colour_column(self.workspace.data, self.workspace.get(Display).colour_by)


class ColumnBox(OptionBox):
    """Chooses the column of one of the options in `_COLUMN_LAYERS`. With `is_needed`, there is always one."""

    def __init__(self, session: Session, field: str, title: str, *, is_needed: bool = False) -> None:
        super().__init__(
            session, Display, field, title, lambda w: _labels(w)[is_needed:], _COLUMN_LAYERS[field][1], letters=5
        )
        self._is_needed = is_needed

    def current(self) -> Any:
        return _chosen(self.workspace, super().current() or AUTOMATIC * self._is_needed)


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
        for field, (text, help_text) in _COLUMN_LAYERS.items():
            submenu = self.menu.addMenu(text)
            submenu.menuAction().setToolTip(tip(help_text))
            submenu.aboutToShow.connect(partial(self._list_columns, submenu, field))
        self.menu.addSeparator()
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

    def _list_columns(self, menu: QMenu, field: str) -> None:
        menu.clear()
        chosen = _chosen(self.workspace, getattr(self.workspace.get(Display), field))
        for value, text in _labels(self.workspace)[:30]:
            having(
                menu.addAction(literal(text), partial(self._choose, field, value)),
                checkable=True,
                checked=value == chosen,
            )

    def _choose(self, field: str, value: Any, *_: object) -> None:
        is_switch = value is True
        self.workspace.set(Display, **{field: not getattr(self.workspace.get(Display), field) if is_switch else value})
        self.refresh()


def _labels(workspace: Workspace) -> Choices:
    columns = workspace.data.columns if workspace.data else []
    return [("", "none"), *((column.name, column.name) for column in columns if column.role != "feature")][:500]


def _chosen(workspace: Workspace, wanted: str) -> str:
    return name_column(workspace.data.columns) if wanted == AUTOMATIC and workspace.data else wanted


def _columns(workspace: Workspace) -> Choices:
    columns = workspace.data.columns if workspace.data else []
    labels_first = sorted(
        (column for column in columns if column.kind != "date"), key=lambda c: c.role not in ("label", "target")
    )
    training = [(SEEN_IN_TRAINING, "seen in training")] * bool(
        workspace.map and workspace.map.training.rows is not None
    )
    return [("", "nothing"), *training, *((column.name, column.name) for column in labels_first[:500])]
