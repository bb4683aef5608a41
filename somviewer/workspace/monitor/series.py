"""Values over time, ready to be drawn at any zoom in a time that does not grow with the rows."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.thinning import extremes
from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.monitoring.timeline import Timeline
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry

_COARSE_BINS = 16_384
# The overview of all sensors is worked out from at most this many rows, and values.
_OVERVIEW_ROWS, _OVERVIEW_VALUES = 20_000, 2_000_000


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """`values` by place of the `timeline`, NaN where missing. The places `coarse` have the extremes of short runs."""

    timeline: Timeline
    values: np.ndarray
    coarse: np.ndarray
    low: float
    high: float

    @classmethod
    def of(cls, timeline: Timeline, values: np.ndarray) -> "TimeSeries":
        coarse = extremes(values, 0, len(values), _COARSE_BINS)
        low, high = (values[coarse].min(), values[coarse].max()) if len(coarse) else (np.nan, np.nan)
        timeline.gaps  # noqa: B018
        return cls(timeline, values, coarse, float(low), float(high))

    def places_in(self, span: tuple[float, float], bins: int) -> np.ndarray:
        """The places that stand for those in a span of time, with one more at each end. Spikes survive."""
        start, stop = self.timeline.times.searchsorted(span).tolist()
        first, last = self.coarse.searchsorted([start, stop]).tolist()
        if last - first > 2 * bins:
            return self.coarse[extremes(self.values[self.coarse], first - 1, last + 1, bins)]
        return extremes(self.values, start - 1, stop + 1, bins)


def time_column(data: DataEntry) -> Column | None:
    """The column as it was read, which stays the same object whatever the user changes about it."""
    return next((own for own, now in zip(data.dataset.columns, data.columns, strict=True) if now.role == "time"), None)


def timeline_of(request: Request, data: DataEntry | None = None) -> Timeline:
    """Of the active data by default."""
    if not (data := data or request.data):
        raise InputError("Open data to see this.")
    return request.memo(_timeline, data.dataset, time_column(data), keep=3)


def sensors_of(data: DataEntry, find: str = "") -> list[Column]:
    """The columns of numbers that are features, and whose names have any of the comma-separated texts in `find`."""
    wanted = [text for each in find.casefold().split(",") if (text := each.strip())] or [""]
    features = (column for column in data.columns if column.role == "feature" and column.kind == "number")
    return [column for column in features if any(text in column.name.casefold() for text in wanted)]


def sensor_series(request: Request, name: str) -> TimeSeries:
    assert request.data
    return request.memo(_sensor_series, request.data.dataset, timeline_of(request), name, keep=64)


def overview_series(request: Request) -> TimeSeries:
    """For rows spread over the record: the mean distance of the sensors from their medians, in usual deviations."""
    assert request.data
    names = tuple(column.name for column in sensors_of(request.data))
    return request.memo(_overview, request.data.dataset, timeline_of(request), names, keep=1)


def _timeline(data: Dataset, time: Column | None) -> Timeline:
    return Timeline.by(time, len(data))


def _sensor_series(data: Dataset, timeline: Timeline, name: str) -> TimeSeries:
    return TimeSeries.of(timeline, timeline.ordered(data.column(name).array()))


def _overview(data: Dataset, timeline: Timeline, names: tuple[str, ...]) -> TimeSeries:
    every = -(-len(data) // max(100, min(_OVERVIEW_ROWS, _OVERVIEW_VALUES // len(names))))
    rows, columns = timeline.rows[::every], {column.name: column for column in data.columns}
    values = np.column_stack([columns[name].take(rows).array() for name in names])
    deviations = np.abs(values - np.nanmedian(np.where(np.isnan(values).all(0), 0, values), axis=0))
    known = ~np.isnan(deviations)
    usual = np.nansum(deviations, axis=0) / np.maximum(known.sum(0), 1)
    mean = np.nansum(deviations / np.where(usual > 0, usual, 1), axis=1) / np.where(known.any(1), known.sum(1), np.nan)
    return TimeSeries.of(Timeline(np.arange(len(rows)), timeline.times[::every], timeline.kind, timeline.name), mean)
