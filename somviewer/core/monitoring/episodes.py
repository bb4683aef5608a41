"""Rows in alarm, gathered into episodes as an operator would count them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.causes import Cause
from somviewer.core.monitoring.sensor_checks import fault_names
from somviewer.core.monitoring.timeline import Timeline

# Alarms with fewer than this many quiet rows between them are one episode.
QUIET_ROWS = 3
# A fault soon spreads through a plant, so its origin shows best in its first rows.
ONSET_ROWS = 5
BLIND = "too few sensors"
_ENOUGH_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Episode:
    """`rows` are those in alarm, in time order, from the time `start` to `end`. `peak` is their largest score.

    `onset` are its first few rows, counting those above the limit during the delay.
    """

    rows: np.ndarray
    start: float
    end: float
    peak: float
    onset: np.ndarray
    monitoring: Monitoring

    @cached_property
    def causes(self) -> list[Cause]:
        """What the alarm began with."""
        return self.monitoring.causes(self.onset)

    @cached_property
    def overall_causes(self) -> list[Cause]:
        """The causes over the whole alarm. Each row counts alike, so that a short spike does not hide a long fault."""
        return self.monitoring.causes(sample(self.rows, affordable_rows(self.monitoring)))

    @cached_property
    def sensor_faults(self) -> list[Cause]:
        """The sensors that fail a check at some time in the alarm, each with the share of its rows in which it does."""
        found = self.monitoring
        faults = found.verdicts.faults[found.timeline.places[self.rows]]
        changes = np.flatnonzero((faults[1:] & ~faults[:-1]).any(1)) + 1
        places = np.union1d(sample(np.arange(len(self.rows)), _ENOUGH_ROWS), sample(changes, _ENOUGH_ROWS // 10))
        return found.sensor_faults(self.rows[places])


@dataclass(frozen=True, eq=False)
class Episodes:
    """A sequence of `Episode` in time order. Episode i has the `places` from `borders[i]` up to `borders[i + 1]`."""

    monitoring: Monitoring
    timeline: Timeline
    places: np.ndarray
    borders: np.ndarray

    def __len__(self) -> int:
        return len(self.borders) - 1

    def __getitem__(self, index: int) -> Episode:
        index = range(len(self))[index]
        places = self.places[self.borders[index] : self.borders[index + 1]]
        start, end = self.timeline.times[places[[0, -1]]].tolist()
        peak = float(np.fmax.reduce(self.monitoring.verdicts.score[places]))
        onset = self._onsets(np.array([index]))[0]
        return Episode(self.timeline.rows[places], start, end, peak, onset[onset >= 0], self.monitoring)

    def __iter__(self) -> Iterator[Episode]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def starts(self) -> np.ndarray:
        return self.timeline.times[self.places[self.borders[:-1]]]

    @cached_property
    def ends(self) -> np.ndarray:
        return self.timeline.times[self.places[self.borders[1:] - 1]]

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many rows of each episode are in alarm."""
        return np.diff(self.borders)

    @cached_property
    def leading(self) -> np.ndarray:
        """The name of each episode's first cause."""
        return self.leading_of(np.arange(len(self)))

    def leading_of(self, indices: np.ndarray) -> np.ndarray:
        return leading_causes(self.monitoring, self._onsets(indices))

    def _onsets(self, indices: np.ndarray) -> np.ndarray:
        """Episodes x ONSET_ROWS: the rows that each began with, padded with -1."""
        found, starts, steps = self.monitoring, self.borders[indices, None], np.arange(ONSET_ROWS)
        first = self.places[starts]
        earlier = first - 1 - steps[: min(found.limits.delay, ONSET_ROWS) - 1]
        quiet_from = np.where(starts > 0, self.places[starts - 1] + 1, 0)
        is_delay = (earlier >= quiet_from) & (found.verdicts.score.take(earlier, mode="clip") > found.limit)
        steps = steps - np.cumprod(is_delay & found.verdicts.raised[first], axis=1).sum(1, keepdims=True)
        places = np.where(steps < 0, first + steps, self.places.take(starts + steps, mode="clip"))
        return np.where(starts + steps < self.borders[indices + 1, None], self.timeline.rows[places], -1)

    @property
    def is_active(self) -> bool:
        """Whether the last episode is still going on in the latest row."""
        return bool(len(self.places)) and self.places[-1] == len(self.timeline.rows) - 1

    @cached_property
    def current(self) -> str:
        """The name of the first cause in the latest rows of an episode that is still going on, or else nothing.

        Rows in which it only waits to clear have no cause.
        """
        if not self.is_active:
            return ""
        rows = self.timeline.rows[self.places[self.borders[-2] :][-ONSET_ROWS:]]
        rows = rows[self.monitoring.is_abnormal(rows)]
        return leading_causes(self.monitoring, rows[None])[0] if len(rows) else ""

    def causes_of(self, rows: np.ndarray) -> np.ndarray:
        """The name of the first cause of each of these rows in alarm. One that is normal itself has its episode's."""
        names, is_own = np.empty(len(rows), object), self.monitoring.is_abnormal(rows)
        names[is_own] = leading_causes(self.monitoring, rows[is_own, None])
        held = np.searchsorted(self.places, self.timeline.places[rows[~is_own]])
        indices, which = np.unique(np.searchsorted(self.borders, held, "right") - 1, return_inverse=True)
        names[~is_own] = self.leading_of(indices)[which]
        return names

    def at(self, place: int) -> int | None:
        """The episode that is going on at a place of the timeline."""
        before = int(np.searchsorted(self.places, place, "right")) - 1
        index = int(np.searchsorted(self.borders, before, "right")) - 1
        return index if before >= 0 and place <= self.places[self.borders[index + 1] - 1] else None


def episodes(monitoring: Monitoring) -> Episodes:
    """The alarms of `monitoring` as a sequence of episodes in time order.

    An episode has `rows`, `start`, `end`, `peak`, `causes`, `overall_causes` and `sensor_faults`. A faulty sensor hides
    nothing: a new episode begins when the score raises an alarm meanwhile, or when another sensor fails.
    """
    timeline, verdicts = monitoring.timeline, monitoring.verdicts
    places = np.flatnonzero(timeline.ordered(monitoring.alarm))
    is_first = np.diff(places, prepend=-np.inf) > QUIET_ROWS
    raised, faults = verdicts.raised[places], verdicts.faults[places]
    # An alarm that waits to clear is still raised after a gap in the record.
    is_held = raised[1:] & raised[:-1] & (monitoring.limits.hold > 1)
    is_first[1:] |= (np.diff(timeline.stretches(places)) > 0) & ~is_held
    is_first[1:] |= is_news(raised, faults)
    return Episodes(monitoring, timeline, places, np.append(np.flatnonzero(is_first), len(places)))


def is_news(raised: np.ndarray, faults: np.ndarray) -> np.ndarray:
    """Whether each alarm row but the first has another reason than the one before it."""
    has_fault = faults.any(1)
    is_check = has_fault & ~raised
    has_another = (faults[1:] & ~faults[:-1]).any(1) & is_check[1:]
    return has_another | (raised[1:] & is_check[:-1]) | (is_check[1:] & raised[:-1])


def leading_causes(monitoring: Monitoring, groups: np.ndarray) -> np.ndarray:
    """The name of the first cause of each group of rows. `groups` is groups x rows, padded with -1."""
    names = fault_names(monitoring.evaluation.map)

    def lead(part: slice) -> np.ndarray:
        group, place = np.nonzero(groups[part] >= 0)
        evidence = monitoring.evidence(groups[part][group, place])
        totals = np.zeros((2, part.stop - part.start, len(names)))
        np.add.at(totals, (evidence.is_quiet.astype(int), group), evidence.shares)
        totals = np.where(totals[0].any(1, keepdims=True), totals[0], totals[1])
        return np.where(totals.any(1), totals.argmax(1), -1)

    monitoring.verdicts, monitoring.timeline.places  # noqa: B018
    parts = map_chunks(lead, len(groups), max(1, affordable_rows(monitoring) // groups.shape[1]))
    return np.array([*names, BLIND], object)[np.concatenate([np.zeros(0, int), *parts])]


def affordable_rows(monitoring: Monitoring) -> int:
    """How many rows can be explained in well under a second."""
    return int(np.clip(2**18 // len(monitoring.evaluation.map.names), 100, _ENOUGH_ROWS))
