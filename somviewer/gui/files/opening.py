"""Opening files and pasted cells, with the questions that this may need."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.wording import counted
from somviewer.formats.atomic import stamp_of
from somviewer.formats.files import PROJECT_SUFFIX, is_netcdf, suffix_of
from somviewer.formats.project.contents import Project
from somviewer.formats.reading import read_data, read_file
from somviewer.formats.registry import FORMATS, formats, is_raster
from somviewer.gui.base.session import Session
from somviewer.gui.fields.netcdf_dialog import NetcdfDialog
from somviewer.gui.files.choices import ask_choices
from somviewer.gui.files.importing import ImportDialog
from somviewer.gui.files.raster_dialogs import ask_to_add_layers, may_be_a_band, may_be_layers
from somviewer.gui.files.recent import remember_file
from somviewer.gui.files.saving import Saving
from somviewer.gui.files.table_questions import ask_about_classes, ask_about_tables
from somviewer.gui.widgets.asking import Dialog, ask, ask_for_folder, ask_to_open
from somviewer.workspace import edits
from somviewer.workspace.map.checkup import as_its_tool_counts
from somviewer.workspace.map.field_display import set_anomalies
from somviewer.workspace.storage import from_project
from somviewer.workspace.table_sources import replace_with_reread, takes_options, with_formulas_of
from somviewer.workspace.view_options import Pages, TrainingForm

Then = Callable[[], Any]


class Opening(QObject):
    """Files add to what is open. Only a project with data in it replaces that, after asking about unsaved work."""

    def __init__(self, session: Session, saving: Saving) -> None:
        super().__init__(session)
        self._window, self._session, self._saving, self._workspace = session.window, session, saving, session.workspace

    def browse(self, *, with_options: bool = False) -> None:
        """With `with_options`, show the import options even where they are not needed."""
        filters = [
            ("Data, maps and projects", list(FORMATS)),
            *((each.description, each.suffixes) for each in formats()),
        ]
        ask_to_open(
            self._window,
            "Open",
            [*filters, ("All files", [""])],
            lambda paths: self.open(paths, with_options=with_options),
        )

    def browse_folder(self) -> None:
        ask_for_folder(self._window, "Open a folder of pictures", lambda path: self.open([path]))

    def open(self, paths: Sequence[Path], then: Then | None = None, *, with_options: bool = False) -> None:
        """Open the files one after another, and call `then` if the last of them opened.

        Without `then`, the window goes on to ask what only the user can know about the new tables.
        """
        # A project would sweep away the files opened before it.
        waiting = sorted(paths, key=lambda each: suffix_of(each) != PROJECT_SUFFIX)
        # Rasters open as one, in the place of the first, and so do NetCDF files.
        rasters, fields = ([*dict.fromkeys(filter(is_kind, waiting))] for is_kind in (is_raster, is_netcdf))
        waiting = [each for each in waiting if each not in (*rasters[1:], *fields[1:])]
        own, before = {each for each in waiting if suffix_of(each) != PROJECT_SUFFIX}, self._workspace.state.datasets

        def open_next() -> None:
            if waiting[0] in rasters:
                self._read_rasters(rasters, go_on)
            elif waiting[0] in fields:
                self._ask_fields(fields, go_on)
            elif with_options and _is_table(waiting[0]):
                self._ask_import(waiting[0], {}, go_on)
            else:
                self._read(waiting[0], {}, go_on)

        def go_on(opened: bool) -> None:
            path = waiting.pop(0)
            if opened:
                remember_file(*(rasters if path in rasters else fields if path in fields else [path]))
            if waiting:
                open_next()
            elif opened and then:
                then()
            elif opened and path in own:
                new = [entry for entry in self._workspace.state.datasets if entry.path in own and entry not in before]
                ask_about_tables(self._session, new)

        if waiting:
            open_next()

    def can_read_again(self) -> bool:
        data = self._workspace.data
        return bool(data and data.path and (takes_options(data.path) or is_netcdf(data.path)))

    def read_again(self) -> None:
        """Read the active table's file with other options, as one step of undo."""
        if not (entry := self._workspace.data) or not (path := entry.path):
            return

        def read(options: dict[str, Any]) -> None:
            self._session.run(
                f"Reading {path.name}",
                lambda _: with_formulas_of(entry, _load(path, options).datasets[0]),
                lambda data: replace_with_reread(self._workspace, entry, data, options),
            )

        def read_fields(options: dict[str, Any], anomalies: str | None) -> None:
            set_anomalies(self._workspace, anomalies)
            read(options)

        if is_netcdf(path):
            NetcdfDialog(self._session, entry.files, entry.read_options, self._anomalies(), read_fields).open()
        else:
            ImportDialog(self._window, self._session, path, dict(entry.read_options), read).open()

    def paste(self) -> None:
        clipboard = QGuiApplication.clipboard().mimeData()
        if clipboard and (paths := [Path(url.toLocalFile()) for url in clipboard.urls() if url.isLocalFile()]):
            self.open(paths)
        elif clipboard and clipboard.text().strip():
            self._read(clipboard.text(), {}, lambda opened: ask_about_classes(self._session) if opened else None)
        else:
            raise InputError("The clipboard holds no cells. Copy a range in a spreadsheet, then paste again.")

    def _read(self, source: Path | str, options: dict[str, Any], go_on: Callable[[bool], None]) -> None:
        """`source` is a file, or pasted text."""
        name = source.name if isinstance(source, Path) else "pasted cells"
        stamp = isinstance(source, Path) and stamp_of(source)

        def refused(error: InputError) -> None:
            if isinstance(error, ChoiceNeeded) and _is_table(source):
                self._ask_import(source, options, go_on, str(error))
            elif isinstance(error, ChoiceNeeded):
                self._follow(ask_choices(self._window, name, error.choices, {}, read_again), go_on)
            else:
                retry = ("Import options…", lambda: self._ask_import(source, options, lambda _: None, str(error)))
                self._session.refuse(error, retry if _is_table(source) else None)
                go_on(False)

        def read_again(answers: dict[str, Any]) -> None:
            self._read(source, options | answers, go_on)

        def done(project: Project) -> None:
            unrecorded = FORMATS[suffix_of(source)].unrecorded if isinstance(source, Path) and project.maps else {}
            entry, take = self._workspace.data, partial(self._take, project, source, options, stamp, go_on)
            if unrecorded and not options.keys() & unrecorded.keys():
                self._follow(
                    ask_choices(self._window, name, unrecorded, vars(project.maps[0].graph), read_again), go_on
                )
            elif isinstance(source, Path) and entry and may_be_a_band(entry, project.datasets, source):
                self._follow(ask_to_add_layers(self._session, entry, [source], lambda: go_on(False), take), go_on)
            else:
                take()

        self._session.run(f"Opening {name}", lambda _: _load(source, options), done, refused=refused)

    def _ask_fields(self, paths: Sequence[Path], go_on: Callable[[bool], None]) -> None:
        def read(options: dict[str, Any], anomalies: str | None) -> None:
            def end(opened: bool) -> None:
                if opened:
                    set_anomalies(self._workspace, anomalies)
                go_on(opened)

            self._read(paths[0], options, end)

        self._follow(dialog := NetcdfDialog(self._session, paths, {}, self._anomalies(), read), go_on)
        dialog.open()

    def _anomalies(self) -> str | None:
        return self._workspace.get(TrainingForm).values.get("anomalies")

    def _read_rasters(self, paths: Sequence[Path], go_on: Callable[[bool], None]) -> None:
        """The files become the layers of one table, or of the one on show if the user says so."""

        def one_by_one(rest: Sequence[Path] = paths) -> None:
            if rest:
                self._read_rasters(rest[:1], lambda _: one_by_one(rest[1:]))

        def refused(error: InputError) -> None:
            self._session.refuse(error, ("Open them one by one", one_by_one) if len(paths) > 1 else None)
            go_on(False)

        def done(data: Dataset) -> None:
            source = tuple(paths) if len(paths) > 1 else paths[0]
            take = partial(self._take, Project(datasets=(data,)), source, {}, None, go_on)
            if (entry := self._workspace.data) and may_be_layers(entry, data):
                self._follow(ask_to_add_layers(self._session, entry, paths, lambda: go_on(False), take), go_on)
            else:
                take()

        title = f"Opening {paths[0].name if len(paths) == 1 else counted(len(paths), 'layer')}"
        self._session.run(title, lambda _: read_data(paths), done, refused=refused)

    def _take(
        self,
        project: Project,
        source: Path | str | tuple[Path, ...],
        options: dict[str, Any],
        stamp: object,
        go_on: Callable[[bool], None],
    ) -> None:
        path = source if isinstance(source, Path) else None
        parts = source if isinstance(source, tuple) else ()
        state, view = from_project(project, path)
        is_project = path and suffix_of(path) == PROJECT_SUFFIX

        def replace() -> None:
            self._session.abandon_work()
            self._workspace.reset(state, view, path)
            self._saving.note_file(path or Path(), stamp)
            go_on(True)

        def add() -> None:
            maps = project.maps if is_project else map(as_its_tool_counts, project.maps)
            if project.datasets and (before := self._workspace.data) and before.path and is_netcdf(before.path):
                # Those were chosen along with that file.
                set_anomalies(self._workspace, None)
            edits.add(self._workspace, project.datasets, maps, path=path, parts=parts, read_options=options)
            if not self._workspace.map:
                self._workspace.set(Pages, **vars(Pages(task="data")))
            elif self._workspace.get(Pages).task == "data":
                self._workspace.set(Pages, task="map")
            go_on(True)

        if is_project and project.datasets and (project.maps or project.view):
            self._saving.after_saving(replace)
        elif is_project and project.view and self._workspace.is_empty:
            replace()
        elif project.datasets and not project.maps and edits.is_unrelated(self._workspace.state, project.datasets[0]):
            answers = {"Start a new project": lambda: self._saving.close_all(add), "Add it to this one": add}
            question = "It has none of the columns of the open maps, so it may belong in a project of its own."
            self._follow(
                ask(self._window, f"Open {project.datasets[0].name} as a new project?", question, answers), go_on
            )
        else:
            add()

    def _ask_import(
        self, source: Path | str, options: dict[str, Any], go_on: Callable[[bool], None], problem: str = ""
    ) -> None:
        dialog = ImportDialog(
            self._window, self._session, source, options, lambda chosen: self._read(source, chosen, go_on), problem
        )
        self._follow(dialog, go_on)
        dialog.open()

    def _follow(self, dialog: Dialog, go_on: Callable[[bool], None]) -> None:
        dialog.rejected.connect(lambda: go_on(False))


def _is_table(source: Path | str) -> bool:
    return isinstance(source, str) or (source.is_file() and takes_options(source))


def _load(source: Path | str, options: dict[str, Any]) -> Project:
    if isinstance(source, Path):
        return read_file(source, **options)
    from somviewer.formats.tables.text import read_pasted

    return Project(datasets=(read_pasted(source, **options),))
