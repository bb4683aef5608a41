"""Cell texts: tidying them, the words that stand for no value, and grouping texts by their shape."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from somviewer.core.progress import report

# Few enough cells that no single call on them holds the GIL for long.
BATCH = 20_000

MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "+nan", "null", "(null)", "none", "nil", "nat", "missing", "n.d."}
    | {"-", "--", "---", "–", "—", "?", ".", "..", "...", "#n/a", "#na", "#nv", "<na>", "\\n", "(blank)", "k.a."}
)
_STATUS = re.compile(
    r"bad( .*)?|(.* )?(timeout|timed out|error|fail|failed|failure)|shutdown|offline|no (data|sample|result|value)"
    r"|err|fault|invalid|configure|pt created|scan off|intf shut|not connect(ed)?|(over|under) ?(range|flow)|#.+[!?]"
    r"|(do not|don['’]?t) know|refused|not (applicable|sure)|no (answer|response|opinion)|prefer not to (say|answer)"
)
_DIGITS = "0123456789" + "".join(map(chr, range(0xFF10, 0xFF1A)))
_SHAPE = str.maketrans(dict.fromkeys(_DIGITS, "0") | {"\uff0e": ".", "\uff0c": ",", "\uff0d": "-"})
_INVISIBLE = "\0\x1a\ufeff\u200b\u200e\u200f"
# A spreadsheet would run a cell that starts like this. A leading apostrophe is the usual way to stop it.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def tidy(text: str) -> str:
    """A cell with ordinary blanks, without its padding or the guards that keep a spreadsheet from changing it."""
    text = text.strip().strip(_INVISIBLE).strip()
    if text[:1] == "'" and FORMULA.match(text):
        text = text[1:]
    elif text[:2] == '="' and text[2:-1].isdigit() and text[-1] == '"':
        text = text[2:-1]
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ")


def is_status(text: str) -> bool:
    """Whether an instrument, a plant historian, a survey or a spreadsheet writes this word in place of a value."""
    return _STATUS.fullmatch(text.lower()) is not None


def shape_of(text: str) -> str:
    """The text with every digit as 0. A million numbers or dates have only a few shapes to analyse."""
    return text.translate(_SHAPE)


def by_shape(texts: Sequence[str]) -> Iterator[tuple[str, list[int]]]:
    """Shapes, each with the positions of some texts that have it, until all texts are covered."""
    for start in range(0, len(texts), BATCH):
        report(start / len(texts))
        some, groups = texts[start : start + BATCH], defaultdict(list)
        shapes = shape_of("\0".join(some)).split("\0")
        for position, shape in enumerate(shapes if len(shapes) == len(some) else map(shape_of, some), start):
            groups[shape].append(position)
        yield from groups.items()
