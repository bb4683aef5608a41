"""Opening NetCDF files, and turning what a variable stores into numbers."""

import math
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.limits import memory
from somviewer.formats.atomic import stamp_of
from somviewer.formats.extras import from_extra
from somviewer.formats.files import naming, parsing
from somviewer.formats.geo.classic_headers import require_whole

# The library is not thread-safe, and may crash on a file that is open twice.
LOCK = threading.RLock()
_MOST_KEPT = 8
_kept: dict[Path, tuple[object, Any]] = {}


def library() -> Any:
    return from_extra("netCDF4", "geo", "NetCDF files")


def netcdf_file(path: Path, mode: str = "r") -> Any:
    """Latin-1 hands the library the path's own bytes, which need not be UTF-8."""
    return library().Dataset(os.fsencode(path).decode("latin-1"), mode, encoding="latin-1")


@contextmanager
def opened(path: Path, keep: bool = False) -> Iterator[Any]:
    """The file, for one thread at a time. With `keep` it stays open, with its unpacked chunks, until `let_go`."""
    path = path.resolve()
    with LOCK, naming(path):
        if path in _kept and _kept[path][0] != stamp_of(path):
            let_go([path])
        keep = keep or path in _kept
        _kept[path] = _kept.pop(path) if path in _kept else (stamp_of(path), _open(path))
        try:
            with parsing(path, "a NetCDF file"):
                yield _kept[path][1]
        finally:
            let_go([*_kept][:-_MOST_KEPT] if keep else [path])


def let_go(paths: Iterable[Path]) -> None:
    with LOCK:
        for path in paths:
            if found := _kept.pop(path.resolve(), None):
                found[1].close()


def _open(path: Path) -> Any:
    # The library would take some paths for addresses, so it gets only the absolute one of a file that has been read.
    library()
    with path.open("rb") as raw, parsing(path, "a NetCDF file"):
        if is_classic := raw.read(3) == b"CDF":
            require_whole(raw)
    if not is_classic:
        from somviewer.formats.arrays.hdf5 import open_hdf5

        with open_hdf5(path, "a NetCDF file"):
            pass
    with parsing(path, "a NetCDF file"):
        file = netcdf_file(path)
        file.set_auto_maskandscale(False)
    return file


def text_of(variable: Any, name: str) -> str:
    """An attribute as one line of text, or ''."""
    return " ".join(str(variable.getncattr(name)).split()) if name in variable.ncattrs() else ""


def _numbers_of(variable: Any, name: str) -> np.ndarray:
    found = np.ravel(variable.getncattr(name) if name in variable.ncattrs() else ())
    if found.dtype.kind in "iuf":
        return found
    try:
        return found.astype(float)
    except ValueError:
        return np.zeros(0)


def is_numeric(variable: Any) -> bool:
    return isinstance(variable.datatype, np.dtype) and variable.datatype.kind in "iuf"


def value_type(variable: Any) -> np.dtype:
    """Single precision, where that holds all that the variable stores."""
    is_short = variable.dtype.itemsize <= (4 if variable.dtype.kind == "f" else 2)
    return np.dtype(np.float32 if is_short else float)


def numbers(variable: Any, index: Any = ...) -> np.ndarray:
    """Part of a variable as float64, unpacked, with NaN for fill values and for those outside its valid range."""
    stored = np.asarray(variable[index])
    fills = [_numbers_of(variable, name) for name in ("_FillValue", "missing_value")]
    if not len(fills[0]) and stored.dtype.itemsize > 1:
        fills[0] = np.array([library().default_fillvals[stored.dtype.str[1:]]])
    # A fill value may be given in another precision than the values.
    with np.errstate(invalid="ignore", over="ignore"):
        is_missing = np.zeros(stored.shape, bool)
        for fill in np.concatenate([own.astype(stored.dtype) if stored.dtype.kind == "f" else own for own in fills]):
            is_missing |= stored == fill
        is_unsigned = stored.dtype.kind == "i" and text_of(variable, "_Unsigned").lower() == "true"
        packed = stored.astype(stored.dtype.str.replace("i", "u")) if is_unsigned else stored
        values = packed.astype(float)
    scale, offset = _numbers_of(variable, "scale_factor"), _numbers_of(variable, "add_offset")
    if len(scale) or len(offset):
        values *= scale[:1].prod()
        values += offset[:1].sum()
    valid = _numbers_of(variable, "valid_range")
    ends = (valid[:1], valid[1:2]) if len(valid) == 2 else [_numbers_of(variable, f"valid_{e}") for e in ("min", "max")]
    for end, is_beyond in zip(ends, (np.less, np.greater), strict=True):
        # The range should be in packed units, but NCEP and others give it unpacked, which shows in its type.
        if len(end) and end.dtype.kind == "f" and stored.dtype.kind != "f":
            is_missing |= is_beyond(values, end[0]) & ~np.isclose(values, end[0], atol=abs(scale[:1].sum()))
        elif len(end):
            is_own_type = stored.dtype.kind == "f" or end.dtype.itemsize == stored.dtype.itemsize
            is_missing |= is_beyond(packed, end.astype(packed.dtype)[0] if is_own_type else end[0])
    values[is_missing] = np.nan
    return values


def cache_chunks(variable: Any, axis: int) -> None:
    """Keep all chunks that one step along an axis touches, or each step would unpack them anew."""
    if isinstance(chunks := variable.chunking(), list):
        counts = [1 if at == axis else -(-size // chunks[at]) for at, size in enumerate(variable.shape)]
        wanted = min(math.prod(counts) * math.prod(chunks) * variable.dtype.itemsize * 2, memory() // 8)
        if variable.get_var_chunk_cache()[0] < wanted:
            variable.set_var_chunk_cache(wanted, 10_007)


def require_unchanged(path: Path, stamp: object) -> None:
    if (stamp_of(path) or ())[:2] != stamp:
        raise InputError(f"{path.name} has changed since it was opened. Open it again.")
