"""Pictures side by side over one key. The window and every exported figure draw maps through this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from somviewer.core.caching import cached_property
from somviewer.gui.theme import Theme
from somviewer.gui.views.cells import draw_cells
from somviewer.gui.views.legend import BAR_WIDTH, draw_colour_bar, draw_key, key_height
from somviewer.gui.views.marks import draw_text
from somviewer.gui.views.picture import Camera, Frame, KeyEntry, MapPicture

_MARGIN = 10
_TITLE = 22
_NARROWEST_TILE = 185


@dataclass(frozen=True, eq=False)
class Tile:
    picture: MapPicture
    box: QRectF
    frame: Frame

    @property
    def heading(self) -> QRectF:
        return QRectF(self.box.left(), self.box.top(), self.box.width() - _MARGIN, _TITLE)


@dataclass(frozen=True, eq=False)
class Sheet:
    """For a figure (`vector`) all pictures fit in `size`; on screen they keep a readable size and `scroll`."""

    pictures: Sequence[MapPicture]
    size: QSizeF
    theme: Theme
    camera: Camera
    vector: bool = False
    scroll: int = 0

    @cached_property
    def key(self) -> list[KeyEntry]:
        return list(dict.fromkeys(entry for picture in self.pictures for entry in picture.key))

    @cached_property
    def body(self) -> QRectF:
        """The room for the tiles."""
        width = self.size.width() - _MARGIN
        return QRectF(_MARGIN, 2, width, max(self.size.height() - 4 - key_height(self.key, width - _MARGIN), 40))

    @cached_property
    def _grid(self) -> tuple[int, float]:
        """The number of columns that makes the maps largest, and the height of a tile."""
        count, body = len(self.pictures), self.body
        low, high = self.pictures[0].layout.bounds
        width, height = high - low

        def cell(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min((body.width() / columns - BAR_WIDTH) / width, (body.height() / rows - _TITLE) / height)

        columns = max(range(1, count + 1), key=cell)
        if self.vector or count <= 6 or body.width() / columns >= _NARROWEST_TILE:
            return columns, body.height() / math.ceil(count / columns)
        columns = max(1, int(body.width() // _NARROWEST_TILE))
        fitting = min(max((body.width() / columns - BAR_WIDTH) * height / width, 60), 260) + _TITLE + 6
        return columns, max(math.ceil(fitting), body.height() / math.ceil(count / columns))

    @property
    def overflow(self) -> int:
        """How far it can scroll."""
        columns, height = self._grid
        return max(0, round(math.ceil(len(self.pictures) / columns) * height - self.body.height()))

    @cached_property
    def tiles(self) -> list[Tile]:
        """Those in view. They lie on whole pixels, so that equal tiles can share their pixel index."""
        columns, height = self._grid
        width, height, tiles = int(self.body.width() / columns), int(height), []
        for index, picture in enumerate(self.pictures):
            down, across = divmod(index, columns)
            box = QRectF(
                self.body.left() + across * width, self.body.top() + down * height - self.scroll, width, height
            )
            if box.intersects(self.body):
                bars = bool(picture.scale) + bool(picture.disc_scale)
                area = box.adjusted(0, _TITLE, -max(BAR_WIDTH * bars + 4, _MARGIN), -2)
                tiles.append(Tile(picture, box, Frame.fit(picture.layout, area, self.camera, self.theme, self.vector)))
        return tiles

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, self.size.width(), self.size.height()), QColor(self.theme.surface))
        painter.save()
        for tile in self.tiles:
            picture, frame = tile.picture, tile.frame
            painter.setClipRect(self.body)
            draw_text(painter, tile.heading, picture.title, self.theme.text, bold=True)
            height = min(max(frame.extent.height() - 14, 36), 260)
            for index, scale in enumerate(filter(None, (picture.scale, picture.disc_scale))):
                left = min(frame.extent.right() + 10, frame.area.right() + 2) + index * BAR_WIDTH
                box = QRectF(left, frame.area.center().y() - height / 2, BAR_WIDTH, height)
                draw_colour_bar(painter, box, scale, self.theme)
            painter.setClipRect(frame.area.intersected(self.body))
            draw_cells(painter, frame, picture)
            for layer in picture.layers:
                layer(painter, frame)
        painter.restore()
        below = QRectF(_MARGIN, self.body.bottom() + 2, self.body.width() - _MARGIN, self.size.height())
        draw_key(painter, below, self.key, self.theme)
