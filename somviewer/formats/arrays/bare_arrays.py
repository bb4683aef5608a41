"""Bare arrays from NumPy, HDF5 and MATLAB files: a matrix is data, and a 3-D array is what the user says."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix, RowSource
from somviewer.core.data.roles import suggest_roles
from somviewer.core.errors import ChoiceNeeded, InputError, require_one_of
from somviewer.core.fields.row_shapes import picture_field
from somviewer.core.limits import is_large, require_cells
from somviewer.core.maps.grid import LATTICES, SHAPES, Grid
from somviewer.core.maps.map import Map
from somviewer.core.wording import listed
from somviewer.formats.arrays.stored import float_type, lazy_matrix, load
from somviewer.formats.files import choose, slabs
from somviewer.formats.geo.image_stacks import stack_of
from somviewer.formats.geo.rasters.band_arrays import read_bands
from somviewer.formats.project.contents import LAYOUTS, Project
from somviewer.formats.tables.parsing.raw_column import ranked_texts

# What a 3-D array may be: rows x cols x features, pictures x height x width, or rows x columns x bands.
HOLDINGS = ("map", "pictures", "pixels")
_GRID_CHOICES = {"lattice": LATTICES[::-1], "shape": SHAPES, "layout": LAYOUTS}
_NAME_LISTS = ("names", "columns", "column_names", "feature_names", "features", "comp_names")


def read_arrays(
    arrays: Mapping[str, Any],
    stem: str,
    want: str | None,
    source: Callable[[str], RowSource] | None = None,
    *,
    dataset: str | None = None,
    lazy: bool | None = None,
    holds: str | None = None,
    **grid: str,
) -> Dataset | Map | Project:
    """The data or the map among a file's arrays, which need only `shape`, `dtype` and slices of rows.

    `source` gives an array as a `RowSource`, where the format allows reading it in pieces.
    """
    kinds = {name: kind for name, array in arrays.items() if (kind := _kind(array))}
    # A matrix of a 3-D array's rows x columns goes with that, as the classes of a scene do.
    planes = {arrays[name].shape[:2] for name, kind in kinds.items() if kind == "cube" and dataset is None}
    kinds = {name: kind for name, kind in kinds.items() if kind != "table" or arrays[name].shape not in planes}
    require_one_of("content of a 3-D array", holds, (*HOLDINGS, None))
    every = ["table", "cube", "colours"]
    wanted = every[1:] if holds else {"data": ["table"], "map": ["cube"], None: every}[want]
    tiers = (wanted, every, ["vector"]) if dataset is None else ([*every, "vector"],)
    names = next(filter(None, ([name for name in kinds if kinds[name] in tier] for tier in tiers)), [])
    if not names and len(arrays) == 1:
        [only] = arrays.values()
        raise InputError(
            f"The array has the shape {only.shape} and the type {only.dtype}. Save real numbers as rows x features "
            "for data, as pictures x height x width, or as rows x cols x features for a map."
        )
    name = choose(names, dataset, "arrays of numbers")
    if (kinds[name], holds) != ("table", "pixels"):
        holds = _holding(arrays[name].shape, want, holds, bool(grid)) if kinds[name] == "cube" else None
    if want and (want == "map") != (holds == "map"):
        raise InputError(
            f"The array has the shape {arrays[name].shape}, but data is rows x features and a map is rows x cols x "
            f"features. Reshape it, or open it as {'data' if want == 'map' else 'a map'}."
        )
    found: Dataset | Map
    if holds == "map":
        found = _as_map(arrays[name], **grid)
    elif holds == "pixels":
        found = read_bands(name, arrays)
    elif holds == "pictures" or kinds[name] == "colours":
        field = picture_field(arrays[name].shape[1:3] + tuple(size for size in arrays[name].shape[3:] if size > 1))
        found = stack_of(_matrix(name, arrays, source, lazy), field, _companions(name, arrays)[1])
    else:
        found = as_data(name, arrays, source, lazy)
    if len(kinds) == 1 or (dataset is None and len(names) == 1):
        return found
    if isinstance(found, Map):
        return Project(maps=(found.replace(name=f"{stem} {name}"),))
    found.name = f"{stem} {name}"
    return Project(datasets=(found,))


def mirrored(codebook: np.ndarray) -> np.ndarray:
    """A rows x cols x features hex map whose even rows sat to the right, turned so that its odd rows do."""
    return codebook[:, ::-1]


def _kind(array: Any) -> str | None:
    if not array.shape or not all(array.shape):
        return None
    if array.dtype.names:
        return "table" if len(array.shape) == 1 else None
    if array.dtype.kind not in "biuf":
        return None
    if len(array.shape) == 2 and 1 in array.shape:
        return "vector"
    if array.shape[3:] in ((1,), (3,)):
        return "colours"
    return {1: "vector", 2: "table", 3: "cube"}.get(len(array.shape))


def _holding(shape: tuple[int, ...], want: str | None, holds: str | None, has_grid: bool) -> str:
    """What a 3-D array is. To ask for a map, or to give a lattice, says so too."""
    if holds or want == "map" or (has_grid and not want):
        return holds or "map"
    # The first is the one that a dialog offers. Pictures are mostly square, and few maps have 10,000 units.
    likely = "pictures" if shape[1] == shape[2] != shape[0] else "pixels" if shape[0] * shape[1] > 10_000 else "map"
    holdings = tuple(sorted(HOLDINGS[bool(want) :], key=lambda each: each != likely))
    choices = {"holds": holdings} if want else {"holds": holdings, **_GRID_CHOICES}
    raise ChoiceNeeded(
        f"The array has the shape {shape}, and does not record what it is. Give the option holds as one of "
        f"{listed(choices['holds'])}{', or open it as a map' * bool(want)}.",
        choices,
    )


def _as_map(array: Any, **given: str) -> Map:
    if not given:
        raise ChoiceNeeded(
            "A bare array does not record the map's lattice, its shape, or whether it is rows x cols or MiniSom's "
            "cols x rows. Give the options lattice, shape and layout; those left out are rect, sheet and rows.",
            _GRID_CHOICES,
        )
    minisom = given.get("layout") == "minisom"
    rows, cols = array.shape[1::-1] if minisom else array.shape[:2]
    grid = Grid(rows, cols, given.get("lattice", "rect"), given.get("shape", "sheet"))
    require_cells("The map", grid.units, array.shape[2])
    codebook = load(array, float).swapaxes(0, 1) if minisom else load(array, float)
    # MiniSom moves the last row and every second one before it to the left.
    som = Map(grid, mirrored(codebook) if minisom and grid.lattice == "hex" and rows % 2 == 0 else codebook)
    return som.with_training(counts_diagonals=minisom)


def as_data(
    name: str, arrays: Mapping[str, Any], source: Callable[[str], RowSource] | None = None, lazy: bool | None = None
) -> Dataset:
    """The matrix, vector or table of records that has this name."""
    array = arrays[name]
    if array.dtype.names:
        return _from_records(array)
    return _without_empty(Dataset(_matrix(name, arrays, source, lazy), *_companions(name, arrays)))


def _matrix(
    name: str, arrays: Mapping[str, Any], source: Callable[[str], RowSource] | None, lazy: bool | None
) -> np.ndarray | LazyMatrix:
    """The array with all but its first axis flattened."""
    array = arrays[name]
    rows, columns, dtype = array.shape[0], math.prod(array.shape[1:]), float_type(array.dtype)
    if source and len(array.shape) > 1 and (is_large(rows * columns * dtype.itemsize) if lazy is None else lazy):
        require_cells("The array", rows, columns, in_memory=False)
        return lazy_matrix(source(name))
    require_cells("The array", rows, columns, cell_bytes=dtype.itemsize)
    return load(array, dtype).reshape(rows, columns)


def _without_empty(data: Dataset) -> Dataset:
    """A column with no value, such as a point on land in a field of sea temperatures, is no feature."""
    empty = np.arange(len(data.names))
    for rows in slabs(*data.values.shape):
        if not len(empty := empty[np.isnan(data.values[rows][:, empty]).all(0)]):
            return data
    names = {data.names[index] for index in empty}
    if len(names) == len(data.names):
        return data
    return Dataset.from_columns(
        [replace(c, role="ignored", reason="empty") if c.name in names else c for c in data.columns]
    )


def _companions(name: str, arrays: Mapping[str, Any]) -> tuple[list[str] | None, dict[str, Any]]:
    """The feature names and the labels that vectors beside a matrix give it."""
    names: list[str] | None = None
    labels: dict[str, Any] = {}
    if _kind(arrays[name]) == "vector":
        return names, labels
    rows, columns = arrays[name].shape[:2]
    for other, array in arrays.items():
        folder, _, own = other.rpartition("/")
        size = math.prod(array.shape or (0,))
        if folder != name.rpartition("/")[0] or size not in (array.shape or ()) or array.dtype.kind not in "biufMSUO":
            continue
        if own.lower() in _NAME_LISTS and size == columns and array.dtype.kind in "SUO":
            names = _texts(load(array).ravel())
        elif size == rows:
            require_cells(f"'{other}'", rows, 1, cell_bytes=array.dtype.itemsize)
            labels[own] = _cells(load(array).ravel())
    return names, labels


def _from_records(array: Any) -> Dataset:
    fields = array.dtype.names
    require_cells("The table", array.shape[0], len(fields), cell_bytes=max(8, array.dtype.itemsize // len(fields)))
    if odd := [name for name in fields if array.dtype[name].kind not in "biufMSUO"]:
        raise InputError(f"The field '{odd[0]}' does not hold one number, date or text per row. Save a flat table.")
    records = load(array)
    return Dataset.from_columns(suggest_roles([Column.of(name, _cells(records[name])) for name in fields]))


def _texts(vector: np.ndarray) -> list[str]:
    return [cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell) for cell in vector]


def _cells(vector: np.ndarray) -> np.ndarray | Categories:
    if vector.dtype.kind in "SUO":
        return ranked_texts(_texts(vector))
    return load(vector, float_type(vector.dtype)) if vector.dtype.kind == "f" else vector
