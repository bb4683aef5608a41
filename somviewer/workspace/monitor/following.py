"""Keeping an open table up with a text file that is still being written."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.episodes import episodes
from somviewer.core.monitoring.growth import appended, continued, overlap
from somviewer.core.monitoring.timeline import Timeline
from somviewer.formats.files import PROJECT_SUFFIX, TEXT_SUFFIXES, suffix_of
from somviewer.workspace.monitor.series import time_column
from somviewer.workspace.monitor.watch import watch
from somviewer.workspace.request import Request, matched, measure
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.view_options import ViewOptions
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Following(ViewOptions):
    """The name of the data set whose file is followed, if any.

    `files` has the "path" and read "options" of each that has been followed, so that a saved project can resume.
    """

    key = "following"
    data: str = ""
    files: dict[str, Any] = field(default_factory=dict)


def followed(workspace: Workspace) -> DataEntry | None:
    name = workspace.get(Following).data
    return next((data for data in workspace.state.datasets if data.name == name and _is_text(data.path)), None)


def file_to_follow(workspace: Workspace) -> Path | None:
    """The active data's text file or, for a table that came from a project, the one that was followed before."""
    if not (data := workspace.data) or not (path := data.path):
        return None
    if suffix_of(path) == PROJECT_SUFFIX and isinstance(saved := workspace.get(Following).files.get(data.name), dict):
        path = Path(str(saved.get("path")))
    return path if _is_text(path) else None


def _is_text(path: Path | None) -> bool:
    return bool(path and suffix_of(path) in TEXT_SUFFIXES)


def is_followed(workspace: Workspace) -> bool:
    return workspace.data is not None and followed(workspace) is workspace.data


def toggle_following(workspace: Workspace) -> None:
    if is_followed(workspace):
        workspace.set(Following, data="")
    elif (data := workspace.data) and data.path and (path := file_to_follow(workspace)):
        files, options = workspace.get(Following).files, data.read_options
        if path != data.path:
            beside, options = data.path.with_name(path.name), _checked(files[data.name].get("options"))
            # The file may have moved along with the project.
            with suppress(OSError):
                path = beside if beside.is_file() and not path.is_file() else path
            swap = cache(lambda e: replace(e, path=path, read_options=options) if e.dataset is data.dataset else e)
            workspace.amend(lambda state: replace(state, datasets=tuple(map(swap, state.datasets))))
        file = {"path": str(path.absolute()), "options": dict(options)}
        workspace.set(Following, data=data.name, files=files | {data.name: file})


def _checked(options: Any) -> dict[str, Any]:
    from somviewer.formats.tables.read_options import Options

    try:
        Options(**options).checked()
    except TypeError as error:
        raise InputError("The project's record of the followed file is damaged. Open that file itself.") from error
    return options


def grow_data(workspace: Workspace, old: Dataset, new: Dataset) -> None:
    """Put a longer table in the place of one that is open. Selected rows stay selected, and saved work stays saved."""
    swap = cache(lambda each: replace(each, dataset=new) if each.dataset is old else each)

    @cache
    def stretched(selection: Selection) -> Selection:
        rows, scope = (_resized(mask, len(new)) for mask in (selection.rows, selection.scope))
        return Selection() if (selection.row or 0) >= len(new) else replace(selection, rows=rows, scope=scope)

    def change(state: State) -> State:
        selection = state.selection
        if selection and state.data and state.data.dataset is old:
            selection = stretched(selection)
        return replace(state, datasets=tuple(map(swap, state.datasets)), selection=selection)

    workspace.amend(change)


def _resized(mask: np.ndarray | None, size: int) -> np.ndarray | None:
    return None if mask is None else np.pad(mask[:size], (0, max(size - len(mask), 0)))


@dataclass(frozen=True, eq=False)
class Latest:
    """The rows that a file has gained and its table has not yet, judged by themselves. `total` counts both.

    `since` is the time at which the alarm of the last row began, or None if that row is normal. `causes` are
    the first cause that it began with and the present one, which is empty while it waits to clear.
    """

    total: int
    times: np.ndarray
    score: np.ndarray
    since: float | None
    causes: tuple[str, str]


class Feed:
    """Reads on in the file of one open table. `dataset` is that table, as far as this feed has made it grow.

    Reading and judging new rows takes a time that does not depend on the table's length. Adding them to it does.
    """

    def __init__(self, data: DataEntry) -> None:
        from somviewer.formats.tables.follower import Follower

        assert data.path
        kinds = {column.name: column.kind for column in data.dataset.columns if column.reason != "empty"}
        self.dataset, self.follower = data.dataset, Follower(data.path, kinds=kinds, **data.read_options)
        # 1 while the table's last row is to be replaced, because it was half written when the file was opened.
        self.replaced = 0
        self._has_begun = False

    def read(self) -> Dataset | None:
        """The rows that the file has gained, if any."""
        if (rows := self.follower.poll()) is None or self._has_begun:
            return rows
        self._has_begun = True
        if not (shared := overlap(self.dataset, rows)):
            return rows
        if len(rows) < shared:
            self.replaced = 1
            return None
        both = appended(self.dataset.take(slice(-1, None)), 1, rows.take([shared - 1]))
        self.replaced = int(any(column.text(0) != column.text(1) for column in both.columns))
        return rows.take(slice(shared - self.replaced, None)) if len(rows) > shared - self.replaced else None


def joined(batches: Sequence[Dataset]) -> Dataset:
    return reduce(lambda rows, more: appended(rows, len(rows), more), batches)


def latest(request: Request, data: DataEntry, batches: Sequence[Dataset]) -> Latest | None:
    """The verdicts of the rows that follow those of `data`, if that is being watched against a limit."""
    som = request.state.map
    if not (batches and data is request.data and som and som.limit is not None and request.settled.evaluation):
        return None
    before, rows = watch(request), appended(data.dataset.take(slice(-1, None)), 1, joined(batches))
    new = replace(data, dataset=rows.take(slice(1, None)))
    timeline = Timeline.by(time_column(new), len(new.dataset))
    if timeline.kind == "row":
        timeline = replace(timeline, times=timeline.times + len(data.dataset))
    found = episodes(Monitoring(measure(som, new), som.limit, before=before.monitoring.verdicts, order=timeline))
    since, cause = (float(found.starts[-1]), found.leading[-1]) if found.is_active else (None, "")
    if found.is_active and len(found) == 1 and found.places[0] == 0 and before.episodes.is_active:
        since, cause = float(before.episodes.starts[-1]), before.leading[-1]
    total = len(data.dataset) + len(new.dataset)
    return Latest(total, timeline.times, found.monitoring.verdicts.score, since, (cause, found.current))


def grown(request: Request, data: DataEntry, batches: Sequence[Dataset], replaced: int) -> Dataset:
    """The table with more rows, less its last `replaced` ones. Only the new ones are measured and judged."""
    kept, request = len(data.dataset) - replaced, request.settled
    new = replace(data, dataset=appended(data.dataset, kept, joined(batches)))
    if data is request.data and (before := request.evaluation):
        with suppress(InputError):
            request.remember(continued(before, kept, matched(before.map, new)), new)
            if before.map.limits:
                tables = tuple(new if each is data else each for each in request.state.datasets)
                after = replace(request, state=replace(request.state, datasets=tables))
                watch(after, before=None if replaced else watch(request))
    return new.dataset
