"""The questions about rasters: whether files are further layers of a scene, and which results to export."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.places.row_places import pixel_grid_of
from somviewer.core.places.row_results import MAP_COLOURS
from somviewer.core.wording import listed
from somviewer.formats.registry import format_of
from somviewer.gui.base.controls import combo, fill_combo, label
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import Dialog, ask, form
from somviewer.workspace.map.place_options import PlaceOptions, place_colourings, shown_colouring
from somviewer.workspace.state import DataEntry


def may_be_layers(entry: DataEntry, opened: Dataset) -> bool:
    """Whether a raster that has just been read lies on the pixels of an open table."""
    own, other = pixel_grid_of(entry.columns), pixel_grid_of(opened.columns)
    return bool(own and other and other.can_lie_on(own))


def may_be_a_band(entry: DataEntry, opened: Sequence[Dataset], path: Path) -> bool:
    """Whether a file of arrays gave a matrix with one number for each pixel of an open table."""
    grid = pixel_grid_of(entry.columns)
    fits = grid and [data.values.shape for data in opened] == [(grid.height, grid.width)]
    return bool(fits) and "holds" in format_of(path).options


def ask_to_add_layers(
    session: Session, entry: DataEntry, paths: Sequence[Path], added: Callable[[], Any], apart: Callable[[], Any]
) -> Dialog:
    def read(_: object) -> Dataset:
        from somviewer.formats.geo.rasters.raster_files import add_rasters

        return add_rasters(entry.dataset, paths)

    def done(data: Dataset) -> None:
        if session.workspace.data is not entry:
            raise InputError(f"{entry.name} has changed or been closed meanwhile, so nothing was added. Try again.")
        parts = (*((entry.path,) if entry.path else entry.parts), *paths)
        session.workspace.change_data("adding layers", replace(entry, dataset=data, path=None, parts=parts))
        session.noticed.emit(f"Added {listed([column.name for column in data.columns[len(entry.columns) :]])}.")
        added()

    question = (
        f"{listed([path.name for path in paths], 3)} can lie on the pixels of {entry.name}. As a layer it becomes "
        "further columns there, such as classes to predict. On its own it is another scene to put on the map."
    )
    answers = {"Add as a layer": lambda: session.run("Adding layers", read, done), "Open on its own": apart}
    return ask(session.window, f"Add it to {entry.name}?", question, answers)


def ask_raster(session: Session, save: Callable[[str | None], None]) -> None:
    """`save` gets the name of the one result, or None for all. The one that the place view shows comes first."""
    workspace = session.workspace
    results = combo("Raster", letters=28)
    offered = [*place_colourings(workspace.map, None).items(), (None, "All results, one band each")]
    shown = shown_colouring(workspace.map, workspace.data, workspace.get(PlaceOptions).show)
    fill_combo(results, offered, shown if shown in dict(offered) else None)
    about = label(role="muted", wrap=True)

    def explain() -> None:
        chosen = results.currentData()
        what = {None: "Segment, BMU, both errors and any predictions", MAP_COLOURS: "A colour picture"}
        about.setText(f"{what.get(chosen, 'One band')}, on the grid of the original and with its georeference.")

    results.currentIndexChanged.connect(explain)
    explain()
    answers = {"Save…": lambda: save(results.currentData())}
    Dialog(session.window, "Export a GeoTIFF", [form({"Raster": results}), about], answers).open()
