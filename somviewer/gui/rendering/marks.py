"""The marks that all views draw alike, in pixel coordinates: lines, dots, texts, and a row's path."""

from collections.abc import Iterable

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen, QPolygonF

from somviewer.core.chunks import ranges
from somviewer.gui.base.theme import BMU, BROKEN, HALO, INK, font
from somviewer.workspace.themes import Theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
BADGE_RADIUS = 9.0
_ARROWHEAD = np.array([(5.5, 0), (-5.5, 4.6), (-5.5, -4.6)])


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def polygon(points: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def draw_lines(
    painter: QPainter,
    lines: np.ndarray,
    colour: str | QColor,
    width: float,
    *,
    halo: bool = False,
    dashed: bool = False,
) -> None:
    """`lines` is lines x 2 x 2. Thousands of them are drawn as hairlines, which is many times faster."""
    if not len(lines):
        return
    if len(lines) > 1500:
        painter.setPen(pen(colour, min(width, 1 / painter.device().devicePixelRatioF())))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        # In an enlarged figure they are no hairlines, and one path of all of them would stall the window.
        for part in ranges(len(lines), 300):
            painter.drawPath(arrayToQPath(*lines[part].reshape(-1, 2).T, connect="pairs"))
        return
    shapes = [QLineF(*line) for line in lines.reshape(-1, 4).tolist()]
    if halo:
        painter.setPen(pen(HALO, width + 2.5))
        painter.drawLines(shapes)
    stroke = pen(colour, width, dashed)
    if len(lines) > 50 and not halo:
        # Qt draws wide lines ten times as fast with flat ends.
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(stroke)
    painter.drawLines(shapes)


def draw_dots(
    painter: QPainter, points: Iterable[Iterable[float]], colour: str | QColor, radius: float, *, halo: bool = False
) -> None:
    painter.setPen(pen(HALO, 1.3) if halo else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    for x, y in points:
        painter.drawEllipse(QPointF(x, y), radius, radius)


def draw_arrowhead(painter: QPainter, line: np.ndarray, colour: str, size: float) -> None:
    """A little past the middle of a line of two points, pointing to the second."""
    x, y = (move := line[1] - line[0]) / (np.hypot(*move) or 1)
    painter.setPen(pen(HALO, 0.8))
    painter.setBrush(QColor(colour))
    painter.drawPolygon(polygon(line[0] + 0.6 * move + size * _ARROWHEAD @ [[x, y], [-y, x]]))


def draw_over_marks(painter: QPainter, points: np.ndarray, radius: float, way: int = 1) -> None:
    """Triangles for cells whose values lie beyond the colour scale: upwards for over, and with `way` -1 for under."""
    painter.setPen(pen(INK, 0.8))
    painter.setBrush(QColor(HALO))
    for point in points:
        painter.drawPolygon(polygon(point + radius * np.array([(-1, 0.7), (1, 0.7), (0, -1)]) * (1, way)))


def draw_cloud(painter: QPainter, points: np.ndarray, colour: str | QColor, radius: float, vector: bool) -> None:
    """Thousands of dots. On screen they are copies of one small image."""
    if vector:
        draw_dots(painter, points.tolist(), colour, radius)
        return
    ratio, side = painter.deviceTransform().m11(), int(2 * radius) + 3
    stamp = QImage(round(side * ratio), round(side * ratio), QImage.Format.Format_ARGB32_Premultiplied)
    stamp.setDevicePixelRatio(ratio)
    stamp.fill(0)
    with QPainter(stamp) as stamping:
        stamping.setRenderHint(QPainter.RenderHint.Antialiasing)
        draw_dots(stamping, [(side / 2, side / 2)], colour, radius)
    for x, y in np.rint(points - side / 2).astype(int).tolist():
        painter.drawImage(x, y, stamp)


def translucent(colour: str, opacity: float) -> QColor:
    faint = QColor(colour)
    faint.setAlphaF(opacity)
    return faint


def shaded_towards_text(colour: str, theme: Theme) -> str:
    """A shade of the colour that can be read as text or as a thin line on the theme's background."""
    own, is_dark = QColor(colour), QColor(theme.surface).lightnessF() < 0.5
    shades = [QColor.fromHslF(own.hslHueF(), own.hslSaturationF(), light) for light in np.linspace(0.05, 0.95, 37)]
    # All get about one luminance, since a yellow is far brighter than a blue of the same lightness.
    luminances = np.array([shade.getRgbF() for shade in shades])[:, :3] ** 2.2 @ (0.2126, 0.7152, 0.0722)
    return shades[int(np.abs(luminances - (0.5 if is_dark else 0.1)).argmin())].name()


def draw_text(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = LEFT,
    *,
    size: float = 12,
    bold: bool = False,
) -> None:
    """One line of plain text, cut short to fit its box."""
    painter.setFont(sized := font(size, bold))
    painter.setPen(QColor(colour))
    shown = QFontMetricsF(sized).elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, box.width() + 1)
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, shown)


def text_width(text: str, size: float = 12, bold: bool = False) -> float:
    return QFontMetricsF(font(size, bold)).horizontalAdvance(text)


def draw_tag(
    painter: QPainter,
    centre: np.ndarray,
    text: str,
    widest: float,
    size: float = 11,
    bold: bool = False,
    colour: str = INK,
) -> None:
    """Text on a white plate, which reads on any cell."""
    width, height = min(text_width(text, size, bold) + 1, widest), size + 4
    box = QRectF(centre[0] - width / 2, centre[1] - height / 2, width, height)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(255, 255, 255, 215))
    painter.drawRoundedRect(box.adjusted(-3, 0, 3, 0), 3, 3)
    draw_text(painter, box, text, colour, CENTRE, size=size, bold=bold)


def draw_badge(painter: QPainter, point: Iterable[float], rank: int, radius: float = BADGE_RADIUS) -> None:
    """A filled 1 for the BMU, a hollow 2 for the second."""
    x, y = point
    draw_dots(painter, [(x, y)], HALO, radius * 1.2)
    painter.setPen(pen(BMU, radius / 4.5))
    painter.setBrush(QColor(BMU if rank == 1 else HALO))
    painter.drawEllipse(QPointF(x, y), radius * 0.89, radius * 0.89)
    box = QRectF(x - radius, y - radius, 2 * radius, 2 * radius)
    draw_text(painter, box, str(rank), HALO if rank == 1 else INK, CENTRE, size=radius * 1.25, bold=True)


def draw_path(painter: QPainter, lines: np.ndarray, stops: np.ndarray, adjacent: bool, size: float = 1.0) -> None:
    """A row's path. `stops` are its units from BMU to second BMU, and `lines` join them where there is a path."""
    draw_lines(painter, lines, BMU if adjacent else BROKEN, 3 * size, halo=True)
    draw_dots(painter, stops[1:-1].tolist(), BROKEN, 4.2 * size, halo=True)
    first, second, radius = stops[0], stops[-1], BADGE_RADIUS * size
    if (gap := float(np.hypot(*(second - first)))) < 2 * radius:
        # The badges would hide each other, so they step back from their units.
        away = ((second - first) / gap if gap else np.array([1.0, 0.0])) * 1.5 * radius
        draw_lines(painter, np.array([[first - away, first], [second, second + away]]), BMU, 1.5, halo=True)
        draw_dots(painter, [first, second], BMU, 2.2, halo=True)
        first, second = first - away, second + away
    draw_badge(painter, second, 2, radius)
    draw_badge(painter, first, 1, radius)
