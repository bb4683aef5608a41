"""The search for the best map as the window holds it, and the two maps under comparison."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from somviewer.core.maps.map import Map
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.selection.model_selection import SHARED_OPTIONS, select_map
from somviewer.core.settings import SOM_ALGORITHMS
from somviewer.workspace import edits
from somviewer.workspace.map.live_training import training_arguments
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.view_options import TrainingForm, ViewOptions, choice
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Comparison(ViewOptions):
    """The order of the candidates' table, and what the Compare view shows: a map by name, and a kind of picture."""

    key = "comparison"
    sort_by: str = "Result"
    descending: bool = False
    other: str = ""
    picture: str = choice("u-matrix", "hits", "quantization-error", "topographic-error")


def find_best(
    entry: DataEntry, form: TrainingForm, choices: dict[str, Any], progress: Callable[[MapSelection], None]
) -> MapSelection:
    """Search with a table's roles and weights and the training form. `choices` for `select_map` go before the form's.

    It keeps to the form's size, and a kernel or last radius in the form is the only one tried. Only lattices have a
    cost function, so the search trains in batch where the form names an algorithm without one.
    """
    form = form if form.algorithm in SOM_ALGORITHMS else replace(form, algorithm="batch")
    data, grid, options = training_arguments(entry, form)
    arguments = {name: value for name, value in options.items() if name in (*SHARED_OPTIONS, "seed")}
    arguments |= {name: getattr(grid, name) for name in ("lattice", "shape", "diagonals")}
    if "kernel" in options:
        arguments["kernels"] = [options["kernel"]]
    if not choices.get("grids"):
        arguments["size"] = grid
    if "radius" in options:
        arguments |= {"radii": [options["radius"][1]], "first_radius": form.values["radius"][0] or None}
    return select_map(data, **arguments | choices, progress=progress)


def keep_search(workspace: Workspace, data: DataEntry, search: MapSelection) -> None:
    """Give a data set its candidates, however its roles or rows have changed since the search began."""
    swap = cache(
        lambda each: replace(each, search=search) if (each.name, each.path) == (data.name, data.path) else each
    )
    workspace.amend(lambda state: replace(state, datasets=tuple(map(swap, state.datasets))), needs_saving=True)


def open_candidate(workspace: Workspace, candidate: Candidate, *, for_good: bool = False) -> None:
    """Show a candidate. In one step of undo it joins the maps and the visitors leave, unless one is under comparison.

    Unless it is opened `for_good`, it is a visitor itself.
    """
    state, compared = workspace.state, workspace.get(Comparison).other
    held = next((som for som in state.maps if _is_same(som, candidate.map)), None)
    if held and not (for_good and is_visitor(state, held)):
        edits.show_map(workspace, state.maps.index(held))
        return
    leaving = [som for som in state.maps if is_visitor(state, som) and (som.name != compared or som is held)]
    is_size = state.data and state.data.search and candidate in state.data.search.sizes
    name = f"{candidate.grid.rows} × {candidate.grid.cols}" if is_size else f"No. {candidate.number}"
    edits.add_trained(workspace, candidate.map, "Best" if for_good else name)
    maps = tuple(som for som in workspace.state.maps if som not in leaving)
    visitors = frozenset(som.name for som in maps if som.name in state.visitors or (som is maps[-1] and not for_good))
    workspace.commit("training", merge=True, maps=maps, active_map=len(maps) - 1, visitors=visitors)


def pick_size(workspace: Workspace, candidate: Candidate) -> None:
    """Show a map of the size curve, and have Train and Find best keep to its size."""
    open_candidate(workspace, candidate)
    size = [candidate.grid.rows, candidate.grid.cols]
    workspace.set(TrainingForm, values=workspace.get(TrainingForm).values | {"size": size})


def is_visitor(state: State, som: Map | None) -> bool:
    """Whether a map gives way to the next candidate that is opened. One stays once the user has named any part."""
    if not som or som.name not in state.visitors:
        return False
    return not (som.regions or som.limits or (som.segments and som.segments.given_names))


def keep_candidate(workspace: Workspace) -> None:
    if workspace.map:
        workspace.commit("keeping the map", visitors=workspace.state.visitors - {workspace.map.name})


def shown_candidate(state: State) -> Candidate | None:
    """The candidate that is the active map."""
    candidates = state.data.search.trained if state.data and state.data.search else ()
    return next((each for each in candidates if state.map and _is_same(each.map, state.map)), None)


def other_map(state: State, wanted: str) -> Map | None:
    """The map to set beside the active one: the one named, else the newest, if possible of the same data."""
    others, table = [som for som in reversed(state.maps) if som is not state.map], state.data and state.data.name
    return max(others, key=lambda som: (som.name == wanted, som.training.data_name == table), default=None)


def _is_same(one: Map, other: Map) -> bool:
    """By value, since a saved project holds copies, and the same search gives the same maps again."""
    a, b = ((som.graph, som.seed, som.kernel, som.last_radius, som.training.data_hashes) for som in (one, other))
    return a == b and np.array_equal(one.codebook, other.codebook)
