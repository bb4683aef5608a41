"""What a map makes of places in a toy's plane: of one probe, and of every pixel."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.maps.map import Map
from somviewer.core.teaching.toys import Toy

Point = tuple[float, float]


@dataclass(frozen=True)
class Probe:
    """A sample's two BMUs, and the units from one to the other: none where no path exists. Lengths are scaled."""

    place: Point
    first: int
    second: int
    distance: float
    path: tuple[int, ...]
    path_length: float

    @property
    def steps(self) -> int:
        return len(self.path) - 1


def probe(som: Map, toy: Toy, place: Point) -> Probe:
    found = som.evaluate(toy.lift(np.array([place])))
    first, second = int(found.bmu[0]), int(found.second_bmu[0])
    path = np.array(som.path(first, second), int)
    length = float(som.distances(path[:-1], path[1:]).sum()) if len(path) else np.inf
    return Probe(place, first, second, float(found.distance[0]), tuple(path.tolist()), length)


@dataclass(frozen=True, eq=False)
class ErrorRegions:
    """For each pixel, top row first: its BMU, and whether a sample there would be a topographic error."""

    bmu: np.ndarray
    is_error: np.ndarray

    @property
    def is_border(self) -> np.ndarray:
        """Where one Voronoi cell ends and the next begins."""
        bmu = self.bmu
        return (np.diff(bmu, axis=0, append=bmu[-1:]) != 0) | (np.diff(bmu, axis=1, append=bmu[:, -1:]) != 0)


def regions(som: Map, toy: Toy, x: Point, y: Point, width: int, height: int) -> ErrorRegions:
    """The part of the plane between the limits `x` and `y`, as `width` x `height` pixels."""
    places = np.empty((height, width, 2))
    places[..., 0] = x[0] + (np.arange(width) + 0.5) * (x[1] - x[0]) / width
    places[..., 1] = y[1] - (np.arange(height)[:, None] + 0.5) * (y[1] - y[0]) / height
    found = som.evaluate(toy.lift(places.reshape(-1, 2)))
    return ErrorRegions(found.bmu.reshape(height, width), found.is_topographic_error.reshape(height, width))
