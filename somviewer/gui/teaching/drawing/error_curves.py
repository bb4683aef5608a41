"""One of the two errors over the course of a run, for each learner."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from somviewer.core.palettes import CLASSES
from somviewer.core.wording import number, percent
from somviewer.gui.map.curves import curve_chart
from somviewer.gui.rendering.charts import Chart
from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.marks import draw_lines
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.teaching.drawing.backdrop import Backdrop, Backdrops
from somviewer.gui.teaching.drawing.panes import HELD_OUT
from somviewer.workspace.teaching.scene import Scene
from somviewer.workspace.themes import Theme

ERROR_TITLES = "Quantization error", "Topographic error"
_RELATIVES = {"cells": CLASSES[2], "mscl": CLASSES[3]}


@dataclass(frozen=True, eq=False)
class ErrorCurves:
    """`which` is 0 for quantization error and 1 for topographic error."""

    which: int
    theme: Theme
    box: QRectF
    axes: Backdrop

    @classmethod
    def of(
        cls, scene: Scene, which: int, theme: Theme, box: QRectF, ratio: float | None, made: Backdrops
    ) -> "ErrorCurves":
        highest = np.fmax.reduce(scene.errors[..., 0], axis=None, initial=0) or 1
        if scene.shows_held_out and scene.now:
            # The gap between the two curves is the point, and their early peak would dwarf it.
            highest = min(highest, 2 * scene.errors[-1, ..., 0].max()) or highest
        # The axis changes in steps, or it would be drawn again for every frame.
        top = 105 if which else 1.05 * 1.5 ** math.ceil(math.log(highest, 1.5))
        lines = key_height(_key(scene, which, theme), box.width() - 20)
        chart = Chart("", (0, scene.setup.steps), (0, top))
        return cls(which, theme, box, made.get(chart, theme, box.adjusted(0, lines, 0, 0), ratio))

    def draw(self, painter: QPainter, scene: Scene) -> None:
        self.axes.draw(painter)
        draw_key(painter, self.box.adjusted(10, 4, -10, 0), _key(scene, self.which, self.theme), self.theme)
        if not scene.now:
            return
        frame, last = self.axes.frame, len(scene.errors) - 1
        shown = np.append(np.arange(0, last, 1 if scene.setup.is_batch else len(scene.names) + 1), last)
        steps, values = np.take(scene.marks, shown), scene.errors[shown, ..., self.which] * (100 if self.which else 1)
        draw_lines(painter, frame.pixels([[(scene.now.step, end) for end in frame.y]]), self.theme.faint, 1)
        painter.save()
        painter.setClipRect(frame.area.adjusted(-5, -2, 5, 5))
        for lane, rows, _, colour in _series(scene, self.theme):
            points = np.column_stack([steps, values[:, lane, rows]])
            for layer in curve_chart("", points, colour, frame.x).layers:
                layer(painter, frame)
        painter.restore()


def _series(scene: Scene, theme: Theme) -> list[tuple[int, int, str, str]]:
    """Each curve's learner, its rows (1 for those held out), its name and its colour."""
    colours = theme.accent, *(_RELATIVES[name] for name in scene.setup.beside)
    series = []
    for lane, (name, colour) in enumerate(zip(scene.names, colours, strict=True)):
        series.append((lane, 0, name, colour))
        if scene.shows_held_out:
            series.append((lane, 1, "held out", colour.replace("#", "#70") if scene.setup.beside else HELD_OUT))
    return series


def _key(scene: Scene, which: int, theme: Theme) -> list[KeyEntry]:
    entries = [KeyEntry("title", ERROR_TITLES[which])]
    for lane, rows, name, colour in _series(scene, theme) if scene.now else ():
        value = scene.figures[lane, rows, which]
        figure = "n/a" if math.isnan(value) else percent(value) if which else number(value, 3)
        entries.append(KeyEntry("line", f"{name} {figure}", colour))
    return entries
