"""The widget that shows map pictures, with one cursor and one zoom for all of them."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPolygonF,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from somviewer.gui.base.controls import mode_of
from somviewer.gui.base.theme import HALO, INK, font
from somviewer.gui.rendering.marks import CENTRE, RIGHT, draw_text, pen, polygon, text_width
from somviewer.gui.rendering.picture import Camera, Layer, MapPicture
from somviewer.gui.rendering.sheet import PictureSheet, Tile
from somviewer.workspace.themes import Theme

ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
# A picture that takes longer than this to draw is stretched during a gesture, and redrawn when that pauses.
_FRAME_SECONDS = 0.010
_CLICK_PIXELS = 5


class MapCanvas(QAbstractScrollArea):
    """Left button: click or lasso. Right or middle button: pan. Wheel or pinch: zoom; or scroll, if there is more."""

    hovered = Signal(object, object)  # the picture and the unit, or None
    picked = Signal(object, object, str)  # the picture, an array of units, and the selection mode
    picked_row = Signal(int, str)  # the row of a point, and the selection mode
    stepped = Signal(int, int)
    menu_requested = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme, self.camera, self.message = theme, Camera(), ""
        self.pictures: Sequence[MapPicture] = ()
        self.cursor_unit: int | None = None
        self.live_layers: Sequence[Layer] = ()
        self._sheet: PictureSheet | None = None
        self._drawn: tuple[PictureSheet, QImage] | None = None
        self._is_slow = False
        self._pressed: tuple[Tile, QPointF] | None = None
        self._trail: list[QPointF] = []
        self._gesture = QTimer(self, singleShot=True, interval=120)
        self._gesture.timeout.connect(self.viewport().update)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMinimumSize(160, 120)
        self.viewport().setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(30)

    def show_pictures(self, pictures: Sequence[MapPicture], message: str = "") -> None:
        """Show the pictures or, with none, the message."""
        self.pictures, self.message, self._drawn = pictures, message, None
        self._invalidate()
        self._fit_scroll_bar()

    def show_cursor(self, unit: int | None) -> None:
        """Ring a unit of the first picture's map."""
        self.cursor_unit = unit
        self.viewport().update()

    def show_live(self, layers: Sequence[Layer]) -> None:
        """Draw `layers` over the pictures without redrawing those."""
        self.live_layers = layers
        self.viewport().update()

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self._invalidate()

    @property
    def sheet(self) -> PictureSheet | None:
        if self.pictures and not self._sheet:
            size, scroll = QSizeF(self.viewport().size()), self.verticalScrollBar().value()
            self._sheet = PictureSheet(self.pictures, size, self.theme, self.camera, scroll=scroll)
        return self._sheet

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            if not (sheet := self.sheet):
                painter.fillRect(self.rect(), QColor(self.theme.surface))
                painter.setPen(QColor(self.theme.muted))
                painter.setFont(font(14))
                painter.drawText(self.rect().adjusted(30, 0, -30, 0), CENTRE | Qt.TextFlag.TextWordWrap, self.message)
                return
            self._draw_sheet(painter, sheet)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for tile in sheet.tiles:
                if tile.picture.map is self.pictures[0].map:
                    self._draw_cursor(painter, sheet, tile)
            if len(self._trail) > 1:
                painter.setClipping(False)
                painter.setPen(pen(self.theme.accent, 1.5, dashed=True))
                painter.setBrush(QColor(0, 114, 178, 40))
                painter.drawPolygon(QPolygonF(self._trail))

    def _draw_sheet(self, painter: QPainter, sheet: PictureSheet) -> None:
        ratio = self.devicePixelRatioF()
        is_current = self._drawn and self._drawn[0] is sheet and self._drawn[1].devicePixelRatio() == ratio
        if not self._drawn or not (is_current or (self._is_slow and self._gesture.isActive())):
            started = time.perf_counter()
            image = QImage(self.viewport().size() * ratio, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(ratio)
            with QPainter(image) as offscreen:
                sheet.draw(offscreen)
            self._drawn, self._is_slow = (sheet, image), time.perf_counter() - started > _FRAME_SECONDS
        drawn, image = self._drawn
        painter.drawImage(0, 0, image)
        for old, new in zip(drawn.tiles, sheet.tiles, strict=True) if drawn is not sheet else ():
            painter.setClipRect(new.frame.area.intersected(sheet.body))
            painter.fillRect(new.frame.area, QColor(self.theme.surface))
            part = old.frame.extent.intersected(sheet.body)
            corner = new.frame.pixels(old.frame.point(part.left(), part.top()))
            target = QRectF(QPointF(*corner), part.size() * (new.frame.cell / old.frame.cell))
            painter.drawImage(target, image, QRectF(part.topLeft() * ratio, part.size() * ratio))

    def _draw_cursor(self, painter: QPainter, sheet: PictureSheet, tile: Tile) -> None:
        frame, unit = tile.frame, self.cursor_unit
        painter.setClipRect(frame.area.intersected(sheet.body))
        for layer in self.live_layers:
            layer(painter, frame)
        if unit is None or unit >= tile.picture.map.units:
            return
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for colour, width in ((HALO, 3.5), (INK, 1.3)):
            painter.setPen(pen(colour, width))
            painter.drawPolygon(polygon(frame.centres(unit) + frame.layout.corners[unit] * max(frame.cell, 7)))
        if tile.picture.reading:
            text, box = tile.picture.reading(unit), tile.heading
            box.setLeft(max(box.right() - text_width(text) - 6, box.left()))
            painter.setClipRect(sheet.body)
            painter.fillRect(box, QColor(self.theme.surface))
            draw_text(painter, box, text, self.theme.accent, RIGHT)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        tile = self._tile_at(event.position())
        self._pressed, self._trail = (tile, event.position()) if tile else None, []

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        here = event.position()
        if not (self._pressed and event.buttons()):
            tile = self._tile_at(here)
            unit = next(iter(_units_at(tile, here).tolist()), None) if tile else None
            self.hovered.emit(tile and tile.picture, unit)
            return
        tile, start = self._pressed
        if not self._trail and (here - start).manhattanLength() < _CLICK_PIXELS:
            return
        last = self._trail[-1] if self._trail else start
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._trail += [here] if self._trail else [start, here]
            self.viewport().update()
        else:
            self._trail = [here]
            self._move(tile, np.array([(last - here).x(), (last - here).y()]) / tile.frame.cell, self.camera.zoom)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, trail = self._pressed, self._trail
        self._pressed, self._trail = None, []
        self.viewport().update()
        if event.button() == Qt.MouseButton.RightButton and not trail:
            self.menu_requested.emit(event.globalPosition().toPoint())
        elif event.button() == Qt.MouseButton.LeftButton and pressed:
            tile, start = pressed
            if not trail and (row := _row_at(tile, start)) is not None:
                self.picked_row.emit(row, mode_of(event.modifiers()))
                return
            units = _units_inside(tile, trail or [start])
            # A click during which the hand slipped is still a click.
            if not len(units) and all((place - start).manhattanLength() < 20 for place in trail):
                units = _units_at(tile, start)
            self.picked.emit(tile.picture, units, mode_of(event.modifiers(), drag=bool(trail)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        tile = self._tile_at(event.position())
        scrolls = self.verticalScrollBar().maximum() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if scrolls or not tile:
            super().wheelEvent(event)
        else:
            self._zoom(tile, event.position(), 1.25 ** (event.angleDelta().y() / 120))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in ARROWS:
            self.stepped.emit(*ARROWS[key])
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus) and self.sheet and self.sheet.tiles:
            tile = self.sheet.tiles[0]
            self._zoom(tile, tile.frame.area.center(), 0.8 if key == Qt.Key.Key_Minus else 1.25)
        elif key == Qt.Key.Key_Menu:
            self.menu_requested.emit(self.mapToGlobal(self.rect().center()))
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self.hovered.emit(None, None)
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            if tile := self._tile_at(event.position()):
                self._zoom(tile, event.position(), 1 + event.value())
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_pictures(self.pictures, self.message)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._drawn = None
        self._invalidate()

    def _invalidate(self) -> None:
        self._sheet = None
        self.viewport().update()

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.verticalScrollBar().setMaximum(self.sheet.overflow if self.sheet else 0)

    def _tile_at(self, place: QPointF) -> Tile | None:
        tiles = self.sheet.tiles if self.sheet else []
        return next((tile for tile in tiles if tile.box.adjusted(-10, -2, 0, 0).contains(place)), None)

    def _zoom(self, tile: Tile, place: QPointF, factor: float) -> None:
        """The point under `place` stays where it is."""
        frame, old = tile.frame, self.camera.zoom
        zoom = min(max(old * factor, 1), max(old * 260 / frame.cell, 2))
        offset = frame.point(place.x(), place.y()) - frame.point(frame.area.center().x(), frame.area.center().y())
        self._move(tile, offset * (1 - old / zoom), zoom)
        if zoom == 1:
            self.set_camera(Camera())

    def _move(self, tile: Tile, by: np.ndarray, zoom: float) -> None:
        low, high = tile.frame.layout.bounds
        x, y = np.clip((self.camera.x, self.camera.y) + by / (high - low), 0, 1).tolist()
        self._gesture.start()
        self.set_camera(replace(self.camera, zoom=zoom, x=x, y=y))


def _row_at(tile: Tile, place: QPointF) -> int | None:
    """The row whose point is under the pointer, if the picture has points."""
    if not (points := tile.picture.points) or not len(points.rows):
        return None
    gaps = np.hypot(*(tile.frame.pixels(points.places) - (place.x(), place.y())).T)
    return int(points.rows[gaps.argmin()]) if gaps.min() <= min(7, tile.frame.cell / 4) else None


def _units_at(tile: Tile, place: QPointF) -> np.ndarray:
    units = tile.frame.layout.units_at(tile.frame.point(place.x(), place.y())[None])
    return units[(units >= 0) & tile.frame.extent.contains(place)]


def _units_inside(tile: Tile, trail: list[QPointF]) -> np.ndarray:
    """The units whose middle a lasso encloses, read off a picture of the lasso."""
    box = QPolygonF(trail).boundingRect().toAlignedRect().adjusted(0, 0, 1, 1)
    stencil = QImage(box.size(), QImage.Format.Format_Grayscale8)
    stencil.fill(0)
    with QPainter(stencil) as painter:
        painter.translate(-box.topLeft())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(HALO))
        painter.drawPolygon(QPolygonF(trail), Qt.FillRule.WindingFill)
    inside = np.frombuffer(stencil.constBits(), np.uint8).reshape(box.height(), -1)
    x, y = np.floor(tile.frame.pixels(tile.frame.layout.positions) - (box.left(), box.top())).astype(int).T
    units = np.flatnonzero((x >= 0) & (x < box.width()) & (y >= 0) & (y < box.height()))
    return units[inside[y[units], x[units]] > 0]
