"""Training a self-organizing map: the options, checked once, and the run that they describe."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.chunks import one_blas_thread
from somviewer.core.data.dataset import as_dataset
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.core.training.batch import batch_epoch, local_sums
from somviewer.core.training.blocks import Plan
from somviewer.core.training.defaults import default_epochs, default_radius, grid_for, most_units
from somviewer.core.training.distributed import DaskWorkers
from somviewer.core.training.schedule import Schedule
from somviewer.core.training.sequential import SequentialLearner, epoch_order
from somviewer.core.training.settings import ALGORITHMS as ALGORITHMS
from somviewer.core.training.settings import (
    as_epochs,
    as_learning_rate,
    as_radii,
    check_choices,
    decay_of,
    require_room,
)
from somviewer.core.training.snapshot import Progress, Snapshot, drain
from somviewer.core.training.start import INITS as INITS
from somviewer.core.training.start import start_codebook
from somviewer.core.training.training_rows import TrainingRows, training_rows

# The most steps whose rows are read, and whose schedule is asked for, at once.
_STRETCH = 2048


def train(
    data: Any,
    grid: Grid | None = None,
    *,
    algorithm: str = "batch",
    init: Any = "pca",
    kernel: str = "gaussian",
    epochs: int | None = None,
    radius: Any = None,
    radius_decay: str = "geometric",
    learning_rate: float = 0.5,
    learning_rate_decay: str = "inverse",
    shuffle: bool = True,
    scaling: str | None = "zscore",
    mask: Any = None,
    weights: Any = None,
    seed: int = 0,
    progress: Progress | None = None,
    client: Any = None,
) -> Map:
    """Train a map on a Dataset, a data frame or a rows x features array with NaN for missing.

    `init` is "pca", "random", "samples" or a codebook in scaled units. `radius` is a (first, last) tuple or a list with
    one per epoch. `mask` weights the features in the search for BMUs, and `weights` the rows. The learning rate and
    `shuffle` are for sequential training only. If `progress(snapshot)` returns False, training stops with the map as
    it stands. With a Dask `client`, batch epochs run on its workers.

    `train(data, som.grid, mask=som.mask, **som.settings)` trains `som` again.
    """
    options = dict(locals())
    if options.pop("progress") is not None and not callable(progress):
        raise InputError(f"progress must be a function that takes a snapshot, not {progress!r}.")
    return drain(som_snapshots(**options), progress)


def som_snapshots(
    data: Any,
    grid: Grid | None = None,
    *,
    algorithm: str = "batch",
    init: Any = "pca",
    kernel: str = "gaussian",
    epochs: int | None = None,
    radius: Any = None,
    radius_decay: str = "geometric",
    learning_rate: float = 0.5,
    learning_rate_decay: str = "inverse",
    shuffle: bool = True,
    scaling: str | None = "zscore",
    mask: Any = None,
    weights: Any = None,
    seed: int = 0,
    client: Any = None,
    every: int | None = None,
    schedule: Schedule | None = None,
) -> Iterator[Snapshot]:
    """The run behind `train`. Sequential training yields after `every` samples; `schedule` overrides the decays."""
    check_choices(algorithm, init, kernel, radius_decay, learning_rate_decay)
    require_one_of("answer to shuffle", shuffle, (True, False, np.True_, np.False_))
    if not (grid is None or isinstance(grid, Grid)):
        raise InputError(f"The grid must be a Grid, such as Grid(8, 12), not {grid!r}.")
    if client is not None and algorithm != "batch":
        raise InputError("Sequential training takes one row at a time and cannot run on a cluster. Choose batch.")
    radii = None if radius is None else as_radii(radius)
    epochs, learning_rate = as_epochs(epochs, radii), as_learning_rate(learning_rate)
    seed = require_count("seed", seed, 0)
    every = _STRETCH if every is None else require_count("number of samples between snapshots", every)
    data = as_dataset(data)
    cluster = None if client is None else DaskWorkers(client, data, grid.units if grid else most_units(len(data)))
    with stage(0, 0):
        rows = training_rows(data, scaling, mask, weights, cluster.scan if cluster else None)
    grid = grid or grid_for(rows)
    require_room(grid, len(rows.mask))
    random = np.random.default_rng(seed)
    start = start_codebook(rows, grid, init, random)
    settings: dict[str, Any] = {
        "algorithm": algorithm,
        "init": init if isinstance(init, str) else start,
        "kernel": kernel,
        "epochs": epochs or default_epochs(algorithm, len(rows.usable), grid),
        "radius": radii or as_radii(default_radius(grid, not isinstance(init, str) or init == "pca")),
        "radius_decay": radius_decay,
        "scaling": scaling,
        "seed": seed,
    }
    if algorithm == "sequential":
        settings |= {
            "learning_rate": learning_rate,
            "learning_rate_decay": learning_rate_decay,
            "shuffle": bool(shuffle),
        }
    if weights is not None:
        settings["weights"] = rows.weights
    schedule = schedule or decay_of(settings["radius"], radius_decay, learning_rate, learning_rate_decay)
    steps = settings["epochs"] * (1 if algorithm == "batch" else len(rows.usable))
    run = _Run(rows, grid, settings, schedule, steps)
    yield run.snapshot(start, 0)
    snapshots = run.batch(start, cluster) if algorithm == "batch" else run.sequential(start, random, every)
    del start
    yield from snapshots


@dataclass(frozen=True, eq=False)
class _Run:
    rows: TrainingRows
    grid: Grid
    settings: dict[str, Any]
    schedule: Schedule
    steps: int

    def snapshot(self, codebook: np.ndarray, step: int, *last_used: Any) -> Snapshot:
        build = partial(self.rows.make_map, self.grid, codebook, self.settings)
        return Snapshot(build, step, self.steps, self.settings["epochs"], *last_used)

    def batch(self, codebook: np.ndarray, cluster: DaskWorkers | None) -> Iterator[Snapshot]:
        plan, kernel = Plan.of(self.rows, self.grid.units), self.settings["kernel"]
        block_sums = (cluster.block_sums if cluster else local_sums)(self.rows, plan, self.steps)
        for step in range(self.steps):
            radius = float(self.schedule.radii(np.array([step]), self.steps)[0])
            with stage(step / self.steps, (step + 1) / self.steps), one_blas_thread:
                codebook = batch_epoch(codebook, block_sums, self.rows, plan, self.grid, kernel, radius)
            yield self.snapshot(codebook, step + 1, radius)

    def sequential(self, start: np.ndarray, random: np.random.Generator, every: int) -> Iterator[Snapshot]:
        learner = SequentialLearner(start, self.grid, self.settings["kernel"], self.rows.mask)
        longest, done = max(1, min(_STRETCH, 2**21 // len(self.rows.mask))), 0
        for _ in range(self.settings["epochs"]):
            order = epoch_order(self.rows, self.settings["shuffle"], random)
            while len(order):
                picked, order = np.split(order, [min(longest, every - done % every)])
                step = done + np.arange(len(picked))
                radii, rates = self.schedule.radii(step, self.steps), self.schedule.learning_rates(step, self.steps)
                with stage(done / self.steps, (done + len(picked)) / self.steps), one_blas_thread:
                    bmu = learner.learn(self.rows.scaled(picked), radii, rates)
                done += len(picked)
                if done % every == 0 or done == self.steps:
                    last_used = float(radii[-1]), float(rates[-1]), int(picked[-1]), bmu
                    yield self.snapshot(learner.codebook(), done, *last_used)
