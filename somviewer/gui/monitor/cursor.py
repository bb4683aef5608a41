"""The cursor that trajectory, timeline and alarms share, and the controls that move it."""

import time

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QPushButton, QSlider, QWidget

from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import Trajectory
from somviewer.gui.base.controls import button, described, label, row
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.monitor.watch import TrailOptions, cursor_time, set_cursor

_SPEEDS = [(speed, f"{speed:,}/s") for speed in (2, 10, 50, 250, 2500, 25_000)]


def move_cursor(session: Session, timeline: Timeline, to: float) -> None:
    set_cursor(session.workspace, timeline, to)
    session.changed.emit()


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
        self.speed = OptionBox(session, TrailOptions, "speed", "Speed", _SPEEDS, "Observations a second.", letters=5)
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
        steps, self._due = divmod(
            self._due + min(self._ticked - last, 0.2) * self._workspace.get(TrailOptions).speed, 1
        )
        if steps > 0 and not self.slider.isSliderDown():
            self._go(self.slider.value() + int(steps))
            self.play(self.slider.value() < self.slider.maximum())

    def _go(self, moment: int) -> None:
        if self._shown and not self._session.is_closed:
            timeline, course = self._shown
            move_cursor(self._session, timeline, course.moments[min(max(moment, 0), len(course.moments) - 1)])
