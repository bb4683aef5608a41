"""The Help menu: the manual, the keys, and About. All of it works offline."""

import html
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLabel, QLineEdit, QTextBrowser, QWidget

import somviewer
from somviewer.gui.base.command import Actions
from somviewer.gui.base.controls import STRETCH, button, column, described, fit_to_screen, having, label, row
from somviewer.gui.base.mac import ALT, CONTROL
from somviewer.gui.base.theme import icon
from somviewer.gui.widgets.asking import Dialog
from somviewer.resources import resource

_MOUSE = {
    "Click": "Select a unit or a row",
    "Drag": "Lasso units, or brush rows in a plot",
    "Shift + click or drag": "Add to the selection",
    f"{CONTROL} + click": "Toggle",
    f"{CONTROL} or {ALT} + drag": "Subtract",
    "Wheel, pinch, + and -": "Zoom",
    "Right or middle drag": "Pan",
    "Arrows": "Move between units or rows",
}


class _Pages(QTextBrowser):
    """Markdown pages, with pictures scaled to fit and outside links left to the browser."""

    def __init__(self) -> None:
        super().__init__()
        having(self, openLinks=False, accessibleName="Manual")
        self.document().setDocumentMargin(18)
        self.anchorClicked.connect(self.follow)

    def follow(self, link: QUrl) -> None:
        target = self.source().resolved(link)
        if target.isLocalFile():
            self.setSource(target, QTextDocument.ResourceType.MarkdownResource)
            self._space_out()
        else:
            QDesktopServices.openUrl(target)

    def look_for(self, text: str) -> None:
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.find(text)

    def _space_out(self) -> None:
        """Qt sets Markdown solid, with no room between paragraphs or above headings."""
        block = self.document().begin()
        while block.isValid():
            cursor, style = QTextCursor(block), block.blockFormat()
            if not (cursor.currentTable() or style.nonBreakableLines()):
                style.setTopMargin(16 if style.headingLevel() else 3 if block.textList() else 8)
                style.setBottomMargin(6 if style.headingLevel() else 3 if block.textList() else 8)
                cursor.setBlockFormat(style)
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(name).toLocalFile())
        width = min(image.width(), round(760 * self.devicePixelRatioF()))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(max(width / 760, 1))
        return image


def show_manual(parent: QWidget) -> None:
    pages = _Pages()
    contents = QUrl.fromLocalFile(Path(import_module("somviewer.manual").__path__[0], "README.md"))
    search = described(QLineEdit(placeholderText="Find on this page"), "Find on this page")
    search.textChanged.connect(pages.look_for)
    links = row(button("Back", pages.backward), button("Contents", lambda: pages.follow(contents)), STRETCH, search)
    dialog = Dialog(parent, "Manual", [links, pages], {}, "Close")
    fit_to_screen(dialog, 860, 660)
    dialog.show()
    pages.follow(contents)


def show_keys(parent: QWidget, actions: Actions) -> None:
    native = QKeySequence.SequenceFormat.NativeText
    keyed = [
        (actions[name].shortcut().toString(native), command.text.replace("&", "").rstrip("…"))
        for name, command in actions.commands.items()
    ]
    lines = [*_MOUSE.items(), *((key, text) for key, text in keyed if key)]
    cells = [f"<td><b>{html.escape(key)}</b></td><td>{html.escape(text)}</td>" for key, text in lines]
    half = (len(cells) + 1) // 2
    rows = "".join(f"<tr>{left}{right}</tr>" for left, right in zip(cells[:half], [*cells[half:], ""], strict=False))
    table = described(QTextBrowser(), "Keys and mouse")
    table.setHtml(f'<table width="100%" cellpadding="3">{rows}</table>')
    dialog = Dialog(parent, "Keys and mouse", [table], {}, "Close")
    fit_to_screen(dialog, 900, 640)
    dialog.open()


def show_about(parent: QWidget) -> None:
    libraries = ", ".join(
        f"{name} {import_module(name).__version__}" for name in ("numpy", "scipy", "pyqtgraph", "h5py")
    )
    words = column(
        label(f"somviewer {somviewer.__version__}", "title"),
        label("The desktop application for self-organizing maps."),
        label(f"Python {sys.version.split()[0]}, Qt {qVersion()} (LGPL), {libraries}", "muted", wrap=True),
    )
    credits_page = described(QTextBrowser(openLinks=False), "Credits")
    texts = (resource("examples", name).read_text("utf-8") for name in ("README.md", "plant-NOTICE.txt"))
    credits_page.setMarkdown("{}\n```\n{}\n```".format(*texts))
    heading = row(QLabel(pixmap=icon("somviewer").pixmap(64, 64)), words, spacing=14)
    heading.setStretch(1, 1)
    dialog = Dialog(parent, "About somviewer", [heading, credits_page], {}, "Close")
    fit_to_screen(dialog, 700, 520)
    dialog.open()
