"""What one pass over the rows tells about each feature."""

import hashlib
from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.dataset import Dataset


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
    def summarise(rows: slice) -> np.ndarray:
        block = np.array(data.values[rows].T, float, order="C")
        count = (~np.isnan(block)).sum(1)
        mean = np.nansum(block, 1) / np.maximum(count, 1)
        squares = np.nansum((block - mean[:, None]) ** 2, 1)
        return np.array([count, mean, squares, np.fmin.reduce(block, 1), np.fmax.reduce(block, 1)])

    counts, means, squares, lows, highs = np.stack(list(map_chunks(summarise, len(data), data.chunk_rows)), axis=1)
    count = counts.sum(0)
    low, high = np.nan_to_num(np.fmin.reduce(lows)), np.nan_to_num(np.fmax.reduce(highs))
    # Rounding must not give a constant feature a tiny spread, which scaling would blow up.
    mean = np.where(low == high, low, (counts * means).sum(0) / np.maximum(count, 1))
    variance = (squares + counts * (means - mean) ** 2).sum(0) / np.maximum(count - 1, 1)
    return ColumnStatistics(data, count.astype(int), mean, np.sqrt(variance) * (low != high), low, high)


def data_hash(data: Dataset) -> str:
    """A fingerprint of the feature values that survives reordering the rows and storing them in single precision."""

    def bit_sums(rows: slice) -> np.ndarray:
        with np.errstate(over="ignore"):
            block = data.values[rows].astype(np.float32)
        block[np.isnan(block)] = 0
        return block.view(np.uint32).sum(0, np.uint64)

    sums = np.sum(list(map_chunks(bit_sums, len(data), data.chunk_rows)), axis=0)
    return hashlib.sha256(str([len(data), *sums.tolist()]).encode()).hexdigest()
