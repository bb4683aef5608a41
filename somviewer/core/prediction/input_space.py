"""The way from scaled rows to the inputs of the units' linear models."""

from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.prediction.imputation import fill_gaps, fit_precision, gap_variance
from somviewer.core.prediction.local_models import BLEND, blended
from somviewer.core.principal import principal_axes
from somviewer.core.search import Search


@dataclass(frozen=True, eq=False)
class InputSpace:
    """The `features` that count, less `centre` and times `scale`, are points among which distance is the map's.

    Only the `units` that won a row to learn from have a model. `precision` describes the points' residuals, and fills
    gaps. Where there are very many features, the inputs are the points' coordinates along the columns of `basis`.
    """

    features: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    units: np.ndarray
    precision: np.ndarray
    basis: np.ndarray | None = None

    @classmethod
    def fit(
        cls, scaled: np.ndarray, codebook: np.ndarray, mask: np.ndarray, units: np.ndarray, width: int
    ) -> "InputSpace":
        """The space of at most `width` inputs for a sample of scaled rows, all of which have a BMU."""
        features = np.flatnonzero(mask > 0)
        centre, scale = codebook[units][:, features].mean(0), np.sqrt(mask[features] / mask.max())
        size = np.sqrt(np.nanmean(((scaled[:, features] - centre) * scale) ** 2))
        space = cls(features, centre, scale / (size or 1), units, np.ones(len(features)))
        placed = space.place(scaled, space.search(codebook))
        space = replace(space, precision=fit_precision(np.where(placed.gaps, np.nan, placed.residuals)))
        if len(features) <= width:
            return space
        return replace(space, basis=principal_axes(placed.inputs, min(width, len(scaled))).axes.T)

    @property
    def width(self) -> int:
        return len(self.features) if self.basis is None else self.basis.shape[1]

    def points(self, scaled: np.ndarray) -> np.ndarray:
        return (scaled[:, self.features] - self.centre) * self.scale

    def search(self, codebook: np.ndarray) -> Search:
        """A search among the points of `units`."""
        return Search(self.points(codebook[self.units]), np.ones(len(self.features)))

    def place(self, scaled: np.ndarray, search: Search) -> "Placed":
        points = self.points(scaled)
        gaps = np.isnan(points)
        nearest, distances = search.nearest(points, min(len(BLEND), len(self.units)))
        expected = blended(search.codebook, nearest)
        residuals = fill_gaps(points - expected, self.precision)
        points = np.where(gaps, expected + residuals, points)
        distances *= np.sqrt(gaps.shape[1] / np.maximum((~gaps).sum(1), 1))[:, None]
        return Placed(points if self.basis is None else points @ self.basis, nearest, distances, residuals, gaps)

    def gap_variance(self, gaps: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """The variance that each row's `gaps` add to its model, whose `slopes` are rows x inputs x outputs."""
        variance, rows = np.zeros(len(gaps)), np.flatnonzero(gaps.any(1))
        slopes = slopes[rows] if self.basis is None else self.basis @ slopes[rows]
        variance[rows] = gap_variance(gaps[rows], slopes, self.precision)
        return variance


@dataclass(frozen=True, eq=False)
class Placed:
    """Rows' `inputs` with their `gaps` filled, their `nearest` units as indices into `units`, and the `distances` to
    those as if no value were missing. A row with no known value has -1 and NaN.
    """

    inputs: np.ndarray
    nearest: np.ndarray
    distances: np.ndarray
    residuals: np.ndarray
    gaps: np.ndarray
