"""What a map's quantization error can be held against: k-means, the data's spread, and rows that it has not seen."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.samples import affordable, patches, sample_rows
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.progress import stage
from somviewer.core.segmentation.kmeans import centroids, kmeans, nearest
from somviewer.core.training.algorithms import retrain

MOST_CENTRES = 600
MOST_ROWS = 30_000
HELD_OUT_SHARE = 0.2


@dataclass(frozen=True)
class Baseline:
    """Mean distances of the same `rows` to the map's `centres` units, to as many k-means centres, and to the mean."""

    rows: int
    centres: int
    map_error: float
    kmeans_error: float
    spread: float


def scaled_rows(ev: Evaluation, rows: np.ndarray) -> np.ndarray:
    parts = map_chunks(lambda part: ev.map.scaling.apply(ev.data.values[rows[part]]), len(rows), ev.data.chunk_rows)
    return np.concatenate(list(parts))


def kmeans_baseline(ev: Evaluation) -> Baseline:
    """A big map is judged by random patches of it and the rows that they win.

    A sample of the rows alone would leave so few per centre that k-means would learn them by heart.
    """
    som, random = ev.map, np.random.default_rng(0)
    patch = patches(som, 10)
    order = random.permutation(patch.max() + 1)
    sizes, hits = np.cumsum(np.bincount(patch)[order]), np.cumsum(np.bincount(patch, ev.hits)[order])
    enough = np.flatnonzero((sizes >= MOST_CENTRES) & (hits >= min(1000, hits[-1])))
    units = np.isin(patch, order[: enough[0] + 1] if len(enough) else order)
    rows = sample(np.flatnonzero(ev.is_mapped & units[ev.bmu]), affordable(som, MOST_ROWS))
    points, weights, everywhere = scaled_rows(ev, rows), np.ones(len(rows)), scaled_rows(ev, sample_rows(ev, 2000))
    found = kmeans(points, weights, som.codebook[units], som.mask, random, rounds=8)
    mean = centroids(everywhere, np.ones(len(everywhere)), np.zeros(len(everywhere), int), som.codebook[:1])
    distances = ev.distance[rows], found.distances, nearest(points, mean, som.mask)[1]
    return Baseline(len(rows), len(found.centres), *(float(each.mean()) for each in distances))


def holdout_distances(ev: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """Train the map again without a fifth of the rows, and give the errors of rows that it saw and of those."""
    rows = np.random.default_rng(0).permutation(sample_rows(ev, 1_000_000))
    held, seen = (np.sort(part) for part in np.split(rows, [round(len(rows) * HELD_OUT_SHARE)]))
    with stage(0, 0.9):
        som = retrain(ev.map.replace(targets={}), ev.data, seen)
    with stage(0.9, 1):
        seen_errors, held_errors = (som.evaluate(ev.data.take(sample(part, 50_000))).distance for part in (seen, held))
    return seen_errors, held_errors
