"""The epochs of a batch run, each on the rows and units that its effort calls for."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from somviewer.core.chunks import even_size, map_chunks, one_blas_thread
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.neighbourhood import smooth
from somviewer.core.progress import stage
from somviewer.core.search.ranking import TILE
from somviewer.core.search.shortlists import shortlists
from somviewer.core.settings import BatchSettings
from somviewer.core.sums import tree_sum
from somviewer.core.training.batch.blocks import Block
from somviewer.core.training.batch.distributed import DaskWorkers
from somviewer.core.training.batch.effort import (
    Effort,
    carried_share,
    drawn_rows,
    full_effort,
    quick_effort,
    sampling_noise,
)
from somviewer.core.training.batch.local_rows import LocalRows, sample_coordinates, sample_sums
from somviewer.core.training.batch.plan import Plan
from somviewer.core.training.batch.subspace import Subspace, suits_subspace
from somviewer.core.training.schedule import Schedule
from somviewer.core.training.training_rows import TrainingRows

# Reading a row and adding it up takes about as long as comparing it with so many units.
_HANDLING = 200
# So many epochs at the end of a quick run are in all features, however wide the rows.
_IN_ALL_FEATURES = 2
# About what an epoch in a subspace costs, as a share of one in all features.
_SUBSPACE_COST = 0.2
# A smaller sum of weights is on its way to underflow, and dividing by it would give noise.
_NO_WEIGHT = 1e-290


class Epoch(NamedTuple):
    """What an epoch leaves: a function that gives the codebook, and after the last one the hits."""

    codebook: Callable[[], np.ndarray]
    radius: float
    share_of_work: float
    hits: np.ndarray | None = None


class _EpochRunner:
    """Rows made ready for the epochs of a run with these `settings`, and for counting the hits after them."""

    def __init__(
        self, rows: TrainingRows, grid: Grid, settings: BatchSettings, workers: DaskWorkers | None, noise: float
    ) -> None:
        self._rows, self._grid, self._kernel, self._is_quick = rows, grid, settings.kernel, settings.effort == "quick"
        # A file's blocks are made anew for each search. But the cells shape a quick run, so there that has no say.
        are_kept = self._is_quick or workers or isinstance(rows.data.values, np.ndarray)
        with stage(0, 0), one_blas_thread:
            self.plan = Plan.of(rows, grid.units, 1 + (settings.epochs or 0) if are_kept else 1)
        local = LocalRows(rows, self.plan)
        self._all_rows = workers.block_sums(rows, self.plan) if workers else local.sums
        self._local = None if workers else local
        self._carried = carried_share(noise)
        self._earlier: np.ndarray | None = None

    def after(self, codebook: np.ndarray, effort: Effort, radius: float, random: np.random.Generator) -> np.ndarray:
        """The codebook after one more epoch."""
        rows, plan, competitors = self._rows, self.plan, effort.competitors(self._grid)
        search = plan.search(codebook if effort.units == len(codebook) else codebook[competitors])
        lists = shortlists(search, plan.cells, effort.rows) if self._is_quick and plan.cells else None
        if is_sample := effort.rows < len(rows.usable):
            sums = sample_sums(rows, plan, self._whole(), drawn_rows(rows, effort.rows, random), search, lists)
        else:
            sums = tree_sum(self._all_rows(partial(Block.sums, lists=lists), search))
        if effort.units < len(codebook):
            won, sums = sums, np.zeros((len(codebook), sums.shape[1]))
            sums[competitors] = won
        if is_sample and self._earlier is not None:
            sums += self._carried * self._earlier
        self._earlier = sums if is_sample else None
        with stage(1, 1):
            smoothed = smooth(self._grid, sums, self._kernel, radius)
            return _next_codebook(codebook, smoothed, rows, plan.frame.vectors if is_sample else plan.scaled_means)

    def hits(self, codebook: np.ndarray) -> np.ndarray:
        weights = self._rows.weights
        shares = tree_sum(self._all_rows(Block.hits, self.plan.search(codebook)))
        return shares * (1 if weights is None else min(weights.max(), 1e100))

    def subspace(self, count: int, random: np.random.Generator) -> Subspace | None:
        coordinates = partial(sample_coordinates, self._rows, self.plan, self._whole())
        return Subspace.of(self._rows, self.plan.frame, coordinates, count, random)

    def _whole(self) -> Block | None:
        with stage(0, 0):
            return self._local.whole() if self._local else None


def _next_codebook(
    codebook: np.ndarray, sums: np.ndarray, rows: TrainingRows, as_scaled: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """The means of smoothed `sums`, in scaled units. An entry that no known value reaches stays as it was."""
    features = codebook.shape[1]
    means = np.empty(codebook.shape)

    def divide(units: slice) -> None:
        weight, mean = sums[units, features, None], means[units]
        if rows.gaps:
            weight = np.repeat(weight, features, axis=1)
            weight[:, rows.gaps] = sums[units, features + 1 :]
        unclipped = as_scaled(np.divide(sums[units, :features], np.maximum(weight, _NO_WEIGHT), out=mean))
        # A mean lies between the extremes. Holding it there keeps a constant feature free of rounding noise.
        np.minimum(np.maximum(unclipped, rows.extremes[0], out=mean), rows.extremes[1], out=mean)
        if (unreached := weight < _NO_WEIGHT).any():
            np.copyto(mean, codebook[units], where=unreached)

    list(map_chunks(divide, len(means), even_size(len(means), TILE // features)))
    return means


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
    noise = sampling_noise(rows) if is_quick else 0

    def efforts_on(count: int) -> list[Effort]:
        radii = schedule.radii(np.arange(steps - 1), steps).tolist() if is_quick else []
        quick = [quick_effort(grid, count, kernel, radius, noise) for radius in radii]
        return quick + [full_effort(grid, count)] * (steps - len(quick))

    efforts, subspace = efforts_on(len(rows.usable)), None
    early = max(steps - _IN_ALL_FEATURES, 0) if is_quick and suits_subspace(rows) else 0
    runner = in_all_features = _EpochRunner(rows, grid, settings, workers, noise)
    if early:
        with stage(0, 0), one_blas_thread:
            if subspace := in_all_features.subspace(max(each.rows for each in efforts[:early]), random):
                efforts[:early] = efforts_on(len(subspace.rows.usable))[:early]
                runner = _EpochRunner(subspace.rows, grid, settings, None, noise)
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
