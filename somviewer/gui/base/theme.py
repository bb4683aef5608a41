"""Colours, fonts and icons, in light and dark."""

from dataclasses import asdict
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from somviewer.resources import resource
from somviewer.workspace.themes import Theme, load_theme

BMU = "#0072b2"
BROKEN = "#d55e00"
TRAJECTORY = "#7b3fbf"
SELECTED = "#ffe14d"
HALO = "#ffffff"
INK = "#111418"
VIRIDIS = ("#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725")
PALETTES = {
    "viridis": VIRIDIS,
    "magma": ("#000004", "#3b0f70", "#8c2981", "#de4968", "#fe9f6d", "#fcfdbf"),
    "greys": ("#f7f7f7", "#bdbdbd", "#737373", "#111111"),
    "blues": ("#eff3ff", "#9ecae1", "#4292c6", "#08306b"),
    "reds": ("#fff0c2", "#fdc068", "#f2742f", "#c22a25", "#6e0d22"),
    "diverging": ("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b"),
}
FONT_PIXELS = 12


def preferred_theme(choice: str) -> Theme:
    """The theme for the user's choice of "light", "dark" or "system"."""
    if choice not in ("light", "dark"):
        choice = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    return load_theme(choice)


def apply_theme(theme: Theme) -> None:
    """Style the whole application."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = Template(resource("themes", "window.qss").read_text("utf-8"))
    style = sheet.substitute(asdict(theme), icons=resource("icons").as_posix())
    if application.styleSheet() == style:
        return
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.surface, [role.Base, role.ToolTipBase]),
        (theme.text, [role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText]),
        (theme.selected, [role.Highlight]),
        (theme.accent, [role.Link, role.Accent]),
        (theme.muted, [role.PlaceholderText]),
        (theme.window, [role.AlternateBase]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    # Qt would restyle every widget that it remembers, once for each parent, and lay all out again. It forgets them
    # here, and since themes differ in colours alone, polishing each once is enough.
    application.style().unpolish(application)
    application.setPalette(palette)
    application.setStyleSheet(style)
    for widget in application.allWidgets():
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)
            QWidget.update(widget)


def font(pixels: float = FONT_PIXELS, bold: bool = False) -> QFont:
    """Sized in pixels, so that a figure looks the same on every device."""
    sized = QFont(QGuiApplication.font().family())
    sized.setPixelSize(max(1, round(pixels)))
    sized.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return sized


@cache
def icon(name: str, colour: str = "") -> QIcon:
    drawing = resource("icons", f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing)).render(painter)
    return QIcon(pixmap)
