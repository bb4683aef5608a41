"""A workspace as a project, and back."""

import copy
import math
from dataclasses import asdict, is_dataclass, replace
from pathlib import Path
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.formats.project.contents import Project
from somviewer.workspace.monitoring import with_limit
from somviewer.workspace.selection import Selection, mask_of
from somviewer.workspace.state import DataEntry, MapEntry, NamedUnits, State
from somviewer.workspace.workspace import Workspace

_QUICK_CODEBOOK = 30_000


def to_project(state: State, options: dict[str, Any]) -> Project:
    view = {
        "options": {kind: asdict(each) if is_dataclass(each) else each for kind, each in options.items()},  # type: ignore[arg-type]
        "datasets": [{"weights": dict(data.weights), "absent": data.absent} for data in state.datasets],
        "maps": [
            {
                "trained_on": entry.trained_on,
                "cluster_method": entry.cluster_method,
                "cluster_count": entry.cluster_count,
                "cluster_names": entry.cluster_names,
                "cluster_hits": entry.cluster_hits,
                "regions": entry.regions,
                "curve": [[None if math.isnan(value) else value for value in point] for point in entry.curve],
            }
            for entry in state.maps
        ],
        "row": state.selection and state.selection.row,
    }
    datasets = tuple(_named(data.resolve(), data.name) for data in state.datasets)
    maps = tuple(entry.map.replace(name=entry.name) for entry in state.maps)
    return Project(datasets, maps, state.active_data or 0, state.active_map or 0, view)


def with_quick_limit(state: State) -> State:
    """The state with an alarm limit on the active map, if that takes about a second or less.

    A larger map gets its limit when it is first monitored, from the training data that the project holds.
    """
    if state.active_map is None or (entry := state.maps[state.active_map]).map.codebook.size > _QUICK_CODEBOOK:
        return state
    limited = replace(entry, map=with_limit(entry, state.datasets))
    return replace(state, maps=tuple(limited if each is entry else each for each in state.maps))


def from_project(project: Project, path: Path | None = None) -> tuple[State, dict[str, Any]]:
    """The state and the options. A map that another program added to the project has no view state."""
    view = project.view

    def saved(kind: str, index: int) -> dict[str, Any]:
        entries = view.get(kind, [])
        return entries[index] if index < len(entries) else {}

    try:
        datasets = tuple(
            _data_entry(data, saved("datasets", index), path) for index, data in enumerate(project.datasets)
        )
        maps = tuple(_map_entry(som, saved("maps", index)) for index, som in enumerate(project.maps))
        selection = None
        if datasets and (row := view.get("row")) is not None:
            rows = len(datasets[project.active_data].dataset)
            selection = Selection(mask_of(int(row), rows), row=int(row)) if 0 <= row < rows else None
        state = State(
            datasets, maps, project.active_data if datasets else None, project.active_map if maps else None, selection
        )
        return state, dict(view.get("options", {}))
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The project's view state is damaged ({error}). Open an earlier copy of the file.") from error


def workspace_of(
    entry: MapEntry, data: Dataset | None, absent: str, path: Path | None, read_options: dict[str, Any]
) -> Workspace:
    """One map and perhaps its data, with nothing selected. Raises InputError where they do not fit."""
    workspace = Workspace()
    tables = (DataEntry(data, data.name, absent=absent, path=path, read_options=read_options),) if data else ()
    workspace.reset(State(tables, (entry,), 0 if data else None, 0, Selection()), {}, None)
    for table in tables:
        workspace.evaluate(entry, table)
    return workspace


def _named(dataset: Dataset, name: str) -> Dataset:
    renamed = copy.copy(dataset)
    renamed.name = name
    return renamed


def _data_entry(dataset: Dataset, saved: dict[str, Any], path: Path | None) -> DataEntry:
    weights = {name: float(weight) for name, weight in saved.get("weights", {}).items()}
    absent = "missing" if saved.get("absent") == "missing" else "error"
    return DataEntry(dataset, dataset.name, {}, weights, absent, path, {"name": dataset.name})


def _map_entry(som: Map, saved: dict[str, Any]) -> MapEntry:
    def named_units(key: str) -> NamedUnits:
        units = range(som.units)
        return tuple((str(name), tuple(units[unit] for unit in group)) for name, group in saved.get(key, ()))

    def number(value: float | None) -> float:
        return math.nan if value is None else float(value)

    return MapEntry(
        som,
        som.name,
        str(saved.get("trained_on", "")),
        str(saved.get("cluster_method", "ward")),
        int(saved.get("cluster_count", 0)),
        named_units("cluster_names"),
        None if (hits := saved.get("cluster_hits")) is None else tuple(map(int, hits)),
        named_units("regions"),
        tuple((number(done), number(first), number(second)) for done, first, second in saved.get("curve", ())),
    )
