"""What may follow a table's last row: remarks, a no-data code, and totals or averages."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.formats.tables.table_layout import Row, TableLayout, is_marked, is_prose, sort_of

_NINES = re.compile(r"(-9|99)9*(\.9*0*)?")
_CREDIT = re.compile(r"(data )?(sources?|notes?|quellen?|fuentes?|fontes?) ?:|notes$", re.I)
_SUMMARIES: dict[str, tuple[Callable[[np.ndarray], Any], ...]] = {
    r"((grand|sub|overall) ?)?(totals?|totale|totaal|sum|summe|gesamt\w*)|合计|合計|итого": (np.sum,),
    "average|avg|mean|mittelwert|moyenne": (np.mean,),
    "median": (np.median,),
    "count|n": (len,),
    r"std?\.? ?(dev)?|sd|standard deviation": (np.std, partial(np.std, ddof=1)),
    "min|minimum": (np.min,),
    "max|maximum": (np.max,),
}


def split_remarks(rows: list[Row], layout: TableLayout) -> tuple[list[Row], list[Row], tuple[float, ...]]:
    """The last rows without the remarks below them, those remarks, and the no-data code that they give."""
    filled = [row for row in rows if not row.is_blank]
    gaps = [at for at in range(1, len(filled)) if filled[at].line > filled[at - 1].line + 1]
    end, codes = len(filled), tuple[float, ...]()
    for at in range(len(filled) - 1, 0, -1):
        row = filled[at]
        if len(row.cells) == 1 and layout.width > 2 and _NINES.fullmatch(row.texts[0]):
            # NOAA's indices give the code, in nines, on a line of its own and then any text.
            end, codes = at, (row.number(0),)
        elif end == at + 1 and _is_remark(row, filled[max(0, at - 200) : at], layout, gaps):
            end = at
        elif layout.width > 2 and _CREDIT.match(row.filled[0]) and all(len(r.filled) == 1 for r in filled[at:end]):
            # The lines of a footnote may each look like a name with no numbers.
            end = at
        elif 2 * row.sorts(layout.valued)["value"] >= len(layout.valued) and len(row.cells) == layout.width:
            break
    return (rows, [], ()) if end == len(filled) else (rows[: rows.index(filled[end])], filled[end:], codes)


def _is_remark(row: Row, above: Sequence[Row], layout: TableLayout, gaps: Sequence[int]) -> bool:
    """Whether a row is text that cannot be one of the table's. Lacking numbers is not enough."""
    at, text = next((index, text) for index, text in enumerate(row.texts) if text)
    if sort_of(text) != "word" and text != "---":
        return False
    sorts, fits = row.sorts(layout.valued), len(row.cells) == layout.width
    is_full = [any(other.sorts(layout.valued[:20])[sort] for sort in ("value", "missing")) for other in above]
    labels = [
        str(other.cells[at]).strip()
        for other, full in zip(above, is_full, strict=True)
        if full and at < len(other.cells)
    ]
    if text in labels:
        return False
    is_apart = 0 < len(gaps) <= 2 and (row.line > above[-1].line + 1 or not is_full[-1])
    is_misplaced = at in layout.valued and len(row.filled) <= 2 < layout.width
    # A few words in the place of a label are a name, and so is any text among others like it.
    is_name = text[0].isalnum() and ":" not in text and (text.istitle() or (text.count(" ") < 4 and not is_apart))
    is_like = is_marked if is_marked(text) else is_prose
    is_wordy = is_like(text) and not any(map(is_like, labels)) and (at in layout.valued or not is_name)
    if sorts["value"] or sorts["missing"] or not layout.valued:
        return (is_wordy and (not fits or (is_apart and len(row.filled) < layout.width))) or (
            is_misplaced and (is_apart or not fits)
        )
    return is_misplaced or (
        (len(row.filled) <= 2 or not fits) and (is_wordy or (is_apart and (not fits or at in layout.valued)))
    )


def summaries_of(row: Row) -> tuple[Callable[[np.ndarray], Any], ...]:
    """The statistics that a row's first word may stand for, if it is one such as 'Total'."""
    label = next(iter(row.filled), "")
    return next(
        (each for words, each in _SUMMARIES.items() if re.fullmatch(rf"({words})\.?( ?[:(].*)?", label, re.I)), ()
    )


def is_summary(row: Row, columns: Sequence[tuple[float, np.ndarray]]) -> bool:
    """Whether a row's numbers are the summary that it is named for. Each comes with the numbers above it."""
    statistics, found = summaries_of(row), []
    for value, above in columns:
        if np.isfinite(value) and len(above := above[np.isfinite(above)]) > (np.sum not in statistics):
            # The number may be rounded, and so may those above it.
            slack = 0.5 * 10.0 ** min(0, int(Decimal(repr(value)).normalize().as_tuple().exponent)) + 1e-3 * abs(value)
            with np.errstate(all="ignore"):
                matches = any(abs(statistic(above) - value) <= slack for statistic in statistics)
            # Among totals, a price or a share is an average.
            if matches or not (np.sum in statistics and above.min() <= value <= above.max()):
                found.append(matches)
    return bool(found) and all(found)


def ends_in_sums(columns: Sequence[Column]) -> bool:
    """Whether the last row has only numbers, each the sum of those above it."""
    filled = [column for column in columns if column.text(len(column.cells) - 1)]
    if len(filled) < 2 or len(filled[0].cells) < 4 or any(column.kind != "number" for column in filled):
        return False
    with np.errstate(all="ignore"):
        return all(cells[-1] and np.isclose(np.nansum(cells[:-1]), cells[-1]) for cells in map(Column.array, filled))
