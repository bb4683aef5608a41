"""Frames a second in the playground's real window, with 2,000 points and 20 x 20 units.

It needs a display with a window manager. Xvfb with openbox will do.
"""

import gc
import time

import numpy as np
from benchmark_tools import print_header, print_row, print_versions
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QWidget

from somviewer.core.maps.grid import Grid
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import apply_theme
from somviewer.gui.shell.application import application
from somviewer.gui.teaching.playground_window import PlaygroundWindow
from somviewer.workspace.teaching.run import Setup
from somviewer.workspace.teaching.scene import Layers
from somviewer.workspace.themes import load_theme

RUNS = 3
# The changes to the setup, the layers, and whether it is presented.
CASES = {
    "Playing": ({}, {}, False),
    "With the probe": ({}, {"probe": (0.4, 0.6)}, False),
    "RGB colours": ({"data": "rgb"}, {}, False),
    "Voronoi cells and error regions": ({}, {"voronoi": True, "errors": True}, False),
    "Presenting": ({}, {}, True),
    "Beside both relatives, 8 x 8": ({"grid": Grid(8, 8), "beside": ("cells", "mscl")}, {}, False),
}


class TimedWindow(PlaygroundWindow):
    """Notes when each frame has been painted."""

    def __init__(self, main, host):
        self.painted = []
        super().__init__(main, host)

    def event(self, event):
        handled = super().event(event)
        if event.type() == event.Type.UpdateRequest and self.playground.is_moving:
            self.painted.append((time.perf_counter(), time.thread_time()))
        return handled


def wait(condition):
    loop, clock = QEventLoop(), QTimer(interval=200)
    clock.timeout.connect(lambda: condition() and loop.quit())
    clock.start()
    loop.exec()


def play(window, changes, layers):
    """One whole run: frames a second, and per frame the mean work and the 99th percentile of its length, in ms."""
    playground = window.playground
    playground.change(**vars(Setup(grid=Grid(20, 20))) | changes)
    playground.seek(0)
    playground.layers = Layers(**layers)
    window.refresh()
    wait(lambda: window.session.is_idle)
    window.painted.clear()
    window.commands["play"].trigger()
    wait(lambda: not playground.is_moving)
    lengths, work = np.diff(window.painted, axis=0).T
    return float(1 / lengths.mean()), float(1000 * work.mean()), float(1000 * np.percentile(lengths, 99))


def main():
    app, theme = application(), load_theme("light")
    apply_theme(theme)
    host = QWidget()
    window = TimedWindow(host, Session(host, theme))
    window.show()
    gc.freeze()
    print_versions("PySide6-Essentials")
    print(f"Platform {app.platformName()}, best of {RUNS} runs")
    print_header("Case", "Window", "Frames a second", "Work per frame, ms", "Slowest 1% of frames, ms")
    for name, (changes, layers, is_presented) in CASES.items():
        if is_presented != window.isFullScreen():
            window.toggle_presenting()
        best = max(play(window, changes, layers) for _ in range(RUNS))
        print_row(name, f"{window.width()} x {window.height()}", *best)
    window.close()


if __name__ == "__main__":
    main()
