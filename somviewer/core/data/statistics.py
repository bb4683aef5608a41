"""What one pass over the rows tells about each feature."""

import hashlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks, power_of_two
from somviewer.core.data.dataset import Dataset, require_finite
from somviewer.core.limits import MAX_MAGNITUDE
from somviewer.core.search.scores import layout, zero_missing

# Gives `function(values, first_row)` for each chunk of `scan_rows` rows, in order.
Scan = Callable[[Callable[[np.ndarray, int], Any]], Iterator[Any]]

# Gives the values that stand in for a chunk's, from the chunk and its first row.
Prepare = Callable[[np.ndarray, int], np.ndarray]

SCAN_VALUES = 2**18
_HELD_VALUES = 2**22
_PER_FEATURE = "count", "mean", "deviation", "minimum", "maximum"


@dataclass(frozen=True, eq=False)
class ColumnStatistics:
    """Per feature, over its known values; all 0 for a feature that has none. `deviation` divides by count - 1."""

    data: Dataset
    count: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray
    minimum: np.ndarray
    maximum: np.ndarray
    prepare: Prepare | None = None

    def with_features(self, features: np.ndarray, other: "ColumnStatistics") -> "ColumnStatistics":
        """With those of some `features` replaced by `other`, which has just as many."""
        parts = {name: getattr(self, name).copy() for name in _PER_FEATURE}
        for name, part in parts.items():
            part[features] = getattr(other, name)
        return replace(self, **parts)

    def of_features(self, features: np.ndarray) -> "ColumnStatistics":
        return replace(self, **{name: getattr(self, name)[features] for name in _PER_FEATURE})

    def distinct(self, feature: int) -> tuple[np.ndarray, np.ndarray]:
        """One feature's distinct known values in rising order, and how often each occurs."""

        def read(rows: slice) -> np.ndarray:
            values = self.data.values[rows]
            return (self.prepare(values, rows.start) if self.prepare else values)[:, feature].copy()

        column = np.concatenate(list(map_chunks(read, len(self.data), self.data.chunk_rows)), dtype=float)
        return np.unique(column[~np.isnan(column)] if self.count[feature] else [0.0], return_counts=True)


def scan_rows(features: int) -> int:
    return power_of_two(SCAN_VALUES // features)


def local_scan(data: Dataset) -> Scan:
    size = scan_rows(len(data.names))
    return lambda function: map_chunks(lambda rows: function(data.values[rows], rows.start), len(data), size)


def column_statistics(data: Dataset, scan: Scan | None = None, prepare: Prepare | None = None) -> ColumnStatistics:
    """Of the values, or of what `prepare` makes of them. Refuses infinities, which a lazy matrix shows only now."""
    summaries: list[np.ndarray] = []
    for summary in (scan or local_scan(data))(partial(_summarise, data.names, prepare)):
        # With many features, the summaries of all chunks would be larger than the data.
        if len(summaries) > 1 and len(summaries) * summary.size > _HELD_VALUES:
            summaries = [_merged(summaries, per_row=False)]
        summaries.append(summary)
    count, mean, variance, low, high = np.nan_to_num(_merged(summaries, per_row=True), posinf=np.inf)
    return ColumnStatistics(data, count.astype(int), low + mean, np.sqrt(variance), low, high, prepare)


def _merged(summaries: list[np.ndarray], per_row: bool) -> np.ndarray:
    """The summary of all their rows. With `per_row`, it has the variance in place of the sum of squares."""
    counts, means, squares, lows, highs = np.stack(summaries, axis=1)
    count, low, high = counts.sum(0), np.fmin.reduce(lows), np.fmax.reduce(highs)
    means += np.nan_to_num(lows - low)
    mean = (counts * means).sum(0) / np.maximum(count, 1)
    spread = ((squares + counts * (means - mean) ** 2) / (np.maximum(count - 1, 1) if per_row else 1)).sum(0)
    return np.array([count, mean, spread, low, high])


def _summarise(names: tuple[str, ...], prepare: Prepare | None, values: np.ndarray, first_row: int) -> np.ndarray:
    given = prepare(values, first_row) if prepare else values
    block = np.asarray(given, order=layout(given.shape[1]))
    low, high = (_down_columns(each.reduce, block).astype(float) for each in (np.fmin, np.fmax))
    if (np.maximum(-low, high) > MAX_MAGNITUDE).any():
        require_finite(values, names, first_row)
    # Measured from one of its own values, a feature keeps its digits however far it is from the origin.
    block = block.astype(float)
    block -= low
    count, total = np.full(len(low), len(block)), _down_columns(np.add.reduce, block)
    if np.isnan(total).any():
        count, total = count - zero_missing(block).sum(0), _down_columns(np.add.reduce, block)
    mean = total / np.maximum(count, 1)
    return np.array([count, mean, np.einsum("ij,ij->j", block, block) - total * mean, low, high])


def _down_columns(reduce: Callable[[np.ndarray], np.ndarray], block: np.ndarray) -> np.ndarray:
    """`reduce(block)`. Short rows are first put side by side, since numpy takes as long for each as for 500 values."""
    rows, features = block.shape
    side_by_side = math.gcd(rows, power_of_two(2048 // features)) if block.flags.c_contiguous else 1
    return reduce(reduce(block.reshape(-1, side_by_side * features)).reshape(-1, features))


def data_hash(data: Dataset) -> str:
    """A fingerprint of the feature values that survives reordering the rows and storing them in single precision."""
    return _fingerprint(data, sum(local_scan(data)(_bit_sums), np.zeros(len(data.names), np.uint64)))


def statistics_and_hash(data: Dataset, scan: Scan) -> tuple[ColumnStatistics, str]:
    """`column_statistics` and `data_hash` from one pass over the rows."""
    sums = np.zeros(len(data.names), np.uint64)

    def summing_bits(function: Callable[[np.ndarray, int], Any]) -> Iterator[Any]:
        for result, bits in scan(partial(_with_bit_sums, function)):
            np.add(sums, bits, out=sums)
            yield result

    return column_statistics(data, summing_bits), _fingerprint(data, sums)


def _fingerprint(data: Dataset, bit_sums: np.ndarray) -> str:
    return hashlib.sha256(str([len(data), *bit_sums.tolist()]).encode()).hexdigest()


def _with_bit_sums(function: Callable[[np.ndarray, int], Any], values: np.ndarray, first_row: int) -> tuple[Any, Any]:
    return function(values, first_row), _bit_sums(values, first_row)


def _bit_sums(values: np.ndarray, _: int) -> np.ndarray:
    with np.errstate(over="ignore"):
        block = np.add(values, 0, dtype=np.float32, order=layout(values.shape[1]))
    bits = block.view(np.uint32)
    if (missing := np.isnan(block)).any():
        bits *= ~missing
    return _down_columns(partial(np.add.reduce, dtype=np.uint64), bits)
