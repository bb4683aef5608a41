"""The part of a batch epoch that reads rows: blocks of them, each giving sums per unit on its own."""

from collections.abc import Callable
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

    A feature with a linear scaling is summed in its own units, less its `origin`. The others are summed once scaled.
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
        is_far[rows.scaling.nonlinear] = False
        return cls(rows.scaling, rows.mask, frame, rows.gaps, statistics.mean * is_far, units)

    def search(self, codebook: np.ndarray) -> Search:
        return Search(codebook, self.mask, self.frame)

    def scaled_means(self, means: np.ndarray) -> np.ndarray:
        """Means of summed values in scaled units, in place."""
        centre, spread = self.scaling.linear_part
        means += self.origin - centre
        means /= spread
        return means


class Block:
    """A range of rows, held ready for a number of searches."""

    def __init__(
        self,
        plan: Plan,
        values: np.ndarray,
        nonlinear: np.ndarray,
        points: Points,
        weights: np.ndarray | None,
        searches: int,
    ) -> None:
        """`values` are the rows as given, `nonlinear` those features of them scaled, and `points` what is searched."""
        self._plan, self._values, self._nonlinear, self._weights = plan, values, nonlinear, weights
        self._cells = PrunedRows(points, cell_count(len(values), len(plan.mask), plan.units, searches))

    @classmethod
    def of(cls, plan: Plan, values: np.ndarray, weights: np.ndarray | None, searches: int) -> "Block":
        """From rows in the data's own units."""
        rows, features = values.shape
        nonlinear = np.empty((rows, len(plan.scaling.nonlinear)))
        points = Points.empty(rows, features, np.float32, plan.gaps)

        def prepare(chunk: slice) -> None:
            for part in ranges(chunk.stop, cached_rows(features), chunk.start):
                scaled = plan.scaling.apply(values[part], layout(features))
                plan.frame.fill(points[part], scaled)
                nonlinear[part] = scaled if nonlinear.shape == values.shape else scaled[:, plan.scaling.nonlinear]

        list(map_chunks(prepare, rows, even_size(rows, 2**19 // features)))
        return cls(plan, values, nonlinear, points, weights, searches)

    def sample(self, plan: Plan, rows: np.ndarray) -> "Block":
        """Some of its rows, without weights and for one search. They need not be scaled again."""
        return Block(plan, self._values[rows], self._nonlinear[rows], self._cells.take(rows), None, 1)

    def coordinates(self, rows: np.ndarray | slice) -> np.ndarray:
        """Some of its rows as float32 coordinates in the search's frame."""
        return self._cells.take(rows).matrix[:, : len(self._plan.mask)]

    def __sizeof__(self) -> int:
        """Tells a cluster's scheduler that it is cheaper to send work to a block than the block to the work."""
        return self._values.nbytes + self._nonlinear.nbytes + 4 * self._values.size

    def sums(self, search: Search) -> np.ndarray:
        """Units x columns: the sum of each unit's rows, their weight, and their weight in each feature with gaps."""
        with stage(0, 0.8):
            bmu = self._cells.winners(search, self._scaled)[:, 0]
        (units, features), nonlinear = search.codebook.shape, self._plan.scaling.nonlinear
        leaf, sums = leaf_rows(features, self._plan.units), np.empty((units, features + 1 + len(self._plan.gaps)))
        width = even_size(features, max(8, BAND_VALUES // units))
        sources = [
            (self._given, np.arange(features if len(nonlinear) < features else 0)),
            (self._transformed, nonlinear),
            (self._known, np.arange(features + 1, sums.shape[1])),
        ]
        bands = [(partial(read, band), places[band]) for read, places in sources for band in ranges(len(places), width)]
        for done, (source, columns) in enumerate(bands):
            with stage(0.8 + 0.2 * done / len(bands), 0.8 + 0.2 * (done + 1) / len(bands)):
                total = tree_sum(map_chunks(partial(self._add_up, bmu, units, source), len(bmu), leaf))
            is_run = columns[-1] - columns[0] == len(columns) - 1
            sums[:, slice(columns[0], columns[-1] + 1) if is_run else columns] = total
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
        return self._plan.scaling.apply(self._values[rows])

    def _add_up(self, bmu: np.ndarray, units: int, source: Callable[[slice], np.ndarray], rows: slice) -> np.ndarray:
        values = source(rows)
        if self._plan.gaps and values.dtype != bool:
            zero_missing(values := values.copy())
        return sum_by_unit(values, bmu[rows], units, self._weights_of(rows))

    def _given(self, columns: slice, rows: slice) -> np.ndarray:
        origin = self._plan.origin[columns]
        return self._values[rows, columns] - origin if origin.any() else self._values[rows, columns]

    def _transformed(self, columns: slice, rows: slice) -> np.ndarray:
        return self._nonlinear[rows, columns]

    def _known(self, columns: slice, rows: slice) -> np.ndarray:
        gaps = self._plan.gaps
        return ~np.isnan(self._values[rows, columns if len(gaps) == len(self._plan.mask) else gaps[columns]])

    def _weights_of(self, rows: slice) -> np.ndarray | None:
        return None if self._weights is None else self._weights[rows]
