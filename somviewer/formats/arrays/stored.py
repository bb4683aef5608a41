"""Matrices that are read from their file a few rows at a time."""

import math
import os
import threading
import weakref
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from somviewer.core.data.lazy import LazyMatrix, RowSource
from somviewer.core.errors import InputError
from somviewer.formats.files import naming, parsing, slabs

# Gives the stored array of that name in an open file. The array needs `shape`, `dtype` and slices of rows.
Opener = Callable[[BinaryIO, str, ExitStack], Any]

# One more read costs about as much as copying this many bytes.
_SEEK_BYTES = 2**15
_sources: "weakref.WeakSet[StoredRows]" = weakref.WeakSet()


class StoredRows:
    """A `RowSource` on the array `name` in a file, for any number of threads.

    The file stays open, so the rows remain readable when a save replaces it. A pickled copy opens the path afresh,
    and makes sure that it finds the same matrix there.
    """

    def __init__(self, opener: Opener, path: Path, name: str = "", identity: tuple[int, ...] | None = None) -> None:
        self.opener, self.path, self.name = opener, path.resolve(), name
        self._lock, self._resources = threading.Lock(), ExitStack()
        self._array: Any = None
        weakref.finalize(self, self._resources.close)
        _sources.add(self)
        self._identity = identity or self._open()
        self.shape = (self._identity[0], self._identity[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredRows, (self.opener, self.path, self.name, self._identity)

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        if isinstance(rows, slice) and rows.step in (None, 1):
            start, stop, _ = rows.indices(self.shape[0])
            return self._range(start, max(start, stop))
        indices = np.arange(*rows.indices(self.shape[0])) if isinstance(rows, slice) else rows.ravel()
        if not len(indices):
            return self._range(0, 0)
        if not -self.shape[0] <= indices.min() <= indices.max() < self.shape[0]:
            raise IndexError(f"{self.path.name} has {self.shape[0]:,} rows")
        indices = indices.astype(np.int64) % self.shape[0]
        # Rows near each other are read as one range of bounded size.
        steps, pieces = np.diff(indices), np.diff(indices // max(1, 2**19 // self.shape[1]))
        borders = np.flatnonzero((steps < 0) | (steps * self.shape[1] * 8 > _SEEK_BYTES) | (pieces != 0)) + 1
        runs = np.split(indices, borders)
        return np.concatenate([self._range(int(run[0]), int(run[-1]) + 1)[run - run[0]] for run in runs])

    def close(self) -> None:
        """Let go of the file until the next read."""
        with self._lock:
            self._array = None
            self._resources.close()

    def _range(self, start: int, stop: int) -> np.ndarray:
        with naming(self.path), parsing(self.path, "as it was when it was opened"), self._lock:
            if self._array is None and self._open() != self._identity:
                self._stamp = (-1, -1)
            if self._stamp != _stamp(self._file):
                raise InputError(f"{self.path.name} has changed since it was opened. Open it again.")
            block = self._array[start:stop]
        return as_floats(block).reshape(-1, self.shape[1])

    def _open(self) -> tuple[int, ...]:
        """Open the file, and give the matrix's shape and a checksum of some of its rows."""
        self._resources.close()
        self._array = None
        self._file = self._resources.enter_context(self.path.open("rb", buffering=0))
        self._stamp = _stamp(self._file)
        array = self.opener(self._file, self.name, self._resources)
        rows, columns = array.shape[0], math.prod(array.shape[1:])
        sample = b"".join(array[row : row + 1].tobytes() for row in (0, rows // 3, rows // 2, rows - 1))
        self._array = array
        return rows, columns, zlib.crc32(sample)


def release(path: Path) -> None:
    """Close what reads from `path`, for systems on which an open file cannot be replaced."""
    for source in list(_sources):
        if source.path == path.resolve():
            source.close()


def lazy_matrix(source: RowSource) -> LazyMatrix:
    return LazyMatrix(source, tuple(range(source.shape[1])))


def float_type(dtype: np.dtype) -> np.dtype:
    """What stored numbers become: float32 stays, and all else is float64."""
    return np.dtype(np.float32 if dtype.kind == "f" and dtype.itemsize <= 4 else float)


def as_floats(block: np.ndarray) -> np.ndarray:
    # Converting a signalling NaN or an overflowing long double would warn.
    with np.errstate(invalid="ignore", over="ignore"):
        return np.ascontiguousarray(block, float_type(block.dtype))


def load(array: Any, dtype: Any = None) -> np.ndarray:
    """A whole stored array in memory, read in slabs."""
    whole = np.empty(array.shape, dtype or array.dtype)
    # A compressed chunk is unpacked whole, so slabs should not cut through it.
    height, width = (getattr(array, "chunks", None) or (1,))[0], max(1, whole[:1].size)
    for rows in slabs(len(whole), width, max(1, 2**19 // width // height) * height * width):
        with np.errstate(invalid="ignore", over="ignore"):
            whole[rows] = array[rows]
    return whole


def _stamp(file: BinaryIO) -> tuple[int, int]:
    status = os.fstat(file.fileno())
    return status.st_size, status.st_mtime_ns
