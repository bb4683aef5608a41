"""How numbers and lists read in messages, labels and tables."""

import math
import re
from collections.abc import Sequence


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '12,000 rows'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 6) -> str:
    """Quoted names, cut short with a count of the rest."""
    shown = ", ".join(f"'{name}'" for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def number(value: float, digits: int = 4) -> str:
    """A measured value with `digits` significant digits, such as 1,234 or 1.140 B; a dash where undefined."""
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞"
    if value == 0:
        return "0"
    scientific = f"{value:.{digits - 1}e}"
    exponent = int(scientific.partition("e")[2])
    if 6 <= exponent < 15:
        return f"{value / 1000 ** (exponent // 3):.{max(0, digits - 1 - exponent % 3)}f} {'MBT'[exponent // 3 - 2]}"
    return f"{value:,.{max(0, digits - 1 - exponent)}f}" if -4 <= exponent < 6 else scientific


def span(low: float, high: float) -> str:
    """'0.5 to 7', without the zeros that would make '7.000' of a count."""
    return " to ".join(re.sub(r"(\.\d*[1-9])0+\b|\.0+\b", r"\1", number(each)) for each in (low, high))


def percent(share: float, decimals: int = 1) -> str:
    return "–" if math.isnan(share) else f"{share:.{decimals}%}"
