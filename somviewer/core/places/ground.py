"""Places laid out flat and to scale, and which rows show where in a window on them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks, ranges
from somviewer.core.errors import InputError
from somviewer.core.places.row_places import CHUNK_ROWS, Places


@dataclass(frozen=True)
class Window:
    """`width` x `height` cells. `left` and `top` are the x and y of its corner, and each cell adds `dx` and `dy`."""

    left: float
    top: float
    dx: float
    dy: float
    width: int
    height: int

    def cells(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How many cells to the right of the corner and below it these points lie."""
        return (np.asarray(x, float) - self.left) / self.dx, (np.asarray(y, float) - self.top) / self.dy

    def point(self, across: float, down: float) -> tuple[float, float]:
        return self.left + across * self.dx, self.top + down * self.dy

    def finer(self, ratio: float) -> "Window":
        """The same window with `ratio` times as many cells each way."""
        width, height = max(round(self.width * ratio), 1), max(round(self.height * ratio), 1)
        return Window(self.left, self.top, self.dx * self.width / width, self.dy * self.height / height, width, height)


@dataclass(frozen=True, eq=False)
class Ground:
    """With `as_sites`, pixels count as points, which suits a sample of them."""

    places: Places
    as_sites: bool = False

    @property
    def has_pixels(self) -> bool:
        return self.places.grid is not None and not self.as_sites

    @cached_property
    def x(self) -> np.ndarray:
        """The rows' x. Sites on both sides of 180 degrees are kept together, and one that is off the globe has NaN."""
        places = self.places
        if places.grid or not places.is_in_degrees:
            return places.x
        x = np.where((np.abs(places.x) <= 360) & (np.abs(places.y) <= 90), places.x, np.nan)
        return min((x, turned := x % 360, (turned + 180) % 360 - 180), key=lambda each: _span(each) // 60)

    @cached_property
    def bounds(self) -> np.ndarray:
        """The least x and y, and the greatest. Sites get a margin."""
        if grid := self.places.grid:
            return np.array([np.min(grid.corners, 1), np.max(grid.corners, 1)])
        if not (is_placed := np.isfinite(self.x) & np.isfinite(self.places.y)).any():
            raise InputError(f"No row has both '{self.places.names[0]}' and '{self.places.names[1]}'.")
        ends = np.array([[end(axis[is_placed]) for axis in (self.x, self.places.y)] for end in (np.min, np.max)], float)
        return ends + np.array([[-1], [1]]) * max(0.05 * np.ptp(ends, axis=0).max() or 1, 1e-9 * np.abs(ends).max())

    @cached_property
    def stretch(self) -> np.ndarray:
        """How far a step of 1 in x goes to the right, and one in y down. A picture's y runs down, and all others up."""
        grid, latitude = self.places.grid, min(abs(self.bounds[:, 1].mean()), 80)
        across = math.cos(math.radians(latitude)) if self.places.is_in_degrees else 1
        return np.array([across, 1 if grid and not grid.is_georeferenced else -1], float)

    @property
    def size(self) -> np.ndarray:
        """The width and height, to scale."""
        return np.ptp(self.bounds, axis=0) * np.abs(self.stretch)

    def pixel_rows(self, window: Window) -> np.ndarray:
        """Height x width: the row of the pixel at the middle of each cell, or -1."""
        grid, row_at = self.places.require_grid(), self.places.row_at.reshape(-1)
        x = window.left + (np.arange(window.width) + 0.5) * window.dx
        y = window.top + (np.arange(window.height)[:, None] + 0.5) * window.dy
        parts = (grid.pixels_at(x, y[lines]) for lines in ranges(window.height, 1 + 2**15 // window.width))
        return np.concatenate([np.where(pixels >= 0, row_at[pixels], -1) for pixels in parts])

    def rows_in(self, window: Window, test: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """A mask of the rows that pass a `test` of their cells across and down."""
        x, y = self.x, self.places.y
        return np.concatenate(list(map_chunks(lambda rows: test(*window.cells(x[rows], y[rows])), len(x), CHUNK_ROWS)))

    def rows_with(self, row: int) -> np.ndarray:
        """A mask of the rows that have the same place as this one, as repeated samples of a site do."""
        return (self.x == self.x[row]) & (self.places.y == self.places.y[row])

    def stamped_rows(self, window: Window, rows: np.ndarray, radius: float) -> np.ndarray:
        """Height x width: which of the `rows` has a disc of `radius` cells over each cell, or -1. Later ones win."""
        reach = math.ceil(radius)
        centres = np.full((window.height + 2 * reach, window.width + 2 * reach), -1, np.int64)
        for part in ranges(len(rows), CHUNK_ROWS):
            across, down = (
                np.floor(each) + reach for each in window.cells(self.x[rows[part]], self.places.y[rows[part]])
            )
            is_inside = (across >= 0) & (across < centres.shape[1]) & (down >= 0) & (down < centres.shape[0])
            centres[down[is_inside].astype(np.intp), across[is_inside].astype(np.intp)] = rows[part][is_inside]
        down, across = np.nonzero(centres >= 0)
        own, covered = centres[down, across], np.full(np.add(centres.shape, 2 * reach), -1, np.int64)
        steps = np.argwhere(np.ones((2 * reach + 1, 2 * reach + 1))) - reach
        # The outermost cells first, so that each cell ends with the nearest centre.
        for step in sorted(steps[np.hypot(*steps.T) <= radius].tolist(), key=lambda step: -math.hypot(*step)):
            covered[down + reach + step[0], across + reach + step[1]] = own
        return covered[2 * reach : 2 * reach + window.height, 2 * reach : 2 * reach + window.width]


def _span(values: np.ndarray) -> float:
    return float(np.fmax.reduce(values) - np.fmin.reduce(values))
