"""Painting units into a segment with the pointer."""

from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QPushButton

from somviewer.core.maps.unit_groups import Segments
from somviewer.core.palettes import segment_colour
from somviewer.core.segmentation.editing import paint_segment
from somviewer.gui.base.controls import combo, described, fill_combo, having
from somviewer.gui.rendering.cell_drawing import fill_cells
from somviewer.gui.rendering.colours import packed, with_opacity
from somviewer.gui.rendering.picture import Frame
from somviewer.gui.views.map_view import MapView
from somviewer.workspace.map.segment_findings import touched_segments

_NEW = -1
_ABOUT = "Drag over the map to move units into a segment. Enter paints the selected units."


class Brush(QObject):
    """While `switch` is on, the left button paints with the segment in `choice`. A stroke is one step of undo."""

    def __init__(self, view: MapView) -> None:
        super().__init__(view)
        self._view, self._canvas, self._workspace = view, view.canvas, view.workspace
        self._stroke: set[int] = set()
        self._last: QPointF | None = None
        self.switch = described(having(QPushButton("Paint"), checkable=True), "Paint", _ABOUT)
        self.choice = having(combo("Paint with", help_text="The segment to paint with.", letters=9), visible=False)
        self.switch.toggled.connect(self._toggle)
        self._canvas.viewport().installEventFilter(self)
        self._canvas.installEventFilter(self)

    def offer(self, segments: Segments, current: int | None = None) -> None:
        current = self.choice.currentData() if current is None else current
        fill_combo(self.choice, [(_NEW, "New segment"), *enumerate(segments.names)], current)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.KeyPress and self.switch.isChecked():
            selection = self._workspace.state.selection
            is_enter = cast(QKeyEvent, event).key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            if is_enter and selection and selection.units is not None:
                self._paint(np.flatnonzero(selection.units).tolist())
            return is_enter
        if not (isinstance(event, QMouseEvent) and self.switch.isChecked()):
            return False
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left and kind == QEvent.Type.MouseButtonRelease:
            stroke, self._stroke, self._last = self._stroke, set(), None
            self._canvas.show_live(())
            self._paint(sorted(stroke))
        elif is_left or (self._last is not None and event.buttons() & Qt.MouseButton.LeftButton):
            self._reach(event.position())
        else:
            return False
        return True

    def _toggle(self, is_on: bool) -> None:
        self.choice.setVisible(is_on)
        self._canvas.viewport().setCursor(Qt.CursorShape.CrossCursor if is_on else Qt.CursorShape.ArrowCursor)
        if is_on and (som := self._workspace.map) and som.segments:
            touched = touched_segments(self._workspace)
            self.offer(som.segments, touched[0] if len(touched) == 1 else _NEW)

    def _reach(self, place: QPointF) -> None:
        """Add the units on the way from the last place to this one, and show the stroke so far."""
        if not ((sheet := self._canvas.sheet) and sheet.tiles):
            return
        frame, start, self._last = sheet.tiles[0].frame, place if self._last is None else self._last, place
        steps = 2 + min(int(3 * (place - start).manhattanLength() / frame.cell), 2000)
        first, last = (frame.point(at.x(), at.y()) for at in (start, place))
        units = frame.layout.units_at(np.linspace(first, last, steps))
        self._stroke.update(units[units >= 0].tolist())
        layout, index = frame.layout, self.choice.currentData()
        colour = packed([segment_colour(self.choice.count() - 1 if index == _NEW else index)])
        colours = with_opacity(colour, np.isin(np.arange(layout.graph.units), list(self._stroke)))

        def draw(painter: QPainter, now: Frame) -> None:
            if now.layout.graph is layout.graph:
                fill_cells(painter, now, colours, False)

        self._canvas.show_live([draw])

    def _paint(self, units: list[int]) -> None:
        som, index = self._workspace.map, self.choice.currentData()
        if not (units and self._view.is_current and som and som.segments):
            return
        if index >= len(som.segments) or units[-1] >= som.units:
            return
        painted = paint_segment(som, units, None if index == _NEW else index)
        if painted is not som and painted.segments:
            self._workspace.change_map("painting", painted)
            self.offer(painted.segments, int(painted.segments.of_unit[units[0]]))
