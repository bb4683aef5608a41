"""Sequential training: each row in turn pulls its BMU and the units around it towards itself."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from somviewer.core.chunks import ranges
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.neighbourhood import kernel_weights
from somviewer.core.progress import report
from somviewer.core.training.training_rows import TrainingRows

_BLOCK = 32
# With fewer rows than this in a block, or fewer codebook entries, plain steps are quicker.
_FEW_ROWS = 4
_FEW_ENTRIES = 1500
# A block divides by 1 - rate.
_HIGHEST_RATE = 0.999


def epoch_order(rows: TrainingRows, shuffle: bool, random: np.random.Generator) -> np.ndarray:
    """The rows that one epoch visits: each usable one once or, with weights, as often as its share of them says."""
    order = rows.usable
    if (shares := rows.shares(order)) is not None:
        running = np.cumsum(shares)
        marks = (np.arange(len(order)) + random.random()) * (running[-1] / len(order))
        order = order[np.searchsorted(running[:-1], marks)]
    return random.permutation(order) if shuffle else order


class SequentialLearner:
    """A codebook that takes steps. It is kept as features x units, so that the inner loops run along the units."""

    def __init__(self, codebook: np.ndarray, grid: Grid, kernel: str, mask: np.ndarray) -> None:
        self._vectors, self._grid, self._kernel, self._mask = np.array(codebook.T, order="C"), grid, kernel, mask
        self._is_plain = bool((mask == 1).all())
        # A unit's lattice distances to all others are a window on a table of offsets, one table per kind of row.
        down, across = np.arange(1 - grid.rows, grid.rows)[:, None], np.arange(1 - grid.cols, grid.cols)
        shifts = [down % grid.row_kinds * (0.5 - kind) for kind in range(grid.row_kinds)]
        table = np.array([grid.squared_down(down) + grid.squared_across(across + shift) for shift in shifts])
        self._distinct, places = np.unique(table, return_inverse=True)
        self._windows = sliding_window_view(places.reshape(table.shape), (grid.rows, grid.cols), (1, 2))[:, ::-1, ::-1]

    def codebook(self) -> np.ndarray:
        return self._vectors.T.copy()

    def learn(self, scaled: np.ndarray, radii: np.ndarray, rates: np.ndarray) -> int:
        """Take one step for each row, and return the last row's BMU."""
        in_blocks = len(scaled) >= _FEW_ROWS and self._vectors.size >= _FEW_ENTRIES and rates.max() <= _HIGHEST_RATE
        has_gaps = np.isnan(scaled).any(1)
        for part in ranges(len(scaled), _BLOCK):
            report(part.start / len(scaled))
            pulls = rates[part, None] * kernel_weights(self._kernel, self._distinct, radii[part, None])
            # Products of weights this small are denormal, which is slow, and they move nothing.
            pulls[pulls < 1e-100] = 0
            if in_blocks and not has_gaps[part].any():
                bmu = self._block(scaled[part], pulls)
            else:
                for row, pull, gaps in zip(scaled[part], pulls, has_gaps[part], strict=True):
                    bmu = self._step(row, pull, gaps)
        return bmu

    def _around(self, bmu: int, pull: np.ndarray) -> np.ndarray:
        row, col = divmod(bmu, self._grid.cols)
        return pull.take(self._windows[row % len(self._windows), row, col]).reshape(-1)

    def _squares(self, differences: np.ndarray) -> np.ndarray:
        if self._is_plain:
            return np.einsum("ku,ku->u", differences, differences)
        return np.einsum("k,ku,ku->u", self._mask, differences, differences)

    def _step(self, row: np.ndarray, pull: np.ndarray, has_gaps: bool) -> int:
        differences = row[:, None] - self._vectors
        if has_gaps:
            differences[np.isnan(row)] = 0
        bmu = int(self._squares(differences).argmin())
        differences *= self._around(bmu, pull)
        self._vectors += differences
        return bmu

    def _block(self, rows: np.ndarray, pulls: np.ndarray) -> int:
        """Several steps for the price of a few matrix products.

        After i steps a unit m has become `kept * (m + sum of shares[j] * rows[j])`. By Stewart's theorem its squared
        distance to the next row follows from that row's distances to m and to the rows before it.
        """
        count, units = len(rows), self._vectors.shape[1]
        centre = rows.mean(0)
        points, vectors = rows - centre, self._vectors - centre[:, None]
        weighted = points * self._mask
        row_squares, unit_squares = np.einsum("ik,ik->i", weighted, points), self._squares(vectors)
        between = row_squares[:, None] + row_squares - 2 * weighted @ points.T
        initial = (-2 * weighted) @ vectors
        initial += row_squares[:, None]
        slack = (len(centre) + 8 * count) * 2.0**-49 * (row_squares.max() + unit_squares.max())
        shares, kept, correction = np.empty((count, units)), np.ones(units), unit_squares
        for step in range(count):
            unkept = between[step, :step].dot(shares[:step])
            unkept += initial[step]
            unkept += correction
            squares = unkept * kept
            bmu = int(squares.argmin())
            limit, squares[bmu] = squares[bmu] + slack, np.inf
            if squares[squares.argmin()] <= limit:
                squares[bmu] = -np.inf
                rivals = np.flatnonzero(squares <= limit)
                moved = self._moved(rivals, rows[:step], shares[:step, rivals] * kept[rivals])
                bmu = int(rivals[self._squares(rows[step, :, None] - moved).argmin()])
            moves = self._around(bmu, pulls[step])
            unkept *= moves
            correction -= unkept
            kept *= 1 - moves
            np.divide(moves, kept, out=shares[step])
        shares *= kept
        vectors *= shares.sum(0)
        self._vectors += points.T @ shares - vectors
        return bmu

    def _moved(self, units: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Where some units stand in mid-block, from plain differences."""
        vectors = self._vectors[:, units]
        return vectors + np.einsum("iku,iu->ku", rows[:, :, None] - vectors, shares)
