"""The search for best-matching units."""

import numpy as np


class Search:
    """Finds the nearest units of one codebook under one mask."""

    def __init__(self, codebook: np.ndarray, mask: np.ndarray) -> None:
        self.codebook, self.mask = codebook, mask

    def nearest(self, scaled: np.ndarray, count: int = 2) -> tuple[np.ndarray, np.ndarray]:
        """The `count` nearest units of each scaled row and their distances, both rows x count.

        A row with no known value under the mask gets -1 and NaN. Ties go to the lowest unit.
        """
        centre = self.codebook.mean(0)
        codebook, known = self.codebook - centre, ~np.isnan(scaled)
        scores = (known * self.mask) @ (codebook**2).T - 2 * (np.nan_to_num(scaled - centre) * self.mask) @ codebook.T
        units = np.empty((len(scaled), count), np.intp)
        for rank in range(count):
            units[:, rank] = scores.argmin(1)
            scores[np.arange(len(scaled)), units[:, rank]] = np.inf
        distances = np.sqrt(np.nan_to_num(scaled[:, None] - self.codebook[units]) ** 2 @ self.mask)
        blind = known @ self.mask == 0
        units[blind], distances[blind] = -1, np.nan
        return units, distances
