"""The numbers of a slow step: the rule worked out for one unit, over a table with a row for each."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from somviewer.gui.rendering.marks import RIGHT, draw_lines, draw_text, text_width, translucent
from somviewer.workspace.teaching.slow_steps import LETTERS, SlowUpdate
from somviewer.workspace.themes import Theme

_FORMULA, _ROW, _SIZE, _LEAST_GAP = 24, 18, 13, 12
TABLE_HEIGHT = _FORMULA + (len(LETTERS) + 1) * _ROW + 6


def draw_fitted(painter: QPainter, box: QRectF, text: str, colour: str, bold: bool = False) -> None:
    """A line that gets smaller before it is cut short."""
    size = min(max(int(14 * box.width() / (text_width(text, 14, bold) + 12)), 8), 14)
    draw_text(painter, box, text, colour, size=size, bold=bold)


def draw_worked_table(painter: QPainter, box: QRectF, slow: SlowUpdate, theme: Theme) -> None:
    """The columns of the present part stand out, and those of later parts are still empty."""
    draw_fitted(
        painter, QRectF(box.left(), box.top(), box.width(), _FORMULA - 4), slow.formula, theme.accent, bold=True
    )
    count, units = len(slow.listed), slow.som.units
    first = "unit" if count == units else f"{count} of {units} units"
    columns = [(first, -1, list(LETTERS[:count])), *slow.table]
    widths = np.array([max(text_width(text, _SIZE, True) for text in (name, *cells)) for name, _, cells in columns])
    shrink = min(box.width() / (widths.sum() + _LEAST_GAP * len(columns)), 1)
    size, widths = max(int(_SIZE * shrink), 6), widths * shrink
    widths += min((box.width() - widths.sum()) / len(columns), 48)
    top, left, right = box.top() + _FORMULA, box.left(), box.left() + widths.sum()
    if slow.part >= slow.centre_part:
        line = QRectF(left, top + (1 + slow.listed.index(slow.centre)) * _ROW, right - left, _ROW)
        painter.fillRect(line, translucent(theme.accent, 0.13))
    draw_lines(painter, np.array([[(left, top + _ROW), (right, top + _ROW)]]), theme.faint, 1)
    for (heading, part, cells), width in zip(columns, widths.tolist(), strict=True):
        is_new = part == slow.part
        colour = theme.accent if is_new else theme.muted if part < slow.part else theme.faint
        cell = QRectF(left, top, width - 4, _ROW)
        draw_text(painter, cell, heading, colour, RIGHT, size=size, bold=True)
        for row, text in enumerate(cells if part <= slow.part else (), 1):
            draw_text(
                painter, cell.translated(0, row * _ROW), text, theme.text, RIGHT, size=size, bold=is_new or part < 0
            )
        left += width
