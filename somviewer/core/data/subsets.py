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
    if isinstance(rows, str):
        return rows_where(data.columns, rows)
    try:
        given = np.arange(len(data))[rows] if isinstance(rows, slice) else np.asarray(rows)
    except (TypeError, ValueError):
        given = np.empty(())
    if given.ndim != 1 or (given.size and given.dtype.kind not in "biu"):
        raise InputError("The rows must be a condition such as 'year >= 2000', a boolean mask, or whole indices.")
    if given.dtype == bool:
        if len(given) != len(data):
            raise InputError(f"The mask of rows has {len(given):,} entries for {counted(len(data), 'row')}.")
        return given.copy()
    if len(outside := given[(given < -len(data)) | (given >= len(data))]):
        raise InputError(f"{data.name} has no row of index {outside[0]}. Its indices are 0 to {len(data) - 1:,}.")
    if len(given) == len(data) > 2 and given.min() >= 0 and given.max() <= 1:
        raise InputError("These rows look like a mask of 0 and 1, but would be taken as indices. Give booleans.")
    mask = np.zeros(len(data), bool)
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
