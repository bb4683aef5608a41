"""What a file can hold."""

from dataclasses import dataclass, field
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.map import Map

# How a 3-D array holds a map: as rows x cols x features, or as MiniSom's cols x rows x features.
LAYOUTS = ("rows", "minisom")


@dataclass(frozen=True, eq=False)
class Project:
    """Data sets and maps, which of each is active (an index), and the window's state as plain JSON values."""

    datasets: tuple[Dataset, ...] = ()
    maps: tuple[Map, ...] = ()
    active_data: int = 0
    active_map: int = 0
    view: dict[str, Any] = field(default_factory=dict)
