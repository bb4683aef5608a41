"""Choosing the scaling that an imported map's file does not record."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from somviewer.core.analysis.rescaling import IMPORT_SCALINGS, ScalingFit, fitting_scalings, with_scaling
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.settings import SCALINGS
from somviewer.core.wording import number
from somviewer.formats.reading import read_data
from somviewer.formats.registry import FORMATS
from somviewer.gui.base.controls import (
    button,
    combo,
    described,
    fill_combo,
    fit_to_screen,
    having,
    label,
    row,
    with_role,
)
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.marks import RIGHT
from somviewer.gui.widgets.asking import Dialog, DialogWork, ask_to_open
from somviewer.workspace.request import matched
from somviewer.workspace.state import DataEntry

_TITLES = SCALINGS | {"unit": "Rows of length 1", "none": "None"}
_USE = "Use this scaling"


class ScalingDialog(Dialog):
    """It lists every scaling, those under which the data fits first."""

    def __init__(self, session: Session) -> None:
        state = session.workspace.state
        assert state.map and state.data
        self._session, self._map, self._data, self._tables = session, state.map, state.data, list(state.datasets)
        self.reference = combo("Reference table", help_text="Best is the raw table that the map was trained on.")
        self.choices = described(having(QTreeWidget(), rootIsDecorated=False), "Scalings")
        self.choices.setHeaderLabels(["Scaling", "Units with rows", "Quantization error"])
        self.choices.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.status = label(wrap=True)
        about = f"The map '{state.map.name}' comes from another program. How were the rows scaled that trained it?"
        source = row(label("Means and ranges from"), self.reference, button("Another file…", self._browse))
        source.setStretch(1, 1)
        content = [label(about, wrap=True), source, self.choices, self.status]
        super().__init__(session.window, "Scaling of an imported map", content, {_USE: self._use})  # type: ignore[arg-type]
        fit_to_screen(self, 520, 370)
        self.reference.activated.connect(self._measure)
        self.choices.currentItemChanged.connect(lambda item, _: self.buttons[_USE].setEnabled(item is not None))
        self._work = DialogWork(self, session, self._refuse)
        self._refer_to(self._data)

    def _refer_to(self, table: DataEntry) -> None:
        self._tables += [table] * (table not in self._tables)
        fill_combo(self.reference, list(enumerate(each.name for each in self._tables)), self._tables.index(table))
        self._measure()

    def _measure(self, *_: object) -> None:
        som, data, reference = self._map, self._data, self._tables[self.reference.currentData()]
        self._wait_for("Trying the scalings…")
        self._work.start(
            lambda: fitting_scalings(som, matched(som, data), matched(som, reference)), self._show, "Trying scalings"
        )

    def _show(self, fits: list[ScalingFit]) -> None:
        cells = {
            fit.method: [f"{fit.units_used:,} of {self._map.units:,}", number(fit.quantization_error, 3)]
            for fit in fits
        }
        for method in dict.fromkeys([*cells, *IMPORT_SCALINGS]):
            item = QTreeWidgetItem(self.choices, [_TITLES[method], *cells.get(method, ["", "fits badly"])])
            item.setData(0, Qt.ItemDataRole.UserRole, method)
            for place in (1, 2):
                for each in (item, self.choices.headerItem()):
                    each.setTextAlignment(place, RIGHT)
        if best := fits and self.choices.topLevelItem(0):
            self.choices.setCurrentItem(best)
            self.status.setText("The first fits best. If you know how the map was trained, choose that.")
        else:
            self.status.setText("No scaling makes these rows fit. Check the columns' order, or try another table.")

    def _browse(self) -> None:
        ask_to_open(self, "Reference table", [("Data", list(FORMATS))], lambda paths: self._read(paths[0]))

    def _read(self, path: Path) -> None:
        def done(table: Dataset) -> None:
            self._refer_to(DataEntry(table, table.name))

        self._wait_for(f"Reading {path.name}…")
        self._work.start(lambda: read_data(path), done, "Reading")

    def _wait_for(self, text: str) -> None:
        self.choices.clear()
        self.buttons[_USE].setEnabled(False)
        with_role(self.status, "muted").setText(text)

    def _refuse(self, error: InputError) -> None:
        with_role(self.status, "broken").setText(str(error)[:400])

    def _use(self) -> None:
        item, som, reference = self.choices.currentItem(), self._map, self._tables[self.reference.currentData()]
        if item:
            method = item.data(0, Qt.ItemDataRole.UserRole)
            notice = f"The map now has the scaling '{_TITLES[method]}', taken from the table '{reference.name}'."
            done = partial(_replace, self._session, som, notice)
            self._session.run("Scaling", lambda _: with_scaling(som, method, matched(som, reference)), done)


def _replace(session: Session, old: Map, notice: str, new: Map) -> None:
    if old in session.workspace.state.maps:
        session.workspace.change_map("change of scaling", new, old=old)
        session.noticed.emit(notice)
