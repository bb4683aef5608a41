"""MATLAB files as plain values.

Numbers become arrays, a row of characters a str, a cell array an object array, a struct a dict, a struct array a list
of dicts, an object of a newer class an `Opaque`, and anything else None.

Level 5 files are read and written here, and not by scipy.io: `loadmat` crashes the
process on some damaged files, and Octave cuts short any text beyond ASCII that `savemat` wrote.
"""

import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from somviewer.core.data.columns import Categories
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.progress import report
from somviewer.formats.files import parsing, slabs

_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8", 12: "i8", 13: "u8"}
_INT8, _INT32, _UINT32, _SINGLE, _DOUBLE, _MATRIX, _COMPRESSED, _UTF8, _UTF16 = 1, 5, 6, 7, 9, 14, 15, 16, 17
_CELL, _STRUCT, _OBJECT, _CHAR, _DOUBLE_CLASS, _SINGLE_CLASS, _LAST_NUMBER_CLASS, _OPAQUE = 1, 2, 3, 4, 6, 7, 15, 17
_COMPLEX = 0x800
_KIND = "a MATLAB file"


@dataclass(frozen=True)
class Opaque:
    """A variable of a class such as table, string or datetime, whose layout MATLAB does not publish."""

    kind: str


@contextmanager
def variables(path: Path) -> Iterator[dict[str, Any]]:
    """A file's variables. Whatever fails while they are in use counts as damage to the file."""
    with path.open("rb") as file:
        header = file.read(128)
    order = {b"IM": "<", b"MI": ">"}.get(header[126:])
    if order is None:
        raise InputError(f"{path.name} is not in MATLAB's binary format. Save it with: save('-v7', 'name.mat')")
    if struct.unpack(order + "H", header[124:126])[0] == 0x200:
        from somviewer.formats.maps.matlab_hdf5 import read_variables

        found = read_variables(path, _KIND)
    else:
        with parsing(path, _KIND):
            found = _MatParser(order).variables(memoryview(path.read_bytes())[128:])
    with parsing(path, "laid out as the SOM Toolbox does it"):
        yield found


def as_text(codes: np.ndarray) -> Any:
    """UTF-16 code units as a str, or as a cell array if there are several rows, which MATLAB pads with blanks."""
    rows = [row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in codes.reshape(len(codes), -1)]
    return rows[0] if len(rows) == 1 else np.array([[row.rstrip()] for row in rows], object)


class _MatParser:
    def __init__(self, order: str) -> None:
        self.order, self.tag = order, struct.Struct(order + "II")

    def variables(self, content: memoryview) -> dict[str, Any]:
        found = {}
        for kind, body in self.elements(content):
            if kind == _COMPRESSED:
                kind, body = next(self.elements(self.inflate(body)))
            if kind != _MATRIX:
                raise ValueError(f"it has an element of the unknown type {kind}")
            name, value = self.matrix(body)
            if name:
                found[name] = value
        return found

    def inflate(self, body: memoryview) -> memoryview:
        size = 8 + self.tag.unpack(zlib.decompressobj().decompress(body[:1024], 8))[1]
        # No deflated stream grows more than 1032-fold.
        if size > 1032 * len(body):
            raise ValueError(f"a variable claims {size:,} bytes")
        require_cells("A variable", size, 1, cell_bytes=1)
        whole, filled, stream = memoryview(np.empty(size + 8, np.uint8).data), 0, zlib.decompressobj()
        for part in slabs(len(body), cells=2**18):
            piece = stream.decompress(body[part], len(whole) - filled + 1)
            whole[filled : filled + len(piece)] = piece
            filled += len(piece)
        if not stream.eof:
            raise ValueError("a variable ends early")
        return whole[:filled]

    def elements(self, content: memoryview) -> Iterator[tuple[int, memoryview]]:
        at = 0
        while at < len(content):
            kind, size = self.tag.unpack_from(content, at)
            if kind >> 16:
                yield kind & 0xFFFF, content[at + 4 : at + 4 + min(4, kind >> 16)]
                at += 8
                continue
            # Octave overstates the size of a small character array of several rows, and of what holds it, by 4 bytes.
            if kind == _MATRIX and size % 8 == 4 and content[at + 16] == _CHAR:
                size -= 4
            if at + 8 + size > len(content) + 4 * (kind == _MATRIX):
                raise ValueError(f"an element claims {size:,} bytes, and {len(content) - at - 8:,} are left")
            yield kind, content[at + 8 : at + 8 + size]
            at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)

    def numbers(self, element: tuple[int, memoryview]) -> np.ndarray:
        if element[0] not in _NUMBERS:
            raise ValueError(f"it has numbers of the unknown type {element[0]}")
        return np.frombuffer(element[1], self.order + _NUMBERS[element[0]])

    def matrix(self, body: memoryview) -> tuple[str, Any]:
        if not body:
            return "", np.empty((0, 0))
        parts = self.elements(body)
        flags = int(self.numbers(next(parts))[0])
        kind = flags & 0xFF
        if kind == _OPAQUE:
            name, _, own = (str(next(parts)[1], "latin-1") for _ in range(3))
            return name, Opaque(own)
        if kind > _LAST_NUMBER_CLASS:
            return "", None
        shape, name = self.numbers(next(parts)).tolist(), str(next(parts)[1], "latin-1")
        if min(shape) < 0 or (math.prod(shape) > len(body) and kind in (_CELL, _STRUCT, _OBJECT, _CHAR)):
            raise ValueError(f"an array claims the size {shape}")
        if kind == _CELL:
            return name, self.cells(parts, math.prod(shape)).reshape(shape, order="F")
        if kind == _OBJECT:
            # An object of an older class, such as network, is a struct after the name of its class.
            next(parts)
        if kind in (_STRUCT, _OBJECT):
            length, text = int(self.numbers(next(parts))[0]), bytes(next(parts)[1])
            fields = [
                text[at : at + length].split(b"\0")[0].decode("latin-1") for at in range(0, len(text), length or 1)
            ]
            records = [{field: self.matrix(next(parts)[1])[1] for field in fields} for _ in range(math.prod(shape))]
            return name, records[0] if len(records) == 1 else records
        if kind == _CHAR:
            return name, self.text(next(parts), shape) if all(shape) else ""
        if kind < _DOUBLE_CLASS or flags & _COMPLEX:
            return name, None
        return name, self.numbers(next(parts)).reshape(shape, order="F") if all(shape) else np.empty((0, 0))

    def cells(self, parts: Iterator[tuple[int, memoryview]], count: int) -> np.ndarray:
        cells = np.empty(count, object)
        known: dict[bytes, Any] = {}
        for index in range(count):
            if index % 2**14 == 2**14 - 1:
                report(index / count)
                known.clear()
            body = next(parts)[1]
            if len(body) > 256:
                cells[index] = self.matrix(body)[1]
                continue
            # Labels repeat, and each is parsed once.
            if (key := bytes(body)) not in known:
                known[key] = self.matrix(body)[1]
            cells[index] = known[key]
        return cells

    def text(self, element: tuple[int, memoryview], shape: list[int]) -> Any:
        kind, body = element
        if kind in (_UTF8, _INT8, 2):
            body, kind = memoryview(str(body, "utf-8", "replace").encode("utf-16-le")), 0
        codes = np.frombuffer(body, (self.order if kind else "<") + ("u4" if kind == 18 else "u2"))
        return as_text(codes.reshape(shape if len(codes) == math.prod(shape) else (1, -1), order="F"))


def write_variables(file: BinaryIO, values: Mapping[str, Any]) -> None:
    """Write a level 5 file. A tuple of Categories stands for a cell array with those columns."""
    file.write(b"MATLAB 5.0 MAT-file, written by somviewer".ljust(116) + bytes(8) + b"\x00\x01IM")
    for name, value in values.items():
        file.writelines(_matrix(value, name))


def _element(kind: int, pieces: list[Any]) -> list[Any]:
    size = sum(map(len, pieces))
    if size >= 2**31:
        raise InputError("MATLAB's version 7 format holds at most 2 GB in a variable. Save as .som.h5 or .npy.")
    return [struct.pack("<II", kind, size), *pieces, bytes(-size % 8)]


def _matrix(value: Any, name: str = "") -> list[Any]:
    """The pieces of bytes that make up a value."""
    shape: tuple[int, ...]
    if isinstance(value, str):
        text = value.encode("utf-16-le", "replace")
        kind, shape, body = _CHAR, (int(bool(text)), len(text) // 2), _element(_UTF16, [text])
    elif isinstance(value, dict | list):
        records = value if isinstance(value, list) else [value]
        fields = [field.encode().ljust(32, b"\0") for field in records[0]]
        kind, shape = _STRUCT, (1, len(records))
        body = [struct.pack("<HHi", _INT32, 4, 32), *_element(_INT8, fields)]
        body += [piece for record in records for each in record.values() for piece in _matrix(each)]
    elif isinstance(value, tuple):
        kind, shape, body = _CELL, (len(value[0]), len(value)), [piece for c in value for piece in _text_cells(c)]
    elif (array := np.atleast_2d(value)).dtype == object:
        kind, shape, body = _CELL, array.shape, [b"".join(_matrix(cell)) for cell in array.ravel("F")]
    else:
        kind, stored, dtype = (
            (_SINGLE_CLASS, _SINGLE, "<f4") if array.dtype == "f4" else (_DOUBLE_CLASS, _DOUBLE, "<f8")
        )
        parts = slabs(array.shape[1], len(array))
        shape, body = (
            array.shape,
            _element(stored, [np.array(array[:, p].T, dtype, order="C").ravel().view("u1") for p in parts]),
        )
    head = [_element(_UINT32, [struct.pack("<II", kind, 0)]), _element(_INT32, [struct.pack("<2i", *shape)])]
    return _element(_MATRIX, [*head[0], *head[1], *_element(_INT8, [name.encode()]), *body])


def _text_cells(column: Categories) -> Iterator[bytes]:
    encoded = [b"".join(_matrix(text)) for text in (*column.names, "")]
    for rows in slabs(len(column), cells=2**16):
        yield b"".join([encoded[code] for code in column.codes[rows].tolist()])
