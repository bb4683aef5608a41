"""The layers that any map view shows over its own cells, as the workspace's selection and options ask."""

from dataclasses import dataclass, field

import numpy as np

from somviewer.core.analysis.bundles import error_traffic
from somviewer.core.analysis.crossed_edges import crossed_edges
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted, percent
from somviewer.gui.theme import BMU, BROKEN, INK, SELECTED
from somviewer.gui.views.layers import (
    border_layer,
    bundle_layer,
    edge_layer,
    name_layer,
    path_layer,
    seam_layer,
    selection_layer,
    text_layer,
)
from somviewer.gui.views.picture import KeyEntry, Layer
from somviewer.workspace import findings
from somviewer.workspace.options import Display
from somviewer.workspace.selection import Selection
from somviewer.workspace.workspace import Workspace

_CROSSED = "#c2185b"
_REGION = "#007a59"


@dataclass
class Overlays:
    layers: list[Layer] = field(default_factory=list)
    key: list[KeyEntry] = field(default_factory=list)

    def add(self, layer: Layer, *entries: KeyEntry) -> None:
        self.layers.append(layer)
        self.key += entries


def overlays(workspace: Workspace, som: Map, evaluation: Evaluation | None, *, clusters: bool = False) -> Overlays:
    """`clusters` shows their borders and names whatever the options say."""
    found, display = Overlays(), workspace.get(Display)
    if som.graph.period.any():
        found.add(seam_layer, KeyEntry("text", "dashed: the map wraps around"))
    if workspace.live:
        return found
    entry = next(entry for entry in workspace.state.maps if entry.map is som)
    if display.crossed_edges and len(som.edges):
        crossed = workspace.derived.get(crossed_edges, som)
        text = f"crossed edges: {percent(np.count_nonzero(crossed) / len(crossed))} of {len(crossed):,}"
        found.add(edge_layer(som.edges[crossed], _CROSSED), KeyEntry("line", text, _CROSSED))
    if display.paths == "totals" and evaluation:
        traffic = workspace.derived.get(error_traffic, evaluation)
        busy = traffic >= max(display.least_rows, 1)
        text = f"paths of topographic errors, up to {counted(int(traffic.max(initial=0)), 'row')} an edge"
        found.add(edge_layer(som.edges[busy], BROKEN, traffic[busy]), KeyEntry("line", text, BROKEN))
    groups = findings.clusters(workspace, entry) if clusters or display.cluster_borders else None
    if groups:
        found.add(border_layer(groups.labels, INK), *([] if clusters else [KeyEntry("line", "cluster border", INK)]))
    if entry.regions:
        found.add(border_layer(findings.regions(entry), _REGION, outer=True), KeyEntry("line", "region", _REGION))
    if texts := findings.unit_texts(workspace, som, evaluation):
        found.add(text_layer(texts.__getitem__))
    names = [name_layer(groups.labels, groups.names)] if groups and clusters else []
    names += [name_layer(findings.regions(entry), [name for name, _ in entry.regions])] if entry.regions else []
    selection, below = workspace.selection(), len(found.layers)
    _add_selection(found, workspace, som, evaluation, selection)
    # Names go over everything but one row's path.
    place = len(found.layers) if selection.row is None else below
    found.layers[place:place] = names
    return found


def _add_selection(
    found: Overlays, workspace: Workspace, som: Map, evaluation: Evaluation | None, selection: Selection
) -> None:
    units = selection.units if som is workspace.map else None
    if units is None and evaluation and selection.rows is not None and selection.row is None:
        units = workspace.derived.get(findings.selected_hits, evaluation, selection) > 0
    if units is not None:
        found.add(selection_layer(units), KeyEntry("line", "selected", SELECTED))
    if not evaluation or selection.rows is None:
        return
    if selection.row is not None:
        if (first := int(evaluation.bmu[selection.row])) >= 0:
            second = int(evaluation.second_bmu[selection.row])
            path = workspace.derived.get(Map.path, som, first, second)
            found.add(path_layer(som, first, second, path), *path_key(selection.row, len(path)))
    elif workspace.get(Display).paths == "selected":
        bundle = workspace.derived.get(findings.selected_paths, evaluation, selection)
        lengths = {min(len(path), 3) for path in bundle.paths}
        found.add(bundle_layer(bundle), *(entry for length, entry in _LINKS.items() if length in lengths))
        if bundle.total > len(bundle.paths):
            found.key.append(KeyEntry("text", f"showing {len(bundle.paths)} of {bundle.total:,} paths: errors only"))


_LINKS = {2: KeyEntry("line", "to a neighbouring BMU 2", BMU), 3: KeyEntry("line", "path to a distant BMU 2", BROKEN)}


def path_key(row: int, units: int) -> list[KeyEntry]:
    """The legend for one row's path of so many units."""
    path = [KeyEntry("line", "shortest path", BROKEN)] if units > 2 else []
    return [KeyEntry("1", f"BMU of row {row + 1:,}"), KeyEntry("2", "second BMU"), *path]
