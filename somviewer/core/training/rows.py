"""The rows of a training run, checked and scaled once for every algorithm."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.dataset import Dataset, as_dataset
from somviewer.core.errors import InputError
from somviewer.core.grid import Grid
from somviewer.core.map import Map, as_floats, as_mask
from somviewer.core.mesh import Mesh
from somviewer.core.scaling import Scaling
from somviewer.core.statistics import ColumnStatistics, column_statistics, data_hash


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """`usable` lists the rows of `data` that have a known value under the mask, and a weight above 0."""

    data: Dataset
    statistics: ColumnStatistics
    scaling: Scaling
    mask: np.ndarray
    weights: np.ndarray | None
    usable: np.ndarray
    data_hash: str

    def scaled(self, rows: slice | np.ndarray) -> np.ndarray:
        """Those rows of `data` in scaled units, as float64."""
        return self.scaling.apply(self.data.values[rows])

    def filled(self, rows: np.ndarray) -> np.ndarray:
        """The same with each missing value at its feature's mean, so that they can serve as codebook vectors."""
        scaled = self.scaled(rows)
        return np.where(np.isnan(scaled), self.scaling.apply(self.statistics.mean), scaled)

    def make_map(self, graph: Grid | Mesh, codebook: np.ndarray, settings: dict[str, Any]) -> Map:
        names, scaling = self.data.names, self.scaling
        return Map(
            graph, codebook, self.mask, names=names, scaling=scaling, settings=settings, data_hash=self.data_hash
        )


def training_rows(data: Any, scaling: str | None, mask: Any, weights: Any = None) -> TrainingRows:
    data = as_dataset(data)
    mask = as_mask(mask, len(data.names))
    statistics = column_statistics(data)
    usable = ~np.isnan(data.values[:][:, mask > 0]).all(1)
    if weights is not None:
        weights = as_floats("row weights", weights)
        if weights.shape != (len(data),) or not (np.isfinite(weights).all() and (weights >= 0).all()):
            raise InputError(f"Row weights must be {len(data):,} finite numbers of at least 0, one per row.")
        usable &= weights > 0
    if usable.sum() < 2:
        raise InputError(f"Training needs at least 2 rows with values, and {data.name} has {usable.sum()}.")
    fitted = Scaling.fit(scaling, statistics)
    return TrainingRows(data, statistics, fitted, mask, weights, np.flatnonzero(usable), data_hash(data))
