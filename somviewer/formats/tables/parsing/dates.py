"""Dates and times of day in their usual spellings."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

NO_DATE = np.datetime64("NaT", "us")
# Spreadsheets count days from here.
DAY_ZERO = np.datetime64("1899-12-30", "us")
_MONTH_NAMES = (
    "jan january januar|feb february februar|mar march mär märz mrz|apr april|may mai|jun june juni|jul july juli"
    "|aug august|sep sept september|oct october okt oktober|nov november|dec december dez dezember"
)
_MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_YEAR = r"(?P<year>0000|00)"
_CLOCK = (
    r"(?P<hour>00?):(?P<minute>00)(?::(?P<second>00)(?:[.,](?P<fraction>0{1,6})0*)?)?\s?(?:(?P<half>[ap])\.?m\.?)?"
    r"\s?(?P<zone>(?:z|utc|gmt)?(?:(?P<side>[-+])(?P<zone_hour>00):?(?P<zone_minute>00)?)?)"
)
# `first` and `other` are the day and the month in an order that the text does not tell.
_DAYS = (
    r"(?P<year>0000)(?P<gap>[-/.])(?P<month>00?)(?P=gap)(?P<day>00?)",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)(?=[t ]00:)",
    r"(?P<year>0000)-(?P<month>00)$",
    r"(?P<year>0000)年(?P<month>00?)月(?P<day>00?)日",
    r"(?P<day>00?)\. ?(?P<month>00?)\. ?(?P<year>0000)",
    r"(?P<day>00)\.(?P<month>00)\.(?P<year>00)",
    rf"(?P<first>00?)(?P<gap>[-/])(?P<other>00?)(?P=gap){_YEAR}",
    rf"(?P<day>00?)(?:st|nd|rd|th|\.)?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    rf"{_NAME}[- ](?P<day>00?)(?:st|nd|rd|th)?,?[- ]{_YEAR}",
    rf"{_NAME}[- ](?P<year>0000)$",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_PATTERNS = [re.compile(rf"{_WEEKDAY}{day}(?:(?:t|,? +|[_:]){_CLOCK})?", re.IGNORECASE) for day in _DAYS]
_CLOCK_ALONE = re.compile(_CLOCK, re.IGNORECASE)


@dataclass(frozen=True)
class DateForm:
    """How to read all texts of one shape. A time of day alone is read as that time on 1970-01-01."""

    match: re.Match[str]

    @property
    def is_clock(self) -> bool:
        return self.match.re is _CLOCK_ALONE

    @property
    def has_zone(self) -> bool:
        return bool(self.match["zone"])

    def read(self, texts: Sequence[str]) -> np.ndarray:
        """2 x texts, in UTC where a zone is given: with the month first, and with the day first. NaT if invalid."""
        parts = self.match.groupdict()
        codes = np.array(texts).view(np.uint32).reshape(len(texts), -1)

        def field(name: str, default: int = 0) -> np.ndarray:
            if not parts.get(name):
                return np.full(len(texts), default)
            # The low four bits of a digit's code, ASCII or full-width, are its value.
            digits = codes[:, slice(*self.match.span(name))] & 15
            return digits @ 10 ** np.arange(digits.shape[1], dtype=np.int64)[::-1]

        year, hour, minute, second = field("year", 1970), field("hour"), field("minute"), field("second")
        if len(parts.get("year") or "") == 2:
            year = year + np.where(year < 69, 2000, 1900)
        valid = (minute < 60) & (second <= 60) & (hour * 3600 + minute * 60 + second <= 86_400)
        if parts["half"]:
            hour = hour % 12 + (12 if parts["half"] in "pP" else 0)
        offset = (field("zone_hour") * 60 + field("zone_minute")) * (-1 if parts["side"] == "-" else 1)
        micros = ((hour * 60 + minute - offset) * 60 + second) * 10**6
        micros += field("fraction") * 10 ** (6 - len(parts["fraction"] or ""))
        if parts.get("first"):
            orders = [(field("first"), field("other")), (field("other"), field("first"))]
        else:
            named = _MONTHS.get(unicodedata.normalize("NFKC", parts.get("name") or "").casefold(), 1)
            orders = [(field("month", named), field("day", 1))]
        days = np.array([_days(year, month, day) for month, day in orders])
        return np.broadcast_to(np.where(valid, days + micros.astype("m8[us]"), NO_DATE), (2, len(texts)))


@lru_cache(4096)
def date_form(shape: str) -> DateForm | None:
    if "00" not in shape or len(shape) > 60:
        return None
    match = next(filter(None, (pattern.fullmatch(shape) for pattern in (*_PATTERNS, _CLOCK_ALONE))), None)
    return DateForm(match) if match else None


def _days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    return np.where((month >= 1) & (month <= 12) & (days.astype("M8[M]") == months), days, NO_DATE)
