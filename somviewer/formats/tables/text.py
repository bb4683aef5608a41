"""Tables in text: CSV, TSV, columns aligned with blanks, and cells pasted from a spreadsheet."""

import io
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from somviewer.core.chunks import thread_count
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.progress import report, stage
from somviewer.formats.tables.bulk import LineBlock, parse_block
from somviewer.formats.tables.delimited import Splitter, aligned_width, excel_hint, find_separator
from somviewer.formats.tables.encoding import file_encoding, text_pieces, with_encoding_note
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.table import Table, TextNeeded
from somviewer.formats.tables.table_layout import HEAD_ROWS, Row, TableLayout, find_layout

BLOCK = 2**22
# A block below this size, or a table beyond this width, is split faster here than duckdb sets itself up for it.
SMALL_BLOCK = 2**19
_WIDEST_BULK = 1000
# The end of the text, where totals and remarks may be, is never read in bulk.
TAIL = 2**15
# Beyond this many characters, a few rows are enough for a head.
_LONGEST_HEAD, _FEWEST_HEAD_ROWS = 2**21, 30
PASTED = "pasted cells"


def read_text(path: str | Path, **options: Any) -> Dataset:
    """The table in a text file. See `Options` for the options; those left out are found from the file."""
    path, given = Path(path), Options(**options).checked()
    encoding = given.encoding or file_encoding(path)
    data = read_pieces(lambda: text_pieces(path, encoding, BLOCK), given, path.name)
    return data if given.encoding else with_encoding_note(data, encoding)


def read_pasted(text: str, **options: Any) -> Dataset:
    """The table in the clipboard's text, with the options of `read_text`. `encoding` has no effect."""
    return read_pieces(lambda: pasted_pieces(text), Options(**options).checked(), PASTED)


def pasted_pieces(text: str) -> Iterator[str]:
    file = io.StringIO(text.removeprefix("\ufeff"), newline=None)
    while piece := file.read(BLOCK):
        report(min(1, file.tell() / len(text)))
        yield piece.encode(errors="replace").decode()


def read_pieces(pieces: Callable[[], Iterator[str]], options: Options, name: str) -> Dataset:
    """Read a text that `pieces` can give any number of times."""
    as_text: set[int] = set()
    while True:
        try:
            with stage(0, 0.8):
                table = _collect(pieces(), options, name, as_text)
            with stage(0.8, 1):
                return table.dataset(name)
        except TextNeeded as needed:
            as_text |= needed.columns


def _collect(pieces: Iterator[str], options: Options, name: str, as_text: set[int]) -> Table:
    head, text = Head.of(pieces, options, name)
    table = head.table()
    rows = head.rows[table.layout.start :]
    table.presume_plain_numbers(rows, but=as_text)
    if not text:
        table.add_last_rows(rows)
        return table
    table.add_rows(rows)
    table.expect_plain_numbers(but=as_text)
    tail, line = add_text(table, head.splitter, chain([text], pieces), head.next_line, keep=TAIL)
    table.add_last_rows(list(head.splitter.rows(tail, line)))
    return table


class Head:
    """The first rows of a text, split with the separator that `options` gives or that they show."""

    def __init__(self, text: str, options: Options, name: str, lenient: bool = False) -> None:
        lines = text[: min(2000, text.rfind("\n") + 1)]
        if lines.count("\0") > max(2, len(lines) // 4) or text.startswith(("PK\3\4", "%PDF", "PAR1")):
            raise InputError(f"'{name}' is not a table in text. If it is, choose its encoding, such as utf-16-le.")
        hint, text = excel_hint(text)
        start = text.split("\n", (options.header_row or 1) - 1)[-1] if (options.header_row or 0) < 2**31 else text
        preferred = "\t" if name == PASTED else ","
        separator = options.separator or hint or find_separator(start, options.decimal, preferred)
        self.options, self.text, self.lenient = replace(options, separator=separator), text, lenient
        self.splitter = Splitter(separator, aligned_width(start) if separator == " " else 0, lenient)
        self.next_line = text.count("\n") + 1
        self.rows: list[Row] = []

    @classmethod
    def of(cls, pieces: Iterator[str], options: Options, name: str, lenient: bool = False) -> tuple["Head", str]:
        """The head, and the text that was taken from `pieces` beyond it: none only if the head is all there is."""
        text, end, lines, quotes = "", 0, HEAD_ROWS + (options.header_row or 0), 0
        while lines > (HEAD_ROWS - _FEWEST_HEAD_ROWS if end > _LONGEST_HEAD else 0):
            while (found := text.find("\n", end)) < 0 and (piece := next(pieces, None)) is not None:
                text += piece
            if found < 0:
                break
            # Comments and the further lines of a quoted cell may be any number, and say nothing of the table.
            quotes += text.count('"', end, found)
            lines -= end > _LONGEST_HEAD or not (quotes % 2 or text.startswith("#", end))
            end = found + 1
        while len(text) <= end + 2 * TAIL and (piece := next(pieces, None)) is not None:
            text += piece
        if len(text) <= end + 2 * TAIL:
            return cls(text, options, name, lenient), ""
        head = cls(text[:end], options, name, lenient)
        end = head.splitter.whole_rows_end(text, end) or end
        return cls(text[:end], head.options, name, lenient), text[end:]

    def table(self) -> Table:
        self.rows = list(self.splitter.rows(self.text))
        layout = find_layout(self.rows, self.options.header_row, "line")
        if self.options.header_row is None and self._starts_too_far_right(layout):
            layout = find_layout(self.rows, 0, "line")
        self.splitter = replace(self.splitter, width=layout.width)
        if self.lenient:
            self.rows = list(self.splitter.rows(self.text))
        return Table(layout, self.options, lenient=self.lenient)

    def _starts_too_far_right(self, layout: TableLayout) -> bool:
        """Whether a comment over aligned text leaves the first column unnamed, and has as many words by chance."""
        if self.splitter.separator != " " or not layout.header or not layout.header.is_comment:
            return False
        comment, *below = self.text.split("\n", layout.header.line + HEAD_ROWS)[layout.header.line - 1 : -1] or [""]
        ends = [line.index(word) + len(word) for line in below for word in line.split()[:1] if word[0] != "#"]
        return len(comment) - len(comment.lstrip("# ")) > max(3, *ends, 0)


def add_text(table: Table, splitter: Splitter, pieces: Iterable[str], line: int, keep: int = 0) -> tuple[str, int]:
    """Add the whole rows before the last `keep` characters. Returns the text that is left, and its first line."""
    header = table.layout.header.texts[0] if table.layout.header else None
    waiting: deque[tuple[str, int, Future[LineBlock | None] | None]] = deque()
    workers = min(thread_count(), 16)

    def finish() -> None:
        block, first, future = waiting.popleft()
        if parsed := future and future.result():
            table.add(first + parsed.rows, parsed.cells, first + parsed.blanks)
        else:
            table.add_rows(splitter.rows(block, first))

    text = ""
    with TemporaryDirectory(prefix="somviewer-") as folder, ThreadPoolExecutor(workers) as pool:
        for piece in pieces:
            text += piece
            end = splitter.whole_rows_end(text, len(text) - keep) if piece else 0
            block, text = text[:end], text[end:]
            lines, future = block.count("\n"), None
            if len(block) >= SMALL_BLOCK and table.layout.width <= _WIDEST_BULK:
                scratch = Path(folder, f"{line}.csv")
                future = pool.submit(parse_block, block, lines, splitter.separator, table.plain, header, scratch)
            waiting.append((block, line, future))
            line += lines
            if len(waiting) > workers:
                finish()
        while waiting:
            finish()
    return text, line
