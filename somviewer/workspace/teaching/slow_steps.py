"""One sequential step or one batch epoch in four parts, with the numbers that training used."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.maps.map import Map
from somviewer.core.maps.neighbourhood import kernel_weights
from somviewer.core.wording import counted, number, percent
from somviewer.workspace.teaching.run import Moment

MOVE_SECONDS = 0.7
LETTERS = "ABCDEF"
LAST_PART = 3


class WorkedColumn(NamedTuple):
    """A column of the worked table, with one cell per listed unit. It is filled in from `part` on."""

    heading: str
    part: int
    cells: list[str]


@dataclass(frozen=True, eq=False)
class SlowUpdate:
    """The update from one moment to the next, `seconds` into one of its four `parts`. Numbers are in scaled units."""

    parts: ClassVar[tuple[str, ...]]
    # The part from which the centre is marked.
    centre_part: ClassVar[int]
    before: Moment
    after: Moment
    part: int = 0
    seconds: float = 0.0

    @property
    def centre(self) -> int:
        """The unit whose neighbourhood is shown."""
        raise NotImplementedError

    @property
    def sentence(self) -> str:
        raise NotImplementedError

    @property
    def formula(self) -> str:
        """The rule of the present part, worked out for one unit."""
        raise NotImplementedError

    @property
    def table(self) -> list[WorkedColumn]:
        raise NotImplementedError

    @property
    def som(self) -> Map:
        return self.before.maps[0]

    @property
    def radius(self) -> float:
        assert self.after.last and self.after.last.radius is not None
        return self.after.last.radius

    @cached_property
    def map_distances(self) -> np.ndarray:
        assert self.som.grid
        return np.sqrt(self.som.grid.squared_distances(self.centre, np.arange(self.som.units)))

    @cached_property
    def neighbourhood(self) -> np.ndarray:
        """Each unit's weight h, from 0 to 1."""
        assert self.som.grid
        squares = self.som.grid.squared_distances(self.centre, np.arange(self.som.units))
        return kernel_weights(self.after.maps[0].kernel, squares, self.radius)

    @cached_property
    def listed(self) -> list[int]:
        """The units of the table, which are those nearest to the centre on the map. They get the `LETTERS`."""
        return sorted(np.argsort(self.map_distances, kind="stable")[: len(LETTERS)].tolist())

    @property
    def prototypes(self) -> np.ndarray:
        """Where the units are drawn: in the last part they glide to their new places."""
        before, after = self.som.prototypes, self.after.maps[0].prototypes
        return before + (after - before) * (self.part == LAST_PART) * min(self.seconds / MOVE_SECONDS, 1)

    def letter(self, unit: int) -> str:
        return LETTERS[self.listed.index(unit)]

    @cached_property
    def _decimals(self) -> int:
        """Enough for two figures of the largest move."""
        largest = np.abs(self.after.maps[0].codebook - self.som.codebook).max()
        return min(max(1 - math.floor(math.log10(largest or 0.1)), 0), 6)

    def _figure(self, value: float) -> str:
        return f"{round(value, self._decimals) + 0.0:.{self._decimals}f}".replace("-", "−")

    def _vector(self, values: np.ndarray) -> str:
        return "–" if np.isnan(values).any() else f"({', '.join(map(self._figure, values.tolist()))})"

    def _vectors(self, heading: str, part: int, values: np.ndarray) -> WorkedColumn:
        return WorkedColumn(heading, part, [self._vector(values[unit]) for unit in self.listed])

    def _numbers(self, heading: str, part: int, values: np.ndarray, decimals: int = 2) -> WorkedColumn:
        return WorkedColumn(heading, part, [f"{values[unit]:.{decimals}f}" for unit in self.listed])

    @property
    def _kernel_formula(self) -> str:
        radius = f"{self.radius:.2f}"
        if self.after.maps[0].kernel == "bubble":
            return f"h = 1 where d is at most the radius r = {radius}, and else 0"
        beside = self.neighbourhood[self.map_distances == 1][0]
        worked = f"exp(−1 / {2 * self.radius**2:.2f}) = {beside:.2f}"
        return f"h = exp(−d² / 2r²) with radius r = {radius}.   At d = 1: {worked}"


class SlowStep(SlowUpdate):
    parts = "Draw a sample", "Find the winner", "Light the neighbourhood", "Move the units"
    centre_part = 1

    @property
    def facts(self) -> tuple[int, int, float, float]:
        """The sample's row, its winner, the radius and the rate, as training reported them."""
        row, last = self.after.row, self.after.last
        assert last and row is not None and last.bmu is not None and last.learning_rate is not None
        return row, last.bmu, self.radius, last.learning_rate

    @property
    def centre(self) -> int:
        return self.facts[1]

    @property
    def sample(self) -> np.ndarray:
        return self.som.scaling.apply(self.before.toy.rows[[self.facts[0]]])[0]

    @property
    def distances(self) -> np.ndarray:
        return np.sqrt(np.square(self.sample - self.som.codebook) @ self.som.mask)

    @property
    def sentence(self) -> str:
        row, _, radius, rate = self.facts
        return (
            f"Row {row + 1:,} is the next sample. The map learns from one row at a time, in random order.",
            "The unit nearest to the sample in input space is the winner, or best-matching unit (BMU).",
            f"Units near the winner on the map share its win, wherever they lie in input space. "
            f"The radius is {number(radius, 2)}.",
            f"The winner moves {percent(rate, 0 if rate >= 0.1 else 1)} of the way to the sample, which is the "
            "learning rate. The others move less, the fainter their light.",
        )[self.part]

    @property
    def formula(self) -> str:
        sample, old, winner, rate = self.sample, self.som.codebook, self.centre, self.facts[3]
        gaps = (sample - old[winner])[self.som.mask > 0]
        squares = " + ".join(f"{self._figure(abs(gap))}²" for gap in gaps.tolist())
        unit = next(each for each in self.listed if self.map_distances[each] == 1)
        return (
            f"The sample is x = {self._vector(sample)}",
            f"For {self.letter(winner)}: x − w = {self._vector(sample - old[winner])}, so "
            f"|x − w| = √({squares}) = {self._figure(self.distances[winner])}",
            self._kernel_formula,
            f"new w = w + rate·h·(x − w).   For {self.letter(unit)}: {self._vector(old[unit])} + {number(rate, 2)} × "
            f"{self.neighbourhood[unit]:.2f} × {self._vector(sample - old[unit])} = "
            f"{self._vector(self.after.maps[0].codebook[unit])}",
        )[self.part]

    @property
    def table(self) -> list[WorkedColumn]:
        old, new = self.som.codebook, self.after.maps[0].codebook
        return [
            self._vectors("w", 0, old),
            self._vectors("x − w", 1, self.sample - old),
            self._numbers("|x − w|", 1, self.distances, self._decimals),
            self._numbers("d on map", 2, self.map_distances),
            self._numbers("weight h", 2, self.neighbourhood),
            self._vectors("move", 3, new - old),
            self._vectors("new w", 3, new),
        ]


class SlowEpoch(SlowUpdate):
    parts = "Find every winner", "Average by winner", "Light a neighbourhood", "Move all units"
    centre_part = 2

    @cached_property
    def bmu(self) -> np.ndarray:
        return self.som.evaluate(self.before.toy.rows).bmu

    @cached_property
    def hits(self) -> np.ndarray:
        return np.bincount(self.bmu, minlength=self.som.units)

    @cached_property
    def sums(self) -> np.ndarray:
        """Units x features: the sum of the rows that each unit has won."""
        scaled = self.som.scaling.apply(self.before.toy.rows)
        return np.column_stack([np.bincount(self.bmu, feature, self.som.units) for feature in scaled.T])

    @property
    def means(self) -> np.ndarray:
        """NaN for a unit that has won no row."""
        return self.sums / np.where(self.hits > 0, self.hits, np.nan)[:, None]

    @property
    def centre(self) -> int:
        return int(self.hits.argmax())

    @property
    def sentence(self) -> str:
        return (
            f"All {counted(len(self.bmu), 'row')} find their winners at once, and no unit moves yet.",
            "Each unit counts the rows that it has won and takes their mean, which a diamond marks.",
            "Take the unit with most rows. Each mean counts for it by its rows, and by its nearness on the map.",
            "Each unit jumps to its own weighted average of the means. There is no learning rate.",
        )[self.part]

    @property
    def formula(self) -> str:
        unit, weights = self.centre, self.neighbourhood
        name, hits = self.letter(unit), self.hits[unit]
        return (
            f"n is the number of rows that a unit wins: {hits:,} for {name}",
            f"For {name}: m = sum of its rows / n = {self._vector(self.sums[unit])} / {hits:,} = "
            f"{self._vector(self.means[unit])}",
            self._kernel_formula,
            f"new w = Σ h·n·m / Σ h·n over all units.   For {name}: {self._vector(weights @ self.sums)} / "
            f"{weights @ self.hits:.2f} = {self._vector(self.after.maps[0].codebook[unit])}",
        )[self.part]

    @property
    def table(self) -> list[WorkedColumn]:
        weights = self.neighbourhood
        return [
            self._vectors("w", 0, self.som.codebook),
            self._numbers("rows n", 0, self.hits, 0),
            self._vectors("mean m", 1, self.means),
            self._numbers(f"d to {self.letter(self.centre)}", 2, self.map_distances),
            self._numbers("weight h", 2, weights),
            self._numbers("h·n", 2, weights * self.hits),
            self._vectors("h·n·m", 2, weights[:, None] * self.sums),
            self._vectors("new w", 3, self.after.maps[0].codebook),
        ]
