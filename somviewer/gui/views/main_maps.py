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
from somviewer.core.palettes import CLASSES, class_colour
from somviewer.core.wording import counted, number
from somviewer.gui.base.definitions import DEFINITIONS
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU, VIRIDIS
from somviewer.gui.rendering.colours import Scale, packed
from somviewer.gui.rendering.layers import text_layer
from somviewer.gui.rendering.picture import Discs, KeyEntry, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import layout_for, marked_units
from somviewer.gui.views.view_controls import ColourBox, ColumnBox
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.map import findings
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import AUTOMATIC, Display

EMPTY = KeyEntry("empty", "no rows")
_NO_LINKS = "This map's units are not linked to each other, so the {} does not apply."
_ERRORS = {
    "mean": ("mean", "Quantization error: mean per unit", "distance", "mean"),
    "max": ("maximum", "Quantization error: worst row per unit", "distance", "max"),
    "unweighted": ("unweighted", "Quantization error without the weights", "unweighted_distance", "mean"),
    "goodness": ("goodness", "Goodness: mean per unit", "row_goodness", "mean"),
}


def shaded(request: Request, title: str, som: Map, values: np.ndarray, scale: Scale, **fields: Any) -> MapPicture:
    """A picture of one value per unit, NaN being a unit with no rows."""

    def reading(unit: int) -> str:
        return "no rows" if np.isnan(values[unit]) else number(values[unit])

    key = (EMPTY,) if np.isnan(values).any() else ()
    fields = {"scale": scale, "key": key, "reading": reading} | fields
    return MapPicture(title, som, layout_for(request, som), values, **fields)


def with_hits(request: Request, picture: MapPicture, evaluation: Evaluation, size: float = 0.36) -> MapPicture:
    """The picture with a disc per unit, its area by the number of rows and its colour by the chosen column."""
    hits, colouring = evaluation.hits, findings.colouring(request, evaluation)
    radii = np.where(hits > 0, size * np.sqrt(0.1 + 0.9 * hits / max(hits.max(), 1)), 0)
    area = f"area: rows, up to {hits.max():,}"
    if not colouring:
        key, discs, scale = [KeyEntry("disc", area, BMU)], Discs(radii, packed([BMU]).repeat(len(hits))), None
    elif colouring.means is not None:
        scale = Scale.fitted(VIRIDIS, colouring.means, title=f"mean {colouring.title}")
        key = [KeyEntry("disc", f"mean {colouring.title}", VIRIDIS[4]), KeyEntry("text", area)]
        discs = Discs(radii * ~np.isnan(colouring.means), scale.colours(colouring.means))
    else:
        assert colouring.counts is not None
        classes = [KeyEntry("disc", name, class_colour(index)) for index, name in enumerate(colouring.names)]
        key, scale = [KeyEntry("text", f"{colouring.title}:"), *classes, KeyEntry("text", area)], None
        largest = colouring.counts.argmax(1) if colouring.names else np.zeros(len(hits), int)
        discs = Discs(radii, packed(CLASSES)[largest % len(CLASSES)], colouring.counts)
    return replace(picture, discs=discs, disc_scale=scale, key=(*key, *picture.key))


def u_matrix_picture(request: Request, som: Map, evaluation: Evaluation | None) -> MapPicture:
    if not len(som.edges):
        raise InputError(_NO_LINKS.format("U-matrix"))
    display, get, theme = request.get(Display), request.memo, request.theme
    kind = display.heights if evaluation and not request.live else "expanded" * (display.heights == "expanded")
    title, stops, bar = "U-matrix", theme.greys, "distance to neighbours"
    if evaluation and kind == "p-matrix":
        title, values, stops, bar = (
            "P-matrix: density of the data",
            get(p_matrix, evaluation),
            theme.blues,
            "rows nearby",
        )
    elif evaluation and kind == "u-star":
        title, values = "U*-matrix: distances, damped where the data is dense", get(u_star_matrix, evaluation)
    else:
        values = get(Map.u_matrix, som).ravel()
    picture = shaded(request, title, som, values, Scale.fitted(stops, values, title=bar), key=())
    if kind == "expanded" and som.grid:
        finer, values = expanded_layout(picture.layout, get(Map.u_matrix, som, True))
        picture = replace(picture, values=values, finer=finer, scale=Scale.fitted(stops, values, title=bar))
    if evaluation and display.show_hits:
        return with_hits(request, picture, evaluation, 0.23 if picture.finer else 0.36)
    return picture


def hits_picture(request: Request, som: Map, evaluation: Evaluation) -> MapPicture:
    kind, theme, hits = request.get(Display).hits, request.theme, evaluation.hits

    def reading(unit: int) -> str:
        return counted(int(hits[unit]), "row")

    if kind == "density":
        density = request.memo(hit_density, evaluation)
        return shaded(
            request, "Hits, smoothed", som, density, Scale.fitted(theme.blues, density, title="rows per unit")
        )
    if kind == "colour":
        cells = packed([theme.raised]) * (hits > 0)
        plain = MapPicture("Hits", som, layout_for(request, som), cells, key=(EMPTY,), reading=reading)
        return with_hits(request, plain, evaluation, 0.47)
    counts = np.where(hits > 0, hits, np.nan)
    return shaded(
        request, "Hits", som, counts, Scale.fitted(theme.blues, counts, "count", title="rows"), reading=reading
    )


def error_picture(request: Request, som: Map, evaluation: Evaluation) -> MapPicture:
    _, title, measure, statistic = _ERRORS[request.get(Display).error]
    if measure == "row_goodness" and not evaluation.has_topology:
        raise InputError(_NO_LINKS.format("goodness"))
    values = request.memo(findings.per_unit, evaluation, measure, statistic)
    return shaded(request, title, som, values, Scale.fitted(request.theme.warm, values, title="distance"))


def topographic_picture(request: Request, som: Map, evaluation: Evaluation) -> MapPicture:
    if not evaluation.has_topology:
        raise InputError(_NO_LINKS.format("topographic error"))
    errors, hits, theme = evaluation.topographic_errors_per_unit, evaluation.hits, request.theme
    shares = request.memo(findings.per_unit, evaluation, "is_topographic_error", "mean")

    def reading(unit: int) -> str:
        return f"{errors[unit]:,} of {hits[unit]:,}" if hits[unit] else "no rows"

    counts = text_layer(lambda unit: reading(unit) if errors[unit] else "", 40, marked_units(request, evaluation))
    scale = Scale(tuple(theme.warm), 0, float(np.fmax.reduce(shares, initial=0)) or 1, "percent", "share of rows")
    title = "Topographic error per unit"
    return shaded(request, title, som, shares, scale, reading=reading, layers=(counts,))


class ErrorMaps(MapView):
    name, title, shows_paths = "error-maps", "Errors", True
    about = "Quantization and topographic error side by side. Select units to see their rows' paths."

    def controls(self) -> list[QWidget]:
        return [_error_box(self.session)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        evaluation = request.require_evaluation()
        return [
            make(request, som, evaluation)
            for make in (error_picture, topographic_picture)[: 1 + evaluation.has_topology]
        ]


def _error_box(session: Session) -> OptionBox:
    kinds = [(kind, text) for kind, (text, *_) in _ERRORS.items()]
    help_text = "Unweighted measures every feature at weight 1, while the weights still pick the BMU."
    return OptionBox(session, Display, "error", "Show", kinds, help_text)


class Overview(MapView):
    name, title, about = "overview", "Overview", "The four main maps side by side."

    def controls(self) -> list[QWidget]:
        return [ColourBox(self.session)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        if not (evaluation := request.evaluation):
            return [u_matrix_picture(request, som, None)]
        makers: list[Callable[[Request, Map, Evaluation], MapPicture]] = (
            [u_matrix_picture, hits_picture, error_picture, topographic_picture]
            if evaluation.has_topology
            else [hits_picture, error_picture]
        )
        return [make(request, som, evaluation) for make in makers]


class UMatrixView(MapView):
    name, title, about = "u-matrix", "U-matrix", DEFINITIONS["U-matrix"]

    def controls(self) -> list[QWidget]:
        kinds = [("unit", "per unit"), ("expanded", "expanded"), ("u-star", "U*-matrix"), ("p-matrix", "P-matrix")]
        help_text = (
            "Expanded adds a cell between each pair of units. The P-matrix shows how dense the data is at each unit, "
            "and the U*-matrix uses that to keep only the borders that run through sparse data."
        )
        return [
            OptionBox(self.session, Display, "heights", "Show", kinds, help_text, letters=6),
            ColourBox(self.session),
            ColumnBox(self.session, "names", "Names"),
        ]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        return [u_matrix_picture(request, som, request.evaluation)]


class TrajectoriesView(UMatrixView):
    name, title = "trajectories", "Trajectories"
    about = "Select rows, and see the way of their groups through time. Layers draws the same over any map."

    def controls(self) -> list[QWidget]:
        return [ColumnBox(self.session, "trajectories", "One per", is_needed=True)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        picture = (
            u_matrix_picture(request, som, request.evaluation)
            if len(som.edges)
            else hits_picture(request, som, request.require_evaluation())
        )
        return [replace(picture, title=f"Trajectories on the {picture.title}")]

    @classmethod
    def compute(cls, request: Request) -> MapPictures:
        return super().compute(
            request.with_options(Display, trajectories=request.get(Display).trajectories or AUTOMATIC, names="")
        )


class HitsView(MapView):
    name, title, about = "hits", "Hits", DEFINITIONS["Hits"]

    def controls(self) -> list[QWidget]:
        kinds = [("count", "counts"), ("colour", "by colour"), ("density", "smoothed")]
        colour = ColourBox(self.session)
        colour.box.activated.connect(lambda: self.workspace.set(Display, hits="colour"))
        return [OptionBox(self.session, Display, "hits", "Show", kinds, letters=7), colour]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        return [hits_picture(request, som, request.require_evaluation())]


class QuantizationView(MapView):
    name, title, about, shows_paths = "quantization-error", "Quantization error", DEFINITIONS["QE"], True

    def controls(self) -> list[QWidget]:
        return [_error_box(self.session)]

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        return [error_picture(request, som, request.require_evaluation())]


class TopographicView(MapView):
    name, title, about, shows_paths = "topographic-error", "Topographic error", DEFINITIONS["TE"], True

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        return [topographic_picture(request, som, request.require_evaluation())]
