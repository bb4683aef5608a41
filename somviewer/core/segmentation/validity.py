"""The silhouette and the Davies-Bouldin index of each number of segments."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.samples import euclidean, sample_rows
from somviewer.core.chunks import sample
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.progress import report
from somviewer.core.segmentation.segmenting import Divisions
from somviewer.core.sums import sum_by_unit

_MOST_POINTS = 1500


@dataclass(frozen=True, eq=False)
class Validity:
    """For each of `counts`: the mean silhouette (higher is better) and the Davies-Bouldin index (lower is better).

    Both favour round groups, and are NaN where the rows fall in one segment.
    """

    counts: np.ndarray
    silhouette: np.ndarray
    davies_bouldin: np.ndarray


def validity(som: Map, ev: Evaluation | None, divisions: Divisions) -> Validity:
    """On a sample of the rows, with gaps filled from their BMUs, or on the units where there are no rows."""
    from scipy.spatial.distance import pdist, squareform

    if ev is not None and ev.mapped_rows:
        rows = sample_rows(ev, _MOST_POINTS)
        units, residuals = ev.bmu[rows], np.nan_to_num(ev.residuals(rows))
    else:
        units, residuals = sample(np.arange(som.units), _MOST_POINTS), np.zeros(1)
    points = euclidean(som, som.codebook[units] + residuals)
    distances, counts = squareform(pdist(points)), np.array(divisions.counts)
    scores = np.full((2, len(counts)), np.nan)
    for place, count in enumerate(divisions.counts):
        report(place / len(counts))
        if (labels := np.unique(divisions.of_unit[count][units], return_inverse=True)[1]).any():
            scores[:, place] = _silhouette(distances, labels), _davies_bouldin(points, labels)
    return Validity(counts, *scores)


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    """Rousseeuw's: a point that is alone in its group scores 0."""
    sizes, own = np.bincount(labels), (labels, np.arange(len(labels)))
    sums = sum_by_unit(distances, labels, len(sizes))
    inner, means = sums[own] / np.maximum(sizes[labels] - 1, 1), sums / sizes[:, None]
    means[own] = np.inf
    outer = means.min(0)
    larger = np.maximum(inner, outer)
    return float(
        np.divide(outer - inner, larger, np.zeros(len(labels)), where=(sizes[labels] > 1) & (larger > 0)).mean()
    )


def _davies_bouldin(points: np.ndarray, labels: np.ndarray) -> float:
    from scipy.spatial.distance import cdist

    sizes = np.bincount(labels)
    centres = sum_by_unit(points, labels, len(sizes)) / sizes[:, None]
    spreads = np.bincount(labels, np.linalg.norm(points - centres[labels], axis=1)) / sizes
    gaps = cdist(centres, centres)
    return float(((spreads[:, None] + spreads) / np.where(gaps > 0, gaps, np.inf)).max(1).mean())
