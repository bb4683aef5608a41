"""What keeps the window answering and small. The benchmarks have the times."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication, QPointF
from PySide6.QtGui import QColor, QEnterEvent

from somviewer.gui.shell import collector
from tests.gui.driving import settle, show, side, wait_until

HEAPS = """
import ctypes
from concurrent.futures import ThreadPoolExecutor
from somviewer.gui.shell.application import application

application(headless=True)
libc = ctypes.CDLL(None)
libc.malloc_stats()
with ThreadPoolExecutor(8) as pool:
    list(pool.map(lambda _: libc.usleep(len(bytearray(20_000))), range(8)))
libc.malloc_stats()
"""


def test_a_task_is_made_when_the_pointer_comes_to_its_button(trained):
    assert "monitor" not in trained.tasks.made
    QCoreApplication.sendEvent(trained.tasks.buttons["monitor"], QEnterEvent(*[QPointF()] * 3))
    wait_until(lambda: trained.tasks.made["monitor"].below.made)
    assert trained.tasks.current_name == "map"
    assert trained.session.is_idle


def test_a_page_that_was_hidden_has_the_new_theme_and_nothing_of_the_old(trained):
    def colours():
        image = show(trained, side="settings").grab().toImage()
        return set(np.frombuffer(image.constBits(), np.uint32).tolist())

    seen = {}
    for choice in ("light", "dark"):
        show(trained, side="selection")
        trained.choose_theme(choice)
        theme = trained.session.theme
        seen[choice] = {QColor(each).rgba() for each in (theme.surface, theme.border, theme.text, theme.muted)}
        assert seen[choice] <= colours()
    assert not seen["light"] & colours()
    assert side(trained).summary.palette().windowText().color() == QColor(theme.muted)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, Qt sets the priority.")
def test_jobs_give_way_to_the_gui_thread(window):
    own, found = os.nice(0), []
    window.session.run("Asking", lambda _: os.nice(0), found.append)
    settle(window)
    assert (os.nice(0), found) == (own, [min(own + 10, 19)])


def test_free_memory_is_given_back_once_in_a_lull(qapp, monkeypatch):
    released, seen = [], []
    monkeypatch.setattr(collector, "release_free_heap", lambda: released.append(True))
    for worked in (1e7, 2e7, 2e7, 2e7):
        monkeypatch.setattr("time.process_time", lambda worked=worked: worked)
        qapp.findChild(collector.Collector).collect_old()
        seen.append(len(released))
    assert seen == [0, 0, 1, 1]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc has a heap per thread.")
def test_new_threads_make_no_new_heaps():
    told = subprocess.run([sys.executable, "-c", HEAPS], capture_output=True, text=True, check=True).stderr
    before, after, _ = (part.count("Arena ") for part in told.split("Total"))
    assert after == before > 0
