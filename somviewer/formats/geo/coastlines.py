"""The coasts of the world at 1:110 million, from Natural Earth, which is in the public domain."""

from functools import cache

import numpy as np

from somviewer.resources import resource


def coastlines(west: float = -180, east: float = 180, south: float = -90, north: float = 90) -> np.ndarray:
    """Lines x 2 ends x (longitude, latitude) that touch a region, whose longitudes may run beyond 180 degrees."""
    lines = np.concatenate([_lines() + np.array([360 * turn, 0]) for turn in (-1, 0, 1, 2)])
    return lines[(lines.max(1) >= (west, south)).all(1) & (lines.min(1) <= (east, north)).all(1)]


@cache
def _lines() -> np.ndarray:
    points = np.load(resource("coastlines.npy")).astype(float)
    lines = np.stack([points[:-1], points[1:]], 1)
    return lines[np.isfinite(lines).all((1, 2))]
