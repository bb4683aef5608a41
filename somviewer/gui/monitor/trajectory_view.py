"""The rows as a way across the map, up to the cursor."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSpinBox, QWidget

from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trail, Trajectory, periods
from somviewer.gui.base.controls import Choices, described, frame, having, label, row
from somviewer.gui.base.session import Session
from somviewer.gui.monitor.cursor import Player, move_cursor
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.rendering.trails import trail_key, trail_layer
from somviewer.gui.views.main_maps import hits_picture, u_matrix_picture
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import decorated
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.monitor.watch import (
    Cursor,
    TrailOptions,
    course,
    cursor_time,
    group_column,
    group_columns,
    watch,
)
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Selection
from somviewer.workspace.workspace import Workspace

_LONGEST_TAIL = 1000
_MOST_TRAILS = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class ProcessMap(MapPictures):
    """`pictures` has the trails up to the cursor, for a figure. The window draws them over `bare` as the cursor moves.

    `only` has the groups of the selected rows, if any, and `selected_time` the time of the selected row.
    """

    bare: MapPicture
    timeline: Timeline
    way: Trajectory
    only: np.ndarray | None
    selected_time: float | None

    def trails(self, source: Workspace | Request) -> list[Trail]:
        tail = min(max(source.get(TrailOptions).tail, 1), _LONGEST_TAIL)
        return self.way.trails(cursor_time(source, self.timeline), tail, _MOST_TRAILS, self.only)


class TrajectoryView(MapView):
    name, title = "trajectory", "Trajectory"
    about = "The rows in order of time, as a way across the map. Space plays it."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.player = Player(session)
        self.body.addWidget(self.player)
        QShortcut(QKeySequence("Space"), self, self.player.toggle)
        self._followed: Selection | None = None
        self._cursor: Cursor | None = None

    def controls(self) -> list[QWidget]:
        self.tail = having(QSpinBox(minimum=1, maximum=_LONGEST_TAIL), keyboardTracking=False)
        described(self.tail, "Tail", "How many observations to draw, up to the cursor.")
        self.tail.valueChanged.connect(lambda tail: self.workspace.set(TrailOptions, tail=tail))
        self._periods: Choices = [(0.0, "no")]
        averaging = "Map the mean of each period in place of its rows."
        self.period = OptionBox(
            self.session, TrailOptions, "period", "Average", lambda _: self._periods, averaging, letters=7
        )
        grouping = "One trajectory for each value of a label, such as a batch or a country."
        self.group = OptionBox(self.session, TrailOptions, "group", "One per", _groups, grouping, letters=7)
        return [frame(row(label("Tail", "muted"), self.tail, spacing=4)), self.period, self.group]

    @classmethod
    def compute(cls, request: Request) -> ProcessMap:
        request = request.settled
        found, column = watch(request), group_column(request)
        evaluation, way, selection = (
            found.monitoring.evaluation,
            course(request, found),
            request.state.selection or Selection(),
        )
        som, row = evaluation.map, selection.row
        picture = u_matrix_picture(request, som, None) if len(som.edges) else hits_picture(request, som, evaluation)
        # A single row's path would be taken for a part of the trajectory, so only selected units are outlined.
        [picture] = decorated(request.with_selection(Selection(units=selection.units)), [picture])
        key = [*trail_key(bool(column), found.limit is not None), *picture.key]
        only = None
        if column and selection.rows is not None:
            only = np.unique(column.categories.codes[selection.rows] % len(way.names))
        if (groups := len(way.names) - 1 if only is None else len(only)) > _MOST_TRAILS:
            key.append(KeyEntry("text", f"{_MOST_TRAILS} of {groups:,} groups; select rows to see theirs"))
        bare = replace(picture, title=f"Trajectory on the {'U-matrix' if len(som.edges) else 'hits'}", key=tuple(key))
        time = None if row is None else float(found.timeline.times[found.timeline.places[row]])
        answer = ProcessMap((), bare=bare, timeline=found.timeline, way=way, only=only, selected_time=time)
        title = f"{bare.title}, up to {found.timeline.text(cursor_time(request, found.timeline))}"
        return replace(
            answer, pictures=[replace(bare, title=title, layers=(*bare.layers, trail_layer(answer.trails(request))))]
        )

    def refresh(self) -> None:
        with QSignalBlocker(self.tail):
            self.tail.setValue(min(max(self.workspace.get(TrailOptions).tail, 1), _LONGEST_TAIL))

    def present(self, answer: MapPictures) -> None:
        assert isinstance(answer, ProcessMap) and self.shown
        super().present(MapPictures([answer.bare]))
        self._periods = [(0.0, "no"), *periods(answer.timeline)]
        self.period.refresh()
        self.player.show_course((answer.timeline, answer.way))
        is_new, self._followed = self.shown.state.selection is not self._followed, self.shown.state.selection
        if is_new and answer.selected_time is not None:
            move_cursor(self.session, answer.timeline, answer.selected_time)
        self._show_trails()

    def explain(self, problem: str) -> None:
        super().explain(problem)
        self.player.show_course(None)

    def catch_up(self) -> None:
        super().catch_up()
        if self.isVisible() and self._cursor != self.workspace.get(Cursor):
            self._show_trails()

    def trails(self) -> list[Trail]:
        return self.answer.trails(self.workspace) if isinstance(self.answer, ProcessMap) else []

    def _show_trails(self) -> None:
        self._cursor = self.workspace.get(Cursor)
        self.player.show_cursor()
        self.canvas.show_live([trail_layer(self.trails())])


def _groups(workspace: Workspace) -> Choices:
    return [("", "data set"), *((column.name, column.name) for column in group_columns(workspace.data)[:2000])]
