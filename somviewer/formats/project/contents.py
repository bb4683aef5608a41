"""What a file can hold."""

from dataclasses import dataclass, field
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.logbook import Logbook
from somviewer.core.selection.candidates import MapSelection

# How a 3-D array holds a map: as rows x cols x features, or as MiniSom's cols x rows x features.
LAYOUTS = ("rows", "minisom")


@dataclass(frozen=True, eq=False)
class Project:
    """Data sets and maps, which of each is active (an index), and what the window shows as plain JSON values.

    `searches` has the candidates of the last search for the best map, and `logbooks` the normal periods and
    the remarks on alarms, both by the name of their data set.
    """

    datasets: tuple[Dataset, ...] = ()
    maps: tuple[Map, ...] = ()
    active_data: int = 0
    active_map: int = 0
    view: dict[str, Any] = field(default_factory=dict)
    searches: dict[str, MapSelection] = field(default_factory=dict)
    logbooks: dict[str, Logbook] = field(default_factory=dict)
