"""Writing columns as CSV, TSV, xlsx, or text for the clipboard."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Categories, Column, cell_text
from somviewer.core.errors import InputError
from somviewer.core.progress import report
from somviewer.formats.atomic import replacing
from somviewer.formats.files import require_suffix
from somviewer.formats.tables.database import connect
from somviewer.formats.tables.parsing.dates import DAY_ZERO
from somviewer.formats.tables.parsing.numbers import number_form
from somviewer.formats.tables.parsing.words import FORMULA, shape_of

XLSX_ROWS, XLSX_COLUMNS, XLSX_TEXT = 1_048_576, 16_384, 32_767
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_SURE_POINT = re.compile(r"\b0\.|\d{4}\.|\.(?!\d{3}\b)")
# Fewer numbers than this are formatted faster here than duckdb sets itself up for them.
_FEW = 20_000
# Excel's count of days is wrong before this one.
_EXCEL_FIRST = np.datetime64("1900-03-01", "us")


def write_table(columns: Sequence[Column], path: str | Path) -> None:
    """Write .csv, .tsv or .xlsx, with numbers that read back exactly and text that no spreadsheet runs."""
    suffix = require_suffix(Path(path), "table")
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            _write_xlsx(columns, scratch)
            return
        # Excel reads UTF-8 only after a byte-order mark, which other programs are better off without.
        texts = [[c.name, *(c.cells.names if isinstance(c.cells, Categories) else ())] for c in columns]
        encoding = "utf-8" if all("".join(each).isascii() for each in texts) else "utf-8-sig"
        with scratch.open("w", encoding=encoding, errors="replace", newline="") as file:
            for text in _lines(columns, _SEPARATORS[suffix]):
                file.write(text)


def table_text(columns: Sequence[Column]) -> str:
    """The columns as tab-separated lines under a header, ready to paste into a spreadsheet."""
    return "".join(_lines(columns, "\t"))


def _lines(columns: Sequence[Column], separator: str) -> Iterator[str]:
    yield separator.join(_field(column.name) for column in columns) + "\n"
    runs = [(kind, list(run)) for kind, run in groupby(columns, lambda column: column.kind)]
    units = {column: _date_unit(column.array()) for column in columns if column.kind == "date"}

    def block(rows: slice) -> str:
        fields = []
        for kind, run in runs:
            if kind == "number":
                lines = _joined_numbers([column.take(rows).array() for column in run], separator)
                fields.append(_unmistakable(lines) if separator == "\t" else lines)
            elif kind == "date":
                fields += [_dates(column.take(rows).array(), units[column]) for column in run]
            else:
                fields += [_fields(column.categories[rows]) for column in run]
        return "".join([(separator.join(row) or '""') + "\n" for row in zip(*fields, strict=True)])

    yield from map_chunks(block, len(columns[0].cells), int(np.clip(2**20 // len(columns), 100, 2**14)))


def _field(text: str) -> str:
    if FORMULA.match(text) and not ((form := number_form(shape_of(text))) and form.bare):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _fields(cells: Categories) -> list[str]:
    fields = {code: _field(cells.names[code]) if code >= 0 else "" for code in np.unique(cells.codes).tolist()}
    return [fields[code] for code in cells.codes.tolist()]


def _date_unit(dates: np.ndarray) -> Any:
    """The coarsest unit that keeps every date, so that a column is written in one form."""
    known = dates[~np.isnat(dates)]
    return next((unit for unit in ("D", "s", "ms", "us") if (known.astype(f"M8[{unit}]") == known).all()), "ns")


def _dates(dates: np.ndarray, unit: Any) -> list[str]:
    return ["" if text == "NaT" else text.replace("T", " ") for text in np.datetime_as_string(dates, unit).tolist()]


def _joined_numbers(arrays: Sequence[np.ndarray], separator: str) -> list[str]:
    """One text per row: the shortest digits that read back as each number, with `separator` between them."""
    if len(arrays[0]) < 1000 or (len(arrays) * len(arrays[0]) < _FEW and len(arrays[0]) < 2**14):
        columns = [[_number(value) for value in array.astype(float).tolist()] for array in arrays]
        return [separator.join(row) for row in zip(*columns, strict=True)]
    block = {f"c{index}": np.ascontiguousarray(array, float) for index, array in enumerate(arrays)}
    fields = ", ".join(
        f"CASE WHEN {name} IS NULL OR isnan({name}) THEN '' "
        f"WHEN {name} = trunc({name}) AND abs({name}) < 1e16 THEN {name}::BIGINT::VARCHAR ELSE {name}::VARCHAR END"
        for name in block
    )
    with connect() as connection:
        connection.register("block", block)
        found = connection.execute(f"SELECT concat_ws(?, {fields}) AS line FROM block", [separator]).fetchnumpy()
    return list(found["line"])


def _unmistakable(lines: list[str]) -> list[str]:
    """Between tabs, 1.234 may also mean 1234. If no other number shows that it does not, it becomes 1.2340."""
    if any(map(_SURE_POINT.search, lines)):
        return lines
    return [re.sub(r"\.\d+", r"\g<0>0", line) for line in lines]


def _number(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0") if value == value else ""


class _Exact(float):
    """xlsxwriter formats numbers with 16 digits, one too few to read back the same."""

    def __format__(self, _: str) -> str:
        return _number(self)


def _write_xlsx(columns: Sequence[Column], path: Path) -> None:
    rows = len(columns[0].cells)
    if rows >= XLSX_ROWS or len(columns) > XLSX_COLUMNS:
        raise InputError(
            f"The table has {rows:,} rows and {len(columns):,} columns, and an xlsx sheet holds at most "
            f"{XLSX_ROWS - 1:,} and {XLSX_COLUMNS:,}. Save it as .csv, or select fewer rows."
        )
    with new_workbook(path, constant_memory=True, use_zip64=rows * len(columns) > 10**7) as book:
        _fill_sheet(book, book.add_worksheet(), columns)


@contextmanager
def new_workbook(path: Path, **options: bool) -> Iterator[Any]:
    """An xlsxwriter workbook that is written on leaving the block. Its scratch files go, also after a cancel."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with TemporaryDirectory(prefix="somviewer-") as folder:
        book = Workbook(path, {"tmpdir": folder, **options})
        try:
            yield book
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error
        finally:
            for sheet in book.worksheets() if book.constant_memory else ():
                sheet.row_data_fh.close()
            book.fileclosed = True


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if len(text) >= XLSX_TEXT:
        raise InputError(f"Row {row:,} has a text of {len(text):,} characters, too long for xlsx. Save as .csv.")
    # xlsxwriter would take <r>...</r> for markup. A blank after it is dropped when the file is read.
    text = text + " " if text.startswith("<r>") else text
    sheet.write_string(row, column, "'" + text if text[:1] == "'" and FORMULA.match(text) else text, style)


def _fill_sheet(book: Any, sheet: Any, columns: Sequence[Column]) -> None:
    bold, styles = book.add_format({"bold": True}), {}
    for index, column in enumerate(columns):
        write_text(sheet, 0, index, column.name, bold)
        if column.kind == "date":
            form = {"D": "yyyy-mm-dd", "s": "yyyy-mm-dd hh:mm:ss"}.get(_date_unit(column.array()))
            styles[index] = book.add_format({"num_format": form or "yyyy-mm-dd hh:mm:ss.000"})
        sheet.set_column(index, index, min(40, max(20 if index in styles else 10, len(column.name) + 2)))
    sheet.freeze_panes(1, 0)
    rows, size = len(columns[0].cells), max(1, _FEW // len(columns))
    for start in range(0, rows, size):
        report(start / rows)
        block = [_sheet_values(column.take(slice(start, start + size))) for column in columns]
        for row, cells in enumerate(zip(*block, strict=True), start + 1):
            for index, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write_number(row, index, _Exact(cell), styles.get(index))
                elif cell:
                    write_text(sheet, row, index, cell)


def _sheet_values(column: Column) -> list[Any]:
    """Floats, and text for whatever a sheet cannot hold as a number."""
    cells = column.array()
    if column.kind == "text":
        return cells.tolist()
    numbers = cells
    if column.kind == "date":
        # Spreadsheets keep times to the millisecond.
        fits = (cells >= _EXCEL_FIRST) & (cells == cells.astype("M8[ms]"))
        numbers = np.where(fits, (cells.astype("M8[us]") - DAY_ZERO) / np.timedelta64(1, "D"), np.nan)
    values = numbers.tolist()
    for row in np.flatnonzero(~np.isfinite(numbers)):
        values[row] = cell_text(cells[row])
    return values
