"""Each unit's codebook vector drawn in its cell: as bars, a fan or a curve."""

import math
from dataclasses import dataclass

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from somviewer.core.maps.grid import Grid
from somviewer.core.palettes import CLASSES
from somviewer.gui.base.theme import BROKEN, HALO
from somviewer.gui.rendering.marks import draw_lines, pen
from somviewer.gui.rendering.picture import Frame

# Smaller glyphs cannot be read, so on a large map one unit stands for a block of them.
_SMALLEST = 26
MOST_COLOURED = len(CLASSES)


@dataclass(frozen=True, eq=False)
class Glyphs:
    """`shares` is units x features, from 0 to 1 along the scale. `kind` is "bars", "fan" or "curve".

    `usual` is the share of each feature's mean, from which bars start. `across` places a curve's points from 0 to 1.
    `row` has the shares of a row, which is drawn over the glyphs of its `bmus`.
    """

    kind: str
    shares: np.ndarray
    usual: np.ndarray
    across: np.ndarray
    row: np.ndarray | None = None
    bmus: tuple[int, ...] = ()

    def note(self, frame: Frame) -> str:
        step = _step(frame)
        return f"One unit in {step * step:,} is drawn. Zoom in to see all." if step > 1 else ""

    def draw(self, painter: QPainter, frame: Frame) -> None:
        units, step, graph = frame.visible_units(), _step(frame), frame.layout.graph
        if isinstance(graph, Grid):
            row, col = np.divmod(units, graph.cols)
            units = units[
                (row % step == min(step // 2, graph.rows - 1)) & (col % step == min(step // 2, graph.cols - 1))
            ]
        size, is_square = frame.cell * step, isinstance(graph, Grid) and graph.lattice == "rect"
        box = size * np.array((0.84, 0.8) if is_square else (0.82, 0.62))
        draw = {"bars": self._bars, "fan": self._fans, "curve": self._curves}[self.kind]
        draw(painter, frame, frame.centres(units), self.shares[units], box)
        if self.row is not None:
            self._draw_row(painter, frame.centres(np.array(self.bmus)), np.clip(self.row, -0.2, 1.2), box)

    def _bars(self, painter: QPainter, frame: Frame, centres: np.ndarray, shares: np.ndarray, box: np.ndarray) -> None:
        count = shares.shape[1]
        width = box[0] / count
        for feature in range(count):
            tops, foot = (
                centres[:, 1] + (0.5 - shares[:, feature]) * box[1],
                centres[:, 1] + (0.5 - self.usual[feature]) * box[1],
            )
            lefts, gap = centres[:, 0] - box[0] / 2 + feature * width, min(width / 8, 1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(CLASSES[feature] if count <= MOST_COLOURED else frame.theme.accent))
            painter.drawRects(
                [
                    QRectF(x + gap, min(a, b), width - 2 * gap, abs(a - b))
                    for x, a, b in zip(lefts, tops, foot, strict=True)
                ]
            )
        _draw_curves(
            painter, centres, np.tile(self.usual[[0, -1]], (len(centres), 1)), np.arange(2), box, frame.theme.faint, 0.8
        )

    def _fans(self, painter: QPainter, frame: Frame, centres: np.ndarray, shares: np.ndarray, box: np.ndarray) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        for feature in range(shares.shape[1]):
            painter.setBrush(QColor(CLASSES[feature % MOST_COLOURED]))
            for (x, y), radius in zip(centres.tolist(), _radii(shares[:, feature], box).tolist(), strict=True):
                painter.drawPie(
                    QRectF(x - radius, y - radius, 2 * radius, 2 * radius), *_wedge(feature, shares.shape[1])
                )

    def _curves(
        self, painter: QPainter, frame: Frame, centres: np.ndarray, shares: np.ndarray, box: np.ndarray
    ) -> None:
        width = min(max(box[0] / 45, 1), 2)
        _draw_curves(painter, centres, np.tile(self.usual, (len(centres), 1)), self.across, box, frame.theme.faint, 0.7)
        _draw_curves(painter, centres, shares, self.across, box, frame.theme.accent, width)

    def _draw_row(self, painter: QPainter, centres: np.ndarray, shares: np.ndarray, box: np.ndarray) -> None:
        if self.kind == "curve":
            _draw_curves(painter, centres, np.tile(shares, (len(centres), 1)), self.across, box, BROKEN, 1.6)
            return
        for feature in np.flatnonzero(~np.isnan(shares)).tolist():
            if self.kind == "bars":
                ends = (np.array([feature, feature + 1]) / len(shares) - 0.5) * box[0]
                tick = np.column_stack([ends, np.full(2, (0.5 - shares[feature]) * box[1])])
                draw_lines(painter, centres[:, None] + tick, BROKEN, 1.8, halo=True)
                continue
            radius = float(_radii(shares[feature], box))
            for (x, y), stroke in (
                (centre, pen(*ink)) for centre in centres.tolist() for ink in ((HALO, 3.6), (BROKEN, 1.8))
            ):
                painter.setPen(stroke)
                painter.drawArc(QRectF(x - radius, y - radius, 2 * radius, 2 * radius), *_wedge(feature, len(shares)))


def _step(frame: Frame) -> int:
    return 1 if frame.vector and frame.cell > _SMALLEST / 2 else math.ceil(_SMALLEST / frame.cell)


def _radii(shares: np.ndarray, box: np.ndarray) -> np.ndarray:
    return box[0] * (0.07 + 0.47 * np.maximum(shares, 0))


def _wedge(feature: int, count: int) -> tuple[int, int]:
    """Clockwise from the top, in the sixteenths of a degree that Qt counts."""
    return round(16 * (90 - 360 * feature / count)), -round(16 * 360 / count)


def _draw_curves(
    painter: QPainter,
    centres: np.ndarray,
    shares: np.ndarray,
    across: np.ndarray,
    box: np.ndarray,
    colour: str,
    width: float,
) -> None:
    """A curve in each box, with no more points than it has pixels."""
    kept = np.unique(np.linspace(0, len(across) - 1, max(int(box[0]), 2)).round().astype(int))
    x, y = centres[:, :1] + (across[kept] - 0.5) * box[0], centres[:, 1:] + (0.5 - shares[:, kept]) * box[1]
    painter.setPen(pen(colour, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for own_x, own_y in zip(x, y, strict=True):
        painter.drawPath(arrayToQPath(own_x, own_y, connect="finite"))
