"""What calamine does not tell of a sheet: its size, before any cell is allocated, and its hidden rows."""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.etree import ElementTree

from somviewer.core.progress import report

# The top left and bottom right cell, each as row and column from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]

_DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]{1,7})(\d{1,18})"')
_HIDDEN_ROW = re.compile(rb'row (?=[^>]*\bhidden="[1t])[^>]*?\br="(\d+)"')
_CELL = re.compile(rb'<(?:\w+:)?c\s(?=[^>]*?\br="([A-Z]{1,7})(\d{1,18})")([^>]*)(?<!/)>(.*?)</(?:\w+:)?c>', re.DOTALL)
_TAG = re.compile(rb"<[^>]*>")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# The kinds of record in an xls file.
_PASSWORD, _SHEET, _END, _DIMENSIONS, _ROW, _NUMBERS = 0x2F, 0x85, 0x0A, 0x200, 0x208, 0xBD
_VALUES = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E, _NUMBERS}


@dataclass
class Outline:
    """The last row and column with a value and the hidden rows, from 1. `merges` is None where calamine has them."""

    rows: int = 0
    columns: int = 0
    hidden_rows: list[int] = field(default_factory=list)
    merges: list[Merge] | None = None

    def reach(self, row: int, column: int) -> None:
        self.rows, self.columns = max(self.rows, row), max(self.columns, column)


def outline_sheets(file: BinaryIO) -> tuple[BinaryIO, list[Outline]]:
    """The workbook to read, and an outline of each of its sheets in order. An xlsb file has none."""
    if file.read(4) == b"\xd0\xcf\x11\xe0":
        return file, list(_xls(file))
    archive = zipfile.ZipFile(file)
    if "content.xml" in archive.namelist():
        return file, list(_ods(archive))
    return _xlsx(file, archive) if "xl/workbook.xml" in archive.namelist() else (file, [])


def _xlsx(file: BinaryIO, archive: zipfile.ZipFile) -> tuple[BinaryIO, list[Outline]]:
    """A blank typed far from the table would make calamine allocate all cells up to it, so it gets a copy without."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): "xl/" + link.get("Target", "").lstrip("/").removeprefix("xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    members = {member.filename.lower(): member for member in archive.infolist()}
    outlines, cleaned = [], {}
    for sheet in sheets:
        outlines.append(outline := Outline())
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if not (member := members.get(targets.get(link, "").lower())):
            continue
        for index, part in enumerate(_parts(archive, member)):
            if not index and (corner := _DIMENSION.search(part)):
                outline.reach(int(corner[2]), _column_number(corner[1]))
            outline.hidden_rows += map(int, _HIDDEN_ROW.findall(part) if b"hidden=" in part else ())
        # The size that a sheet states counts formatted cells too. It is looked into if its bytes could not fill it.
        if not 0 < outline.rows * outline.columns < member.file_size:
            outline.rows = outline.columns = 0
            if (text := _without_blanks(archive, member, outline)) is not None:
                cleaned[member.filename] = text
    if not cleaned:
        return file, outlines
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as written:
        for name in archive.namelist():
            written.writestr(name, cleaned.get(name) or archive.read(name))
    return copy, outlines


def _parts(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A sheet's XML in parts that end with a row."""
    with archive.open(member) as stream:
        rest = b""
        while more := stream.read(2**19):
            report(0)
            whole, end, rest = (rest + more).rpartition(b"row>")
            yield whole + end
        yield rest


def _without_blanks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, outline: Outline) -> bytes | None:
    """A sheet's XML without its cells of blanks, or None if it has none. `outline` gets the reach of the others."""
    shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in archive.namelist() else b""
    texts = re.split(rb"<(?:\w+:)?si\b[^>]*>", shared)[1:]
    blanks = {b"%d" % index for index, text in enumerate(texts) if not _TAG.sub(b"", text).strip()}

    def kept(cell: re.Match[bytes]) -> bytes:
        value = _TAG.sub(b"", cell[4]).strip()
        if not value or (value in blanks and b't="s"' in cell[3]):
            return b""
        outline.reach(int(cell[2]), _column_number(cell[1]))
        return cell[0]

    text = b"".join(_CELL.sub(kept, part) for part in _parts(archive, member))
    return text if len(text) < member.file_size else None


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods(archive: zipfile.ZipFile) -> Iterator[Outline]:
    """Rows and cells say how often they repeat, so a small file can stand for a huge sheet."""

    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    merges: list[Merge] = []
    outline, row = Outline(merges=merges), 0
    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            if element.tag == f"{_ODS}table":
                yield outline
                outline, row = Outline(merges=(merges := [])), 0
            elif element.tag == f"{_ODS}table-row":
                report(0)
                top, row, column = row, row + count(element, "rows-repeated"), 0
                for cell in element:
                    if (height := count(cell, "rows-spanned")) > 1:
                        merges.append(((top, column), (top + height - 1, column)))
                    column += count(cell, "columns-repeated")
                    if any(key.endswith(("}value-type", "}formula")) for key in cell.attrib):
                        outline.reach(row, column)
                if element.get(f"{_ODS}visibility", "visible") != "visible" and outline.rows == row:
                    outline.hidden_rows += range(top + 1, min(row, 2**20) + 1)
                element.clear()


def _xls(file: BinaryIO) -> Iterator[Outline]:
    import olefile

    with olefile.OleFileIO(file) as container:
        name = next((name for name in ("Workbook", "Book") if container.exists(name)), None)
        stream = container.openstream(name).read() if name else b""
    for kind, body in _records(stream, 0):
        if kind == _PASSWORD:
            return
        if kind != _SHEET:
            continue
        outline = Outline()
        for kind, record in _records(stream, int.from_bytes(body[:4], "little")):
            if kind in _VALUES:
                row, column = struct.unpack_from("<HH", record)
                outline.reach(row + 1, 1 + (int.from_bytes(record[-2:], "little") if kind == _NUMBERS else column))
            elif kind == _DIMENSIONS:
                outline.reach(*struct.unpack_from("<4xI2xH" if len(record) > 10 else "<2xH2xH", record))
            elif kind == _ROW and record[12] & 0x20:
                outline.hidden_rows.append(int.from_bytes(record[:2], "little") + 1)
        report(0)
        yield outline


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record from a position to the end of its part."""
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == _END:
            return
        yield kind, stream[at + 4 : (at := at + 4 + size)]
