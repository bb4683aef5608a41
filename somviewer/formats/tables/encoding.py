"""From a file's bytes to text."""

import codecs
import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.progress import report

# In order of preference, since Windows-1252 makes some text of nearly any bytes.
_USUAL = ["utf_8", "utf_16", "cp1252"]
_CHOICES = {"encoding": ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gb18030", "euc_kr"]}


def encoding_of(raw: bytes) -> str:
    """The first of the usual encodings in which `raw` is valid, however odd the text looks."""
    from charset_normalizer import from_bytes

    matches = from_bytes(raw, cp_isolation=_USUAL, threshold=math.inf, preemptive_behaviour=False)
    if not matches:
        raise ChoiceNeeded("This is not text in UTF-8, UTF-16 or Windows-1252. Choose its encoding.", _CHOICES)
    return min((match.encoding for match in matches), key=_USUAL.index).replace("_", "-")


class Decoder:
    """Decodes a file piece by piece, without its byte-order mark and with '\\n' for every line end.

    An `encoding` of None stays open while the lines are plain ASCII. Until then, an unfinished line is `held` back.
    """

    def __init__(self, encoding: str | None = None, errors: str = "strict") -> None:
        self.encoding, self.errors, self.held, self._started = encoding, errors, b"", False
        self._characters = codecs.getincrementaldecoder(encoding or "ascii")(errors)
        self._newlines = io.IncrementalNewlineDecoder(None, translate=True)

    def copy(self) -> "Decoder":
        other = Decoder(self.encoding, self.errors)
        other.held, other._started = self.held, self._started
        other._characters.setstate(self._characters.getstate())
        other._newlines.setstate(self._newlines.getstate())
        return other

    def decode(self, raw: bytes, final: bool = False) -> str:
        if self.encoding is None:
            raw, self.held = self.held + raw, b""
            end = len(raw) if final else max(raw.rfind(b"\n"), raw.rfind(b"\r")) + 1
            if (lines := raw[:end]).isascii():
                raw, self.held = lines, raw[end:]
            else:
                # An even number of bytes cuts no UTF-16 line end in half.
                self.encoding = encoding_of(raw if final else raw[: end - end % 2])
                self._characters = codecs.getincrementaldecoder(self.encoding)(self.errors)
        try:
            text = self._newlines.decode(self._characters.decode(raw, final), final)
        except UnicodeError as error:
            near = ""
            if isinstance(error, UnicodeDecodeError):
                near = f" near {error.object[max(0, error.start - 20) : error.end + 10].decode('ascii', 'replace')!r}"
            raise ChoiceNeeded(f"The text{near} is not in {self.encoding}. Choose its encoding.", _CHOICES) from error
        if text and not self._started:
            self._started, text = True, text.removeprefix("\ufeff")
        return text

    def pieces(self, file: BinaryIO, block: int, final: bool = True) -> Iterator[str]:
        """The text from the file's position to its present end. Unless `final`, that may fall within a character."""
        size = os.fstat(file.fileno()).st_size
        while raw := file.read(max(0, min(block, size - file.tell()))):
            yield self.decode(raw)
            report(min(1, file.tell() / size))
        yield self.decode(b"", final)


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    try:
        with Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the name and try again.") from error
