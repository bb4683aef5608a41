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
from somviewer.workspace.map import findings
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import Display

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


def decorated(
    request: Request, pictures: Sequence[MapPicture], *, segments: bool = False, paths: bool = False
) -> list[MapPicture]:
    """Pictures of one map, with the selection and the chosen layers on top.

    `segments` adds their borders and names, and `paths` those of the selected rows, whatever the options say.
    """
    found, som, display = Overlays(), pictures[0].map, request.get(Display)
    if som.graph.period.any():
        found.add(seam_layer, KeyEntry("text", "dashed: the map wraps around"))
    if not request.live:
        evaluation = request.evaluation_of(next(each for each in request.state.maps if each.codebook is som.codebook))
        som = findings.segmented(request, som) if display.segment_borders else som
        _add_edges(found, request, som, evaluation)
        names = _add_groups(found, som, segments or display.segment_borders, segments)
        if texts := findings.unit_texts(request, som, evaluation):
            found.add(text_layer(texts.__getitem__))
        below = len(found.layers)
        _add_selection(found, request, som, evaluation, paths or display.paths == "selection")
        # Names go over everything but one row's path.
        place = len(found.layers) if request.selection.row is None else below
        found.layers[place:place] = names
    return [replace(p, map=som, layers=(*p.layers, *found.layers), key=(*p.key, *found.key)) for p in pictures]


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


def _add_groups(found: Overlays, som: Map, borders: bool, named: bool) -> list[Layer]:
    """Adds the borders of segments and regions, and gives the layers of their names."""
    if som.segments and borders:
        found.add(border_layer(som.segments.of_unit, INK), *[KeyEntry("line", "segment border", INK)] * (not named))
    if som.regions:
        found.add(border_layer(som.regions.of_unit, _REGION, outer=True), KeyEntry("line", "region", _REGION))
    return [name_layer(groups.of_unit, groups.names) for groups in (named and som.segments, som.regions) if groups]


def _add_selection(found: Overlays, request: Request, som: Map, evaluation: Evaluation | None, paths: bool) -> None:
    selection = request.selection
    units = selection.units if som.codebook is request.require_map().codebook else None
    if units is None and evaluation and selection.rows is not None and selection.row is None:
        units = request.memo(findings.selected_hits, evaluation, selection) > 0
    if units is not None:
        found.add(selection_layer(units), KeyEntry("line", "selected", SELECTED))
    if not evaluation or selection.rows is None:
        return
    if selection.row is not None:
        if (first := int(evaluation.bmu[selection.row])) >= 0:
            second = int(evaluation.second_bmu[selection.row])
            path = som.path(first, second)
            found.add(path_layer(som, first, second, path), *path_key(selection.row, len(path)))
    elif paths:
        bundle = request.memo(findings.selected_paths, evaluation, selection)
        lengths = {min(len(path), 3) for path in bundle.paths}
        found.add(bundle_layer(bundle), *(entry for length, entry in _LINKS.items() if length in lengths))
        if bundle.total > len(bundle.paths):
            found.key.append(KeyEntry("text", f"showing {len(bundle.paths)} of {bundle.total:,} paths: errors only"))


def path_key(row: int, units: int) -> list[KeyEntry]:
    """The legend for one row's path of so many units."""
    link = KeyEntry("line", "shortest path", BROKEN) if units > 2 else KeyEntry("line", "neighbours", BMU)
    return [KeyEntry("1", f"BMU of row {row + 1:,}"), KeyEntry("2", "second BMU"), *[link] * (units > 1)]
