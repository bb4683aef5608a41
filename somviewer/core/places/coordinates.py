"""Which columns of a table are coordinates, by their names and their numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from somviewer.core.data.columns import Column

COORDINATES = "a coordinate"
# For each word that names an axis: the kind of pair that it belongs to, and which axis of that it is.
_AXES = {
    **dict.fromkeys(("longitude", "long", "lon", "lng"), ("degrees", 0)),
    **dict.fromkeys(("latitude", "lat"), ("degrees", 1)),
    **dict.fromkeys(("easting", "east"), ("projected", 0)),
    **dict.fromkeys(("northing", "north"), ("projected", 1)),
    "x": ("plain", 0),
    "y": ("plain", 1),
}
# These name a coordinate whatever else the name says. The others need company that says nothing else, since 'acc_x'
# and 'lat_accel' are measurements.
_SURE = {"longitude", "latitude", "easting", "northing"}
_COMPANY = re.compile(
    r"coords?|coordinates?|pos|position|point|centroid|cent(er|re)|site|station|location|geo|gps|utm|map|proj"
    r"|wgs|nad|etrs|84|83|89|dd|deg|degrees?|dec|decimal|[en]|k?m|ft"
)
# Projected coordinates are metres or feet from a distant origin.
_FAR = 10_000


@dataclass(frozen=True, eq=False)
class CoordinatePair:
    """`kind` is "degrees" for longitude and latitude, "projected" for easting and northing, and else "plain"."""

    x: Column
    y: Column
    kind: str


def coordinate_pairs(columns: Sequence[Column]) -> list[CoordinatePair]:
    """The pairs of columns whose names differ only in the axis that they name, with the surest kind first."""
    found: dict[tuple[str, ...], dict[int, Column]] = {}
    for column in columns:
        words = _words(column.name)
        axes = [word for word in words if word in _AXES]
        others = [word for word in words if word not in _AXES]
        if column.kind == "number" and axes and (axes[0] in _SURE or all(map(_COMPANY.fullmatch, others))):
            kind, axis = _AXES[axes[0]]
            found.setdefault((kind, *(word for word in others if word not in ("e", "n"))), {}).setdefault(axis, column)
    pairs = [CoordinatePair(both[0], both[1], key[0]) for key, both in found.items() if len(both) == 2]
    return sorted(pairs, key=lambda pair: ("degrees", "projected", "plain").index(pair.kind))


def coordinate_columns(features: Sequence[Column]) -> list[Column]:
    """Those among a table's features that give the place of its rows, and so should be none.

    Where nothing else is measured, they are what is to be mapped. A small x and y beside a z, or beside just one other
    column, are as likely to be measurements.
    """
    pairs = [pair for pair in coordinate_pairs(features) if isinstance(pair.x.cells, np.ndarray)]
    others = len(features) - 2 * len(pairs)
    has_z = bool(pairs) and any("z" in _words(column.name) for column in features)

    def is_place(pair: CoordinatePair) -> bool:
        if pair.kind == "degrees":
            return are_degrees(pair.x.array(), pair.y.array())
        is_sure = pair.kind == "projected" and _words(pair.x.name) != ["east"]
        is_far = all((np.abs(column.array()) > _FAR).mean() > 0.5 for column in (pair.x, pair.y))
        return is_sure or (pair.kind == "plain" and (is_far or (others > 1 and not has_z)))

    return [column for pair in pairs if others and is_place(pair) for column in (pair.x, pair.y)]


def are_degrees(longitude: np.ndarray, latitude: np.ndarray) -> bool:
    """Whether most of the numbers can be degrees. A few may be slips, or codes for no data."""
    step = 1 + len(longitude) // 10_000
    return bool(((np.abs(longitude[::step]) > 360) | (np.abs(latitude[::step]) > 90)).mean() < 0.5)


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=\b[xy])(?=coord|pos|utm))", " ", name)
    return re.findall(r"[a-z]+|\d+", spaced.lower())
