"""Small widgets and layouts that the whole window is made of. Text given to them is never read as markup."""

import html
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QLocale, QMargins, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from somviewer.core.errors import InputError
from somviewer.workspace.selection import Mode

Choices = Sequence[tuple[Any, str]]
# In `row` and `column`, takes up the free space.
STRETCH = None
L = TypeVar("L", bound=QBoxLayout)
T = TypeVar("T")
W = TypeVar("W", bound=QWidget)


class CompactTable(QTableView):
    """A table with rows of one fixed height, which Tab leaves instead of walking through."""

    def __init__(self, name: str) -> None:
        super().__init__()
        having(self, showGrid=False, wordWrap=False, tabKeyNavigation=False, accessibleName=name)
        having(
            self.verticalHeader(),
            visible=False,
            minimumSectionSize=1,
            defaultSectionSize=self.fontMetrics().height() + 6,
        )
        self.horizontalHeader().setHighlightSections(False)


class NumberBox(QDoubleSpinBox):
    """A box for a number that takes either decimal mark, whatever the locale. Neither is read as grouping thousands."""

    def __init__(self, least: float, most: float, step: float = 1, decimals: int = 2) -> None:
        super().__init__(decimals=decimals, minimum=least, maximum=most, singleStep=step)
        self.setLocale(QLocale.c())

    def validate(self, text: str, position: int) -> Any:
        return super().validate(text.replace(",", "."), position)


def parse_number(text: str) -> float:
    """A typed number with either decimal mark."""
    try:
        if math.isfinite(value := float(text.replace(",", "."))):
            return value
    except ValueError:
        pass
    raise InputError(f"'{text}' is not a number such as 2.5.")


def fit_to_screen(window: QWidget, width: int, height: int) -> None:
    """Give a window this size, or as much of it as the screen has room for beside its frame."""
    room = window.screen().availableSize()
    window.resize(min(width, room.width() - 8), min(height, room.height() - 40))


def tip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def literal(text: str) -> str:
    """Plain text for a menu, tab or button, where & would mark a key."""
    return text.replace("&", "&&")


def having(widget: T, **properties: Any) -> T:
    """Set Qt properties by name. Constructors take inherited ones too, but their type stubs do not say so."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def described(widget: W, name: str, help_text: str = "") -> W:
    """Give a control its accessible name, and its tooltip."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip(help_text))
    return widget


def with_role(widget: W, role: str) -> W:
    """Pick a style from the theme's style sheet."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    return with_role(widget, role)


def button(text: str, on_click: Callable[[], Any], role: str = "", help_text: str = "") -> QPushButton:
    widget = described(QPushButton(literal(text), autoDefault=False), text, help_text)
    widget.clicked.connect(lambda: on_click())
    if role == "link":
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    return with_role(widget, role)


def combo(name: str, choices: Choices = (), help_text: str = "", *, letters: int = 8) -> QComboBox:
    """A list to choose from, at least `letters` wide. `currentData()` is the chosen value."""
    widget = described(QComboBox(maxVisibleItems=20), name, help_text)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(letters)
    fill_combo(widget, choices, choices[0][0] if choices else None)
    return widget


def fill_combo(widget: QComboBox, choices: Choices, current: Any) -> None:
    """Set a combo box's choices and value without a signal."""
    with QSignalBlocker(widget):
        if [(widget.itemData(index), widget.itemText(index)) for index in range(widget.count())] != list(choices):
            widget.clear()
            for value, text in choices:
                widget.addItem(text, value)
            widest = max((widget.fontMetrics().horizontalAdvance(text) for _, text in choices), default=0)
            widget.view().setMinimumWidth(min(widest + 30, 500))
        widget.setCurrentIndex(next((index for index, (value, _) in enumerate(choices) if value == current), 0))


def row(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, spacing)


def column(*items: QWidget | QLayout | None, margin: int = 0, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, spacing)


def frame(layout: QLayout, role: str = "") -> QFrame:
    widget = QFrame()
    widget.setLayout(layout)
    return with_role(widget, role)


def keep_room_for_scroll_bar(area: QAbstractScrollArea) -> None:
    """While there is nothing to scroll, the bar is blank and not gone.

    Otherwise what is taller when it is wider, as pictures are, would need the bar only while it has none, and Qt would
    resize it for ever, or until the stack overflows.
    """
    area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
    bar = having(area.verticalScrollBar(), enabled=False)
    bar.rangeChanged.connect(lambda _, most: bar.setEnabled(most > 0))


def scrolling(widget: QWidget, name: str) -> QScrollArea:
    """A panel that scrolls up and down, and fits its width. The scroll bar takes the place of its right margin."""
    area = having(QScrollArea(), widgetResizable=True, horizontalScrollBarPolicy=Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    keep_room_for_scroll_bar(area)
    if layout := widget.layout():
        layout.setContentsMargins(layout.contentsMargins() - QMargins(0, 0, layout.contentsMargins().right(), 0))
    # One long word must not widen the page.
    widget.setMinimumWidth(1)
    area.setWidget(widget)
    return described(area, name)


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def mode_of(modifiers: Qt.KeyboardModifier, *, drag: bool = False) -> Mode:
    """Shift adds and Alt subtracts. Ctrl toggles what is clicked and, as many desktops keep Alt-drag, subtracts too."""
    if modifiers & Qt.KeyboardModifier.AltModifier:
        return "subtract"
    if modifiers & Qt.KeyboardModifier.ControlModifier:
        return "subtract" if drag else "toggle"
    return "add" if modifiers & Qt.KeyboardModifier.ShiftModifier else "replace"


def _filled(layout: L, items: Iterable[QWidget | QLayout | None], margin: int, spacing: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
