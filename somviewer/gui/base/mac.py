"""A Mac's keys and trackpad. Qt itself turns the "Ctrl" of a shortcut or a click into the Command key."""

import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QNativeGestureEvent

IS_MAC = sys.platform == "darwin"
# For sentences. A Mac's own Control key makes a click a right click.
CONTROL, ALT = ("⌘", "⌥") if IS_MAC else ("Ctrl", "Alt")
# There F7 and F8 play music and F11 shows the desktop. "Meta" is its Control key.
_ON_A_MAC = {"F7": "Ctrl+Alt+L", "F8": "Ctrl+Alt+S", "F11": "Ctrl+Meta+F"}


def keys_for(key: str) -> list[str]:
    """The shortcuts that stand for `key` on this computer, with the one to show first."""
    return [_ON_A_MAC[key], key] if IS_MAC and key in _ON_A_MAC else [key]


def pinched(event: QEvent, zoom_at: Callable[[QPointF, float], None]) -> bool:
    """Whether `event` is a pinch. If so, `zoom_at` is given its place and the factor by which to enlarge."""
    if not isinstance(event, QNativeGestureEvent) or event.gestureType() != Qt.NativeGestureType.ZoomNativeGesture:
        return False
    zoom_at(event.position(), 1 + event.value())
    return True
