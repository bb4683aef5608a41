"""Batch training: each epoch sums the rows by BMU, and smooths those sums over the grid."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from somviewer.core.chunks import map_chunks, thread_count
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.data.statistics import scan_rows
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.neighbourhood import smooth
from somviewer.core.progress import report, stage
from somviewer.core.search import Search
from somviewer.core.search.pruning import cell_count
from somviewer.core.sums import tree_sum
from somviewer.core.training.blocks import Block, Plan, block_ranges, leaf_rows
from somviewer.core.training.training_rows import TrainingRows

# What a block adds up for a search: `Block.sums` or `Block.hits`.
Tally = Callable[[Block, Search], np.ndarray]
# That of each block of the data, in order, for a codebook.
BlockSums = Callable[[Tally, np.ndarray], Iterator[np.ndarray]]

# A smaller sum of weights is on its way to underflow, and dividing by it would give noise.
_NO_WEIGHT = 1e-290


class LocalRows:
    """Rows in memory are prepared once. Those of a lazy matrix are read anew in each epoch, a block at a time."""

    def __init__(self, rows: TrainingRows, plan: Plan, searches: int) -> None:
        self._rows, self._plan, self._searches = rows, plan, searches
        self._parts = block_ranges(len(rows.data), len(rows.mask), plan.units)
        self._kept: dict[int, Block] = {}

    def sums(self, tally: Tally, codebook: np.ndarray) -> Iterator[np.ndarray]:
        """The `BlockSums` of all rows."""
        return _sums(self._plan, self._parts, self._block, tally, codebook)

    def whole(self) -> Block | None:
        """The block of all rows, if they are in memory and make just one."""
        is_whole = len(self._parts) == 1 and isinstance(self._rows.data.values, np.ndarray)
        return self._block(self._parts[0]) if is_whole else None

    def _block(self, part: slice) -> Block:
        values, shares = self._rows.data.values, self._rows.shares
        if isinstance(values, LazyMatrix):
            return Block.of(self._plan, _read(values, part), shares(part), 1)
        if part.start not in self._kept:
            self._kept[part.start] = Block.of(self._plan, values[part], shares(part), self._searches)
        return self._kept[part.start]


def sample_block(rows: TrainingRows, plan: Plan, picked: np.ndarray, whole: Block | None) -> Block:
    """The rows at the rising indices `picked`, without weights. Given the `whole`, they come from there."""
    return whole.sample(plan, picked) if whole else Block.of(plan, _read(rows.data.values, picked), None, 1)


def sample_coordinates(rows: TrainingRows, plan: Plan, whole: Block | None, picked: np.ndarray) -> np.ndarray:
    """The rows at the rising indices `picked`, as float32 coordinates in the search's frame."""
    return whole.coordinates(picked) if whole else sample_block(rows, plan, picked, None).coordinates(slice(None))


def sample_sums(rows: TrainingRows, plan: Plan, picked: np.ndarray, whole: Block | None) -> BlockSums:
    """The `BlockSums` of the rows at the rising indices `picked`."""
    features = len(rows.mask)

    def block(part: slice) -> Block:
        return sample_block(rows, plan, picked[part], whole)

    def by_leaf(tally: Tally, codebook: np.ndarray) -> Iterator[np.ndarray]:
        """A leaf is gathered, scaled, searched and summed while it is in the cache, and each core takes its own."""
        search = plan.search(codebook)
        return map_chunks(lambda part: tally(block(part), search), len(picked), leaf)

    leaf = leaf_rows(features, plan.units)
    if len(picked) >= 2 * thread_count() * leaf and not cell_count(len(picked), features, plan.units, 1):
        return by_leaf
    return partial(_sums, plan, block_ranges(len(picked), features, plan.units), block)


def _sums(
    plan: Plan, parts: list[slice], block: Callable[[slice], Block], tally: Tally, codebook: np.ndarray
) -> Iterator[np.ndarray]:
    search = plan.search(codebook)
    for index, part in enumerate(parts):
        with stage(index / len(parts), (index + 1) / len(parts)):
            with stage(0, 0):
                ready = block(part)
            result = tally(ready, search)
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
        return tree_sum(block_sums(Block.sums, codebook))
    won = tree_sum(block_sums(Block.sums, codebook[competitors]))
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
