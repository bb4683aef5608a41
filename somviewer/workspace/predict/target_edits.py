"""Choosing what a map predicts: the columns on offer, and each change as one step of undo."""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.prediction.outcomes import Outcome, checked_outcome
from somviewer.core.prediction.supervision import takes_part, with_outcomes
from somviewer.core.prediction.target import Target, Validation
from somviewer.core.progress import report
from somviewer.core.wording import counted, listed
from somviewer.workspace.map.findings import training_entry
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry
from somviewer.workspace.workspace import Workspace

# Of a wider table's features, only the last ones are offered: that is where an outcome usually stands.
_MOST_FEATURES = 300
_CHOICE = "choice of target"


@dataclass(frozen=True)
class OfferedColumn:
    """`holds` says what is in a column that can be predicted."""

    name: str
    holds: str


@dataclass(frozen=True, eq=False)
class Lesson:
    """The table to learn a column from, and what the map on show has learned, or None if it takes a new map."""

    source: DataEntry
    target: Target | None


def teaching_table(request: Request) -> DataEntry | None:
    """The table that the map was trained on if that is open, so that the others stay new to it; else the active one."""
    som = request.state.map
    return (training_entry(request, som) if som and request.evaluation else None) or request.data


def offered_columns(entry: DataEntry) -> list[OfferedColumn]:
    """Targets come first, then labels, then features: those of text, and the others from the last. IDs end it."""
    others = sorted((each for each in entry.columns if each.role != "feature"), key=lambda each: each.role != "target")
    features = sorted(entry.with_role("feature"), key=lambda each: each.kind == "text")[::-1]
    columns, offered = [*others, *features[:_MOST_FEATURES]], []
    columns.sort(key=lambda each: each.role != "target" and each.reason in ("an ID", "a running number"))
    for done, column in enumerate(columns):
        report(done / len(columns))
        try:
            offered.append(OfferedColumn(column.name, _contents(checked_outcome(column))))
        except InputError:
            continue
    return offered


def lesson(request: Request, name: str, kind: str = "") -> Lesson:
    """Teach the map on show a column, as `kind` or as its own kind. A feature takes a new map."""
    som, source = request.state.map, teaching_table(request)
    if not (source and (column := next((each for each in source.columns if each.name == name), None))):
        raise InputError(f"Open the table from which the map should learn '{name}'.")
    outcome = checked_outcome(column, kind or None)
    if not (som and request.evaluation) or takes_part(som, name):
        if not any(each.name != name for each in source.with_role("feature")):
            raise InputError(f"'{name}' is the only feature, so there is nothing to predict it from.")
        return Lesson(source, None)
    return Lesson(source, with_outcomes(som, request.evaluate(som, source).data, [outcome]).targets[name])


def mark_target(workspace: Workspace, found: Lesson, name: str, kind: str = "") -> None:
    """Give the column its role, and the active map what it has learned."""
    role = {name: {"role": "target"} | ({"predict_as": kind} if kind else {})}
    state = workspace.state
    datasets = tuple(each.changed(role) if each.dataset is found.source.dataset else each for each in state.datasets)
    maps = tuple(
        som.replace(targets={**som.targets, name: found.target}) if found.target and som is state.map else som
        for som in state.maps
    )
    workspace.commit(_CHOICE, datasets=datasets, maps=maps)


def join_with_training(workspace: Workspace) -> None:
    """Make the choice of a target and the training that it took one step of undo, unless other work came between."""
    steps = workspace.undo_stack
    later = sum(1 for _ in takewhile(lambda step: step[0] in ("training", "switch of data"), reversed(steps)))
    if later < len(steps) and steps[-later - 1][0] == _CHOICE:
        for _ in range(later):
            steps.pop()
        workspace.touch(by_user=False)


def drop_target(workspace: Workspace, name: str) -> None:
    """The active map forgets a target, and its column becomes a label."""
    state = workspace.state

    def unmarked(entry: DataEntry) -> DataEntry:
        is_marked = any(column.name == name for column in entry.with_role("target"))
        return entry.changed({name: {"role": "label"}}) if is_marked else entry

    maps = tuple(
        som.replace(targets={key: each for key, each in som.targets.items() if key != name})
        if som is state.map
        else som
        for som in state.maps
    )
    workspace.commit("removal of the target", datasets=tuple(map(unmarked, state.datasets)), maps=maps)


def keep_validation(workspace: Workspace, som: Map, target: Target, found: Validation) -> None:
    """The scores stay with the map, so that they are there for new rows when the training table is not."""
    validated = replace(target, validation=found)

    def change(each: Map) -> Map:
        has_it = each.targets.get(target.name) is target
        return each.replace(targets={**each.targets, target.name: validated}) if has_it else each

    workspace.amend_map(som, change, needs_saving=True)


def other_kind(target: Target) -> str:
    """The kind that a column of numbers could be predicted as instead, or ''."""
    return "numbers" if target.is_coded else "classes" * target.could_be_codes


def _contents(outcome: Outcome) -> str:
    if outcome.kind == "classes":
        groups = outcome.groups
        present = groups.names[np.unique(groups.codes[groups.codes >= 0])]
        return f"{counted(len(present), 'class', 'classes')}: {listed(present, 3)}"
    cells = outcome.column.array()
    return f"numbers from {np.nanmin(cells):,.7g} to {np.nanmax(cells):,.7g}"
