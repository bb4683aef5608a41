"""Each row's verdict, reached in time order from that row and those before it, so that it never changes later."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.sensor_checks import (
    Runs,
    fault_names,
    find_faults,
    find_unseen,
    run_lengths,
    values_of,
)

# A row at this many times the limit is in alarm with no delay. Alone it is not held, since some sensors spike.
AT_ONCE = 2


@dataclass(frozen=True, eq=False)
class Latch:
    """Whether an alarm is raised, and how many rows in a row have been above the limit, and below the clear level."""

    is_raised: bool = False
    above: int = 0
    below: int = 0

    def through(self, score: np.ndarray, limits: Limits) -> tuple[np.ndarray, "Latch"]:
        """Whether the alarm is raised at each of the next scores, and the latch after the last. NaN is quiet."""
        flags = np.column_stack([score > limits.distance, ~(score > limits.clear * limits.distance)])
        above, below = run_lengths(flags, np.array([self.above, self.below])).T
        places = np.arange(2, len(score) + 2)
        last_raise = np.maximum.accumulate(np.where(above >= limits.delay, places, self.is_raised))
        is_raised = last_raise > np.maximum.accumulate(np.where(below >= limits.hold, places, 0))
        after = Latch(bool(is_raised[-1]), int(above[-1]), int(below[-1]))
        return is_raised | (score > AT_ONCE * limits.distance), after


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For rows in time order: the `score`, whether it has `raised` the alarm, and the features and labels that fail a
    check, as packed bits in `faults`. `latch` and `runs` are all that later rows need to know about these.
    """

    score: np.ndarray
    raised: np.ndarray
    faults: np.ndarray
    has_fault: np.ndarray
    latch: Latch
    runs: Runs

    def followed_by(self, later: "Verdicts") -> "Verdicts":
        names = "score", "raised", "faults", "has_fault"
        score, raised, faults, has_fault = (np.concatenate([getattr(self, n), getattr(later, n)]) for n in names)
        return Verdicts(score, raised, faults, has_fault, later.latch, later.runs)


def judge(
    evaluation: Evaluation,
    limits: Limits,
    rows: np.ndarray,
    distance: np.ndarray,
    is_judged: np.ndarray,
    before: Verdicts | None = None,
) -> Verdicts:
    """The verdicts of `rows`, which come in this order after those of `before`.

    For each of them, `distance` is the score to fall back on, and `is_judged` says whether it may raise an alarm.
    """
    som, data, normal = evaluation.map, evaluation.data, limits.normal
    latch, runs = (before.latch, before.runs) if before else (Latch(), Runs.none(len(som.names)))
    score, faults = distance.copy(), np.zeros((len(rows), -(-len(fault_names(som)) // 8) if normal else 0), np.uint8)

    def measure(part: slice) -> tuple[slice, np.ndarray]:
        values = values_of(data, rows[part])
        if normal and normal.states:
            score[part] = normal.scores(som.scaling, values).max(0)
        return part, values

    if normal:
        for part, values in map_chunks(measure, len(rows), data.chunk_rows):
            found, runs = find_faults(som, normal.checks, data, values, runs)
            found = np.hstack([found, find_unseen(normal.checks, data, rows[part])])
            faults[part] = np.packbits(found & is_judged[part, None], axis=1)
    raised, latch = latch.through(np.where(is_judged, score, np.nan), limits)
    return Verdicts(score, raised & is_judged, faults, np.asarray(faults.any(1)), latch, runs)
