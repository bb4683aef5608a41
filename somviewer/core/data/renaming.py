"""Columns under other names than those in their file. Each remembers its `former_name`, so maps still find it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from somviewer.core.data.columns import Column, Feature, name_key, require_columns
from somviewer.core.data.expressions.formulas import Formula
from somviewer.core.errors import InputError


def checked_names(columns: Sequence[Column], names: Mapping[str, str]) -> dict[str, str]:
    """The new names by the present ones, without blanks around them and without those that change nothing."""
    require_columns(columns, names)
    # A name that the file gives another column would be ambiguous in the next file of the kind.
    owners = {name: column.name for column in columns for name in (column.former_name, column.name)}
    checked = {}
    for old, typed in names.items():
        if not isinstance(typed, str) or not (new := " ".join(typed.split())):
            raise InputError(f"The column '{old}' needs a name.")
        if (owner := owners.setdefault(new, old)) != old:
            clash = "is the name of another column" if owner == new else f"stands for the column '{owner}'"
            raise InputError(f"'{new}' {clash}. Give '{old}' a name of its own.")
        if new != old:
            checked[old] = new
    return checked


def renamed_columns(columns: Sequence[Column], names: Mapping[str, str]) -> tuple[Column, ...]:
    """The columns under checked `names`, which their formulas then use too."""

    def renamed(column: Column) -> Column:
        if column.formula:
            column = replace(column, formula=Formula(column.formula).renamed(names).text)
        if (new := names.get(column.name)) is None:
            return column
        former = column.former_name or column.name
        return replace(column, name=new, former_name="" if new == former else former, derived_from=None)

    return tuple(map(renamed, columns))


def renamed_feature(feature: Feature, names: Mapping[str, str]) -> Feature:
    if feature.name in names:
        new = names[feature.name]
        return replace(feature, name=new, column=new if feature.column == feature.name else feature.column)
    column, category = feature.source
    renamed = names.get(column)
    return Feature(f"{renamed}={category}", renamed, category) if renamed else feature


def former_names(columns: Iterable[Column]) -> dict[str, str]:
    return {column.name: column.former_name for column in columns if column.former_name}


def names_for(columns: Sequence[Column], wanted: Iterable[str], former: Mapping[str, str]) -> dict[str, str]:
    """New names for the columns that stand for `wanted` ones under another name, since either side was renamed."""
    if not former and not any(column.former_name for column in columns):
        return {}
    if (wanted := dict.fromkeys(wanted)).keys() <= {column.name for column in columns}:
        return {}
    keys, own = set(map(name_key, wanted)), {name_key(column.name) for column in columns}
    spare = [column for column in columns if name_key(column.name) not in keys]
    known = {name_key(name): column.name for column in spare for name in (column.former_name, column.name) if name}
    found = {
        known.get(name_key(name)) or known.get(name_key(former.get(name, name))): name
        for name in wanted
        if name_key(name) not in own
    }
    return {old: new for old, new in found.items() if old}
