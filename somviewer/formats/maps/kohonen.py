"""Maps that R's kohonen package trained, and R's data frames."""

from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import default_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared, with_missing
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Training
from somviewer.core.settings import ImportedSettings
from somviewer.formats.arrays.bare_arrays import mirrored
from somviewer.formats.files import choose, parsing, stem_of
from somviewer.formats.maps.r_objects import (
    attributes,
    classes,
    column_names,
    fields,
    is_table,
    matrix,
    read_objects,
    table_columns,
    texts,
)
from somviewer.formats.project.contents import Project
from somviewer.formats.tables.table import as_table

_LATTICES = {"hexagonal": "hex", "rectangular": "rect"}


def read(path: Path, *, want: str | None, dataset: str | None = None, missing: Declared = None) -> Dataset | Project:
    """A kohonen map with the data that it kept, or else a data frame or matrix."""
    with parsing(path, "a file from R's saveRDS or save"):
        objects = read_objects(path)
        maps = [name for name, node in objects.items() if "kohonen" in classes(node)]
        tables = [name for name, node in objects.items() if is_table(node)]
        if not maps and not tables:
            raise InputError("It holds no data frame, matrix or kohonen map. Save one of these with saveRDS().")
        offered = maps + tables if dataset else (tables or maps) if want == "data" else (maps or tables)
        name = choose(offered, dataset, "data frames and maps")
        if name in tables:
            columns, notes = table_columns(objects[name])
            return as_table(columns, path.name, notes, None, missing)
        return _model(fields(objects[name]), path, want, missing)


def _model(model: dict[str, Any], path: Path, want: str | None, missing: Declared) -> Project:
    """Data that went through `scale()` give the map its scaling."""
    codes, stored = _only_layer(model)
    grid, codebook, names = _grid(fields(model["grid"])), matrix(codes), column_names(codes)
    codebook = codebook.reshape(grid.rows, grid.cols, -1)
    scaling = _scaling(stored, codebook.shape[2])
    kernel = _factor(fields(model["grid"]).get("neighbourhood.fct"))
    som = Map(
        grid,
        mirrored(codebook) if grid.lattice == "hex" else codebook,
        names=names or default_names(codebook.shape[2]),
        scaling=scaling,
        training=Training(
            ImportedSettings({"kernel": kernel} if kernel in ("bubble", "gaussian") else {}), counts_diagonals=True
        ),
        name=stem_of(path),
    )
    if stored is None or want == "map":
        return Project(maps=(som,))
    data = Dataset(scaling.undo(matrix(stored)), names, name=stem_of(path))
    return Project((with_missing(data, missing),), (som,))


def _only_layer(model: dict[str, Any]) -> tuple[Any, Any]:
    """The codebook and the data, if kept, of a model that has one layer and a Euclidean distance."""
    codes, data = (_layers(model.get(key)) for key in ("codes", "data"))
    used = [place for place, layer in enumerate(codes) if layer.value is not None]
    if len(used) != 1:
        raise InputError(
            f"The map has {len(used)} layers, each with its own weight and distance, and only maps of one can be "
            "measured. Train it with som() on a single matrix."
        )
    distances = texts(model.get("dist.fcts")) or ["sumofsquares"]
    if (distance := distances[min(used[0], len(distances) - 1)]) not in ("sumofsquares", "euclidean"):
        raise InputError(f"The map uses the {distance} distance. Train it with dist.fcts = 'sumofsquares'.")
    return codes[used[0]], data[used[0]] if data else None


def _layers(node: Any) -> list[Any]:
    if node is None or node.value is None:
        return []
    return node.value if isinstance(node.value, list) else [node]


def _grid(grid: dict[str, Any]) -> Grid:
    shape = "torus" if "toroidal" in grid and grid["toroidal"].value[0] else "sheet"
    return Grid(int(grid["ydim"].value[0]), int(grid["xdim"].value[0]), _LATTICES[texts(grid["topo"])[0]], shape)


def _scaling(data: Any, features: int) -> Scaling:
    about = {} if data is None else attributes(data)
    if not {"scaled:center", "scaled:scale"} & set(about):
        return Scaling.none(features)
    centres = about["scaled:center"].value if "scaled:center" in about else np.zeros(features)
    spreads = about["scaled:scale"].value if "scaled:scale" in about else np.ones(features)
    return Scaling(tuple((Step("zscore", np.array([c, s or 1])),) for c, s in zip(centres, spreads, strict=True)))


def _factor(node: Any) -> str | None:
    levels = [] if node is None else texts(attributes(node).get("levels"))
    return levels[int(node.value[0]) - 1] if levels else None
