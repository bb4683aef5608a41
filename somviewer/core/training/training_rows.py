"""The rows of a training run, checked and scaled once for every algorithm."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.data.alignment.conforming import source_columns
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.data.expressions.calculated import calculations
from somviewer.core.data.preparation.fitting import FittedScaling, fit_scaling
from somviewer.core.data.recipe import Recipe, as_floats, as_mask, column_kinds
from somviewer.core.data.renaming import former_names
from somviewer.core.data.scaling import Scaling
from somviewer.core.data.statistics import ColumnStatistics, Scan, local_scan, statistics_and_hash
from somviewer.core.errors import InputError
from somviewer.core.fields.anomalies import subtracted
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.mesh import Mesh
from somviewer.core.maps.records import Training
from somviewer.core.principal import PrincipalAxes, principal_axes
from somviewer.core.search import Search
from somviewer.core.search.scores import layout
from somviewer.core.settings import BatchSettings, CommonSettings, Settings


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """`usable` lists the rows of `data` that have a known value under the mask, and a weight above 0."""

    data: Dataset
    statistics: ColumnStatistics
    fitted: FittedScaling
    mask: np.ndarray
    weights: np.ndarray | None
    usable: np.ndarray
    data_hash: str

    @property
    def scaling(self) -> Scaling:
        """The scaling under which the rows are learnt. The map's own is in `recipe`."""
        return self.fitted.scaling.for_training

    def scaled(self, rows: slice | np.ndarray) -> np.ndarray:
        """Those rows of `data` in scaled units, as float64."""
        return self.scaling.apply(self.data.values[rows])

    def filled(self, rows: np.ndarray) -> np.ndarray:
        """The same with each missing value at its feature's mean, so that they can serve as codebook vectors."""
        scaled = self.scaled(rows)
        return np.where(np.isnan(scaled), self.fitted.mean, scaled)

    def shares(self, rows: slice | np.ndarray) -> np.ndarray | None:
        """Those rows' weights as shares of the largest, so that sums of them neither overflow nor vanish."""
        return None if self.weights is None else self.weights[rows] / self._largest_weight

    @cached_property
    def running_shares(self) -> np.ndarray | None:
        """The running total of the usable rows' shares."""
        return None if (shares := self.shares(self.usable)) is None else np.cumsum(shares)

    @cached_property
    def _largest_weight(self) -> float:
        return 1.0 if self.weights is None else self.weights.max()

    @cached_property
    def gaps(self) -> tuple[int, ...]:
        """The features that have missing values."""
        return tuple(np.flatnonzero(self.statistics.count < len(self.data)).tolist())

    @property
    def extremes(self) -> np.ndarray:
        """2 x features: the least and greatest value of each, in scaled units."""
        return self.fitted.extremes

    @cached_property
    def principal(self) -> PrincipalAxes:
        """The first two principal axes in scaled units: of all usable rows, or of a fixed sample of many."""
        size = min(max(2**18 // len(self.mask), 512), 2**14)
        if len(self.usable) <= size:
            return principal_axes(self.scaled(self.usable))
        sample = np.sort(np.random.default_rng(0).choice(len(self.usable), size, replace=False))
        return principal_axes(self.scaled(self.usable[sample]))

    @cached_property
    def recipe(self) -> Recipe:
        data, sources = self.data, source_columns(self.data, self.statistics.minimum, self.statistics.maximum)
        made, former = calculations(data.columns), former_names(data.columns)
        recipe = Recipe(data.features, self.fitted.scaling, self.mask, column_kinds(data), made, sources, former)
        return replace(recipe, fields=data.fields, climatology=subtracted(data))

    def hits(self, codebook: np.ndarray) -> np.ndarray:
        """How many of the rows each unit wins, each counting by its weight."""
        search = Search(codebook, self.mask)
        scale, values = self.fitted.scaling.apply, self.data.values
        winners = map_chunks(lambda rows: search.nearest(scale(values[rows]), 1)[0], len(values), search.chunk_rows)
        return np.bincount(np.concatenate(list(winners))[:, 0] + 1, self.weights, len(codebook) + 1)[1:].astype(float)

    def make_map(self, graph: Grid | Mesh, codebook: np.ndarray, settings: Settings, hits: np.ndarray | None) -> Map:
        """A run has `hits` once it is over."""
        training = Training(
            settings, self.data.name, (self.data_hash,), hits=hits, partial=hits is None, length=len(self.data)
        )
        return Map(graph, codebook, recipe=self.recipe, training=training)


def training_rows(data: Any, settings: CommonSettings, scan: Scan | None = None) -> TrainingRows:
    """`settings` have been checked."""
    data = as_dataset(data)
    scan = scan or local_scan(data)
    mask = as_mask(data.mask if settings.mask is None else settings.mask, len(data.names))
    weights = settings.weights if isinstance(settings, BatchSettings) else None
    weights = None if weights is None else _as_weights(weights, len(data))
    statistics, fingerprint = statistics_and_hash(data, scan)
    if (statistics.count[mask > 0] == len(data)).any():
        usable = np.ones(len(data), bool)
    else:
        usable = np.concatenate(list(scan(partial(_is_seen, mask))))
    if weights is not None:
        usable &= weights > 0
    if (count := np.count_nonzero(usable)) < 2:
        wanted = "a value in a feature that counts" + ("" if weights is None else " and a weight above 0")
        raise InputError(f"Training needs at least 2 rows with {wanted}, and {data.name} has {count}. Add rows.")
    choices = settings.scaling, settings.transforms, settings.row_scaling
    fitted = fit_scaling(data, *choices, mask=mask, weights=weights, statistics=statistics, scan=scan)
    return TrainingRows(data, statistics, fitted, mask, weights, np.flatnonzero(usable), fingerprint)


def _as_weights(values: Any, rows: int) -> np.ndarray:
    weights = as_floats("row weights", values)
    if weights.shape != (rows,) or not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise InputError(f"Row weights must be {rows:,} finite numbers of at least 0, one per row.")
    return weights


def _is_seen(mask: np.ndarray, values: np.ndarray, _: int) -> np.ndarray:
    """Whether each row has a known value under the mask."""
    return np.logical_and(~np.isnan(values), mask > 0, order=layout(len(mask))).any(1)
