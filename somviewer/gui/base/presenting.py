"""Large text for a window that fills the screen."""

from PySide6.QtWidgets import QMainWindow, QWidget

from somviewer.gui.base.theme import FONT_PIXELS

# At any magnification a window keeps about this much room, in its unmagnified pixels.
_WIDTH, _HEIGHT = 1100, 620


def magnification(widget: QWidget) -> float:
    """By how much the widget's window is magnified. Widgets that paint their own text scale by this."""
    return float(widget.window().property("magnification") or 1)


def magnify(window: QMainWindow) -> bool:
    """Suit the size of a window's text to its state and size, and say whether that changed it."""
    fitting = round(min(window.width() / _WIDTH, window.height() / _HEIGHT) * 4) / 4
    wanted = max(fitting, 1.25) if window.isFullScreen() else 1.0
    if wanted == magnification(window):
        return False
    window.setProperty("magnification", wanted)
    sizes = {
        "*": FONT_PIXELS * wanted,
        'QLabel[role="title"]': 15 * wanted,
        'QLabel[role="hero"]': 26 * wanted,
        # The task buttons have a fixed width.
        'QToolButton[role="task"]': 11,
    }
    sheet = " ".join(f"{selector} {{ font-size: {round(pixels)}px; }}" for selector, pixels in sizes.items())
    if page := window.centralWidget():
        page.setStyleSheet(sheet if wanted > 1 else "")
    return True
