"""What the monkey can do to one widget."""

import random
import re
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDropEvent, QHelpEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QToolButton,
    QWidget,
)

from tests.gui.driving import NO_KEY, drag

Button, Key, Modifier = Qt.MouseButton, Qt.Key, Qt.KeyboardModifier
MODIFIERS = [NO_KEY] * 5 + [Modifier.ControlModifier, Modifier.ShiftModifier, Modifier.AltModifier]
BUTTONS = [Button.LeftButton] * 6 + [Button.RightButton, Button.MiddleButton]
_KEYS = "Left Right Up Down Plus Minus Return Space Home End PageDown Delete F2"
KEYS = [getattr(Key, f"Key_{name}") for name in _KEYS.split()]
# The choices of a longer list count as one control.
_SHORT_LIST = 16
_FILE_NAME = re.compile(r"\S+\.\w+$")
# What a move is called, and the call that makes it.
Move = tuple[str, Callable[[], object]]


def is_ours(kind: type) -> bool:
    return kind.__module__.startswith("somviewer.")


def name_of(widget: QWidget) -> str:
    """The nearest widget of somviewer's that holds it, and its own name."""
    owner = widget
    while not is_ours(type(owner)) and owner.parentWidget():
        owner = owner.parentWidget()
    own = widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")
    return f"{type(owner).__name__}: {_FILE_NAME.sub('a file', own) or type(widget).__name__}"


def drop(window: QWidget, paths) -> None:
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path) for path in paths])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, Button.LeftButton, NO_KEY))


class Hands:
    """`text_for` gives something to type into the field of that name."""

    def __init__(self, chance: random.Random, text_for: Callable[[str], str]) -> None:
        self.chance, self.text_for = chance, text_for

    def moves(self, widget: QWidget) -> Iterator[Move]:
        if isinstance(widget, QComboBox):
            name, count = name_of(widget), widget.count()
            for index in range(count) if count <= _SHORT_LIST else [self.chance.randrange(count)]:
                yield f"{name} #{index * (count <= _SHORT_LIST)}", partial(self.choose, widget, index)
        elif isinstance(widget, QSlider):
            yield name_of(widget), lambda: widget.setValue(self.chance.randint(widget.minimum(), widget.maximum()))
        elif isinstance(widget, QAbstractSpinBox):
            yield name_of(widget), partial(self.spin, widget)
        elif isinstance(widget, QLineEdit):
            if not (widget.isReadOnly() or isinstance(widget.parentWidget(), QAbstractSpinBox)):
                yield name_of(widget), partial(self.type, widget)
        elif isinstance(widget, QAbstractButton):
            # A click on a button with a menu would run an event loop of its own, which the monkey could not leave.
            if menu := hasattr(widget, "menu") and widget.menu():
                offers = [action for action in menu.actions() if action.isVisible()] or [None] * 8
                for index in range(len(offers)):
                    yield f"{name_of(widget)} #{index}", partial(menu.popup, widget.mapToGlobal(QPoint()))
            elif not isinstance(widget, QToolButton) or len(widget.actions()) < 2:
                yield name_of(widget), widget.click
        elif isinstance(widget, QAbstractScrollArea) or any(
            is_ours(kind) and {"mousePressEvent", "paintEvent"} & vars(kind).keys() for kind in type(widget).__mro__
        ):
            is_plain = type(widget).__name__ in ("QScrollArea", "QHeaderView")
            gestures = self.click, self.double_click, self.drag, self.hover, self.wheel, self.ask_for_menu, self.press
            for gesture in gestures[: 1 if is_plain else None]:
                yield f"{name_of(widget)} ({gesture.__name__})", partial(gesture, widget)

    def choose(self, box: QComboBox, index: int) -> None:
        box.setFocus()
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def spin(self, box) -> None:
        if self.chance.random() < 0.3:
            box.stepBy(self.chance.choice([-1, 1]))
        else:
            box.setValue(self.chance.choice([0, 0, 1, 2, 3, 7, 12, min(box.maximum(), 40)]))
        box.editingFinished.emit()

    def type(self, line: QLineEdit) -> None:
        line.setFocus()
        line.selectAll()
        line.insert(self.text_for(line.accessibleName()))
        if self.chance.random() < 0.6:
            QTest.keyClick(line, Key.Key_Return)

    def click(self, widget: QWidget) -> None:
        QTest.mouseClick(_face(widget), self.chance.choice(BUTTONS), self.chance.choice(MODIFIERS), self._point(widget))

    def double_click(self, widget: QWidget) -> None:
        at = self._point(widget)
        for step in (QTest.mouseClick, QTest.mouseDClick, QTest.mouseRelease):
            step(_face(widget), Button.LeftButton, NO_KEY, at)

    def drag(self, widget: QWidget) -> None:
        points = [self._point(widget) for _ in range(4)]
        points[-1] *= self.chance.choice([1, 1, 1, -1, 3])
        drag(_face(widget), points, self.chance.choice(MODIFIERS), self.chance.choice(BUTTONS))

    def stroke(self, widget: QWidget) -> None:
        drag(_face(widget), [self._point(widget) for _ in range(self.chance.choice([1, 5]))])

    def hover(self, widget: QWidget) -> None:
        face, at = _face(widget), self._point(widget)
        QTest.mouseMove(face, at)
        QApplication.sendEvent(face, QHelpEvent(QEvent.Type.ToolTip, at, face.mapToGlobal(at)))
        if self.chance.random() < 0.3:
            QApplication.sendEvent(face, QEvent(QEvent.Type.Leave))

    def wheel(self, widget: QWidget) -> None:
        at, turn = QPointF(self._point(widget)), QPoint(0, self.chance.choice([-3600, -360, 120, 720, 3600]))
        keys, phase = self.chance.choice(MODIFIERS), Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(_face(widget), QWheelEvent(at, at, QPoint(), turn, Button.NoButton, keys, phase, False))

    def ask_for_menu(self, widget: QWidget) -> None:
        face, at = _face(widget), self._point(widget)
        QTest.mouseClick(face, Button.RightButton, NO_KEY, at)
        if not QApplication.activePopupWidget():
            QApplication.sendEvent(face, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, face.mapToGlobal(at)))

    def press(self, widget: QWidget) -> None:
        QTest.keyClick(widget, self.chance.choice(KEYS), self.chance.choice(MODIFIERS[:-1]))

    def _point(self, widget: QWidget) -> QPoint:
        """Anywhere, but in a list mostly on a line."""
        face = _face(widget)
        for _ in range(5 if isinstance(widget, QAbstractItemView) else 1):
            point = QPoint(*(self.chance.randrange(max(extent, 1)) for extent in (face.width(), face.height())))
            if isinstance(widget, QAbstractItemView) and widget.indexAt(point).isValid():
                break
        return point


def _face(widget: QWidget) -> QWidget:
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
