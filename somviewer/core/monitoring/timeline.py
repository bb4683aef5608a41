"""Rows in the order of time, or in their own order where they have no time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column, cell_text
from somviewer.core.data.dataset import Dataset

# A step this many times the usual one is a gap in the record. A weekend in daily data is not.
_GAP = 3
_ENOUGH_STEPS = 100_000


@dataclass(frozen=True, eq=False)
class Timeline:
    """`rows` are in time order and `times` rise with them: seconds since 1970, plain numbers, or row numbers from 1.

    A place is an index into both. A row whose time is missing has the time of the row before it in the file.
    """

    rows: np.ndarray
    times: np.ndarray
    kind: Literal["date", "number", "row"]
    name: str = "row"

    @classmethod
    def of(cls, data: Dataset) -> "Timeline":
        return cls.by(next(iter(data.with_role("time")), None), len(data))

    @classmethod
    def by(cls, column: Column | None, rows: int) -> "Timeline":
        indices = np.arange(rows)
        if column is None or not (known := np.isfinite(cells := column.array())).any():
            return cls(indices, indices + 1.0, "row")
        if not known.all():
            cells = cells[np.maximum.accumulate(np.where(known, indices, known.argmax()))]
        is_date = column.kind == "date"
        times = cells.astype("datetime64[ms]").astype(np.int64) / 1000 if is_date else cells.astype(float)
        order = indices if (times[1:] >= times[:-1]).all() else np.argsort(times, kind="stable")
        return cls(order, times if order is indices else times[order], "date" if is_date else "number", column.name)

    @cached_property
    def is_in_order(self) -> bool:
        """Whether the rows are in time order as they stand."""
        return bool((self.rows[1:] > self.rows[:-1]).all())

    def ordered(self, values: np.ndarray) -> np.ndarray:
        """Values for each row, by place."""
        return values if self.is_in_order else values[self.rows]

    def by_row(self, values: np.ndarray) -> np.ndarray:
        """Values for each place, by row."""
        return values if self.is_in_order else values[self.places]

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's place."""
        if self.is_in_order:
            return self.rows
        places = np.empty_like(self.rows)
        places[self.rows] = np.arange(len(places))
        return places

    @cached_property
    def step(self) -> float:
        return usual_step(np.diff(self.times[-_ENOUGH_STEPS:]))

    @cached_property
    def gaps(self) -> np.ndarray:
        """The places that follow a gap in the record."""
        return np.flatnonzero(np.diff(self.times) > _GAP * self.step) + 1

    def stretches(self, places: np.ndarray) -> np.ndarray:
        """How many gaps lie before each of these places."""
        return self.gaps.searchsorted(places, "right")

    def between(self, start: float, end: float) -> slice:
        """The places from one time to another, with both."""
        return slice(int(self.times.searchsorted(start)), int(self.times.searchsorted(end, "right")))

    def place_at(self, time: float) -> int:
        """The last place that is not later than `time`, or else the first."""
        return max(int(np.searchsorted(self.times, time, "right")) - 1, 0)

    def text(self, time: float) -> str:
        if self.kind == "date":
            text = cell_text(np.datetime64(round(time * 1000), "ms"))
            return f"{text} 00:00" if " " not in text and self.step < 86_400 else text
        return f"row {time:,.0f}" if self.kind == "row" else f"{self.name} {cell_text(float(time))}"


def usual_step(steps: np.ndarray) -> float:
    """The upper quartile of the steps that move on in time, which irregular sampling seldom exceeds by much."""
    forward = steps[steps > 0]
    return float(np.quantile(forward, 0.75, method="lower")) if len(forward) else 1.0


def is_gap(steps: np.ndarray) -> np.ndarray:
    return steps > _GAP * usual_step(steps[steps > 0][-_ENOUGH_STEPS:])
