"""Batch training: each epoch sums the rows by BMU, and smooths those sums over the grid."""

from collections.abc import Callable, Iterator

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.data.statistics import scan_rows
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.neighbourhood import smooth
from somviewer.core.progress import report, stage
from somviewer.core.sums import tree_sum
from somviewer.core.training.blocks import Block, Plan, block_ranges
from somviewer.core.training.training_rows import TrainingRows

# The sums of each block of the data, in order, for a codebook.
BlockSums = Callable[[np.ndarray], Iterator[np.ndarray]]

# A smaller sum of weights is on its way to underflow, and dividing by it would give noise.
_NO_WEIGHT = 1e-290


def local_sums(rows: TrainingRows, plan: Plan, epochs: int) -> BlockSums:
    """Rows in memory are prepared once. Those of a lazy matrix are read anew in each epoch, a block at a time."""
    values = rows.data.values
    is_lazy = isinstance(values, LazyMatrix)
    parts = block_ranges(len(values), len(rows.mask), plan.units)
    kept: dict[int, Block] = {}

    def sums(codebook: np.ndarray) -> Iterator[np.ndarray]:
        search = plan.search(codebook)
        for index, part in enumerate(parts):
            with stage(index / len(parts), (index + 1) / len(parts)):
                if index not in kept:
                    with stage(0, 0):
                        kept[index] = Block(plan, _read(values, part), rows.shares(part), 1 if is_lazy else epochs)
                result = (kept.pop(index) if is_lazy else kept[index]).sums(search)
            yield result

    return sums


def _read(values: np.ndarray | LazyMatrix, rows: slice) -> np.ndarray:
    """A range of rows in memory. From a file it comes in pieces, so that the user can stop in between."""
    if isinstance(values, np.ndarray):
        return values[rows]
    block = np.empty((rows.stop - rows.start, values.shape[1]), values[:1].dtype)
    for part in ranges(len(block), 4 * scan_rows(values.shape[1])):
        report(part.start / len(block))
        block[part] = values[rows.start + part.start : rows.start + part.stop]
    return block


def batch_epoch(
    codebook: np.ndarray, block_sums: BlockSums, rows: TrainingRows, plan: Plan, grid: Grid, kernel: str, radius: float
) -> np.ndarray:
    """The next codebook. An entry that no known value reaches stays as it was."""
    features = codebook.shape[1]
    sums = tree_sum(block_sums(codebook))
    with stage(1, 1):
        sums = smooth(grid, sums, kernel, radius)
    weight = sums[:, features, None]
    if plan.gaps:
        weight = np.repeat(weight, features, axis=1)
        weight[:, plan.gaps] = sums[:, features + 1 :]
    means = plan.scaled_means(sums[:, :features] / np.maximum(weight, _NO_WEIGHT))
    # A mean lies between the extremes. Holding it there keeps a constant feature free of rounding noise.
    np.clip(means, *rows.extremes, out=means)
    if (unreached := weight < _NO_WEIGHT).any():
        np.copyto(means, codebook, where=unreached)
    return means
