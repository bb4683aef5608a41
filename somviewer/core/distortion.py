"""The SOM's cost function."""

import numpy as np

from somviewer.core.evaluation import Evaluation
from somviewer.core.neighbourhood import kernel_weights


def distortion(evaluation: Evaluation, kernel: str | None, radius: float | None) -> float:
    som = evaluation.map
    assert som.grid is not None
    kernel = kernel or som.settings.get("kernel", "gaussian")
    radius = som.settings.get("radius", [1.0])[-1] if radius is None else radius
    costs = []
    for row in np.flatnonzero(evaluation.is_mapped):
        squares = np.nan_to_num(som.scaling.apply(evaluation.data.values[row]) - som.codebook) ** 2 @ som.mask
        costs.append(
            squares
            @ kernel_weights(kernel, som.grid.squared_distances(evaluation.bmu[row], np.arange(som.units)), radius)
        )
    return float(np.mean(costs))
