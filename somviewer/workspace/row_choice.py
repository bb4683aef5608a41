"""Which rows of the active table the next map is trained on. Each change is one step of undo."""

from dataclasses import replace

import numpy as np

from somviewer.core.data.expressions.conditions import renamed_condition, rows_where
from somviewer.core.data.renaming import renamed_columns
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.workspace.state import DataEntry
from somviewer.workspace.workspace import Workspace

_TYPING = "typing a condition"


def set_training_rows(workspace: Workspace, rows: str | np.ndarray | None, *, is_typing: bool = False) -> None:
    """`rows` is a condition, a boolean mask, or None for all. While the user `is_typing`, the changes make one step."""
    if not (data := workspace.data):
        return
    if isinstance(rows, np.ndarray):
        if np.count_nonzero(rows) < 2:
            raise InputError("Training needs at least 2 rows. Select more, or leave fewer out.")
        rows = None if rows.all() else rows
    elif not (rows and rows.strip()):
        rows = None
    if rows is not data.training_rows:
        action = _TYPING if is_typing else "choice of rows"
        workspace.change_data(action, replace(data, training_rows=rows), merge=is_typing)


def with_rows_of(data: DataEntry, som: Map) -> DataEntry:
    """The table with the rows that a map of it was trained on as its choice."""
    rows = som.settings.get("rows")
    if isinstance(rows, str) and (names := som.recipe.own_names(data.dataset)):
        own = {name: theirs for theirs, name in names.items()}
        rows = renamed_condition(renamed_columns(data.columns, names), rows, own)
    is_own = som.training.data_name == data.name and not (
        isinstance(rows, np.ndarray) and len(rows) > len(data.dataset)
    )
    return replace(data, training_rows=rows) if is_own and not np.array_equal(rows, data.training_rows) else data  # type: ignore[arg-type]


def rows_argument(data: DataEntry) -> str | np.ndarray | None:
    """The choice as `train` takes it. Rows that have come since a mask was made are not among it."""
    rows = data.training_rows
    return np.pad(rows, (0, max(0, len(data.dataset) - len(rows)))) if isinstance(rows, np.ndarray) else rows


def chosen_mask(data: DataEntry) -> np.ndarray:
    """Whether each row is to be trained on. Raises InputError for a condition that cannot be read."""
    rows = rows_argument(data)
    if isinstance(rows, str):
        return rows_where(data.columns, rows)
    return np.ones(len(data.dataset), bool) if rows is None else rows
