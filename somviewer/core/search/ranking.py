"""The lowest scores in each row of a matrix product, found in tiles that stay in the cache."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from somviewer.core.chunks import even_size, ranges

# Numbers in a block that stays in the cache.
TILE = 2**17
# Scores in a tile. Smaller tiles suit the cache better, but two threads then spend their time handing over the GIL.
_SCORES = 2**20
# The most terms that one product adds up. Rounding error grows with them, so a longer product is taken in pieces.
PIECE = 640
_FEW_UNITS = 255
_NO_DOUBTS = np.empty((2, 0), np.intp)
_NUMBERS = np.arange(_FEW_UNITS, dtype=np.uint8)[:, None]


class Ranking(NamedTuple):
    """Per row, the lowest-scoring `units` and the last one's `score`.

    A row is in doubt if another unit comes within the slack of that score. `doubts` is 2 x pairs and lists such a row
    with every unit that could be among its best, or with -1 where those are a crowd.
    """

    units: np.ndarray
    score: np.ndarray
    doubts: np.ndarray


def rank(
    matrix: np.ndarray,
    weights: np.ndarray,
    slack: np.ndarray,
    count: int = 1,
    crowd: int = 12,
    starts: list[int] | None = None,
) -> Ranking:
    """The `count` lowest columns in each row of `matrix @ weights.T`. A row whose slack is NaN gets any, undoubted.

    With `starts`, the rows from each of them up to the next have their own of a stack of `weights`.
    """
    stack, starts = (weights, starts) if starts else (weights[None], [0, len(matrix)])
    rows, (_, units, terms) = len(matrix), stack.shape
    if count == 1 and units <= _FEW_UNITS and rows > units and terms <= PIECE:
        return _rank_few(matrix, stack, starts, slack, crowd)
    # argmin is fastest on whole multiples of 64, but rows of a multiple of 512 evict each other from the cache.
    width = -(-units // 64) * 64
    width += 64 * (width % 512 == 0)
    right = np.ascontiguousarray(stack.mT) if rows > 8 * terms * len(stack) else stack.mT
    # A product needs some rows to pay for packing `right`, and a long one more of them.
    height = even_size(rows, max(_SCORES // width, min(max(128, terms), 2 * _SCORES // width)) * 4 // 3)
    tile = np.empty((height, width), weights.dtype)
    tile[:, units:] = np.inf
    flat, firsts = tile.reshape(-1), np.arange(0, tile.size, width)
    columns, score, doubts = np.empty((count, rows), np.intp), np.empty(rows, weights.dtype), [_NO_DOUBTS]
    for part in ranges(rows, height):
        size = part.stop - part.start
        for group, own, place in _groups(starts, part):
            product(matrix[own], right[group], tile[place, :units])
        for best in columns:
            cells = tile[:size].argmin(1, out=best[part]) + firsts[:size]
            score[part], flat[cells] = flat[cells], np.inf
        limit = score[part] + slack[part]
        doubtful = (np.minimum.reduceat(flat[: size * width], firsts[:size]) <= limit).nonzero()[0]
        if len(doubtful):
            is_close = tile[doubtful, :units] <= limit[doubtful, None]
            doubtful += part.start
            is_close[np.arange(len(doubtful)), columns[:, doubtful]] = True
            doubts.append(_pairs(doubtful, is_close, crowd))
    return Ranking(columns.T, score, np.concatenate(doubts, axis=1))


def lowest(matrix: np.ndarray, weights: np.ndarray) -> Ranking:
    """The lowest column in each row, where it does not matter how rounding decides a close call."""
    return rank(matrix, weights, np.zeros(len(matrix), matrix.dtype), crowd=0)


def _rank_few(matrix: np.ndarray, stack: np.ndarray, starts: list[int], slack: np.ndarray, crowd: int) -> Ranking:
    """argmin has a fixed cost per row, so against few units it is quicker to compare whole units x rows tiles."""
    rows, units = len(matrix), stack.shape[1]
    winner, score, doubts = np.empty(rows, np.uint8), np.empty(rows, stack.dtype), [_NO_DOUBTS]
    size = even_size(rows, _SCORES // units)
    # Rows of a multiple of 128 evict each other from the cache.
    room = np.empty((units, size + 16 * (size % 128 == 0)), stack.dtype)
    for part in ranges(rows, size):
        tile = room[:, : part.stop - part.start]
        for group, own, place in _groups(starts, part):
            np.matmul(stack[group], matrix[own].T, out=tile[:, place])
        is_close = tile <= np.minimum.reduce(tile, out=score[part]) + slack[part]
        marks = is_close.view(np.uint8)
        if len(doubtful := (np.add.reduce(marks, dtype=np.uint8) > 1).nonzero()[0]):
            doubts.append(_pairs(doubtful + part.start, is_close.T[doubtful], crowd))
        marks *= _NUMBERS[:units]
        np.maximum.reduce(marks, out=winner[part])
    return Ranking(winner.astype(np.intp)[:, None], score, np.concatenate(doubts, axis=1))


def _groups(starts: list[int], part: slice) -> Iterator[tuple[int, slice, slice]]:
    """Each group that has rows in `part`, with those rows and their places in the part."""
    for group in range(bisect_right(starts, part.start) - 1, bisect_left(starts, part.stop)):
        start, stop = max(starts[group], part.start), min(starts[group + 1], part.stop)
        yield group, slice(start, stop), slice(start - part.start, stop - part.start)


def _pairs(rows: np.ndarray, is_close: np.ndarray, crowd: int) -> np.ndarray:
    if np.count_nonzero(is_close) > crowd * len(rows):
        return np.array([rows, np.full(len(rows), -1)])
    row, unit = np.divmod(is_close.ravel().nonzero()[0], is_close.shape[1])
    return np.array([rows[row], unit])


def product(left: np.ndarray, right: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """`left @ right`, in pieces of at most `PIECE` terms."""
    if len(right) <= PIECE:
        return np.matmul(left, right, out=out)
    first, *others = ranges(len(right), -(-len(right) // -(-len(right) // PIECE)))
    total = np.matmul(left[:, first], right[first], out=out)
    for piece in others:
        total += left[:, piece] @ right[piece]
    return total
