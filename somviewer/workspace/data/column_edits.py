"""The user's changes to how a table's columns are prepared, each one step of undo."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.conditions import renamed_condition
from somviewer.core.data.renaming import checked_names
from somviewer.core.errors import InputError
from somviewer.core.maps.column_names import with_column_names
from somviewer.core.settings import CommonSettings
from somviewer.formats.files import PROJECT_SUFFIX, suffix_of
from somviewer.workspace.data.map_choices import with_map_choices
from somviewer.workspace.edits import LAST_FEATURE
from somviewer.workspace.map.place_options import COLUMN, PlaceOptions
from somviewer.workspace.map.segment_findings import SegmentOptions
from somviewer.workspace.monitor.watch import TrailOptions
from somviewer.workspace.predict.assessment import Predicting
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import Display, Listing, TrainingForm, ViewOptions
from somviewer.workspace.workspace import Workspace

_OVERTAKEN = "The table changed in the meantime, and was left as it is. Try again."
# The view options whose values are names of columns.
_COLUMN_OPTIONS: dict[type[ViewOptions], tuple[str, ...]] = {
    Display: ("colour_by", "names", "trajectories"),
    SegmentOptions: ("boxes", "label"),
    Predicting: ("target",),
    TrailOptions: ("group",),
}


def set_transforms(workspace: Workspace, transforms: Mapping[str, str]) -> None:
    """Give columns a transform for the next map, or "auto" for none of the user's own."""
    if not (data := workspace.data):
        return
    if changes := {n: {"transform": own} for n, own in transforms.items() if own != data.transforms.get(n, "auto")}:
        workspace.change_data("change of transform", data.changed(changes))


def set_row_scaling(workspace: Workspace, row_scaling: str | None) -> None:
    if (data := workspace.data) and row_scaling != data.row_scaling:
        workspace.change_data("change of row scaling", replace(data, row_scaling=row_scaling))


def set_weights(workspace: Workspace, names: Iterable[str], weight: float) -> None:
    if not (data := workspace.data):
        return
    wanted = set(names)
    if changes := {c.name: {"weight": weight} for c in data.columns if c.name in wanted and c.weight != weight}:
        workspace.change_data("change of weight", data.changed(changes))


def revert_to_map(workspace: Workspace, old: Dataset, new: Dataset) -> None:
    """Give the table the active map's roles, weights and transforms, and the form its scaling.

    `new` is the active table, `old`, with the map's calculated columns and no-data codes.
    """
    if not ((data := workspace.data) and (som := workspace.map)):
        return
    if data.dataset is not old:
        raise InputError(_OVERTAKEN)
    remade = data if new is old else replace(data, dataset=new, read_options=_with_codes(data, new))
    if (adopted := with_map_choices(remade, som)) is not data:
        workspace.change_data("return to the map's choices", adopted)
    if "scaling" in som.settings:
        set_scaling(workspace, som.settings["scaling"])


def set_scaling(workspace: Workspace, scaling: str | None) -> None:
    """This one is a setting in the form, and so no step of undo."""
    values = {name: own for name, own in workspace.get(TrainingForm).values.items() if name != "scaling"}
    workspace.set(TrainingForm, values=values if scaling == CommonSettings.scaling else values | {"scaling": scaling})


def replace_table(workspace: Workspace, action: str, old: Dataset, new: Dataset) -> None:
    """Put a table with other calculated columns or no-data codes in the place of the one that it was made from."""
    if not (data := next((each for each in workspace.state.datasets if each.dataset is old), None)):
        raise InputError(_OVERTAKEN)
    names = {column.name for column in new.columns}
    changed = replace(
        data,
        dataset=new,
        read_options=_with_codes(data, new),
        changes={name: own for name, own in data.changes.items() if name in names},
    )
    if not changed.with_role("feature"):
        raise InputError(LAST_FEATURE)
    workspace.change_data(action, changed, old=data)


def _with_codes(data: DataEntry, new: Dataset) -> Mapping[str, Any]:
    """The options that read the table's file with the no-data codes of `new`."""
    before, declared = {column.name: column.missing_codes for column in data.columns}, data.read_options.get("missing")
    changed = [column for column in new.columns if column.missing_codes != before.get(column.name, ())]
    if not changed or (data.path and suffix_of(data.path) == PROJECT_SUFFIX):
        return data.read_options
    if not (declared is None or isinstance(declared, Mapping)):
        declared, changed = None, [column for column in new.columns if not column.formula]
    codes = {column.former_name or column.name: list(column.missing_codes) for column in changed}
    return {**data.read_options, "missing": {**(declared or {}), **codes}}


def rename_column(workspace: Workspace, old: str, typed: str) -> None:
    """Rename a column in the table, in the maps that were trained on it, and wherever else it is named."""
    if not (data := workspace.data) or not (names := checked_names(data.columns, {old: typed})):
        return
    new, rows, state = names[old], data.training_rows, workspace.state
    renamed = replace(
        data,
        dataset=data.dataset.with_names(names),
        changes={names.get(name, name): own for name, own in data.changes.items()},
        training_rows=renamed_condition(data.columns, rows, names) if isinstance(rows, str) else rows,
    )
    maps = tuple(
        with_column_names(som, data.dataset, names) if som.training.data_name == data.name else som
        for som in state.maps
    )
    workspace.change_data("renaming", renamed, maps=maps)
    for kind, options in _COLUMN_OPTIONS.items():
        workspace.set(kind, **{option: new for option in options if getattr(workspace.get(kind), option) == old})
    for kind, option in ((Listing, "sort_by"), (PlaceOptions, "show")):
        if getattr(workspace.get(kind), option) == COLUMN + old:
            workspace.set(kind, **{option: COLUMN + new})
    values = workspace.get(TrainingForm).values
    workspace.set(
        TrainingForm, values=values | {key: new for key in ("weights", "magnitude") if values.get(key) == old}
    )
