"""Reading .mat files: the SOM Toolbox's map and data structs, or else a bare matrix."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import default_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Training
from somviewer.core.settings import KERNELS, ImportedSettings
from somviewer.formats.arrays.bare_arrays import as_data, read_arrays
from somviewer.formats.arrays.stored import float_type, load
from somviewer.formats.files import choose, slabs, stem_of
from somviewer.formats.maps.matlab import Opaque, variables
from somviewer.formats.maps.number_lines import label_names
from somviewer.formats.maps.selforgmap import is_network, network_map
from somviewer.formats.project.contents import Project
from somviewer.formats.tables.parsing.raw_column import ranked_texts

LATTICES = {"hexa": "hex", "rect": "rect"}
SHAPES = {"sheet": "sheet", "cyl": "cylinder", "toroid": "torus"}
METHODS = {
    "var": "zscore", "range": "range", "log": "log", "logistic": "logistic", "histD": "rank", "histC": "histogram",
}  # fmt: skip
_TYPES = {"map": "som_map", "data": "som_data"}

Struct = Mapping[str, Any]


def read(path: Path, *, want: str | None, dataset: str | None = None, **grid: Any) -> Dataset | Map | Project:
    """Variables that only MATLAB can read are named in a note or, if there is nothing else, in the refusal."""
    with variables(path) as found:
        values = dict(_flattened(found))
        opaque = ", ".join(f"'{name}' ({value.kind})" for name, value in values.items() if isinstance(value, Opaque))
        told = f"Only MATLAB can read {opaque}. There, export a table with writetable(), and texts with cellstr()."
        if opaque and not any(isinstance(value, dict) or _as_array(value) is not None for value in values.values()):
            raise InputError(told)
        try:
            held = _content(values, path, want, dataset, grid)
        except InputError as error:
            error.args = (f"{error} {told}",) if opaque else error.args
            raise
    if isinstance(held, Dataset):
        return held.with_notes([*held.notes, told]) if opaque else held
    if opaque and isinstance(held, Project):
        return replace(held, datasets=tuple(data.with_notes([*data.notes, told]) for data in held.datasets))
    return held


def _with_network(values: Struct, name: str, stem: str, want: str | None, dataset: str | None) -> Project:
    """A network's map, and the matrix beside it that fits. MATLAB's networks take one sample per column."""
    som = network_map(values[name], stem)
    arrays = {key: array for key, value in values.items() if (array := _as_array(value)) is not None}
    fitting = [
        key for key, array in arrays.items() if array.ndim == 2 and len(array) == len(som.names) < array.shape[1]
    ]
    if want == "map" or not fitting or (want is None and len(fitting) > 1 and dataset not in fitting):
        return Project(maps=(som,))
    chosen = choose(fitting, None if dataset == name else dataset, "matrices that fit the network")
    return Project((as_data(chosen, {chosen: arrays[chosen].T}).named(stem),), (som,))


def _content(
    values: Struct, path: Path, want: str | None, dataset: str | None, grid: Struct
) -> Dataset | Map | Project:
    if networks := [name for name, value in values.items() if is_network(value)]:
        name = dataset if dataset in networks else choose(networks, None, "networks")
        return _with_network(values, str(name), stem_of(path), want, dataset)
    structs = {
        kind: {name: value for name, value in values.items() if isinstance(value, dict) and value["type"] == wanted}
        for kind, wanted in _TYPES.items()
    }
    arrays = {name: array for name, value in values.items() if (array := _as_array(value)) is not None}
    offered = [name for kind in ([want] if want else structs) for name in structs[kind]]
    if dataset in arrays or not (offered or (any(structs.values()) and (want == "map" or not arrays))):
        return read_arrays(arrays, stem_of(path), want, dataset=dataset, **grid)
    if offered and (want or dataset is not None):
        offered = [choose(offered, dataset, f"Toolbox {want or 'map or data'} structs")]
    elif not offered:
        offered = [name for each in structs.values() for name in each][:1]
    datasets, maps = [], []
    for name in offered:
        if name in structs["map"]:
            maps.append(_map(values[name], stem_of(path) if len(structs["map"]) == 1 else name, structs["data"]))
        else:
            datasets.append(_data(values[name], stem_of(path) if len(structs["data"]) == 1 else name))
    if maps and not (datasets or want or dataset):
        fitting = [n for n, a in arrays.items() if a.shape[1:] == (len(maps[0].names),) and len(a) > 1]
        if len(fitting) == 1 and arrays[fitting[0]].dtype != object:
            datasets.append(as_data(fitting[0], arrays))
            datasets[0].name = stem_of(path)
    return Project(tuple(datasets), tuple(maps))


def _flattened(values: Struct, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Variables by name. Other structs than the Toolbox's give their fields, and lists of maps their entries."""
    for name, value in values.items():
        if isinstance(value, np.ndarray) and value.size and isinstance(value.flat[0], dict):
            value = list(value.ravel("F"))
        if isinstance(value, list):
            entries = {f"{name}({place})": each for place, each in enumerate(value, 1) if _is_toolbox(each)}
            yield from _flattened(entries, prefix)
        elif not isinstance(value, dict) or _is_toolbox(value) or is_network(value):
            yield prefix + name, value
        elif prefix.count("/") < 2:
            yield from _flattened(value, f"{prefix}{name}/")


def _is_toolbox(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("type"), str) and value["type"].startswith("som_")


def _as_array(value: Any) -> np.ndarray | None:
    """Numbers, or a list of texts."""
    if not isinstance(value, np.ndarray) or not value.size:
        return None
    return value if value.dtype != object or all(isinstance(cell, str) for cell in value.flat) else None


def _texts(cells: Any) -> list[str]:
    """The entries of a cell array, in which an absent text is '' or []."""
    return [cell if isinstance(cell, str) else _number_text(cell) for cell in np.ravel(np.asarray(cells, object), "F")]


def _number_text(cell: Any) -> str:
    return f"{cell.item():.15g}" if isinstance(cell, np.ndarray) and cell.size == 1 and cell.dtype != object else ""


def _label_columns(struct: Struct, rows: int) -> list[list[str]]:
    labels = struct.get("labels")
    if not isinstance(labels, np.ndarray) or not labels.size:
        return []
    if len(labels) != rows:
        raise InputError(f"The struct has labels for {len(labels):,} of its {rows:,} rows. Correct it in MATLAB.")
    return [_texts(column) for column in labels.T]


def _names(struct: Struct) -> list[str] | None:
    """The feature names, unless they are the Toolbox's stand-ins."""
    names = _texts(struct.get("comp_names", ()))
    unnamed = all(name in (f"Variable{place}", f"Var{place}") for place, name in enumerate(names, 1))
    return None if unnamed else names


def _records(value: Any) -> list[Struct]:
    return [value] if isinstance(value, dict) else value if isinstance(value, list) else []


def _scaling(struct: Struct, features: int) -> Scaling:
    entries = np.ravel(struct.get("comp_norm", ()))
    if not len(entries):
        return Scaling.none(features)
    if len(entries) != features:
        raise InputError(
            f"The struct has {len(entries)} normalisations for {features} components. Correct it in MATLAB."
        )
    norms = [[norm for norm in _records(entry) if norm["status"] == "done"] for entry in entries]
    if unknown := [norm["method"] for each in norms for norm in each if norm["method"] not in METHODS]:
        raise InputError(
            f"It uses the normalisation '{unknown[0]}', which only MATLAB can apply. "
            "Undo it there with som_denormalize, and save again."
        )
    return Scaling(tuple(tuple(Step(METHODS[norm["method"]], norm["params"]) for norm in each) for each in norms))


def _map(struct: Struct, name: str, data_structs: Mapping[str, Struct]) -> Map:
    topology = struct["topol"]
    sides = topology["msize"].ravel().tolist()
    if any(side != 1 for side in sides[2:]):
        raise InputError(f"The map's grid has {len(sides)} dimensions. Only maps of one or two can be shown.")
    rows, cols = (int(side) for side in [*sides, 1][:2])
    grid = Grid(rows, cols, LATTICES[topology["lattice"]], SHAPES[topology["shape"]])
    if len(struct["codebook"]) != grid.units:
        raise InputError(f"The codebook has {len(struct['codebook']):,} vectors for {rows} × {cols} units.")
    # The Toolbox numbers units down the columns.
    order = np.arange(grid.units).reshape(cols, rows).T.ravel()
    codebook, columns = load(struct["codebook"], float)[order], _label_columns(struct, grid.units)
    som = Map(
        grid,
        codebook,
        np.ravel(struct["mask"]) if np.size(struct.get("mask", ())) else np.ones(codebook.shape[1]),
        names=_names(struct) or default_names(codebook.shape[1]),
        scaling=_scaling(struct, codebook.shape[1]),
        labels=[[column[unit] for column in columns if column[unit]] for unit in order.tolist()],
        training=Training(ImportedSettings(_settings(struct))),
        name=name,
    )
    return som if not som.scaling.is_identity else _with_scaling_of_data(som, data_structs)


def _settings(struct: Struct) -> dict[str, Any]:
    settings: dict[str, Any] = {"kernel": kernel} if str(kernel := struct.get("neigh")) in KERNELS else {}
    for training in _records(struct.get("trainhist"))[-1:]:
        radii = [np.ravel(training.get(key, ())) for key in ("radius_ini", "radius_fin")]
        if all(len(radius) and 0 <= radius[0] < np.inf for radius in radii):
            settings["radius"] = tuple(float(radius[0]) for radius in radii)
    return settings


def _with_scaling_of_data(som: Map, data_structs: Mapping[str, Struct]) -> Map:
    """A map that was trained on the bare matrix of a normalised data struct is in its units without recording them.

    It takes the struct's scaling if its codebook lies among the normalised values and not among the raw ones.
    """
    for struct in data_structs.values():
        if struct["data"].shape[1:] != (len(som.names),):
            continue
        scaling, stored = (
            _scaling(struct, len(som.names)),
            load(struct["data"][:: 1 + len(struct["data"]) // 2000], float),
        )
        offsets = [np.nansum(np.abs(each - som.codebook.mean(0))) for each in (stored, scaling.undo(stored))]
        if offsets[0] < offsets[1]:
            return som.replace(scaling=scaling)
    return som


def _data(struct: Struct, name: str) -> Dataset:
    stored = struct["data"]
    scaling, notes = _scaling(struct, stored.shape[1]), []
    values = load(stored, float_type(stored.dtype) if scaling.is_identity else float)
    if not scaling.is_identity:
        notes.append(f"The file holds the data normalised ({scaling}). It is shown in its own units.")
        for rows in slabs(len(values), values.shape[1], 2**17):
            values[rows] = _restored(scaling, values[rows])
    columns = _label_columns(struct, len(values))
    names = label_names(_texts(struct.get("label_names", ())), len(columns))
    labels = {name: ranked_texts(column) for name, column in zip(names, columns, strict=True) if any(column)}
    return Dataset(values, _names(struct), labels, name=name, notes=notes)


def _restored(scaling: Scaling, stored: np.ndarray) -> np.ndarray:
    """Raw values that scale back to the `stored` ones.

    A rank step jumps just above each of its values, so a value that another step restores a hair too high would come
    back a whole rank higher. Such values are lowered by the least that prevents it.
    """
    values = scaling.undo(stored)
    for feature, steps in enumerate(scaling.steps):
        if any(step.method == "rank" for step in steps[1:]):
            own, column = Scaling((steps,)), values[:, feature : feature + 1]
            nudge = np.spacing(np.fmax.reduce(np.abs(column), axis=None))
            for power in range(12):
                column[own.apply(column) > stored[:, feature : feature + 1] + 1e-9] -= nudge * 2**power
    return values
