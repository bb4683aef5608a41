"""All that one picture of the playground shows, and the words that go with it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.maps.map import Map
from somviewer.core.teaching.probing import Point, Probe
from somviewer.core.teaching.tours import greedy_tour, ring_tour, tour_length
from somviewer.core.teaching.toys import Toy
from somviewer.core.wording import number
from somviewer.workspace.teaching.run import RELATIVES, Moment, Setup
from somviewer.workspace.teaching.slow_steps import SlowUpdate

MAP_VIEWS = {
    "places": "colours of places",
    "u-matrix": "U-matrix",
    "hits": "hits",
    "components": "component planes",
    "errors": "both errors",
}


@dataclass(frozen=True)
class Layers:
    """What is shown besides the rows and the net. `numbers` are those of a slow step; `view` is one of `MAP_VIEWS`."""

    probe: Point | None = None
    voronoi: bool = False
    errors: bool = False
    held_out: bool = False
    numbers: bool = False
    view: str = "places"


@dataclass(frozen=True, eq=False)
class Scene:
    """`now` is None while there are too few rows to train on. A scene that `is_moving` must be quick to draw.

    `errors` are those of the moments at the first so many of `marks`.
    """

    setup: Setup
    toy: Toy
    now: Moment | None
    marks: Sequence[int]
    errors: np.ndarray
    layers: Layers
    slow: SlowUpdate | None = None
    is_moving: bool = False

    @property
    def names(self) -> list[str]:
        return ["SOM", *(RELATIVES[name] for name in self.setup.beside)]

    @property
    def shows_held_out(self) -> bool:
        return self.layers.held_out and len(self.toy.held_out) > 0

    @property
    def worked(self) -> SlowUpdate | None:
        """The slow step, if its numbers are on show."""
        return self.slow if self.layers.numbers else None

    @cached_property
    def tour(self) -> np.ndarray | None:
        """The order in which a ring visits the cities."""
        is_tour = self.setup.data == "cities" and self.setup.grid.shape == "cylinder"
        return ring_tour(self.now.maps[0], self.toy.rows) if self.now and is_tour else None

    @property
    def headline(self) -> str:
        if self.tour is None:
            return self.progress
        length, greedy = tour_length(self.toy.rows, self.tour), _greedy_length(self.toy)
        return f"The tour is {length:.2f} long. Always going to the nearest city: {greedy:.2f}"

    @property
    def figures(self) -> np.ndarray:
        """The errors of the present or, while it moves, of the last mark."""
        assert self.now
        return self.errors[bisect_right(self.marks, self.now.step) - 1] if self.is_moving else self.now.errors

    @property
    def progress(self) -> str:
        noun = "Epoch" if self.setup.is_batch else "Sample"
        return f"{noun} {self.now.step if self.now else 0:,} of {self.setup.steps:,}"

    @property
    def last_step(self) -> str:
        last = self.now and self.now.last
        if not last or last.radius is None:
            return "The units start at random."
        rate = "" if last.learning_rate is None else f", learning rate {number(last.learning_rate, 2)}"
        return f"Radius {number(last.radius, 2)}{rate}"


@lru_cache(maxsize=1)
def _greedy_length(toy: Toy) -> float:
    return tour_length(toy.rows, greedy_tour(toy.rows))


def spelled_out(som: Map, probe: Probe) -> tuple[str, str]:
    """The probe's sum, and its verdict."""
    has_path = bool(probe.path)
    # All three figures have the same decimals, so that the sum can be checked by eye.
    decimals = len(number(probe.distance + (probe.path_length if has_path else 0), 3).partition(".")[2][:9])
    first, second = round(probe.distance, decimals), round(probe.path_length, decimals)
    error = f"{first:,.{decimals}f} to the BMU"
    if not len(som.edges):
        return error, "No links, so no topographic error."
    if not has_path:
        return f"{error}, and no path", "1 and 2 lie in parted meshes: a topographic error."
    steps = f"{probe.steps} steps apart: a topographic error" if probe.steps > 1 else "neighbours: no topographic error"
    return f"{error} + {second:,.{decimals}f} along the map = {first + second:,.{decimals}f}", f"1 and 2 are {steps}."
