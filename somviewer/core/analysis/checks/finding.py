"""What a check is given, and what it reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from somviewer.core.analysis.baselines import scaled_rows
from somviewer.core.analysis.samples import affordable, sample_rows
from somviewer.core.caching import cached_property
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.data.preparation.column_steps import LINEAR_STEPS
from somviewer.core.data.preparation.fitting import fit_scaling
from somviewer.core.data.scaling import Scaling, Step
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map

NOTHING = "Nothing to do."
Level = Literal["good", "note", "warning"]
Action = Literal["train", "show", "leave_out", "ignore", "unweight", "hold_out", "find_best", "rescale", "diagonals"]


@dataclass(frozen=True, eq=False)
class Remedy:
    """A next step that a program can take, with the `title` for its button.

    "train" is to train again with other `settings` of the algorithm or the lattice, where None is automatic. "show" and
    "leave_out" concern the `rows` at these indices, and "ignore" and "unweight" the `columns`.
    """

    action: Action
    title: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    rows: np.ndarray | None = None
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Finding:
    """`level` is "good", "note" or "warning". `text` says what was measured, and `advice` what to do next."""

    title: str
    level: Level
    text: str
    advice: str = NOTHING
    remedies: tuple[Remedy, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Case:
    """A map on a `whole` table. If it was trained on a part of that, `ev` holds just that part."""

    whole: Evaluation

    @property
    def map(self) -> Map:
        return self.whole.map

    @cached_property
    def ev(self) -> Evaluation:
        return self.whole if self.whole.seen is None else self.whole.among(self.whole.seen)

    @cached_property
    def is_other_rows(self) -> bool:
        """Whether the map is known to come from other rows."""
        return (
            bool(self.map.training.data_hashes) and self.whole.seen is None and not self.map.training.saw(self.ev.data)
        )

    @cached_property
    def sample(self) -> np.ndarray:
        return sample_rows(self.ev, affordable(self.map, 10_000))

    @cached_property
    def scaled(self) -> np.ndarray:
        """The rows of the sample in scaled units."""
        return scaled_rows(self.ev, self.sample)

    @cached_property
    def variances(self) -> np.ndarray:
        """Of each feature of the sample, as the map learns it."""
        scaled = self.map.scaling.for_training.apply(self.ev.data.values[self.sample])
        scaled -= np.fmin.reduce(scaled)
        known = np.maximum(np.count_nonzero(~np.isnan(scaled), axis=0), 1)
        return np.nansum((scaled - np.nansum(scaled, 0) / known) ** 2, 0) / known

    @cached_property
    def transformed(self) -> Dataset:
        """The features after those of the map's steps that change their shape."""
        data, shaping = self.ev.data, Scaling(tuple(map(_shaping, self.map.scaling.steps)))
        return (
            data if shaping.is_identity else Dataset(LazyMatrix(_Scaled(data, shaping), tuple(range(len(data.names)))))
        )

    @cached_property
    def automatic(self) -> Scaling:
        """What `scaling="auto"` would still do to the `transformed` features."""
        weights = self.map.training.weights_of(self.ev.data)
        is_weighted = weights is not None and len(weights) == len(self.ev.data)
        return fit_scaling(self.transformed, weights=weights if is_weighted else None).scaling

    def indices(self, mask: np.ndarray) -> np.ndarray:
        """Where in the whole table the rows of `ev` under a mask are."""
        return np.flatnonzero(mask) if self.whole.seen is None else np.flatnonzero(self.whole.seen)[mask]


def _shaping(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return _shaping(steps[:-1]) if steps and steps[-1].method in LINEAR_STEPS else steps


@dataclass(frozen=True, eq=False)
class _Scaled:
    data: Dataset
    scaling: Scaling

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.data), len(self.data.names)

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        return self.scaling.apply(self.data.values[rows])
