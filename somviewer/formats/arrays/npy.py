"""NumPy's .npy and .npz files. Nothing in them is ever unpickled."""

import io
import math
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy_format

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.formats.arrays.bare_arrays import read_arrays
from somviewer.formats.arrays.stored import StoredRows
from somviewer.formats.atomic import replacing
from somviewer.formats.files import parsing, slabs, stem_of
from somviewer.formats.project.contents import Project


class _Array:
    """The array in an open .npy file, by slices of rows. Plain reads keep it out of the process's own memory."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        major, _ = npy_format.read_magic(file)
        read_header = npy_format.read_array_header_1_0 if major == 1 else npy_format.read_array_header_2_0
        self.shape, self._by_columns, self.dtype = read_header(file, max_header_size=2**20)
        if major == 3 and self.dtype.names:
            self.dtype.names = tuple(name.encode("latin-1").decode() for name in self.dtype.names)
        self._file, self._start = file, file.tell()
        needed = math.prod(self.shape) * self.dtype.itemsize
        if min(self.shape, default=0) < 0 or (needed > size - self._start and not self.dtype.hasobject):
            raise ValueError(f"its header promises {needed:,} bytes of values, and it has {size - self._start:,}")
        # Each slab of an array that is stored by columns takes a pass over all of them, which an archive makes slow.
        self.chunks = (self.shape[0] if isinstance(file, zipfile.ZipExtFile) else 2**14,) if self._by_columns else None

    def __getitem__(self, rows: slice) -> np.ndarray:
        start, stop, _ = rows.indices(self.shape[0])
        count, width = stop - start, math.prod(self.shape[1:])
        if not self._by_columns:
            return self._values(start * width, count * width).reshape(count, *self.shape[1:])
        columns = [self._values(column * self.shape[0] + start, count) for column in range(width)]
        return np.array(columns).reshape(*self.shape[:0:-1], count).T

    def _values(self, first: int, count: int) -> np.ndarray:
        raw = np.empty(count * self.dtype.itemsize, np.uint8)
        self._file.seek(self._start + first * self.dtype.itemsize)
        for start in range(0, len(raw), 2**22):
            part = raw[start : start + 2**22]
            if self._file.readinto(part) != len(part):  # type: ignore[attr-defined]
                raise ValueError("its values end early")
        return raw.view(self.dtype)


def open_array(file: IO[bytes], name: str = "", resources: ExitStack | None = None) -> _Array:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return _Array(file, size)


def read_npy(path: Path, *, want: str | None, **options: Any) -> Dataset | Map | Project:
    with parsing(path, "a .npy file"), path.open("rb") as file:
        arrays = _without_objects({"": open_array(file)})
        return read_arrays(arrays, stem_of(path), want, lambda _: StoredRows(open_array, path), **options)


def read_npz(path: Path, *, want: str | None, **options: Any) -> Dataset | Map | Project:
    with parsing(path, "a .npz file"), zipfile.ZipFile(path) as archive, ExitStack() as members:
        arrays = {
            entry.filename.removesuffix(".npy"): _Array(members.enter_context(archive.open(entry)), entry.file_size)
            for entry in archive.infolist()
            if entry.filename.endswith(".npy")
        }
        return read_arrays(_without_objects(arrays), stem_of(path), want, **options)


def _without_objects(arrays: dict[str, _Array]) -> dict[str, _Array]:
    plain = {name: array for name, array in arrays.items() if not array.dtype.hasobject}
    if arrays and not plain:
        raise InputError("The array holds Python objects, which are not safe to load. Save it with .astype(float).")
    return plain


def write_npy(data: Dataset, path: Path) -> None:
    """The feature matrix alone."""
    header = {"descr": data.values[:1].dtype.str, "fortran_order": False, "shape": data.values.shape}
    with replacing(path) as scratch, scratch.open("wb") as file:
        npy_format.write_array_header_1_0(file, header)
        for rows in slabs(*data.values.shape):
            file.write(np.ascontiguousarray(data.values[rows]).data)
