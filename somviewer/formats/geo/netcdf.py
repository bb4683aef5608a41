"""NetCDF files as data: one row per time step, with the cells of one or several variables as its features."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories, Column, cell_text, distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix, column_of
from somviewer.core.errors import ChoiceNeeded, InputError, require_count
from somviewer.core.fields.calendars import MONTHS, months_of, season_months
from somviewer.core.fields.field import Field
from somviewer.core.fields.row_shapes import pixel_columns
from somviewer.core.limits import MAX_FEATURES, is_large, require_cells
from somviewer.core.progress import report, stage
from somviewer.core.wording import counted, listed
from somviewer.formats.arrays.stored import lazy_matrix
from somviewer.formats.files import slabs, stem_of
from somviewer.formats.geo.cf_variables import StoredVariable, stored_variables
from somviewer.formats.geo.grid_cuts import Region, checked_region, cut_of, same_cut
from somviewer.formats.geo.netcdf_rows import FilePart, LevelSeries, NetcdfRows

# What weather centres mean by these, for a file that does not say.
_SHORT_NAMES = dict.fromkeys(("msl", "mslp", "slp", "psl"), "Sea-level pressure") | {
    "sst": "Sea surface temperature", "t2m": "Temperature at 2 m", "hgt": "Geopotential height",
}  # fmt: skip
# Each variable's name, and what each of the files that have it holds of it.
Catalogue = dict[str, list[StoredVariable]]


@dataclass(frozen=True, eq=False)
class Extract:
    """What is to be read: a series for each variable and level under its name, and the columns beside them."""

    series: dict[str, LevelSeries]
    columns: list[Column]
    notes: list[str]

    def field(self, name: str) -> Field | None:
        """None for stations or a plain series."""
        part = self.series[name].parts[0]
        variable, cut = part.variable, part.cut
        if len(cut.shape) != 2:
            return None
        title = variable.title or _SHORT_NAMES.get(variable.name.lower(), variable.name)
        if level := variable.level:
            title = f"{title} at {level.values[part.level]:g} {level.unit}".strip()
        return Field(name, cut.shape, title, variable.unit, cut.latitudes, cut.longitudes, is_image=False)


def catalogue(paths: Sequence[Path]) -> Catalogue:
    """The variables that can be read, with the fields that change in time first."""
    found: Catalogue = {}
    for index, path in enumerate(paths):
        report(index / len(paths))
        for name, variable in stored_variables(path).items():
            found.setdefault(name, []).append(variable)
    if not found:
        raise InputError(f"{paths[0].name} holds no variable of numbers, only coordinates. Open another file.")
    return dict(sorted(found.items(), key=lambda item: _rank(item[1][0])))


def likely_variables(found: Catalogue) -> list[str]:
    """Without the masks and single series that come along with fields."""
    best = _rank(next(iter(found.values()))[0])
    return [name for name, stored in found.items() if _rank(stored[0]) == best]


def _rank(variable: StoredVariable) -> tuple[bool, bool]:
    return not any(axis.place >= 0 for axis in variable.along), len(variable.across) != 2


def read_netcdf(
    path: Path, *, others: Sequence[str | Path] = (), area_weights: bool = True, lazy: bool | None = None, **choice: Any
) -> Dataset:
    """`choice` are the options of `extract`. The files `others` may hold other times, other variables, or both."""
    with stage(0, 0.1):
        chosen = extract(catalogue([path, *map(Path, others)]), **choice)
    source, notes = NetcdfRows(tuple(chosen.series.values())), list(chosen.notes)
    lazy = is_large(math.prod(source.shape) * source.dtype.itemsize) if lazy is None else lazy
    require_cells("The selection", *source.shape, in_memory=not lazy, cell_bytes=source.dtype.itemsize)
    with stage(0.1, 0.95):
        values, is_empty = _loaded(source, lazy)
    columns: list[Column] = []
    for (name, series), start in zip(chosen.series.items(), source.borders, strict=False):
        cells = series.cells[~is_empty[start : start + len(series.cells)]]
        if not len(cells):
            raise InputError(f"'{name}' has no value at all in the chosen region and season. Choose others.")
        if masked := len(series.cells) - len(cells):
            notes.append(f"'{name}' never has a value in {counted(masked, 'cell')}, such as land. They are left out.")
        field = chosen.field(name)
        columns += (
            pixel_columns(field, values, len(columns), cells)
            if field
            else _plain(name, series, values, len(columns), cells)
        )
    if not area_weights:
        columns = [replace(column, weight=1.0) for column in columns]
    elif any(column.weight != 1 for column in columns):
        notes.append(
            "Each cell counts by its area, which weights its values by the root of the cosine of its latitude."
        )
    matrix = values if isinstance(values, np.ndarray) else None
    return Dataset.from_columns([*chosen.columns, *columns], notes=notes, values=matrix)


def extract(
    found: Catalogue, *, variable: Any = None, level: Any = None, region: Any = None, season: Any = None, thin: int = 1
) -> Extract:
    """Settle what to read, without reading values. Rows are the times that all series have, in their order."""
    region, thin = None if region is None else checked_region(region), require_count("thinning", thin)
    series: dict[str, LevelSeries] = {}
    names = _variable_names(found, variable)
    if level is not None and not any(found[name][0].level for name in names):
        raise InputError(f"There are no levels in {listed(names)}. Leave the option level out.")
    for name in names:
        for value in _levels(found[name][0], level):
            series[name if value is None else f"{name} {value:g}"] = _series(found[name], value, region, thin)
    if (cells := sum(len(each.cells) for each in series.values())) > MAX_FEATURES:
        raise InputError(
            f"A row would have {cells:,} cells, and the limit is {MAX_FEATURES:,}. Choose a region, or thin it."
        )
    times = {name: _times(each) for name, each in series.items()}
    first, notes = next(iter(series)), []
    if len({each.dtype for each in times.values()}) > 1:
        raise InputError(f"Some of {listed(names)} have dates and others have not. Read them one at a time.")
    keys = {name: _keys(each) for name, each in times.items()}
    common = reduce(np.intersect1d, keys.values(), np.unique(keys[first]))
    if not len(common):
        raise InputError(f"{listed(names)} have no time in common. Read them one at a time.")
    if lacking := max(map(len, keys.values())) - len(common):
        notes.append(f"Left out: {counted(lacking, 'time step')} that not all of {listed(names)} have.")
    rows = {name: np.intersect1d(own, common, return_indices=True)[1] for name, own in keys.items()}
    if season is not None:
        is_in = _in_season(times[first][rows[first]], season, names[0])
        rows = {name: own[is_in] for name, own in rows.items()}
    series = {name: each.among(rows[name]) for name, each in series.items()}
    columns = _row_columns(series[first], times[first][rows[first]])
    stored, repeats = series[first].parts[0].variable, int(np.count_nonzero(keys[first][rows[first]].imag))
    if repeats and stored.time and not stored.members:
        notes.append(f"The time of {counted(repeats, 'row')} is also that of an earlier one. All are kept.")
    if columns and columns[0].kind == "date" and columns[0].unit:
        notes.append(
            f"The calendar is {columns[0].unit}. Its days beyond the end of a real February share the last one."
        )
    return Extract(series, columns, notes)


def _variable_names(found: Catalogue, variable: Any) -> list[str]:
    if variable is None and len(likely := likely_variables(found)) > 1:
        raise ChoiceNeeded(
            f"There are several variables: {listed(likely, 12)}. Choose one or more with the option variable.",
            {"variable": likely},
        )
    names = likely if variable is None else [*dict.fromkeys(map(str, _several(variable)))]
    if not names or (unknown := [name for name in names if name not in found]):
        which = listed(unknown) if names else "chosen"
        raise InputError(f"There is no variable {which}. Choose among {listed(list(found), 12)}.")
    return names


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _levels(variable: StoredVariable, wanted: Any) -> list[float | None]:
    if not (axis := variable.level):
        return [None]
    if wanted is None and len(axis.values) > 1:
        raise ChoiceNeeded(
            f"'{variable.name}' has the levels {_levels_text(variable)}. Choose one or more with the option level.",
            {"level": axis.values.tolist()},
        )
    levels = axis.values.tolist() if wanted is None else _several(wanted)
    if not levels or not all(isinstance(each, Real) for each in levels):
        raise InputError(f"A level is a number such as 500, not {wanted!r}.")
    return [*dict.fromkeys(map(float, levels))]


def _levels_text(variable: StoredVariable) -> str:
    axis = variable.level
    return f"{', '.join(f'{each:g}' for each in axis.values[:40])} {axis.unit}".strip() if axis else "none"


def _series(stored: list[StoredVariable], level: float | None, region: Region | None, thin: int) -> LevelSeries:
    model, parts = cut_of(first := stored[0], region, thin), []
    for each in stored:
        both = f"'{first.name}' in {each.path.name} and in {first.path.name}"
        sizes = [[len(axis.values) for axis in own.across] for own in (each, first)]
        cut = model if each is first else same_cut(model, each)
        if not cut or (each.latitudes is None and sizes[0] != sizes[1]):
            raise InputError(f"{both} are on different grids. Bring them onto one, or open them one by one.")
        for what, of in _ALIKE.items():
            if of(each) != of(first):
                raise InputError(f"{both} differ in their {what}: {of(each)} and {of(first)}. Open them one by one.")
        found = np.isclose(each.level.values, level, 1e-5) if each.level and level is not None else [level is None]
        if not np.any(found):
            raise InputError(f"'{each.name}' in {each.path.name} has no level {level:g}. It has {_levels_text(each)}.")
        parts.append(FilePart(each, cut, int(np.argmax(found))))
    counts = [math.prod(len(axis.values) for axis in each.along) for each in stored]
    require_cells(f"'{first.name}'", sum(counts), 4)
    cells = np.arange(math.prod(model.shape)) if model.outside is None else np.flatnonzero(~model.outside)
    files = np.repeat(np.arange(len(parts)), counts)
    return LevelSeries(tuple(parts), files, np.concatenate([np.arange(count) for count in counts]), cells)


def _kind_of_time(variable: StoredVariable) -> str:
    if not (time := variable.time):
        return "none"
    return f"{time.unit or 'ordinary'} dates" if time.values.dtype.kind == "M" else f"numbers {time.unit}".strip()


_ALIKE = {
    "units": lambda variable: variable.unit or "none",
    "times": _kind_of_time,
    "dimensions": lambda variable: listed([axis.name for axis in variable.members]) or "the usual ones",
}


def _along(series: LevelSeries, axis: int) -> np.ndarray:
    """Each row's value on one of the axes along which rows run."""
    grids = [np.meshgrid(*(each.values for each in part.variable.along), indexing="ij") for part in series.parts]
    starts = np.cumsum([0, *(each[0].size for each in grids)])
    return np.concatenate([each[axis].ravel() for each in grids])[starts[series.files] + series.rows]


def _times(series: LevelSeries) -> np.ndarray:
    return _along(series, 0) if series.parts[0].variable.time else np.zeros(len(series.rows))


def _keys(times: np.ndarray) -> np.ndarray:
    """Each time with how often it came before, since the members of an ensemble share theirs."""
    values = np.nan_to_num(times.view(np.int64).astype(float) if times.dtype.kind == "M" else times)
    order, repeats = np.argsort(values, kind="stable"), np.empty(len(values))
    repeats[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return values + 1j * repeats


def _in_season(times: np.ndarray, season: Any, name: str) -> np.ndarray:
    months = season_months(season)
    if times.dtype.kind != "M":
        raise InputError(f"'{name}' has no dates, and so no seasons. Leave the option season out.")
    if not (is_in := np.isin(months_of(times), months)).any():
        held = [MONTHS[month] for month in np.unique(months_of(times)) if month >= 0]
        raise InputError(f"No time of '{name}' falls in that season. Its months are {', '.join(held)}.")
    return is_in


def _row_columns(series: LevelSeries, times: np.ndarray) -> list[Column]:
    variable = series.parts[0].variable
    columns = [Column("time", times, "time", unit=variable.time.unit)] if variable.time else []
    members = enumerate(variable.members, len(columns))
    columns += [Column(axis.name, _along(series, at), "label") for at, axis in members if len(axis.values) > 1]
    if len(series.parts) > 1:
        names = Categories.of(distinct_names([stem_of(part.variable.path) for part in series.parts]))
        columns.append(Column("file", names[series.files], "label"))
    return columns


def _loaded(source: NetcdfRows, lazy: bool) -> tuple[np.ndarray | LazyMatrix, np.ndarray]:
    """The values without the cells that never have one, and a mask of those."""
    is_empty = np.ones(source.shape[1], bool)
    values = np.empty((0 if lazy else source.shape[0], source.shape[1]), source.dtype)
    try:
        for rows in slabs(*source.shape, 2**21):
            is_empty &= np.isnan(block := source.read(rows)).all(0)
            if not lazy:
                values[rows] = block
            elif not is_empty.any():
                break
    finally:
        source.close()
    if not lazy:
        return (np.ascontiguousarray(values[:, ~is_empty]) if is_empty.any() else values), is_empty
    masks = np.split(is_empty, source.borders[1:-1])
    kept = [replace(each, cells=each.cells[~mask]) for each, mask in zip(source.series, masks, strict=True)]
    return lazy_matrix(NetcdfRows(tuple(kept))), is_empty


def _plain(
    name: str, series: LevelSeries, values: np.ndarray | LazyMatrix, start: int, cells: np.ndarray
) -> list[Column]:
    """A column for each station, or the one of a plain series."""
    variable, cut = series.parts[0].variable, series.parts[0].cut
    across = variable.across[0].values[cut.indices[0]] if variable.across else None
    return [
        Column(
            name if across is None else f"{name} {cell_text(across[cell])}",
            column_of(values, index),
            unit=variable.unit,
        )
        for index, cell in enumerate(cells.tolist(), start)
    ]
