"""Where open tables come from: joining several into one, and putting one that was read again in its old place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.alignment.joining import are_alike, joined
from somviewer.core.data.columns import Column, distinct_names, name_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import Calculation, with_calculations
from somviewer.core.data.no_data import find_codes, with_codes
from somviewer.core.errors import InputError
from somviewer.formats.files import require_output, suffix_of
from somviewer.formats.registry import FORMATS
from somviewer.workspace.row_choice import chosen_mask
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.workspace import Workspace


def joinable(state: State, among: Sequence[DataEntry] | None = None) -> list[DataEntry]:
    """The tables, by default of all that are open, with the active one's features. Nothing unless there are several."""
    active, entries = state.data, state.datasets if among is None else among
    alike = [entry for entry in entries if active and (entry is active or are_alike(entry.columns, active.columns))]
    return alike if len(alike) > 1 else []


def joined_entry(entries: Sequence[DataEntry]) -> DataEntry:
    """One table of all their rows. What the user has done to a column in any of them holds for the whole."""
    tables = _prepared_alike(entries)
    missing = _chosen_codes(tables)
    # The codes apply to the whole anew, so that they can still be undone there.
    tables = [table.with_columns([_uncoded(column, missing) for column in table.columns]) for table in tables]
    data = joined(tables, missing=missing or None)
    paths = tuple(entry.path for entry in entries if entry.path)
    given = (option for entry in entries for option in entry.read_options.items())
    options = {key: value for key, value in given if key not in ("name", "missing")}
    if missing:
        options["missing"] = {c.former_name or c.name: list(c.missing_codes) for c in data.columns if c.name in missing}
    rows = entries[0].training_rows
    if not all(isinstance(each.training_rows, str | None) and each.training_rows == rows for each in entries):
        rows = np.concatenate([chosen_mask(entry) for entry in entries])
    return replace(
        entries[0],
        dataset=data,
        name=data.name,
        changes={},
        path=None,
        read_options=options,
        search=None,
        parts=paths if len(paths) == len(entries) else (),
        row_scaling=next((entry.row_scaling for entry in entries if entry.row_scaling), None),
        training_rows=rows,
    )


def _origin(column: Column) -> str:
    return name_key(column.former_name or column.name)


def _prepared_alike(entries: Sequence[DataEntry]) -> list[Dataset]:
    """The tables with each other's new names, roles, weights and transforms. In a conflict the earlier one wins."""
    names: dict[str, str] = {}
    changes: dict[tuple[str, str], dict[str, Any]] = {}
    for entry in reversed(entries):
        for column in entry.columns:
            names |= {_origin(column): column.name} if column.former_name else {}
            changes.setdefault((_origin(column), column.kind), {}).update(entry.changes.get(column.name, {}))
    tables = []
    for entry in entries:
        table = entry.changed({c.name: own for c in entry.columns if (own := changes[_origin(c), c.kind])}).resolve()
        tables.append(table.with_names({c.name: names[_origin(c)] for c in table.columns if _origin(c) in names}))
    return tables


def _chosen_codes(tables: Sequence[Dataset]) -> dict[str, tuple[float, ...]]:
    """The codes of the columns in which the user has declared one, or kept a number that looks like one."""
    parts: dict[str, list[Column]] = {}
    for column in (column for table in tables for column in table.columns if not column.formula):
        parts.setdefault(name_key(column.name), []).append(column)
    chosen = {}
    for columns in parts.values():
        pairs = [(set(column.missing_codes), set(find_codes(column, column.missing_codes))) for column in columns]
        if any(codes != found for codes, found in pairs):
            kept = {code for codes, found in pairs for code in found - codes}
            chosen[columns[0].name] = tuple(sorted({code for codes, _ in pairs for code in codes} - kept))
    return chosen


def _uncoded(column: Column, names: Iterable[str]) -> Column:
    return with_codes(column, ()) if column.missing_codes and name_key(column.name) in map(name_key, names) else column


def replace_with_joined(workspace: Workspace, entries: Sequence[DataEntry], whole: DataEntry) -> None:
    if not all(entry in workspace.state.datasets for entry in entries):
        raise InputError("A table has changed or been closed meanwhile, so nothing was joined. Try again.")
    rest = [entry for entry in workspace.state.datasets if entry not in entries]
    whole = replace(whole, name=distinct_names([*(entry.name for entry in rest), whole.name])[-1])
    workspace.commit("joining", datasets=(*rest, whole), active_data=len(rest), selection=None)


def require_export(state: State, path: Path) -> None:
    """Refuse an output that cannot be written, or would replace a file that an open table came from."""
    require_output(path, *(each for data in state.datasets for each in data.files))


def takes_options(path: Path) -> bool:
    """Whether a file is a table that can be read in several ways."""
    return suffix_of(path) in FORMATS and "header_row" in FORMATS[suffix_of(path)].options


def with_formulas_of(entry: DataEntry, data: Dataset) -> Dataset:
    """`data` with the entry's names for its columns, and those of its calculated columns whose sources it has."""
    own = {column.name for column in data.columns}
    data = data.with_names({c.former_name: c.name for c in entry.columns if c.former_name in own and c.name not in own})
    formulas = [Calculation(column.name, column.formula) for column in entry.columns if column.formula]
    return data.with_columns(with_calculations(data.columns, formulas)) if formulas else data


def replace_with_reread(workspace: Workspace, entry: DataEntry, data: Dataset, options: Mapping[str, Any]) -> None:
    """The user's roles, weights and transforms stay, for the columns that are still of the same name and kind.

    Rows that were picked for training stay only if there are as many rows as before, since they go by their places.
    """
    if entry not in workspace.state.datasets:
        raise InputError(f"{entry.name} has changed or been closed meanwhile, so it was not read again.")
    alike = {name for name, _ in {(c.name, c.kind) for c in data.columns} & {(c.name, c.kind) for c in entry.columns}}
    changes = {name: own for name, own in entry.changes.items() if name in alike}
    new = replace(entry, dataset=data, changes=changes, read_options=options, search=None)
    new = new if new.with_role("feature") else replace(new, changes={})
    if isinstance(entry.training_rows, np.ndarray) and len(data) != len(entry.dataset):
        new = replace(new, training_rows=None)
    workspace.change_data("reading again", new, old=entry, selection=None)
