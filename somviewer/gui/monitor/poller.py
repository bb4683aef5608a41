"""Asks a followed file for new rows, a few times a second."""

from time import monotonic

from PySide6.QtCore import QObject, QTimer, Signal

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.monitoring.heartbeat import Heartbeat
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session
from somviewer.workspace.monitor.following import Feed, Following, Latest, followed, grow_data, grown, latest
from somviewer.workspace.monitor.watch import MonitorOptions

_MILLISECONDS = 150


class FilePoller(QObject):
    """One job reads and judges new rows, and another adds them to the table, so that a long table delays no verdict.

    `newest` has those verdicts, and `trouble` says why no rows are coming. `polled` tells of a change in either.
    """

    polled = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._workspace = session, session.workspace
        self._feed: Feed | None = None
        self._heartbeat: Heartbeat | None = None
        self._reading: Job | None = None
        self._adding: Job | None = None
        self._batches: list[Dataset] = []
        self._rested_at = 0.0
        self._newest: Latest | None = None
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._poll)
        session.changed.connect(self._notice)

    @classmethod
    def of(cls, session: Session) -> "FilePoller":
        """The session's one poller."""
        return session.findChild(cls) or cls(session)

    @property
    def newest(self) -> Latest | None:
        return self._newest if followed(self._workspace) is self._workspace.data else None

    @property
    def trouble(self) -> str:
        return self._heartbeat.reason if self._heartbeat and followed(self._workspace) is self._workspace.data else ""

    def _notice(self) -> None:
        if not followed(self._workspace):
            self.timer.stop()
            self._begin(None)
            self._workspace.set(Following, data="")
        elif not (self._reading or self.timer.isActive()):
            self.timer.start(0)

    def _begin(self, feed: Feed | None) -> None:
        self._feed, self._heartbeat, self._newest, self._batches = feed, None, None, []

    def _poll(self) -> None:
        data = followed(self._workspace)
        if not data or self._session.is_closed:
            return
        if not self._feed or self._feed.dataset is not data.dataset:
            self._begin(Feed(data))
        feed, waiting, request = self._feed, list(self._batches), self._workspace.request()
        assert feed

        def read(_: Job) -> tuple[Dataset | None, Latest | None]:
            rows = feed.read()
            return rows, latest(request, data, [*waiting, rows]) if rows and not feed.replaced else None

        def take(answer: tuple[Dataset | None, Latest | None]) -> None:
            if feed is self._feed:
                self._batches += [answer[0]] if answer[0] else []
                self._newest = answer[1] or self._newest
                self._beat(answer[0] is not None, feed.follower.problem)
                self._add()

        def rest() -> None:
            self._reading = None
            self.timer.start(_MILLISECONDS)

        self._reading = self._session.run("Following", read, take, refused=self._give_up, ended=rest, quiet=True)

    def _beat(self, has_rows: bool, problem: str | None) -> None:
        is_first, now = self._heartbeat is None, monotonic()
        self._heartbeat = heartbeat = self._heartbeat or Heartbeat(now)
        heartbeat.patience, before = self._workspace.get(MonitorOptions).patience or None, heartbeat.trouble
        heartbeat.beat(now, has_rows or is_first, problem)
        if heartbeat.trouble and heartbeat.trouble != before:
            self._session.noticed.emit(f"No data. {heartbeat.reason}")
        if has_rows or heartbeat.trouble or before:
            self.polled.emit()

    def _add(self) -> None:
        feed, data, batches = self._feed, followed(self._workspace), list(self._batches)
        if self._adding or not (feed and data and batches) or monotonic() < self._rested_at:
            return
        request, replaced = self._workspace.request(), feed.replaced

        def take(table: Dataset) -> None:
            if feed is self._feed and feed.dataset is data.dataset:
                feed.dataset, feed.replaced, self._batches = table, 0, self._batches[len(batches) :]
                grow_data(self._workspace, data.dataset, table)

        def rest() -> None:
            """The views catch up before their data changes again."""
            self._rested_at, self._adding = monotonic() + (self._adding.seconds if self._adding else 0), None

        self._adding = self._session.run(
            "Following", lambda _: grown(request, data, batches, replaced), take, refused=self._give_up, ended=rest,
            quiet=True,
        )  # fmt: skip

    def _give_up(self, error: InputError) -> None:
        self._workspace.set(Following, data="")
        self._session.refuse(InputError(f"The file is no longer followed. {error}"))
