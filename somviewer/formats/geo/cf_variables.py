"""What the variables of a NetCDF file are: which of their dimensions are time, level and place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.limits import require_cells
from somviewer.formats.atomic import stamp_of
from somviewer.formats.geo.cf_times import is_time, read_times
from somviewer.formats.geo.netcdf_files import is_numeric, numbers, opened, text_of, value_type

_LEVEL = re.compile(r"p?lev(el)?s?\w*|\w*_level|depth\w*|height\w*|pres(sure)?\w*|isobaric\w*|alt(itude)?|layer|[pz]")
_MEMBER = re.compile(r"member\w*|realization|number|ens\w*|run")
_PLACES = {
    "latitude": (re.compile(r"degrees?_?n(orth)?"), re.compile(r"(nav_|x|t|g0_)?lat(itude)?s?(_\d)?")),
    "longitude": (re.compile(r"degrees?_?e(ast)?"), re.compile(r"(nav_|x|t|g0_)?lon(g|gitude)?s?(_\d)?")),
}


@dataclass(frozen=True, eq=False)
class Axis:
    """The dimension at `place` among a variable's, or -1 for a single value that has none."""

    name: str
    place: int
    values: np.ndarray
    unit: str = ""


@dataclass(frozen=True, eq=False)
class StoredVariable:
    """One variable in one file. Its rows are all combinations along `time` and `members`, such as an ensemble's.

    `across` are the dimensions within a row: y and x for a field, one for stations, and none for a plain series.
    The unit of dates is the name of a model's calendar.
    """

    path: Path
    stamp: object
    name: str
    title: str
    unit: str
    dtype: np.dtype
    time: Axis | None
    members: tuple[Axis, ...]
    level: Axis | None
    across: tuple[Axis, ...]
    latitudes: np.ndarray | None
    longitudes: np.ndarray | None

    @property
    def along(self) -> tuple[Axis, ...]:
        return (self.time, *self.members) if self.time else self.members


def stored_variables(path: Path) -> dict[str, StoredVariable]:
    """The variables of numbers that are neither coordinates nor their bounds."""
    with opened(path) as file:
        found = {name: each for name, each in _variables(file) if is_numeric(each) and each.size}
        helpers = {
            word
            for each in found.values()
            for key in ("bounds", "climatology", "coordinates", "grid_mapping", "cell_measures")
            for word in text_of(each, key).split()
        }
        axes: dict[int, tuple[np.ndarray, str]] = {}
        return {
            name: _described(path, name, each, axes)
            for name, each in found.items()
            if each.dimensions not in ((), (each.name,))
            and each.name not in helpers
            and not (each.name.endswith(("_bnds", "_bounds")) or any(_is_place(each, kind) for kind in _PLACES))
            and not (each.ndim == 1 and is_time(each))
        }


def _variables(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    yield from ((prefix + name, each) for name, each in group.variables.items())
    for name, inner in group.groups.items():
        yield from _variables(inner, f"{prefix}{name}/")


def _is_place(variable: Any, kind: str) -> bool:
    units, names = _PLACES[kind]
    # A rotated grid's own axes have other standard names, and are no places on the Earth.
    if standard := text_of(variable, "standard_name"):
        return standard == kind
    unit = text_of(variable, "units").lower()
    return bool(units.fullmatch(unit) or (names.fullmatch(variable.name.lower()) and unit[:3] in ("", "deg")))


def _is_level(name: str, coordinate: Any) -> bool:
    if coordinate is not None and (text_of(coordinate, "axis") == "Z" or text_of(coordinate, "positive")):
        return True
    is_pressure = coordinate is not None and text_of(coordinate, "units").lower() in ("pa", "hpa", "millibar", "mb")
    return is_pressure or bool(_LEVEL.fullmatch(name.lower()))


def _described(path: Path, name: str, variable: Any, known: dict[int, tuple[np.ndarray, str]]) -> StoredVariable:
    """`known` keeps the coordinates that have been read, which variables share."""
    dimensions, near, group = variable.dimensions, dict[str, Any](), variable.group()
    while group is not None:
        near, group = {**group.variables, **near}, group.parent
    # Coordinates that the variable names come first.
    named = [near[each] for each in (*dimensions, *text_of(variable, "coordinates").split()) if each in near]
    usable = [each for each in (*named, *near.values()) if is_numeric(each) and set(each.dimensions) <= set(dimensions)]
    usable = [each for each in usable if each is not variable]

    def read(coordinate: Any, is_dates: bool = False) -> tuple[np.ndarray, str]:
        if id(coordinate) not in known:
            require_cells(f"'{coordinate.name}'", coordinate.size, 1)
            plain = numbers(coordinate), text_of(coordinate, "units")
            known[id(coordinate)] = read_times(coordinate) if is_dates else plain
        return known[id(coordinate)]

    def axis(dimension: str) -> Axis:
        place, own = dimensions.index(dimension), near.get(dimension)
        require_cells(f"'{dimension}'", variable.shape[place], 1)
        has_values = own is not None and is_numeric(own) and own.dimensions == (dimension,)
        return Axis(dimension, place, *(read(own) if has_values else (np.arange(1.0, variable.shape[place] + 1), "")))

    times = [each for each in usable if each.ndim < 2 and is_time(each)]
    clock = min(times, key=lambda each: (each.size < 2, "reference" in each.name, not each.ndim), default=None)
    rest, time = [each for each in dimensions if clock is None or each not in clock.dimensions], None
    if clock is not None:
        time = Axis("time", dimensions.index(clock.dimensions[0]) if clock.ndim else -1, *read(clock, True))
    elif dimensions[0].lower().startswith("time"):
        time = axis(rest.pop(0))
    north, east = (next((e for e in usable if e.ndim and _is_place(e, kind)), None) for kind in _PLACES)
    placed = [] if north is None or east is None else [*dict.fromkeys((*north.dimensions, *east.dimensions))]
    placed = [each for each in placed if each in rest]
    level = next((each for each in rest if each not in placed and _is_level(each, near.get(each))), None)
    rest = [each for each in rest if each != level]
    across = placed or [each for each in rest if not _MEMBER.fullmatch(each.lower())][-2:]
    latitudes = longitudes = None
    if len(placed) == 2 and north is not None and east is not None and north.ndim == east.ndim:
        # Some models repeat the coordinates for each time.
        latitudes, longitudes = (
            read(each)[0][tuple(slice(None) if own in placed else 0 for own in each.dimensions)]
            for each in (north, east)
        )
    return StoredVariable(
        path,
        (stamp_of(path) or ())[:2],
        name,
        text_of(variable, "long_name") or text_of(variable, "standard_name").replace("_", " "),
        text_of(variable, "units"),
        value_type(variable),
        time,
        tuple(axis(each) for each in rest if each not in across),
        axis(level) if level else None,
        tuple(map(axis, across)),
        latitudes,
        longitudes,
    )
