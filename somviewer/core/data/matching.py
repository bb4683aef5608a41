"""Finding a map's features among the columns of new data."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from somviewer.core.data.columns import Categories, Column, Feature, default_names, is_default_name, name_key
from somviewer.core.data.dataset import Dataset, indicator
from somviewer.core.data.lazy import LazyColumn, LazyMatrix
from somviewer.core.errors import AbsentColumns, InputError
from somviewer.core.wording import counted, listed

# The `reason` of a feature that the data lacks, and whose values are all missing for that.
ABSENT = "absent"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# What a logger writes for a sensor that gives no value. A column of these alone is a dead sensor, and no mix-up.
_NO_READING = frozenset(
    {"off", "offline", "scan off", "shutdown", "out of service", "bad", "bad input", "error", "fault", "no data",
     "comm fail", "i/o timeout"}
)  # fmt: skip


def match_by_name(data: Dataset, features: Sequence[Feature], absent: str) -> Dataset:
    """`data` with exactly these features, in their order. With `absent="missing"` it may lack some."""
    names = [feature.name for feature in features]
    alike: dict[str, list[Column]] = {}
    for column in data.columns:
        alike.setdefault(name_key(column.name), []).append(column)
    notes = list(data.notes)
    found = [_find(feature, alike, notes) for feature in features]
    lacking = [name for name, column in zip(names, found, strict=True) if column is None]
    if len(lacking) == len(names):
        raise InputError(
            f"None of the map's features ({listed(names)}) is among the columns of {data.name} "
            f"({listed(data.names)}). Open the data that belongs to this map, or rename the columns."
        )
    if lacking and absent == "error":
        raise AbsentColumns(
            f"{data.name} lacks {counted(len(lacking), 'feature')} of the map: {listed(lacking)}. "
            "Add or rename the columns, or treat them as missing.",
            lacking,
        )
    lazy = isinstance(data.values, LazyMatrix)
    blank = LazyColumn(data.values.source, -1) if isinstance(data.values, LazyMatrix) else np.full(len(data), np.nan)
    taken, own = set(found), set(names)
    matched = [
        replace(column or Column("", blank, reason=ABSENT), name=feature.name, role="feature", derived_from=feature)
        for feature, column in zip(features, found, strict=True)
    ]
    others = [
        replace(column, role="ignored" if lazy else "label") if column.role == "feature" else column
        for column in data.columns
        if column not in taken and column.name not in own
    ]
    table = Dataset.from_columns([*matched, *others], name=data.name, notes=notes)
    renamed = {column.name: name for column, name in zip(found, names, strict=True) if column}
    table.file_order = tuple(renamed.get(name, name) for name in data.file_order or [c.name for c in data.columns])
    return table


def shares_columns(data: Dataset, names: Sequence[str]) -> bool:
    """Whether `data` has the column of any of these features."""
    keys = {name_key(column.name) for column in data.columns}
    return any(name_key(name) in keys or name_key(name.partition("=")[0]) in keys for name in names)


def matches_by_position(data: Dataset, names: Sequence[str]) -> bool:
    if not all(map(is_default_name, data.names)):
        return all(map(is_default_name, names))
    # A map from a file with no header knows its features' places, if it skipped a column or expanded one.
    sources = [name.partition("=")[0] for name in names]
    if len(data.names) == len(names) or tuple(names) == default_names(len(names)):
        return True
    columns = [column.name for column in data.columns]
    if not (all(map(is_default_name, sources)) and set(sources) <= set(columns)):
        return True
    return columns.index(data.names[-1]) > max(map(columns.index, sources))


def _find(feature: Feature, alike: dict[str, list[Column]], notes: list[str]) -> Column | None:
    """A column of the feature's own name comes first, since an exported table holds its indicators as such."""
    name = feature.name
    candidates = alike.get(name_key(name), [])
    candidates = [column for column in candidates if column.name == name] or candidates
    if len(candidates) > 1:
        names = listed([column.name for column in candidates])
        raise InputError(f"The map's feature '{name}' could be any of the columns {names}. Rename all but one.")
    if candidates:
        return (
            candidates[0]
            if candidates[0].kind == "number"
            else as_numbers(candidates[0], f"The map's feature '{name}'", notes)
        )
    sources = [(feature.column, feature.category)]
    if feature.column is None:
        sources = [(name[: equals.start()], name[equals.end() :]) for equals in re.finditer("=", name)]
    for source, category in sources:
        if source and category is not None and (columns := alike.get(name_key(source))):
            return indicator(next((each for each in columns if each.name == source), columns[0]), category)
    return None


def as_numbers(column: Column, what: str, notes: list[str]) -> Column:
    """A column that was read as text for its leading zeros, or because it mostly says something like 'Off'."""
    texts = column.cells.names if isinstance(column.cells, Categories) else ()
    numbers = np.array([float(text) if _NUMBER.fullmatch(text) else np.nan for text in (*texts, "")])
    words = [text for text, number in zip(texts, numbers, strict=False) if np.isnan(number)]
    is_dead = bool(words) and all(word.casefold() in _NO_READING for word in words)
    if (len(words) == len(texts) and not is_dead) or any(re.search(r"\d", word) for word in words):
        held = f"text such as {listed(words, 3)}" if words else "none"
        raise InputError(
            f"{what} needs numbers, but that column of the data holds {held}. "
            "Correct its cells, or empty them to mark them as missing."
        )
    if words:
        notes.append(f"The words in '{column.name}' ({listed(words)}) count as missing.")
    return replace(column, cells=numbers[column.categories.codes], original=None)


def match_by_position(data: Dataset, features: int) -> Dataset:
    if len(data.names) == features:
        return data
    numeric = [column.name for column in data.columns if column.kind == "number"]
    if len(numeric) == features and all(map(is_default_name, numeric)):
        return data.with_roles(dict.fromkeys(numeric, "feature"))
    raise InputError(
        f"The map has {counted(features, 'feature')} but {data.name} has {len(data.names):,}, and without names on "
        "both sides they match by position. Give the data the same features in the same order."
    )
