"""Numbers, dates and quoted texts as they are typed in a condition or a formula."""

import re

import numpy as np

from somviewer.core.errors import InputError

_END = r"(?:[eE][-+−]?\d+)?%?(?![\w.])"
NUMBER = re.compile(rf"(?:\d+(?:_\d+)*(?:[.,]\d+)*\.?|\.\d+){_END}|(?i:inf(?:inity)?\b)|∞")
# Where commas part the items of a list.
NUMBER_WITHOUT_COMMA = re.compile(NUMBER.pattern.replace("[.,]", "[.]"))
DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?!\w)")
QUOTED = re.compile(r"""`(?:[^`]|``)*`|"(?:[^"]|"")*"|'(?:[^']|'')*'|\[[^\]]*\]|[“„][^“”]*[“”]""")


def typed_number(text: str) -> float:
    """A number with a point or a comma as its decimal mark. 1,000 could be either, and is refused."""
    digits, exponent = re.findall(r"^([^eE%]*)([^%]*)", text.replace("−", "-").replace("∞", "inf"))[0]
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) and not exponent:
        raise InputError(
            f"'{text}' could be {digits.replace(',', '')} or {digits.replace(',', '.')}. Type one of those."
        )
    if len(re.findall(r"[.,]", digits)) > 1:
        grouped = re.fullmatch(r"\d{1,3}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?", digits)
        if not grouped:
            raise InputError(f"'{text}' is not a number.")
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    # Moving the exponent gives exactly the number that 0.073 gives; 7.3 / 100 does not.
    return float(f"{digits}e{int(exponent[1:] or 0) - 2}" if text.endswith("%") else digits + exponent)


def typed_date(text: str) -> np.datetime64 | None:
    """A year, month, day or time, whose unit is as fine as the text. 03/04/2024 could be two days, and gives None."""
    day, clock = re.findall(r"(?s)^(.*?)(?:[T ](\d\d?(?::.*)?))?$", text.strip())[0]
    if match := re.fullmatch(r"(\d\d?)\.(\d\d?)\.(\d{4})", day):
        day = "-".join(reversed(match.groups()))
    if re.fullmatch(r"\d{4}([-/]\d\d?){0,2}", day):
        day = "-".join(part.zfill(2) for part in re.split(r"[-/]", day))
    elif day not in ("today", "now"):
        return None
    clock = re.sub(r"^(?=\d\b)", "0", clock.removesuffix("Z"))
    try:
        return np.datetime64(f"{day}T{clock}" if clock else day) if re.fullmatch(r"[\d:.]*", clock) else None
    except ValueError:
        return None


def unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0]) if text[0] in "`\"'" else text[1:-1]


def quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark
