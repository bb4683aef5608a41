"""Finding a map's features among the columns of new data."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from somviewer.core.columns import Column, is_default_name
from somviewer.core.dataset import Dataset, indicator
from somviewer.core.errors import AbsentColumns, InputError, require_one_of
from somviewer.core.lazy import LazyColumn, LazyMatrix
from somviewer.core.text import counted, listed


def match_columns(data: Dataset, names: Sequence[str], absent: str = "error") -> Dataset:
    """`data` with exactly the features `names`, in that order; its other features become labels.

    Columns match by name where both sides have real names, and else by position.
    """
    require_one_of("answer to absent columns", absent, ("error", "missing"))
    if data.names == tuple(names):
        return data
    if all(map(is_default_name, names)) or all(map(is_default_name, data.names)):
        return _by_position(data, len(names))
    alike: dict[str, list[Column]] = {}
    for column in data.columns:
        alike.setdefault(_key(column.name), []).append(column)
    found = [_find(name, alike) for name in names]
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
    features = [
        Column(name, blank) if column is None else replace(column, name=name, role="feature")
        for name, column in zip(names, found, strict=True)
    ]
    others = [
        replace(column, role="ignored" if lazy else "label") if column.role == "feature" else column
        for column in data.columns
        if column not in found
    ]
    return Dataset.from_columns([*features, *others], name=data.name, notes=data.notes)


def shares_features(data: Dataset, names: Sequence[str]) -> bool:
    """Whether `data` could be meant for a map with these features, judged without reading its values."""
    if all(map(is_default_name, names)) or all(map(is_default_name, data.names)):
        return len(data.names) == len(names)
    keys = {_key(column.name) for column in data.columns}
    return any(_key(name) in keys or _key(name.partition("=")[0]) in keys for name in names)


def _key(name: str) -> str:
    """Letter case does not count, and neither do blanks against underscores, which SOM_PAK files exchange."""
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def _find(name: str, alike: dict[str, list[Column]]) -> Column | None:
    candidates = alike.get(_key(name), [])
    candidates = [column for column in candidates if column.name == name] or candidates
    if len(candidates) > 1:
        names = listed([column.name for column in candidates])
        raise InputError(f"The map's feature '{name}' could be any of the columns {names}. Rename all but one.")
    if candidates and candidates[0].kind != "number":
        raise InputError(f"The map's feature '{name}' needs numbers, but that column of the data holds none.")
    if candidates:
        return candidates[0]
    for equals in re.finditer("=", name):
        for column in alike.get(_key(name[: equals.start()]), []):
            return indicator(column, name[equals.end() :])
    return None


def _by_position(data: Dataset, features: int) -> Dataset:
    if len(data.names) == features:
        return data
    numeric = [column.name for column in data.columns if column.kind == "number"]
    if len(numeric) == features and all(map(is_default_name, numeric)):
        return data.with_roles(dict.fromkeys(numeric, "feature"))
    raise InputError(
        f"The map has {counted(features, 'feature')} but {data.name} has {len(data.names):,}, and without names on "
        "both sides they match by position. Give the data the same features in the same order."
    )
