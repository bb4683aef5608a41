"""Where a table starts among the rows above it: titles, comments, the header and a units row.

Any row that could be data is data. What is left out or taken as names is told in a note.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from somviewer.core.data.columns import Role, cell_text, default_names
from somviewer.core.errors import InputError
from somviewer.formats.tables.parsing.dates import date_form
from somviewer.formats.tables.parsing.numbers import infinity, number_form
from somviewer.formats.tables.parsing.orange import declared_roles
from somviewer.formats.tables.parsing.words import MISSING, is_status, shape_of, tidy

# The layout is judged from this many rows, so it does not depend on the size of the file.
HEAD_ROWS = 200
_UNIT = re.compile(
    r"[\[(].*[\])]|\S*[°%‰µμΩ²³^/$€£]\S*( ?\S)?|(?!off?$|on$|low$|bdl$|nd$)[a-z]{1,3}[23]?"
    r"|deg ?\w*|[mk]?bar[ag]?|psi[ag]|mmhg|mmol|k?cal|units?"
    r"|(milli|centi|kilo)?(grams?|met(er|re)s?|lit(er|re)s?|seconds?)|minutes|hours|days|years|percent|counts?|[yhd]{2}.*[:-].*",
    re.IGNORECASE,
)


class Row(NamedTuple):
    """A line or sheet row, counted from 1, and its cells: texts, or floats from a spreadsheet."""

    line: int
    cells: list[Any]

    @property
    def is_blank(self) -> bool:
        return not any(not isinstance(cell, str) or tidy(cell) for cell in self.cells)

    @property
    def texts(self) -> list[str]:
        return [tidy(cell) if isinstance(cell, str) else cell_text(cell) for cell in self.cells]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.texts))

    @property
    def is_comment(self) -> bool:
        """Whether it starts as comments do. Labels such as '#12' and '#N/A' do not."""
        first = tidy(str(self.cells[0])) if self.cells else ""
        return first[:1] == "#" and (first[1:2] in " #" or len(self.cells) == 1) and sort_of(first) == "word"

    def sorts(self, columns: Sequence[int]) -> Counter[str]:
        return Counter(sort_of(self.cells[index]) for index in columns if index < len(self.cells))

    def number(self, index: int) -> float:
        cell = self.cells[index] if index < len(self.cells) else ""
        if not isinstance(cell, str):
            return cell
        form = number_form(shape_of(tidy(cell)))
        return float(np.clip(form.read([tidy(cell)])[0], -1e300, 1e300)) if form else np.nan

    def __str__(self) -> str:
        text = (" " if self.is_comment else ", ").join(self.filled)
        return text if len(text) <= 60 else text[:57] + "..."


@dataclass
class TableLayout:
    """`start` is the position of the first data row, and `valued` lists the columns that hold numbers or dates.

    `roles` has those that the header declares.
    """

    names: list[str]
    valued: list[int]
    start: int = 0
    header: Row | None = None
    units: Row | None = None
    notes: list[str] = field(default_factory=list)
    roles: list[Role | None] = field(default_factory=list)

    @property
    def width(self) -> int:
        return len(self.names)


def sort_of(cell: Any) -> str:
    """'value' for a number or date, 'blank', 'missing' for a word that stands for no value, or 'word'."""
    return _sort_of_shape(shape_of(tidy(cell))) if isinstance(cell, str) else "value"


@lru_cache(4096)
def _sort_of_shape(shape: str) -> str:
    form = number_form(shape)
    if (form and not form.bound) or date_form(shape) or infinity(shape) or shape.lower() in ("true", "false"):
        return "value"
    return "blank" if not shape else "missing" if shape.lower() in MISSING or is_status(shape) else "word"


def is_marked(text: str) -> bool:
    """Whether a text has the signs of a note, as in '* estimated' or 'Source: ...'."""
    return text.startswith(("#", "`", "*", "©", "(", "//")) or ": " in text + " "


def is_prose(text: str) -> bool:
    return is_marked(text) or text.count(" ") >= 2


def find_layout(rows: Sequence[Row], header_row: int | None, place: str) -> TableLayout:
    """The layout of the table that starts among `rows`. `place` is 'line' or 'row', for messages."""
    filled = [row for row in rows if row.line >= (header_row or 0) and not row.is_blank]
    if header_row and (not filled or filled[0].line != header_row):
        raise InputError(f"The header cannot be {place} {header_row:,}, which is empty. Choose another header row.")
    if not filled:
        raise InputError("The table is empty.")
    if header_row != 0 and (declared := _orange_layout(rows, filled, place)):
        return declared
    comments = next((index for index, row in enumerate(filled) if not row.is_comment), 0)
    filled = filled[: comments + HEAD_ROWS]
    width, valued = _body(filled[comments:])
    if header_row is None:
        header, data = _find_header(filled, width, valued)
    else:
        header, data = (filled[0], filled[1:]) if header_row else (None, filled)
    layout = TableLayout(list(default_names(width)), valued, header=header)
    if header:
        layout.names = _names(header, width, data)
        if data and _is_units(data[0], valued):
            layout.units = data[0]
    top, last = header or data[0], layout.units or header
    layout.start = rows.index(last) + 1 if last else rows.index(top)
    if titles := [row for row in rows[: rows.index(top)] if not row.is_blank]:
        layout.notes.append(left_out(titles, place, "above the table"))
    if layout.units:
        layout.notes.append(f"{place.capitalize()} {layout.units.line:,} ({layout.units}) holds units, not data.")
    if header and header_row is None and "value" in map(sort_of, header.cells):
        layout.notes.append(f"{place.capitalize()} {header.line:,} ({header}) was taken as the column names.")
    return layout


def _orange_layout(rows: Sequence[Row], filled: Sequence[Row], place: str) -> TableLayout | None:
    """The row of flags may be empty."""
    for at, (names, types, third) in enumerate(zip(filled[:10], filled[1:], filled[2:], strict=False)):
        for flags in (third, rows[rows.index(types) + 1]) if "value" not in map(sort_of, types.cells) else ():
            if len(names.cells) == len(types.cells) and (roles := declared_roles(types.texts, flags.texts)):
                notes = [left_out(filled[:at], place, "above the table")] if at else []
                notes.append(f"{place.capitalize()}s {types.line} and {flags.line} give Orange's types and roles.")
                valued = _body(filled[at + 2 :])[1]
                return TableLayout(names.texts, valued, rows.index(flags) + 1, names, notes=notes, roles=roles)
    return None


def left_out(rows: Sequence[Row], place: str, where: str) -> str:
    shown = "; ".join(map(str, rows[:3])) + ("; ..." if len(rows) > 3 else "")
    if len(rows) == 1:
        return f"{place.capitalize()} {rows[0].line:,}, {where}, was left out ({shown})."
    return f"{place.capitalize()}s {rows[0].line:,} to {rows[-1].line:,}, {where}, were left out ({shown})."


def _body(filled: Sequence[Row]) -> tuple[int, list[int]]:
    """The table's width, and its columns of values."""
    lengths = Counter(len(row.cells) for row in filled if sort_of(row.cells[-1]) == "value" or len(row.cells) > 1)
    width = max(lengths, key=lambda length: (lengths[length] * min(length, 8), length), default=1)
    if 2 * sum(lengths.values()) < len(filled) and lengths[width] < 3:
        width = 1
    full = [row.cells for row in filled if len(row.cells) == width]
    sample = full[len(full) // 3 :: 1 + len(full) // 30]
    sorts = [Counter(map(sort_of, column)) for column in zip(*sample, strict=True)]
    return width, [index for index, count in enumerate(sorts) if count["value"] >= max(1, count["word"])]


def _find_header(filled: list[Row], width: int, valued: list[int]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows below it, or else those from the first with data."""
    if not valued:
        start = max(range(len(filled[:20])), key=lambda at: min(len(filled[at].filled), max(2, width - 1), width))
        return filled[start], filled[start + 1 :]
    start = next((at for at in range(len(filled)) if _starts_data(filled, at, width, valued)), len(filled))
    # Names fill most of the width. Of the lowest run of such rows, group names and units repeat more than the header.
    least, run = min(width, max(len(row.filled) for row in filled[start : start + 5] or filled)) / 2, list[int]()
    for at, row in enumerate(filled[:start]):
        if len(row.filled) >= least and len(row.cells) >= width - 1 and _has_names(row, filled[start:], valued):
            run = [*run, at] if run and filled[run[-1]].line + 1 == row.line else [at]
    if run := [at for at in run if not filled[at].is_comment or len(filled[at].cells) == width]:
        names = run[:1] + [at for at in run[1:] if not _is_units(filled[at], valued, sure=True)]
        best = max(names, key=lambda at: (not all(map(is_prose, filled[at].filled)), len(set(filled[at].filled))))
        if not (filled[best].is_comment and re.search(r"[.:](\s|$)", " ".join(filled[best].filled))):
            return filled[best], filled[best + 1 :]
    while 0 < start < len(filled) and _may_be_a_row(filled[start - 1], filled[start]):
        start -= 1
    data = filled[start:] or filled
    is_header = _has_names(data[0], data[1:], valued) or _has_numbers_as_names(data, valued)
    return (data[0], data[1:]) if is_header else (None, data)


def _starts_data(filled: Sequence[Row], at: int, width: int, valued: Sequence[int]) -> bool:
    row = filled[at]
    sorts = row.sorts(valued)
    if row.is_comment or sorts["word"] > sorts["value"] or not sorts["value"] or len(row.cells) * 2 < width:
        return False
    if len(row.filled) > 3 or (len(row.cells) >= width and sort_of(row.cells[0]) != "word"):
        return True
    # A line such as 'Exported, 2024-05-01' is a detail if names follow that are wider, or set apart.
    for before, later in zip(filled[at : at + 40], filled[at + 1 : -1], strict=False):
        stands_out = len(later.filled) > len(row.filled) or later.line > before.line + 1
        if stands_out and len(later.filled) >= width - 1 and later.sorts(valued)["word"] == len(valued):
            is_repeat = any(later.cells == earlier.cells for earlier in filled[:at])
            return is_repeat or (at == 1 and len(filled[0].filled) == len(row.filled) == width)
        if len(later.filled) > 3:
            break
    return len(row.cells) >= width or at > 0


def _may_be_a_row(row: Row, below: Row) -> bool:
    """Whether a row right above data with no header may be one of its rows, with labels and no measurement."""
    fits = row.line + 1 == below.line and len(row.cells) == len(below.cells)
    return fits and not (row.is_comment or is_prose(row.filled[0]))


def _has_names(row: Row, below: Sequence[Row], valued: Sequence[int]) -> bool:
    """Whether a word stands over numbers, and is not one that also stands among them, as 'Off' or '<0.05' may."""
    texts = row.texts
    if valued == [0] and not texts[0] and all(texts[1:]) and not row.sorts(range(len(texts)))["value"]:
        # A data frame of texts, whose index has no name.
        return True
    words = [at for at in valued if at < len(texts) and (sort_of(texts[at]) == "word" or texts[at].lower() == "error")]
    others = [other.cells for other in below if other.cells != row.cells and len(other.cells) >= len(texts)]
    return any(all(shape_of(str(cells[at])) != shape_of(row.cells[at]) for cells in others) for at in words)


def _has_numbers_as_names(rows: Sequence[Row], valued: Sequence[int]) -> bool:
    """Whether the first row is a sequence, such as years, wavelengths or 1, 2, 3, and unlike the rows below."""
    numeric = [index for index in valued if not np.isnan(rows[0].number(index))]
    if len(numeric) < 2 or len(rows) < 2:
        return False
    numbers = np.array([[row.number(index) for index in numeric] for row in rows[:30]])
    head, body, steps = numbers[0], numbers[1:], np.diff(numbers[0])
    if not ((steps > 0).all() or (steps < 0).all()):
        return False
    if len(head) > 4 and not rows[0].texts[0] and all(row.texts[0] for row in rows[1:30]):
        return True
    low, high, is_even = np.fmin.reduce(body), np.fmax.reduce(body), bool((steps == steps[0]).all())
    if is_even and steps[0] == 1 and head[0] in (0, 1) and not (np.diff(body[0]) == 1).all():
        labels = zip(*(row.texts for row in rows[:30]), strict=False)
        # A word that heads a column of repeated labels, and is none of them, is a name. So is an empty corner.
        is_named = any(top not in rest and (not top or 2 * len(set(rest)) < len(rest)) for top, *rest in (
            column for at, column in enumerate(labels) if at not in numeric))  # fmt: skip
        return is_named or len(head) > 4 or (len(head) - head[0] > 1 and bool(((body % 1 > 0).mean(0) > 0.5).all()))
    if is_even and abs(steps[0]) <= 10 and ((head >= 1800) & (head <= 2100) & (head % 1 == 0)).all():
        return not (np.abs(body - head) < 50).all()
    return head.min() >= 100 and len(body) > 2 and bool(((head > 2 * high - low) | (head < 2 * low - high)).all())


def _names(header: Row, width: int, data: Sequence[Row]) -> list[str]:
    names = [" ".join(text.split()) for text in header.texts]
    if names[0] == "%" and len(names) == width + 1:
        del names[0]
    # NumPy marks its header as a comment, but the mark in '# of visits' belongs to the name.
    names[0] = re.sub(r"^#+ (?=\S+( [\[(].*)?$)", "", names[0])
    # R names no column for its row names, and so its header is one cell short.
    full = [row.texts for row in data[:30] if len(row.cells) == width == len(names) + 1]
    if full and all(row[-1] for row in full) and len({row[0] for row in full}) == len(full):
        names.insert(0, "")
    return names + [""] * (width - len(names))


def _is_units(row: Row, valued: Sequence[int], sure: bool = False) -> bool:
    """With `sure`, short words such as 'x' or 'age', which may as well be names, are not enough."""
    texts = [text.removeprefix("# ") for text in row.texts]
    if any(sort_of(text) == "value" and text != "1" for text in texts):
        return False
    words = [texts[index] for index in valued if index < len(texts) and sort_of(texts[index]) == "word"]
    units = [word for word in words if _UNIT.fullmatch(word)]
    if not words:
        return set(texts) == {"", "-"} or ("-" in texts and set(texts) <= {"", "-", "[-]"} and "[-]" in texts)
    labels = [text for index, text in enumerate(texts) if index not in valued and sort_of(text) == "word"]
    if ("1" in texts or not all(map(_UNIT.fullmatch, labels))) and len(set(units)) < 2:
        return False
    return 2 * len(units) >= len(words) and (not sure or not all(unit.isalnum() for unit in units))
