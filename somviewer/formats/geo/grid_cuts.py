"""The part of a variable's grid that a region covers."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.fields.field import degrees, eastwards
from somviewer.formats.geo.cf_variables import StoredVariable

Region = tuple[float, float, float, float]
# Coordinates in single precision miss round values by less than this many degrees.
_SLACK = 1e-3


@dataclass(frozen=True, eq=False)
class Cut:
    """The `indices` to read along each dimension within a row, and their coordinates.

    On a curvilinear grid, `outside` marks the cells among those that lie beyond the region.
    """

    indices: tuple[np.ndarray, ...]
    latitudes: np.ndarray | None = None
    longitudes: np.ndarray | None = None
    outside: np.ndarray | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.indices))


def checked_region(region: Any) -> Region:
    ends = tuple(region) if isinstance(region, list | tuple | np.ndarray) else ()
    if len(ends) != 4 or not all(isinstance(end, Real) and abs(float(end)) <= 720 for end in ends):
        raise InputError(f"A region is west, east, south and north in degrees, such as -10,30,35,60, not {region!r}.")
    if not -90 <= ends[2] <= ends[3] <= 90:
        raise InputError(
            f"A region runs from south to north within -90 to 90, and {ends[2]:g} to {ends[3]:g} does not."
        )
    return float(ends[0]), float(ends[1]), float(ends[2]), float(ends[3])


def extent_of(latitudes: np.ndarray, longitudes: np.ndarray) -> Region:
    """West, east, south and north. East is the greater, and so may lie beyond 180."""
    east = eastwards(longitudes)
    return float(np.nanmin(east)), float(np.nanmax(east)), float(np.nanmin(latitudes)), float(np.nanmax(latitudes))


def cut_of(variable: StoredVariable, region: Region | None, thin: int) -> Cut:
    """Latitudes keep the file's order. Longitudes run east from the region's western edge, each meridian once."""
    north, east = variable.latitudes, variable.longitudes
    if north is None or east is None:
        if region:
            raise InputError(f"'{variable.name}' is on no grid of latitudes and longitudes. Leave the region out.")
        return Cut(tuple(np.arange(0, len(axis.values), thin) for axis in variable.across))
    whole = extent_of(north, east)
    west, last, south, top = region or whole
    beyond = (east - west + _SLACK) % 360 - _SLACK
    in_x = beyond <= (360 if last - west >= 360 else (last - west) % 360) + _SLACK
    in_y = (north >= south - _SLACK) & (north <= top + _SLACK)
    inside = in_y & in_x if north.ndim == 2 else np.outer(in_y, in_x)
    if not inside.any():
        sides = [degrees(180 - (180 - end) % 360, "EW") for end in whole[:2]], [degrees(end, "NS") for end in whole[2:]]
        raise InputError(
            f"No point of '{variable.name}' lies in the region. It covers {' and '.join(map(' to '.join, sides))}."
        )
    ys, xs = np.flatnonzero(inside.any(1)), np.flatnonzero(inside.any(0))
    if north.ndim == 2:
        cells = np.ix_(ys := ys[::thin], xs := xs[::thin])
        return Cut((ys, xs), north[cells], east[cells], ~inside[cells])
    xs = xs[np.unique(beyond[xs].round(3), return_index=True)[1]][::thin]
    return Cut((ys[::thin], xs), north[ys[::thin]], (west + beyond[xs]).round(9))


def same_cut(model: Cut, variable: StoredVariable) -> Cut | None:
    """The points of `model` in another file, whatever their order there. None if it lacks some."""
    north, east = variable.latitudes, variable.longitudes
    sizes = [len(axis.values) for axis in variable.across]
    if len(sizes) != len(model.indices) or getattr(north, "ndim", 0) != getattr(model.latitudes, "ndim", 0):
        return None
    if north is None or east is None or model.latitudes is None or model.longitudes is None or north.ndim == 2:
        if any(own.max() >= size for own, size in zip(model.indices, sizes, strict=True)):
            return None
        is_same = north is None or np.allclose(north[np.ix_(*model.indices)], model.latitudes, 0, _SLACK, True)  # type: ignore[arg-type]
        return model if is_same else None
    apart = np.abs(model.latitudes[:, None] - north), np.abs((model.longitudes[:, None] - east + 180) % 360 - 180)
    if not all((each.min(1) <= _SLACK).all() for each in apart):
        return None
    return Cut(tuple(each.argmin(1) for each in apart), model.latitudes, model.longitudes)
