"""The colour-quantization window: one picture in three palettes."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.teaching.colour_quantization import PALETTES, Quantized, compare_palettes, generated_picture
from somviewer.core.wording import counted
from somviewer.gui.base.command import Command
from somviewer.gui.base.controls import STRETCH, column, combo, frame, label, row
from somviewer.gui.base.jobs import Job
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.marks import CENTRE, draw_text
from somviewer.gui.teaching.classroom import Classroom
from somviewer.gui.widgets.asking import ask_to_open
from somviewer.workspace.teaching.image_files import PICTURES, read_picture
from somviewer.workspace.themes import Theme

_ABOUT = (
    "Each pixel is a row with three features, and each unit is one colour of the palette. The SOM's palette is in "
    "order: neighbouring units have similar colours. Competitive learning has no such tie, and usually fits best. "
    "MSCL gives up some fit to draw units to where a magnitude is high: to badly fitted pixels, or to vivid ones."
)
_TEXT, _PALETTE, _GAP = 40, 72, 12
# A picture's name, and its pixels.
Source = tuple[str, np.ndarray]


class Gallery(QWidget):
    """The original and its repaintings, each with its errors and its palette."""

    def __init__(self, theme: Theme) -> None:
        super().__init__(accessibleName="The picture in each palette")
        self.setMinimumSize(480, 360)
        self.theme, self.magnification = theme, 1.0
        self.results: Sequence[Quantized] = ()
        self._tiles: list[tuple[str, str, QImage, np.ndarray]] = []

    def show_results(self, name: str, pixels: np.ndarray, results: Sequence[Quantized]) -> None:
        self.results = results
        self._tiles = [(name, "The original", _image(pixels), np.empty((0, 3), np.uint8))]
        for each in results:
            spread = f"{each.colour_errors.min():.0f} to {each.colour_errors.max():.0f}"
            errors = f"mean error {each.mean_error:.1f}, per colour {spread}"
            self._tiles.append(
                (f"{each.title}, {counted(len(each.palette), 'colour')}", errors, _image(each.pixels), each.palette)
            )
        self.setAccessibleDescription("; ".join(f"{title}: {detail}" for title, detail, *_ in self._tiles))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = QSizeF(self.size()) / self.magnification
        with QPainter(self) as painter:
            painter.scale(self.magnification, self.magnification)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if not self._tiles:
                draw_text(
                    painter, QRectF(0, 0, size.width(), size.height()), "No picture yet", self.theme.muted, CENTRE
                )
                return
            columns = max((2, 4), key=lambda columns: self._picture_size(size, columns).width())
            picture = self._picture_size(size, columns)
            across, down = picture.width() + _PALETTE + 2 * _GAP, picture.height() + _TEXT + _GAP
            across = min(max(across, 280), size.width() / columns)
            left, top = (size.width() - columns * across + _GAP) / 2, (size.height() - 4 // columns * down) / 2
            for index, tile in enumerate(self._tiles):
                box = QRectF(left + index % columns * across, top + index // columns * down, across - _GAP, down)
                self._draw_tile(painter, box, picture, *tile)

    def _picture_size(self, size: QSizeF, columns: int) -> QSizeF:
        room = QSizeF(size.width() / columns - _PALETTE - 2 * _GAP, size.height() / (4 // columns) - _TEXT - _GAP)
        return QSizeF(self._tiles[0][2].size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)

    def _draw_tile(
        self, painter: QPainter, box: QRectF, size: QSizeF, title: str, detail: str, image: QImage, palette: np.ndarray
    ) -> None:
        draw_text(
            painter, QRectF(box.left(), box.top() + 2, box.width(), 18), title, self.theme.text, size=14, bold=True
        )
        draw_text(painter, QRectF(box.left(), box.top() + 20, box.width(), 16), detail, self.theme.muted)
        picture = QRectF(box.left(), box.top() + _TEXT, size.width(), size.height())
        painter.drawImage(picture, image)
        if len(palette):
            grid = PALETTES[len(palette)]
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            swatches = _image(palette.reshape(grid.rows, grid.cols, 3).transpose(1, 0, 2))
            side = _PALETTE / grid.rows
            painter.drawImage(QRectF(picture.right() + 6, picture.top(), _PALETTE, side * grid.cols), swatches)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)


def _image(pixels: np.ndarray) -> QImage:
    height, width, _ = pixels.shape
    image = QImage(np.ascontiguousarray(pixels).data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def _generate() -> Source:
    return "Generated picture", generated_picture()


class ColoursWindow(Classroom):
    def __init__(self, main: QWidget, host: Session) -> None:
        super().__init__(main, host, "Colour quantization")
        self.setAcceptDrops(True)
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
            [("error", "error"), ("saturation", "saturation")],
            "Error draws colours to the pixels that fit badly, and saturation to the vivid ones.",
        )
        for box in (self.count, self.magnitude):
            box.activated.connect(self._requantize)
        bar = row(
            self.button_for("open", "primary"), self.button_for("generate"), STRETCH, label("Colours", "muted"),
            self.count, label("MSCL's magnitude", "muted"), self.magnitude, self.button_for("present"),
        )  # fmt: skip
        card = column(self.gallery, label(_ABOUT, "muted", wrap=True), margin=10)
        card.setStretch(0, 1)
        self.furnish(column(bar, frame(card, "card")))
        self.open(None)

    def open(self, path: Path | None) -> None:
        """Show a picture file, or with None the generated picture."""
        self._quantize((lambda: (path.name, read_picture(path))) if path else _generate)

    def refresh(self) -> None:
        self.gallery.theme, self.gallery.magnification = self.session.theme, self.magnification
        self.gallery.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def _browse(self) -> None:
        ask_to_open(self, "Open a picture", PICTURES, lambda paths: self.open(paths[0]))

    def _requantize(self) -> None:
        self._quantize(self._read)

    def _quantize(self, read: Callable[[], Source]) -> None:
        colours, magnitude = self.count.currentData(), self.magnitude.currentData()

        def work(_: Job) -> tuple[Source, list[Quantized]]:
            source = read()
            return source, compare_palettes(source[1], colours, magnitude)

        def show(outcome: tuple[Source, list[Quantized]]) -> None:
            source, results = outcome
            self._read = self._shown = lambda: source
            self.gallery.show_results(*source, results)

        def refuse(error: InputError) -> None:
            self._read = self._shown
            self.session.refuse(error)

        self.session.abandon_work()
        self.failure.hide()
        self._read = read
        self.session.run("Learning the palettes", work, show, refused=refuse)
