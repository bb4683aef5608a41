"""The blocks and samples of a run whose rows this process reads, from memory or from a file."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from somviewer.core.chunks import even_size, map_chunks, rows_at
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.data.statistics import scan_rows
from somviewer.core.progress import report, stage
from somviewer.core.search import Search
from somviewer.core.sums import tree_sum
from somviewer.core.training.batch.blocks import Block
from somviewer.core.training.batch.plan import Plan, block_ranges, rows_worth_summing
from somviewer.core.training.training_rows import TrainingRows

# What a block adds up for a search: `Block.sums` or `Block.hits`.
Tally = Callable[[Block, Search], np.ndarray]
# That of each block of the data, in order.
BlockSums = Callable[[Tally, Search], Iterator[np.ndarray]]

# The most of a sample that one thread takes at once.
_PART_VALUES = 2**21
_PART_ROWS = 2**14


class LocalRows:
    """Rows in memory are prepared once. Those of a lazy matrix are read anew in each epoch, a block at a time."""

    def __init__(self, rows: TrainingRows, plan: Plan) -> None:
        self._rows, self._plan = rows, plan
        self._parts = block_ranges(len(rows.data), len(rows.mask), plan.units)
        self._kept: dict[int, Block] = {}

    def sums(self, tally: Tally, search: Search) -> Iterator[np.ndarray]:
        """The `BlockSums` of all rows."""
        for index, part in enumerate(self._parts):
            with stage(index / len(self._parts), (index + 1) / len(self._parts)):
                with stage(0, 0):
                    block = self._block(part)
                result = tally(block, search)
                del block
            yield result

    def whole(self) -> Block | None:
        """The block of all rows, if they are in memory and make just one."""
        is_whole = len(self._parts) == 1 and isinstance(self._rows.data.values, np.ndarray)
        return self._block(self._parts[0]) if is_whole else None

    def _block(self, part: slice) -> Block:
        values, shares = self._rows.data.values, self._rows.shares
        if isinstance(values, LazyMatrix):
            return Block(self._plan, _read(values, part), shares(part))
        if part.start not in self._kept:
            self._kept[part.start] = Block(self._plan, values[part], shares(part))
        return self._kept[part.start]


def sample_coordinates(rows: TrainingRows, plan: Plan, whole: Block | None, picked: np.ndarray) -> np.ndarray:
    """The rows at the rising indices `picked`, as float32 coordinates in the search's frame."""
    if whole:
        return whole.coordinates(picked)
    return Block(replace(plan, cells=None), _read(rows.data.values, picked), None).coordinates(np.arange(len(picked)))


def sample_sums(
    rows: TrainingRows, plan: Plan, whole: Block | None, picked: np.ndarray, search: Search, lists: np.ndarray | None
) -> np.ndarray:
    """The `Block.point_sums` of the rows at the rising indices `picked`.

    A part is gathered, searched and summed while it is in the cache, and each core takes its own.
    """
    (units, features), plan = search.codebook.shape, replace(plan, cells=None) if lists is None else plan

    # Two threads that both read single rows from a file take twice as long as one.
    reading = threading.Lock()

    def add_up(part: slice) -> np.ndarray:
        if whole:
            return whole.point_sums(search, lists, picked[part])
        with reading:
            values = _read(rows.data.values, picked[part])
        return Block(plan, values, None).point_sums(search, lists, np.arange(len(values)))

    most = max(min(_PART_VALUES // features, _PART_ROWS), rows_worth_summing(features, units))
    half = max(-(-len(picked) // 2), search.rows_worth_sharing)
    return tree_sum(map_chunks(add_up, len(picked), even_size(len(picked), min(most, half))))


def _read(values: np.ndarray | LazyMatrix, rows: slice | np.ndarray) -> np.ndarray:
    """Some rows in memory. From a file they come in pieces, so that the user can stop in between."""
    if isinstance(values, np.ndarray):
        return rows_at(values, rows)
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
