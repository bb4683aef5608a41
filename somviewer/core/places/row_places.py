"""Where the rows of a table lie."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.places.coordinates import are_degrees, coordinate_pairs
from somviewer.core.places.pixel_grid import PixelGrid

NO_PLACE = 'The rows have no place. Open a raster, or give two columns of coordinates the role "place".'
CHUNK_ROWS = 2**17


@dataclass(frozen=True, eq=False)
class Places:
    """The `x` and `y` of each row, NaN where it has none. With a `grid`, the rows are pixels of that; else sites."""

    x: np.ndarray
    y: np.ndarray
    names: tuple[str, str] = ("x", "y")
    grid: PixelGrid | None = None
    is_in_degrees: bool = False

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def row_at(self) -> np.ndarray:
        """Height x width: the row of the table at each pixel, or -1."""
        grid = self.require_grid()
        require_cells("The raster", grid.height, grid.width, cell_bytes=4)
        # The extra entry takes the rows that lie on no pixel.
        row_at = np.full(grid.pixels + 1, -1, np.int32 if len(self) < 2**31 else np.int64)

        def fill(rows: slice) -> None:
            row_at[grid.pixels_at(self.x[rows], self.y[rows])] = np.arange(rows.start, rows.stop)

        list(map_chunks(fill, len(self), CHUNK_ROWS))
        return row_at[:-1].reshape(grid.height, grid.width)

    def require_grid(self) -> PixelGrid:
        if not self.grid:
            raise InputError("The rows are sites and not the pixels of a raster. Export them as a table.")
        return self.grid

    def raster(self, values: np.ndarray, fill: float = math.nan) -> np.ndarray:
        """One value per row as height x width, with `fill` at the pixels that are no row."""
        return np.append(values, np.array(fill, np.result_type(values, fill)))[self.row_at]


def place_columns(columns: Sequence[Column]) -> tuple[Column, Column] | None:
    """The x and the y among the columns with the role "place": a raster's, a pair by their names, or the first two."""
    given = [column for column in columns if column.role == "place" and column.kind == "number"]
    if len(of_pixels := [column for column in columns if column.pixel_grid]) == 2:
        # A raster's pixels keep their place even where it is used as a feature.
        given = of_pixels
    if pairs := coordinate_pairs(given):
        return pairs[0].x, pairs[0].y
    return (given[0], given[1]) if len(given) > 1 else None


def pixel_grid_of(columns: Sequence[Column]) -> PixelGrid | None:
    """The grid, if the rows are the pixels of a raster."""
    both = place_columns(columns)
    return both[0].pixel_grid if both and both[0].pixel_grid == both[1].pixel_grid else None


def places_of(columns: Sequence[Column]) -> Places:
    """Raises InputError where the rows have none."""
    if not (both := place_columns(columns)):
        raise InputError(NO_PLACE)
    x, y, grid = both[0].array(), both[1].array(), pixel_grid_of(both)
    if grid:
        is_in_degrees = grid.is_georeferenced and grid.georeference.is_in_degrees
    else:
        is_in_degrees = any(pair.kind == "degrees" for pair in coordinate_pairs(both)) and are_degrees(x, y)
    return Places(x, y, (both[0].name, both[1].name), grid, is_in_degrees)
