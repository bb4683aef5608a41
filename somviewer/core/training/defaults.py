"""The size and schedule that a map gets when the user names none."""

import math
from typing import Any

from somviewer.core.grid import Grid
from somviewer.core.principal import principal_axes
from somviewer.core.training.rows import training_rows


def default_grid(
    data: Any,
    lattice: str = "hex",
    shape: str = "sheet",
    diagonals: bool = False,
    *,
    units: int | None = None,
    scaling: str | None = "zscore",
    mask: Any = None,
) -> Grid:
    """About `units` units, by default 5 * sqrt(rows) and at most half the rows, with sides in the data's proportions."""
    rows = training_rows(data, scaling, mask)
    count = len(rows.usable)
    units = units or max(4, min(math.ceil(5 * math.sqrt(count)), count // 2))
    first, second = principal_axes(rows.scaled(rows.usable[:: 1 + count // 20000])).variances
    ratio = math.sqrt(first / second) if second * units >= first > 0 else 1
    short = max(2, round(math.sqrt(units / ratio)))
    short += short % 2 if (lattice, shape) == ("hex", "torus") else 0
    return Grid(short, max(short, units // short), lattice, shape, diagonals)
