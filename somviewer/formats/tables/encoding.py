"""From a file's bytes to text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.progress import report
from somviewer.formats.tables.options import Options

_USUAL = ["utf_8", "utf_16", "cp1252"]
_CHOICES = {"encoding": ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "shift_jis", "gb18030", "euc_kr"]}
_SAMPLE = 2**16


def decode(raw: bytes, encoding: str | None = None) -> str:
    """The text of a whole file, without its byte-order mark and with '\\n' for every line end."""
    Options(encoding=encoding).checked()
    return Decoder(encoding or encoding_of(io.BytesIO(raw))).decode(raw, final=True)


def encoding_of(file: BinaryIO, limit: float = float("inf")) -> str:
    """A file's encoding, judged from its first stretch that is not plain ASCII, if that starts before `limit`."""
    return _judged(_telling_stretch(file, 0, limit)) or "utf-8"


def growing_encoding(file: BinaryIO, start: int) -> str | None:
    """The encoding that the whole lines from `start` on show, or None while they are plain ASCII."""
    sample = _telling_stretch(file, start, float("inf"))
    sample = sample[: len(sample) - len(sample) % 2 * sample.startswith(codecs.BOM_UTF16_LE)]
    end = max(sample.rfind(b"\n"), sample.rfind(b"\r")) + 1
    return _judged(sample[: end + end % 2 * sample.startswith(codecs.BOM_UTF16_LE)])


def _telling_stretch(file: BinaryIO, start: int, limit: float) -> bytes:
    file.seek(start)
    while (sample := file.read(_SAMPLE) + file.readline(_SAMPLE)) and sample.isascii() and file.tell() < limit:
        report(0)
    # The stretch ends at a line end, which in little-endian UTF-16 has one more byte.
    return sample + file.read(len(sample) % 2 * sample.startswith(codecs.BOM_UTF16_LE))


def _judged(sample: bytes) -> str | None:
    if sample.isascii():
        return None
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=_USUAL, threshold=1, preemptive_behaviour=False).best()
    if best is None:
        raise ChoiceNeeded("This is not text in UTF-8, UTF-16 or Windows-1252. Choose its encoding.", _CHOICES)
    return best.encoding.replace("_", "-")


class Decoder:
    """Decodes a file piece by piece."""

    def __init__(self, encoding: str, errors: str = "strict", state: tuple[bytes, int] | None = None) -> None:
        self._encoding = encoding
        self._decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
        self._started = state is not None
        if state is not None:
            self._decoder.setstate(state)

    @property
    def state(self) -> tuple[bytes, int]:
        """What another decoder needs to go on from here."""
        return self._decoder.getstate()

    def decode(self, raw: bytes, final: bool = False) -> str:
        try:
            text = self._decoder.decode(raw, final)
        except UnicodeError as error:
            near = ""
            if isinstance(error, UnicodeDecodeError):
                near = f" near {error.object[max(0, error.start - 20) : error.end + 10].decode('ascii', 'replace')!r}"
            raise ChoiceNeeded(f"The text{near} is not in {self._encoding}. Choose its encoding.", _CHOICES) from error
        if text and not self._started:
            self._started, text = True, text.removeprefix("\ufeff")
        return text


@contextmanager
def opened(path: str | Path) -> Iterator[BinaryIO]:
    try:
        with Path(path).open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the name and try again.") from error
