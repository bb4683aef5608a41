"""How fluid the window is: start-up, its longest stalls at scale, and the time of a frame.

    python scripts/benchmark_window.py [start] [training] [stalls] [frames] [past_memory] [--rows N] [--side N]

A stall is the longest gap between the beats of a 1 ms timer on the GUI thread. Run it on a display, or under Xvfb.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QCoreApplication, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QEnterEvent, QWheelEvent
from PySide6.QtTest import QTest
from staging import stage_window

import somviewer as sv
from somviewer.gui.files.figures import FigureChoice
from somviewer.gui.files.table_dialog import TableChoice
from somviewer.gui.shell.application import warm_up
from somviewer.gui.tasks import TASKS
from somviewer.workspace import edits
from somviewer.workspace.view_options import Display, Listing
from tests.gui.driving import (
    NO_KEY,
    below,
    click,
    drag,
    main_view,
    selection,
    set_form,
    settle,
    show,
    unit_point,
)

# In place of the event loop: wait until the window is on screen and painted, and leave.
FIRST_PAINT = """
import os
from PySide6.QtWidgets import QApplication
def leave(*_):
    while not any(window.isExposed() for window in QApplication.topLevelWindows()):
        QApplication.processEvents()
    QApplication.processEvents()
    os._exit(0)
QApplication.exec = QApplication.exec_ = leave
"""
STARTS = {
    "bare pyqtgraph window": [
        "-c",
        f"{FIRST_PAINT}import pyqtgraph as pg; pg.mkQApp(); w = pg.PlotWidget(); w.show(); pg.exec()",
    ],
    "somviewer's first screen": ["-c", f"{FIRST_PAINT}from somviewer.cli import main; main([])"],
    "somviewer --help": ["-m", "somviewer", "--help"],
}


def start_up() -> None:
    times: dict[str, list[float]] = {name: [] for name in STARTS}
    for _ in range(7):
        for name, arguments in STARTS.items():
            started = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True, timeout=20)
            times[name].append(time.perf_counter() - started)
    bare = statistics.median(times["bare pyqtgraph window"])
    for name, each in times.items():
        print(f"{name:28}{statistics.median(each):6.2f} s {statistics.median(each) / bare:5.2f}x")


def clustered(rows: int, features: int = 32) -> sv.Dataset:
    random = np.random.default_rng(0)
    group = random.integers(8, size=rows)
    values = random.normal(size=(rows, features)) + 2 * random.normal(size=(8, features))[group]
    names = [f"f{index}" for index in range(features)]
    return sv.Dataset(values.round(4), names, {"kind": np.array(list("abcdefgh"))[group]})


def watch(window, title: str, action: Callable[[], object], until: Callable[[], object] | None = None) -> None:
    """Do something, run the event loop until the window is idle, and print the time and the longest stall."""
    loop, beats = QEventLoop(), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if len(beats) > 4 and (until() if until else window.session.is_idle):
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    action()
    loop.exec()
    timer.stop()
    QCoreApplication.processEvents()
    beats.append(time.perf_counter())
    print(f"{title:44}{beats[-1] - beats[0]:8.2f} s {1000 * np.diff(beats).max():6.0f} ms", flush=True)


def wait(window, title: str, action: Callable[[], object], seconds: float) -> None:
    over = time.monotonic() + seconds
    watch(window, title, action, lambda: time.monotonic() > over)


def training(window, folder: Path, rows: int, side: int) -> None:
    sv.write_data(clustered(rows), folder / "rows.csv")
    workspace = window.workspace
    print(f"{f'{rows:,} x 32 on {side} x {side}':44}{'took':>10}{'stall':>10}")
    watch(window, "open the CSV", lambda: window.opening.open([folder / "rows.csv"]))
    set_form(window, size=[side, side])
    watch(
        window,
        "start training",
        lambda: click(window.toolbar.buttons["train"]),
        lambda: workspace.live and len(workspace.live.map.training.curve) > 1,
    )
    watch(window, "Stop, until the partial map is kept", lambda: click(window.status.stop), lambda: workspace.map)
    watch(window, "measure it", lambda: None)
    watch(window, "train and measure", lambda: click(window.toolbar.buttons["train"]))
    watch(window, "save", lambda: window.saving.save_to(folder / "work.som.h5"))
    for choice in ("dark", "light"):
        watch(window, f"{choice} theme", lambda choice=choice: window.choose_theme(choice))


def stalls(window, folder: Path, side: int) -> None:
    """On the map that `training` leaves."""
    workspace, canvas, table = window.workspace, main_view(window).canvas, below(window).table
    corners = [unit_point(canvas, unit) for unit in (0, side // 2, side * side - side // 2, side * side - side)]
    watch(
        window,
        "click a unit",
        lambda: click(canvas.viewport(), unit_point(canvas, int(workspace.request().evaluation.hits.argmax()))),
    )
    watch(window, "lasso half the map", lambda: drag(canvas.viewport(), corners))
    for key in ("column:f3", "column:kind", "measure:steps"):
        watch(window, f"sort by {key.partition(':')[2]}", lambda key=key: workspace.set(Listing, sort_by=key))
    watch(window, "find", lambda: below(window).search.setText("f1 > 0"))
    watch(window, "click a row", lambda: click(table.viewport(), QPoint(20, 25)))
    watch(window, "select all listed rows", lambda: QTest.keyClick(table, "a", Qt.KeyboardModifier.ControlModifier))
    for task in TASKS:
        point = partial(QCoreApplication.sendEvent, window.tasks.buttons[task], QEnterEvent(*[QPointF()] * 3))
        wait(window, f"point at {task}", point, 0.2)
        watch(window, f"task {task}", lambda task=task: window.tasks.show_task(task))
        for tabs in (window.tasks.current.main, window.tasks.current.below, window.tasks.current.side):
            for name in [name for name, tab in tabs.tabs.items() if tab.is_useful(workspace)][1:]:
                watch(window, f"  show {name}", lambda tabs=tabs, name=name: tabs.show_page(name))
    show(window, view="u-matrix", lower="rows", side="selection")
    for change in (
        {"heights": "u-star"},
        {"heights": "expanded"},
        {"paths": "totals"},
        {"crossed_edges": True},
        {"colour_by": "f2"},
    ):
        watch(
            window,
            "{} = {}".format(*next(iter(change.items()))),
            lambda change=change: workspace.set(Display, **change),
        )
    for name in ("figure.png", "figure.pdf"):
        watch(
            window,
            f"export {name}",
            lambda name=name: window.exports.write_figure(FigureChoice("hits", 800, 560), folder / name),
        )
    watch(window, "export all rows", lambda: window.exports.write_table(TableChoice(False, False), folder / "out.csv"))
    watch(window, "write the report", lambda: window.exports.write_report(folder / "report.html"))


def past_memory(window, folder: Path) -> None:
    """Run this part alone, since it reads the memory of the whole process."""
    piece, process, held = clustered(100_000, 128).values.astype(np.float32), psutil.Process(), []
    with (folder / "large.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (8_000_000, 128)})
        for part in range(80):
            (piece + np.float32(part / 800)).tofile(file)
    del piece
    meter = QTimer(interval=10)
    meter.timeout.connect(lambda: held.append(process.memory_info().rss / 1e6))
    meter.start()
    set_form(window, size=[20, 20], epochs=3)
    watch(window, "open a 4.1 GB .npy file", lambda: window.opening.open([folder / "large.npy"]))
    watch(window, "train 3 epochs on 20 x 20, and measure", lambda: click(window.toolbar.buttons["train"]))
    print(f"at most {max(held):.0f} MB; row {selection(window).row + 1:,} is selected")


def frames(window, side: int) -> None:
    data = clustered(30_000)
    edits.add(window.workspace, [data], [sv.train(data, sv.Grid(side, side), epochs=3)])
    window.workspace.options.clear()
    show(window)
    canvas, middle = main_view(window).canvas, main_view(window).canvas.viewport().rect().center()

    def zoom(step: int) -> None:
        turn, at = QPoint(0, 60 if step < 30 else -60), QPointF(middle)
        canvas.wheelEvent(
            QWheelEvent(at, at, QPoint(), turn, Qt.MouseButton.NoButton, NO_KEY, Qt.ScrollPhase.NoScrollPhase, False)
        )

    def pan(step: int) -> None:
        if step == 0:
            QTest.mousePress(canvas.viewport(), Qt.MouseButton.RightButton, NO_KEY, middle)
        QTest.mouseMove(canvas.viewport(), middle + QPoint(8 + 2 * step, step))
        if step == 49:
            QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.RightButton, NO_KEY, middle + QPoint(100, 50))

    moves = {
        "hover": lambda step: QTest.mouseMove(canvas.viewport(), middle + QPoint(3 * step - 70, step)),
        "recolour": lambda step: window.workspace.set(Display, colour_by=("kind", "f1")[step % 2]),
        "zoom": zoom,
        "pan": pan,
    }
    for name, move in moves.items():
        times = []
        for step in range(50):
            started = time.perf_counter()
            move(step)
            # One turn of the event loop hands on the change, and the next paints it.
            QCoreApplication.processEvents()
            QCoreApplication.processEvents()
            times.append(1000 * (time.perf_counter() - started))
            settle(window)
        median, slow = np.percentile(times, [50, 95])
        print(f"{side} x {side} {name:10} median {median:5.1f} ms, 95th percentile {slow:5.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["start", "stalls", "frames"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--side", type=int, default=100)
    parsed = parser.parse_args()
    if "start" in parsed.parts:
        start_up()
    with tempfile.TemporaryDirectory() as folder, stage_window() as window:
        warm_up(window.session)
        window.tasks.prepare()
        wait(window, "the first screen", lambda: None, 2)
        if {"training", "stalls"} & {*parsed.parts}:
            training(window, Path(folder), parsed.rows, parsed.side)
        if "stalls" in parsed.parts:
            stalls(window, Path(folder), parsed.side)
        if "past_memory" in parsed.parts:
            past_memory(window, Path(folder))
        for side in (20, 100, 300) if "frames" in parsed.parts else ():
            window.workspace.reset(type(window.workspace.state)(), {}, None)
            frames(window, side)


if __name__ == "__main__":
    main()
