"""The playground's state, and what each of its controls does to it."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.teaching.toys import Toy, make_toy, painted_toy
from somviewer.workspace.teaching.exhibits import Exhibit
from somviewer.workspace.teaching.lessons import COURSE
from somviewer.workspace.teaching.pages import Lesson, Page, Slide
from somviewer.workspace.teaching.run import OWN_DATA, Dials, Run, Setup
from somviewer.workspace.teaching.scene import Layers, Scene
from somviewer.workspace.teaching.setup_files import SavedSetup
from somviewer.workspace.teaching.slow_steps import LAST_PART, MOVE_SECONDS, SlowEpoch, SlowStep, SlowUpdate

# For each position of the speed slider: samples a second, and epochs a second. 0 plays slow steps.
SPEEDS = ((0, 0), (2, 1), (10, 1.5), (50, 2), (200, 3), (800, 4), (2500, 6), (6000, 15))
USUAL_SPEED = 6
PART_SECONDS = 2.5
# One tick trains for about this long at most, so that the window keeps drawing.
_TICK_SECONDS = 0.008


class Playground:
    """Call `tick` for as long as it `is_moving`. `run` is None while there are too few rows."""

    def __init__(self) -> None:
        self.dials, self.layers, self.speed = Dials(), Layers(), USUAL_SPEED
        self.lesson: Lesson | None = None
        self.page, self._is_revealed = 0, False
        self.strokes: list[np.ndarray] = []
        self.table: Toy | None = None
        self.is_playing = False
        self._begin(Setup())

    def _begin(self, setup: Setup) -> None:
        if setup.data == "painted":
            self.toy = painted_toy(self.strokes)
        else:
            self.toy = self.table if setup.data in OWN_DATA and self.table else make_toy(setup.data, setup.points)
        self.setup, self.run = setup, Run(setup, self.toy) if len(self.toy.rows) > 1 else None
        self.slow: SlowUpdate | None = None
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
    def is_moving(self) -> bool:
        is_gliding = self.slow is not None and self.slow.part == LAST_PART and self.slow.seconds < MOVE_SECONDS
        return self.is_running or is_gliding

    @property
    def scene(self) -> Scene:
        if not (run := self.run):
            return Scene(self.setup, self.toy, None, [], np.empty((0, 1, 2, 2)), self.layers)
        return Scene(self.setup, self.toy, run.now, run.marks, run.errors, self.layers, self.slow, self.is_moving)

    @property
    def speed_text(self) -> str:
        pace = SPEEDS[self.speed][self.setup.is_batch]
        return f"{pace:,g} {'epochs' if self.setup.is_batch else 'samples'}/s" if pace else "slow steps"

    # Setting up

    def change(self, **changes: Any) -> None:
        """Start again with another setup. It plays at once unless the last run was waiting at its start."""
        self.is_playing |= bool(self.run and self.run.now.step)
        # A lesson's radius has no control of its own, so it ends with the lesson.
        setup = replace(
            self.setup if self.lesson else replace(self.setup, radius=Setup.radius), **{"holds": (), **changes}
        )
        if setup.data != self.setup.data:
            self.show(probe=None)
        self._begin(setup)

    def reseed(self) -> None:
        self.is_playing = False
        self._begin(replace(self.setup, seed=self.setup.seed + 1, holds=()))

    def show(self, **changes: Any) -> None:
        self.layers = replace(self.layers, **changes)
        if changes.get("probe"):
            self.slow = None

    def hold(self, **changes: float | None) -> None:
        """Hold the radius or the rate, or with None hand it back to the schedule."""
        self.dials, self._is_steered = replace(self.dials, **changes), True
        if self.run and self.slow and self.slow.part < LAST_PART:
            self.slow = replace(self.slow, after=self.run.ahead(1, self.dials))

    def paint(self, strokes: list[np.ndarray]) -> None:
        self.strokes, self.is_playing = strokes, True
        self.change(data="painted")

    def use_table(self, toy: Toy, kind: str) -> None:
        """Take the rows of a table. Its own "columns" are z-scored, and the components of a whole "table" are not."""
        self.table = toy
        self.show(probe=None)
        self.change(data=kind, scaling="zscore" if kind == "columns" else None)

    def saved(self) -> SavedSetup:
        setup = self.run.repeatable(self.dials) if self.run else self.setup
        return SavedSetup(setup, self.layers, self.toy if setup.data in OWN_DATA else None)

    def restore(self, saved: SavedSetup) -> None:
        """Wait at the start of a saved run."""
        if saved.toy and saved.setup.data == "painted":
            self.strokes = [saved.toy.rows]
        elif saved.toy:
            self.table = saved.toy
        self.lesson, self.dials, self.layers, self.is_playing = None, Dials(), saved.layers, False
        self._begin(saved.setup)

    # The course

    @property
    def shown(self) -> Page | Slide | None:
        return self.lesson[self.page] if self.lesson else None

    @property
    def exhibit(self) -> Exhibit | None:
        """What is shown in place of the run, if anything."""
        if not isinstance(shown := self.shown, Slide):
            return None
        return shown.answer if self._is_revealed else shown.exhibit

    @property
    def has_strayed(self) -> bool:
        """Whether the run is no longer the one that the page describes."""
        return isinstance(shown := self.shown, Page) and (shown.setup != self.setup or self._is_steered)

    @property
    def awaits_prediction(self) -> bool:
        if not ((shown := self.shown) and shown.is_exercise) or self.has_strayed:
            return False
        return not (self._is_revealed if isinstance(shown, Slide) else self.destination or self.slow or self.is_playing)

    @property
    def outcome(self) -> str:
        """The page's outcome, for as long as the screen shows what it describes."""
        shown, slow = self.shown, self.slow
        if not shown or self.has_strayed:
            return ""
        if isinstance(shown, Slide):
            return shown.outcome * self._is_revealed
        if shown.action == "slow":
            return shown.outcome * bool(slow and slow.part == LAST_PART and slow.before.step == 0)
        return shown.outcome * bool(self.run and self.run.is_over)

    def teach(self, lesson: Lesson | None, page: int = 0) -> None:
        """Set the stage for a page of a lesson, whatever was done before. None leaves the stage as it is."""
        self.lesson, self.page, self._is_revealed = lesson, page, False
        if isinstance(shown := self.shown, Slide):
            self.is_playing, self._sought = False, None
            self.dismiss()
        elif shown:
            self.dials, self.layers, self.speed, self.is_playing = Dials(), shown.layers, USUAL_SPEED, False
            if self.has_strayed:
                self._begin(shown.setup)
            self.seek(shown.setup.steps if shown.action == "end" else 0)
            if not shown.is_exercise:
                self._act()

    def can_turn(self, pages: int) -> bool:
        return self.lesson is not None and 0 <= COURSE.index((self.lesson, self.page)) + pages < len(COURSE)

    def turn(self, pages: int) -> None:
        """Go so many pages on or back, from one lesson into another."""
        if self.lesson and self.can_turn(pages):
            self.teach(*COURSE[COURSE.index((self.lesson, self.page)) + pages])

    @property
    def next_move(self) -> Callable[[], None] | None:
        """What a presenter's one button does: whatever is left of this page, and then turn it. None at the end."""
        shown = self.shown
        if self.awaits_prediction:
            return self._act
        if isinstance(shown, Page) and not self.has_strayed:
            if shown.action == "slow" and self.slow and self.slow.part < LAST_PART:
                return self.slow_step
            if shown.action == "play" and shown.outcome and not self.outcome:
                return partial(self.seek, shown.setup.steps)
        return partial(self.turn, 1) if self.can_turn(1) else None

    def _act(self) -> None:
        if not isinstance(shown := self.shown, Page):
            self._is_revealed = True
        elif shown.action == "play":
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
        """Show the next of the four parts of a step or an epoch."""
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
        elif self.is_playing and not samples:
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
        if not run:
            return
        if slow and slow.part < LAST_PART:
            self.slow = replace(slow, part=slow.part + 1, seconds=0)
            if self.slow.part == LAST_PART:
                run.enter(slow.after)
        else:
            kind = SlowEpoch if self.setup.is_batch else SlowStep
            self.slow = None if run.is_over else kind(run.now, run.ahead(1, self.dials))
