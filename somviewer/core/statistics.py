"""What one pass over the rows tells about each feature."""

import hashlib
from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.dataset import Dataset, require_finite
from somviewer.core.limits import MAX_MAGNITUDE
from somviewer.core.scores import layout, zero_missing


@dataclass(frozen=True, eq=False)
class ColumnStatistics:
    """Per feature, over its known values; all 0 for a feature that has none. `deviation` divides by count - 1."""

    data: Dataset
    count: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    minimum: np.ndarray
    maximum: np.ndarray

    def distinct(self, feature: int) -> tuple[np.ndarray, np.ndarray]:
        """One feature's distinct known values in rising order, and how often each occurs."""
        parts = map_chunks(lambda rows: self.data.values[rows][:, feature].copy(), len(self.data), self.data.chunk_rows)
        column = np.concatenate(list(parts), dtype=float)
        return np.unique(column[~np.isnan(column)] if self.count[feature] else [0.0], return_counts=True)


def column_statistics(data: Dataset) -> ColumnStatistics:
    """Also refuses infinities, which a lazy matrix shows only as it is read."""

    def summarise(rows: slice) -> np.ndarray:
        raw = data.values[rows]
        block = np.array(raw, float, order=layout(len(data.names)))
        low, high = np.fmin.reduce(block), np.fmax.reduce(block)
        if (np.maximum(-low, high) > MAX_MAGNITUDE).any():
            require_finite(raw, data.names, rows.start)
        # Measured from one of its own values, a feature keeps its digits however far it is from the origin.
        block -= low
        count, total = np.full(len(low), len(block)), block.sum(0)
        if np.isnan(total).any():
            count, total = count - zero_missing(block).sum(0), block.sum(0)
        mean = total / np.maximum(count, 1)
        return np.array([count, mean, np.einsum("ij,ij->j", block, block) - total * mean, low, high])

    counts, means, squares, lows, highs = np.stack(list(map_chunks(summarise, len(data), data.chunk_rows)), axis=1)
    count = counts.sum(0)
    low, high = np.nan_to_num(np.fmin.reduce(lows)), np.nan_to_num(np.fmax.reduce(highs))
    means += np.nan_to_num(lows - low)
    mean = (counts * means).sum(0) / np.maximum(count, 1)
    variance = ((squares + counts * (means - mean) ** 2) / np.maximum(count - 1, 1)).sum(0)
    return ColumnStatistics(data, count.astype(int), low + mean, np.sqrt(variance), low, high)


def data_hash(data: Dataset) -> str:
    """A fingerprint of the feature values that survives reordering the rows and storing them in single precision."""

    def bit_sums(rows: slice) -> np.ndarray:
        with np.errstate(over="ignore"):
            block = np.add(data.values[rows], 0, dtype=np.float32, order=layout(len(data.names)))
        if (missing := np.isnan(block)).any():
            block[missing] = 0
        return block.view(np.uint32).sum(0, np.uint64)

    sums = np.sum(list(map_chunks(bit_sums, len(data), data.chunk_rows)), axis=0)
    return hashlib.sha256(str([len(data), *sums.tolist()]).encode()).hexdigest()
