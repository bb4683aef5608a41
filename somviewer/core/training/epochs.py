"""The epochs of a batch run, each on the rows and units that its effort calls for."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from somviewer.core.chunks import one_blas_thread
from somviewer.core.maps.grid import Grid
from somviewer.core.progress import stage
from somviewer.core.settings import BatchSettings
from somviewer.core.sums import tree_sum
from somviewer.core.training.batch import LocalRows, next_codebook, sample_coordinates, sample_sums, unit_sums
from somviewer.core.training.blocks import Block, Plan
from somviewer.core.training.distributed import DaskWorkers
from somviewer.core.training.effort import Effort, drawn_rows, full_effort, quick_effort
from somviewer.core.training.schedule import Schedule
from somviewer.core.training.subspace import Subspace, suits_subspace
from somviewer.core.training.training_rows import TrainingRows

# Reading a row and adding it up takes about as long as comparing it with so many units.
_HANDLING = 200
# A sample's sums take over this share of those before. Without it, their noise folds the map of a shapeless cloud.
_CARRIED = 0.25
# So many epochs at the end of a quick run are in all features, however wide the rows.
_IN_ALL_FEATURES = 2
# About what an epoch in a subspace costs, as a share of one in all features.
_SUBSPACE_COST = 0.2


class Epoch(NamedTuple):
    """What an epoch leaves: a function that gives the codebook, and after the last one the hits."""

    codebook: Callable[[], np.ndarray]
    radius: float
    share_of_work: float
    hits: np.ndarray | None = None


class _EpochRunner:
    """Rows made ready for epochs of these `efforts`, and for counting the hits after them."""

    def __init__(
        self, rows: TrainingRows, grid: Grid, kernel: str, efforts: list[Effort], workers: DaskWorkers | None
    ) -> None:
        self._rows, self._grid, self._kernel, self.plan = rows, grid, kernel, Plan.of(rows, grid.units)
        searches = 1 + sum(each.units for each in efforts if each.rows == len(rows.usable)) // grid.units
        local = LocalRows(rows, self.plan, searches)
        self._all_rows = workers.block_sums(rows, self.plan, searches) if workers else local.sums
        self._local = None if workers else local
        self._earlier: np.ndarray | None = None

    def after(self, codebook: np.ndarray, effort: Effort, radius: float, random: np.random.Generator) -> np.ndarray:
        """The codebook after one more epoch."""
        rows, block_sums = self._rows, self._all_rows
        if is_sample := effort.rows < len(rows.usable):
            picked = drawn_rows(rows, effort.rows, random)
            block_sums = sample_sums(rows, replace(self.plan, units=effort.units), picked, self._whole())
        sums = unit_sums(codebook, effort.competitors(self._grid), block_sums)
        if is_sample and self._earlier is not None:
            sums += _CARRIED * self._earlier
        self._earlier = sums if is_sample else None
        return next_codebook(codebook, sums, rows, self.plan, self._grid, self._kernel, radius)

    def hits(self, codebook: np.ndarray) -> np.ndarray:
        weights = self._rows.weights
        return tree_sum(self._all_rows(Block.hits, codebook)) * (1 if weights is None else min(weights.max(), 1e100))

    def subspace(self, count: int, random: np.random.Generator) -> Subspace | None:
        coordinates = partial(sample_coordinates, self._rows, self.plan, self._whole())
        return Subspace.of(self._rows, self.plan.frame, coordinates, count, random)

    def _whole(self) -> Block | None:
        with stage(0, 0):
            return self._local.whole() if self._local else None


def batch_epochs(
    rows: TrainingRows,
    grid: Grid,
    settings: BatchSettings,
    schedule: Schedule,
    codebook: np.ndarray,
    random: np.random.Generator,
    workers: DaskWorkers | None,
) -> Iterator[Epoch]:
    """From the starting `codebook`, for `settings` whose epochs and effort are filled in."""
    steps, kernel, is_quick = settings.epochs or 0, settings.kernel, settings.effort == "quick"

    def efforts_on(count: int) -> list[Effort]:
        radii = schedule.radii(np.arange(steps - 1), steps).tolist() if is_quick else []
        quick = [quick_effort(grid, count, kernel, radius) for radius in radii]
        return quick + [full_effort(grid, count)] * (steps - len(quick))

    efforts, subspace = efforts_on(len(rows.usable)), None
    early = max(steps - _IN_ALL_FEATURES, 0) if is_quick and suits_subspace(rows) else 0
    runner = in_all_features = _EpochRunner(rows, grid, kernel, efforts[early:], workers)
    if early:
        with stage(0, 0), one_blas_thread:
            if subspace := in_all_features.subspace(max(each.rows for each in efforts[:early]), random):
                efforts[:early] = efforts_on(len(subspace.rows.usable))[:early]
                runner = _EpochRunner(subspace.rows, grid, kernel, efforts[:early], None)
                codebook = subspace.reduced(codebook)
    # Counting the hits at the end is one more search.
    work = np.array([0, *(each.rows * (each.units + _HANDLING) for each in (*efforts, efforts[-1]))], float)
    work[: early + 1] *= _SUBSPACE_COST if subspace else 1
    done = (np.cumsum(work) / np.cumsum(work)[-1]).tolist()
    for step, effort in enumerate(efforts):
        radius = float(schedule.radii(np.array([step]), steps)[0])
        with stage(done[step], done[step + 1]), one_blas_thread:
            if subspace and step == early:
                runner, codebook, subspace = in_all_features, subspace.restored(codebook), None
            codebook = runner.after(codebook, effort, radius, random)
        if step + 1 < steps:
            yield Epoch(partial(subspace.restored if subspace else np.asarray, codebook), radius, done[step + 1])
    with stage(done[-2], 1), one_blas_thread:
        hits = in_all_features.hits(codebook)
    yield Epoch(partial(np.asarray, codebook), radius, 1, hits)
