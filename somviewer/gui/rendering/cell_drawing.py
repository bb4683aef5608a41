"""Drawing a picture's cells and discs: as an image on screen, and as shapes for a mesh or a figure."""

from dataclasses import replace
from itertools import groupby, product

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.maps.grid import Grid
from somviewer.core.palettes import class_colour
from somviewer.gui.base.theme import HALO
from somviewer.gui.rendering.colours import blended, packed, with_opacity
from somviewer.gui.rendering.marks import draw_dots, draw_over_marks, pen, polygon
from somviewer.gui.rendering.picture import Discs, Frame, MapPicture
from somviewer.gui.rendering.raster import FADE, SMALLEST_OUTLINED, draw_raster, gap_between

# Below this many pixels a pie cannot be read, and gives way to a disc in the colour of its largest class.
_SMALLEST_PIE_CELL = 18


def draw_cells(painter: QPainter, frame: Frame, picture: MapPicture) -> None:
    if not len(colours := picture.colours()):
        return
    fill_cells(painter, replace(frame, layout=picture.finer, cell=frame.cell / 2) if picture.finer else frame, colours)
    is_large = _takes_shapes(frame) or frame.cell >= _SMALLEST_PIE_CELL
    if not (picture.finer or picture.content) and frame.cell >= SMALLEST_OUTLINED and (empty := colours == 0).any():
        radius = min(1.6, frame.cell / 9)
        if is_large:
            units = frame.visible_units()
            draw_dots(painter, frame.centres(units[empty[units]]).tolist(), frame.theme.faint, radius)
        else:
            draw_raster(painter, frame, packed([frame.theme.faint]) * empty, empty * radius / frame.cell)
    if (scale := picture.scale) and not picture.finer and frame.cell >= 9:
        for is_beyond, way, cells in (
            (scale.over, 1, picture.values > scale.high),
            (scale.under, -1, picture.values < scale.low),
        ):
            corner = (0, -0.42 * frame.cell) if picture.discs or picture.content or picture.points else (0, 0)
            draw_over_marks(
                painter, frame.centres(np.flatnonzero(cells & is_beyond)[:300]) + corner, min(frame.cell / 7, 4.5), way
            )
    if not (discs := picture.discs):
        return
    if frame.cell < SMALLEST_OUTLINED:
        # Discs of a pixel or two would only make moiré, so they tint their cells instead.
        fill_cells(painter, frame, with_opacity(discs.colours, 6 * discs.radii**2 + 0.2 * (discs.radii > 0)), False)
    elif _takes_shapes(frame):
        _draw_discs(painter, frame, discs, discs.radii > 0)
    else:
        if frame.cell >= 1.5 * _SMALLEST_PIE_CELL:
            draw_raster(painter, frame, packed([HALO]) * (discs.radii > 0), discs.radii + 0.6 / frame.cell)
        draw_raster(painter, frame, discs.colours * (discs.radii > 0), discs.radii)
        if is_large and discs.counts is not None:
            _draw_discs(painter, frame, discs, np.count_nonzero(discs.counts, axis=1) > 1)


def fill_cells(painter: QPainter, frame: Frame, colours: np.ndarray, repeat: bool = True) -> None:
    """With `repeat`, a wrapped map continues into its margin, faded."""
    (_draw_polygons if _takes_shapes(frame) else draw_raster)(painter, frame, colours, repeat=repeat)


def _takes_shapes(frame: Frame) -> bool:
    return frame.vector or not isinstance(frame.layout.graph, Grid)


def _draw_polygons(painter: QPainter, frame: Frame, colours: np.ndarray, *, repeat: bool) -> None:
    layout, gap = frame.layout, gap_between(frame.cell)
    painter.save()
    painter.setClipRect(frame.extent, Qt.ClipOperation.IntersectClip)
    painter.setPen(Qt.PenStyle.NoPen)
    # Without a gap the cells overlap a little, or a viewer would show hairlines between them.
    size = frame.cell - (gap or -0.5 * repeat)
    outline = polygon(layout.corners[0] * size) if isinstance(layout.graph, Grid) else None
    for shift in product(*([-period, period, 0] if period and repeat else [0] for period in layout.graph.period)):
        shown = blended(colours, frame.theme.surface, FADE) if any(shift) else colours
        centres = frame.pixels(layout.positions + shift)
        units = np.flatnonzero(replace(frame, area=frame.extent).shows(centres) & (shown != 0))
        if gap:
            # An SVG repeats its style at each change of colour. Where cells overlap, sorting would favour some colours.
            units = units[np.argsort(shown[units], kind="stable")]
        for colour, alike in groupby(units.tolist(), shown.item):
            painter.setBrush(QColor.fromRgba(colour))
            for unit in alike:
                cell = outline or polygon(layout.corners[unit] * size)
                painter.drawConvexPolygon(cell.translated(*centres[unit].tolist()))
    painter.restore()


def _draw_discs(painter: QPainter, frame: Frame, discs: Discs, wanted: np.ndarray) -> None:
    units = frame.visible_units()
    units = units[wanted[units]]
    counts = np.ones((len(units), 1)) if discs.counts is None else discs.counts[units]
    # Qt measures angles in sixteenths of a degree.
    ends = np.rint(np.cumsum(counts, 1) / counts.sum(1, keepdims=True) * 360 * 16).astype(int).tolist()
    rim = pen(HALO, 0.8) if _takes_shapes(frame) and frame.cell >= _SMALLEST_PIE_CELL else Qt.PenStyle.NoPen
    radii, colours = (discs.radii[units] * frame.cell).tolist(), discs.colours[units].tolist()
    for (x, y), radius, colour, angles in zip(frame.centres(units).tolist(), radii, colours, ends, strict=True):
        box = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
        painter.setPen(rim)
        painter.setBrush(QColor.fromRgba(colour))
        painter.drawEllipse(box)
        painter.setPen(Qt.PenStyle.NoPen)
        for index, (start, end) in enumerate(zip([0, *angles], angles, strict=False)):
            if 0 < end - start < 360 * 16:
                painter.setBrush(QColor(class_colour(index)))
                painter.drawPie(box, 90 * 16 - start, start - end)
