"""Adding up the rows of a block by BMU, in float64 and in an order that is always the same."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from somviewer.core.chunks import even_size, map_items, ranges, thread_count, using_threads
from somviewer.core.data.statistics import SCAN_VALUES
from somviewer.core.progress import stage
from somviewer.core.search.scores import zero_missing
from somviewer.core.sums import sum_by_unit, tree_sum
from somviewer.core.training.batch.plan import Plan, leaf_rows

# The most sums that a thread makes at once. A large map takes its columns in bands, to save memory.
_BAND_VALUES = 2**19
# From so many features on, adding up rows takes much longer than finding those that have moved.
_WIDE = 64

Rows = slice | np.ndarray


class UnitSums:
    """`values` are the rows as given, and `nonlinear` those features of them scaled."""

    def __init__(self, plan: Plan, values: np.ndarray, nonlinear: np.ndarray, weights: np.ndarray | None) -> None:
        self._plan, self._values, self._nonlinear, self._weights = plan, values, nonlinear, weights
        self._leaves = ranges(len(values), leaf_rows(len(plan.mask), plan.units))
        self._earlier: tuple[np.ndarray, np.ndarray] | None = None

    def of(self, bmu: np.ndarray, units: int) -> np.ndarray:
        """Units x columns: the sum of each unit's rows, their weight, and their weight in each feature with gaps."""
        sums = self._updated(bmu, units)
        # On a small map, many units keep just the same rows from one epoch to the next. With weights, adding up a part
        # of the rows may round in another way.
        if sums.size <= _BAND_VALUES and len(self._plan.mask) >= _WIDE and self._weights is None:
            self._earlier = bmu, sums.copy()
        return sums

    def hits(self, bmu: np.ndarray, units: int) -> np.ndarray:
        """The weight of each unit's rows."""
        return self._count(bmu, units, self._leaves)

    def _updated(self, bmu: np.ndarray, units: int) -> np.ndarray:
        """A unit's sums depend on its own rows alone, so those of a unit whose rows have not changed still hold."""
        if (earlier := self._earlier) and len(earlier[1]) == units:
            moved, is_changed = bmu != earlier[0], np.zeros(units + 1, bool)
            is_changed[bmu[moved]] = is_changed[earlier[0][moved]] = True
            if (is_stale := is_changed[bmu]).mean() < 0.5:
                sums, changed = earlier[1].copy(), np.flatnonzero(is_changed)
                stale = [leaf.start + np.flatnonzero(is_stale[leaf]) for leaf in self._leaves]
                if len(changed):
                    sums[changed] = self._added(np.searchsorted(changed, bmu), len(changed), stale)
                return sums
        return self._added(bmu, units, self._leaves)

    def _added(self, bmu: np.ndarray, units: int, leaves: Sequence[Rows]) -> np.ndarray:
        features, nonlinear = len(self._plan.mask), self._plan.scaling.nonlinear
        sums = np.empty((units, features + 1 + len(self._plan.gaps)))
        width = even_size(features, max(8, _BAND_VALUES // units))
        count = sum(len(bmu[rows]) for rows in leaves)
        sources = [
            (self._given, np.arange(features if len(nonlinear) < features else 0)),
            (self._transformed, nonlinear),
            (self._known, np.arange(features + 1, sums.shape[1])),
        ]
        bands = [(partial(read, band), places[band]) for read, places in sources for band in ranges(len(places), width)]
        for done, (source, columns) in enumerate(bands):
            # A few values are not worth handing to another thread.
            threads = thread_count() if count * len(columns) > 2 * SCAN_VALUES else 1
            with stage(done / len(bands), (done + 1) / len(bands)), using_threads(threads):
                total = tree_sum(map_items(partial(self._add_up, bmu, units, source), leaves))
            is_run = columns[-1] - columns[0] == len(columns) - 1
            sums[:, slice(columns[0], columns[-1] + 1) if is_run else columns] = total
        sums[:, features] = self._count(bmu, units, leaves)
        return sums

    def _count(self, bmu: np.ndarray, units: int, leaves: Sequence[Rows]) -> np.ndarray:
        counts = (np.bincount(bmu[rows] + 1, self._weights_of(rows), units + 1) for rows in leaves)
        return tree_sum(counts)[1:].astype(float)

    def _add_up(self, bmu: np.ndarray, units: int, source: Callable[[Rows], np.ndarray], rows: Rows) -> np.ndarray:
        values = source(rows)
        if self._plan.gaps and values.dtype != bool:
            zero_missing(values := values.copy())
        return sum_by_unit(values, bmu[rows], units, self._weights_of(rows))

    def _given(self, columns: slice, rows: Rows) -> np.ndarray:
        origin = self._plan.origin[columns]
        return self._values[rows, columns] - origin if origin.any() else self._values[rows, columns]

    def _transformed(self, columns: slice, rows: Rows) -> np.ndarray:
        return self._nonlinear[rows, columns]

    def _known(self, columns: slice, rows: Rows) -> np.ndarray:
        gaps = self._plan.gaps
        return ~np.isnan(self._values[rows][:, columns if len(gaps) == len(self._plan.mask) else gaps[columns]])

    def _weights_of(self, rows: Rows) -> np.ndarray | None:
        return None if self._weights is None else self._weights[rows]
