"""The alarm and the sensor that the user is looking into, with that sensor's trend."""

from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.analysis.thinning import extremes
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.monitoring.episodes import Episode, affordable_rows
from somviewer.core.monitoring.sensor_checks import category_features
from somviewer.core.monitoring.timeline import Timeline
from somviewer.workspace.monitor.series import TimeSeries
from somviewer.workspace.monitor.watch import MonitorOptions, Watch, watch
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import ViewOptions

# A trend shows at least this many rows on either side of an alarm.
_CONTEXT_ROWS = 60


@dataclass(frozen=True)
class Focus(ViewOptions):
    """The alarm at or before `time` in the data set of this name; in any other, the newest. No `sensor` is its first
    cause.
    """

    key = "focus"
    data: str = ""
    time: float = 0.0
    sensor: str = ""


@dataclass(frozen=True, eq=False)
class Trend:
    """A sensor at the rows that stand for a period. `band` is 3 x rows: low end, expected value and high end."""

    watch: Watch
    name: str
    actual: TimeSeries
    band: np.ndarray


def focused_index(request: Request, found: Watch) -> int | None:
    if found.limit is None or not found.episodes:
        return None
    focus = request.get(Focus)
    if not (request.data and request.data.name == focus.data):
        return len(found.episodes) - 1
    return max(int(found.episodes.starts.searchsorted(focus.time, "right")) - 1, 0)


def focused_alarm(request: Request, found: Watch) -> Episode | None:
    index = focused_index(request, found)
    return None if index is None else request.memo(_alarm, found.monitoring.evaluation, found, index)


def focused_sensor(request: Request, found: Watch) -> int:
    """The index of a feature of the map. A text column stands for the first of its categories."""
    som, alarm = found.monitoring.evaluation.map, focused_alarm(request, found)
    features = {name: members[0] for name, members in category_features(som).items()}
    features |= {name: index for index, name in enumerate(som.names)}
    names = [request.get(Focus).sensor, *(cause.name for cause in (alarm.causes if alarm else ()))]
    return next((features[name] for name in names if name in features), 0)


def trend(request: Request) -> Trend:
    found, extent, selection = watch(request), request.get(MonitorOptions).extent, request.state.selection
    timeline, alarm = found.timeline, focused_alarm(request, found)
    start, stop = 0, len(timeline.rows)
    if extent == "selection":
        if not selection or selection.rows is None or selection.count < 2:
            raise InputError("Drag over the timeline to select a period.")
        start, stop = np.flatnonzero(timeline.ordered(selection.rows))[[0, -1]].tolist()
    elif extent == "alarm" and alarm:
        first, last = timeline.places[alarm.rows[[0, -1]]].tolist()
        margin = max(_CONTEXT_ROWS, (last - first) // 2)
        start, stop = max(first - margin, 0), last + margin
    feature, stop = focused_sensor(request, found), min(stop + 1, len(timeline.rows))
    return request.memo(_trend, found.monitoring.evaluation, found, feature, start, stop, keep=2)


def _alarm(_: Evaluation, found: Watch, index: int) -> Episode:
    """The evaluation is an argument so that the result is forgotten with it."""
    alarm = found.episodes[index]
    alarm.causes, alarm.overall_causes, alarm.sensor_faults  # noqa: B018
    return alarm


def _trend(evaluation: Evaluation, found: Watch, feature: int, start: int, stop: int) -> Trend:
    timeline, most, data = found.timeline, affordable_rows(found.monitoring), evaluation.data
    places = np.arange(start, stop)
    if len(places) > most:
        column = next((each for each in data.columns if each.name == data.names[feature]), None)
        values = column.array() if column else np.asarray(data.values)[:, feature]
        spikes = extremes(timeline.ordered(values), start, stop, most // 4)
        places = np.union1d(spikes, np.linspace(start, stop - 1, most // 2).astype(int))
    evidence = found.monitoring.evidence(timeline.rows[places])
    shown: Timeline = replace(timeline, rows=np.arange(len(places)), times=timeline.times[places])
    actual = TimeSeries.of(shown, np.array(evidence.actual[:, feature], float))
    return Trend(found, evaluation.map.names[feature], actual, evidence.band(feature))
