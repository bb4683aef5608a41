"""The times of a NetCDF file, which count some unit since some date in some calendar."""

import re
import warnings
from typing import Any

import numpy as np

from somviewer.core.fields.calendars import DAY, MODEL_CALENDARS, dates_from, elapsed_seconds
from somviewer.core.progress import report
from somviewer.formats.geo.netcdf_files import library, numbers, text_of

_ALIASES = {"360": "360_day", "365": "noleap", "365_day": "noleap", "no_leap": "noleap", "366_day": "all_leap"}
_CALENDAR_MONTHS = re.compile(r"(month|year)s? since (.*)", re.IGNORECASE)


def is_time(variable: Any) -> bool:
    by_name = variable.name.lower() in ("time", "times", "date", "year", "valid_time")
    is_marked = text_of(variable, "axis") == "T" or text_of(variable, "standard_name") == "time"
    return by_name or is_marked or " since " in text_of(variable, "units").lower()


def read_times(variable: Any) -> tuple[np.ndarray, str]:
    """Dates and the name of a model's calendar or '', or else the bare numbers and their unit."""
    values, unit = _stamps(variable), text_of(variable, "units")
    calendar = (text_of(variable, "calendar") or "standard").lower()
    calendar = _ALIASES.get(calendar, calendar)
    known, dates = np.isfinite(values), np.full(len(values), np.datetime64("NaT", "s"))
    try:
        with warnings.catch_warnings(action="ignore"):
            dates[known] = dates_from(*_months_and_seconds(values[known], unit, calendar), calendar)
    except (ValueError, OverflowError, KeyError, TypeError):
        return values, unit
    return dates, calendar if calendar in MODEL_CALENDARS else ""


def stored_times(dates: np.ndarray, calendar: str) -> tuple[np.ndarray, dict[str, str]]:
    """The numbers, with NaN for NaT, and the attributes that stand for these dates in a file."""
    days, known = np.full(len(dates), np.nan), ~np.isnat(dates)
    days[known] = elapsed_seconds(dates[known], calendar) / DAY
    calendar = calendar if calendar in MODEL_CALENDARS else "proleptic_gregorian"
    return days, {"standard_name": "time", "units": "days since 1970-01-01 00:00:00", "calendar": calendar}


def _stamps(variable: Any) -> np.ndarray:
    """Some models stamp a monthly mean with its end, which lies in the next month. Its middle stands for it then."""
    values, bounds = numbers(variable).ravel(), variable.group().variables.get(text_of(variable, "bounds"))
    if bounds is not None and bounds.size == 2 * len(values):
        ends = numbers(bounds).reshape(-1, 2)
        if (values == ends[:, 1]).all():
            return ends.mean(1)
    return values


def _months_and_seconds(values: np.ndarray, unit: str, calendar: str) -> tuple[np.ndarray, np.ndarray]:
    """For each time, its month since January 1970 and the seconds since that began."""
    if unit.startswith("day as %Y%m%d"):
        days = np.floor(values).astype(np.int64)
        return (days // 10_000 - 1970) * 12 + days // 100 % 100 - 1, ((days % 100 - 1 + values % 1) * DAY).round()
    if counted := _CALENDAR_MONTHS.fullmatch(unit):
        first, into = _months_and_seconds(np.zeros(1), f"days since {counted[2]}", calendar)
        months = (first + into / (30 * DAY) + values * (12 if counted[1].lower() == "year" else 1)).round(5)
        return np.floor(months).astype(np.int64), np.minimum(np.floor(months % 1 * 30 + 0.01), 27) * DAY
    parts = [np.zeros((0, 2))]
    for start in range(0, len(values), 2**12):
        report(0)
        moments = library().num2date(values[start : start + 2**12], unit, calendar)
        parts.append(np.array([((each.year - 1970) * 12 + each.month - 1, _seconds(each)) for each in moments]))
    months, seconds = np.concatenate(parts).T
    return months.astype(np.int64), seconds.round()


def _seconds(moment: Any) -> float:
    return (moment.day - 1) * DAY + moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6
