"""Faults of single sensors that no distance shows: a constant that moves, a new category, a frozen or dead sensor."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.data.columns import Categories, Column, name_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.matching import ABSENT
from somviewer.core.data.roles import is_bookkeeping
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.normal import SensorChecks
from somviewer.core.progress import report

# A sensor is frozen or dead after this many times its longest such run in normal operation, and no fewer rows.
_MARGIN, LEAST_RUN = 3, 15
# Within this share of its range from 0 a sensor is at rest, whether its noise shows or not.
_REST = 0.01
# A value survives being stored in single precision.
_ROUNDING = 1e-6
# A label that tells a state has few values, and has shown them all in this first share of the normal rows.
_MOST_STATES, _SETTLED_BY = 20, 0.6
# The names and values of a label that holds the ground truth, or tells the training rows from the others.
_TRUTH_NAME = re.compile(r"(label|class|truth|target|fault|failure|anomaly|attack|split)( ?type)?$")
_TRUTHS = {"normal", "nominal", "benign", "healthy", "good", "ok", "train", "training"}


@dataclass(frozen=True, eq=False)
class Runs:
    """For each feature: its `last` value, and how many rows in a row have repeated a value, and have had none."""

    last: np.ndarray
    repeats: np.ndarray
    gaps: np.ndarray

    @classmethod
    def none(cls, features: int) -> "Runs":
        return cls(np.full(features, np.nan), np.zeros(features, int), np.zeros(features, int))

    def through(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, "Runs"]:
        """The two counts at each of the next rows, and the runs after the last of them."""
        is_same = np.vstack([values[:1] == self.last, values[1:] == values[:-1]])
        repeats, gaps = run_lengths(is_same, self.repeats), run_lengths(np.isnan(values), self.gaps)
        return repeats, gaps, Runs(values[-1].copy(), repeats[-1].copy(), gaps[-1].copy())


def run_lengths(flags: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Rows x columns: how many rows in a row each flag has been set, given the count `before` the first row."""
    lengths, some = np.zeros(flags.shape, np.int32), flags.any(0)
    places = np.arange(1, len(flags) + 1, dtype=np.int32)[:, None]
    lengths[:, some] = places - np.maximum.accumulate(np.where(flags[:, some], -before[some].astype(np.int32), places))
    return lengths


def fit_checks(som: Map, data: Dataset, rows: np.ndarray, modelled: np.ndarray) -> SensorChecks:
    """The checks that these `rows` of matched data pass, in this order. `modelled` masks the features with a score."""
    width = len(som.names)
    low, high, runs = np.full(width, np.nan), np.full(width, np.nan), Runs.none(width)
    longest, has_between, rests = np.zeros((3, width)), np.zeros(width, bool), np.zeros((1, width), int)
    for values in _chunks(data, rows):
        low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
    for values in _chunks(data, rows):
        has_between |= ((values > low) & (values < high)).any(0)
        repeats, gaps, runs = runs.through(values)
        rests = run_lengths(np.abs(values) <= _REST * (high - low), rests[-1])
        longest = np.maximum(longest, [(repeats * (values != 0)).max(0) + 1, rests.max(0), gaps.max(0)])
    is_watched = (som.mask > 0) & ~np.isnan(low)
    can_freeze, allowed = is_watched & has_between, np.maximum(_MARGIN * longest, LEAST_RUN)
    frozen, resting, dead = np.where([can_freeze, can_freeze, is_watched], allowed, np.inf)
    low, high = np.where(is_watched & ~(has_between & modelled), [low, high], np.nan)
    return SensorChecks(low, high, frozen, dead, _state_labels(som, data, rows), resting)


def _state_labels(som: Map, data: Dataset, rows: np.ndarray) -> dict[str, tuple[str, ...]]:
    """The text labels that behave like a state in these rows, which are in time order, each with its values."""
    found, features = {}, {name_key(feature.column or feature.name) for feature in som.recipe.features}
    for column in data.with_role("label"):
        if column.kind == "text" and name_key(column.name) not in features and not is_bookkeeping(column):
            groups = column.categories[rows]
            if _is_state(column.name, groups):
                found[column.name] = tuple(map(str, groups.names[np.unique(groups.codes[groups.codes >= 0])]))
    return found


def _is_state(name: str, groups: Categories) -> bool:
    """Whether most rows have one of a few values that all repeat, and the last rows, held out, bring no new one.

    A single value counts too, as of a valve that was always open, unless it is the ground truth.
    """
    codes = groups.codes[groups.codes >= 0]
    counts = np.bincount(codes)
    counts = counts[counts > 0]
    if 2 * len(codes) <= len(groups) or len(counts) > _MOST_STATES or counts.min() < 2:
        return False
    if len(counts) == 1:
        return not _TRUTH_NAME.search(name_key(name)) and name_key(groups.names[codes[0]]) not in _TRUTHS
    return len(np.unique(codes[: int(_SETTLED_BY * len(codes))])) == len(counts)


def checked_labels(checks: SensorChecks, data: Dataset) -> list[Column | None]:
    """The column of `data` for each label in `checks.categories`. None if it is absent or ignored."""
    if not checks.categories:
        return []
    exact = {column.name: column for column in data.columns}
    alike = {name_key(name): column for name, column in exact.items()}
    columns = (exact.get(name) or alike.get(name_key(name)) for name in checks.categories)
    return [column if column and column.role != "ignored" else None for column in columns]


def find_unseen(checks: SensorChecks, data: Dataset, rows: np.ndarray) -> np.ndarray:
    """Rows x checked labels: which hold a new value. An empty cell does not, nor another case of a known value."""
    unseen = np.zeros((len(rows), len(checks.categories)), bool)
    for index, (column, known) in enumerate(zip(checked_labels(checks, data), checks.categories.values(), strict=True)):
        if column:
            groups, keys = column.categories, {"", *map(name_key, known)}
            codes, which = np.unique(groups.codes[rows], return_inverse=True)
            is_new = [code >= 0 and name_key(groups.names[code]) not in keys for code in codes]
            unseen[:, index] = np.array(is_new, bool)[which]
    return unseen


def fault_names(som: Map) -> list[str]:
    """What each column of the faults stands for: the features, each by its sensor's name, then the checked labels."""
    names = [each.name if each.category is None else each.column or each.name for each in som.recipe.features]
    return [*names, *(som.limits.normal.checks.categories if som.limits and som.limits.normal else ())]


def find_faults(
    som: Map, checks: SensorChecks, data: Dataset, values: np.ndarray, runs: Runs
) -> tuple[np.ndarray, Runs]:
    """Rows x features: which of the next `values` of matched `data` fail a check. Also gives the runs after them."""
    repeats, gaps, runs = runs.through(values)
    absent = {column.name for column in data.columns if column.reason == ABSENT}
    dead_rows = np.where([name in absent for name in data.names], np.inf, checks.dead_rows)
    is_frozen = repeats >= checks.frozen_rows - 1
    if checks.resting_rows is not None:
        is_frozen &= (values != 0) | (repeats >= checks.resting_rows - 1)
    faults = is_frozen | (gaps >= dead_rows) | is_outside(checks, values)
    for members in category_features(som).values():
        faults[:, members] |= (values[:, members] == 0).all(1, keepdims=True)
    return faults, runs


def is_outside(checks: SensorChecks, values: np.ndarray) -> np.ndarray:
    slack = _ROUNDING * np.fmax(np.abs(checks.low), np.abs(checks.high))
    return (values < checks.low - slack) | (values > checks.high + slack)


def category_features(som: Map) -> dict[str, list[int]]:
    """Each text column that counts in the distance, with the features that stand for its categories."""
    found: dict[str, list[int]] = {}
    for index, feature in enumerate(som.recipe.features):
        if feature.column and feature.category is not None:
            found.setdefault(feature.column, []).append(index)
    return {column: members for column, members in found.items() if som.mask[members].any()}


def values_of(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The features of rows in any order, read as a slice where they follow each other."""
    is_slice = len(rows) and (np.diff(rows) == 1).all()
    return np.asarray(data.values[slice(rows[0], rows[-1] + 1) if is_slice else rows])


def _chunks(data: Dataset, rows: np.ndarray) -> Iterator[np.ndarray]:
    for part in ranges(len(rows), data.chunk_rows):
        report(part.start / len(rows))
        yield values_of(data, rows[part])
