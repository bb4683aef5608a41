"""Commands that move the selection or act on it."""

from typing import TYPE_CHECKING

import numpy as np

from somviewer.core.maps.layout import layout_of
from somviewer.gui.dialogs.asking import ask_text
from somviewer.gui.session import Session
from somviewer.workspace import edits, measuring
from somviewer.workspace.options import Display
from somviewer.workspace.workspace import Workspace

if TYPE_CHECKING:
    from somviewer.gui.window import MainWindow


def next_row(session: Session, topographic: bool) -> None:
    workspace = session.workspace
    if evaluation := workspace.evaluation():
        by_error = workspace.derived.get(measuring.rows_by_error, evaluation, keep=1)
        row = measuring.next_row(evaluation, by_error, workspace.selection().row, topographic)
        if row is None:
            session.noticed.emit("No row is a topographic error." if topographic else "No row has a BMU.")
        else:
            workspace.select_rows(row)
            workspace.set(Display, side="selection")


def centre(workspace: Workspace) -> None:
    """Roll a wrapped map so that the selection is in the middle, or with none, back to where it started."""
    if not (som := workspace.map):
        return
    selection, evaluation = workspace.selection(), workspace.evaluation()
    units = np.zeros(0, int) if selection.units is None else np.flatnonzero(selection.units)
    if evaluation and selection.row is not None and evaluation.bmu[selection.row] >= 0:
        units = np.array(som.path(evaluation.bmu[selection.row], evaluation.second_bmu[selection.row]))
    elif evaluation and selection.rows is not None and not len(units):
        units = evaluation.bmu[selection.rows & evaluation.is_mapped][:10_000]
    rows, cols = layout_of(som.graph).roll_to_centre(units) if len(units) else (0, 0)
    workspace.set(Display, roll_rows=rows, roll_cols=cols)


def name_region(window: "MainWindow") -> None:
    workspace = window.workspace
    entry, units = workspace.entry, workspace.selection().units
    if not entry or units is None:
        return
    members = tuple(np.flatnonzero(units).tolist())
    old = next((name for name, group in entry.regions if group == members), f"Region {len(entry.regions) + 1}")

    def name(text: str) -> None:
        if workspace.map is entry.map:
            edits.name_units(workspace, "regions", units, text)

    ask_text(window, "Name this region", "The name shows on the map and in exported rows. Empty removes it.", old, name)
