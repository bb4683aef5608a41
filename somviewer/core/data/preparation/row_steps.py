"""The scalings of whole rows. Each takes ... x features with NaN for missing, and keeps a row of zeros finite.

A row's size is estimated from the values that it has, so a gap does not inflate the others.
"""

from collections.abc import Callable

import numpy as np


def _mean(x: np.ndarray) -> np.ndarray:
    total = x.sum(-1, keepdims=True)
    if not np.isnan(total).any():
        return total / x.shape[-1]
    return np.nansum(x, -1, keepdims=True) / np.maximum((~np.isnan(x)).sum(-1, keepdims=True), 1)


def _divided(x: np.ndarray, size: np.ndarray) -> np.ndarray:
    return x / np.where(size > 0, size, 1)


def shares(x: np.ndarray) -> np.ndarray:
    """Each value as a share of its row's total size."""
    return _divided(x, _mean(np.abs(x)) * x.shape[-1])


def _unit(x: np.ndarray, _: np.ndarray) -> np.ndarray:
    return _divided(x, np.sqrt(_mean(x * x) * x.shape[-1]))


def _standard(x: np.ndarray, _: np.ndarray) -> np.ndarray:
    # Measured from one of its own values, a constant row is exactly 0 and not rounding noise.
    x = x - np.fmin.reduce(x, axis=-1, keepdims=True)
    x -= _mean(x)
    return _divided(x, np.sqrt(_mean(x * x) * x.shape[-1] / max(x.shape[-1] - 1, 1)))


def _centred_log_ratio(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    """The parameter is the share that stands in for zero."""
    parts = shares(x)
    logs = np.log(np.where(parts <= 0, p[0], parts))
    return logs - _mean(logs)


def sized_like(method: str, scaled: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows with the shapes that `scaled` has under this method, and the sizes of what is known of `rows`."""
    shapes = np.exp(scaled) if method == "clr" else scaled * np.abs(scaled) if method == "hellinger" else scaled
    known, level = np.where(np.isnan(rows), np.nan, shapes), np.zeros(1)
    if method == "standard":
        level, middle = _mean(rows), _mean(known)
        rows, shapes, known = rows - level, shapes - middle, known - middle
    return level + _divided(shapes * _mean(np.abs(rows)), _mean(np.abs(known)))


ROW_STEPS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "unit": _unit,
    "standard": _standard,
    "sum": lambda x, _: shares(x),
    "hellinger": lambda x, _: np.copysign(np.sqrt(np.abs(shares(x))), x),
    "clr": _centred_log_ratio,
}
