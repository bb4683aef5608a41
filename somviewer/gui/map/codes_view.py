"""The codes view: each unit drawn as what it is, over a chart of the selection or of the segments."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from somviewer.core.analysis.display.codes import BAND, find_series, mean_and_band
from somviewer.core.maps.map import Map
from somviewer.core.palettes import CLASSES, segment_colour
from somviewer.core.wording import counted, number
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU, BROKEN
from somviewer.gui.rendering.charts import Chart, PlotFrame, PlotLayer
from somviewer.gui.rendering.colours import blended, packed
from somviewer.gui.rendering.marks import draw_lines, polygon, shaded_towards_text, translucent
from somviewer.gui.rendering.picture import KeyEntry, MapPicture
from somviewer.gui.rendering.rows.glyphs import MOST_COLOURED, Glyphs
from somviewer.gui.rendering.sheet import MapPictures
from somviewer.gui.rendering.styles import Drawing, FigureStyle
from somviewer.gui.views.map_view import MapView
from somviewer.gui.views.overlays import decorated, layout_for
from somviewer.gui.views.shaped_rows import FieldControls, pattern_pictures
from somviewer.gui.widgets.option_box import OptionBox
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.request import Request
from somviewer.workspace.themes import Theme
from somviewer.workspace.view_options import Display

_KINDS = ("auto", "automatic"), ("bars", "bars"), ("fan", "fans"), ("curve", "curves"), ("scaled", "scaled curves")
_MOST_IN_A_FAN, _MOST_BARS, _MOST_BANDS = 8, 40, 8
_CHART_HEIGHT, _AXIS_LETTERS = 170, 84


@dataclass(frozen=True, eq=False)
class Codes:
    """The `features` that are drawn and their `places` on an axis. `values` is units x those, `scaled` or not."""

    kind: str
    features: slice
    places: np.ndarray
    scaled: bool
    values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    usual: np.ndarray

    def shares(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / np.where(self.high > self.low, self.high - self.low, 1)


@dataclass(frozen=True, eq=False, kw_only=True)
class CodesPicture(MapPictures):
    """`chart` goes under the map. A figure has it only if it `has_rows`."""

    chart: Chart | None
    has_rows: bool

    def height_for(self, width: float, theme: Theme, style: FigureStyle) -> float:
        return super().height_for(width, theme, style) + _CHART_HEIGHT * self.has_rows

    def drawing(self, size: QSizeF, theme: Theme, style: FigureStyle) -> Drawing:
        height = min(_CHART_HEIGHT, size.height() / 2) * self.has_rows
        cells = super().drawing(size - QSizeF(0, height), theme, style)

        def draw(painter: QPainter) -> None:
            cells(painter)
            if self.chart and height:
                self.chart.draw(painter, QRectF(0, size.height() - height - 1, size.width(), height + 2), theme)

        return draw


class CodesView(MapView):
    name, title = "codes", "Codes"
    about = "Each unit drawn as what it is: a fan or bars of its features, a curve for a series, or its picture."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = Plot("The selection beside the map's units", session.theme)
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.body.addWidget(self.plot)

    def controls(self) -> list[QWidget]:
        help_text = "Curves are in the data's own units. Scaled curves show how each unit differs from the mean."
        self.fields = FieldControls(self.session)
        return [OptionBox(self.session, Display, "codes", "Show", _KINDS, help_text), self.fields]

    @classmethod
    def compute(cls, request: Request) -> CodesPicture:
        som, evaluation, row, theme = request.require_map(), request.evaluation, request.selection.row, request.theme
        if (wanted := request.get(Display).codes) == "auto" and som.recipe.pictures:
            return CodesPicture(decorated(request, pattern_pictures(request, som)), chart=None, has_rows=False)
        codes = request.memo(_codes, som, wanted, key=(som.codebook, wanted))
        across = (codes.places - codes.places[0]) / (np.ptp(codes.places) or 1)
        glyphs, key = (
            Glyphs(codes.kind, codes.shares(codes.values), codes.shares(codes.usual), across),
            _key(som, codes, theme),
        )
        if evaluation and row is not None and evaluation.bmu[row] >= 0:
            values = mean_and_band(evaluation, np.arange(len(evaluation.bmu)) == row, codes.scaled)[0, codes.features]
            glyphs = replace(glyphs, row=codes.shares(values), bmus=(evaluation.bmu[row], evaluation.second_bmu[row]))
            key.append(KeyEntry("line", f"row {row + 1:,}", BROKEN))
        cells = blended(packed([theme.raised]), theme.surface, 0.3).repeat(som.units)
        if som.segments:
            cells = blended(packed([*map(segment_colour, range(len(som.segments)))]), theme.surface, 0.6)[
                som.segments.of_unit
            ]
        picture = MapPicture("Codes", som, layout_for(request, som), cells, content=glyphs, key=tuple(key))
        chart = (
            _chart(request, som, codes)
            if codes.kind == "curve" or som.segments or request.selection.count > 1
            else None
        )
        return CodesPicture(decorated(request, [picture]), chart=chart, has_rows=bool(chart and len(chart.layers) > 1))

    def present(self, answer: MapPictures) -> None:
        assert isinstance(answer, CodesPicture)
        super().present(answer)
        # The chart gets the height that a wide map leaves over.
        wide, tall = np.ptp(answer.pictures[0].layout.bounds, axis=0)
        share = round(min(max(100 - 100 * (self.width() * tall / wide + 70) / max(self.height(), 1), 30), 50))
        self.body.setStretch(0, 100 - share)
        self.body.setStretch(1, share)
        self.plot.setVisible(answer.chart is not None)
        self.plot.show_chart(answer.chart or Chart(), self.session.theme)


def _codes(som: Map, wanted: str) -> Codes:
    """Bars and scaled curves share one scale, so that they compare. A fan spans each feature's own range."""
    series, count = find_series(som), len(som.names)
    if wanted == "auto":
        wanted = "curve" if series else "fan" if count <= _MOST_IN_A_FAN else "bars"
    kind = "curve" if wanted == "scaled" or count > _MOST_BARS else wanted
    features, places = (
        (series.features, series.places) if series and kind == "curve" else (slice(None), np.arange(1.0, count + 1))
    )
    scaled = not (series and wanted == "curve")
    values = (som.codebook if scaled else som.prototypes)[:, features]
    usual = np.average(values, 0, som.training.hits)
    low, high = values.min(0), values.max(0)
    if kind == "bars":
        reach = np.abs(values - usual).max()
        low, high = usual - reach, usual + reach
    elif kind == "curve":
        low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
    return Codes(kind, features, places, scaled, values, low, high, usual)


def _key(som: Map, codes: Codes, theme: Theme) -> list[KeyEntry]:
    names = som.names[codes.features]
    if codes.kind != "curve" and len(names) <= MOST_COLOURED:
        reading = "longer: higher" if codes.kind == "fan" else "above or below the mean, scaled"
        return [
            *(KeyEntry("cell", name, colour) for name, colour in zip(names, CLASSES, strict=False)),
            KeyEntry("text", reading),
        ]
    heights = "scaled" if codes.scaled else f"from {number(codes.low[0], 3)} to {number(codes.high[0], 3)}"
    key = [
        KeyEntry("line", f"{names[0]} to {names[-1]}, {heights}", theme.accent),
        KeyEntry("line", "mean", theme.faint),
    ]
    others = len(som.names) - len(names)
    return key + [KeyEntry("text", f"not drawn: {counted(others, 'feature')} outside the series")] * bool(others)


def _chart(request: Request, som: Map, codes: Codes) -> Chart:
    """One row beside both its BMUs; else the mean and band of the selected rows, or of each segment."""
    evaluation, selection, theme = request.evaluation, request.selection, request.theme
    curves: list[tuple[str, str, np.ndarray]] = [("mean of all", theme.faint, codes.usual[None])]
    title, groups = "Select a row or units to see them here", []
    if evaluation and selection.rows is not None:
        index = som.segments.index_of(selection.units) if som.segments and selection.units is not None else None
        name = som.segments.names[index] if som.segments and index is not None else counted(selection.count, "row")
        groups = [(name if selection.row is None else f"row {selection.row + 1:,}", BROKEN, selection.rows)]
    elif evaluation and som.segments:
        segments, colours = som.segments.of_rows(evaluation.bmu), map(segment_colour, range(_MOST_BANDS))
        groups = [
            (name, shaded_towards_text(colour, theme), segments == index)
            for index, (name, colour) in enumerate(zip(som.segments.names, colours, strict=False))
        ]
    if evaluation and groups:
        title = f"Mean, and {BAND[1] - BAND[0]}% of the rows"
        if selection.row is not None and evaluation.bmu[selection.row] >= 0:
            title, bmus = "The row and its BMUs", (evaluation.bmu[selection.row], evaluation.second_bmu[selection.row])
            curves += [("BMU 1", BMU, codes.values[bmus[:1], :]), ("BMU 2", CLASSES[1], codes.values[bmus[1:], :])]
        curves += [
            (name, colour, mean_and_band(evaluation, rows, codes.scaled)[:, codes.features])
            for name, colour, rows in groups
        ]
    every = np.concatenate([values.ravel() for *_, values in curves])
    names, places = som.names[codes.features], codes.places.tolist()
    is_named = len(names) <= _MOST_IN_A_FAN and places == list(range(1, len(names) + 1))
    letters, margin = _AXIS_LETTERS // len(names), 0.5 * is_named
    short = (name if len(name) <= letters else f"{name[: letters - 1]}…" for name in names)
    return Chart(
        title + ", scaled" * (codes.scaled and bool(groups)),
        (places[0] - margin, places[-1] + margin),
        (float(np.nanmin(every)), float(np.nanmax(every))),
        [_band_layer(codes.places, values, colour) for _, colour, values in curves],
        [KeyEntry("line", name, colour) for name, colour, _ in curves],
        x_ticks=list(zip(places, short, strict=True)) if is_named else (),
    )


def _band_layer(places: np.ndarray, values: np.ndarray, colour: str) -> PlotLayer:
    """The first row of `values` as a line, in the band between the other two if there are any."""
    known = np.flatnonzero(~np.isnan(values[0]))
    known = known[:: 1 + len(known) // 1000]

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        line, *band = (frame.pixels(np.column_stack([places[known], each[known]])) for each in values)
        if band:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(colour, 0.2))
            painter.drawPolygon(polygon(np.concatenate([band[0], band[1][::-1]])))
        draw_lines(painter, np.stack([line[:-1], line[1:]], 1), colour, 1.8)

    return draw
