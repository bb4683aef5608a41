"""What the user sees when somviewer itself is at fault."""

import platform
import traceback
from collections.abc import Callable
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

import somviewer
from somviewer.gui.base.controls import STRETCH, button, fit_to_screen, label, row
from somviewer.gui.widgets.asking import Dialog

_APOLOGY = (
    "somviewer ran into a fault of its own. Your work is still open and can be saved. "
    "If you report the fault, please include this log."
)


class FaultReporter(QObject):
    """Its `report` is the exception hook. A fault that repeats, as one in painting does, is shown once."""

    _raised = Signal(str)

    def __init__(self, window: QWidget, save: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._save = window, save
        self._seen: set[str] = set()
        self._log: QPlainTextEdit | None = None
        # Queued, since a dialog cannot open in the middle of a paint or from another thread.
        self._raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        text = "".join(traceback.format_exception(kind, error, trace))
        if text not in self._seen:
            self._seen.add(text)
            traceback.print_exception(kind, error, trace)
            self._raised.emit(text)

    def _show(self, text: str) -> None:
        if self._log:
            self._log.appendPlainText(text)
            return
        system = f"somviewer {somviewer.__version__}, Python {platform.python_version()}, Qt {qVersion()}"
        self._log = log = QPlainTextEdit(f"{system}, {platform.platform()}\n\n{text}", readOnly=True)
        log.setAccessibleName("Log")
        log.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        copy = button("Copy the log", lambda: QGuiApplication.clipboard().setText(log.toPlainText()))
        content = label("Something went wrong", "title"), label(_APOLOGY, wrap=True), log, row(copy, STRETCH)
        dialog = Dialog(self._window, "somviewer", content, {"Save my work…": self._save}, "Carry on")
        dialog.finished.connect(self._forget)
        fit_to_screen(dialog, 720, 460)
        dialog.open()

    def _forget(self) -> None:
        self._log = None
