"""Driving the real window as a user would."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from somviewer.gui.files.figures import FigureChoice, make_figure
from somviewer.resources import resource
from somviewer.workspace.view_options import Pages, TrainingForm

NO_KEY = Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.001)


def settle(window):
    """Wait until all background work is over and the window has drawn its results."""
    QCoreApplication.processEvents()
    wait_until(lambda: window.session.is_idle)
    QCoreApplication.processEvents()


def show(window, task="map", **pages):
    """Bring up a task and its tabs, and give the first of them that is named, or else its main view."""
    window.workspace.set(Pages, task=task, **pages)
    settle(window)
    return {"view": main_view, "lower": below, "side": side}[next(iter(pages), "view")](window)


def main_view(window):
    return window.tasks.current.main.current


def below(window):
    return window.tasks.current.below.current


def side(window):
    return window.tasks.current.side.current


def evaluation(window):
    return window.workspace.request().evaluation


def selection(window):
    return window.workspace.request().selection


def set_form(window, algorithm=None, **values):
    form = window.workspace.get(TrainingForm)
    window.workspace.set(TrainingForm, algorithm=algorithm or form.algorithm, values=form.values | values)


def train(window):
    settle(window)
    window.commands["train"].trigger()
    settle(window)


def open_example(window, name):
    window.opening.open([resource("examples", name)])
    settle(window)


def figure(window, view, *size, **choice):
    return make_figure(window.workspace.request(), FigureChoice(view, *size, **choice))


def unit_point(canvas, unit, tile=0):
    return QPoint(*canvas.sheet.tiles[tile].frame.centres(unit).round().astype(int).tolist())


def click(widget, point=None, keys=NO_KEY, button=Qt.MouseButton.LeftButton):
    QTest.mouseClick(widget, button, keys, widget.rect().center() if point is None else point)


def drag(widget, points, keys=NO_KEY, button=Qt.MouseButton.LeftButton):
    QTest.mousePress(widget, button, keys, points[0])
    for point in points[1:]:
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, button, keys, points[-1])


def open_dialog():
    """The dialog that is on screen, or None."""
    return next(
        (each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()), None
    )


def answer(window, text):
    click(open_dialog().buttons[text])
    settle(window)


def choose_file(window, path):
    """Answer the file dialog that is open."""
    dialog = open_dialog()
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    settle(window)
