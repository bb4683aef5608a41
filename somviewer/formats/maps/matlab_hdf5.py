"""MATLAB's version 7.3 files, which are HDF5, as the plain values that `matlab` describes."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np

from somviewer.core.limits import require_cells
from somviewer.formats.arrays.hdf5 import open_hdf5
from somviewer.formats.arrays.stored import load
from somviewer.formats.files import slabs
from somviewer.formats.maps.matlab import Opaque, as_text

_NUMBERS = {"double", "single", "logical", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}


def read_variables(path: Path, kind: str) -> dict[str, Any]:
    with open_hdf5(path, kind) as file:
        known: dict[Any, Any] = {}
        return {name: _value(item, known) for name, item in file.items() if not name.startswith("#")}


def _value(item: Any, known: dict[Any, Any]) -> Any:
    """Each object is converted once, however many references lead to it, and one that contains itself gives None."""
    if (address := h5py.h5o.get_info(item.id).addr) not in known:
        known[address] = None
        known[address] = _convert(item, known)
    return known[address]


def _convert(item: Any, known: dict[Any, Any]) -> Any:
    kind = item.attrs.get("MATLAB_class", b"")
    kind = kind.decode() if isinstance(kind, bytes) else kind
    if item.attrs.get("MATLAB_object_decode") == 3:
        return Opaque(str(kind))
    if isinstance(item, h5py.Group):
        if kind not in ("struct", "network"):
            return None
        fields = {name: _value(field, known) for name, field in item.items()}
        if not fields or any("MATLAB_class" in field.attrs for field in item.values()):
            return fields
        records = [
            dict(zip(fields, row, strict=True)) for row in zip(*(f.ravel("F") for f in fields.values()), strict=True)
        ]
        return records[0] if len(records) == 1 else records
    if item.attrs.get("MATLAB_empty"):
        return "" if kind == "char" else np.empty((0, 0))
    if not item.shape:
        return None
    require_cells("A variable", item.size, 1, cell_bytes=item.dtype.itemsize)
    if h5py.check_ref_dtype(item.dtype) is h5py.Reference:
        file, references, cells = item.file, item[()].ravel(), np.empty(item.size, object)
        for part in slabs(item.size, cells=256):
            for index in range(part.start, part.stop):
                cells[index] = _value(file[references[index]], known)
        return cells.reshape(item.shape).T
    if item.dtype.kind not in "biuf":
        return None
    if kind == "char":
        return as_text(item[()].T)
    return load(item).T if kind in _NUMBERS else None
