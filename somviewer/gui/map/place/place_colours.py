"""The map and the ground in the same colours."""

from dataclasses import replace

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.places.ground import Ground
from somviewer.core.places.row_results import MAP_COLOURS, RowResult, column_result, result_titles, row_result
from somviewer.core.places.similarity_colours import similarity_colours
from somviewer.core.wording import number
from somviewer.gui.base.theme import INK, VIRIDIS
from somviewer.gui.map.place.ground_drawing import GroundPicture
from somviewer.gui.rendering.colours import Scale, packed, packed_rgb
from somviewer.gui.rendering.picture import Discs, KeyEntry, MapPicture
from somviewer.gui.views.main_maps import shaded, topographic_picture
from somviewer.gui.views.overlays import layout_for
from somviewer.workspace.map import findings
from somviewer.workspace.map.place_options import COLUMN
from somviewer.workspace.request import Request

_NO_VALUE = KeyEntry("empty", "no row with a value")
_MOST_IN_KEY = 24
_SCALE_ROWS = 200_000


def coloured(request: Request, ground: Ground, show: str) -> tuple[MapPicture, GroundPicture]:
    """The two pictures for one of `place_colourings`."""
    evaluation = request.require_evaluation()
    if show == MAP_COLOURS:
        return _by_position(request, ground, evaluation)
    if show == "segment" and not evaluation.map.segments:
        evaluation = evaluation.on(findings.segmented(request, evaluation.map))
    som = evaluation.map
    if column := findings.shown_column(request, show.removeprefix(COLUMN)) if show.startswith(COLUMN) else None:
        known = som.targets[column.name].classes if column.name in som.targets else ()
        title, result = column.name, request.memo(column_result, column, known, keep=1)
    else:
        title, result = result_titles(som)[show], request.memo(row_result, evaluation, show, keep=2)
    if not result.classes:
        return _by_numbers(request, ground, evaluation, result, title, is_error=show == "quantization_error")
    groups = som.segments if show == "segment" else som.regions if show == "region" else None
    of_unit = groups.of_unit if groups else request.memo(_commonest, evaluation, result, keep=2)
    on_map, on_ground = _by_classes(request, ground, evaluation, result, of_unit, title)
    if show == "topographic_error":
        return topographic_picture(request, som, evaluation), on_ground
    return replace(on_map, title="On the map", key=()) if groups else on_map, on_ground


def with_selected_hits(request: Request, picture: MapPicture) -> MapPicture:
    """The map with a disc for the selected rows of each unit. An area has a few in most, so an outline says little."""
    hits = request.memo(findings.selected_hits, request.require_evaluation(), request.selection)
    discs = Discs(0.42 * np.sqrt(hits / max(hits.max(), 1)), packed([INK]).repeat(len(hits)))
    entry = KeyEntry("disc", f"selected rows, up to {hits.max():,} a unit", INK)
    return replace(picture, discs=discs, key=(*picture.key, entry))


def _by_position(request: Request, ground: Ground, evaluation: Evaluation) -> tuple[MapPicture, GroundPicture]:
    som, bmu = evaluation.map, evaluation.bmu
    colours = np.append(packed_rgb(similarity_colours(som)), np.uint32(0))

    def reading(row: int) -> str:
        return som.graph.unit_name(int(bmu[row])) if bmu[row] >= 0 else "no BMU"

    key = (KeyEntry("text", "each has its BMU's colour: the more alike, the nearer on the map"),)
    return (
        MapPicture("On the map", som, layout_for(request, som), colours[:-1]),
        GroundPicture("Map colours", ground, lambda rows: colours[bmu[rows]], reading, key=key),
    )


def _by_numbers(
    request: Request, ground: Ground, evaluation: Evaluation, result: RowResult, title: str, *, is_error: bool
) -> tuple[MapPicture, GroundPicture]:
    """The rows and the units' means share one scale."""
    values, stops = result.values, request.theme.warm if is_error else VIRIDIS
    some = values[:: 1 + len(values) // _SCALE_ROWS].astype(float)
    scale = Scale.fitted(stops, some, title="distance" if is_error else title).marking(values)
    means = request.memo(Evaluation.per_unit, evaluation, values, keep=2)
    return (
        shaded(request, "Mean per unit", evaluation.map, means, scale, key=(_NO_VALUE,) * bool(np.isnan(means).any())),
        GroundPicture(title, ground, values.__getitem__, lambda row: number(float(values[row])), scale),
    )


def _by_classes(
    request: Request, ground: Ground, evaluation: Evaluation, result: RowResult, of_unit: np.ndarray, title: str
) -> tuple[MapPicture, GroundPicture]:
    som, classes, codes = evaluation.map, result.classes, result.values
    colours, names = request.memo(_palette, result, keep=2), request.memo(_names, result, keep=2)
    listed = sorted(classes, key=lambda each: each.code) if len(classes) < 1000 else classes
    key = [KeyEntry("cell" if ground.has_pixels else "disc", each.name, each.colour) for each in listed[:_MOST_IN_KEY]]
    key += [KeyEntry("text", f"and {len(classes) - len(key):,} more")] * (len(classes) > len(key))
    on_map = MapPicture(
        "Commonest per unit", som, layout_for(request, som), colours[of_unit],
        key=(_NO_VALUE,) * bool((of_unit < 0).any()), reading=lambda unit: names[of_unit[unit]],
    )  # fmt: skip
    return on_map, GroundPicture(
        title, ground, lambda rows: colours[codes[rows]], lambda row: names[codes[row]], key=tuple(key)
    )


def _palette(result: RowResult) -> np.ndarray:
    return np.append(packed([each.colour for each in result.classes]), np.uint32(0))


def _names(result: RowResult) -> list[str]:
    return [*(each.name for each in result.classes), "none"]


def _commonest(evaluation: Evaluation, result: RowResult) -> np.ndarray:
    """The class that most of each unit's rows have, or -1."""
    count, found = len(result.classes), []
    for rows in ranges(len(result.values), 2**20):
        bmu, codes = evaluation.bmu[rows], result.values[rows]
        found.append(np.unique((bmu.astype(np.int64) * count + codes)[(bmu >= 0) & (codes >= 0)], return_counts=True))
    pairs, place = np.unique(np.concatenate([pairs for pairs, _ in found]), return_inverse=True)
    order = np.argsort(np.bincount(place, np.concatenate([counts for _, counts in found])), kind="stable")
    of_unit = np.full(evaluation.map.units, -1)
    of_unit[pairs[order] // count] = pairs[order] % count
    return of_unit
