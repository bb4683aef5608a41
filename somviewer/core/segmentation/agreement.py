"""How well a map's segments agree with a label."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.segmentation.profiles import is_categorical


@dataclass(frozen=True)
class Agreement:
    """Between the segments and the classes in `column`, on the `rows` that have both. Without rows the rest is NaN.

    adjusted_rand: 1 if they are the same groups, and about 0 if they are unrelated.
    purity: the share of rows whose class is the commonest of their segment.
    baseline: the purity with no segments, which is the share of the commonest class.
    """

    column: str
    rows: int
    adjusted_rand: float
    purity: float
    baseline: float


def segment_agreement(ev: Evaluation, column: str) -> Agreement:
    """How well the segments agree with the classes in a column of the evaluated data. Empty cells are left out."""
    commonest = np.zeros(len(ev.map.require_segments()))
    codes = ev.data.column(column).categories.codes
    counted = (codes >= 0) & (ev.segment >= 0)
    if not (rows := int(np.count_nonzero(counted))):
        return Agreement(column, 0, np.nan, np.nan, np.nan)
    segments, codes = ev.segment[counted], codes[counted]
    groups, counts = _cells(segments, codes)
    np.maximum.at(commonest, groups, counts)
    purity, baseline = commonest.sum() / rows, np.bincount(codes).max() / rows
    return Agreement(column, rows, adjusted_rand(segments, codes), float(purity), float(baseline))


def agreements(ev: Evaluation) -> list[Agreement]:
    """With each label that has two or more classes, the best first."""
    sources = set(ev.map.recipe.columns)
    labels = [c for c in ev.data.columns if c.role not in ("feature", "ignored", "time") and c.name not in sources]
    found = [segment_agreement(ev, c.name) for c in labels if is_categorical(c) and len(c.categories.names) > 1]
    return sorted((each for each in found if each.rows), key=lambda each: -each.adjusted_rand)


def adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    """Hubert and Arabie's index of two labellings of the same rows by whole numbers from 0."""

    def pairs(counts: np.ndarray) -> float:
        return float(counts @ (counts - 1.0)) / 2

    together, in_first, in_second = (pairs(c) for c in (_cells(first, second)[1], *map(np.bincount, (first, second))))
    chance = in_first * in_second / max(pairs(np.array([len(first)])), 1)
    room = (in_first + in_second) / 2 - chance
    return (together - chance) / room if room else 1.0


def _cells(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells of the cross table that hold rows: the `first` label of each, and its count."""
    width = int(second.max()) + 1
    keys, counts = np.unique(first.astype(np.int64) * width + second, return_counts=True)
    return keys // width, counts
