"""Matrices that stay where they are stored and are read a few rows at a time."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from somviewer.core.progress import report


class RowSource(Protocol):
    """A stored rows x columns matrix. It pickles as a reference, so that a worker elsewhere reads its own rows."""

    @property
    def shape(self) -> tuple[int, int]: ...

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        """A range of rows, or the rows at rising distinct indices, as float32 or float64."""
        ...


@dataclass(frozen=True, eq=False)
class WithoutCodes:
    """A `RowSource` in which the no-data `codes` of some columns, by their positions, read as NaN."""

    source: RowSource
    codes: dict[int, tuple[float, ...]]

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        block = self.source.read(rows).copy()
        for index, codes in self.codes.items():
            block[self.places(block[:, index], codes), index] = np.nan
        return block

    @staticmethod
    def places(cells: np.ndarray, codes: tuple[float, ...]) -> np.ndarray:
        """Where the cells hold a code, also one that has been stored in single precision."""
        with np.errstate(over="ignore"):
            return np.isin(
                cells, [*codes, *(float(np.float32(code)) for code in codes if code % 1 or abs(code) > 1e18)]
            )


@dataclass(frozen=True, eq=False)
class LazyMatrix:
    """Some columns of a `RowSource`, indexed by row like an array. Column -1 stands for one that is all missing."""

    source: RowSource
    columns: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return self.source.shape[0], len(self.columns)

    def __len__(self) -> int:
        return self.source.shape[0]

    def __getitem__(self, rows: Any) -> np.ndarray:
        if isinstance(rows, slice):
            block = self.source.read(rows)
        else:
            rows = np.asarray(rows)
            indices = np.flatnonzero(rows) if rows.dtype == bool else np.where(rows < 0, rows + len(self), rows)
            distinct, place = np.unique(indices, return_inverse=True)
            block = self.source.read(distinct)[place]
        if self.columns == tuple(range(self.source.shape[1])):
            return block
        return np.where(np.array(self.columns) < 0, np.nan, block[..., self.columns])


@dataclass(frozen=True, eq=False)
class LazyColumn:
    """One column of a `RowSource`. `np.asarray` reads all of it."""

    source: RowSource
    index: int
    dtype = np.dtype(float)

    def __len__(self) -> int:
        return self.source.shape[0]

    def __getitem__(self, rows: Any) -> np.ndarray:
        return LazyMatrix(self.source, (self.index,))[rows][..., 0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        whole = np.empty(len(self), dtype or float)
        size = max(1, 2**22 // self.source.shape[1])
        for start in range(0, len(self), size):
            report(start / len(self))
            whole[start : start + size] = self[start : start + size]
        return whole


def column_of(matrix: np.ndarray | LazyMatrix, index: int) -> np.ndarray | LazyColumn:
    return LazyColumn(matrix.source, matrix.columns[index]) if isinstance(matrix, LazyMatrix) else matrix[:, index]
