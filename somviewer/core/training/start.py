"""The codebook from which training starts."""

from typing import Any

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import as_codebook
from somviewer.core.training.training_rows import TrainingRows
from somviewer.core.wording import counted


def start_codebook(rows: TrainingRows, grid: Grid, init: Any, random: np.random.Generator) -> np.ndarray:
    """Units x features in scaled units, for the name of a start or a codebook."""
    features = len(rows.mask)
    if not isinstance(init, str):
        codebook = as_codebook(init, grid)
        if codebook.shape[1] != features:
            raise InputError(
                f"The starting codebook has {counted(codebook.shape[1], 'feature')} but {rows.data.name} has "
                f"{features:,}. Give one with the data's features, or choose another start."
            )
        return codebook
    low, high = rows.extremes
    if init == "random":
        return random.uniform(low, high, (grid.units, features))
    if init == "samples":
        return rows.filled(random.choice(rows.usable, grid.units, replace=len(rows.usable) < grid.units))
    if features == 1:
        return np.linspace(low, high, grid.units)
    return _principal_plane(rows, grid)


def _principal_plane(rows: TrainingRows, grid: Grid) -> np.ndarray:
    """One standard deviation to either side of the mean on each axis, the first along the longer side."""
    found = rows.principal
    spans = found.axes * np.sqrt(found.variances)[:, None]
    down, across = spans if grid.rows >= grid.cols else spans[::-1]
    row, col = (np.linspace(-1, 1, side)[:, None] * (side > 1) for side in (grid.rows, grid.cols))
    return found.mean + ((row * down)[:, None] + col * across).reshape(grid.units, -1)
