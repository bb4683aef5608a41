"""Long series cut down to what a plot can show."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.maps.evaluation import Evaluation


@dataclass(frozen=True, eq=False)
class ErrorSpread:
    """Some rows' errors, NaN for all others, and how many of them fall in each bin."""

    values: np.ndarray
    counts: np.ndarray
    edges: np.ndarray

    def rows_in_bins(self, low: float, high: float) -> np.ndarray:
        """A mask of the rows in every bin that this range touches."""
        edges = np.array([-np.inf, *self.edges[1:-1], np.inf])
        first, last = np.searchsorted(edges, [low, high])
        return (self.values >= edges[first - 1]) & (self.values < edges[last])


def error_spread(evaluation: Evaluation, rows: np.ndarray, bins: int = 40) -> ErrorSpread:
    """The bins span the errors of all rows, whichever the mask `rows` picks."""
    highest = float(np.fmax.reduce(evaluation.distance, initial=0)) or 1
    counts, edges = np.histogram(evaluation.distance[rows & evaluation.is_mapped], bins, (0, highest))
    return ErrorSpread(np.where(rows, evaluation.distance, np.nan), counts, edges)


def extremes(values: np.ndarray, start: int, stop: int, bins: int = 1000) -> np.ndarray:
    """Rising indices from `start` to `stop` that hold the lowest and highest value of each bin, so spikes survive.

    A range of at most 2 * `bins` values is kept whole. Values that are NaN are left out.
    """
    start, stop = max(start, 0), min(stop, len(values))
    if stop - start <= 2 * bins:
        kept = np.arange(start, max(start, stop))
    else:
        width = -(-(stop - start) // bins)
        first = np.arange(start, stop, width)
        table = np.empty((len(first), width), np.result_type(values, np.float32))
        table.ravel()[: stop - start], table.ravel()[stop - start :] = values[start:stop], np.nan
        low, high = table.argmin(1), table.argmax(1)
        # Both find the first NaN of a bin that has one.
        gaps = np.isnan(table[np.arange(len(table)), low])
        low[gaps], high[gaps] = np.fmin(table[gaps], np.inf).argmin(1), np.fmax(table[gaps], -np.inf).argmax(1)
        kept = np.union1d(first + low, first + high)
    return kept[~np.isnan(values[kept])]
