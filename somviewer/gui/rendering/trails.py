"""How a trajectory is drawn: arrows that fade with age, a ring where it dwelt, and a fainter twin."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from somviewer.core.monitoring.trajectory import Trail
from somviewer.core.palettes import class_colour
from somviewer.gui.base.theme import HALO, TRAJECTORY
from somviewer.gui.rendering.marks import draw_arrowhead, draw_dots, draw_lines, draw_tag, pen, translucent
from somviewer.gui.rendering.picture import Frame, KeyEntry, Layer

ALARM = "#d1242f"
_TWIN = "#b995e6"
# Older moves than these are drawn plainly and all at once, which keeps a long tail quick.
_DETAILED = 40


def trail_key(has_groups: bool, has_limit: bool) -> tuple[KeyEntry, ...]:
    first = KeyEntry("text", "a colour per group") if has_groups else KeyEntry("line", "BMU", TRAJECTORY)
    twin = KeyEntry("text", "dashed: second BMU") if has_groups else KeyEntry("line", "second BMU", _TWIN)
    return (
        first,
        twin,
        *[KeyEntry("disc", "in alarm", ALARM)] * has_limit,
        KeyEntry("text", "ring: time spent; older moves fade"),
    )


def trail_layer(trails: Sequence[Trail]) -> Layer:
    """The first trail lies on top."""

    def draw(painter: QPainter, frame: Frame) -> None:
        size = min(1, max(frame.cell / 24, 0.7))
        painter.save()
        if frame.layout.graph.period.any():
            # A move across a seam ends at the edge of the picture, and goes on from the other side.
            painter.setClipRect(frame.extent, Qt.ClipOperation.IntersectClip)
        for trail in reversed(trails):
            lines, _ = _moves(frame, trail.second_bmu, trail.joined)
            painter.setOpacity(0.6 if trail.name else 0.9)
            draw_lines(painter, lines, _colour(trail) if trail.name else _TWIN, 1.5 * size, dashed=True)
        for trail in reversed(trails):
            _draw_moves(painter, frame, trail, size)
            _draw_stays(painter, frame, trail, size)
        painter.restore()
        for trail in reversed(trails):
            if trail.name and trail.bmu[-1] >= 0:
                draw_tag(painter, frame.centres(trail.bmu[-1]) - (0, 19 * size), trail.name, 110, bold=True)

    return draw


def _colour(trail: Trail) -> str:
    return class_colour(trail.group % 8) if trail.name else TRAJECTORY


def _opacity(index: int, trail: Trail) -> float:
    """It fades with the moves made since, so that the way to a long stay remains clear."""
    moves = np.diff(trail.bmu) != 0
    return 1 - 0.65 * int(moves[index:].sum()) / max(int(moves.sum()), 4)


def _moves(frame: Frame, units: np.ndarray, joined: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lines in pixels, oldest first, and the observation at which each arrives."""
    arrivals = np.flatnonzero(joined[1:] & (units[1:] != units[:-1])) + 1
    lines, pair = frame.layout.lines(units[arrivals - 1], units[arrivals])
    order = np.argsort(pair, kind="stable")
    return frame.pixels(lines[order]), arrivals[pair[order]]


def _draw_moves(painter: QPainter, frame: Frame, trail: Trail, size: float) -> None:
    (lines, arrivals), colour = _moves(frame, trail.bmu, trail.joined), _colour(trail)
    painter.setOpacity(0.45)
    draw_lines(painter, lines[:-_DETAILED], colour, 1)
    for line, arrival in zip(lines[-_DETAILED:], arrivals[-_DETAILED:], strict=True):
        painter.setOpacity(_opacity(arrival, trail))
        draw_lines(painter, line[None], colour, 2.6 * size, halo=True)
        draw_arrowhead(painter, line, colour, size)


def _draw_stays(painter: QPainter, frame: Frame, trail: Trail, size: float) -> None:
    """A dot for each unit visited, in a ring whose area grows with the observations there."""
    units, age, counts = np.unique(trail.bmu[::-1], return_index=True, return_counts=True)
    for visit in np.argsort(age)[: 2 * _DETAILED][::-1]:
        if units[visit] < 0:
            continue
        place, last = frame.centres(units[visit]), len(trail.bmu) - 1 - age[visit]
        painter.setOpacity(_opacity(last, trail))
        if counts[visit] > 1:
            radius = size * (8 + 13 * np.sqrt(counts[visit] / max(len(trail.bmu), 15)))
            for colour, width, fill in ((HALO, 3.6, translucent(_colour(trail), 0.15)), (_colour(trail), 1.8, None)):
                painter.setPen(pen(colour, width * size))
                painter.setBrush(fill or Qt.BrushStyle.NoBrush)
                painter.drawEllipse(QPointF(*place), radius, radius)
        fill_colour = ALARM if trail.alarm[last] else _colour(trail)
        draw_dots(painter, [place], fill_colour, size * (3.6 if age[visit] else 7.5), halo=True)
