"""A ranked list drawn as bars: a name and a figure, the bar, and a line of detail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.analysis.explanation import Contrast
from somviewer.core.palettes import CLASSES
from somviewer.gui.rendering.marks import RIGHT, draw_text, text_width
from somviewer.workspace.themes import Theme

_WITHOUT_DETAIL, _LINE = 29, 14


@dataclass(frozen=True)
class Bar:
    """`length` is a share of the width. Signed bars start in the middle."""

    name: str
    figure: str
    length: float
    detail: str


class Bars(QWidget):
    def __init__(self, name: str, theme: Theme) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.bars: Sequence[Bar] = ()
        self._theme, self._is_signed, self._step = theme, False, _WITHOUT_DETAIL

    def show_bars(self, bars: Sequence[Bar], theme: Theme, *, signed: bool = False) -> None:
        self.bars, self._theme, self._is_signed = bars, theme, signed
        self.setAccessibleDescription("; ".join(f"{bar.name} {bar.figure}, {bar.detail}" for bar in bars))
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        lines = max((len(self._lines(bar.detail)) for bar in self.bars), default=0)
        self._step = _WITHOUT_DETAIL + lines * _LINE
        self.setFixedHeight(self._step * len(self.bars))

    def _lines(self, detail: str) -> list[str]:
        """A detail that is too long breaks after its first clause."""
        if text_width(detail, 11) <= self.width():
            return [detail] * bool(detail)
        return re.split(r"(?<=[;,]) ", detail, maxsplit=1)

    def show_contrasts(self, contrasts: Sequence[Contrast], theme: Theme) -> None:
        longest = max([1.0, *(abs(each.effect) for each in contrasts)])
        bars = [Bar(c.name, f"{c.effect:+z.1f} sd", c.effect / longest, str(c)) for c in contrasts[:30]]
        self.show_bars(bars, theme, signed=True)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, width = self._theme, self.width()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            first, last = event.rect().top() // self._step, event.rect().bottom() // self._step
            for index, bar in enumerate(self.bars[first : last + 1], first):
                top = index * self._step
                draw_text(
                    painter, QRectF(0, top, width - text_width(bar.figure, bold=True) - 8, 16), bar.name, theme.text
                )
                draw_text(painter, QRectF(0, top, width, 16), bar.figure, theme.text, RIGHT, bold=True)
                for line, text in enumerate(self._lines(bar.detail)):
                    draw_text(painter, QRectF(0, top + 23 + line * _LINE, width, 15), text, theme.muted, size=11)
                start = width / 2 if self._is_signed else 0
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.raised))
                painter.drawRoundedRect(QRectF(0, top + 17, width, 5), 2, 2)
                painter.setBrush(QColor(theme.accent if bar.length > 0 else CLASSES[0]))
                painter.drawRoundedRect(QRectF(start, top + 17, bar.length * (width - start), 5).normalized(), 2, 2)
