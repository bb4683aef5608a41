"""Make the pictures in docs/images from the real window.

python scripts/screenshots.py
"""

from PIL import Image
from PySide6.QtWidgets import QWidget
from staging import ROOT, stage_window

from somviewer.gui.window import MainWindow
from somviewer.workspace import edits, findings
from tests.gui.driving import settle

IMAGES = ROOT / "docs" / "images"


def shoot(window: MainWindow, name: str, widget: QWidget | None = None) -> None:
    settle(window)
    path = IMAGES / f"{name}.png"
    (widget or window).grab().save(str(path))
    with Image.open(path) as image:
        image.convert("RGB").save(path, optimize=True)


def analysis(window: MainWindow) -> None:
    workspace = window.workspace
    window.open_example("penguins.csv")
    settle(window)
    window.trainer.train()
    settle(window)
    workspace.select_rows(int(workspace.evaluation().path_steps.argmax()))
    shoot(window, "window")
    window.show_page(view="net")
    shoot(window, "net")
    window.show_page(view="overview", lower="errors", side="health")
    shoot(window, "overview")
    window.show_page(view="clusters", lower="rows", side="clusters")
    settle(window)
    labels, evaluation = findings.clusters(workspace, workspace.entry).labels, workspace.evaluation()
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


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with stage_window() as window:
        analysis(window)


if __name__ == "__main__":
    main()
