"""How both errors fell during training."""

from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPainter

from somviewer.core.errors import InputError
from somviewer.gui.base.session import Session
from somviewer.gui.base.theme import BMU, BROKEN
from somviewer.gui.rendering.charts import Chart, Charts, PlotFrame
from somviewer.gui.rendering.marks import draw_dots, draw_lines
from somviewer.gui.views.plot_view import PlotView
from somviewer.gui.widgets.plot_widget import Plot
from somviewer.workspace.request import Request

# In place of a title under the axis, which would leave the curves no height in the lower panel.
_STAGES = (0, "start"), (25, "25%"), (50, "50%"), (75, "75%"), (100, "end")


def curve_chart(title: str, points: np.ndarray, colour: str, x: tuple[float, float]) -> Chart:
    """A line through points x 2, from 0 upwards, with a dot at its end. Undefined values are left out."""
    points = points[np.isfinite(points[:, 1])]

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        pixels = frame.pixels(points)
        draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 2)
        draw_dots(painter, pixels[-1:].tolist(), colour, 3.5)

    title = title if len(points) else f"{title}: not applicable"
    return Chart(title, x, (0, 1.1 * float(points[:, 1].max(initial=0)) or 1), [draw])


class CurvesView(PlotView[Charts]):
    name, title = "training", "Training"
    about = "Both errors during training, measured on up to 2,000 of the rows."

    def __init__(self, session: Session) -> None:
        plots = [Plot(f"{name} error during training", session.theme) for name in ("Quantization", "Topographic")]
        super().__init__(session, plots)

    @classmethod
    def compute(cls, request: Request) -> Charts:
        if (curve := request.require_map().training.curve) is None:
            raise InputError("Train draws the error curves here as it goes. This map came without any.")
        points = curve * (100, 1, 100)
        charts = (
            curve_chart("Quantization error in training", points[:, [0, 1]], BMU, (0, 100)),
            curve_chart("Topographic error in training, %", points[:, [0, 2]], BROKEN, (0, 100)),
        )
        return Charts([replace(chart, x_ticks=_STAGES) for chart in charts])
