"""Rasters: how well half of Indian Pines predicts the rest, and the window's stalls on a large scene.

    python scripts/benchmark_places.py [--pines FILE.npz] [--side N]

The .npz file has the whole scene's `bands` and `classes`. Stalls are measured as in benchmark_window.py.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import psutil
import tifffile
from benchmark_window import watch
from PySide6.QtCore import QPoint, QPointF, QTimer
from scipy.spatial import KDTree
from staging import stage_window

import somviewer as sv
from somviewer.gui.shell.application import warm_up
from somviewer.resources import resource
from somviewer.workspace.map.place_options import PlaceOptions
from tests.gui.driving import click, drag, main_view, settle, unit_point, wait_until

EXAMPLE = resource("examples", "indian-pines.tif")


def accuracy(data: sv.Dataset, target: str) -> None:
    truth, scores = data.labels[target], []
    for seed in range(5):
        known = np.random.default_rng(seed).permutation(np.flatnonzero(truth != ""))
        learn, test = known[::2], known[1::2]
        som = sv.train(data, rows=learn, targets=target, seed=seed)
        scaled = (data.values - data.values[learn].mean(0)) / data.values[learn].std(0)
        codes = data.column(target).categories.codes
        near = codes[learn][KDTree(scaled[learn]).query(scaled[test], 5)[1]]
        votes = np.array([np.bincount(each).argmax() for each in near])
        scores.append([(som.predict(data.take(test))[target] == truth[test]).mean(), (votes == codes[test]).mean()])
    own, peer = np.array(scores).T
    print(
        f"{len(data.names)} bands: {own.mean():.1%} ({own.min():.1%} to {own.max():.1%}); 5 nearest {peer.mean():.1%}"
    )


def write_scene(path: Path, side: int) -> None:
    """Six bands of the example, repeated and with noise."""
    patch = tifffile.imread(EXAMPLE)[2:48:8].transpose(1, 2, 0)
    lines = np.arange(side) // 4 % len(patch)
    noise = np.random.default_rng(0).integers(0, 60, (side, side, 6), np.uint16)
    tifffile.imwrite(path, patch[np.ix_(lines, lines)] + noise, photometric="minisblack", planarconfig="contig")


def stalls(window, folder: Path) -> None:
    watch(window, "open", lambda: window.opening.open([folder / "scene.tif"]))
    watch(window, "train, segment and draw", window.commands["train"].trigger)
    view, steps = main_view(window), []
    ground, middle = view.ground, view.ground.sheet.area.center()

    def gesture(step) -> None:
        """120 steps, at the 60 a second of a mouse."""
        steps[:] = range(120)
        timer = QTimer(window, interval=16)
        timer.timeout.connect(lambda: step(steps.pop()) if steps else timer.stop())
        timer.start()

    def is_over() -> bool:
        return not steps and window.session.is_idle

    watch(window, "zoom", lambda: gesture(lambda _: ground.zoom_at(middle, 1.015)), is_over)
    watch(window, "pan", lambda: gesture(lambda _: ground.pan(QPointF(), np.array([7, 4]))), is_over)
    corners = [middle.toPoint() + QPoint(*each) for each in ((0, 0), (120, 0), (120, 120), (0, 120))]
    watch(window, "lasso on the ground", lambda: drag(ground.viewport(), corners))
    watch(window, "click a unit", lambda: click(view.canvas.viewport(), unit_point(view.canvas, 100)))
    for show in ("map_colours", "quantization_error", "topographic_error"):
        watch(window, f"colour by {show}", lambda show=show: window.workspace.set(PlaceOptions, show=show))
    watch(window, "export the segments", lambda: window.exports.write_raster("segment", folder / "segments.tif"))
    watch(window, "export all results", lambda: window.exports.write_raster(None, folder / "results.tif"))
    print(f"{window.workspace.map.graph}, {psutil.Process().memory_info().rss / 1e9:.1f} GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--pines", type=Path)
    parser.add_argument("--side", type=int, default=4000, help="0 leaves the window out")
    parsed = parser.parse_args()
    if parsed.pines:
        accuracy(sv.read_data(EXAMPLE), "crop")
        accuracy(sv.read_data(parsed.pines, holds="pixels"), "classes")
    if parsed.side:
        with tempfile.TemporaryDirectory() as folder, stage_window() as window:
            write_scene(Path(folder) / "scene.tif", parsed.side)
            warm_up(window.session)
            window.tasks.prepare()
            wait_until(lambda: "training" in window.tasks.page("map").below.made)
            settle(window)
            stalls(window, Path(folder))
