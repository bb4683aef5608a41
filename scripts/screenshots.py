"""Make the pictures in docs/images from the real window.

python scripts/screenshots.py
"""

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication, QWidget
from staging import ROOT, stage_window

from somviewer.gui.map.place.place_example import scene_example
from somviewer.gui.predict.learning_runs import start_learning
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.gui.shell.window import MainWindow
from somviewer.gui.teaching.colours_window import ColoursWindow
from somviewer.gui.teaching.playground_window import PlaygroundWindow
from somviewer.gui.widgets.status import StatusLine
from somviewer.workspace.map.best_map import open_candidate
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import State
from somviewer.workspace.teaching.lessons import LESSONS
from somviewer.workspace.view_options import Display
from tests.gui.driving import (
    evaluation,
    figure,
    open_dialog,
    open_example,
    settle,
    show,
    train,
    wait_until,
)

IMAGES = ROOT / "docs" / "images"


def shoot(window: QWidget, name: str) -> None:
    window.resize(1280, 720)
    settle(window)
    settle(window)
    for line in window.findChildren(StatusLine):
        line.progress.hide()
        line.text.clear()
    path = IMAGES / f"{name}.png"
    window.grab().save(str(path))
    with Image.open(path) as image:
        image.convert("RGB").save(path, optimize=True)


def penguins(window: MainWindow) -> None:
    window.workspace.reset(State(), {}, None)
    open_example(window, "penguins.csv")


def analysis(window: MainWindow) -> None:
    workspace = window.workspace
    penguins(window)
    train(window)
    furthest = int(evaluation(window).path_steps.argmax())
    workspace.select_rows(furthest)
    shoot(window, "window")
    show(window, view="net")
    shoot(window, "net")
    show(window, view="overview", lower="errors", side="health")
    shoot(window, "overview")
    show(window, view="codes", lower="rows", side="selection")
    window.commands["export_figure"].trigger()
    open_dialog().resize(1000, 560)
    settle(window)
    settle(window)
    open_dialog().grab().save(str(IMAGES / "figure.png"))
    open_dialog().reject()
    window.choose_theme("dark")
    show(window, view="components")
    window.session.hovered.emit(20)
    shoot(window, "components")
    window.session.hovered.emit(None)
    window.choose_theme("light")
    workspace.select(Selection())
    show(window, "segments")
    window.commands["suggest_names"].trigger()
    shoot(window, "clusters")


def scene(window: MainWindow) -> None:
    window.workspace.reset(State(), {}, None)
    scene_example(window.session).start()
    shoot(window, "place")


def weather(window: MainWindow) -> None:
    window.workspace.reset(State(), {}, None)
    next(tile for tile in window.welcome.examples if tile.accessibleName() == "Weather types").click()
    shoot(window, "weather-types")


def choosing(window: MainWindow) -> None:
    workspace = window.workspace
    penguins(window)
    train(window)
    window.commands["find_best"].trigger()
    shoot(window, "choosing")
    open_candidate(workspace, workspace.data.search.candidates[5])
    show(window, view="compare")
    workspace.select_rows(np.isin(evaluation(window).bmu, [1, 2, 9]))
    shoot(window, "compare")


def predicting(window: MainWindow) -> None:
    penguins(window)
    start_learning(window.session, "sex")
    shoot(window, "predict")


def monitoring(window: MainWindow) -> None:
    window.workspace.reset(State(), {}, None)
    window.commands["monitor_example"].trigger()
    shoot(window, "monitoring")


def names(window: MainWindow) -> None:
    window.workspace.reset(State(), {}, None)
    open_example(window, "welfare.csv")
    train(window)
    window.workspace.set(Display, names="country")
    style = FigureStyle("A map of countries by health and wealth")
    figure(window, "u-matrix", style=style).write(IMAGES / "names.png", 130)


def teaching(window: MainWindow) -> None:
    window.commands["lesson_errors"].trigger()
    room = next(each for each in QApplication.topLevelWidgets() if isinstance(each, PlaygroundWindow))
    room.resize(1280, 720)
    room.teach(LESSONS["errors"], 3)
    wait_until(lambda: not room.playground.is_moving)
    # The error regions are drawn coarsely at first, and sharply once they have been computed.
    for _ in range(2):
        room.stage.repaint()
        settle(room)
    shoot(room, "playground")
    window.commands["colours"].trigger()
    shoot(next(each for each in QApplication.topLevelWidgets() if isinstance(each, ColoursWindow)), "colours")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with stage_window() as window:
        window.resize(1280, 720)
        for tour in (analysis, choosing, predicting, scene, weather, monitoring, names, teaching):
            tour(window)


if __name__ == "__main__":
    main()
