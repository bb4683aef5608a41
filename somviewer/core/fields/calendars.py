"""Months and seasons, and the calendars of climate models, whose dates are held as ordinary ones.

A date keeps its name. The days that only a model's calendar has, such as 30 February, share the last day of their month
with it in equal parts. Such a column has the name of its calendar as its unit.
"""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from somviewer.core.errors import InputError

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
SEASONS = ("DJF", "MAM", "JJA", "SON")
DAY = 86_400
# The days in February, which a Julian year has by a rule of its own.
MODEL_CALENDARS = {"360_day": 30, "noleap": 28, "all_leap": 29, "julian": 0}
_INITIALS = "".join(month[0] for month in MONTHS)


def months_of(dates: np.ndarray) -> np.ndarray:
    """Each date's month from 0 to 11, or -1 for NaT."""
    return np.where(np.isnat(dates), -1, dates.astype("M8[M]").astype(np.int64) % 12)


def season_months(season: Any) -> list[int]:
    """The months from 0 to 11 of initials such as "DJF" or "JJAS", a name such as "Jan", or numbers from 1 to 12."""
    if isinstance(season, str):
        text = season.strip()
        if text.title() in MONTHS:
            return [MONTHS.index(text.title())]
        if 2 <= len(text) <= 12 and (first := (2 * _INITIALS).find(text.upper())) >= 0:
            return [(first + step) % 12 for step in range(len(text))]
        numbers = [int(part) if part.strip().isdecimal() and len(part) < 5 else 0 for part in text.split(",")]
    else:
        numbers = list(season) if isinstance(season, Iterable) else [season]
    if not numbers or not all(isinstance(number, Integral) and 1 <= int(number) <= 12 for number in numbers):
        raise InputError(f"A season is initials such as DJF or JJAS, or months such as 12,1,2, and not {season!r}.")
    return [int(number) - 1 for number in numbers]


def dates_from(months: np.ndarray, seconds: np.ndarray, calendar: str) -> np.ndarray:
    """Dates from months since January 1970, and the seconds since each began, in a calendar."""
    last, share = _last_days(months, calendar)
    held = np.minimum(seconds, last) + np.maximum(seconds - last, 0) / share
    return months.astype("M8[M]").astype("M8[s]") + np.floor(held).astype("m8[s]")


def elapsed_seconds(dates: np.ndarray, calendar: str) -> np.ndarray:
    """The seconds since 1970 that have passed in the calendar. There is no NaT among the dates."""
    if calendar not in MODEL_CALENDARS or not len(dates):
        return dates.astype("M8[ms]").astype(np.int64) / 1000
    months = dates.astype("M8[M]").astype(np.int64)
    held = (dates - dates.astype("M8[M]")) / np.timedelta64(1, "s")
    last, share = _last_days(months, calendar)
    first = min(int(months.min()), 0)
    starts = np.cumsum(np.append(0, _days_in(np.arange(first, max(months.max(), 0)), calendar))) * DAY
    return starts[months - first] - starts[-first] + np.minimum(held, last) + np.maximum(held - last, 0) * share


def _last_days(months: np.ndarray, calendar: str) -> tuple[np.ndarray, np.ndarray]:
    """The second of each month at which its last ordinary day begins, and how many of the calendar's days share it."""
    ordinary = _days_in(months, "")
    return (ordinary - 1) * DAY, np.maximum(_days_in(months, calendar) - ordinary + 1, 1)


def _days_in(months: np.ndarray, calendar: str) -> np.ndarray:
    days = ((months + 1).astype("M8[M]").astype("M8[D]") - months.astype("M8[M]").astype("M8[D]")).astype(np.int64)
    if calendar not in MODEL_CALENDARS:
        return days
    february = MODEL_CALENDARS[calendar] or 28 + ((months // 12 + 1970) % 4 == 0)
    return np.where(months % 12 == 1, february, 30 if calendar == "360_day" else days)
