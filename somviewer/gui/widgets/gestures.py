"""What the mouse, the wheel and the keys mean on anything that can be zoomed and selected from."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPolygonF,
    QResizeEvent,
    QSinglePointEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from somviewer.gui.base.controls import mode_of
from somviewer.gui.base.mac import pinched
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.theme import HALO, font
from somviewer.gui.rendering.marks import CENTRE, pen
from somviewer.workspace.selection import Mode
from somviewer.workspace.themes import Theme

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_CLICK_PIXELS = 5
_SLIP_PIXELS = 20


class GestureArea(QAbstractScrollArea):
    """Left button: click or lasso. Right or middle button: pan. Wheel or pinch: zoom; or scroll, if there is more.

    A subclass gives the gestures their meaning. Places are in the pixels of `room`, which a presentation enlarges.
    """

    stepped = Signal(int, int)
    menu_requested = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self._start: QPointF | None = None
        self._trail: list[QPointF] = []
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(160, 120)
        self.viewport().setMouseTracking(True)

    @property
    def room(self) -> QSizeF:
        return QSizeF(self.viewport().size()) / magnification(self)

    @property
    def pixel_ratio(self) -> float:
        """The screen's pixels to each of `room`."""
        return self.devicePixelRatioF() * magnification(self)

    def painter(self) -> QPainter:
        painter = QPainter(self.viewport())
        painter.scale(magnification(self), magnification(self))
        return painter

    def responds_at(self, place: QPointF) -> bool:
        raise NotImplementedError

    def point_at(self, place: QPointF | None) -> None:
        """The pointer has moved with no button down, or has left."""
        raise NotImplementedError

    def pick(self, start: QPointF, trail: Sequence[QPointF], mode: Mode) -> None:
        """A click, or with a `trail` a lasso."""
        raise NotImplementedError

    def pan(self, start: QPointF, by: np.ndarray) -> None:
        """Move the view by so many pixels."""
        raise NotImplementedError

    def zoom_at(self, place: QPointF | None, factor: float) -> None:
        """The point under `place`, or else in the middle, stays where it is."""
        raise NotImplementedError

    def draw_message(self, painter: QPainter, message: str) -> None:
        box = QRectF(QPointF(), self.room)
        painter.fillRect(box, QColor(self.theme.surface))
        painter.setPen(QColor(self.theme.muted))
        painter.setFont(font(14))
        painter.drawText(box.adjusted(30, 0, -30, 0), CENTRE | Qt.TextFlag.TextWordWrap, message)

    def draw_lasso(self, painter: QPainter) -> None:
        if len(self._trail) > 1:
            painter.setClipping(False)
            painter.setPen(pen(self.theme.accent, 1.5, dashed=True))
            painter.setBrush(QColor(0, 114, 178, 40))
            painter.drawPolygon(QPolygonF(self._trail))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start, self._trail = self._place(event) if self.responds_at(self._place(event)) else None, []

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        here, start = self._place(event), self._start
        if start is None or not event.buttons():
            self.point_at(here)
            return
        if not self._trail and (here - start).manhattanLength() < _CLICK_PIXELS:
            return
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._trail += [here] if self._trail else [start, here]
            self.viewport().update()
        else:
            by, self._trail = (self._trail[-1] if self._trail else start) - here, [here]
            self.pan(start, np.array([by.x(), by.y()]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        start, trail = self._start, self._trail
        self._start, self._trail = None, []
        self.viewport().update()
        if event.button() == Qt.MouseButton.RightButton and not trail:
            self.menu_requested.emit(event.globalPosition().toPoint())
        elif event.button() == Qt.MouseButton.LeftButton and start is not None:
            self.pick(start, trail, mode_of(event.modifiers(), drag=bool(trail)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        scrolls = self.verticalScrollBar().maximum() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if scrolls or not self.responds_at(self._place(event)):
            super().wheelEvent(event)
        else:
            self.zoom_at(self._place(event), 1.25 ** (event.angleDelta().y() / 120))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROWS:
            self.stepped.emit(*ARROWS[key])
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom_at(None, 0.8 if key == Qt.Key.Key_Minus else 1.25)
        elif key == Qt.Key.Key_Menu:
            self.menu_requested.emit(self.mapToGlobal(self.rect().center()))
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.point_at(None)
        elif pinched(event, lambda pixel, factor: self.zoom_at(pixel / magnification(self), factor)):
            return True
        return super().viewportEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            # The magnification has changed, and with it the room.
            self.resizeEvent(QResizeEvent(self.size(), self.size()))

    def _place(self, event: QSinglePointEvent) -> QPointF:
        return event.position() / magnification(self)


def is_slip(start: QPointF, trail: Sequence[QPointF]) -> bool:
    """Whether a lasso that has caught nothing was a click during which the hand slipped."""
    return all((place - start).manhattanLength() < _SLIP_PIXELS for place in trail)


def lasso_test(trail: Sequence[QPointF]) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """A function of the x and y of pixels that tells which a lasso encloses. It reads that off a picture of it."""
    box = QPolygonF(trail).boundingRect().toAlignedRect().adjusted(-1, -1, 2, 2)
    stencil = QImage(box.size(), QImage.Format.Format_Grayscale8)
    stencil.fill(0)
    with QPainter(stencil) as painter:
        painter.translate(-box.topLeft())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(HALO))
        painter.drawPolygon(QPolygonF(trail), Qt.FillRule.WindingFill)
    inside = np.frombuffer(stencil.constBits(), np.uint8).reshape(box.height(), -1) > 0

    def cell(values: np.ndarray, count: int) -> np.ndarray:
        """What lies beyond the picture, or is NaN, falls on its empty rim."""
        return np.fmin(np.fmax(values, 0), count - 1).astype(np.intp)

    return lambda x, y: inside[cell(y - box.top(), box.height()), cell(x - box.left(), box.width())]
