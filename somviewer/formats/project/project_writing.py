"""Writing .som.h5 files. docs/project-file.md describes the layout."""

import io
import json
import math
import os
import secrets
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyColumn, RowSource
from somviewer.core.errors import InputError
from somviewer.core.fields.anomalies import without_anomalies
from somviewer.core.maps.map import Map
from somviewer.core.maps.mesh import Mesh
from somviewer.core.progress import stage
from somviewer.core.selection.candidates import MapSelection
from somviewer.formats.arrays.hdf5 import FORMAT_NAME
from somviewer.formats.arrays.stored import StoredRows, lazy_matrix, release
from somviewer.formats.atomic import locked, replacing
from somviewer.formats.files import slabs
from somviewer.formats.project import project_reading
from somviewer.formats.project.contents import Project
from somviewer.formats.project.stored_records import record_of, setting_record

_CHUNK_BYTES = 2**16


class _PatientFile(io.FileIO):
    """A file that keeps a failure to itself until `check`. HDF5 may crash on closing after a failed write."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and not self.failure:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.failure = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return size or 0

    def check(self) -> None:
        if self.failure:
            raise self.failure


class _Writer:
    def __init__(self, file: h5py.File, raw: _PatientFile) -> None:
        self.file, self.raw = file, raw
        self.copied: dict[int, str] = {}
        self.shared: dict[int, tuple[np.ndarray, h5py.Dataset]] = {}

    def project(self, project: Project) -> None:
        self.file.attrs.update({"format": np.bytes_(FORMAT_NAME), "version": project_reading.VERSION})
        counts = {"datasets": len(project.datasets), "maps": len(project.maps)}
        active = {"active_data": project.active_data, "active_map": project.active_map}
        _set_info(self.file, counts | active | {"view": project.view})
        sizes = [math.prod(data.values.shape) for data in project.datasets] + [m.codebook.size for m in project.maps]
        marks = np.cumsum([0, *sizes]) / max(1, sum(sizes))
        for index, data in enumerate(project.datasets):
            with stage(*marks[index : index + 2]):
                self.dataset(self.file.create_group(f"data/{index}"), data)
            if logbook := project.logbooks.get(data.name):
                group = self.file.create_group(f"data/{index}/logbook")
                _set_info(group, record_of(logbook, partial(self.store, group, "arrays")))
            if search := project.searches.get(data.name):
                with stage(*marks[[index + 1] * 2]):
                    self.search(self.file.create_group(f"data/{index}/search"), search)
        for index, som in enumerate(project.maps):
            with stage(*marks[[len(project.datasets) + index] * 2]):
                self.map(self.file.create_group(f"maps/{index}"), som)

    def dataset(self, group: h5py.Group, data: Dataset) -> None:
        store = partial(self.store, group, "arrays")
        settings, data = (
            {key: setting_record(own, store) for key, own in data.settings.items()},
            without_anomalies(data),
        )
        fields = {field: place for place, field in enumerate(dict.fromkeys(c.field for c in data.columns if c.field))}
        source = None if isinstance(data.values, np.ndarray) else data.values.source
        with stage(0, 0.9):
            key = self.source(source) if source else self.matrix(data.values)
        group["values"] = self.file[key]
        place, entries = {name: index for index, name in enumerate(data.names)}, []
        for number, column in enumerate(data.columns):
            entry = {key: getattr(column, key) for key in ("name", "kind", "role", "reason", "unit", "weight")}
            entry |= {
                k: own for k in ("formula", "former_name", "predict_as", "is_boolean") if (own := getattr(column, k))
            }
            entry |= {} if column.transform == "auto" else {"transform": column.transform}
            entry |= {"field": fields[column.field], "pixel": column.pixel} if column.field else {}
            if isinstance(column.cells, LazyColumn) and column.cells.source is source:
                entry["index"] = column.cells.index
            elif source is None and column.role == "feature" and column.kind == "number":
                entry["index"] = place[column.name]
            else:
                with stage(*(0.9 + 0.1 * np.array([number, number + 1]) / len(data.columns))):
                    entry |= self.column(group, f"columns/{number}", column)
            if column.pixel_grid:
                entry["pixel_grid"] = asdict(column.pixel_grid)
            if column.missing_codes:
                entry["missing_codes"] = column.missing_codes
            if column.original is not None:
                self.column(group, f"originals/{number}", Column(column.name, column.original))
            entries.append(entry)
        about = {"name": data.name, "notes": data.notes, "features": data.names, "lazy": source is not None}
        about["fields"] = record_of(list(fields), store)
        _set_info(group, about | {"matrix": key, "columns": entries, "settings": settings})

    def source(self, source: RowSource) -> str:
        """Copy a matrix that is not in memory, whole and once. One from a project keeps its name, so that whatever
        reads from that project finds it again in the file that replaces it."""
        if id(source) not in self.copied:
            name = source.name if isinstance(source, StoredRows) and source.name.startswith("matrices/") else None
            self.copied[id(source)] = name if name and name in self.file else self.matrix(lazy_matrix(source), name)
        return self.copied[id(source)]

    def matrix(self, values: Any, name: str | None = None) -> str:
        name = name or f"matrices/{secrets.token_hex(8)}"
        self.array(self.file, name, values)
        return name

    def column(self, group: h5py.Group, name: str, column: Column) -> dict[str, str]:
        if isinstance(column.cells, Categories):
            texts = column.cells.names
            pieces, lengths = [], [np.zeros(1, np.int64)]
            for part in slabs(len(texts), cells=2**14):
                encoded = [text.encode(errors="surrogatepass") for text in texts[part]]
                pieces.append(np.frombuffer(b"".join(encoded), np.uint8))
                lengths.append(np.fromiter(map(len, encoded), np.int64))
            self.array(group, f"{name}/codes", column.cells.codes)
            self.array(group, f"{name}/text", np.concatenate(pieces or [np.zeros(0, np.uint8)]))
            self.array(group, f"{name}/offsets", np.concatenate(lengths).cumsum())
            return {}
        cells = column.array()
        if column.kind == "date":
            self.array(group, name, cells.astype(cells.dtype.newbyteorder("="), copy=False).view(np.int64))
            return {"dtype": cells.dtype.name}
        self.array(group, name, cells)
        return {}

    def map(self, group: h5py.Group, som: Map) -> None:
        steps = [step for steps in som.scaling.steps for step in steps]
        self.array(group, "codebook", som.codebook)
        self.array(group, "mask", som.mask)
        self.array(group, "scaling", np.concatenate([np.zeros(0), *(step.params for step in steps)]))
        if isinstance(som.graph, Mesh):
            self.array(group, "positions", som.graph.positions)
            self.array(group, "simplices", som.graph.simplices)
        about = {key: getattr(som, key) for key in ("name", "names", "partial", "limit")}
        about["data_hash"] = " ".join(som.training.data_hashes)
        about["grid"] = som.grid and asdict(som.grid)
        about["scaling"] = [[[step.method, len(step.params)] for step in steps] for steps in som.scaling.steps]
        about["reasons"] = {place: step.reason for place, step in enumerate(steps) if step.reason}
        about["labels"] = {unit: labels for unit, labels in enumerate(som.labels) if labels}
        store = partial(self.store, group, "arrays")
        about["settings"] = {
            k: setting_record(v, partial(self.store, group, "settings")) for k, v in som.settings.items()
        }
        about["recipe"] = record_of(som.recipe, store, without=("scaling", "mask"))
        about["training"] = record_of(som.training, store, without=("settings", "data_hashes", "partial"))
        about["targets"] = record_of(list(som.targets.values()), store)
        _set_info(group, about | {key: record_of(getattr(som, key), store) for key in project_reading.RECORDS})

    def search(self, group: h5py.Group, search: MapSelection) -> None:
        store = partial(self.store, group, "arrays")
        for index, candidate in enumerate(search.trained):
            self.map(group.create_group(f"maps/{index}"), candidate.map)
        lists = {"candidates": search.candidates, "sizes": search.sizes}
        records = {key: [record_of(each, store, without=("map",)) for each in own] for key, own in lists.items()}
        _set_info(group, record_of(search, store, without=tuple(lists)) | records)

    def store(self, group: h5py.Group, folder: str, values: np.ndarray) -> str:
        """Store an array under a new name. One that several maps share, such as row weights, is stored once."""
        name = f"{folder}/{len(group.get(folder, ()))}"
        if id(values) in self.shared:
            group[name] = self.shared[id(values)][1]
        else:
            self.array(group, name, values)
            self.shared[id(values)] = values, group[name]
        return name

    def array(self, group: h5py.Group, name: str, values: Any) -> None:
        """Store an array or a LazyMatrix in chunks with checksums."""
        shape, dtype = values.shape, values[:0].dtype
        if not (width := math.prod(shape[1:])) or not shape[0]:
            group.create_dataset(name, shape, dtype)
            return
        height = min(shape[0], max(1, _CHUNK_BYTES // (width * dtype.itemsize)))
        stored = group.create_dataset(name, shape, dtype, chunks=(height, *shape[1:]), fletcher32=True)
        for rows in slabs(shape[0], width, 32 * height * width):
            stored[rows] = values[rows]
            self.raw.check()


def _set_info(group: h5py.Group, info: Mapping[str, Any]) -> None:
    group.attrs["info"] = np.bytes_(json.dumps(info, default=_plain).encode())


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise InputError(f"A project cannot hold a {type(value).__name__}. Keep its view state to plain JSON values.")


def write(project: Project, path: Path) -> None:
    with locked(path), replacing(path) as scratch:
        # From version 1.10 on, HDF5 has checksums on its own structures.
        with _PatientFile(scratch, "r+") as raw:
            with h5py.File(raw, "w", libver=("v110", "v110")) as file:
                _Writer(file, raw).project(project)
            raw.check()
        if os.name == "nt":
            release(path)
