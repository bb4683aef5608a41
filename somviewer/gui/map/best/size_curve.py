"""Both errors of plain training against the map's size."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.wording import number, percent
from somviewer.gui.rendering.charts import Chart, PlotFrame
from somviewer.gui.rendering.marks import CENTRE, draw_dots, draw_lines, draw_text, translucent
from somviewer.gui.rendering.picture import KeyEntry
from somviewer.workspace.themes import Theme


def size_chart(search: MapSelection, shown: Candidate | None, theme: Theme) -> tuple[Chart, np.ndarray]:
    """The chart, and the quantization error's dot for each size. Both errors start from 0, each on its own scale."""
    curve = search.size_curve
    places = np.arange(len(curve))
    distances, shares = np.array([(each.quantization_error, each.topographic_error) for each in curve]).T
    top = float(distances.max()) or 1
    # The topographic error stays under the other line, so that their figures never collide.
    lowered = shares / (shares.max() or 1) * max(distances.min() - 0.3 * top, 0.12 * top)
    lines = [
        (np.column_stack([places, distances]), [number(each, 3) for each in distances], theme.accent),
        (np.column_stack([places, lowered]), [percent(each) for each in shares], theme.broken),
    ]
    current = curve.index(shown if shown and shown in curve else search.reference or curve[0])

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        left, right = frame.pixels([(current - 0.42, 0), (current + 0.42, 0)])[:, 0].tolist()
        painter.fillRect(
            QRectF(left, frame.area.top(), right - left, frame.area.height()), translucent(theme.faint, 0.2)
        )
        for points, texts, colour in lines:
            pixels = frame.pixels(points)
            draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 1.6)
            draw_dots(painter, pixels.tolist(), colour, 4)
            for (x, y), text in zip(pixels.tolist(), texts, strict=True):
                draw_text(painter, QRectF(x - 40, max(y - 19, frame.area.top()), 80, 14), text, colour, CENTRE, size=11)

    key = [KeyEntry("line", "quantization", theme.accent), KeyEntry("line", "topographic", theme.broken)]
    ticks = [(float(place), f"{each.grid.rows}×{each.grid.cols}") for place, each in enumerate(curve)]
    title = "Errors by size" + ", held out" * bool(len(search.held_out))
    spans = (-0.45, len(curve) - 0.55), (-0.04 * top, 1.3 * top)
    return Chart(title, *spans, [draw], key, "size: click one to take it", x_ticks=ticks), lines[0][0]
