"""A whole scene as one picture. The window, presentation mode and the animation all draw through this."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from somviewer.core.wording import counted, number
from somviewer.gui.base.theme import BROKEN, font
from somviewer.gui.rendering.charts import Chart
from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.marks import CENTRE, draw_text, text_width
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.teaching.backdrop import Backdrop, Backdrops
from somviewer.gui.teaching.error_curves import ErrorCurves
from somviewer.gui.teaching.panes import ERROR_SHADE, HELD_OUT, LIGHT, SAMPLE, FindRegions, Panes, rows_layer
from somviewer.workspace.teaching.scene import PARTS, Scene, SlowStep, spelled_out
from somviewer.workspace.themes import Theme

_READOUT, _LINE = 44, 20


@dataclass(frozen=True, eq=False)
class Board:
    """Where each part of a scene goes, at `ratio` pixels to the unit, with a plane and a map per learner.

    Making it needs the GUI thread. Any thread may then draw that scene, or an earlier one of the same run.
    """

    theme: Theme
    ratio: float
    planes: list[Backdrop]
    maps: list[QRectF]
    key: QRectF
    curves: list[ErrorCurves]

    @classmethod
    def of(cls, scene: Scene, theme: Theme, size: QSizeF, ratio: float, view: np.ndarray, made: Backdrops) -> "Board":
        """`view` is the lowest and the highest x and y of input space to show."""
        width, lanes, toy = int(size.width()), len(scene.names), scene.toy
        below = round(min(max(0.2 * size.height(), 92), 170))
        key = QRectF(12, 0, width - 24, key_height(_key(scene, theme), width - 24))
        key.moveBottom(int(size.height()) - below - _READOUT)
        if lanes == 1:
            left = round(0.56 * width)
            planes, maps = [QRectF(0, 0, left, key.top())], [QRectF(left, 0, width - left, key.top())]
        else:
            across, down = width // lanes, round(0.63 * key.top())
            planes = [QRectF(lane * across, 0, across, down) for lane in range(lanes)]
            maps = [QRectF(lane * across, down, across, key.top() - down) for lane in range(lanes)]
        x, y = map(tuple, view.T.tolist())
        rows = toy, scene.shows_held_out, scene.layers.voronoi or scene.layers.errors
        layers, backdrops = [rows_layer(*rows, theme)], []
        for name, box in zip(scene.names, planes, strict=True):
            chart = Chart(f"{name} in input space", x, y, layers, x_label=toy.caption)
            zoom = "equal" if toy.same_scale else "x"
            backdrops.append(made.get(chart, zoom, theme, box, ratio, *rows))
        half = QRectF(0, key.bottom() + _READOUT, width // 2, below)
        curves = [ErrorCurves.of(scene, i, theme, half.translated(i * half.width(), 0), ratio, made) for i in (0, 1)]
        return cls(theme, ratio, backdrops, maps, key, curves)

    def panes(self, scene: Scene) -> list[Panes]:
        return [
            Panes(scene, som, None if lane else scene.slow, plane.frame, box.adjusted(12, 26, -12, -4), self.theme)
            for lane, (som, plane, box) in enumerate(
                zip(scene.now.maps if scene.now else (), self.planes, self.maps, strict=False)
            )
        ]

    def draw(self, image: QImage, scene: Scene, find_regions: FindRegions, pointer: QPointF | None = None) -> None:
        """The unit under `pointer` is ringed in both of its panes."""
        theme = self.theme
        image.setDevicePixelRatio(self.ratio)
        image.fill(QColor(theme.surface))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for plane in self.planes:
                plane.draw(painter)
            for lane, panes in enumerate(self.panes(scene)):
                panes.draw(painter, find_regions, None if pointer is None else panes.unit_at(pointer))
                draw_key(painter, self.maps[lane].adjusted(12, 4, 0, 0), _heading(scene, lane), theme)
                self._draw_sum(painter, panes, lane)
            if scene.slow:
                self._draw_parts(painter, scene.slow)
            elif not scene.now:
                painter.setFont(font(16))
                painter.setPen(QColor(theme.muted))
                painter.drawText(self.planes[0].frame.area, CENTRE, "Drag here to paint some points.")
            elif not scene.layers.probe:
                draw_text(painter, self._line(0), scene.progress, theme.text, size=14, bold=True)
                draw_text(painter, self._line(1), scene.last_step, theme.muted, size=14)
            draw_key(painter, self.key, _key(scene, theme), theme)
            for curves in self.curves:
                curves.draw(painter, scene)

    def _line(self, number: int) -> QRectF:
        return QRectF(self.key.left(), self.key.bottom() + number * _LINE, self.key.width(), _LINE)

    def _draw_sum(self, painter: QPainter, panes: Panes, lane: int) -> None:
        if not (found := panes.probe):
            return
        is_error = found.steps != 1 and len(panes.som.edges)
        width, colours = self.key.width() / len(self.maps), (self.theme.text, self.theme.muted, self.theme.broken)
        for line, text in enumerate(spelled_out(panes.som, found)):
            box = self._line(line).translated(lane * self.planes[0].box.width(), 0)
            box.setWidth(width)
            _draw_fitted(painter, box, text, colours[line * (2 if is_error else 1)], bold=not line)

    def _draw_parts(self, painter: QPainter, slow: SlowStep) -> None:
        box = self._line(0)
        for part, name in enumerate(PARTS):
            text, is_current = f"{part + 1}. {name}", part == slow.part
            draw_text(painter, box, text, self.theme.accent if is_current else self.theme.faint, size=14, bold=True)
            box.setLeft(box.left() + text_width(text, 14, True) + 18)
        _draw_fitted(painter, self._line(1), slow.sentence, self.theme.text)


def _draw_fitted(painter: QPainter, box: QRectF, text: str, colour: str, bold: bool = False) -> None:
    """A line that gets smaller before it is cut short."""
    size = min(max(int(14 * box.width() / (text_width(text, 14, bold) + 12)), 9), 14)
    draw_text(painter, box, text, colour, size=size, bold=bold)


def _heading(scene: Scene, lane: int) -> list[KeyEntry]:
    assert scene.now
    som = scene.now.maps[lane]
    entries = [KeyEntry("title", "Map" if scene.setup.beside else f"Map of {som.units} units")]
    if not scene.is_moving and len(som.edges):
        goodness, left_out = scene.now.goodness[lane]
        without = f" without {counted(left_out, 'pathless row')}" if left_out else ""
        entries.append(KeyEntry("text", f"goodness {number(goodness, 3)}{without}"))
    return entries


def _key(scene: Scene, theme: Theme) -> list[KeyEntry]:
    layers, toy = scene.layers, scene.toy
    colouring = " in their own colours" if toy.is_rgb else ", coloured by place like the map"
    sliced = " at middle brightness" if toy.is_rgb else ""
    has_probe = layers.probe and not scene.slow
    entries = [
        (len(toy.rows), KeyEntry("disc", f"{counted(len(toy.rows), 'row')}{colouring}", "#6fb59a")),
        (scene.shows_held_out, KeyEntry("disc", "held out", HELD_OUT)),
        (scene.now, KeyEntry("line", "net", theme.text)),
        (has_probe or scene.slow, KeyEntry("disc", "sample" if scene.slow else "probe", SAMPLE)),
        (has_probe or scene.slow, KeyEntry("1", "BMU")),
        (scene.slow, KeyEntry("cell", "neighbourhood", LIGHT)),
        (has_probe, KeyEntry("2", "second BMU")),
        (has_probe, KeyEntry("line", "path", BROKEN)),
        (layers.voronoi, KeyEntry("line", f"Voronoi cells{sliced}", theme.accent)),
        (layers.errors, KeyEntry("cell", f"topographic error{sliced}", ERROR_SHADE)),
    ]
    return [entry for is_shown, entry in entries if is_shown]
