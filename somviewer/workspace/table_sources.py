"""Where open tables come from: joining several into one, and putting one that was read again in its old place."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from somviewer.core.data.alignment.joining import are_alike, joined
from somviewer.core.data.columns import distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import Calculation, with_calculations
from somviewer.core.data.no_data import find_codes
from somviewer.core.errors import InputError
from somviewer.formats.files import suffix_of
from somviewer.formats.registry import FORMATS
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.workspace import Workspace


def joinable(state: State, among: Sequence[DataEntry] | None = None) -> list[DataEntry]:
    """The tables, by default of all that are open, with the active one's features. Nothing unless there are several."""
    active, entries = state.data, state.datasets if among is None else among
    alike = [entry for entry in entries if active and (entry is active or are_alike(entry.columns, active.columns))]
    return alike if len(alike) > 1 else []


def joined_entry(entries: Sequence[DataEntry]) -> DataEntry:
    """One table of all their rows. A number that the user has kept in one of them is no code in the whole."""
    tables = [entry.resolve() for entry in entries]
    kept = {c.name: () for table in tables for c in table.columns if not c.missing_codes and find_codes(c)}
    data = joined(tables, missing=kept or None)
    paths = tuple(entry.path for entry in entries if entry.path)
    options = {key: value for entry in entries for key, value in entry.read_options.items() if key != "name"}
    parts = paths if len(paths) == len(entries) else ()
    return replace(
        entries[0], dataset=data, name=data.name, changes={}, path=None, read_options=options, search=None, parts=parts
    )


def replace_with_joined(workspace: Workspace, entries: Sequence[DataEntry], whole: DataEntry) -> None:
    if not all(entry in workspace.state.datasets for entry in entries):
        raise InputError("A table has changed or been closed meanwhile, so nothing was joined. Try again.")
    rest = [entry for entry in workspace.state.datasets if entry not in entries]
    whole = replace(whole, name=distinct_names([*(entry.name for entry in rest), whole.name])[-1])
    workspace.commit("joining", datasets=(*rest, whole), active_data=len(rest), selection=None)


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
    """The user's roles, weights and transforms stay, for the columns that are still of the same name and kind."""
    if entry not in workspace.state.datasets:
        raise InputError(f"{entry.name} has changed or been closed meanwhile, so it was not read again.")
    alike = {name for name, _ in {(c.name, c.kind) for c in data.columns} & {(c.name, c.kind) for c in entry.columns}}
    changes = {
        c.name: {"role": c.role, "weight": c.weight} for c in entry.columns if c.name in alike & {*entry.changes}
    }
    transforms = {name: each for name, each in entry.transforms.items() if name in alike}
    new = replace(entry, dataset=data, changes=changes, read_options=options, transforms=transforms, search=None)
    new = new if new.with_role("feature") else replace(new, changes={})
    datasets = tuple(new if each is entry else each for each in workspace.state.datasets)
    workspace.commit("reading again", datasets=datasets, selection=None)
