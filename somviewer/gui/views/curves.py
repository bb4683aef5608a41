"""How both errors fell during training."""

import numpy as np
from PySide6.QtGui import QPainter

from somviewer.core.errors import InputError
from somviewer.gui.session import Session
from somviewer.gui.theme import BMU, BROKEN
from somviewer.gui.views.marks import draw_dots, draw_lines
from somviewer.gui.views.plot import Chart, Plot, PlotFrame
from somviewer.gui.views.plot_view import PlotView


def curve_chart(title: str, points: np.ndarray, colour: str, x: tuple[float, float], x_label: str = "") -> Chart:
    """A line through points x 2, from 0 upwards, with a dot at its end. Undefined values are left out."""
    points = points[np.isfinite(points[:, 1])]

    def draw(painter: QPainter, frame: PlotFrame) -> None:
        pixels = frame.pixels(points)
        draw_lines(painter, np.stack([pixels[:-1], pixels[1:]], 1), colour, 2)
        draw_dots(painter, pixels[-1:].tolist(), colour, 3.5)

    title = title if len(points) else f"{title}: not applicable"
    return Chart(title, x, (0, 1.1 * float(points[:, 1].max(initial=0)) or 1), [draw], x_label=x_label)


class CurvesView(PlotView):
    name, title = "training", "Training"
    about = "Both errors during training, measured on up to 2,000 of the rows."

    def __init__(self, session: Session) -> None:
        plots = [(Plot(f"{name} error during training", session.theme), 1) for name in ("Quantization", "Topographic")]
        super().__init__(session, plots)

    def charts(self) -> list[Chart]:
        source = self.workspace.live or self.workspace.entry
        if not (source and source.curve):
            raise InputError("Train draws the error curves here as it goes. This map came without any.")
        points = np.array(source.curve) * (100, 1, 100)
        return [
            curve_chart("Quantization error", points[:, [0, 1]], BMU, (0, 100), "% of training"),
            curve_chart("Topographic error, %", points[:, [0, 2]], BROKEN, (0, 100), "% of training"),
        ]
