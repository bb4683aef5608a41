"""Composites: the mean of other data over the times at which each unit occurred."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column, cell_text
from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.fields.anomalies import as_anomalies, fit_climatology, without_anomalies
from somviewer.core.fields.calendars import DAY
from somviewer.core.fields.group_means import membership, weighted_means
from somviewer.core.fields.row_shapes import FieldFeatures, field_features
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.settings import ANOMALIES

# The periods within which dates match, each with the shortest step between rows that calls for it.
_PERIODS = {"year": ("Y", 355 * DAY), "month": ("M", 27 * DAY), "day": ("D", 0.9 * DAY), "time": ("s", 0)}


@dataclass(frozen=True, eq=False)
class Composites:
    """`values` is units x the features `names` of the other data, in its own units; NaN where a unit has no value.

    `counts` says how many of each unit's rows found a partner, and `matched_by` how: by "time", "day", "month", "year"
    or "row". `fields` has the pictures that the features make up, by name.
    """

    names: tuple[str, ...]
    values: np.ndarray
    counts: np.ndarray
    matched_by: str
    fields: dict[str, FieldFeatures]
    anomalies: str | None

    def pictures(self, field: str | None = None) -> np.ndarray:
        """Units x height x width: the composites of the named field, by default the first."""
        if not self.fields:
            raise InputError("The rows of this data have no shape, so its composites are no pictures. Use `values`.")
        require_one_of("field", field := field or next(iter(self.fields)), self.fields)
        return self.fields[field].pictures(self.values)


def composites(ev: Evaluation, other: Any, anomalies: str | None = None, *, time: Column | None = None) -> Composites:
    """The mean of each feature of `other` over each unit's rows, matched by date.

    ev: the map's rows, as `som.evaluate(data)` gives them.
    other: data with a time, on any grid. If neither has a time, both must have the same rows in the same order.
    anomalies: "mean" or "month" subtracts the climatology of the rows of `other` that have a partner.
    time: the column that has the time of the map's rows; by default that with the role "time".

    Dates match within the longer of the two time steps, so that daily means stamped at noon match those stamped at
    midnight, and a day matches the mean of its four 6-hourly rows.
    """
    require_one_of("kind of anomalies", anomalies, ANOMALIES)
    data = without_anomalies(as_dataset(other))
    own, theirs, matched_by = _keys(ev.data, time, data)
    periods = np.intersect1d(own[ev.is_mapped & np.isfinite(own)], theirs[np.isfinite(theirs)])
    if not len(periods):
        raise InputError(
            f"{ev.data.name} ({_span(own)}) and {data.name} ({_span(theirs)}) have no {matched_by} in common."
        )
    rows, partners = (
        np.where(np.isin(keys, periods), np.searchsorted(periods, keys), -1) for keys in (own, theirs)
    )  # fmt: skip
    units = np.where(rows >= 0, ev.bmu, -1)
    if anomalies:
        data = as_anomalies(data, fit_climatology(data, anomalies, partners >= 0))
    shares = membership(partners, len(periods)).multiply(1 / np.bincount(partners[partners >= 0])[:, None])
    weights = membership(units, ev.map.units) @ membership(rows, len(periods)).T @ shares
    counts, fields = np.bincount(units + 1, minlength=ev.map.units + 1)[1:], field_features(data.fields, data.features)
    return Composites(data.names, weighted_means(data.values, weights), counts, matched_by, fields, anomalies)


def _keys(data: Dataset, time: Column | None, other: Dataset) -> tuple[np.ndarray, np.ndarray, str]:
    """For the rows of both, values that are equal where the rows belong together, and what those stand for."""
    first, second = time or next(iter(data.with_role("time")), None), next(iter(other.with_role("time")), None)
    if not (first or second) and len(data) == len(other):
        return np.arange(len(data)), np.arange(len(data)), "row"
    if not (first and second):
        raise InputError(
            f"{(other if first else data).name} has no time to match the rows by. Give a column the role 'time'."
        )
    if first.kind != second.kind:
        raise InputError(f"Of '{first.name}' in {data.name} and '{second.name}' in {other.name}, only one holds dates.")
    own, theirs = first.array(), second.array()
    if first.kind != "date":
        return own, theirs, "time"
    if np.array_equal(own, theirs) and len(np.unique(own)) < len(own):
        # Several series, such as the members of an ensemble, that both have alike.
        return np.arange(len(data)), np.arange(len(data)), "row"
    step = max(_least_step(own), _least_step(theirs))
    name, unit = next((name, unit) for name, (unit, least) in _PERIODS.items() if step >= least)
    return own.astype(f"M8[{unit}]"), theirs.astype(f"M8[{unit}]"), name


def _least_step(dates: np.ndarray) -> float:
    steps = np.diff(np.unique(dates[~np.isnat(dates)])) / np.timedelta64(1, "s")
    # Not the very least, since a model's 30 February shares its day.
    return float(np.quantile(steps, 0.05, method="lower")) if len(steps) else DAY


def _span(keys: np.ndarray) -> str:
    known = keys[np.isfinite(keys)]
    return f"{cell_text(known.min())} to {cell_text(known.max())}" if len(known) else "no times"
