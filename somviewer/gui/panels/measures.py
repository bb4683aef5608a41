"""The three measures: for the active map, for every map, and for every data set."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut

from somviewer.core.errors import InputError
from somviewer.core.wording import counted, number, percent
from somviewer.gui.definitions import DEFINITIONS
from somviewer.gui.panels.lists import Line, NamedList
from somviewer.gui.part import Part
from somviewer.gui.session import Session
from somviewer.gui.widgets import column, label, row, tip
from somviewer.workspace import edits
from somviewer.workspace.derived import Pending
from somviewer.workspace.state import DataEntry, MapEntry

_MEASURES = ("Quantization error", "Topographic error", "Goodness")
_SHORT = ("QE", "TE", "Good.")


class MeasureBar(Part):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.values = {name: label(role="strong") for name in _MEASURES}
        self._names = [label(name, "muted") for name in _MEASURES]
        layout = row(spacing=5)
        for name, value in zip(self._names, self.values.values(), strict=True):
            for widget in (name, value):
                widget.setToolTip(tip(DEFINITIONS[name.text()]))
                layout.addWidget(widget)
            layout.addSpacing(12)
        self.setLayout(layout)

    def refresh(self) -> None:
        try:
            evaluation = self.workspace.shown_evaluation()
        except Pending:
            self._show(["…"] * 3)
            raise
        if not evaluation:
            self._show([""] * 3)
            return
        error = evaluation.quantization_error
        texts = [f"{error:.4f}" if 0.1 <= error < 100 else number(error), "not applicable", "not applicable"]
        if evaluation.has_topology and self.workspace.live:
            texts[1:] = percent(evaluation.topographic_error), "…"
        elif evaluation.has_topology:
            rows = counted(int(np.count_nonzero(evaluation.is_topographic_error)), "row")
            apart = f" ({counted(evaluation.unreachable, 'row')} with no path)" if evaluation.unreachable else ""
            texts[1:] = f"{percent(evaluation.topographic_error, 2)} ({rows})", number(evaluation.goodness) + apart
        self._show(texts)
        share = number(evaluation.topographic_error, 3)
        self.values["Topographic error"].setToolTip(tip(f"As a share: {share}. {DEFINITIONS['Topographic error']}"))

    def _show(self, texts: Sequence[str]) -> None:
        for name, value, text in zip(self._names, self.values.values(), texts, strict=True):
            name.setVisible(bool(text))
            value.setText(text)


class MeasureLists(Part):
    """The maps with their errors on the active data and, where several are open, the data sets on the active map."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.maps = NamedList(["Maps", *_SHORT], can_rename=True)
        self.datasets = NamedList(["Data sets", *_SHORT], most=4)
        self.maps.chosen.connect(self._show_map)
        self.maps.renamed.connect(self._rename)
        self.datasets.chosen.connect(self._show_data)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.maps, lambda: edits.delete_map(self.workspace))
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        self._is_waiting = False
        self.setLayout(column(self.datasets, self.maps))

    def refresh(self) -> None:
        workspace, state = self.workspace, self.workspace.state
        self._is_waiting = False
        # Asked for first, so that the views do not wait behind the lists.
        with suppress(Pending):
            workspace.evaluation()
        maps = [Line(entry.name, self._figures(entry, workspace.data), _note(entry)) for entry in state.maps]
        self.maps.show_lines(maps, state.active_map)
        self.maps.setVisible(bool(maps))
        datasets = [Line(data.name, self._figures(workspace.entry, data)) for data in state.datasets]
        self.datasets.show_lines(datasets, state.active_data)
        self.datasets.setVisible(len(datasets) > 1)
        if self._is_waiting:
            raise Pending

    def _figures(self, entry: MapEntry | None, data: DataEntry | None) -> Sequence[str]:
        try:
            if entry and data:
                found = self.workspace.evaluate(entry, data)
                return number(found.quantization_error, 3), percent(found.topographic_error), number(found.goodness, 3)
        except Pending:
            self._is_waiting = True
            return ["…"] * 3
        except InputError:
            pass
        return ["–"] * 3

    def _show_map(self, index: int) -> None:
        if index < len(self.workspace.state.maps):
            edits.show_map(self.workspace, index)

    def _show_data(self, index: int) -> None:
        if index < len(self.workspace.state.datasets):
            edits.show_data(self.workspace, index)

    def _rename(self, index: int, name: str) -> None:
        for entry in self.workspace.state.maps[index : index + 1]:
            edits.rename_map(self.workspace, entry, name)
        self.workspace.touch()


def _note(entry: MapEntry) -> str:
    origin = f"\nTrained on {entry.trained_on}" if entry.trained_on else ""
    return f"{entry.name}: {entry.map.graph}{origin}"
