"""Teaching a trained map its targets. The codebook stays as it is, so no target has a say in any row's BMU."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks, one_blas_thread, sample
from somviewer.core.data.columns import Categories
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.data.expressions.calculated import calculations
from somviewer.core.data.preparation.fitting import fit_scaling
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.sensor_checks import category_features
from somviewer.core.prediction.fingerprints import fingerprints, order_check, repeats_are_usual
from somviewer.core.prediction.input_space import InputSpace
from somviewer.core.prediction.local_models import PENALTIES, SIZES, Examples, fit_models, local_means
from somviewer.core.prediction.outcomes import Outcome, columns_used, could_be_codes, named_outcomes
from somviewer.core.prediction.target import Target, probabilities
from somviewer.core.progress import report, stage
from somviewer.core.search import Search
from somviewer.core.training.snapshot import Snapshot

FEWEST_ROWS = 3
# These bound the memory, in numbers: of the rows to learn from, the units' sums of products, and the trial predictions.
_ROW_VALUES, _MOMENT_VALUES, _TRIAL_VALUES = 2**24, 3 * 2**24, 2**23
_MOST_INPUTS = 256
# The share of ordinary rows that lie within reach.
_SURE = 0.99


def learn_targets(som: Map, data: Any, targets: Any = None) -> Map:
    """The same map, able to predict the `targets` too. It learns each from the rows of `data` in which it is known.

    targets: as in `train`; by default the columns with the role "target". None may be among the map's features.

    If `data` is the table that the map was trained on, its row weights and its choice of rows hold here too.
    """
    outcomes = named_outcomes(data := as_dataset(data, warn=False), targets)
    if not outcomes:
        raise InputError(f'{data.name} has no column with the role "target". Name the columns to predict.')
    return with_outcomes(som, data, outcomes)


def with_outcomes(som: Map, data: Dataset, outcomes: Sequence[Outcome]) -> Map:
    """`learn_targets` for targets that have been checked."""
    require_apart(som, outcomes)
    matched, targets = som.match(data), dict(som.targets)
    weights = som.training.row_weights(matched)
    for index, outcome in enumerate(outcomes):
        with stage(index / len(outcomes), (index + 1) / len(outcomes)):
            target = fit_target(som, matched, outcome, weights)
        if outcome.is_given:
            target = replace(target, given=as_values(outcome, target.classes), given_order=order_check(matched))
        else:
            target = replace(target, calculations=calculations(matched.columns, [outcome.name]))
        targets[outcome.name] = target
    return som.replace(targets=targets)


def taught(snapshots: Iterator[Snapshot], data: Dataset, outcomes: Sequence[Outcome]) -> Iterator[Snapshot]:
    """A training run on `data` whose finished map has learned the outcomes."""
    while outcomes:
        with stage(0, 0.8):
            snapshot = next(snapshots)
        if snapshot.step == snapshot.steps:
            with stage(0.8, 1):
                som = with_outcomes(snapshot.map, data, outcomes)
            yield replace(snapshot, build_map=som.replace)
            break
        yield snapshot
    yield from snapshots


def require_apart(som: Map, outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes:
        if takes_part(som, outcome.name):
            raise InputError(
                f"The map uses '{outcome.name}' to place rows, so predicting it would only repeat it. "
                "Train a map with that column as a target."
            )


def takes_part(som: Map, column: str) -> bool:
    """Whether the map's features are made from that column."""
    return column in (*som.recipe.columns, *columns_used(som.recipe.calculations))


def as_values(outcome: Outcome, classes: Sequence[str]) -> np.ndarray:
    """The outcome as indices into `classes`, or with no classes its numbers; NaN where it is neither."""
    if not classes:
        return outcome.column.array().astype(float)
    index, groups = {name: place for place, name in enumerate(classes)}, outcome.groups
    return np.array([*(index.get(name, np.nan) for name in groups.names), np.nan])[groups.codes]


def fit_target(som: Map, matched: Dataset, outcome: Outcome, weights: np.ndarray) -> Target:
    """Learn from the rows whose outcome is known and whose weight is above 0, or from a sample of very many."""
    outputs = len(outcome.groups.names) if outcome.kind == "classes" else 1
    rows = np.flatnonzero(outcome.is_known & (weights > 0))
    rows = sample(rows, _ROW_VALUES // (min(len(som.mask), _MOST_INPUTS) + outputs + 8))
    with stage(0, 0.05):
        bmu = _bmus(som, matched, rows)
    rows, bmu = rows[bmu >= 0], bmu[bmu >= 0]
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Learning '{outcome.name}' needs at least {FEWEST_ROWS} rows that have it and a feature, and there are "
            f"{len(rows)}. Add rows."
        )
    with stage(0.05, 0.05):
        count, (kept, weights, seen) = len(rows), _without_copies(matched, outcome, rows, weights[rows])
    rows, bmu = rows[kept], bmu[kept]
    classes, extremes, table = _outputs(outcome, rows)
    numbers = np.zeros(0) if classes else outcome.column.array()[rows].astype(float)
    weights = np.maximum(weights / weights.mean(), 1e-12)
    mean = np.average(table, 0, weights)
    with stage(0.05, 0.15), one_blas_thread:
        space = _space(som, matched, rows, np.unique(bmu), outputs)
        examples, reach = _examples(som, matched, rows, space, table - mean, weights)
    most = max(1000, min(20_000, _TRIAL_VALUES // (len(SIZES) * len(PENALTIES) * outputs)))
    checked = sample(np.arange(len(rows)), most)
    with stage(0.15, 1), one_blas_thread:
        coefficients, left_out = fit_models(examples, checked)
    with stage(1, 1):
        errors = ((np.clip(left_out + mean, 0, 1) - table[checked]) ** 2).sum(1)
        variances = local_means(examples.codebook, examples.nearest[checked, 0], errors)
    floor, power = _calibration(left_out + mean, table[checked], weights[checked]) if classes else (0.0, 1.0)
    sums = np.column_stack([np.bincount(bmu, each * weights, som.units) for each in table.T])
    hits = np.bincount(bmu, weights, som.units)
    hits[hits == 0] = np.nan
    votes = sums.argmax(1) + 0 * hits if classes else extremes[0] + (extremes[1] - extremes[0]) * sums[:, 0] / hits
    return Target(
        name=outcome.name,
        classes=classes,
        is_coded=bool(classes) and outcome.column.kind == "number",
        space=space,
        coefficients=coefficients,
        mean=mean,
        extremes=extremes,
        variances=variances,
        floor=floor,
        power=power,
        reach=reach,
        votes=votes,
        rows=count,
        seen=seen,
        could_be_codes=not classes and could_be_codes(numbers),
        has_wild=bool(((numbers < extremes[0]) | (numbers > extremes[1])).any()),
        categories=_categories_among(som, matched, rows),
    )


def _bmus(som: Map, matched: Dataset, rows: np.ndarray) -> np.ndarray:
    search = Search(som.codebook, som.mask)

    def find(part: slice) -> np.ndarray:
        return search.nearest(som.scaling.for_training.apply(matched.values[rows[part]]), 1)[0][:, 0]

    return np.concatenate([np.zeros(0, int), *map_chunks(find, len(rows), search.chunk_rows)])


def _without_copies(
    matched: Dataset, outcome: Outcome, rows: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which of the rows to keep, their weights, and the fingerprints by which to know them again.

    A row that is left out must take its copies along, or they would give it away. So one stands for them all.
    """
    prints, weights = fingerprints(matched, rows), weights / weights.max()
    seen, which = np.unique(prints, return_inverse=True)
    if repeats_are_usual(len(seen), len(rows)) or len(seen) < FEWEST_ROWS:
        return np.arange(len(rows)), weights, seen[:0]
    cells = outcome.column.cells
    values = np.unique(cells.codes[rows] if isinstance(cells, Categories) else cells[rows], return_inverse=True)[1]
    _, first, copy_of = np.unique(which * len(rows) + values, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.bincount(copy_of, weights)[order], seen


def _outputs(outcome: Outcome, rows: np.ndarray) -> tuple[tuple[str, ...], tuple[float, float], np.ndarray]:
    """The classes among the rows, the extremes of their ordinary numbers, and rows x outputs from 0 to 1."""
    if outcome.kind == "classes":
        groups = outcome.groups
        present, codes = np.unique(groups.codes[rows], return_inverse=True)
        return tuple(groups.names[present]), (0.0, 1.0), np.eye(len(present))[codes]
    values = outcome.column.array()[rows].astype(float)
    low, high = _ordinary_range(values)
    return (), (low, high), (np.clip(values, low, high)[:, None] - low) / (high - low or 1)


def _ordinary_range(values: np.ndarray) -> tuple[float, float]:
    """The least and the greatest of the values that are not wild.

    A wild one is wild to the automatic scaling of a feature, and also cut off by a gap wider than the range of the
    ordinary ones. A tail that only thins out is part of what is to be predicted.
    """
    column = values[:, None]
    scaling = fit_scaling(Dataset(column)).scaling
    ordinary = column[np.isclose(scaling.apply(column), scaling.for_training.apply(column))]
    ordered = np.sort(values)
    group = np.append(0, np.cumsum(np.diff(ordered) > np.ptp(ordinary)))
    joined = ordered[group == group[np.searchsorted(ordered, ordinary.min())]]
    return float(joined[0]), float(joined[-1])


def _categories_among(som: Map, matched: Dataset, rows: np.ndarray) -> tuple[tuple[int, ...], ...]:
    """For each text column that counts, the features of the rows' categories, unless some row's is not the map's."""
    if not (columns := list(category_features(som).values())):
        return ()

    def find(part: slice) -> tuple[Any, ...]:
        values = matched.values[rows[part]]
        return (values > 0).any(0), [(values[:, members] == 0).all(1).any() for members in columns]

    occurs, has_others = (
        np.any(each, 0) for each in zip(*map_chunks(find, len(rows), matched.chunk_rows), strict=True)
    )
    known = (tuple(at for at in members if occurs[at]) for members in columns)
    return tuple(each for each, is_open in zip(known, has_others, strict=True) if each and not is_open)


def _space(som: Map, matched: Dataset, rows: np.ndarray, units: np.ndarray, outputs: int) -> InputSpace:
    affordable = math.isqrt(_MOMENT_VALUES // len(units) + outputs**2 // 4) - outputs // 2 - 1
    scaled = som.scaling.for_training.apply(matched.values[sample(rows, max(500, min(3000, 2**22 // len(som.mask))))])
    return InputSpace.fit(scaled, som.codebook, som.mask, units, max(4, min(_MOST_INPUTS, affordable)))


def _examples(
    som: Map, matched: Dataset, rows: np.ndarray, space: InputSpace, outputs: np.ndarray, weights: np.ndarray
) -> tuple[Examples, float]:
    """The examples, and the reach. A row has drawn its own BMU closer, so its second stands for a new row's first."""
    search = space.search(som.codebook)

    def place(part: slice) -> tuple[np.ndarray, ...]:
        placed = space.place(som.scaling.for_training.apply(matched.values[rows[part]]), search)
        return placed.inputs, placed.nearest, placed.distances[:, :2].max(1)

    inputs, nearest, distances = map(np.concatenate, zip(*map_chunks(place, len(rows), search.chunk_rows), strict=True))
    reach = max(float(np.quantile(distances, _SURE, method="higher")), 1e-9)
    return Examples(inputs, outputs, weights, nearest, search.codebook), reach


def _calibration(outputs: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The floor and power under which the left-out rows' classes are likeliest.

    As in Platt's scaling, about one row counts as wrong in any case, so that few rows never make for certainty.
    """
    from scipy.optimize import minimize

    wanted = (truth + 1 / truth.size) / (1 + 1 / len(truth)) * (weights / weights.sum())[:, None]

    def loss(logs: np.ndarray) -> float:
        report(1)
        return -float((wanted * np.log(probabilities(outputs, *np.exp(logs)) + 1e-300)).sum())

    floor, power = np.exp(minimize(loss, [-2.0, 0.5], method="L-BFGS-B", bounds=[(-7, 1), (-3, 5)]).x)
    return float(floor), float(power)
