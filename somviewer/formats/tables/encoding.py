"""From a file's bytes to text."""

import gzip
import io
import os
import re
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO, cast

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.progress import report

ENCODINGS = {
    "utf-8": "UTF-8", "utf-16": "UTF-16", "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)", "cp1251": "Cyrillic (Windows-1251)", "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)", "cp1255": "Hebrew (Windows-1255)", "cp1256": "Arabic (Windows-1256)",
    "cp932": "Japanese (Shift JIS)", "gb18030": "Chinese (GB 18030)", "cp949": "Korean (Windows-949)",
}  # fmt: skip
_WORD = re.compile(rb"\A[\xfe\xff]{2}.*|[A-Za-z\x80-\xff]+", re.DOTALL)


def encoding_of(blocks: Iterable[bytes]) -> str:
    """What chardet makes of the words with letters beyond ASCII. A table's numbers and signs only mislead it."""
    import chardet

    sample = b"".join(islice((block for block in blocks if not block.isascii()), 16))
    found = chardet.detect(
        b" ".join(word for word in dict.fromkeys(_WORD.findall(sample)) if max(word) >= 0xC0),
        include_encodings=[*ENCODINGS, "utf-8-sig", "ascii"],
        empty_input_encoding="cp1252" if sample else "ascii",
        compat_names=False,
    )
    # It names none for bytes that look binary.
    return (found["encoding"] or "cp1252").removesuffix("-sig")


def file_encoding(path: Path) -> str:
    with opened(path) as file:
        return encoding_of(iter(lambda: file.read(2**16) + file.readline(2**16), b""))


def with_encoding_note(data: Dataset, encoding: str) -> Dataset:
    """The data with a note on an encoding that was found and may be the wrong one, as Unicode cannot be."""
    if encoding.startswith(("utf", "ascii")):
        return data
    note = f"The text was read as {ENCODINGS[encoding]}. If letters look wrong, choose another encoding."
    return data.with_notes([*data.notes, note])


def text_pieces(path: Path, encoding: str, size: int) -> Generator[str, None, None]:
    """A file's text, `size` characters at a time, with '\\n' for every line end."""
    with opened(path) as raw, io.TextIOWrapper(raw, encoding) as file:
        try:
            yield file.read(size).removeprefix("\ufeff")
            while piece := file.read(size):
                report(min(1, os.lseek(raw.fileno(), 0, os.SEEK_CUR) / (os.fstat(raw.fileno()).st_size or 1)))
                yield piece
        except UnicodeError as error:
            message = f"The text is not in {encoding} ({error}). Choose its encoding."
            raise ChoiceNeeded(message, {"encoding": list(ENCODINGS)}) from error


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    try:
        with (gzip.open if str(path).lower().endswith(".gz") else open)(path, "rb") as file:
            yield cast(BinaryIO, file)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}. Check the name, or use another copy.") from error
