"""Groups of similar units, for every count that a slider offers."""

from typing import Any

import numpy as np

from somviewer.core.analysis.samples import euclidean
from somviewer.core.chunks import sample
from somviewer.core.data.recipe import as_floats
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.core.segmentation.average_linkage import average_partitions
from somviewer.core.segmentation.kmeans import centroids, kmeans, nearest
from somviewer.core.segmentation.ward import ward_partitions

METHODS = ("ward", "kmeans", "average")
MOST = 20


class Clustering:
    """A map's units in `fewest` to `most` clusters, all found at once; `suggested` is the count that stands out.

    Ward's clusters are connected on the map, so a mesh has at least as many as it has parts. With `hits`, each unit
    counts as often as it is hit, or once in average linkage, and empty units follow their surroundings.
    """

    def __init__(self, som: Map, method: str = "ward", seed: int = 0, *, hits: Any = None, most: int = MOST) -> None:
        require_one_of("clustering method", method, METHODS)
        random = np.random.default_rng(require_count("seed", seed, 0))
        points, weights = euclidean(som, som.codebook), unit_weights(hits, som.units)
        most = min(require_count("number of clusters", most), int(np.count_nonzero(weights)))
        if method == "ward":
            partitions = ward_partitions(points, with_empty_units(weights), som.edges, most)
        elif method == "average":
            partitions = average_partitions(points, weights, most)
        else:
            partitions = _kmeans_partitions(points, weights, most, random)
        self.method = method
        self.fewest, self.most = int(partitions[0].max()) + 1, int(partitions[-1].max()) + 1
        self._labels, self._elbows = renumbered(partitions, weights), _elbows(points, weights, partitions[:MOST])
        self.suggested = self.clearest(self.most)

    def clearest(self, most: int) -> int:
        """The count up to `most` at the elbow, where the split just made gained far more than any later one."""
        elbows = self._elbows[: max(most - self.fewest, 0) + 1]
        best = clearest = int(elbows.argmax())
        # Groups within groups show as further elbows right after the first.
        while best + 1 < len(elbows) and elbows[best + 1] >= max(2, elbows[clearest] / 3):
            best += 1
        return self.fewest + best

    def labels(self, count: int | None = None) -> np.ndarray:
        """Each unit's cluster, from 0 to `count` - 1. One more cluster leaves the others their numbers."""
        count = self.suggested if count is None else require_count("number of clusters", count)
        if not self.fewest <= count <= self.most:
            raise InputError(f"This map can have {self.fewest} to {self.most} clusters, not {count}.")
        return self._labels[count - self.fewest].copy()


def cluster_units(som: Map, count: int | None = None, method: str = "ward", hits: Any = None) -> np.ndarray:
    """Each unit's cluster, from 0 to `count` - 1; by default as many as `Clustering` suggests."""
    return Clustering(som, method, hits=hits, most=MOST if count is None else count).labels(count)


def unit_weights(hits: Any, units: int) -> np.ndarray:
    weights = np.ones(units) if hits is None else as_floats("hits", hits).ravel()
    if len(weights) != units or not (np.isfinite(weights).all() and (weights >= 0).all()):
        raise InputError(f"The hits must be {units:,} finite numbers of at least 0, one per unit.")
    return weights if weights.any() else np.ones(units)


def with_empty_units(weights: np.ndarray) -> np.ndarray:
    """Weights in which empty units weigh just enough to choose the nearer side."""
    return weights + 1e-9 * weights[weights > 0].min()


def _kmeans_partitions(
    points: np.ndarray, weights: np.ndarray, most: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Each count starts from the one before with a centre more, and keeps the best of a few tries."""
    some, mask = sample(np.flatnonzero(weights), max(1500, most)), np.ones(points.shape[1])
    fitted, fitted_weights = points[some], weights[some]
    centres, partitions = np.average(fitted, 0, fitted_weights)[None], [np.zeros(len(points), np.intp)]
    for count in range(2, most + 1):
        start = np.vstack([centres, centres[:1]])
        with stage(count / most, count / most):
            tries = [kmeans(fitted, fitted_weights, start, mask, random) for _ in range(4)]
            centres = min(tries, key=lambda found: found.cost).centres
            labels = nearest(points, centres)[0]
        if not np.bincount(labels, weights, count).all():
            break
        partitions.append(labels)
    return partitions


def _elbows(points: np.ndarray, weights: np.ndarray, partitions: list[np.ndarray]) -> np.ndarray:
    """For each partition, what its last split gained as a multiple of the most that any later one does."""

    def scatter_between(labels: np.ndarray) -> float:
        centres = centroids(points, weights, labels, np.zeros((labels.max() + 1, points.shape[1])))
        return float(np.bincount(labels, weights) @ np.vecdot(centres, centres))

    if len(partitions) < 3:
        return np.arange(1.0 if partitions[0].any() else len(partitions))
    # The scatter between clusters rises by as much as the scatter within them falls.
    between = np.array([scatter_between(labels) for labels in (0 * partitions[0], *partitions)])
    gains = np.diff(between)
    gains[0] /= max(partitions[0].max(), 1)
    later = np.maximum.accumulate(gains[::-1])[::-1][1:]
    return gains[:-1] / np.maximum(later, 1e-9 * between[-1] or 1)


def renumbered(partitions: list[np.ndarray], weights: np.ndarray) -> list[np.ndarray]:
    """Clusters take the number of the one in the count before that they share most with, and else the next free one."""
    weights = weights + 1e-9 * weights.max()
    result, before = [], np.zeros(len(weights), np.intp)
    for labels in partitions:
        count = int(labels.max()) + 1
        shared = np.bincount(labels * count + before, weights, count**2).reshape(count, count)
        number = np.empty(count, np.intp)
        for _ in range(count):
            cluster, earlier = divmod(int(shared.argmax()), count)
            number[cluster] = earlier
            shared[cluster], shared[:, earlier] = -1, -1
        result.append(before := number[labels])
    return result
