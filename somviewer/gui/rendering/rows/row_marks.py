"""Rows as points in their cells, and groups' journeys across the map."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.analysis.display.placement import Journey
from somviewer.gui.base.theme import HALO, INK
from somviewer.gui.rendering.marks import (
    draw_arrowhead,
    draw_cloud,
    draw_dots,
    draw_lines,
    draw_tag,
    pen,
    text_width,
)
from somviewer.gui.rendering.picture import Frame, Layer, RowPoints

JOURNEY_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#7b3fbf", "#cc79a7", "#a67c00", "#6b4c2f", "#00a0b0")
# A longer journey is drawn as a plain line, with marks on this many of its stays.
_MOST_MARKED = 60


def point_layer(points: RowPoints, colours: np.ndarray, selected: np.ndarray) -> Layer:
    """`colours` has one per point, and `selected` is a mask of the points to ring."""

    def draw(painter: QPainter, frame: Frame) -> None:
        pixels, radius = frame.pixels(points.places), min(max(frame.cell / 16, 1.2), 5)
        shown = frame.shows(pixels)
        if radius > 2:
            draw_cloud(painter, pixels[shown], INK if frame.theme.text != HALO else HALO, radius + 0.6, frame.vector)
        for colour in dict.fromkeys(colours[shown].tolist()):
            draw_cloud(painter, pixels[shown & (colours == colour)], QColor.fromRgba(colour), radius, frame.vector)
        painter.setPen(pen(frame.theme.accent, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for x, y in pixels[shown & selected][:300].tolist():
            painter.drawEllipse(QRectF(x - radius - 2, y - radius - 2, 2 * radius + 4, 2 * radius + 4))

    return draw


def journey_layer(journeys: Sequence[Journey], time_of: Callable[[int], str]) -> Layer:
    """Arrows from stay to stay, with the time of arrival at as many stays as there is room for."""

    def draw(painter: QPainter, frame: Frame) -> None:
        size, labels, stops = min(max(frame.cell / 40, 0.6), 1.2), [], []
        for index, journey in enumerate(journeys):
            # Each group keeps to its own side of the cells, so that two on one way stay apart.
            turn = 2 * np.pi * index / len(journeys) + 0.6
            aside = 0.13 * frame.cell * np.array([np.cos(turn), np.sin(turn)]) * (len(journeys) > 1)
            stops.append(places := frame.centres(journey.units) + aside)
            lines = frame.pixels(frame.layout.lines(journey.units[:-1], journey.units[1:])[0]) + aside
            _draw_way(painter, lines, places, JOURNEY_COLOURS[index], size)
            labels.append((0, places[-1], f"{journey.name} {time_of(journey.last_row)}".strip(), index))
            marked = np.unique(np.linspace(0, len(places) - 2, min(len(places) - 1, _MOST_MARKED)).astype(int))
            labels += [(1 + (stay > 0), places[stay], time_of(journey.arrivals[stay]), index) for stay in marked]
        if frame.area.width() < 220:
            return
        taken = [QRectF(x - 4, y - 4, 8, 8) for places in stops for x, y in places[:_MOST_MARKED].tolist()]
        for rank, place, text, index in sorted(labels, key=lambda label: label[0]):
            points = 12 if rank == 0 else 10
            if text and (
                box := _free_box(place, text_width(text, points, rank < 2) + 7, points + 4, taken, frame, rank < 2)
            ):
                taken.append(box)
                centre = np.array([box.center().x(), box.center().y()])
                draw_tag(painter, centre, text, box.width(), points, rank < 2, JOURNEY_COLOURS[index])

    return draw


def _draw_way(painter: QPainter, lines: np.ndarray, places: np.ndarray, colour: str, size: float) -> None:
    is_short = len(lines) <= _MOST_MARKED
    draw_lines(painter, lines, colour, 2.4 * size if is_short else 1, halo=is_short)
    for line in lines if is_short else ():
        draw_arrowhead(painter, line, colour, 0.82 * size)
    draw_dots(painter, places[:_MOST_MARKED].tolist(), colour, 3.2 * size, halo=True)
    draw_dots(painter, places[-1:].tolist(), colour, 6 * size, halo=True)


def _free_box(
    place: np.ndarray, width: float, height: float, taken: list[QRectF], frame: Frame, must: bool
) -> QRectF | None:
    """Room for a label beside a point, inside the picture and clear of the others. With `must`, any inside will do."""
    sides = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])
    corners = place + sides * (width / 2 + 7, height / 2 + 7) - (width / 2, height / 2)
    inside = [box for x, y in corners.tolist() if frame.area.contains(box := QRectF(x, y, width, height))]
    free = (box for box in inside if not any(box.intersects(other) for other in taken))
    return next(free, inside[0] if must and inside else None)
