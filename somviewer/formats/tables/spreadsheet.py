"""Tables in xlsx, xls and ods workbooks."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.progress import report, stage
from somviewer.core.wording import counted
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.table import Table
from somviewer.formats.tables.table_layout import HEAD_ROWS, Row, find_layout
from somviewer.formats.workbooks.workbook import Sheet, open_sheet

_TAIL_ROWS = 1000


def read_spreadsheet(path: str | Path, **options: Any) -> Dataset:
    """The table on a sheet, which must be named if several hold data. `decimal` concerns numbers stored as text."""
    given = Options(**options).checked()
    sheet = open_sheet(Path(path), given.sheet)
    with stage(0, 0.8):
        table = sheet_table(sheet_rows(sheet), given)
    with stage(0.8, 1):
        return sheet_data(table, sheet, Path(path).name)


def sheet_data(table: Table, sheet: Sheet, name: str) -> Dataset:
    """Hidden rows are rows like any other, and a label tells which they are."""
    is_hidden = np.isin(table.lines, sheet.hidden_rows)
    table.notes += sheet.notes
    if not is_hidden.any():
        return table.dataset(name)
    hidden = counted(int(is_hidden.sum()), "row")
    table.notes.append(
        f"The sheet hides or filters out {hidden}. All rows were read, and the label 'hidden' tells which."
    )
    label = Column("hidden", Categories(is_hidden.astype(np.int32), np.array(["no", "yes"], object)), "label")
    data = table.dataset(name)
    return Dataset.from_columns([*data.columns, label], name=name, notes=data.notes)


def sheet_rows(sheet: Sheet) -> Iterator[Row]:
    """The rows from the sheet's first, with each cell as a float or as the text that a CSV file would hold."""
    for index, cells in enumerate(sheet.rows()):
        if index % 1000 == 0:
            report(index / sheet.height)
        yield Row(index + 1, [cell if type(cell) in (float, str) else _plain(cell) for cell in cells])


def _plain(cell: Any) -> float | str:
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    # An error cell has its text, such as #DIV/0!, as its value.
    return float(cell) if type(cell) is int and abs(cell) < 2**53 else str(getattr(cell, "value", cell))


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
    last = head[table.layout.start :]
    while more := list(islice(rows, _TAIL_ROWS)):
        table.add_rows(last[:-_TAIL_ROWS])
        last = last[-_TAIL_ROWS:] + more
    (table.add_last_rows if complete else table.add_rows)(last)
    return table
