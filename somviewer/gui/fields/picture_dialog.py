"""The dialog that makes a table's columns the pixels of a picture, with its first rows as a preview."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QSpinBox, QWidget

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.fields.row_shapes import as_picture, field_features, likely_shape, likely_start
from somviewer.gui.base.controls import combo, fill_combo, fit_to_screen, having, label
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.shapes.plates import Plates, plates_of
from somviewer.gui.widgets.asking import Dialog, DialogWork, form
from somviewer.gui.widgets.banner import Banner
from somviewer.workspace.state import DataEntry
from somviewer.workspace.themes import Theme

_ROWS, _MOST_OFFERED = 16, 2000


def with_shape(
    entry: DataEntry, shape: tuple[int, ...] | None, start: str | None = None, alone: bool = False
) -> DataEntry:
    """With `alone`, the features that are no pixels become labels."""
    changes: dict[str, dict[str, Any]] = {}
    for new, old in zip(as_picture(entry.columns, shape, start), entry.columns, strict=True):
        if new is not old:
            changes[new.name] = {key: getattr(new, key) for key in ("role", "reason", "field", "pixel")}
        if alone and new.role == "feature" and not new.field:
            changes[new.name] = changes.get(new.name, {}) | {"role": "label"}
    return entry.changed(changes)


class FirstRows(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.plates: Plates | None = None
        self.setMinimumHeight(130)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (plates := self.plates):
            return
        across, aspect = _ROWS // 2, plates.view.aspect
        width = min(self.width() / across - 6, (self.height() / math.ceil(len(plates.values) / across) - 6) * aspect)
        with QPainter(self) as painter:
            for index in range(len(plates.values)):
                corner = index % across * (width + 6), index // across * (width / aspect + 6)
                plates.draw(painter, index, QRectF(*corner, width, width / aspect), self.theme, False)


class PictureDialog(Dialog):
    def __init__(self, session: Session, entry: DataEntry) -> None:
        own = next((column.field for column in entry.columns if column.field), None)
        height, width = own.shape[:2] if own else likely_shape(entry.columns)
        sides = [QSpinBox(minimum=1, maximum=100_000, value=each) for each in (height, width)]
        numbers = [(each.name, each.name) for each in entry.columns[:_MOST_OFFERED] if each.kind == "number"]
        start, colours = combo("First pixel"), QCheckBox("Red, green and blue for each pixel")
        alone = having(QCheckBox("Make the other features labels"), checked=True)
        fill_combo(start, [(None, "Automatic"), *numbers], likely_start(entry.columns, height * width))
        colours.setChecked(bool(own and own.is_colour))
        banner, rows = Banner("caution", can_close=False), FirstRows(session.theme)
        about = label("The columns fill the picture line by line, from the top left.", "muted", wrap=True)
        fields = form({"Height": sides[0], "Width": sides[1], "First pixel": start})
        answers = {"Make them a picture": lambda: self._apply()}
        answers |= {"No picture": lambda: self._apply(with_shape(entry, None))} if own else {}
        super().__init__(session.window, "Columns as a picture", [about, fields, colours, alone, banner, rows], answers)
        self.sides, self.start, self.colours, self.banner, self.rows = sides, start, colours, banner, rows
        self._session, self._entry, self.shaped, self.alone = session, entry, entry, alone
        self._work = DialogWork(self, session, self._refuse)
        for signal in (
            sides[0].valueChanged,
            sides[1].valueChanged,
            start.currentIndexChanged,
            colours.toggled,
            alone.toggled,
        ):
            signal.connect(self._update)
        fit_to_screen(self, 560, 430)
        self._update()

    def _apply(self, shaped: DataEntry | None = None) -> None:
        if self._session.workspace.data is self._entry:
            self._session.workspace.change_data("change of shape", shaped or self.shaped)

    def _update(self) -> None:
        shape = (*(side.value() for side in self.sides), *[3] * self.colours.isChecked())
        entry, start, alone = self._entry, self.start.currentData(), self.alone.isChecked()

        def look() -> tuple[DataEntry, Plates]:
            shaped = with_shape(entry, shape, start, alone)
            pixels = {column.name for column in shaped.columns if column.field}
            first = {column.name: column.cells for column in entry.dataset.take(slice(_ROWS)).columns}
            data = Dataset.from_columns([replace(c, cells=first[c.name]) for c in shaped.columns if c.name in pixels])
            [part] = field_features(data.fields, data.features).values()
            return shaped, plates_of(part, np.asarray(data.values[:]), False).prepared()

        self.buttons["Make them a picture"].setEnabled(False)
        self._work.start(look, self._show)

    def _show(self, found: tuple[DataEntry, Plates]) -> None:
        self.shaped, self.rows.plates = found
        self.rows.update()
        self.banner.say("")
        self.buttons["Make them a picture"].setEnabled(True)

    def _refuse(self, error: InputError) -> None:
        self.rows.plates = None
        self.rows.update()
        self.banner.say(str(error))
