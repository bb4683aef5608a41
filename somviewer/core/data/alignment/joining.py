"""Several tables as one, each below the one before."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from somviewer.core.data.alignment.conforming import with_unit
from somviewer.core.data.columns import Categories, Column, distinct_names, is_default_name, name_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import recalculated
from somviewer.core.data.matching import as_numbers
from somviewer.core.data.no_data import Declared, coded, find_codes, is_code_note, with_codes
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.progress import report
from somviewer.core.wording import listed


def joined(tables: Sequence[Dataset], name: str | None = None, missing: Declared = None) -> Dataset:
    """The rows of all tables, with a label 'file' that has the name of each row's table.

    Columns match by name in any order or letter case, and one that a table lacks is missing in its rows. Each takes
    its role and unit from the first table in which it has cells. No-data codes are found afresh unless `missing` gives
    them, so that they are the same in all rows.
    """
    titles, lengths = distinct_names([table.name for table in tables]), [len(table) for table in tables]
    parts: dict[tuple[str, int], dict[int, Column]] = {}
    for place, table in enumerate(tables):
        _require_alike(tables[0], table, titles[0], titles[place])
        for key, column in _keyed(table).items():
            parts.setdefault(key, {})[place] = _without_guesses(column)
    require_cells("The joined table", sum(lengths), len(parts))
    told: dict[str, list[str]] = {}
    for title, table in zip(titles, tables, strict=True):
        for note in (note for note in table.notes if not is_code_note(note)):
            told.setdefault(note, []).append(title)
    notes = [f"{listed(where, 3)}: {note}" for note, where in told.items()]
    columns, lacking = [], dict[str, list[str]]()
    for index, found in enumerate(parts.values()):
        report(index / len(parts))
        columns.append(_stacked(found, titles, lengths, missing, notes))
        if absent := [title for place, title in enumerate(titles) if place not in found]:
            lacking.setdefault(listed(absent, 3), []).append(columns[-1].name)
    notes += [f"{listed(names)} is not in {where}, and is missing in those rows." for where, names in lacking.items()]
    columns, notes = coded(columns, missing, notes)
    files = Categories.of(titles)
    label = Column("file", Categories(np.repeat(files.codes, lengths), files.names), "label")
    times = [column for column in columns if column.role == "time"]
    columns = [replace(column, role="label") if column in times[1:] else column for column in columns]
    return Dataset.from_columns(recalculated([*columns, label]), name=name or joint_name(titles), notes=notes)


def are_alike(first: Sequence[Column], second: Sequence[Column]) -> bool:
    """Whether two tables share most of their features, so that they may be parts of one."""
    own, others = ({name_key(c.name) for c in columns if c.role == "feature"} for columns in (first, second))
    return 2 * len(own & others) > len(own | others)


def _without_guesses(column: Column) -> Column:
    """The column with only those of its no-data codes that were declared."""
    if not column.missing_codes:
        return column
    return with_codes(column, sorted(set(column.missing_codes) - set(find_codes(column, column.missing_codes))))


def _keyed(table: Dataset) -> dict[tuple[str, int], Column]:
    """The columns by a key that is the same for the same column of another table, also where 'a' stands beside 'A'."""
    spellings: dict[str, list[str]] = {}
    for name in sorted(column.name for column in table.columns):
        spellings.setdefault(name_key(name), []).append(name)
    return {(name_key(c.name), spellings[name_key(c.name)].index(c.name)): c for c in table.columns}


def _require_alike(first: Dataset, table: Dataset, first_title: str, title: str) -> None:
    names = {name_key(column.name) for column in table.columns}
    if not any(name_key(column.name) in names for column in first.with_role("feature")):
        raise InputError(
            f"'{title}' has none of the features of '{first_title}' ({listed(first.names)}). "
            "Give the columns the same names, or open the files one by one."
        )
    if all(map(is_default_name, names)) and len(table.columns) != len(first.columns):
        raise InputError(
            f"'{title}' has {len(table.columns):,} columns and '{first_title}' has {len(first.columns):,}. "
            "Without names they match by position, so give the files a header or the same columns."
        )


def _stacked(
    found: dict[int, Column], titles: Sequence[str], lengths: Sequence[int], missing: Declared, notes: list[str]
) -> Column:
    filled = {place: c for place, c in found.items() if c.kind != "number" or not np.isnan(c.array()).all()} or found
    first, model = next(iter(filled.items()))
    if len({column.kind for column in filled.values()}) > 1:
        measured = [column for column in filled.values() if column.role == "feature" and column.kind == "number"]
        model = measured[0] if measured else replace(model, cells=model.categories, role="label", reason="")
    cells: np.ndarray | Categories
    if model.kind == "text":
        groups = {place: column.categories for place, column in filled.items()}
        names = Categories.of(name for group in groups.values() for name in group.names)
        codes, done = [np.full(length, -1, np.int32) for length in lengths], 0
        for place, group in groups.items():
            codes[place] = np.append(names.codes[done : (done := done + len(group.names))], np.int32(-1))[group.codes]
        cells = Categories(np.concatenate(codes), names.names)
    else:
        blank = np.nan if model.kind == "number" else np.datetime64("NaT", "s")
        arrays = [np.full(length, blank, model.take(slice(1)).array().dtype) for length in lengths]
        for place, column in filled.items():
            own: list[str] = []
            if column.kind != model.kind:
                column = as_numbers(column, f"'{model.name}' in '{titles[place]}'", own)
            if column.unit != model.unit:
                # A code would not survive the conversion.
                declared = missing.get(column.name) if isinstance(missing, Mapping) else missing
                [column], _ = coded([column], declared, ())
                column = with_unit(column, model.unit, f"'{titles[first]}'", own)
            arrays[place] = column.array()
            notes += [f"'{titles[place]}': {note}" for note in own]
        cells = np.concatenate(arrays)
    return replace(model, cells=cells, original=None, pixel_grid=None)


def joint_name(titles: Sequence[str]) -> str:
    return " and ".join(titles) if len(titles) < 3 else f"{titles[0]} and {len(titles) - 1:,} more"
