"""The one step from cells to a Dataset, for text files, spreadsheets and pasted cells alike."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

import numpy as np

from somviewer.core.data.columns import Column, distinct_names
from somviewer.core.data.dataset import Dataset, assign_roles
from somviewer.core.data.no_data import Declared, coded
from somviewer.core.data.roles import suggest_roles
from somviewer.core.errors import InputError
from somviewer.core.progress import report, stage
from somviewer.core.wording import counted
from somviewer.formats.tables.footer import ends_in_sums, is_summary, split_remarks, summaries_of
from somviewer.formats.tables.parsing.interpretation import Conventions, Interpreter
from somviewer.formats.tables.parsing.kinds import STATUS, Kind, Survey
from somviewer.formats.tables.parsing.numbers import MARKS
from somviewer.formats.tables.parsing.raw_column import Plain, RawColumn
from somviewer.formats.tables.parsing.words import BATCH, tidy
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.table_layout import Row, TableLayout, left_out

_STUDIED = 200
_EVENTS = {
    "blank": "{count} with nothing in it left out{where}.",
    "header": "{count} repeating the header left out{where}.",
    "comment": "{count} of comment left out{where}.",
    "short": "{count} with too few cells filled up with missing values{where}.",
    "damaged": "{count} too damaged to read kept as missing values{where}.",
}


class TextNeeded(Exception):
    """Some columns' numbers were converted as they were read, and now their text turns out to matter."""

    def __init__(self, columns: set[int]) -> None:
        self.columns = columns


@dataclass(eq=False)
class Table:
    """Collects the rows below a header.

    Rows with too many cells are an error or, if `lenient`, become rows of missing values. `kinds` may fix the kind of
    some columns; `columns` finds the others, and the `conventions`.
    """

    layout: TableLayout
    options: Options
    from_sheet: bool = False
    lenient: bool = False
    kinds: Sequence[Kind | None] = ()
    conventions: Conventions = field(default_factory=Conventions)

    def __post_init__(self) -> None:
        self.place = "row" if self.from_sheet else "line"
        self.names = distinct_names(self.layout.names)
        self.notes: list[str] = []
        self.unused: set[int] = set()
        self.plain: list[Plain | None] = [None] * self.layout.width
        self._lines: list[np.ndarray] = []
        self._parts: list[list[RawColumn]] = [[] for _ in self.names]
        self._codes: tuple[float, ...] = ()
        self._events: dict[str, list[int]] = {}
        declared = {name: role for name, role in zip(self.names, self.layout.roles, strict=False) if role}
        self._roles = {**declared, **(self.options.roles or {})}
        self._header = self.layout.header.texts if self.layout.header else [None]

    def __len__(self) -> int:
        return sum(map(len, self._lines))

    @property
    def lines(self) -> np.ndarray:
        """The line or sheet row of each row so far."""
        return np.concatenate([np.empty(0, int), *self._lines])

    def add(self, lines: np.ndarray, cells: Sequence[RawColumn], blank_lines: np.ndarray | None = None) -> None:
        self._lines.append(lines)
        if blank_lines is not None and len(blank_lines):
            self._events.setdefault("blank", []).extend(blank_lines.tolist())
        for parts, part in zip(self._parts, cells, strict=True):
            parts.append(part)

    def add_rows(self, rows: Iterable[Row]) -> None:
        kept = (fitted for row in rows if (fitted := self._fitted(row)))
        while batch := list(islice(kept, max(100, 2 * BATCH // self.layout.width))):
            cells = RawColumn.of_rows([row.cells for row in batch], None if self.from_sheet else self.plain)
            self.add(np.array([row.line for row in batch]), cells)

    def add_last_rows(self, rows: list[Row]) -> None:
        """Add the rows at the end, leaving out the remarks below them and the rows that sum up the others."""
        has_footer = self.options.footer is not False
        rows, remarks, self._codes = split_remarks(rows, self.layout) if has_footer else (rows, [], ())
        while rows and rows[-1].is_blank and (remarks or rows[-1].cells != [""] or self.from_sheet):
            rows.pop()
        end = len(rows)
        while has_footer and end > max(1, len(rows) - 12) and (rows[end - 1].is_blank or summaries_of(rows[end - 1])):
            end -= 1
        named = [row for row in rows[end:] if not row.is_blank]
        self.add_rows(rows[:end] if named else rows)
        if remarks := [*self._add_unless_summary(named), *remarks]:
            self.notes.append(left_out(remarks, self.place, "below the table"))

    def _add_unless_summary(self, named: list[Row]) -> list[Row]:
        """Add rows that are named as summaries are. Gives back, and leaves out, those whose numbers are one."""
        if not named:
            return []
        before, parts = len(self), len(self._lines)
        self.add_rows(named)
        surveys = self._surveys()
        interpreter, kinds = self._interpreter(surveys)
        numbers = [column for column in interpreter.columns(surveys, kinds) if column.kind == "number"]
        # Whoever wrote the summary may or may not have left the no-data codes out of it.
        readings = [[column.array() for column in each] for each in (numbers, coded(numbers, None, ())[0])]
        places = {line: before + at for at, line in enumerate(self.lines[before:].tolist())}
        del self._lines[parts:]
        for each in self._parts:
            del each[parts:]
        for lines in self._events.values():
            lines[:] = [line for line in lines if line not in places]
        summaries, above = [], np.arange(before + len(places)) < before
        for row in (row for row in named if row.line in places):
            at = places[row.line]
            if any(is_summary(row, [(float(cells[at]), cells[above]) for cells in each]) for each in readings):
                summaries.append(row)
                continue
            self.add_rows([row])
            above[at] = True
            self.notes.append(f"{self.place.capitalize()} {row.line:,} ({row}) was kept: it does not sum up the rest.")
        return summaries

    def _fitted(self, row: Row) -> Row | None:
        """The row with one cell per column, or None if it is not data."""
        cells, width = row.cells, self.layout.width
        first = tidy(cells[0]) if cells and isinstance(cells[0], str) else None
        if first == self._header[0] and row.texts == self._header:
            self._note("header", row)
            return None
        if not first and row.is_blank:
            # In a table of one column, an empty line is how a missing value looks.
            if width == 1:
                return Row(row.line, [""])
            self._note("blank", row)
            return None
        if first and first[0] == "#" and row.is_comment and (len(cells) != width or self.options.separator == " "):
            self._note("comment", row)
            return None
        if len(cells) == width:
            return row
        if len(cells) < width and self.options.separator != " ":
            if any(self.layout.names[len(cells) :]) or not self.layout.header:
                self._note("short", row)
            return Row(row.line, cells + [""] * (width - len(cells)))
        if len(cells) > width and Row(row.line, cells[width:]).is_blank:
            return Row(row.line, cells[:width])
        # Tabs that align a column may come in twos.
        if self.options.separator == "\t" and len(filled := list(filter(None, cells))) == width:
            return Row(row.line, filled)
        if self.lenient:
            self._note("damaged", row)
            return Row(row.line, [""] * width)
        raise InputError(
            f"Line {row.line:,} has {counted(len(cells), 'cell')} ({row}), but the table has "
            f"{counted(width, 'column')}. Correct that line, or choose another separator or header row."
        )

    def _note(self, event: str, row: Row) -> None:
        self._events.setdefault(event, []).append(row.line)

    def _surveys(self, release: bool = False) -> list[Survey]:
        surveys = []
        for index, (name, parts) in enumerate(zip(self.names, self._parts, strict=True)):
            with stage(index / len(self.names), (index + 1) / len(self.names)):
                surveys.append(Survey(name, RawColumn.joined(parts), self.options.decimal))
                report(1)
            if release:
                parts.clear()
        return surveys

    def _interpreter(self, surveys: Sequence[Survey]) -> tuple[Interpreter, list[Kind]]:
        roles = self._roles
        kinds = [kind or survey.kind(roles.get(survey.name)) for survey, kind in zip_longest(surveys, self.kinds)]
        conventions = self.conventions.including(surveys, kinds)
        return Interpreter(self.options, conventions, self.lines, self.place), kinds

    def presume_plain_numbers(self, rows: Sequence[Row], but: set[int]) -> None:
        """Convert at once the numbers of a wide table. Only its first columns are studied for conventions."""
        first = " ".join(row.cells[at] for row in rows for at in self.layout.valued[:_STUDIED] if at < len(row.cells))
        plain = Plain(self.options.decimal or next((mark for mark in MARKS if mark in first), ""), whole=True)
        for index in set(self.layout.valued[_STUDIED:]) - but:
            self.plain[index] = plain

    def expect_plain_numbers(self, but: set[int]) -> None:
        """From now on, convert at once the numbers of the columns that have held numbers so far."""
        if not self._lines:
            return
        surveys = self._surveys()
        interpreter, kinds = self._interpreter(surveys)
        for index, survey in enumerate(surveys):
            if kinds[index] == "number" and index not in but and not self.plain[index]:
                self.plain[index] = Plain(interpreter.mark_of(survey, ".") or "", whole=survey.only_digits)

    def columns(self) -> list[Column]:
        """Interpret the cells, once. The columns have no roles yet."""
        if not self._lines:
            raise InputError("The table has a header and no rows of data.")
        with stage(0, 0.6):
            surveys = self._surveys(release=True)
        interpreter, kinds = self._interpreter(surveys)
        misjudged = {
            index
            for index, (survey, plain) in enumerate(zip(surveys, self.plain, strict=True))
            if plain and survey.converted
            if kinds[index] != "number" or plain.mark not in ("", interpreter.mark_of(survey, plain.mark))
        }
        if misjudged:
            raise TextNeeded(misjudged)
        self.conventions = interpreter.conventions
        with stage(0.6, 1):
            columns = interpreter.columns(surveys, kinds)
        for event, lines in self._events.items():
            if not lines:
                continue
            where = f" ({self.place} {lines[0]:,}{'' if len(lines) == 1 else ' is the first'})"
            count = f"{counted(len(lines), self.place)}"
            sentence = _EVENTS[event].format(count=count, where=where)
            self.notes.append(sentence if len(lines) == 1 else sentence.replace(" in it", " in them"))
        self.notes += interpreter.notes
        self.unused = {index for index, survey in enumerate(surveys) if self._is_unused(index, survey)}
        return columns

    def _is_unused(self, index: int, survey: Survey) -> bool:
        """Whether a column is only a margin, or what a separator at the end of each line leaves."""
        if survey.counts[STATUS:].any() or survey.empties - {""}:
            return False
        return not self.layout.names[index] if self.layout.header else index == len(self.names) - 1

    def dataset(self, name: str) -> Dataset:
        with stage(0, 0.6):
            columns = self.columns()
        if ends_in_sums(columns):
            last = f"{self.place.capitalize()} {self.lines[-1]:,}"
            self.notes.append(
                f"{last} equals the sums of the rows above. It was kept, since no label calls it a total."
            )
        with stage(0.6, 1):
            return self.assembled(columns, name, self.notes)

    def assembled(self, columns: Sequence[Column], name: str, notes: Sequence[str]) -> Dataset:
        """A Dataset of what `columns` gave, with the header's units and the columns' roles."""
        units = (self.layout.units.texts if self.layout.units else []) + [""] * len(columns)
        used = [
            replace(column, name=given, unit=unit.removeprefix("# ").strip("[]()-") or column.unit)
            for index, (column, given, unit) in enumerate(zip(columns, self.layout.names, units, strict=False))
            if index not in self.unused
        ]
        missing = self._codes or None if self.options.missing is None else self.options.missing
        return as_table(used, name, [*self.layout.notes, *notes], self._roles, missing)


def as_table(
    columns: Sequence[Column], name: str, notes: Sequence[str], roles: Mapping[str, str] | None, missing: Declared
) -> Dataset:
    """A Dataset of columns without their no-data codes, in their suggested roles or in those that `roles` gives."""
    given = [column.name for column in columns]
    names = distinct_names(given)
    named, notes = coded(_named(columns, names), missing, notes)
    # A column that has no name may be an index.
    columns = _named(suggest_roles(_named(named, given)), names)
    return Dataset.from_columns(assign_roles(columns, roles or {}), name=name, notes=notes)


def _named(columns: Sequence[Column], names: Sequence[str]) -> list[Column]:
    return [each if each.name == own else replace(each, name=own) for each, own in zip(columns, names, strict=True)]
