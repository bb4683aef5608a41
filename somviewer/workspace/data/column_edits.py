"""The user's changes to how a table's columns are prepared, each one step of undo."""

from collections.abc import Mapping
from dataclasses import replace

from somviewer.workspace.workspace import Workspace


def set_transforms(workspace: Workspace, transforms: Mapping[str, str]) -> None:
    """Give columns a transform for the next map, or "auto" for none of the user's own."""
    if data := workspace.data:
        merged = {name: own for name, own in {**data.transforms, **transforms}.items() if own != "auto"}
        if merged != data.transforms:
            workspace.change_data("change of transform", replace(data, transforms=merged))


def set_row_scaling(workspace: Workspace, row_scaling: str | None) -> None:
    if (data := workspace.data) and row_scaling != data.row_scaling:
        workspace.change_data("change of row scaling", replace(data, row_scaling=row_scaling))
