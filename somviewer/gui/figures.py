"""Any view as a PNG, SVG or PDF. The window's export, `somviewer plot` and the report all come through here."""

import copy
import re
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from somviewer.core.errors import InputError, require_one_of
from somviewer.core.progress import observing
from somviewer.formats.atomic import replacing
from somviewer.gui.session import Session
from somviewer.gui.theme import Theme
from somviewer.gui.views.registry import LOWER_VIEWS, VIEWS
from somviewer.gui.views.view import Drawing, View
from somviewer.workspace.workspace import Workspace

FIGURE_FORMATS = (("PNG picture", [".png"]), ("SVG drawing", [".svg"]), ("PDF", [".pdf"]))
# Sizes are in the units of the screen and of CSS: 96 to the inch.
SCREEN_DPI = 96
_MOST_PIXELS = 200_000_000


@dataclass(frozen=True)
class Figure:
    """A picture that no longer depends on any widget, so that any thread may render it."""

    draw: Drawing
    size: QSize
    title: str

    def image(self, dpi: float) -> QImage:
        if not 10 <= dpi <= 10_000:
            raise InputError(f"The DPI must lie between 10 and 10,000, not {dpi:g}.")
        scale = dpi / SCREEN_DPI
        pixels = self.size * scale
        if pixels.width() * pixels.height() > _MOST_PIXELS:
            raise InputError(
                f"A picture of {pixels.width():,} × {pixels.height():,} pixels is not possible. Lower the DPI."
            )
        image = QImage(pixels, QImage.Format.Format_RGB32)
        with QPainter(image) as painter, observing(None):
            painter.scale(pixels.width() / self.size.width(), pixels.height() / self.size.height())
            self.draw(painter)
        image.setDotsPerMeterX(round(dpi / 0.0254))
        image.setDotsPerMeterY(round(dpi / 0.0254))
        return image

    def encoded(self, suffix: str, dpi: float = 2 * SCREEN_DPI) -> bytes:
        """The bytes of a .png, .svg or .pdf file."""
        require_one_of("kind of figure", suffix, [own[0] for _, own in FIGURE_FORMATS])
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            self.image(dpi).save(buffer, "PNG")  # type: ignore[call-overload]
            return bytes(buffer.data().data())
        device: QSvgGenerator | QPdfWriter
        if suffix == ".svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
            device.setOutputDevice(buffer)
            device.setSize(self.size)
            device.setViewBox(QRect(0, 0, self.size.width(), self.size.height()))
            device.setDescription("Drawn by somviewer")
        else:
            device = QPdfWriter(buffer)
            page = QPageSize(
                QSizeF(self.size) / SCREEN_DPI, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch
            )
            device.setPageSize(page)
            device.setPageMargins(QMarginsF())
            device.setCreator("somviewer")
        device.setResolution(SCREEN_DPI)
        device.setTitle(self.title)
        # A Stop in mid-stroke would leave the painter half-way.
        with QPainter(device) as painter, observing(None):
            self.draw(painter)
        content = bytes(buffer.data().data())
        # Elsewhere this font may be absent, and some viewers then draw no text at all.
        return re.sub(rb'(<[^<>]* font-family="[^"]*)', rb"\1, sans-serif", content) if suffix == ".svg" else content

    def write(self, path: Path, dpi: float) -> None:
        content = self.encoded(path.suffix.lower(), dpi)
        with replacing(path) as scratch:
            scratch.write_bytes(content)


def frozen(workspace: Workspace) -> Workspace:
    """A copy with options of its own, which tells nobody of its changes and shares what has been computed."""
    twin = copy.copy(workspace)
    twin.options, twin.listeners, twin.live, twin.hovered_unit = dict(workspace.options), [], None, None
    return twin


def usual_size(workspace: Workspace, name: str) -> QSize:
    """A size at which the view reads well. Many component planes get a taller page."""
    if name == "components" and workspace.map and (planes := len(workspace.map.names)) > 12:
        return QSize(900, min(130 * -(-planes // 5), 20_000))
    return QSize(900, 300) if VIEWS.get(name) in LOWER_VIEWS else QSize(800, 560)


def make_figure(workspace: Workspace, name: str, size: QSize, theme: Theme, like: View | None = None) -> Figure:
    """The view `name` of a workspace, zoomed `like` one on screen. Raises what its `refresh` does."""
    require_one_of("view", name, VIEWS)
    if not (160 <= size.width() <= 20_000 and 120 <= size.height() <= 20_000):
        raise InputError("A figure's size must lie between 160 × 120 and 20,000 × 20,000.")
    session = Session(frozen(workspace), theme)
    view = VIEWS[name](session)
    try:
        view.refresh()
        if like:
            view.frame_like(like)
        return Figure(view.drawing(QSizeF(size)), size, view.title)
    finally:
        view.deleteLater()
