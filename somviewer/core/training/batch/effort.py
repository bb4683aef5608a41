"""Quick batch training: each epoch works no finer than its radius, and the last one takes all rows and units.

A neighbourhood of radius r blurs all detail within r units. So it is enough that units almost r apart compete for
the rows, and that each r x r patch gets rows enough for a steady mean. Smoothing then fills in the units in between.
"""

import math
from dataclasses import dataclass

import numpy as np

from somviewer.core.maps.grid import Grid
from somviewer.core.training.training_rows import TrainingRows

# For rows in a plane, and for a shapeless cloud. With fewer, sampling noise costs the latter's map over 2% in goodness.
_ROWS_PER_PATCH = 16, 36
# Half of all rows stand in for the rest as long as that leaves so many.
_FEWEST_PER_PATCH = 8
# A sample's sums take over up to this share of those before. Without it, their noise folds the map of a shapeless
# cloud. Where there is little noise, it would only hold the map back.
_CARRIED = 0.4
# In radii. At a whole radius, the uneven gaps between the competing units cost up to 1% in quantization error.
_SPACING = 0.8
# Below these an epoch gets no quicker, since its other costs outweigh the search.
_FEWEST_ROWS = 1024
_SHORTEST_SIDE = 16
# A sample has to be gathered and scaled, so it saves nothing unless it is at most this share of the rows.
_LARGEST_SHARE = 0.75
# Fewer rows than this train in a moment anyway.
_MANY_ROWS = 4096


@dataclass(frozen=True)
class Effort:
    """What one epoch works on: so many `rows`, and the units of a lattice of `down` x `across` spread over the grid."""

    rows: int
    down: int
    across: int

    @property
    def units(self) -> int:
        return self.down * self.across

    def competitors(self, grid: Grid) -> np.ndarray:
        """The units that compete, in rising order: the middle one of each equal part of the grid."""
        return (_middles(grid.rows, self.down)[:, None] * grid.cols + _middles(grid.cols, self.across)).ravel()


def full_effort(grid: Grid, rows: int) -> Effort:
    return Effort(rows, grid.rows, grid.cols)


def can_save_work(rows: int) -> bool:
    return rows >= _MANY_ROWS


def sampling_noise(rows: TrainingRows) -> float:
    """From 0 for rows in a plane to 1 for a shapeless cloud, whose spread off the map shakes the means of a sample."""
    return rows.principal.unexplained**2


def carried_share(noise: float) -> float:
    return _CARRIED * noise


def quick_effort(grid: Grid, rows: int, kernel: str, radius: float, noise: float) -> Effort:
    """The effort that an epoch before the last needs, of `rows` usable rows."""
    if not can_save_work(rows):
        return full_effort(grid, rows)
    # The kernels that end at their radius are about as wide as a Gaussian of half of it.
    width = radius if kernel == "gaussian" else radius / 2
    down, across = (max(side / max(width, 1e-6), 1) for side in (grid.rows, grid.cols))
    patches = down * across
    wanted = min(float(np.interp(noise, (0, 1), _ROWS_PER_PATCH)) * patches, rows / 2)
    count = math.ceil(max(wanted, _FEWEST_PER_PATCH * patches, _FEWEST_ROWS))
    return Effort(
        count if count <= _LARGEST_SHARE * rows else rows,
        min(max(math.ceil(down / _SPACING), _SHORTEST_SIDE), grid.rows),
        min(max(math.ceil(across / _SPACING), _SHORTEST_SIDE), grid.cols),
    )


def drawn_rows(rows: TrainingRows, count: int, random: np.random.Generator) -> np.ndarray:
    """The rising indices of a sample in which each row counts once: a row's chance is in proportion to its weight.

    One comes from each equal stretch of the table, so a table that is sorted by group gives every group its share.
    """
    places = (np.arange(count) + random.random(count)) / count
    if (running := rows.running_shares) is None:
        picked = (places * len(rows.usable)).astype(np.intp)
    else:
        picked = np.searchsorted(running, places * running[-1], "right")
    return rows.usable.take(picked, mode="clip")


def _middles(side: int, parts: int) -> np.ndarray:
    return (2 * np.arange(parts) + 1) * side // (2 * parts)
