"""Small maps of every kind, with awkward data, for the analyses to run on."""

from functools import cache

import numpy as np

import somviewer as sv
from somviewer.core.maps.mesh import Mesh

NAMES = ["a", "b", "c"]
MASK = [1, 0.25, 0]
PARTED = Mesh(
    np.array([[0, 0], [1, 0], [0, 1], [1, 1], [4, 0], [5, 0], [4, 1]], float),
    np.array([[0, 1, 2], [1, 2, 3], [4, 5, 6]]),
)
GRAPHS = {
    "hex": sv.Grid(4, 5),
    "rect torus": sv.Grid(4, 4, "rect", "torus"),
    "cylinder with diagonals": sv.Grid(3, 5, "rect", "cylinder", diagonals=True),
    "chain": sv.Grid(1, 9),
    "two units": sv.Grid(1, 2),
    "parted mesh": PARTED,
    "no edges": Mesh(PARTED.positions, np.empty((0, 2), int)),
}


@cache
def evaluation(kind):
    """A random map under a mask. Row 0 is empty, row 1 is known only where the mask is 0, and others have gaps."""
    random = np.random.default_rng(5)
    values = random.normal(size=(120, 3))
    values[random.random(values.shape) < 0.08] = np.nan
    values[0], values[1] = np.nan, [np.nan, np.nan, 1]
    labels = {"kind": random.choice(["x", "y", "z", ""], 120), "id": [f"row{row}" for row in range(120)]}
    som = sv.Map(GRAPHS[kind], random.normal(size=(GRAPHS[kind].units, 3)), MASK, names=NAMES)
    return som.evaluate(sv.Dataset(values, NAMES, labels))


def blobs(count, rows=600, features=4, seed=0, gap=12):
    """Round groups of unit spread, each `gap` from the origin in its own direction, and each row's group."""
    random = np.random.default_rng(seed)
    group = np.arange(rows) % count
    centres = gap * np.vstack([np.eye(features), -np.eye(features)])[:count]
    return centres[group] + random.normal(size=(rows, features)), group


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))
