"""The playground's state, and what each of its controls does to it."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.teaching.toys import Toy, make_toy, painted_toy
from somviewer.workspace.teaching.lessons import Lesson
from somviewer.workspace.teaching.run import Dials, Run, Setup
from somviewer.workspace.teaching.scene import MOVE_SECONDS, Layers, Scene, SlowStep

# For each position of the speed slider: samples a second, where 0 plays slow steps, and epochs a second.
SPEEDS = ((0, 0.5), (2, 1), (10, 1.5), (50, 2), (200, 3), (800, 4), (2500, 6), (6000, 15))
USUAL_SPEED = 6
PART_SECONDS = 2.5
# One tick trains for about this long at most, so that the window keeps drawing.
_TICK_SECONDS = 0.008


class Playground:
    """Call `tick` for as long as it `is_moving`. `run` is None while there are too few rows."""

    def __init__(self) -> None:
        self.dials, self.layers, self.speed = Dials(), Layers(), USUAL_SPEED
        self.lesson: Lesson | None = None
        self.page = 0
        self.strokes: list[np.ndarray] = []
        self.table: Toy | None = None
        self.is_playing = False
        self._begin(Setup())

    def _begin(self, setup: Setup) -> None:
        if setup.data == "painted":
            self.toy = painted_toy(self.strokes)
        else:
            self.toy = self.table if setup.data == "table" and self.table else make_toy(setup.data, setup.points)
        self.setup, self.run = setup, Run(setup, self.toy) if len(self.toy.rows) > 1 else None
        self.slow: SlowStep | None = None
        self._sought: int | None = None
        self._owed, self._is_steered = 0.0, self.dials != Dials()
        self.is_playing &= self.run is not None

    @property
    def is_running(self) -> bool:
        """Whether it plays, or trains towards a moment that was sought."""
        return self.is_playing or self._sought is not None

    @property
    def destination(self) -> int:
        """The step that it is at, or is hurrying to."""
        return self._sought or (self.run.now.step if self.run else 0)

    @property
    def has_next_page(self) -> bool:
        return self.lesson is not None and self.page + 1 < len(self.lesson)

    @property
    def is_moving(self) -> bool:
        is_gliding = self.slow is not None and self.slow.part == 3 and self.slow.seconds < MOVE_SECONDS
        return self.is_running or is_gliding

    @property
    def scene(self) -> Scene:
        if not (run := self.run):
            return Scene(self.setup, self.toy, None, [], np.empty((0, 1, 2, 2)), self.layers)
        return Scene(self.setup, self.toy, run.now, run.marks, run.errors, self.layers, self.slow, self.is_moving)

    @property
    def speed_text(self) -> str:
        samples, epochs = SPEEDS[self.speed]
        return f"{epochs:g} epochs/s" if self.setup.is_batch else f"{samples:,} samples/s" if samples else "slow steps"

    # Setting up

    def change(self, **changes: Any) -> None:
        """Start again with another setup. It plays at once unless the last run was waiting at its start."""
        self.is_playing |= bool(self.run and self.run.now.step)
        # A lesson's radius has no control of its own, so it ends with the lesson.
        setup = replace(self.setup if self.lesson else replace(self.setup, radius=Setup.radius), **changes)
        if setup.data != self.setup.data:
            self.show(probe=None)
        self._begin(setup)

    def reseed(self) -> None:
        self.is_playing = False
        self._begin(replace(self.setup, seed=self.setup.seed + 1))

    def show(self, **changes: Any) -> None:
        self.layers = replace(self.layers, **changes)
        if changes.get("probe"):
            self.slow = None

    def hold(self, **changes: float | None) -> None:
        """Hold the radius or the rate, or with None hand it back to the schedule."""
        self.dials, self._is_steered = replace(self.dials, **changes), True
        if self.run and self.slow and self.slow.part < 3:
            self.slow = replace(self.slow, after=self.run.ahead(1, self.dials))

    def paint(self, strokes: list[np.ndarray]) -> None:
        self.strokes, self.is_playing = strokes, True
        self.change(data="painted")

    def use_table(self, toy: Toy) -> None:
        self.table = toy
        self.show(probe=None)
        self.change(data="table")

    def teach(self, lesson: Lesson | None, page: int = 0) -> None:
        """Set the stage for a page of a lesson, whatever was done before. None leaves the stage as it is."""
        self.lesson, self.page = lesson, page
        if not lesson:
            return
        shown = lesson[page]
        self.dials, self.layers, self.speed, self.is_playing = Dials(), shown.layers, USUAL_SPEED, False
        if shown.setup != self.setup or self._is_steered:
            self._begin(shown.setup)
        self.seek(shown.setup.steps if shown.action == "end" else 0)
        if shown.action == "play":
            self.toggle_play()
        elif shown.action == "slow":
            self.slow_step()

    # Moving through the run

    def toggle_play(self) -> None:
        if self.is_running:
            self.is_playing, self._sought = False, None
        elif self.run:
            if self.run.is_over:
                self.seek(0)
            self.is_playing = True

    def seek(self, step: int) -> None:
        """Pause at the mark `step`. One that has not been reached yet is trained towards at full speed."""
        self.is_playing, self.slow, self._sought = False, None, None
        if self.run:
            self.run.recall(step)
            self._sought = step if self.run.now.step < step else None

    def step(self) -> None:
        """Take one sample, or one epoch."""
        self.is_playing, self.slow, self._sought = False, None, None
        if self.run and not self.run.is_over:
            self._sought = self.run.now.step + 1
            self.tick(0)

    def slow_step(self) -> None:
        """Show the next of a step's four parts."""
        self.is_playing, self._sought = False, None
        self._next_part()

    def dismiss(self) -> bool:
        """Put away the slow step and the probe, and say whether there was either."""
        had = bool(self.slow or self.layers.probe)
        self.slow = None
        self.show(probe=None)
        return had

    def tick(self, seconds: float) -> None:
        """Let `seconds` pass."""
        if not (run := self.run):
            return
        samples, epochs = SPEEDS[self.speed]
        if self.slow:
            self.slow = replace(self.slow, seconds=self.slow.seconds + seconds)
        if self._sought is not None:
            self._train(run, self._sought)
            self._sought = self._sought if run.now.step < self._sought else None
        elif self.is_playing and not (samples or self.setup.is_batch):
            if not self.slow or self.slow.seconds >= PART_SECONDS:
                self._next_part()
        elif self.is_playing:
            # The first samples undo the whole tangle, so play gathers speed over its first seconds.
            pace = epochs if self.setup.is_batch else min(samples, 6 + 1.5 * run.now.step)
            self.slow, self._owed, before = None, self._owed + pace * seconds, run.now.step
            self._train(run, before + int(self._owed))
            # Steps that there was no time for are dropped, but for one.
            self._owed = min(self._owed - (run.now.step - before), 1)
        self.is_playing &= not run.is_over

    def _train(self, run: Run, target: int) -> None:
        deadline = time.perf_counter() + _TICK_SECONDS
        while run.now.step < target and not run.is_over and time.perf_counter() < deadline:
            run.advance(target, self.dials)

    def _next_part(self) -> None:
        run, slow = self.run, self.slow
        if not run or self.setup.is_batch:
            return
        if slow and slow.part < 3:
            self.slow = replace(slow, part=slow.part + 1, seconds=0)
            if self.slow.part == 3:
                run.enter(slow.after)
        else:
            self.slow = None if run.is_over else SlowStep(run.now, run.ahead(1, self.dials))
