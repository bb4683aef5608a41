"""Writing data, maps and projects in the format that a suffix stands for."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from somviewer.core.data.dataset import as_dataset
from somviewer.core.data.scaling import METHODS
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.formats.files import PROJECT_SUFFIX, naming, stem_of, suffix_of
from somviewer.formats.losses import FormatLoss, in_scaled_units
from somviewer.formats.project.contents import Project
from somviewer.formats.registry import function_named, writable_format


def losses(som: Map, path: str | Path, *, scaled: bool = False) -> list[str]:
    """What the format of `path` cannot keep that changes the measures. With `scaled`, what `write_scaled` cannot."""
    keeps = writable_format(Path(path), "map").keeps
    with naming(Path(path)):
        return (replace(keeps, scaling=METHODS, mask=True, anomalies=True) if scaled else keeps).losses(som)


def left_behind(som: Map, path: str | Path) -> str:
    """A sentence on the names and limits that the format of `path` cannot keep, or '' if there are none."""
    lost = writable_format(Path(path), "map").keeps.left_behind(som)
    return f"{Path(path).name} cannot keep {', '.join(lost)}. Only a {PROJECT_SUFFIX} file does." if lost else ""


def _check_losses(som: Map, path: Path, lossy: bool, scaled: bool) -> None:
    if (lost := losses(som, path, scaled=scaled)) and not lossy:
        raise FormatLoss(path, lost)
    if not lossy and (warning := left_behind(som, path)):
        warnings.warn(warning, stacklevel=3)


def write_map(som: Map, path: str | Path, *, lossy: bool = False, data: Any = None) -> None:
    """Write a map. If it would measure differently once read, this raises FormatLoss unless `lossy` is set.

    `data` goes into a .som.h5 or .mat file, and gives a .wts file its .bm. A project that is already at `path` gains
    the map and keeps what it has. Without `lossy`, a format that cannot keep segments, regions or limits warns.
    """
    path = Path(path)
    target = writable_format(path, "map")
    if not isinstance(som, Map):
        raise InputError(f"Cannot write a {type(som).__name__} to {path.name} as a map. Give the map first.")
    _check_losses(som, path, lossy, scaled=False)
    with naming(path):
        function_named(target.map_writer)(
            target.keeps.reduce(som), path, None if data is None else as_dataset(data, warn=False)
        )


def write_scaled(som: Map, data: Any, path: str | Path, *, lossy: bool = False) -> list[Path]:
    """Write the scaled codebook and, beside it, the scaled data, which together measure as `som` and `data` do.

    Returns the paths of the map and the data. A format that keeps the scaling takes both in the one file.
    """
    path = Path(path)
    target = writable_format(path, "map")
    _check_losses(som, path, lossy, scaled=True)
    if not target.scaled_data:
        if (som.recipe.climatology and not target.keeps.anomalies) or not target.keeps.keeps_scaling(som):
            som, data = in_scaled_units(som, data)
        write_map(som, path, lossy=True, data=data)
        return [path]
    beside, number = path.with_name(f"{stem_of(path)}-scaled{target.scaled_data}"), 1
    while beside.exists():
        beside = path.with_name(f"{stem_of(path)}-scaled-{(number := number + 1)}{target.scaled_data}")
    som, data = in_scaled_units(som, data)
    write_data(data, beside)
    try:
        write_map(som, path, lossy=True, data=data)
    except BaseException:
        beside.unlink()
        raise
    return [path, beside]


def write_data(data: Any, path: str | Path) -> None:
    """Write a data set. A project that is already at `path` gains it and keeps what it has."""
    path = Path(path)
    writer = function_named(writable_format(path, "data").data_writer)
    with naming(path):
        writer(as_dataset(data, warn=False), path)


def write_project(project: Project, path: str | Path, *, add: bool = False) -> None:
    """Write a whole project in place of whatever is at `path` or, with `add`, join it to the project there."""
    path = Path(path)
    if suffix_of(path) != PROJECT_SUFFIX:
        raise InputError(f"Cannot write a project to {path.name}. End the name with {PROJECT_SUFFIX}.")
    with naming(path):
        function_named("project.adding:add_project" if add else "project.project_writing:write")(project, path)
