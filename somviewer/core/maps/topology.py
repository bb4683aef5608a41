"""How well a map keeps neighbourhoods: trustworthiness, neighbourhood preservation and the topographic product."""

import math

import numpy as np

from somviewer.core.chunks import map_chunks, sample
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.mesh import Mesh

NEIGHBOURS = 10
# Both measures compare all pairs, so of more rows or units than this they take a fixed sample.
MOST_ROWS, _MOST_UNITS = 2000, 1000


def map_distances(graph: Grid | Mesh, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """From each of the units `a` to each of `b`: on the lattice, or in links of a mesh; inf where none lead there."""
    if isinstance(graph, Grid):
        return np.sqrt(graph.squared_distances(a[:, None], b))
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    links = csr_array((np.ones(len(graph.edges)), graph.edges.T.astype(np.int32)), shape=(graph.units, graph.units))
    return dijkstra(links, directed=False, indices=a)[:, b]


def rank_measures(
    graph: Grid | Mesh, scaled: np.ndarray, mask: np.ndarray, bmu: np.ndarray, neighbours: int
) -> tuple[float, float]:
    """Venna and Kaski's trustworthiness and neighbourhood preservation of rows that all have a BMU.

    Rows of one unit tie on the map, so each is the mean over all ways to break the ties, in both spaces.
    """
    count = len(bmu)
    if (k := min(neighbours, (count - 1) // 2)) < 1:
        return math.nan, math.nan
    known = ~np.isnan(scaled) * (mask > 0)
    centred = np.where(known, scaled - np.nansum(scaled, 0) / np.maximum(known.sum(0), 1), 0) * np.sqrt(mask)
    size = np.median((centred**2).sum(1)) or 1

    def penalties(rows: slice) -> np.ndarray:
        own = np.arange(count)[rows]
        # Rounded, so that equal distances tie whatever the order of the sums.
        spaces = [
            np.round(_squared_distances(centred, known, mask, rows) / size, 9),
            map_distances(graph, bmu[rows], bmu),
        ]
        total = np.zeros(2)
        for distances in spaces:
            distances[np.arange(len(own)), own] = -np.inf
        for pair in zip(*spaces, strict=True):
            ordered = [np.sort(each)[1:] for each in pair]
            near = np.flatnonzero(
                (pair[0] > -np.inf) & ((pair[0] <= ordered[0][k - 1]) | (pair[1] <= ordered[1][k - 1]))
            )
            (in_data, past_data), (on_map, past_map) = (
                _standing(o, d[near], k) for o, d in zip(ordered, pair, strict=True)
            )
            total += on_map @ past_data, in_data @ past_map
        return total

    trust, preservation = 1 - np.sum(list(map_chunks(penalties, count, 128)), 0) * 2 / (
        count * k * (2 * count - 3 * k - 1)
    )
    return float(trust), float(preservation)


def _standing(ordered: np.ndarray, distances: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """For some of the `ordered` distances: the chance of a rank up to k, and the mean of how far the rank is past k."""
    before, through = np.searchsorted(ordered, distances), np.searchsorted(ordered, distances, "right")
    low, high, ties = np.maximum(before - k, 0), np.maximum(through - k, 0), through - before
    return np.clip((k - before) / ties, 0, 1), (high * (high + 1) - low * (low + 1)) / (2 * ties)


def _squared_distances(centred: np.ndarray, known: np.ndarray, mask: np.ndarray, rows: slice) -> np.ndarray:
    """From some rows to all, over the features that both have, scaled up to all features; inf if they share none."""
    products = centred[rows] @ centred.T
    if (known == (mask > 0)).all():
        norms = np.einsum("ij,ij->i", centred, centred)
        return norms[rows, None] + norms - 2 * products
    shared = (known[rows] * mask) @ known.T
    squares = centred[rows] ** 2 @ known.T + known[rows] @ centred.T**2 - 2 * products
    return np.divide(squares * mask.sum(), shared, out=np.full(shared.shape, np.inf), where=shared > 0)


def topographic_product(graph: Grid | Mesh, codebook: np.ndarray, mask: np.ndarray) -> float:
    """Bauer and Pawelzik's measure. Ties in either space go by the distance in the other.

    A unit with the very same vector, or that no links lead to, is not counted as a neighbour.
    """
    from scipy.spatial.distance import cdist

    vectors, units = codebook * np.sqrt(mask), sample(np.arange(graph.units), _MOST_UNITS)

    def logs(part: slice) -> list[float]:
        found = []
        on_map = map_distances(graph, units[part], np.arange(graph.units))
        for data, grid in zip(cdist(vectors[units[part]], vectors), on_map, strict=True):
            if (counted := (data > 0) & np.isfinite(grid)).any():
                data, grid = data[counted], grid[counted]
                both = np.log(data) + np.log(grid)
                ratios = both[np.lexsort((data, grid))] - both[np.lexsort((grid, data))]
                found.append(float(np.mean(ratios.cumsum() / (2 * np.arange(1, len(ratios) + 1)))))
        return found

    means = [each for found in map_chunks(logs, len(units), max(1, 2**22 // vectors.size)) for each in found]
    return float(np.mean(means)) if means else math.nan
