"""Batch training: each epoch sums the rows by BMU, and smooths those sums over the grid."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np

from somviewer.core.chunks import even_size, map_chunks, ranges
from somviewer.core.grid import Grid
from somviewer.core.lazy import LazyMatrix
from somviewer.core.neighbourhood import smooth
from somviewer.core.progress import stage
from somviewer.core.scaling import Scaling
from somviewer.core.scores import Frame, Points, layout, zero_missing
from somviewer.core.search import Search
from somviewer.core.sums import sum_by_unit
from somviewer.core.training.rows import TrainingRows

BLOCK_VALUES = 2**23
BLOCK_ROWS = 2**18
# A smaller sum of weights is on its way to underflow, and dividing by it would give noise.
_NO_WEIGHT = 1e-290


@dataclass(frozen=True, eq=False)
class Space:
    """What every block needs to know about the run: the way from raw rows to scaled ones, and on to `frame`."""

    scaling: Scaling
    mask: np.ndarray
    frame: Frame
    gaps: tuple[int, ...]

    @classmethod
    def of(cls, rows: TrainingRows) -> "Space":
        stretch = Frame.around(rows.extremes, rows.mask).stretch
        centre = np.clip(rows.principal.mean, *rows.extremes)
        return cls(rows.scaling, rows.mask, Frame(centre, stretch), rows.gaps)

    def search(self, codebook: np.ndarray) -> Search:
        return Search(codebook, self.mask, self.frame)


class Block:
    """A fixed range of rows, held ready for any number of epochs. Blocks are independent, and their sums add up."""

    def __init__(self, space: Space, values: np.ndarray, weights: np.ndarray | None) -> None:
        self._space, self._weights = space, weights
        rows, features = values.shape
        self._size = even_size(rows, 2**18 // features)
        if not space.scaling.linear:
            values = np.concatenate(list(map_chunks(lambda part: space.scaling.apply(values[part]), rows, self._size)))
        self._values = values
        linear: tuple[np.ndarray, np.ndarray] = space.scaling.linear or (np.zeros(features), np.ones(features))
        self._centre, self._spread = linear
        matrix = np.empty((rows, features + 1 + len(space.gaps)), np.float32, layout(features))
        self._points = Points(matrix, np.empty(rows, np.float32), space.gaps)
        list(map_chunks(self._prepare, rows, self._size))

    def sums(self, search: Search) -> np.ndarray:
        """Per unit: its rows' sum about the frame's centre, their weight, and the weight known in each gap."""
        rows, units = len(self._values), len(search.codebook)

        def winners(part: slice) -> np.ndarray:
            return search.winners(self._points[part], lambda picked: self._scaled(picked + part.start))[:, 0]

        with stage(0, 0.9):
            bmu = np.concatenate(list(map_chunks(winners, rows, even_size(rows, search.chunk_rows))))
        with stage(0.9, 1):
            size = even_size(rows, max(self._size, 4 * units))
            return reduce(iadd, map_chunks(lambda part: self._add_up(part, bmu[part], units), rows, size))

    def _scaled(self, rows: slice | np.ndarray) -> np.ndarray:
        return (self._values[rows] - self._centre) / self._spread

    def _prepare(self, rows: slice) -> None:
        points = self._space.frame.points(self._scaled(rows), np.float32, self._space.gaps)
        self._points.matrix[rows], self._points.length[rows] = points.matrix, points.length

    def _add_up(self, rows: slice, bmu: np.ndarray, units: int) -> np.ndarray:
        weights = None if self._weights is None else self._weights[rows]
        centred = (self._values[rows] - self._centre) / self._spread - self._space.frame.centre
        if self._space.gaps:
            zero_missing(centred)
        known = self._points.matrix[rows, centred.shape[1] :]
        return np.hstack([sum_by_unit(terms, bmu, units, weights) for terms in (centred, known)])


# The sums of each block of the data, in order, for a codebook.
BlockSums = Callable[[np.ndarray], Iterable[np.ndarray]]


def block_ranges(rows: TrainingRows) -> list[slice]:
    """The borders depend on the data's shape alone, so that a map is the same wherever its blocks are worked on."""
    return ranges(len(rows.data), even_size(len(rows.data), min(BLOCK_VALUES // len(rows.mask), BLOCK_ROWS)))


def block_weights(rows: TrainingRows, parts: list[slice]) -> list[np.ndarray | None]:
    weights = None if rows.weights is None else rows.weights / rows.weights.max()
    return [None if weights is None else weights[part] for part in parts]


def local_sums(rows: TrainingRows, space: Space) -> BlockSums:
    """Rows in memory are prepared once. Those of a lazy matrix are read anew in each epoch, a block at a time."""
    parts, values = block_ranges(rows), rows.data.values
    weights = block_weights(rows, parts)
    kept: dict[int, Block] = {}

    def sums(codebook: np.ndarray) -> Iterator[np.ndarray]:
        search = space.search(codebook)
        for index, part in enumerate(parts):
            with stage(index / len(parts), (index + 1) / len(parts)):
                with stage(0, 0):
                    block = kept.get(index) or Block(space, values[part], weights[index])
                result = block.sums(search)
            if not isinstance(values, LazyMatrix):
                kept[index] = block
            yield result

    return sums


def batch_epoch(
    codebook: np.ndarray, block_sums: BlockSums, space: Space, grid: Grid, kernel: str, radius: float
) -> np.ndarray:
    """The next codebook. An entry that no known value reaches stays as it was."""
    features = codebook.shape[1]
    sums = reduce(iadd, block_sums(codebook))
    with stage(1, 1):
        smoothed = smooth(grid, sums, kernel, radius)
    weight = smoothed[:, features, None]
    if space.gaps:
        weight = np.repeat(weight, features, axis=1)
        weight[:, space.gaps] = smoothed[:, features + 1 :]
    means = smoothed[:, :features] / np.maximum(weight, _NO_WEIGHT)
    means += space.frame.centre
    np.copyto(means, codebook, where=weight < _NO_WEIGHT)
    return means
