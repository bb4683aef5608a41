"""How often each unit occurs in each month, season or year, and how that changes over the years."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column, cell_text
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.fields.calendars import MONTHS, SEASONS, months_of
from somviewer.core.limits import require_cells
from somviewer.core.maps.evaluation import Evaluation

PERIODS = ("month", "season", "year")
# A time that is a plain number is cut into at most so many spans.
_MOST_SPANS = 200


@dataclass(frozen=True, eq=False)
class Frequencies:
    """`counts` is periods x units: how many rows of each of the `periods` have each unit as their BMU.

    By year, `times` has each period's year and `is_complete` says which of them the trend is fitted to.
    """

    by: str
    periods: tuple[str, ...]
    counts: np.ndarray
    times: np.ndarray
    is_complete: np.ndarray

    @cached_property
    def shares(self) -> np.ndarray:
        """Periods x units: each unit's share of the period's rows; NaN for a period without rows."""
        totals = self.counts.sum(1, keepdims=True)
        return self.counts / np.where(totals, totals, np.nan)

    @property
    def trend(self) -> np.ndarray:
        """Per unit, the least-squares change of its share in a year; NaN with fewer than 3 complete years."""
        return self._regression[0]

    @property
    def p_value(self) -> np.ndarray:
        """Per unit, that of the two-sided t-test of its trend, which takes the years as independent."""
        return self._regression[1]

    @cached_property
    def _regression(self) -> np.ndarray:
        from scipy.special import stdtr

        if (years := int(self.is_complete.sum())) < 3:
            return np.full((2, self.counts.shape[1]), np.nan)
        x, y = (each[self.is_complete] - each[self.is_complete].mean(0) for each in (self.times, self.shares))
        slope = x @ y / (x @ x)
        error = np.sqrt(np.square(y - np.outer(x, slope)).sum(0) / (years - 2) / (x @ x))
        return np.array([slope, 2 * stdtr(years - 2, -np.abs(slope) / np.maximum(error, 1e-12 / np.ptp(x)))])


def frequencies(ev: Evaluation, by: str = "month", *, time: Column | None = None) -> Frequencies:
    """How often each unit is the BMU in each "month" of the year, "season" or "year".

    ev: the rows, as `som.evaluate(data)` gives them. Those without a time or a BMU are left out.
    time: the column that has each row's time; by default that with the role "time".

    If the rows cover a season that runs over the new year, its first months count with the year of its January. A time
    that is a plain number can only be counted by "year", which then means by its values, or by round spans of them.
    """
    require_one_of("period", by, PERIODS)
    column = time or time_column(ev.data)
    known = np.isfinite(cells := column.array()) & ev.is_mapped
    if not known.any():
        raise InputError(f"No row has both a BMU and a time in '{column.name}'.")
    cells, names, times = cells[known], MONTHS if by == "month" else SEASONS, np.zeros(0)
    if by == "year":
        times, period = np.unique(_years(cells) if column.kind == "date" else _spans(cells), return_inverse=True)
    elif column.kind == "date":
        period = months_of(cells) if by == "month" else (months_of(cells) + 1) % 12 // 3
    else:
        raise InputError(f"The time '{column.name}' holds numbers and not dates, so it has no {by}s. Count by year.")
    periods, units = tuple(map(cell_text, times)) or names, ev.map.units
    require_cells("The table of frequencies", len(periods), units)
    counts = np.bincount(period * units + ev.bmu[known], minlength=len(periods) * units).reshape(-1, units)
    is_complete = np.full(len(periods), by == "year")
    if by == "year" and column.kind == "date":
        # A year that lacks some months would show the season, and not the trend.
        months = np.bincount(np.unique(period * 12 + months_of(cells)) // 12)
        is_complete = months >= np.quantile(months, 0.5, method="higher")
    return Frequencies(by, periods, counts, times, is_complete)


def time_column(data: Dataset) -> Column:
    for column in (*data.with_role("time"), *(each for each in data.columns if each.reason == "years")):
        return column
    raise InputError(f"{data.name} has no time. Give a column of dates or years the role 'time'.")


def _years(dates: np.ndarray) -> np.ndarray:
    months, years = months_of(dates), dates.astype("M8[Y]").astype(np.int64) + 1970.0
    absent = np.setdiff1d(np.arange(12), months)
    return years + (months > absent[-1]) if len(absent) and absent[0] > 0 else years


def _spans(numbers: np.ndarray) -> np.ndarray:
    if len(np.unique(numbers)) <= _MOST_SPANS and (numbers % 1 == 0).all():
        return numbers
    size = 10 ** np.ceil(np.log10(np.ptp(numbers) / 50 or 1))
    return (np.floor(numbers / size) * size).round(12)
