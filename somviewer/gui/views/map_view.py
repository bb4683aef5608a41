"""The base of the views that show cells of a map: it ties a canvas to the workspace's selection."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from PySide6.QtWidgets import QWidget

from somviewer.core.maps.map import Map
from somviewer.gui.base.controls import column, described, frame, row
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.picture import Camera, MapPicture
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.views.overlays import decorated
from somviewer.gui.views.view import View
from somviewer.gui.views.view_controls import LayersButton
from somviewer.gui.widgets.canvas import MapCanvas
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode


class MapView(View[MapPictures]):
    """A subclass gives its `pictures` and its `controls`. `shows_paths` draws those of all the selected rows."""

    shows_paths: ClassVar[bool] = False

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = described(MapCanvas(session.theme), self.title)
        self.canvas.hovered.connect(self._hover)
        self.canvas.picked.connect(self._pick)
        self.canvas.picked_row.connect(self.select_rows)
        self.canvas.stepped.connect(self._step)
        self.canvas.menu_requested.connect(self.menu_requested)
        self.setFocusProxy(self.canvas)
        self.tools = frame(row(*self.controls(), LayersButton(session), spacing=8))
        self.body = column(self.canvas, spacing=0)
        self.setLayout(self.body)

    def controls(self) -> list[QWidget]:
        return []

    @classmethod
    def pictures(cls, request: Request, som: Map) -> Sequence[MapPicture]:
        raise NotImplementedError

    @classmethod
    def compute(cls, request: Request) -> MapPictures:
        return MapPictures(decorated(request, cls.pictures(request, request.require_map()), paths=cls.shows_paths))

    def present(self, answer: MapPictures) -> None:
        som, before = answer.pictures[0].map, self.canvas.pictures
        if before and before[0].layout.graph != som.graph and not self.workspace.live:
            self.fit()
        self.canvas.theme = self.session.theme
        self.canvas.show_pictures(answer.pictures)
        if som.segments and self.is_current and self.workspace.map and not self.workspace.map.segments:
            # Segments that the user has seen stay with the map.
            changes = {"segments": som.segments, "training": som.training}
            self.workspace.amend_map(som, lambda each: each if each.segments else each.replace(**changes))

    def explain(self, problem: str) -> None:
        self.canvas.theme = self.session.theme
        self.canvas.show_pictures((), problem)

    @property
    def zoom(self) -> Any:
        return self.canvas.camera

    def fit(self) -> None:
        self.canvas.set_camera(Camera())

    def pick_elsewhere(self, units: np.ndarray, mode: Mode) -> None:
        """Units were picked on a map that is not the active one."""

    def _is_active(self, picture: MapPicture | None) -> bool:
        return bool(picture and self.shown and self.shown.map and picture.map.codebook is self.shown.map.codebook)

    def _hover(self, picture: MapPicture | None, unit: int | None) -> None:
        if (unit := unit if self._is_active(picture) else None) != self.canvas.cursor_unit:
            self.canvas.show_cursor(unit)
            self.session.hovered.emit(unit if self.is_current else None)

    def _pick(self, picture: MapPicture, units: np.ndarray, mode: Mode) -> None:
        (self.select_units if self._is_active(picture) else self.pick_elsewhere)(units, mode)

    def _step(self, right: int, down: int) -> None:
        if self.is_current and self.shown:
            selection, evaluation = self.workspace.state.selection or self.shown.selection, self.shown.evaluation
            start = 0 if selection.units is None else int(selection.units.argmax())
            if selection.units is None and evaluation and selection.row is not None:
                start = max(int(evaluation.bmu[selection.row]), 0)
            self.select_units(self.canvas.pictures[0].layout.neighbour(start, right, down))
