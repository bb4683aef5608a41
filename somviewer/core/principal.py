"""Principal axes of rows that may have missing values."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """`axes` is count x features, unit length, each with its largest entry positive; `variances` fall."""

    mean: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    total_variance: float


def principal_axes(rows: np.ndarray, count: int = 2) -> PrincipalAxes:
    """Each covariance is taken over the rows where both features are known. Axes beyond the features are zero."""
    known = (~np.isnan(rows)).astype(float)
    mean = np.nansum(rows, 0) / np.maximum(known.sum(0), 1)
    centred = np.nan_to_num(rows - mean)
    covariance = centred.T @ centred / np.maximum(known.T @ known, 1)
    values, vectors = np.linalg.eigh(covariance)
    found = min(count, len(values))
    axes, variances = np.zeros((count, len(values))), np.zeros(count)
    axes[:found], variances[:found] = vectors.T[::-1][:found], np.maximum(values[::-1][:found], 0)
    axes *= np.sign(axes[np.arange(count), np.abs(axes).argmax(1)])[:, None]
    return PrincipalAxes(mean, axes, variances, float(np.trace(covariance)))
