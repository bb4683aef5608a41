"""All that one picture of the playground shows, and the words that go with it."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from somviewer.core.maps.map import Map
from somviewer.core.maps.neighbourhood import kernel_weights
from somviewer.core.teaching.probing import Point, Probe
from somviewer.core.teaching.toys import Toy
from somviewer.core.wording import number, percent
from somviewer.workspace.teaching.run import RELATIVES, Moment, Setup

PARTS = ("Draw a sample", "Find the winner", "Light the neighbourhood", "Move the units")
MOVE_SECONDS = 0.7


@dataclass(frozen=True)
class Layers:
    """What is shown besides the rows and the maps."""

    probe: Point | None = None
    voronoi: bool = False
    errors: bool = False
    held_out: bool = False


@dataclass(frozen=True, eq=False)
class SlowStep:
    """The step from one moment to the next, `seconds` into one of its four `PARTS`."""

    before: Moment
    after: Moment
    part: int = 0
    seconds: float = 0.0

    @property
    def facts(self) -> tuple[int, int, float, float]:
        """The sample's row, its winner, the radius and the rate, as training reported them."""
        row, last = self.after.row, self.after.last
        assert last and row is not None and last.bmu is not None
        assert last.radius is not None and last.learning_rate is not None
        return row, last.bmu, last.radius, last.learning_rate

    @property
    def neighbourhood(self) -> np.ndarray:
        """How strongly each unit follows the winner, from 0 to 1."""
        som, (_, winner, radius, _) = self.after.maps[0], self.facts
        assert som.grid
        return kernel_weights(som.kernel, som.grid.squared_distances(winner, np.arange(som.units)), radius)

    @property
    def prototypes(self) -> np.ndarray:
        """Where the units are drawn: in the last part they glide to their new places."""
        before, after = self.before.maps[0].prototypes, self.after.maps[0].prototypes
        return before + (after - before) * (self.part == 3) * min(self.seconds / MOVE_SECONDS, 1)

    @property
    def sentence(self) -> str:
        row, winner, radius, rate = self.facts
        return (
            f"Row {row + 1:,} is the next sample. The map learns from one row at a time, in random order.",
            f"Unit {self.after.maps[0].graph.unit_name(winner)} lies nearest to the sample in input space. "
            "It is the winner, or best-matching unit (BMU).",
            f"Units near the winner on the map share its win, wherever they lie in input space. "
            f"The radius is {number(radius, 2)} units.",
            f"The winner moves {percent(rate, 0 if rate >= 0.1 else 1)} of the way to the sample, which is the "
            "learning rate. The others move less, the fainter their light.",
        )[self.part]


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
    slow: SlowStep | None = None
    is_moving: bool = False

    @property
    def names(self) -> list[str]:
        return ["SOM", *(RELATIVES[name] for name in self.setup.beside)]

    @property
    def shows_held_out(self) -> bool:
        return self.layers.held_out and len(self.toy.held_out) > 0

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
