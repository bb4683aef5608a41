"""Reading data, maps and projects from a file of any format."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from somviewer.core.data.alignment.joining import joined, joint_name
from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared, with_missing
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.map import Map
from somviewer.core.places.row_places import pixel_grid_of
from somviewer.core.progress import stage
from somviewer.core.wording import listed
from somviewer.formats.files import PROJECT_SUFFIX, is_netcdf, naming, stem_of, suffix_of
from somviewer.formats.project.contents import Project
from somviewer.formats.registry import (
    ARRAY_OPTIONS,
    BOTH_KINDS,
    GRID_OPTIONS,
    RASTER_READER,
    SHEET_OPTIONS,
    TEXT_OPTIONS,
    Kind,
    format_of,
    function_named,
    is_raster,
)


def read_file(path: str | Path, **options: Any) -> Project:
    """Everything in a file. Raises ChoiceNeeded where an option must say how to read it."""
    return _read(Path(path), None, options)


def read_project(path: str | Path, *, lazy: bool | None = None) -> Project:
    """The data sets, maps and view state in a project file."""
    return read_file(path, lazy=lazy)


def read_data(
    path: str | Path | Iterable[str | Path],
    *,
    roles: Mapping[str, str] | None = None,
    missing: Declared = None,
    name: str | None = None,
    **options: Any,
) -> Dataset:
    """The data in a file, with NaN for missing values. Its `notes` say what reading left out or changed.

    Parameters
    ----------
    path : A file, or several that become one table with a label 'file' that names each row's. A folder gives
        one row for each picture in it. Several rasters become the layers of one grid.
    roles : Column name to "feature", "label", "time", "place" or "ignored".
    missing : No-data codes such as [-999], or column name to codes. None finds them, and () keeps every number.
    name : Picks one of a project's data sets, or a variable. In other formats it names the result.
    options : How to read the format, such as `separator`, `decimal`, `encoding`, `header_row` or `sheet`,
        and NetCDF's `variable`, `level`, `region` and `season`. `row_shape` makes the columns a picture of that size.
    """
    paths = [Path(path)] if isinstance(path, str | os.PathLike) else [Path(each) for each in path]
    if len(paths) == 1:
        project = _read(paths[0], "data", {"roles": roles, "missing": missing, **options}, name)
        return project.datasets[project.active_data]
    if not paths:
        raise InputError("The list of files is empty. Check the names or the pattern that made it.")
    if all(map(is_netcdf, paths)):
        return read_data(paths[0], roles=roles, missing=missing, name=name, others=paths[1:], **options)
    # Files of one name in several folders, or with several suffixes, are told apart by more of their paths.
    spellings = (
        [stem_of(p) for p in paths],
        [p.name for p in paths],
        [f"{p.absolute().parent.name}/{p.name}" for p in paths],
    )
    if all(map(is_raster, paths)) or options.get("holds") == "pixels":
        if unknown := [key for key, value in options.items() if value not in (None, False, "pixels")]:
            raise InputError(f"The option {listed(unknown)} does not apply to rasters. Leave it out.")
        data = function_named(RASTER_READER)(*paths, missing=missing).named(name or joint_name(spellings[0]))
        return data.with_roles(roles) if roles else data
    titles, tables = next((each for each in spellings if len(set(each)) == len(paths)), spellings[0]), []
    for index, each in enumerate(paths):
        with stage(0.9 * index / len(paths), 0.9 * (index + 1) / len(paths)):
            tables.append(_part(each, roles or {}, options).named(titles[index]))
    with stage(0.9, 1):
        data = joined(tables, name, missing)
    return data.with_roles(roles) if roles else data


def _part(path: Path, roles: Mapping[str, str], options: Mapping[str, Any]) -> Dataset:
    """One of several files. It takes the options that its format has, and the roles of the columns that it has."""
    tabular = {*TEXT_OPTIONS, *SHEET_OPTIONS} - set(format_of(path).options)
    own = {key: value for key, value in options.items() if key not in tabular}
    try:
        return read_data(path, roles=roles, **own)
    except InputError:
        data = read_data(path, **own)
        return read_data(path, roles={c.name: roles[c.name] for c in data.columns if c.name in roles}, **own)


def read_map(
    path: str | Path,
    *,
    name: str | None = None,
    lattice: str | None = None,
    shape: str | None = None,
    layout: str | None = None,
    diagonals: bool | None = None,
    **options: Any,
) -> Map:
    """A file's map, with `name` as in `read_data`. The other options supply what the file does not record."""
    given = {"lattice": lattice, "shape": shape, "layout": layout, "diagonals": diagonals}
    project = _read(Path(path), "map", given | options, name)
    return project.maps[project.active_map]


def _read(path: Path, want: Kind | None, options: Mapping[str, Any], name: str | None = None) -> Project:
    """The file's content, in which the wanted data set or map exists and is the active one."""
    with naming(path):
        if path.is_dir() and want != "map":
            return _read_folder(path, {key: value for key, value in options.items() if value is not None}, name)
        if not path.is_file():
            problem = "is a folder. Choose a file in it" if path.is_dir() else "does not exist. Check the path"
            raise InputError(f"{path} {problem}.")
        source = format_of(path)
        if want and want not in source.holds:
            _refuse_kind(path, want)
        if not path.stat().st_size:
            raise InputError(f"{path.name} is empty. Save it again, or use another copy.")
        given = {key: value for key, value in options.items() if value is not None}
        # A rare grey is no code for missing values.
        given = {"missing": ()} | given if "row_shape" in given else given
        if not given.get("lazy", True) and "lazy" not in source.options:
            del given["lazy"]
        for key, allowed in ARRAY_OPTIONS.items():
            if key in given:
                require_one_of(key, given[key], allowed)
        if unknown := sorted(
            set(given) - {*source.options, "roles", "missing", "row_shape", "diagonals", *GRID_OPTIONS}
        ):
            raise InputError(f"The option {listed(unknown)} does not apply to {path.name}. Leave it out.")
        taken = {key: given.pop(key) for key in source.options if key in given}
        if name is not None and "dataset" in source.options and "dataset" not in taken:
            taken["dataset"], name = name, None
        found = function_named(source.reader)(path, **taken, **({"want": want} if source.holds == BOTH_KINDS else {}))
        if not isinstance(found, Project):
            found = _alone(
                found, name or joint_name([stem_of(Path(each)) for each in (path, *taken.get("others", ()))])
            )
        elif name is not None:
            found = _activate(found, want, name)
        if want and not (found.datasets if want == "data" else found.maps):
            _refuse_kind(path, want, other=bool(found.datasets or found.maps))
        # A project's columns have their codes already.
        if "missing" in given or not ("missing" in source.options or suffix_of(path) == PROJECT_SUFFIX):
            found = replace(found, datasets=tuple(_coded(data, given.get("missing")) for data in found.datasets))
        return _with_options(found, want, given | {key: taken[key] for key in GRID_OPTIONS if key in taken})


def _read_folder(path: Path, given: dict[str, Any], name: str | None) -> Project:
    if unknown := sorted(set(given) - {"roles", "row_shape"}):
        raise InputError(f"The option {listed(unknown)} does not apply to a folder of pictures. Leave it out.")
    found = function_named("geo.image_stacks:read_folder")(path, given.pop("row_shape", None))
    return _with_options(_alone(found, name or path.resolve().name), "data", given)


def _coded(data: Dataset, missing: Declared) -> Dataset:
    if pixel_grid_of(data.columns):
        return function_named("geo.rasters.raster_layers:without_no_data")(data, missing)
    return data if data.fields and missing is None else with_missing(data, missing)


def _refuse_kind(path: Path, want: Kind, other: bool = True) -> None:
    wanted, held = ("data", "a map") if want == "data" else ("map", "data")
    advice = f"holds {held} but no {wanted}. Open it as {held}" if other else f"holds no {wanted}. Open another file"
    raise InputError(f"{path.name} {advice}.")


def _alone(found: Dataset | Map, name: str) -> Project:
    if isinstance(found, Map):
        return Project(maps=(found.replace(name=name),))
    return Project(datasets=(found.named(name),))


def _activate(project: Project, want: Kind | None, name: str) -> Project:
    names = distinct_names([each.name for each in (project.datasets if want == "data" else project.maps)])
    if names and name not in names:
        raise InputError(f"There is no {want} named '{name}'. Choose one of {listed(names, 12)}.")
    index = names.index(name) if names else 0
    return replace(project, active_data=index) if want == "data" else replace(project, active_map=index)


def _with_options(project: Project, want: Kind | None, given: Mapping[str, Any]) -> Project:
    """Apply the options that mean the same in every format to the active data set and map."""
    datasets, maps = list(project.datasets), list(project.maps)
    if datasets and given.get("roles"):
        datasets[project.active_data] = datasets[project.active_data].with_roles(given["roles"])
    if datasets and given.get("row_shape") is not None:
        datasets[project.active_data] = datasets[project.active_data].with_row_shape(given["row_shape"])
    if maps and want != "data" and (grid := maps[project.active_map].grid):
        for key in GRID_OPTIONS:
            if given.get(key, getattr(grid, key)) != getattr(grid, key):
                raise InputError(f"The file records its {key} as {getattr(grid, key)}. Leave the option {key} out.")
        if "diagonals" in given:
            graph = replace(grid, diagonals=bool(given["diagonals"]))
            maps[project.active_map] = maps[project.active_map].replace(graph=graph)
    return replace(project, datasets=tuple(datasets), maps=tuple(maps))
