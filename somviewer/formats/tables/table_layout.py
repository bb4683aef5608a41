"""Where a table lies among the rows around it: titles, the header, a units row, totals and footers."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from somviewer.core.data.columns import cell_text, default_names
from somviewer.core.errors import InputError
from somviewer.formats.tables.parsing.dates import date_form
from somviewer.formats.tables.parsing.numbers import infinity, number_form
from somviewer.formats.tables.parsing.words import MISSING, is_status, shape_of, tidy

# The layout is judged from this many rows, so it does not depend on the size of the file.
HEAD_ROWS = 200
_UNIT = re.compile(
    r"[\[(].*[\])]|\S*[°%‰µμΩ²³^/$€£]\S*( ?\S)?|(?!off?$|on$|low$|bdl$|nd$)[a-z]{1,3}[23]?"
    r"|deg ?\w*|[mk]?bar[ag]?|psi[ag]|mmhg|mmol|k?cal|units?"
    r"|(milli|centi|kilo)?(grams?|met(er|re)s?|lit(er|re)s?|seconds?)|minutes|hours|days|years|percent|counts?|[yhd]{2}.*[:-].*",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"((grand|sub|overall) ?)?(totals?|totale|sum|summe|gesamt\w*)( ?[:(].*)?|合计|合計|итого", re.I)
_STATISTIC = re.compile(r"(average|avg|mean|median|mittelwert|count|std|stdev|sd|minimum|maximum|min|max)\.?:?", re.I)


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

    def __str__(self) -> str:
        text = ", ".join(filter(None, self.texts))
        return text if len(text) <= 60 else text[:57] + "..."


@dataclass
class TableLayout:
    """`start` is the position of the first data row, and `valued` lists the columns that hold numbers or dates."""

    names: list[str]
    valued: list[int]
    start: int = 0
    header: Row | None = None
    units: Row | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def width(self) -> int:
        return len(self.names)


def sort_of(cell: Any) -> str:
    """'value' for a number or date, 'blank', 'missing' for a word that stands for no value, or 'word'."""
    return _sort_of_shape(shape_of(tidy(cell))) if isinstance(cell, str) else "value"


@lru_cache(4096)
def _sort_of_shape(shape: str) -> str:
    if number_form(shape) or date_form(shape) or infinity(shape) or shape.lower() in ("true", "false"):
        return "value"
    return "blank" if not shape else "missing" if shape.lower() in MISSING or is_status(shape) else "word"


def find_layout(rows: Sequence[Row], header_row: int | None, place: str) -> TableLayout:
    """The layout of the table that starts among `rows`. `place` is 'line' or 'row', for messages."""
    first = next((index for index, row in enumerate(rows) if row.line >= (header_row or 0) and not row.is_blank), None)
    if header_row and (first is None or rows[first].line != header_row):
        raise InputError(f"The header cannot be {place} {header_row:,}, which is empty. Choose another header row.")
    if first is None:
        raise InputError("The table is empty.")
    filled = [row for row in rows[first : first + HEAD_ROWS] if not row.is_blank]
    width, valued = _body(filled)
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


def _sorts(row: Row, columns: Sequence[int]) -> Counter[str]:
    return Counter(sort_of(row.cells[index]) if index < len(row.cells) else "blank" for index in columns)


def _find_header(filled: list[Row], width: int, valued: list[int]) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows from the first one below it or from the first with data."""
    if not valued:
        start = max(range(len(filled[:20])), key=lambda index: min(_breadth(filled[index]), max(2, width - 1), width))
        return filled[start], filled[start + 1 :]
    start = next((index for index in range(len(filled)) if _starts_data(filled, index, width, valued)), len(filled))
    above = [index for index in range(start) if _breadth(filled[index]) * 2 >= min(width, _breadth(filled[-1]))]
    above = [index for index in above if width > 1 or index == start - 1 or not _is_prose(filled[index])]
    if above:
        # Of the rows that touch the lowest one, the header names most columns; group names and units repeat.
        block = [index for index in above if filled[above[-1]].line - filled[index].line == above[-1] - index]
        names = [index for index in block if len(filled[index].cells) >= width - 1 and _has_word(filled[index])]
        names = names[:1] + [index for index in names[1:] if not _is_units(filled[index], valued, sure=True)]
        if names:
            best = max(names, key=lambda index: (not _is_prose(filled[index]), _header_score(filled[index], valued)))
            if _sorts(filled[best], valued)["word"] or _is_named(filled[best], valued):
                return filled[best], filled[best + 1 :]
        start = block[0]
    while 0 < start < len(filled) and _lacks_only_values(filled[start - 1], filled[start], valued):
        start -= 1
    data = filled[start:] or filled
    return (data[0], data[1:]) if _is_numeric_header(data, valued) else (None, data)


def _starts_data(filled: Sequence[Row], index: int, width: int, valued: Sequence[int]) -> bool:
    row = filled[index]
    sorts = _sorts(row, valued)
    if not sorts["value"] or sorts["word"] > sorts["value"] or row.texts[0].startswith(("# ", "//")):
        return False
    if _breadth(row) > 3 or (len(row.cells) >= width and sort_of(row.cells[0]) != "word"):
        return True
    # A line such as 'Exported, 2024-05-01' is a detail above the table if a header follows.
    narrow = _breadth(row) < width
    if index == 1 and not narrow and _breadth(filled[0]) == width and _sorts(filled[:3][-1], valued)["value"]:
        return True
    for before, later in zip(filled[index : index + 40], filled[index + 1 :], strict=False):
        apart = later.line > before.line + 1
        if (narrow or apart) and _sorts(later, valued)["word"] == len(valued) and _breadth(later) >= width - 1:
            repeated = any(later.cells == earlier.cells for earlier in filled[:index])
            return repeated or later is filled[-1] or (not apart and _breadth(later) <= _breadth(row))
        if _breadth(later) > 3:
            break
    return len(row.cells) >= width or index > 0


def _lacks_only_values(row: Row, below: Row, valued: Sequence[int]) -> bool:
    """Whether a row right above headerless data may be one of its rows, with labels and no measurement."""
    fits = row.line + 1 == below.line and len(row.cells) == len(below.cells)
    return fits and not _sorts(row, valued)["word"] and not row.texts[0].startswith("#")


def _breadth(row: Row) -> int:
    return sum(map(bool, row.texts))


def _has_word(row: Row) -> bool:
    return any(sort_of(cell) == "word" or str(cell).lower() in ("error", "fault") for cell in row.cells)


def _is_prose(row: Row) -> bool:
    text = row.texts[0]
    return _breadth(row) <= 2 and (text.startswith(("#", "`")) or ":" in text or text.count(" ") >= 3)


def _is_named(row: Row, valued: Sequence[int]) -> bool:
    """Whether a row with no ordinary word over its numbers is a header all the same, as 'name, error' is."""
    return any(index < len(row.cells) and row.texts[index].lower() in ("error", "fault") for index in valued)


def _header_score(row: Row, valued: Sequence[int]) -> tuple[bool, int]:
    return _sorts(row, valued)["word"] > 0, len(set(row.texts) - {""})


def _is_numeric_header(rows: Sequence[Row], valued: Sequence[int]) -> bool:
    """Whether the first row names columns with numbers, such as years, wavelengths or 0, 1, 2."""
    sorts = _sorts(rows[0], valued)
    if sorts["word"] or len(rows) < 2:
        return bool(sorts["word"])
    numeric = [index for index in valued if not np.isnan(_number(rows[0], index))]
    if len(numeric) < 2:
        return False
    head, *rest = np.array([[_number(row, index) for index in numeric] for row in rows[:30]])
    body = np.array(rest)
    if [rows[0].texts[index] for index in numeric] == list(map(str, range(len(numeric)))):
        # A data frame's default names, unless the rows below look just the same.
        has_index, fractions = not rows[0].texts[0], (body % 1 > 0).any(0)
        return bool(has_index or fractions.all() or (len(head) > 4 and (np.diff(body[0]) != 1).any()))
    steps = np.diff(head)
    if not ((steps > 0).all() or (steps < 0).all()) or head.min() < 100:
        return False
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    are_years = ((head >= 1800) & (head <= 2100) & (head % 1 == 0)).all() and (steps == steps[0]).all()
    if are_years and abs(steps[0]) <= 10:
        return not (np.abs(body - head) < 50).all()
    return len(body) > 2 and bool(((head > 2 * high - low) | (head < 2 * low - high)).all())


def _number(row: Row, index: int) -> float:
    cell = row.cells[index] if index < len(row.cells) else ""
    if not isinstance(cell, str):
        return cell
    form = number_form(shape_of(tidy(cell)))
    return float(np.clip(form.read([tidy(cell)])[0], -1e300, 1e300)) if form else np.nan


def _names(header: Row, width: int, data: Sequence[Row]) -> list[str]:
    names = [" ".join(text.split()) for text in header.texts]
    if names[0] in ("#", "%") and len(names) == width + 1:
        del names[0]
    names[0] = names[0].removeprefix("# ")
    # R names no column for its row names, and so its header is one cell short.
    full = [row.texts for row in data[:30] if len(row.cells) == width]
    if len(names) == width - 1 and full and all(row[-1] for row in full) and len({r[0] for r in full}) == len(full):
        names.insert(0, "")
    return names + [""] * (width - len(names))


def _is_units(row: Row, valued: Sequence[int], sure: bool = False) -> bool:
    """With `sure`, short words such as 'x' or 'age', which may as well be names, are not enough."""
    texts = row.texts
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


def split_footer(rows: list[Row], layout: TableLayout, earlier: Sequence[Row] = ()) -> tuple[list[Row], list[Row]]:
    """The table's last rows without its totals and remarks, and those. `earlier` are some rows from further up."""
    filled = [index for index, row in enumerate(rows) if not row.is_blank]
    end = len(filled)
    for position in range(len(filled) - 1, max(0 if not earlier else -1, len(filled) - 40), -1):
        row = rows[filled[position]]
        others = [*earlier, *(rows[index] for index in filled[max(0, position - HEAD_ROWS) : position])]
        after_gap = filled[position] > 0 and rows[filled[position] - 1].is_blank
        if _is_footer(row, layout, others, after_gap):
            end = position
        elif _breadth(row) > 2 or _breadth(row) == layout.width or sort_of(row.cells[0]) != "word":
            break
        elif after_gap and (len(row.cells) < layout.width or 0 in layout.valued):
            end = position
    cut = filled[end] if end < len(filled) else len(rows)
    return rows[:cut], [rows[index] for index in filled[end:]]


def _is_footer(row: Row, layout: TableLayout, others: Sequence[Row], after_gap: bool) -> bool:
    texts = row.texts
    at, text = next((index, text) for index, text in enumerate(texts) if text)
    if sort_of(text) == "value" or (sort_of(text) == "missing" and text != "---"):
        return False
    if any(at < len(other.cells) and other.cells[at] == row.cells[at] for other in others):
        return False
    if _TOTAL.fullmatch(text):
        return bool(layout.valued)
    misplaced = at in layout.valued
    if _STATISTIC.fullmatch(text):
        summed = any(_TOTAL.fullmatch(cell) or _STATISTIC.fullmatch(cell) for cell in others[-1].texts[at : at + 1])
        return misplaced or after_gap or summed or (len(others) > 20 and text.lower() != "max" and bool(layout.valued))
    is_prose = text.startswith(("#", "`", "*", "©", "(")) or ":" in text or text.count(" ") >= 2
    fits = len(texts) == layout.width
    if fits and not misplaced and text[0].isalnum() and ":" not in text:
        # A long name with no measurements is a row; a remark is far longer than the labels above it.
        longest = max((str(other.cells[at]).count(" ") for other in others if at < len(other.cells)), default=0)
        is_prose = text.count(" ") > longest + 2 or text.lower().startswith("end of ")
    if _sorts(row, layout.valued)["value"]:
        return (is_prose and not fits) or (misplaced and _breadth(row) <= 2 < layout.width and (is_prose or not fits))
    if not layout.valued or _sorts(row, layout.valued)["missing"]:
        return is_prose and not fits
    if layout.width == 1:
        return is_prose or after_gap or " " in text
    return not fits or (misplaced and _breadth(row) == 1) or ((after_gap or is_prose) and _breadth(row) <= 2)
