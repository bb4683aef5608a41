"""Each feature's mean over groups of rows, in one pass."""

from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.lazy import LazyMatrix


def group_means(values: np.ndarray | LazyMatrix, groups: np.ndarray, count: int) -> np.ndarray:
    """`count` x features, NaN where a group has no value. A row of group -1 is in none."""
    return weighted_means(values, membership(groups, count))


def membership(groups: np.ndarray, count: int) -> Any:
    """`count` x rows, sparse: 1 where a row is in a group."""
    from scipy.sparse import csc_array

    rows = np.flatnonzero(groups >= 0)
    return csc_array((np.ones(len(rows)), (groups[rows], rows)), shape=(count, len(groups)))


def weighted_means(values: np.ndarray | LazyMatrix, weights: Any) -> np.ndarray:
    """One mean per feature for each line of the sparse `weights`, groups x rows. Only rows that count are read."""
    weights = weights.tocsc()
    used = np.flatnonzero(np.diff(weights.indptr))

    def sums(part: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        block, own = values[used[part]].astype(float), weights[:, used[part]].tocsr()
        groups, known = np.flatnonzero(np.diff(own.indptr)), ~np.isnan(block)
        return groups, own[groups] @ np.where(known, block, 0), own[groups] @ known.astype(float)

    totals, counts = np.zeros((2, weights.shape[0], values.shape[1]))
    for groups, total, count in map_chunks(sums, len(used), max(1, 2**19 // values.shape[1])):
        totals[groups] += total
        counts[groups] += count
    return totals / np.where(counts > 0, counts, np.nan)
