"""Named groups of a map's units: its segments, and the regions that a user draws."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from somviewer.core.errors import InputError, require_count


@dataclass(frozen=True, eq=False)
class UnitGroups:
    """`of_unit` has each unit's index into `names`, or -1 for a unit in no group."""

    of_unit: np.ndarray
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        of_unit = np.array(self.of_unit, np.intp)
        if of_unit.ndim != 1 or not ((of_unit >= -1) & (of_unit < len(self.names))).all():
            raise InputError(f"Each unit's group must be an index into the {len(self.names)} names, or -1.")
        of_unit.flags.writeable = False
        object.__setattr__(self, "of_unit", of_unit)

    def __len__(self) -> int:
        return len(self.names)

    def of_rows(self, bmu: np.ndarray) -> np.ndarray:
        """Each row's group, or -1 for a row in none or without a BMU."""
        return np.append(self.of_unit, np.int32(-1)).astype(np.int32)[bmu]

    def unit_names(self) -> list[str]:
        """The name of each unit's group, '' where it has none."""
        return np.array([*self.names, ""], object)[self.of_unit].tolist()

    def index_of(self, units: np.ndarray) -> int | None:
        """The group that consists of exactly the units in a boolean mask."""
        index = int(self.of_unit[units.argmax()])
        return index if index >= 0 and np.array_equal(self.of_unit == index, units) else None


@dataclass(frozen=True, eq=False)
class Regions(UnitGroups):
    """Areas that the user has picked and named. A unit lies in at most one."""

    def with_region(self, units: np.ndarray, name: str) -> Self:
        """The region of that name, new or not, takes the `units` (a boolean mask). With '', they lie in none."""
        names = (*self.names, name)
        of_unit = np.where(units, names.index(name) if name else -1, self.of_unit)
        used = np.unique(of_unit[of_unit >= 0])
        of_unit = np.where(of_unit >= 0, np.searchsorted(used, of_unit), -1)
        return replace(self, of_unit=of_unit, names=tuple(names[index] for index in used))


@dataclass(frozen=True, eq=False)
class NamedUnits:
    name: str
    units: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Segments(UnitGroups):
    """A division of all units, found by `method`. `natural` is False where the segments are merely convenient.

    `given_names` are all that the user has given, also to segments of another count or method. Such a name comes back
    whenever a segment consists of the same units again. `edited` marks segments that were changed by hand.
    """

    method: str = "ward"
    natural: bool = False
    given_names: tuple[NamedUnits, ...] = ()
    edited: bool = False

    def units_of(self, index: int) -> np.ndarray:
        if require_count("index of a segment", index, 0) >= len(self):
            raise InputError(f"The segments are 0 to {len(self) - 1}, so there is no segment {index}.")
        return np.flatnonzero(self.of_unit == index)

    def with_names(self, names: Mapping[int, str]) -> Self:
        """The segments with new names, by index. An empty name gives a segment its number back."""
        own, given = list(self.names), {each.units: each.name for each in self.given_names}
        for index, name in names.items():
            units = tuple(self.units_of(index).tolist())
            given[units] = str(name).strip()
            own[index] = given[units] or numbered(index)
        kept = tuple(NamedUnits(name, units) for units, name in given.items() if name and units)
        return replace(self, names=tuple(own), given_names=kept)

    def remembering(self, given_names: tuple[NamedUnits, ...]) -> Self:
        """The segments with those of the names that belong to their units."""
        names = list(self.names)
        for each in given_names:
            index = self.of_unit[each.units[0]]
            if np.array_equal(np.flatnonzero(self.of_unit == index), each.units):
                names[index] = each.name
        return replace(self, names=tuple(names), given_names=given_names)


def numbered(index: int) -> str:
    """The name of a segment that the user has not named."""
    return f"Segment {index + 1}"
