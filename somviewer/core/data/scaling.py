"""The scalings between the data's own units and those in which a map measures distance."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.preparation.column_steps import COLUMN_STEPS, LINEAR_STEPS
from somviewer.core.data.preparation.row_steps import ROW_STEPS, sized_like
from somviewer.core.data.statistics import ColumnStatistics
from somviewer.core.errors import InputError, require_one_of

# The scalings that are one step of the SOM Toolbox's, with its parameters.
SCALINGS = ("zscore", "range", "log", "logistic", "rank", "histogram")
# The name in `transforms` of each step that is one.
TRANSFORM_OF = {"logarithm": "log", "sqrt": "sqrt", "quantile": "rank", "clip": "clip"}
METHODS = (*COLUMN_STEPS, *ROW_STEPS)


@dataclass(frozen=True, eq=False)
class Step:
    """One scaling of one feature, or its part in a scaling of whole rows. A `reason` marks an automatic choice.

    The parameters are (centre, spread) for zscore, range, logistic, category, rare and field, (minimum,) for log, the
    distinct values for rank, the bin edges for histogram, (origin, threshold) for logarithm, (origin,) for sqrt, values
    followed by their ranks for quantile, (low, high) for clip, (low, high, deviation) for wild, and (share for zero,)
    for clr.
    """

    method: str
    params: np.ndarray
    reason: str = ""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            require_one_of("scaling", self.method, METHODS)
        params = np.asarray(self.params, float).ravel()
        object.__setattr__(self, "params", params)
        if not _are_valid(self.method, params):
            raise InputError(f"The parameters of a {self.method} scaling are damaged: {params[:6].tolist()}.")

    @classmethod
    def linear(cls, method: str, params: np.ndarray) -> list["Step"]:
        """A step for each (centre, spread) in `params`. They are checked together, which suits many thousand."""
        for damaged in params[~(np.isfinite(params).all(1) & (params[:, 1] != 0))]:
            cls(method, damaged)
        steps = [object.__new__(cls) for _ in range(len(params))]
        for step, own in zip(steps, params, strict=True):
            vars(step).update(method=method, params=own)
        return steps

    def apply(self, x: np.ndarray) -> np.ndarray:
        return COLUMN_STEPS[self.method].apply(x, self.params)

    def undo(self, y: np.ndarray) -> np.ndarray:
        return COLUMN_STEPS[self.method].undo(y, self.params)


class Choice(NamedTuple):
    """What `scaling="auto"` did to a feature besides a z-score: "log", "wild", "rare", "category" or "field"."""

    kind: str
    reason: str


class _Stage(NamedTuple):
    """Steps of one method that apply to their `features` at once."""

    method: str
    features: np.ndarray | slice | int
    params: np.ndarray


@dataclass(frozen=True, eq=False)
class Scaling:
    """For each feature, the steps that apply to it in order. NaN stays NaN.

    The features that have a row step are scaled together, row by row. That cannot be undone, so for them the units of
    `undo` are those of the scaled rows, such as shares.
    """

    steps: tuple[tuple[Step, ...], ...]

    def __post_init__(self) -> None:
        if not self.rows:
            return
        shared = [[step.method for step in steps if step.method in ROW_STEPS] for steps in self.steps]
        if len({(*methods,) for methods in shared if methods}) > 1 or any(len(methods) > 1 for methods in shared):
            raise InputError("A map can scale whole rows in one way only, and only once.")

    @classmethod
    def none(cls, features: int) -> "Scaling":
        return cls(((),) * features)

    @classmethod
    def fit(cls, method: str | None, statistics: ColumnStatistics) -> "Scaling":
        """One of the Toolbox's `SCALINGS` for every feature."""
        require_one_of("scaling", method, (*SCALINGS, None))
        features = range(len(statistics.count))
        if method is None:
            return cls.none(len(features))
        if method == "range":
            centre, spread = statistics.minimum, statistics.maximum - statistics.minimum
        elif method in ("zscore", "logistic"):
            centre, spread = statistics.mean, statistics.deviation
        else:
            return cls(tuple((Step(method, _parameters(method, statistics, feature)),) for feature in features))
        return cls(tuple(zip(Step.linear(method, np.column_stack([centre, np.where(spread, spread, 1)])))))

    def __str__(self) -> str:
        return ", ".join(f"{each} rows" if each in ROW_STEPS else each for each in self.methods) or "none"

    @cached_property
    def methods(self) -> tuple[str, ...]:
        """The distinct methods of the steps."""
        return tuple({step.method: None for steps in self.steps for step in steps})

    @property
    def is_identity(self) -> bool:
        return not any(self.steps)

    @property
    def rows(self) -> str | None:
        """The name of the scaling of whole rows, if there is one."""
        return next((method for method in self.methods if method in ROW_STEPS), None)

    @cached_property
    def choices(self) -> tuple[tuple[Choice, ...], ...]:
        """For each feature, what was chosen for it automatically."""
        return tuple(
            tuple(Choice(TRANSFORM_OF.get(step.method, step.method), step.reason) for step in steps if step.reason)
            for steps in self.steps
        )

    def transform(self, feature: int) -> str:
        """A feature's transform, whoever chose it: "none", "log", "sqrt", "rank" or "clip"."""
        return next((TRANSFORM_OF[step.method] for step in self.steps[feature] if step.method in TRANSFORM_OF), "none")

    @cached_property
    def linear(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each feature's centre and spread, if the whole scaling is `(x - centre) / spread`."""
        return None if len(self.nonlinear) else self.linear_part

    @cached_property
    def nonlinear(self) -> np.ndarray:
        """The features whose scaling is more than `(x - centre) / spread`."""
        return np.flatnonzero([bool(own) and (len(own) > 1 or own[0].method not in LINEAR_STEPS) for own in self.steps])

    @cached_property
    def linear_part(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's centre and spread, or 0 and 1 for the `nonlinear` ones."""
        params, others = np.tile([0.0, 1.0], (len(self.steps), 1)), set(self.nonlinear.tolist())
        if features := [at for at, steps in enumerate(self.steps) if steps and at not in others]:
            params[features] = [self.steps[at][0].params for at in features]
        return params[:, 0].copy(), params[:, 1].copy()

    @cached_property
    def nonlinear_part(self) -> "Scaling":
        """The scaling of just the `nonlinear` features."""
        return self.of_features(self.nonlinear)

    @cached_property
    def of_prototypes(self) -> "Scaling":
        """The steps that `undo` reverses: all but a scaling of whole rows and what comes before it."""
        return Scaling(tuple(steps[_row_step(steps) + 1 :] for steps in self.steps)) if self.rows else self

    @cached_property
    def for_training(self) -> "Scaling":
        """The scaling under which a map learns: a wild value counts as the nearest ordinary one."""
        if "wild" not in self.methods:
            return self
        return Scaling(
            tuple(tuple(Step("clip", s.params[:2]) if s.method == "wild" else s for s in steps) for steps in self.steps)
        )

    def of_feature(self, feature: int) -> "Scaling":
        """The way between one feature's prototypes and its codebook values, for arrays of shape ... x 1."""
        return Scaling((self.of_prototypes.steps[feature],))

    def of_features(self, features: Iterable[int]) -> "Scaling":
        """All steps of just these features, which have every member of a scaling of whole rows or none."""
        return Scaling(tuple(self.steps[at] for at in features))

    def then(self, other: "Scaling") -> "Scaling":
        """This scaling followed by another."""
        return Scaling(tuple(first + second for first, second in zip(self.steps, other.steps, strict=True)))

    def apply(self, values: np.ndarray, order: Literal["C", "F", "K"] = "K") -> np.ndarray:
        """A float64 copy of `values` (... x features) in scaled units."""
        if not self.linear:
            return _through(self._stages, values, order)
        scaled = np.array(values, float, order=order)
        scaled -= self.linear[0]
        scaled /= self.linear[1]
        return scaled

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        """A copy of `scaled` (... x features) in the data's own units."""
        if self.linear:
            return scaled * self.linear[1] + self.linear[0]
        values = np.array(scaled, float)
        for method, features, params in reversed(self.of_prototypes._stages):
            values[..., features] = COLUMN_STEPS[method].undo(values[..., features], params)
        return values

    def as_prototypes(self, values: np.ndarray) -> np.ndarray:
        """A float64 copy of `values` (... x features) to set beside prototypes: only a row scaling changes them."""
        return _through(self._row_stages, values, "K")

    def as_values(self, prototypes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Prototypes in the data's own units: a scaled row takes its size from the same row of `values`."""
        if not self.rows:
            return prototypes
        members = [feature for feature, steps in enumerate(self.steps) if _row_step(steps) >= 0]
        before = Scaling(tuple(self.steps[at][: _row_step(self.steps[at])] for at in members))
        result = np.array(prototypes, float)
        result[:, members] = before.undo(sized_like(self.rows, result[:, members], before.apply(values[:, members])))
        return result

    @cached_property
    def _row_stages(self) -> list[_Stage]:
        """The stages up to and including the scaling of whole rows."""
        if not self.rows:
            return []
        places = [_row_step(steps) for steps in self.steps]
        return _staged([steps[: place + 1] for steps, place in zip(self.steps, places, strict=True)])

    @cached_property
    def _stages(self) -> list[_Stage]:
        return self._row_stages + _staged(self.of_prototypes.steps)


def _row_step(steps: tuple[Step, ...]) -> int:
    return next((place for place, step in enumerate(steps) if step.method in ROW_STEPS), -1)


def _staged(steps: Sequence[tuple[Step, ...]]) -> list[_Stage]:
    """Steps are lined up from the last, which is as a rule the same for all features and then takes no indexing."""
    stages = []
    for depth in range(max(map(len, steps), default=0), 0, -1):
        alike: dict[str, dict[int, np.ndarray]] = {}
        for feature, own in enumerate(steps):
            if len(own) >= depth:
                step = own[-depth]
                alike.setdefault("zscore" if step.method in LINEAR_STEPS else step.method, {})[feature] = step.params
        for method, params in alike.items():
            if method in ROW_STEPS or COLUMN_STEPS[method].parameters:
                features = slice(None) if len(params) == len(steps) else np.array(list(params))
                stages.append(_Stage(method, features, np.array(list(params.values())).T.copy()))
            else:
                stages += [_Stage(method, feature, own) for feature, own in params.items()]
    return stages


def _through(stages: list[_Stage], values: np.ndarray, order: Literal["C", "F", "K"]) -> np.ndarray:
    scaled = np.array(values, float, order=order)
    for method, features, params in stages:
        if method == "zscore" and isinstance(features, slice):
            scaled -= params[0]
            scaled /= params[1]
        else:
            function = ROW_STEPS.get(method) or COLUMN_STEPS[method].apply
            scaled[..., features] = function(scaled[..., features], params)
    return scaled


def _are_valid(method: str, params: np.ndarray) -> bool:
    if method in ROW_STEPS:
        return len(params) == (method == "clr") and all(0 < share <= 1 for share in params)
    if count := COLUMN_STEPS[method].parameters:
        listed = params.tolist()
        if len(listed) != count or not all(map(math.isfinite, listed)):
            return False
        if method in ("clip", "wild"):
            return listed[0] <= listed[1] and all(each > 0 for each in listed[2:])
        return listed[1] > 0 if method == "logarithm" else all(listed[1:])
    tables = 2 if method == "quantile" else 1
    if len(params) % tables or len(params) < tables * (1 if method == "rank" else 2):
        return False
    return bool(np.isfinite(params).all() and (np.diff(params.reshape(tables, -1)) > 0).all())


def _parameters(method: str, statistics: ColumnStatistics, feature: int) -> np.ndarray:
    if method == "log":
        return statistics.minimum[[feature]]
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
