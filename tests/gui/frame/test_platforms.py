"""What differs on Windows and on a Mac. A Mac's events are sent by hand."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QFile, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QNativeGestureEvent, QPointingDevice
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from somviewer.gui.base.jobs import Job
from somviewer.gui.rendering.charts import Chart
from somviewer.gui.teaching.stage import Stage
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.resources import resource
from tests.gui.driving import NO_KEY, open_example, settle, side

DROPPING = """
import sys
from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtGui import QFileOpenEvent
from somviewer.gui.__main__ import main
from somviewer.gui.files.opening import Opening
from somviewer.gui.shell.application import application

QStandardPaths.setTestModeEnabled(True)
app = application()
Opening.open = lambda _, paths: print(*(path.name for path in paths))

def drop():
    for file in (sys.argv[1], {dropped!r}):
        app.sendEvent(app, QFileOpenEvent(file))
    app.quit()

QTimer.singleShot(0, drop)
sys.exit(main())
"""


def pinch(widget, place, amount):
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    place = QPointF(place)
    event = QNativeGestureEvent(kind, device, 2, place, place, widget.mapToGlobal(place), amount, QPointF())
    QApplication.sendEvent(widget, event)


def test_a_mac_has_keys_of_its_own_for_the_function_keys(new_window, monkeypatch):
    monkeypatch.setattr("somviewer.gui.base.mac.IS_MAC", True)
    window = new_window()
    open_example(window, "penguins.csv")
    assert window.commands["present"].shortcuts() == [QKeySequence("Ctrl+Meta+F"), QKeySequence("F11")]
    was_shown = side(window).isVisible()
    QTest.keyClick(window, "s", Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
    settle(window)
    assert side(window).isVisible() != was_shown
    QTest.keyClick(window, Qt.Key.Key_F8, NO_KEY)
    settle(window)
    assert side(window).isVisible() == was_shown


def test_a_pinch_zooms_the_playground(window):
    window.commands["playground"].trigger()
    settle(window)
    room = next(each for each in QApplication.topLevelWidgets() if each.isVisible() and each.findChild(Stage))
    stage = room.findChild(Stage)
    stage.grab()
    before = np.ptp(stage.view[:, 0])
    pinch(stage, stage.board.planes[0].frame.area.center(), 1.0)
    assert np.ptp(stage.view[:, 0]) == pytest.approx(before / 2)
    room.close()


def test_a_pinch_zooms_a_plot_about_the_fingers(window, qtbot):
    qtbot.addWidget(plot := Plot("", window.session.theme))
    plot.show_chart(Chart(), window.session.theme)
    plot.resize(400, 300)
    plot.grab()
    (low, high), pixel = plot.frame.x, QPoint(300, 100)
    under = plot.box.mapSceneToView(plot.graphics.mapToScene(pixel)).x()
    pinch(plot.graphics.viewport(), pixel, 1.0)
    assert plot.frame.x == pytest.approx(((low + under) / 2, (high + under) / 2))


def test_the_window_opens_its_arguments_once_and_then_what_the_dock_is_given():
    files = [resource("examples", name) for name in ("iris.csv", "penguins.csv")]
    command = [sys.executable, "-c", DROPPING.format(dropped=str(files[1])), files[0]]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.split() == [f.name for f in files]


def test_a_job_has_as_much_stack_as_a_main_thread():
    assert Job("", print, print).stackSize() >= 8 * 2**20


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="desktop entries are Linux's")
def test_the_applications_menu_gets_an_entry_for_this_python(window, tmp_path):
    window.commands["desktop"].trigger()
    entry = (tmp_path / "user" / "somviewer.desktop").read_text()
    assert f'Exec="{sys.executable}" -m somviewer %F' in entry
    assert f"Icon={resource('icons', 'somviewer.svg')}" in entry


@pytest.mark.skipif(sys.platform != "win32", reason="shortcuts are Windows'")
def test_the_start_menu_gets_a_shortcut_that_opens_no_console(window, tmp_path):
    for _ in range(2):
        window.commands["desktop"].trigger()
    shortcut, picture = tmp_path / "user" / "somviewer.lnk", tmp_path / "user" / "somviewer.ico"
    assert Path(QFile.symLinkTarget(os.fspath(shortcut))).samefile(Path(sys.executable).with_name("pythonw.exe"))
    assert all(text.encode("utf-16-le") in shortcut.read_bytes() for text in ("-m somviewer.gui", str(picture)))
    assert QImage(picture).width() == 128
