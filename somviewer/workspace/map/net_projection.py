"""The map and a drawable number of its rows in two principal components."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.analysis.projection import Projection, project
from somviewer.core.chunks import sample
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.workspace.selection import Selection

_MOST_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Net:
    map: Map
    projection: Projection
    shown: np.ndarray
    low: np.ndarray
    high: np.ndarray


def net_of(som: Map, evaluation: Evaluation | None) -> Net:
    """The rows on show are a sample, plus those that lie furthest out."""
    projection = project(som, evaluation.data if evaluation and evaluation.mapped_rows else None)
    shown, points = np.zeros(0, int), projection.units
    if evaluation and projection.rows is not None:
        outermost = [*np.nanargmin(projection.rows, 0), *np.nanargmax(projection.rows, 0)]
        shown = np.union1d(sample(np.flatnonzero(evaluation.is_mapped), _MOST_ROWS), outermost)
        points = np.concatenate([points, projection.rows[shown]])
    margin = 0.03 * np.ptp(points, axis=0)
    return Net(som, projection, shown, points.min(0) - margin, points.max(0) + margin)


def shown_of_selection(evaluation: Evaluation, selection: Selection) -> np.ndarray:
    return sample(np.flatnonzero(evaluation.is_mapped & selection.rows), _MOST_ROWS // 2)
