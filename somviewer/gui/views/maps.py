"""The four main maps, and the overview of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from somviewer.core.analysis.summaries import hit_density, p_matrix, u_star_matrix
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.layout import expanded_layout
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted, number
from somviewer.gui.definitions import DEFINITIONS
from somviewer.gui.theme import BMU, CLASSES, VIRIDIS
from somviewer.gui.views.colours import Scale, class_colour, packed
from somviewer.gui.views.controls import ColourBox
from somviewer.gui.views.layers import text_layer
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.picture import Discs, KeyEntry, MapPicture
from somviewer.gui.views.view import NO_DATA, OptionBox
from somviewer.workspace import findings
from somviewer.workspace.options import Display

EMPTY = KeyEntry("empty", "no rows")
_NO_LINKS = "This map's units are not linked to each other, so the {} does not apply."
_ERRORS = {
    "mean": ("mean", "Quantization error: mean per unit", "distance", "mean"),
    "max": ("maximum", "Quantization error: worst row per unit", "distance", "max"),
    "unweighted": ("unweighted", "Quantization error without the weights", "unweighted_distance", "mean"),
    "goodness": ("goodness", "Goodness: mean per unit", "row_goodness", "mean"),
}


def shaded(
    view: MapView, title: str, som: Map, values: np.ndarray, stops: Sequence[str], ticks: str = "number", **fields: Any
) -> MapPicture:
    """A picture of one value per unit, NaN being a unit with no rows."""

    def reading(unit: int) -> str:
        return "no rows" if np.isnan(values[unit]) else number(values[unit])

    key = (EMPTY,) if np.isnan(values).any() else ()
    fields = {"scale": Scale.over(stops, values, ticks), "key": key, "reading": reading} | fields
    return MapPicture(title, som, view.layout_for(som), values, **fields)


def with_hits(view: MapView, picture: MapPicture, evaluation: Evaluation, size: float = 0.36) -> MapPicture:
    """The picture with a disc per unit, its area by the number of rows and its colour by the chosen column."""
    hits, colouring = evaluation.hits, findings.colouring(view.workspace, evaluation)
    radii = np.where(hits > 0, size * np.sqrt(0.1 + 0.9 * hits / max(hits.max(), 1)), 0)
    area = f"area: rows, up to {hits.max():,}"
    if not colouring:
        key, discs, scale = [KeyEntry("disc", area, BMU)], Discs(radii, packed([BMU]).repeat(len(hits))), None
    elif colouring.means is not None:
        scale = Scale.over(VIRIDIS, colouring.means)
        key = [KeyEntry("disc", f"mean {colouring.title}", VIRIDIS[4]), KeyEntry("text", area)]
        discs = Discs(radii * ~np.isnan(colouring.means), scale.colours(colouring.means))
    else:
        assert colouring.counts is not None
        classes = [KeyEntry("disc", name, class_colour(index)) for index, name in enumerate(colouring.names)]
        key, scale = [KeyEntry("text", f"{colouring.title}:"), *classes, KeyEntry("text", area)], None
        largest = colouring.counts.argmax(1) if colouring.names else np.zeros(len(hits), int)
        discs = Discs(radii, packed(CLASSES)[largest % len(CLASSES)], colouring.counts)
    return replace(picture, discs=discs, disc_scale=scale, key=(*key, *picture.key))


def u_matrix_picture(view: MapView, som: Map, evaluation: Evaluation | None) -> MapPicture:
    if not len(som.edges):
        raise InputError(_NO_LINKS.format("U-matrix"))
    display, get, theme = view.workspace.get(Display), view.workspace.derived.get, view.session.theme
    kind = display.heights if evaluation and not view.workspace.live else "expanded" * (display.heights == "expanded")
    if kind == "p-matrix":
        picture = shaded(
            view, "P-matrix: density of the data at each unit", som, get(p_matrix, evaluation), theme.blues
        )
    elif kind == "u-star":
        title = "U*-matrix: distances, damped where the data is dense"
        picture = shaded(view, title, som, get(u_star_matrix, evaluation), theme.greys)
    else:
        picture = shaded(view, "U-matrix", som, get(Map.u_matrix, som).ravel(), theme.greys, key=())
    if kind == "expanded" and som.grid:
        finer, values = expanded_layout(picture.layout, get(Map.u_matrix, som, True))
        picture = replace(picture, values=values, finer=finer, scale=Scale.over(theme.greys, values))
    if evaluation and display.show_hits:
        return with_hits(view, picture, evaluation, 0.23 if picture.finer else 0.36)
    return picture


def hits_picture(view: MapView, som: Map, evaluation: Evaluation) -> MapPicture:
    kind, theme, hits = view.workspace.get(Display).hits, view.session.theme, evaluation.hits

    def reading(unit: int) -> str:
        return counted(int(hits[unit]), "row")

    if kind == "density":
        return shaded(view, "Hits, smoothed", som, view.workspace.derived.get(hit_density, evaluation), theme.blues)
    if kind == "colour":
        cells = packed([theme.raised]) * (hits > 0)
        plain = MapPicture("Hits", som, view.layout_for(som), cells, key=(EMPTY,), reading=reading)
        return with_hits(view, plain, evaluation, 0.47)
    return shaded(view, "Hits", som, np.where(hits > 0, hits, np.nan), theme.blues, "count", reading=reading)


def error_picture(view: MapView, som: Map, evaluation: Evaluation) -> MapPicture:
    _, title, measure, statistic = _ERRORS[view.workspace.get(Display).error]
    if measure == "row_goodness" and not evaluation.has_topology:
        raise InputError(_NO_LINKS.format("goodness"))
    values = view.workspace.derived.get(findings.per_unit, evaluation, measure, statistic)
    return shaded(view, title, som, values, view.session.theme.warm)


def topographic_picture(view: MapView, som: Map, evaluation: Evaluation) -> MapPicture:
    if not evaluation.has_topology:
        raise InputError(_NO_LINKS.format("topographic error"))
    errors, hits, theme = evaluation.topographic_errors_per_unit, evaluation.hits, view.session.theme
    shares = view.workspace.derived.get(findings.per_unit, evaluation, "is_topographic_error", "mean")

    def reading(unit: int) -> str:
        return f"{errors[unit]:,} of {hits[unit]:,}" if hits[unit] else "no rows"

    counts = text_layer(lambda unit: reading(unit) if errors[unit] else "", smallest_cell=40)
    scale = Scale(tuple(theme.warm), 0, float(np.fmax.reduce(shares, initial=0)) or 1, "percent")
    title = "Topographic error: share of each unit's rows"
    return shaded(view, title, som, shares, theme.warm, scale=scale, reading=reading, layers=(counts,))


def measured(evaluation: Evaluation | None) -> Evaluation:
    if not evaluation:
        raise InputError(NO_DATA)
    return evaluation


class Overview(MapView):
    name, title, about = "overview", "Overview", "The four main maps side by side."

    def controls(self) -> list[QWidget]:
        return [ColourBox(self.session)]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        if not evaluation:
            return [u_matrix_picture(self, som, None)]
        makers: list[Callable[[MapView, Map, Evaluation], MapPicture]] = (
            [u_matrix_picture, hits_picture, error_picture, topographic_picture]
            if evaluation.has_topology
            else [hits_picture, error_picture]
        )
        return [make(self, som, evaluation) for make in makers]


class UMatrixView(MapView):
    name, title, about = "u-matrix", "U-matrix", DEFINITIONS["U-matrix"]

    def controls(self) -> list[QWidget]:
        kinds = [("unit", "per unit"), ("expanded", "expanded"), ("u-star", "U*-matrix"), ("p-matrix", "P-matrix")]
        help_text = (
            "Expanded adds a cell between each pair of units. The P-matrix shows how dense the data is at each unit, "
            "and the U*-matrix uses that to keep only the borders that run through sparse data."
        )
        return [
            OptionBox(self.session, Display, "heights", "Show", kinds, help_text, letters=7),
            ColourBox(self.session),
        ]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        return [u_matrix_picture(self, som, evaluation)]


class HitsView(MapView):
    name, title, about = "hits", "Hits", DEFINITIONS["Hits"]

    def controls(self) -> list[QWidget]:
        kinds = [("count", "counts"), ("colour", "by colour"), ("density", "smoothed")]
        colour = ColourBox(self.session)
        colour.box.activated.connect(lambda: self.workspace.set(Display, hits="colour"))
        return [OptionBox(self.session, Display, "hits", "Show", kinds, letters=7), colour]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        return [hits_picture(self, som, measured(evaluation))]


class QuantizationView(MapView):
    name, title, about = "quantization-error", "QE", f"Quantization error. {DEFINITIONS['Quantization error']}"

    def controls(self) -> list[QWidget]:
        kinds = [(kind, text) for kind, (text, *_) in _ERRORS.items()]
        help_text = "Unweighted measures every feature at weight 1, while the weights still pick the BMU."
        return [OptionBox(self.session, Display, "error", "Show", kinds, help_text)]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        return [error_picture(self, som, measured(evaluation))]


class TopographicView(MapView):
    name, title, about = "topographic-error", "TE", f"Topographic error. {DEFINITIONS['Topographic error']}"

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        return [topographic_picture(self, som, measured(evaluation))]
