"""Some rows of a table: naming them, and making a table of their own."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.conditions import rows_where
from somviewer.core.data.lazy import LazyColumn, LazyMatrix, RowSource
from somviewer.core.errors import InputError
from somviewer.core.wording import counted


def row_mask(data: Dataset, rows: Any) -> np.ndarray:
    """One boolean per row of `data`, from a condition, a boolean mask, a slice, or indices in any order."""
    return rows_where(data.columns, rows) if isinstance(rows, str) else mask_of(rows, len(data), "row")


def mask_of(chosen: Any, count: int, noun: str) -> np.ndarray:
    """One boolean for each of `count` rows or units, from a boolean mask, a slice, or indices in any order."""
    try:
        given = np.arange(count)[chosen] if isinstance(chosen, slice) else np.asarray(chosen)
    except (TypeError, ValueError):
        given = np.empty(())
    if given.ndim != 1 or (given.size and given.dtype.kind not in "biu"):
        condition = "a condition such as 'year >= 2000', " * (noun == "row")
        raise InputError(f"The {noun}s must be {condition}a boolean mask or a list of whole indices.")
    if given.dtype == bool:
        if len(given) != count:
            raise InputError(f"The mask of {noun}s has {len(given):,} entries for {counted(count, noun)}.")
        return given.copy()
    if len(outside := given[(given < -count) | (given >= count)]):
        raise InputError(f"There is no {noun} of index {outside[0]}. The indices are 0 to {count - 1:,}.")
    if len(given) == count > 2 and given.min() >= 0 and given.max() <= 1:
        raise InputError(f"These {noun}s look like a mask of 0 and 1, but would be taken as indices. Give booleans.")
    mask = np.zeros(count, bool)
    mask[given.astype(np.intp)] = True
    return mask


def subset(data: Dataset, mask: np.ndarray, keep_categories: bool = True) -> Dataset:
    """The rows under a boolean mask. Those that stay in their file still do.

    Without `keep_categories`, a category that none of them has is no feature, as in a file of only these rows.
    """
    if mask.all():
        return data
    rows = np.flatnonzero(mask)
    sources: dict[int, _SomeRows] = {}

    def part(column: Column) -> Column:
        cells = column.cells
        if isinstance(cells, LazyColumn):
            source = sources.setdefault(id(cells.source), _SomeRows(cells.source, rows))
            return replace(column, cells=LazyColumn(source, cells.index))
        column = column.take(rows)
        if isinstance(column.cells, Categories) and column.role == "feature" and not keep_categories:
            held, codes = np.unique(np.append(column.cells.codes, np.int32(-1)), return_inverse=True)
            return replace(column, cells=Categories((codes[:-1] - 1).astype(np.int32), column.cells.names[held[1:]]))
        return column

    return data.with_columns([part(column) for column in data.columns])


def some_rows(values: np.ndarray | LazyMatrix, rows: np.ndarray) -> np.ndarray | LazyMatrix:
    """The rows at rising indices. Those of a lazy matrix stay in their file."""
    if len(rows) == len(values):
        return values
    if isinstance(values, LazyMatrix):
        return LazyMatrix(_SomeRows(values.source, rows), values.columns)
    return values[rows]


@dataclass(frozen=True, eq=False)
class _SomeRows:
    whole: RowSource
    rows: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.whole.shape[1]

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.whole.read(self.rows[rows])
