"""The row of main buttons, the choice of data and map, and the three measures."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QToolButton

from somviewer.core.wording import counted, number, percent
from somviewer.gui.base.command import Actions
from somviewer.gui.base.controls import STRETCH, combo, described, fill_combo, having, label, row, tip, with_role
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.panel import AnswerPanel
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.workspace import edits
from somviewer.workspace.request import Request

_MEASURES = {"Quantization error": "QE", "Topographic error": "TE", "Goodness": "Goodness"}
_MENUS = {
    "Ways to train": ("train_selected", "train_without", "train_all", "settings", "find_best", "find_best_options"),
    "Export": ("export_figure", "export_table", "export_raster", "export_patterns", "export_map", "report"),
}
# The text of each measure, and more on it for its tooltip.
Readings = list[tuple[str, str]]


class Toolbar(AnswerPanel[Readings]):
    def __init__(self, session: Session, commands: Actions) -> None:
        super().__init__(session)
        self.buttons = {name: having(QToolButton(), defaultAction=commands[name]) for name in ("open", "train")}
        for title, names in _MENUS.items():
            button = having(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), text=title)
            self.buttons[title] = described(button, title, title)
            button.addActions([commands[name] for name in names])
        for button in self.buttons.values():
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        opening, train, ways, export = self.buttons.values()
        with_role(train, "primary").setProperty("joined", "left")
        with_role(ways, "primary").setProperty("joined", "right")
        ways.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self.datasets, self.maps = (
            combo("Data", help_text="The data on show."),
            combo("Map", help_text="The map on show."),
        )
        self.datasets.activated.connect(partial(edits.show_data, self.workspace))
        self.maps.activated.connect(self._choose_map)
        self.names = {name: label(name, "muted") for name in _MEASURES}
        self.values = {name: label(role="strong") for name in _MEASURES}
        self._row = layout = row(opening, row(train, ways, spacing=1), export, self.datasets, self.maps, STRETCH)
        for name in _MEASURES:
            layout.addLayout(row(self.names[name], self.values[name], spacing=4))
            layout.addSpacing(6)
        layout.setContentsMargins(0, 1, 0, 1)
        self.setLayout(layout)
        self.setMinimumWidth(1)

    def refresh(self) -> None:
        state, theme = self.workspace.state, self.session.theme
        self.buttons["Ways to train"].setIcon(icon("menu", theme.on_accent))
        self.buttons["Export"].setIcon(icon("export", theme.text))
        for title in _MENUS:
            self.buttons[title].setEnabled(any(action.isEnabled() for action in self.buttons[title].actions()))
        fill_combo(self.datasets, list(enumerate(data.name for data in state.datasets)), state.active_data)
        maps = [*[(None, "No map")] * (state.map is None), *enumerate(som.name for som in state.maps)]
        fill_combo(self.maps, maps, state.active_map)
        for box, is_used, kind in ((self.datasets, state.datasets, "data"), (self.maps, state.maps, "map")):
            # A map from another tool often has its table's name.
            for index in range(box.count()):
                box.setItemIcon(index, icon(kind, theme.muted))
            width = min(max(self.fontMetrics().horizontalAdvance(box.currentText()) + 58, 80), 170)
            having(box, visible=bool(is_used), fixedWidth=width)
        if self.shown and self.shown.state.subject != state.subject and not self.workspace.live:
            self.present([("…" * bool(state.map and state.data), "")] * 3)

    @classmethod
    def compute(cls, request: Request) -> Readings:
        if not (evaluation := request.evaluation):
            return [("", "")] * 3
        error = evaluation.quantization_error
        first = f"{error:.4f}" if 0.1 <= error < 100 else number(error), ""
        if not evaluation.has_topology:
            return [first, ("not applicable", ""), ("not applicable", "")]
        rows = counted(int(np.count_nonzero(evaluation.is_topographic_error)), "row")
        second = (
            percent(evaluation.topographic_error, 2),
            f"{rows}, a share of {number(evaluation.topographic_error, 3)}. ",
        )
        if request.live:
            return [first, second, ("…", "")]
        apart = f"Without {counted(evaluation.unreachable, 'row')} that no path serves. " * bool(evaluation.unreachable)
        return [first, second, (number(evaluation.goodness) + "*" * bool(apart), apart)]

    def present(self, answer: Readings) -> None:
        for name, (text, more) in zip(_MEASURES, answer, strict=True):
            for widget in (self.names[name], self.values[name]):
                having(widget, visible=bool(text), toolTip=tip(f"{name}. {more}{DEFINITIONS[name]}"))
            self.values[name].setText(text)
        self._shorten()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._shorten()

    def _choose_map(self) -> None:
        if (index := self.maps.currentData()) is not None:
            edits.show_map(self.workspace, index)

    def _shorten(self) -> None:
        """The names give way to their initials, one after the other, before anything is cut off."""
        for name, widget in self.names.items():
            widget.setText(name)
        for name, short in _MEASURES.items():
            # Until then, the layout would answer for the earlier texts.
            self._row.activate()
            if self.sizeHint().width() > self.width():
                self.names[name].setText(short)
