"""Batch training: each epoch sums the rows by BMU, and smooths those sums over the grid."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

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


def local_sums(rows: TrainingRows, plan: Plan, searches: int) -> BlockSums:
    """Rows in memory are prepared once. Those of a lazy matrix are read anew in each epoch, a block at a time."""
    values = rows.data.values
    is_lazy = isinstance(values, LazyMatrix)
    parts = block_ranges(len(values), len(rows.mask), plan.units)
    kept: dict[int, Block] = {}

    def block(part: slice) -> Block:
        if is_lazy:
            return Block(plan, _read(values, part), rows.shares(part), 1)
        if part.start not in kept:
            kept[part.start] = Block(plan, values[part], rows.shares(part), searches)
        return kept[part.start]

    return partial(_sums, plan, parts, block)


def sample_sums(rows: TrainingRows, plan: Plan, picked: np.ndarray) -> BlockSums:
    """The sums of the rows at the rising indices `picked`, without weights."""
    parts = block_ranges(len(picked), len(rows.mask), plan.units)
    return partial(_sums, plan, parts, lambda part: Block(plan, _read(rows.data.values, picked[part]), None, 1))


def _sums(
    plan: Plan, parts: list[slice], block: Callable[[slice], Block], codebook: np.ndarray
) -> Iterator[np.ndarray]:
    search = plan.search(codebook)
    for index, part in enumerate(parts):
        with stage(index / len(parts), (index + 1) / len(parts)):
            with stage(0, 0):
                ready = block(part)
            result = ready.sums(search)
            del ready
        yield result


def _read(values: np.ndarray | LazyMatrix, rows: slice | np.ndarray) -> np.ndarray:
    """Some rows in memory. From a file they come in pieces, so that the user can stop in between."""
    if isinstance(values, np.ndarray):
        return values[rows]
    is_range = isinstance(rows, slice)
    indices = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
    block = np.empty((len(indices), values.shape[1]), values[:1].dtype)
    # A piece ends where the file's next stretch begins, so its time is bounded however far apart the rows lie.
    stretches = indices // (4 * scan_rows(values.shape[1]))
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(stretches)) + 1, len(indices)]):
        report(start / len(block))
        piece = indices[start:stop]
        block[start:stop] = values[slice(int(piece[0]), int(piece[-1]) + 1) if is_range else piece]
    return block


def unit_sums(codebook: np.ndarray, competitors: np.ndarray, block_sums: BlockSums) -> np.ndarray:
    """The sums of all blocks when only the `competitors` can win rows."""
    if len(competitors) == len(codebook):
        return tree_sum(block_sums(codebook))
    won = tree_sum(block_sums(codebook[competitors]))
    sums = np.zeros((len(codebook), won.shape[1]))
    sums[competitors] = won
    return sums


def next_codebook(
    codebook: np.ndarray, sums: np.ndarray, rows: TrainingRows, plan: Plan, grid: Grid, kernel: str, radius: float
) -> np.ndarray:
    """The smoothed means. An entry that no known value reaches stays as it was."""
    features = codebook.shape[1]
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
