"""Plates: pictures of one field on one colour scale, as filled contours with coasts or as pixels."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QTransform

from somviewer.core.caching import cached_property
from somviewer.core.fields.field import Field
from somviewer.core.fields.flat_views import FlatView, flat_view
from somviewer.core.fields.row_shapes import FieldFeatures
from somviewer.core.progress import report
from somviewer.formats.geo.coastlines import coastlines
from somviewer.gui.base.theme import INK, VIRIDIS
from somviewer.gui.rendering.colours import Scale, packed_rgb
from somviewer.gui.rendering.marks import pen, translucent
from somviewer.gui.rendering.picture import styled_scale
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.gui.rendering.ticks import round_values
from somviewer.workspace.themes import Theme

# Brewer's RdBu.
DIVERGING = (
    "#053061", "#2166ac", "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7",
    "#fddbc7", "#f4a582", "#d6604d", "#b2182b", "#67001f",
)  # fmt: skip
_NO_DATA = "#c9c9c9"
_BANDS = 24
# Contours of more points than these would be slow to draw, on screen and in a figure. Pixels take their place.
_MOST_POINTS = {False: 25_000, True: 300_000}
# A coarse grid is interpolated to about this many points along its longer side, so that its contours have no corners.
_SMOOTH_SIDE = 48
Bands = list[tuple[int, QPainterPath]]


def field_scale(field: Field, values: np.ndarray, is_anomaly: bool, title: str = "") -> Scale | None:
    """It diverges from 0 for anomalies, and for values that lie well on both sides of 0. Colours have none."""
    if field.is_colour:
        return None
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    usual = np.quantile(finite[:: 1 + finite.size // 10**6], [0.001, 0.999]).tolist() if finite.size else [0, 0]
    # A few cells, as along a coast, must not flatten all others.
    if 0 < usual[1] - usual[0] < 0.7 * (high - low):
        low, high = usual
    stops: tuple[str, ...] = ("#000000", "#ffffff") if field.is_image else VIRIDIS
    if is_anomaly or min(-low, high) > 0.25 * max(-low, high):
        low, high, stops = -max(-low, high), max(-low, high), DIVERGING
    if high - low <= 1e-6 * abs(high):
        low, high = low - (abs(low) / 100 or 1), high + (abs(high) / 100 or 1)
    if not field.is_image:
        step = float(np.diff(round_values(low, high, _BANDS))[0])
        low, high = step * math.floor(low / step + 1e-9), step * math.ceil(high / step - 1e-9)
    return Scale(stops, low, high, title=title).marking(finite)


def plates_of(part: FieldFeatures, values: np.ndarray, is_anomaly: bool, title: str = "") -> "Plates":
    """Of rows x all features, on the scale that suits them."""
    view = flat_view(part.field)
    pictures = view.pictures(part, values)
    plates = Plates(part.field, view, pictures, field_scale(part.field, pictures, is_anomaly, title or part.field.unit))
    if plates.ramp:
        return plates
    top = float(np.nan_to_num(np.abs(pictures)).max()) or 1
    white = next((each for each in (1.0, 255.0) if top <= 1.001 * each), top)
    return replace(plates, black=-top, white=top) if is_anomaly else replace(plates, white=white)


@dataclass(frozen=True, eq=False)
class Plates:
    """`values` is plates x the lattice of `view`. A colour picture has no `ramp`, and runs from `black` to `white`."""

    field: Field
    view: FlatView
    values: np.ndarray
    ramp: Scale | None
    black: float = 0
    white: float = 255

    @cached_property
    def levels(self) -> np.ndarray | None:
        """The borders of the colour bands, from one end of the scale to the other. An image has a smooth scale."""
        if self.field.is_image or not (ramp := self.ramp):
            return None
        spans = (round_values(ramp.low, ramp.high, most) for most in _BANDS * np.array([1.1, 0.45, 0.2, 2]))
        fitting = (each for each in spans if np.allclose([each[0], each[-1]], [ramp.low, ramp.high], 1e-9, 1e-300))
        return np.array(next(fitting, np.linspace(ramp.low, ramp.high, 11)))

    @cached_property
    def scale(self) -> Scale | None:
        """The scale as the colour bar shows it."""
        if not self.ramp or self.levels is None:
            return self.ramp
        bands = self.ramp.colours((self.levels[1:] + self.levels[:-1]) / 2)
        return replace(self.ramp, stops=tuple(QColor.fromRgba(int(each)).name() for each in bands for _ in range(24)))

    def styled(self, style: FigureStyle) -> "Plates":
        """A copy in a figure's palette and range. It shares no shapes with this one, which another thread may draw."""
        return replace(self, ramp=self.ramp and styled_scale(self.ramp, self.values, style))

    def prepared(self) -> "Plates":
        """With all that drawing on screen needs, so that the GUI thread does not have to make it."""
        _ = self._coast, self._screen_bands or self._pixels
        return self

    def draw(self, painter: QPainter, index: int, box: QRectF, theme: Theme, vector: bool) -> None:
        painter.save()
        painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
        painter.fillRect(box, QColor(_NO_DATA))
        place, weight = QTransform(box.width(), 0, 0, box.height(), box.left(), box.top()), min(box.width() / 160, 1.3)
        if bands := self._figure_bands if vector else self._screen_bands:
            for colour, path in bands[index]:
                painter.setPen(pen(translucent(INK, 0.3), 0.4 * weight))
                painter.setBrush(QColor.fromRgba(colour))
                painter.drawPath(place.map(path))
        else:
            self._draw_pixels(painter, index, box, vector)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if box.width() > 36 and not self._coast.isEmpty():
            painter.setPen(pen(INK, 0.7 * weight))
            painter.drawPath(place.map(self._coast))
        painter.restore()
        if not self.field.is_image:
            painter.setPen(pen(theme.muted, 0.7))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)

    def _draw_pixels(self, painter: QPainter, index: int, box: QRectF, vector: bool) -> None:
        pixels = self._pixels[index]
        if vector and self.field.is_image:
            # Viewers of SVG and PDF blur a small image.
            times = math.ceil(min(3 * box.width(), 600) / pixels.shape[1])
            pixels = pixels.repeat(times, 0).repeat(times, 1)
        height, width = pixels.shape
        image = QImage(np.ascontiguousarray(pixels).data, width, height, QImage.Format.Format_ARGB32).copy()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, width > box.width() / 2)
        # The outermost points of a map lie on its frame.
        edge = 0.5 if self.view.region else 0
        painter.drawImage(box, image, QRectF(edge, edge, width - 2 * edge, height - 2 * edge))

    @cached_property
    def _pixels(self) -> np.ndarray:
        pixels = np.empty(self.values.shape[:3], np.uint32)
        for index, values in enumerate(self.values):
            report(index / len(pixels))
            if self.scale:
                pixels[index] = self.scale.colours(values)
            else:
                shares = np.nan_to_num((values - self.black) / (self.white - self.black), nan=0.8)
                pixels[index] = packed_rgb(shares.reshape(-1, 3)).reshape(values.shape[:2])
        return pixels

    @cached_property
    def _coast(self) -> QPainterPath:
        if not (region := self.view.region) or not len(lines := coastlines(*region)):
            return QPainterPath()
        west, east, south, north = region
        points = (lines.reshape(-1, 2) - (west, north)) / (east - west or 1, south - north or 1)
        is_joined = np.ones(len(points), bool)
        is_joined[1:-1:2] = (lines[1:, 0] == lines[:-1, 1]).all(1)
        return arrayToQPath(*points.T, connect=is_joined)

    @cached_property
    def _screen_bands(self) -> list[Bands]:
        return self._contours(_MOST_POINTS[False])

    @cached_property
    def _figure_bands(self) -> list[Bands]:
        return self._contours(_MOST_POINTS[True])

    def _contours(self, most: int) -> list[Bands]:
        """For each plate the areas above each level, which overlap and so leave no seams. Empty if too intricate."""
        if self.levels is None or not self.ramp or min(self.values.shape[1:]) < 2 or self.values.size > 20 * most:
            return []
        colours, found = self.ramp.colours((self.levels[1:] + self.levels[:-1]) / 2).tolist(), []
        for values in self.values:
            report(0)
            generator, bands = _generator(values), []
            for colour, level in zip(colours, [-np.inf, *self.levels[1:-1]], strict=True):
                [points], [starts] = generator.filled(level, np.inf)
                if points is not None:
                    is_joined = np.ones(len(points), bool)
                    is_joined[starts[1:] - 1] = False
                    bands.append((colour, arrayToQPath(*points.T, connect=is_joined)))
                    most -= len(points)
            if most < 0:
                return []
            found.append(bands)
        return found


def _generator(values: np.ndarray) -> Any:
    from contourpy import contour_generator
    from scipy.ndimage import zoom

    if (times := _SMOOTH_SIDE // max(values.shape)) > 1 and np.isfinite(values).all():
        finer = [((side - 1) * times + 1) / side for side in values.shape]
        values = zoom(values.astype(float), finer, order=3, mode="nearest").clip(values.min(), values.max())
    y, x = (np.linspace(0, 1, side) for side in values.shape)
    return contour_generator(x, y, np.ma.masked_invalid(values), fill_type="ChunkCombinedOffset")
