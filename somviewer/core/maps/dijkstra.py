"""The lengths of shortest paths between many pairs of nodes in a nearly planar graph."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from somviewer.core.progress import report, stage

# scipy's dijkstra holds the GIL, so one call should visit about this many nodes, and fill a table of at most that size.
_VISITS = 2**16
_TABLE = 2**19
_ATTEMPTS = 4


class Trees(NamedTuple):
    """The shortest paths from some sources, as sources x nodes. `pairs[i]` has its source in row `row[i]`."""

    pairs: np.ndarray
    row: np.ndarray
    lengths: np.ndarray
    previous: np.ndarray
    visits: int


def grow_trees(graph: Any, first: np.ndarray, limits: np.ndarray) -> Iterator[Trees]:
    """Dijkstra's algorithm in short batches, from each distinct `first[i]` out to at least `limits[i]`."""
    from scipy.sparse.csgraph import dijkstra

    nodes = graph.shape[0]
    needed = np.zeros(nodes)
    np.maximum.at(needed, first, limits)
    pairs = np.lexsort((first, needed[first]))
    is_new = np.diff(first[pairs], prepend=-1) != 0
    sources, source = first[pairs[is_new]], np.cumsum(is_new) - 1
    done, size = 0, max(1, _VISITS // nodes)
    while len(batch := sources[done : done + size]):
        report(done / len(sources))
        lengths, previous = dijkstra(graph, indices=batch, limit=needed[batch[-1]], return_predecessors=True)
        mine, visits = slice(*np.searchsorted(source, [done, done + size])), int(np.count_nonzero(previous >= 0))
        yield Trees(pairs[mine], source[mine] - done, lengths, previous, visits)
        done, size = done + size, max(1, min(2 * size, _VISITS * size // (visits + 1), _TABLE // nodes))


def pair_lengths(graph: Any, positions: np.ndarray, ends: np.ndarray, guesses: np.ndarray) -> np.ndarray:
    """The shortest path between each pair of `ends` (2 x pairs), or inf. `guesses` are of about the right size.

    Most paths are short, so each source looks a little way and then further. Once that has cost a third of what
    dissecting the whole graph would, the remaining pairs are left to that.
    """
    lengths, (first, second) = np.full(len(guesses), np.inf), ends
    pending, limits = np.arange(len(lengths)), 2.0 * guesses
    budget = graph.shape[0] ** 1.5
    for attempt in range(_ATTEMPTS):
        with stage(attempt / (_ATTEMPTS + 1), (attempt + 1) / (_ATTEMPTS + 1)):
            for trees in grow_trees(graph, first[pending], limits[pending]):
                lengths[pending[trees.pairs]] = trees.lengths[trees.row, second[pending[trees.pairs]]]
                if (budget := budget - trees.visits) < 0:
                    break
        pending, limits = np.flatnonzero(np.isinf(lengths)), 2.5 * limits
        if not len(pending):
            return lengths
        if budget < 0:
            break
    with stage((attempt + 1) / (_ATTEMPTS + 1), 1):
        lengths[pending] = _dissect(graph, positions, ends[:, pending])
    return lengths


def _dissect(graph: Any, positions: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Cut the graph in two. A path either passes through a node on the cut, or stays on one side of it."""
    lengths = np.full(ends.shape[1], np.inf)
    is_left = np.zeros(len(positions), bool)
    is_left[np.argsort(positions[:, np.ptp(positions, axis=0).argmax()], kind="stable")[: len(positions) // 2]] = True
    tails, heads = graph.tocoo().coords
    cut = np.unique(tails[is_left[tails] & ~is_left[heads]])
    if len(np.unique(ends[0])) <= 2 * len(cut) + _VISITS // len(positions):
        for trees in grow_trees(graph, ends[0], np.full(len(lengths), np.inf)):
            lengths[trees.pairs] = trees.lengths[trees.row, ends[1, trees.pairs]]
        return lengths
    with stage(0, 0.4):
        for trees in grow_trees(graph, cut, np.full(len(cut), np.inf)):
            for from_cut in trees.lengths:
                np.minimum(lengths, from_cut[ends[0]] + from_cut[ends[1]], out=lengths)
    sides = is_left, ~is_left
    is_left[cut] = False
    for index, side in enumerate(sides):
        if len(pairs := np.flatnonzero(side[ends].all(0))):
            with stage(0.4 + 0.3 * index, 0.7 + 0.3 * index):
                within = _dissect(graph[side][:, side], positions[side], (np.cumsum(side) - 1)[ends[:, pairs]])
            lengths[pairs] = np.minimum(lengths[pairs], within)
    return lengths
