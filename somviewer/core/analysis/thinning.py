"""Long series cut down to what a plot can show."""

import numpy as np


def extremes(values: np.ndarray, start: int, stop: int, bins: int = 1000) -> np.ndarray:
    """Rising indices from `start` to `stop` that hold the lowest and highest value of each bin, so spikes survive.

    A range of at most 2 * `bins` values is kept whole. Values that are NaN are left out.
    """
    start, stop = max(start, 0), min(stop, len(values))
    if stop - start <= 2 * bins:
        kept = np.arange(start, max(start, stop))
    else:
        width = -(-(stop - start) // bins)
        table = np.full((-(-(stop - start) // width), width), np.nan, np.float32)
        table.ravel()[: stop - start] = values[start:stop]
        first = start + width * np.arange(len(table))
        kept = np.union1d(first + np.fmin(table, np.inf).argmin(1), first + np.fmax(table, -np.inf).argmax(1))
    return kept[~np.isnan(values[kept])]
