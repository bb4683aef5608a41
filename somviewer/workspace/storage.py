"""A workspace as a project, and back. The project's `view` holds only what is on screen."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from somviewer.core.errors import InputError
from somviewer.core.monitoring.logbook import Logbook
from somviewer.formats.project.contents import Project
from somviewer.workspace.row_choice import rows_argument
from somviewer.workspace.selection import Selection, mask_of
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.view_options import ViewOptions


def to_project(state: State, options: dict[str, Any]) -> Project:
    view = {
        "options": {key: asdict(each) if isinstance(each, ViewOptions) else each for key, each in options.items()},
        "absent": [data.name for data in state.datasets if data.absent == "missing"],
        "row": state.selection and state.selection.row,
    }
    datasets = tuple(
        d.resolve().with_settings(rows=rows_argument(d), row_scaling=d.row_scaling) for d in state.datasets
    )
    searches = {data.name: data.search for data in state.datasets if data.search}
    logbooks = {data.name: data.logbook for data in state.datasets if data.logbook}
    return Project(datasets, state.maps, state.active_data or 0, state.active_map or 0, view, searches, logbooks)


def from_project(project: Project, path: Path | None = None) -> tuple[State, dict[str, Any]]:
    """The state and the options."""
    view, maps, selection = project.view, project.maps, None
    try:
        absent = dict.fromkeys(view.get("absent", ()), "missing")
        datasets = tuple(
            DataEntry.opened(
                data,
                data.name,
                absent=absent.get(data.name, "error"),
                path=path,
                read_options={"name": data.name},
                search=project.searches.get(data.name),
                logbook=project.logbooks.get(data.name, Logbook()),
            )
            for data in project.datasets
        )
        if datasets and (row := view.get("row")) is not None:
            rows = len(datasets[project.active_data].dataset)
            selection = Selection(mask_of(int(row), rows), row=int(row)) if 0 <= row < rows else None
        active = project.active_data if datasets else None, project.active_map if maps else None
        return State(datasets, maps, *active, selection), dict(view.get("options", {}))
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The project's view state is damaged ({error}). Open an earlier copy of the file.") from error
