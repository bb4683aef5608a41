"""Writing the SOM Toolbox's map and data structs to a .mat file."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.scaling import SCALINGS, Scaling, Step
from somviewer.core.limits import require_cells
from somviewer.core.maps.map import Map
from somviewer.formats.arrays.stored import load
from somviewer.formats.atomic import replacing
from somviewer.formats.losses import scaled_values
from somviewer.formats.maps.matlab import write_variables
from somviewer.formats.maps.number_lines import label_columns
from somviewer.formats.maps.toolbox import LATTICES, METHODS, SHAPES

_EMPTY = np.empty((0, 0))


def write_map(som: Map, path: Path, data: Dataset | None = None) -> None:
    """`sMap` and, with data, `sData`, which is normalised as the Toolbox's measures expect."""
    structs = {"sMap": _map_struct(som)}
    if data is not None:
        matched = som.match(data)
        structs["sData"] = _data_struct(matched, scaled_values(som, matched), som.scaling)
    _write(structs, path)


def write_data(data: Dataset, path: Path) -> None:
    require_cells("The data", *data.values.shape)
    values = data.values if isinstance(data.values, np.ndarray) else load(data.values, float)
    _write({"sData": _data_struct(data, values, Scaling.none(len(data.names)))}, path)


def _write(structs: Mapping[str, Any], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        write_variables(file, structs)


def _theirs(words: Mapping[str, str], ours: str) -> str:
    return next(word for word, meaning in words.items() if meaning == ours)


def _cells(values: Iterable[Any]) -> np.ndarray:
    return np.fromiter(values, object).reshape(-1, 1)


def _method(step: Step) -> str:
    """A step that the Toolbox has no name for is linear here, and its `var` takes any centre and spread."""
    return _theirs(METHODS, step.method if step.method in SCALINGS else "zscore")


def _normalisations(scaling: Scaling) -> np.ndarray:
    return _cells(
        [{"type": "som_norm", "method": _method(step), "params": step.params, "status": "done"} for step in steps]
        or _EMPTY
        for steps in scaling.steps
    )


def _map_struct(som: Map) -> dict[str, Any]:
    grid = som.grid
    assert grid is not None
    order = np.arange(grid.units).reshape(grid.rows, grid.cols).T.ravel()
    labels = [som.labels[unit] for unit in order.tolist()]
    places = range(max(1, *map(len, labels)))
    kernel = som.kernel
    radius = som.settings.get("radius", np.nan)
    radii = np.array([radius["first"], radius["last"]] if isinstance(radius, Mapping) else radius, float).ravel()
    training = {
        "type": "som_train",
        "algorithm": "seq" if som.settings.get("algorithm") == "sequential" else "batch",
        "data_name": "",
        "neigh": kernel,
        "mask": som.mask[:, None],
        "radius_ini": radii[0],
        "radius_fin": radii[-1],
        "alpha_ini": np.nan,
        "alpha_type": "inv",
        "trainlen": som.settings.get("epochs") or np.nan,
        "time": "",
    }
    return {
        "type": "som_map",
        "codebook": som.codebook[order],
        "topol": {
            "type": "som_topol",
            "msize": np.array([grid.rows, grid.cols]),
            "lattice": _theirs(LATTICES, grid.lattice),
            "shape": _theirs(SHAPES, grid.shape),
        },
        "labels": tuple(Categories.of(own[place] if place < len(own) else "" for own in labels) for place in places),
        "neigh": kernel,
        "mask": som.mask[:, None],
        "trainhist": training,
        "name": som.name,
        "comp_names": _cells(som.names),
        "comp_norm": _normalisations(som.scaling),
    }


def _data_struct(data: Dataset, values: np.ndarray, scaling: Scaling) -> dict[str, Any]:
    columns = label_columns(data)
    unlabelled = Categories(np.full(len(data), -1), np.empty(0, object))
    return {
        "type": "som_data",
        "data": values,
        "labels": tuple(column.categories for column in columns) or (unlabelled,),
        "name": data.name,
        "comp_names": _cells(data.names),
        "comp_norm": _normalisations(scaling),
        "label_names": _cells(column.name for column in columns) if columns else _EMPTY,
    }
