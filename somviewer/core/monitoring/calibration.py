"""Setting a map's alarm limit from data of normal operation."""

from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.analysis.samples import sample
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.progress import stage
from somviewer.core.training.algorithms import retrain

QUANTILE = 0.99
# Each fold leaves out two blocks that lie far apart, so that a long mode of operation is never left out whole.
BLOCKS, FOLDS = 10, 5
# Beyond this many rows, and this many for each unit, more of them no longer move the limit.
_ENOUGH_ROWS = 20_000
_ENOUGH_PER_UNIT = {"batch": 10, "sequential": 200}


def calibrate(som: Map, normal_data: Any, quantile: float = QUANTILE) -> Map:
    """The same map with an alarm limit: this quantile of the errors of normal rows that the map has not seen.

    If `normal_data` is what trained the map, the errors come from training again without blocks of consecutive rows.
    """
    if isinstance(quantile, bool) or not isinstance(quantile, Real) or not 0 < float(quantile) <= 1:
        raise InputError(f"The quantile must be above 0 and at most 1, such as 0.99, not {quantile!r}.")
    data = som.match(normal_data)
    errors = _held_out_errors(som, data) if som.training.saw(data) else _errors(som, data)
    if len(errors) < BLOCKS:
        raise InputError(
            f"An alarm limit needs at least {BLOCKS} rows of normal operation that have their sensor values, and "
            f"{data.name} has {len(errors)}. Use a longer period."
        )
    # A run that was stopped may fit even its own rows worse than the finished runs fit those left out.
    pools = [errors, _errors(som, data)] if som.partial else [errors]
    return som.with_limit(max(float(np.quantile(pool, quantile)) for pool in pools))


def _errors(som: Map, data: Dataset) -> np.ndarray:
    found = Monitoring(som.evaluate(data), np.inf)
    return found.distance[~found.is_blind]


def _held_out_errors(som: Map, data: Dataset) -> np.ndarray:
    """Neighbours in time are near copies of each other, so rows are left out in blocks and not at random."""
    rows = Timeline.of(data).rows
    if (weights := som.settings.get("weights")) is not None:
        if len(weights) != len(data):
            raise InputError(
                "This map was trained on a weighted part of these rows. Use other normal data for its limit."
            )
        rows = rows[np.asarray(weights)[rows] > 0]
    if len(rows) < BLOCKS:
        return _errors(som, data.take(np.sort(rows)))
    folds = np.arange(len(rows)) * BLOCKS // len(rows) % FOLDS
    most = max(_ENOUGH_ROWS, som.units * _ENOUGH_PER_UNIT.get(som.settings.get("algorithm", ""), 200))
    errors = []
    for fold in range(FOLDS):
        with stage(fold / FOLDS, (fold + 0.9) / FOLDS):
            twin = retrain(som, data, np.sort(sample(rows[folds != fold], most)))
        # The twin fitted a scaling of its own, but its errors must be in the units of the map that will use them.
        twin = twin.replace(codebook=som.scaling.apply(twin.prototypes), scaling=som.scaling)
        with stage((fold + 0.9) / FOLDS, (fold + 1) / FOLDS):
            errors.append(_errors(twin, data.take(np.sort(sample(rows[folds == fold], _ENOUGH_ROWS)))))
    return np.concatenate(errors)
