"""Telling whether a row is one that has been met before, without keeping the rows."""

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.dataset import Dataset


def fingerprints(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """64 bits for each of the `rows`, equal for rows whose features are equal in single precision."""
    places = np.arange(1, len(data.names) + 1, dtype=np.uint64) << np.uint64(32)

    def of(part: slice) -> np.ndarray:
        with np.errstate(over="ignore"):
            values = np.add(data.values[rows[part]], 0, dtype=np.float32)
        bits = np.where(np.isnan(values), np.uint32(2**32 - 1), values.view(np.uint32)) + places
        # SplitMix64's mixing, so that no two plain rows add up alike.
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        return bits.sum(1, np.uint64)

    return np.concatenate([np.zeros(0, np.uint64), *map_chunks(of, len(rows), data.chunk_rows)])


def order_check(data: Dataset) -> str:
    """A text that is equal for tables with the same rows in the same order."""
    found = fingerprints(data, np.arange(len(data)))
    return f"{len(data)}:{(found * np.arange(1, 2 * len(found), 2, dtype=np.uint64)).sum(dtype=np.uint64):x}"


def repeats_are_usual(distinct: int, rows: int) -> bool:
    """Whether equal rows are a matter of course, as with a few categories, and not copies of one case."""
    return 4 * distinct < rows
