"""The user's changes to what is open, each one step of undo."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset, as_features, assign_roles
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.workspace.data.map_choices import with_map_choices, with_table_names
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.workspace import Workspace

LAST_FEATURE = "At least one column must stay a feature. Make another one a feature first."


def add(
    workspace: Workspace,
    datasets: Iterable[Dataset] = (),
    maps: Iterable[Map] = (),
    *,
    path: Path | None = None,
    parts: tuple[Path, ...] = (),
    read_options: Mapping[str, Any] | None = None,
) -> None:
    """Open more data and maps. What comes from a file at `path` is no unsaved work, unless it joins a project."""
    state, was_modified = workspace.state, workspace.is_modified
    tables, soms = list(state.datasets), list(state.maps)
    for dataset in datasets:
        name = _free_name(dataset.name, tables)
        tables.append(DataEntry.opened(dataset, name, path=path, parts=parts, read_options=read_options or {}))
    for som in maps:
        soms.append(som.replace(name=_free_name(som.name, soms)))
    active_data = len(state.datasets) if len(tables) > len(state.datasets) else state.active_data
    grown = State(tuple(tables), tuple(soms), active_data, state.active_map)
    active_map = len(state.maps) if len(soms) > len(state.maps) else _map_for(grown)
    grown = _with_map_choices(replace(grown, active_map=active_map))
    if (path or parts) and not (was_modified or workspace.path):
        workspace.saved = grown.content
    workspace.commit(
        "open", datasets=grown.datasets, maps=grown.maps, active_data=active_data, active_map=active_map, selection=None
    )


def add_trained(workspace: Workspace, som: Map, name: str = "") -> None:
    """Add a map that was made here and show it with its data, the worst row selected."""
    state = workspace.state
    taken = {each.name for each in state.maps}
    name = name or next(f"Map {n}" for n in range(len(taken) + 1, 2 * len(taken) + 2) if f"Map {n}" not in taken)
    if (data := _own_data(som, state)) is not None:
        som = with_table_names(som, state.datasets[data].dataset)
    maps = *state.maps, som.replace(name=_free_name(name, state.maps))
    active_data = state.active_data if data is None else data
    workspace.commit("training", maps=maps, active_map=len(state.maps), active_data=active_data, selection=None)


def show_data(workspace: Workspace, index: int) -> None:
    """Switch data sets, and to a map that fits if the active one does not."""
    if index != workspace.state.active_data:
        active_map = _map_for(replace(workspace.state, active_data=index))
        _switch(workspace, "switch of data", active_data=index, active_map=active_map, selection=None)


def show_map(workspace: Workspace, index: int) -> None:
    """Switch maps. The selected rows stay, unless the map belongs to other data, which then comes along."""
    state, data = workspace.state, workspace.data
    if index == state.active_map:
        return
    own = _own_data(som := state.maps[index], state)
    if data and own is not None and fit(som, data.dataset) < fit(som, state.datasets[own].dataset):
        _switch(workspace, "switch of map", active_map=index, active_data=own, selection=None)
    else:
        _switch(workspace, "switch of map", active_map=index, selection=_rows_only(state.selection))


def close_data(workspace: Workspace) -> None:
    rest = tuple(entry for entry in workspace.state.datasets if entry is not workspace.data)
    left = replace(workspace.state, datasets=rest, active_data=len(rest) - 1 if rest else None)
    workspace.commit(
        "closing the data", datasets=rest, active_data=left.active_data, active_map=_map_for(left), selection=None
    )


def delete_map(workspace: Workspace) -> None:
    rest = tuple(som for som in workspace.state.maps if som is not workspace.map)
    active_map = _map_for(replace(workspace.state, maps=rest, active_map=len(rest) - 1 if rest else None))
    workspace.commit(
        "deleting the map", maps=rest, active_map=active_map, selection=_rows_only(workspace.state.selection)
    )


def rename_map(workspace: Workspace, som: Map, name: str) -> None:
    if name.strip() and name != som.name:
        others = [other for other in workspace.state.maps if other is not som]
        workspace.change_map("renaming", som.replace(name=_free_name(name, others)), old=som)


def set_roles(workspace: Workspace, roles: dict[str, str]) -> None:
    if not (data := workspace.data):
        return
    columns = assign_roles(data.columns, roles)
    if not any(column.role == "feature" for column in columns):
        raise InputError(LAST_FEATURE)
    changed = [new for new, old in zip(columns, data.columns, strict=True) if new.role != old.role]
    for column in changed:
        if column.role == "feature":
            next(as_features(column), None)
    workspace.change_data("change of role", data.changed({column.name: {"role": column.role} for column in changed}))


def is_unrelated(state: State, data: Dataset) -> bool:
    """Whether there are maps, and `data` has nothing to do with any of them."""
    return bool(state.maps and state.datasets) and not any(fit(som, data) for som in state.maps)


def fit(som: Map, data: Dataset) -> int:
    """2 if `data` has every column of the map, 1 if it may be meant for the map, else 0."""
    names = {column.name for column in data.columns}
    return 2 if names.issuperset(som.recipe.columns) else int(som.recipe.could_match(data))


def _switch(workspace: Workspace, action: str, **changes: Any) -> None:
    """Another map brings its roles, weights and transforms into the table. That is no work to be saved."""
    state = replace(workspace.state, **changes)
    if state.map is not workspace.map:
        state = _with_map_choices(state)
        if not workspace.is_modified:
            workspace.saved = state.content
    workspace.commit(action, datasets=state.datasets, **changes)


def _with_map_choices(state: State) -> State:
    if not (state.data and state.map):
        return state
    adopted = with_map_choices(state.data, state.map)
    return replace(state, datasets=tuple(adopted if each is state.data else each for each in state.datasets))


def _free_name(name: str, taken: Iterable[DataEntry | Map]) -> str:
    return distinct_names([*(each.name for each in taken), name])[-1]


def _own_data(som: Map, state: State) -> int | None:
    return next((index for index, data in enumerate(state.datasets) if data.name == som.training.data_name), None)


def _map_for(state: State) -> int | None:
    """The map that fits the active data best: of equals the active one, else its own newest.

    If none fits, a map whose own data is not open stays, so that the window can say what the data lacks.
    """
    if not (data := state.data):
        return state.active_map
    ranks = [
        (fit(som, data.dataset), som is state.map, som.training.data_name == data.name, index)
        for index, som in enumerate(state.maps)
    ]
    if ranks and max(ranks)[0]:
        return max(ranks)[-1]
    return state.active_map if state.map and _own_data(state.map, state) is None else None


def _rows_only(selection: Selection | None) -> Selection | None:
    return selection and Selection(selection.rows, None, selection.row, selection.scope)
