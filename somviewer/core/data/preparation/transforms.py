"""The steps that come before a column is scaled: its transform, and its part in a scaling of whole rows."""

from collections.abc import Mapping

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.preparation.distributions import Distributions
from somviewer.core.data.preparation.row_steps import shares
from somviewer.core.data.scaling import Step
from somviewer.core.data.statistics import ColumnStatistics
from somviewer.core.errors import InputError
from somviewer.core.wording import listed, number

_CLIPPED = 0.01
_MOST_KNOTS = 1024


def transforms_by_feature(data: Dataset, transforms: Mapping[str, str] | None) -> list[str]:
    """Each feature's entry in `transforms`, which go by column; "auto" where it has none."""
    given, sources = transforms or {}, [feature.column or feature.name for feature in data.features]
    if strangers := sorted(given.keys() - set(sources)):
        raise InputError(
            f"The transforms name {listed(strangers)}, but the features of {data.name} are "
            f"{listed(list(dict.fromkeys(sources)), 12)}. Correct the name, or make that column a feature."
        )
    chosen = [given.get(source, "auto") for source in sources]
    for feature, transform in zip(data.features, chosen, strict=True):
        if feature.category is not None and transform not in ("auto", "none"):
            raise InputError(
                f"Column '{feature.column}' holds categories, so it cannot take the transform {transform}."
            )
    return chosen


def chosen_transforms(names: list[str], shapes: Distributions, whole: ColumnStatistics) -> dict[int, Step]:
    """The step of each feature whose transform the user has named. `whole` describes all rows, `shapes` a sample."""
    logged = np.flatnonzero(np.array(names) == "log")
    # A column of positive values gets the plain logarithm, all the way down to its least.
    least = whole.minimum[logged]
    thresholds = np.where(least > 0, np.maximum(least, 1e-150), shapes.thresholds(logged)) if len(logged) else least
    steps = {int(at): Step("logarithm", np.array([0, each])) for at, each in zip(logged, thresholds, strict=True)}
    for feature, name in enumerate(names):
        ends = np.array([whole.minimum[feature], whole.maximum[feature]]) if name in ("rank", "clip") else None
        if name == "sqrt":
            steps[feature] = Step("sqrt", np.zeros(1))
        elif ends is not None and ends[1] - ends[0] > 1e-150:
            known = np.concatenate([ends[:1], shapes.known(feature), ends[1:]])
            steps[feature] = (_ranks if name == "rank" else _clipping)(known)
    return steps


def _ranks(known: np.ndarray) -> Step:
    """Ranks from 0 to 1, where equal values share their mean rank. `known` is a sample between the two extremes."""
    knots = np.unique(known[np.linspace(0, len(known) - 1, min(len(known), _MOST_KNOTS)).round().astype(int)])
    sample = known[1:-1] if len(known) > 2 else known
    ranks = (np.searchsorted(sample, knots) + np.searchsorted(sample, knots, "right")) / (2 * len(sample))
    return Step("quantile", np.concatenate([knots, ranks]))


def _clipping(known: np.ndarray) -> Step:
    """At the 1st and 99th percentile, unless that would leave a constant."""
    cut = min(1 + int(np.ceil(_CLIPPED * (len(known) - 2))), (len(known) - 1) // 2)
    return Step("clip", known[[cut, -1 - cut]] if known[cut] < known[-1 - cut] else known[[0, -1]])


def automatic_transforms(is_free: np.ndarray, shapes: Distributions) -> dict[int, Step]:
    """A logarithm for each feature in the mask `is_free` that has a long tail."""
    found, steps = shapes.without_remote().logarithms(), {}
    for column, origin, threshold, skew in zip(
        found.columns, found.origin, found.threshold, found.skewness, strict=True
    ):
        if is_free[column]:
            tail = (
                "Long tails on both sides"
                if not skew
                else f"Skewed: a long tail of {'high' if skew > 0 else 'low'} values"
            )
            of = f" of the distance from {number(origin)}" if origin else ""
            reason = f"{tail} would squeeze the rest together, so the map sees the logarithm{of}."
            steps[int(column)] = Step("logarithm", np.array([origin, threshold]), reason)
    return steps


def row_step(method: str, names: list[str], sample: np.ndarray, least: np.ndarray) -> Step:
    """The step that the features `names` share. `sample` holds rows of them, and `least` the least value of each."""
    if len(names) < 2:
        raise InputError(
            f"Scaling whole rows needs at least 2 columns of numbers with a weight above 0, and there are {len(names)}."
        )
    if method in ("hellinger", "clr") and (least < 0).any():
        raise InputError(
            f"The row scaling '{method}' is for amounts, but {listed([names[at] for at in np.flatnonzero(least < 0)])} "
            "can be negative. Choose another, or leave out the columns that are no amounts."
        )
    if method != "clr":
        return Step(method, np.zeros(0))
    parts = shares(sample)
    # Zero has no logarithm. It is taken for a share that was just too small to be detected.
    return Step(method, np.array([0.65 * parts[parts > 0].min(initial=1)]))
