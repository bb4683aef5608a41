"""Round values for an axis or a colour bar, all written in one format."""

import math
from collections.abc import Sequence

import numpy as np

_WORDS = ((1e12, " T"), (1e9, " B"), (1e6, " M"))
# Steps of time as a number of numpy's units, with their length in seconds.
_PERIODS = [
    (count, unit, count * seconds)
    for unit, seconds, counts in (
        ("s", 1, (1, 5, 15, 30)), ("m", 60, (1, 5, 15, 30)), ("h", 3600, (1, 3, 6, 12)), ("D", 86_400, (1, 2, 7, 14)),
        ("M", 2_630_000, (1, 3, 6)), ("Y", 31_557_600, (1, 2, 5, 10, 20, 50, 100, 500, 2000)),
    )
    for count in counts
]  # fmt: skip


def round_values(low: float, high: float, most: float, least_step: float = 0) -> list[float]:
    """Up to about `most` multiples of 1, 2 or 5 times a power of ten, from `low` to `high`."""
    rough = (high - low) / max(most, 1)
    if not 0 < rough < math.inf:
        return [low]
    step = max(
        min(each for each in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough)) if each >= rough), least_step
    )
    return (np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step).tolist()


def number_texts(values: Sequence[float], kind: str = "number") -> list[str]:
    """The values with as few decimals as tell them apart: '1.5 B' for billions, and '87%' if `kind` is "percent"."""
    largest = max(map(abs, values), default=0)
    size, word = next(((size, word) for size, word in _WORDS if largest >= size), (1, ""))
    size, word = (0.01, "%") if kind == "percent" else (size, word)
    if len(values) > 1 and kind != "percent" and 0 < 50 * min(filter(None, map(abs, values)), default=0) < largest:
        # Powers of ten on a logarithmic scale each take their own word.
        return [f"{v:,.0f}" if 1000 <= abs(v) < 10_000 <= largest else number_texts([v])[0] for v in values]
    if largest >= 1e15 or 0 < largest / size < 1e-4:
        return [f"{value:z.3g}" for value in values]
    scaled = np.array(values) / size
    slack = 1e-3 * np.abs(np.diff(scaled)).min(initial=largest / size)
    decimals = next((d for d in range(12) if np.abs(scaled.round(d) - scaled).max(initial=0) <= slack), 12)
    # Years read better without a separator.
    return [
        f"{value:z{',' * (largest / size >= 10_000)}.{decimals}f}{word}" if value or size <= 1 else "0"
        for value in scaled
    ]


def date_ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round moments between two times in seconds since 1970, each with its text."""
    count, unit, _ = next((each for each in _PERIODS if each[2] * max(most, 1) >= high - low), _PERIODS[-1])
    first, last = (np.datetime64(int(each), "s").astype(f"M8[{unit}]").astype(np.int64) for each in (low, high))
    moments = np.arange(first - (first + 1970 * (unit == "Y")) % count, last + 1, count).astype(f"M8[{unit}]")
    texts = np.datetime_as_string(moments.astype("M8[m]") if unit == "h" else moments).tolist()
    seconds = moments.astype("M8[s]").astype(float).tolist()
    return [(at, text.replace("T", " ")) for at, text in zip(seconds, texts, strict=True) if low <= at <= high]
