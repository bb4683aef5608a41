"""Rows in alarm, gathered into episodes as an operator would count them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.monitoring.alarms import Cause, Monitoring
from somviewer.core.monitoring.timeline import Timeline

# An error that hovers about the limit is one episode, which ends after this many quiet rows.
QUIET_ROWS = 3
# A fault soon spreads through a plant, so its origin shows best in its first rows.
ONSET_ROWS = 5
BLIND = "too few sensors"


@dataclass(frozen=True, eq=False)
class Episode:
    """`rows` are those in alarm, in time order. `peak` is their largest distance, and `causes` are from the onset."""

    rows: np.ndarray
    start: float
    end: float
    peak: float
    causes: list[Cause]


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
        rows, (start, end) = self.timeline.rows[places], self.timeline.times[places[[0, -1]]].tolist()
        peak = float(np.fmax.reduce(self.monitoring.distance[rows]))
        return Episode(rows, start, end, peak, self.monitoring.causes(rows[:ONSET_ROWS]))

    def __iter__(self) -> Iterator[Episode]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def starts(self) -> np.ndarray:
        return self.timeline.times[self.places[self.borders[:-1]]]

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many rows of each episode are in alarm."""
        return np.diff(self.borders)

    @cached_property
    def leading(self) -> np.ndarray:
        """The name of each episode's first cause."""
        found, data = self.monitoring, self.monitoring.evaluation.data

        def lead(part: slice) -> np.ndarray:
            onset = self.borders[:-1][part, None] + np.arange(ONSET_ROWS)
            rows = self.timeline.rows[self.places.take(onset, mode="clip")]
            counts = (onset < self.borders[1:][part, None]) & ~found.is_blind[rows]
            totals = (found.contributions_of(rows.ravel()).reshape(*rows.shape, -1) * counts[..., None]).sum(1)
            return np.where(totals.any(1), totals.argmax(1), -1)

        parts = map_chunks(lead, len(self), max(1, data.chunk_rows // ONSET_ROWS))
        return np.array([*found.evaluation.map.names, BLIND], object)[np.concatenate([np.zeros(0, int), *parts])]

    def at(self, place: int) -> int | None:
        """The episode that is going on at a place of the timeline."""
        before = int(np.searchsorted(self.places, place, "right")) - 1
        index = int(np.searchsorted(self.borders, before, "right")) - 1
        return index if before >= 0 and place <= self.places[self.borders[index + 1] - 1] else None


def episodes(monitoring: Monitoring, timeline: Timeline | None = None) -> Episodes:
    """The alarms of `monitoring` as episodes. A gap in the record also ends one."""
    timeline = timeline or Timeline.of(monitoring.evaluation.data)
    places = np.flatnonzero(monitoring.alarm[timeline.rows])
    is_first = np.diff(places, prepend=-np.inf) > QUIET_ROWS
    is_first |= np.diff(timeline.stretches[places], prepend=0) > 0
    return Episodes(monitoring, timeline, places, np.append(np.flatnonzero(is_first), len(places)))
