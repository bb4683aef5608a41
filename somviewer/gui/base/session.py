"""What all parts of a window share: the workspace, background jobs and a way to tell the user."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import OUT_OF_MEMORY, InputError
from somviewer.core.progress import Cancelled
from somviewer.gui.base.jobs import Job, Jobs
from somviewer.workspace.request import Request
from somviewer.workspace.themes import Theme
from somviewer.workspace.workspace import Workspace

T = TypeVar("T")
# A button's text, and what it does.
Offer = tuple[str, Callable[[], Any]]


class Session(QObject):
    """`changed` comes once per turn of the event loop, however much changed in it. `window` is the dialogs' parent.

    `hovered` gives the active map's unit under the pointer or None, and `commanded` runs the command of that name.
    """

    changed = Signal()
    failed = Signal(str, object)
    noticed = Signal(str)
    hovered = Signal(object)
    commanded = Signal(str)

    def __init__(self, window: QWidget, theme: Theme) -> None:
        super().__init__(window)
        self.window, self.workspace, self.jobs = window, Workspace(), Jobs(self)
        self.workspace.theme, self.is_closed = theme, False
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self.changed)
        self.workspace.listeners.append(self._soon.start)

    @property
    def theme(self) -> Theme:
        return self.workspace.theme

    @property
    def is_idle(self) -> bool:
        return not (self.jobs.running or self._soon.isActive())

    def set_theme(self, theme: Theme) -> None:
        self.workspace.theme = theme
        self.workspace.touch()

    def run(
        self,
        title: str,
        work: Callable[[Job], Any],
        done: Callable[[Any], Any],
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

    def ask(self, compute: Callable[[Request], T], then: Callable[[T], Any]) -> None:
        """For a command: `compute` in the background, and `then` unless another map or table is on show by then."""
        request = self.workspace.request().settled

        def done(answer: T) -> None:
            if self.workspace.state.subject == request.state.subject:
                then(answer)

        self.run("Computing", lambda _: compute(request), done, quiet=True)

    def attempt(self, action: Callable[[], Any]) -> None:
        """Do `action`, and show the user an InputError that it raises."""
        try:
            action()
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError, offer: Offer | None = None) -> None:
        self.failed.emit(str(error), offer)

    def abandon_work(self) -> None:
        """Drop the user's running jobs, because what they work on is being closed. Saving goes on."""
        for job in self.jobs.running:
            if not (job.quiet or job.essential):
                job.abandon()

    def close(self) -> None:
        self.is_closed = True
        self.workspace.listeners.clear()
        self._soon.stop()
        self.jobs.close()


class Responder(Generic[T]):
    """Keeps one answer up with the workspace, one job at a time. `deliver` gets the request and its answer or error.

    An answer is dropped if the user has changed something since its request. One that is merely a frame of training
    or a few followed rows behind is delivered before the next is asked for, so that the picture never starves.
    """

    def __init__(
        self, session: Session, compute: Callable[[Request], T], deliver: Callable[[Request, T | InputError], None]
    ) -> None:
        self._session, self._compute, self._deliver = session, compute, deliver
        self._asked: Request | None = None
        self._job: Job | None = None

    def update(self) -> None:
        workspace, asked = self._session.workspace, self._asked
        if self._session.is_closed or (asked and asked.version == workspace.version):
            return
        if self._job and asked:
            if asked.revision == workspace.revision or asked.state.subject == workspace.state.subject:
                return
            self._job.abandon()
        self._asked = request = workspace.request()
        self._job = self._session.run(
            "Computing",
            lambda _: self._compute(request),
            self._answer,
            refused=self._answer,
            ended=self._end,
            quiet=True,
        )

    def let_go(self) -> None:
        """Drop the request and its answer if they are about closed work, which they would keep in memory."""
        if self._asked and not self._job and self._session.workspace.has_left(self._asked.state):
            asked, self._asked = self._asked, None
            self._deliver(asked, InputError(""))

    def _end(self) -> None:
        self._job = None

    def _answer(self, answer: T | InputError) -> None:
        assert self._asked
        if self._asked.revision == self._session.workspace.revision:
            self._deliver(self._asked, answer)
        self.update()
