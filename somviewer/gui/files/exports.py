"""Results out of the window: figures, tables, maps for other tools, and the report.

Each export takes a request when it is asked for, so it writes the work as it was at that moment.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtGui import QGuiApplication

from somviewer.core.analysis.results import row_table, unit_table
from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.wording import counted
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of
from somviewer.formats.registry import FORMATS, formats
from somviewer.formats.writing import left_behind, losses, write_map, write_scaled
from somviewer.gui.base.session import Session
from somviewer.gui.files.figure_dialog import FigureDialog
from somviewer.gui.files.figures import FIGURE_FORMATS, FigureChoice, make_figure
from somviewer.gui.files.html_report import write_report
from somviewer.gui.files.raster_dialogs import ask_raster
from somviewer.gui.files.recent import remember_file
from somviewer.gui.files.saving import project_name
from somviewer.gui.files.table_dialog import TableChoice, ask_table
from somviewer.gui.widgets.asking import ask, ask_to_save
from somviewer.workspace.map import findings
from somviewer.workspace.map.field_display import chosen_composites, time_table
from somviewer.workspace.request import Request
from somviewer.workspace.table_sources import require_export

_TABLE_FORMATS = (("CSV", [".csv"]), ("Excel workbook", [".xlsx"]), ("Tab-separated text", [".tsv"]))
_MOST_COPIED_CELLS = 20_000_000


class Exports:
    def __init__(self, session: Session) -> None:
        self._window, self._session, self._workspace = session.window, session, session.workspace

    def figure(self, start: FigureChoice) -> None:
        def save(choice: FigureChoice) -> None:
            kinds = sorted(FIGURE_FORMATS, key=lambda kind: choice.suffix not in kind[1])
            self._ask_path("figure", kinds, choice.view, lambda path: self.write_figure(choice, path))

        FigureDialog(self._session, start, save, self.copy_figure).open()

    def write_figure(self, choice: FigureChoice, path: Path) -> None:
        self.write(path, lambda request: make_figure(request, choice).write(path, choice.dpi))

    def copy_figure(self, choice: FigureChoice) -> None:
        def done(image: Any) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._session.noticed.emit("The figure is on the clipboard.")

        request = self._workspace.request()
        self._session.run("Drawing", lambda _: make_figure(request, choice).image(choice.dpi), done)

    def table(self) -> None:
        def save(choice: TableChoice) -> None:
            what = "units" if choice.of_units else "rows"
            self._ask_path("table", _TABLE_FORMATS, what, lambda path: self.write_table(choice, path))

        def offer(request: Request) -> tuple[str, str]:
            selection, evaluation = request.selection, request.evaluation
            units = 0 if selection.units is None else int(selection.units.sum())
            selected = counted(selection.count, "row") if selection.count else counted(units, "unit") if units else ""
            if not evaluation:
                return "", selected
            results = ["segments"] * bool(evaluation.map.segments) + ["predictions"] * bool(evaluation.map.targets)
            return ", ".join([*results, "BMUs and errors"]), selected

        self._session.ask(offer, lambda offered: ask_table(self._window, offered[0], offered[1], save, self.copy_table))

    def write_table(self, choice: TableChoice, path: Path) -> None:
        from somviewer.formats.tables.table_writing import write_table

        self.write(path, lambda request: write_table(_table(request, choice), path))

    def copy_table(self, choice: TableChoice | None = None) -> None:
        """By default the selected rows or, if there are none, the selected units."""
        request = self._workspace.request().settled

        def text(_: object) -> tuple[str, str]:
            from somviewer.formats.tables.table_writing import table_text

            chosen = choice or TableChoice(of_units=not request.selection.count, selection_only=True)
            columns = _table(request, chosen)
            if len(columns) * len(columns[0].cells) > _MOST_COPIED_CELLS:
                raise InputError("That is too much for the clipboard. Select fewer rows, or export them to a file.")
            return table_text(columns), counted(len(columns[0].cells), "unit" if chosen.of_units else "row")

        def done(result: tuple[str, str]) -> None:
            QGuiApplication.clipboard().setText(result[0])
            self._session.noticed.emit(f"Copied {result[1]}.")

        self._session.run("Copying", text, done)

    def raster(self) -> None:
        def save(band: str | None) -> None:
            kinds = [("GeoTIFF", FORMATS[".tif"].suffixes)]
            self._ask_path("raster", kinds, band or "results", lambda path: self.write_raster(band, path))

        ask_raster(self._session, save)

    def write_raster(self, band: str | None, path: Path) -> None:
        from somviewer.formats.geo.rasters.geotiff_writing import write_raster

        def write(request: Request) -> None:
            ev = request.require_evaluation()
            has_segments = ev.map.segments or band not in (None, "segment")
            write_raster(ev if has_segments else ev.on(findings.segmented(request, ev.map)), path, band)

        self.write(path, write)

    def patterns(self) -> None:
        def write(request: Request, path: Path) -> None:
            from somviewer.formats.geo.netcdf_writing import write_patterns

            write_patterns(request.require_map(), path, request.evaluation, composites=chosen_composites(request))

        self._ask_path(
            "patterns", [("NetCDF", [".nc"])], "patterns", lambda path: self.write(path, partial(write, path=path))
        )

    def frequencies(self) -> None:
        def write(request: Request, path: Path) -> None:
            from somviewer.formats.tables.table_writing import write_table

            write_table(time_table(request), path)

        self._ask_path(
            "frequencies", _TABLE_FORMATS, "frequencies", lambda path: self.write(path, partial(write, path=path))
        )

    def map(self) -> None:
        kinds = [(each.description, each.suffixes) for each in formats("map", writing=True)]
        name = self._workspace.map.name if self._workspace.map else ""
        self._ask_path("map", kinds, name, lambda path: self._session.attempt(lambda: self.write_map(path)))

    def write_map(self, path: Path) -> None:
        """Where the format cannot keep the whole map, say what it loses before anything is written."""
        som = self._workspace.request().settled.require_map()

        def plain(request: Request) -> None:
            # Only a .wts file needs the rows, for its list of BMUs. Others would take the data along unasked.
            evaluation = request.evaluation_of(som) if suffix_of(path) == ".wts" else None
            write_map(som, path, lossy=True, data=evaluation and evaluation.data)

        def scaled(request: Request) -> list[Path]:
            return write_scaled(som, request.require_evaluation().data, path, lossy=True)

        sentences, answers = [left_behind(som, path)], {"Write it": lambda: self.write(path, plain)}
        if lost := losses(som, path):
            sentences.append(
                f"It cannot keep {'; '.join(lost)}. In the data's own units, the map would measure differently."
            )
            answers = {"Write in the data's units": answers["Write it"]}
            if self._workspace.data and not losses(som, path, scaled=True):
                sentences.append("Writing the scaled map with the scaled data beside it keeps every number.")
                answers = {"Write scaled map and data": lambda: self.write(path, scaled), **answers}
        if any(sentences):
            ask(self._window, f"{path.name} cannot hold the whole map", "\n\n".join(filter(None, sentences)), answers)
        else:
            self.write(path, plain)

    def report(self) -> None:
        self._ask_path("report", [("Web page", [".html"])], "report", self.write_report)

    def write_report(self, path: Path) -> None:
        self.write(path, lambda request: write_report(request, path))

    def write(self, path: Path, write: Callable[[Request], list[Path] | None]) -> None:
        """Run `write` in the background. It may give the paths that it wrote, if they are not just `path`."""
        request = self._workspace.request().settled

        def done(written: list[Path] | None) -> None:
            if suffix_of(path) == PROJECT_SUFFIX:
                remember_file(path)
            self._session.noticed.emit(f"Wrote {' and '.join(map(str, written or [path]))}")

        def work(_: object) -> list[Path] | None:
            require_export(request.state, path)
            return write(request)

        self._session.run(f"Writing {path.name}", work, done, essential=True)

    def _ask_path(self, what: str, kinds: Any, name: str, done: Callable[[Path], None]) -> None:
        ask_to_save(self._window, f"Export the {what}", kinds, f"{project_name(self._workspace)} {name}", done)


def _table(request: Request, choice: TableChoice) -> list[Column]:
    som, evaluation, selection = request.require_map(), request.evaluation, request.selection
    if choice.selection_only and selection.is_empty:
        raise InputError("Nothing is selected. Click a unit or a row first.")
    rows, units = (selection.rows, selection.units) if choice.selection_only else (None, None)
    if not choice.of_units:
        return row_table(request.require_evaluation(), rows, fill_missing=choice.fill_missing)
    if units is None and rows is not None and evaluation:
        units = np.flatnonzero(findings.selected_hits(evaluation, selection))
    return unit_table(som, evaluation, units)
