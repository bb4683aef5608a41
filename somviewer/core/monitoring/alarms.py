"""New rows held against a map's alarm limit, and the features that are behind an alarm."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map

# With less than this share of its sensors, a row finds a close unit whatever state the process is in.
LEAST_COVERAGE = 0.25


@dataclass(frozen=True)
class Cause:
    """A feature's share of some rows' squared error, with its mean there and the mean of their BMUs, in own units."""

    name: str
    share: float
    actual: float
    expected: float


@dataclass(frozen=True, eq=False, repr=False)
class Monitoring:
    """The rows of an evaluation against an alarm `limit`. Every array has one entry per row."""

    evaluation: Evaluation
    limit: float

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
        return self.evaluation.distance / np.sqrt(np.where(self.coverage > 0, self.coverage, np.nan))

    @cached_property
    def is_blind(self) -> np.ndarray:
        """Whether a row has too few sensors to be judged."""
        return self.coverage < LEAST_COVERAGE

    @cached_property
    def alarm(self) -> np.ndarray:
        """Whether a row is above the limit, or blind."""
        return (self.distance > self.limit) | self.is_blind

    @cached_property
    def contributions(self) -> np.ndarray:
        """Rows x features: the terms that add up to `distance` squared. A missing value contributes 0."""
        data = self.evaluation.data
        return np.concatenate(list(map_chunks(self.contributions_of, len(data), data.chunk_rows)))

    def contributions_of(self, rows: slice | np.ndarray) -> np.ndarray:
        squares = np.nan_to_num(self.evaluation.residuals(rows)) ** 2 * self.evaluation.map.mask
        return squares / np.where(self.coverage[rows] > 0, self.coverage[rows], 1)[:, None]

    def causes(self, rows: Any) -> list[Cause]:
        """The features that contribute to the error of these rows (indices), largest first. Blind rows have none."""
        rows = np.atleast_1d(rows)
        rows, som = rows[~self.is_blind[rows]], self.evaluation.map
        totals, actual = self.contributions_of(rows).sum(0), self.evaluation.data.values[rows]
        expected, known = som.scaling.undo(som.codebook[self.evaluation.bmu[rows]]), ~np.isnan(actual)
        means = np.where(known, [actual, expected], 0).sum(1) / np.maximum(known.sum(0), 1)
        ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        return [Cause(som.names[i], float(totals[i] / totals.sum()), *means[:, i].tolist()) for i in ranked]


def monitor(som: Map, new_data: Any, absent: str = "error") -> Monitoring:
    """Hold raw `new_data` against the limit that `calibrate` gave the map. `absent="missing"` lets it lack columns."""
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
