"""R's .rds and .rda files as trees of plain values, and the data frames among them. No R code is ever run."""

import bz2
import gzip
import lzma
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories, Column, default_names
from somviewer.core.errors import InputError
from somviewer.core.limits import memory
from somviewer.core.wording import listed
from somviewer.formats.extras import from_extra
from somviewer.formats.tables.parsing.raw_column import ranked_texts

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_MICROSECONDS = {"Date": 86_400e6, "POSIXct": 1e6}


def read_objects(path: Path) -> dict[str, Any]:
    """A file's objects by name. The one that `saveRDS` wrote has the name ''."""
    parse_data = from_extra("rdata.parser", "r", "R files").parse_data
    content = _unpacked(path)
    if content.startswith(b"RD"):
        return _pairs(parse_data(content, extension=".rda").object)
    return {"": parse_data(content, extension=".rds").object}


def _unpacked(path: Path) -> bytes:
    with path.open("rb") as file:
        opener = _OPENERS.get(file.read(2), open)
    pieces: list[bytes] = []
    with opener(path, "rb") as file:
        while piece := file.read(2**22):
            pieces.append(piece)
            if len(pieces) * 2**22 > memory() // 4:
                raise InputError(
                    "It unpacks to more than the memory holds. Save less, or train with keep.data = FALSE."
                )
    if not pieces or pieces[0][:2] not in (b"X\n", b"A\n", b"B\n", b"A\r", b"RD"):
        raise InputError("It was not written by saveRDS() or save(). In R, save it with saveRDS(object, 'name.rds').")
    return b"".join(pieces)


def classes(node: Any) -> list[str]:
    return texts(attributes(node).get("class"))


def is_table(node: Any) -> bool:
    """Whether an object is a data frame or a matrix of numbers."""
    shape = attributes(node).get("dim")
    return "data.frame" in classes(node) or (shape is not None and len(shape.value) == 2 and _has_numbers(node))


def table_columns(node: Any) -> tuple[list[Column], list[str]]:
    """The columns of a data frame or matrix, with its row names first, and a note on any that are left out."""
    about = attributes(node)
    if "dim" in about:
        values, row_names = matrix(node), about["dimnames"].value[0] if "dimnames" in about else None
        columns = list(map(Column, column_names(node) or default_names(values.shape[1]), values.T))
        nested = []
    else:
        named, row_names = list(zip(texts(about["names"]), node.value, strict=True)), about.get("row.names")
        columns = [Column(name, cells) for name, each in named if (cells := _cells(each)) is not None]
        nested = [name for name, each in named if name not in {column.name for column in columns}]
    if row_names is not None and isinstance(row_names.value, list):
        columns.insert(0, Column("row name", ranked_texts(texts(row_names))))
    return columns, [f"Columns of lists or matrices were left out: {listed(nested)}."] if nested else []


def _cells(node: Any) -> np.ndarray | Categories | None:
    about = attributes(node)
    if node.info.type.name == "STR":
        return ranked_texts(texts(node))
    if not _has_numbers(node) or ("dim" in about and about["dim"].value[0] != len(node.value)):
        return None
    values = _floats(node)
    if "levels" in about:
        return Categories.of(["", *texts(about["levels"])])[np.nan_to_num(values).astype(int)]
    scale = next((_MICROSECONDS[name] for name in classes(node) if name in _MICROSECONDS), None)
    return values if scale is None else np.where(np.isfinite(values), np.round(values * scale), np.nan).astype("M8[us]")


def _has_numbers(node: Any) -> bool:
    return node.info.type.name in ("REAL", "INT", "LGL")


def _floats(node: Any) -> np.ndarray:
    # R marks a missing number with a signalling NaN, which would warn in each later calculation.
    with np.errstate(invalid="ignore"):
        return np.ma.filled(np.ma.asarray(node.value).astype(float), np.nan) * 1.0


def matrix(node: Any) -> np.ndarray:
    return np.ascontiguousarray(_floats(node).reshape(attributes(node)["dim"].value, order="F"))


def column_names(node: Any) -> list[str] | None:
    names = attributes(node).get("dimnames")
    return None if names is None else texts(names.value[1]) or None


def attributes(node: Any) -> dict[str, Any]:
    return _pairs(node.attributes)


def _pairs(pair: Any) -> dict[str, Any]:
    found = {}
    while pair is not None and pair.value is not None:
        found[(pair.tag.referenced_object or pair.tag).value.value.decode()], pair = pair.value
    return found


def fields(node: Any) -> dict[str, Any]:
    return dict(zip(texts(attributes(node)["names"]), node.value, strict=True))


def texts(node: Any) -> list[str]:
    if node is None or node.value is None:
        return []
    # The third flag marks a string in Latin-1.
    return [(each.value or b"").decode("latin-1" if each.info.gp & 4 else "utf-8", "replace") for each in node.value]
