"""The user's changes to what is open, each one step of undo."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset, as_features, assign_roles
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.workspace.findings import cluster_hits
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import DataEntry, MapEntry, State
from somviewer.workspace.workspace import Workspace


def add(
    workspace: Workspace,
    datasets: Iterable[Dataset] = (),
    maps: Iterable[Map | MapEntry] = (),
    *,
    path: Path | None = None,
    read_options: Mapping[str, Any] | None = None,
) -> None:
    """Open more data and maps. What comes from a file at `path` is no unsaved work, unless it joins a project."""
    state, was_modified = workspace.state, workspace.is_modified
    tables, entries = list(state.datasets), list(state.maps)
    for dataset in datasets:
        tables.append(DataEntry(dataset, _free_name(dataset.name, tables), path=path, read_options=read_options or {}))
    for som in maps:
        entry = som if isinstance(som, MapEntry) else MapEntry(som, som.name)
        entries.append(replace(entry, name=_free_name(entry.name, entries)))
    active_data = len(state.datasets) if len(tables) > len(state.datasets) else state.active_data
    grown = State(tuple(tables), tuple(entries), active_data, state.active_map)
    active_map = len(state.maps) if len(entries) > len(state.maps) else _map_for(grown)
    if path and not (was_modified or workspace.path):
        workspace.saved = grown.content
    workspace.commit(
        "open", datasets=grown.datasets, maps=grown.maps, active_data=active_data, active_map=active_map, selection=None
    )


def add_trained(workspace: Workspace, som: Map, trained_on: str, name: str = "", **details: Any) -> None:
    """Add a map that was made here and show it with its data, the worst row selected."""
    state = workspace.state
    taken = {entry.name for entry in state.maps}
    name = name or next(f"Map {n}" for n in range(len(taken) + 1, 2 * len(taken) + 2) if f"Map {n}" not in taken)
    entry = MapEntry(som, _free_name(name, state.maps), trained_on, **details)
    data = _index_of(trained_on, state)
    workspace.commit(
        "training",
        maps=(*state.maps, entry),
        active_map=len(state.maps),
        active_data=state.active_data if data is None else data,
        selection=None,
    )


def show_data(workspace: Workspace, index: int) -> None:
    state = workspace.state
    if index != state.active_data:
        active_map = _map_for(State(state.datasets, state.maps, index, state.active_map))
        workspace.commit("switch of data", active_data=index, active_map=active_map, selection=None)


def show_map(workspace: Workspace, index: int) -> None:
    """Switch maps. The selected rows stay, unless the map belongs to other data, which then comes along."""
    state, data = workspace.state, workspace.data
    if index == state.active_map:
        return
    entry = state.maps[index]
    own = _index_of(entry.trained_on, state)
    if data and own is not None and not _belong_together(entry, data):
        workspace.commit("switch of map", active_map=index, active_data=own, selection=None)
    else:
        workspace.commit("switch of map", active_map=index, selection=_rows_only(state.selection))


def close_data(workspace: Workspace) -> None:
    rest = tuple(entry for entry in workspace.state.datasets if entry is not workspace.data)
    workspace.commit("closing the data", datasets=rest, active_data=len(rest) - 1 if rest else None, selection=None)


def delete_map(workspace: Workspace) -> None:
    rest = tuple(entry for entry in workspace.state.maps if entry is not workspace.entry)
    selection = _rows_only(workspace.state.selection)
    workspace.commit("deleting the map", maps=rest, active_map=len(rest) - 1 if rest else None, selection=selection)


def rename_map(workspace: Workspace, entry: MapEntry, name: str) -> None:
    if name.strip() and name != entry.name:
        others = [other for other in workspace.state.maps if other is not entry]
        workspace.change_map("renaming", entry, name=_free_name(name, others))


def set_roles(workspace: Workspace, roles: dict[str, str]) -> None:
    if not (data := workspace.data):
        return
    columns = assign_roles(data.columns, roles)
    if not any(column.role == "feature" for column in columns):
        raise InputError("At least one column must stay a feature. Make another one a feature first.")
    for column in columns:
        if roles.get(column.name) == "feature":
            next(as_features(column), None)
    workspace.change_data("change of role", roles={column.name: column.role for column in columns})


def set_weight(workspace: Workspace, name: str, weight: float) -> None:
    if (data := workspace.data) and weight != data.weights.get(name, 1.0):
        workspace.change_data("change of weight", weights={**data.weights, name: weight})


def name_units(workspace: Workspace, kind: str, units: np.ndarray, name: str) -> None:
    """Name a mask of units, in "regions" or in "cluster_names". An empty name takes the old one away."""
    if not (entry := workspace.entry):
        return
    members, name = tuple(np.flatnonzero(units).tolist()), name.strip()
    kept = [(old, group) for old, group in getattr(entry, kind) if group != members]
    if kind == "regions":
        # A unit lies in one region, so the new one takes its units from the others.
        kept = [(old, rest) for old, group in kept if (rest := tuple(unit for unit in group if not units[unit]))]
    changes: dict[str, Any] = {kind: (*kept, (name, members)) if name else tuple(kept)}
    if kind == "cluster_names":
        changes["cluster_hits"] = cluster_hits(workspace, entry)
    workspace.change_map("naming", entry, **changes)


def _free_name(name: str, entries: Iterable[DataEntry | MapEntry]) -> str:
    return distinct_names([*(entry.name for entry in entries), name])[-1]


def _index_of(name: str, state: State) -> int | None:
    return next((index for index, data in enumerate(state.datasets) if data.name == name), None)


def _belong_together(entry: MapEntry, data: DataEntry) -> bool:
    return entry.trained_on == data.name or entry.map.recipe.could_match(data.dataset)


def _map_for(state: State) -> int | None:
    """The map to show with the active data. A map whose own data is open steps back for an unrelated table."""
    if state.active_data is None:
        return state.active_map
    data = state.datasets[state.active_data]
    if state.active_map is not None:
        entry = state.maps[state.active_map]
        if _belong_together(entry, data) or _index_of(entry.trained_on, state) is None:
            return state.active_map
    related = [index for index, entry in enumerate(state.maps) if _belong_together(entry, data)]
    return related[-1] if related else None


def _rows_only(selection: Selection | None) -> Selection | None:
    return selection and Selection(selection.rows, None, selection.row, selection.scope)
