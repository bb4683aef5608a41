"""Asks a followed file for new rows, a few times a second."""

from PySide6.QtCore import QObject, QTimer

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session
from somviewer.workspace.monitor.following import Feed, Following, followed, grow_data

_MILLISECONDS = 250


class FilePoller(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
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
        feed, request = self._feed, workspace.request()

        def take(grown: Dataset | None) -> None:
            if grown:
                grow_data(workspace, data.dataset, grown)

        self._job = self._session.run(
            "Following", lambda _: feed.poll(data, request), take, refused=self._give_up, ended=self._rest, quiet=True
        )

    def _rest(self) -> None:
        """Large data gets a longer pause, in which the views catch up before their data changes again."""
        seconds, self._job = self._job.seconds if self._job else 0, None
        self.timer.start(max(_MILLISECONDS, round(500 * min(seconds, 2))))

    def _give_up(self, error: InputError) -> None:
        self._workspace.set(Following, data="")
        self._session.refuse(InputError(f"The file is no longer followed. {error}"))
