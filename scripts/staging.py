"""A real main window for scripts, which leaves the user's own settings alone. Importing it makes `tests` importable."""

import os
import re
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QSettings, QStandardPaths, qInstallMessageHandler

from somviewer.gui.shell.application import application
from somviewer.gui.shell.window import MainWindow

ROOT = Path(__file__).resolve().parent.parent
_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
# Qt's warnings that the tests excuse.
HARMLESS = re.compile("|".join(_PROJECT["tool"]["pytest"]["ini_options"]["qt_log_ignore"]))
sys.path.insert(0, str(ROOT))


@contextmanager
def stage_window() -> Iterator[MainWindow]:
    """On the display if there is one, and else off screen."""
    qInstallMessageHandler(lambda _, __, text: None if HARMLESS.search(text) else print(text))
    application(headless=sys.platform == "linux" and not os.environ.get("DISPLAY"))
    with tempfile.TemporaryDirectory() as folder, patch.object(QStandardPaths, "writableLocation", lambda _: folder):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        QSettings().setValue("theme", "light")
        window = MainWindow()
        window.show()
        try:
            yield window
        finally:
            window.discard_and_close()
