"""One row's picture beside those of its two BMUs, and what is left of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from somviewer.gui.rendering.colours import Scale
from somviewer.gui.rendering.legend import bar_width, draw_colour_bar
from somviewer.gui.rendering.marks import draw_badge, draw_text
from somviewer.gui.rendering.shapes.plates import Plates
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.gui.rendering.ticks import number_texts
from somviewer.workspace.themes import Theme

_GAP, _CAPTION, _TITLE, _LINE = 8, 19, 28, 15
# Narrower than this, as in the inspector, the colour bars give way to a line of text.
_NARROW = 330


@dataclass(frozen=True, eq=False)
class RowPlates:
    """`plates` are the row, its BMU and its second BMU, and `residual` the row minus its BMU. Each has a caption."""

    title: str
    plates: Plates
    residual: Plates
    captions: Sequence[str]

    def least_width(self, theme: Theme, style: FigureStyle) -> float:
        return 0

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        columns = 2 if width < 560 or self.plates.view.aspect > 2 else 4
        lines = math.ceil(4 / columns) * (self._widest(width, columns) / self.plates.view.aspect + _CAPTION + _GAP)
        return lines + (_LINE * len(self._scales) if width < _NARROW else _TITLE * (style.title != "") + _GAP)

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        title = self.title if style.title is None else style.title
        styled = RowPlates(title, self.plates.styled(style), replace(self.residual), self.captions)
        return partial(styled.draw, size=size, theme=theme, vector=True)

    def draw(self, painter: QPainter, size: QSizeF, theme: Theme, vector: bool = False) -> None:
        is_narrow, aspect = size.width() < _NARROW, self.plates.view.aspect
        top: float = 0 if is_narrow else _TITLE * bool(self.title)
        room = size.height() - top - (_LINE * len(self._scales) if is_narrow else _GAP)

        def width_in(columns: int) -> float:
            return min(self._widest(size.width(), columns), (room / (4 // columns) - _CAPTION - _GAP) * aspect)

        width = max(width_in(columns := max((2, 4), key=width_in)), 4)
        step, margin = width / aspect + _CAPTION + _GAP, 0 if is_narrow else 10
        if not (is_narrow or vector):
            top += (room - 4 // columns * step) / 3
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.surface))
        if not is_narrow:
            draw_text(painter, QRectF(margin, 2, size.width() - 20, 22), self.title, theme.text, bold=True)
        for index in range(4):
            down, across = divmod(index, columns)
            box = QRectF(margin + across * (width + _GAP), top + down * step + _CAPTION, width, width / aspect)
            (self.residual if index == 3 else self.plates).draw(painter, index % 3, box, theme, vector)
            caption = QRectF(box.left(), box.top() - _CAPTION, width, _CAPTION)
            if index in (1, 2):
                draw_badge(painter, (box.left() + 8, caption.center().y()), index, 6.5)
                caption.setLeft(box.left() + 19)
            draw_text(painter, caption, self.captions[index], theme.text, size=11)
        bottom, left = top + 4 // columns * step - _GAP, margin + columns * (width + _GAP) + 2
        for scale in () if is_narrow else self._scales:
            height = min(bottom - top - _CAPTION - 12, 300)
            draw_colour_bar(painter, QRectF(left, bottom - 6 - height, bar_width(scale), height), scale, theme)
            left += bar_width(scale)
        for line, (name, scale) in enumerate(zip(("Colours", "Residual"), self._scales * is_narrow, strict=False)):
            below = QRectF(0, bottom + 3 + line * _LINE, size.width(), _LINE)
            draw_text(painter, below, f"{name}: {_span(scale)} {self.plates.field.unit}", theme.muted, size=11)

    @property
    def _scales(self) -> list[Scale]:
        """One serves all four where the residual is on the scale of the others."""
        is_shared = self.plates.ramp == self.residual.ramp
        return [scale for scale in (self.plates.scale, None if is_shared else self.residual.scale) if scale]

    def _widest(self, width: float, columns: int) -> float:
        beside = -_GAP + 1 if width < _NARROW else 14 + sum(map(bar_width, self._scales))
        return (width - beside) / columns - _GAP


def _span(scale: Scale) -> str:
    low, high = number_texts([float(f"{end:.5g}") for end in (scale.low, scale.high)])
    return f"±{high}" if scale.low == -scale.high else f"{low} to {high}"
