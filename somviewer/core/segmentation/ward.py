"""Ward's method, in which only clusters that touch may merge."""

import heapq

import numpy as np

from somviewer.core.progress import report
from somviewer.core.segmentation.kmeans import nearest


def ward_partitions(points: np.ndarray, weights: np.ndarray, edges: np.ndarray, most: int) -> list[np.ndarray]:
    """A label per point for each number of clusters, from the fewest that the edges allow up to `most`.

    With no edges at all, any two clusters may merge.
    """
    return cut_tree(_merges(points, weights, edges), len(points), most)


def ward_within(
    points: np.ndarray, weights: np.ndarray, edges: np.ndarray, groups: np.ndarray, most: int
) -> list[np.ndarray]:
    """`ward_partitions` that begin with the `groups`, numbered from 0, and never merge across them."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    if not len(edges):
        # Points that have no edges get some to their nearest.
        near = KDTree(points).query(points, range(2, min(len(points), 7) + 1))[1]
        edges = np.column_stack([np.arange(near.size) // near.shape[1], near.ravel()])
        edges = edges[edges[:, 0] != edges[:, 1]]
    inner = [edges[groups[edges[:, 0]] == groups[edges[:, 1]]]]
    piece = connected_components(coo_array((np.ones(len(inner[0])), inner[0].T), (len(points),) * 2), False)[1]
    # A group may lie in several pieces, so the others get edges to the most similar points of the largest.
    for group in range(groups.max() + 1):
        is_main = piece == np.bincount(piece[groups == group]).argmax()
        main, rest = np.flatnonzero(is_main), np.flatnonzero((groups == group) & ~is_main)
        if len(rest):
            inner.append(np.column_stack([rest, main[nearest(points[rest], points[main])[0]]]))
    joined = np.concatenate(inner)
    return ward_partitions(points, weights, joined, most) if len(joined) else [groups]


def cut_tree(merges: list[tuple[int, int]], count: int, most: int) -> list[np.ndarray]:
    """A label for each of `count` points, for each number of clusters from the fewest that the merges reach to `most`.

    Merge number i makes cluster `count + i`.
    """
    fewest = count - len(merges)
    done = count - max(most, fewest)
    cluster = list(range(count + done))
    for step in reversed(range(done)):
        cluster[merges[step][0]] = cluster[merges[step][1]] = cluster[count + step]
    left, labels = np.unique(cluster[:count], return_inverse=True)
    alive, partitions = left.tolist(), [labels]
    for step in range(done, len(merges)):
        kept = [each for each in alive if each not in merges[step]]
        place = {each: index for index, each in enumerate(kept)}
        partitions.append(np.array([place.get(each, len(kept)) for each in alive])[partitions[-1]])
        alive = [*kept, count + step]
    return partitions[::-1]


def _merges(points: np.ndarray, weights: np.ndarray, edges: np.ndarray) -> list[tuple[int, int]]:
    """The pairs that merge, cheapest first. Merge number i makes cluster `len(points) + i`."""
    count = len(points)
    centres, sizes = np.concatenate([points, points]), np.concatenate([weights, weights])
    alive = set(range(count))
    touching: list[set[int]] = [set() for _ in range(count)]
    for a, b in zip(*edges.T.tolist(), strict=True):
        touching[a].add(b)
        touching[b].add(a)

    # Each cluster has one offer in the heap: its cheapest merge when it was made. No pair costs less than the later
    # of its two offers, so an offer whose partner is gone need only be renewed when it comes to the top.
    offers = [(-1.0, a, -1) for a in range(count)]
    merges: list[tuple[int, int]] = []
    while offers:
        _, a, b = heapq.heappop(offers)
        if a not in alive:
            continue
        if b in alive:
            new = count + len(merges)
            merges.append((a, b))
            sizes[new] = sizes[a] + sizes[b]
            centres[new] = centres[a] + (centres[b] - centres[a]) * (sizes[b] / sizes[new])
            alive ^= {a, b, new}
            touching.append((touching[a] | touching[b]) - {a, b})
            for other in touching[new]:
                touching[other] -= {a, b}
                touching[other].add(new)
            a = new
            if len(merges) % 512 == 0:
                report(len(merges) / count)
        if partners := touching[a] if len(edges) else alive - {a}:
            others = np.fromiter(partners, np.intp, len(partners))
            gaps, size = centres.take(others, 0) - centres[a], sizes.take(others)
            costs = np.vecdot(gaps, gaps) * size / (size + sizes[a])
            best = costs.argmin()
            heapq.heappush(offers, (float(costs[best] * sizes[a]), a, int(others[best])))
    return merges
