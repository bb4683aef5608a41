"""Training on the periods that the user has marked as normal, and widening them by an alarm that was none."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import calculations, sources_of
from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.calibration import LEAST_ROWS, calibrate, recalibrated
from somviewer.core.monitoring.episodes import Episode
from somviewer.core.monitoring.growth import appended
from somviewer.core.monitoring.logbook import Logbook, periods_of, places_in
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.progress import stage
from somviewer.core.wording import counted
from somviewer.workspace import edits
from somviewer.workspace.map.findings import training_data
from somviewer.workspace.map.live_training import train_live
from somviewer.workspace.monitor.series import timeline_of
from somviewer.workspace.monitor.watch import watch
from somviewer.workspace.request import Request, matched
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import TrainingForm
from somviewer.workspace.workspace import Workspace

_WIDENED = " and accepted alarms"


@dataclass(frozen=True, eq=False)
class Retrained:
    """A calibrated map, and the `accepted` period of the table `data_name`, if it was trained to accept one.

    `gathered` is the table of normal rows that was put together for it, if those came from two tables.
    """

    map: Map
    data_name: str
    accepted: Logbook | None = None
    gathered: DataEntry | None = None

    def apply(self, workspace: Workspace) -> None:
        """One step of undo."""
        active = workspace.state.active_data
        edits.add_trained(workspace, self.map)
        tables = [self._marked(each) if each.name == self.data_name else each for each in workspace.state.datasets]
        if gathered := self.gathered:
            place = next((index for index, each in enumerate(tables) if each.name == gathered.name), len(tables))
            tables[place : place + 1] = [gathered]
        shown = next((index for index, each in enumerate(tables) if each.name == self.data_name), active)
        workspace.commit("training", merge=True, datasets=tuple(tables), active_data=shown)

    def _marked(self, data: DataEntry) -> DataEntry:
        """Remarks that were made during training stay."""
        if self.accepted:
            data = replace(data, logbook=replace(self.accepted, remarks=data.logbook.remarks))
        return data if self.gathered else replace(data, training_rows=self.map.training.rows)


def change_logbook(workspace: Workspace, action: str, logbook: Logbook, *, merge: bool = False) -> None:
    """Give the active data another logbook, as one step of undo."""
    if (data := workspace.data) and logbook != data.logbook:
        tables = tuple(replace(each, logbook=logbook) if each is data else each for each in workspace.state.datasets)
        workspace.commit(action, merge=merge, datasets=tables)


def mark_period(workspace: Workspace, timeline: Timeline, places: np.ndarray | slice, is_normal: bool = True) -> None:
    """Mark places of the active data as normal, or no longer so. Every kind of training then takes the normal rows."""
    if (data := workspace.data) and (logbook := data.logbook.marking(timeline, places, is_normal)) != data.logbook:
        rows = timeline.by_row(places_in(timeline, logbook.normal)) if logbook.normal else None
        action = "marking a period" if is_normal else "unmarking a period"
        workspace.change_data(action, replace(data, logbook=logbook, training_rows=rows))


def normal_rows(request: Request, data: DataEntry) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows in a table's normal periods, and in those of them that were accepted after an alarm."""
    timeline, logbook = timeline_of(request, data), data.logbook
    return timeline.by_row(places_in(timeline, logbook.normal)), timeline.by_row(places_in(timeline, logbook.accepted))


def trained_on_periods(request: Request, data: DataEntry) -> Map:
    """A new map as Train would make it, from a table's normal periods, with the alarm rule of the active map."""
    rows, accepted = normal_rows(request, data)
    if rows.sum() < LEAST_ROWS:
        raise InputError(
            f"The normal periods hold {counted(int(rows.sum()), 'row')}, and at least {LEAST_ROWS} are needed. "
            "Drag over the sensors to mark more."
        )
    form, old = request.get(TrainingForm), request.state.map.limits if request.state.map else None
    with stage(0, 0.7):
        som = train_live(replace(data, training_rows=rows), form, lambda *_: None)
    with stage(0.7, 1):
        return recalibrated(som, data.resolve(), old, rows=rows, keep=accepted)


def calibrated(request: Request, data: DataEntry, keep_all: bool = False, **rule: Any) -> Map:
    """The active map with limits from a table's normal periods or, if it has none, as `calibrate` chooses its rows.

    `rule` has more of its arguments. Without any, the map keeps its own rule.
    """
    som, (rows, accepted) = request.settled.require_map(), normal_rows(request, data)
    learn = partial(calibrate, **rule) if rule else partial(recalibrated, old=som.limits)
    return learn(
        som, som.match(data.resolve(), data.absent), rows=rows if rows.any() else None, keep=keep_all or accepted
    )


def accepting(request: Request, alarm: Episode) -> Retrained:
    """Train again on the rows that were normal so far and on those of an alarm."""
    found, data, som = watch(request), request.data, request.settled.require_map()
    assert data and found.monitoring.exempt is not None
    timeline = found.timeline
    period = slice(int(timeline.places[alarm.onset[0]]), int(timeline.places[alarm.rows[-1]]) + 1)
    source = _source(request, som)
    if source is data:
        so_far = periods_of(timeline, timeline.ordered(found.monitoring.exempt))
        if not so_far:
            raise InputError("Mark the periods that are normal first, by dragging over the sensors.")
        logbook = replace(data.logbook, normal=so_far).accepting(timeline, period)
        return Retrained(trained_on_periods(request, replace(data, logbook=logbook)), data.name, logbook)
    gathered = _gathered(request, source, matched(som, data).take(timeline.rows[period]))
    logbook = data.logbook.accepting(timeline, period)
    return Retrained(trained_on_periods(request, gathered), data.name, logbook, gathered)


def _source(request: Request, som: Map) -> DataEntry:
    """The open table that the map was trained on. One that has grown since is known by its name."""
    for data in request.state.datasets:
        if data.name == som.training.data_name:
            return data
    if own := training_data(request, som):
        return next(data for data in request.state.datasets if _matched_or_none(request, som, data) is own)
    name = f"'{som.training.data_name}'" if som.training.data_name else "the data"
    raise InputError(f"Training again needs {name}, on which this map was trained. Open it too, then try again.")


def _matched_or_none(request: Request, som: Map, data: DataEntry) -> Dataset | None:
    try:
        return request.evaluate(som, data).data
    except InputError:
        return None


def _gathered(request: Request, source: DataEntry, more: Dataset) -> DataEntry:
    """A table of the features in the normal rows of `source`, in time order, and then in `more`. It has no time."""
    timeline, (rows, accepted) = timeline_of(request, source), normal_rows(request, source)
    if not rows.any():
        som = request.settled.require_map()
        seen = som.training.seen_before_growth(request.evaluate(som, source).data)
        rows = np.ones(len(rows), bool) if seen is None else seen
    order = timeline.rows[timeline.ordered(rows)]
    needed = sources_of(calculations(source.columns))
    columns = [each.take(order) for each in source.columns if each.role == "feature" or each.name in needed]
    name = source.name.removesuffix(_WIDENED) + _WIDENED
    table = appended(Dataset.from_columns(columns, name=name), len(order), more)
    whole, is_accepted = Timeline.by(None, len(table)), np.append(accepted[order], np.ones(len(more), bool))
    logbook = Logbook(((1.0, float(len(table))),), periods_of(whole, is_accepted))
    return DataEntry(table, name, row_scaling=source.row_scaling, logbook=logbook)
