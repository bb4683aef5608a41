"""The way that rows, or their means over periods, take across a map."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Categories
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import evaluate
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.timeline import Timeline, is_gap
from somviewer.core.wording import counted

MOST_GROUPS = 5000
_DAY = 86_400
_SPANS = {"second": (1, (1, 10)), "minute": (60, (1, 5, 15)), "hour": (3600, (1, 4, 8, 12)), "day": (_DAY, (1, 7, 28))}
# Periods of dates count from the first Monday of 1970, so that days begin at midnight and weeks on Monday.
_ORIGINS = {"date": 4 * _DAY, "number": 0, "row": 1}


@dataclass(frozen=True, eq=False)
class Trail:
    """One group's last observations, oldest first. `joined` says whether each follows the one before without a gap."""

    group: int
    name: str
    bmu: np.ndarray
    second_bmu: np.ndarray
    joined: np.ndarray
    alarm: np.ndarray


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Observations sorted by group and then by time, group g having those from `borders[g]` up to `borders[g + 1]`.

    `moments` are their distinct times in rising order, and `keys` rise with group and moment.
    """

    names: list[str]
    borders: np.ndarray
    moments: np.ndarray
    keys: np.ndarray
    bmu: np.ndarray
    second_bmu: np.ndarray
    joined: np.ndarray
    alarm: np.ndarray

    def moment_at(self, time: float) -> int:
        """The index of the last moment that is not later than `time`; -1 before the first."""
        return int(np.searchsorted(self.moments, time, "right")) - 1

    def trails(self, time: float, tail: int, most: int = 8, only: np.ndarray | None = None) -> list[Trail]:
        """Up to `tail` observations until `time`, for the groups that were observed last, of all or `only` some."""
        offsets = np.arange(len(self.names)) * len(self.moments)
        stops = np.searchsorted(self.keys, offsets + self.moment_at(time), "right")
        begun = np.flatnonzero(stops > self.borders[:-1])
        begun = begun if only is None else np.intersect1d(begun, only)
        ranked = begun[np.argsort(offsets[begun] - self.keys[stops[begun] - 1], kind="stable")]
        parts = {g: slice(max(self.borders[g], stops[g] - tail), stops[g]) for g in ranked[:most].tolist()}
        return [
            Trail(g, self.names[g], self.bmu[part], self.second_bmu[part], self.joined[part], self.alarm[part])
            for g, part in parts.items()
        ]


def trajectory(
    monitoring: Monitoring, timeline: Timeline, groups: Categories | None = None, period: float = 0
) -> Trajectory:
    """One trajectory for each of the `groups`, rows without one forming the last.

    With a `period`, in the timeline's units, the rows of each period are averaged and the means are mapped. A mean has
    the time of its last row, and is in alarm if most of its rows are.
    """
    names = [*groups.names, "(none)"] if groups else [""]
    if len(names) > MOST_GROUPS + 1:
        raise InputError(
            f"That column has {len(names) - 1:,} different values, and at most {MOST_GROUPS:,} groups can be followed. "
            "Choose another."
        )
    rows, times, group = timeline.rows, timeline.times, np.zeros(len(timeline.rows), np.int8)
    if groups:
        order = np.argsort(group := groups.codes[rows] % len(names), kind="stable")
        rows, times, group = rows[order], times[order], group[order].astype(np.int64)
    ev, alarm = monitoring.evaluation, monitoring.alarm[rows]
    if period > 0:
        bins = np.floor((times - _ORIGINS[timeline.kind]) / period + 1e-9)
        is_first = (np.diff(bins, prepend=-np.inf) != 0) | (np.diff(group, prepend=0) != 0)
        bucket, last = np.cumsum(is_first) - 1, np.roll(is_first, -1)
        ev = evaluate(ev.map, _means(ev.data, rows, bucket))
        alarm = 2 * np.bincount(bucket, alarm) > np.bincount(bucket)
        rows, times, group = np.arange(len(alarm)), times[last], group[last]
    follows, bmu = np.append(False, group[1:] == group[:-1]), ev.bmu[rows]
    joined = follows & ~is_gap(np.diff(times, prepend=times[0]) * follows) & (bmu >= 0) & np.roll(bmu >= 0, 1)
    if groups:
        moments, moment = np.unique(times, return_inverse=True)
        keys = group * len(moments) + moment
    else:
        is_later = np.append(True, times[1:] > times[:-1])
        moments, keys = times[is_later], np.cumsum(is_later) - 1
    borders = np.searchsorted(group, np.arange(len(names) + 1, dtype=group.dtype))
    return Trajectory(names, borders, moments, keys, bmu, ev.second_bmu[rows], joined, alarm)


def periods(timeline: Timeline) -> list[tuple[float, str]]:
    """The round periods that hold several observations and of which the record holds several, with their names."""
    span = float(timeline.times[-1] - timeline.times[0])
    if timeline.kind == "date":
        found = [(float(n * size), counted(n, unit)) for unit, (size, counts) in _SPANS.items() for n in counts]
    else:
        lowest = int(np.floor(np.log10(timeline.step)))
        sizes = [n * 10.0**power for power in range(lowest, lowest + 6) for n in (1, 2, 5)]
        found = [(size, f"{size:,g} rows" if timeline.kind == "row" else f"{size:,g}") for size in sizes]
    return [(size, name) for size, name in found if 1.5 * timeline.step <= size <= span / 2]


def _means(data: Dataset, rows: np.ndarray, bucket: np.ndarray) -> Dataset:
    """Each feature's mean over its known values in each bucket. `bucket` rises by steps of 1 along `rows`."""

    def summarise(part: slice) -> tuple[int, np.ndarray, np.ndarray]:
        block, starts = data.values[rows[part]], np.flatnonzero(np.diff(bucket[part], prepend=-1))
        known = ~np.isnan(block)
        sums = np.add.reduceat(np.where(known, block, 0), starts, dtype=float)
        return bucket[part.start], sums, np.add.reduceat(known, starts, dtype=np.int32)

    shape = bucket[-1] + 1, len(data.names)
    totals, counts = np.zeros(shape), np.zeros(shape, np.int32)
    for first, sums, known in map_chunks(summarise, len(rows), max(1, data.chunk_rows // 2)):
        totals[first : first + len(sums)] += sums
        counts[first : first + len(sums)] += known
    with np.errstate(invalid="ignore"):
        totals /= counts
    return Dataset(totals, data.names)
