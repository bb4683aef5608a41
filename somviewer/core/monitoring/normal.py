"""What calibration has learnt about a plant's normal operation. It is saved with the map."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from somviewer.core.data.scaling import Scaling
from somviewer.core.monitoring.states import States
from somviewer.core.wording import counted


@dataclass(frozen=True, eq=False)
class SensorChecks:
    """Each array has one entry per feature, in the data's own units or in rows.

    A constant or a flag must stay from `low` to `high`, which are NaN for every other feature. A sensor is frozen once
    it has repeated its value for `frozen_rows`, and dead once it has had none for `dead_rows`. Infinity is never.
    At 0, where a sensor rests while its part of the plant is off, it takes `resting_rows` if those are more.
    `categories` has, for each text label that tells the plant's state, the values that it may take.
    """

    low: np.ndarray
    high: np.ndarray
    frozen_rows: np.ndarray
    dead_rows: np.ndarray
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    resting_rows: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Gauge:
    """One way to score rows, with the fields that `NormalOperation` describes."""

    states: States
    gain: float
    optimism: np.ndarray


def without_logarithms(scaling: Scaling) -> Scaling | None:
    """The scaling that leaves in its own units each feature of which `scaling` takes the logarithm, if there is one."""
    if scaling.rows or "logarithm" not in scaling.methods:
        return None
    return Scaling(tuple(() if scaling.transform(at) == "log" else steps for at, steps in enumerate(scaling.steps)))


@dataclass(frozen=True, eq=False)
class NormalOperation:
    """`states` describe the scaled features at the indices `sensors`. They are None if no feature varied, or too many.

    A row's score is its Mahalanobis length times `gain`, which gives it the same limit as the distance to the BMU.
    `optimism` widens each sensor's band to hold rows that were not fitted. `limit` and `clear` are as they were learnt,
    whatever the user has set since. The rest says where it came from: so many `rows` of the table `data_name`, less
    the rows at the indices `left_out`, which were far from normal.

    A logarithm bends a sensor's straight relation to the others, which can hide a fault that breaks it. So `plain`
    scores the rows once more without the map's logarithms, and the higher score counts.
    """

    checks: SensorChecks
    sensors: np.ndarray
    states: States | None
    gain: float
    optimism: np.ndarray
    limit: float
    clear: float
    quantile: float
    data_name: str
    rows: int
    left_out: np.ndarray
    plain: Gauge | None = None

    def gauges(self, scaling: Scaling) -> list[tuple[Scaling, Gauge]]:
        """Each gauge, after the scaling that its states are in. `scaling` is the map's."""
        found = [(scaling, Gauge(self.states, self.gain, self.optimism))] if self.states else []
        if self.plain and (own_units := without_logarithms(scaling)):
            found.append((own_units, self.plain))
        return found

    def scores(self, scaling: Scaling, values: np.ndarray) -> np.ndarray:
        """Gauges x rows, for rows x features in their own units. NaN for a row with no value."""
        gauges = self.gauges(scaling)
        return np.array([each.gain * each.states.lengths(own.apply(values)[:, self.sensors]) for own, each in gauges])

    @property
    def left_out_text(self) -> str:
        """A sentence on the rows that were left out, which numbers them from 1."""
        rows = self.left_out + 1
        runs = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []
        shown = ", ".join(f"{run[0]}" if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs[:5])
        verb, more = "was" if len(rows) == 1 else "were", "…" * (len(runs) > 5)
        return f"{counted(len(rows), 'row')} far from normal {verb} left out of the limit ({shown}{more})."
