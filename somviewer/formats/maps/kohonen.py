"""Maps that R's kohonen package trained and `saveRDS` wrote."""

import bz2
import gzip
import lzma
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import default_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.errors import InputError
from somviewer.core.limits import memory
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Training
from somviewer.core.settings import ImportedSettings
from somviewer.formats.arrays.bare_arrays import mirrored
from somviewer.formats.files import parsing, stem_of
from somviewer.formats.project.contents import Project

_LATTICES = {"hexagonal": "hex", "rectangular": "rect"}
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


def read(path: Path, *, want: str | None) -> Project:
    """The map, and its data if the model kept them. Data that went through `scale()` give the map its scaling."""
    try:
        from rdata.parser import parse_data
    except ImportError as error:
        raise InputError("Reading R files needs the extra 'r'. Install it with: pip install 'somviewer[r]'") from error
    with parsing(path, "an R object from saveRDS"):
        root = parse_data(_unpacked(path), extension=".rds")
        if "kohonen" not in _texts(_attributes(root.object).get("class")):
            raise InputError("It holds another R object than a kohonen map. Save the result of som() with saveRDS().")
        model = _fields(root.object)
        codes, stored = _only_layer(model)
        grid, codebook, names = _grid(_fields(model["grid"])), _matrix(codes), _column_names(codes)
        codebook = codebook.reshape(grid.rows, grid.cols, -1)
        scaling = _scaling(stored, codebook.shape[2])
        kernel = _factor(_fields(model["grid"]).get("neighbourhood.fct"))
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
        return Project((Dataset(scaling.undo(_matrix(stored)), names, name=stem_of(path)),), (som,))


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    pieces: list[bytes] = []
    with opener(path, "rb") as file:
        while piece := file.read(2**22):
            pieces.append(piece)
            if len(pieces) * 2**22 > memory() // 4:
                raise InputError("It unpacks to more than the memory holds. Train with keep.data = FALSE.")
    if not pieces or pieces[0][:2] not in (b"X\n", b"A\n", b"B\n", b"A\r"):
        raise InputError("It was not written by saveRDS(). In R, save the map with saveRDS(map, 'name.rds').")
    return b"".join(pieces)


def _only_layer(model: dict[str, Any]) -> tuple[Any, Any]:
    """The codebook and the data, if kept, of a model that has one layer and a Euclidean distance."""
    codes, data = (_layers(model.get(key)) for key in ("codes", "data"))
    used = [place for place, layer in enumerate(codes) if layer.value is not None]
    if len(used) != 1:
        raise InputError(
            f"The map has {len(used)} layers, each with its own weight and distance, and only maps of one can be "
            "measured. Train it with som() on a single matrix."
        )
    distances = _texts(model.get("dist.fcts")) or ["sumofsquares"]
    if (distance := distances[min(used[0], len(distances) - 1)]) not in ("sumofsquares", "euclidean"):
        raise InputError(f"The map uses the {distance} distance. Train it with dist.fcts = 'sumofsquares'.")
    return codes[used[0]], data[used[0]] if data else None


def _layers(node: Any) -> list[Any]:
    if node is None or node.value is None:
        return []
    return node.value if isinstance(node.value, list) else [node]


def _grid(grid: dict[str, Any]) -> Grid:
    shape = "torus" if "toroidal" in grid and grid["toroidal"].value[0] else "sheet"
    return Grid(int(grid["ydim"].value[0]), int(grid["xdim"].value[0]), _LATTICES[_texts(grid["topo"])[0]], shape)


def _scaling(data: Any, features: int) -> Scaling:
    attributes = {} if data is None else _attributes(data)
    if not {"scaled:center", "scaled:scale"} & set(attributes):
        return Scaling.none(features)
    centres = attributes["scaled:center"].value if "scaled:center" in attributes else np.zeros(features)
    spreads = attributes["scaled:scale"].value if "scaled:scale" in attributes else np.ones(features)
    return Scaling(tuple((Step("zscore", np.array([c, s or 1])),) for c, s in zip(centres, spreads, strict=True)))


def _matrix(node: Any) -> np.ndarray:
    # R marks a missing number with a signalling NaN, which would warn in each later calculation.
    with np.errstate(invalid="ignore"):
        values = np.ma.filled(np.ma.asarray(node.value).astype(float), np.nan) * 1.0
    return np.ascontiguousarray(values.reshape(_attributes(node)["dim"].value, order="F"))


def _column_names(node: Any) -> list[str] | None:
    names = _attributes(node).get("dimnames")
    return None if names is None else _texts(names.value[1]) or None


def _attributes(node: Any) -> dict[str, Any]:
    found, pair = {}, node.attributes
    while pair is not None and pair.value is not None:
        found[(pair.tag.referenced_object or pair.tag).value.value.decode()], pair = pair.value
    return found


def _fields(node: Any) -> dict[str, Any]:
    return dict(zip(_texts(_attributes(node)["names"]), node.value, strict=True))


def _texts(node: Any) -> list[str]:
    if node is None or node.value is None:
        return []
    # The third flag marks a string in Latin-1.
    return [(each.value or b"").decode("latin-1" if each.info.gp & 4 else "utf-8", "replace") for each in node.value]


def _factor(node: Any) -> str | None:
    levels = [] if node is None else _texts(_attributes(node).get("levels"))
    return levels[int(node.value[0]) - 1] if levels else None
