"""New rows held against a map's limits."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.causes import Cause, Evidence
from somviewer.core.monitoring.sensor_checks import fault_names
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.verdicts import Verdicts, judge

# With less than this share of its sensors, a row finds a close unit whatever state the process is in.
LEAST_COVERAGE = 0.25


@dataclass(frozen=True, eq=False, repr=False)
class Monitoring:
    """The rows of an evaluation against an alarm `limit`. Every array has one entry per row, in the data's order.

    `exempt` masks rows that are known to be normal, and raise no alarm. `before` has the verdicts of earlier rows.
    `order` replaces the order of the data's own time column.
    """

    evaluation: Evaluation
    limit: float
    exempt: np.ndarray | None = None
    before: Verdicts | None = None
    order: Timeline | None = None

    @cached_property
    def limits(self) -> Limits:
        return replace(self.evaluation.map.limits or Limits(self.limit), distance=self.limit)

    @cached_property
    def timeline(self) -> Timeline:
        return self.order or Timeline.of(self.evaluation.data)

    @cached_property
    def coverage(self) -> np.ndarray:
        """The share of the map's features that each row has, by their weight in the distance."""
        data, weights = self.evaluation.data, _weights(self.evaluation.map)
        coverage, partial = np.ones(len(data)), np.flatnonzero(data.missing)

        def fill(part: slice) -> None:
            missing = np.isnan(data.values[partial[part]])
            known = ~missing @ weights
            coverage[partial[part]] = known / (known + missing @ weights)

        list(map_chunks(fill, len(partial), data.chunk_rows))
        return coverage

    @cached_property
    def distance(self) -> np.ndarray:
        """The distance to the BMU, enlarged as if missing sensors were as far off as the rest. NaN without a BMU."""
        if not self.evaluation.data.missing.any():
            return self.evaluation.distance
        return self.evaluation.distance / np.sqrt(np.where(self.coverage > 0, self.coverage, np.nan))

    @cached_property
    def is_blind(self) -> np.ndarray:
        """Whether a row has too few sensors to be judged."""
        return self.coverage < LEAST_COVERAGE

    @cached_property
    def verdicts(self) -> Verdicts:
        """In the order of `timeline`."""
        return self.verdicts_of(self.timeline.rows, self.before)

    def verdicts_of(self, rows: np.ndarray, before: Verdicts | None) -> Verdicts:
        is_judged = ~self.is_blind[rows] if self.exempt is None else ~(self.is_blind[rows] | self.exempt[rows])
        return judge(self.evaluation, self.limits, rows, self.distance[rows], is_judged, before)

    @cached_property
    def score(self) -> np.ndarray:
        """What is held against the limit: the Mahalanobis length from the nearest normal state, scaled to share the
        limit with `distance`. It is `distance` itself if the map has a bare limit. NaN for a row with no value.
        """
        return self.timeline.by_row(self.verdicts.score)

    @cached_property
    def alarm(self) -> np.ndarray:
        """The verdict: the score has raised an alarm that has not cleared, a sensor is faulty, or the row is blind."""
        is_blind = self.is_blind if self.exempt is None else self.is_blind & ~self.exempt
        return self.timeline.by_row(self.verdicts.raised | self.verdicts.has_fault) | is_blind

    def is_abnormal(self, rows: np.ndarray) -> np.ndarray:
        """Whether each of these rows (indices) is itself above the limit, fails a check or is blind."""
        places, verdicts = self.timeline.places[rows], self.verdicts
        return (verdicts.score[places] > self.limit) | verdicts.faults[places].any(1) | self.is_blind[rows]

    @cached_property
    def contributions(self) -> np.ndarray:
        """Rows x features: the terms that add up to `distance` squared. A missing value contributes 0."""
        data = self.evaluation.data
        return np.concatenate(list(map_chunks(self.contributions_of, len(data), data.chunk_rows)))

    def contributions_of(self, rows: slice | np.ndarray) -> np.ndarray:
        squares = np.nan_to_num(self.evaluation.residuals(rows)) ** 2 * self.evaluation.map.mask
        return squares / np.where(self.coverage[rows] > 0, self.coverage[rows], 1)[:, None]

    def causes(self, rows: Any) -> list[Cause]:
        """What is behind the alarm in these rows (indices), largest share first. Blind rows have no causes."""
        return self.evidence(rows).causes()

    def sensor_faults(self, rows: Any) -> list[Cause]:
        """The sensors that fail a check in these rows (indices), each with the share of the rows in which it does."""
        return self.evidence(rows).sensor_faults()

    def evidence(self, rows: Any) -> Evidence:
        rows = np.atleast_1d(rows)
        places, verdicts = self.timeline.places[rows], self.verdicts
        faults = np.zeros((len(rows), len(fault_names(self.evaluation.map))), bool)
        if verdicts.faults.size:
            faults = np.unpackbits(verdicts.faults[places], axis=1, count=faults.shape[1]).view(bool)
        score = np.where(self.is_blind[rows], np.nan, verdicts.score[places])
        return Evidence(self.evaluation, self.limits, rows, score, verdicts.raised[places], faults)


def monitor(som: Map, new_data: Any, absent: str = "error") -> Monitoring:
    """Hold raw `new_data` against the limits that `calibrate` gave the map.

    new_data: rows x features, taken in the order of their time column, or else in their own. NaN is a missing value.
    absent: "missing" lets the data lack whole columns, which are then not reported as dead sensors.
    """
    if som.limit is None:
        raise InputError(
            "This map has no alarm limit. Set one from data of normal operation with calibrate(map, normal_data)."
        )
    return Monitoring(som.evaluate(new_data, absent), som.limit)


def _weights(som: Map) -> np.ndarray:
    """How much each feature is expected to add to a squared distance. Unscaled, wide features add the most."""
    if not som.scaling.is_identity:
        return som.mask
    spread = som.codebook.var(0)
    return som.mask * (spread + (spread.mean() / 1000 or 1))
