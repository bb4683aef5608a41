"""Background work. This is the only Qt threading code."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from somviewer.core.progress import Cancelled, observing

# As on Linux. A Mac would give 512 KB, which LAPACK and nested calls into Python can overflow.
_STACK_BYTES = 8 * 2**20
# While jobs fill all cores, the GUI thread would otherwise wait its turn for half of the time.
_NICENESS = 10


class Job(QThread):
    """Runs `work(job)` and then calls `done` on the GUI thread with its result, or with the exception that ended it.

    The work learns of pause and stop through `core.progress.report`, and hands interim values to `relay` with `send`.
    A `quiet` job cannot be stopped by the user, and an `essential` one cannot be paused and is finished before the
    window closes.
    """

    _sent = Signal(object)

    def __init__(
        self,
        title: str,
        work: Callable[["Job"], Any],
        done: Callable[[Any], None],
        *,
        relay: Callable[[Any], None] | None = None,
        quiet: bool = False,
        essential: bool = False,
    ) -> None:
        super().__init__()
        self.setStackSize(_STACK_BYTES)
        self.title, self.quiet, self.essential = title, quiet, essential
        self.has_interim_results = relay is not None
        self.fraction = 0.0
        self.detail = ""
        self.is_abandoned = self.is_stopped = False
        self._work, self._done, self._relay = work, done, relay
        self._outcome: Any = None
        self._is_reported = False
        self._started = time.monotonic()
        self._may_run = threading.Event()
        self._may_run.set()
        self._sent.connect(self._receive)

    @property
    def is_paused(self) -> bool:
        return not self._may_run.is_set()

    @property
    def seconds(self) -> float:
        """How long it has worked, without its pauses."""
        return time.monotonic() - self._started

    def send(self, value: Any, fraction: float | None = None, detail: str = "") -> None:
        """From the work: relay a value. Once it gives a `fraction`, the progress of its inner loops is not shown."""
        if fraction is not None:
            self.fraction, self.detail, self._is_reported = fraction, detail, True
        self._sent.emit(value)

    def pause(self, paused: bool) -> None:
        if paused and not (self.is_stopped or self.essential):
            self._may_run.clear()
        else:
            self._may_run.set()

    def stop(self) -> None:
        self.is_stopped = True
        self._may_run.set()

    def abandon(self) -> None:
        """Stop, and deliver nothing more."""
        self.is_abandoned = True
        self.stop()

    def run(self) -> None:
        # Linux ignores Qt's priorities, but there each thread has its own niceness.
        if sys.platform == "linux":
            os.nice(_NICENESS)
        try:
            with observing(self._observe):
                self._outcome = self._work(self)
        except (Exception, Cancelled) as error:
            self._outcome = error

    def deliver(self) -> None:
        done, outcome = self._done, self._outcome
        del self._work, self._done, self._outcome
        self._relay = None
        if not self.is_abandoned:
            done(outcome)

    def _observe(self, fraction: float) -> None:
        if not self._is_reported:
            self.fraction = fraction
        if self.is_paused:
            paused_at = time.monotonic()
            self._may_run.wait()
            self._started += time.monotonic() - paused_at
        if self.is_stopped:
            raise Cancelled

    def _receive(self, value: Any) -> None:
        if self._relay and not self.is_abandoned:
            self._relay(value)


class Jobs(QObject):
    """The jobs that are running."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job] = []

    @property
    def foreground(self) -> Job | None:
        """The job that Pause and Stop mean: the user's newest, and a save or export only if there is no other."""
        own = (job for job in reversed(self.running) if not (job.quiet or job.is_abandoned))
        return min(own, key=lambda job: job.essential, default=None)

    def titled(self, title: str) -> Job | None:
        """The job of this title, if one is going."""
        return next((job for job in self.running if job.title == title and not job.is_abandoned), None)

    @property
    def is_writing(self) -> bool:
        return any(job.essential for job in self.running)

    @property
    def is_making_maps(self) -> bool:
        return any(job.has_interim_results and not job.is_abandoned for job in self.running)

    def start(self, job: Job) -> Job:
        self.running.append(job)
        job.finished.connect(self._collect)
        job.start(QThread.Priority.LowPriority)
        if not job.quiet:
            self.changed.emit()
        return job

    def close(self) -> None:
        """Finish what is essential, abandon the rest, and wait for every thread."""
        for job in self.running:
            job.pause(False)
            if not job.essential:
                job.abandon()
        while self.running:
            self._retire(self.running[0])

    def _collect(self) -> None:
        # After `close`, the signal of a job that is gone can still arrive.
        if (job := self.sender()) in self.running:
            assert isinstance(job, Job)
            self._retire(job)

    def _retire(self, job: Job) -> None:
        job.wait()
        self.running.remove(job)
        try:
            job.deliver()
        finally:
            if not job.quiet:
                self.changed.emit()
