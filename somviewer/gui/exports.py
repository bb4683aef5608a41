"""Results out of the window: figures, tables, maps for other tools, and the report."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication

from somviewer.core.analysis.results import row_table, unit_table
from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.wording import counted
from somviewer.formats.files import PROJECT_SUFFIX, require_output, suffix_of
from somviewer.formats.registry import formats, losses, write_map, write_scaled
from somviewer.gui.dialogs.asking import ask, ask_to_save
from somviewer.gui.dialogs.exporting import FigureChoice, TableChoice, ask_figure, ask_table
from somviewer.gui.figures import FIGURE_FORMATS, Figure, frozen, make_figure, usual_size
from somviewer.gui.panels.tabs import Tabs
from somviewer.gui.recent import remember_file
from somviewer.gui.report import prepare_report
from somviewer.gui.saving import project_name
from somviewer.gui.theme import load_theme
from somviewer.gui.views.view import NO_DATA, NO_MAP
from somviewer.workspace import findings
from somviewer.workspace.monitoring import with_limit
from somviewer.workspace.workspace import Workspace

_TABLE_FORMATS = (("CSV", [".csv"]), ("Excel workbook", [".xlsx"]), ("Tab-separated text", [".tsv"]))
_MOST_COPIED_CELLS = 20_000_000


class Exports(QObject):
    def __init__(self, views: Tabs, lower: Tabs) -> None:
        super().__init__(views)
        self._window, self._views, self._lower = views, views, lower
        self._session, self._workspace = views.session, views.workspace

    def figure(self, view: str = "") -> None:
        def save(choice: FigureChoice) -> None:
            kinds = sorted(FIGURE_FORMATS, key=lambda kind: choice.suffix not in kind[1])
            self._ask_path("figure", kinds, choice.view, lambda path: self.write_figure(choice, path))

        size_of = partial(usual_size, self._workspace)
        ask_figure(self._window, view or self._views.current.name, size_of, save, self.copy_figure)

    def write_figure(self, choice: FigureChoice, path: Path) -> None:
        make = self._figure_maker(choice)

        def write() -> None:
            figure = make()
            self._write(path, lambda: figure.write(path, choice.dpi))

        self._session.attempt(write)

    def copy_figure(self, choice: FigureChoice | None = None) -> None:
        choice = choice or FigureChoice(name := self._views.current.name, usual_size(self._workspace, name))

        def done(image: Any) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._session.noticed.emit("The figure is on the clipboard.")

        make = self._figure_maker(choice)

        def draw() -> None:
            figure = make()
            self._session.run("Drawing", lambda _: figure.image(choice.dpi), done)

        self._session.attempt(draw)

    def table(self) -> None:
        def save(choice: TableChoice) -> None:
            what = "units" if choice.of_units else "rows"
            self._ask_path("table", _TABLE_FORMATS, what, lambda path: self.write_table(choice, path))

        selection, has_rows = self._workspace.selection(), self._workspace.evaluation() is not None
        units = 0 if selection.units is None else int(selection.units.sum())
        selected = counted(selection.count, "row") if selection.count else counted(units, "unit") if units else ""
        ask_table(self._window, has_rows, selected, save, self.copy_table)

    def write_table(self, choice: TableChoice, path: Path) -> None:
        def write(columns: list[Column]) -> None:
            from somviewer.formats.tables.table_writing import write_table

            write_table(columns, path)

        workspace = frozen(self._workspace)

        def start() -> None:
            build = _table_builder(workspace, choice)
            self._write(path, lambda: write(build()))

        self._session.attempt(start)

    def copy_table(self, choice: TableChoice) -> None:
        def text(columns: list[Column]) -> tuple[str, int]:
            from somviewer.formats.tables.table_writing import table_text

            if len(columns) * len(columns[0].cells) > _MOST_COPIED_CELLS:
                raise InputError("That is too much for the clipboard. Select fewer rows, or export them to a file.")
            return table_text(columns), len(columns[0].cells)

        def done(result: tuple[str, int]) -> None:
            QGuiApplication.clipboard().setText(result[0])
            self._session.noticed.emit(f"Copied {counted(result[1], 'unit' if choice.of_units else 'row')}.")

        workspace = frozen(self._workspace)

        def start() -> None:
            build = _table_builder(workspace, choice)
            self._session.run("Copying", lambda _: text(build()), done)

        self._session.attempt(start)

    def copy_selection(self) -> None:
        self.copy_table(TableChoice(of_units=not self._workspace.selection().count, selection_only=True))

    def map(self) -> None:
        kinds = [(each.description, each.suffixes) for each in formats("map", writing=True)]
        name = self._workspace.entry.name if self._workspace.entry else ""
        self._ask_path("map", kinds, name, self.write_map)

    def write_map(self, path: Path) -> None:
        self._session.attempt(partial(self._write_map, frozen(self._workspace), path))

    def _write_map(self, workspace: Workspace, path: Path) -> None:
        """Where the format would change the measures, say what it loses before anything is written."""
        if not (entry := workspace.entry):
            raise InputError(NO_MAP)
        som, evaluation = entry.map.replace(name=entry.name), workspace.evaluation()
        data = evaluation.data if evaluation else None
        # Only a .wts file needs the rows, for its list of BMUs. Others would take the data along unasked.
        rows = data if path.suffix.lower() == ".wts" else None

        limit_from = workspace.state.datasets if suffix_of(path) == PROJECT_SUFFIX else ()

        def write_plain() -> None:
            self._write(
                path, lambda: write_map(with_limit(replace(entry, map=som), limit_from), path, lossy=True, data=rows)
            )

        if not (lost := losses(som, path)):
            write_plain()
            return
        question = f"It cannot keep {'; '.join(lost)}. In the data's own units, the map would measure differently."
        answers = {"Write in the data's units": write_plain}
        if data and not losses(som, path, scaled=True):
            question += "\n\nWriting the scaled map with the scaled data beside it keeps every number."
            answers = {
                "Write scaled map and data": lambda: self._write(path, lambda: write_scaled(som, data, path)),
                **answers,
            }
        ask(self._window, f"{path.name} cannot hold the whole map", question, answers)

    def report(self) -> None:
        self._ask_path("report", [("Web page", [".html"])], "report", self.write_report)

    def write_report(self, path: Path) -> None:
        workspace = frozen(self._workspace)

        def start() -> None:
            write = prepare_report(workspace)
            self._write(path, lambda: write(path))

        self._session.noticed.emit("Preparing the report…")
        self._session.attempt(start)

    def _figure_maker(self, choice: FigureChoice) -> Callable[[], Figure]:
        """The figure is of the work as it is now, even if it has to wait. It is zoomed as on screen, if it is there."""
        view = (self._views.made | self._lower.made).get(choice.view)
        like = view if view and view.isVisible() and view.is_current else None
        return partial(make_figure, frozen(self._workspace), choice.view, choice.size, load_theme(choice.theme), like)

    def _ask_path(self, what: str, kinds: Any, name: str, done: Callable[[Path], None]) -> None:
        ask_to_save(self._window, f"Export the {what}", kinds, f"{project_name(self._workspace)} {name}", done)

    def _write(self, path: Path, write: Callable[[], list[Path] | None]) -> None:
        def done(written: list[Path] | None) -> None:
            if suffix_of(path) == PROJECT_SUFFIX:
                remember_file(path)
            self._session.noticed.emit(f"Wrote {' and '.join(map(str, written or [path]))}")

        inputs = [data.path for data in self._workspace.state.datasets]

        def work(_: object) -> list[Path] | None:
            require_output(path, *inputs)
            return write()

        self._session.run(f"Writing {path.name}", work, done, essential=True)


def _table_builder(workspace: Workspace, choice: TableChoice) -> Callable[[], list[Column]]:
    """Gathers what the table needs now, and returns the slow part."""
    if not (entry := workspace.entry):
        raise InputError(NO_MAP)
    evaluation, selection, groups = workspace.evaluation(), workspace.selection(), findings.groups(workspace, entry)
    if choice.selection_only and selection.is_empty:
        raise InputError("Nothing is selected. Click a unit or a row first.")
    rows, units = (selection.rows, selection.units) if choice.selection_only else (None, None)
    if choice.of_units:
        if units is None and rows is not None and evaluation:
            units = np.flatnonzero(workspace.derived.get(findings.selected_hits, evaluation, selection))
        return lambda: unit_table(entry.map, evaluation, units, groups=groups)
    if not evaluation:
        raise InputError(NO_DATA)
    return lambda: row_table(evaluation, rows, groups=groups, fill_missing=choice.fill_missing)
