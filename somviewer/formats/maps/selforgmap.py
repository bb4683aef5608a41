"""Maps that MATLAB's `selforgmap` trained, saved as the network object or as `struct(net)`."""

from typing import Any

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.formats.arrays.stored import load

_LATTICES = {"hextop": "hex", "gridtop": "rect"}


def is_network(value: Any) -> bool:
    return isinstance(value, dict) and {"IW", "layers"} <= value.keys()


def network_map(net: dict[str, Any], name: str) -> Map:
    """Units keep MATLAB's order, in which the first of the dimensions runs along a row."""
    layers, inputs = np.ravel(net["layers"]), np.ravel(net.get("inputs", ()))
    sides, topology = np.ravel(layers[0]["dimensions"]).astype(int).tolist(), layers[0]["topologyFcn"]
    is_processed = any(np.size(each.get("processFcns", ())) for each in inputs)
    if len(layers) != 1 or topology not in _LATTICES or len(sides) > 2 or is_processed:
        raise InputError(
            "It holds a MATLAB network that is not a plain selforgmap with hextop or gridtop. Save the weights with: "
            "codebook = permute(reshape(net.IW{1}, cols, rows, []), [2 1 3]); save('name.mat', 'codebook')"
        )
    cols, rows = [*sides, 1][:2]
    return Map(Grid(rows, cols, _LATTICES[topology]), load(np.ravel(net["IW"])[0], float), name=name)
