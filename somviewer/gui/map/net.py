"""The map as a net among the rows, in the data's first two principal components."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.wording import number, percent
from somviewer.gui.base.session import Session
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame, PlotLayer
from somviewer.gui.rendering.marks import draw_cloud, draw_dots, draw_lines, draw_path, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.views.overlays import path_key
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.views.row_overlays import coloured_classes
from somviewer.gui.views.view_controls import ColourBox
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.map import findings
from somviewer.workspace.map.net_projection import Net, net_of, shown_of_selection
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode


def net_layer(units: np.ndarray, edges: np.ndarray, colour: str, size: float = 1.0) -> PlotLayer:
    """Units at their places in the plane, joined by their edges."""

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        pixels = frame.pixels(units)
        draw_lines(painter, pixels[edges], translucent(colour, 0.55 if len(units) < 2000 else 0.12), size)
        if len(units) < 2000:
            draw_cloud(painter, pixels, colour, (1.7 if len(edges) else 3.5) * size, frame.vector)

    return draw


def goodness_layer(sample_at: np.ndarray, stops: np.ndarray, steps: int, colour: str, size: float = 1.0) -> PlotLayer:
    """A sample, the leg to its BMU, and `steps` edges along the net to the second BMU. `stops` runs between the two."""

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        start, pixels = frame.pixels(sample_at), frame.pixels(stops)
        draw_lines(painter, np.array([[start, pixels[0]]]), colour, 2 * size, dashed=True)
        draw_path(painter, np.stack([pixels[:-1], pixels[1:]], 1)[: max(steps, 0)], pixels, steps == 1, size)
        draw_dots(painter, [start], colour, 5.5 * size, halo=True)

    return draw


@dataclass(frozen=True, eq=False, kw_only=True)
class NetChart(Charts):
    net: Net


class NetView(PlotView[NetChart]):
    name, title = "net", "Net"
    about = "The map among the rows, seen along the data's two main directions. It shows what goodness measures."

    def __init__(self, session: Session) -> None:
        self.plot = Plot("The map as a net", session.theme, zoom="equal")
        super().__init__(session, [self.plot])
        self.tools = ColourBox(session)
        self.plot.clicked.connect(self._click)
        self.plot.brushed.connect(self._brush)

    @classmethod
    def compute(cls, request: Request) -> NetChart:
        som, evaluation, selection = request.require_map(), request.evaluation, request.selection
        net = request.memo(net_of, som, evaluation, keep=2)
        layers, key = cls._rows(request, net, evaluation) if evaluation and len(net.shown) else ([], [])
        layers.append(net_layer(net.projection.units, som.edges, request.theme.text))
        if selection.units is not None:
            layers.append(_cloud(net.projection.units[selection.units], request.theme.text, 3.5))
        if evaluation and selection.row is not None and evaluation.bmu[selection.row] >= 0:
            cls._add_path(net, evaluation, selection.row, request.theme.text, layers, key)
        first, second = (percent(share, 0) for share in net.projection.explained)
        x, y = zip(net.low.tolist(), net.high.tolist(), strict=True)
        x_label = f"First principal component ({first} of the variance); upwards, the second ({second})"
        return NetChart([Chart("The map as a net", x, y, layers, key, x_label, equal=True)], aspect=0.7, net=net)

    @staticmethod
    def _rows(request: Request, net: Net, evaluation: Evaluation) -> tuple[list[PlotLayer], list[KeyEntry]]:
        assert net.projection.rows is not None
        selection, column = request.selection, findings.colouring_column(request)
        # With several rows selected, the others fade.
        drawn = [(net.shown, 0.8)]
        if selection.rows is not None and selection.row is None:
            drawn = [
                (net.shown, 0.15),
                (request.memo(shown_of_selection, evaluation, selection, keep=2), 1),
            ]
        classes, colours, key = np.zeros(len(evaluation.data), np.int8), [request.theme.faint], []
        if column:
            classes, legend, colours = request.memo(coloured_classes, evaluation, column, keep=2)
            key = [*legend]
        radius = 3 if len(net.shown) < 1000 else 2
        layers = [
            _cloud(net.projection.rows[rows[classes[rows] == index]], colour, radius, opacity)
            for rows, opacity in drawn
            for index, colour in (*enumerate(colours), (-1, request.theme.faint))
        ]
        if len(drawn) > 1:
            key.append(KeyEntry("text", "faded: not selected"))
        if len(net.shown) < evaluation.mapped_rows:
            key.append(KeyEntry("text", f"showing {len(net.shown):,} of {evaluation.mapped_rows:,} rows"))
        return layers, key

    @staticmethod
    def _add_path(
        net: Net, ev: Evaluation, row: int, colour: str, layers: list[PlotLayer], key: list[KeyEntry]
    ) -> None:
        assert net.projection.rows is not None
        ends = [int(ev.bmu[row]), int(ev.second_bmu[row])]
        path = net.map.path(*ends)
        layers.append(
            goodness_layer(net.projection.rows[row], net.projection.units[path or ends], len(path) - 1, colour)
        )
        key += [KeyEntry("disc", f"row {row + 1:,}", colour), *path_key(row, len(path))]
        if path:
            legs = (number(value, 3) for value in (ev.distance[row], ev.path_length[row], ev.row_goodness[row]))
            key.append(KeyEntry("text", "{} to the BMU + {} along the net = {}".format(*legs)))

    def _click(self, place: QPointF, mode: Mode) -> None:
        if self.answer and (net := self.answer.net):
            rows = net.projection.rows
            hit = self.plot.frame.nearest(net.projection.units if rows is None else rows[net.shown], place)
            self._select(net, np.array([] if hit is None else [hit if rows is None else net.shown[hit]], int), mode)

    def _brush(self, box: QRectF, mode: Mode) -> None:
        if self.answer and (net := self.answer.net):
            points = net.projection.units if net.projection.rows is None else net.projection.rows
            self._select(net, PlotFrame(box, (box.left(), box.right()), (box.top(), box.bottom())).inside(points), mode)

    def _select(self, net: Net, picked: np.ndarray, mode: Mode) -> None:
        """Rows are picked or, where there are none, units."""
        if net.projection.rows is None:
            self.select_units(picked, mode)
        else:
            self.select_rows(picked, mode, narrow=True)


def _cloud(points: np.ndarray, colour: str, radius: float, opacity: float = 1.0) -> PlotLayer:
    def draw(painter: QPainter, frame: PlotFrame) -> None:
        draw_cloud(
            painter, frame.pixels(points[frame.inside(points)]), translucent(colour, opacity), radius, frame.vector
        )

    return draw
