"""The one selection that maps, table and plots share."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Mode = Literal["replace", "add", "subtract", "toggle"]


@dataclass(frozen=True, eq=False)
class Selection:
    """`rows` and `units` are boolean masks, or None where nothing is selected.

    `row` is the row whose path is drawn. `scope` holds the rows that the table is narrowed to: those of the last
    selection made outside the table, so that picking one of them does not bring back all the others.
    """

    rows: np.ndarray | None = None
    units: np.ndarray | None = None
    row: int | None = None
    scope: np.ndarray | None = None

    @property
    def count(self) -> int:
        return 0 if self.rows is None else int(np.count_nonzero(self.rows))

    @property
    def is_empty(self) -> bool:
        return self.rows is None and self.units is None

    def with_rows(self, picked: np.ndarray, mode: Mode = "replace", *, narrow: bool = False) -> "Selection":
        """Combine with a mask of rows. `narrow` makes the result the table's scope."""
        rows = combine(self.rows, picked, mode)
        if rows is None:
            return Selection(scope=None if narrow else self.scope)
        row = int(rows.argmax()) if np.count_nonzero(rows) == 1 else None
        if narrow and row is None:
            return Selection(rows, scope=rows)
        is_listed = self.scope is not None and not (rows & ~self.scope).any()
        return Selection(rows, None, row, self.scope if is_listed else None)

    def with_units(self, picked: np.ndarray, bmu: np.ndarray | None, mode: Mode = "replace") -> "Selection":
        """Combine with a mask of units, and so with the rows that have them as their BMU."""
        if bmu is None:
            return Selection(units=combine(self.units, picked, mode))
        members = np.append(picked, False)[bmu]
        if mode != "replace" and self.units is None and self.count > 1:
            return self.with_rows(members, mode, narrow=True)
        units = combine(self.units, picked, mode)
        if units is None:
            return Selection()
        rows = members if mode == "replace" else np.append(units, False)[bmu]
        return Selection(rows, units, int(rows.argmax()) if np.count_nonzero(rows) == 1 else None, rows)


def combine(current: np.ndarray | None, picked: np.ndarray, mode: Mode) -> np.ndarray | None:
    old = np.zeros_like(picked) if current is None or mode == "replace" else current
    new = old & ~picked if mode == "subtract" else old ^ picked if mode == "toggle" else old | picked
    return new if new.any() else None


def mask_of(indices: int | slice | np.ndarray, size: int) -> np.ndarray:
    mask = np.zeros(size, bool)
    mask[indices] = True
    return mask
