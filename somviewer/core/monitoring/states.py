"""Normal operation as a few states with one covariance about them, and how far rows lie from it."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import ranges

# How many numbers the per-row matrices of one chunk may hold.
_CHUNK_VALUES = 2**21


@dataclass(frozen=True, eq=False)
class Fit:
    """Rows against their nearest `state`. `residual` is rows x sensors, and `square` its squared Mahalanobis length.

    Where a value is missing, the residual is the one that the row's other sensors predict, with that `variance`.
    """

    state: np.ndarray
    residual: np.ndarray
    variance: np.ndarray
    square: np.ndarray


@dataclass(frozen=True, eq=False)
class States:
    """`centres` is states x sensors, and `covariance` is that of normal rows about their own state's centre."""

    centres: np.ndarray
    covariance: np.ndarray

    @cached_property
    def spread(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))

    @cached_property
    def whitening(self) -> np.ndarray:
        """Makes residuals uncorrelated while each column stays as close as it can to its own sensor (ZCA-cor)."""
        values, vectors = np.linalg.eigh(self.covariance / np.outer(self.spread, self.spread))
        return (vectors / np.sqrt(values)) @ vectors.T / self.spread[:, None]

    @cached_property
    def precision(self) -> np.ndarray:
        return self.whitening @ self.whitening.T

    def fit(self, values: np.ndarray) -> Fit:
        """`values` is rows x sensors, with NaN for a missing one."""
        missing = np.isnan(values)
        if missing.any() and len(self.centres) > 1:
            # The nearest state by the known sensors alone predicts the others, and then the whole row chooses.
            centres, known = self.centres / self.spread, np.where(missing, 0, values / self.spread)
            first = self.centres[(~missing @ centres.T**2 - 2 * known @ centres.T).argmin(1)]
            values = first + self.completed(values - first)[0]
        state = self.nearest(values)
        residual, variance = self.completed(np.where(missing, np.nan, values - self.centres[state]))
        return Fit(state, residual, variance, np.square(residual @ self.whitening).sum(1))

    def lengths(self, values: np.ndarray) -> np.ndarray:
        """Each row's Mahalanobis length from its nearest state, as if it had every sensor. NaN if it has none."""
        return length(self.fit(values).square, np.isnan(values))

    def nearest(self, values: np.ndarray) -> np.ndarray:
        """The state of each complete row, by Mahalanobis distance."""
        if len(self.centres) == 1:
            return np.zeros(len(values), int)
        middle = self.centres.mean(0)
        pulls = (self.centres - middle) @ self.precision
        return (((self.centres - middle) * pulls).sum(1) - 2 * (values - middle) @ pulls.T).argmin(1)

    def completed(self, residual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Residuals with each NaN replaced by its conditional mean, and the conditional variances (0 where known)."""
        missing = np.isnan(residual)
        residual, variance, counts = np.where(missing, 0, residual), np.zeros(residual.shape), missing.sum(1)
        for count in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == count)
            for part in ranges(len(alike), max(1, _CHUNK_VALUES // count**2)):
                rows = alike[part]
                gaps = missing[rows].nonzero()[1].reshape(-1, count)
                # A dead sensor gives many rows the same gaps, which need one inverse between them.
                is_new = np.append(True, (gaps[1:] != gaps[:-1]).any(1))
                blocks = self.precision[gaps[is_new, :, None], gaps[is_new, None, :]]
                inverse = np.linalg.inv(blocks)[np.cumsum(is_new) - 1]
                pull = np.take_along_axis(residual[rows] @ self.precision, gaps, 1)
                residual[rows[:, None], gaps] = -np.einsum("rij,rj->ri", inverse, pull)
                variance[rows[:, None], gaps] = np.einsum("rii->ri", inverse)
        return residual, variance


def length(square: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The Mahalanobis length that a complete row would have if it were as unlikely. NaN for a row with no value.

    The cube root of a chi-squared variable is close to normal (Wilson and Hilferty), which links the two.
    """
    sensors = missing.shape[1]
    known = np.where(missing.all(1), np.nan, sensors - missing.sum(1))
    deviate = (np.cbrt(square / known) - 1 + 2 / (9 * known)) * np.sqrt(known / sensors)
    return np.sqrt(sensors * np.maximum(deviate + 1 - 2 / (9 * sensors), 0) ** 3)
