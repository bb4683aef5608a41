"""What the Monitor task shows: the limit, the active data against it, and the cursor that runs along it."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.calibration import calibrate
from somviewer.core.monitoring.episodes import Episodes, episodes
from somviewer.core.monitoring.growth import continued_verdicts
from somviewer.core.monitoring.logbook import Period, places_in
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trajectory, periods, trajectory
from somviewer.workspace.map.findings import training_data
from somviewer.workspace.monitor.series import TimeSeries, timeline_of
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import ViewOptions, choice
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class MonitorOptions(ViewOptions):
    """The task's tabs, the rows that a trend covers, and the seconds without a row that mean "No data" (0: by pace)."""

    key = "monitor"
    view: str = "trajectory"
    side: str = "alarms"
    extent: str = choice("alarm", "all", "selection")
    patience: int = 0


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
    """`leading` has each alarm's first cause. `score` and `error` are the two curves, and `marks` hold the rising
    times of the rows that are "normal", in "alarm", "left out", "broken" (topographic errors) and "missing" a value.
    """

    monitoring: Monitoring
    episodes: Episodes
    leading: np.ndarray
    score: TimeSeries
    error: TimeSeries
    marks: dict[str, np.ndarray]

    @property
    def timeline(self) -> Timeline:
        return self.monitoring.timeline

    @property
    def limit(self) -> float | None:
        return None if math.isinf(self.monitoring.limit) else self.monitoring.limit


def watch(request: Request, before: Watch | None = None) -> Watch:
    """The active data against the `limits_of` the active map.

    The rows of the table's normal periods and those that the map learnt from raise no alarm. `before` is the watch of
    the same table before it grew, whose rows are not judged again.
    """
    request = request.settled
    evaluation, data = request.require_evaluation(), request.data
    assert data
    arguments = evaluation, timeline_of(request), limits_of(request, evaluation.map), data.logbook.normal
    return request.memo(_watch, *arguments, before, keep=3, key=arguments)


def limits_of(request: Request, som: Map) -> Limits | None:
    """The map's limits or, if it has none, those that follow from its training data, if that is open."""
    if som.limits is None and (own := training_data(request, som)):
        with suppress(InputError):
            return request.memo(calibrate, som, own, key=(som.codebook,)).limits
    return som.limits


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


def _watch(
    evaluation: Evaluation, timeline: Timeline, limits: Limits | None, normal: tuple[Period, ...], before: Watch | None
) -> Watch:
    if limits is not evaluation.map.limits:
        evaluation = evaluation.on(evaluation.map.replace(limits=limits))
    exempt, left_out = timeline.by_row(places_in(timeline, normal)), np.zeros(0)
    training = evaluation.map.training
    if before and before.monitoring.exempt is not None:
        known = min(len(exempt), len(before.monitoring.exempt))
        exempt[:known] |= before.monitoring.exempt[:known]
        left_out = before.marks["left out"]
    elif limits and limits.normal and (seen := training.seen_before_growth(evaluation.data)) is not None:
        exempt |= seen
        if limits.normal.data_name == training.data_name and limits.normal.rows == seen.sum():
            left_out = np.sort(timeline.times[timeline.places[limits.normal.left_out % len(seen)]])
    found = Monitoring(evaluation, limits.distance if limits else math.inf, exempt, order=timeline)
    settled = before.leading[:-1] if before and continued_verdicts(before.monitoring, found) else np.zeros(0, object)
    alarms = episodes(found)
    leading = np.append(settled, alarms.leading_of(np.arange(len(settled), len(alarms))) if limits else [])
    flags = {"normal": exempt, "broken": evaluation.is_topographic_error, "missing": found.coverage < 1}
    marks = {name: timeline.times[timeline.ordered(rows)] for name, rows in flags.items()}
    marks |= {"alarm": timeline.times[alarms.places], "left out": left_out}
    score, error = (TimeSeries.of(timeline, each) for each in (found.verdicts.score, timeline.ordered(found.distance)))
    # The window reads these, and must not wait for them.
    alarms.starts, alarms.ends, alarms.sizes, limits and alarms.current  # noqa: B018
    return Watch(found, alarms, leading, score, error, marks)


def _course(_: Evaluation, found: Watch, group: Column | None, period: float) -> Trajectory:
    """The evaluation is an argument so that the result is forgotten with it."""
    return trajectory(found.monitoring, found.timeline, group.categories if group else None, period)
