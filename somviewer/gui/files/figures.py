"""Any view as a PNG, SVG or PDF. The window's export, `somviewer plot` and the report all come through here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import shiboken6
from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from somviewer.core.errors import InputError, require_one_of
from somviewer.core.progress import observing
from somviewer.formats.atomic import replacing
from somviewer.formats.files import FIGURE_KINDS, require_suffix
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.gui.tasks import VIEWS
from somviewer.workspace.request import NOTHING, Request
from somviewer.workspace.themes import load_theme

FIGURE_FORMATS = [(title, [suffix]) for suffix, title in FIGURE_KINDS.items()]
# Sizes are in the units of the screen and of CSS: 96 to the inch.
SCREEN_DPI = 96
PIXELS_PER_MM = SCREEN_DPI / 25.4
# The size of the screen's 12-pixel text.
FONT_POINTS = 9.0
_MOST_PIXELS = 200_000_000
_CONTROL_CHARACTERS = bytes(set(range(32)) - set(b"\t\n\r"))


@dataclass(frozen=True)
class FigureChoice:
    """`width` and `height` are at 96 to the inch. Without them, the figure gets the size that its picture needs.

    Only with `marks_selection` does it show what is selected.
    """

    view: str
    width: float | None = None
    height: float | None = None
    font_points: float = FONT_POINTS
    style: FigureStyle = field(default_factory=FigureStyle)
    theme: str = "light"
    marks_selection: bool = False
    suffix: str = ".png"
    dpi: float = 2 * SCREEN_DPI


@dataclass(frozen=True)
class Figure:
    """A picture that no longer depends on any widget, so that any thread may render it.

    `least_width` is the width at which all of its names would fit.
    """

    draw: Drawing
    size: QSize
    title: str
    least_width: float = 0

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
        # The first write to so much memory is slow, and numpy, unlike Qt, lets other threads run meanwhile.
        np.frombuffer(image.bits(), np.uint32)[:] = 0
        with _painter(image) as painter:
            painter.scale(pixels.width() / self.size.width(), pixels.height() / self.size.height())
            self.draw(painter)
        image.setDotsPerMeterX(round(dpi / 0.0254))
        image.setDotsPerMeterY(round(dpi / 0.0254))
        return image

    def encoded(self, suffix: str, dpi: float = 2 * SCREEN_DPI) -> bytes:
        """The bytes of a .png, .svg or .pdf file."""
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
        with _painter(device) as painter:
            self.draw(painter)
        content = bytes(buffer.data().data())
        return _portable(content) if suffix == ".svg" else content

    def write(self, path: Path, dpi: float) -> None:
        content = self.encoded(require_suffix(path, "figure"), dpi)
        with replacing(path) as scratch:
            scratch.write_bytes(content)


@contextmanager
def _painter(device: QPaintDevice) -> Iterator[QPainter]:
    painter = QPainter(device)
    try:
        # A Stop in mid-stroke would leave the painter half-way.
        with observing(None):
            yield painter
    finally:
        # Ending it writes the whole file. `end` would hold the GIL meanwhile, and the destructor does not.
        shiboken6.delete(painter)


def _portable(svg: bytes) -> bytes:
    """Without the characters that XML forbids, and with a second font, since some viewers draw no text without one."""
    svg = svg.translate(None, _CONTROL_CHARACTERS).replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")
    return re.sub(rb'font-family="[^"]*', lambda found: found[0] + b", sans-serif", svg)


def make_figure(request: Request, choice: FigureChoice) -> Figure:
    """Any thread may call this. Raises the InputError that the view would show in place of its picture."""
    require_one_of("view", choice.view, VIEWS)
    if not (
        160 <= (choice.width or 160) <= 20_000
        and 120 <= (choice.height or 120) <= 20_000
        and 3 <= choice.font_points <= 72
    ):
        raise InputError(
            "A figure's size must lie between 160 × 120 and 20,000 × 20,000, and its font from 3 to 72 points."
        )
    theme, style, scale = load_theme(choice.theme), choice.style, choice.font_points / FONT_POINTS
    request = replace(request.settled, theme=theme, followed=request.followed or request.state.selection)
    picture = VIEWS[choice.view].compute(request if choice.marks_selection else request.with_selection(NOTHING))
    least = scale * picture.least_width(theme, style)
    width = choice.width or min(max(800, least), 4000)
    height = choice.height or min(scale * picture.height_for(width / scale, theme, style), 20_000)
    size = QSize(round(width), round(height))
    drawing = picture.drawing(QSizeF(size) / scale, theme, style)

    def draw(painter: QPainter) -> None:
        painter.scale(scale, scale)
        drawing(painter)

    return Figure(draw, size, picture.title if style.title is None else style.title, least)
