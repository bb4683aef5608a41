"""A map whose units are drawn as pictures: the grid of patterns that papers on weather types show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from somviewer.core.fields.field import degrees
from somviewer.core.maps.layout import Layout
from somviewer.core.maps.map import Map
from somviewer.gui.rendering.marks import CENTRE, RIGHT, draw_lines, draw_text, text_width
from somviewer.gui.rendering.picture import Frame, KeyEntry, MapPicture
from somviewer.gui.rendering.shapes.panel_layout import PanelLayout, panels_in
from somviewer.gui.rendering.shapes.plates import Plates
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.workspace.themes import Theme

# A map of more units than this has no room for captions and axes.
MOST_CAPTIONED = 100
_DEGREE_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30, 60, 90, 120)


@dataclass(frozen=True, eq=False)
class PlateLayer:
    """Each unit's plate. It lies under the selection and the paths."""

    plates: Plates

    def __call__(self, painter: QPainter, frame: Frame) -> None:
        for unit, box in panels_in(frame):
            self.plates.draw(painter, unit, box, frame.theme, frame.vector)


@dataclass(frozen=True, eq=False)
class Captions:
    """Each unit's name and its text over its panel, and the degrees of `region` along the map's edges."""

    texts: Sequence[str]
    region: tuple[float, ...] | None = None

    def draw(self, painter: QPainter, frame: Frame) -> None:
        layout = frame.layout
        assert isinstance(layout, PanelLayout)
        for unit, box in panels_in(frame) if layout.caption else ():
            layout.draw_caption(painter, frame, box, layout.graph.unit_name(unit), self.texts[unit])
            if self.region and any(layout.axes):
                draw_degrees(painter, frame.theme, box, self.region, *layout.edges_of(unit))

    def note(self, frame: Frame) -> str:
        return "" if panels_in(frame) else "Zoom in to see each unit."


@dataclass(frozen=True, eq=False)
class PlatePicture(MapPicture):
    """Its first layer is a `PlateLayer`, which a figure's palette and range apply to."""

    def styled(self, style: FigureStyle, theme: Theme) -> MapPicture:
        layer = self.layers[0]
        assert isinstance(layer, PlateLayer)
        plates = layer.plates.styled(style)
        return replace(self, scale=plates.scale, layers=(PlateLayer(plates), *self.layers[1:]))


def plate_picture(
    title: str, som: Map, plain: Layout, plates: Plates, captions: Sequence[str], key: Sequence[KeyEntry] = ()
) -> MapPicture:
    is_small = som.units <= MOST_CAPTIONED
    has_axes = is_small and plates.view.region and som.grid and som.grid.lattice == "rect"
    caption = 0.13 / min(plates.view.aspect, 1) * is_small
    return PlatePicture(
        title,
        som,
        PanelLayout.of(plain, plates.view.aspect, caption, (0.24, 0.12) if has_axes else (0, 0)),
        np.zeros(0),
        plates.scale,
        layers=(PlateLayer(plates),),
        key=tuple(key),
        reading=captions.__getitem__,
        content=Captions(captions, plates.view.region),
    )


def draw_degrees(
    painter: QPainter, theme: Theme, box: QRectF, region: tuple[float, ...], at_left: bool, at_bottom: bool
) -> None:
    (west, east, south, north), colour = region, theme.muted
    if (size := min(10, int(box.width() / 13.5))) < 6:
        return
    ticks = []
    for value in _round_degrees(south, north, min(box.height() / (3 * size), 6)) * at_left:
        y = box.bottom() - (value - south) / (north - south) * box.height()
        ticks.append([(box.left() - 2.5, y), (box.left(), y)])
        draw_text(painter, QRectF(box.left() - 84, y - 8, 80, 16), degrees(value, "NS", "°"), colour, RIGHT, size=size)
    for value in _round_degrees(west, east, min(box.width() / (4.4 * size), 8)) * at_bottom:
        x, text = (
            box.left() + (value - west) / (east - west) * box.width(),
            degrees(180 - (180 - value) % 360, "EW", "°"),
        )
        ticks.append([(x, box.bottom()), (x, box.bottom() + 2.5)])
        # A text at a corner moves inwards, away from its neighbour's.
        half = text_width(text, size) / 2 - 1
        x = min(max(x, box.left() + half), box.right() - half)
        draw_text(painter, QRectF(x - 40, box.bottom() + 3, 80, size + 2), text, colour, CENTRE, size=size)
    draw_lines(painter, np.array(ticks), colour, 0.7)


def _round_degrees(low: float, high: float, most: float) -> list[float]:
    step = next((each for each in _DEGREE_STEPS if (high - low) / each <= most), 180)
    values = np.arange(np.ceil(low / step - 1e-3), np.floor(high / step + 1e-3) + 1) * step
    return values.round(6).tolist() if high > low else []
