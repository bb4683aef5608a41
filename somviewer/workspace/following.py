"""Keeping an open table up with a text file that is still being written."""

from contextlib import suppress
from dataclasses import dataclass

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.monitoring.growth import appended, continued, overlap
from somviewer.formats.files import suffix_of
from somviewer.workspace.measuring import prepared, with_features
from somviewer.workspace.monitoring_updates import grow_data
from somviewer.workspace.state import DataEntry, MapEntry
from somviewer.workspace.workspace import Workspace

TEXT_SUFFIXES = ".csv", ".tsv", ".txt", ".tab", ".prn"


@dataclass(frozen=True)
class Following:
    """The name of the data set whose file is followed, if any."""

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


@dataclass(frozen=True, eq=False)
class Growth:
    """A table before and after it grew, with the new one's evaluation on the map that was active."""

    old: DataEntry
    new: Dataset
    entry: MapEntry | None
    evaluation: Evaluation | None

    def apply(self, workspace: Workspace) -> None:
        is_measured = workspace.entry is self.entry and workspace.data is self.old
        grow_data(workspace, self.old.dataset, self.new)
        if is_measured and self.entry and self.evaluation and workspace.data:
            workspace.remember(self.entry, workspace.data, self.evaluation)


class Feed:
    """Reads on in the file of one open table. `dataset` is that table as of the last poll."""

    def __init__(self, data: DataEntry) -> None:
        from somviewer.formats.tables.follower import Follower

        assert data.path
        self.dataset = data.dataset
        self._follower = Follower(data.path, **data.read_options)
        self._has_begun = False
        self._unsure = 0

    def poll(self, data: DataEntry, entry: MapEntry | None, before: Evaluation | None) -> Growth | None:
        """`before` is `data` on the map of `entry`. This touches no workspace, so any thread may call it."""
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
        self.dataset, evaluation = appended(data.dataset, kept, rows), None
        if entry and before:
            with suppress(InputError):
                matched = entry.map.match(with_features(self.dataset, entry.positional_features(data)), data.absent)
                evaluation = prepared(continued(before, kept, matched))
        return Growth(data, self.dataset, entry, evaluation)
