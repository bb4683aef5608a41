"""Which maps a search trains: their grids, last radii and starts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from somviewer.core.maps.grid import Grid
from somviewer.core.selection.trials import TrialSettings
from somviewer.core.training.defaults import default_first_radius, default_last_radius, grid_for
from somviewer.core.training.training_rows import TrainingRows

MOST_PROPORTIONS = 4
# Multiples of the present short side, of which the first that fit are tried.
_SIDES = (0.8, 1.25, 0.65, 1.55, 2)
# A strip has few neighbours to get wrong, so the measures would favour it, but it no longer reads as a map.
_LONGEST = 4
# Multiples of the present number of units.
_SIZES = (0.25, 0.5, 2, 4)


def plan(
    grids: Sequence[Grid], neighbourhoods: Sequence[tuple[str, float]], restarts: int, seed: int, first: float | None
) -> list[TrialSettings]:
    """Each grid with each kernel and last radius. All get their first start before any gets a second."""
    planned: list[TrialSettings] = []
    for start, grid, (kernel, last) in product(range(restarts), grids, neighbourhoods):
        init, own_seed, own_first = _start(start, seed, grid)
        radii = max(first or own_first, last), last
        planned.append(TrialSettings(len(planned) + 1, grid, kernel, radii, init, own_seed))
    return planned


def proportions(present: Grid) -> list[Grid]:
    """The present grid, and up to three that have other sides and within a tenth as many units."""
    short, long = sorted((present.rows, present.cols))
    found = [present]
    for factor in _SIDES if short > 1 else ():
        side = max(2, round(short * factor))
        if (other := round(present.units / side)) >= side:
            grid = _with_sides(present, side, other)
            is_like = abs(grid.units / present.units - 1) <= 0.1 and other / side <= max(_LONGEST, long / short)
            found += [grid] * (is_like and grid not in found)
    return found[:MOST_PROPORTIONS]


def last_radii(present: Grid, rows: TrainingRows, kernel: str) -> list[float]:
    """That of `train`, and two others. Only the Gaussian reaches a neighbour with a smaller one."""
    usual = default_last_radius(present, len(rows.usable), kernel)
    return [round(usual * factor, 2) for factor in ((1, 0.7, 1.4) if kernel == "gaussian" else (1, 1.5, 2))]


def other_sizes(plain: TrialSettings, rows: TrainingRows, first_number: int) -> list[TrialSettings]:
    """Plain training from a quarter to four times the size of `plain`, with at most half as many units as rows."""
    present, most = plain.grid, max(4, len(rows.usable) // 2)
    grids = [present]
    for factor in _SIZES:
        units = max(4, min(round(present.units * factor), most))
        grid = grid_for(rows, present.lattice, present.shape, present.diagonals, units)
        # Rounded to whole rows and columns, two sizes may come out nearly equal.
        if all(abs(np.log(grid.units / other.units)) > 0.1 for other in grids):
            grids.append(grid)
    radii = [(default_first_radius(g), default_last_radius(g, len(rows.usable), plain.kernel)) for g in grids[1:]]
    return [
        replace(plain, number=number, grid=grid, radii=own)
        for number, (grid, own) in enumerate(zip(grids[1:], radii, strict=True), first_number)
    ]


def _with_sides(present: Grid, short: int, long: int) -> Grid:
    """It lies the way `present` does. A hex torus tiles only with an even number of rows."""
    rows, cols = (short, long) if present.rows <= present.cols else (long, short)
    if (present.lattice, present.shape) == ("hex", "torus") and rows % 2:
        rows, cols = rows + 1, max(1, round(present.units / (rows + 1)))
    return replace(present, rows=rows, cols=cols)


def _start(index: int, seed: int, grid: Grid) -> tuple[str, int, float]:
    """The kind of start, its seed and its first radius, each as the window's form can take it.

    The first is that of `train`. A wide neighbourhood smooths a random codebook away, and with one schedule many
    random starts would end in the very same map, so each gets a first radius of its own.
    """
    if not index:
        return "pca", seed, default_first_radius(grid)
    # Steps of the golden ratio spread any number of starts evenly, here from half the long side down to a quarter.
    first = default_first_radius(grid, ordered_start=False) * 0.5 ** ((index - 1) * 0.618 % 1)
    return "random", int(np.random.default_rng([seed, index]).integers(2**31 - 1)), round(first, 2)
