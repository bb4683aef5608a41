"""Which unit follows which from one time step to the next, and how long each lasts."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.fields.calendars import elapsed_seconds
from somviewer.core.fields.occurrence import time_column
from somviewer.core.limits import require_cells
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.progress import report

# A step this many times the usual one has skipped an observation. Months of 28 and 31 days have not.
_GAP = 1.5


@dataclass(frozen=True, eq=False)
class Transitions:
    """The steps from a row to the next in time: `counts[i]` of them go from unit `sources[i]` to unit `targets[i]`.

    `step` is the usual time between two rows, in seconds for dates. `gaps` counts the longer steps, which are left out.
    `by` names the label within whose groups rows follow each other, if any.
    """

    units: int
    sources: np.ndarray
    targets: np.ndarray
    counts: np.ndarray
    step: float
    gaps: int
    by: str

    @cached_property
    def departures(self) -> np.ndarray:
        """How many steps start from each unit."""
        return np.bincount(self.sources, self.counts, self.units)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """Each pair's share of the steps that start from its source."""
        return self.counts / self.departures[self.sources]

    @cached_property
    def persistence(self) -> np.ndarray:
        """Per unit, the share of its rows after which the next has the same unit; NaN if none has a next row."""
        stays = np.bincount(self.sources, self.counts * (self.sources == self.targets), self.units)
        return stays / np.where(self.departures, self.departures, np.nan)

    @cached_property
    def duration(self) -> np.ndarray:
        """Per unit, the mean number of steps that it lasts: 1 / (1 - persistence), which gaps do not shorten."""
        return 1 / np.where(self.persistence == 1, np.nan, 1 - self.persistence)

    @cached_property
    def likeliest(self) -> np.ndarray:
        """For each unit that is ever left, the index of the pair by which it is left most often."""
        ranked = np.argsort(-self.counts, kind="stable")
        ranked = ranked[self.sources[ranked] != self.targets[ranked]]
        return ranked[np.unique(self.sources[ranked], return_index=True)[1]]

    @property
    def matrix(self) -> np.ndarray:
        """Units x units: the number of steps from each unit, down, to each unit, across."""
        require_cells("The table of transitions", self.units, self.units)
        matrix = np.zeros((self.units, self.units), int)
        matrix[self.sources, self.targets] = self.counts
        return matrix


def transitions(ev: Evaluation, by: str | None = None, *, time: Column | None = None) -> Transitions:
    """Count the steps between the BMUs of rows that follow each other in time, whatever their order in the table.

    ev: the rows, as `som.evaluate(data)` gives them.
    by: a label, such as a station or a country, each of whose groups has its own series. By default none or, if many
        rows share a time, the first label that tells them apart.
    time: the column that has each row's time; by default that with the role "time".

    No step is counted across a gap in time or a row without a BMU.
    """
    column = time or time_column(ev.data)
    known = np.flatnonzero(np.isfinite(cells := column.array()))
    times = elapsed_seconds(cells[known], column.unit) if column.kind == "date" else cells[known]
    labels = [ev.data.column(by)] if by else [None, *(each for each in ev.data.with_role("label") if not each.field)]
    for label in labels[:20]:
        report(0)
        groups = label.categories.codes[known] if label else np.zeros(len(known), int)
        order = np.lexsort((times, groups))
        follows = np.diff(groups[order]) == 0
        steps = np.diff(times[order])
        moves = np.count_nonzero(follows & (steps > 0))
        # Series are told apart if few times repeat within them, as when clocks go back in autumn.
        if moves and (by or moves >= 0.95 * np.count_nonzero(follows)):
            break
    else:
        raise InputError(
            f"Too few rows follow each other in '{column.name}'. If several series share its times, give the column "
            "that tells them apart the role 'label'."
        )
    step = float(np.quantile(steps[follows & (steps > 0)], 0.5, method="lower"))
    bmu, units = ev.bmu[known[order]].astype(np.int64), ev.map.units
    joined = follows & (steps > 0) & (steps <= _GAP * step) & (bmu[:-1] >= 0) & (bmu[1:] >= 0)
    pairs, counts = np.unique(bmu[:-1][joined] * units + bmu[1:][joined], return_counts=True)
    gaps = int(np.count_nonzero(follows & (steps > _GAP * step)))
    return Transitions(units, pairs // units, pairs % units, counts, step, gaps, label.name if label else "")
