"""Principal axes of rows that may have missing values."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import one_blas_thread, shared_product
from somviewer.core.search.scores import layout, zero_missing

_WIDE = 200
_KRYLOV_STEPS = 5


@dataclass(frozen=True, eq=False)
class PrincipalAxes:
    """`axes` is count x features, unit length, each with its largest entry positive; `variances` fall."""

    mean: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    total_variance: float

    @property
    def unexplained(self) -> float:
        """The share of the variance that lies off the axes."""
        return max(1 - float(self.variances.sum()) / self.total_variance, 0) if self.total_variance else 0


def principal_axes(rows: np.ndarray, count: int = 2) -> PrincipalAxes:
    """Each covariance is taken over the rows where both features are known. Axes beyond the features are zero.

    With many features the covariance is never formed, and the axes are close estimates.
    """
    rows = np.asarray(rows, order=layout(rows.shape[1]))
    origin = np.nan_to_num(np.fmin.reduce(rows))
    centred = np.subtract(rows, origin, dtype=float)
    missing = zero_missing(centred)
    known = (~missing).astype(float) if missing.any() else None
    counts = len(rows) if known is None else np.maximum(known.sum(0), 1)
    mean = centred.sum(0) / counts
    centred -= mean if known is None else mean * known
    total = float((np.einsum("ij,ij->j", centred, centred) / counts).sum())
    with one_blas_thread:
        if len(mean) > max(_WIDE, 8 * count):
            centred *= np.sqrt(len(rows)) / counts
            values, vectors = _leading_eigenvectors(centred, count)
        else:
            pairs = len(rows) if known is None else np.maximum(known.T @ known, 1)
            values, vectors = np.linalg.eigh(centred.T @ centred / pairs)
    found = min(count, len(values))
    axes, variances = np.zeros((count, len(mean))), np.zeros(count)
    axes[:found], variances[:found] = vectors.T[::-1][:found], np.maximum(values[::-1][:found], 0)
    # Two standardised features load equally on both axes, and rounding must not be what picks the larger.
    axes *= np.sign(axes[np.arange(count), np.abs(axes).round(9).argmax(1)])[:, None]
    return PrincipalAxes(origin + mean, axes, variances, total)


def _leading_eigenvectors(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The top of the spectrum of `rows.T @ rows`, rising, from a block Krylov space."""
    block = np.random.default_rng(0).standard_normal((rows.shape[1], count + 6))
    blocks = []
    for _ in range(_KRYLOV_STEPS):
        block = np.linalg.qr(shared_product(rows.T, shared_product(rows, block))).Q
        blocks.append(block)
    basis = np.linalg.qr(np.hstack(blocks)).Q
    projected = shared_product(rows, basis)
    values, vectors = np.linalg.eigh(projected.T @ projected)
    return values, basis @ vectors
