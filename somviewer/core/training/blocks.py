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

    def __init__(self, plan: Plan, values: np.ndarray, weights: np.ndarray | None, searches: int) -> None:
        rows, features = values.shape
        self._plan, self._weights = plan, weights
        self._values = values if plan.scaling.linear else np.empty(values.shape)
        points = Points.empty(rows, features, np.float32, plan.gaps)

        def prepare(chunk: slice) -> None:
            for part in ranges(chunk.stop, cached_rows(features), chunk.start):
                scaled = plan.scaling.apply(values[part], layout(features))
                plan.frame.fill(points[part], scaled)
                if not plan.scaling.linear:
                    self._values[part] = scaled

        list(map_chunks(prepare, rows, even_size(rows, 2**20 // features)))
        self._cells = PrunedRows(points, cell_count(rows, features, plan.units, searches))

    def __sizeof__(self) -> int:
        """Tells a cluster's scheduler that it is cheaper to send work to a block than the block to the work."""
        return self._values.nbytes + 4 * self._values.size

    def sums(self, search: Search) -> np.ndarray:
        """Units x columns: the sum of each unit's rows, their weight, and their weight in each feature with gaps."""
        with stage(0, 0.8):
            bmu = self._cells.winners(search, self._scaled)
        units, features = search.codebook.shape
        leaf, sums = leaf_rows(features, self._plan.units), np.empty((units, features + 1 + len(self._plan.gaps)))
        width = even_size(features, max(8, BAND_VALUES // units))
        bands = [*ranges(features, width), *ranges(sums.shape[1], width, features + 1)]
        for done, band in enumerate(bands):
            with stage(0.8 + 0.2 * done / len(bands), 0.8 + 0.2 * (done + 1) / len(bands)):
                sums[:, band] = tree_sum(map_chunks(partial(self._add_up, bmu, units, band), len(bmu), leaf))
        hits = (np.bincount(bmu[rows] + 1, self._weights_of(rows), units + 1) for rows in ranges(len(bmu), leaf))
        sums[:, features] = tree_sum(hits)[1:]
        return sums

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
