"""The playground's panels: the setup and the sliders."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLabel, QPushButton, QSlider

from somviewer.core.maps.grid import Grid
from somviewer.core.teaching.toys import TOYS
from somviewer.core.wording import number
from somviewer.gui.base.controls import (
    STRETCH,
    Choices,
    button,
    column,
    combo,
    described,
    fill_combo,
    frame,
    having,
    label,
    row,
)
from somviewer.gui.widgets.asking import form
from somviewer.workspace.teaching.playground_state import SPEEDS, Playground
from somviewer.workspace.teaching.run import OWN_DATA, RELATIVES
from somviewer.workspace.teaching.scene import MAP_VIEWS

_SHEETS = (2, 3), (4, 4), (6, 6), (6, 8), (8, 8), (10, 10), (15, 15), (20, 20)
_SIZES = [
    *(Grid(rows, cols) for rows, cols in _SHEETS),
    *(Grid(1, units) for units in (15, 30, 40, 100, 400)),
    *(Grid(1, units, shape="cylinder") for units in (30, 60)),
]


def size_name(grid: Grid) -> str:
    return f"{grid.rows} × {grid.cols}" if grid.rows > 1 else f"{'ring' if grid.wraps[0] else 'chain'} of {grid.cols}"


_CHOICES: dict[str, tuple[str, Choices, str]] = {
    "data": (
        "Data",
        [*((kind, title) for kind, (title, _) in TOYS.items()), *OWN_DATA.items()],
        "Your columns are two or three of the table in the main window. Your whole table is seen through its first "
        "two principal components.",
    ),
    "points": ("Rows", [(count, f"{count:,}") for count in (12, 30, 40, 200, 500, 2000)], ""),
    "size": ("Map", [(size_name(grid), size_name(grid)) for grid in _SIZES], ""),
    "lattice": ("Lattice", [("hex", "hexagonal"), ("rect", "rectangular")], ""),
    "algorithm": (
        "Training",
        [("sequential", "sequential"), ("batch", "batch")],
        "Sequential training moves the units after each row. Batch training moves them once for all rows.",
    ),
    "kernel": ("Kernel", [("gaussian", "Gaussian"), ("bubble", "bubble")], "The shape of the neighbourhood."),
    "scaling": ("Scaling", [(None, "none"), ("zscore", "z-score")], ""),
    "ignored": (
        "Mask",
        [(None, "all features count"), (0, "ignore the first"), (1, "ignore the second")],
        "A feature with weight 0 has no say in who wins, but is still learnt.",
    ),
}
_LAYERS = {
    "voronoi": ("Voronoi cells", "The region in which each unit wins. (V)"),
    "errors": ("Topographic errors", "Where a sample's two best units would not be neighbours. (T)"),
    "held_out": ("Held-out rows", "Rows from the same source that the map does not train on. (H)"),
    "numbers": ("Numbers of a slow step", "A table of the distances, weights and moves. (N)"),
}


class PlaygroundPanel(QFrame):
    """`changed` follows everything that it does to the playground."""

    changed = Signal()

    def __init__(self, playground: Playground) -> None:
        super().__init__()
        self.playground = playground

    def do(self, action: Callable[..., Any], *args: Any, **changes: Any) -> None:
        action(*args, **changes)
        self.changed.emit()


class SetupPanel(PlaygroundPanel):
    table_wanted = Signal(str)

    def __init__(self, playground: Playground) -> None:
        super().__init__(playground)
        self.boxes: dict[str, QComboBox] = {name: combo(*each) for name, each in _CHOICES.items()}
        for name, box in self.boxes.items():
            box.activated.connect(partial(self._choose, name))
        self.brush = described(
            having(QCheckBox("Brush"), checked=True), "Brush", "Turn it off to drag the probe instead."
        )
        undo = button("Undo", lambda: self.do(playground.paint, playground.strokes[:-1]), "link")
        self.tools = frame(
            row(self.brush, STRETCH, undo, button("Clear", lambda: self.do(playground.paint, []), "link"))
        )
        self.beside = {name: described(QCheckBox(title), title) for name, title in RELATIVES.items()}
        for check in self.beside.values():
            check.clicked.connect(self._compare)
        self.layers = {name: described(QCheckBox(title), title, about) for name, (title, about) in _LAYERS.items()}
        for name, check in self.layers.items():
            check.clicked.connect(lambda on, name=name: self.do(playground.show, **{name: on}))
        self.view = combo("Map as", list(MAP_VIEWS.items()), "What the map's cells show. (M)")
        self.view.activated.connect(lambda: self.do(playground.show, view=self.view.currentData()))
        fields = form({_CHOICES[name][0]: box for name, box in self.boxes.items()})
        fields.setVerticalSpacing(3)
        fields.insertRow(1, self.tools)
        beside = label("BESIDE THE SOM", "heading"), row(*self.beside.values())
        shown = label("SHOW", "heading"), form({"Map as": self.view})
        self.setLayout(column(fields, *beside, *shown, *self.layers.values(), STRETCH, spacing=4))

    def refresh(self) -> None:
        playground, setup = self.playground, self.playground.setup
        values = vars(setup) | {"size": size_name(setup.grid), "lattice": setup.grid.lattice}
        for name, box in self.boxes.items():
            choices, value = _CHOICES[name][1], values[name]
            # A saved set-up may have a size or a number of rows that the list lacks.
            fill_combo(box, choices if value in dict(choices) else [*choices, (value, str(value))], value)
        fill_combo(self.view, list(MAP_VIEWS.items()), playground.layers.view)
        self.boxes["points"].setEnabled(setup.data in TOYS)
        self.tools.setVisible(setup.data == "painted")
        for name, check in self.beside.items():
            check.setChecked(name in setup.beside)
        for name, check in self.layers.items():
            check.setChecked(getattr(playground.layers, name))
        self.layers["held_out"].setEnabled(len(playground.toy.held_out) > 0)

    def _choose(self, name: str, index: int) -> None:
        if index >= len(_CHOICES[name][1]):
            return
        value, playground = _CHOICES[name][1][index][0], self.playground
        if value in ("table", "columns"):
            self.table_wanted.emit(value)
        elif name == "size":
            self.do(playground.change, grid=replace(_SIZES[index], lattice=playground.setup.grid.lattice))
        elif name == "lattice":
            self.do(playground.change, grid=replace(playground.setup.grid, lattice=value))
        else:
            self.do(playground.change, **{name: value})

    def _compare(self) -> None:
        self.do(self.playground.change, beside=tuple(name for name, check in self.beside.items() if check.isChecked()))


def _slider(name: str, maximum: int, help_text: str) -> QSlider:
    slider = having(QSlider(Qt.Orientation.Horizontal), maximum=maximum, pageStep=max(maximum // 10, 1))
    return described(slider, name, help_text)


def _set_quietly(slider: QSlider, value: int) -> None:
    if not slider.isSliderDown():
        with QSignalBlocker(slider):
            slider.setValue(value)


class Dial(PlaygroundPanel):
    """A slider on a log scale that follows the schedule until it is moved, and then holds its value."""

    def __init__(self, playground: Playground, name: str, low: float, high: float, about: str) -> None:
        super().__init__(playground)
        self._name, self._low, self._span = name, low, math.log(high / low)
        title = name.capitalize()
        self.slider, self.value = _slider(title, 200, about), label()
        self.slider.valueChanged.connect(self._hold)
        self.auto = described(QCheckBox("auto"), f"{title} follows the schedule", "Let it fall as the run goes on.")
        self.auto.clicked.connect(lambda on: self._hold(None if on else self.slider.value()))
        self.setLayout(row(label(title, "muted"), self.slider, self.value, self.auto))

    def show_value(self, value: float) -> None:
        _set_quietly(self.slider, round(math.log(value / self._low) / self._span * self.slider.maximum()))
        _set_steadily(self.value, number(value, 2) if self.isEnabled() else "–", "0.0000")
        self.auto.setChecked(getattr(self.playground.dials, self._name) is None)

    def _hold(self, place: int | None) -> None:
        value = None if place is None else self._low * math.exp(place / self.slider.maximum() * self._span)
        self.do(self.playground.hold, **{self._name: value})


def _set_steadily(widget: QLabel, text: str, widest: str) -> None:
    """A label of fixed size changes its text without the window being laid out again."""
    widget.setFixedSize(widget.fontMetrics().horizontalAdvance(widest) + 2, widget.fontMetrics().height())
    widget.setText(text)


class Transport(PlaygroundPanel):
    """The buttons and the time slider, over speed, radius and rate."""

    def __init__(self, playground: Playground, buttons: list[QPushButton]) -> None:
        super().__init__(playground)
        self.time, self.progress = _slider("Time", 1, "Wind the run back or forward."), label()
        self.time.valueChanged.connect(self._seek)
        self.speed, self.pace = _slider("Speed", len(SPEEDS) - 1, "The slowest speed plays slow steps."), label()
        self.speed.valueChanged.connect(lambda speed: self.do(setattr, playground, "speed", speed))
        self.radius = Dial(playground, "radius", 0.2, 50, "How far the neighbourhood reaches, in units of the map.")
        self.rate = Dial(playground, "rate", 0.005, 1, "The share of the way to the sample that the winner moves.")
        for dial in (self.radius, self.rate):
            dial.changed.connect(self.changed)
        speed = frame(row(label("Speed", "muted"), self.speed, self.pace))
        self.sliders = frame(row(speed, self.radius, self.rate, spacing=20))
        self.setLayout(column(row(*buttons, self.time, self.progress), self.sliders))

    def refresh(self) -> None:
        playground, run = self.playground, self.playground.run
        _set_steadily(self.progress, playground.scene.progress, "Sample 00,000 of 00,000")
        _set_steadily(self.pace, playground.speed_text, "0,000 samples/s")
        _set_quietly(self.speed, playground.speed)
        for widget in (self.time, self.radius):
            widget.setEnabled(run is not None)
        self.rate.setEnabled(run is not None and not playground.setup.is_batch)
        if run:
            with QSignalBlocker(self.time):
                self.time.setMaximum(len(run.marks) - 1)
            for dial, value in zip((self.radius, self.rate), run.coming(playground.dials), strict=True):
                dial.show_value(value)
        _set_quietly(self.time, run.mark_at(playground.destination) if run else 0)

    def _seek(self, mark: int) -> None:
        if run := self.playground.run:
            self.do(self.playground.seek, run.marks[mark])
