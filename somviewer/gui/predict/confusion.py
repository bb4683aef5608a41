"""The confusion matrix: as a picture for window and figures alike, and the widget in which its cells are picked."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.wording import counted
from somviewer.gui.base.controls import described, mode_of, tip
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.theme import BMU, BROKEN, HALO, SELECTED
from somviewer.gui.rendering.legend import draw_key, key_height
from somviewer.gui.rendering.marks import CENTRE, LEFT, RIGHT, draw_text, pen, text_width, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.workspace.themes import Theme

# A true and a predicted class. -1 stands for all of them.
Cell = tuple[int, int]
_LINE, _LARGEST_CELL, _RECALL = 20, 110, 44
_ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


@dataclass(frozen=True, eq=False)
class ConfusionPicture:
    """`counts` is true x predicted classes, and `marked` has the cells that hold selected rows."""

    title: str
    note: str
    classes: tuple[str, ...]
    counts: np.ndarray
    marked: np.ndarray

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        return min(width - self._margin(width), _LARGEST_CELL * len(self.classes)) + 130

    def grid(self, size: QSizeF) -> tuple[QRectF, float]:
        """The square of cells, and the height of the names above it, which stand on end where cells are narrow."""
        margin, top = self._margin(size.width()), key_height(self._heading(self.title), size.width() - 20) + _LINE + 8
        across, down, count = size.width() - margin - _RECALL - 10, size.height() - top - 10, len(self.classes)
        widest = max(text_width(name, 11) for name in self.classes) + 6
        fits = min(across, down - _LINE) / count >= min(widest, 64)
        names = _LINE if fits else min(widest, down / 4)
        side = max(min(across, down - names, _LARGEST_CELL * count), 1)
        square = QRectF(margin + (across - side) / 2, top + names + (down - names - side) / 3, side, side)
        return square, 0 if fits else names

    def cell_at(self, size: QSizeF, point: QPointF) -> Cell | None:
        """A class's name stands for its whole line or column."""
        grid, count = self.grid(size)[0], len(self.classes)
        true, predicted = (
            max(int(at // (grid.width() / count)), -1) for at in (point - grid.topLeft()).toTuple()[::-1]
        )
        return (true, predicted) if 0 <= max(true, predicted) < count else None

    def reading(self, cell: Cell) -> str:
        true, predicted = cell
        rows = counted(int(self.counts[tuple(slice(None) if each < 0 else each for each in cell)].sum()), "row")
        parts = [f"{word} {self.classes[at]}" for word, at in (("truly", true), ("predicted", predicted)) if at >= 0]
        return f"{rows} {', '.join(parts)}"

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        def draw(painter: QPainter) -> None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRectF(QPointF(), size), QColor(theme.surface))
            heading = self._heading(self.title if style.title is None else style.title)
            draw_key(painter, QRectF(10, 4, size.width() - 20, size.height()), heading, theme)
            grid, upright = self.grid(size)
            self._draw_cells(painter, grid, theme)
            self._draw_names(painter, grid, upright, self._margin(size.width()), theme)

        return draw

    def box(self, grid: QRectF, true: int, predicted: int) -> QRectF:
        cell = grid.width() / len(self.classes)
        gap = min(1.5, cell / 12)
        return QRectF(
            grid.left() + predicted * cell + gap, grid.top() + true * cell + gap, cell - 2 * gap, cell - 2 * gap
        )

    def _heading(self, title: str) -> list[KeyEntry]:
        return [KeyEntry("title", title), KeyEntry("text", self.note)][not title :]

    def _margin(self, width: float) -> float:
        return min(max(text_width(name, 11) for name in self.classes) + 8, width / 4) + _LINE + 10

    def _draw_cells(self, painter: QPainter, grid: QRectF, theme: Theme) -> None:
        """A cell is shaded by its share of the true class, so that a rare class's mistakes show."""
        shares = self.counts / np.maximum(self.counts.sum(1, keepdims=True), 1)
        painter.fillRect(grid, translucent(theme.raised, 0.45))
        for true, predicted in np.argwhere((self.counts > 0) | (len(self.classes) <= 12)).tolist():
            box, share = self.box(grid, true, predicted), shares[true, predicted]
            text = f"{self.counts[true, predicted]:,}"
            painter.fillRect(box, translucent(BMU if true == predicted else BROKEN, 0.12 * (share > 0) + 0.88 * share))
            ink = HALO if share > 0.6 else theme.text if share else theme.faint
            size = min(16, box.height() * 0.55, 12 * (box.width() - 2) / text_width(text, bold=True))
            if box.height() >= 52:
                draw_text(painter, box.translated(0, -8), text, ink, CENTRE, size=size, bold=True)
                draw_text(painter, box.translated(0, 11), f"{share:.0%}", ink, CENTRE, size=11)
            elif size >= 7:
                draw_text(painter, box, text, ink, CENTRE, size=size)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for true, predicted in np.argwhere(self.marked).tolist():
            for colour, width in ((theme.text, 4), (SELECTED, 2)):
                painter.setPen(pen(colour, min(width, width * grid.width() / len(self.classes) / 30)))
                painter.drawRect(self.box(grid, true, predicted))

    def _draw_names(self, painter: QPainter, grid: QRectF, upright: float, margin: float, theme: Theme) -> None:
        cell, totals = grid.width() / len(self.classes), self.counts.sum(1)
        top, size = grid.top() - (upright or _LINE), min(11, cell)
        draw_text(painter, QRectF(grid.left(), top - _LINE, grid.width(), _LINE), "predicted", theme.muted, CENTRE)
        if cell >= 7:
            draw_text(
                painter, QRectF(grid.right(), grid.top() - _LINE, _RECALL, _LINE), "right", theme.muted, RIGHT, size=11
            )
        for index, name in enumerate(self.classes if cell >= 7 else ()):
            y, room = grid.top() + index * cell, margin - _LINE - 10
            draw_text(painter, QRectF(grid.left() - room - 6, y, room, cell), name, theme.text, RIGHT, size=size)
            right = f"{self.counts[index, index] / totals[index]:.0%}" if totals[index] else "–"
            draw_text(painter, QRectF(grid.right(), y, _RECALL, cell), right, theme.muted, RIGHT, size=size)
            if not upright:
                draw_text(
                    painter, QRectF(grid.left() + index * cell, top, cell, _LINE), name, theme.text, CENTRE, size=11
                )
        # Turned so that x runs up the picture and y to the right.
        painter.save()
        painter.rotate(-90)
        draw_text(
            painter, QRectF(-grid.bottom(), grid.left() - margin + 6, grid.height(), _LINE), "true", theme.muted, CENTRE
        )
        for index, name in enumerate(self.classes if upright and cell >= 7 else ()):
            box = QRectF(4 - grid.top(), grid.left() + index * cell, upright, cell)
            draw_text(painter, box, name, theme.text, LEFT, size=size)
        painter.restore()


class ConfusionMatrix(QWidget):
    """A click picks a cell, or on a class's name all of that class. The arrow keys step from cell to cell."""

    picked = Signal(int, int, str)
    menu_requested = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.picture: ConfusionPicture | None = None
        self._theme, self._cell = theme, (0, -1)
        described(self, "Confusion matrix").setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(120, 70)

    def show_picture(self, picture: ConfusionPicture, theme: Theme) -> None:
        self.picture, self._theme = picture, theme
        filled = np.argwhere(picture.counts)[:40].tolist()
        self.setAccessibleDescription("; ".join(picture.reading((true, predicted)) for true, predicted in filled))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture:
            with QPainter(self) as painter:
                painter.scale(scale := magnification(self), scale)
                self.picture.drawing(QSizeF(self.size()) / scale, self._theme, FigureStyle())(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event)
        self.setToolTip(tip(self.picture.reading(cell)) if cell and self.picture else "")
        self.setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (cell := self._cell_at(event)):
            self._cell = cell
            self.picked.emit(*cell, mode_of(event.modifiers()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not (self.picture and (step := _ARROWS.get(Qt.Key(event.key())))):
            super().keyPressEvent(event)
            return
        true, predicted = np.clip(np.add(self._cell, step), 0, len(self.picture.classes) - 1).tolist()
        self._cell = true, predicted
        self.picked.emit(true, predicted, mode_of(event.modifiers()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def _cell_at(self, event: QMouseEvent) -> Cell | None:
        scale = magnification(self)
        return self.picture.cell_at(QSizeF(self.size()) / scale, event.position() / scale) if self.picture else None
