"""What the Monitor task shows: the limit, the active data against it, and the cursor that runs along it."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.calibration import calibrate
from somviewer.core.monitoring.episodes import Episodes, episodes
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trajectory, periods, trajectory
from somviewer.workspace.map.findings import training_data
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import ViewOptions
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class TrailOptions(ViewOptions):
    """The trajectory's options. `period` 0 is no averaging, and `speed` is in observations a second."""

    key = "trajectory"
    tail: int = 15
    period: float = 0.0
    group: str = ""
    speed: int = 10


@dataclass(frozen=True)
class Cursor(ViewOptions):
    """A time in the data set of this name. In any other, the cursor is on the latest row."""

    key = "cursor"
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


def watch(request: Request, *, finds_limit: bool = True) -> Watch:
    """The active data against the active map's limit. With `finds_limit`, a map that has none gets `limit_of`."""
    request = request.settled
    evaluation, data = request.require_evaluation(), request.data
    assert data
    time = next((data.dataset.column(column.name) for column in data.with_role("time")), None)
    limit = limit_of(request, evaluation.map) if finds_limit else evaluation.map.limit
    return request.memo(_watch, evaluation, time, limit, keep=2)


def limit_of(request: Request, som: Map) -> float | None:
    """The map's alarm limit or, if it has none, the one that follows from its training data, if that is open."""
    if som.limit is None and (own := training_data(request, som)):
        with suppress(InputError):
            return request.memo(calibrate, som, own, key=(som.codebook,)).limit
    return som.limit


def course(request: Request, found: Watch) -> Trajectory:
    """The trajectory by the options, without those that this data has no use for."""
    period = request.get(TrailOptions).period
    period = period if period in dict(periods(found.timeline)) else 0
    return request.memo(_course, found.monitoring.evaluation, found, group_column(request), period, keep=2)


def group_columns(data: DataEntry | None) -> list[Column]:
    names = {column.name for column in data.columns if column.role in ("label", "ignored")} if data else set()
    return [column for column in data.dataset.columns if column.name in names] if data else []


def group_column(request: Request) -> Column | None:
    wanted = request.get(TrailOptions).group
    return next((column for column in group_columns(request.data) if column.name == wanted), None)


def cursor_time(source: Workspace | Request, timeline: Timeline) -> float:
    cursor, (first, last) = source.get(Cursor), timeline.times[[0, -1]].tolist()
    is_set = source.data and cursor.data == source.data.name and cursor.time < last
    return max(cursor.time, first) if is_set else last


def set_cursor(workspace: Workspace, timeline: Timeline, time: float) -> None:
    """At the end, it stays with the latest row as more arrive. This is too frequent to make every view redraw."""
    data = workspace.data
    is_inside = data and time < timeline.times[-1]
    workspace.options[Cursor.key] = Cursor(data.name, float(time)) if data and is_inside else Cursor()


def _watch(evaluation: Evaluation, time: Column | None, limit: float | None) -> Watch:
    found = Monitoring(evaluation, math.inf if limit is None else limit)
    timeline = Timeline.by(time, len(evaluation.data))
    alarms, errors = episodes(found), found.distance[timeline.rows]
    flags = {"alarm": found.alarm, "broken": evaluation.is_topographic_error, "missing": found.coverage < 1}
    marks = {name: timeline.times[rows[timeline.rows]] for name, rows in flags.items()}
    highest = float(np.fmax.reduce(errors, initial=0))
    return Watch(found, timeline, alarms, errors, highest, marks)


def _course(_: Evaluation, found: Watch, group: Column | None, period: float) -> Trajectory:
    """The evaluation is an argument so that the result is forgotten with it."""
    return trajectory(found.monitoring, found.timeline, group.categories if group else None, period)
