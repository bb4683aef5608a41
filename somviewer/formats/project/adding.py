"""Adding maps and data to a project file, so that nothing that a user has made in it is lost."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.formats.atomic import locked
from somviewer.formats.files import naming, slabs
from somviewer.formats.project import project_reading
from somviewer.formats.project.contents import Project
from somviewer.formats.project.project_writing import write

# The parts of a map that a user adds after training.
_USERS_PARTS = [
    f.name
    for f in fields(Map)
    if f.name not in ("graph", "codebook", "recipe", "labels", "training", "targets", "name")
]


def add_map(som: Map, path: Path, data: Dataset | None = None) -> None:
    """Write a map, and perhaps its data. Only a file of one map that is just as training left it is replaced."""
    with locked(path):
        held = _existing(path)
        is_bare = len(held.maps) == 1 and not (held.datasets or held.view or _has_users_work(held.maps[0]))
        _write(_joined(Project() if is_bare else held, Project((data,) if data else (), (som,))), path)


def add_data(data: Dataset, path: Path) -> None:
    add_project(Project((data,)), path)


def add_project(project: Project, path: Path) -> None:
    """Add all of a project to what is at `path`, and make its active map and data the active ones."""
    with locked(path):
        _write(_joined(_existing(path), project), path)


def _write(project: Project, path: Path) -> None:
    with stage(0.3, 1):
        write(project, path)


def _existing(path: Path) -> Project:
    if not path.is_file() or not path.stat().st_size:
        return Project()
    try:
        with naming(path), stage(0, 0.3):
            return project_reading.read(path)
    except InputError as error:
        raise InputError(f"{error} It was left as it is; write to another name.") from error


def _has_users_work(som: Map) -> bool:
    return som.name != "map" or any(som.labels) or any(getattr(som, part) for part in _USERS_PARTS)


def _joined(held: Project, new: Project) -> Project:
    datasets, maps, searches, data_places, map_places = [*held.datasets], [*held.maps], dict(held.searches), [], []
    logbooks = dict(held.logbooks)
    for data in new.datasets:
        place = next((index for index, each in enumerate(datasets) if _same_table(each, data)), len(datasets))
        if place == len(datasets):
            datasets.append(data.named(_free_name(data.name, datasets)))
        if data.name in new.searches:
            searches.setdefault(datasets[place].name, new.searches[data.name])
        if data.name in new.logbooks:
            logbooks.setdefault(datasets[place].name, new.logbooks[data.name])
        data_places.append(place)
    for som in new.maps:
        place = next((index for index, each in enumerate(held.maps) if _only_adds(som, each)), len(maps))
        maps[place : place + 1] = [som if place < len(maps) else som.replace(name=_free_name(som.name, maps))]
        map_places.append(place)
    active_data = data_places[new.active_data] if data_places else held.active_data
    active_map = map_places[new.active_map] if map_places else held.active_map
    return Project(tuple(datasets), tuple(maps), active_data, active_map, held.view or new.view, searches, logbooks)


def _free_name(name: str, taken: Sequence[Map | Dataset]) -> str:
    return distinct_names([*(each.name for each in taken), name])[-1]


def _only_adds(new: Map, old: Map) -> bool:
    """Whether `new` is `old` with something more, such as a limit, and so can take its place."""
    gained = [part for part in _USERS_PARTS if getattr(new, part) and not getattr(old, part)]
    kept = [part for part in ("codebook", "mask", "names", "labels", *_USERS_PARTS) if part not in gained]
    return bool(gained) and new.name == old.name and all(_equal(getattr(new, p), getattr(old, p)) for p in kept)


def _equal(a: object, b: object) -> bool:
    if hasattr(a, "__dataclass_fields__") and type(a) is type(b):
        return all(_equal(getattr(a, name), getattr(b, name)) for name in a.__dataclass_fields__)
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_equal, a, b))
    return np.array_equal(a, b, equal_nan=True) if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) else a == b


def _same_table(a: Dataset, b: Dataset) -> bool:
    headings = [[(c.name, c.role, c.kind, c.weight, c.transform) for c in data.columns] for data in (a, b)]
    others = ((x, y) for x, y in zip(a.columns, b.columns, strict=True) if x.role != "feature")
    return (
        (len(a), a.names, headings[0]) == (len(b), b.names, headings[1])
        and all(np.array_equal(a.settings.get(key, ""), b.settings.get(key, "")) for key in {*a.settings, *b.settings})
        and all(np.array_equal(a.values[rows], b.values[rows], equal_nan=True) for rows in slabs(*a.values.shape))
        and all(np.array_equal(x.array(), y.array(), equal_nan=x.kind != "text") for x, y in others)
    )
