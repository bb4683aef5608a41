"""What all parts of a window share: the workspace, the theme, background jobs and a way to tell the user."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from somviewer.core.errors import OUT_OF_MEMORY, InputError
from somviewer.core.progress import Cancelled
from somviewer.gui.jobs import Job, Jobs
from somviewer.gui.theme import Theme
from somviewer.workspace.derived import Pending
from somviewer.workspace.workspace import Workspace

# A button's text, and what it does.
Offer = tuple[str, Callable[[], Any]]


class Session(QObject):
    """`changed` comes once per turn of the event loop, however much changed in it."""

    changed = Signal()
    failed = Signal(str, object)
    noticed = Signal(str)
    pointed = Signal(str)

    def __init__(self, workspace: Workspace, theme: Theme, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.workspace, self.theme = workspace, theme
        self.jobs = Jobs(self)
        self.is_closed = False
        self._waiting: list[Callable[[], None]] = []
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._announce)

    def follow(self) -> None:
        """Hear of the workspace's changes and compute its derived values in the background.

        A session that only draws a figure does without.
        """
        self.workspace.listeners.append(self._soon.start)
        self.workspace.derived.launch = self._derive

    @property
    def is_idle(self) -> bool:
        return not (self.jobs.running or self._waiting or self._soon.isActive())

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.workspace.touch()

    def run(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], None],
        *,
        refused: Callable[[InputError], None] | None = None,
        ended: Callable[[], None] | None = None,
        **job_options: Any,
    ) -> Job:
        """Do `work` in the background, then `done(result)`. An InputError goes to `refused`, or else to the user.

        `ended` is called first, however the work ended.
        """

        def finish(outcome: Any) -> None:
            if ended:
                ended()
            outcome = InputError(OUT_OF_MEMORY) if isinstance(outcome, MemoryError) else outcome
            if isinstance(outcome, InputError):
                (refused or self.refuse)(outcome)
            elif isinstance(outcome, Exception):
                raise outcome
            elif isinstance(outcome, Cancelled):
                self.noticed.emit(f"{title} was stopped, and changed nothing.")
            else:
                self.attempt(lambda: done(outcome))

        job = Job(title, work, finish, **job_options)
        if self.is_closed:
            job.abandon()
        return self.jobs.start(job)

    def attempt(self, action: Callable[[], Any]) -> None:
        """Do `action` now or, if it needs something that is still being computed, as soon as that is ready."""
        try:
            action()
        except Pending:
            self._waiting.append(action)
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError, offer: Offer | None = None) -> None:
        self.failed.emit(str(error), offer)

    def abandon_work(self) -> None:
        """Drop the user's running jobs, because what they work on is being closed. Saving goes on."""
        self._waiting.clear()
        for job in self.jobs.running:
            if not (job.quiet or job.essential):
                job.abandon()

    def close(self) -> None:
        self.is_closed = True
        self.workspace.listeners.clear()
        self._soon.stop()
        self._waiting.clear()
        self.jobs.close()

    def _derive(self, work: Callable[[], Any], done: Callable[[Any], None]) -> Callable[[], None]:
        def finish(outcome: Any) -> None:
            if isinstance(outcome, MemoryError):
                outcome = InputError(OUT_OF_MEMORY)
            elif isinstance(outcome, Exception) and not isinstance(outcome, InputError):
                # Remembered as a failure, or every redraw would run into it again.
                done(InputError("This could not be computed because of a fault in somviewer."))
                raise outcome
            done(outcome)

        job = Job("Computing", lambda _: work(), finish, quiet=True)
        return job.abandon if self.is_closed else self.jobs.start(job).abandon

    def _announce(self) -> None:
        waiting, self._waiting = self._waiting, []
        for action in waiting:
            self.attempt(action)
        self.changed.emit()
