"""The size and schedule that a map gets when the user names none."""

import math
from collections.abc import Mapping
from typing import Any

from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.errors import require_count
from somviewer.core.maps.grid import Grid
from somviewer.core.places.row_places import pixel_grid_of
from somviewer.core.settings import BatchSettings, CommonSettings, GridSettings
from somviewer.core.training.chosen_rows import chosen_rows
from somviewer.core.training.training_rows import TrainingRows, training_rows

EPOCHS = 20
_STEPS_PER_UNIT = 200
_ORDINARY_SIDE = 9
# Below this a neighbour has under 4% of the BMU's pull, which no longer keeps a map in order.
_LEAST_RADIUS = 0.4
# The sizes that studies of weather types use. A larger one needs enough rows for its composites and frequencies.
_FIELD_SIZES = (3, 4), (4, 5), (5, 7)
_ROWS_PER_PATTERN = 200
# Neighbouring pixels repeat each other, so beyond this many a finer raster does not call for a larger map.
_MOST_PIXELS = 2**16


def default_grid(
    data: Any,
    lattice: str | None = None,
    shape: str = "sheet",
    diagonals: bool = False,
    *,
    units: int | None = None,
    scaling: str | None = CommonSettings.scaling,
    mask: Any = None,
) -> Grid:
    """About `units` units, by default 5 * sqrt(rows) and at most half the rows, sides in the data's proportions.

    The lattice is by default "hex", or "rect" where rows have a shape. Fields of a NetCDF file get 12 to 35 units,
    and the pixels of a raster at most about 1,280.
    """
    data = as_dataset(data)
    settings = CommonSettings(scaling=scaling, mask=mask, transforms=data.transforms).checked()
    return grid_for(training_rows(data, settings), lattice, shape, diagonals, units)


def described_grid(data: Any, lattice: GridSettings, options: Mapping[str, Any]) -> Grid:
    """The grid that flags or a form describe. Without a size, it suits the data under the training `options`."""
    kind = lattice.lattice or default_lattice(as_dataset(data)), lattice.shape, lattice.diagonals
    if lattice.size:
        return Grid(lattice.size[0], lattice.size[1], *kind)
    chosen = chosen_rows(data, BatchSettings.picked_from(options).checked())
    return grid_for(training_rows(chosen.data, chosen.settings), *kind)


def grid_for(
    rows: TrainingRows,
    lattice: str | None = None,
    shape: str = "sheet",
    diagonals: bool = False,
    units: int | None = None,
) -> Grid:
    """`default_grid` for rows that are prepared already."""
    count, lattice = len(rows.usable), lattice or default_lattice(rows.data)
    if units is None and count >= 24 and lattice == "rect" and not all(each.is_image for each in rows.data.fields):
        sides = max((each for each in _FIELD_SIZES if math.prod(each) * _ROWS_PER_PATTERN <= count), default=(3, 4))
        return Grid(sides[0], sides[1], lattice, shape, diagonals)
    most = max(4, count // 2) if units is None else require_count("number of units", units, 2)
    units = units or default_units(min(count, _MOST_PIXELS) if pixel_grid_of(rows.data.columns) else count)
    step = 2 if (lattice, shape) == ("hex", "torus") else 1
    short = step
    if len(rows.mask) > 1 and units >= 4:
        first, second = rows.principal.variances
        # The cap keeps data along a line from getting a map that is a mere strip.
        ratio = math.sqrt(first / max(second, first / units)) if first else 1
        row_height = math.sqrt(0.75) if lattice == "hex" else 1
        short = step * round(math.sqrt(units / ratio / row_height) / step)
        short = max(2, min(short, math.isqrt(units) // step * step))
    return Grid(short, min(round(units / short), most // short), lattice, shape, diagonals)


def default_lattice(data: Dataset) -> str:
    return "rect" if data.fields else "hex"


def default_units(rows: int) -> int:
    return min(math.ceil(5 * math.sqrt(rows)), max(4, rows // 2))


def most_units(rows: int) -> int:
    """More than the default grid for so many rows can have, whatever their proportions."""
    return 8 * math.isqrt(rows) + 8


def default_first_radius(grid: Grid, ordered_start: bool = True) -> float:
    """A quarter of the long side; a start in disorder needs half the side to unfold without a twist."""
    return max(1.0, max(grid.rows, grid.cols) / (4 if ordered_start else 2))


def default_last_radius(grid: Grid, rows: int, kernel: str = "gaussian") -> float:
    """1, but a small map ends with the same share of its long side that 1 is of an ordinary map's.

    A radius of 1 takes in over half of a 3 x 4 map, and blurs its units into each other. An ordinary map is 9 units
    long, or of the default size if that is less, since so few rows cannot support a sharper one. The other kernels
    reach no neighbour at all below 1.
    """
    ordinary = min(_ORDINARY_SIDE, math.isqrt(default_units(rows)))
    share = max(grid.rows, grid.cols) / ordinary
    return round(min(1.0, max(share, _LEAST_RADIUS)), 2) if kernel == "gaussian" else 1.0


def default_epochs(algorithm: str, rows: int, grid: Grid) -> int:
    """Sequential training needs a number of steps that grows with the units, so many rows need few epochs."""
    return EPOCHS if algorithm == "batch" else min(EPOCHS, math.ceil(max(_STEPS_PER_UNIT * grid.units, 20_000) / rows))
