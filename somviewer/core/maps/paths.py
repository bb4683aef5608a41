"""Shortest paths along the map, where a step costs the distance between the two codebook vectors."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from somviewer.core.caching import Once
from somviewer.core.chunks import ranges
from somviewer.core.maps.dijkstra import grow_trees, pair_lengths
from somviewer.core.progress import stage

if TYPE_CHECKING:
    from somviewer.core.maps.map import Map

_PAIR_ROWS = 2**20


class BmuPairs:
    """The distinct pairs of first and second BMU among the `counted` rows. `of_row` is each row's pair, or -1."""

    def __init__(self, som: "Map", bmu: np.ndarray, second_bmu: np.ndarray, counted: np.ndarray) -> None:
        def keys(rows: slice) -> np.ndarray:
            return (bmu[rows].astype(np.int64) * som.units + second_bmu[rows])[counted[rows]]

        # In chunks, since sorting all rows at once takes seven numbers of memory for each.
        parts = [(rows, *np.unique(keys(rows), return_inverse=True)) for rows in ranges(len(bmu), _PAIR_ROWS)]
        distinct = parts[0][1] if len(parts) == 1 else np.unique(np.concatenate([found for _, found, _ in parts]))
        self.of_row = np.full(len(bmu), -1, np.int32)
        for rows, found, place in parts:
            self.of_row[rows][counted[rows]] = np.searchsorted(distinct, found)[place]
        self._som, self._first, self._second = som, distinct // som.units, distinct % som.units
        self._lengths: Once[np.ndarray] = Once()
        self._steps: Once[np.ndarray] = Once()
        self._traced = {-1: -1}

    def among(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The first and second BMU of each pair that the rows in a boolean mask have, and how many have it."""
        counts = np.bincount(self.of_row[rows] + 1, minlength=len(self._first) + 1)[1:]
        return self._first[counts > 0], self._second[counts > 0], counts[counts > 0]

    def lengths(self) -> np.ndarray:
        return self._lengths.get(
            lambda: path_lengths(self._som, self._first, self._second) if len(self._first) else np.zeros(0)
        )

    def steps(self) -> np.ndarray:
        return self._steps.get(lambda: self._trace(slice(None)) if len(self._first) else np.zeros(0, np.int32))

    def steps_of(self, row: int) -> int:
        if (pair := int(self.of_row[row])) not in self._traced:
            known = self._steps.value
            self._traced[pair] = int(self._trace(slice(pair, pair + 1))[0] if known is None else known[pair])
        return self._traced[pair]

    def _trace(self, pairs: slice) -> np.ndarray:
        return path_steps(self._som, self._first[pairs], self._second[pairs], self.lengths()[pairs])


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
