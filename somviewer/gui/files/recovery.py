"""A copy of unsaved work that outlives a crash.

Each window keeps its copy under a lock file. A copy whose lock has no living owner was left by a crash.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.errors import InputError
from somviewer.formats.files import PROJECT_SUFFIX
from somviewer.formats.project.contents import Project
from somviewer.formats.reading import read_project
from somviewer.formats.writing import write_project
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session
from somviewer.gui.files.saving import Saving
from somviewer.gui.widgets.banner import Banner
from somviewer.workspace.state import State
from somviewer.workspace.storage import from_project, to_project

_DELAY_MILLISECONDS = 2000


class Recovery(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._workspace = session, session.workspace
        location = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        self.folder = Path(location, "recovery")
        self.path = self.folder / f"{secrets.token_hex(8)}{PROJECT_SUFFIX}"
        self._lock = _lock_of(self.path)
        self._copied: int | None = None
        self._job: Job | None = None
        self.timer = QTimer(self, singleShot=True, interval=_DELAY_MILLISECONDS)
        self.timer.timeout.connect(self._keep_up)
        session.changed.connect(self._notice)

    def orphans(self) -> list[Path]:
        """The copies that crashes have left, newest first."""
        copies = [path for path in self.folder.glob(f"[!.]*{PROJECT_SUFFIX}") if _lock_of(path).tryLock(0)]
        return sorted(copies, key=lambda path: path.stat().st_mtime, reverse=True)

    def offer(self, banner: Banner, saving: Saving) -> None:
        """Offer the newest copy that a crash has left, and once it is dealt with, the next."""
        if not (orphans := self.orphans()):
            return
        again = partial(self.offer, banner, saving)

        def discard() -> None:
            orphans[0].unlink(missing_ok=True)
            again()

        when = time.strftime("%d %B at %H:%M", time.localtime(orphans[0].stat().st_mtime))
        recover = partial(saving.after_saving, partial(self.restore, orphans[0], again))
        message = f"somviewer ended unexpectedly, with work of {when} that was not saved."
        banner.say(message, ("Recover it", recover), ("Discard it", discard))

    def restore(self, orphan: Path, then: Callable[[], None]) -> None:
        """Open a copy as unsaved work. It becomes this window's own copy."""

        def done(project: Project) -> None:
            state, options = from_project(project)
            self._session.abandon_work()
            self._workspace.reset(state, options, None)
            # A copy of the earlier work may still be on its way to the file, so a fresh one follows.
            self._workspace.saved, self._copied = State().content, None
            self._lock.tryLock(0)
            orphan.replace(self.path)
            then()

        self._session.run("Recovering", lambda _: read_project(orphan, lazy=False), done)

    def close(self) -> None:
        """Call when the jobs have ended."""
        self.timer.stop()
        self.path.unlink(missing_ok=True)
        self._lock.unlock()

    def _wanted(self) -> int | None:
        """The edition of the work that the copy should hold, or None for no copy."""
        return self._workspace.edition if self._workspace.is_modified else None

    def _notice(self) -> None:
        if self._wanted() != self._copied and not self.timer.isActive():
            self.timer.start()

    def _keep_up(self) -> None:
        if self._job:
            self.timer.start()
            return
        self._copied = self._wanted()
        if self._copied is None:
            self.path.unlink(missing_ok=True)
            return
        state, options = self._workspace.state, dict(self._workspace.options)
        if any(isinstance(data.dataset.values, LazyMatrix) for data in state.datasets):
            # Data larger than memory is safe in its own file, and too large to copy at every change.
            kept = tuple(data for data in state.datasets if not isinstance(data.dataset.values, LazyMatrix))
            state = replace(state, datasets=kept, active_data=0 if kept else None, selection=None)

        def write(_: Job) -> None:
            try:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"Cannot make {self.folder}: {error.strerror}.") from error
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            write_project(to_project(state, options), self.path)

        def ended() -> None:
            self._job = None

        def refused(error: InputError) -> None:
            self._session.noticed.emit(f"No copy for crash recovery could be kept, so save your work. {error}")

        self._job = self._session.run("Keeping a copy", write, lambda _: None, refused=refused, ended=ended, quiet=True)


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock
