"""Everything that undo can bring back, as immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.logbook import Logbook
from somviewer.core.selection.candidates import MapSelection
from somviewer.workspace.selection import Selection


@dataclass(frozen=True, eq=False)
class DataEntry:
    """A table as it was read, and the user's changes to it. Keeping them apart makes a change of role free.

    `changes` gives new values for fields of `Column`, such as role and weight, by column name. `absent` is the answer
    to features that it lacks. `search` is the last search for its best map. `path` and `read_options` say where it
    came from, until the project is closed. `row_scaling` is that of the next map. A table that was
    joined from several files has no `path`, and those as its `parts`. The `training_rows` of the next map are a
    condition, a mask, or None for all. The `logbook` has its normal periods and the remarks on its alarms.
    """

    dataset: Dataset
    name: str
    changes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    absent: str = "error"
    path: Path | None = None
    read_options: Mapping[str, Any] = field(default_factory=dict)
    search: MapSelection | None = None
    row_scaling: str | None = None
    parts: tuple[Path, ...] = ()
    training_rows: str | np.ndarray | None = None
    logbook: Logbook = field(default_factory=Logbook)

    @classmethod
    def opened(cls, dataset: Dataset, name: str, **more: Any) -> "DataEntry":
        """The entry of a table that may bring its `settings`. They become the entry's, which the user can change."""
        rows, scaling = dataset.settings.get("rows"), dataset.settings.get("row_scaling")
        table = dataset.with_settings() if dataset.settings else dataset
        return cls(table, name, training_rows=rows, row_scaling=scaling, **more)

    @cached_property
    def columns(self) -> list[Column]:
        return [_changed(c, self.changes[c.name]) if c.name in self.changes else c for c in self.dataset.columns]

    @property
    def files(self) -> tuple[Path, ...]:
        """All that it was read from."""
        return *filter(None, [self.path]), *self.parts, *map(Path, self.read_options.get("others", ()))

    @cached_property
    def transforms(self) -> dict[str, str]:
        """The transform of each column that has one of the user's choice."""
        return {column.name: column.transform for column in self.columns if column.transform != "auto"}

    @cached_property
    def time(self) -> Column | None:
        """The column that orders the rows: the one with that role, or else one of years."""
        return next(iter(self.with_role("time") or [c for c in self.columns if c.reason == "years"]), None)

    def with_role(self, role: str) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    @cached_property
    def captions(self) -> tuple[Column, ...]:
        """The columns that say which row one is looking at."""
        return *self.with_role("time"), *self.with_role("label")[:5], *self.with_role("target")[:2]

    def changed(self, changes: Mapping[str, Mapping[str, Any]]) -> "DataEntry":
        """The entry with more changes to its columns."""
        merged = {name: {**self.changes.get(name, {}), **fields} for name, fields in changes.items()}
        return replace(self, changes={**self.changes, **merged})

    def resolve(self) -> Dataset:
        """The table with the changes made. This copies its values if there are any."""
        if not self.changes:
            return self.dataset.named(self.name)
        return Dataset.from_columns(self.columns, name=self.name, notes=self.dataset.notes)


@dataclass(frozen=True, eq=False)
class State:
    """The open data sets and maps, and the index of each active one. `selection` None stands for the worst row.

    `visitors` name the maps that are candidates of a search, opened just for a look.
    """

    datasets: tuple[DataEntry, ...] = ()
    maps: tuple[Map, ...] = ()
    active_data: int | None = None
    active_map: int | None = None
    selection: Selection | None = None
    visitors: frozenset[str] = frozenset()

    @property
    def data(self) -> DataEntry | None:
        return None if self.active_data is None else self.datasets[self.active_data]

    @property
    def map(self) -> Map | None:
        return None if self.active_map is None else self.maps[self.active_map]

    @property
    def content(self) -> tuple[tuple[DataEntry, ...], tuple[Map, ...]]:
        """What would be lost without saving."""
        return self.datasets, self.maps

    @property
    def subject(self) -> tuple[int, Dataset | None]:
        """Equal for two states in which the same rows have the same BMUs."""
        return id(self.map and self.map.codebook), self.data.dataset if self.data else None


def _changed(column: Column, fields: Mapping[str, Any]) -> Column:
    """`replace` at a fraction of its cost, since the window may wait for every column of a wide table."""
    twin = object.__new__(Column)
    vars(twin).update(vars(column), **fields)
    return twin
