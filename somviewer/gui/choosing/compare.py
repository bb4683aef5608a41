"""Two maps side by side on one selection."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSizeF
from PySide6.QtWidgets import QSizePolicy, QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.distortion import DistortionTerms
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import number, percent
from somviewer.gui.choosing.words import MEANINGS, cost_sum
from somviewer.gui.panels.lists import Line, NamedList
from somviewer.gui.session import Session
from somviewer.gui.views.controls import LayersButton
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.maps import error_picture, hits_picture, topographic_picture, u_matrix_picture
from somviewer.gui.views.picture import KeyEntry, MapPicture
from somviewer.gui.views.sheet import Sheet
from somviewer.gui.views.view import NO_DATA, Drawing, OptionBox
from somviewer.gui.widgets import combo, fill_combo, frame, label, row, tip
from somviewer.workspace import edits
from somviewer.workspace.choosing import Choosing, cost_terms, other_map
from somviewer.workspace.selection import Mode, mask_of
from somviewer.workspace.state import MapEntry

_KINDS = ("u-matrix", "U-matrix"), ("hits", "hits"), ("quantization-error", "QE"), ("topographic-error", "TE")
_MEASURED = {"hits": hits_picture, "quantization-error": error_picture, "topographic-error": topographic_picture}
_COLUMNS = ("Map", "Units", "QE", "TE", "Goodness", "Radius", "Cost", "Accuracy", "Ordering")


class CompareView(MapView):
    name, title = "compare", "Compare"
    about = "Two maps side by side. Units picked on either select their rows on both."

    def __init__(self, session: Session) -> None:
        self.first = combo("First map", help_text="The active map.", letters=9)
        self.second = combo("Second map", help_text="The map to compare it with.", letters=9)
        super().__init__(session)
        self.first.currentIndexChanged.connect(self._choose_first)
        self.second.currentIndexChanged.connect(lambda: self.workspace.set(Choosing, other=self.second.currentData()))
        self.measures = NamedList(_COLUMNS)
        self.measures.setSelectionMode(NamedList.SelectionMode.NoSelection)
        for index, title in enumerate(_COLUMNS):
            self.measures.headerItem().setToolTip(index, tip(MEANINGS.get(title, "")))
            if index:
                self.measures.header().setSectionResizeMode(index, self.measures.header().ResizeMode.Stretch)
        self._table = frame(row(self.measures))
        self._table.setContentsMargins(8, 0, 8, 2)
        self._table.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.layout().addWidget(self._table)  # type: ignore[union-attr]
        self._captions: tuple[KeyEntry, ...] = ()

    def controls(self) -> list[QWidget]:
        maps = frame(row(self.first, label("against", "muted"), self.second))
        return [maps, OptionBox(self.session, Choosing, "picture", "Show", _KINDS, letters=7)]

    def shared_controls(self) -> list[QWidget]:
        return [LayersButton(self.session)]

    def refresh(self) -> None:
        active, other, maps = self.workspace.entry, other_map(self.workspace), self.workspace.state.maps
        fill_combo(self.first, [(each.name, each.name) for each in maps], active and active.name)
        fill_combo(self.second, [(e.name, e.name) for e in maps if e is not active], other and other.name)
        super().refresh()

    def all_pictures(self, som: Map) -> Sequence[MapPicture]:
        if self.workspace.live:
            raise InputError("The comparison is back when training ends.")
        active, other = self.workspace.entry, other_map(self.workspace)
        if not (active and other):
            raise InputError("This needs a second map. Train or open another, or open a candidate of Find best.")
        sides = [(entry, self._evaluation(entry)) for entry in (active, other)]
        pictures = _on_one_scale([self._picture(*side) for side in sides])
        pictures = [
            _attributed(pictures[0], pictures[1], active.name),
            _attributed(pictures[1], pictures[0], other.name),
        ]
        terms = [cost_terms(self.workspace, evaluation) if evaluation else None for _, evaluation in sides]
        lines = [_line(*side, own) for side, own in zip(sides, terms, strict=True)]
        self.measures.show_lines(lines, None)
        self._table.show()
        self._captions = tuple(
            KeyEntry(
                "text", "{}: QE {}, TE {}, goodness {}, cost {}".format(line.name, *line.figures[1:4], cost_sum(own))
            )
            for line, own in zip(lines, terms, strict=True)
            if own
        )
        return pictures

    def explain(self, problem: str) -> None:
        super().explain(problem)
        self._table.hide()

    def drawing(self, size: QSizeF) -> Drawing:
        """A figure has the measures in its key."""
        first, second = self.canvas.pictures
        pictures = first, replace(second, key=(*second.key, *self._captions))
        return Sheet(pictures, size, self.session.theme, self.canvas.camera, vector=True).draw

    def pick_elsewhere(self, som: Map, units: np.ndarray, mode: Mode) -> None:
        other = other_map(self.workspace)
        if other and other.map is som and (evaluation := self._evaluation(other)):
            # The place after the last unit stands for the rows without a BMU.
            self.workspace.select_rows(mask_of(units, som.units + 1)[evaluation.bmu], mode, narrow=True)

    def _evaluation(self, entry: MapEntry) -> Evaluation | None:
        try:
            return self.workspace.evaluate(entry, self.workspace.data) if self.workspace.data else None
        except InputError:
            return None

    def _picture(self, entry: MapEntry, evaluation: Evaluation | None) -> MapPicture:
        kind = self.workspace.get(Choosing).picture
        try:
            if kind not in _MEASURED:
                picture = u_matrix_picture(self, entry.map, evaluation)
            elif evaluation:
                picture = _MEASURED[kind](self, entry.map, evaluation)
            else:
                raise InputError(NO_DATA)
        except InputError as error:
            raise InputError(f"{entry.name}: {error}") from None
        return self.decorated([replace(picture, title=f"{entry.name}: {picture.title}")], evaluation)[0]

    def _choose_first(self) -> None:
        """Choosing the second map swaps the two."""
        names, name = [entry.name for entry in self.workspace.state.maps], self.first.currentData()
        if name in names and self.workspace.entry:
            if name == self.second.currentData():
                self.workspace.set(Choosing, other=self.workspace.entry.name)
            edits.show_map(self.workspace, names.index(name))


def _on_one_scale(pictures: list[MapPicture]) -> list[MapPicture]:
    """So that a colour means the same on both."""
    scales = [picture.scale for picture in pictures if picture.scale]
    if len(scales) < 2 or scales[0].stops != scales[1].stops:
        return pictures
    shared = replace(scales[0], low=min(each.low for each in scales), high=max(each.high for each in scales))
    return [replace(picture, scale=shared) for picture in pictures]


def _attributed(picture: MapPicture, other: MapPicture, name: str) -> MapPicture:
    """The two share a key, so an entry that holds for one of them says which."""
    key = [replace(e, text=f"{e.text} ({name})") if e not in other.key else e for e in picture.key]
    return replace(picture, key=tuple(key))


def _line(entry: MapEntry, evaluation: Evaluation | None, terms: DistortionTerms | None) -> Line:
    som, errors, costs = entry.map, ["–"] * 3, ["–"] * 4
    if evaluation:
        errors = [
            number(evaluation.quantization_error),
            percent(evaluation.topographic_error),
            number(evaluation.goodness),
        ]
    if terms and som.grid:
        costs = [f"{som.last_radius:g}", *map(number, (terms.total, terms.accuracy, terms.ordering))]
    kernel = f", {som.kernel} kernel" if som.grid else ""
    return Line(
        entry.name, [f"{som.units:,}", *errors, *costs], f"{entry.name}: {som.graph}{kernel}, scaling: {som.scaling}"
    )
