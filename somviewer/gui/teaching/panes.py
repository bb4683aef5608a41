"""One learner's two pictures: its net in input space, and its map."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from somviewer.core.caching import cached_property
from somviewer.core.maps.layout import layout_of
from somviewer.core.maps.map import Map
from somviewer.core.teaching.probing import ErrorRegions, Probe, probe
from somviewer.core.teaching.toys import Toy
from somviewer.gui.base.theme import BROKEN, INK
from somviewer.gui.map.net import goodness_layer
from somviewer.gui.rendering.cell_drawing import draw_cells
from somviewer.gui.rendering.charts import PlotFrame, PlotLayer
from somviewer.gui.rendering.colours import Scale, blended, packed_rgb
from somviewer.gui.rendering.layers import path_layer
from somviewer.gui.rendering.marks import draw_badge, draw_cloud, draw_dots, draw_lines, pen, translucent
from somviewer.gui.rendering.picture import Camera, Frame, MapPicture
from somviewer.workspace.teaching.scene import Scene, SlowStep
from somviewer.workspace.themes import Theme

FindRegions = Callable[[Map, Toy, PlotFrame], ErrorRegions]
SAMPLE, LIGHT, HELD_OUT = "#9448e0", "#f5a800", "#e0315b"
ERROR_SHADE = BROKEN.replace("#", "#66")
# The colours of the plane's corners: bottom left and right, then top left and right.
_CORNERS = np.array([[[0.16, 0.66, 0.55], [0.95, 0.82, 0.25]], [[0.36, 0.58, 0.95], [0.93, 0.48, 0.72]]])


def place_colours(toy: Toy, vectors: np.ndarray) -> np.ndarray:
    """Each vector's own colour if it is one, else the colour of its place in the plane."""
    if toy.is_rgb:
        return packed_rgb(vectors)
    x, y = np.clip((vectors - toy.bounds[0]) / np.ptp(toy.bounds, axis=0), 0, 1).T
    return packed_rgb(np.einsum("yn,xn,yxc->nc", [1 - y, y], [1 - x, x], _CORNERS))


def rows_layer(toy: Toy, held_out: bool, is_faint: bool, theme: Theme) -> PlotLayer:
    """Many rows are drawn small and pale, and paler still where they would hide the regions."""
    is_few = len(toy.rows) < 200
    fade = 0 if is_few else 0.55 if is_faint else 0 if toy.is_rgb else 0.25

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        if held_out:
            draw_cloud(painter, frame.pixels(toy.project(toy.held_out)), HELD_OUT, 1.8, False)
        colours = blended(place_colours(toy, toy.rows), theme.surface, fade)
        draw_coloured(
            painter, frame.pixels(toy.project(toy.rows)), colours, 5.5 if is_few else 3.2 if len(toy.rows) < 800 else 2
        )

    return draw


def draw_coloured(painter: QPainter, pixels: np.ndarray, colours: np.ndarray, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    for (x, y), colour in zip(pixels.tolist(), colours.tolist(), strict=True):
        painter.setBrush(QColor.fromRgba(colour))
        painter.drawEllipse(QPointF(x, y), radius, radius)


def _draw_stencil(painter: QPainter, area: QRectF, where: np.ndarray, colour: QColor) -> None:
    pixels = where * np.uint32(colour.rgba())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, QImage(pixels.data, where.shape[1], where.shape[0], QImage.Format.Format_ARGB32))


@dataclass(frozen=True, eq=False)
class Panes:
    """The map `som` of a scene, with its input space in `plane` and its cells in `area`."""

    scene: Scene
    som: Map
    slow: SlowStep | None
    plane: PlotFrame
    area: QRectF
    theme: Theme

    @cached_property
    def probe(self) -> Probe | None:
        place = self.scene.layers.probe
        return probe(self.som, self.scene.toy, place) if place and not self.scene.slow else None

    @cached_property
    def places(self) -> np.ndarray:
        """Where the units lie in input space."""
        return self.scene.toy.project(self.slow.prototypes if self.slow else self.som.prototypes)

    @cached_property
    def frame(self) -> Frame:
        return Frame.fit(layout_of(self.som.graph), self.area, Camera(), self.theme)

    @cached_property
    def _colours(self) -> np.ndarray:
        if self.slow and self.slow.part >= 2:
            return Scale((self.theme.raised, LIGHT), 0, 1).colours(self.slow.neighbourhood)
        return place_colours(self.scene.toy, self.som.prototypes)

    def unit_at(self, pixel: QPointF) -> int | None:
        """The unit under a pixel of either pane."""
        if self.area.contains(pixel):
            unit = int(self.frame.layout.units_at(self.frame.point(pixel.x(), pixel.y())[None])[0])
            return unit if unit >= 0 else None
        gaps = np.hypot(*(self.plane.pixels(self.places) - (pixel.x(), pixel.y())).T)
        return int(gaps.argmin()) if self.plane.area.contains(pixel) and gaps.min() < 12 else None

    def draw(self, painter: QPainter, find_regions: FindRegions, pointed: int | None) -> None:
        painter.save()
        painter.setClipRect(self.plane.area)
        self._draw_regions(painter, find_regions)
        pixels = self.plane.pixels(self.places)
        self._draw_net(painter, pixels)
        self._draw_sample(painter, pixels)
        self._draw_ring(painter, pixels, pointed)
        painter.setClipRect(self.area.adjusted(-10, -6, 10, 6))
        self._draw_map(painter)
        self._draw_ring(painter, self.frame.pixels(self.frame.layout.positions), pointed)
        painter.restore()

    def _draw_regions(self, painter: QPainter, find_regions: FindRegions) -> None:
        layers = self.scene.layers
        if layers.voronoi or layers.errors:
            found = find_regions(self.som, self.scene.toy, self.plane)
            if layers.errors:
                _draw_stencil(painter, self.plane.area, found.is_error, QColor(ERROR_SHADE))
            if layers.voronoi:
                # A coarse picture has wider borders, which are made fainter to match.
                opacity = min(1, 1.2 * found.bmu.shape[1] / self.plane.area.width())
                _draw_stencil(painter, self.plane.area, found.is_border, translucent(self.theme.accent, opacity))

    def _draw_net(self, painter: QPainter, pixels: np.ndarray) -> None:
        som, text = self.som, self.theme.text
        is_dense = len(som.edges) > 400
        is_coloured = self.scene.toy.is_rgb or (self.slow and self.slow.part >= 2)
        opacity = 0.25 if self.slow or is_coloured else 0.6 if is_dense else 0.75
        width = 1 if is_dense else 1.4 if len(som.edges) >= som.units else 2.4
        draw_lines(painter, pixels[som.edges], translucent(text, opacity), width)
        radius = 2 if is_dense else 3
        if is_coloured:
            draw_cloud(painter, pixels, INK, radius + 2.8, False)
            draw_coloured(painter, pixels, self._colours, radius + 1.9)
        else:
            draw_cloud(painter, pixels, text, radius, False)

    def _draw_sample(self, painter: QPainter, pixels: np.ndarray) -> None:
        if found := self.probe:
            stops = self.places[list(found.path or (found.first, found.second))]
            goodness_layer(np.array(found.place), stops, found.steps, self.theme.text, 0.9)(painter, self.plane)
            draw_dots(painter, [self.plane.pixels(found.place)], SAMPLE, 6.5, halo=True)
        if slow := self.slow:
            toy, (row, winner, *_) = self.scene.toy, slow.facts
            sample = self.plane.pixels(toy.project(toy.rows[row]))
            if slow.part == 3:
                starts = self.plane.pixels(toy.project(slow.before.maps[0].prototypes))
                draw_lines(painter, np.stack([starts, pixels], 1), translucent(LIGHT, 0.9), 2)
            draw_dots(painter, [sample], SAMPLE, 8, halo=True)
            if slow.part:
                draw_lines(painter, np.array([[sample, pixels[winner]]]), SAMPLE, 2, dashed=True)
                draw_badge(painter, pixels[winner], 1, 8)
            painter.setPen(pen(SAMPLE, 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*sample), 22, 22)

    def _draw_map(self, painter: QPainter) -> None:
        som, frame = self.som, self.frame
        if som.grid:
            draw_cells(painter, frame, MapPicture("", som, frame.layout, self._colours))
        else:
            centres = frame.pixels(frame.layout.positions)
            draw_lines(painter, centres[som.edges], QColor(self.theme.muted), 1)
            draw_coloured(painter, centres, self._colours, min(max(0.33 * frame.cell, 2), 10))
        if found := self.probe:
            path_layer(som, found.first, found.second, found.path)(painter, frame)
        if self.slow and self.slow.part:
            draw_badge(painter, frame.centres(self.slow.facts[1]), 1)

    def _draw_ring(self, painter: QPainter, pixels: np.ndarray, unit: int | None) -> None:
        if unit is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for colour, width in ((self.theme.surface, 5), (self.theme.text, 2)):
                painter.setPen(pen(colour, width))
                painter.drawEllipse(QPointF(*pixels[unit]), 10, 10)
