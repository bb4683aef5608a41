"""A seeded monkey that does to the real window whatever a user could."""

import random
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QToolButton,
    QWidget,
)

import somviewer as sv
from somviewer.resources import resource
from tests.formats.rasters.scenes import bands, truth, write_tiff
from tests.gui.driving import (
    NO_KEY,
    drag,
    settle,
)

KEYS = [NO_KEY] * 3 + [
    Qt.KeyboardModifier.ControlModifier,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.AltModifier,
]
BUTTONS = [Qt.MouseButton.LeftButton] * 4 + [Qt.MouseButton.RightButton, Qt.MouseButton.MiddleButton]
TYPED = ["", "a", "Gentoo", "QE > 1", "bill < x", "<b>&", "=1+1", "0", "2,5", "-1", "7"]
SUFFIXES = [".som.h5", ".som.h5", ".png", ".svg", ".pdf", ".csv", ".xlsx", ".cod", ".mat", ".wts", ".html", ".nc", ""]
# Quitting ends the run, and the desktop entry would be written outside the scratch folder.
SPARED = ("quit", "desktop")


def make_files(folder: Path, seed: int) -> list[Path]:
    """Tables, maps and a project, and a damaged copy of each."""
    rng, penguins = np.random.default_rng(seed), sv.read_data(resource("examples", "penguins.csv"))
    sv.write_data(penguins, folder / "penguins.xlsx")
    sv.write_data(penguins.take(slice(0, 40)), folder / "few.csv")
    sv.write_map(sv.train(penguins, sv.Grid(4, 6, shape="torus")), folder / "project.som.h5", data=penguins)
    sv.write_map(sv.grow_cells(penguins, units=15), folder / "mesh.som.h5")
    sv.write_map(sv.train(penguins, sv.Grid(1, 5)), folder / "chain.mat")
    sv.write_map(sv.Map(sv.Grid(3, 3, "rect"), rng.normal(size=(9, 4))), folder / "plain.cod")
    np.save(folder / "rows.npy", rng.normal(size=(300, 4)))
    np.save(folder / "weights.npy", rng.normal(size=(3, 4, 4)))
    (folder / "lacking.csv").write_text("bill_length_mm,body_mass_g,<i>&\n40,3500,a\n,,b\n50,5000,\n")
    (folder / "constant.csv").write_text("a,b\n5,1\n5,1\n5,1\n")
    (folder / "one.csv").write_text("a\n1.5\n")
    (folder / "dates.csv").write_text("when,x\n01/02/2024,1.5\n02/02/2024,2.5\n03/01/2024,0.5\n")
    (folder / "sites.csv").write_text("lon,lat,Ca,Mg\n179,-17,1,2\n-179,-18,2,1\n-179,-18,3,5\n,,4,4\n")
    write_tiff(folder / "scene.tif", bands())
    write_tiff(folder / "classes.tif", truth())
    weather = sv.read_data(resource("examples", "weather-europe.nc"), variable=["msl", "z500"], season="DJF", thin=3)
    sv.write_map(types := sv.train(weather, anomalies="month", epochs=2), folder / "weather.som.h5", data=weather)
    sv.write_patterns(types, folder / "patterns.nc")
    whole = sorted(folder.iterdir())
    for path in whole:
        content = bytearray(path.read_bytes())
        for place in rng.integers(len(content), size=3):
            content[place] = rng.integers(256)
        (folder / f"damaged-{path.name}").write_bytes(content[: int(len(content) * rng.choice([0.6, 1]))])
    return [
        *sorted(folder.iterdir()),
        *whole,
        *[resource("examples", "penguins.csv")] * 6,
        resource("examples", "iris.csv"),
    ]


class Monkey:
    def __init__(self, window, folder: Path, seed: int) -> None:
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.files, self.log = make_files(folder, seed), []

    def act(self) -> None:
        moves = {self.command: 22, self.control: 25, self.mouse: 25, self.open: 5, self.train: 5, self.resize: 2}
        moves |= {self.key: 6, self.close: 1, self.wait: 9}
        if popup := QApplication.activePopupWidget():
            self.choose(popup)
        elif dialog := QApplication.activeModalWidget():
            self.answer(dialog)
        elif self.window.workspace.is_empty and self.random.random() < 0.5:
            self.open()
        else:
            self.random.choices(list(moves), list(moves.values()))[0]()
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def finish(self) -> None:
        while top := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            top.close()
        for other in self.other_windows():
            other.close()
        self.wait()

    def other_windows(self):
        return [each for each in QApplication.topLevelWidgets() if each.isVisible() and each is not self.window]

    def pick(self, kinds, within=None):
        within = within or self.random.choice([self.window, self.window, *self.other_windows()])
        found = [w for w in within.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible() and w.isEnabled()]
        widget = self.random.choice(found) if found else None
        self.log.append(widget and (type(widget).__name__, widget.accessibleName()))
        return widget

    def point(self, widget):
        return QPoint(self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1)))

    def command(self):
        self.log.append(
            name := self.random.choice([name for name in self.window.commands.commands if name not in SPARED])
        )
        self.window.commands[name].trigger()

    def control(self, within=None):
        widget = self.pick(QAbstractButton | QComboBox | QSlider | QAbstractSpinBox | QLineEdit, within)
        if isinstance(widget, QComboBox) and widget.count():
            widget.setCurrentIndex(index := self.random.randrange(widget.count()))
            widget.activated.emit(index)
        elif isinstance(widget, QSlider):
            widget.setValue(self.random.randint(widget.minimum(), widget.maximum()))
        elif isinstance(widget, QAbstractSpinBox):
            widget.setValue(self.random.choice([0, 0, 0, 1, 2, 3, 7, 12]))
        elif isinstance(widget, QLineEdit):
            widget.setText(self.random.choice(TYPED))
        elif isinstance(widget, QToolButton) and widget.popupMode() == QToolButton.ToolButtonPopupMode.InstantPopup:
            # Its menu runs an event loop of its own, which the monkey could not leave.
            self.random.choice((widget.menu() or widget).actions()).trigger()
        elif isinstance(widget, QAbstractButton):
            widget.click()

    def mouse(self):
        if not (area := self.pick(QAbstractScrollArea)):
            return
        target, keys, how = area.viewport(), self.random.choice(KEYS), self.random.random()
        at = self.point(target)
        if how < 0.2:
            QTest.mouseMove(target, at)
        elif how < 0.3:
            turn = QPoint(0, self.random.choice([-360, 120, 720]))
            wheel = QWheelEvent(
                QPointF(at),
                QPointF(at),
                QPoint(),
                turn,
                Qt.MouseButton.NoButton,
                keys,
                Qt.ScrollPhase.NoScrollPhase,
                False,
            )
            QApplication.sendEvent(target, wheel)
        elif how < 0.7:
            QTest.mouseClick(target, self.random.choice(BUTTONS), keys, at)
        else:
            drag(target, [at, *(self.point(target) for _ in range(3))], keys, self.random.choice(BUTTONS))

    def key(self):
        keys = [Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Plus, Qt.Key.Key_Return, Qt.Key.Key_Space, Qt.Key.Key_End]
        if widget := self.pick(QAbstractScrollArea):
            QTest.keyClick(widget, self.random.choice(keys))

    def open(self):
        self.log.append(paths := self.random.sample(self.files, self.random.choice([1, 1, 2])))
        self.window.opening.open(paths)

    def train(self):
        self.log.append("train")
        self.window.commands["train"].trigger()

    def resize(self):
        self.window.resize(self.random.randint(300, 1600), self.random.randint(200, 1000))

    def close(self):
        self.log.append("close")
        for other in self.other_windows():
            other.close()
        self.window.commands["close"].trigger()

    def wait(self):
        """Let the work end: a job that never does is a hang."""
        for job in self.window.session.jobs.running:
            job.pause(False)
        settle(self.window)

    def choose(self, popup):
        actions = popup.actions() if isinstance(popup, QMenu) else []
        popup.close()
        if actions:
            self.random.choice(actions).trigger()

    def answer(self, dialog: QDialog):
        self.log.append(dialog.windowTitle())
        if not isinstance(dialog, QFileDialog):
            self.control(dialog)
        elif self.random.random() < 0.2:
            dialog.reject()
        else:
            saves = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            name = f"out{len(self.log)}{self.random.choice(SUFFIXES)}"
            dialog.findChild(QLineEdit).setText(str(self.folder / name if saves else self.random.choice(self.files)))
            dialog.accept()
