"""Saving the project, and asking before unsaved work is closed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject

from somviewer.core.errors import InputError
from somviewer.formats.atomic import locked, stamp_of
from somviewer.formats.files import PROJECT_SUFFIX, stem_of
from somviewer.formats.writing import write_project
from somviewer.gui.base.session import Session
from somviewer.gui.files.recent import remember_file
from somviewer.gui.widgets.asking import ask, ask_to_save
from somviewer.workspace.state import State
from somviewer.workspace.storage import to_project
from somviewer.workspace.workspace import Workspace

Then = Callable[[], Any]


def project_name(workspace: Workspace) -> str:
    """What the open work is called, without a suffix."""
    if workspace.path:
        return stem_of(workspace.path)
    return entry.name if (entry := workspace.data or workspace.map) else ""


class FileChanged(InputError):
    """Something else has written to the project's file since this window read or wrote it."""


class Saving(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._window, self._session, self._workspace = session.window, session, session.workspace
        self._stamps: dict[Path, object] = {}
        self._after_writing: Then | None = None
        session.jobs.changed.connect(self._follow_writing)
        session.failed.connect(self._give_up_waiting)

    def save(self, then: Then | None = None) -> None:
        if path := self._workspace.path:
            self.save_to(path, then, if_unchanged=True)
        else:
            self.save_as(then)

    def note_file(self, path: Path, stamp: object) -> None:
        """The workspace knows the file as it was at this `stamp_of` it."""
        self._stamps[path.resolve()] = stamp

    def save_as(self, then: Then | None = None) -> None:
        filters, name = [("somviewer project", [PROJECT_SUFFIX])], project_name(self._workspace)
        ask_to_save(self._window, "Save the project", filters, name, lambda path: self.save_to(path, then))

    def save_to(self, path: Path, then: Then | None = None, *, if_unchanged: bool = False) -> None:
        """Saves run one at a time, so that an older state never lands on top of a newer one.

        With `if_unchanged`, the user is asked before it replaces what something else has written.
        """
        workspace = self._workspace
        state, options, opened = workspace.state, dict(workspace.options), workspace.options

        def done(_: None) -> None:
            remember_file(path)
            # Other work may have been opened meanwhile, and it must not take over this file.
            if workspace.options is opened:
                workspace.saved, workspace.path = state.content, path
                workspace.touch()
            self._session.noticed.emit(f"Saved {path}")
            if then:
                then()

        earlier = [job for job in self._session.jobs.running if job.essential]

        def write(_: object) -> None:
            for job in earlier:
                job.wait()
            with locked(path):
                if if_unchanged and stamp_of(path) not in (self._stamps.get(path.resolve()), None):
                    raise FileChanged(
                        "Something else has written to it since it was opened here. Replacing it would lose that."
                    )
                write_project(to_project(state, options), path)
                self.note_file(path, stamp_of(path))

        def refused(error: InputError) -> None:
            if isinstance(error, FileChanged):
                self._give_up_waiting()
                answers = {"Save as…": lambda: self.save_as(then), "Replace it": lambda: self.save_to(path, then)}
                ask(self._window, f"{path.name} has changed", str(error), answers)
            else:
                self._session.refuse(error)

        self._session.run(f"Saving {path.name}", write, done, refused=refused, essential=True)

    def after_writing(self, then: Then) -> None:
        """Do something once the saves and exports that are going have ended, unless one of them fails."""
        self._after_writing = then
        self._follow_writing()

    def _follow_writing(self) -> None:
        if (then := self._after_writing) and not self._session.jobs.is_writing:
            self._after_writing = None
            then()

    def _give_up_waiting(self) -> None:
        self._after_writing = None

    def after_saving(self, then: Then) -> None:
        """Do something that closes the open work, once the user has saved it or let it go."""
        if self._workspace.is_modified:
            title = f"Save the changes to {project_name(self._workspace)}?"
            answers = {"Save": lambda: self.save(lambda: self.after_saving(then)), "Don't save": then}
            ask(self._window, title, "Maps, roles and names that are not saved will be lost.", answers)
        elif self._session.jobs.is_making_maps:
            ask(self._window, "Training is still going", "Its map will be lost.", {"End it": then})
        else:
            then()

    def close_all(self, then: Then = lambda: None) -> None:
        def close() -> None:
            self._session.abandon_work()
            self._workspace.reset(State(), {}, None)
            then()

        self.after_saving(close)
