"""Average linkage of the units that have hits."""

import numpy as np

from somviewer.core.chunks import sample
from somviewer.core.segmentation.kmeans import nearest
from somviewer.core.segmentation.ward import cut_tree

# The distances between so many units take 36 MB.
_MOST_POINTS = 3000


def average_partitions(points: np.ndarray, weights: np.ndarray, most: int) -> list[np.ndarray]:
    """A label per point for each number of clusters from 1 to `most`. Points of weight 0 follow the nearest other."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    linked = sample(np.flatnonzero(weights), max(_MOST_POINTS, most))
    if len(linked) < 2:
        return [np.zeros(len(points), np.intp)]
    merges = [(int(a), int(b)) for a, b, *_ in linkage(pdist(points[linked]), "average")]
    leader = nearest(points, points[linked])[0]
    leader[linked] = np.arange(len(linked))
    return [labels[leader] for labels in cut_tree(merges, len(linked), most)]
