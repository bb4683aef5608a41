"""Splitting text into rows of cells, and finding the separator to do it with."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from somviewer.core.errors import InputError
from somviewer.formats.tables.table_layout import HEAD_ROWS, Row, sort_of

# In order of preference: a comma or a blank is more often part of a cell than a tab or a semicolon is.
SEPARATORS = ("\t", ";", "|", ",", " ")
_TOKEN = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')
# In aligned text, a single blank may be part of a name, or stand between a date and its time.
_GAPS = (re.compile(r"\s{2,}|\t"), re.compile(r"(?<!\s)(?:(?<!\d[-/.]\d\d)(?<!\d[/.]\d{4})\s+|\s++(?!\d\d?:\d\d))"))
_CELL_OF_LINES = re.compile(r'(?<![^,;\t|\n])"(?:[^"\n]++|"")*+\n(?:[^"]++|"")*+"(?![^,;\t|\n])')
_HASH_LABEL = re.compile(r"\s*#(\d|N/A)")
_EXCEL_HINT = re.compile(r'"?sep=([^\w"\n])"?[^\w\n]*\n', re.IGNORECASE)
# A cell may hold a whole document. Beyond this size, its quote was never closed.
csv.field_size_limit(max(csv.field_size_limit(), 2**25))


@dataclass(frozen=True)
class Splitter:
    """`width`, where known, is the table's. If `lenient`, a line with an open quote is a row with too many cells."""

    separator: str
    width: int = 0
    lenient: bool = False

    def rows(self, text: str, first_line: int = 1) -> Iterator[Row]:
        lines = text.removesuffix("\n").split("\n") if text else []
        if self.separator == " ":
            return (Row(number, self._tokens(line)) for number, line in enumerate(lines, first_line))
        if '"' not in text:
            return (
                Row(number, line.split(self.separator) if line else []) for number, line in enumerate(lines, first_line)
            )
        return self._quoted_rows(lines, first_line)

    def _reader(self, lines: Iterator[str], strict: bool = True) -> Any:
        return csv.reader(
            (line + "\n" for line in lines), delimiter=self.separator, skipinitialspace=True, strict=strict
        )

    def _quoted_rows(self, lines: list[str], first_line: int) -> Iterator[Row]:
        done = 0
        while done < len(lines):
            start, reader = done, self._reader(map(lines.__getitem__, range(done, len(lines))))
            try:
                for cells in reader:
                    if self.lenient and self._has_whole_row(lines[done + 1 : start + reader.line_num]):
                        break
                    yield Row(first_line + done, cells)
                    done = start + reader.line_num
                else:
                    return
            except csv.Error:
                pass
            yield Row(first_line + done, self._odd_line(lines[done], first_line + done))
            done += 1

    def _odd_line(self, line: str, number: int) -> list[str]:
        """The cells of a line whose quotes break the rules, as in `"Big" Joe,5`."""
        if line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
            cells = next(self._reader(iter([line]), strict=False))
            if not cells[-1].endswith("\n"):
                return cells
        if self.lenient:
            return ["?"] * (self.width + 1)
        raise InputError(f"A quote opens in line {number:,} ({line[:60]}) and does not close. Correct that line.")

    def _has_whole_row(self, lines: list[str]) -> bool:
        return any('"' not in line and line.count(self.separator) + 1 == self.width > 1 for line in lines)

    def _tokens(self, line: str) -> list[str]:
        if line.lstrip().startswith("#") and not _HASH_LABEL.match(line):
            # The mark joins the first word, so that names under it keep their places.
            first, *rest = self._tokens(line.lstrip("# \t")) or [""]
            return [f"# {first}", *rest]
        if '"' in line:
            return [bare or quoted.replace('""', '"') for quoted, bare in _TOKEN.findall(line)]
        cells = line.split()
        if len(cells) > self.width > 0:
            for gap in _GAPS:
                if len(wider := gap.split(line.strip())) == self.width:
                    return wider
        return cells

    def whole_rows_end(self, text: str, before: int) -> int:
        """The position after the last row that ends before `before`. A line end within quotes ends no row."""
        end = text.rfind("\n", 0, max(0, before)) + 1
        if self.separator == " " or text.find('"', 0, end) < 0 or (text.count('"', 0, end) % 2 == 0):
            return end
        lines = text[: end - 1].split("\n")
        reader, done = self._reader(iter([*lines, ""]), strict=False), 0
        try:
            for _ in reader:
                done = reader.line_num if reader.line_num <= len(lines) else done
        except csv.Error:
            return end
        if self.lenient and self._has_whole_row(lines[done + 1 :]):
            return end
        return sum(len(line) + 1 for line in lines[:done])


def _first_lines(text: str) -> list[str]:
    """The first lines that are neither blank nor comments, with each quoted cell of several lines cut to a word."""
    lines = [line for line in _CELL_OF_LINES.sub('"text"', text[: 2**22]).split("\n") if line.strip()]
    return ([line for line in lines if not line.lstrip().startswith("#")] or lines)[:HEAD_ROWS]


def aligned_width(text: str) -> int:
    """How many columns text aligned with blanks has: the width that most lines can be split to."""
    lines = [line.strip() for line in _first_lines(text)]
    widths = Counter(
        width for line in lines for width in {len(line.split()), *(len(gap.split(line)) for gap in _GAPS)} if width > 1
    )
    return max(widths, key=lambda width: (widths[width], width), default=0)


def excel_hint(text: str) -> tuple[str | None, str]:
    """The separator that a first line such as 'sep=;' names, and the text with that line emptied."""
    match = _EXCEL_HINT.match(text)
    return (match[1], text[match.end() - 1 :]) if match else (None, text)


def find_separator(text: str, decimal: str | None = None, preferred: str = ",") -> str:
    """The separator that best splits the start of `text`. One that is not in it at all means a single column."""
    head = "\n".join(_first_lines(text))
    scores = {separator: _score(head, separator, decimal) for separator in SEPARATORS if separator in head}
    best = max(scores, key=scores.__getitem__, default=preferred)
    if scores.get(best, 0) > 0:
        return best
    return next((separator for separator in (preferred, *SEPARATORS[:-1]) if separator not in head), "\t")


def _score(head: str, separator: str, decimal: str | None) -> float:
    """The share of lines that split alike, weighted by how many of the cells then make sense. 0 for no table."""
    rows = [row.cells for row in islice(Splitter(separator, lenient=True).rows(head), HEAD_ROWS)]
    lengths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not lengths:
        return 0
    width = max(lengths, key=lambda length: (lengths[length], length))
    alike = [cells for cells in rows if len(cells) == width]
    sample = [cell for cells in alike[len(alike) // 3 :: 1 + len(alike) // 8] for cell in cells[:40]]
    values = sum(sort_of(cell) in ("value", "missing") for cell in sample) / len(sample)
    if separator in ", ":
        whole = [sort_of(line.strip('"')) for line in head.split("\n")[-20:]]
        if whole.count("value") > whole.count("word") and _is_one_column(rows, separator, decimal):
            return 0
        if (separator == " " and not values) or 2 * len(alike) < sum(len(cells) == 1 for cells in rows) - 4:
            return 0
    # Cells that still hold a likelier separator were split in the wrong places.
    likelier = SEPARATORS[: SEPARATORS.index(separator)]
    torn = sum(any(mark in cell for mark in likelier) and sort_of(cell) == "word" for cell in sample) / len(sample)
    share = (len(alike) + sum(lengths.values())) / 2 / len(rows)
    return (
        share
        * (1 + values + (0.5 if separator in "\t;" and values else 0))
        * (1 - 0.9 * torn)
        * (0.7 if separator == " " else 1)
    )


def _is_one_column(rows: list[list[str]], separator: str, decimal: str | None) -> bool:
    """Whether lines that are values as they stand, such as 1,5 or a date and time, are meant that way."""
    if separator == " ":
        return len(rows[0]) == 1 or any(":" in cell for cell in rows[-1])
    if all(len(cells) > 1 for cells in rows):
        return decimal == "," and all(sort_of(cell) == "value" for cell in rows[0])
    return not any(len(cells) > 1 and all(sort_of(cell) == "word" for cell in cells) for cells in rows[:20])
