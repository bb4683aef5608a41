"""The cursor that trajectory, timeline and alarms share, and the controls that move it."""

import time
from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QSlider, QWidget

from somviewer.core.errors import InputError
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trajectory
from somviewer.gui.session import Session
from somviewer.gui.theme import icon
from somviewer.gui.views.view import NO_DATA, NO_MAP, OptionBox
from somviewer.gui.widgets import button, described, label, row
from somviewer.workspace.derived import Pending
from somviewer.workspace.monitoring import Course, Watch, cursor_time, set_cursor, watch
from somviewer.workspace.selection import Selection
from somviewer.workspace.workspace import Workspace

_SPEEDS = [(speed, f"{speed:,}/s") for speed in (2, 10, 50, 250, 2500, 25_000)]


def watched(workspace: Workspace) -> Watch:
    if not (found := watch(workspace)):
        raise InputError(NO_DATA if workspace.entry else NO_MAP)
    return found


def move_cursor(session: Session, timeline: Timeline, to: float) -> None:
    set_cursor(session.workspace, timeline, to)
    session.changed.emit()


class RowTracker(QObject):
    """Takes the cursor to a row that the user selects in any view, while a page that has the cursor is on show."""

    def __init__(self, parent: QObject, session: Session, is_wanted: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._session, self._is_wanted = session, is_wanted
        self._row: int | None = None
        session.changed.connect(self._follow)

    def _follow(self) -> None:
        workspace = self._session.workspace
        row = (workspace.state.selection or Selection()).row
        with suppress(Pending, InputError):
            if row is not None and row != self._row and self._is_wanted():
                timeline = watched(workspace).timeline
                set_cursor(workspace, timeline, timeline.times[timeline.places[row]])
            self._row = row


class Player(QWidget):
    """Plays, steps and scrubs through the moments of a trajectory."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._workspace = session, session.workspace
        self._shown: tuple[Timeline, Trajectory] | None = None
        self._due = self._ticked = 0.0
        self.timer = QTimer(self, interval=20)
        self.timer.timeout.connect(self._tick)
        self.buttons: dict[str, QPushButton] = {
            "step-back": button("Step back", lambda: self.step(-1), "flat", "One observation back"),
            "play": button("Play or pause", self.toggle, "flat", "Play or pause (Space)"),
            "step": button("Step forward", lambda: self.step(1), "flat", "One observation on"),
        }
        for each in self.buttons.values():
            each.setText("")
        self.slider = described(QSlider(Qt.Orientation.Horizontal), "Time")
        self.slider.valueChanged.connect(self._go)
        self.reading = label()
        self.speed = OptionBox(session, Course, "speed", "Speed", _SPEEDS, "Observations a second.", letters=5)
        layout = row(*self.buttons.values(), self.slider, self.reading, self.speed)
        layout.setContentsMargins(8, 0, 8, 5)
        self.setLayout(layout)

    def show_course(self, shown: tuple[Timeline, Trajectory] | None) -> None:
        self._shown = shown
        self.setEnabled(bool(shown))
        self.play(bool(shown) and self.timer.isActive())
        if shown:
            longest = shown[0].text(shown[1].moments[-1])
            self.reading.setMinimumWidth(min(self.fontMetrics().horizontalAdvance(longest) + 4, 170))
        self.show_cursor()

    def show_cursor(self) -> None:
        if not self._shown:
            self.reading.clear()
            return
        timeline, course = self._shown
        now = cursor_time(self._workspace, timeline)
        self.reading.setText(timeline.text(now))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(len(course.moments) - 1)
            self.slider.setPageStep(max(1, len(course.moments) // 20))
            self.slider.setValue(course.moment_at(now))

    def toggle(self) -> None:
        """Playing from the end starts over."""
        if self._shown and not self.timer.isActive() and self.slider.value() == self.slider.maximum():
            self._go(0)
        self.play(bool(self._shown) and not self.timer.isActive())

    def step(self, by: int) -> None:
        self.play(False)
        self._go(self.slider.value() + by)

    def hideEvent(self, event: QHideEvent) -> None:
        self.play(False)

    def play(self, is_playing: bool) -> None:
        if is_playing != self.timer.isActive():
            self._due, self._ticked = 0, time.monotonic()
            self.timer.start() if is_playing else self.timer.stop()
        for name, each in self.buttons.items():
            each.setIcon(icon("pause" if name == "play" and is_playing else name, self._session.theme.text))

    def _tick(self) -> None:
        last, self._ticked = self._ticked, time.monotonic()
        steps, self._due = divmod(self._due + min(self._ticked - last, 0.2) * self._workspace.get(Course).speed, 1)
        if steps > 0 and not self.slider.isSliderDown():
            self._go(self.slider.value() + int(steps))
            self.play(self.slider.value() < self.slider.maximum())

    def _go(self, moment: int) -> None:
        if self._shown and not self._session.is_closed:
            timeline, course = self._shown
            move_cursor(self._session, timeline, course.moments[min(max(moment, 0), len(course.moments) - 1)])
