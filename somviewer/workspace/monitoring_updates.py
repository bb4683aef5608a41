"""Changes that come by themselves: an alarm limit that has been found, and rows that a file has gained.

They are not the user's work. They take no step of undo, no undo takes them back, and they leave saved work saved.
"""

import copy
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.workspace.derived import Pending
from somviewer.workspace.monitoring import limit_of
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import State
from somviewer.workspace.workspace import Workspace


def keep_calibrated(workspace: Workspace) -> None:
    """Give the active map the limit that follows from its training data, once that is computed."""
    entry, data = workspace.entry, workspace.data
    if not entry or entry.map.limit is not None or workspace.live:
        return
    with suppress(Pending):
        # What the user waits for comes first.
        evaluation = workspace.evaluation()
        if (limit := limit_of(workspace, entry)) is None:
            return
        old, new = entry.map, entry.map.with_limit(limit)
        swap = cache(lambda each: replace(each, map=new) if each.map is old else each)
        workspace.amend(lambda state: replace(state, maps=tuple(map(swap, state.maps))))
        if data and evaluation:
            same = copy.copy(evaluation)
            vars(same)["map"] = new
            workspace.remember(swap(entry), data, same)


def grow_data(workspace: Workspace, old: Dataset, new: Dataset) -> None:
    """Put a longer table in the place of one that is open. Selected rows stay selected."""
    swap = cache(lambda each: replace(each, dataset=new) if each.dataset is old else each)

    @cache
    def stretched(selection: Selection) -> Selection:
        rows, scope = (_resized(mask, len(new)) for mask in (selection.rows, selection.scope))
        return Selection() if (selection.row or 0) >= len(new) else replace(selection, rows=rows, scope=scope)

    def change(state: State) -> State:
        selection, active = state.selection, state.active_data
        if selection and active is not None and state.datasets[active].dataset is old:
            selection = stretched(selection)
        return replace(state, datasets=tuple(map(swap, state.datasets)), selection=selection)

    workspace.amend(change)


def _resized(mask: np.ndarray | None, size: int) -> np.ndarray | None:
    return None if mask is None else np.pad(mask[:size], (0, max(size - len(mask), 0)))
