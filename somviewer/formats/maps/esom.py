"""Reading Databionic ESOM and Somoclu files: data (.lrn, with .cls and .names) and maps (.wts, with .umx)."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import Categories, Column, Role, default_names, distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.limits import require_cells
from somviewer.core.maps.grid import SHAPES, Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.core.wording import counted
from somviewer.formats.files import naming, sibling
from somviewer.formats.maps.number_lines import (
    Line,
    is_count,
    is_value,
    join_blocks,
    noting_encoding,
    parse_values,
    read_lines,
)
from somviewer.formats.tables.parsing.raw_column import ranked_texts

KEY, DATA, CLASS, IGNORED = "9", "1", "3", "0"
_MOST_TEXTS = 1000
Blocks = Iterable[list[Line]]


def split_file(path: Path, encoding: str | None = None) -> tuple[list[Line], Iterator[list[Line]]]:
    """The header lines without their %, and blocks of the lines after them. Comments are left out."""
    blocks = ([line for line in block if not line[1].lstrip().startswith("#")] for block in read_lines(path, encoding))
    header: list[Line] = []
    for block in blocks:
        for place, (number, text) in enumerate(block):
            if not text.lstrip().startswith("%"):
                return header, chain([block[place:]], filter(None, blocks))
            header.append((number, text.strip()[1:].strip()))
    return header, iter(())


def counts(header: list[Line], place: int, what: str, least: int = 1) -> list[int]:
    """The whole numbers that a header line starts with."""
    words = header[place][1].split() if place < len(header) else []
    if len(words) < least or not all(map(is_count, words[:least])):
        raise InputError(f"Header line {place + 1} must be % and then {what}. Correct it.")
    return [int(word) for word in words if is_count(word)]


def read_data(path: Path, *, encoding: str | None = None) -> Dataset:
    header, body = _with_bare_lines(*split_file(path, encoding))
    rows, stated = counts(header, 0, "the number of rows")[0], counts(header, 1, "the number of columns")[0]
    require_cells("The table", rows, stated)
    types, names = _columns(header, stated)
    # Any column but the features may hold text.
    numeric = [place for place, kind in enumerate(types) if kind == DATA]
    if not numeric:
        raise InputError("No column has type 1 in the third header line, so there is no feature. Correct the types.")
    others: dict[int, list[str]] = {place: [] for place, kind in enumerate(types) if kind != DATA}
    blocks = []
    with stage(0, 0.85):
        for block, words in _words(body, len(types)):
            width = len(types)
            for place in reversed(others):
                others[place] += words[place::width]
                del words[place::width]
                width -= 1
            blocks.append(parse_values(words, width, block))
    values = join_blocks(blocks, len(numeric))
    _require_rows(rows, len(values), "row")
    own = iter(default_names(len(numeric)))
    names = names or [next(own) if kind == DATA else "key" if kind == KEY else "other" for kind in types]
    columns = {place: Column(names[place], values[:, index]) for index, place in enumerate(numeric)}
    for place, cells in others.items():
        columns[place] = _other_column(names[place], cells, types[place])
    table, notes = [columns[place] for place in sorted(columns)], []
    for suffix, reader in ((".cls", _classes), (".names", _names)):
        if (side := sibling(path, suffix)).is_file():
            keys = columns[types.index(KEY)] if KEY in types else Column("key", np.arange(1.0, rows + 1))
            try:
                with naming(side), stage(0.85, 0.85):
                    table += _joined(side, encoding, reader, keys)
            except InputError as error:
                notes.append(f"Left out {error}")
    with stage(0.85, 1):
        return noting_encoding(Dataset.from_columns(table, notes=notes, values=values), path, encoding)


def _with_bare_lines(header: list[Line], body: Iterator[list[Line]]) -> tuple[list[Line], Iterator[list[Line]]]:
    """GisSOM writes the types and names with no % before them."""
    first = [line for block in islice(body, 3) for line in block]
    for at, (_, text) in enumerate(first[: 4 - len(header)] if len(header) in (2, 3) else ()):
        are_types = all(set(line.split()) <= {KEY, DATA, CLASS, IGNORED} for _, line in first[:at])
        if are_types and len(header) + at == 3 and not any(map(is_value, text.split()[:2])):
            header, first = header + [(number, line.strip()) for number, line in first[: at + 1]], first[at + 1 :]
    return header, chain(filter(None, [first]), body)


def read_map(path: Path, *, encoding: str | None = None, lattice: str = "rect", shape: str | None = None) -> Map:
    header, body = split_file(path, encoding)
    rows, cols, *wrapped = counts(header, 0, "the numbers of rows and columns", 2)
    width = counts(header, 1, "the number of features")[0]
    units = Grid(rows, cols).units
    require_cells("The map", units, width)
    types, names = _columns(header, width)
    values = _matrix(body, len(types))
    _require_rows(units, len(values), "vector")
    features = [place for place, kind in enumerate(types) if kind == DATA]
    codebook = values[:, features]
    if shape is None and wrapped[:1] in ([0], [1]):
        shape = "torus" if wrapped[0] else "sheet"
    own = [names[place] for place in features] if names else default_names(len(features))
    som = Map(Grid(rows, cols, lattice, shape or "sheet"), codebook, names=own).with_training(counts_diagonals=True)
    return som if shape else som.replace(graph=Grid(rows, cols, lattice, _proven_shape(path, som)))


def heights(som: Map, shape: str) -> np.ndarray:
    """The U-matrix as these programs define it: the mean distance to the 8 surrounding units."""
    assert som.grid is not None
    return som.replace(graph=Grid(som.grid.rows, som.grid.cols, "rect", shape, True)).u_matrix(statistic="mean")


def _proven_shape(path: Path, som: Map) -> str:
    """The one shape on which the codebook gives the heights in the .umx file."""
    assert som.grid is not None
    with suppress(InputError, OSError):
        stored = _matrix(split_file(sibling(path, ".umx"))[1], som.grid.cols)
        if len(stored) == som.grid.rows:
            # Somoclu works in single precision and writes six decimals.
            slack = 1e-6 + 1e-6 * np.abs(som.codebook).max()
            fitting = [shape for shape in SHAPES if np.allclose(stored, heights(som, shape), 1e-4, slack)]
            if len(fitting) == 1:
                return fitting[0]
    raise ChoiceNeeded(
        "The file does not record whether the map's edges are joined. Give the option shape: sheet for a planar "
        "map, or torus for a toroid one.",
        {"shape": SHAPES},
    )


def _columns(header: list[Line], stated: int) -> tuple[list[str], list[str] | None]:
    """Each column's type, and the names if there are any. The type line outranks the stated count."""
    types = header[2][1].split() if len(header) > 2 else [DATA] * stated
    if not types or not all(map(is_count, types)):
        raise InputError(
            "The header must give one type per column: 9 for the key, 1 for data, 0 to ignore. Correct it."
        )
    if len(header) < 4 or not header[3][1]:
        return types, None
    number, text = header[3]
    for names in (text.split("\t"), text.split()):
        if len(names) == len(types):
            return types, names
    raise InputError(f"Line {number} does not have one name for each of {len(types):,} columns. Put tabs between them.")


def _words(body: Blocks, width: int) -> Iterator[tuple[list[Line], list[str]]]:
    """Each block with its cells, `width` to a line."""
    for block in body:
        words: list[str] = []
        for number, text in block:
            cells = text.split()
            # Only tabs can tell an empty cell, or a text with a blank in it.
            if len(cells) != width and len(cells := [cell.strip() for cell in text.split("\t")]) != width:
                raise InputError(
                    f"Line {number:,} has {counted(len(text.split()), 'value')} where the header promises {width:,}. "
                    "Separate values with tabs, and write a missing one as NaN."
                )
            words += cells
        yield block, words


def _matrix(body: Blocks, width: int) -> np.ndarray:
    return join_blocks([parse_values(words, width, block) for block, words in _words(body, width)], width)


def _require_rows(promised: int, found: int, noun: str) -> None:
    if promised != found:
        raise InputError(
            f"The header promises {counted(promised, noun)}, but the file has {found:,}. "
            "Correct the header or, if the file was cut short, use another copy."
        )


def _numbers(cells: list[str]) -> np.ndarray | None:
    with suppress(ValueError):
        return np.concatenate([np.array(cells[at : at + 2**16], float) for at in range(0, len(cells) + 1, 2**16)])
    return None


def _other_column(name: str, cells: list[str], kind: str) -> Column:
    numbers = _numbers(cells)
    reason = {KEY: "an ID", CLASS: "class numbers"}.get(kind, "marked as not data in the file")
    role: Role = "label" if kind in (KEY, CLASS) else "ignored"
    return Column(name, ranked_texts(cells) if numbers is None else numbers, role, reason)


Side = Callable[[list[Line], Blocks], tuple[list[str], dict[str, list[str]]]]


def _joined(path: Path, encoding: str | None, reader: Side, keys: Column) -> list[Column]:
    """The labels in a side file, each in the row that has its key."""
    header, body = split_file(path, encoding)
    promised = counts(header, 0, "the number of rows")[0]
    spelled, labels = reader(header, body)
    _require_rows(promised, len(spelled), "row")
    own, wanted = _numbers(spelled), keys.array()
    if own is None or keys.kind != "number" or not np.isin(own, wanted).all() or not len(own):
        raise InputError("Its keys are not those of the data.")
    order = np.argsort(own, kind="stable")
    line = order[np.minimum(np.searchsorted(own[order], wanted), len(own) - 1)]
    if (np.diff(own[order]) == 0).any():
        raise InputError("It repeats a key.")
    groups = {name: ranked_texts(texts) for name, texts in labels.items()}
    return [
        Column(name, Categories(np.where(own[line] == wanted, group.codes[line], -1), group.names), "label")
        for name, group in groups.items()
    ]


def _classes(header: list[Line], body: Blocks) -> tuple[list[str], dict[str, list[str]]]:
    named = {}
    for _, text in header[1:]:
        number, *words = text.split() or [""]
        if name := " ".join(words[:-3] if len(words) >= 3 and all(map(is_count, words[-3:])) else words):
            named[number] = name
    keys: list[str] = []
    classes: list[str] = []
    for block, words in _words(body, 2):
        keys += words[::2]
        numbers = Column("class", parse_values(words[1::2], 1, block).ravel()).categories
        classes += [named.get(text, text) for text in map(str, numbers.texts())]
    return keys, {"class": classes}


def _names(header: list[Line], body: Blocks) -> tuple[list[str], dict[str, list[str]]]:
    rows = [
        [cell.strip() for cell in (text.strip(" ").split("\t") if "\t" in text else text.split(None, 1))]
        for block in body
        for _, text in block
    ]
    given = [name.strip() for name in header[2][1].split("\t")[1:]] if len(header) > 2 else []
    width = min(max(map(len, rows), default=1), _MOST_TEXTS + 1)
    names = distinct_names([*given, *["name", "description", *[""] * width][len(given) :]][: width - 1])
    labels = {name: [row[place] if place < len(row) else "" for row in rows] for place, name in enumerate(names, 1)}
    return [row[0] for row in rows], labels
