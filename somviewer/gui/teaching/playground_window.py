"""The playground's window."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.teaching.toys import Toy, table_toy
from somviewer.gui.base.command import Command
from somviewer.gui.base.controls import column, frame, row, scrolling
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.teaching.animation import export_animation
from somviewer.gui.teaching.classroom import Classroom
from somviewer.gui.teaching.playground_controls import LessonPanel, SetupPanel, Transport
from somviewer.gui.teaching.stage import Stage
from somviewer.gui.widgets.asking import ask_to_save
from somviewer.workspace.teaching.image_files import ANIMATIONS
from somviewer.workspace.teaching.lessons import LESSONS, Lesson
from somviewer.workspace.teaching.playground_state import Playground

FRAME_MILLISECONDS = 16
_TABLE_ROWS = 2000


class PlaygroundWindow(Classroom):
    def __init__(self, main: QWidget, host: Session) -> None:
        super().__init__(main, host, "Playground")
        self.playground = playground = Playground()
        self.stage = Stage(self.session, playground)
        self.declare(self._commands())
        self.buttons = {
            name: self.button_for(name) for name in ("restart", "step", "slow", "back", "export", "present")
        }
        self.buttons |= {name: self.button_for(name, "primary") for name in ("play", "next")}
        buttons = self.buttons
        self.lesson = LessonPanel(playground, buttons["back"], buttons["next"])
        self.setup = SetupPanel(playground)
        self.transport = Transport(playground, [buttons[name] for name in ("play", "step", "slow", "restart")])
        for part in (self.stage, self.lesson, self.setup, self.transport):
            part.changed.connect(self.refresh)
        self.setup.table_wanted.connect(self.use_table)
        self.setup.brush.clicked.connect(self.refresh)
        self.lesson.box.activated.connect(lambda: self.teach(LESSONS.get(self.lesson.box.currentData())))
        self._settings = scrolling(self.setup, "Setup")
        side = column(self.lesson, self._settings, row(buttons["export"], buttons["present"]), margin=10, spacing=10)
        side.setStretch(0, 5)
        side.setStretch(1, 9)
        self._side = frame(side, "card")
        main_part = column(frame(column(self.stage, margin=3), "card"), frame(column(self.transport, margin=7), "card"))
        main_part.setStretch(0, 1)
        self.furnish(row(self._side, main_part))
        self._clock, self._since = QTimer(self, interval=FRAME_MILLISECONDS), QElapsedTimer()
        self._clock.setTimerType(Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self.stage.setFocus()
        self.refresh()

    def _commands(self) -> list[Command]:
        playground = self.playground

        def can_step() -> object:
            return playground.run and not playground.run.is_over

        def toggle(layer: str) -> None:
            playground.show(**{layer: not getattr(playground.layers, layer)})

        return [
            Command("play", "", "Play", playground.toggle_play, "Space", lambda: playground.run, about="Play or pause"),
            Command("step", "", "Step", playground.step, ".", can_step, about="Take one sample, or one epoch"),
            Command("slow", "", "Slow step", playground.slow_step, "S",
                    lambda: can_step() and not playground.setup.is_batch,
                    about="Go through the four parts of a sequential step"),
            Command("restart", "", "New start", playground.reseed, "R", lambda: playground.run,
                    about="Begin again from other random units"),
            Command("back", "", "Back", partial(self._turn, -1), "PgUp", lambda: playground.page),
            Command("next", "", "Next", partial(self._turn, 1), "PgDown", lambda: playground.has_next_page),
            Command("export", "", "Export animation…", self._ask_to_export, "Ctrl+E", lambda: playground.run,
                    about="Save the whole run as a GIF or an animated PNG"),
            Command("fit", "", "Fit", self.stage.fit, "F"),
            *(Command(name, "", name, partial(toggle, name), key)
              for name, key in (("voronoi", "V"), ("errors", "T"), ("held_out", "H"))),
        ]  # fmt: skip

    def declare(self, commands: Iterable[Command]) -> None:
        super().declare(commands)
        for action in self.actions():
            action.triggered.connect(self.refresh)

    def teach(self, lesson: Lesson | None, page: int = 0) -> None:
        self.playground.teach(lesson, page)
        self.stage.fit()
        self.stage.setFocus()
        self.refresh()

    def use_table(self) -> None:
        """Take the data that is open in the main window."""
        if not (entry := self.host.workspace.data):
            self.session.refuse(InputError("No table is open. Open one in the main window, then choose it here."))
            self.refresh()
            return

        def show(toy: Toy) -> None:
            self.failure.hide()
            self.playground.use_table(toy)
            self.refresh()

        self.session.run(
            f"Projecting {entry.name}",
            lambda _: table_toy(data := entry.resolve(), data.mask, _TABLE_ROWS),
            show,
            ended=self.refresh,
        )

    def export(self, path: Path) -> None:
        export_animation(self.session, self.playground, self.stage, path)

    def escape(self) -> None:
        if not self.playground.dismiss():
            super().escape()

    def refresh(self) -> None:
        if self.session.is_closed:
            return
        playground, theme, scale = self.playground, self.session.theme, self.magnification
        self.stage.magnification, self.stage.has_brush = scale, self.setup.brush.isChecked()
        self._side.setFixedWidth(round(264 * (scale if scale == 1 else 0.9 * scale)))
        self._settings.setVisible(scale == 1 or not playground.lesson)
        self.buttons["export"].setVisible(scale == 1)
        self.buttons["present"].setText("Present" if scale == 1 else "End presentation")
        self.lesson.magnify(13 if scale == 1 else 16 * scale if playground.lesson else 12 * scale)
        for panel in (self.lesson, self.setup, self.transport):
            panel.refresh()
        self.commands.update()
        play = self.buttons["play"]
        play.setText("Pause" if playground.is_running else "Play")
        play.setIcon(icon("pause" if playground.is_running else "play", theme.on_accent))
        play.setMinimumWidth(round(80 * scale))
        self.stage.update()
        if not playground.is_moving:
            self._clock.stop()
            self.stage.describe()
        elif not self._clock.isActive():
            self._since.start()
            self._clock.start()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._clock.stop()
        super().closeEvent(event)

    def _tick(self) -> None:
        self.playground.tick(min(self._since.restart() / 1000, 0.1))
        if self.playground.is_moving:
            self.transport.refresh()
            self.stage.update()
        else:
            self.refresh()

    def _turn(self, pages: int) -> None:
        self.teach(self.playground.lesson, self.playground.page + pages)

    def _ask_to_export(self) -> None:
        ask_to_save(self, "Export the run as an animation", ANIMATIONS, "training", self.export)
