"""A training run as the window shows it: frames of the map on the way, and its error curve."""

import time
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import observing, report
from somviewer.core.settings import ALGORITHMS, BatchSettings, GridSettings
from somviewer.core.training.algorithms import snapshots
from somviewer.core.training.defaults import default_first_radius, default_last_radius, described_grid
from somviewer.core.training.snapshot import Snapshot, drain
from somviewer.workspace.row_choice import rows_argument
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import TrainingForm

_SAMPLE_ROWS = 2000
# Even the quickest run takes this long, so that the unfolding can be seen.
SHORTEST_SECONDS = 0.4
# Measuring for the frames takes at most this share of the time.
_FRAME_SHARE = 0.1


def training_options(entry: DataEntry, form: TrainingForm) -> tuple[Dataset, dict[str, Any]]:
    """The data, and the options that the table and the form give. The form names a column for `weights`."""
    kind = ALGORITHMS[form.algorithm]
    options = {name: value for name, value in form.values.items() if name in kind.settings.declared()}
    if weights := options.get("weights"):
        entry = entry.changed({weights: {"role": "label"}})
    data, options = entry.resolve(), options | {"algorithm": form.algorithm, "rows": rows_argument(entry)}
    if weights:
        options["weights"] = data.column(weights).array()
    return data, options | ({"row_scaling": entry.row_scaling} if entry.row_scaling else {})


def training_arguments(entry: DataEntry, form: TrainingForm) -> tuple[Dataset, Grid | None, dict[str, Any]]:
    """The data, grid and options for `snapshots`. The form gives `size` and `radius` as pairs, with 0 for automatic."""
    (data, options), lattice = training_options(entry, form), GridSettings.picked_from(form.values)
    if not ALGORITHMS[form.algorithm].has_lattice:
        return data, None, options
    if lattice.size and not all(lattice.size):
        raise InputError("Give the map both a number of rows and a number of columns, or leave both on Auto.")
    first, last = options.pop("radius", (0, 0))
    if 0 < first < last:
        raise InputError("The first radius is smaller than the last. The neighbourhood should shrink in training.")
    grid = described_grid(data, lattice, options)
    if first or last:
        last = last or min(default_last_radius(grid, len(data), options.get("kernel", BatchSettings.kernel)), first)
        options["radius"] = first or max(default_first_radius(grid, options.get("init", "pca") == "pca"), last), last
    return data, grid, options


def train_live(entry: DataEntry, form: TrainingForm, show: Callable[[Evaluation, Snapshot], None], **more: Any) -> Map:
    """Train, calling `show` now and then with the map so far on a sample of the rows. Each has its error curve.

    `more` are options for `snapshots` that the form does not hold.
    """
    data, grid, options = training_arguments(entry, form)
    picked = np.random.default_rng(0).choice(len(data), min(len(data), _SAMPLE_ROWS), replace=False)
    sample = data.take(np.sort(picked))
    curve: list[tuple[float, float, float]] = []
    started = next_frame = time.monotonic()

    def watch(snapshot: Snapshot) -> None:
        nonlocal next_frame
        time.sleep(max(0, started + SHORTEST_SECONDS * snapshot.fraction - time.monotonic()))
        if (now := time.monotonic()) >= next_frame or snapshot.step == snapshot.steps:
            with observing(None):
                evaluation = snapshot.map.evaluate(sample)
            curve.append((snapshot.fraction, evaluation.quantization_error, evaluation.topographic_error))
            show(evaluation.on(snapshot.map.with_training(curve=np.array(curve))), snapshot)
            next_frame = now + max(1 / 60, (time.monotonic() - now) / _FRAME_SHARE)
        report(snapshot.work_done)

    steps = snapshots(data, grid, **options | more)
    start = next(steps)
    # `drain` reports every snapshot but its first, and the start is worth seeing.
    som = drain(chain([start, start], steps), watch)
    return som.with_training(curve=np.array(curve) if curve else None)
