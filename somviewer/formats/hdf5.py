"""HDF5 files: opening one safely, and reading the arrays of one that another program wrote."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import h5py

from somviewer.core.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.map import Map
from somviewer.core.progress import report
from somviewer.formats.arrays import read_arrays
from somviewer.formats.files import PROJECT_SUFFIX, parsing, stem_of
from somviewer.formats.project import Project
from somviewer.formats.stored import StoredRows

FORMAT_NAME = b"somviewer"


@contextmanager
def open_hdf5(path: Path, kind: str) -> Iterator[h5py.File]:
    """Open a file for reading, and refuse it unless all that it holds is inside it."""
    # Through a Python file, HDF5 takes no lock that would shut other programs out, and frees the GIL while it waits.
    with parsing(path, kind), path.open("rb") as raw, h5py.File(raw, "r") as file:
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
            raise InputError(f"{path.name} is a somviewer project. End its name with {PROJECT_SUFFIX} to open it.")
        if any("pandas_type" in item.attrs for item in file.values()):
            raise InputError("The file is in pandas's own HDF5 layout. Save the data frame as Parquet or CSV.")
        names: list[str] = []
        file.visit(names.append)
        arrays = {name: item for name in names if isinstance(item := file[name], h5py.Dataset)}
        return read_arrays(arrays, stem_of(path), want, lambda name: StoredRows(open_dataset, path, name), **options)


def is_project(file: h5py.File) -> bool:
    return "format" in file.attrs and isinstance(name := file.attrs["format"], bytes) and name == FORMAT_NAME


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
