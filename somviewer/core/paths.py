"""Shortest paths along the map, where a step costs the distance between the two codebook vectors."""

from typing import TYPE_CHECKING

import numpy as np

from somviewer.core.progress import report

if TYPE_CHECKING:
    from somviewer.core.map import Map


def shortest_paths(som: "Map", first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """For each pair, the units from `first[i]` to `second[i]`; empty where no path exists."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    # By the triangle inequality, no detour is shorter than an edge.
    direct = som.graph.adjacent(first, second)
    paths = [np.array(pair) for pair in zip(first, second, strict=True)]
    graph = csr_array((som.edge_lengths, som.edges.T.astype(np.int32)), shape=(som.units, som.units))
    for source in np.unique(first[~direct]):
        report(source / som.units)
        lengths, previous = dijkstra(graph, directed=False, indices=source, return_predecessors=True)
        for pair in np.flatnonzero((first == source) & ~direct):
            walk = [second[pair]] if np.isfinite(lengths[second[pair]]) else []
            while walk and walk[-1] != source:
                walk.append(previous[walk[-1]])
            paths[pair] = np.array(walk[::-1], int)
    return paths


def path_measures(som: "Map", first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length and number of steps of each pair's shortest path; inf and -1 where none exists."""
    paths = shortest_paths(som, first, second)
    lengths = [som.distances(path[:-1], path[1:]).sum() if len(path) else np.inf for path in paths]
    return np.array(lengths, float), np.array([len(path) - 1 for path in paths], int)
