"""The layers that any map view shows over its own cells, as the request's selection and options ask."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from somviewer.core.analysis.bundles import error_traffic
from somviewer.core.analysis.crossed_edges import crossed_edges
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.layout import Layout, layout_of
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted, percent
from somviewer.gui.base.theme import BMU, BROKEN, INK, SELECTED
from somviewer.gui.rendering.layers import (
    border_layer,
    bundle_layer,
    edge_layer,
    name_layer,
    path_layer,
    seam_layer,
    selection_layer,
    text_layer,
)
from somviewer.gui.rendering.picture import KeyEntry, Layer, MapPicture
from somviewer.gui.views.row_overlays import plain, trajectories, with_names, with_points
from somviewer.workspace.map import findings
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import Display

_MOST_WITH_ROWS = 4
_CROSSED = "#c2185b"
_REGION = "#007a59"
_LINKS = {2: KeyEntry("line", "to a neighbouring BMU 2", BMU), 3: KeyEntry("line", "path to a distant BMU 2", BROKEN)}


@dataclass
class Overlays:
    layers: list[Layer] = field(default_factory=list)
    key: list[KeyEntry] = field(default_factory=list)

    def add(self, layer: Layer, *entries: KeyEntry) -> None:
        self.layers.append(layer)
        self.key += entries


def layout_for(request: Request, som: Map) -> Layout:
    display = request.get(Display)
    return layout_of(som.graph, (display.roll_rows, display.roll_cols))


def marked_units(request: Request, evaluation: Evaluation | None) -> list[int]:
    """The two BMUs of the selected row, which carry its badges."""
    row = request.selection.row
    return [evaluation.bmu[row], evaluation.second_bmu[row]] if evaluation and row is not None else []


def decorated(
    request: Request, pictures: Sequence[MapPicture], *, segments: bool = False, paths: bool = False
) -> list[MapPicture]:
    """Pictures of one map, with the selection and the chosen layers on top.

    `segments` adds their borders and names, and `paths` those of the selected rows, whatever the options say.
    """
    found, som, display = Overlays(), pictures[0].map, request.get(Display)
    if som.graph.period.any():
        found.add(seam_layer, KeyEntry("text", "dashed: the map wraps around"))
    if request.live:
        return [replace(each, layers=(*each.layers, *found.layers), key=(*each.key, *found.key)) for each in pictures]
    evaluation = request.evaluation_of(next(each for each in request.state.maps if each.codebook is som.codebook))
    way, way_key = None, list[KeyEntry]()
    if evaluation:
        # Names and points would be too small to see in many pictures side by side.
        if len(pictures) <= _MOST_WITH_ROWS:
            pictures = [with_points(request, with_names(request, each, evaluation), evaluation) for each in pictures]
        way, way_key = trajectories(request, evaluation)
    is_filled = pictures[0].content is not None
    som = findings.segmented(request, som) if display.segment_borders else som
    _add_edges(found, request, som, evaluation)
    _add_borders(found, som, segments or display.segment_borders, segments, named_in_key=is_filled)
    if not is_filled and (texts := findings.unit_texts(request, som, evaluation)):
        found.add(text_layer(texts.__getitem__, marked=marked_units(request, evaluation)))
    if not is_filled and (note := findings.vote_note(request, som, evaluation)):
        found.key.append(KeyEntry("text", note))
    below, path = len(found.layers), []
    if way:
        pictures = [*map(plain, pictures)]
        found.add(way)
    else:
        path = _add_selection(found, request, som, evaluation, paths or display.paths == "selection", is_filled)
    if not is_filled:
        # Titles go over everything but one row's path, which they keep clear of.
        titles = [
            name_layer(each.of_unit, each.names, path, numbers=each is som.segments)
            for each in (segments and som.segments, som.regions)
            if each
        ]
        place = below if path or way else len(found.layers)
        found.layers[place:place] = titles
    return [
        replace(p, map=som, layers=(*p.layers, *found.layers), key=(*p.key, *way_key, *found.key)) for p in pictures
    ]


def _add_edges(found: Overlays, request: Request, som: Map, evaluation: Evaluation | None) -> None:
    display = request.get(Display)
    if display.crossed_edges and len(som.edges):
        crossed = request.memo(crossed_edges, som, key=(som.codebook,))
        text = f"crossed edges: {percent(np.count_nonzero(crossed) / len(crossed))} of {len(crossed):,}"
        found.add(edge_layer(som.edges[crossed], _CROSSED), KeyEntry("line", text, _CROSSED))
    if display.paths == "totals" and evaluation:
        traffic = request.memo(error_traffic, evaluation)
        busy = traffic >= max(display.least_rows, 1)
        text = f"paths of topographic errors, up to {counted(int(traffic.max(initial=0)), 'row')} an edge"
        found.add(edge_layer(som.edges[busy], BROKEN, traffic[busy]), KeyEntry("line", text, BROKEN))


def _add_borders(found: Overlays, som: Map, borders: bool, is_coloured: bool, *, named_in_key: bool) -> None:
    if som.segments and borders:
        found.add(
            border_layer(som.segments.of_unit, INK), *[KeyEntry("line", "segment border", INK)] * (not is_coloured)
        )
    if som.regions:
        text = ", ".join(som.regions.names) if named_in_key else "region"
        found.add(border_layer(som.regions.of_unit, _REGION, outer=True), KeyEntry("line", text, _REGION))


def _add_selection(
    found: Overlays, request: Request, som: Map, evaluation: Evaluation | None, paths: bool, aside: bool
) -> list[int]:
    """Gives the units of the one path that it has added, if any."""
    selection = request.selection
    units = selection.units if som.codebook is request.require_map().codebook else None
    if units is None and evaluation and selection.rows is not None and selection.row is None:
        units = request.memo(findings.selected_hits, evaluation, selection) > 0
    if units is not None:
        found.add(selection_layer(units), KeyEntry("line", "selected", SELECTED))
    if not evaluation or selection.rows is None:
        return []
    if selection.row is not None:
        if (first := int(evaluation.bmu[selection.row])) >= 0:
            second = int(evaluation.second_bmu[selection.row])
            path = som.path(first, second)
            found.add(path_layer(som, first, second, path, aside=aside), *path_key(selection.row, len(path)))
            return path or [first, second]
    elif paths:
        bundle = request.memo(findings.selected_paths, evaluation, selection)
        lengths = {min(len(path), 3) for path in bundle.paths}
        found.add(bundle_layer(bundle), *(entry for length, entry in _LINKS.items() if length in lengths))
        if bundle.total > len(bundle.paths):
            found.key.append(KeyEntry("text", f"showing {len(bundle.paths)} of {bundle.total:,} paths: errors only"))
    return []


def path_key(row: int, units: int) -> list[KeyEntry]:
    """The legend for one row's path of so many units."""
    link = KeyEntry("line", "shortest path", BROKEN) if units > 2 else KeyEntry("line", "neighbours", BMU)
    return [KeyEntry("1", f"BMU of row {row + 1:,}"), KeyEntry("2", "second BMU"), *[link] * (units > 1)]
