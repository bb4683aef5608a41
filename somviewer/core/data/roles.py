"""Which columns are features by default, and why the others are not."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from somviewer.core.data.columns import Column, Role

_ID_WORDS = {"id", "key", "index", "idx", "uid", "uuid", "rownames", "zip", "zipcode", "postcode"}
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "epoch"}
_DATE_NAMES = {"date", "datetime", "timestamp", "day", "when"}
_CLASS_NAMES = {"class", "label", "target", "cluster", "category", "group", "batch"}
# In a shorter column, rising or counting up by one may be chance.
_SHORTEST_RUN = 8


def suggest_roles(columns: Sequence[Column]) -> list[Column]:
    """The columns with their default roles: measurements are features, and the first date or time is the time."""
    suggested: list[Column] = []
    for column in columns:
        role, reason = _role_of(column)
        if role == "feature" and not suggested and _is_row_index(columns):
            role, reason = "label", "an ID"
        if role == "time" and any(earlier.role == "time" for earlier in suggested):
            role = "label"
        suggested.append(replace(column, role=role, reason=reason))
    if any(column.role == "feature" for column in suggested):
        return suggested
    return [
        replace(column, role="feature", reason="") if column.kind == "number" and column.reason != "empty" else column
        for column in suggested
    ]


def names_an_id(name: str) -> bool:
    words = _words(name)
    if re.fullmatch(r"Unnamed: 0(\.\d+)?|\.\.\.1", name) or "".join(words[-2:]) in ("zipcode", "postalcode"):
        return True
    # A price index or a musical key is a measurement, so those words name an ID only when they stand alone.
    return words[-1] in _ID_WORDS and (len(words) == 1 or words[-1] not in ("index", "key"))


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]


def _role_of(column: Column) -> tuple[Role, str]:
    if column.kind == "text":
        return "label", ""
    if column.kind == "date":
        return "time", "dates or times"
    if not isinstance(column.cells, np.ndarray):
        return "feature", ""
    cells = column.cells
    words = _words(column.name)
    if np.isnan(cells[:100]).all() and np.isnan(cells).all():
        return "ignored", "empty"
    shortest = 3 if words[0] in _TIME_WORDS else _SHORTEST_RUN
    if _TIME_WORDS.intersection(words) and len(cells) >= shortest and (cells[1:] > cells[:-1]).all():
        return "time", "rising times"
    # Spreadsheets count days from 1900, so these are the years 1968 to 2064.
    if "".join(words) in _DATE_NAMES and np.nanmin(cells) > 25_000 and np.nanmax(cells) < 60_000:
        return "time", "spreadsheet day numbers"
    if not (_is_whole(cells[:100]) and _is_whole(cells)):
        return "feature", ""
    if {"year", "yr"}.intersection(words) and np.nanmin(cells) >= 1000 and np.nanmax(cells) <= 2200:
        return "label", "years"
    if words[-1] == "date":
        return "label", "dates or times"
    if names_an_id(column.name):
        return "label", "an ID"
    if len(cells) >= _SHORTEST_RUN and (np.diff(cells) == 1).all():
        return "ignored", "a running number"
    if len(words) == 1 and words[0] in _CLASS_NAMES:
        return "label", "class numbers"
    return "feature", ""


def _is_row_index(columns: Sequence[Column]) -> bool:
    """Whether the first column is a data frame's index: whole numbers, and the only column with no name."""
    first, *others = columns
    is_only_unnamed = not first.name and bool(others) and all(column.name for column in others)
    return is_only_unnamed and isinstance(first.cells, np.ndarray) and _is_whole(first.cells)


def _is_whole(cells: np.ndarray) -> bool:
    return bool(((cells == np.floor(cells)) | np.isnan(cells)).all())
