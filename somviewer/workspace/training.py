"""A training run as the window shows it: frames of the map on the way, and its error curve."""

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import observing, report
from somviewer.core.training.algorithms import ALGORITHMS, snapshots
from somviewer.core.training.defaults import default_first_radius, default_grid
from somviewer.core.training.snapshot import Snapshot, drain
from somviewer.workspace.state import DataEntry
from somviewer.workspace.workspace import Live

_SAMPLE_ROWS = 2000
# Even the quickest run takes this long, so that the unfolding can be seen.
SHORTEST_SECONDS = 0.4
# Measuring for the frames takes at most this share of the time.
_FRAME_SHARE = 0.1


def training_arguments(entry: DataEntry, form: dict[str, Any]) -> tuple[Dataset, Grid | None, dict[str, Any]]:
    """The data, grid and options for `snapshots`, from a table's roles and weights and the settings in the form.

    The form describes the grid by `rows` and `cols` (0 for automatic), `lattice`, `shape` and `diagonals`, the
    radius by `first_radius` and `last_radius` (0 for automatic), and names a column as `row_weights`.
    """
    takes = [*ALGORITHMS[form["algorithm"]].settings.declared(), *["grid"] * ALGORITHMS[form["algorithm"]].has_lattice]
    if form["row_weights"] and "weights" in takes:
        entry = replace(entry, roles={**entry.roles, form["row_weights"]: "label"})
    data, mask = entry.resolve(), entry.mask()
    options = {name: value for name, value in form.items() if name in takes or name == "algorithm"} | {"mask": mask}
    if "grid" not in takes:
        return data, None, options
    size, kind = (form["rows"], form["cols"]), (form["lattice"], form["shape"], form["diagonals"])
    if any(size) and not all(size):
        raise InputError("Give the map both a number of rows and a number of columns, or leave both on Auto.")
    grid = Grid(*size, *kind) if all(size) else default_grid(data, *kind, scaling=form["scaling"], mask=mask)
    if form["first_radius"] or form["last_radius"]:
        first, last = default_first_radius(grid, form["init"] == "pca"), 1.0
        last = form["last_radius"] or min(last, form["first_radius"])
        options["radius"] = form["first_radius"] or max(first, last), last
    if name := form["row_weights"]:
        options["weights"] = data.column(name).array()
    return data, grid, options


def train_live(
    entry: DataEntry, form: dict[str, Any], show: Callable[[Live, Snapshot], None]
) -> tuple[Map, tuple[tuple[float, float, float], ...]]:
    """Train, calling `show` with a frame now and then. Returns the map and its error curve on a sample of rows."""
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
            show(Live(evaluation, tuple(curve)), snapshot)
            next_frame = now + max(1 / 60, (time.monotonic() - now) / _FRAME_SHARE)
        report(snapshot.fraction)

    steps = snapshots(data, grid, **options)
    start = next(steps)
    # `drain` reports every snapshot but its first, and the start is worth seeing.
    return drain(chain([start, start], steps), watch), tuple(curve)
