"""What the monitoring pages show: the limit, the active data against it, and the cursor that runs along it.

The functions that take a workspace may raise `Pending`.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.calibration import calibrate
from somviewer.core.monitoring.episodes import Episodes, episodes
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trajectory, periods, trajectory
from somviewer.workspace.derived import ALL
from somviewer.workspace.measuring import with_features
from somviewer.workspace.state import DataEntry, MapEntry
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Course:
    """The trajectory's options. `period` 0 is no averaging, and `speed` is in observations a second."""

    tail: int = 15
    period: float = 0.0
    group: str = ""
    speed: int = 10


@dataclass(frozen=True)
class Cursor:
    """A time in the data set of this name. In any other, the cursor is on the latest row."""

    data: str = ""
    time: float = 0.0


@dataclass(frozen=True, eq=False)
class Watch:
    """`errors` are in time order, and `marks` hold the rising times of the "alarm", "broken" and "missing" rows."""

    monitoring: Monitoring
    timeline: Timeline
    episodes: Episodes
    errors: np.ndarray
    highest: float
    marks: dict[str, np.ndarray]

    @property
    def limit(self) -> float | None:
        return None if math.isinf(self.monitoring.limit) else self.monitoring.limit


def watch(workspace: Workspace) -> Watch | None:
    """The active data against the active map's limit, if there are both and they fit."""
    entry, data = workspace.entry, workspace.data
    if not (entry and data and (evaluation := workspace.evaluation())):
        return None
    time = next((data.dataset.column(column.name) for column in data.with_role("time")), None)
    return workspace.derived.get(_watch, evaluation, time, limit_of(workspace, entry), keep=2)


def limit_of(workspace: Workspace, entry: MapEntry) -> float | None:
    """The map's alarm limit or, if it has none, the one that follows from its training data, if that is open."""
    if entry.map.limit is not None or not entry.map.training.data_hashes:
        return entry.map.limit
    for data in workspace.state.datasets:
        with suppress(InputError):
            features = entry.positional_features(data)
            if (limit := workspace.derived.get(_own_limit, entry.map, data.dataset, features, keep=ALL)) is not None:
                return limit
    return None


def with_limit(entry: MapEntry, datasets: Iterable[DataEntry]) -> Map:
    """The map as it is saved: with the limit that follows from its training data, if it lacks one. This may be slow."""
    lacking = datasets if entry.map.limit is None and entry.map.training.data_hashes else ()
    limits = (_own_limit(entry.map, data.dataset, entry.positional_features(data)) for data in lacking)
    return next((entry.map.with_limit(limit) for limit in limits if limit is not None), entry.map)


def calibrated(entry: MapEntry, normal: DataEntry, quantile: float) -> Map:
    return calibrate(entry.map, with_features(normal.dataset, entry.positional_features(normal)), quantile)


def course(workspace: Workspace, found: Watch) -> Trajectory:
    """The trajectory by the options, without those that this data has no use for."""
    period = workspace.get(Course).period
    period = period if period in dict(periods(found.timeline)) else 0
    return workspace.derived.get(_course, found.monitoring.evaluation, found, group_column(workspace), period, keep=2)


def group_columns(workspace: Workspace) -> list[Column]:
    data = workspace.data
    names = {column.name for column in data.columns if column.role in ("label", "ignored")} if data else set()
    return [column for column in data.dataset.columns if column.name in names] if data else []


def group_column(workspace: Workspace) -> Column | None:
    return next((column for column in group_columns(workspace) if column.name == workspace.get(Course).group), None)


def cursor_time(workspace: Workspace, timeline: Timeline) -> float:
    cursor, (first, last) = workspace.get(Cursor), timeline.times[[0, -1]].tolist()
    is_set = workspace.data and cursor.data == workspace.data.name and cursor.time < last
    return max(cursor.time, first) if is_set else last


def set_cursor(workspace: Workspace, timeline: Timeline, time: float) -> None:
    """At the end, it stays with the latest row as more arrive. This is too frequent to make every view redraw."""
    data = workspace.data
    is_inside = data and time < timeline.times[-1]
    workspace.options[Cursor.__name__] = Cursor(data.name, float(time)) if data and is_inside else Cursor()


def _own_limit(som: Map, data: Dataset, features: tuple[str, ...] | None) -> float | None:
    with suppress(InputError):
        matched = som.match(with_features(data, features))
        return calibrate(som, matched).limit if som.training.saw(matched) else None
    return None


def _watch(evaluation: Evaluation, time: Column | None, limit: float | None) -> Watch:
    found = Monitoring(evaluation, math.inf if limit is None else limit)
    timeline = Timeline.by(time, len(evaluation.data))
    alarms, errors = episodes(found, timeline), found.distance[timeline.rows]
    flags = {"alarm": found.alarm, "broken": evaluation.is_topographic_error, "missing": found.coverage < 1}
    marks = {name: timeline.times[rows[timeline.rows]] for name, rows in flags.items()}
    # The window reads these, and must not wait for them.
    alarms.leading, alarms.starts, timeline.places, timeline.step  # noqa: B018
    return Watch(found, timeline, alarms, errors, float(np.fmax.reduce(errors, initial=0)), marks)


def _course(_: Evaluation, found: Watch, group: Column | None, period: float) -> Trajectory:
    """The evaluation is an argument so that the result is forgotten with it."""
    return trajectory(found.monitoring, found.timeline, group.categories if group else None, period)
