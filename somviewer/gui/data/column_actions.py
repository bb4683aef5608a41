"""Changing columns from the Data task. What has to go through the rows runs in the background."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import parse_codes, with_missing
from somviewer.core.errors import InputError
from somviewer.gui.base.controls import parse_number
from somviewer.gui.base.session import Session
from somviewer.gui.data.formula_dialog import FormulaDialog
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.data.map_choices import with_map_columns
from somviewer.workspace.data.overview import Field


def change(session: Session, columns: Sequence[Column], field: Field, value: Any) -> None:
    """Give one field of these columns a value, which may be a text as typed. Columns that have no use for it stay."""
    session.attempt(partial(_change, session, columns, field, value))


def rename(session: Session, column: Column, name: str) -> None:
    session.attempt(lambda: column_edits.rename_column(session.workspace, column.name, name))


def remove(session: Session, column: Column) -> None:
    _remake(session, "removing a column", lambda data: data.without_column(column.name))


def revert(session: Session) -> None:
    """Go back to the active map's choices, which may take its formulas and no-data codes."""
    workspace = session.workspace
    if (entry := workspace.data) and (som := workspace.map):
        session.run(
            "Changing the columns",
            lambda _: with_map_columns(entry.dataset, som),
            lambda new: column_edits.revert_to_map(workspace, entry.dataset, new),
        )


def _change(session: Session, columns: Sequence[Column], field: Field, value: Any) -> None:
    workspace, features = session.workspace, [column for column in columns if column.role == "feature"]
    if field == "role":
        edits.set_roles(workspace, {column.name: value for column in columns})
    elif field == "transform":
        able = [column.name for column in features if column.kind == "number" or value in ("auto", "none")]
        column_edits.set_transforms(workspace, dict.fromkeys(able, value))
    elif field == "weight":
        column_edits.set_weights(workspace, [column.name for column in features], _weight(value))
    elif field == "codes":
        codes = parse_codes(value) if isinstance(value, str) else value
        missing = {column.name: codes for column in columns if not column.formula}
        _remake(session, "change of no-data codes", lambda data: with_missing(data, missing))
    elif field == "scaling":
        column_edits.set_scaling(workspace, value)
    else:
        FormulaDialog(session, columns[0]).open()


def _remake(session: Session, action: str, make: Callable[[Dataset], Dataset]) -> None:
    if not (entry := session.workspace.data):
        return

    def done(new: Dataset) -> None:
        if new is not entry.dataset:
            column_edits.replace_table(session.workspace, action, entry.dataset, new)

    session.run("Changing the columns", lambda _: make(entry.dataset), done)


def _weight(text: str) -> float:
    if 0 <= (weight := parse_number(text)) <= 1e12:
        return weight
    raise InputError(f"A weight is a number of at least 0, such as 0.5 or 2, not '{text}'.")
