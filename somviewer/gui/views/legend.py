"""Colour bars and the key under a figure."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from somviewer.core.wording import number
from somviewer.gui.theme import Theme
from somviewer.gui.views.colours import Scale
from somviewer.gui.views.marks import draw_badge, draw_dots, draw_lines, draw_text, text_width
from somviewer.gui.views.picture import KeyEntry

BAR_WIDTH = 58
_LINE = 19
_SIZE = 11


def draw_colour_bar(painter: QPainter, box: QRectF, scale: Scale, theme: Theme) -> None:
    bar = QRectF(box.left(), box.top(), 9, box.height())
    gradient = QLinearGradient(bar.bottomLeft(), bar.topLeft())
    stops = scale.stops if scale.high > scale.low else scale.stops[:1] * 2
    for place, stop in zip(np.linspace(0, 1, len(stops)), stops, strict=True):
        gradient.setColorAt(place, QColor(stop))
    painter.fillRect(bar, gradient)
    for share, text in _ticks(scale, box.height()):
        line = QRectF(bar.right() + 4, bar.bottom() - share * bar.height() - 7, 200, 14)
        size = _SIZE * min(1, (box.width() - 13) / max(text_width(text, _SIZE), 1))
        draw_text(painter, line, text, theme.muted, size=max(int(size), 7))


def _ticks(scale: Scale, height: float) -> list[tuple[float, str]]:
    """Both ends, and round values between them where there is room."""
    low, span = scale.low, scale.high - scale.low
    if span <= 0:
        return [(0.5, f"{low:.0%}" if scale.ticks == "percent" else f"{low:.6g}")]
    rough = span / max(1.0, height / 45)
    step = min(each for each in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough)) if each >= rough)
    step = max(step, 1) if scale.ticks == "count" else step
    inner = np.arange(np.ceil(low / step), np.floor(scale.high / step) + 1) * step
    values = [low, *(value for value in inner if 15 < (value - low) / span * height < height - 15), scale.high]
    decimals = 0 if scale.ticks == "count" else max(0, 1 - int(np.floor(np.log10(span))))

    def text(value: float) -> str:
        if scale.ticks == "percent":
            return f"{value:.{max(0, decimals - 2)}%}"
        return f"{value:z,.{decimals}f}" if decimals < 6 and abs(value) < 1e7 else number(value, 3)

    return [((value - low) / span, text(value)) for value in values]


def key_height(entries: Sequence[KeyEntry], width: float) -> float:
    return _flow(entries, width)[-1].bottom() + 4 if entries else 0


def draw_key(painter: QPainter, box: QRectF, entries: Sequence[KeyEntry], theme: Theme) -> None:
    for entry, place in zip(entries, _flow(entries, box.width()), strict=True):
        place.translate(box.topLeft())
        x, y = place.left() + 7, place.center().y()
        if entry.mark in ("1", "2"):
            draw_badge(painter, (x, y), int(entry.mark), 6.5)
        elif entry.mark == "line":
            draw_lines(painter, np.array([[[x - 6, y], [x + 6, y]]]), entry.colour, 2.5, halo=True)
        elif entry.mark == "cell":
            painter.fillRect(QRectF(x - 5, y - 5, 11, 11), QColor(entry.colour))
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
