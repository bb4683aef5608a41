"""Make the pictures in docs/images from the real window.

python scripts/screenshots.py
"""

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication, QWidget
from staging import ROOT, stage_window

from somviewer.gui.shell.window import MainWindow
from somviewer.gui.teaching.colours_window import ColoursWindow
from somviewer.gui.teaching.playground_window import PlaygroundWindow
from somviewer.workspace import edits
from somviewer.workspace.map import findings
from somviewer.workspace.map.best_map import search_of, visit
from somviewer.workspace.state import State
from somviewer.workspace.teaching.lessons import LESSONS
from tests.gui.driving import (
    main_view,
    open_example,
    settle,
    train,
    wait_until,
)

IMAGES = ROOT / "docs" / "images"


def shoot(window: QWidget, name: str) -> None:
    settle(window)
    path = IMAGES / f"{name}.png"
    window.grab().save(str(path))
    with Image.open(path) as image:
        image.convert("RGB").save(path, optimize=True)


def analysis(window: MainWindow) -> None:
    workspace = window.workspace
    open_example(window, "penguins.csv")
    settle(window)
    train(window)
    settle(window)
    workspace.select_rows(int(workspace.request().evaluation.path_steps.argmax()))
    shoot(window, "window")
    window.show_page(view="net")
    shoot(window, "net")
    window.show_page(view="overview", lower="errors", side="health")
    shoot(window, "overview")
    window.show_page(view="clusters", lower="rows", side="clusters")
    settle(window)
    labels, evaluation = findings.clusters(workspace, workspace.map).labels, workspace.request().evaluation
    heaviest = labels == labels[evaluation.map.prototypes[:, -1].argmax()]
    edits.name_units(workspace, "cluster_names", heaviest, "Heavy birds")
    workspace.select_units(heaviest)
    shoot(window, "clusters")
    workspace.select_rows(int(evaluation.path_steps.argmax()))
    window.choose_theme("dark")
    window.show_page(view="components", side="selection")
    settle(window)
    workspace.hover(20)
    shoot(window, "components")
    window.choose_theme("light")


def choosing(window: MainWindow) -> None:
    workspace = window.workspace
    window.commands["find_best"].trigger()
    shoot(window, "choosing")
    visit(workspace, search_of(workspace.data).selection.candidates[5])
    window.show_page(view="compare")
    settle(window)
    workspace.select_units(np.array([1, 2, 9]))
    shoot(window, "compare")


def monitoring(window: MainWindow) -> None:
    window.workspace.reset(State(), {}, None)
    window.commands["monitor_example"].trigger()
    settle(window)
    player = main_view(window).player
    player.play(False)
    player.slider.setValue(169)
    shoot(window, "monitoring")


def teaching(window: MainWindow) -> None:
    window.commands["lesson_errors"].trigger()
    room = next(each for each in QApplication.topLevelWidgets() if isinstance(each, PlaygroundWindow))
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
        for tour in (analysis, choosing, monitoring, teaching):
            tour(window)


if __name__ == "__main__":
    main()
