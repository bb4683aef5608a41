"""Driving the real window as a user would."""

import time

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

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


def show(window, **pages):
    window.show_page(**pages)
    settle(window)
    return {"view": window.views, "lower": window.below, "side": window.side}[next(iter(pages))].current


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
