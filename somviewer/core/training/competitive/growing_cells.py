"""Growing Cell Structures (Fritzke): a mesh of triangles that grows where it is needed and parts where it is not."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from somviewer.core.maps.mesh import Mesh
from somviewer.core.progress import stage
from somviewer.core.settings import CellSettings
from somviewer.core.training.competitive.learning import MovingCodebook, Sample, distinct_rows, require_size, run
from somviewer.core.training.competitive.mesh_layout import between, first_layout, relaxed
from somviewer.core.training.snapshot import Snapshot
from somviewer.core.training.training_rows import TrainingRows, training_rows

WINNER_RATE, NEIGHBOUR_RATE = 0.06, 0.002
INTERVAL = 100
# In samples per unit: how long measures are remembered, how long a unit may go without a win, and the run's end.
MEMORY, PATIENCE, SETTLING = 20, 12, 50


def cell_snapshots(data: Any, settings: CellSettings, every: int | None) -> Iterator[Snapshot]:
    """The run behind `grow_cells`, with a snapshot after `every` samples. Removing a unit renumbers those above it."""
    with stage(0, 0):
        rows = training_rows(data, settings)
    corners, random = settings.dimension + 1, np.random.default_rng(settings.seed)
    units = require_size(settings.units, corners, rows)
    growth = _Growth(rows, distinct_rows(rows, corners, random), units, settings.measure)
    yield from run(growth, every, random, settings)


class _Growth:
    def __init__(self, rows: TrainingRows, start: np.ndarray, units: int, measure: str) -> None:
        self.codebook = MovingCodebook(rows, rows.filled(start))
        self._units, self._by_error = units, measure == "error"
        self._last_change = INTERVAL * (units - len(start) + units // 2)
        self.steps = self._last_change + max(1000, SETTLING * units)
        self._simplices, self._positions = np.arange(len(start))[None], first_layout(len(start))
        self._measures, self._last_win = np.zeros(len(start)), np.zeros(len(start), int)
        self._followers: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._changes = 0

    def learn(self, step: int, sample: Sample) -> int:
        # The mesh changes before a sample is taken, so that the winner's number holds in the snapshot after it.
        if step % INTERVAL == 0 and 0 < step <= self._last_change:
            self._restructure(step)
        winner, squares = self.codebook.measure(sample)
        self.codebook.move(*(self._followers.get(winner) or self._find_followers(winner)), sample)
        self._measures[winner] += math.sqrt(squares[winner]) if self._by_error else 1
        self._last_win[winner] = step
        return winner

    def mesh(self, final: bool) -> Mesh:
        return Mesh(relaxed(self._positions, self._simplices, 100) if final else self._positions, self._simplices)

    def _cells_of(self, unit: int) -> np.ndarray:
        return np.flatnonzero(self._simplices.ravel() == unit) // self._simplices.shape[1]

    def _find_followers(self, winner: int) -> tuple[np.ndarray, np.ndarray]:
        """The winner and its neighbours, and a column of their rates."""
        units = np.array([winner, *sorted(set(self._simplices[self._cells_of(winner)].ravel().tolist()) - {winner})])
        rates = np.full((len(units), 1), NEIGHBOUR_RATE)
        rates[0] = WINNER_RATE
        self._followers[winner] = units, rates
        return units, rates

    def _restructure(self, step: int) -> None:
        count = len(self._measures)
        self._measures *= math.exp(-INTERVAL / (MEMORY * count))
        idlest = int(self._last_win.argmin())
        if step - self._last_win[idlest] > PATIENCE * count:
            self._last_win[idlest] = step
            if self._spans_a_gap(idlest):
                self._remove(idlest)
        while len(self._measures) < min(count + 1, self._units):
            self._insert(step)
        if self._changes > count / 10:
            self._positions, self._changes = relaxed(self._positions, self._simplices, 10), 0

    def _squared_lengths(self, a: int | np.ndarray, b: int | np.ndarray) -> np.ndarray:
        return (self.codebook.vectors[a] - self.codebook.vectors[b]) ** 2 @ self.codebook.mask

    def _farthest_neighbour(self, unit: int) -> int:
        neighbours = self._find_followers(unit)[0][1:]
        return int(neighbours[self._squared_lengths(unit, neighbours).argmax()])

    def _spans_a_gap(self, unit: int) -> bool:
        """Whether it has an edge of twice the usual length. Else it merely idles between two rows of sparse data."""
        usual = np.median(self._squared_lengths(self._simplices[:, 0], self._simplices[:, 1]))
        return bool(self._squared_lengths(unit, self._farthest_neighbour(unit)) > 4 * usual)

    def _insert(self, step: int) -> None:
        new, vectors, busiest = len(self._measures), self.codebook.vectors, int(self._measures.argmax())
        farthest = self._farthest_neighbour(busiest)
        ends, cells = [busiest, farthest], self._cells_of(busiest)
        cells = cells[(self._simplices[cells] == farthest).any(1)]
        # Each cell on the edge becomes two, with the new unit in the place of either end, and keeps its orientation.
        whole = self._simplices[cells]
        self._simplices = np.concatenate([self._simplices, np.where(whole == busiest, new, whole)])
        self._simplices[cells] = np.where(whole == farthest, new, whole)
        joined = sorted(set(whole.ravel().tolist()))
        shares = self._measures[joined] / (len(joined) + 1)
        self._measures[joined] -= shares
        self._measures, self._last_win = np.append(self._measures, shares.sum()), np.append(self._last_win, step)
        self._positions = np.vstack([self._positions, between(self._positions[ends], new)])
        self.codebook.replace(np.vstack([vectors, vectors[ends].mean(0)]))
        self._changes += 1
        for unit in joined:
            self._followers.pop(unit, None)

    def _remove(self, unit: int) -> None:
        """Remove a unit with its cells and the units that are then in none, unless more than one cell's would go."""
        simplices = np.delete(self._simplices, self._cells_of(unit), axis=0)
        kept = np.bincount(simplices.ravel(), minlength=len(self._measures)) > 0
        if not kept.any() or np.count_nonzero(~kept) > simplices.shape[1]:
            return
        self._simplices = (np.cumsum(kept) - 1)[simplices]
        self._measures, self._last_win = self._measures[kept], self._last_win[kept]
        self._positions = self._positions[kept]
        self.codebook.replace(self.codebook.vectors[kept])
        self._followers.clear()
