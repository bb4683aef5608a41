"""The colour-quantization window: one picture in three palettes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.teaching.colour_quantization import (
    PALETTES,
    Quantized,
    compare_palettes,
    generated_picture,
    vivid_spot,
)
from somviewer.core.wording import counted
from somviewer.gui.base.command import Command
from somviewer.gui.base.controls import STRETCH, column, combo, frame, label, row
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.session import Session
from somviewer.gui.files.figures import Figure
from somviewer.gui.rendering.marks import CENTRE, draw_text, pen
from somviewer.gui.teaching.classroom import Classroom, figure_of
from somviewer.gui.teaching.drawing.worked_table import draw_fitted
from somviewer.gui.widgets.asking import ask_to_open
from somviewer.workspace.teaching.image_files import PICTURES, read_picture
from somviewer.workspace.themes import Theme, load_theme

_ABOUT = (
    "Each pixel is a row with three features, and each unit is one colour of the palette. The SOM's palette is in "
    "order: neighbouring units have similar colours. Competitive learning has no such tie, and usually has the lowest "
    "mean error. Magnitude-sensitive competitive learning (MSCL) gives up some of that to draw units to where a "
    "magnitude is high: to the most vivid pixels, or to those that fit worst. The insets enlarge the most vivid spot."
)
_TEXT, _PALETTE, _GAP = 40, 72, 12
_FIGURE = QSizeF(1100, 720)
# A picture's name, and its pixels.
Source = tuple[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Repainting:
    """A picture under its title and figures, with its palette beside it. Its part `spot` is enlarged in an inset."""

    title: str
    detail: str
    image: QImage
    palette: np.ndarray
    spot: QRect

    def draw(self, painter: QPainter, box: QRectF, size: QSizeF, theme: Theme) -> None:
        """The picture itself gets this `size`."""
        draw_fitted(painter, QRectF(box.left(), box.top() + 2, box.width(), 18), self.title, theme.text, bold=True)
        draw_text(painter, QRectF(box.left(), box.top() + 20, box.width(), 16), self.detail, theme.muted)
        picture = QRectF(QPointF(box.left(), box.top() + _TEXT), size)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(picture, self.image)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        inset = QRectF(QPointF(), size * 0.45)
        is_on_left = self.spot.center().x() < self.image.width() / 2
        inset.moveBottomLeft(picture.bottomLeft() + QPointF(0.55 * size.width() * is_on_left, 0))
        painter.drawImage(inset, self.image.copy(self.spot))
        painter.setPen(pen(theme.surface, 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(inset)
        if len(self.palette):
            grid = PALETTES[len(self.palette)]
            side = min(_PALETTE / grid.rows, size.height() / grid.cols)
            for index, colour in enumerate(self.palette.tolist()):
                across, down = divmod(index, grid.cols)
                swatch = QRectF(picture.right() + 6 + across * side, picture.top() + down * side, side, side)
                painter.fillRect(swatch, QColor(*colour))


def _draw_gallery(painter: QPainter, tiles: Sequence[Repainting], size: QSizeF, theme: Theme) -> None:
    def picture_size(columns: int) -> QSizeF:
        room = QSizeF(size.width() / columns - _PALETTE - 2 * _GAP, size.height() / (4 // columns) - _TEXT - _GAP)
        return QSizeF(tiles[0].image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)

    columns = max((2, 4), key=lambda columns: picture_size(columns).width())
    picture = picture_size(columns)
    across, down = picture.width() + _PALETTE + 2 * _GAP, picture.height() + _TEXT + _GAP
    across = min(max(across, 380), size.width() / columns)
    left, top = (size.width() - columns * across + _GAP) / 2, (size.height() - 4 // columns * down) / 2
    for index, tile in enumerate(tiles):
        box = QRectF(left + index % columns * across, top + index // columns * down, across - _GAP, down)
        tile.draw(painter, box, picture, theme)


class Gallery(QWidget):
    """The original and its repaintings, each with its errors and its palette."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(accessibleName="The picture in each palette")
        self.setMinimumSize(480, 260)
        self.theme = theme
        self.results: Sequence[Quantized] = ()
        self._tiles: list[Repainting] = []

    def show_results(self, name: str, pixels: np.ndarray, spot: QRect, results: Sequence[Quantized]) -> None:
        self.results = results
        self._tiles = [Repainting(name, "The original", _image(pixels), np.empty((0, 3), np.uint8), spot)]
        for each in results:
            title = f"{each.title}, {counted(len(each.palette), 'colour')}"
            errors = f"Error: mean {each.mean_error:.1f}, worst 1% {each.worst_error:.0f}, "
            errors += f"most vivid 1% {each.vivid_error:.0f}"
            self._tiles.append(Repainting(title, errors, _image(each.pixels), each.palette, spot))
        self.setAccessibleDescription("; ".join(f"{tile.title}: {tile.detail}" for tile in self._tiles))
        self.update()

    def figures(self) -> dict[str, Figure]:
        """All four pictures together and each alone, on white."""
        if not (tiles := self._tiles):
            return {}
        theme, size = (
            load_theme("light"),
            QSizeF(tiles[0].image.size()).scaled(480, 480, Qt.AspectRatioMode.KeepAspectRatio),
        )
        box = QRectF(0, 0, max(size.width() + _PALETTE + 6, 380), size.height() + _TEXT)
        whole = partial(_draw_gallery, tiles=tiles, size=_FIGURE, theme=theme)
        figures = [figure_of("All four", QRectF(QPointF(), _FIGURE), whole, theme)]
        for tile in tiles:
            alone = partial(tile.draw, box=box, size=size, theme=theme)
            figures.append(figure_of(tile.title, box.adjusted(-8, -4, 8, 8), alone, theme))
        return {figure.title: figure for figure in figures}

    def paintEvent(self, event: QPaintEvent) -> None:
        scale = magnification(self)
        size = QSizeF(self.size()) / scale
        with QPainter(self) as painter:
            painter.scale(scale, scale)
            if self._tiles:
                _draw_gallery(painter, self._tiles, size, self.theme)
            else:
                draw_text(painter, QRectF(QPointF(), size), "No picture yet", self.theme.muted, CENTRE)


def _image(pixels: np.ndarray) -> QImage:
    height, width, _ = pixels.shape
    image = QImage(np.ascontiguousarray(pixels).data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def _generate() -> Source:
    return "Generated picture", generated_picture()


class ColoursWindow(Classroom):
    def __init__(self, main: QWidget, host: Session) -> None:
        super().__init__(main, host, "Colour quantization")
        self.gallery = Gallery(self.session.theme)
        # How to get the picture that was last asked for, and the one on show.
        self._read: Callable[[], Source] = _generate
        self._shown: Callable[[], Source] = _generate
        self.declare([
            Command("open", "", "Open a picture…", self._browse, QKeySequence.StandardKey.Open),
            Command("generate", "", "Generated picture", lambda: self.open(None)),
        ])  # fmt: skip
        self.count = combo("Colours", [(count, str(count)) for count in PALETTES], letters=3)
        self.count.setCurrentIndex(self.count.findData(16))
        self.magnitude = combo(
            "MSCL's magnitude",
            [("vividness", "vividness"), ("error", "error")],
            "Vividness draws colours to the most vivid pixels, and error to those that fit badly.",
        )
        for box in (self.count, self.magnitude):
            box.activated.connect(self._requantize)
        export = self.export_button(lambda menu: self.offer_figures(menu, self.gallery.figures()))
        bar = row(
            self.button_for("open", "primary"), self.button_for("generate"), STRETCH, label("Colours", "muted"),
            self.count, label("MSCL's magnitude", "muted"), self.magnitude,
            export, self.button_for("present"),
        )  # fmt: skip
        card = column(self.gallery, label(_ABOUT, "muted", wrap=True), margin=10)
        card.setStretch(0, 1)
        self.furnish(column(bar, frame(card, "card")))
        self.open(None)

    def open(self, path: Path | None) -> None:
        """Show a picture file, or with None the generated picture."""
        self._quantize((lambda: (path.name, read_picture(path))) if path else _generate)

    def refresh(self) -> None:
        self.gallery.theme = self.session.theme
        self.gallery.update()

    def _browse(self) -> None:
        ask_to_open(self, "Open a picture", PICTURES, lambda paths: self.open(paths[0]))

    def _requantize(self) -> None:
        self._quantize(self._read)

    def _quantize(self, read: Callable[[], Source]) -> None:
        colours, magnitude = self.count.currentData(), self.magnitude.currentData()

        def work(_: Job) -> tuple[Source, QRect, list[Quantized]]:
            source = read()
            return source, QRect(*vivid_spot(source[1])), compare_palettes(source[1], colours, magnitude)

        def show(outcome: tuple[Source, QRect, list[Quantized]]) -> None:
            source, spot, results = outcome
            self._read = self._shown = lambda: source
            self.gallery.show_results(*source, spot, results)

        def refuse(error: InputError) -> None:
            self._read = self._shown
            self.session.refuse(error)

        self.session.abandon_work()
        self.failure.hide()
        self._read = read
        self.session.run("Learning the palettes", work, show, refused=refuse)
