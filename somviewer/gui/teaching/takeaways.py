"""What a lecturer takes away from the playground: any pane as a figure, and the run as an animation."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage

from somviewer.core.maps.map import Map
from somviewer.core.progress import observing
from somviewer.core.teaching.probing import ErrorRegions, regions
from somviewer.core.teaching.toys import Toy
from somviewer.gui.base.session import Session
from somviewer.gui.files.figures import Figure
from somviewer.gui.rendering.charts import PlotFrame
from somviewer.gui.teaching.classroom import figure_of
from somviewer.gui.teaching.drawing.backdrop import Backdrops, blank_image
from somviewer.gui.teaching.drawing.board import Board, Part
from somviewer.gui.teaching.stage import Stage
from somviewer.workspace.teaching.image_files import write_animation
from somviewer.workspace.teaching.playground_state import Playground
from somviewer.workspace.teaching.scene import Scene
from somviewer.workspace.themes import load_theme

SIZE = QSizeF(960, 600)
MOST_FRAMES = 100


def pane_figures(scene: Scene, view: np.ndarray) -> dict[str, Figure]:
    """The whole picture and each pane by title, on white and in one size whatever the window's."""
    scene, theme = replace(scene, is_moving=False), load_theme("light")
    board = Board.of(scene, theme, SIZE, None, view, Backdrops())
    sharp = partial(_regions, ratio=3)
    whole: Part = QRectF(QPointF(), SIZE), partial(board.paint, scene=scene, find_regions=sharp)
    parts = {"Whole picture": whole} | board.parts(scene, sharp)
    return {title: figure_of(title, box, draw, theme) for title, (box, draw) in parts.items()}


def export_animation(session: Session, playground: Playground, stage: Stage, path: Path) -> None:
    """The run as recorded, trained to its end if need be, with the layers and the zoom that are on show."""
    if not playground.run:
        return
    run, dials, view = playground.run.fork(), playground.dials, stage.view
    scene = replace(playground.scene, slow=None, is_moving=True)

    def scene_at(mark: int) -> Scene:
        return replace(scene, now=run.history[mark], errors=run.errors[: mark + 1])

    def film(_: None) -> None:
        marks = np.unique(np.linspace(0, len(run.marks) - 1, MOST_FRAMES).round().astype(int)).tolist()
        board = Board.of(scene_at(marks[-1]), session.theme, SIZE, 1, view, stage.backdrops)

        def draw(index: int) -> np.ndarray:
            image = blank_image(SIZE, 1)
            with observing(None):
                board.draw(image, scene_at(marks[index]), _regions)
            return _pixels(image)

        session.run(
            f"Writing {path.name}",
            lambda _: write_animation(path, draw, len(marks)),
            lambda _: session.noticed.emit(f"Saved {path.name}."),
        )

    session.run("Finishing the run", lambda _: run.finish(dials), film)


def _regions(som: Map, toy: Toy, frame: PlotFrame, ratio: float = 1) -> ErrorRegions:
    return regions(som, toy, frame.x, frame.y, round(ratio * frame.area.width()), round(ratio * frame.area.height()))


def _pixels(image: QImage) -> np.ndarray:
    packed = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(packed.constBits(), np.uint8).reshape(image.height(), image.width(), 4)[..., :3].copy()
