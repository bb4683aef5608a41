"""The dialog in which a figure is set up, beside a preview that is drawn as the file will be."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QSpinBox

from somviewer.core.errors import InputError
from somviewer.gui.base.controls import (
    STRETCH,
    NumberBox,
    button,
    column,
    combo,
    fill_combo,
    fit_to_screen,
    frame,
    having,
    label,
    parse_number,
    row,
)
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import PALETTES
from somviewer.gui.files.figures import (
    FIGURE_FORMATS,
    FONT_POINTS,
    PIXELS_PER_MM,
    SCREEN_DPI,
    Figure,
    FigureChoice,
    make_figure,
)
from somviewer.gui.rendering.marks import CENTRE
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.gui.tasks import VIEWS
from somviewer.gui.widgets.asking import Dialog, DialogWork, form

Answer = Callable[[FigureChoice], None]


class FigureDialog(Dialog):
    """`start` names the view and its zoom on screen. `fields` has the controls by their titles."""

    def __init__(self, session: Session, start: FigureChoice, save: Answer, copy: Answer) -> None:
        remembered = QSettings().value
        views, kinds = combo("View", letters=14), combo("Format")
        fill_combo(views, [(name, view.title) for name, view in VIEWS.items()], start.view)
        fill_combo(kinds, [(own[0], text) for text, own in FIGURE_FORMATS], remembered("figure/format"))
        fields: dict[str, Any] = {
            "View": views,
            "Title": QLineEdit(),
            "Palette": combo("Palette", [("", "The view's own"), *((name, name.capitalize()) for name in PALETTES)]),
            "Colours from": QLineEdit(placeholderText="Auto"),
            "Colours to": QLineEdit(placeholderText="Auto"),
            "Background": combo("Background", [("light", "White, for paper"), ("dark", "Dark")]),
            "Width": having(NumberBox(45, 2000, 5, 0), suffix=" mm", value=remembered("figure/width", 180, float)),
            "Height": having(NumberBox(0, 2000, 5, 0), suffix=" mm", specialValueText="To fit"),
            "Font size": having(
                NumberBox(3, 72, 0.5, 1), suffix=" pt", value=remembered("figure/font", FONT_POINTS, float)
            ),
            "Format": kinds,
            "DPI": QSpinBox(minimum=48, maximum=1200, singleStep=50, value=300),
        }
        marks, outcome = QCheckBox("Mark the selection"), label(role="muted", wrap=True)
        widen = having(
            button("Widen to fit all names", lambda: fields["Width"].setValue(self._least_mm), "link"), visible=False
        )
        preview = having(label(role="preview", wrap=True), alignment=CENTRE, accessibleName="Preview")
        preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        settings = having(frame(column(form(fields), marks, outcome, widen, STRETCH)), fixedWidth=270)
        answers = {"Save…": partial(self._give, save), "Copy": partial(self._give, copy)}
        super().__init__(session.window, "Export a figure", [row(settings, preview, spacing=14)], answers)
        self.fields, self.marks, self.outcome, self.preview = fields, marks, outcome, preview
        self._session, self._start, self._title = session, start, None
        self.widen, self._least_mm = widen, 0
        self._work = DialogWork(self, session, self._refuse)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._draw)
        for widget in (*fields.values(), marks):
            name = next(
                each
                for each in ("currentIndexChanged", "valueChanged", "textEdited", "toggled")
                if hasattr(widget, each)
            )
            getattr(widget, name).connect(lambda _: self._soon.start())
        fields["Title"].textEdited.connect(lambda text: setattr(self, "_title", text))
        fit_to_screen(self, 1000, 620)
        self._soon.start()

    def choice(self) -> FigureChoice:
        fields, view = self.fields, self.fields["View"].currentData()
        low, high = (
            parse_number(text) if (text := fields[f"Colours {end}"].text().strip()) else None for end in ("from", "to")
        )
        zoom = self._start.style.zoom if view == self._start.view else None
        return FigureChoice(
            view,
            fields["Width"].value() * PIXELS_PER_MM,
            fields["Height"].value() * PIXELS_PER_MM or None,
            fields["Font size"].value(),
            FigureStyle(self._title, fields["Palette"].currentData(), low, high, zoom),
            fields["Background"].currentData(),
            self.marks.isChecked(),
            fields["Format"].currentData(),
            fields["DPI"].value(),
        )

    def resizeEvent(self, event: Any) -> None:
        self._soon.start()

    def _give(self, answer: Answer) -> None:
        self._session.attempt(lambda: answer(self._remembered()))

    def _remembered(self) -> FigureChoice:
        choice = self.choice()
        for key, value in (
            ("format", choice.suffix),
            ("width", self.fields["Width"].value()),
            ("font", choice.font_points),
        ):
            QSettings().setValue(f"figure/{key}", value)
        return choice

    def _draw(self) -> None:
        self._work.abandon()
        try:
            choice = self.choice()
        except InputError as error:
            self._refuse(error)
            return
        request, ratio = self._session.workspace.request(), self.devicePixelRatioF()
        room = (self.preview.size() - QSize(16, 16)) * ratio

        def draw() -> tuple[QImage, Figure]:
            figure = make_figure(request, choice)
            shown = figure.size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
            return figure.image(max(SCREEN_DPI * shown.width() / figure.size.width(), 10)), figure

        def show(drawn: tuple[QImage, Figure]) -> None:
            image, size, title = drawn[0], drawn[1].size, drawn[1].title
            self._least_mm = math.ceil(drawn[1].least_width / PIXELS_PER_MM)
            self.widen.setVisible(self._least_mm > self.fields["Width"].value())
            self.preview.setPixmap(having(QPixmap.fromImage(image), devicePixelRatio=ratio))
            if self._title is None:
                having(self.fields["Title"], text=title, cursorPosition=0)
            pixels = size * (choice.dpi / SCREEN_DPI)
            what = f"{pixels.width():,} × {pixels.height():,} pixels" if choice.suffix == ".png" else "vector shapes"
            self.outcome.setText(f"{size.width() / PIXELS_PER_MM:.0f} × {size.height() / PIXELS_PER_MM:.0f} mm, {what}")
            self._allow(True)

        self.fields["DPI"].setEnabled(choice.suffix == ".png")
        self._work.start(draw, show)

    def _refuse(self, error: InputError) -> None:
        self.preview.setText(str(error))
        self._allow(False)

    def _allow(self, is_allowed: bool) -> None:
        for text in ("Save…", "Copy"):
            self.buttons[text].setEnabled(is_allowed)
