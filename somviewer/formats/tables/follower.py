"""Following a text table that another program is still writing."""

import codecs
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from somviewer.core.data.columns import Categories, Column, distinct_names, name_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import with_codes
from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_MAGNITUDE
from somviewer.core.progress import report
from somviewer.core.wording import counted, listed
from somviewer.formats.tables.delimited import Splitter
from somviewer.formats.tables.encoding import encoding_of
from somviewer.formats.tables.parsing.kinds import Kind
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.table import Table, TextNeeded
from somviewer.formats.tables.table_layout import sort_of
from somviewer.formats.tables.text import BLOCK, Head, add_text

# This many bytes at its start, and before the position, identify the file that was being read.
_MARK = 4096


class _Position:
    """How far one file has been read. A copy reads on by itself, so a poll that fails loses nothing."""

    def __init__(self, encoding: str | None) -> None:
        self.offset, self.line = 0, 1
        self.start = self.end = b""
        self.inode = 0
        # While the lines are plain ASCII the encoding is open, and the bytes of an unfinished line are held back.
        self.encoding, self.held = encoding, b""
        self._state: tuple[bytes, int] | None = None
        self.unfinished = ""
        # The last rows that were read, with the file's layout. None until its first row is seen.
        self.table: Table | None = None

    def is_in(self, file: BinaryIO) -> bool:
        """Whether `file` holds what has been read, be it the same file, a moved one or a rewritten one."""
        return self._marks(file) == (self.start, self.end)

    def is_being_rewritten(self, file: BinaryIO) -> bool:
        """Whether `file` is shorter than what has been read, and so far the same."""
        file.seek(0)
        return os.fstat(file.fileno()).st_size < self.offset and self.start.startswith(file.read(len(self.start)))

    def _marks(self, file: BinaryIO) -> tuple[bytes, bytes]:
        size = min(self.offset, _MARK)
        file.seek(0)
        start = file.read(size)
        file.seek(self.offset - size)
        return start, file.read(size)

    def pieces(self, file: BinaryIO) -> Iterator[str]:
        """The text that is not yet part of a row, up to the file's present end."""
        file.seek(self.offset)
        yield self.unfinished
        size = os.fstat(file.fileno()).st_size
        while raw := file.read(max(0, min(BLOCK, size - file.tell()))):
            yield self._decoded(raw)
            report(min(1, file.tell() / size))
        self.offset, self.inode = file.tell(), os.fstat(file.fileno()).st_ino
        self.start, self.end = self._marks(file)

    def _decoded(self, raw: bytes) -> str:
        if self.encoding is None:
            raw, self.held = self.held + raw, b""
            end = max(raw.rfind(b"\n"), raw.rfind(b"\r")) + 1
            if raw[:end].isascii():
                raw, self.held = raw[:end], raw[end:]
            else:
                self.encoding = encoding_of([raw[:end]])
        characters = codecs.getincrementaldecoder(self.encoding or "ascii")("replace")
        decoder = io.IncrementalNewlineDecoder(characters, translate=True)
        if self._state:
            decoder.setstate(self._state)
        text, self._state = decoder.decode(raw), decoder.getstate()
        return text.replace("\ufeff", "")


class Follower:
    """Gives the rows of a growing file, each once. It takes the options of `read_text`, and keeps no file open.

    `kinds` fixes the kind of some columns, whatever their first cells say. `problem` is a sentence on what kept the
    last poll from reading the file, or None.
    """

    def __init__(self, path: str | Path, *, kinds: Mapping[str, Kind] | None = None, **options: Any) -> None:
        self.path, self._options = Path(path), Options(**options).checked()
        self._fixed = {name_key(name): kind for name, kind in (kinds or {}).items()}
        self.problem: str | None = None
        self._position = _Position(self._options.encoding)
        self._first: Table | None = None
        # By their names in the table: the columns given so far, without rows, and those that have had no cell yet.
        self._columns: dict[str, Column] = {}
        self._empty: set[str] = set()
        self._notes: list[str] = []

    def poll(self) -> Dataset | None:
        """The complete rows that are new, with the columns, kinds and roles of the first ones; None if there are none.

        A column that has been empty takes its kind from its first cells. A damaged line is a row of missing values.
        After an InputError, the same rows are still to come.
        """
        self.problem = None
        try:
            with self.path.open("rb") as file:
                if self._position.is_in(file):
                    return self._read(file, self._position)
                return self._read_after_rotation(file)
        # The writer may be between two files, or a network drive be away for a moment, so none of these is the end.
        except FileNotFoundError:
            self.problem = f"{self.path.name} has been moved or deleted."
        except PermissionError:
            self.problem = f"{self.path.name} is locked, or may no longer be read."
        except OSError as error:
            self.problem = f"{self.path.name} cannot be read: {error.strerror}."
        return None

    def _read_after_rotation(self, file: BinaryIO) -> Dataset | None:
        """First give the rows that reached the old file after the last poll, if it is still in the folder."""
        moved = False
        for other in self.path.parent.iterdir():
            with suppress(OSError):
                is_old = other.stat().st_ino == self._position.inode or other.name.startswith(self.path.stem)
                if is_old and other.name != self.path.name and other.is_file():
                    with other.open("rb") as old:
                        if self._position.is_in(old):
                            moved = True
                            if (data := self._read(old, self._position)) is not None:
                                return data
        if not moved and self._position.is_being_rewritten(file):
            return None
        if (self._position.unfinished.strip() or self._position.held.strip()) and self._first is not None:
            self._notes.append(f"The old file ended within line {self._position.line:,}, which was left out.")
        self._position = _Position(self._options.encoding)
        return self._read(file, self._position)

    def _read(self, file: BinaryIO, before: _Position) -> Dataset | None:
        if os.fstat(file.fileno()).st_size == before.offset:
            return None
        as_text: set[int] = set()
        while True:
            position = copy(before)
            table = self._collect(position.pieces(file), position, as_text)
            if table is None:
                return None
            try:
                data = self._dataset(table) if len(table) else None
            except TextNeeded as needed:
                as_text |= needed.columns
            else:
                self._position = position
                return data

    def _collect(self, pieces: Iterator[str], position: _Position, as_text: set[int]) -> Table | None:
        """The new rows, or None if the file has not yet shown where its data begins."""
        if position.table is not None:
            table = replace(position.table, kinds=self._kinds(position.table.names))
        else:
            options = self._options if self._first is None else replace(self._first.options, header_row=None)
            head, rest = Head.of(pieces, options, self.path.name, lenient=True)
            end = head.splitter.whole_rows_end(head.text, len(head.text))
            pieces = chain([head.text[end:] + rest], pieces)
            head = Head(head.text[:end], options, self.path.name, lenient=True)
            started = self._start(head)
            if started is None:
                return None
            table, position.line = started, head.next_line
            table.add_rows(head.rows[table.layout.start :])
            if not len(table):
                return None
        position.table = table
        splitter = Splitter(str(table.options.separator), table.layout.width, lenient=True)
        if len(table):
            table.expect_plain_numbers(but=as_text)
        position.unfinished, position.line = add_text(table, splitter, pieces, position.line)
        return table

    def _start(self, head: Head) -> Table | None:
        """An empty table for a file that is new, once it has a row with a number or date."""
        rows = [row for row in head.splitter.rows(head.text) if row.line >= (head.options.header_row or 0)]
        values = [[sort_of(cell) == "value" for cell in row.cells] for row in rows]
        # A detail above the header, such as 'Started, 2024-05-01', is not yet data.
        has_data = any(any(row) and (len(row) > 2 or row[0] or index) for index, row in enumerate(values))
        if not has_data and not (len(rows) > 1 and "feature" in (self._options.roles or {}).values()):
            return None
        table, first = head.table(), self._first
        if first is None:
            return replace(table, kinds=[self._fixed.get(name_key(name)) for name in table.names])
        if table.layout.header and not first.layout.header:
            table.layout.names = first.layout.names
        elif not table.layout.header:
            start = table.layout.start if table.layout.width == first.layout.width else 0
            table.layout = replace(first.layout, start=start)
        names = distinct_names(table.layout.names)
        if absent := [name for name in self._columns if name not in names]:
            raise InputError(f"The new '{self.path.name}' has no column {listed(absent)}. Open it as new data.")
        return replace(table, kinds=self._kinds(names), conventions=first.conventions)

    def _kinds(self, names: Sequence[str]) -> list[Kind | None]:
        known = {name: column.kind for name, column in self._columns.items()}
        return [None if name in self._empty else known.get(name, "text") for name in names]

    def _dataset(self, table: Table) -> Dataset:
        columns = table.columns()
        notes = [*self._notes, *table.notes]
        read = {column.name: _bounded(column, notes) for column in columns}
        if self._first is None:
            data = table.assembled(list(read.values()), self.path.name, notes)
            used = [name for index, name in enumerate(read) if index not in table.unused]
            self._first = table
            self._columns = {name: column.take(np.arange(0)) for name, column in zip(used, data.columns, strict=True)}
            self._empty = set(read) - {name for name in used if self._columns[name].role != "ignored"}
            self._empty -= {
                name for name, column in read.items() if _has_cells(column) or name_key(name) in self._fixed
            }
        else:
            for name in [name for name in read if name in self._empty and _has_cells(read[name])]:
                self._empty.remove(name)
                if name not in self._columns or read[name].kind != "number":
                    self._columns[name] = replace(read[name].take(np.arange(0)), role="label")
            columns = [_like(model, read[name]) for name, model in self._columns.items()]
            data = Dataset.from_columns(columns, name=self.path.name, notes=notes)
        self._notes = []
        return data


def _has_cells(column: Column) -> bool:
    return column.kind != "number" or not np.isnan(column.array()).all()


def _bounded(column: Column, notes: list[str]) -> Column:
    """An infinity must not stop the monitoring."""
    if column.kind != "number" or not (huge := np.abs(column.array()) > MAX_MAGNITUDE).any():
        return column
    notes.append(f"{counted(int(huge.sum()), 'infinite value')} of '{column.name}' counted as missing.")
    return replace(column, cells=np.where(huge, np.nan, column.array()))


def _like(model: Column, column: Column) -> Column:
    """New cells in an earlier column's role. A one-hot feature keeps its categories, and may gain more."""
    column = with_codes(column, model.missing_codes)
    cells = column.cells
    if model.role == "feature" and isinstance(cells, Categories):
        cells = Categories.of([*model.categories.names, *cells.texts()])[len(model.categories.names) :]
    return replace(model, cells=cells, original=column.original)
