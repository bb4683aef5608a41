"""SOM_PAK and SOM Toolbox text files: data (.dat, .data) and maps (.cod)."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from somviewer.core.data.columns import default_names, is_default_name
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared, with_missing
from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_FEATURES, require_cells
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Training
from somviewer.core.settings import ImportedSettings
from somviewer.core.wording import counted
from somviewer.formats.atomic import replacing
from somviewer.formats.files import suffix_of
from somviewer.formats.maps.number_lines import (
    Line,
    cell_texts,
    is_count,
    is_value,
    join_blocks,
    label_columns,
    label_names,
    noting_encoding,
    parse_values,
    read_lines,
    value_lines,
)
from somviewer.formats.tables.parsing.raw_column import ranked_texts
from somviewer.formats.tables.text import read_text

_LATTICES = {"hexa": "hex", "rect": "rect"}
_QUALIFIER = re.compile(r"weight=[-+.\deE]+|fixed=-?\d+,-?\d+")
# Blanks in names become underscores on the #n line, so this comment, which other programs skip, has the real names.
_EXACT_NAMES = "# names: "
# Holds the place of an empty label that has others after it.
_NO_LABEL = "-"
_EMPTY_LABELS = f"# {_NO_LABEL} is an empty label"
_MOST_LABELS = 1000


@dataclass
class _Content:
    """A file's lines, from which `rows` takes out the comments as it goes."""

    blocks: Iterable[list[Line]]
    comments: list[str] = field(default_factory=list)

    def rows(self) -> Iterator[list[Line]]:
        for block in self.blocks:
            rows = [line for line in block if not line[1].lstrip().startswith("#")]
            if len(rows) < len(block):
                self.comments += [text.strip() for _, text in block if text.lstrip().startswith("#")]
            if rows:
                yield rows

    def tagged(self, tag: str) -> list[str]:
        return next((words[1:] for words in map(str.split, self.comments) if words[0] == tag), [])

    def names(self, width: int) -> list[str] | None:
        names = self.tagged("#n")
        if names and len(names) != width:
            raise InputError(
                f"The #n line has {counted(len(names), 'name')} for {counted(width, 'feature')}. "
                "Give each feature one name, with no blank in it."
            )
        for comment in self.comments:
            with suppress(ValueError, TypeError, RecursionError):
                exact = json.loads(comment.removeprefix(_EXACT_NAMES))
                if isinstance(exact, list) and [*map(_word, exact)] == names:
                    return exact or None
        return names or None


def read_data(
    path: Path,
    *,
    encoding: str | None = None,
    roles: Mapping[str, str] | None = None,
    missing: Declared = None,
    **table: Any,
) -> Dataset:
    """SOM_PAK data, or an ordinary table, which files with these suffixes just as often are."""
    content = _Content(read_lines(path, encoding))
    rows = content.rows()
    first = [line for block in islice(rows, 3) for line in block]
    layout = None if set(table) - {"day_first"} else _data_layout(first, content, suffix_of(path) in (".dat", ".data"))
    if layout is None:
        return read_text(path, encoding=encoding, roles=roles, missing=missing, **table)
    width, header_lines = layout
    values, labels, qualified = _vectors(chain([first[header_lines:]], rows), width)
    empty = _NO_LABEL if _EMPTY_LABELS in content.comments else ""
    columns = {
        name: ranked_texts([own[place] if place < len(own) and own[place] != empty else "" for own in labels])
        for place, name in enumerate(label_names(content.tagged("#l"), max(map(len, labels), default=0)))
    }
    notes = [f"Left out SOM_PAK's weight= and fixed= in {counted(qualified, 'row')}."] if qualified else []
    data = with_missing(Dataset(values, content.names(width), columns, notes=notes), missing)
    return noting_encoding(data.with_roles(roles) if roles else data, path, encoding)


def read_map(path: Path, *, encoding: str | None = None, shape: str = "sheet") -> Map:
    content = _Content(read_lines(path, encoding))
    rows = content.rows()
    first = next(rows, [(1, "")])
    header = first[0][1].lower().split()
    if len(header) < 4 or header[1] not in _LATTICES or not all(map(is_count, header[:1] + header[2:4])):
        raise InputError(
            f"Line {first[0][0]} should give the features, lattice, columns, rows and kernel, as in "
            f"'4 hexa 12 8 gaussian', but it reads {first[0][1][:60]!r}. Correct it."
        )
    width, grid = int(header[0]), Grid(int(header[3]), int(header[2]), _LATTICES[header[1]], shape)
    require_cells("The map", grid.units, width)
    codebook, labels, _ = _vectors(chain([first[1:]], rows), width)
    if len(codebook) != grid.units:
        raise InputError(
            f"The header promises {grid.rows} × {grid.cols} units, but the file has "
            f"{counted(len(codebook), 'vector')}. Save it again, or use another copy."
        )
    training = Training(ImportedSettings({"kernel": header[4]} if header[4:5] in (["bubble"], ["gaussian"]) else {}))
    return Map(grid, codebook, names=content.names(width) or default_names(width), labels=labels, training=training)


def _data_layout(first: list[Line], content: _Content, expected: bool) -> tuple[int, int] | None:
    """The number of features and of header lines if the first lines are SOM_PAK's, and None for an ordinary table.

    Unless the suffix makes SOM_PAK `expected`, lines that fit both are a table.
    """
    rows, names = [text.split() for _, text in first[:200]], content.tagged("#n")
    leading = [len(list(takewhile(is_value, words))) for words in rows]
    if rows and is_count(rows[0][0]):
        width, rest = int(rows[0][0]), rows[0][1:]
        described = rest and not is_value(rest[0]) and (width > 1 or rest[-1] in ("bubble", "gaussian"))
        if described and min(leading[1:], default=0) >= width:
            return width, 1
        one_column = all(len(words) == 1 for words in rows) and not (width == 1 and (expected or names))
        if not rest and len(rows) > 1 and not one_column and (leading[1] or len(rows[1]) >= width):
            return width, 1
        # With nothing after the count, or with that many values between commas, SOM_PAK's messages name the fault.
        if not rest and expected and all(text.count(",") == width - 1 > 0 for _, text in first[1:200]):
            return width, 1
    if not rows or not min(leading) or any('"' in text for _, text in first[:200]):
        return None
    if names and min(leading) >= len(names):
        return len(names), 0
    ragged_labels = len(set(leading)) == 1 and len(set(map(len, rows))) > 1
    marked_missing = len(set(leading)) == 1 and any("x" in words[: leading[0] - 1] for words in rows)
    spaced = not any(re.search(r"[;,\t]", text) for _, text in first[:200])
    return (leading[0], 0) if expected and spaced and (ragged_labels or marked_missing) else None


def _vectors(blocks: Iterable[list[Line]], width: int) -> tuple[np.ndarray, list[tuple[str, ...]], int]:
    """The values and labels of each line, and how many lines had training qualifiers."""
    if not 1 <= width <= MAX_FEATURES:
        raise InputError(f"The header gives {width:,} features, and the limits are 1 and {MAX_FEATURES:,}. Correct it.")
    values, labels, qualified = [], [], 0
    known: dict[str, tuple[tuple[str, ...], bool]] = {}
    for block in blocks:
        words: list[str] = []
        for number, text in block:
            parts = text.split(None, width)
            if len(parts) < width:
                raise InputError(
                    f"Line {number:,} has {counted(len(parts), 'value')} where the header promises {width:,}. "
                    "Separate values with blanks, and write a missing one as x."
                )
            rest = parts.pop() if len(parts) > width else ""
            if rest not in known:
                known[rest] = _labels(rest, number)
            words += parts
            labels.append(known[rest][0])
            qualified += known[rest][1]
        values.append(parse_values(words, width, block))
        known.clear()
    return join_blocks(values, width), labels, qualified


def _labels(text: str, number: int) -> tuple[tuple[str, ...], bool]:
    words = text.split()
    if len(words) > _MOST_LABELS:
        raise InputError(
            f"Line {number:,} has more than {_MOST_LABELS:,} labels. Check the feature count in the header."
        )
    labels = tuple(word for word in words if not ("=" in word and _QUALIFIER.fullmatch(word)))
    return labels, len(labels) < len(words)


def write_data(data: Dataset, path: Path) -> None:
    columns = label_columns(data)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"{len(data.names)}\n")
        _write_names(file, data.names)
        if columns:
            file.write(f"#l {' '.join(_word(column.name) for column in columns)}\n")
        gap = _NO_LABEL if any((column.categories.codes < 0).any() for column in columns[:-1]) else ""
        if gap:
            file.write(_EMPTY_LABELS + "\n")
        # The Toolbox reads x only when told to and SOM_PAK reads nothing else, and each has its own suffix.
        for rows, lines in value_lines(data.values, " ", "x" if suffix_of(path) == ".dat" else "NaN"):
            labels = [[_word(text) or gap for text in cell_texts(column, rows)] for column in columns]
            file.writelines(" ".join(words).rstrip() + "\n" for words in zip(lines, *labels, strict=True))


def write_map(som: Map, path: Path, data: Dataset | None = None) -> None:
    assert som.grid is not None
    lattice = "hexa" if som.grid.lattice == "hex" else "rect"
    kernel = "bubble" if som.settings.get("kernel") == "bubble" else "gaussian"
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"{len(som.names)} {lattice} {som.grid.cols} {som.grid.rows} {kernel}\n")
        _write_names(file, som.names)
        for rows, lines in value_lines(som.codebook, " ", "x"):
            for line, labels in zip(lines, som.labels[rows], strict=True):
                file.write(" ".join([line, *filter(None, map(_word, labels))]) + "\n")


def _write_names(file: TextIO, names: Sequence[str]) -> None:
    if not all(map(is_default_name, names)):
        words = [_word(name) for name in names]
        file.write(f"#n {' '.join(words)}\n")
        if words != list(names):
            file.write(f"{_EXACT_NAMES}{json.dumps(list(names))}\n")


def _word(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f]", "_", text)
