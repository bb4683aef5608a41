"""The run that trains a self-organizing map, in batch or row by row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.chunks import one_blas_thread
from somviewer.core.data.dataset import as_dataset
from somviewer.core.errors import InputError, require_count
from somviewer.core.limits import require_room
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.core.settings import BatchSettings, SequentialSettings
from somviewer.core.training.batch.distributed import DaskWorkers
from somviewer.core.training.batch.effort import can_save_work
from somviewer.core.training.batch.epochs import Epoch, batch_epochs
from somviewer.core.training.batch.subspace import suits_subspace
from somviewer.core.training.defaults import (
    default_epochs,
    default_first_radius,
    default_last_radius,
    grid_for,
    most_units,
)
from somviewer.core.training.schedule import Decay, Schedule
from somviewer.core.training.sequential import SequentialLearner, epoch_order
from somviewer.core.training.snapshot import Snapshot
from somviewer.core.training.start import start_codebook
from somviewer.core.training.training_rows import TrainingRows, training_rows

# The most steps whose rows are read, and whose schedule is asked for, at once.
_STRETCH = 2048


def som_snapshots(
    data: Any, grid: Grid | None, settings: BatchSettings, every: int | None, client: Any, schedule: Schedule | None
) -> Iterator[Snapshot]:
    """The run for checked `settings`. The map records them with each automatic choice filled in."""
    is_batch = not isinstance(settings, SequentialSettings)
    if not (grid is None or isinstance(grid, Grid)):
        raise InputError(f"The grid must be a Grid, such as Grid(8, 12), not {grid!r}.")
    if client is not None and not is_batch:
        raise InputError("Sequential training takes one row at a time and cannot run on a cluster. Choose batch.")
    every = _STRETCH if every is None else require_count("number of samples between snapshots", every)

    data = as_dataset(data)
    workers = None if client is None else DaskWorkers(client, data, grid.units if grid else most_units(len(data)))
    with stage(0, 0):
        rows = training_rows(data, settings, workers.scan if workers else None)
    grid = grid or grid_for(rows)
    require_room(grid.units, len(rows.mask))
    random, init = np.random.default_rng(settings.seed), settings.init
    start = start_codebook(rows, grid, init, random)
    epochs = settings.epochs or default_epochs("batch" if is_batch else "sequential", len(rows.usable), grid)
    first = default_first_radius(grid, not isinstance(init, str) or init == "pca")
    radius = settings.radius or (first, default_last_radius(grid, len(rows.usable), settings.kernel))
    init = init if isinstance(init, str) else start
    is_quick = not settings.epochs and (can_save_work(len(rows.usable)) or suits_subspace(rows))
    settings = replace(settings, effort=(settings.effort or ("quick" if is_quick else None)) if is_batch else None)
    settings = replace(settings, init=init, epochs=epochs, radius=radius, weights=rows.weights, mask=None).checked()
    schedule = schedule or Decay.of(SequentialSettings.picked_from(vars(settings)))
    run = _Run(rows, grid, settings, schedule, epochs, epochs * (1 if is_batch else len(rows.usable)))
    yield run.snapshot(start, 0, None)
    snapshots = run.batch(start, random, workers) if is_batch else run.sequential(start, random, every)
    del start
    yield from snapshots


@dataclass(frozen=True, eq=False)
class _Run:
    rows: TrainingRows
    grid: Grid
    settings: BatchSettings
    schedule: Schedule
    epochs: int
    steps: int

    def snapshot(self, codebook: np.ndarray, step: int, hits: np.ndarray | None, *last_used: Any) -> Snapshot:
        build = partial(self.rows.make_map, self.grid, codebook, self.settings, hits)
        return Snapshot(build, step, self.steps, self.epochs, *last_used)

    def batch(self, start: np.ndarray, random: np.random.Generator, workers: DaskWorkers | None) -> Iterator[Snapshot]:
        def build(epoch: Epoch) -> Map:
            return self.rows.make_map(self.grid, epoch.codebook(), self.settings, epoch.hits)

        epochs = batch_epochs(self.rows, self.grid, self.settings, self.schedule, start, random, workers)
        return (
            Snapshot(
                partial(build, epoch), step, self.steps, self.epochs, epoch.radius, share_of_work=epoch.share_of_work
            )
            for step, epoch in enumerate(epochs, 1)
        )

    def sequential(self, start: np.ndarray, random: np.random.Generator, every: int) -> Iterator[Snapshot]:
        assert isinstance(self.settings, SequentialSettings)
        learner = SequentialLearner(start, self.grid, self.settings.kernel, self.rows.mask)
        longest, done = max(1, min(_STRETCH, 2**21 // len(self.rows.mask))), 0
        for _ in range(self.epochs):
            order = epoch_order(self.rows, self.settings.shuffle, random)
            while len(order):
                picked, order = np.split(order, [min(longest, every - done % every)])
                step = done + np.arange(len(picked))
                radii, rates = self.schedule.radii(step, self.steps), self.schedule.learning_rates(step, self.steps)
                with stage(done / self.steps, (done + len(picked)) / self.steps), one_blas_thread:
                    bmu = learner.learn(self.rows.scaled(picked), radii, rates)
                done += len(picked)
                if done % every == 0 or done == self.steps:
                    last_used = float(radii[-1]), float(rates[-1]), int(picked[-1]), bmu
                    with stage(1, 1):
                        hits = self.rows.hits(learner.codebook()) if done == self.steps else None
                    yield self.snapshot(learner.codebook(), done, hits, *last_used)
