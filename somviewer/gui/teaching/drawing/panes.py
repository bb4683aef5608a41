"""One learner's two pictures: its net in input space, and its map."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from somviewer.core.caching import cached_property
from somviewer.core.maps.map import Map
from somviewer.core.teaching.probing import ErrorRegions, Probe, probe
from somviewer.core.teaching.toys import Toy
from somviewer.gui.base.theme import BROKEN, HALO, INK
from somviewer.gui.map.net import goodness_layer
from somviewer.gui.rendering.charts import PlotFrame, PlotLayer
from somviewer.gui.rendering.colours import Scale, blended, packed_rgb
from somviewer.gui.rendering.marks import (
    draw_badge,
    draw_cloud,
    draw_dots,
    draw_lines,
    draw_tag,
    pen,
    polygon,
    translucent,
)
from somviewer.gui.teaching.drawing.map_pane import MapPane, draw_coloured
from somviewer.workspace.teaching.scene import Scene
from somviewer.workspace.teaching.slow_steps import LAST_PART, SlowEpoch, SlowStep, SlowUpdate
from somviewer.workspace.themes import Theme

FindRegions = Callable[[Map, Toy, PlotFrame], ErrorRegions]
SAMPLE, LIGHT, HELD_OUT = "#9448e0", "#f5a800", "#e0315b"
TOUR = "#009e73"
_DIAMOND = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])
ERROR_SHADE = BROKEN.replace("#", "#66")
# The colours of the plane's corners: bottom left and right, then top left and right.
_CORNERS = np.array([[[0.16, 0.66, 0.55], [0.95, 0.82, 0.25]], [[0.36, 0.58, 0.95], [0.93, 0.48, 0.72]]])


def place_colours(toy: Toy, vectors: np.ndarray) -> np.ndarray:
    """The colour of each vector's place in the plane. Three features are taken as red, green and blue."""
    if toy.is_3d:
        return packed_rgb(toy.shares(vectors))
    x, y = np.clip((vectors - toy.bounds[0]) / np.ptp(toy.bounds, axis=0), 0, 1).T
    return packed_rgb(np.einsum("yn,xn,yxc->nc", [1 - y, y], [1 - x, x], _CORNERS))


def rows_layer(toy: Toy, held_out: bool, is_faint: bool, theme: Theme) -> PlotLayer:
    """Many rows are drawn small and pale, and paler still where they would hide the regions."""
    is_few = len(toy.rows) < 200
    fade = 0 if is_few else 0.55 if is_faint else 0 if toy.is_3d else 0.25

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        if held_out:
            draw_cloud(painter, frame.pixels(toy.project(toy.held_out)), HELD_OUT, 1.8, frame.vector)
        colours = blended(place_colours(toy, toy.rows), theme.surface, fade)
        draw_coloured(
            painter, frame.pixels(toy.project(toy.rows)), colours, 5.5 if is_few else 3.2 if len(toy.rows) < 800 else 2
        )

    return draw


def _draw_stencil(painter: QPainter, area: QRectF, where: np.ndarray, colour: QColor) -> None:
    pixels = where * np.uint32(colour.rgba())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, QImage(pixels.data, where.shape[1], where.shape[0], QImage.Format.Format_ARGB32))


@dataclass(frozen=True, eq=False)
class Panes:
    """The map `som` of a scene, with its input space in `plane` and its cells in `area`."""

    scene: Scene
    som: Map
    slow: SlowUpdate | None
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
    def map(self) -> MapPane:
        view = "places" if self.slow else self.scene.layers.view
        return MapPane(self.som, self.scene.toy, view, self._colours, self.area, self.theme, self.plane.vector)

    @cached_property
    def _colours(self) -> np.ndarray:
        if self.slow and self.slow.part >= 2:
            return Scale((self.theme.raised, LIGHT), 0, 1).colours(self.slow.neighbourhood)
        return place_colours(self.scene.toy, self.som.prototypes)

    def unit_at(self, pixel: QPointF) -> int | None:
        """The unit under a pixel of either pane."""
        if self.area.contains(pixel):
            return self.map.unit_at(pixel)
        gaps = np.hypot(*(self.plane.pixels(self.places) - (pixel.x(), pixel.y())).T)
        return int(gaps.argmin()) if self.plane.area.contains(pixel) and gaps.min() < 12 else None

    def draw_plane(self, painter: QPainter, find_regions: FindRegions, pointed: int | None = None) -> None:
        painter.save()
        painter.setClipRect(self.plane.area)
        self._draw_regions(painter, find_regions)
        pixels = self.plane.pixels(self.places)
        if (tour := self.scene.tour) is not None and self.som.grid:
            cities = self.plane.pixels(self.scene.toy.rows[tour])
            draw_lines(painter, np.stack([cities, np.roll(cities, 1, 0)], 1), translucent(TOUR, 0.45), 4)
        self._draw_net(painter, pixels)
        if found := self.probe:
            stops = self.places[list(found.path or (found.first, found.second))]
            goodness_layer(np.array(found.place), stops, found.steps, self.theme.text, 0.9)(painter, self.plane)
            draw_dots(painter, [self.plane.pixels(found.place)], SAMPLE, 6.5, halo=True)
        if self.slow:
            self._draw_update(painter, self.slow, pixels)
            self._draw_letters(painter, pixels + np.array([13, -12]))
        self._draw_ring(painter, pixels, pointed)
        painter.restore()

    def draw_map(self, painter: QPainter, pointed: int | None = None) -> None:
        self.map.draw(painter)
        if found := self.probe:
            self.map.draw_probe(painter, found)
        for centres in self.map.centres:
            if (slow := self.slow) and slow.part >= slow.centre_part:
                self._mark_centre(painter, centres[slow.centre])
            is_roomy = self.map.spacing > 50
            self._draw_letters(painter, centres - np.array([0, 20 if is_roomy else 0]))
            self._draw_ring(painter, centres, pointed)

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
        is_coloured = self.scene.toy.is_3d or (self.slow and self.slow.part >= 2)
        opacity = 0.25 if self.slow or is_coloured else 0.6 if is_dense else 0.75
        width = 1 if is_dense else 1.4 if len(som.edges) >= som.units else 2.4
        draw_lines(painter, pixels[som.edges], translucent(text, opacity), width)
        radius = 2 if is_dense or som.units > 300 else 3 if som.units > 9 else 4.5
        if is_coloured:
            draw_cloud(painter, pixels, INK, radius + 2.8, self.plane.vector)
            draw_coloured(painter, pixels, self._colours, radius + 1.9)
        else:
            draw_cloud(painter, pixels, text, radius, self.plane.vector)

    def _draw_update(self, painter: QPainter, slow: SlowUpdate, pixels: np.ndarray) -> None:
        toy = self.scene.toy

        def placed(vectors: np.ndarray) -> np.ndarray:
            return self.plane.pixels(toy.project(vectors))

        starts = placed(slow.som.prototypes)
        if slow.part == LAST_PART:
            draw_lines(painter, np.stack([starts, pixels], 1), translucent(LIGHT, 0.9), 2)
        if isinstance(slow, SlowEpoch):
            means = placed(slow.som.scaling.undo(np.nan_to_num(slow.means)))
            if slow.part < 2:
                ends = (means if slow.part else starts)[slow.bmu]
                draw_lines(painter, np.stack([placed(toy.rows), ends], 1), translucent(SAMPLE, 0.7), 1.2)
            painter.setPen(pen(HALO, 1))
            painter.setBrush(QColor(SAMPLE))
            for mean in means[slow.hits > 0] if slow.part else ():
                painter.drawPolygon(polygon(mean + (6.5 if len(means) < 30 else 4) * _DIAMOND))
        elif isinstance(slow, SlowStep):
            sample = placed(toy.rows[slow.facts[0]])
            if slow.part:
                draw_lines(painter, np.array([[sample, pixels[slow.centre]]]), SAMPLE, 2, dashed=True)
            draw_dots(painter, [sample], SAMPLE, 8, halo=True)
            painter.setPen(pen(SAMPLE, 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*sample), 16, 16)
        if slow.part >= slow.centre_part:
            self._mark_centre(painter, pixels[slow.centre])

    def _mark_centre(self, painter: QPainter, pixel: np.ndarray) -> None:
        """A step's winner gets the BMU's badge. An epoch has no one winner."""
        if isinstance(self.slow, SlowStep):
            draw_badge(painter, pixel, 1)
        else:
            self._draw_ring(painter, pixel[None], 0)

    def _draw_letters(self, painter: QPainter, pixels: np.ndarray) -> None:
        if self.slow and self.scene.worked:
            for unit in self.slow.listed:
                draw_tag(painter, pixels[unit], self.slow.letter(unit), 20, 12, bold=True)

    def _draw_ring(self, painter: QPainter, pixels: np.ndarray, unit: int | None) -> None:
        if unit is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for colour, width in ((self.theme.surface, 5), (self.theme.text, 2)):
                painter.setPen(pen(colour, width))
                painter.drawEllipse(QPointF(*pixels[unit]), 10, 10)
