"""Colour bars and the key under a figure."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from somviewer.gui.base.theme import INK
from somviewer.gui.rendering.colours import Scale
from somviewer.gui.rendering.marks import (
    CENTRE,
    draw_badge,
    draw_dots,
    draw_lines,
    draw_over_marks,
    draw_text,
    polygon,
    text_width,
)
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.ticks import number_texts, round_values
from somviewer.workspace.themes import Theme

_LINE = 19
_SIZE = 11


def bar_width(scale: Scale | None) -> float:
    """The room that a colour bar takes, with its ticks and title."""
    if not scale:
        return 0
    return 22 + max(text_width(text, _SIZE) for _, text in _ticks(scale, 200)) + (_LINE + 3 if scale.title else 4)


def draw_colour_bar(painter: QPainter, box: QRectF, scale: Scale, theme: Theme) -> None:
    """An arrow beyond an end says that some values lie there."""
    bar = QRectF(box.left(), box.top(), 9, box.height())
    gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
    stops = scale.stops if scale.high > scale.low else scale.stops[:1] * 2
    for place, stop in zip(np.linspace(0, 1, len(stops)), stops, strict=True):
        gradient.setColorAt(place, QColor(stop))
    painter.fillRect(bar, gradient)
    painter.setPen(Qt.PenStyle.NoPen)
    for is_beyond, end, way, stop in ((scale.over, bar.top(), -1, stops[-1]), (scale.under, bar.bottom(), 1, stops[0])):
        if is_beyond:
            painter.setBrush(QColor(stop))
            painter.drawPolygon(polygon(np.array([(0, way), (9, way), (4.5, 8 * way)]) + np.array([bar.left(), end])))
    for share, text in _ticks(scale, box.height()):
        y = bar.bottom() - share * bar.height()
        draw_lines(painter, np.array([[(bar.right(), y), (bar.right() + 2, y)]]), theme.muted, 1)
        draw_text(painter, QRectF(bar.right() + 4, y - 7, 200, 14), text, theme.muted, size=_SIZE)
    painter.save()
    painter.translate(box.right() - _LINE + 2, box.center().y())
    painter.rotate(-90)
    draw_text(
        painter, QRectF(-box.height() / 2 - 24, -4, box.height() + 48, 14), scale.title, theme.muted, CENTRE, size=_SIZE
    )
    painter.restore()


def _ticks(scale: Scale, height: float) -> list[tuple[float, str]]:
    """Round values in the data's units, with their places as shares of the bar."""
    span, (low, high) = scale.high - scale.low, scale.in_data_units([scale.low, scale.high]).tolist()
    if span <= 0 or high <= low:
        return [(0.5, f"{low:.0%}" if scale.ticks == "percent" else f"{low:.6g}")]
    most, least_step = max(height / 32, 2.5), scale.ticks == "count"
    while len(values := round_values(low, high, most, least_step)) < 2 and most < 30:
        most *= 1.5
    if abs(scale.from_data_units([(low + high) / 2])[0] - scale.low - span / 2) > span / 8:
        # On a bent scale, even steps would crowd at one end.
        bent = scale.in_data_units(scale.low + span * np.linspace(0.08, 0.92, max(round(most * 0.8), 2)))
        powers = [10.0**power for power in range(-12, 16) if low <= 10.0**power <= high] if high > 100 * low > 0 else []
        options = powers, *(_rounded(bent, digits, low, high) for digits in (1, 2, 3))
        gap = span * max(0.7 / most, 12 / height)
        values = next((kept for each in options if len(kept := _spaced(each, scale, gap)) > 1), values)
    shares = (scale.from_data_units(values) - scale.low) / span
    return list(zip(shares.tolist(), number_texts(values, scale.ticks), strict=True)) or [(0.5, f"{low:.3g}")]


def _spaced(values: list[float], scale: Scale, gap: float) -> list[float]:
    """As many of the rising values, counted from the top, as lie `gap` apart on the scale."""
    kept, last = [], math.inf
    for value, place in zip(values[::-1], scale.from_data_units(values)[::-1], strict=True):
        if last - place >= gap:
            kept.append(value)
            last = place
    return kept[::-1]


def _rounded(values: np.ndarray, digits: int, low: float, high: float) -> list[float]:
    return sorted({each for value in values if low <= (each := float(f"{value:.{digits}g}")) <= high})


def key_height(entries: Sequence[KeyEntry], width: float) -> float:
    return _flow(entries, width)[-1].bottom() + 4 if entries else 0


def draw_key(painter: QPainter, box: QRectF, entries: Sequence[KeyEntry], theme: Theme) -> None:
    for entry, place in zip(entries, _flow(entries, box.width()), strict=True):
        place.translate(box.topLeft())
        x, y = place.left() + 7, place.center().y()
        if entry.mark in ("1", "2"):
            draw_badge(painter, (x, y), int(entry.mark), 6.5)
        elif entry.mark == "line":
            draw_lines(painter, np.array([[[x - 6, y], [x + 6, y]]]), entry.colour, 2.5, halo=entry.colour == INK)
        elif entry.mark == "cell":
            painter.fillRect(QRectF(x - 5, y - 5, 11, 11), QColor(entry.colour))
        elif entry.mark == "over":
            draw_over_marks(painter, np.array([[x, y]]), 4.5)
        elif entry.mark == "title":
            draw_text(painter, place, entry.text, theme.text, bold=True)
            continue
        elif entry.mark != "text":
            draw_dots(painter, [(x, y)], entry.colour or theme.faint, 5 if entry.mark == "disc" else 1.6)
        draw_text(painter, place.adjusted(_indent(entry), 0, 0, 0), entry.text, theme.muted, size=_SIZE)


def _indent(entry: KeyEntry) -> int:
    return 0 if entry.mark in ("text", "title") else 18


def _flow(entries: Sequence[KeyEntry], width: float) -> list[QRectF]:
    places, x, y = [], 0.0, 0.0
    for entry in entries:
        own = text_width(entry.text, bold=True) if entry.mark == "title" else text_width(entry.text, _SIZE)
        own = min(_indent(entry) + own, width, 400 if _indent(entry) else width)
        if x and x + own > width:
            x, y = 0, y + _LINE
        places.append(QRectF(x, y, own, _LINE))
        x += own + 12
    return places
