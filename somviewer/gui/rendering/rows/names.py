"""Rows' names in their cells: stacked, wrapped at blanks, and never cut short.

A cell's names are laid out in units of the font's size, so one layout serves every zoom and every figure.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from somviewer.core.wording import counted
from somviewer.gui.base.theme import font
from somviewer.gui.rendering.picture import Frame

# Font sizes in pixels. Text is set at the first and scaled, so that its width is in proportion to its size.
_SET_AT, LARGEST, SMALLEST = 48, 12, 8
_LINE, _BETWEEN_NAMES, _PADDING = 1.02, 0.2, 0.5
# In a smaller cell, not even a short word can be read.
_SMALLEST_CELL = 24
MOST_PER_CELL = 30
# A name, and its colour or '' for the theme's text.
Name = tuple[str, str]


@dataclass(frozen=True)
class TextBlock:
    """`pieces` are texts with their colour, left edge and middle, about the centre of a `cell` this wide."""

    pieces: tuple[tuple[str, str, float, float], ...]
    cell: float


@dataclass(frozen=True, eq=False)
class CellNames:
    """Each unit's first names, the best fitted first, and their full count. `shape` is the lattice, or "round"."""

    names: Sequence[tuple[Name, ...]]
    counts: np.ndarray
    shape: str

    def cell_needed(self) -> float:
        """The size of cell in pixels at which all names fit; inf if they are too many for any."""
        if self.counts.max() > MOST_PER_CELL or self.counts.sum() > 5000:
            return math.inf
        return SMALLEST * max((_blocks(names, self.shape)[-1].cell for names in self.names if names), default=0)

    def note(self, frame: Frame) -> str:
        """What to say where some names do not fit."""
        units = frame.visible_units()
        shown = 0 if frame.cell < _SMALLEST_CELL else sum(self._fitted(unit, frame.cell)[1] for unit in units)
        if not (hidden := int(self.counts[units].sum()) - shown):
            return ""
        advice = "Make the figure wider" if frame.vector else "Zoom in, or export a large figure"
        return f"No room for {counted(hidden, 'name')}. {advice}."

    def draw(self, painter: QPainter, frame: Frame) -> None:
        units = [unit for unit in frame.visible_units() if self.counts[unit]] if frame.cell >= _SMALLEST_CELL else []
        layouts = [self._fitted(unit, frame.cell)[0] for unit in units]
        # One size for most cells reads more calmly than the largest that each could hold.
        usual = min(np.quantile([frame.cell / own[-1].cell for own in layouts] or [0], 0.2), LARGEST)
        blocks = [next((block for block in own if block.cell * usual <= frame.cell), own[-1]) for own in layouts]
        painter.setFont(_font())
        baseline = _metrics().capHeight() / 2
        for (x, y), block in zip(frame.centres(np.array(units, int)).tolist(), blocks, strict=True):
            scale = min(usual, frame.cell / block.cell) / _SET_AT
            painter.save()
            painter.translate(x, y)
            painter.scale(scale, scale)
            for text, colour, left, middle in block.pieces:
                painter.setPen(QColor(colour or frame.theme.text))
                painter.drawText(QPointF(left * _SET_AT, middle * _SET_AT + baseline), text)
            painter.restore()

    def _fitted(self, unit: int, cell: float) -> tuple[list[TextBlock], int]:
        """The layouts of the most names that a cell holds, with the number of the others, and how many it holds."""
        names, count, room = self.names[unit], int(self.counts[unit]), cell / SMALLEST
        for shown in range(min(len(names), int(room**2 / 3)), -1, -1):
            blocks = _blocks(
                (*names[:shown], *[(f"+{count - shown:,}", "")] * (shown < count)), self.shape, shown < count
            )
            if blocks[-1].cell <= room * 1.001:
                break
        return blocks, shown


@cache
def _font() -> QFont:
    unhinted = font(_SET_AT)
    unhinted.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return unhinted


def _metrics() -> QFontMetricsF:
    return QFontMetricsF(_font())


@lru_cache(maxsize=50_000)
def _width(text: str) -> float:
    return _metrics().horizontalAdvance(text) / _SET_AT


@lru_cache(maxsize=20_000)
def _blocks(names: tuple[Name, ...], shape: str, keeps_last: bool = False) -> list[TextBlock]:
    """Layouts from the plainest to the one that needs the smallest cell.

    A hexagon is widest in the middle, so the longest names go there.
    """
    if not names:
        return [TextBlock((), 1)]
    by_width = sorted(names[: len(names) - keeps_last], key=lambda name: _width(name[0]))
    ordered = [*by_width[::2], *by_width[1::2][::-1], *names[len(names) - keeps_last :]]
    longest = max(_width(text) for text, _ in names)
    stacked = [_stacked(ordered, longest * share, shape) for share in (1, 0.8, 0.65, 0.5, 0.35)]
    best = min(range(len(stacked)), key=lambda index: round(stacked[index].cell, 1))
    side = math.sqrt(sum(_width(text) + 0.6 for text, _ in names) * 1.5)
    run_on = _run_on(names, side, shape)
    return stacked[: best + 1] + [run_on] * (len(names) > 3 and run_on.cell < 0.75 * stacked[best].cell)


def _stacked(names: Sequence[Name], widest: float, shape: str) -> TextBlock:
    lines, y = [], 0.0
    for name, colour in names:
        for text in _wrapped(name, widest):
            lines.append(([(text, colour)], y))
            y += _LINE
        y += _BETWEEN_NAMES
    return _centred(lines, shape)


def _run_on(names: Sequence[Name], widest: float, shape: str) -> TextBlock:
    """Many short names, several to a line."""
    lines: list[list[Name]] = [[]]
    for index, (name, colour) in enumerate(names):
        if lines[-1] and sum(_width(text) for text, _ in lines[-1]) + _width(name) > widest:
            lines.append([])
        lines[-1].append((name + ", " * (index + 1 < len(names)), colour))
    return _centred([(line, index * (_LINE + _BETWEEN_NAMES)) for index, line in enumerate(lines)], shape)


def _wrapped(name: str, widest: float) -> list[str]:
    lines = [""]
    for word in re.findall(r"[^\s\-_/]*[\s\-_/]*", name):
        if lines[-1] and word and _width((lines[-1] + word).strip()) > widest + 1e-9:
            lines.append("")
        lines[-1] += word
    return [line.strip() for line in lines]


def _centred(lines: Sequence[tuple[list[Name], float]], shape: str) -> TextBlock:
    pieces, cell = [], 0.0
    for texts, y in lines:
        middle, width = y - lines[-1][1] / 2, sum(_width(text) for text, _ in texts)
        reach, left = abs(middle) + _LINE / 2, -width / 2
        needs = {"hex": width / 2 + 3**0.5 * reach, "rect": 2 * reach, "round": 1.1 * math.hypot(width, 2 * reach)}
        cell = max(cell, width, needs[shape])
        for text, colour in texts:
            pieces.append((text, colour, left, middle))
            left += _width(text)
    return TextBlock(tuple(pieces), cell + _PADDING)
