"""The Java SOMToolbox's data (.vec) and maps (.wgt), either of which may be gzipped, with names from a .tv file."""

import re
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from somviewer.core.data.columns import default_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted
from somviewer.formats.files import stem_of
from somviewer.formats.maps.number_lines import is_count, join_blocks, noting_encoding, parse_values, read_lines
from somviewer.formats.tables.parsing.raw_column import ranked_texts

_LATTICES = {"rectangular": "rect", "hexagonal": "hex"}
_SHAPES = {"planar": "sheet", "toroid": "torus"}
_PLACE = re.compile(r"\((\d+)/(\d+)(?:/\d+)?\)$")


def read_data(path: Path, *, encoding: str | None = None) -> Dataset:
    _, values, labels = _vectors(path, encoding)
    data = Dataset(values, _names(path, values.shape[1]), {"label": ranked_texts(labels)} if any(labels) else {})
    return noting_encoding(data, path, encoding)


def read_map(path: Path, *, encoding: str | None = None) -> Map:
    header, values, labels = _vectors(path, encoding)
    lattice, shape = header.get("GRID_LAYOUT", "rectangular"), header.get("GRID_TOPOLOGY", "planar")
    if lattice not in _LATTICES or shape not in _SHAPES or _count(header, "ZDIM") != 1:
        raise InputError("Only rectangular and hexagonal maps of one layer that are planar or toroid can be shown.")
    grid = Grid(_count(header, "YDIM"), _count(header, "XDIM"), _LATTICES[lattice], _SHAPES[shape])
    places = [(int(found[2]), int(found[1])) for label in labels if (found := _PLACE.search(label))]
    if len(places) == grid.units:
        values = values[sorted(range(grid.units), key=places.__getitem__)]
    return Map(grid, values, names=_names(path, values.shape[1]) or default_names(values.shape[1]))


def _vectors(path: Path, encoding: str | None) -> tuple[dict[str, str], np.ndarray, list[str]]:
    """The $ lines by their keys, and each vector with its label."""
    header: dict[str, str] = {}
    blocks, labels = [], []
    for block in read_lines(path, encoding):
        header |= {key[1:].upper(): " ".join(rest) for key, *rest in (t.split() for _, t in block if t[0] == "$")}
        if not (lines := [line for line in block if line[1][0] not in "$#"]):
            continue
        width = _count(header, "VEC_DIM", "")
        require_cells("The file", _count(header, "XDIM") * _count(header, "YDIM"), width)
        words: list[str] = []
        for number, text in lines:
            if len(parts := text.split(None, width)) < width:
                raise InputError(f"Line {number:,} has {counted(len(parts), 'value')} where $VEC_DIM is {width:,}.")
            words += parts[:width]
            labels.append("".join(parts[width:]).strip())
        blocks.append(parse_values(words, width, lines))
    promised = _count(header, "XDIM", "") * _count(header, "YDIM") * _count(header, "ZDIM")
    if len(labels) != promised:
        raise InputError(f"The header promises {counted(promised, 'vector')}, but the file has {len(labels):,}.")
    return header, join_blocks(blocks, blocks[0].shape[1]), labels


def _count(header: dict[str, str], key: str, default: str = "1") -> int:
    if not is_count(text := header.get(key, default)) or not int(text):
        raise InputError(f"The file needs a line ${key} with a whole number, as the Java SOMToolbox writes it.")
    return int(text)


def _names(path: Path, width: int) -> list[str] | None:
    """The feature names in the template vector file of the same name, if there is one that fits."""
    for suffix in (".tv", ".tv.gz"):
        with suppress(InputError):
            lines = chain.from_iterable(read_lines(path.with_name(stem_of(path) + suffix), None))
            names = [words[1] for _, text in lines if len(words := text.split()) > 1 and is_count(words[0])]
            if len(names) == width:
                return names
    return None
