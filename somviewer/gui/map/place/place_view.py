"""The map beside the ground, on the one selection."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QSplitter, QWidget

from somviewer.core.places.row_places import pixel_grid_of, place_columns
from somviewer.core.places.row_results import MAP_COLOURS
from somviewer.gui.base.controls import Choices, button, described, having
from somviewer.gui.base.session import Session
from somviewer.gui.map.place.ground_canvas import GroundCanvas
from somviewer.gui.map.place.ground_drawing import GroundPicture, GroundSheet
from somviewer.gui.map.place.place_colours import coloured, with_selected_hits
from somviewer.gui.rendering.picture import Camera, KeyEntry
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import decorated
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.workspace.map.place_options import PlaceOptions, ground_of, place_colourings, shown_colouring
from somviewer.workspace.request import NOTHING, Request
from somviewer.workspace.selection import Mode, Selection
from somviewer.workspace.themes import Theme
from somviewer.workspace.workspace import Workspace

# The map's share of the width.
_MAP_SHARE = 0.42
# In an SVG or PDF, the ground has this many dots to a pixel, up to so many in all.
_PRINT_RATIO, _MOST_DOTS = 4, 2**24


@dataclass(frozen=True, eq=False, kw_only=True)
class PlacedMap(MapPictures):
    """A figure's zoom is the map's camera and the ground's."""

    ground: GroundPicture

    @property
    def title(self) -> str:
        return self.ground.title

    def least_width(self, theme: Theme, style: FigureStyle) -> float:
        return super().least_width(theme, _of_map(style)) / _MAP_SHARE

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        ground = self._ground(QSizeF(width * (1 - _MAP_SHARE), width), theme, style).fitting_height()
        return max(ground, min(super().height_for(width * _MAP_SHARE, theme, _of_map(style)), 0.6 * width))

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        left = round(size.width() * _MAP_SHARE)
        draw_map = super().drawing(QSizeF(left, size.height()), theme, _of_map(style))
        sheet = self._ground(QSizeF(size.width() - left, size.height()), theme, style)

        def draw(painter: QPainter) -> None:
            painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(theme.surface))
            draw_map(painter)
            painter.translate(left, 0)
            ratio = painter.transform().m11() * (1 if isinstance(painter.device(), QImage) else _PRINT_RATIO)
            sheet.draw_rows(painter, min(ratio, (_MOST_DOTS / (sheet.area.width() * sheet.area.height())) ** 0.5))
            sheet.draw_around(painter)

        return draw

    def _ground(self, size: QSizeF, theme: Theme, style: FigureStyle) -> GroundSheet:
        picture = replace(self.ground, title=self.title if style.title is None else style.title)
        if picture.scale:
            picture = replace(picture, scale=self.pictures[0].styled(style, theme).scale)
        return GroundSheet(picture, size, theme, style.zoom[1] if style.zoom else Camera())


def _of_map(style: FigureStyle) -> FigureStyle:
    return replace(style, title=None if style.title else style.title, zoom=style.zoom and style.zoom[0])


class _ColouringBox(OptionBox):
    def __init__(self, session: Session) -> None:
        help_text = "Map colours give every unit a colour like its neighbours', and every row that of its BMU."
        super().__init__(session, PlaceOptions, "show", "Colour by", _colourings, help_text, letters=13)

    def current(self) -> Any:
        return shown_colouring(self.workspace.map, self.workspace.data, super().current())


class PlaceView(MapView):
    name, title = "place", "Place"
    about = "Each pixel or site where it lies, beside the map. Select on either side, and see it on the other."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.ground = described(GroundCanvas(session), "The rows at their places")
        self.ground.hovered.connect(self._hover_row)
        self.ground.picked.connect(self._pick_rows)
        self.ground.menu_requested.connect(self.menu_requested)
        halves = having(QSplitter(), childrenCollapsible=False, handleWidth=5)
        halves.addWidget(self.canvas)
        halves.addWidget(self.ground)
        halves.setSizes([round(10_000 * share) for share in (_MAP_SHARE, 1 - _MAP_SHARE)])
        self.body.addWidget(halves)

    def controls(self) -> list[QWidget]:
        help_text = "Write results per pixel, on the grid of the raster that they came from."
        self.colouring = _ColouringBox(self.session)
        self.export = button("GeoTIFF…", lambda: self.session.commanded.emit("export_raster"), "link", help_text)
        return [self.colouring, self.export]

    def refresh(self) -> None:
        data = self.workspace.data
        having(self.export, visible=bool(data and pixel_grid_of(data.columns)), enabled=not self.workspace.live)

    @classmethod
    def compute(cls, request: Request) -> PlacedMap:
        som, wanted = request.require_map(), request.get(PlaceOptions).show
        show = MAP_COLOURS if request.live else shown_colouring(som, request.data, wanted)
        on_map, on_ground = coloured(request, ground_of(request), show)
        on_ground = replace(on_ground, selection=request.selection)
        if on_ground.chosen is not None:
            on_ground = replace(on_ground, key=(*on_ground.key, KeyEntry("text", "faded: not selected")))
            if request.selection.units is None:
                on_map, request = with_selected_hits(request, on_map), request.with_selection(NOTHING)
        return PlacedMap(decorated(request, [on_map], segments=show == "segment"), ground=on_ground)

    def present(self, answer: MapPictures) -> None:
        super().present(answer)
        assert isinstance(answer, PlacedMap)
        self.ground.show()
        self.ground.show_picture(answer.ground)

    def explain(self, problem: str) -> None:
        super().explain(problem)
        self.ground.show_picture(None)
        self.ground.hide()

    @property
    def zoom(self) -> Any:
        return self.canvas.camera, self.ground.camera

    def fit(self) -> None:
        super().fit()
        self.ground.set_camera(Camera())

    def _hover_row(self, row: int | None) -> None:
        evaluation = self.shown.evaluation if self.shown else None
        unit = int(evaluation.bmu[row]) if evaluation and row is not None else -1
        self._hover(self.canvas.pictures[0] if self.canvas.pictures else None, unit if unit >= 0 else None)

    def _pick_rows(self, find: Callable[[], np.ndarray], mode: Mode) -> None:
        def selected(request: Request) -> Selection:
            return request.selection.with_rows(find(), mode, narrow=True)

        if self.is_current:
            self.session.ask(selected, self.workspace.select)


def has_places(workspace: Workspace) -> object:
    return workspace.data and place_columns(workspace.data.columns)


def _colourings(workspace: Workspace) -> Choices:
    return list(place_colourings(workspace.map, workspace.data).items())
