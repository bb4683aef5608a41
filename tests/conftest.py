import os
import sys

import pytest

# On Windows the offscreen platform has no fonts.
os.environ.setdefault("QT_QPA_PLATFORM", "windows" if sys.platform == "win32" else "offscreen")


@pytest.fixture(autouse=True)
def _no_processes_for_a_busy_machine(monkeypatch):
    """Whether a search starts processes depends on the clock. The tests of that set their own threshold."""
    monkeypatch.setattr("somviewer.core.selection.processes._WORTH_SECONDS", float("inf"))
