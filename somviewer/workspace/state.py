"""Everything that undo can bring back, as immutable values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column, is_default_name
from somviewer.core.data.dataset import Dataset, assign_roles
from somviewer.core.maps.map import Map
from somviewer.workspace.selection import Selection

NamedUnits = tuple[tuple[str, tuple[int, ...]], ...]


@dataclass(frozen=True, eq=False)
class DataEntry:
    """A table as it was read, and the user's changes to it. Keeping them apart makes a change of role free.

    `path` and `read_options` say where it came from, until the project is closed.
    """

    dataset: Dataset
    name: str
    roles: Mapping[str, str] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    absent: str = "error"
    path: Path | None = None
    read_options: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[Column]:
        return assign_roles(self.dataset.columns, self.roles)

    def with_role(self, role: str) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    @cached_property
    def captions(self) -> tuple[Column, ...]:
        """The columns that say which row one is looking at."""
        return *self.with_role("time"), *self.with_role("label")[:5]

    def resolve(self) -> Dataset:
        """The table in its present roles. This copies it if the features have changed."""
        if all(new.role == old.role for new, old in zip(self.columns, self.dataset.columns, strict=True)):
            return self.dataset
        return self.dataset.with_roles(self.roles)

    def mask(self) -> np.ndarray:
        """One weight per feature of `resolve()`."""
        return self.resolve().with_weights(self.weights).mask


@dataclass(frozen=True, eq=False)
class MapEntry:
    """A map, the name of the data that it was trained on here, and what the user has marked on it.

    A cluster keeps its name for as long as it consists of the same units, so naming one fixes the `cluster_hits` that
    they rest on. A `cluster_count` of 0 takes the suggested one.
    `curve` has the share of the run, quantization error and topographic error at points during training.
    """

    map: Map
    name: str
    trained_on: str = ""
    cluster_method: str = "ward"
    cluster_count: int = 0
    cluster_names: NamedUnits = ()
    cluster_hits: tuple[int, ...] | None = None
    regions: NamedUnits = ()
    curve: tuple[tuple[float, float, float], ...] = ()

    def positional_features(self, data: DataEntry) -> tuple[str, ...] | None:
        """The columns of `data` to take as features where names cannot decide it, else None."""
        own = tuple(self.map.names)
        if not (all(map(is_default_name, own)) or all(map(is_default_name, data.dataset.names))):
            return None
        if self.trained_on == data.name and set(own) <= {column.name for column in data.columns}:
            return own
        return tuple(column.name for column in data.with_role("feature"))


@dataclass(frozen=True, eq=False)
class State:
    """The open data sets and maps, and the index of each active one. `selection` None stands for the worst row."""

    datasets: tuple[DataEntry, ...] = ()
    maps: tuple[MapEntry, ...] = ()
    active_data: int | None = None
    active_map: int | None = None
    selection: Selection | None = None

    @property
    def content(self) -> tuple[tuple[DataEntry, ...], tuple[MapEntry, ...]]:
        """What would be lost without saving."""
        return self.datasets, self.maps
