"""Weka's ARFF data, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.wording import counted
from somviewer.formats.maps.number_lines import Line, noting_encoding, read_lines
from somviewer.formats.tables.parsing.interpretation import Conventions
from somviewer.formats.tables.parsing.kinds import Kind
from somviewer.formats.tables.read_options import Options
from somviewer.formats.tables.table import Table
from somviewer.formats.tables.table_layout import Row, TableLayout

_WORD = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,{}]+""")
_KINDS: dict[str, Kind] = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}


def read_data(path: Path, *, encoding: str | None = None, **options: Any) -> Dataset:
    """Numeric attributes are features, and nominal ones labels."""
    lines = ((number, text.strip()) for number, text in chain.from_iterable(read_lines(path, encoding)))
    content = (line for line in lines if not line[1].startswith("%"))
    names, kinds, zeros = _attributes(content)
    layout = TableLayout(names, [], header=Row(0, names))
    table = Table(
        layout, Options(",", ".", **options).checked(), kinds=kinds, conventions=Conventions(empties=frozenset("?"))
    )
    table.add_rows(_row(line, zeros) for line in content)
    return noting_encoding(table.dataset(path.name), path, encoding)


def _attributes(lines: Iterator[Line]) -> tuple[list[str], list[Kind], list[str]]:
    """Each attribute's name and kind, and the value that a sparse row leaves out. Reads up to the data."""
    names, kinds, zeros = list[str](), list[Kind](), list[str]()
    for number, text in lines:
        keyword, *words = _words(text) or [""]
        if keyword.lower() == "@data" and names:
            return names, kinds, zeros
        if keyword.lower() != "@attribute":
            continue
        is_nominal = "{" in text and "}" in text
        if len(words) < 2 or not (is_nominal or words[1].lower() in _KINDS):
            raise InputError(f"Line {number:,} ({text[:60]}) is no numeric, nominal, string or date attribute.")
        names.append(words[0])
        kinds.append("text" if is_nominal else _KINDS[words[1].lower()])
        zeros.append(words[1] if is_nominal else "0" if kinds[-1] == "number" else "")
    raise InputError("The file has no @attribute lines followed by @data. Save it again from Weka.")


def _row(line: Line, zeros: list[str]) -> Row:
    number, text = line
    # A row's weight may follow it in braces.
    cells = _words(re.sub(r",\s*\{[-+.\deE]+\}$", "", text) if text.endswith("}") else text)
    if text.startswith("{"):
        places, values, cells = cells[::2], cells[1::2], list(zeros)
        if len(places) != len(values) or not all(place.isdecimal() and int(place) < len(cells) for place in places):
            raise InputError(f"Line {number:,} is not pairs of an attribute's number and its value. Correct it.")
        for place, value in zip(places, values, strict=True):
            cells[int(place)] = value
    if len(cells) != len(zeros):
        raise InputError(
            f"Line {number:,} has {counted(len(cells), 'value')} for {len(zeros):,} attributes. Correct it."
        )
    return Row(number, cells)


def _words(text: str) -> list[str]:
    return [re.sub(r"\\(['\"\\%])", r"\1", word[1:-1]) if word[0] in "'\"" else word for word in _WORD.findall(text)]
