"""Drawing the lines of the Data task's table."""

import math

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import font
from somviewer.gui.data.column_model import AFTER, CODES, NAME, ROLE, TRANSFORM, WEIGHT, ColumnModel
from somviewer.gui.panels.row_model import Index
from somviewer.gui.rendering.marks import LEFT, RIGHT, pen
from somviewer.workspace.data.histograms import Histogram
from somviewer.workspace.data.overview import Remark

LINE_HEIGHT = 38
# Names start after their tick box, and remarks under the names.
_INDENT = 24
_SMALL, _REMARK = 10, 12
_WORDS = ((1e12, " T"), (1e9, " B"), (1e6, " M"), (1e3, " k"))


class ColumnPainter(QStyledItemDelegate):
    def __init__(self, table: QTableView, model: ColumnModel, session: Session) -> None:
        super().__init__(table)
        self._table, self._model, self._session = table, model, session

    def line_height(self, remark: Remark | None) -> int:
        """A remark that needs no second line takes less height."""
        width = QFontMetrics(font(_REMARK)).horizontalAdvance(remark.text + remark.action) if remark else math.inf
        scale = magnification(self._table)
        return round(scale * (24 if width + _INDENT + 20 <= self._table.viewport().width() / scale else LINE_HEIGHT))

    def _unmagnified(self, area: QRect) -> QRect:
        scale = magnification(self._table)
        return QRect(area.topLeft() / scale, area.size() / scale)

    def remark_areas(self, row: int, remark: Remark) -> tuple[QRect, QRect]:
        """Where a remark's text goes, and its link just after that, before a presentation enlarges them."""
        table, metrics = self._table, QFontMetrics(font(_REMARK))
        line = self._unmagnified(
            QRect(0, table.rowViewportPosition(row), table.viewport().width(), table.rowHeight(row))
        )
        top, height, link = line.top(), line.height() - 2, metrics.horizontalAdvance(remark.action) + 16
        room = QRect(_INDENT, top, max(line.width() - _INDENT - link, 1), height)
        room.setWidth(min(metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, remark.text).width() + 2, room.width()))
        return room, QRect(room.right() + 1, top, link, height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        lines, row, theme = self._model.lines, index.row(), self._session.theme
        painter.save()
        painter.setClipRect(option.rect)
        if not (remark := lines[row].remark):
            super().paint(painter, option, index)
        if row + 1 == len(lines) or not lines[row + 1].remark:
            painter.fillRect(option.rect.adjusted(0, option.rect.height() - 1, 0, 0), QColor(theme.raised))
        painter.scale(scale := magnification(self._table), scale)
        area = self._unmagnified(option.rect).adjusted(_INDENT if index.column() == NAME else 5, 0, -5, 0)
        if remark:
            self._draw_remark(painter, row, remark)
        elif histogram := self._model.histogram_at(index):
            self._draw_histogram(painter, area, histogram, theme.accent if index.column() == AFTER else theme.faint)
        else:
            self._draw_texts(painter, area, index, bool(option.state & QStyle.StateFlag.State_Selected))
        painter.restore()

    def updateEditorGeometry(self, editor: QWidget, option: QStyleOptionViewItem, index: Index) -> None:
        editor.setGeometry(option.rect.adjusted(_INDENT - 3 if index.column() == NAME else 0, 6, 0, -6))

    def _draw_remark(self, painter: QPainter, row: int, remark: Remark) -> None:
        (text, link), theme, letters = self.remark_areas(row, remark), self._session.theme, font(_REMARK)
        painter.setFont(letters)
        painter.setPen(QColor(theme.muted))
        most = int(text.width() * 1.9) if painter.fontMetrics().horizontalAdvance(remark.text) > text.width() else 10**6
        shown = painter.fontMetrics().elidedText(remark.text, Qt.TextElideMode.ElideRight, most)
        painter.drawText(text, LEFT | Qt.TextFlag.TextWordWrap, shown)
        letters.setUnderline(self._table.hasFocus() and self._table.currentIndex().row() == row)
        painter.setFont(letters)
        painter.setPen(QColor(theme.accent))
        painter.drawText(link, Qt.AlignmentFlag.AlignCenter, remark.action)

    def _draw_texts(self, painter: QPainter, area: QRect, index: Index, is_selected: bool) -> None:
        model, theme, section = self._model, self._session.theme, index.column()
        (text, small), in_map, can_change = model.texts_at(index), model.in_map_at(index), model.can_change(index)
        is_feature, side = model.column_at(index.row()).role == "feature", RIGHT if section >= WEIGHT else LEFT
        colour = theme.text if is_feature else theme.muted
        if section == CODES and can_change and not text:
            text, colour = ("add…", theme.accent) if is_selected else ("none", theme.faint)
        has_menu, upper = can_change and section in (ROLE, TRANSFORM), QRect(area)
        if small or in_map:
            upper.setBottom(area.top() + 22)
            lower = QRect(area.left() - 5 * (side == RIGHT), upper.bottom() - 2, area.width() + 5, 14)
            _write(
                painter,
                lower,
                f"map: {in_map}" if in_map else small,
                font(_SMALL),
                theme.broken if in_map else theme.muted,
                side,
            )
        upper.setWidth(upper.width() - 11 * has_menu)
        width = _write(painter, upper, text, font(bold=section == NAME and is_feature), colour, side)
        if has_menu:
            tip = QPointF(upper.left() + width + 8, upper.center().y() + 3)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.muted, 1.2))
            painter.drawPolyline([tip + QPointF(-3, -3), tip, tip + QPointF(3, -3)])

    def _draw_histogram(self, painter: QPainter, area: QRect, histogram: Histogram, colour: str) -> None:
        area, counts, muted = area.adjusted(0, 0, -8, 0), histogram.counts.tolist(), self._session.theme.muted
        step, floor, tallest = area.width() / max(len(counts), 8), area.bottom() - 13, max(counts, default=0)
        for place, count in enumerate(counts):
            if count:
                height = max(1.5, (area.height() - 18) * count / tallest)
                left, right = (round(area.left() + step * edge) for edge in (place, place + 1))
                painter.fillRect(QRectF(left, floor - height, right - left - (step >= 4), height), QColor(colour))
        lower = QRect(area.left(), floor, area.width(), 13)
        if histogram.caption or math.isnan(histogram.low):
            _write(painter, lower.adjusted(0, 0, 12, 0), histogram.caption or "empty", font(_SMALL), muted, LEFT)
        else:
            low, high = _ends(histogram.low, histogram.high)
            lower.setLeft(lower.left() + _write(painter, lower, low, font(_SMALL), muted, LEFT) + 3)
            _write(painter, lower, high, font(_SMALL), muted, RIGHT)


def _write(painter: QPainter, area: QRect, text: str, letters: QFont, colour: str, side: Qt.AlignmentFlag) -> int:
    """Draw as much of a text as fits, and give its width."""
    painter.setFont(letters)
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(area, side | Qt.TextFlag.TextSingleLine, shown)
    return painter.fontMetrics().horizontalAdvance(shown)


def _ends(low: float, high: float) -> tuple[str, str]:
    """Both as short as they can be while they differ."""
    for digits in range(2, 8):
        if (texts := (_short(low, digits), _short(high, digits)))[0] != texts[1] or low == high:
            break
    return texts


def _short(value: float, digits: int) -> str:
    size, word = next(((size, word) for size, word in _WORDS if max(size, 1e4) <= abs(value) < 1e15), (1, ""))
    scaled = value / size
    return (f"{scaled:.0f}" if 10**digits <= abs(scaled) < 1e4 else f"{float(f'{scaled:.{digits}g}'):z.7g}") + word
