"""What sets some rows apart from the rest, and why one row fits as it does."""

from dataclasses import dataclass
from functools import reduce
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.statistics import column_statistics
from somviewer.core.errors import InputError, require_count
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.search.scores import zero_missing
from somviewer.core.wording import number, percent

_summaries: WeakKeyDictionary[Dataset, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Contrast:
    """`effect` is `mean` minus `rest_mean`, in standard deviations of the feature over all rows.

    The means are in the data's own units. A side with no known value has mean NaN, and the effect is then 0.
    """

    name: str
    effect: float
    mean: float
    rest_mean: float
    is_flag: bool = False

    def __str__(self) -> str:
        here, rest = (percent(each, 0) if self.is_flag else number(each) for each in (self.mean, self.rest_mean))
        return f"{here} here, {rest} elsewhere"


@dataclass(frozen=True, eq=False)
class RowExplanation:
    """Per feature: its share of the row's masked squared error, and the row's and both BMUs' values in own units.

    The shares sum to 1, or are all 0 if the row has no error or no BMU. Without a BMU, `first` and `second` are NaN.
    """

    names: tuple[str, ...]
    shares: np.ndarray
    values: np.ndarray
    first: np.ndarray
    second: np.ndarray


def deviations(data: Dataset) -> np.ndarray:
    """Each feature's standard deviation, 0 if it is constant."""
    return _summary(data)[0]


def flags(data: Dataset) -> np.ndarray:
    """A mask of the features that hold both 0 and 1 and nothing else, so that their mean is a share."""
    return _summary(data)[1]


def _summary(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Kept for as long as the data is. From 0 to 1, only a flag has the variance mean x (1 - mean)."""
    if data not in _summaries:
        found = column_statistics(data)
        spans_one = (found.minimum == 0) & (found.maximum == 1)
        mean, deviation = found.mean * spans_one, found.deviation * spans_one
        is_widest = np.isclose(deviation**2 * (found.count - 1), mean * (1 - mean) * found.count, 1e-9, 0)
        _summaries[data] = found.deviation, spans_one & is_widest
    return _summaries[data]


def distinguishing_features(ev: Evaluation, rows: Any) -> list[Contrast]:
    """Every feature's contrast between the rows in the boolean mask `rows` and the rest, largest first.

    The list is empty if the mask holds no row or all of them.
    """
    data, chosen = ev.data, np.asarray(rows)
    if chosen.dtype != bool or chosen.shape != (len(data),):
        raise InputError(f"The rows must be a mask of {len(data):,} True or False values, one per row.")
    if chosen.all() or not chosen.any():
        return []

    def summarise(part: slice) -> np.ndarray:
        sides, block = np.array([chosen[part], ~chosen[part]], float), data.values[part]
        sums = sides @ block
        counts = np.repeat(sides.sum(1)[:, None], block.shape[1], axis=1)
        if np.isnan(sums).any():
            counts -= sides @ zero_missing(block := block.astype(float))
            sums = sides @ block
        return np.array([sums, counts])

    sums, counts = reduce(np.add, map_chunks(summarise, len(data), max(64, data.chunk_rows // 2)))
    mean, rest = sums / np.where(counts, counts, np.nan)
    spread = deviations(data)
    effects = np.nan_to_num((mean - rest) / np.where(spread, spread, np.nan))
    order = np.argsort(-np.abs(effects), kind="stable")
    is_flag = flags(data).tolist()
    return [Contrast(data.names[i], float(effects[i]), float(mean[i]), float(rest[i]), is_flag[i]) for i in order]


def explain_row(ev: Evaluation, row: int) -> RowExplanation:
    """How the row at index `row` differs from its two BMUs."""
    if require_count("row index", row, 0) >= len(ev.data):
        raise InputError(f"The data's rows are 0 to {len(ev.data) - 1}, so there is no row {row}.")
    som, only = ev.map, slice(row, row + 1)
    squares = np.nan_to_num(ev.residuals(only)[0] * np.sqrt(som.mask)) ** 2
    units = np.array([ev.bmu[row], ev.second_bmu[row]])
    first, second = np.where(units[:, None] >= 0, som.scaling.undo(som.codebook[units]), np.nan)
    values = som.scaling.as_prototypes(ev.data.values[only][0])
    return RowExplanation(ev.data.names, squares / (squares.sum() or 1), values, first, second)
