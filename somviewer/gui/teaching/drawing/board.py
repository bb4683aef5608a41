"""A whole scene as one picture. The window, the animation and exported figures all draw through this."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from somviewer.core.wording import counted, number
from somviewer.gui.base.theme import BMU, BROKEN, font
from somviewer.gui.rendering.charts import Chart
from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.marks import CENTRE, draw_text, text_width
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.styles import Drawing
from somviewer.gui.teaching.drawing.backdrop import Backdrop, Backdrops
from somviewer.gui.teaching.drawing.error_curves import ERROR_TITLES, ErrorCurves
from somviewer.gui.teaching.drawing.panes import (
    ERROR_SHADE,
    HELD_OUT,
    LIGHT,
    SAMPLE,
    TOUR,
    FindRegions,
    Panes,
    rows_layer,
)
from somviewer.gui.teaching.drawing.worked_table import TABLE_HEIGHT, draw_fitted, draw_worked_table
from somviewer.workspace.teaching.scene import Scene, spelled_out
from somviewer.workspace.teaching.slow_steps import SlowStep, SlowUpdate
from somviewer.workspace.themes import Theme

_READOUT, _LINE = 44, 20
# Where a pane lies on the board, and how to draw it there.
Part = tuple[QRectF, Drawing]


@dataclass(frozen=True, eq=False)
class Board:
    """Where each part of a scene goes, at `ratio` pixels to the unit, with a plane and a map per learner.

    Without a `ratio` it draws shapes, for a figure. Making it needs the GUI thread. Any thread may then draw that
    scene, or an earlier one of the same run. The worked table of a slow step takes the place of the `curves`.
    """

    theme: Theme
    ratio: float | None
    planes: list[Backdrop]
    maps: list[QRectF]
    key: QRectF
    curves: list[ErrorCurves]

    @classmethod
    def of(
        cls, scene: Scene, theme: Theme, size: QSizeF, ratio: float | None, view: np.ndarray, made: Backdrops
    ) -> "Board":
        """`view` is the lowest and the highest x and y of input space to show."""
        width, lanes, toy = int(size.width()), len(scene.names), scene.toy
        below = TABLE_HEIGHT if scene.worked else round(min(max(0.22 * size.height(), 104), 170))
        # The curves give way where the panes need the room: in a small window, and for several pictures of the map.
        below *= bool(scene.worked) or (size.height() > 380 and scene.layers.view not in ("components", "errors"))
        key = QRectF(12, 0, width - 24, key_height(_key(scene, theme), width - 24))
        key.moveBottom(int(size.height()) - below - _READOUT)
        if lanes == 1:
            left = round((0.56 if scene.layers.view == "places" else 0.46) * width)
            planes, maps = [QRectF(0, 0, left, key.top())], [QRectF(left, 0, width - left, key.top())]
        else:
            across, down = width // lanes, round(0.63 * key.top())
            planes = [QRectF(lane * across, 0, across, down) for lane in range(lanes)]
            maps = [QRectF(lane * across, down, across, key.top() - down) for lane in range(lanes)]
        x, y = map(tuple, view.T.tolist())
        rows = toy, scene.shows_held_out, scene.layers.voronoi or scene.layers.errors
        layers, backdrops = [rows_layer(*rows, theme)], []
        for name, box in zip(scene.names, planes, strict=True):
            chart = Chart(f"{name} in input space", x, y, layers, x_label=toy.caption, equal=toy.same_scale)
            backdrops.append(made.get(chart, theme, box, ratio, *rows))
        half = QRectF(0, key.bottom() + _READOUT, width // 2, below)
        shown = (0, 1) if below and not scene.worked else ()
        curves = [ErrorCurves.of(scene, i, theme, half.translated(i * half.width(), 0), ratio, made) for i in shown]
        return cls(theme, ratio, backdrops, maps, key, curves)

    def panes(self, scene: Scene) -> list[Panes]:
        return [
            Panes(scene, som, None if lane else scene.slow, plane.frame, box.adjusted(12, 26, -12, -4), self.theme)
            for lane, (som, plane, box) in enumerate(
                zip(scene.now.maps if scene.now else (), self.planes, self.maps, strict=False)
            )
        ]

    def draw(self, image: QImage, scene: Scene, find_regions: FindRegions, pointer: QPointF | None = None) -> None:
        image.setDevicePixelRatio(self.ratio or 1)
        image.fill(QColor(self.theme.surface))
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter, scene, find_regions, pointer)

    def paint(self, painter: QPainter, scene: Scene, find_regions: FindRegions, pointer: QPointF | None = None) -> None:
        """The unit under `pointer` is ringed in both of its panes."""
        theme = self.theme
        for plane in self.planes:
            plane.draw(painter)
        for lane, panes in enumerate(self.panes(scene)):
            pointed = None if pointer is None else panes.unit_at(pointer)
            panes.draw_plane(painter, find_regions, pointed)
            self._draw_map(painter, panes, lane, pointed)
            self._draw_sum(painter, panes, lane)
        if scene.slow:
            self._draw_parts(painter, scene.slow)
        elif not scene.now:
            painter.setFont(font(16))
            painter.setPen(QColor(theme.muted))
            painter.drawText(self.planes[0].frame.area, CENTRE, "Drag here to paint some points.")
        elif not scene.layers.probe:
            draw_fitted(painter, self._line(0), scene.headline, theme.text, bold=True)
            draw_text(painter, self._line(1), scene.last_step, theme.muted, size=14)
        draw_key(painter, self.key, _key(scene, theme), theme)
        if scene.worked:
            draw_worked_table(painter, self._table, scene.worked, theme)
        for curves in self.curves:
            curves.draw(painter, scene)

    def parts(self, scene: Scene, find_regions: FindRegions) -> dict[str, Part]:
        """Each pane by its title, to be drawn alone."""

        def plane(painter: QPainter, lane: int, panes: Panes, key: QRectF) -> None:
            self.planes[lane].draw(painter)
            panes.draw_plane(painter, find_regions)
            draw_key(painter, key, entries, self.theme)

        parts, entries = dict[str, Part](), _key(scene, self.theme)
        for lane, (name, panes) in enumerate(zip(scene.names, self.panes(scene), strict=False)):
            box, whose = self.planes[lane].box, f" of {name}" * (len(scene.names) > 1)
            key = QRectF(box.left() + 12, box.bottom(), box.width() - 24, key_height(entries, box.width() - 24))
            parts[f"Input space{whose}"] = box.united(key), partial(plane, lane=lane, panes=panes, key=key)
            parts[f"Map{whose}"] = self.maps[lane], partial(self._draw_map, panes=panes, lane=lane)
        for curves in self.curves:
            parts[ERROR_TITLES[curves.which]] = curves.box.adjusted(0, 0, 10, 0), partial(curves.draw, scene=scene)
        if worked := scene.worked:
            table = partial(draw_worked_table, box=self._table, slow=worked, theme=self.theme)
            parts["Numbers"] = self._table.adjusted(-12, -6, 12, 0), table
        return parts

    @property
    def _table(self) -> QRectF:
        return QRectF(self.key.left(), self.key.bottom() + _READOUT, self.key.width(), TABLE_HEIGHT)

    def _draw_map(self, painter: QPainter, panes: Panes, lane: int, pointed: int | None = None) -> None:
        panes.draw_map(painter, pointed)
        draw_key(painter, self.maps[lane].adjusted(12, 4, 0, 0), _heading(panes.scene, lane), self.theme)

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
            draw_fitted(painter, box, text, colours[line * (2 if is_error else 1)], bold=not line)

    def _draw_parts(self, painter: QPainter, slow: SlowUpdate) -> None:
        box, texts = self._line(0), [f"{part}. {name}" for part, name in enumerate(slow.parts, 1)]
        size = min(int(14 * (box.width() - 60) / text_width("".join(texts), 14, True)), 14)
        for part, text in enumerate(texts):
            draw_text(
                painter, box, text, self.theme.accent if part == slow.part else self.theme.faint, size=size, bold=True
            )
            box.setLeft(box.left() + text_width(text, size, True) + 18)
        draw_fitted(painter, self._line(1), slow.sentence, self.theme.text)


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
    colouring = ", their features as red, green and blue" if toy.is_3d else ", coloured by place like the map"
    colouring *= layers.view == "places"
    sliced = " in the middle plane" if toy.is_3d else ""
    is_step = isinstance(scene.slow, SlowStep)
    has_probe = layers.probe and not scene.slow
    entries = [
        (len(toy.rows), KeyEntry("disc", f"{counted(len(toy.rows), 'row')}{colouring}", "#6fb59a")),
        (scene.shows_held_out, KeyEntry("disc", "held out", HELD_OUT)),
        (scene.now, KeyEntry("line", "net", theme.text)),
        (scene.tour is not None, KeyEntry("line", "tour", TOUR)),
        (scene.slow and not is_step, KeyEntry("cell", "mean of a unit's rows", SAMPLE)),
        (has_probe or is_step, KeyEntry("disc", "sample" if is_step else "probe", SAMPLE)),
        (has_probe or is_step, KeyEntry("1", "BMU")),
        (scene.slow, KeyEntry("cell", "neighbourhood", LIGHT)),
        (has_probe, KeyEntry("2", "second BMU")),
        (has_probe, KeyEntry("line", "neighbours", BMU)),
        (has_probe, KeyEntry("line", "longer path", BROKEN)),
        (layers.voronoi, KeyEntry("line", f"Voronoi cells{sliced}", theme.accent)),
        (layers.errors, KeyEntry("cell", f"topographic error{sliced}", ERROR_SHADE)),
    ]
    return [entry for is_shown, entry in entries if is_shown]
