"""HDF5 files: opening one safely, and reading the arrays of one that another program wrote."""

import io
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.progress import report
from somviewer.formats.arrays.bare_arrays import read_arrays
from somviewer.formats.arrays.stored import StoredRows
from somviewer.formats.files import PROJECT_SUFFIX, parsing, stem_of
from somviewer.formats.project.contents import Project

FORMAT_NAME = b"somviewer"


class _CheckedFile(io.FileIO):
    """A file that checks each heap of texts as HDF5 reads it. HDF5 never returns from one that has an empty gap."""

    def readinto(self, buffer: Any) -> int:
        start, view = self.tell(), memoryview(buffer).cast("B")
        count = super().readinto(view) or 0
        if view[:5] == b"GCOL\1" and count >= 16:
            at, end = start + 16, start + int.from_bytes(view[8:16], "little")
            while at + 16 <= end:
                self.seek(at)
                index, size = struct.unpack("<H6xQ", self.read(16))
                if not size + index or at + size > end:
                    raise ValueError("a heap of texts is damaged")
                at += 16 + size + -size % 8 if index else size
            self.seek(start + count)
        return count


@contextmanager
def open_hdf5(path: Path, kind: str) -> Iterator[h5py.File]:
    """Open a file for reading, and refuse it unless all that it holds is inside it."""
    # Through a Python file, HDF5 takes no lock that would shut other programs out, and frees the GIL while it waits.
    with parsing(path, kind), _CheckedFile(path) as raw, h5py.File(raw, "r") as file:
        _require_contained(file)
        yield file


def open_dataset(raw: BinaryIO, name: str, resources: ExitStack) -> h5py.Dataset:
    file = resources.enter_context(h5py.File(raw, "r", rdcc_nbytes=2**25))
    _require_contained(file)
    if name not in file:
        raise InputError("The file no longer holds this data. Open the data again.")
    return file[name]


def read(path: Path, *, want: str | None, **options: Any) -> Dataset | Map | Project:
    with open_hdf5(path, "an HDF5 file") as file:
        if is_project(file):
            return _renamed_project(path, want, **options)
        if any("pandas_type" in item.attrs for item in file.values()):
            raise InputError("The file is in pandas's own HDF5 layout. Save the data frame as Parquet or CSV.")
        names: list[str] = []
        file.visit(names.append)
        arrays = {name: item for name in names if isinstance(item := file[name], h5py.Dataset)}
        for array in arrays.values():
            _require_sound_texts(array, path)
        return read_arrays(arrays, stem_of(path), want, lambda name: StoredRows(open_dataset, path, name), **options)


def is_project(file: h5py.File) -> bool:
    return "format" in file.attrs and isinstance(name := file.attrs["format"], bytes) and name == FORMAT_NAME


def _renamed_project(path: Path, want: str | None, lazy: bool | None = None, **options: Any) -> Project:
    """A project whose name no longer ends as it did, as a browser's 'map.som (1).h5'."""
    from somviewer.formats.project import project_reading

    if options:
        raise InputError(f"{path.name} is a somviewer project. End its name with {PROJECT_SUFFIX} to choose within it.")
    return project_reading.read(path, want=want, lazy=lazy)


def _require_sound_texts(array: h5py.Dataset, path: Path) -> None:
    """HDF5 allocates whatever length a text claims before it looks for the text."""
    if h5py.check_vlen_dtype(array.dtype) and (offset := array.id.get_offset()) and array.size:
        size = path.stat().st_size
        if array.size * 16 > size or np.fromfile(path, "<u4", array.size * 4, offset=offset)[::4].max() > size:
            raise ValueError(f"a text in {array.name} is longer than the file")


def _require_contained(file: h5py.File) -> None:
    links: list[tuple[bytes, int]] = []
    file.id.links.visit(lambda name, link: links.append((name, link.type)), info=True)
    for name, kind in links:
        if kind != h5py.h5l.TYPE_HARD:
            _refuse(name.decode(errors="replace"), "a link to another place")
    for done, (name, _) in enumerate(links):
        if done % 1000 == 999:
            report(0)
        if isinstance(item := file[name], h5py.Dataset) and (item.is_virtual or item.external):
            _refuse(item.name, "a virtual dataset" if item.is_virtual else "stored in another file")


def _refuse(name: str, what: str) -> None:
    raise InputError(
        f"'{name}' is {what}, and a file that can draw on other files is not opened. "
        "Copy the values themselves into a new file."
    )
