"""Keeping an open table up with a text file that is still being written."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.monitoring.growth import appended, continued, overlap
from somviewer.formats.files import TEXT_SUFFIXES, suffix_of
from somviewer.workspace.request import Request, matched
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.view_options import ViewOptions
from somviewer.workspace.workspace import Workspace


@dataclass(frozen=True)
class Following(ViewOptions):
    """The name of the data set whose file is followed, if any."""

    key = "following"
    data: str = ""


def followed(workspace: Workspace) -> DataEntry | None:
    name = workspace.get(Following).data
    return next((data for data in workspace.state.datasets if data.name == name and _is_text(data)), None)


def can_follow(workspace: Workspace) -> bool:
    return bool(workspace.data and _is_text(workspace.data))


def _is_text(data: DataEntry) -> bool:
    return bool(data.path and suffix_of(data.path) in TEXT_SUFFIXES)


def is_followed(workspace: Workspace) -> bool:
    return workspace.data is not None and followed(workspace) is workspace.data


def toggle_following(workspace: Workspace) -> None:
    if workspace.data and can_follow(workspace):
        workspace.set(Following, data="" if is_followed(workspace) else workspace.data.name)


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


class Feed:
    """Reads on in the file of one open table. `dataset` is that table as of the last poll."""

    def __init__(self, data: DataEntry) -> None:
        from somviewer.formats.tables.follower import Follower

        assert data.path
        self.dataset = data.dataset
        self._follower = Follower(data.path, **data.read_options)
        self._has_begun = False
        self._unsure = 0

    def poll(self, data: DataEntry, request: Request) -> Dataset | None:
        """The table with the rows that its file has gained, if any. Only those are measured on the active map."""
        if (rows := self._follower.poll()) is None:
            return None
        if not self._has_begun:
            self._has_begun = True
            # The table's last row may have been half written when it was opened, so that one is taken again.
            if shared := overlap(data.dataset, rows):
                self._unsure = 1
                if len(rows) < shared:
                    return None
                rows = rows.take(slice(shared - 1, None))
        kept, self._unsure = len(data.dataset) - self._unsure, 0
        self.dataset = appended(data.dataset, kept, rows)
        if data is request.data and (before := request.settled.evaluation):
            grown = replace(data, dataset=self.dataset)
            with suppress(InputError):
                request.remember(continued(before, kept, matched(before.map, grown)), grown)
        return self.dataset
