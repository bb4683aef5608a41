"""A graph of units that is not a lattice: a grown mesh, or units with no links at all."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.errors import InputError
from somviewer.core.limits import require_units


@dataclass(frozen=True, eq=False)
class Mesh:
    """Units at `positions` (units x 2, near ones about 1 apart), linked into `simplices`.

    Each row of `simplices` lists the units of one segment, triangle or tetrahedron. With no rows there are no links,
    and topographic measures do not apply.
    """

    positions: np.ndarray
    simplices: np.ndarray

    def __post_init__(self) -> None:
        require_units(self.units)
        if self.units < 2 or self.positions.shape != (self.units, 2) or not np.isfinite(self.positions).all():
            raise InputError("A mesh needs a finite x and y for each of at least 2 units.")
        corners = self.simplices
        if corners.ndim != 2 or corners.shape[1] not in (2, 3, 4) or corners.dtype.kind not in "iu":
            raise InputError("A mesh's cells must each list 2, 3 or 4 unit numbers.")
        if ((corners < 0) | (corners >= self.units)).any():
            raise InputError("A mesh's cells name units that it does not have.")

    def __str__(self) -> str:
        return f"{'mesh of ' if len(self.simplices) else ''}{self.units:,} units"

    @property
    def units(self) -> int:
        return len(self.positions)

    @property
    def period(self) -> np.ndarray:
        return np.zeros(2)

    @cached_property
    def edges(self) -> np.ndarray:
        """Edges x 2: each pair of adjacent units once, lower index first, in rising order."""
        corners = np.sort(self.simplices, axis=1).astype(np.int64)
        pairs = np.concatenate([corners[:, pair] for pair in combinations(range(corners.shape[1]), 2)])
        return np.unique(pairs, axis=0)

    def adjacent(self, a: Any, b: Any) -> np.ndarray:
        keys = np.minimum(a, b).astype(np.int64) * self.units + np.maximum(a, b)
        return np.isin(keys, self.edges @ [self.units, 1])

    def unit_name(self, unit: int) -> str:
        return f"unit {unit}"
