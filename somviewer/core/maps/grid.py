"""Hexagonal and rectangular lattices, flat or wrapped."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.limits import require_units

LATTICES = ("hex", "rect")
SHAPES = ("sheet", "cylinder", "torus")


@dataclass(frozen=True)
class Grid:
    """`rows` x `cols` units, numbered row by row. On hex, odd rows sit half a step to the right.

    A cylinder joins the left and right edges, and a torus the top and bottom as well. A rect unit has 4 neighbours,
    or 8 with `diagonals`.
    """

    rows: int
    cols: int
    lattice: str = "hex"
    shape: str = "sheet"
    diagonals: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "rows", require_count("number of map rows", self.rows))
        object.__setattr__(self, "cols", require_count("number of map columns", self.cols))
        require_one_of("lattice", self.lattice, LATTICES)
        require_one_of("shape", self.shape, SHAPES)
        require_units(self.units)
        if self.units < 2:
            raise InputError("A map needs at least 2 units. Choose a larger size.")
        if self.diagonals and self.lattice == "hex":
            raise InputError("Only a rect lattice has diagonal neighbours. Choose rect, or leave diagonals off.")

    def __str__(self) -> str:
        neighbours = "" if self.lattice == "hex" else f" ({8 if self.diagonals else 4} neighbours)"
        return f"{self.rows} × {self.cols} {self.lattice} {self.shape}{neighbours}"

    @property
    def units(self) -> int:
        return self.rows * self.cols

    @property
    def squared_row_height(self) -> float:
        return 0.75 if self.lattice == "hex" else 1.0

    @property
    def row_kinds(self) -> int:
        """2 where odd rows are shifted against even ones, else 1."""
        return 2 if self.lattice == "hex" and self.rows > 1 else 1

    @property
    def wraps(self) -> tuple[bool, bool]:
        """Whether the map continues across x, and across y."""
        return self.shape != "sheet", self.shape == "torus"

    @property
    def period(self) -> np.ndarray:
        """The x and y distance after which the map repeats; 0 where it does not."""
        return np.array([self.cols, self.rows * self.squared_row_height**0.5]) * self.wraps

    @cached_property
    def positions(self) -> np.ndarray:
        """Units x 2: x to the right and y downwards, with neighbours 1 apart."""
        row, col = np.divmod(np.arange(self.units), self.cols)
        return np.column_stack([self._x(row, col), row * self.squared_row_height**0.5])

    @cached_property
    def edges(self) -> np.ndarray:
        """Edges x 2: each pair of adjacent units once, lower index first, in rising order."""
        unit = np.arange(self.units)
        row, col = np.divmod(unit, self.cols)
        keys = []
        for down, right in ((0, 1), (1, -1), (1, 0), (1, 1)):
            other = (row + down) % self.rows * self.cols + (col + right) % self.cols
            keys.append((np.minimum(unit, other) * self.units + np.maximum(unit, other))[self.adjacent(unit, other)])
        ordered = np.sort(np.concatenate(keys))
        return np.column_stack(np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], self.units))

    def squared_distances(self, a: Any, b: Any) -> np.ndarray:
        """Squared distance on the lattice between units `a` and `b`, which broadcast. Exact in floating point."""
        (row_a, col_a), (row_b, col_b) = np.divmod(a, self.cols), np.divmod(b, self.cols)
        return self.squared_across(self._x(row_a, col_a) - self._x(row_b, col_b)) + self.squared_down(row_a - row_b)

    def squared_across(self, offset: np.ndarray) -> np.ndarray:
        """The part of a squared distance that comes from a difference in x, the shorter way round."""
        across = np.abs(offset)
        return (np.minimum(across, self.cols - across) if self.wraps[0] else across) ** 2

    def squared_down(self, offset: np.ndarray) -> np.ndarray:
        """The part of a squared distance that comes from a difference in row, the shorter way round."""
        down = np.abs(offset)
        return self.squared_row_height * (np.minimum(down, self.rows - down) if self.wraps[1] else down) ** 2

    def adjacent(self, a: Any, b: Any) -> np.ndarray:
        return (self.squared_distances(a, b) <= (2 if self.diagonals else 1)) & (np.asarray(a) != b)

    def unit_name(self, unit: int) -> str:
        return "r{} c{}".format(*divmod(int(unit), self.cols))

    def _x(self, row: np.ndarray, col: np.ndarray) -> np.ndarray:
        return col + (row & 1) * (0.5 if self.lattice == "hex" else 0.0)
