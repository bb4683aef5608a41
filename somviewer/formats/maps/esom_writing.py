"""Writing Databionic ESOM and Somoclu files: .lrn with .names, and .wts with .umx and .bm."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.formats.atomic import replacing
from somviewer.formats.files import sibling, slabs
from somviewer.formats.maps.esom import DATA, KEY, counts, heights, split_file
from somviewer.formats.maps.number_lines import cell_texts, is_count, label_columns, value_lines


def write_data(data: Dataset, path: Path) -> None:
    """The features go into the .lrn, a label named 'class' into the .cls, and all other labels into the .names."""
    keys, key_column = _keys(data), _key_column(data)
    classes = next((c for c in label_columns(data) if c.name == "class" and (c.categories.codes >= 0).all()), None)
    labels = [column for column in label_columns(data) if column not in (key_column, classes)]
    types = [KEY] + [DATA] * len(data.names)
    header = _header([len(data)], [len(types)], types, ["Key", *data.names])
    body = (
        f"{key}\t{line}\n"
        for rows, lines in value_lines(data.values, "\t", "NaN")
        for key, line in zip(keys[rows].tolist(), lines, strict=True)
    )
    names_header = _header([len(data)], [len(labels) + 1], ["Key", *(column.name for column in labels)])
    sides = {
        ".names": chain(names_header, _name_lines(keys, labels)) if labels else None,
        ".cls": _class_lines(keys, classes) if classes else None,
    }
    _write_together(path, chain(header, body), sides)


def write_map(som: Map, path: Path, data: Dataset | None = None) -> None:
    assert som.grid is not None
    size, width = [som.grid.rows, som.grid.cols], len(som.names)
    header = _header([*size, int(som.grid.shape == "torus")], [width], [DATA] * width, som.names)
    sides: dict[str, Iterable[str] | None] = {".bm": None}
    sides[".umx"] = chain(_header(size), _lines(heights(som, som.grid.shape)))
    if data is not None:
        bmu = som.evaluate(data).bmu
        matches = np.column_stack([_keys(data), *np.divmod(bmu, som.grid.cols)])[bmu >= 0]
        sides[".bm"] = chain(_header(size, [len(matches)]), _lines(matches))
    _write_together(path, chain(header, _lines(som.codebook)), sides)


def _key_column(data: Dataset) -> Column | None:
    """The column of distinct whole numbers that was the key in a .lrn file."""
    for column in (*data.with_role("target"), *data.with_role("label")):
        if column.name.lower() == "key" and column.kind == "number":
            cells = np.sort(column.array())
            if (np.abs(cells) < 2**53).all() and (cells % 1 == 0).all() and np.diff(cells).all():
                return column
    return None


def _keys(data: Dataset) -> np.ndarray:
    column = _key_column(data)
    return np.arange(1, len(data) + 1) if column is None else column.array().astype(np.int64)


def _header(*lines: Sequence[object]) -> list[str]:
    # Somoclu's own files have a blank between two sizes, and names need tabs.
    return [
        "%" + ("\t" if isinstance(line[0], str) else " ").join(_cell(str(each)) for each in line) + "\n"
        for line in lines
    ]


def _cell(text: str) -> str:
    return re.sub(r"[\x00-\x1f]", " ", text)


def _lines(values: np.ndarray) -> Iterator[str]:
    return ("\n".join(lines) + "\n" for _, lines in value_lines(values, "\t", "NaN"))


def _name_lines(keys: np.ndarray, labels: Sequence[Column]) -> Iterator[str]:
    for rows in slabs(len(keys), len(labels), 2**13):
        texts = [map(_cell, cell_texts(column, rows)) for column in labels]
        yield "".join("\t".join(cells) + "\n" for cells in zip(map(str, keys[rows].tolist()), *texts, strict=True))


def _class_lines(keys: np.ndarray, column: Column) -> Iterator[str]:
    groups = column.categories
    yield from _header([len(keys)])
    if all(map(is_count, groups.names)):
        numbers = np.array([int(name) for name in groups.names], object)
    else:
        numbers = np.arange(1, len(groups.names) + 1)
        yield from (f"%{number}\t{_cell(name)}\t128\t128\t128\n" for number, name in enumerate(groups.names, 1))
    yield from _lines(np.column_stack([keys, numbers[groups.codes]]))


def _write_together(path: Path, lines: Iterable[str], sides: Mapping[str, Iterable[str] | None]) -> None:
    """Write a file and its side files, all or none. None stands for a side file that must not be there.

    An outdated .bm is removed, since a map and its data give it again. Labels are never removed.
    """
    files = {sibling(path, suffix): content for suffix, content in sides.items()}
    for side, content in files.items():
        replaceable = content is not None or side.suffix.lower() == ".bm"
        if side.exists() and not (replaceable and _belongs(side, path)):
            raise InputError(
                f"{side.name} is in the way: it would be taken for a part of {path.name}. "
                "Move it, or choose another name."
            )
    with ExitStack() as stack:
        for target, content in {path: lines, **files}.items():
            if content is not None:
                scratch = stack.enter_context(replacing(target))
                with scratch.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
                    file.writelines(content)
    for side, content in files.items():
        if content is None:
            side.unlink(missing_ok=True)


def _belongs(side: Path, path: Path) -> bool:
    """Whether a side file goes with the file that is being replaced, by the sizes in their headers."""
    with suppress(InputError, OSError):
        ours, theirs = (counts(split_file(each)[0], 0, "a size")[:2] for each in (path, side))
        return ours == theirs
    return False
