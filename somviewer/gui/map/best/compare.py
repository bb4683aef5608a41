"""Two maps side by side on one selection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.distortion import DistortionTerms, distortion_terms
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import number, percent
from somviewer.gui.base.controls import combo, fill_combo, frame, label, row, tip
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.session import Session
from somviewer.gui.map.best.meanings import MEANINGS, cost_sum
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.views.main_maps import error_picture, hits_picture, topographic_picture, u_matrix_picture
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import decorated
from somviewer.gui.widgets.named_list import Line, NamedList
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace import edits
from somviewer.workspace.map.best_map import Comparison, other_map
from somviewer.workspace.request import NO_DATA, Request
from somviewer.workspace.selection import Mode, mask_of

_KINDS = ("u-matrix", "U-matrix"), ("hits", "hits"), ("quantization-error", "QE"), ("topographic-error", "TE")
_MEASURED = {"hits": hits_picture, "quantization-error": error_picture, "topographic-error": topographic_picture}
_FURTHER = ("Explained", "Trustworthiness", "Preservation", "Product")
_COLUMNS = ("Map", "Units", "QE", "TE", "Goodness", *_FURTHER, "Radius", "Cost", "Accuracy", "Ordering")


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparedMaps(MapPictures):
    """`pictures` have the measures in their key, for a figure. The window shows those `on_screen` over the `lines`."""

    on_screen: Sequence[MapPicture]
    lines: list[Line]
    other: Evaluation | None


class _Measures(NamedList):
    """A line per map. It scrolls sideways where its columns do not fit."""

    def __init__(self) -> None:
        super().__init__(_COLUMNS, most=2)
        self.setSelectionMode(NamedList.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for index, title in enumerate(_COLUMNS):
            self.headerItem().setToolTip(index, tip((DEFINITIONS | MEANINGS).get(title, "")))

    def show_lines(self, lines: Sequence[Line], current: int | None) -> None:
        super().show_lines(lines, current)
        self.setFixedHeight(self.maximumHeight() + self.horizontalScrollBar().sizeHint().height())


class CompareView(MapView):
    name, title = "compare", "Compare"
    about = "Two maps side by side. Units picked on either select their rows on both."

    def __init__(self, session: Session) -> None:
        self.first = combo("First map", help_text="The active map.", letters=9)
        self.second = combo("Second map", help_text="The map to compare it with.", letters=9)
        super().__init__(session)
        self.first.currentIndexChanged.connect(self._choose_first)
        self.second.currentIndexChanged.connect(lambda: self.workspace.set(Comparison, other=self.second.currentData()))
        self.measures = _Measures()
        self._table = frame(row(self.measures))
        self._table.setContentsMargins(8, 0, 8, 2)
        self._table.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.body.addWidget(self._table)

    def controls(self) -> list[QWidget]:
        maps = frame(row(self.first, label("against", "muted"), self.second))
        return [maps, OptionBox(self.session, Comparison, "picture", "Show", _KINDS, letters=7)]

    def refresh(self) -> None:
        active, maps = self.workspace.map, self.workspace.state.maps
        other = other_map(self.workspace.state, self.workspace.get(Comparison).other)
        fill_combo(self.first, [(each.name, each.name) for each in maps], active and active.name)
        fill_combo(self.second, [(e.name, e.name) for e in maps if e is not active], other and other.name)

    @classmethod
    def compute(cls, request: Request) -> ComparedMaps:
        request = request.settled
        if not (other := other_map(request.state, request.get(Comparison).other)):
            raise InputError("This needs a second map. Train or open another, or open a candidate of Find best.")
        sides = [(som, request.evaluation_of(som)) for som in (request.require_map(), other)]
        first, second = _on_one_scale([_picture(request, *side) for side in sides])
        first, second = _attributed(first, second), _attributed(second, first)
        terms = [request.memo(distortion_terms, evaluation) if evaluation else None for _, evaluation in sides]
        lines = [_line(*side, own) for side, own in zip(sides, terms, strict=True)]
        captions = [
            KeyEntry(
                "text", "{}: QE {}, TE {}, goodness {}, cost {}".format(line.name, *line.figures[1:4], cost_sum(own))
            )
            for line, own in zip(lines, terms, strict=True)
            if own
        ]
        captioned = first, replace(second, key=(*second.key, *captions))
        return ComparedMaps(captioned, on_screen=(first, second), lines=lines, other=sides[1][1])

    def present(self, answer: MapPictures) -> None:
        assert isinstance(answer, ComparedMaps)
        super().present(MapPictures(answer.on_screen))
        self.measures.show_lines(answer.lines, None)
        self._table.show()

    def explain(self, problem: str) -> None:
        super().explain(problem)
        self._table.hide()

    def pick_elsewhere(self, units: np.ndarray, mode: Mode) -> None:
        if isinstance(self.answer, ComparedMaps) and (other := self.answer.other):
            # The place after the last unit stands for the rows without a BMU.
            self.select_rows(mask_of(units, other.map.units + 1)[other.bmu], mode, narrow=True)

    def _choose_first(self) -> None:
        """Choosing the second map swaps the two."""
        names, name = [entry.name for entry in self.workspace.state.maps], self.first.currentData()
        if name in names and self.workspace.map:
            if name == self.second.currentData():
                self.workspace.set(Comparison, other=self.workspace.map.name)
            edits.show_map(self.workspace, names.index(name))


def _picture(request: Request, som: Map, evaluation: Evaluation | None) -> MapPicture:
    kind = request.get(Comparison).picture
    try:
        if kind not in _MEASURED:
            picture = u_matrix_picture(request, som, evaluation)
        elif evaluation:
            picture = _MEASURED[kind](request, som, evaluation)
        else:
            raise InputError(NO_DATA)
    except InputError as error:
        raise InputError(f"{som.name}: {error}") from None
    return decorated(request, [replace(picture, title=f"{som.name}: {picture.title}")])[0]


def _on_one_scale(pictures: list[MapPicture]) -> list[MapPicture]:
    """So that a colour means the same on both."""
    scales = [picture.scale for picture in pictures if picture.scale]
    if len(scales) < 2 or scales[0].stops != scales[1].stops:
        return pictures
    shared = replace(scales[0], low=min(each.low for each in scales), high=max(each.high for each in scales))
    return [replace(picture, scale=shared.marking(picture.values)) for picture in pictures]


def _attributed(picture: MapPicture, other: MapPicture) -> MapPicture:
    """The two share a key, so an entry that holds for one of them says which."""
    key = [replace(e, text=f"{e.text} ({picture.map.name})") if e not in other.key else e for e in picture.key]
    return replace(picture, key=tuple(key))


def _index(value: float) -> str:
    return "–" if np.isnan(value) else f"{value:z.3f}"


def _line(som: Map, evaluation: Evaluation | None, terms: DistortionTerms | None) -> Line:
    errors, costs = ["–"] * 7, ["–"] * 4
    if evaluation:
        errors = [
            number(evaluation.quantization_error),
            percent(evaluation.topographic_error),
            number(evaluation.goodness),
            percent(evaluation.explained_variance),
            *map(_index, (evaluation.trustworthiness, evaluation.neighbourhood_preservation, som.topographic_product)),
        ]
    if terms and som.grid:
        costs = [f"{som.last_radius:g}", *map(number, (terms.total, terms.accuracy, terms.ordering))]
    kernel = f", {som.kernel} kernel" if som.grid else ""
    return Line(
        som.name, [f"{som.units:,}", *errors, *costs], f"{som.name}: {som.graph}{kernel}, scaling: {som.scaling}"
    )
