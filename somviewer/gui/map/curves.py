"""How both errors fell during training."""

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


def curve_chart(title: str, points: np.ndarray, colour: str, x: tuple[float, float], x_label: str = "") -> Chart:
    """A line through points x 2, from 0 upwards, with a dot at its end. Undefined values are left out."""
    points = points[np.isfinite(points[:, 1])]

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        pixels = frame.pixels(points)
        draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 2)
        draw_dots(painter, pixels[-1:].tolist(), colour, 3.5)

    title = title if len(points) else f"{title}: not applicable"
    return Chart(title, x, (0, 1.1 * float(points[:, 1].max(initial=0)) or 1), [draw], x_label=x_label)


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
        return Charts(
            [
                curve_chart("Quantization error", points[:, [0, 1]], BMU, (0, 100), "% of training"),
                curve_chart("Topographic error, %", points[:, [0, 2]], BROKEN, (0, 100), "% of training"),
            ]
        )
