"""Numbers as people write them: decimal commas, thousands, percent and currency signs, accountants' negatives."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

MARKS = (".", ",")
_SPACES = " '’\u2009"
_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺]|(?:EUR|USD|GBP|CHF|kr|zł)(?=\s|$)"
_NUMBER = re.compile(
    rf"(?:(?P<bound>[<>]=?|[≤≥]) ?)?(?P<bracket>\()?(?P<sign>[-+−–])?(?:(?P<before>{_CURRENCY})\s*(?P<inner>[-−(])?)?"
    rf"(?P<digits>[.,]?0(?:[0.,{_SPACES}]*0)?[.,]?)(?P<exponent>[eE][-+−]?0+|[dD][-+]00)?"
    rf"(?:\s?(?P<after>%|{_CURRENCY}))?(?P<end>[-)])?"
)
_DIGITS = {
    mark: re.compile(rf"(0*|0{{1,3}}([{group}{_SPACES}]000)+|00?(,00)+,000)([{mark}]0*)?")
    for mark, group in (MARKS, MARKS[::-1])
}
_TO_FLOAT = {
    mark: str.maketrans({**dict.fromkeys(_SPACES + group), mark: ".", "−": "-", "d": "e", "D": "e"})
    for mark, group in (MARKS, MARKS[::-1])
}
_INFINITY = re.compile(r"([-+−]?)(inf|infinity|∞)", re.IGNORECASE)


@dataclass(frozen=True)
class NumberForm:
    """How to read all texts of one shape.

    `mark` is the decimal mark that the shape implies, or '' if it has none. If `doubtful`, as in 1.234, that mark may
    as well separate thousands. A `bare` number is a text that `float` reads as it is. A `bound` is '<' or '>', as in
    '<0.05', which reads as half that limit.
    """

    span: slice
    mark: str = ""
    doubtful: bool = False
    negative: bool = False
    symbol: str = ""
    bare: bool = False
    bound: str = ""

    def read(self, texts: Sequence[str]) -> np.ndarray:
        if self.bare and "".join(texts).isascii():
            return np.fromiter(map(float, texts), float, len(texts))
        table = _TO_FLOAT[self.mark or "."]
        digits = [unicodedata.normalize("NFKC", text[self.span]).translate(table) for text in texts]
        if self.symbol == "%":
            # Moving the exponent gives exactly the number that 0.073 gives; 7.3 / 100 does not.
            values = np.array([float(each) / 100 if "e" in each.lower() else float(each + "e-2") for each in digits])
        else:
            values = np.fromiter(map(float, digits), float, len(texts))
        return -values if self.negative else values / 2 if self.bound == "<" else values


@lru_cache(4096)
def number_form(shape: str) -> NumberForm | None:
    match = _NUMBER.fullmatch(shape) if len(shape) < 400 else None
    if not match:
        return None
    signs = "".join(match[part] or "" for part in ("bracket", "sign", "inner", "end"))
    digits = match["digits"]
    marks = [mark for mark in MARKS if _DIGITS[mark].fullmatch(digits)]
    if not marks or signs not in ("", "+", "-", "−", "–", "()") or (match["before"] and match["after"]):
        return None
    written = [mark for mark in MARKS if mark in digits]
    mark = marks[0] if len(marks) == 1 else "".join(written)
    symbol = match["before"] or match["after"] or ""
    return NumberForm(
        slice(match.start("digits"), max(match.end("digits"), match.end("exponent"))),
        mark,
        doubtful=len(marks) == 2 and bool(written) and not match["exponent"] and symbol != "%",
        negative=signs not in ("", "+"),
        symbol=symbol,
        bare=re.fullmatch(r"[-+]?0*\.?0*([eE][-+]?0+)?", shape) is not None,
        bound={"≤": "<", "≥": ">"}.get(match["bound"], match["bound"] or "")[:1],
    )


def infinity(text: str) -> float | None:
    match = _INFINITY.fullmatch(text)
    return None if not match else np.inf if match[1] in "+" else -np.inf
