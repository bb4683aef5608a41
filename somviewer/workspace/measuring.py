"""Measuring data on a map, with everything that the window reads computed ahead."""

from operator import attrgetter

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.workspace.selection import Selection, mask_of

_READ_BY_THE_WINDOW = attrgetter(
    *("hits", "quantization_error", "topographic_error", "topographic_errors_per_unit"),
    *("goodness", "unreachable", "path_steps", "data.missing"),
)


def measure(som: Map, data: Dataset, features: tuple[str, ...] | None, absent: str) -> Evaluation:
    with stage(0, 0.8):
        evaluation = som.evaluate(with_features(data, features), absent)
    with stage(0.8, 1):
        return prepared(evaluation)


def with_features(data: Dataset, features: tuple[str, ...] | None) -> Dataset:
    """`features` names the columns to use where they match by position."""
    if features is None or features == data.names:
        return data
    return data.with_roles(dict.fromkeys(data.names, "ignored") | dict.fromkeys(features, "feature"))


def prepared(evaluation: Evaluation) -> Evaluation:
    _READ_BY_THE_WINDOW(evaluation)
    return evaluation


def worst_row(evaluation: Evaluation) -> Selection:
    if not evaluation.mapped_rows:
        return Selection()
    row = int((evaluation.distance == np.fmax.reduce(evaluation.distance)).argmax())
    return Selection(mask_of(row, len(evaluation.bmu)), row=row)


def rows_by_error(evaluation: Evaluation) -> np.ndarray:
    """The mapped rows, worst first."""
    return np.argsort(-evaluation.distance, kind="stable")[: evaluation.mapped_rows]


def next_row(evaluation: Evaluation, by_error: np.ndarray, current: int | None, topographic: bool) -> int | None:
    """The row after `current` in falling order of error, starting over at the end; only topographic errors if asked."""
    start = int((by_error == current).argmax()) + 1 if current is not None and evaluation.bmu[current] >= 0 else 0
    candidates = np.flatnonzero(evaluation.is_topographic_error[by_error]) if topographic else np.arange(len(by_error))
    if not len(candidates):
        return None
    return int(by_error[candidates[np.searchsorted(candidates, start) % len(candidates)]])
