"""The rows as a way across the map, up to the cursor."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, QSizeF
from PySide6.QtWidgets import QSpinBox, QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.map import Map
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trail, Trajectory, periods
from somviewer.gui.monitoring.cursor import Player, watched
from somviewer.gui.monitoring.trails import trail_key, trail_layer
from somviewer.gui.session import Session
from somviewer.gui.views.controls import LayersButton
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.maps import hits_picture, u_matrix_picture
from somviewer.gui.views.overlays import overlays
from somviewer.gui.views.picture import KeyEntry, Layer, MapPicture
from somviewer.gui.views.sheet import Sheet
from somviewer.gui.views.view import Drawing, OptionBox
from somviewer.gui.widgets import Choices, described, frame, having, label, row
from somviewer.workspace.monitoring import Course, Cursor, course, cursor_time, group_column, group_columns
from somviewer.workspace.selection import Selection
from somviewer.workspace.workspace import Workspace

_LONGEST_TAIL = 1000
_MOST_TRAILS = 8


class TrajectoryView(MapView):
    name, title = "trajectory", "Trajectory"
    about = "The rows in order of time, as a way across the map. Space plays it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.player = Player(session)
        self.canvas.parentWidget().layout().addWidget(self.player)  # type: ignore[union-attr]
        self._shown: tuple[Timeline, Trajectory] | None = None
        self._first: int | None = None
        self._cursor: Cursor | None = None

    def controls(self) -> list[QWidget]:
        self.tail = having(QSpinBox(minimum=1, maximum=_LONGEST_TAIL), keyboardTracking=False)
        described(self.tail, "Tail", "How many observations to draw, up to the cursor.")
        self.tail.valueChanged.connect(lambda tail: self.workspace.set(Course, tail=tail))
        averaging = "Map the mean of each period in place of its rows."
        self.period = OptionBox(self.session, Course, "period", "Average", _periods, averaging, letters=7)
        grouping = "One trajectory for each value of a label, such as a batch or a country."
        self.group = OptionBox(self.session, Course, "group", "One per", _groups, grouping, letters=7)
        return [frame(row(label("Tail", "muted"), self.tail, spacing=4)), self.period, self.group]

    def shared_controls(self) -> list[QWidget]:
        return [LayersButton(self.session)]

    def all_pictures(self, som: Map) -> Sequence[MapPicture]:
        workspace = self.workspace
        if workspace.live:
            raise InputError("The trajectory will show when training has ended.")
        found = watched(workspace)
        evaluation, way, column = found.monitoring.evaluation, course(workspace, found), group_column(workspace)
        picture = u_matrix_picture(self, som, None) if len(som.edges) else hits_picture(self, som, evaluation)
        # A single row's path would be taken for a part of the trajectory, so only selected units are outlined.
        selection, plain = workspace.state.selection or Selection(), copy.copy(workspace)
        plain.state = replace(workspace.state, selection=Selection(units=selection.units))
        over = overlays(plain, som, evaluation)
        self._shown, self._first = (found.timeline, way), None
        if column and selection.row is not None:
            self._first = int(column.categories.codes[selection.row]) % len(way.names)
        key = [*trail_key(bool(column)), *picture.key, *over.key]
        if len(way.names) > _MOST_TRAILS + 1:
            key.append(
                KeyEntry("text", f"{_MOST_TRAILS} of {len(way.names) - 1:,} groups; select a row to see its group")
            )
        title = f"Trajectory on the {'U-matrix' if len(som.edges) else 'hits'}"
        return [replace(picture, title=title, layers=tuple(over.layers), key=tuple(key))]

    def refresh(self) -> None:
        with QSignalBlocker(self.tail):
            self.tail.setValue(min(max(self.workspace.get(Course).tail, 1), _LONGEST_TAIL))
        super().refresh()
        self.player.show_course(self._shown)

    def explain(self, problem: str) -> None:
        super().explain(problem)
        self._shown = None
        self.player.show_course(None)

    def catch_up(self) -> None:
        super().catch_up()
        if self.isVisible() and self._cursor != (cursor := self.workspace.get(Cursor)):
            self._cursor = cursor
            self.player.show_cursor()
            self.preview()

    def trails(self) -> list[Trail]:
        if not self._shown:
            return []
        timeline, way = self._shown
        return way.trails(cursor_time(self.workspace, timeline), self.tail.value(), _MOST_TRAILS, self._first)

    def live_layers(self) -> list[Layer]:
        return [trail_layer(self.trails())]

    def drawing(self, size: QSizeF) -> Drawing:
        assert self._shown
        (picture,), timeline = self.canvas.pictures, self._shown[0]
        title = f"{picture.title}, up to {timeline.text(cursor_time(self.workspace, timeline))}"
        picture = replace(picture, title=title, layers=(*picture.layers, *self.live_layers()))
        return Sheet([picture], size, self.session.theme, self.canvas.camera, vector=True).draw

    def toggle_play(self) -> None:
        self.player.toggle()


def _periods(workspace: Workspace) -> Choices:
    with suppress(InputError):
        return [(0.0, "no"), *periods(watched(workspace).timeline)]
    return [(0.0, "no")]


def _groups(workspace: Workspace) -> Choices:
    return [("", "data set"), *((column.name, column.name) for column in group_columns(workspace)[:2000])]
