"""The playground's window."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.teaching.toys import Toy, columns_toy, table_toy
from somviewer.gui.base.command import Command
from somviewer.gui.base.controls import column, frame, row, scrolling
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import icon
from somviewer.gui.files.exports import Exports
from somviewer.gui.teaching.classroom import Classroom
from somviewer.gui.teaching.column_choice import ColumnsDialog
from somviewer.gui.teaching.easel import Easel
from somviewer.gui.teaching.lesson_panel import LessonPanel
from somviewer.gui.teaching.playground_controls import SetupPanel, Transport
from somviewer.gui.teaching.stage import Stage
from somviewer.gui.teaching.takeaways import export_animation, pane_figures
from somviewer.gui.widgets.asking import ask_to_open, ask_to_save
from somviewer.workspace import edits
from somviewer.workspace.teaching.exhibits import table_of, trained
from somviewer.workspace.teaching.image_files import ANIMATIONS
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.teaching.pages import Lesson
from somviewer.workspace.teaching.playground_state import Playground
from somviewer.workspace.teaching.scene import MAP_VIEWS
from somviewer.workspace.teaching.setup_files import SETUPS, SavedSetup, read_setup, write_setup
from somviewer.workspace.view_options import Display, Pages

FRAME_MILLISECONDS = 16
_TABLE_ROWS = 2000
_POLICY = QSizePolicy.Policy


class PlaygroundWindow(Classroom):
    def __init__(self, main: QWidget, host: Session) -> None:
        super().__init__(main, host, "Playground")
        self.playground = playground = Playground()
        self.stage, self.easel = Stage(self.session, playground), Easel(self.session)
        self.declare(self._commands())
        names = "restart", "step", "slow", "back", "open", "explore", "present"
        self.buttons = buttons = {name: self.button_for(name) for name in names}
        buttons |= {name: self.button_for(name, "primary") for name in ("play", "next")}
        buttons["export"] = self.export_button(self._offer_exports)
        self.lesson = LessonPanel(playground, buttons["back"], buttons["next"])
        self.setup = SetupPanel(playground)
        self.transport = Transport(playground, [buttons[name] for name in ("play", "step", "slow", "restart")])
        for part in (self.stage, self.easel, self.lesson, self.setup, self.transport):
            part.changed.connect(self.refresh)
        self.setup.table_wanted.connect(lambda kind: self.session.attempt(lambda: self.use_table(kind)))
        self.setup.brush.clicked.connect(self.refresh)
        self.lesson.box.activated.connect(lambda: self.teach(LESSONS.get(self.lesson.box.currentData())))
        self._settings = scrolling(self.setup, "Setup")
        files = row(*(buttons[name] for name in ("open", "export", "present")))
        self._side = frame(column(self.lesson, self._settings, buttons["explore"], files, margin=10, spacing=8), "card")
        self._controls = frame(column(self.transport, margin=7), "card")
        main_part = column(frame(column(self.stage, self.easel, margin=3), "card"), self._controls)
        main_part.setStretch(0, 1)
        self.furnish(row(self._side, main_part))
        self._clock, self._since = QTimer(self, interval=FRAME_MILLISECONDS), QElapsedTimer()
        self._clock.setTimerType(Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        self.stage.setFocus()
        self.refresh()

    def _commands(self) -> list[Command]:
        playground = self.playground

        def has_run() -> object:
            return playground.run and not playground.exhibit

        def can_step() -> object:
            return playground.run and has_run() and not playground.run.is_over

        def toggle(layer: str) -> None:
            playground.show(**{layer: not getattr(playground.layers, layer)})

        def next_view() -> None:
            views = list(MAP_VIEWS)
            playground.show(view=views[(views.index(playground.layers.view) + 1) % len(views)])

        return [
            Command("play", "", "Play", playground.toggle_play, "Space", has_run, about="Play or pause"),
            Command("step", "", "Step", playground.step, ".", can_step, about="Take one sample, or one epoch"),
            Command("slow", "", "Slow step", playground.slow_step, "S", can_step,
                    about="Go through the four parts of a step or an epoch"),
            Command("restart", "", "New start", playground.reseed, "R", has_run,
                    about="Begin again from other random units"),
            Command("back", "", "Back", lambda: self._go(partial(playground.turn, -1)), "PgUp",
                    lambda: playground.can_turn(-1)),
            Command("next", "", "Next", lambda: self._go(playground.next_move), "PgDown", lambda: playground.next_move),
            Command("animation", "", "Animation of the run…", self._ask_to_export, "Ctrl+E", has_run),
            Command("save", "", "Save set-up for students…", self._ask_to_save, "Ctrl+S", has_run),
            Command("open", "", "Open…", self.browse, "Ctrl+O", about="Open a saved set-up"),
            Command("explore", "", "Explore in the main window", self._explore, "", lambda: self.easel.exhibit,
                    about="Open this table and its map there"),
            Command("fit", "", "Fit", self._fit, "F"),
            Command("view", "", "Map as", next_view, "M"),
            *(Command(name, "", name, partial(toggle, name), key)
              for name, key in (("voronoi", "V"), ("errors", "T"), ("held_out", "H"), ("numbers", "N"))),
        ]  # fmt: skip

    def declare(self, commands: Iterable[Command]) -> None:
        super().declare(commands)
        for action in self.actions():
            action.triggered.connect(self.refresh)

    def teach(self, lesson: Lesson | None, page: int = 0) -> None:
        self.playground.teach(lesson, page)
        self._start_afresh()

    def use_table(self, kind: str) -> None:
        """Take the data that is open in the main window: the whole "table", or some "columns" of it."""
        self.refresh()
        if not (entry := self.host.workspace.data):
            raise InputError("No table is open. Open one in the main window, then choose it here.")

        def show(toy: Toy) -> None:
            self.playground.use_table(toy, kind)
            self._start_afresh()

        def take(make: Callable[[Dataset], Toy]) -> None:
            self.session.run(f"Taking rows from {entry.name}", lambda _: make(entry.resolve()), show)

        if kind == "table":
            take(lambda data: table_toy(data, data.mask, _TABLE_ROWS))
        else:
            earlier = self.playground.table.names if self.playground.table else ()
            ColumnsDialog(
                self, entry, earlier, lambda names: take(lambda data: columns_toy(data, names, _TABLE_ROWS))
            ).open()

    def browse(self) -> None:
        ask_to_open(self, "Open a set-up", SETUPS, lambda paths: self.open(paths[0]))

    def open(self, path: Path) -> None:
        def show(saved: SavedSetup) -> None:
            self.playground.restore(saved)
            self._start_afresh()
            self.session.noticed.emit(f"Opened {path.name}. Press Play to see its run.")

        self.session.run(f"Opening {path.name}", lambda _: read_setup(path), show)

    def save(self, path: Path) -> None:
        self.write(path, partial(write_setup, path, self.playground.saved()))

    def export(self, path: Path) -> None:
        export_animation(self.session, self.playground, self.stage, path)

    def escape(self) -> None:
        if not self.playground.dismiss():
            super().escape()

    def refresh(self) -> None:
        if self.session.is_closed:
            return
        playground, theme, scale = self.playground, self.session.theme, self.magnification
        self.stage.has_brush, exhibit = self.setup.brush.isChecked(), playground.exhibit
        self._side.setFixedWidth(round(264 * (scale if scale == 1 else 0.9 * scale)))
        self.easel.show_exhibit(exhibit)
        has_settings = not exhibit and (scale == 1 or not playground.lesson)
        # What is hidden goes first, so that the window never needs room for both.
        shown = [(self.stage, not exhibit), (self._controls, not exhibit), (self.easel, bool(exhibit))]
        shown += [(self._settings, has_settings), (self.transport.sliders, has_settings)]
        shown += [(self.buttons["explore"], bool(exhibit) and scale == 1)]
        shown += [(self.buttons[name], scale == 1) for name in ("open", "export")]
        for widget, is_shown in sorted(shown, key=lambda each: each[1]):
            widget.setVisible(is_shown)
        self.lesson.setSizePolicy(_POLICY.Preferred, _POLICY.Maximum if has_settings else _POLICY.Expanding)
        self.buttons["present"].setText("Present" if scale == 1 else "End presentation")
        self.buttons["next"].setText("Run" if playground.awaits_prediction else "Next")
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

    def _go(self, move: Callable[[], None] | None) -> None:
        before = self.playground.shown
        if move:
            move()
        if self.playground.shown is not before:
            self._start_afresh()

    def _start_afresh(self) -> None:
        self.failure.hide()
        self._fit()
        self.refresh()
        (self.easel if self.playground.exhibit else self.stage).setFocus()

    def _fit(self) -> None:
        self.stage.fit()
        self.easel.fit()

    def _explore(self) -> None:
        if exhibit := self.easel.exhibit:
            workspace = self.host.workspace
            edits.add(workspace, [table_of(exhibit.study.table)], [trained(exhibit.study).map])
            workspace.set(Display, **asdict(exhibit.display))
            workspace.set(Pages, task="map", view=exhibit.view)
            self.host.window.raise_()
            self.host.window.activateWindow()

    def _offer_exports(self, menu: QMenu) -> None:
        if not self.playground.exhibit:
            self.offer_figures(menu, pane_figures(self.playground.scene, self.stage.view))
            menu.addSeparator()
            menu.addActions([self.commands["animation"], self.commands["save"]])
        elif figure := self.easel.figure:
            menu.addAction("Figure…", lambda: Exports(self.session).figure(figure))

    def _ask_to_save(self) -> None:
        ask_to_save(self, "Save the set-up", SETUPS, "set-up", self.save)

    def _ask_to_export(self) -> None:
        ask_to_save(self, "Export the run as an animation", ANIMATIONS, "training", self.export)
