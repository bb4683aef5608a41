"""Tables in xlsx, xls and ods workbooks."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.limits import require_cells
from somviewer.core.progress import Cancelled, report, stage
from somviewer.core.wording import listed
from somviewer.formats.tables.encoding import opened
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.table import Table
from somviewer.formats.tables.table_layout import HEAD_ROWS, Row, find_layout

_TAIL_ROWS = 1000


def read_spreadsheet(
    path: str | Path,
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    day_first: bool | None = None,
    roles: Mapping[str, str] | None = None,
) -> Dataset:
    """The table on a sheet, which must be named if several hold data. `decimal` concerns numbers stored as text."""
    options = Options(decimal=decimal, header_row=header_row, sheet=sheet, day_first=day_first, roles=roles).checked()
    with workbook(path) as book:
        chosen = choose_sheet(book, sheet, Path(path).name)
    with stage(0, 0.8):
        table = sheet_table(sheet_rows(chosen), options)
    with stage(0.8, 1):
        return table.dataset(Path(path).name)


def sheet_names(path: str | Path) -> list[str]:
    with workbook(path) as book:
        return _worksheets(book)


@contextmanager
def workbook(path: str | Path) -> Iterator[Any]:
    from python_calamine import CalamineWorkbook

    with opened(path) as file:
        try:
            if zipfile.is_zipfile(file):
                _require_room(zipfile.ZipFile(file), Path(path).name)
            file.seek(0)
            with CalamineWorkbook.from_filelike(file) as book:
                yield book
        except (InputError, Cancelled, KeyboardInterrupt):
            raise
        # A damaged file can make the library panic, and that is no Exception.
        except BaseException as error:
            raise InputError(
                f"Cannot read '{Path(path).name}' as a workbook ({error}). It may be damaged or have a password; "
                "open it in a spreadsheet and save it again, or save it as CSV."
            ) from error


def _require_room(archive: zipfile.ZipFile, name: str) -> None:
    """Refuse an xlsx file whose sheets claim more cells than the memory holds."""
    for member in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
            continue
        with archive.open(member) as part:
            head = part.read(2**16)
        if corner := re.search(rb'dimension ref="\w+:([A-Z]{1,7})(\d{1,18})"', head):
            columns = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(corner[1])))
            require_cells(f"A sheet of '{name}'", int(corner[2]), columns)


def _worksheets(book: Any) -> list[str]:
    return [sheet.name for sheet in book.sheets_metadata if str(sheet.typ).endswith("WorkSheet")]


def choose_sheet(book: Any, name: str | None, file_name: str) -> Any:
    names = _worksheets(book)
    if name is not None:
        if name not in names:
            raise ChoiceNeeded(f"'{file_name}' has no sheet {name!r}. Choose one of {listed(names)}.", {"sheet": names})
        return book.get_sheet_by_name(name, load_merged_cells=False)
    filled = [sheet for each in names if (sheet := choose_sheet(book, each, file_name)).height]
    if not filled:
        raise InputError(f"'{file_name}' has no sheet with data.")
    if len(filled) > 1:
        names = [sheet.name for sheet in filled]
        raise ChoiceNeeded(f"'{file_name}' has data on the sheets {listed(names)}. Choose one.", {"sheet": names})
    return filled[0]


def sheet_rows(sheet: Any) -> Iterator[Row]:
    """The rows from the sheet's first, with each cell as a float or as the text that a CSV file would hold."""
    for index, cells in enumerate(sheet.iter_rows() if sheet.height else ()):
        if index % 1000 == 0:
            report(index / (sheet.end[0] + 1))
        yield Row(index + 1, [cell if type(cell) in (float, str) else _plain(cell) for cell in cells])


def _plain(cell: Any) -> float | str:
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    return float(cell) if type(cell) is int and abs(cell) < 2**53 else str(cell)


def sheet_table(rows: Iterator[Row], options: Options, complete: bool = True) -> Table:
    """Unless the rows are `complete`, the last ones cannot be a footer."""
    head: list[Row] = []
    filled = 0
    for row in rows:
        head.append(row)
        filled += row.line >= (options.header_row or 0) and not row.is_blank
        if filled == HEAD_ROWS:
            break
    table = Table(find_layout(head, options.header_row, "row"), options, from_sheet=True)
    last = first = head[table.layout.start :]
    while more := list(islice(rows, _TAIL_ROWS)):
        table.add_rows(last[:-_TAIL_ROWS])
        last = last[-_TAIL_ROWS:] + more
    if complete:
        table.add_last_rows(last, first if len(table) else ())
    else:
        table.add_rows(last)
    return table
