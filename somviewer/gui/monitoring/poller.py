"""Asks a followed file for new rows, a few times a second."""

from contextlib import suppress

from PySide6.QtCore import QObject, QTimer

from somviewer.core.errors import InputError
from somviewer.gui.jobs import Job
from somviewer.gui.session import Session
from somviewer.workspace.derived import Pending
from somviewer.workspace.following import Feed, Following, Growth, followed

_MILLISECONDS = 250


class FilePoller(QObject):
    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session, self._workspace = session, session.workspace
        self._feed: Feed | None = None
        self._job: Job | None = None
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._poll)
        session.changed.connect(self._notice)

    def _notice(self) -> None:
        if not followed(self._workspace):
            self.timer.stop()
            self._feed = None
            self._workspace.set(Following, data="")
        elif not (self._job or self.timer.isActive()):
            self.timer.start(0)

    def _poll(self) -> None:
        workspace, data = self._workspace, followed(self._workspace)
        if not data or self._session.is_closed:
            return
        if not self._feed or self._feed.dataset is not data.dataset:
            self._feed = Feed(data)
        feed, entry = self._feed, workspace.entry
        with suppress(Pending):
            before = workspace.evaluation() if data is workspace.data else None
            self._job = self._session.run(
                "Following",
                lambda _: feed.poll(data, entry, before),
                self._take,
                refused=self._give_up,
                ended=self._rest,
                quiet=True,
            )
            return
        self.timer.start(_MILLISECONDS)

    def _rest(self) -> None:
        """Large data gets a longer pause, in which the views catch up before their data changes again."""
        seconds, self._job = self._job.seconds if self._job else 0, None
        self.timer.start(max(_MILLISECONDS, round(500 * min(seconds, 2))))

    def _take(self, growth: Growth | None) -> None:
        if growth:
            growth.apply(self._workspace)

    def _give_up(self, error: InputError) -> None:
        self._workspace.set(Following, data="")
        self._session.refuse(InputError(f"The file is no longer followed. {error}"))
