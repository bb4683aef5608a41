"""A map picture as plain data, and the frame that places it on a device."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.layout import Layout
from somviewer.core.maps.map import Map
from somviewer.gui.base.theme import PALETTES
from somviewer.gui.rendering.colours import Scale, paled
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.workspace.themes import Theme


@dataclass(frozen=True)
class Camera:
    """The zoom, and the point in the middle of the view as a share of the map's width and height."""

    zoom: float = 1.0
    x: float = 0.5
    y: float = 0.5


@dataclass(frozen=True, eq=False)
class Frame:
    """A layout drawn into `area`, with neighbours `cell` pixels apart. `vector` asks for shapes, not pixels."""

    layout: Layout
    area: QRectF
    cell: float
    origin: np.ndarray
    theme: Theme
    vector: bool = False

    @classmethod
    def fit(cls, layout: Layout, area: QRectF, camera: Camera, theme: Theme, vector: bool = False) -> "Frame":
        low, size = layout.bounds[0], layout.bounds[1] - layout.bounds[0]
        room = np.array([area.width(), area.height()])
        # Small cells leave space for a badge on a unit at the edge.
        cell = camera.zoom * max(float(min(((room - 6) / size).min(), ((room - 22) / (size - 0.9)).min())), 1e-6)
        middle = np.array([area.center().x(), area.center().y()])
        return cls(layout, area, cell, middle - cell * (low + size * (camera.x, camera.y)), theme, vector)

    def pixels(self, points: np.ndarray) -> np.ndarray:
        return points * self.cell + self.origin

    def centres(self, units: np.ndarray | int) -> np.ndarray:
        return self.pixels(self.layout.positions[units])

    def point(self, x: float, y: float) -> np.ndarray:
        """The point of the map under a pixel."""
        return (np.array([x, y]) - self.origin) / self.cell

    def shows(self, pixels: np.ndarray) -> np.ndarray:
        """Which of the pixel positions (... x 2) lie within a cell of the area."""
        middle, reach = self.area.center(), 1.2 * self.cell
        across = np.abs(pixels[..., 0] - middle.x()) <= self.area.width() / 2 + reach
        return across & (np.abs(pixels[..., 1] - middle.y()) <= self.area.height() / 2 + reach)

    def visible_units(self) -> np.ndarray:
        return np.flatnonzero(self.shows(self.pixels(self.layout.positions)))

    @property
    def extent(self) -> QRectF:
        """The part of the area that the map covers."""
        low, high = self.pixels(self.layout.bounds)
        return QRectF(*low, *(high - low)).intersected(self.area)


Layer = Callable[[QPainter, Frame], None]


@dataclass(frozen=True)
class KeyEntry:
    """One item of a legend. `mark` is "disc", "cell", "empty", "line", "1", "2", "over", "text" or "title"."""

    mark: str
    text: str
    colour: str = ""


@dataclass(frozen=True, eq=False)
class Discs:
    """A disc per unit, with `radii` in cells. With `counts` (units x classes) it is a pie in the class colours."""

    radii: np.ndarray
    colours: np.ndarray
    counts: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class RowPoints:
    """Rows that can be clicked, and their places on the map."""

    rows: np.ndarray
    places: np.ndarray


class CellContent(Protocol):
    """What fills the cells, such as names or curves. It is drawn last, and markers keep to the cells' corners."""

    def draw(self, painter: QPainter, frame: Frame) -> None: ...

    def note(self, frame: Frame) -> str:
        """What the reader must know if not all of it fits, else ''."""
        ...


@dataclass(frozen=True, eq=False)
class MapPicture:
    """Cells filled with `values` through `scale`, or with `values` as colours where there is no scale.

    With no values at all, the cells are left to the layers.
    With `finer`, the values belong to that layout of half-size cells. `reading` gives a hovered unit's value in words.
    """

    title: str
    map: Map
    layout: Layout
    values: np.ndarray
    scale: Scale | None = None
    finer: Layout | None = None
    discs: Discs | None = None
    disc_scale: Scale | None = None
    layers: tuple[Layer, ...] = ()
    key: tuple[KeyEntry, ...] = ()
    reading: Callable[[int], str] | None = None
    content: CellContent | None = None
    points: RowPoints | None = None

    def styled(self, style: FigureStyle, theme: Theme) -> "MapPicture":
        """The picture in a figure's palette and colour range."""
        if not self.scale:
            return self
        scale = styled_scale(self.scale, self.values, style)
        is_paled = self.content and style.palette
        return replace(self, scale=replace(scale, stops=paled(scale.stops, theme)) if is_paled else scale)

    def colours(self) -> np.ndarray:
        return self.scale.colours(self.values) if self.scale else self.values


def styled_scale(scale: Scale, values: np.ndarray, style: FigureStyle) -> Scale:
    """The scale of `values` in a figure's palette and colour range."""
    own = scale.in_data_units([scale.low, scale.high])
    ends = [mine if wanted is None else wanted for mine, wanted in zip(own, (style.low, style.high), strict=True)]
    if (style.low, style.high) != (None, None):
        if ends[0] >= ends[1]:
            raise InputError(f"The colours must run upwards, and {ends[0]:g} to {ends[1]:g} does not.")
        low, high = scale.from_data_units(ends).tolist()
        scale = replace(scale, low=low, high=high).marking(values)
    require_one_of("palette", style.palette or "greys", PALETTES)
    return replace(scale, stops=PALETTES.get(style.palette, scale.stops))
