"""The options of the views of pictures and of time, and the values that those views show."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.errors import InputError
from somviewer.core.fields.compositing import Composites, composites
from somviewer.core.fields.occurrence import Frequencies, frequencies
from somviewer.core.fields.row_shapes import FieldFeatures
from somviewer.core.fields.succession import Transitions, transitions
from somviewer.core.fields.time_tables import frequency_table
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.workspace.map import findings
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.view_options import Display, TrainingForm, ViewOptions, choice
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class FieldDisplay(ViewOptions):
    """`field` is the name of the one to draw, or '' for all. `minus_mean` shows a map's pictures as anomalies.

    Composites are of the open data named `other`.
    """

    key = "fields"
    field: str = ""
    minus_mean: bool = False
    period: str = choice("month", "season", "year", "trend")
    arrows: str = choice("common", "likeliest", "all")
    other: str = ""
    composite_anomalies: str = choice("none", "mean", "month")


def has_time(workspace: Workspace) -> bool:
    return bool(workspace.data and workspace.data.time)


def has_pictures(workspace: Workspace) -> bool:
    som = workspace.live.map if workspace.live else workspace.map
    return bool(som and som.recipe.fields)


def set_anomalies(workspace: Workspace, anomalies: str | None) -> None:
    """For the next map."""
    values = {name: value for name, value in workspace.get(TrainingForm).values.items() if name != "anomalies"}
    workspace.set(TrainingForm, values=values | ({"anomalies": anomalies} if anomalies else {}))


def shown_fields(request: Request, som: Map) -> list[FieldFeatures]:
    if not (parts := som.recipe.pictures):
        raise InputError(
            "This map's rows have no shape. Train one on a NetCDF file, on images or on a picture's columns."
        )
    return [parts[name]] if (name := request.get(FieldDisplay).field) in parts else list(parts.values())


def mean_of(som: Map) -> np.ndarray:
    """The mean of the training rows, in the units of the prototypes."""
    if (
        som.scaling.linear
        and set(som.scaling.methods) <= {"field", "zscore", "category", "rare"}
        and all(som.scaling.steps)
    ):
        return som.scaling.linear[0]
    return np.average(som.prototypes, 0, som.training.hits)


def hit_shares(request: Request, som: Map) -> tuple[np.ndarray | None, str]:
    """Each unit's share of the open rows or else of the training rows, and which rows those are."""
    if (ev := request.evaluation) and ev.mapped_rows:
        return ev.hits / ev.mapped_rows, f"{ev.mapped_rows:,} rows"
    if (hits := som.training.hits) is None or not hits.any():
        return None, ""
    return hits / hits.sum(), "training rows"


def time_of(request: Request) -> Column:
    if not (column := findings.time_column(request)):
        raise InputError("This data has no time. In Data, give a column of dates or years the role 'time'.")
    return column


def period_frequencies(request: Request, by: str) -> Frequencies:
    return request.memo(_frequencies, request.require_evaluation(), by, time_of(request))


def unit_transitions(request: Request) -> Transitions:
    """Within the groups whose trajectories are followed, if the user has chosen any."""
    groups = findings.naming_column(request, request.get(Display).trajectories)
    return request.memo(_transitions, request.require_evaluation(), groups and groups.name, time_of(request))


def other_data(state: State, name: str) -> DataEntry | None:
    """The open data of that name, or else the last opened besides the active one."""
    others = [entry for entry in state.datasets if entry is not state.data]
    return next((entry for entry in others if entry.name == name), others[-1] if others else None)


def unit_composites(request: Request) -> Composites:
    options = request.get(FieldDisplay)
    if not (other := other_data(request.state, options.other)):
        raise InputError("A composite is the mean of other data over each unit's dates. Choose the data under 'Of'.")
    anomalies = None if options.composite_anomalies == "none" else options.composite_anomalies
    return request.memo(_composites, request.require_evaluation(), other, anomalies, findings.time_column(request))


def chosen_composites(request: Request) -> Composites | None:
    """Those that the user has asked for, if they can be made."""
    with suppress(InputError):
        if any(entry.name == request.get(FieldDisplay).other for entry in request.state.datasets):
            return unit_composites(request)
    return None


def time_table(request: Request) -> list[Column]:
    return frequency_table(request.require_evaluation(), unit_transitions(request).by or None, time=time_of(request))


def _frequencies(ev: Evaluation, by: str, time: Column) -> Frequencies:
    return frequencies(ev, by, time=time)


def _transitions(ev: Evaluation, by: str | None, time: Column) -> Transitions:
    return transitions(ev, by, time=time)


def _composites(ev: Evaluation, other: DataEntry, anomalies: str | None, time: Column | None) -> Composites:
    return composites(ev, other.resolve(), anomalies, time=time)
