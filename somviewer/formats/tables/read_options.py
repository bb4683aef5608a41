"""What the user can say about how a table is to be read."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass

from somviewer.core.data.no_data import Declared
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.formats.tables.parsing.numbers import MARKS


@dataclass(frozen=True)
class Options:
    """None leaves an option to be found from the table.

    `separator` ' ' means runs of blanks. `header_row` is a line or sheet row counted from 1, or 0 for no header.
    `roles` maps column names to roles, and `missing` gives the no-data codes as `with_missing` takes them.
    With `footer` False, totals and remarks below the table are rows like any other.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    roles: Mapping[str, str] | None = None
    missing: Declared = None
    footer: bool | None = None

    def checked(self) -> "Options":
        mark = self.separator
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n\0' or mark.isalnum()):
            raise InputError(f"The separator must be one character such as ',', ';' or a tab, not {mark!r}.")
        if self.decimal is not None and self.decimal not in MARKS:
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None:
            require_count("header row", self.header_row, 0)
        if self.day_first is not None:
            require_one_of("value for day_first", self.day_first, (True, False))
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
                codecs.getincrementaldecoder(self.encoding)
            except (LookupError, TypeError, ValueError) as error:
                raise InputError(f"Unknown encoding {self.encoding!r}. Try utf-8, utf-16 or cp1252.") from error
        return self
