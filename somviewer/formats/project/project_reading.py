"""Reading .som.h5 files. docs/project-file.md describes the layout."""

import json
import math
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from somviewer.core.data.columns import ROLES, Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyColumn
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.limits import is_large, require_cells
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.mesh import Mesh
from somviewer.core.progress import stage
from somviewer.formats.arrays.hdf5 import is_project, open_dataset, open_hdf5
from somviewer.formats.arrays.stored import StoredRows, load
from somviewer.formats.files import slabs
from somviewer.formats.project.contents import Project

VERSION = 1


def read(path: Path, *, want: str | None = None, lazy: bool | None = None) -> Project:
    """The project. If only a map is wanted, its data stays unread."""
    with open_hdf5(path, "a somviewer project") as file:
        if not is_project(file):
            raise InputError(f"{path.name} is an HDF5 file but not a project. End its name with plain .h5 to open it.")
        if (version := int(file.attrs["version"])) > VERSION:
            raise InputError(
                f"{path.name} has format version {version}, and this somviewer reads up to {VERSION}. Update somviewer."
            )
        info = _info(file)
        with stage(0, 0):
            maps = tuple(_map(file[f"maps/{index}"]) for index in range(info["maps"]))
        datasets, count = [], 0 if want == "map" and maps else info["datasets"]
        for index in range(count):
            with stage(index / count, (index + 1) / count):
                datasets.append(_dataset(file[f"data/{index}"], path, lazy))
        active = _index(info["active_data"], len(datasets)), _index(info["active_map"], len(maps))
        return Project(tuple(datasets), maps, *active, dict(info["view"]))


def _index(value: Any, count: int) -> int:
    return value if isinstance(value, int) and 0 <= value < count else 0


def _info(group: h5py.Group) -> dict[str, Any]:
    return json.loads(group.attrs["info"])


def _stored(group: h5py.Group, name: str, kinds: str, in_memory: bool = True) -> h5py.Dataset:
    """An array that has the right type, and as many bytes in the file as its shape claims."""
    stored = group[name]
    require_cells(f"'{stored.name}'", stored.shape[0], math.prod(stored.shape[1:]), in_memory=False)
    if stored.dtype.kind not in kinds or (stored.id.get_storage_size() < stored.nbytes and not stored.compression):
        raise ValueError(f"{stored.name} lacks its values")
    if in_memory:
        require_cells(f"'{stored.name}'", stored.size, 1, cell_bytes=stored.dtype.itemsize)
    return stored


def _array(group: h5py.Group, name: str, kinds: str = "f") -> np.ndarray:
    return load(_stored(group, name, kinds))


def _dataset(group: h5py.Group, path: Path, lazy: bool | None) -> Dataset:
    info, stored = _info(group), _stored(group, "values", "f", in_memory=False)
    rows, width = stored.shape
    if lazy is None:
        lazy = info["lazy"] or is_large(stored.nbytes)
    # Text that is a feature is expanded in memory, so such a table gains nothing from staying in the file.
    lazy = lazy and all("index" in entry for entry in info["columns"] if entry["role"] == "feature")
    with stage(0, 0.6):
        matrix = StoredRows(open_dataset, path, info["matrix"]) if lazy else _array(group, "values")
    columns = []
    for number, entry in enumerate(info["columns"]):
        require_one_of("role", entry["role"], ROLES)
        cells: np.ndarray | Categories | LazyColumn
        if (index := entry.get("index")) is None:
            with stage(0.6, 0.6):
                cells = _cells(group, f"columns/{number}", entry)
        elif not -1 <= index < width:
            raise ValueError(f"column {number} lies outside the values")
        elif isinstance(matrix, StoredRows):
            cells = LazyColumn(matrix, index)
        else:
            cells = matrix[:, index] if index >= 0 else np.full(rows, np.nan, matrix.dtype)
        if len(cells) != rows:
            raise ValueError(f"column {number} has {len(cells)} of {rows} rows")
        columns.append(Column(entry["name"], cells, entry["role"], str(entry["reason"]), str(entry["unit"])))
    places = [entry.get("index") for entry in info["columns"] if entry["role"] == "feature"]
    values = matrix if isinstance(matrix, np.ndarray) and places == list(range(width)) else None
    with stage(0.6, 1):
        return Dataset.from_columns(columns, name=str(info["name"]), notes=[*map(str, info["notes"])], values=values)


def _cells(group: h5py.Group, name: str, entry: dict[str, Any]) -> np.ndarray | Categories:
    if entry["kind"] == "number":
        return _array(group, name).ravel()
    if entry["kind"] == "date":
        if (dtype := np.dtype(entry["dtype"])).kind != "M":
            raise ValueError(f"{name} holds no dates")
        return _array(group, name, "i").astype(np.int64, copy=False).ravel().view(dtype)
    codes, offsets = _array(group, f"{name}/codes", "i").ravel(), _array(group, f"{name}/offsets", "i")
    text = _array(group, f"{name}/text", "u").data
    names = np.empty(len(offsets) - 1, object)
    if codes.min() < -1 or codes.max() >= len(names) or (np.diff(offsets) < 0).any():
        raise ValueError(f"{name} points outside its texts")
    for part in slabs(len(names), cells=2**14):
        bounds = pairwise(offsets[part.start : part.stop + 1].tolist())
        names[part] = [str(text[start:end], "utf-8", "surrogatepass") for start, end in bounds]
    return Categories(codes, names)


def _map(group: h5py.Group) -> Map:
    info = _info(group)
    graph = Grid(**info["grid"]) if info["grid"] else Mesh(_array(group, "positions"), _array(group, "simplices", "iu"))
    lengths = [length for steps in info["scaling"] for _, length in steps]
    params = iter(np.split(_array(group, "scaling"), np.cumsum(lengths, dtype=int)))
    scaling = Scaling(tuple(tuple(Step(method, next(params)) for method, _ in steps) for steps in info["scaling"]))
    labels: list[tuple[str, ...]] = [()] * graph.units
    for unit, texts in info["labels"].items():
        labels[int(unit)] = tuple(map(str, texts))
    return Map(
        graph,
        _array(group, "codebook"),
        _array(group, "mask"),
        names=info["names"],
        scaling=scaling,
        labels=labels,
        settings={key: _setting(group, value) for key, value in info["settings"].items()},
        data_hash=str(info["data_hash"]),
        partial=bool(info["partial"]),
        limit=None if info["limit"] is None else float(info["limit"]),
        name=str(info["name"]),
    )


def _setting(group: h5py.Group, value: Any) -> Any:
    if isinstance(value, list):
        return [_setting(group, each) for each in value]
    if not isinstance(value, dict):
        return value
    [(kind, content)] = value.items()
    if kind == "array":
        return _array(group, content, "biuf")
    if kind == "tuple":
        return tuple(_setting(group, each) for each in content)
    return {key: _setting(group, each) for key, each in content.items()}
