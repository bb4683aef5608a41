"""Lloyd's k-means under a mask, with weights and missing values."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.progress import stage
from somviewer.core.search import Search
from somviewer.core.search.scores import zero_missing
from somviewer.core.sums import sum_by_unit


@dataclass(frozen=True, eq=False)
class Partition:
    """`labels` and `distances` give each point's nearest centre; `cost` is the weighted sum of their squares."""

    centres: np.ndarray
    labels: np.ndarray
    distances: np.ndarray
    cost: float


def nearest(points: np.ndarray, centres: np.ndarray, mask: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each point's nearest centre, and the distance to it."""
    search = Search(centres, np.ones(centres.shape[1]) if mask is None else mask)
    parts = map_chunks(lambda rows: search.nearest(points[rows], 1), len(points), search.chunk_rows)
    labels, distances = (np.concatenate(part)[:, 0] for part in zip(*parts, strict=True))
    return labels, distances


def _assign(points: np.ndarray, weights: np.ndarray, centres: np.ndarray, mask: np.ndarray) -> Partition:
    labels, distances = nearest(points, centres, mask)
    return Partition(centres, labels, distances, float(weights @ distances**2))


def centroids(points: np.ndarray, weights: np.ndarray, labels: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """The weighted mean of each label's points, over their known values; `fallback`'s value where there are none."""
    count = len(fallback)
    sums, totals = sum_by_unit(points, labels, count, weights), np.bincount(labels, weights, count)[:, None]
    if np.isnan(sums).any():
        known = ~zero_missing(points := points.copy())
        sums, totals = (sum_by_unit(terms, labels, count, weights) for terms in (points, known))
    return np.divide(sums, totals, out=fallback.copy(), where=totals > 0)


def kmeans(
    points: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    mask: np.ndarray,
    random: np.random.Generator,
    rounds: int = 30,
) -> Partition:
    """Improve `centres` until a round gains under 0.1%. Each point needs a known value under the mask.

    A centre with no points, such as a repeat of another, jumps to a point drawn by its squared error, as in k-means++.
    """
    with stage(0, 0):
        found = _assign(points, weights, centres, mask)
    for done in range(rounds):
        centres = centroids(points, weights, found.labels, found.centres)
        errors = weights * found.distances**2
        idle = np.flatnonzero(np.bincount(found.labels, weights, len(centres)) == 0)[: np.count_nonzero(errors)]
        if len(idle):
            drawn = random.choice(len(points), len(idle), replace=False, p=errors / errors.sum())
            centres[idle] = np.where(np.isnan(points[drawn]), centres[found.labels[drawn]], points[drawn])
        with stage(done / rounds, (done + 1) / rounds):
            before, found = found.cost, _assign(points, weights, centres, mask)
        if not len(idle) and found.cost >= 0.999 * before:
            break
    return found
