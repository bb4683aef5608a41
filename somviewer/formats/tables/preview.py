"""A quick look at the start of a table, for a dialog in which the user tries out options."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.formats.files import suffix_of
from somviewer.formats.registry import FORMATS
from somviewer.formats.tables.encoding import file_encoding, opened, text_pieces
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.spreadsheet import sheet_data, sheet_rows, sheet_table
from somviewer.formats.tables.table import Table
from somviewer.formats.tables.table_layout import HEAD_ROWS, Row
from somviewer.formats.tables.text import PASTED, TAIL, Head, pasted_pieces
from somviewer.formats.workbooks.workbook import Sheet, open_sheet, sheet_names

SHOWN_ROWS = 100
_SHEET_ROWS = 1000


@dataclass
class Preview:
    """The options in force, given or found, and what they make of the first rows.

    An option is None where it does not apply, or is still open; `choices` then has the values that would settle it.
    `rows` are the first rows as they are in the file, and `lines` their line or sheet row numbers. `data` is made from
    the first rows only, unless `complete`. Either `data` or `problem` is None.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    sheets: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    data: Dataset | None = None
    complete: bool = False
    problem: str | None = None
    choices: dict[str, Any] = field(default_factory=dict)


def preview(source: Path | str, **options: Any) -> Preview:
    """Look at a text or workbook (a Path) or at pasted text (a str). Bad input becomes `problem`."""
    given = Options(**options)
    seen = Preview(given.separator, given.decimal, given.encoding, given.header_row, given.sheet, given.day_first)
    try:
        given.checked()
        if isinstance(source, str):
            _look_at_text(seen, pasted_pieces(source), given, PASTED)
        elif suffix_of(source) in FORMATS and "sheet" in FORMATS[suffix_of(source)].options:
            _look_at_sheet(seen, source, given)
        else:
            encoding = given.encoding or file_encoding(source)
            seen.encoding = "utf-8" if encoding == "ascii" else encoding
            with closing(text_pieces(source, encoding, TAIL)) as pieces:
                _look_at_text(seen, pieces, given, source.name)
    except InputError as error:
        seen.problem = str(error)
        if isinstance(error, ChoiceNeeded):
            seen.choices = error.choices
    return seen


def _look_at_text(seen: Preview, pieces: Iterator[str], options: Options, name: str) -> None:
    head, rest = Head.of(pieces, options, name)
    seen.separator, seen.complete = head.options.separator, not rest
    _show(seen, list(islice(replace(head.splitter, lenient=True).rows(head.text), SHOWN_ROWS)))
    table = head.table()
    (table.add_rows if rest else table.add_last_rows)(head.rows[table.layout.start :])
    _interpret(seen, table, lambda: table.dataset(name))


def _look_at_sheet(seen: Preview, path: Path, options: Options) -> None:
    seen.sheets = sheet_names(path)
    with opened(path):
        status = path.stat()
    most = _SHEET_ROWS * (1 + ((options.header_row or 0) + HEAD_ROWS) // _SHEET_ROWS)
    sheet, rows = _first_rows(path, options.sheet, most, (status.st_mtime_ns, status.st_size))
    seen.sheet, seen.complete = sheet.name, len(rows) < most
    _show(seen, rows)
    table = sheet_table(iter(rows), options, seen.complete)
    _interpret(seen, table, lambda: sheet_data(table, sheet, path.name))


@lru_cache(1)
def _first_rows(path: Path, name: str | None, most: int, _version: object) -> tuple[Sheet, list[Row]]:
    """The library reads a sheet only as a whole, so its start is kept while the user tries options."""
    sheet = open_sheet(path, name)
    return replace(sheet, cells=None), list(islice(sheet_rows(sheet), min(most, 2**31)))


def _show(seen: Preview, rows: list[Row]) -> None:
    seen.rows, seen.lines = [row.texts for row in rows[:SHOWN_ROWS]], [row.line for row in rows[:SHOWN_ROWS]]


def _interpret(seen: Preview, table: Table, read: Callable[[], Dataset]) -> None:
    seen.header_row = table.layout.header.line if table.layout.header else 0
    seen.data = read()
    marks, orders = table.conventions.marks, table.conventions.day_orders
    seen.decimal = seen.decimal or ("," if marks == {","} else ".")
    if seen.day_first is None and len(orders) == 1:
        (seen.day_first,) = orders
