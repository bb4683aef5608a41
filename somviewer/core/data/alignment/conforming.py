"""Bringing new data into the terms of a map's training data: its no-data codes, units and spellings of categories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.data.alignment.measuring_units import in_unit, is_other_unit
from somviewer.core.data.columns import Column, Feature, name_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import recalculated
from somviewer.core.data.no_data import LEAST_CODE, coded, find_codes
from somviewer.core.wording import counted, listed


@dataclass(frozen=True)
class SourceColumn:
    """What a map remembers of a column of its training data. `span` is its least and greatest number, if recorded."""

    name: str
    unit: str = ""
    missing_codes: tuple[float, ...] = ()
    span: tuple[float, ...] = ()


def source_columns(data: Dataset, lowest: np.ndarray, highest: np.ndarray) -> tuple[SourceColumn, ...]:
    """A record of each column that has a unit or codes, or numbers large enough to be taken for codes.

    `lowest` and `highest` have one entry per feature.
    """
    ends = zip(data.names, lowest.tolist(), highest.tolist(), strict=True)
    spans = {name: (low, high) for name, low, high in ends if max(-low, high) >= LEAST_CODE}
    noted = (c for c in data.columns if c.unit or c.missing_codes or c.name in spans)
    return tuple(SourceColumn(c.name, c.unit, c.missing_codes, spans.get(c.name, ())) for c in noted)


def conformed(
    data: Dataset, sources: Sequence[SourceColumn], features: Sequence[Feature], by_position: bool
) -> Dataset:
    """`data` with the map's codes, units and spellings, and a note on whatever was changed or could not be."""
    categories = _categories(features)
    if not sources and not categories:
        return data
    own = {column.name: column.name for column in data.columns}
    if by_position:
        wanted = dict.fromkeys(feature.column or feature.name for feature in features)
        own = dict(zip(wanted, (column.name for column in data.with_role("feature")), strict=False))
    alike = {name_key(name): column for name, column in own.items()}

    def name_of(wanted: str) -> str | None:
        return own.get(wanted) or alike.get(name_key(wanted))

    columns = {column.name: column for column in data.columns}
    known = {name: source for source in sources if (name := name_of(source.name))}
    codes = {name: codes_for(columns[name], source) for name, source in known.items()}
    notes = list(data.notes)
    if any(columns[name].missing_codes != each for name, each in codes.items()):
        recoded, notes = coded(data.columns, codes, notes, find_others=False)
        columns = {column.name: column for column in recoded}
    for name, source in known.items():
        columns[name] = with_unit(columns[name], source.unit, "the map", notes)
    for source_name, names in categories.items():
        if (name := name_of(source_name)) and columns[name].derived_from is None:
            columns[name] = _respelled(columns[name], names, notes)
    if tuple(columns.values()) == data.columns:
        return data if tuple(notes) == data.notes else data.with_notes(notes)
    return Dataset.from_columns(recalculated([*columns.values()]), name=data.name, notes=notes)


def with_unit(column: Column, unit: str, owner: str, notes: list[str]) -> Column:
    """The column in the unit that `owner` has for it, where that can be done. Either way a note says so."""
    if column.kind != "number" or not is_other_unit(column.unit, unit):
        return column
    if converted := in_unit(column, unit):
        _add(notes, f"'{column.name}' was converted from {column.unit} to {unit}, the unit of {owner}.")
    else:
        _add(notes, f"'{column.name}' is in {column.unit}, but {owner} has it in {unit}. It was not converted.")
    return converted or column


def codes_for(column: Column, source: SourceColumn) -> tuple[float, ...]:
    """The map's codes and the column's own, but for one that was only guessed and that training saw as a number."""
    own = set(column.missing_codes)
    if source.span and (seen := {code for code in own if source.span[0] <= code <= source.span[1]}):
        own -= seen.intersection(find_codes(column, own))
    return tuple(sorted(own.union(source.missing_codes)))


def _categories(features: Iterable[Feature]) -> dict[str, list[str]]:
    """The categories that a map knows, by their column."""
    found: dict[str, list[str]] = {}
    for column, category in (feature.source for feature in features):
        if category is not None:
            found.setdefault(column, []).append(category)
    return found


def _respelled(column: Column, categories: Sequence[str], notes: list[str]) -> Column:
    """The column with each category that differs from one of the map's only in case or blanks spelled as that one."""
    groups, exact, alike = column.categories, set(categories), {name_key(name): name for name in reversed(categories)}
    counts = np.bincount(groups.codes + 1, minlength=len(groups.names) + 1)[1:]
    other = {name: int(count) for name, count in zip(groups.names, counts, strict=True) if count and name not in exact}
    spelled = {name: alike[name_key(name)] for name in other if name_key(name) in alike}
    if unseen := [name for name in other if name not in spelled]:
        rows = counted(sum(other[name] for name in unseen), "row")
        _add(notes, f"The map has not seen {listed(unseen)} in '{column.name}' ({rows}). That counts as no category.")
    if not spelled:
        return column
    _add(notes, f"In '{column.name}', {listed(list(spelled), 3)} was matched to {listed(list(spelled.values()), 3)}.")
    return replace(column, cells=groups.respelled(categories, name_key), original=None)


def _add(notes: list[str], note: str) -> None:
    """Data may be matched more than once."""
    if note not in notes:
        notes.append(note)
