"""Small histograms of all columns of a table, as they are and as a map would see them.

The bars come from a sample of the rows. Their ends, and the counts of gaps, come from all rows.
"""

from dataclasses import dataclass

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyColumn, LazyMatrix
from somviewer.core.data.preparation.distributions import sample_rows
from somviewer.core.data.statistics import column_statistics
from somviewer.core.progress import report, stage
from somviewer.core.training.training_rows import TrainingRows
from somviewer.core.wording import counted

BINS = 24
_UNITS = ((86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


@dataclass(frozen=True, eq=False)
class Histogram:
    """`counts` lie from `low` to `high`. With a `caption` they are of dates, or of the commonest categories."""

    counts: np.ndarray
    low: float = np.nan
    high: float = np.nan
    caption: str = ""


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    histogram: Histogram
    gaps: int


def column_summaries(data: Dataset) -> list[ColumnSummary]:
    """One for each column, whatever its role."""
    lazy = {column.name: column.cells for column in data.columns if isinstance(column.cells, LazyColumn)}
    # The columns of one matrix are far quicker to go through together.
    matrix = data
    if lazy:
        source = next(iter(lazy.values())).source
        matrix = Dataset(LazyMatrix(source, tuple(cells.index for cells in lazy.values())), list(lazy))
    with stage(0, 0.5):
        found = column_statistics(matrix)
    rows = sample_rows(matrix)
    histograms = _histograms(matrix.values[rows], np.where(found.count, [found.minimum, found.maximum], np.nan))
    known = dict(zip(matrix.names, map(ColumnSummary, histograms, (len(data) - found.count).tolist()), strict=True))
    summaries = []
    for index, column in enumerate(data.columns):
        report(0.5 + 0.5 * index / len(data.columns))
        summaries.append(known.get(column.name) or _summary(column, rows))
    return summaries


def scaled_histograms(rows: TrainingRows) -> list[Histogram]:
    """One for each feature, in the units in which a map learns it."""
    kept = None if rows.weights is None else rows.weights > 0
    return _histograms(rows.scaled(sample_rows(rows.data, kept)), rows.extremes)


def _summary(column: Column, rows: np.ndarray) -> ColumnSummary:
    if isinstance(cells := column.cells, Categories):
        counts = np.bincount(cells.codes + 1, minlength=len(cells.names) + 1)
        caption = counted(int(np.count_nonzero(counts[1:])), "category", "categories")
        return ColumnSummary(Histogram(np.sort(counts[1:])[::-1][:BINS].copy(), caption=caption), int(counts[0]))
    values = column.array()
    gaps, known = int(np.count_nonzero(np.isnan(values))), values[np.isfinite(values)]
    if not len(known):
        return ColumnSummary(Histogram(np.zeros(BINS, int)), gaps)
    ends, sample = np.array([known.min(), known.max()]), values[rows]
    sample = sample[np.isfinite(sample)]
    [histogram] = _histograms(sample.astype(float)[:, None], ends.astype(float)[:, None])
    if column.kind == "date":
        histogram = Histogram(histogram.counts, caption=_period(ends))
    return ColumnSummary(histogram, gaps)


def _period(ends: np.ndarray) -> str:
    """The years of a long period, and the length of a short one."""
    seconds = float(np.diff(ends.astype("M8[ms]").astype(float))[0]) / 1000
    if seconds > 730 * 86_400:
        return " to ".join(map(str, ends.astype("M8[Y]")))
    size, unit = next((each for each in _UNITS if seconds >= 2 * each[0]), _UNITS[-1])
    return counted(round(seconds / size), unit)


def _histograms(sample: np.ndarray, ends: np.ndarray) -> list[Histogram]:
    """`sample` is rows x columns, and `ends` 2 x columns with NaN for a column that has no value."""
    low, high = ends / 2
    places = np.where(high > low, (sample / 2 - low) / np.where(high > low, high - low, 1), 0.5 + 0 * sample)
    bins = np.clip(np.nan_to_num(places) * BINS, 0, BINS - 1).astype(np.intp) + BINS * np.arange(len(low))
    counts = np.bincount(bins[~np.isnan(places)], minlength=BINS * len(low)).reshape(-1, BINS)
    # The sample may have missed the very values that set the ends.
    counts[:, [0, -1]] = np.maximum(counts[:, [0, -1]], (high > low)[:, None])
    return [Histogram(*each) for each in zip(counts, *ends.tolist(), strict=True)]
