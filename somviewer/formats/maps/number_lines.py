"""Lines of numbers, as SOM_PAK and ESOM files have them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import Column, distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.errors import InputError
from somviewer.formats.files import slabs
from somviewer.formats.tables.encoding import file_encoding, text_pieces, with_encoding_note
from somviewer.formats.tables.read_options import Options

Line = tuple[int, str]

MISSING = frozenset(("x", "X", "NA", "N/A", "n/a", "?", ""))
_BLOCK = 2**18


def read_lines(path: Path, encoding: str | None) -> Iterator[list[Line]]:
    """Blocks of the lines that are not blank, each line with its number."""
    Options(encoding=encoding).checked()
    number, unfinished = 1, ""
    for piece in chain(text_pieces(path, encoding or file_encoding(path), _BLOCK), [None]):
        # A DOS file may end in Ctrl-Z.
        text = unfinished.rstrip("\x1a") + "\n" if piece is None else unfinished + piece
        *lines, unfinished = text.split("\n")
        if "\0" in text:
            lines = [line.rstrip("\0") for line in lines]
        yield [(place, line) for place, line in enumerate(lines, number) if line and not line.isspace()]
        number += len(lines)


def noting_encoding(data: Dataset, path: Path, encoding: str | None) -> Dataset:
    """Data from `read_lines`, with a note if its encoding was a guess."""
    return data if encoding else with_encoding_note(data, file_encoding(path))


def is_count(word: str) -> bool:
    return re.fullmatch(r"[0-9]{1,30}", word) is not None


def is_value(word: str) -> bool:
    """Whether a word is a number or stands for a missing one."""
    try:
        float(word)
    except ValueError:
        return word in MISSING
    return "_" not in word


def parse_values(words: list[str], width: int, lines: Sequence[Line]) -> np.ndarray:
    """The lines x `width` numbers that `words` spell, NaN where missing."""
    if "_" not in "".join(words):
        for spelled in (words, ("nan" if word in MISSING else word for word in words)):
            try:
                return np.fromiter(map(float, spelled), float, len(words)).reshape(-1, width)
            except ValueError:
                continue
    place = next(place for place, word in enumerate(words) if not is_value(word))
    raise InputError(
        f"Value {place % width + 1} in line {lines[place // width][0]:,} is {words[place][:40]!r}, which is not a "
        "number. Write numbers with a decimal point and no thousands separator, and a missing value as NaN."
    )


def join_blocks(blocks: list[np.ndarray], width: int) -> np.ndarray:
    """The blocks as one matrix. The list is emptied on the way, so that the numbers are not held twice."""
    matrix = np.empty((end := sum(map(len, blocks)), width))
    while blocks:
        block = blocks.pop()
        matrix[end - len(block) : end] = block
        end -= len(block)
    return matrix


def value_lines(values: np.ndarray | LazyMatrix, separator: str, missing: str) -> Iterator[tuple[slice, list[str]]]:
    """Ranges of rows, and each row as text with every digit of its numbers."""
    for rows in slabs(len(values), values.shape[1], 2**14):
        yield rows, [separator.join(map(repr, row)).replace("nan", missing) for row in values[rows].tolist()]


def label_columns(data: Dataset) -> list[Column]:
    """The columns that formats with only features and labels write as labels."""
    return [column for column in data.columns if column.role in ("label", "time", "target", "place")]


def cell_texts(column: Column, rows: slice) -> list[str]:
    part = column.take(rows).categories
    return [part.names[code] if code >= 0 else "" for code in part.codes.tolist()]


def label_names(given: Sequence[str], count: int) -> tuple[str, ...]:
    """A distinct name for each of `count` label columns."""
    own = [*given[:count], *[""] * (count - len(given))]
    return distinct_names([name or ("label" if count == 1 else f"label {n}") for n, name in enumerate(own, 1)])
