"""One column's spread in each segment: box plots for numbers, and bars for a category's share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from somviewer.core.errors import InputError
from somviewer.core.palettes import segment_colour
from somviewer.core.segmentation.profiles import ALL_ROWS, Trait
from somviewer.gui.base.controls import combo, fill_combo, frame, label, row
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import INK
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame, PlotLayer
from somviewer.gui.rendering.marks import draw_lines, pen
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.map.segment_findings import SegmentOptions, current_profile, segmented_map
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Mode
from somviewer.workspace.themes import Theme

_WHOLE = "#c4cad3"
_MOST_CHOICES = 500
_AXIS_LETTERS = 60


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentBoxes(Charts):
    traits: list[str]
    shown: str
    of_unit: np.ndarray


class BoxPlotsView(PlotView[SegmentBoxes]):
    name, title = "box-plots", "Box plots"
    about = "How one column is spread in each segment. Click a line of the profile to choose the column."

    def __init__(self, session: Session) -> None:
        super().__init__(session, [plot := Plot("Box plots per segment", session.theme)])
        plot.clicked.connect(self._select)
        self.trait = combo("Column", letters=14)
        self.trait.currentIndexChanged.connect(
            lambda: self.workspace.set(SegmentOptions, boxes=self.trait.currentData())
        )
        self.tools = frame(row(label("Column", "muted"), self.trait))

    @classmethod
    def compute(cls, request: Request) -> SegmentBoxes:
        request = request.settled
        found, wanted = current_profile(request), request.get(SegmentOptions).boxes
        if not found.sizes.any() or not found.traits:
            raise InputError("No row of this data has a place on the map.")
        trait = next((each for each in found.traits if each.name == wanted), None) or max(
            found.traits, key=lambda each: (not each.is_share, found.contrast(each))
        )
        # All rows come first, as in the profile table.
        values = np.roll(100 * trait.means[:, None] if trait.quantiles is None else trait.quantiles, 1, axis=0)
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        low, high = 0.0 if trait.is_share else float(known.min()), float(known.max())
        margin = (high - low) / 15
        key = [KeyEntry("line", "share of all rows" if trait.is_share else "median of all rows", request.theme.faint)]
        key += [KeyEntry("text", "box: middle half; whiskers: 5% to 95%")] * (not trait.is_share)
        chart = Chart(
            f"{trait.title}, %" if trait.is_share else trait.title,
            (-0.5, len(values) - 0.5),
            (low - margin * (not trait.is_share), high + margin),
            [_marks(trait, values, request.theme)],
            key,
            x_ticks=_ticks(found.names),
        )
        names = list(dict.fromkeys([*(each.name for each in found.traits[:_MOST_CHOICES]), trait.name]))
        return SegmentBoxes([chart], traits=names, shown=trait.name, of_unit=segmented_map(request)[1].of_unit)

    def present(self, answer: SegmentBoxes) -> None:
        super().present(answer)
        fill_combo(self.trait, [(name, name) for name in answer.traits], answer.shown)

    def _select(self, place: QPointF, mode: Mode) -> None:
        if self.answer and len(units := np.flatnonzero(self.answer.of_unit == round(place.x()) - 1)):
            self.select_units(units, mode)


def _ticks(names: Sequence[str]) -> list[tuple[float, str]]:
    """The names, cut short to share the axis, or the segments' numbers where they are too many for that."""
    letters = _AXIS_LETTERS // (len(names) + 1)
    if letters < len("Segment 1"):
        return [(0, "All"), *((number, str(number)) for number in range(1, len(names) + 1, 1 + len(names) // 25))]
    lines = (" ".join(name.split()) for name in (ALL_ROWS, *names))
    return [(x, line if len(line) <= letters else f"{line[: letters - 1]}…") for x, line in enumerate(lines)]


def _marks(trait: Trait, values: np.ndarray, theme: Theme) -> PlotLayer:
    """`values` has the quantiles, or the share alone, of all rows and then of each segment."""

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        half = min(0.3 * frame.area.width() / (frame.x[1] - frame.x[0]), 26)
        if np.isfinite(whole := values[0, values.shape[1] // 2]):
            draw_lines(painter, frame.pixels([[(frame.x[0], whole), (frame.x[1], whole)]]), theme.faint, 1, dashed=True)
        for place in np.flatnonzero(np.isfinite(values).all(1)).tolist():
            marks = (0, 0, 0, values[place, 0], 0) if trait.is_share else values[place]
            (x, lowest), (_, low), (_, middle), (_, high), (_, highest) = frame.pixels([(place, y) for y in marks])
            if not trait.is_share:
                caps = [[(x - half / 2, y), (x + half / 2, y)] for y in (lowest, highest)]
                draw_lines(painter, np.array([[(x, lowest), (x, highest)], *caps]), theme.muted, 1)
            painter.setPen(pen(theme.muted, 1))
            painter.setBrush(QColor(segment_colour(place - 1) if place else _WHOLE))
            painter.drawRect(QRectF(x - half, high, 2 * half, low - high))
            if not trait.is_share:
                colour = INK if low - high > 3 else theme.text
                draw_lines(painter, np.array([[(x - half, middle), (x + half, middle)]]), colour, 2)

    return draw
