"""Filling a row's gaps from its known values, as if rows were normal around a point that is given for each."""

from collections.abc import Iterator

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.progress import report

# With more features, a full covariance costs too much, and each feature keeps only its variance.
_WIDE = 256
_ROUNDS = 8
_SHRINKAGES = 10.0 ** np.arange(-9, 1)


def fit_precision(residuals: np.ndarray) -> np.ndarray:
    """The inverse covariance of rows x features with gaps, by EM. For very many features it is only the diagonal."""
    gaps = np.isnan(residuals)
    variances = np.nansum(residuals**2, 0) / np.maximum((~gaps).sum(0), 1)
    scale = variances.mean() or 1.0
    precision = 1 / (variances + _SHRINKAGES[0] * scale)
    if len(precision) > _WIDE or len(residuals) < 4:
        return precision
    precision = np.diag(precision)
    for _ in range(_ROUNDS if gaps.any() else 1):
        filled, unknown = fill_gaps(residuals, precision), np.zeros(precision.size)
        for _rows, missing, covariances in _conditionals(gaps, precision):
            cells = missing[:, :, None] * len(precision) + missing[:, None]
            unknown += np.bincount(cells.ravel(), covariances.ravel(), precision.size)
        unknown = unknown.reshape(precision.shape) / len(filled)
        covariance = filled.T @ filled / len(filled) + unknown
        precision = np.linalg.inv(covariance + _shrinkage(filled, unknown, scale) * np.eye(len(covariance)))
    return precision


def fill_gaps(residuals: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """A copy with each NaN replaced by its expected value, given the rest of its row."""
    gaps = np.isnan(residuals)
    filled = np.where(gaps, 0, residuals)
    if precision.ndim == 2:
        for rows, missing, covariances in _conditionals(gaps, precision):
            pull = np.take_along_axis(filled[rows] @ precision, missing, 1)
            filled[rows[:, None], missing] = -np.einsum("rab,rb->ra", covariances, pull)
    return filled


def gap_variance(gaps: np.ndarray, slopes: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """How much variance each row's `gaps` add to its linear model (rows x features x outputs), over all outputs."""
    if precision.ndim == 1:
        return np.einsum("rf,rfo,rfo->r", gaps / precision, slopes, slopes)
    variance = np.zeros(len(gaps))
    for rows, missing, covariances in _conditionals(gaps, precision):
        part = slopes[rows[:, None], missing]
        variance[rows] = (part * (covariances @ part)).sum((1, 2))
    return np.maximum(variance, 0)


def _conditionals(gaps: np.ndarray, precision: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of rows with equally many gaps: the rows, their missing features, and those given the known ones."""
    counts = gaps.sum(1)
    for count in np.unique(counts[counts > 0]).tolist():
        alike = np.flatnonzero(counts == count)
        for part in ranges(len(alike), max(1, 2**20 // count**2)):
            report(1)
            missing = np.nonzero(gaps[alike[part]])[1].reshape(-1, count)
            patterns, which = np.unique(missing, axis=0, return_inverse=True)
            yield alike[part], missing, np.linalg.inv(precision[patterns[:, :, None], patterns[:, None]])[which.ravel()]


def _shrinkage(filled: np.ndarray, unknown: np.ndarray, scale: float) -> float:
    """What to add to the variances so that the covariance of every other row best describes the rest."""
    fitted, checked = filled[::2], filled[1::2]
    values, axes = np.linalg.eigh(fitted.T @ fitted / len(fitted) + unknown)
    seen = ((checked @ axes) ** 2).mean(0) + (axes * (unknown @ axes)).sum(0)
    variances = np.maximum(values, 0) + scale * _SHRINKAGES[:, None]
    return float(scale * _SHRINKAGES[(np.log(variances) + seen / variances).sum(1).argmin()])
