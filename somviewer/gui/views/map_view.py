"""The base of the views that show cells of a map: it ties a canvas to the workspace's selection."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import QSizeF
from PySide6.QtWidgets import QWidget

from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.layout import Layout, layout_of
from somviewer.core.maps.map import Map
from somviewer.gui.session import Session
from somviewer.gui.views.canvas import MapCanvas
from somviewer.gui.views.controls import LayersButton, PathsBox
from somviewer.gui.views.layers import bundle_layer
from somviewer.gui.views.overlays import overlays
from somviewer.gui.views.picture import Camera, Layer, MapPicture
from somviewer.gui.views.sheet import Sheet
from somviewer.gui.views.view import NO_MAP, Drawing, View
from somviewer.gui.widgets import STRETCH, column, described, row
from somviewer.workspace import findings
from somviewer.workspace.derived import Pending
from somviewer.workspace.options import Display
from somviewer.workspace.selection import Mode, mask_of


class MapView(View):
    """A subclass gives its `pictures` and its `controls`. Raising InputError shows that text instead."""

    shows_clusters: ClassVar[bool] = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = described(MapCanvas(session.theme), self.title)
        self.canvas.hovered.connect(self._hover)
        self.canvas.picked.connect(self._pick)
        self.canvas.stepped.connect(self._step)
        self.canvas.menu_requested.connect(self.menu_requested)
        self.setFocusProxy(self.canvas)
        self.bar = row(*self.controls(), STRETCH, *self.shared_controls(), spacing=10)
        self.bar.setContentsMargins(10, 6, 8, 2)
        self.setLayout(column(self.bar, self.canvas, spacing=0))

    def controls(self) -> list[QWidget]:
        return []

    def shared_controls(self) -> list[QWidget]:
        return [PathsBox(self.session), LayersButton(self.session)]

    def pictures(self, som: Map, evaluation: Evaluation | None) -> Sequence[MapPicture]:
        raise NotImplementedError

    def layout_for(self, som: Map) -> Layout:
        display = self.workspace.get(Display)
        return layout_of(som.graph, (display.roll_rows, display.roll_cols))

    def decorated(self, pictures: Sequence[MapPicture], evaluation: Evaluation | None) -> list[MapPicture]:
        """Pictures of one map, with the selection and the chosen layers on top."""
        found = overlays(self.workspace, pictures[0].map, evaluation, clusters=self.shows_clusters)
        return [replace(each, layers=(*each.layers, *found.layers), key=(*each.key, *found.key)) for each in pictures]

    def all_pictures(self, som: Map) -> Sequence[MapPicture]:
        evaluation = self.workspace.shown_evaluation()
        return self.decorated(self.pictures(som, evaluation), evaluation)

    def refresh(self) -> None:
        self.canvas.theme = self.session.theme
        if not (som := self.workspace.map):
            raise InputError(NO_MAP)
        pictures = self.all_pictures(som)
        if self.canvas.pictures and self.canvas.pictures[0].layout.graph != som.graph and not self.workspace.live:
            self.fit()
        self.canvas.show_pictures(pictures)

    def catch_up(self) -> None:
        if not self.canvas.pictures and self.workspace.map and not self.is_current:
            self.canvas.show_pictures((), "Computing…")
        super().catch_up()

    def explain(self, problem: str) -> None:
        self.canvas.show_pictures((), problem)

    def live_layers(self) -> list[Layer]:
        """What changes too often to redraw the cells for. Here, the paths of the hovered unit's rows."""
        unit, evaluation = self.workspace.hovered_unit, self.workspace.evaluation()
        if unit is None or not evaluation or self.workspace.live or self.workspace.get(Display).paths != "selected":
            return []
        return [bundle_layer(self.workspace.derived.get(findings.unit_paths, evaluation, unit))]

    def preview(self) -> None:
        self.canvas.show_cursor(self.workspace.hovered_unit)
        self.canvas.show_cursor(self.workspace.hovered_unit, self.live_layers())

    def drawing(self, size: QSizeF) -> Drawing:
        return Sheet(self.canvas.pictures, size, self.session.theme, self.canvas.camera, vector=True).draw

    def frame_like(self, other: Any) -> None:
        self.canvas.set_camera(other.canvas.camera)

    def fit(self) -> None:
        self.canvas.set_camera(Camera())

    def pick_elsewhere(self, som: Map, units: np.ndarray, mode: Mode) -> None:
        """Units were picked on a map that is not the active one."""

    def _hover(self, picture: MapPicture | None, unit: int | None) -> None:
        self.workspace.hover(unit if picture and picture.map is self.workspace.map else None)

    def _pick(self, picture: MapPicture, units: np.ndarray, mode: Mode) -> None:
        def select() -> None:
            if picture.map is self.workspace.map:
                self.workspace.select_units(units, mode)
            else:
                self.pick_elsewhere(picture.map, units, mode)

        self.act(select)

    def _step(self, right: int, down: int) -> None:
        with suppress(Pending):
            som, selection, evaluation = self.workspace.map, self.workspace.selection(), self.workspace.evaluation()
            if not som:
                return
            units = mask_of(0, som.units) if selection.units is None else selection.units
            start = int(units.argmax())
            if selection.units is None and evaluation and selection.row is not None:
                start = max(int(evaluation.bmu[selection.row]), 0)
            self.workspace.select_units(self.layout_for(som).neighbour(start, right, down))
