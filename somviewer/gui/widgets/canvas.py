"""The widget that shows map pictures, with one cursor and one zoom for all of them."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)

from somviewer.gui.base.controls import keep_room_for_scroll_bar
from somviewer.gui.base.theme import HALO, INK
from somviewer.gui.rendering.marks import RIGHT, draw_text, pen, polygon, text_width
from somviewer.gui.rendering.picture import Camera, Layer, MapPicture
from somviewer.gui.rendering.sheet import ALWAYS_FITTING, PictureSheet, Tile
from somviewer.gui.widgets.gestures import GestureArea, is_slip, lasso_test
from somviewer.workspace.selection import Mode
from somviewer.workspace.themes import Theme

# A picture that takes longer than this to draw is stretched during a gesture, and redrawn when that pauses.
_FRAME_SECONDS = 0.010


class MapCanvas(GestureArea):
    hovered = Signal(object, object)  # the picture and the unit, or None
    picked = Signal(object, object, str)  # the picture, an array of units, and the selection mode
    picked_row = Signal(int, str)  # the row of a point, and the selection mode

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.camera, self.message = Camera(), ""
        self.pictures: Sequence[MapPicture] = ()
        self.cursor_unit: int | None = None
        self.live_layers: Sequence[Layer] = ()
        self._sheet: PictureSheet | None = None
        self._drawn: tuple[PictureSheet, QImage] | None = None
        self._is_slow = False
        self._gesture = QTimer(self, singleShot=True, interval=120)
        self._gesture.timeout.connect(self.viewport().update)
        self.verticalScrollBar().setSingleStep(30)
        keep_room_for_scroll_bar(self)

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
            size, scroll = self.room, self.verticalScrollBar().value()
            self._sheet = PictureSheet(self.pictures, size, self.theme, self.camera, scroll=scroll)
        return self._sheet

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painter() as painter:
            if not (sheet := self.sheet):
                self.draw_message(painter, self.message)
                return
            self._draw_sheet(painter, sheet)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for tile in sheet.tiles:
                if tile.picture.map is self.pictures[0].map:
                    self._draw_cursor(painter, sheet, tile)
            self.draw_lasso(painter)

    def _draw_sheet(self, painter: QPainter, sheet: PictureSheet) -> None:
        ratio = self.pixel_ratio
        is_current = self._drawn and self._drawn[0] is sheet and self._drawn[1].devicePixelRatio() == ratio
        if not self._drawn or not (is_current or (self._is_slow and self._gesture.isActive())):
            started = time.perf_counter()
            image = QImage((self.room * ratio).toSize(), QImage.Format.Format_RGB32)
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

    def responds_at(self, place: QPointF) -> bool:
        return self._tile_at(place) is not None

    def point_at(self, place: QPointF | None) -> None:
        if place is not None and (tile := self._tile_at(place)):
            self.hovered.emit(tile.picture, next(iter(_units_at(tile, place).tolist()), None))
        else:
            self.hovered.emit(None, None)

    def pick(self, start: QPointF, trail: Sequence[QPointF], mode: Mode) -> None:
        if not (tile := self._tile_at(start)):
            return
        if not trail and (row := _row_at(tile, start)) is not None:
            self.picked_row.emit(row, mode)
            return
        units = np.flatnonzero(lasso_test(trail or [start])(*tile.frame.pixels(tile.frame.layout.positions).T))
        self.picked.emit(
            tile.picture, units if len(units) or not is_slip(start, trail) else _units_at(tile, start), mode
        )

    def pan(self, start: QPointF, by: np.ndarray) -> None:
        if tile := self._tile_at(start):
            self._move(tile, by / tile.frame.cell, self.camera.zoom)

    def zoom_at(self, place: QPointF | None, factor: float) -> None:
        tiles = self.sheet.tiles if self.sheet else []
        if tile := next(iter(tiles), None) if place is None else self._tile_at(place):
            self._zoom(tile, tile.frame.area.center() if place is None else place, factor)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.show_pictures(self.pictures, self.message)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._drawn = None
        self._invalidate()

    def _invalidate(self) -> None:
        self._sheet = None
        self.viewport().update()

    def _fit_scroll_bar(self) -> None:
        policy, may_scroll = Qt.ScrollBarPolicy, len(self.pictures) > ALWAYS_FITTING
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if may_scroll else policy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setPageStep(round(self.room.height()))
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
