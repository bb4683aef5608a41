"""Which columns are features by default, and why the others are not."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, groupby

import numpy as np

from somviewer.core.data.columns import Column, Role, is_default_name
from somviewer.core.places.coordinates import COORDINATES, coordinate_columns
from somviewer.core.wording import listed

# The reason of a column that stays a feature until the user has answered.
MAY_BE_CLASSES = "may be class numbers"
RESULT = "a result of somviewer"
# somviewer's results: names that mean nothing else, and names that are results only beside one of those.
RESULT_COLUMNS = re.compile(r"(second )?bmu( row| col)?|quantization error|topographic errors?|u matrix")
_BESIDE_RESULTS = {
    "rows": re.compile(
        r"row|second distance|path( steps| length)?|goodness|missing|alarm( score| cause)?|cluster|segment|region"
        r"|training|filled"
    ),
    "units": re.compile(r"unit( row| col)?|[xy]|hits|(mean|max) quantization error|goodness|cluster|segment|region"),
}
_PREDICTION = re.compile(r"(predicted|confidence|spread|unsure|probability) (.+)")

_ID_WORDS = {"id", "uid", "uuid", "guid", "oid", "rownames", "zip", "zipcode", "postcode", "serial", "serialno"}
_NUMBER_WORDS = {"no", "nr", "number", "num", "code"}
_NUMBERED = re.compile(
    "account|case|client|customer|employee|id|invoice|item|member|order|part|participant|patient|phone|postal|product"
    "|record|reference|respondent|row|sample|serial|site|station|student|subject|ticket|zip"
)
# Words that end as 'customerid' does.
_NO_ID = re.compile(
    r".*(ac|pa|lip|liqu|squ|flu|val|sol|hum|centro|stero|thyro|[vn]o|cov|hybr|gr|rap|pyram|w)id|[abklm]id|(af|g)?raid"
)
_TIME_WORDS = {"time", "timestamp", "date", "datetime", "epoch"}
_DATE_NAMES = {"date", "datetime", "timestamp", "day", "when"}
# The lowest and highest value of each part of a date, and of a time of day.
_DATE_PARTS = {"quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 366)}
_CLOCK_PARTS = {"hour": (0, 24), "minute": (0, 59), "second": (0, 60)}
_CLASS_NAMES = {"class", "label", "target", "cluster", "category", "group", "batch"}
_RECORD_NAMES = re.compile(
    r"(batch|lot|run|campaign|order|job|file|source|path|date|day|comment|note|remark)s?( ?(name|no|nr|number|code))?"
    r"|.* (batch|lot|file|filename|path|date|comment|note|remark)s?( (name|no|nr|number|code))?"
)
# In a shorter column, rising or counting up by one may be chance.
_SHORTEST_RUN = 8


def suggest_roles(columns: Sequence[Column]) -> list[Column]:
    """The columns with their default roles: measurements are features, and the first date or time is the time."""
    suggested: list[Column] = []
    results, has_time = _results(columns), False
    for index, column in enumerate(columns):
        role, reason = _role_of(column)
        if index in results:
            role, reason = "label", RESULT
        if role == "feature" and not index and _is_key(columns):
            role, reason = "label", "an ID"
        if role == "time":
            role, has_time = "label" if has_time else "time", True
        suggested.append(replace(column, role=role, reason=reason))
    places = coordinate_columns([column for column in suggested if column.role == "feature"])
    suggested = [replace(c, role="place", reason=COORDINATES) if c in places else c for c in suggested]
    parts = _date_parts(suggested)
    suggested = [replace(c, role="label", reason="part of a date") if c in parts else c for c in suggested]
    features = [column for column in suggested if column.role == "feature"]
    if features:
        doubtful = _maybe_classes(features)
        return [replace(column, reason=MAY_BE_CLASSES) if column is doubtful else column for column in suggested]
    usable = [column for column in suggested if column.kind == "number" and column.reason not in ("empty", RESULT)]
    usable = [column for column in usable if not is_id(column)] or usable
    return [replace(column, role="feature", reason="") if column in usable else column for column in suggested]


def role_notes(columns: Sequence[Column], texts: bool = False) -> list[str]:
    """Sentences on the columns that are no features by default, or may be none. With `texts`, also on those of text."""
    others = [c for c in columns if c.role != "feature" and (c.reason or texts)]
    named = [f"{column.name} ({column.reason or 'text'})" for column in others if column.reason != RESULT]
    if results := [column.name for column in others if column.reason == RESULT]:
        named.append(f"somviewer's own results ({listed(results, 3)})")
    doubts = [f"'{c.name}' {c.reason}. If so, make it a label." for c in columns if c.reason == MAY_BE_CLASSES]
    return [f"Not features: {', '.join(named)}."] * bool(named) + doubts


def names_an_id(name: str) -> bool:
    words = _words(name)
    last = words[-1]
    if re.fullmatch(r"Unnamed: 0(\.\d+)?|\.\.\.1|#", name) or last in _ID_WORDS:
        return True
    # A price index or a musical key is a measurement, so those words name an ID only when they stand alone.
    if words in (["index"], ["idx"], ["key"]):
        return True
    joined = "".join(words[-2:])
    is_numbered = any(_NUMBERED.fullmatch(text.removesuffix(end)) for text in (joined, last)
                      for end in (*_NUMBER_WORDS, "id") if text.endswith(end))  # fmt: skip
    return is_numbered or (last.endswith("id") and not _NO_ID.fullmatch(last))


def names_a_date(name: str) -> bool:
    words = _words(name)
    return "".join(words) in _DATE_NAMES or (words[-1] == "date" and "to" not in words)


def are_day_numbers(cells: np.ndarray) -> np.ndarray:
    """Which numbers may be a spreadsheet's dates. It counts days from 1900, so these are the years 1968 to 2064."""
    return (cells > 25_000) & (cells < 60_000)


def is_id(column: Column) -> bool:
    """Whether a column tells rows apart and measures nothing, by its name and its numbers."""
    if not isinstance(cells := column.cells, np.ndarray) or column.kind != "number":
        return names_an_id(column.name)
    if not _is_whole(cells):
        return False
    is_rising = len(cells) >= _SHORTEST_RUN and _words(column.name)[-1] in _NUMBER_WORDS and _rises(cells)
    return is_rising or names_an_id(column.name) or _is_running(cells)


def is_bookkeeping(column: Column) -> bool:
    """Whether a column is named as an ID, a batch, a file or a comment, or is somviewer's result."""
    name = " ".join(word for word in _words(column.name) if not word.isdigit())
    return column.reason == RESULT or names_an_id(column.name) or bool(_RECORD_NAMES.fullmatch(name))


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]


def _results(columns: Sequence[Column]) -> set[int]:
    """The positions of the columns that somviewer added before and after the user's, in exported or copied rows.

    Where a name was taken, the result got a number, so of 'row' and 'row (2)' the first is the user's.
    """
    places: dict[str, list[int]] = {}
    for index, column in sorted(enumerate(columns), key=lambda each: len(each[1].name)):
        places.setdefault(re.sub(r"^earlier_| \(\d+\)$", "", column.name).lower().replace("_", " "), []).append(index)
    if not (sure := [each for name, each in places.items() if RESULT_COLUMNS.fullmatch(name)]):
        return set()
    beside = [_BESIDE_RESULTS[kind] for kind, name in (("rows", "bmu"), ("units", "u matrix")) if name in places]
    targets = tuple(name.removeprefix("predicted ") for name in places if name.startswith("predicted "))
    results, exports = set(chain(*sure)), max(map(len, sure))
    maybe = {
        index
        for name, each in places.items()
        if any(names.fullmatch(name) for names in beside or [_BESIDE_RESULTS["rows"]])
        or ((match := _PREDICTION.fullmatch(name)) and match[2].startswith(targets))
        for index in each[-exports:]
    }
    # Results stand together, so a 'segment' among the user's measurements is one of those.
    fits = [at in maybe or at in results or column.kind == "text" for at, column in enumerate(columns)]
    for _, group in groupby(range(len(columns)), fits.__getitem__):
        if 0 in (run := set(group)) or run & results:
            results |= run & maybe
    return results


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
    if names_a_date(column.name) and are_day_numbers(cells[~np.isnan(cells)]).all():
        return "time", "spreadsheet day numbers"
    if _TIME_WORDS.intersection(words) and _is_time(words, cells[~np.isnan(cells)]):
        return "time", "times"
    if not _is_whole(cells):
        return "feature", ""
    if {"year", "yr"}.intersection(words) and np.nanmin(cells) >= 1000 and np.nanmax(cells) <= 2200:
        return "label", "years"
    if words[-1] == "date":
        return "label", "dates or times"
    if is_id(column):
        return (
            ("ignored", "a running number")
            if not names_an_id(column.name) and _is_running(cells)
            else ("label", "an ID")
        )
    if len(words) == 1 and words[0] in _CLASS_NAMES:
        return "label", "class numbers"
    return "feature", ""


def _date_parts(columns: Sequence[Column]) -> list[Column]:
    """The features that spell out a date with others. Alone, a 'month' may be an age and an 'hour' a duration."""
    found, spans = {}, _DATE_PARTS | _CLOCK_PARTS
    for column in columns:
        name, cells = column.name.strip().lower(), column.cells
        if name in spans and column.role == "feature" and isinstance(cells, np.ndarray) and _is_whole(cells):
            found[name] = [] if np.nanmin(cells) < spans[name][0] or np.nanmax(cells) > spans[name][1] else [column]
    has_date = any(column.reason == "years" for column in columns) or (found.get("month") and found.get("day"))
    return [c for name in (spans if found.get("day") else _DATE_PARTS) for c in found.get(name, ())] if has_date else []


def _is_time(words: Sequence[str], cells: np.ndarray) -> bool:
    """Tell a clock, which may stand still, jump or run backwards, from a duration such as a reaction time."""
    if {"timestamp", "datetime"}.intersection(words) or "stamp" in words or cells.min() > 5e8:
        return True
    steps = np.diff(cells)
    steps = steps[steps != 0]
    if len(steps) + 1 < (3 if words[0] in _TIME_WORDS else _SHORTEST_RUN):
        return False
    # Durations may be sorted within groups, but only a clock keeps its beat between two restarts.
    beat = np.median(steps)
    return bool((steps * beat > 0).mean() > 0.99 or np.isclose(steps, beat, rtol=0.1, atol=0).mean() >= 0.8)


def _is_key(columns: Sequence[Column]) -> bool:
    """Whether an unnamed first column is a data frame's index, or the only one that looks like IDs."""
    first, *others = columns
    if not others or not isinstance(first.cells, np.ndarray) or not _is_whole(first.cells):
        return False
    if not first.name and all(column.name for column in others):
        return True
    is_unnamed = not first.name or is_default_name(first.name)
    return is_unnamed and _looks_like_ids(first) and not any(map(_looks_like_ids, others))


def _looks_like_ids(column: Column) -> bool:
    if (
        column.kind != "number"
        or len(cells := np.asarray(column.cells[:10_000])) < _SHORTEST_RUN
        or not _is_whole(cells)
    ):
        return False
    return _rises(cells) or bool(np.median(cells) >= 10_000 and len(np.unique(cells)) >= 0.9 * len(cells))


def _maybe_classes(features: Sequence[Column]) -> Column | None:
    """The last or first feature of a table with no names, if it has a few whole values, and fewer than any other."""
    if len(features) < 3 or not all(is_default_name(column.name) for column in features):
        return None
    for column in (features[-1], features[0]):
        if _is_whole(cells := column.array()) and 1 < (count := len(np.unique(cells))) <= min(12, len(cells) // 3):
            others = (other.array()[:: 1 + len(cells) // 1000] for other in features if other is not column)
            if all(len(np.unique(other)) > count for other in others):
                return column
    return None


def _rises(cells: np.ndarray) -> bool:
    return bool((cells[1:] > cells[:-1]).all())


def _is_running(cells: np.ndarray) -> bool:
    return len(cells) >= _SHORTEST_RUN and cells[-1] - cells[0] == len(cells) - 1 and _rises(cells)


def _is_whole(cells: np.ndarray) -> bool:
    return all(((part == np.floor(part)) | np.isnan(part)).all() for part in (cells[:100], cells))
