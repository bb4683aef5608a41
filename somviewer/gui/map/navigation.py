"""Commands that move the selection or act on it."""

import numpy as np

from somviewer.core.maps.layout import layout_of
from somviewer.gui.base.session import Session
from somviewer.gui.widgets.asking import ask_text
from somviewer.workspace import edits
from somviewer.workspace.map.findings import rows_by_error
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Selection
from somviewer.workspace.view_options import Display, Pages


def next_row(session: Session, topographic: bool) -> None:
    """Select the row after the selected one in falling order of error, starting over at the end."""
    workspace = session.workspace

    def order(request: Request) -> tuple[np.ndarray, np.ndarray, Selection]:
        evaluation = request.require_evaluation()
        rows = request.memo(rows_by_error, evaluation, keep=1)
        places = np.flatnonzero(evaluation.is_topographic_error[rows]) if topographic else np.arange(len(rows))
        return rows, places, request.selection

    def step(found: tuple[np.ndarray, np.ndarray, Selection]) -> None:
        rows, places, selection = found
        if not len(places):
            session.noticed.emit("No row is a topographic error." if topographic else "No row has a BMU.")
            return
        # Keys that were pressed while this was computed have moved the selection on.
        is_current = rows == (workspace.state.selection or selection).row
        start = int(is_current.argmax()) + 1 if is_current.any() else 0
        workspace.select_rows(int(rows[places[np.searchsorted(places, start) % len(places)]]))
        workspace.set(Pages, side="selection")

    session.ask(order, step)


def centre(session: Session) -> None:
    """Roll a wrapped map so that the selection is in the middle, or with none, back to where it started."""
    session.ask(_roll, lambda roll: session.workspace.set(Display, roll_rows=roll[0], roll_cols=roll[1]))


def _roll(request: Request) -> tuple[int, int]:
    som, selection, evaluation = request.require_map(), request.selection, request.evaluation
    units = np.zeros(0, int) if selection.units is None else np.flatnonzero(selection.units)
    if evaluation and selection.row is not None and evaluation.bmu[selection.row] >= 0:
        units = np.array(som.path(evaluation.bmu[selection.row], evaluation.second_bmu[selection.row]))
    elif evaluation and selection.rows is not None and not len(units):
        units = evaluation.bmu[selection.rows & evaluation.is_mapped]
    return layout_of(som.graph).roll_to_centre(units) if len(units) else (0, 0)


def name_region(session: Session) -> None:
    workspace = session.workspace
    som, selection = workspace.map, workspace.state.selection
    if not (som and selection) or (units := selection.units) is None:
        return
    index = som.regions.index_of(units) if som.regions else None
    old = som.regions.names[index] if som.regions and index is not None else f"Region {len(som.regions or ()) + 1}"

    def name(text: str) -> None:
        if (now := workspace.map) and now.codebook is som.codebook:
            workspace.change_map("naming", now.with_region(units, text))

    explanation = "The name shows on the map and in exported rows. Empty removes it."
    ask_text(session.window, "Name this region", explanation, old, name)


def rename_map(session: Session) -> None:
    def rename(name: str) -> None:
        if som := session.workspace.map:
            edits.rename_map(session.workspace, som, name)

    if som := session.workspace.map:
        ask_text(session.window, "Rename this map", "The name shows in the list of maps.", som.name, rename)
