"""Shortest paths along the map, where a step costs the distance between the two codebook vectors."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from somviewer.core.maps.dijkstra import grow_trees, pair_lengths
from somviewer.core.progress import stage

if TYPE_CHECKING:
    from somviewer.core.maps.map import Map


def path_lengths(som: "Map", first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The length of each shortest path from `first[i]` to `second[i]`; inf where none exists, as with unit -1."""
    ends = np.array([first, second], np.int64)
    lengths, is_valid = som.distances(*ends), (ends >= 0).all(0)
    lengths[~is_valid] = np.inf
    if len(far := np.flatnonzero(is_valid & ~_is_direct(som, ends))):
        lengths[far] = pair_lengths(som.edge_matrix, som.positions, ends[:, far], lengths[far])
    return lengths


def path_steps(som: "Map", first: np.ndarray, second: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """How many edges each path has, given its length; -1 where none exists."""
    steps = np.full(len(first), -1, np.int32)
    for pairs, walks in _walks(som, first, second, lengths):
        steps[pairs] = _is_step(walks).sum(1)
    return steps


def shortest_paths(som: "Map", first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """For each pair, the units from `first[i]` to `second[i]`; empty where no path exists."""
    paths = [np.empty(0, int)] * len(first)
    for pairs, walks in _walks(som, first, second):
        for pair, walk, steps in zip(pairs, walks, _is_step(walks).sum(1), strict=True):
            paths[pair] = walk[steps::-1]
    return paths


def edge_traffic(som: "Map", first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """How many rows' paths use each of `som.edges`, when `counts[i]` rows go from `first[i]` to `second[i]`."""
    counts = np.asarray(counts)
    keys, traffic = som.edges @ [som.units, 1], np.zeros(len(som.edges), np.result_type(counts, int))
    for pairs, walks in _walks(som, first, second):
        row, step = np.nonzero(_is_step(walks))
        a, b = walks[row, step], walks[row, step + 1]
        np.add.at(traffic, np.searchsorted(keys, np.minimum(a, b) * som.units + np.maximum(a, b)), counts[pairs[row]])
    return traffic


def _walks(
    som: "Map", first: np.ndarray, second: np.ndarray, lengths: np.ndarray | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of the pairs that have a path, and a row of units for each: from second to first, which then repeats."""
    ends = np.array([first, second], np.int64)
    with stage(0, 0):
        lengths = path_lengths(som, *ends) if lengths is None else lengths
    has_path, is_direct = np.isfinite(lengths), _is_direct(som, ends)
    yield np.flatnonzero(has_path & is_direct), ends[::-1, has_path & is_direct].T
    if not len(far := np.flatnonzero(has_path & ~is_direct)):
        return
    for trees in grow_trees(som.edge_matrix, ends[0, far], lengths[far] * (1 + 1e-9)):
        walk = [ends[1, far[trees.pairs]]]
        while ((before := trees.previous[trees.row, walk[-1]]) >= 0).any():
            walk.append(np.where(before < 0, walk[-1], before))
        yield far[trees.pairs], np.column_stack(walk)


def _is_step(walks: np.ndarray) -> np.ndarray:
    return walks[:, 1:] != walks[:, :-1]


def _is_direct(som: "Map", ends: np.ndarray) -> np.ndarray:
    """By the triangle inequality, no detour is shorter than an edge."""
    return som.graph.adjacent(*ends) | (ends[0] == ends[1])
