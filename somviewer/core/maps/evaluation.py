"""How well a map fits rows of data: per row, per unit and on average."""

from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.data.dataset import Dataset, require_finite
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.data.subsets import row_mask, subset
from somviewer.core.errors import require_count, require_one_of
from somviewer.core.maps.paths import BmuPairs
from somviewer.core.maps.topology import MOST_ROWS, NEIGHBOURS, rank_measures
from somviewer.core.prediction.target import Predictions
from somviewer.core.search import Search
from somviewer.core.search.pruning import chunk_rows, nearest_two
from somviewer.core.search.scores import layout

if TYPE_CHECKING:
    from somviewer.core.maps.map import Map

# The cached properties that depend on a map's annotations.
_ANNOTATED = ("segment", "region", "seen", "predictions")


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """`data`, matched to the map's features, as seen by `map`. All but the BMUs is computed when first asked for.

    A row with no known value under the mask has BMU -1 and NaN distances, and is left out of every mean and count.
    A measure that is undefined is NaN.
    """

    map: "Map"
    data: Dataset
    bmu: np.ndarray
    second_bmu: np.ndarray
    distance: np.ndarray
    second_distance: np.ndarray

    @cached_property
    def is_mapped(self) -> np.ndarray:
        return self.bmu >= 0

    @cached_property
    def mapped_rows(self) -> int:
        return int(np.count_nonzero(self.is_mapped))

    @property
    def has_topology(self) -> bool:
        """Whether topographic measures apply: they do not where no units are linked."""
        return self.map.grid is not None or len(self.map.edges) > 0

    @cached_property
    def segment(self) -> np.ndarray:
        """Each row's index into `map.segments.names`; -1 without a BMU, or if the map has no segments."""
        return self.map.segments.of_rows(self.bmu) if self.map.segments else np.full_like(self.bmu, -1)

    @cached_property
    def region(self) -> np.ndarray:
        """Each row's index into `map.regions.names`, or -1."""
        return self.map.regions.of_rows(self.bmu) if self.map.regions else np.full_like(self.bmu, -1)

    @cached_property
    def seen(self) -> np.ndarray | None:
        """Whether the map was trained on each row; None if this is not the table that it was trained on."""
        return self.map.training.seen(self.data)

    @cached_property
    def predictions(self) -> Predictions:
        """What `map.predict` gives for these rows; empty if the map has no targets."""
        return Predictions.made(self.map.targets, self.map.codebook, self.data, self.map.scaling)

    @cached_property
    def hits(self) -> np.ndarray:
        """How many rows have each unit as their BMU."""
        return np.bincount(self.bmu + 1, minlength=self.map.units + 1)[1:]

    @cached_property
    def quantization_error(self) -> float:
        """The mean distance to the BMU."""
        return _finite_mean(self.distance)

    @cached_property
    def unweighted_distance(self) -> np.ndarray:
        """Each row's distance to its BMU with every feature at weight 1, while the mask still picks the BMU."""

        def measure(rows: slice) -> np.ndarray:
            return np.sqrt(np.nansum(self.residuals(rows) ** 2, axis=1))

        distance = np.concatenate(list(map_chunks(measure, len(self.data), self.data.chunk_rows)))
        return np.where(self.is_mapped, distance, np.nan)

    @cached_property
    def unweighted_quantization_error(self) -> float:
        return _finite_mean(self.unweighted_distance)

    @cached_property
    def is_topographic_error(self) -> np.ndarray:
        """Whether each row's two BMUs are not adjacent."""
        adjacent = self.map.graph.adjacent
        parts = map_chunks(lambda rows: adjacent(self.bmu[rows], self.second_bmu[rows]), len(self.bmu), 2**16)
        return ~np.concatenate(list(parts)) & self.is_mapped & self.has_topology

    @cached_property
    def topographic_error(self) -> float:
        """The share of rows whose two BMUs are not adjacent."""
        if not (self.has_topology and self.mapped_rows):
            return np.nan
        return int(np.count_nonzero(self.is_topographic_error)) / self.mapped_rows

    @cached_property
    def topographic_errors_per_unit(self) -> np.ndarray:
        return np.bincount(self.bmu[self.is_topographic_error], minlength=self.map.units)

    @cached_property
    def path_length(self) -> np.ndarray:
        """Each row's shortest path from its BMU to its second, without the first leg; inf where there is no path."""
        return np.append(self.pairs.lengths(), np.nan)[self.pairs.of_row]

    @cached_property
    def path_steps(self) -> np.ndarray:
        """How many edges that path has; -1 where there is none."""
        return np.append(self.pairs.steps(), np.int32(-1))[self.pairs.of_row]

    def steps_of(self, row: int) -> int:
        """`path_steps[row]`, without tracing the other rows' paths, which takes seconds on a large map."""
        return self.pairs.steps_of(row)

    @cached_property
    def row_goodness(self) -> np.ndarray:
        """Each row's distance to its BMU plus its path length."""
        return self.distance + self.path_length

    @cached_property
    def goodness(self) -> float:
        """Kaski and Lagus's measure: the mean of `row_goodness` over the rows that have a path. Lower is better."""
        return _finite_mean(self.row_goodness)

    @cached_property
    def unreachable(self) -> int:
        """How many rows have their two BMUs in parts of the map that no path joins."""
        return int(np.count_nonzero(np.isinf(self.path_length)))

    @cached_property
    def explained_variance(self) -> float:
        """The share of the rows' variance, under the mask, that their BMUs account for. 1 is best."""

        def sums(rows: slice) -> np.ndarray:
            scaled = self.map.scaling.apply(self.data.values[rows])[self.is_mapped[rows]] - origin
            return np.array([(~np.isnan(scaled)).sum(0), np.nansum(scaled, 0), np.nansum(scaled**2, 0)])

        origin = self.hits @ self.map.codebook / max(self.mapped_rows, 1)
        counts, totals, squares = reduce(np.add, map_chunks(sums, len(self.data), self.data.chunk_rows))
        variation = (squares - totals**2 / np.maximum(counts, 1)) @ self.map.mask
        is_constant = variation <= 1e-12 * (squares @ self.map.mask)
        return np.nan if is_constant else float(1 - np.nansum(self.distance**2) / variation)

    @property
    def trustworthiness(self) -> float:
        """How far each row's 10 nearest on the map are near it in the data too. 1 is best, and chance about 0.5."""
        return self._rank_measures[0]

    @property
    def neighbourhood_preservation(self) -> float:
        """How far each row's 10 nearest in the data are near it on the map too. 1 is best, and chance about 0.5."""
        return self._rank_measures[1]

    @property
    def topographic_product(self) -> float:
        """That of the map, which depends on no rows."""
        return self.map.topographic_product

    def rank_measures(self, neighbours: int = NEIGHBOURS) -> tuple[float, float]:
        """Trustworthiness and neighbourhood preservation for so many `neighbours`, on at most 2,000 of the rows."""
        neighbours, som = require_count("number of neighbours", neighbours), self.map
        if not (self.has_topology and self.mapped_rows):
            return np.nan, np.nan
        rows = sample(np.flatnonzero(self.is_mapped), MOST_ROWS)
        return rank_measures(som.graph, som.scaling.apply(self.data.values[rows]), som.mask, self.bmu[rows], neighbours)

    @cached_property
    def _rank_measures(self) -> tuple[float, float]:
        return self.rank_measures()

    def on(self, som: "Map") -> "Evaluation":
        """This evaluation for a copy of its map with other names, segments or limits. Nothing is measured again."""
        twin = object.__new__(Evaluation)
        vars(twin).update({key: value for key, value in dict(vars(self)).items() if key not in _ANNOTATED}, map=som)
        if "predictions" in vars(self) and (kept := self.predictions.for_targets(som.targets)):
            vars(twin)["predictions"] = kept
        return twin

    def among(self, rows: Any) -> "Evaluation":
        """This evaluation for only some rows: a boolean mask, indices or a condition. Nothing is measured again."""
        mask = row_mask(self.data, rows)
        per_row = self.bmu, self.second_bmu, self.distance, self.second_distance
        return self if mask.all() else Evaluation(self.map, subset(self.data, mask), *(each[mask] for each in per_row))

    def per_unit(self, values: np.ndarray, statistic: str = "mean") -> np.ndarray:
        """The mean or max of any per-row `values` over each unit's rows; NaN for a unit with no finite value."""
        require_one_of("statistic", statistic, ("mean", "max"))
        counted = self.is_mapped & np.isfinite(values)
        units, values = self.bmu[counted], np.asarray(values, float)[counted]
        counts = np.bincount(units, minlength=self.map.units)
        if statistic == "mean":
            return np.bincount(units, values, self.map.units) / np.where(counts, counts, np.nan)
        highest = np.where(counts, -np.inf, np.nan)
        np.maximum.at(highest, units, values)
        return highest

    def residuals(self, rows: slice | np.ndarray) -> np.ndarray:
        """Rows x features: each scaled row minus its BMU's codebook vector; NaN where missing or without a BMU."""
        residuals = self.map.scaling.apply(self.data.values[rows]) - self.map.codebook[self.bmu[rows]]
        residuals[self.bmu[rows] < 0] = np.nan
        return residuals

    @cached_property
    def pairs(self) -> BmuPairs:
        return BmuPairs(self.map, self.bmu, self.second_bmu, self.is_mapped & self.has_topology)


def evaluate(som: "Map", data: Dataset) -> Evaluation:
    search = Search(som.codebook, som.mask)
    units, distances = np.empty((2, len(data)), np.int32), np.empty((2, len(data)))

    def find(rows: slice) -> None:
        values = data.values[rows]
        if isinstance(data.values, LazyMatrix):
            require_finite(values, data.names, rows.start)
        units.T[rows], distances.T[rows] = nearest_two(search, som.scaling.apply(values, layout(values.shape[1])))

    list(map_chunks(find, len(data), chunk_rows(search, len(data))))
    return Evaluation(som, data, *units, *distances)


def _finite_mean(values: np.ndarray) -> float:
    finite = values if (is_finite := np.isfinite(values)).all() else values[is_finite]
    return float(finite.mean()) if len(finite) else np.nan
