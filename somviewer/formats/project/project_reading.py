"""Reading .som.h5 files. docs/project-file.md describes the layout."""

import json
import math
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from somviewer.core.data.columns import ROLES, Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyColumn
from somviewer.core.data.recipe import Recipe, named_features
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.fields.field import Field
from somviewer.core.limits import is_large, require_cells
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.mesh import Mesh
from somviewer.core.maps.records import Limits, Training
from somviewer.core.maps.unit_groups import Regions, Segments
from somviewer.core.monitoring.logbook import Logbook
from somviewer.core.places.pixel_grid import PixelGrid
from somviewer.core.prediction.target import Target
from somviewer.core.progress import stage
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.settings import TRANSFORMS, CommonSettings, settings_from
from somviewer.formats.arrays.hdf5 import is_project, open_dataset, open_hdf5
from somviewer.formats.arrays.stored import StoredRows, load
from somviewer.formats.files import slabs
from somviewer.formats.project.contents import Project
from somviewer.formats.project.stored_records import from_record, setting_from
from somviewer.formats.project.version_1 import migrated

VERSION = 2
# The parts of a map that it may lack, by their key in the file and their field in `Map`.
RECORDS: dict[str, Any] = {"segments": Segments, "regions": Regions, "limits": Limits}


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

        def read_datasets() -> tuple[Dataset, ...]:
            datasets, count = [], info["datasets"]
            for index in range(count):
                with stage(index / count, (index + 1) / count):
                    datasets.append(_dataset(file[f"data/{index}"], path, lazy))
            return tuple(datasets)

        datasets = () if want == "map" and maps else read_datasets()
        groups = [(data.name, file[f"data/{index}"]) for index, data in enumerate(datasets) if want is None]
        searches = {name: _search(group["search"]) for name, group in groups if "search" in group}
        logbooks = {name: _logbook(group["logbook"]) for name, group in groups if "logbook" in group}
        active = _index(info["active_data"], len(datasets)), _index(info["active_map"], len(maps))
        project = Project(datasets, maps, *active, dict(info["view"]), searches, logbooks)
        return migrated(project, read_datasets) if version == 1 else project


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
    columns, fields = [], [from_record(Field, each, partial(_array, group)) for each in info.get("fields", ())]
    for number, entry in enumerate(info["columns"]):
        require_one_of("role", entry["role"], ROLES)
        require_one_of("transform", entry.get("transform", "auto"), TRANSFORMS)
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
        about = entry["role"], str(entry["reason"]), str(entry["unit"]), float(entry.get("weight", 1))
        codes, original = tuple(map(float, entry.get("missing_codes", ()))), None
        if codes and f"originals/{number}" in group and not isinstance(cells, LazyColumn):
            original = _cells(group, f"originals/{number}", entry)
        column = Column(entry["name"], cells, *about, missing_codes=codes, original=original)
        more: dict[str, Any] = {
            key: str(entry[key]) for key in ("formula", "former_name", "predict_as", "transform") if key in entry
        }
        more |= {"is_boolean": True} if entry.get("is_boolean") else {}
        more |= {"field": fields[entry["field"]], "pixel": int(entry["pixel"])} if "field" in entry else {}
        columns.append(replace(column, **more) if more else column)
        if "pixel_grid" in entry:
            grid = from_record(PixelGrid, entry["pixel_grid"], partial(_array, group))
            columns[-1] = replace(columns[-1], pixel_grid=grid)
    places = [entry.get("index") for entry in info["columns"] if entry["role"] == "feature"]
    values = matrix if isinstance(matrix, np.ndarray) and places == list(range(width)) else None
    with stage(0.6, 1):
        data = Dataset.from_columns(columns, name=str(info["name"]), notes=[*map(str, info["notes"])], values=values)
    saved = {key: setting_from(own, partial(_array, group, kinds="b")) for key, own in info.get("settings", {}).items()}
    if not isinstance(chosen := saved.get("rows"), str | None) and chosen.shape != (rows,):
        raise ValueError("the choice of rows does not fit the table")
    return data.with_settings(rows=chosen, row_scaling=CommonSettings.picked_from(saved).checked().row_scaling)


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
    reasons = iter([str(info.get("reasons", {}).get(str(place), "")) for place in range(len(lengths))])
    scaling = Scaling(
        tuple(tuple(Step(method, next(params), next(reasons)) for method, _ in steps) for steps in info["scaling"])
    )
    labels: list[tuple[str, ...]] = [()] * graph.units
    for unit, texts in info["labels"].items():
        labels[int(unit)] = tuple(map(str, texts))
    load = partial(_array, group, kinds="biuf")
    parts: dict[str, Any] = {"scaling": scaling, "mask": _array(group, "mask")}
    if "recipe" in info:
        recipe = from_record(Recipe, info["recipe"], load, **parts)
    else:
        recipe = Recipe(named_features(info["names"]), **parts)
    training = from_record(
        Training,
        info.get("training", {}),
        load,
        settings=settings_from({key: setting_from(value, load) for key, value in info["settings"].items()}),
        data_hashes=tuple(info["data_hash"].split()),
        partial=bool(info["partial"]),
    )
    info.setdefault("limits", None if info["limit"] is None else {"distance": info["limit"]})
    more = {key: from_record(kind, info[key], load) for key, kind in RECORDS.items() if info.get(key) is not None}
    more["targets"] = {each["name"]: from_record(Target, each, load) for each in info.get("targets", ())}
    codebook = _array(group, "codebook")
    return Map(graph, codebook, recipe=recipe, labels=labels, training=training, name=str(info["name"]), **more)


def _logbook(group: h5py.Group) -> Logbook:
    return from_record(Logbook, _info(group), partial(_array, group, kinds="f"))


def _search(group: h5py.Group) -> MapSelection:
    info, load = _info(group), partial(_array, group, kinds="iu")
    records, sizes = info.pop("candidates"), info.pop("sizes", [])
    trained = [
        from_record(Candidate, record, load, map=_map(group[f"maps/{index}"]))
        for index, record in enumerate([*records, *sizes])
    ]
    return from_record(MapSelection, info, load, candidates=trained[: len(records)], sizes=trained[len(records) :])
