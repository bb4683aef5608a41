"""The widget that shows the ground. Its rows are drawn in the background, so that no number of them stalls it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent

from somviewer.gui.base.session import Session
from somviewer.gui.map.place.ground_drawing import GroundPicture, GroundSheet
from somviewer.gui.rendering.picture import Camera
from somviewer.gui.widgets.gestures import GestureArea, is_slip, lasso_test
from somviewer.workspace.selection import Mode

# How far one can zoom: until a pixel is this wide on screen, and for sites this many times.
_WIDEST_PIXEL, _MOST_ZOOM = 80, 100_000


@dataclass(frozen=True, eq=False)
class _Drawn:
    sheet: GroundSheet
    image: QImage
    row_at: Callable[[int, int], int]


class GroundCanvas(GestureArea):
    hovered = Signal(object)  # a row, or None
    picked = Signal(object, str)  # a function that finds the mask of rows, and the selection mode

    def __init__(self, session: Session) -> None:
        super().__init__(session.theme)
        self._session, self.camera = session, Camera()
        self.picture: GroundPicture | None = None
        self.sheet: GroundSheet | None = None
        self._drawn: _Drawn | None = None
        # The whole ground, which fills in for what a pan or zoom has just uncovered.
        self._overview: _Drawn | None = None
        self._is_drawing = False
        self._hovered: int | None = None
        self.stepped.connect(lambda right, down: self.pan(QPointF(), 60 * np.array([right, down])))

    def show_picture(self, picture: GroundPicture | None) -> None:
        if not (picture and self.picture and np.array_equal(picture.ground.bounds, self.picture.ground.bounds)):
            self.camera, self._drawn, self._overview = Camera(), None, None
        self.point_at(None)
        self.picture, self.theme = picture, self._session.theme
        self.set_camera(self.camera)

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self.sheet = GroundSheet(self.picture, self.room, self.theme, camera) if self.picture else None
        self.viewport().update()
        self._draw_rows()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_camera(self.camera)

    def paintEvent(self, event: QPaintEvent) -> None:
        with self.painter() as painter:
            painter.fillRect(self.rect(), QColor(self.theme.surface))
            if not (sheet := self.sheet):
                return
            painter.setClipRect(sheet.area)
            is_current = self._drawn and self._drawn.sheet.window == sheet.window
            for drawn in filter(None, (None if is_current else self._overview, self._drawn)):
                _draw_moved(painter, drawn, sheet)
            painter.setClipping(False)
            sheet.draw_around(painter)
            if self._hovered is not None:
                sheet.draw_reading(painter, self._hovered)
            self.draw_lasso(painter)

    def responds_at(self, place: QPointF) -> bool:
        return self.sheet is not None

    def point_at(self, place: QPointF | None) -> None:
        if (row := None if place is None else self._row_at(place)) != self._hovered:
            self._hovered = row
            self.viewport().update()
            self.hovered.emit(row)

    def pick(self, start: QPointF, trail: Sequence[QPointF], mode: Mode) -> None:
        if not (sheet := self.sheet):
            return
        ground, clicked = sheet.picture.ground, self._row_at(start) if is_slip(start, trail) else None
        is_inside = lasso_test([place - sheet.area.topLeft() for place in trail]) if trail else None

        def rows() -> np.ndarray:
            caught = ground.rows_in(sheet.window, is_inside) if is_inside else np.zeros(len(ground.places), bool)
            return caught if clicked is None or caught.any() else ground.rows_with(clicked)

        self.picked.emit(rows, mode)

    def pan(self, start: QPointF, by: np.ndarray) -> None:
        self._move(by, self.camera.zoom)

    def zoom_at(self, place: QPointF | None, factor: float) -> None:
        if not (sheet := self.sheet):
            return
        old, grid = self.camera.zoom, sheet.picture.ground.places.grid
        most = old * _WIDEST_PIXEL / (math.sqrt(grid.pixel_area) * sheet.pixels_per_unit) if grid else _MOST_ZOOM
        zoom, offset = (
            min(max(old * factor, 1), max(most, 2)),
            QPointF() if place is None else place - sheet.area.center(),
        )
        self._move(np.array([offset.x(), offset.y()]) * (1 - old / zoom), zoom)

    def _move(self, by: np.ndarray, zoom: float) -> None:
        if sheet := self.sheet:
            x, y = (sheet.middle + by / sheet.pixels_per_unit / sheet.picture.ground.size).tolist()
            self.point_at(None)
            self.set_camera(Camera(zoom, x, y) if zoom > 1 else Camera())

    def _row_at(self, place: QPointF) -> int | None:
        drawn, sheet = self._drawn, self.sheet
        if not (drawn and sheet and drawn.sheet.picture.ground is sheet.picture.ground and sheet.area.contains(place)):
            return None
        inside = place - sheet.area.topLeft()
        window = drawn.sheet.window
        across, down = window.cells(*map(np.array, sheet.window.point(inside.x(), inside.y())))
        row = drawn.row_at(int(across), int(down)) if 0 <= across < window.width and 0 <= down < window.height else -1
        return row if row >= 0 else None

    def _draw_rows(self) -> None:
        """One job at a time: first for what is in view, then for the overview."""
        sheet, ratio = self.sheet, self.pixel_ratio
        if self._is_drawing or not sheet:
            return
        is_for_view = not (self._drawn and self._drawn.sheet is sheet)
        if not is_for_view and self._overview and self._overview.sheet.picture is sheet.picture:
            return
        wanted = sheet if is_for_view else replace(sheet, camera=Camera())

        def done(drawn: _Drawn) -> None:
            if self.picture and np.array_equal(self.picture.ground.bounds, wanted.picture.ground.bounds):
                self._drawn = drawn if is_for_view else self._drawn
                self._overview = drawn if wanted.camera.zoom == 1 else self._overview
                self.viewport().update()
            self._draw_rows()

        def ended() -> None:
            self._is_drawing = False

        self._is_drawing = True
        self._session.run("Drawing", lambda _: _drawn(wanted, ratio), done, ended=ended, quiet=True)


def _drawn(sheet: GroundSheet, ratio: float) -> _Drawn:
    dots = sheet.window.finer(ratio)
    image = QImage(dots.width, dots.height, QImage.Format.Format_RGB32)
    image.fill(QColor(sheet.theme.surface))
    with QPainter(image) as painter:
        painter.scale(dots.width / sheet.window.width, dots.height / sheet.window.height)
        painter.translate(-sheet.area.topLeft())
        return _Drawn(sheet, image, sheet.draw_rows(painter, ratio))


def _draw_moved(painter: QPainter, drawn: _Drawn, sheet: GroundSheet) -> None:
    """Draw an image that may have been made for another camera."""
    old, area = drawn.sheet.window, sheet.area
    first, last = (
        QPointF(*sheet.pixels(*map(np.array, old.point(*at))).tolist()) for at in ((0, 0), (old.width, old.height))
    )
    whole = area if old == sheet.window else QRectF(first, last)
    if not (part := whole.intersected(area)).isEmpty():
        dots = drawn.image.width() / whole.width()
        painter.drawImage(part, drawn.image, QRectF((part.topLeft() - whole.topLeft()) * dots, part.size() * dots))
