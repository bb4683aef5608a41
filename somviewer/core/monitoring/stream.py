"""Alarms in rows that arrive a few at a time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.causes import Cause
from somviewer.core.monitoring.episodes import QUIET_ROWS, Episode, episodes, is_news
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.verdicts import Verdicts


@dataclass(frozen=True, eq=False)
class Notice:
    """An "alarm" begins, a "sensor" fails during one, or all is "normal" again, at a `place` of a batch's `timeline`.

    `before` rows came before that batch. An alarm has its `episode` so far, and a sensor its `faults`.
    """

    event: Literal["alarm", "sensor", "normal"]
    timeline: Timeline
    place: int
    before: int
    episode: Episode | None = None
    faults: tuple[Cause, ...] = ()


class AlarmStream:
    """Tells of each alarm once, as soon as it begins, and of its end. It keeps no rows, so it can run for ever."""

    def __init__(self, som: Map, absent: str = "error") -> None:
        assert som.limit is not None
        self._map, self._limit, self._absent = som, som.limit, absent
        self._verdicts: Verdicts | None = None
        self._seen = 0
        # The latest row of an episode that has not ended: its number, whether it was raised, and its faults.
        self._open: tuple[int, np.ndarray, np.ndarray] | None = None
        self._told: set[tuple[str, str]] = set()

    def feed(self, rows: Dataset) -> list[Notice]:
        """What there is to tell about the next rows, in time order."""
        found = Monitoring(self._map.evaluate(rows, self._absent), self._limit, before=self._verdicts)
        verdicts, timeline, before, notices = found.verdicts, found.timeline, self._seen, []

        def close(by: int) -> None:
            if self._open and before + by - self._open[0] > QUIET_ROWS:
                notices.append(Notice("normal", timeline, self._open[0] + QUIET_ROWS - before, before))
                self._open = None

        for index, episode in enumerate(episodes(found)):
            first, last = timeline.places[episode.rows[[0, -1]]].tolist()
            close(first)
            if index or self._begins(verdicts, first):
                self._told = {(cause.name, cause.kind) for cause in episode.causes}
                notices.append(Notice("alarm", timeline, first, before, episode))
            if new := tuple(cause for cause in episode.sensor_faults if (cause.name, cause.kind) not in self._told):
                self._told |= {(cause.name, cause.kind) for cause in new}
                notices.append(Notice("sensor", timeline, last, before, faults=new))
            self._open = before + last, verdicts.raised[[last]], verdicts.faults[[last]]
        close(len(rows))
        self._verdicts, self._seen = verdicts, before + len(rows)
        return notices

    def _begins(self, verdicts: Verdicts, place: int) -> bool:
        if not self._open:
            return True
        _, raised, faults = self._open
        return bool(is_news(np.append(raised, verdicts.raised[place]), np.vstack([faults, verdicts.faults[place]]))[0])
