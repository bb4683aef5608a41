"""Alarms in rows that arrive a few at a time."""

import math

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.alarms import monitor
from somviewer.core.monitoring.episodes import QUIET_ROWS, Episode, Episodes, episodes


class AlarmStream:
    """Tells of each episode once, as soon as it begins. It keeps no rows, so it can run for ever."""

    def __init__(self, som: Map, absent: str = "error") -> None:
        self._map, self._absent = som, absent
        self._seen, self._last_alarm = 0, -math.inf

    def feed(self, rows: Dataset) -> list[tuple[Episodes, Episode, int]]:
        """The episodes that begin in `rows`, each with those of its batch and the number of rows before the batch."""
        found, before = episodes(monitor(self._map, rows, self._absent)), self._seen
        self._seen += len(rows)
        if not found:
            return []
        goes_on = before + found.places[0] - self._last_alarm <= QUIET_ROWS
        self._last_alarm = before + found.places[-1]
        return [(found, episode, before) for episode in found][int(goes_on) :]
