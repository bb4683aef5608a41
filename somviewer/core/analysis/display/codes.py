"""What the codes view draws: which features form a series, and the mean and band of a group of rows."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from somviewer.core.analysis.samples import affordable
from somviewer.core.chunks import sample
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map

_SHORTEST_SERIES = 8
BAND = 10, 90


@dataclass(frozen=True, eq=False)
class Series:
    """A run of features that sample one curve, and their rising places on its axis."""

    features: slice
    places: np.ndarray


def find_series(som: Map) -> Series | None:
    """The longest run of features whose names differ only in their numbers, if their values run smoothly.

    Without such names, as for the months of a year, all features together are tried.
    """
    runs, start = [], 0
    for _, names in groupby(som.names, lambda name: re.sub(r"[\d.,]+", "#", name)):
        runs.append(slice(start, start := start + len(list(names))))
    longest = max(runs, key=lambda run: run.stop - run.start)
    for run in (longest, slice(0, len(som.names))):
        if run.stop - run.start >= _SHORTEST_SERIES and _is_smooth(sample(som.prototypes, 500)[:, run]):
            return Series(run, _places(som.names[run]))
    return None


def _is_smooth(curves: np.ndarray) -> bool:
    """Whether a step to the next feature is mostly smaller than the features' own spread, in the data's units."""
    steps, spreads = np.abs(np.diff(curves)).mean(0), curves.std(0)
    correlated = np.diff(curves).std(0) < (spreads[1:] + spreads[:-1]) / 2
    return bool(correlated.mean() > 0.8 and np.mean(steps < 3 * np.minimum(spreads[1:], spreads[:-1])) > 0.8)


def _places(names: tuple[str, ...]) -> np.ndarray:
    """The one number in each name, such as a wavelength, if those rise; else 1, 2, 3..."""
    numbers = [re.findall(r"\d+(?:\.\d+)?", name) for name in names]
    places = np.array([float(found[0]) if len(found) == 1 else np.nan for found in numbers])
    return places if (np.diff(places) > 0).all() else np.arange(1.0, len(names) + 1)


def mean_and_band(ev: Evaluation, rows: np.ndarray, scaled: bool) -> np.ndarray:
    """3 x features: the mean and the `BAND` percentiles of the rows in a boolean mask; NaN where they have no value.

    They are in scaled units, or in those of the prototypes. Many rows are represented by a seeded sample.
    """
    values = ev.data.values[sample(np.flatnonzero(rows), affordable(ev.map, 5000))]
    values = np.sort((ev.map.scaling.apply if scaled else ev.map.scaling.as_prototypes)(values), axis=0)
    known = np.count_nonzero(~np.isnan(values), axis=0)
    if not len(values):
        return np.full((3, len(known)), np.nan)
    band = np.take_along_axis(values, np.rint(np.outer(BAND, known - 1) / 100).astype(int), 0)
    return np.vstack([np.nansum(values, 0) / np.where(known, known, np.nan), band])
