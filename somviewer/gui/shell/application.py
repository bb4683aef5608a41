"""The process around the window: the Qt application, its imports, and the hook for unexpected faults."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QFont
from PySide6.QtWidgets import QApplication

from somviewer.gui.base.session import Session
from somviewer.gui.shell.collector import Collector

_SLOW_TO_LOAD = ("somviewer.formats.tables.text", "duckdb", "scipy.sparse.csgraph", "h5py", "numpy.random", "psutil")


class Application(QApplication):
    """A Mac hands over the files that are dropped on the Dock icon as events, and not as arguments."""

    asked_to_open = Signal(object)

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        # At the start it also sends the process's own arguments, such as the script, which are dealt with already.
        self._given = {os.path.realpath(word) for word in sys.argv}

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            if (path := os.path.realpath(event.file())) in self._given:
                self._given.remove(path)
            else:
                self.asked_to_open.emit(Path(path))
            return True
        return super().event(event)


@cache
def application(*, headless: bool = False) -> QApplication:
    """The one application, set up for somviewer. `headless` needs no display."""
    # Windows has no fonts on the offscreen platform, and needs no display for its own.
    platform = ["-platform", "offscreen"] if headless and os.name != "nt" else []
    app = QApplication.instance() or Application(["somviewer", *platform])
    assert isinstance(app, QApplication)
    app.setOrganizationName("somviewer")
    app.setApplicationName("somviewer")
    app.setDesktopFileName("somviewer")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    app.setStyle("Fusion")
    font = QFont(app.font())
    font.setPixelSize(13 if sys.platform == "darwin" else 12)
    app.setFont(font)
    Collector(app)
    # Painting calls into Python hundreds of times a frame, and each call waits this long for a busy worker.
    # Windows counts whole milliseconds, and with none a waiting thread would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    return app


def warm_up(session: Session) -> None:
    """While the user looks at the first screen, do what would later stall the window: the first plot, and imports."""
    from somviewer.gui.widgets.plot_widget import Plot

    Plot("", session.theme).deleteLater()
    session.run(
        "Starting", lambda _: [import_module(name) for name in _SLOW_TO_LOAD], lambda _: gc.freeze(), quiet=True
    )


def run_window(paths: Sequence[Path]) -> int:
    from somviewer.gui.shell.fault import FaultReporter
    from somviewer.gui.shell.window import MainWindow

    app = application()
    window = MainWindow()
    sys.excepthook = FaultReporter(window, window.saving.save_as).report
    # Ctrl+C in the terminal ends the process; unsaved work is offered back at the next start.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    # What exists now lives to the end, and looking through it at every collection would stall the window.
    gc.freeze()
    window.opening.open(paths)
    if isinstance(app, Application):
        app.asked_to_open.connect(lambda path: window.opening.open([path]))
    QTimer.singleShot(300, window, lambda: warm_up(window.session))
    QTimer.singleShot(400, window, window.tasks.prepare)
    return app.exec()
