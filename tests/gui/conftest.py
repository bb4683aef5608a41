import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, QStandardPaths, Qt

from somviewer.gui.shell.application import application
from somviewer.gui.shell.window import MainWindow
from tests.gui.driving import open_example, train


@pytest.fixture(autouse=True)
def own_settings(qapp, tmp_path, monkeypatch):
    """Keep the user's settings and recovery copies out of reach."""
    application().setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "user"))
    monkeypatch.setattr("somviewer.workspace.map.live_training.SHORTEST_SECONDS", 0)


@pytest.fixture
def new_window(qtbot):
    """Makes main windows, and closes them after the test. A job left running fails it."""
    windows = []

    def make():
        windows.append(window := MainWindow())
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        return window

    yield make
    for window in windows:
        jobs = list(window.session.jobs.running)
        unattended = [job.title for job in jobs if not (job.quiet or job.is_abandoned)]
        window.discard_and_close()
        assert not unattended, "the test left work running"
        assert all(job.isFinished() for job in jobs)
        window.deleteLater()
    windows.clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)


@pytest.fixture
def window(new_window):
    return new_window()


@pytest.fixture
def trained(window):
    """The window with a map trained on the penguins."""
    open_example(window, "penguins.csv")
    train(window)
    return window
