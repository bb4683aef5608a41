"""Pictures side by side over one key. The window and every exported figure draw maps through this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from somviewer.core.caching import cached_property
from somviewer.gui.rendering.cell_drawing import draw_cells
from somviewer.gui.rendering.legend import bar_width, draw_colour_bar, draw_key, key_height
from somviewer.gui.rendering.marks import RIGHT, draw_text, text_width
from somviewer.gui.rendering.picture import Camera, Frame, KeyEntry, MapPicture
from somviewer.gui.rendering.rows.names import CellNames
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.workspace.themes import Theme

_MARGIN = 10
_TITLE = 22
# So many pictures shrink to fit. More may scroll.
ALWAYS_FITTING = 6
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
class PictureSheet:
    """For a figure (`vector`) all pictures fit in `size`; on screen they keep a readable size and `scroll`."""

    pictures: Sequence[MapPicture]
    size: QSizeF
    theme: Theme
    camera: Camera
    vector: bool = False
    scroll: int = 0
    heading: str = ""

    @cached_property
    def key(self) -> list[KeyEntry]:
        beyond = any(each.scale and (each.scale.over or each.scale.under) for each in self.pictures)
        entries = dict.fromkeys(entry for picture in self.pictures for entry in picture.key)
        return [*entries, *[KeyEntry("over", "beyond the scale")] * beyond]

    @cached_property
    def margins(self) -> tuple[float, float]:
        """What every tile needs beside its map for colour bars, and above it for a title."""
        bars = max(bar_width(each.scale) + bar_width(each.disc_scale) for each in self.pictures[:60])
        return max(bars + 4, _MARGIN), _TITLE if any(each.title for each in self.pictures) else 0

    def fitting_height(self) -> float:
        """The height that the pictures fill at this width, whatever `size` says of it."""
        (low, high), count, (beside, above) = self.pictures[0].layout.bounds, len(self.pictures), self.margins
        width, height = high - low
        columns = min(
            math.ceil(math.sqrt(count * min(height / width * 1.3, 1.4))), count, max(int(self.body.width() // 150), 1)
        )
        columns = 2 if count in (2, 4) and height / width > 0.3 else columns
        # The fewest columns that need no more lines make the largest maps.
        columns = math.ceil(count / math.ceil(count / columns))
        tall = min((self.body.width() / columns - beside) * height / width + 2, 3 * self.body.width())
        rest = self.body.top() + 2 + key_height(self.key, self.body.width() - _MARGIN)
        return math.ceil(count / columns) * (max(tall, 50) + above + 4) + rest

    @cached_property
    def body(self) -> QRectF:
        """The room for the tiles."""
        width, top = self.size.width() - _MARGIN, 2 + (_TITLE + 4 if self.heading else 0)
        return QRectF(
            _MARGIN, top, width, max(self.size.height() - top - 2 - key_height(self.key, width - _MARGIN), 40)
        )

    @cached_property
    def _grid(self) -> tuple[int, float]:
        """The number of columns that makes the maps largest, and the height of a tile."""
        count, body, (beside, above) = len(self.pictures), self.body, self.margins
        low, high = self.pictures[0].layout.bounds
        width, height = high - low

        def cell(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min((body.width() / columns - beside) / width, (body.height() / rows - above) / height)

        columns = max(range(1, count + 1), key=cell)
        if self.vector or count <= ALWAYS_FITTING or body.width() / columns >= _NARROWEST_TILE:
            return columns, body.height() / math.ceil(count / columns)
        columns = max(1, int(body.width() // _NARROWEST_TILE))
        fitting = min(max((body.width() / columns - beside) * height / width, 60), 260) + _TITLE + 6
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
                area = box.adjusted(0, self.margins[1], -self.margins[0], -2)
                if len(self.pictures) > 4:
                    # A small map stays close under its title.
                    wide, tall = np.ptp(picture.layout.bounds, axis=0)
                    area.setHeight(min(area.height(), math.ceil(area.width() * tall / wide) + 14))
                tiles.append(Tile(picture, box, Frame.fit(picture.layout, area, self.camera, self.theme, self.vector)))
        return tiles

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(0, 0, self.size.width(), self.size.height()), QColor(self.theme.surface))
        draw_text(
            painter, QRectF(_MARGIN, 2, self.body.width(), _TITLE), self.heading, self.theme.text, size=14, bold=True
        )
        painter.save()
        for tile in self.tiles:
            picture, frame = tile.picture, tile.frame
            painter.setClipRect(self.body)
            draw_text(painter, tile.heading, picture.title, self.theme.text, bold=True)
            height = min(max(frame.extent.height() - 14, 36), 260)
            left = min(frame.extent.right() + 10, frame.area.right() + 2)
            for scale in filter(None, (picture.scale, picture.disc_scale)):
                box = QRectF(left, frame.area.center().y() - height / 2, bar_width(scale), height)
                draw_colour_bar(painter, box, scale, self.theme)
                left = box.right()
            painter.setClipRect(frame.area.intersected(self.body))
            draw_cells(painter, frame, picture)
            # A marker on the map's edge may reach beyond it, unless the map is zoomed and has no edge there.
            reach = 9 * (self.camera.zoom == 1 and not self.scroll)
            painter.setClipRect(frame.area.intersected(self.body).adjusted(-reach, -reach, reach, reach))
            for layer in picture.layers:
                layer(painter, frame)
            if picture.content:
                picture.content.draw(painter, frame)
                painter.setClipping(False)
                self._draw_note(painter, tile, picture.content.note(frame))
        painter.restore()
        below = QRectF(_MARGIN, self.body.bottom() + 2, self.body.width() - _MARGIN, self.size.height())
        draw_key(painter, below, self.key, self.theme)

    def _draw_note(self, painter: QPainter, tile: Tile, note: str) -> None:
        box = tile.heading.adjusted(text_width(tile.picture.title, bold=True) + 12, 0, 0, 0)
        draw_text(painter, box, note, self.theme.broken, RIGHT, size=11)


@dataclass(frozen=True, eq=False)
class MapPictures:
    """The picture of a map view: one or more pictures of cells."""

    pictures: Sequence[MapPicture]

    @property
    def title(self) -> str:
        return self.pictures[0].title if len(self.pictures) == 1 else ""

    def least_width(self, theme: Theme, style: FigureStyle) -> float:
        first = self.pictures[0]
        if not isinstance(first.content, CellNames) or math.isinf(cell := first.content.cell_needed()):
            return 0
        # The last term is the room that `Frame.fit` leaves around the cells.
        tile = (
            cell * float(np.ptp(first.layout.bounds[:, 0]))
            + self._sheet(QSizeF(800, 800), theme, style).margins[0]
            + 12
        )
        return _MARGIN + tile * min(len(self.pictures), 2)

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        return self._sheet(QSizeF(width, width), theme, style).fitting_height()

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        return self._sheet(size, theme, style).draw

    def _sheet(self, size: QSizeF, theme: Theme, style: FigureStyle) -> PictureSheet:
        """A title takes the place of a single picture's own, and goes over several."""
        pictures, heading = [each.styled(style, theme) for each in self.pictures], style.title or ""
        if len(pictures) == 1 and style.title is not None:
            pictures, heading = [replace(pictures[0], title=style.title)], ""
        return PictureSheet(pictures, size, theme, style.zoom or Camera(), vector=True, heading=heading)
