"""Merging a map's units into as many states as blocks of normal rows that were left out bear out."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import sample
from somviewer.core.monitoring.states import States, length
from somviewer.core.progress import report
from somviewer.core.segmentation.kmeans import nearest

# Neighbours in time are near copies, so rows are left out in blocks. A mode longer than a block is never out whole.
BLOCKS, FOLDS = 20, 5
# Added to the diagonal of the correlation matrix. The least allows for sensors that copy each other.
_RIDGES = 1e-4, 1e-3, 1e-2, 1e-1, 1.0
# Models are compared by a Student's t density with these degrees of freedom, so that no few rows decide.
_FREEDOM = 4
# More states must raise a row's log density by this much, plus one standard error. Less only reshapes one cloud.
_LEAST_GAIN = 0.2
_MOST_STATES = 256
# Ward's method takes quadratic time, in one call that holds the GIL.
_MOST_LEAVES = 1000
_FILLING_ROUNDS = 8


@dataclass(frozen=True, eq=False)
class _Candidate:
    """A way to group the rows, and each row's log density when its block is left out."""

    groups: np.ndarray
    ridge: float
    density: np.ndarray


@dataclass(frozen=True, eq=False)
class FittedStates:
    """`states`, and how rows fared when their block was left out: each row's `lengths`, and each sensor's `optimism`,
    which is how many times as far from its expected value it lay as the covariance would have it.
    """

    states: States
    lengths: np.ndarray
    optimism: np.ndarray


def fit_states(values: np.ndarray, bmu: np.ndarray) -> FittedStates:
    """The states of normal rows in time order.

    `values` is rows x sensors, each of which varies, with NaN for a missing value. Units that win no row play no part.
    """
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import pdist

    floor, fold = _floor(values), folds(len(values))
    whole = _filled(values, floor)
    standard = whole / whole.std(0)
    units = _leaves(standard, bmu)
    means = group_means(standard, units)
    tree = linkage(pdist(means), "ward") if len(means) > 1 else None
    counts = 2 ** np.arange(int(np.log2(min(len(means), _MOST_STATES))) + 1)
    best = _judged(whole, np.zeros(len(whole), int), floor)
    for step, count in enumerate(counts[1:], 1):
        report(step / len(counts))
        groups = fcluster(tree, count, "maxclust")[units]
        # A unit on a border wins rows of two states.
        groups = _states(whole, groups, floor, best.ridge).nearest(whole)
        candidate = _judged(whole, groups, floor)
        gains = group_means((candidate.density - best.density)[:, None], _blocks(len(whole)))
        if gains.mean() > _LEAST_GAIN + gains.std() / np.sqrt(len(gains)):
            best = candidate
    lengths, deviates = np.empty(len(values)), np.empty(values.shape)
    for out in (fold == each for each in range(FOLDS)):
        twin = _states(whole[~out], best.groups[~out], floor, best.ridge)
        fit = twin.fit(values[out])
        lengths[out] = length(fit.square, np.isnan(values[out]))
        deviates[out] = fit.residual @ twin.precision / np.sqrt(np.diag(twin.precision))
    # Nine in ten normal deviates are within 1.645.
    optimism = np.nanquantile(np.where(np.isnan(values), np.nan, np.abs(deviates)), 0.9, axis=0) / 1.645
    return FittedStates(_states(whole, best.groups, floor, best.ridge), lengths, np.maximum(optimism, 1))


def _leaves(values: np.ndarray, bmu: np.ndarray) -> np.ndarray:
    """Each row's unit, numbered without gaps. Where there are too many, each first joins the nearest of a sample."""
    units = np.unique(bmu, return_inverse=True)[1]
    if units.max() < _MOST_LEAVES:
        return units
    means = group_means(values, units)
    return np.unique(nearest(means, means[sample(np.arange(len(means)), _MOST_LEAVES)])[0], return_inverse=True)[1][
        units
    ]


def folds(rows: int) -> np.ndarray:
    """For each of so many rows in time order, the round in which it is left out."""
    return _blocks(rows) % FOLDS


def _blocks(rows: int) -> np.ndarray:
    return np.arange(rows) * min(BLOCKS, rows) // rows


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean row of each group that has rows, in the order of their numbers."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return np.add.reduceat(values[order], starts) / sizes[:, None]


def _floor(values: np.ndarray) -> np.ndarray:
    """The least variance of each sensor: one step of its resolution, such as a flag's, is never far."""
    steps = np.diff(np.sort(values, axis=0), axis=0)
    return np.where(steps > 0, steps, np.inf).min(0) ** 2 / 4 + 1e-8 * np.nanvar(values, axis=0)


def _states(values: np.ndarray, groups: np.ndarray, floor: np.ndarray, ridge: float) -> States:
    centres = group_means(values, groups)
    residual = values - centres[np.unique(groups, return_inverse=True)[1]]
    covariance = residual.T @ residual / max(len(values) - len(centres), 1) + np.diag(floor)
    return States(centres, covariance + ridge * np.diag(np.diag(covariance)))


def _filled(values: np.ndarray, floor: np.ndarray) -> np.ndarray:
    """Gaps are drawn from what the other sensors predict (stochastic EM), which keeps both spread and correlation."""
    missing, random = np.isnan(values), np.random.default_rng(0)
    whole = np.where(missing, np.nanmean(values, axis=0), values)
    rows = missing.any(1)
    for _ in range(_FILLING_ROUNDS if rows.any() else 0):
        one = _states(whole, np.zeros(len(whole), int), floor, _RIDGES[0])
        drawn = one.centres + random.normal(size=values[rows].shape) @ np.linalg.cholesky(one.covariance).T
        whole[rows] = drawn + one.completed(values[rows] - drawn)[0]
    return whole


def _judged(values: np.ndarray, groups: np.ndarray, floor: np.ndarray) -> _Candidate:
    """These groups, with the ridge under which the rows that are left out are likeliest."""
    fold, density = folds(len(values)), np.empty((len(_RIDGES), len(values)))
    for out in (fold == each for each in range(FOLDS)):
        twin = _states(values[~out], groups[~out], floor, 0)
        shares = np.unique(groups[~out], return_counts=True)[1] / np.count_nonzero(~out)
        variances, axes = np.linalg.eigh(twin.covariance / np.outer(twin.spread, twin.spread))
        rows, centres = ((each - twin.centres[0]) / twin.spread @ axes for each in (values[out], twin.centres))
        for index, ridge in enumerate(_RIDGES):
            weights = 1 / (variances + ridge)
            squares = (rows**2 @ weights)[:, None] + centres**2 @ weights - 2 * (rows * weights) @ centres.T
            logs = -(_FREEDOM + len(weights)) / 2 * np.log1p(np.maximum(squares, 0) / _FREEDOM)
            top = logs.max(1)
            volume = np.log(twin.spread).sum() - np.log(weights).sum() / 2
            density[index, out] = top + np.log(np.exp(logs - top[:, None]) @ shares) - volume
    best = int(density.mean(1).argmax())
    return _Candidate(groups, _RIDGES[best], density[best])
