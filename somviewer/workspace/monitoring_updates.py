"""Changes that come by themselves: an alarm limit that has been found, and rows that a file has gained.

They are not the user's work. They take no step of undo, no undo takes them back, and they leave saved work saved.
"""

import copy
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from somviewer.core.dataset import Dataset
from somviewer.core.evaluation import Evaluation
from somviewer.workspace.derived import Pending
from somviewer.workspace.measuring import measure
from somviewer.workspace.monitoring import limit_of
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import DataEntry, MapEntry, State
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
        old, new = entry.map, entry.map.replace(limit=limit)
        swap = cache(lambda each: replace(each, map=new) if each.map is old else each)
        _amend(workspace, lambda state: replace(state, maps=tuple(map(swap, state.maps))))
        if data and evaluation:
            same = copy.copy(evaluation)
            vars(same)["map"] = new
            remember(workspace, swap(entry), data, same)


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

    _amend(workspace, change)


def remember(workspace: Workspace, entry: MapEntry, data: DataEntry, evaluation: Evaluation) -> None:
    """Spare `workspace.evaluate(entry, data)` a search that has been made already."""
    arguments = entry.map, data.dataset, entry.positional_features(data), data.absent
    workspace.derived._store(measure, arguments, 200, evaluation)


def _amend(workspace: Workspace, change: Callable[[State], State]) -> None:
    """Change the present state, every state of the history, and the saved one."""

    def changed(stack: deque[tuple[str, State]]) -> deque[tuple[str, State]]:
        return deque(((action, change(state)) for action, state in stack), stack.maxlen)

    undo, redo, hovered = changed(workspace.undo_stack), changed(workspace.redo_stack), workspace.hovered_unit
    workspace.saved = change(State(*workspace.saved)).content
    present: dict[str, Any] = vars(change(workspace.state))
    workspace.commit("update", **present)
    workspace.undo_stack, workspace.redo_stack, workspace.hovered_unit = undo, redo, hovered


def _resized(mask: np.ndarray | None, size: int) -> np.ndarray | None:
    return None if mask is None else np.pad(mask[:size], (0, max(size - len(mask), 0)))
