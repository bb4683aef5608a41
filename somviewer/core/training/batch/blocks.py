"""The part of a batch epoch that reads rows: blocks of them, each giving sums per unit on its own."""

import numpy as np

from somviewer.core.chunks import even_size, map_chunks
from somviewer.core.progress import stage
from somviewer.core.search import Search
from somviewer.core.search.pruning import PrunedRows
from somviewer.core.search.scores import Points, layout
from somviewer.core.sums import sum_by_unit
from somviewer.core.training.batch.plan import Plan
from somviewer.core.training.batch.unit_sums import UnitSums


class Block:
    """A range of rows, held ready to be searched."""

    def __init__(self, plan: Plan, values: np.ndarray, weights: np.ndarray | None) -> None:
        """From rows in the data's own units."""
        (rows, features), scaling = values.shape, plan.scaling
        nonlinear, order = np.empty((rows, len(scaling.nonlinear))), layout(len(scaling.nonlinear))
        points = Points.empty(rows, features, np.float32, plan.gaps)

        def prepare(chunk: slice) -> None:
            nonlinear[chunk] = scaling.nonlinear_part.apply(values[chunk, scaling.nonlinear], order)
            plan.fill(points[chunk], values[chunk], nonlinear[chunk])

        list(map_chunks(prepare, rows, even_size(rows, 2**19 // features)))
        self._plan, self._values, self._bytes = plan, values, values.nbytes + nonlinear.nbytes + points.matrix.nbytes
        self._searched = PrunedRows.of(points, plan.cells, self._scaled)
        self._sums = UnitSums(plan, values, nonlinear, weights)

    def coordinates(self, rows: np.ndarray) -> np.ndarray:
        """Some of its rows as float32 coordinates in the search's frame."""
        return self._searched.take(rows).coordinates

    def __sizeof__(self) -> int:
        """Tells a cluster's scheduler that it is cheaper to send work to a block than the block to the work."""
        return self._bytes

    def sums(self, search: Search, lists: np.ndarray | None = None) -> np.ndarray:
        """The `UnitSums` of its rows. With shortlists, a row goes to the nearest unit on its cell's."""
        with stage(0, 0.8):
            bmu = self._searched.winners(search, self._scaled, lists=lists)[:, 0]
        with stage(0.8, 1):
            return self._sums.of(bmu, len(search.codebook))

    def point_sums(self, search: Search, lists: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
        """Like `sums` for some of its rows, without weights, but in the frame and as a rule in single precision."""
        sample, units = self._searched.sample(rows, in_cells=lists is not None), len(search.codebook)
        bmu = sample.winners(search, lambda doubtful: self._scaled(rows[doubtful]), lists=lists)[:, 0]
        in_order = bmu if sample.order is None else bmu[sample.order]
        sums, frame = sum_by_unit(sample.points.matrix, in_order, units, dtype=np.float32), self._plan.frame
        # Points lack the features of weight 0, and the detail of tight groups that lie far apart.
        if len(lost := np.flatnonzero((frame.stretch == 0) | (not search.suits_single_precision))):
            offsets = (self._scaled(rows) - frame.centre) * np.where(frame.stretch > 0, frame.stretch, 1)
            sums[:, lost] = sum_by_unit(np.nan_to_num(offsets[:, lost]), bmu, units)
        return sums

    def hits(self, search: Search) -> np.ndarray:
        """The weight of each unit's rows."""
        return self._sums.hits(self._searched.winners(search, self._scaled)[:, 0], len(search.codebook))

    def _scaled(self, rows: np.ndarray) -> np.ndarray:
        return self._plan.scaling.apply(self._values[rows])
