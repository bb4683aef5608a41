"""The scalings between the data's own units and those in which a map measures distance."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.statistics import ColumnStatistics
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.settings import SCALINGS

_PARAMETERS = {"zscore": 2, "range": 2, "log": 1, "logistic": 2}


@dataclass(frozen=True, eq=False)
class Step:
    """One scaling of one feature, with the SOM Toolbox's parameters.

    They are (centre, spread) for zscore, range and logistic, (minimum,) for log, the distinct values for rank, and
    the bin edges for histogram.
    """

    method: str
    params: np.ndarray

    def __post_init__(self) -> None:
        require_one_of("scaling", self.method, SCALINGS)
        params = np.asarray(self.params, float).ravel()
        object.__setattr__(self, "params", params)
        if self.method in _PARAMETERS:
            listed = params.tolist()
            valid = len(listed) == _PARAMETERS[self.method] and all(listed[1:]) and all(map(math.isfinite, listed))
        else:
            is_rising = np.isfinite(params).all() and (params[1:] > params[:-1]).all()
            valid = len(params) > (self.method == "histogram") and bool(is_rising)
        if not valid:
            raise InputError(f"The parameters of a {self.method} scaling are damaged: {params[:6].tolist()}.")

    def apply(self, x: np.ndarray) -> np.ndarray:
        p = self.params
        if self.method == "log":
            return np.where(x < p[0], x - p[0], np.log1p(np.maximum(x - p[0], 0)))
        if self.method == "rank":
            inside = np.minimum(np.searchsorted(p, x), len(p) - 1) / max(len(p) - 1, 1)
            return inside + (x - np.clip(x, p[0], p[-1])) / (p[-1] - p[0] or 1)
        if self.method == "histogram":
            return _piecewise(x, p, np.linspace(0, 1, len(p)))
        linear = (x - p[0]) / p[1]
        return np.exp(-np.logaddexp(0, -np.nan_to_num(linear))) + 0 * x if self.method == "logistic" else linear

    def undo(self, y: np.ndarray) -> np.ndarray:
        p = self.params
        if self.method == "log":
            return np.where(y < 0, y, np.expm1(np.minimum(y, 700))) + p[0]
        if self.method == "rank":
            inside = np.clip(y, 0, min(len(p) - 1, 1))
            index = np.floor(np.nan_to_num(inside) * (len(p) - 1) + 0.5).astype(int)
            return p[index] + (y - inside) * (p[-1] - p[0] or 1)
        if self.method == "histogram":
            return _piecewise(y, np.linspace(0, 1, len(p)), p)
        if self.method == "logistic":
            share = np.clip(y, 1e-300, 1 - 1e-16)
            y = np.log(share / (1 - share))
        return y * p[1] + p[0]


@dataclass(frozen=True, eq=False)
class Scaling:
    """For each feature, the steps that apply to it in order. NaN stays NaN, and nothing is clipped."""

    steps: tuple[tuple[Step, ...], ...]

    @classmethod
    def none(cls, features: int) -> "Scaling":
        return cls(((),) * features)

    @classmethod
    def fit(cls, method: str | None, statistics: ColumnStatistics) -> "Scaling":
        require_one_of("scaling", method, (*SCALINGS, None))
        features = range(len(statistics.count))
        if method is None:
            return cls.none(len(features))
        return cls(tuple((Step(method, _parameters(method, statistics, feature)),) for feature in features))

    def __str__(self) -> str:
        return ", ".join(dict.fromkeys(step.method for steps in self.steps for step in steps)) or "none"

    @property
    def is_identity(self) -> bool:
        return not any(self.steps)

    @cached_property
    def linear(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each feature's centre and spread, if the whole scaling is `(x - centre) / spread`."""
        if any(len(steps) > 1 or steps[0].method not in ("zscore", "range") for steps in self.steps if steps):
            return None
        centre, spread = np.array([steps[0].params if steps else (0.0, 1.0) for steps in self.steps]).T
        return centre.copy(), spread.copy()

    def apply(self, values: np.ndarray, order: Literal["C", "F", "K"] = "K") -> np.ndarray:
        """A float64 copy of `values` (... x features) in scaled units."""
        scaled = np.array(values, float, order=order)
        if self.linear:
            scaled -= self.linear[0]
            scaled /= self.linear[1]
            return scaled
        for feature, steps in enumerate(self.steps):
            for step in steps:
                scaled[..., feature] = step.apply(scaled[..., feature])
        return scaled

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        """A copy of `scaled` (... x features) in the data's own units."""
        if self.linear:
            return scaled * self.linear[1] + self.linear[0]
        values = np.array(scaled, float)
        for feature, steps in enumerate(self.steps):
            for step in reversed(steps):
                values[..., feature] = step.undo(values[..., feature])
        return values


def _parameters(method: str, statistics: ColumnStatistics, feature: int) -> np.ndarray:
    low, high = statistics.minimum[feature], statistics.maximum[feature]
    if method in ("zscore", "logistic"):
        return np.array([statistics.mean[feature], statistics.deviation[feature] or 1])
    if method == "range":
        return np.array([low, high - low or 1])
    if method == "log":
        return np.array([low])
    distinct, counts = statistics.distinct(feature)
    return distinct if method == "rank" else _histogram_edges(distinct, counts)


def _histogram_edges(distinct: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The edges of about sqrt(distinct) bins that hold equal numbers of values, as the Toolbox's histC finds them."""
    if len(distinct) == 1:
        return np.array([distinct[0], distinct[0] + 1])
    bins = int(np.ceil(np.sqrt(len(distinct)))) - 1
    running = np.cumsum(counts)
    edges, first = [distinct[0]], 0

    def is_full(last: int) -> bool:
        """Whether the bin from `first` to `last` holds its share of the values that were left before `last`."""
        held = running[last] - (running[first - 1] if first else 0)
        return held * (bins - len(edges)) >= running[-1] - running[last - 1] if last else held * bins >= running[-1]

    while len(edges) < bins:
        last = first if is_full(first) else bisect_left(range(len(distinct)), True, first + 1, key=is_full)
        if last >= len(distinct) - 1:
            break
        edges.append((distinct[last] + distinct[last + 1]) / 2)
        first = last + 1
    return np.unique([*edges, distinct[-1]])


def _piecewise(x: np.ndarray, knots: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Linear interpolation whose outer pieces continue beyond the knots."""
    piece = np.clip(np.searchsorted(knots, x) - 1, 0, len(knots) - 2)
    return heights[piece] + (x - knots[piece]) * (np.diff(heights) / np.diff(knots))[piece]
