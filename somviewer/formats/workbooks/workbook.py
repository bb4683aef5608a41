"""Choosing a workbook's sheet, and giving its rows as a person sees them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.limits import require_cells
from somviewer.core.progress import Cancelled
from somviewer.core.wording import listed
from somviewer.formats.tables.encoding import opened
from somviewer.formats.tables.table_layout import HEAD_ROWS, sort_of
from somviewer.formats.workbooks.outlines import Merge, Outline, outline_sheets

# What calamine holds for each cell between a sheet's corners, filled or not.
_CELL_BYTES = 32


@dataclass(frozen=True)
class Sheet:
    """`cells` is calamine's sheet. `hidden_rows` count from 1."""

    name: str
    cells: Any
    hidden_rows: Sequence[int]
    merges: Sequence[Merge]
    notes: Sequence[str]

    @property
    def height(self) -> int:
        return self.cells.end[0] + 1 if self.cells.height else 0

    def rows(self) -> Iterator[list[Any]]:
        """The rows from the sheet's first. A cell that is merged down a column belongs to each of its rows.

        In rows with no number, which are titles and names, it stays in its top row.
        """
        if not self.height:
            return
        waiting = sorted((merge for merge in self.merges if merge[0][0] < merge[1][0]), reverse=True)
        running: list[tuple[int, int, Any]] = []
        for index, cells in enumerate(self.cells.iter_rows(preserve_errors=True)):
            running = [each for each in running if each[0] >= index]
            if running and any(cell != "" for cell in cells):
                for _, column, value in running:
                    cells[column] = value if cells[column] == "" else cells[column]
            while waiting and waiting[-1][0][0] <= index:
                (_, left), (bottom, _) = waiting.pop()
                column = left - self.cells.start[1]
                if 0 <= column < len(cells) and not all(isinstance(cell, str) for cell in cells):
                    running.append((bottom, column, cells[column]))
            yield cells


def sheet_names(path: str | Path) -> list[str]:
    """The worksheets, hidden or not."""
    with _workbook(Path(path)) as (book, _):
        return list(_worksheets(book))


def open_sheet(path: Path, name: str | None) -> Sheet:
    """The sheet of this name, or the only one with data. A hidden sheet counts only if no other has any."""
    with _workbook(path) as (book, outlines):
        is_visible = _worksheets(book)
        if name is not None and name not in is_visible:
            names = list(is_visible)
            raise ChoiceNeeded(f"'{path.name}' has no sheet {name!r}. Choose one of {listed(names)}.", {"sheet": names})
        hidden = [each for each in is_visible if not is_visible[each]]
        tiers = [[name]] if name is not None else [[each for each in is_visible if is_visible[each]], hidden]
        for tier in tiers:
            sheets = (book.get_sheet_by_name(each, load_merged_cells=outlines[each].merges is None) for each in tier)
            if filled := [sheet for sheet in sheets if sheet.height]:
                break
        else:
            raise InputError(
                f"'{path.name}' has no sheet with data." if name is None else f"The sheet {name!r} is empty."
            )
        names = [sheet.name for sheet in filled]
        cells, *rivals = filled if len(filled) == 1 else [*filter(_may_be_a_table, filled)] or filled
        if rivals:
            raise ChoiceNeeded(f"'{path.name}' has data on the sheets {listed(names)}. Choose one.", {"sheet": names})
        outline = outlines[cells.name]
        notes = [
            f"{kind} were not read: {listed(others)}. The option sheet opens one."
            for kind, passed in (("Hidden sheets", hidden), ("Sheets of only text", set(names) - set(hidden)))
            if name is None and (others := sorted(set(passed) - {cells.name}))
        ]
        merges = cells.merged_cell_ranges if outline.merges is None else outline.merges
        return Sheet(cells.name, cells, outline.hidden_rows, merges, notes)


def _may_be_a_table(sheet: Any) -> bool:
    """Notes and legends are short, and have no cell that is a number or a date."""
    return sheet.height > HEAD_ROWS or any(sort_of(cell) == "value" for row in sheet.iter_rows() for cell in row)


def _worksheets(book: Any) -> dict[str, bool]:
    """Whether each worksheet is visible, by name."""
    sheets = (sheet for sheet in book.sheets_metadata if str(sheet.typ).endswith("WorkSheet"))
    return {sheet.name: str(sheet.visible).endswith(".Visible") for sheet in sheets}


@contextmanager
def _workbook(path: Path) -> Iterator[tuple[Any, dict[str, Outline]]]:
    from python_calamine import CalamineWorkbook

    with opened(path) as file:
        try:
            content, outlines = outline_sheets(file)
            for outline in outlines:
                require_cells(f"A sheet of '{path.name}'", outline.rows, outline.columns, cell_bytes=_CELL_BYTES)
            content.seek(0)
            with CalamineWorkbook.from_filelike(content) as book:
                yield book, defaultdict(Outline, zip(book.sheet_names, outlines, strict=False))
        except (InputError, Cancelled, KeyboardInterrupt):
            raise
        # A damaged file can make the library panic, and that is no Exception.
        except BaseException as error:
            raise InputError(
                f"Cannot read '{path.name}' as a workbook ({error}). It may be damaged or have a password; "
                "open it in a spreadsheet and save it again, or save it as CSV."
            ) from error
