"""The search for the best map as the window holds it, and the two maps under comparison."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.distortion import DistortionTerms, distortion_terms
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.selection.model_selection import SHARED_OPTIONS, select_map
from somviewer.core.settings import SOM_ALGORITHMS
from somviewer.workspace import edits
from somviewer.workspace.options import choice
from somviewer.workspace.state import DataEntry, MapEntry
from somviewer.workspace.training import training_arguments
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Choosing:
    """The order of the candidates' table, and what the Compare view shows: a map by name, and a kind of picture."""

    sort_by: str = "Result"
    descending: bool = False
    other: str = ""
    picture: str = choice("u-matrix", "hits", "quantization-error", "topographic-error")


@dataclass(eq=False)
class Search:
    """The last search on one table. `visitors` are the names and maps of the candidates opened just for a look."""

    selection: MapSelection | None = None
    visitors: set[tuple[str, Map]] = field(default_factory=set)

    def is_visitor(self, entry: MapEntry) -> bool:
        """A map stays once the user has named it or any part of it."""
        is_marked = entry.regions or entry.cluster_names
        return not is_marked and any(name == entry.name and _is_same(som, entry.map) for name, som in self.visitors)


# A search is neither saved nor undone. It lasts as long as its table does.
_searches: WeakKeyDictionary[Dataset, Search] = WeakKeyDictionary()


def search_of(data: DataEntry | None) -> Search:
    return _searches.setdefault(data.dataset, Search()) if data else Search()


def find_best(
    entry: DataEntry, form: dict[str, Any], choices: dict[str, Any], progress: Callable[[MapSelection], None]
) -> MapSelection:
    """Search with a table's roles and weights and the training form. `choices` for `select_map` go before the form's.

    A size, kernel or last radius in the form is the only one tried. Only lattices have a cost function, so the search
    trains in batch where the form names an algorithm without one.
    """
    form = form if form["algorithm"] in SOM_ALGORITHMS else form | {"algorithm": "batch"}
    data, grid, options = training_arguments(entry, form)
    arguments = {name: value for name, value in options.items() if name in (*SHARED_OPTIONS, "seed")}
    arguments |= {name: form[name] for name in ("lattice", "shape", "diagonals")}
    arguments |= {"kernels": [form["kernel"]], "first_radius": form["first_radius"] or None}
    if form["rows"]:
        arguments["grids"] = [grid]
    if "radius" in options:
        arguments["radii"] = [options["radius"][1]]
    return select_map(data, **arguments | choices, progress=progress)


def visit(workspace: Workspace, candidate: Candidate) -> None:
    """Open a candidate of the active data for a look, or switch to it if it is among the maps already."""
    data, search = workspace.data, search_of(workspace.data)
    if entry := _entry_of(workspace, candidate):
        edits.show_map(workspace, workspace.state.maps.index(entry))
    elif data and search.selection and candidate in search.selection.candidates:
        search.visitors.add((_add(workspace, data, candidate, f"No. {candidate.number}").name, candidate.map))


def add_best(workspace: Workspace, data: DataEntry, selection: MapSelection) -> None:
    """Make the best candidate one of the maps for good, and show it."""
    entry = _entry_of(workspace, selection.winner)
    if entry and not search_of(data).is_visitor(entry):
        edits.show_map(workspace, workspace.state.maps.index(entry))
    else:
        _add(workspace, data, selection.winner, "Best")


def _add(workspace: Workspace, data: DataEntry, candidate: Candidate, name: str) -> MapEntry:
    """In one step of undo, the candidate joins the maps and the visitors leave, unless one is under comparison."""
    compared, search = workspace.get(Choosing).other, search_of(data)
    leaving = [
        entry
        for entry in workspace.state.maps
        if search.is_visitor(entry) and (entry.name != compared or _is_same(entry.map, candidate.map))
    ]
    edits.add_trained(workspace, candidate.map, data.name, name)
    maps = tuple(entry for entry in workspace.state.maps if entry not in leaving)
    workspace.commit(workspace.undo_stack[-1][0], merge=True, maps=maps, active_map=len(maps) - 1)
    return maps[-1]


def _entry_of(workspace: Workspace, candidate: Candidate) -> MapEntry | None:
    return next((entry for entry in workspace.state.maps if _is_same(entry.map, candidate.map)), None)


def _is_same(one: Map, other: Map) -> bool:
    """By value, since a map is copied when it gets its alarm limit, and the same search gives the same maps again."""
    a, b = ((som.seed, som.graph, som.kernel, som.last_radius, som.training.data_hashes) for som in (one, other))
    return a == b and np.array_equal(one.codebook, other.codebook)


def shown_candidate(workspace: Workspace) -> Candidate | None:
    """The candidate that is the active map."""
    selection, entry = search_of(workspace.data).selection, workspace.entry
    if not (selection and entry):
        return None
    return next((each for each in selection.candidates if _is_same(each.map, entry.map)), None)


def is_visiting(workspace: Workspace) -> bool:
    """Whether the active map will give way to the next candidate that is opened."""
    return workspace.entry is not None and search_of(workspace.data).is_visitor(workspace.entry)


def keep_candidate(workspace: Workspace) -> None:
    if entry := workspace.entry:
        search = search_of(workspace.data)
        search.visitors = {(name, som) for name, som in search.visitors if name != entry.name}
        workspace.touch()


def other_map(workspace: Workspace) -> MapEntry | None:
    """The map to set beside the active one: the one chosen, else the newest, if possible of the same data."""
    others = [entry for entry in reversed(workspace.state.maps) if entry is not workspace.entry]
    wanted, table = workspace.get(Choosing).other, workspace.data and workspace.data.name
    return max(others, key=lambda entry: (entry.name == wanted, entry.trained_on == table), default=None)


def cost_terms(workspace: Workspace, evaluation: Evaluation) -> DistortionTerms:
    """May raise Pending."""
    return workspace.derived.get(distortion_terms, evaluation, keep=8)
