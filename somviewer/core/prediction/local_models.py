"""A linear model for each unit, fitted to the rows around it: Ritter's local linear map.

How far a model should look and how much it should be damped depend on the data. So ridge regressions are fitted for
every pair of neighbourhood size and penalty, and averaged with the weights of least leave-one-out error (Breiman's
stacking). An average of linear models is linear, so each unit still ends with one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.progress import report, stage

T = TypeVar("T")

# A row is predicted by the models of its nearest units, in these shares.
BLEND = np.array([3, 2, 1]) / 6
# The weight of the k-th nearest unit's rows is exp(-k / size). The last size gives one model for the whole map.
SIZES = (2, 8, 32, 128, np.inf)
# For inputs with a mean variance of 1.
PENALTIES = 10.0 ** np.arange(-5, 4)


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows to learn from: centred `inputs` and `outputs`, a weight each, and each row's `nearest` units, BMU first.

    Every unit of `codebook` is the BMU of some row, and plain distances between its vectors are the map's.
    """

    inputs: np.ndarray
    outputs: np.ndarray
    weights: np.ndarray
    nearest: np.ndarray
    codebook: np.ndarray


def fit_models(examples: Examples, checked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, units x (1 + inputs) x outputs, and the rows `checked` as predicted without themselves."""
    with stage(0, 0.1):
        moments = _moments(examples)
        neighbourhoods = [_Neighbourhoods.of(examples.codebook, size) for size in SIZES]
    trials = np.empty((len(SIZES), len(PENALTIES), len(checked), examples.outputs.shape[1]))
    for index, around in enumerate(neighbourhoods):
        with stage(0.1 + 0.7 * index / len(SIZES), 0.1 + 0.7 * (index + 1) / len(SIZES)):
            trials[index] = _leave_one_out(examples, checked, moments, around)
    errors = (trials - examples.outputs[checked]) * np.sqrt(examples.weights[checked])[:, None]
    shares = _stack(errors.reshape(len(SIZES) * len(PENALTIES), -1)).reshape(len(SIZES), -1)
    coefficients = np.zeros((len(moments), examples.inputs.shape[1] + 1, examples.outputs.shape[1]))
    for index in np.flatnonzero(shares.any(1)).tolist():
        with stage(0.8 + 0.2 * index / len(SIZES), 0.8 + 0.2 * (index + 1) / len(SIZES)):
            coefficients += _averaged(moments, neighbourhoods[index], shares[index])
    return coefficients, np.tensordot(shares, trials, 2)


def blend_shares(count: int) -> np.ndarray:
    """The shares of a row's `count` nearest units."""
    return BLEND[:count] / BLEND[:count].sum()


def blended(per_unit: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """For each row, the blend of what its `nearest` units hold."""
    return np.einsum("k,rk...->r...", blend_shares(nearest.shape[1]), per_unit[nearest])


def local_means(codebook: np.ndarray, bmu: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each unit, the mean of the rows' `values` around it, drawn to the overall mean where rows are few."""
    around, units = _Neighbourhoods.of(codebook, SIZES[1]), len(codebook)
    sums, counts = (around.kernel @ np.bincount(bmu, each, units) for each in (values, np.ones(len(bmu))))
    return ((sums + values.mean()) / (counts + 1))[around.model_of]


@dataclass(frozen=True, eq=False)
class _Neighbourhoods:
    """`kernel` is models x units, sparse: how much each unit's rows count. Each unit uses the model `model_of` it."""

    kernel: Any
    model_of: np.ndarray

    @classmethod
    def of(cls, codebook: np.ndarray, size: float) -> "_Neighbourhoods":
        """Units that are close against `size` would get nearly the same model, so they share one."""
        from scipy.sparse import csr_array

        units = len(codebook)
        reach, sharing = int(min(units, 5 * size)), int(min(units, max(1, size / 4)))
        model_of, members = np.full(units, -1), list[np.ndarray]()
        norms = np.einsum("ij,ij->i", codebook, codebook)
        for unit in range(units):
            if model_of[unit] < 0:
                report(0)
                distances = norms - 2 * (codebook @ codebook[unit])
                distances[unit] = -np.inf
                near = np.argpartition(distances, reach - 1)[:reach]
                near = near[np.lexsort((near, distances[near]))]
                model_of[near[:sharing][model_of[near[:sharing]] < 0]] = len(members)
                members.append(near)
        weights = np.tile(np.exp(-np.arange(reach) / size), len(members))
        starts = reach * np.arange(len(members) + 1)
        return cls(csr_array((weights, np.concatenate(members), starts), (len(members), units)), model_of)


@dataclass(frozen=True, eq=False)
class _Sums:
    """Of each of several models' weighted rows: the total weight, the means, and the centred products."""

    weight: np.ndarray
    input_mean: np.ndarray
    output_mean: np.ndarray
    scatter: np.ndarray
    cross: np.ndarray


def _for_models(moments: np.ndarray, around: _Neighbourhoods, work: Callable[[slice, _Sums], T]) -> Iterator[T]:
    width = moments.shape[1]

    def run(models: slice) -> T:
        sums = (around.kernel[models] @ moments.reshape(len(moments), -1)).reshape(-1, *moments.shape[1:])
        weight = sums[:, 0, 0]
        means = sums[:, 0, 1:] / weight[:, None]
        centred = sums[:, 1:, 1:] - sums[:, 1:, :1] * means[:, None]
        split = width - 1
        return work(models, _Sums(weight, means[:, :split], means[:, split:], *np.split(centred, [split], 2)))

    return map_chunks(run, around.kernel.shape[0], max(1, min(64, 2**18 // moments[0].size)))


def _moments(examples: Examples) -> np.ndarray:
    """Per unit, the weighted sums of the products of (1, inputs) with (1, inputs, outputs)."""
    width = examples.inputs.shape[1] + 1
    moments = np.empty((len(examples.codebook), width, width + examples.outputs.shape[1]))
    for unit, rows in enumerate(_members(examples.nearest[:, 0], len(moments))):
        report(unit / len(moments))
        table = np.column_stack([np.ones(len(rows)), examples.inputs[rows], examples.outputs[rows]])
        moments[unit] = (table[:, :width] * examples.weights[rows, None]).T @ table
    return moments


def _members(groups: np.ndarray, count: int) -> list[np.ndarray]:
    """The indices at which `groups` holds 0, 1, 2..."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups, minlength=count))[:-1])


def _leave_one_out(examples: Examples, checked: np.ndarray, moments: np.ndarray, around: _Neighbourhoods) -> np.ndarray:
    """Penalties x checked rows x outputs. A row's leverage gives its prediction without it, with no second fit."""
    nearest = examples.nearest[checked]
    shares, uses = blend_shares(nearest.shape[1]), _members(around.model_of[nearest].ravel(), around.kernel.shape[0])

    def predict(models: slice, sums: _Sums) -> list[tuple[np.ndarray, np.ndarray]]:
        found, kernel = [], around.kernel[models].toarray()
        for own, used in enumerate(uses[models]):
            places, which = np.unique(used // len(shares), return_inverse=True)
            rows, share = checked[places], np.bincount(which, shares[used % len(shares)], len(places))
            values, axes = np.linalg.eigh(sums.scatter[own])
            damping = 1 / (np.maximum(values, 0) + PENALTIES[:, None])
            rotated = (examples.inputs[rows] - sums.input_mean[own]) @ axes
            fitted = sums.output_mean[own] + rotated @ (damping[:, :, None] * (axes.T @ sums.cross[own]))
            weight = examples.weights[rows] * kernel[own, examples.nearest[rows, 0]]
            free = 1 - weight * (1 / sums.weight[own] + damping @ rotated.T**2)
            without = examples.outputs[rows] + (fitted - examples.outputs[rows]) / np.maximum(free, 1e-12)[:, :, None]
            found.append((places, without * share[:, None]))
        return found

    predictions = np.zeros((len(PENALTIES), len(checked), examples.outputs.shape[1]))
    for found in _for_models(moments, around, predict):
        for places, part in found:
            predictions[:, places] += part
    return predictions


def _stack(errors: np.ndarray) -> np.ndarray:
    """The shares, at least 0 and adding up to 1, whose mix of the rows of `errors` has the least sum of squares."""
    from scipy.optimize import nnls

    products = errors @ errors.T
    sizes = np.sqrt(np.maximum(products.diagonal(), 1e-200))
    # The errors differ by many orders of magnitude, so the problem is solved for errors of equal size.
    values, axes = np.linalg.eigh(products / sizes / sizes[:, None])
    root = (axes * np.sqrt(np.maximum(values, 1e-9))).T
    shares = nnls(np.vstack([root, sizes.min() / sizes]), np.append(np.zeros(len(root)), 1), maxiter=10_000)[0] / sizes
    return shares / shares.sum()


def _averaged(moments: np.ndarray, around: _Neighbourhoods, shares: np.ndarray) -> np.ndarray:
    """Each unit's coefficients, added up over the penalties in their `shares`."""

    def solve(_: slice, sums: _Sums) -> np.ndarray:
        identity = np.eye(sums.scatter.shape[1])
        slopes = np.zeros(sums.cross.shape)
        for share, penalty in zip(shares[shares > 0], PENALTIES[shares > 0], strict=True):
            slopes += share * np.linalg.solve(sums.scatter + penalty * identity, sums.cross)
        offsets = shares.sum() * sums.output_mean[:, None] - sums.input_mean[:, None] @ slopes
        return np.concatenate([offsets, slopes], 1)

    return np.concatenate(list(_for_models(moments, around, solve)))[around.model_of]
