"""What all blocks of a batch run share: how rows are parted, placed for the search, and summed."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import power_of_two, ranges
from somviewer.core.data.scaling import Scaling
from somviewer.core.data.statistics import scan_rows
from somviewer.core.search import Search
from somviewer.core.search.cells import Cells, cell_count, rows_to_fit
from somviewer.core.search.scores import Points, SearchSpace, layout
from somviewer.core.training.training_rows import TrainingRows

BLOCK_VALUES = 2**24
BLOCK_ROWS = 2**20


def leaf_rows(features: int, units: int) -> int:
    """Rows are summed in leaves, and the leaves in a fixed tree, so the result is the same however they form blocks."""
    return max(scan_rows(features), power_of_two(min(rows_worth_summing(features, units), BLOCK_ROWS)))


def rows_worth_summing(features: int, units: int) -> int:
    """Rows that are summed together make units x features sums, so they should be many more than the units."""
    return min(6 * units, BLOCK_VALUES // 4 // features)


def block_ranges(rows: int, features: int, units: int, at_least: int = 1) -> list[slice]:
    """Runs of 1, 2, 4... leaves: the longest that suit the memory and, if possible, number `at_least`."""
    most = min(BLOCK_VALUES // features, BLOCK_ROWS, rows // at_least)
    return ranges(rows, rows if most == rows else max(leaf_rows(features, units), power_of_two(most)))


@dataclass(frozen=True, eq=False)
class Plan:
    """What every block needs to know about the run.

    A feature with a linear scaling is summed in its own units, less its `origin`. The others are summed once scaled.
    With `cells`, a block sorts its rows into them.
    """

    scaling: Scaling
    mask: np.ndarray
    frame: SearchSpace
    gaps: tuple[int, ...]
    origin: np.ndarray
    units: int
    cells: Cells | None

    @classmethod
    def of(cls, rows: TrainingRows, units: int, searches: int) -> "Plan":
        """For blocks that are each searched so many times."""
        statistics = rows.statistics
        sample = rows.filled(rows.usable[:: 1 + len(rows.usable) // 64])
        frame = SearchSpace.around(sample, rows.mask, rows.extremes)
        is_far = (np.abs(statistics.mean) > 100 * statistics.deviation) & (statistics.deviation > 0)
        is_far[rows.scaling.nonlinear] = False
        features, cells = len(rows.mask), None
        if count := cell_count(block_ranges(len(rows.data), features, units)[0].stop, features, units, searches):
            scaled = rows.scaled(rows.usable[rows_to_fit(len(rows.usable), count)])
            cells = Cells.fitted(frame.points(scaled, np.float32, rows.gaps), frame, rows.mask, count)
        return cls(rows.scaling, rows.mask, frame, rows.gaps, statistics.mean * is_far, units, cells)

    def search(self, codebook: np.ndarray) -> Search:
        return Search(codebook, self.mask, self.frame)

    def fill(self, points: Points, values: np.ndarray, nonlinear: np.ndarray) -> None:
        """Make the points of rows in the data's own units, whose `nonlinear` features are scaled already."""
        (centre, spread), order = self.scaling.linear_part, layout(len(self.mask))
        # Standardised rows fit single precision on the way too, and so need no copy in double.
        is_direct = self.frame.is_identity and 1e-15 < spread.min() <= spread.max() < 1e15
        with np.errstate(over="ignore"):
            scaled = np.subtract(values, centre, out=points.coordinates if is_direct else None, order=order)
            scaled /= spread.astype(scaled.dtype)
            scaled[:, self.scaling.nonlinear] = nonlinear
        if is_direct:
            self.frame.complete(points)
        else:
            self.frame.fill(points, scaled)

    def scaled_means(self, means: np.ndarray) -> np.ndarray:
        """Means of summed values in scaled units. It overwrites them."""
        centre, spread = self.scaling.linear_part
        means += self.origin - centre
        means /= spread
        return means
