"""The training algorithms by name: what each is called, the options that it takes, and the way to run it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import Cancelled
from somviewer.core.training.competitive.growing_cells import cell_snapshots
from somviewer.core.training.competitive.mscl import mscl_snapshots
from somviewer.core.training.snapshot import Snapshot, drain
from somviewer.core.training.som import som_snapshots
from somviewer.core.wording import listed


@dataclass(frozen=True)
class Algorithm:
    """`options` are its keyword arguments; it takes a lattice if "grid" is among them."""

    title: str
    options: tuple[str, ...]


_COMMON = ("scaling", "mask", "seed", "every")
_SOM = ("grid", "init", "kernel", "epochs", "radius", "radius_decay", "weights", "schedule", *_COMMON)

ALGORITHMS = {
    "batch": Algorithm("Batch SOM", (*_SOM, "client")),
    "sequential": Algorithm("Sequential SOM", (*_SOM, "learning_rate", "learning_rate_decay", "shuffle")),
    "cells": Algorithm("Growing cell structures", ("units", "measure", "dimension", *_COMMON)),
    "mscl": Algorithm("Magnitude sensitive competitive learning", ("units", "magnitude", *_COMMON)),
}


def snapshots(data: Any, grid: Grid | None = None, *, algorithm: str = "batch", **options: Any) -> Iterator[Snapshot]:
    """The run of any algorithm, as a generator of snapshots."""
    require_one_of("algorithm", algorithm, ALGORITHMS)
    takes = ALGORITHMS[algorithm].options
    if foreign := [name for name in (*options, *(["grid"] if grid else [])) if name not in takes]:
        raise InputError(
            f"The algorithm '{algorithm}' does not take {listed(foreign)}. Its options are {', '.join(takes)}."
        )
    if algorithm == "cells":
        return cell_snapshots(data, **options)
    if algorithm == "mscl":
        return mscl_snapshots(data, **options)
    return som_snapshots(data, grid, algorithm=algorithm, **options)


def retrain(som: Map, data: Any, rows: Any = None) -> Map:
    """Train again with the map's settings, on the `rows` of `data` (indices or a boolean mask), or on all.

    Unlike `train`, it gives no partial map when it is cancelled.
    """
    if "algorithm" not in som.settings:
        raise InputError("This map does not record how it was trained, so it cannot be trained again.")
    # Settings may record options that the algorithm has no use for.
    require_one_of("algorithm", som.settings["algorithm"], ALGORITHMS)
    takes = ("algorithm", *ALGORITHMS[som.settings["algorithm"]].options)
    data, settings = som.match(data), {key: value for key, value in som.settings.items() if key in takes}
    if rows is not None:
        if (weights := settings.get("weights")) is not None:
            if len(weights) != len(data):
                raise InputError(
                    f"The map was trained with weights for {len(weights):,} rows, and {data.name} has {len(data):,}. "
                    "Use the data that it was trained on."
                )
            settings["weights"] = np.asarray(weights)[rows]
        data = data.take(rows)
    trained = drain(snapshots(data, som.grid, mask=som.mask, **settings), None)
    if trained.partial:
        raise Cancelled
    return trained
