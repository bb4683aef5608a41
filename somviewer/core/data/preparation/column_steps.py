"""The functions behind the steps that scale one feature, and their inverses.

Each takes values and parameters. Where the number of parameters is fixed, each may be a row with one entry per feature.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Function = Callable[[np.ndarray, np.ndarray], np.ndarray]
# A wild value counts in full up to so many standard deviations beyond the others, and by its logarithm from there.
_WILD_REACH = 5


class StepFunctions(NamedTuple):
    """`parameters` is their number, or 0 where they are a table of any length."""

    apply: Function
    undo: Function
    parameters: int


def signed_log(x: np.ndarray) -> np.ndarray:
    """1 + ln x from 1 up, the mirror image of that from -1 down, and between them the straight line that joins both."""
    return np.clip(x, -1, 1) + np.copysign(np.log(np.maximum(np.abs(x), 1)), x)


def _signed_exp(y: np.ndarray) -> np.ndarray:
    return np.clip(y, -1, 1) * np.exp(np.clip(np.abs(y) - 1, 0, 700))


def _logarithm(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    """ln(x - origin) wherever that difference is at least the threshold."""
    return signed_log((x - p[0]) / p[1]) + (np.log(p[1]) - 1)


def _unlogarithm(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    return _signed_exp(y - (np.log(p[1]) - 1)) * p[1] + p[0]


def _tame(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    inside = np.clip(x, p[0] - _WILD_REACH * p[2], p[1] + _WILD_REACH * p[2])
    return inside + p[2] * np.copysign(np.log1p(np.abs(x - inside) / p[2]), x - inside)


def _untame(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    inside = np.clip(y, p[0] - _WILD_REACH * p[2], p[1] + _WILD_REACH * p[2])
    return inside + p[2] * np.copysign(np.expm1(np.minimum(np.abs(y - inside) / p[2], 700)), y - inside)


def _standardise(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    x = x - p[0]
    x /= p[1]
    return x


def _logistic(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -np.nan_to_num(_standardise(x, p)))) + 0 * x


def _logit(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    share = np.clip(y, 1e-300, 1 - 1e-16)
    return np.log(share / (1 - share)) * p[1] + p[0]


def _rank(x: np.ndarray, p: np.ndarray) -> np.ndarray:
    inside = np.minimum(np.searchsorted(p, x), len(p) - 1) / max(len(p) - 1, 1)
    return inside + (x - np.clip(x, p[0], p[-1])) / (p[-1] - p[0] or 1)


def _unrank(y: np.ndarray, p: np.ndarray) -> np.ndarray:
    inside = np.clip(y, 0, min(len(p) - 1, 1))
    index = np.floor(np.nan_to_num(inside) * (len(p) - 1) + 0.5).astype(int)
    return p[index] + (y - inside) * (p[-1] - p[0] or 1)


def _piecewise(x: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Linear interpolation whose outer pieces continue beyond the knots."""
    piece = np.clip(np.searchsorted(knots, x) - 1, 0, len(knots) - 2)
    return heights[piece] + (x - knots[piece]) * (np.diff(heights) / np.diff(knots))[piece]


def _interpolated(x: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Linear interpolation that continues beyond the knots with their overall slope."""
    beyond = x - np.clip(x, knots[0], knots[-1])
    return np.interp(x, knots, heights) + beyond * ((heights[-1] - heights[0]) / (knots[-1] - knots[0]))


_LINEAR = StepFunctions(_standardise, lambda y, p: y * p[1] + p[0], 2)
LINEAR_STEPS = ("zscore", "range", "category", "rare", "field")
COLUMN_STEPS = {
    **dict.fromkeys(LINEAR_STEPS, _LINEAR),
    "log": StepFunctions(
        lambda x, p: np.where(x < p[0], x - p[0], np.log1p(np.maximum(x - p[0], 0))),
        lambda y, p: np.where(y < 0, y, np.expm1(np.minimum(y, 700))) + p[0],
        1,
    ),
    "logistic": StepFunctions(_logistic, _logit, 2),
    "rank": StepFunctions(_rank, _unrank, 0),
    "histogram": StepFunctions(
        lambda x, p: _piecewise(x, p, np.linspace(0, 1, len(p))),
        lambda y, p: _piecewise(y, np.linspace(0, 1, len(p)), p),
        0,
    ),
    "logarithm": StepFunctions(_logarithm, _unlogarithm, 2),
    "sqrt": StepFunctions(
        lambda x, p: np.copysign(np.sqrt(np.abs(x - p[0])), x - p[0]), lambda y, p: y * np.abs(y) + p[0], 1
    ),
    "quantile": StepFunctions(
        lambda x, p: _interpolated(x, *p.reshape(2, -1)), lambda y, p: _interpolated(y, *p.reshape(2, -1)[::-1]), 0
    ),
    "clip": StepFunctions(lambda x, p: np.clip(x, p[0], p[1]), lambda y, _: y, 2),
    "wild": StepFunctions(_tame, _untame, 3),
}
