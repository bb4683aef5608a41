"""Single rows on the map: each row's own place inside its cell, and the way that a group's rows take through time."""

from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.chunks import sample
from somviewer.core.data.columns import Column
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.layout import Layout

_MOST_POINTS, _WORST_POINTS = 5000, 1000
_GOLDEN = (5**0.5 - 1) / 2


def drawable_rows(ev: Evaluation) -> np.ndarray:
    """All mapped rows or, if they are too many to draw, the worst fitted and a seeded sample of the rest."""
    rows = np.flatnonzero(ev.is_mapped)
    if len(rows) <= _MOST_POINTS:
        return rows
    worst = rows[np.argpartition(-ev.distance[rows], _WORST_POINTS)[:_WORST_POINTS]]
    return np.union1d(worst, sample(rows, _MOST_POINTS - _WORST_POINTS))


def row_places(ev: Evaluation, layout: Layout, rows: np.ndarray) -> np.ndarray:
    """Rows x 2: each of these mapped rows inside its BMU's cell, on the side that faces its second BMU.

    The further it lies along the line between the two codebook vectors, the nearer it is to the cell's edge. Rows with
    the same two BMUs are fanned out a little, so that each can be seen.
    """
    first, second = ev.bmu[rows], ev.second_bmu[rows]
    apart = np.maximum(ev.map.distances(first, second) ** 2, 1e-300)
    along = np.clip((ev.distance[rows] ** 2 - ev.second_distance[rows] ** 2 + apart) / (2 * apart), 0, 0.5)
    x, y = layout.steps(first, second).T
    angle = np.arctan2(y, x) + (rows * _GOLDEN % 1 - 0.5) * np.pi / 3.5
    return layout.positions[first] + (0.12 + 0.6 * along)[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


@dataclass(frozen=True, eq=False)
class Journey:
    """One group's stays on the map in order of time: each stay's unit and first row, and the group's very last row."""

    name: str
    units: np.ndarray
    arrivals: np.ndarray
    last_row: int

    def latest(self, stays: int) -> "Journey":
        return replace(self, units=self.units[-stays:], arrivals=self.arrivals[-stays:])


def journeys(ev: Evaluation, groups: Column, time: Column | None, codes: np.ndarray) -> list[Journey]:
    """The journeys of the groups with these `codes`, in the order of the rows where there is no `time`.

    A row that lacks most of its features would make a jump that says nothing, and is left out if the group has others.
    """
    found = []
    for code in codes.tolist():
        rows = np.flatnonzero((groups.categories.codes == code) & ev.is_mapped)
        is_known = 2 * ev.data.missing[rows] <= len(ev.data.names)
        rows = rows[is_known] if is_known.any() else rows
        if time:
            times = time.take(rows).array()
            rows = rows[np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]]
        if len(rows):
            arrivals = rows[np.diff(ev.bmu[rows], prepend=-1) != 0]
            found.append(Journey(groups.categories.names[code], ev.bmu[arrivals], arrivals, int(rows[-1])))
    return found
