"""A training run that can be stepped, steered and wound back."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import report, stage
from somviewer.core.teaching.toys import Toy
from somviewer.core.training.algorithms import snapshots
from somviewer.core.training.schedule import Decay
from somviewer.core.training.snapshot import Snapshot

SAMPLES, EPOCHS, MARKS = 20_000, 40, 200
RELATIVES = {"cells": "Growing cells", "mscl": "MSCL"}
# The kinds of data that are not generated.
OWN_DATA = {"painted": "Paint your own", "columns": "Your columns…", "table": "Your whole table"}


@dataclass(frozen=True)
class Dials:
    """The radius and the learning rate at which the user holds them. None follows the schedule."""

    radius: float | None = None
    rate: float | None = None


class Hold(NamedTuple):
    """The dials as they stood from the step `start` up to the step `stop`."""

    start: int
    stop: int
    dials: Dials


@dataclass(frozen=True)
class Setup:
    """All that decides a run, but for the sliders. `radius` is (first, last); a first of 0 is half the long side.

    `holds` repeat what was done with the sliders in a saved run. A later one overrides an earlier one.
    """

    data: str = "square"
    points: int = 2000
    grid: Grid = field(default_factory=lambda: Grid(10, 10))
    algorithm: str = "sequential"
    kernel: str = "gaussian"
    radius: tuple[float, float] = (0, 0.5)
    scaling: str | None = None
    ignored: int | None = None
    beside: tuple[str, ...] = ()
    seed: int = 0
    holds: tuple[Hold, ...] = ()

    @property
    def is_batch(self) -> bool:
        return self.algorithm == "batch"

    @property
    def steps(self) -> int:
        return EPOCHS if self.is_batch else SAMPLES

    @property
    def decay(self) -> Decay:
        first, last = self.radius
        return Decay((first or max(self.grid.rows, self.grid.cols) / 2, last), "geometric", 0.5, "power")


@dataclass(frozen=True)
class _Steered:
    """The schedule for the rest of a run of which `done` steps are over."""

    setup: Setup
    dials: Dials
    done: int

    def radii(self, step: np.ndarray, steps: int) -> np.ndarray:
        return self._held("radius", self.setup.decay.radii, step + self.done)

    def learning_rates(self, step: np.ndarray, steps: int) -> np.ndarray:
        return self._held("rate", self.setup.decay.learning_rates, step + self.done)

    def _held(self, dial: str, schedule: Callable[[np.ndarray, int], np.ndarray], step: np.ndarray) -> np.ndarray:
        values = schedule(step, self.setup.steps)
        for start, stop, dials in (*self.setup.holds, Hold(0, self.setup.steps, self.dials)):
            if (value := getattr(dials, dial)) is not None:
                values = np.where((start <= step) & (step < stop), value, values)
        return values


def _with_hold(holds: tuple[Hold, ...], new: Hold) -> tuple[Hold, ...]:
    if new.dials == Dials() or new.start == new.stop:
        return holds
    if holds and (holds[-1].stop, holds[-1].dials) == (new.start, new.dials):
        return *holds[:-1], holds[-1]._replace(stop=new.stop)
    return *holds, new


@dataclass(frozen=True, eq=False)
class Moment:
    """The SOM, then its relatives, after `step` steps. `last` is the SOM's last step, whose sample is `row`.

    `holds` are what was done with the sliders on the way here.
    """

    step: int
    maps: tuple[Map, ...]
    toy: Toy
    last: Snapshot | None = None
    row: int | None = None
    holds: tuple[Hold, ...] = ()

    @cached_property
    def errors(self) -> np.ndarray:
        """Maps x (training rows, held-out rows) x (quantization error, topographic error)."""
        return np.array([[_errors(som, rows) for rows in (self.toy.rows, self.toy.held_out)] for som in self.maps])

    @cached_property
    def goodness(self) -> list[tuple[float, int]]:
        """For each map, its goodness and the number of rows that it leaves out for want of a path."""
        return [(found.goodness, found.unreachable) for found in (som.evaluate(self.toy.rows) for som in self.maps)]


def _errors(som: Map, rows: np.ndarray) -> tuple[float, float]:
    if not len(rows):
        return np.nan, np.nan
    found = som.evaluate(rows)
    return found.quantization_error, found.topographic_error


class _Relative:
    """A run that has no sliders, and so is computed once, as far as it has been asked for."""

    def __init__(self, toy: Toy, algorithm: str, **options: object) -> None:
        def start(every: int | None) -> Iterator[Snapshot]:
            return snapshots(toy.rows, None, algorithm=algorithm, every=every, **options)

        self._coming = start(-(-next(start(None)).steps // (2 * MARKS)))
        self._seen = [next(self._coming)]

    def approach(self, fraction: float) -> bool:
        """Compute one more snapshot if that is needed, and say whether `fraction` of the run has been reached."""
        if self._seen[-1].fraction < fraction:
            self._seen.append(next(self._coming))
        return self._seen[-1].fraction >= fraction

    def at(self, fraction: float) -> Map:
        while not self.approach(fraction):
            pass
        return next(each for each in reversed(self._seen) if each.fraction <= fraction).map


class Run:
    """`history` has the moment at each of `marks` reached so far, and `errors` theirs. Marks crowd at the start.

    Every advance trains on from the codebook on show, with the rows in a fixed cycle. So a run that is wound back and
    played again repeats itself at any speed, unless a slider was moved.
    """

    def __init__(self, setup: Setup, toy: Toy) -> None:
        self.setup, self.toy = setup, toy
        spread = np.linspace(0, 1, MARKS + 1) ** (1 if setup.is_batch else 2)
        self.marks: list[int] = np.unique(np.rint(setup.steps * spread)).astype(int).tolist()
        self._order = np.random.default_rng(setup.seed).permutation(len(toy.rows))
        mask = [float(feature != setup.ignored) for feature in range(len(toy.origin))]
        self._options: dict[str, Any] = {"scaling": setup.scaling, "mask": mask, "seed": setup.seed}
        units = max(setup.grid.units, 3)
        self._relatives = [_Relative(toy, name, units=units, **self._options) for name in setup.beside]
        start = next(snapshots(toy.rows, setup.grid, algorithm="batch", init="random", **self._options))
        self.now = Moment(0, (start.map, *(each.at(0) for each in self._relatives)), toy)
        self.history, self.errors = [self.now], self.now.errors[None]

    @property
    def is_over(self) -> bool:
        return self.now.step == self.setup.steps

    def mark_at(self, step: int) -> int:
        """The number of the last mark that is not after `step`."""
        return bisect_right(self.marks, step) - 1

    def coming(self, dials: Dials) -> tuple[float, float]:
        """The radius and the learning rate of the next step or, at the end, of the last."""
        schedule, step = _Steered(self.setup, dials, 0), np.array([min(self.now.step, self.setup.steps - 1)])
        return float(schedule.radii(step, 0)[0]), float(schedule.learning_rates(step, 0)[0])

    def ahead(self, steps: int, dials: Dials) -> Moment:
        """The moment `steps` from now, without going there. Batch training takes one epoch at a time."""
        setup, done = self.setup, self.now.step
        order = np.roll(self._order, -done)
        pace = {} if setup.is_batch else {"shuffle": False, "every": steps}
        run = snapshots(
            self.toy.rows[order], setup.grid, algorithm=setup.algorithm, init=self.now.maps[0].codebook,
            kernel=setup.kernel, epochs=-(-steps // len(order)), schedule=_Steered(setup, dials, done),
            **pace, **self._options,
        )  # fmt: skip
        _, last = next(run), next(run)
        maps = last.map, *(each.at((done + last.step) / setup.steps) for each in self._relatives)
        row, holds = None if last.row is None else int(order[last.row]), self.now.holds
        return Moment(
            done + last.step, maps, self.toy, last, row, _with_hold(holds, Hold(done, done + last.step, dials))
        )

    def repeatable(self, dials: Dials) -> Setup:
        """The setup that repeats the run as far as it has gone, and goes on from there with these dials."""
        latest = max(self.now, self.history[-1], key=lambda moment: moment.step)
        holds = _with_hold(latest.holds, Hold(latest.step, self.setup.steps, dials))
        return replace(self.setup, holds=(*self.setup.holds, *holds))

    def enter(self, moment: Moment) -> None:
        """Go on to a moment that lies `ahead`. It replaces whatever had been recorded beyond the present."""
        kept = self.mark_at(self.now.step) + 1
        self.history, self.errors = self.history[:kept], self.errors[:kept]
        self.now = moment
        if moment.step == self.marks[kept]:
            self.history, self.errors = [*self.history, moment], np.concatenate([self.errors, [moment.errors]])

    def advance(self, target: int, dials: Dials) -> None:
        """Train on towards the step `target`, but not past the next mark.

        One call is a short piece of work, which may all go into a relative that lags behind.
        """
        target = min(target, self.marks[self.mark_at(self.now.step) + 1])
        if all(each.approach(target / self.setup.steps) for each in self._relatives):
            self.enter(self.ahead(target - self.now.step, dials))

    def finish(self, dials: Dials) -> None:
        while not self.is_over:
            done = self.now.step / self.setup.steps
            with stage(done, done):
                report(0)
                self.advance(self.setup.steps, dials)

    def recall(self, step: int) -> None:
        """Show the last recorded moment that is not after `step`."""
        self.now = self.history[min(self.mark_at(step), len(self.history) - 1)]

    def fork(self) -> "Run":
        """A run at the end of this one's history that shares nothing changeable, for another thread."""
        twin = Run(self.setup, self.toy)
        twin.history, twin.errors, twin.now = self.history, self.errors, self.history[-1]
        return twin
