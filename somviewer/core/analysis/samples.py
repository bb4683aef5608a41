"""Manageable parts of big data and big maps, the same ones every time."""

import numpy as np

from somviewer.core.chunks import sample
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map


def sample_rows(ev: Evaluation, most: int) -> np.ndarray:
    """At most `most` of the rows that have a BMU."""
    return sample(np.flatnonzero(ev.is_mapped), most)


def affordable(som: Map, rows: int) -> int:
    """That many rows, or fewer if they have so many features that a copy would be large."""
    return min(rows, max(2000, 2**23 // len(som.mask)))


def patches(som: Map, side: int) -> np.ndarray:
    """For each unit, the number of the square of the map, `side` units wide, that it lies in."""
    x, y = ((som.positions - som.positions.min(0)) // side).T
    return np.unique(y * (x.max() + 1) + x, return_inverse=True)[1]


def euclidean(som: Map, scaled: np.ndarray) -> np.ndarray:
    """Scaled vectors, centred and stretched so that their plain distance is the map's masked one."""
    return (scaled - som.codebook.mean(0)) * np.sqrt(som.mask)


def squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Between each of the centred vectors `a` and each of `b`, to within the rounding of their squared norms."""
    squares = (-2 * a) @ b.T
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return squares
