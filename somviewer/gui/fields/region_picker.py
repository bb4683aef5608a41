"""A preview of a field, on which a drag marks a region."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from somviewer.gui.base.theme import HALO, INK
from somviewer.gui.rendering.legend import bar_width, draw_colour_bar
from somviewer.gui.rendering.marks import CENTRE, draw_text, pen, translucent
from somviewer.gui.rendering.shapes.plates import Plates
from somviewer.gui.rendering.shapes.unit_plates import draw_degrees
from somviewer.workspace.themes import Theme


class RegionPicker(QWidget):
    """`region` is west, east, south and north, or None for all."""

    picked = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme, self.caption = theme, "Reading…"
        self.plates: Plates | None = None
        self.region: tuple[float, ...] | None = None
        self._start: QPointF | None = None
        self.setAccessibleName("Preview")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 150)

    def show_field(self, plates: Plates | None, caption: str, region: tuple[float, ...] | None) -> None:
        self.plates, self.caption, self.region = plates, caption, region
        self.setCursor(Qt.CursorShape.CrossCursor if plates and plates.view.region else Qt.CursorShape.ArrowCursor)
        self.update()

    @property
    def box(self) -> QRectF:
        """Where the field is drawn."""
        assert self.plates
        room = QRectF(self.rect()).adjusted(44, 30, -bar_width(self.plates.scale) - 14, -22)
        width = min(room.width(), room.height() * self.plates.view.aspect)
        box = QRectF(0, 0, width, width / self.plates.view.aspect)
        box.moveCenter(room.center())
        return box

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(self.theme.surface))
            if not (plates := self.plates):
                draw_text(painter, QRectF(self.rect()), self.caption, self.theme.muted, CENTRE)
                return
            box = self.box
            draw_text(
                painter,
                QRectF(box.left(), box.top() - 24, self.width() - box.left(), 20),
                self.caption,
                self.theme.text,
                bold=True,
            )
            plates.draw(painter, 0, box, self.theme, False)
            if plates.scale:
                height = min(max(box.height() - 16, 90), 260)
                bar = QRectF(box.right() + 12, box.center().y() - height / 2, bar_width(plates.scale), height)
                draw_colour_bar(painter, bar, plates.scale, self.theme)
            if plates.view.region:
                draw_degrees(painter, self.theme, box, plates.view.region, True, True)
                self._draw_region(painter, box, plates.view.region)

    def _draw_region(self, painter: QPainter, box: QRectF, whole: tuple[float, ...]) -> None:
        if not (region := self.region):
            return
        (west, east, south, north), inside, outside = whole, QPainterPath(), QPainterPath()
        x, y = box.width() / (east - west or 1), box.height() / (north - south or 1)
        width = 360 if region[1] - region[0] >= 360 else (region[1] - region[0]) % 360
        for start in ((region[0] - west) % 360, (region[0] - west) % 360 - 360):
            part = QRectF(
                box.left() + start * x, box.top() + (north - region[3]) * y, width * x, (region[3] - region[2]) * y
            )
            inside.addRect(part.intersected(box))
        outside.addRect(box)
        outside.addPath(inside)
        painter.fillPath(outside, translucent(self.theme.surface, 0.6))
        for colour, weight in ((HALO, 3.5), (INK, 1.5)):
            painter.strokePath(inside, pen(colour, weight))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.position() if self.plates and self.plates.view.region else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._start is None or not (self.plates and (whole := self.plates.view.region)):
            return
        box, (west, east, south, north) = self.box, whole
        dragged = QRectF(self._start, event.position()).normalized().intersected(box)
        if min(dragged.width(), dragged.height()) > 4:
            across = (west + (x - box.left()) / box.width() * (east - west) for x in (dragged.left(), dragged.right()))
            up = (north - (y - box.top()) / box.height() * (north - south) for y in (dragged.bottom(), dragged.top()))
            self.region = tuple(round(each, 0 if east - west > 30 else 2) for each in (*across, *up))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._start is not None and self.region:
            self.picked.emit(self.region)
        self._start = None
