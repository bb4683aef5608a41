"""What the views of time draw on a map: a small bar chart in each cell, and arrows between cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.gui.base.theme import BROKEN, HALO, INK
from somviewer.gui.rendering.layers import text_layer
from somviewer.gui.rendering.marks import CENTRE, RIGHT, draw_lines, draw_text, pen, polygon, text_width
from somviewer.gui.rendering.picture import Frame, Layer
from somviewer.gui.rendering.shapes.panel_layout import PanelLayout, panels_in
from somviewer.gui.rendering.ticks import number_texts, round_values

_HEAD = np.array([(0, 0), (-1, 0.45), (-1, -0.45)])
# On screen, more bars than these take too long to draw.
_MOST_BARS = 12_000


@dataclass(frozen=True, eq=False)
class BarsLayer:
    """`shares` is periods x units, drawn from 0 to `top`. `places` are the bars' middles from 0 to 1, `width` apart.

    Bars that are not `is_firm` are faint. `trends` is units x 2 ends x (place, share), with NaN for none.
    With the periods' `times`, round ones take the place of their `names` where those do not fit.
    """

    shares: np.ndarray
    top: float
    places: np.ndarray
    width: float
    names: Sequence[str]
    is_firm: np.ndarray
    trends: np.ndarray | None = None
    times: np.ndarray | None = None

    def __call__(self, painter: QPainter, frame: Frame) -> None:
        layout, theme, panels = frame.layout, frame.theme, panels_in(frame)
        assert isinstance(layout, PanelLayout)
        heights, step = np.nan_to_num(self.shares / self.top), 1 + len(panels) * len(self.places) // _MOST_BARS
        for unit, box in panels:
            painter.fillRect(box, QColor(theme.raised))
            width = self.width * box.width()
            x, tall = box.left() + self.places * box.width() - 0.42 * width, heights[:, unit] * box.height()
            painter.setPen(Qt.PenStyle.NoPen)
            if step > 1 and not frame.vector:
                outline = np.column_stack([x + 0.42 * width, box.bottom() - tall])
                painter.setBrush(QColor(theme.accent))
                painter.drawPolygon(
                    polygon(np.vstack([(box.left(), box.bottom()), outline[::step], (box.right(), box.bottom())]))
                )
            for colour, wanted in ((theme.accent, self.is_firm), (theme.faint, ~self.is_firm)) * (
                step == 1 or frame.vector
            ):
                bars = zip(x[wanted & (tall > 0)].tolist(), tall[wanted & (tall > 0)].tolist(), strict=True)
                painter.setBrush(QColor(colour))
                painter.drawRects([QRectF(left, box.bottom() - high, 0.84 * width, high) for left, high in bars])
            if self.trends is not None and np.isfinite(line := self.trends[unit] / (1, self.top)).all():
                ends = line * (box.width(), -box.height()) + (box.left(), box.bottom())
                painter.save()
                painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
                draw_lines(painter, ends[None], BROKEN, min(1.8, box.width() / 40))
                painter.restore()
            if any(layout.axes):
                self._draw_axes(painter, frame, box, *layout.edges_of(unit))

    def _draw_axes(self, painter: QPainter, frame: Frame, box: QRectF, at_left: bool, at_bottom: bool) -> None:
        if (size := min(10, int(box.width() / 12))) < 6:
            return
        colour, values = frame.theme.muted, round_values(0, self.top, max(box.height() / (2.6 * size), 2))
        for value, text in zip(values * at_left, number_texts(values, "percent"), strict=False):
            y = box.bottom() - value / self.top * box.height()
            draw_text(painter, QRectF(box.left() - 83, y - 8, 80, 16), text, colour, RIGHT, size=size)
        ticks = list(zip(self.places.tolist(), self.names, strict=True))
        room = max(text_width(name, size) for name in self.names) + 1
        if self.times is not None and 1.2 * room > self.width * box.width():
            values = round_values(self.times[0], self.times[-1], box.width() / (1.5 * room))
            ticks = list(zip(np.interp(values, self.times, self.places).tolist(), number_texts(values), strict=True))
        for place, name in ticks * at_bottom:
            x = min(max(box.left() + place * box.width(), box.left() + room / 2 - 2), box.right() - room / 2 + 2)
            draw_text(painter, QRectF(x - 40, box.bottom() + 2, 80, size + 2), name, colour, CENTRE, size=size)


@dataclass(frozen=True, eq=False)
class CellTags:
    """A text in the middle of each cell that is large enough for one."""

    texts: Sequence[str]
    smallest_cell: float

    def draw(self, painter: QPainter, frame: Frame) -> None:
        text_layer(self.texts.__getitem__, self.smallest_cell)(painter, frame)

    def note(self, frame: Frame) -> str:
        return ""


def arrow_layer(sources: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> Layer:
    """Arrows as wide as their `weights` from 0 to 1. Each bends to its right, so that the way back stays apart."""
    along = np.linspace(0, 1, 9)[:, None]

    def draw(painter: QPainter, frame: Frame) -> None:
        lines, pair = frame.layout.lines(sources, targets)
        lines, size = frame.pixels(lines), min(frame.cell / 90, 1.4)
        shown = np.flatnonzero(frame.shows(lines).any(1))
        for index in shown[np.argsort(weights[pair[shown]])]:
            (start, end), width = lines[index], max(size * (0.6 + 4.5 * weights[pair[index]]), 0.6)
            if not (length := float(np.hypot(*(end - start)))):
                continue
            ahead = (end - start) / length
            right, clear = np.array([-ahead[1], ahead[0]]), min(0.22 * frame.cell, 0.3 * length)
            start, end = (
                start + clear * ahead + 0.06 * frame.cell * right,
                end - clear * ahead + 0.06 * frame.cell * right,
            )
            middle = (start + end) / 2 + 0.3 * max(length - 1.2 * frame.cell, 0) * right
            last, head = (end - middle) / np.hypot(*(end - middle)), 2.2 * width + 5 * min(size, 1) + 1.5
            curve = (1 - along) ** 2 * start + 2 * along * (1 - along) * middle + along**2 * (end - 0.8 * head * last)
            for colour, more in ((HALO, 1.6), (INK, 0))[size < 0.3 :]:
                painter.setPen(pen(colour, width + more))
                painter.drawPolyline(polygon(curve))
                painter.setPen(pen(colour, more) if more else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colour))
                painter.drawPolygon(polygon(end + head * _HEAD @ [last, (-last[1], last[0])]))

    return draw
