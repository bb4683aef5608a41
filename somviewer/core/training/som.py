"""Training a self-organizing map: the options, checked once, and the run that they describe."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.grid import Grid
from somviewer.core.map import Map
from somviewer.core.neighbourhood import kernel_weights, smooth
from somviewer.core.principal import principal_axes
from somviewer.core.search import Search
from somviewer.core.training.defaults import default_grid
from somviewer.core.training.rows import training_rows
from somviewer.core.training.schedule import Decay, Schedule
from somviewer.core.training.snapshot import Progress, Snapshot, drain

ALGORITHMS = ("batch", "sequential")
INITS = ("pca", "random", "samples")


def train(data: Any, grid: Grid | None = None, *, progress: Progress | None = None, **options: Any) -> Map:
    """Train a map. `train(data, som.grid, mask=som.mask, **som.settings)` trains `som` again."""
    return drain(som_snapshots(data, grid, **options), progress)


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
    every: int | None = None,
    schedule: Schedule | None = None,
) -> Iterator[Snapshot]:
    """The run behind `train`. Sequential training yields after `every` samples; `schedule` overrides the decays."""
    rows = training_rows(data, scaling, mask, weights)
    grid = grid or default_grid(data, scaling=scaling, mask=mask)
    epochs = epochs or 20
    radius = radius or (max(1.0, max(grid.rows, grid.cols) / 4), 1.0)
    settings = {
        "algorithm": algorithm, "init": init, "kernel": kernel, "epochs": epochs, "radius": radius,
        "radius_decay": radius_decay, "scaling": scaling, "seed": seed,
    }  # fmt: skip
    schedule = schedule or Decay(tuple(radius), radius_decay, learning_rate, learning_rate_decay)
    random, scaled, units = np.random.default_rng(seed), rows.scaled(rows.usable), np.arange(grid.units)
    if not isinstance(init, str):
        codebook = np.array(init, float)
    elif init == "pca":
        found = principal_axes(scaled)
        spans = grid.positions / np.maximum(grid.positions.max(0), 1) * 2 - 1
        codebook = found.mean + spans @ (found.axes * np.sqrt(found.variances)[:, None])
    else:
        codebook = random.uniform(np.nanmin(scaled, 0), np.nanmax(scaled, 0), (grid.units, scaled.shape[1]))
    steps = epochs * (1 if algorithm == "batch" else len(scaled))
    yield Snapshot(partial(rows.make_map, grid, codebook, settings), 0, steps, epochs)
    for step in range(steps):
        now = float(schedule.radii(np.array(step), steps))
        search = Search(codebook, rows.mask)
        if algorithm == "batch":
            bmu = np.concatenate([search.nearest(scaled[i : i + 512], 1)[0][:, 0] for i in range(0, len(scaled), 512)])
            sums = [np.bincount(bmu, c, grid.units) for c in (*np.nan_to_num(scaled).T, *(~np.isnan(scaled)).T)]
            above, below = np.hsplit(smooth(grid, np.array(sums).T, kernel, now), 2)
            codebook = np.divide(above, below, out=codebook.copy(), where=below > 0)
            yield Snapshot(partial(rows.make_map, grid, codebook, settings), step + 1, steps, epochs, now)
            continue
        row, rate = int(random.integers(len(scaled))), float(schedule.learning_rates(np.array(step), steps))
        winner = int(search.nearest(scaled[row : row + 1], 1)[0][0, 0])
        pull = rate * kernel_weights(kernel, grid.squared_distances(winner, units), now)
        codebook = codebook + pull[:, None] * np.nan_to_num(scaled[row] - codebook)
        if (step + 1) % (every or 1000) == 0 or step + 1 == steps:
            build = partial(rows.make_map, grid, codebook, settings)
            yield Snapshot(build, step + 1, steps, epochs, now, rate, int(rows.usable[row]), winner)
