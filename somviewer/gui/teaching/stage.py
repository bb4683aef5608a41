"""The widget that shows the playground's scene, and takes the mouse."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.maps.map import Map
from somviewer.core.teaching.probing import ErrorRegions, regions
from somviewer.core.teaching.toys import Toy
from somviewer.gui.base.mac import pinched
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.charts import PlotFrame
from somviewer.gui.rendering.marks import draw_cloud
from somviewer.gui.teaching.drawing.backdrop import Backdrops, blank_image
from somviewer.gui.teaching.drawing.board import Board
from somviewer.gui.widgets.gestures import ARROWS
from somviewer.workspace.teaching.playground_state import Playground
from somviewer.workspace.teaching.scene import spelled_out

# How many pixels of regions can be worked out for every frame of a run.
_COARSE_PIXELS = 9000
_ARROW_PIXELS, _SPRAY_PIXELS, _SPRAY_POINTS = 4, 9, 4


class Stage(QWidget):
    """Left button: place the probe, or paint. Right or middle button: pan. Wheel: zoom. Arrows: move the probe."""

    changed = Signal()

    def __init__(self, session: Session, playground: Playground) -> None:
        super().__init__(accessibleName="Input space, the map and the error curves", mouseTracking=True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(400, 300)
        self.has_brush = True
        self.backdrops = Backdrops()
        self._fine: dict[tuple[Any, ...], ErrorRegions | None] = {}
        self._session, self._playground = session, playground
        self._zoomed: tuple[Toy, np.ndarray] | None = None
        self._pointer: QPointF | None = None
        self._pressed: PlotFrame | None = None
        self._stroke: list[np.ndarray] = []
        self._image = QImage()
        self._random = np.random.default_rng(0)

    @property
    def magnification(self) -> float:
        """The window's, or less where the picture would otherwise have too little room."""
        least_height = 440 if self._playground.scene.worked else 300
        return min(magnification(self), self.width() / 480, self.height() / least_height)

    @property
    def view(self) -> np.ndarray:
        """The lowest and the highest x and y of input space on show."""
        toy = self._playground.toy
        return self._zoomed[1] if self._zoomed and self._zoomed[0] is toy else toy.bounds

    @property
    def board(self) -> Board:
        size, ratio = QSizeF(self.size()) / self.magnification, self.magnification * self.devicePixelRatioF()
        return Board.of(self._playground.scene, self._session.theme, size, ratio, self.view, self.backdrops)

    @property
    def is_painting(self) -> bool:
        return self.has_brush and self._playground.setup.data == "painted"

    def fit(self) -> None:
        self._zoomed = None
        self.update()

    def describe(self) -> None:
        """Put what the picture says under it into words for a screen reader."""
        scene = self._playground.scene
        sums = [" ".join(spelled_out(each.som, each.probe)) for each in self.board.panes(scene) if each.probe]
        sums += [scene.worked.formula] if scene.worked else []
        self.setAccessibleDescription(" ".join([scene.slow.sentence, *sums] if scene.slow else sums) or scene.headline)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image.size() != self.size() * self.devicePixelRatioF():
            self._image = blank_image(QSizeF(self.size()), self.devicePixelRatioF())
        board, image = self.board, self._image
        board.draw(image, self._playground.scene, self._regions, None if self._pressed else self._pointer)
        if self._stroke and self._pressed:
            with QPainter(image) as painter:
                draw_cloud(painter, self._pressed.pixels(np.concatenate(self._stroke)), board.theme.accent, 2.3, False)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        with QPainter(self) as painter:
            painter.drawImage(0, 0, image)

    def _regions(self, som: Map, toy: Toy, frame: PlotFrame) -> ErrorRegions:
        """Coarse while the map moves, and until the fine ones arrive from the background."""
        size = frame.area.size()
        if not self._playground.is_moving:
            fine = (size * min(1.5 * self.magnification * self.devicePixelRatioF(), 2)).toSize()
            if (key := (som, toy, frame.x, frame.y, fine.width(), fine.height())) not in self._fine:
                self._refine(key)
            if found := self._fine.get(key):
                return found
        lanes = len(self._playground.scene.names)
        coarse = (size * math.sqrt(_COARSE_PIXELS / lanes / (size.width() * size.height()))).toSize()
        return regions(som, toy, frame.x, frame.y, coarse.width(), coarse.height())

    def _refine(self, key: tuple[Any, ...]) -> None:
        """Compute `regions(*key)` in the background, unless others are on their way, and paint again."""

        def done(found: ErrorRegions) -> None:
            self._fine = dict([*self._fine.items()][-3:]) | {key: found}
            self.update()

        if all(self._fine.values()):
            self._fine[key] = None
            self._session.run("Computing", lambda _: regions(*key), done, quiet=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = here = event.position() / self.magnification
        self._pressed = self._plane_at(here)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if self._pressed:
            self._touch(self._pressed, here)
        for panes in () if self._pressed else self.board.panes(self._playground.scene):
            if (unit := panes.unit_at(here)) is not None:
                self._put_probe(panes.places[unit])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        last, self._pointer = self._pointer, event.position() / self.magnification
        if (frame := self._pressed) and event.buttons() & Qt.MouseButton.LeftButton:
            self._touch(frame, self._pointer)
        elif frame and last is not None:
            self._zoomed = self._playground.toy, self.view + _place(frame, last) - _place(frame, self._pointer)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        stroke, self._stroke, self._pressed = self._stroke, [], None
        if stroke and self.is_painting:
            self._playground.paint([*self._playground.strokes, np.concatenate(stroke)])
        self.changed.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_at(event.position(), 1.25 ** (event.angleDelta().y() / 120))

    def event(self, event: QEvent) -> bool:
        return pinched(event, self._zoom_at) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, middle = Qt.Key(event.key()), self.view.mean(0)
        place = np.array(self._playground.layers.probe or middle)
        if key in ARROWS:
            frame = self.board.planes[0].frame
            stride = _ARROW_PIXELS * (5 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
            self._put_probe(
                _place(frame, _inside(frame, QPointF(*frame.pixels(place)) + QPointF(*ARROWS[key]) * stride))
            )
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self._zoom(place, 0.8 if key == Qt.Key.Key_Minus else 1.25)
        else:
            super().keyPressEvent(event)

    def _plane_at(self, pixel: QPointF) -> PlotFrame | None:
        return next((plane.frame for plane in self.board.planes if plane.frame.area.contains(pixel)), None)

    def _touch(self, frame: PlotFrame, pixel: QPointF) -> None:
        place = _place(frame, _inside(frame, pixel))
        if self.is_painting:
            spread = _SPRAY_PIXELS * (frame.x[1] - frame.x[0]) / frame.area.width()
            self._stroke.append(self._random.normal(place, spread, (_SPRAY_POINTS, 2)))
            self.update()
        else:
            self._put_probe(place)

    def _put_probe(self, place: np.ndarray) -> None:
        self._playground.show(probe=tuple(place.tolist()))
        self.changed.emit()

    def _zoom_at(self, pixel: QPointF, factor: float) -> None:
        here = pixel / self.magnification
        if frame := self._plane_at(here):
            self._zoom(_place(frame, here), factor)

    def _zoom(self, place: np.ndarray, factor: float) -> None:
        """`place` stays where it is."""
        toy, view = self._playground.toy, place + (self.view - place) / factor
        share = np.ptp(view[:, 0]) / np.ptp(toy.bounds[:, 0])
        if share > 0.02:
            self._zoomed = (toy, view) if share < 1 else None
            self.update()


def _inside(frame: PlotFrame, pixel: QPointF) -> QPointF:
    area = frame.area
    return QPointF(min(max(pixel.x(), area.left()), area.right()), min(max(pixel.y(), area.top()), area.bottom()))


def _place(frame: PlotFrame, pixel: QPointF) -> np.ndarray:
    """The point of input space under a pixel."""
    area, low, high = frame.area, *np.transpose([frame.x, frame.y])
    shares = (pixel.x() - area.left()) / area.width(), (area.bottom() - pixel.y()) / area.height()
    return low + (high - low) * shares
