"""Shortest paths along the map, where a step costs the distance between the two codebook vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.progress import report

if TYPE_CHECKING:
    from somviewer.core.map import Map

# scipy's dijkstra holds the GIL, so one call gets sources x units of at most this.
_BATCH = 2**17


@dataclass(frozen=True, eq=False)
class _Found:
    """The paths of some `pairs`. Each row of `walks` goes from the second unit to the first, and then repeats that."""

    pairs: np.ndarray
    lengths: np.ndarray
    walks: np.ndarray

    @property
    def is_step(self) -> np.ndarray:
        return self.walks[:, 1:] != self.walks[:, :-1]


def shortest_paths(som: "Map", first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """For each pair, the units from `first[i]` to `second[i]`; empty where no path exists."""
    paths = [np.empty(0, int)] * len(first)
    for found in _find(som, first, second):
        for pair, walk, steps in zip(found.pairs, found.walks, found.is_step.sum(1), strict=True):
            paths[pair] = walk[steps::-1]
    return paths


def path_measures(som: "Map", first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The length and number of steps of each pair's shortest path; inf and -1 where none exists."""
    lengths, steps = np.full(len(first), np.inf), np.full(len(first), -1)
    for found in _find(som, first, second):
        lengths[found.pairs], steps[found.pairs] = found.lengths, found.is_step.sum(1)
    return lengths, steps


def edge_traffic(som: "Map", first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How many rows' paths use each of `som.edges`, when `counts[i]` rows go from `first[i]` to `second[i]`."""
    counts = np.asarray(counts)
    keys, traffic = som.edges @ [som.units, 1], np.zeros(len(som.edges), np.result_type(counts, int))
    for found in _find(som, first, second):
        row, step = np.nonzero(found.is_step)
        a, b = found.walks[row, step], found.walks[row, step + 1]
        edge = np.searchsorted(keys, np.minimum(a, b) * som.units + np.maximum(a, b))
        np.add.at(traffic, edge, counts[found.pairs[row]])
    return traffic


def _find(som: "Map", first: np.ndarray, second: np.ndarray) -> Iterator[_Found]:
    """The pairs that have a path, in batches. Unit -1, that of an unmapped row, has none."""
    first, second = np.asarray(first, np.int64), np.asarray(second, np.int64)
    valid = (first >= 0) & (second >= 0)
    # By the triangle inequality, no detour is shorter than an edge.
    direct = valid & (som.graph.adjacent(first, second) | (first == second))
    apart = som.distances(first, second)
    yield _Found(np.flatnonzero(direct), apart[direct], np.column_stack([second[direct], first[direct]]))
    pairs = np.flatnonzero(valid & ~direct)
    if len(pairs):
        yield from _search(som, first, second, pairs, apart)


def _search(
    som: "Map", first: np.ndarray, second: np.ndarray, pairs: np.ndarray, apart: np.ndarray
) -> Iterator[_Found]:
    from scipy.sparse.csgraph import dijkstra

    graph = _graph(som)
    pairs = pairs[np.argsort(first[pairs], kind="stable")]
    sources, starts, source = np.unique(first[pairs], return_index=True, return_inverse=True)
    starts = np.append(starts, len(pairs))
    for batch in ranges(len(sources), max(1, _BATCH // som.units)):
        report(batch.start / len(sources))
        lengths, previous = dijkstra(graph, indices=sources[batch], return_predecessors=True)
        mine = slice(starts[batch.start], starts[batch.stop])
        row, unit = source[mine] - batch.start, second[pairs[mine]]
        reached = np.isfinite(lengths[row, unit])
        row, unit = row[reached], unit[reached]
        yield _Found(pairs[mine][reached], lengths[row, unit], _walk_back(previous, row, unit))


def _graph(som: "Map") -> Any:
    """Each edge in both directions. Built from coordinates, the matrix keeps those of length 0."""
    from scipy.sparse import csr_array

    ends = np.concatenate([som.edges, som.edges[:, ::-1]]).T.astype(np.int32)
    return csr_array((np.tile(som.edge_lengths, 2), ends), shape=(som.units, som.units))


def _walk_back(previous: np.ndarray, row: np.ndarray, unit: np.ndarray) -> np.ndarray:
    walk = [unit]
    while ((before := previous[row, walk[-1]]) >= 0).any():
        walk.append(np.where(before < 0, walk[-1], before))
    return np.column_stack(walk)
