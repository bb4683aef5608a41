"""Anomalies: each value minus its feature's mean over the training rows, or over those of its calendar month."""

from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset, as_features
from somviewer.core.data.lazy import LazyColumn, LazyMatrix
from somviewer.core.errors import InputError
from somviewer.core.fields.calendars import MONTHS, months_of
from somviewer.core.fields.climatology import Climatology
from somviewer.core.fields.group_means import group_means
from somviewer.core.wording import counted


def fit_climatology(data: Dataset, kind: str, rows: np.ndarray | bool = True) -> Climatology:
    """Of the rows under a boolean mask. `kind` is "mean" or "month"."""
    dates = _dates(data, "") if kind == "month" else None
    groups, count = (months_of(dates.array()), 12) if dates else (np.zeros(len(data), int), 1)
    groups = np.where(rows, groups, -1)
    if dates and np.bincount(groups + 1, minlength=13)[1:].max() < 2:
        raise InputError(
            f"{data.name} has at most one row for each month of the year, so all its monthly anomalies would be 0. "
            "Take anomalies from the mean, or add years."
        )
    means = group_means(data.values, groups, count)
    means[:, [feature.category is not None for feature in data.features]] = 0
    # In the data's own precision, subtracting and adding again gives back the very same values as a rule.
    return Climatology(means.astype(data.values[:1].dtype).astype(float), dates.name if dates else "")


def as_anomalies(data: Dataset, climatology: Climatology | None) -> Dataset:
    """`data` has the features of `climatology`, in its own values. Its columns remember what was subtracted."""
    if climatology is None:
        return data
    shifted = _shifted(data, climatology, -1)
    unknown = np.append(np.isnan(climatology.means).all(1), True)
    groups = _groups(data, climatology)
    if not (climatology.is_monthly and (rows := np.count_nonzero(unknown[groups]))):
        return shifted
    which = [name for month, name in enumerate(MONTHS) if unknown[month] and month in groups]
    why = [f"fall in months that the map was not trained on ({', '.join(which)})"] * bool(which)
    why += ["lack a date"] * (-1 in groups)
    note = f"No anomalies and no BMU for {counted(int(rows), 'row')}, which {' or '.join(why)}."
    return shifted if note in data.notes else shifted.with_notes([*data.notes, note])


def subtracted(data: Dataset) -> Climatology | None:
    """The climatology that has been subtracted from the features, if any."""
    return next((column.anomaly[0] for column in data.columns if column.anomaly), None)


def without_anomalies(data: Dataset) -> Dataset:
    """The data in its own values again."""
    return data if (climatology := subtracted(data)) is None else _shifted(data, climatology, 1)


def _dates(data: Dataset, name: str) -> Column:
    dated = [column for column in data.columns if column.kind == "date"]
    if not dated:
        raise InputError(
            f"Anomalies by month need dates, and {data.name} has none. Add a column of dates, or choose other "
            "anomalies or none."
        )
    return min(dated, key=lambda column: (column.name != name, column.role != "time"))


def _groups(data: Dataset, climatology: Climatology) -> np.ndarray:
    """Each row's line of the climatology, or -1."""
    return months_of(_dates(data, climatology.time).array()) if climatology.is_monthly else np.zeros(len(data), int)


def _shifted(data: Dataset, climatology: Climatology, sign: int) -> Dataset:
    features = [feature for column in data.with_role("feature") for feature in as_features(column)]
    # Since the subtraction, features may have been left out or added.
    places = [index if sign < 0 else each.anomaly[1] if each.anomaly else -1 for index, each in enumerate(features)]
    shifts = np.pad(np.pad(sign * climatology.means, ((0, 1), (0, 0)), constant_values=np.nan), ((0, 0), (0, 1)))
    source = _Shifted(data.values, shifts[:, places], _groups(data, climatology))
    values = None
    if isinstance(data.values, np.ndarray):
        values = whole = np.empty_like(data.values)
        list(map_chunks(lambda rows: whole.__setitem__(rows, source.read(rows)), len(data), data.chunk_rows))
    place = {name: index for index, name in enumerate(data.names)}

    def moved(column: Column) -> Column:
        if column.role != "feature" or column.kind != "number":
            return column
        index = place[column.name]
        cells = LazyColumn(source, index) if values is None else values[:, index]
        return replace(column, cells=cells, original=None, anomaly=(climatology, index) if sign < 0 else None)

    return Dataset.from_columns([*map(moved, data.columns)], name=data.name, notes=data.notes, values=values)


@dataclass(frozen=True, eq=False)
class _Shifted:
    values: np.ndarray | LazyMatrix
    shifts: np.ndarray
    groups: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.groups), self.shifts.shape[1]

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        block = self.values[rows]
        return (block + self.shifts[self.groups[rows]]).astype(block.dtype)
