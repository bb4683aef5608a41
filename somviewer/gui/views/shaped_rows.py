"""What the views show of rows with a shape: each unit as its picture, and the selected row beside its two BMUs."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QCheckBox

from somviewer.core.errors import InputError
from somviewer.core.fields.field import Field
from somviewer.core.fields.row_shapes import FieldFeatures
from somviewer.core.maps.map import Map
from somviewer.core.wording import percent
from somviewer.gui.base.controls import described, row
from somviewer.gui.base.panel import Panel
from somviewer.gui.base.presenting import magnification
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.marks import CENTRE
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.shapes.plates import Plates, plates_of
from somviewer.gui.rendering.shapes.row_plates import RowPlates
from somviewer.gui.rendering.shapes.unit_plates import MOST_CAPTIONED, plate_picture
from somviewer.gui.rendering.styles import FigureStyle
from somviewer.gui.views.overlays import layout_for
from somviewer.gui.views.view import View
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.map.field_display import FieldDisplay, hit_shares, mean_of, shown_fields
from somviewer.workspace.request import Request
from somviewer.workspace.workspace import Workspace

_MOST_SIDE_BY_SIDE = 4


def pattern_pictures(request: Request, som: Map) -> list[MapPicture]:
    """One for each field on show. They need nothing but the map."""
    (shares, whose), parts, minus_mean = hit_shares(request, som), shown_fields(request, som), _minus_mean(request, som)
    captions = [""] * som.units if shares is None else [percent(share) for share in shares.tolist()]
    key = [KeyEntry("text", f"Percentages: each unit's share of the {whose}.")] * (
        som.units <= MOST_CAPTIONED and bool(whose)
    )
    if len(parts) > _MOST_SIDE_BY_SIDE:
        key.append(KeyEntry("text", f"The first {_MOST_SIDE_BY_SIDE} of {len(parts)} fields. Choose others by name."))
    pictures = []
    for part in parts[:_MOST_SIDE_BY_SIDE]:
        plates = request.memo(_unit_plates, som, part, minus_mean, key=(som.codebook, part.field, minus_mean))
        title = field_title(part.field, minus_mean or bool(som.recipe.climatology))
        pictures.append(plate_picture(title, som, layout_for(request, som), plates, captions, key))
    return pictures


def field_title(field: Field, is_anomaly: bool) -> str:
    if field.is_image:
        return f"Codes{', as anomalies' * is_anomaly}"
    title = field.title or field.name
    return f"{title[:1].upper() + title[1:] if ' ' in title else title}{' anomalies' * is_anomaly}"


def _minus_mean(request: Request, som: Map) -> bool:
    return request.get(FieldDisplay).minus_mean and not som.recipe.climatology


def _unit_plates(som: Map, part: FieldFeatures, minus_mean: bool) -> Plates:
    values = som.prototypes - mean_of(som) if minus_mean else som.prototypes
    return plates_of(part, values, minus_mean or bool(som.recipe.climatology)).prepared()


class FieldControls(Panel):
    """Which field to draw, and whether as anomalies. Each shows only where the map has a use for it."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.field = OptionBox(session, FieldDisplay, "field", "Field", _fields, letters=5)
        help_text = "Subtract the training rows' mean. To take out the seasons too, train with Anomalies in Settings."
        self.anomalies = described(QCheckBox("Anomalies"), "Anomalies", help_text)
        self.anomalies.clicked.connect(lambda checked: self.workspace.set(FieldDisplay, minus_mean=checked))
        self.setLayout(row(self.field, self.anomalies, spacing=8))
        self.refresh()

    def refresh(self) -> None:
        recipe = self.workspace.map.recipe if self.workspace.map else None
        self.field.setVisible(bool(recipe and len(recipe.fields) > 1))
        self.anomalies.setVisible(bool(recipe and recipe.fields and not recipe.climatology))
        self.anomalies.setChecked(self.workspace.get(FieldDisplay).minus_mean)


def _fields(workspace: Workspace) -> list[tuple[str, str]]:
    return [("", "all"), *((each.name, each.name) for each in (workspace.map.recipe.fields if workspace.map else ()))]


class RowPictureView(View[RowPlates]):
    name, title = "row", "Row and BMUs"
    about = "The selected row's picture beside those of its two BMUs, and its residual: the row minus its BMU."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.problem = ""
        self.setAccessibleName(self.title)
        self.tools = self._tools()

    def _tools(self) -> Panel | None:
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        return FieldControls(self.session)

    @classmethod
    def compute(cls, request: Request) -> RowPlates:
        ev, som, index = request.require_evaluation(), request.require_map(), request.selection.row
        part, minus_mean = shown_fields(request, som)[0], _minus_mean(request, som)
        if index is None or ev.bmu[index] < 0 or not request.data:
            raise InputError("Select one row in the table to see it beside its two BMUs.")
        units = [int(ev.bmu[index]), int(ev.second_bmu[index])]
        values = np.vstack([som.scaling.as_prototypes(ev.data.values[index : index + 1]), som.prototypes[units]])
        is_anomaly = minus_mean or bool(som.recipe.climatology)
        plates = plates_of(part, values - mean_of(som) if minus_mean else values, is_anomaly)
        residual = plates_of(part, values[:1] - values[1], True, f"residual {part.field.unit}".strip())
        if is_anomaly and plates.ramp and residual.ramp and residual.ramp.high <= plates.ramp.high:
            residual = replace(residual, ramp=plates.ramp)
        names = (each.text(index) for each in request.data.captions if each.kind != "number")
        name = next(names, "") or f"Row {index + 1:,}"
        captions = name, *map(som.graph.unit_name, units), "Residual"
        title = f"Row {index + 1:,} and its BMUs" if part.field.is_image else field_title(part.field, is_anomaly)
        return RowPlates(title, plates.prepared(), residual.prepared(), captions)

    def present(self, answer: RowPlates) -> None:
        self.update()

    def explain(self, problem: str) -> None:
        self.problem = problem
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.session.theme
        with QPainter(self) as painter:
            if self.answer:
                painter.scale(scale := magnification(self), scale)
                self.answer.draw(painter, QSizeF(self.size()) / scale, theme)
            else:
                painter.setPen(QColor(theme.muted))
                painter.drawText(self.rect().adjusted(30, 0, -30, 0), CENTRE | Qt.TextFlag.TextWordWrap, self.problem)


class RowPictureStrip(RowPictureView):
    """The same in the inspector, where it takes no room unless there is a picture."""

    def _tools(self) -> Panel | None:
        self.setFixedHeight(0)
        return None

    def present(self, answer: RowPlates) -> None:
        self.setFixedHeight(round(min(answer.height_for(self.width(), self.session.theme, FigureStyle()), 420)))
        self.update()

    def explain(self, problem: str) -> None:
        self.setFixedHeight(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.answer and event.size().width() != event.oldSize().width():
            self.present(self.answer)
