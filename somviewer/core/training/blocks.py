"""The part of a batch epoch that reads rows: blocks of them, each giving sums per unit on its own."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from somviewer.core.chunks import even_size, map_chunks, power_of_two, ranges
from somviewer.core.data.scaling import Scaling
from somviewer.core.data.statistics import scan_rows
from somviewer.core.progress import stage
from somviewer.core.search import Search
from somviewer.core.search.pruning import PrunedRows, cell_count
from somviewer.core.search.scores import Points, SearchSpace, cached_rows, layout, zero_missing
from somviewer.core.sums import sum_by_unit, tree_sum
from somviewer.core.training.training_rows import TrainingRows

BLOCK_VALUES = 2**24
BLOCK_ROWS = 2**20
# The most sums that a thread makes at once. A large map takes its columns in bands, to save memory.
BAND_VALUES = 2**19


def leaf_rows(features: int, units: int) -> int:
    """Rows are summed in leaves, and the leaves in a fixed tree, so the result is the same however they form blocks."""
    # Each leaf makes units x features sums, so it needs many more rows than there are units.
    return max(scan_rows(features), power_of_two(min(6 * units, BLOCK_VALUES // 4 // features, BLOCK_ROWS)))


def block_ranges(rows: int, features: int, units: int, at_least: int = 1) -> list[slice]:
    """Runs of 1, 2, 4... leaves: the longest that suit the memory and, if possible, number `at_least`."""
    most = min(BLOCK_VALUES // features, BLOCK_ROWS, rows // at_least)
    return ranges(rows, rows if most == rows else max(leaf_rows(features, units), power_of_two(most)))


@dataclass(frozen=True, eq=False)
class Plan:
    """What every block needs to know about the run.

    Rows are summed in their own units and about `origin`, or after scaling where that is not linear.
    """

    scaling: Scaling
    mask: np.ndarray
    frame: SearchSpace
    gaps: tuple[int, ...]
    origin: np.ndarray
    units: int

    @classmethod
    def of(cls, rows: TrainingRows, units: int) -> "Plan":
        statistics = rows.statistics
        sample = rows.filled(rows.usable[:: 1 + len(rows.usable) // 64])
        frame = SearchSpace.around(sample, rows.mask, rows.extremes)
        is_far = (np.abs(statistics.mean) > 100 * statistics.deviation) & (statistics.deviation > 0)
        origin = statistics.mean * (is_far & bool(rows.scaling.linear))
        return cls(rows.scaling, rows.mask, frame, rows.gaps, origin, units)

    def search(self, codebook: np.ndarray) -> Search:
        return Search(codebook, self.mask, self.frame)

    def scaled_means(self, means: np.ndarray) -> np.ndarray:
        """Means of summed values in scaled units, in place."""
        if self.scaling.linear:
            means += self.origin - self.scaling.linear[0]
            means /= self.scaling.linear[1]
        return means


class Block:
    """A range of rows, held ready for a number of searches."""

    def __init__(
        self, plan: Plan, values: np.ndarray, points: Points, weights: np.ndarray | None, searches: int
    ) -> None:
        """`values` are the rows as they are summed, and `points` the rows as they are searched."""
        self._plan, self._values, self._weights = plan, values, weights
        self._cells = PrunedRows(points, cell_count(len(values), len(plan.mask), plan.units, searches))

    @classmethod
    def of(cls, plan: Plan, values: np.ndarray, weights: np.ndarray | None, searches: int) -> "Block":
        """From rows in the data's own units."""
        rows, features = values.shape
        summed = values if plan.scaling.linear else np.empty(values.shape)
        points = Points.empty(rows, features, np.float32, plan.gaps)

        def prepare(chunk: slice) -> None:
            for part in ranges(chunk.stop, cached_rows(features), chunk.start):
                scaled = plan.scaling.apply(values[part], layout(features))
                plan.frame.fill(points[part], scaled)
                if not plan.scaling.linear:
                    summed[part] = scaled

        list(map_chunks(prepare, rows, even_size(rows, 2**20 // features)))
        return cls(plan, summed, points, weights, searches)

    def sample(self, plan: Plan, rows: np.ndarray) -> "Block":
        """Some of its rows, without weights and for one search. They need not be scaled again."""
        return Block(plan, self._values[rows], self._cells.take(rows), None, 1)

    def __sizeof__(self) -> int:
        """Tells a cluster's scheduler that it is cheaper to send work to a block than the block to the work."""
        return self._values.nbytes + 4 * self._values.size

    def sums(self, search: Search) -> np.ndarray:
        """Units x columns: the sum of each unit's rows, their weight, and their weight in each feature with gaps."""
        with stage(0, 0.8):
            bmu = self._cells.winners(search, self._scaled)[:, 0]
        units, features = search.codebook.shape
        leaf, sums = leaf_rows(features, self._plan.units), np.empty((units, features + 1 + len(self._plan.gaps)))
        width = even_size(features, max(8, BAND_VALUES // units))
        bands = [*ranges(features, width), *ranges(sums.shape[1], width, features + 1)]
        for done, band in enumerate(bands):
            with stage(0.8 + 0.2 * done / len(bands), 0.8 + 0.2 * (done + 1) / len(bands)):
                sums[:, band] = tree_sum(map_chunks(partial(self._add_up, bmu, units, band), len(bmu), leaf))
        sums[:, features] = self._count(bmu, units)
        return sums

    def hits(self, search: Search) -> np.ndarray:
        """The weight of each unit's rows."""
        return self._count(self._cells.winners(search, self._scaled)[:, 0], len(search.codebook))

    def _count(self, bmu: np.ndarray, units: int) -> np.ndarray:
        leaves = ranges(len(bmu), leaf_rows(len(self._plan.mask), self._plan.units))
        counts = (np.bincount(bmu[rows] + 1, self._weights_of(rows), units + 1) for rows in leaves)
        return tree_sum(counts)[1:].astype(float)

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        return self._plan.scaling.apply(self._values[rows]) if self._plan.scaling.linear else self._values[rows]

    def _add_up(self, bmu: np.ndarray, units: int, columns: slice, rows: slice) -> np.ndarray:
        plan, features = self._plan, len(self._plan.mask)
        if columns.start > features:
            gaps = slice(columns.start - features - 1, columns.stop - features - 1)
            values = ~np.isnan(self._values[rows, gaps if len(plan.gaps) == features else plan.gaps[gaps]])
        else:
            values = self._values[rows, columns]
            if plan.origin[columns].any():
                values = values - plan.origin[columns]
            if plan.gaps:
                zero_missing(values := values.copy())
        return sum_by_unit(values, bmu[rows], units, self._weights_of(rows))

    def _weights_of(self, rows: slice) -> np.ndarray | None:
        return None if self._weights is None else self._weights[rows]
