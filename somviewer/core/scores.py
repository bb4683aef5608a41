"""Squared distances as one matrix product, with a bound on its rounding error.

In a frame centred near the data, a row z scores |m|² - 2 z·m against a unit m: its squared distance less |z|².
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

# Beyond this length in a frame, a float32 product may overflow.
_LONGEST = 1e15


@dataclass(frozen=True, eq=False)
class Points:
    """Rows in a frame. `matrix` has their coordinates (0 where missing), a 1, and a 1 or 0 for each feature in `gaps`.

    `length` is each row's distance from the frame's centre: NaN if the row has no known value under the mask, and inf
    if it is too far out to be scored.
    """

    matrix: np.ndarray
    length: np.ndarray
    gaps: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.length)

    def __getitem__(self, rows: slice | np.ndarray) -> "Points":
        return Points(self.matrix[rows], self.length[rows], self.gaps)


@dataclass(frozen=True, eq=False)
class Frame:
    """Coordinates `(scaled - centre) * stretch`, in which plain distance is in proportion to masked distance."""

    centre: np.ndarray
    stretch: np.ndarray

    @classmethod
    def around(cls, vectors: np.ndarray, mask: np.ndarray) -> "Frame":
        """The frame in which `vectors`, which have no missing values, are centred and of about size 1."""
        centre, weight = vectors.mean(0), np.sqrt(mask / mask.max())
        extent = (np.abs(vectors - centre) * weight).max()
        return cls(centre, weight / (extent if extent > 1e-140 else 1))

    def points(self, scaled: np.ndarray, dtype: type, gaps: tuple[int, ...] | None = None) -> Points:
        """`gaps` are the features that may have missing values, if the caller knows them."""
        features = len(self.centre)
        shifted = np.subtract(scaled, self.centre, order=layout(features))
        if gaps is None:
            gaps = tuple(np.flatnonzero(np.isnan(shifted.sum(0))).tolist())
        matrix: np.ndarray = np.empty((len(scaled), features + 1 + len(gaps)), dtype, layout(features))
        coordinates, known = matrix[:, :features], matrix[:, features + 1 :]
        matrix[:, features] = 1
        with np.errstate(over="ignore"):
            if gaps:
                known[:] = ~zero_missing(shifted)[:, gaps]
            shifted *= self.stretch
            coordinates[:] = shifted
            length = np.sqrt(np.einsum("ij,ij->i", coordinates, coordinates))
        if (far := length > _LONGEST).any():
            coordinates[far], length[far] = 0, np.inf
        seen = self.stretch[list(gaps)] > 0
        if np.count_nonzero(seen) == np.count_nonzero(self.stretch):
            length[known @ seen == 0] = np.nan
        return Points(matrix, length, gaps)


class Scorer:
    """A codebook in a frame: `points.matrix @ weights` is rows x units, for points of the same `dtype` and `gaps`."""

    def __init__(self, codebook: np.ndarray, frame: Frame, dtype: type, gaps: tuple[int, ...]) -> None:
        features = codebook.shape[1]
        self.weights = np.zeros((features + 1 + len(gaps), len(codebook)), dtype)
        with np.errstate(over="ignore"):
            vectors = codebook - frame.centre
            vectors *= frame.stretch
            self._lengths = np.sort(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))
        if self._lengths[-1] > _LONGEST:
            # All scores tie at 0, which leaves every row in doubt.
            self._lengths[:] = 0
            return
        np.multiply(vectors.T, -2, out=self.weights[:features])
        self.weights[features + 1 :] = np.square(vectors[:, gaps]).T
        vectors[:, gaps] = 0
        self.weights[features] = np.einsum("ij,ij->i", vectors, vectors)

    def slack(self, length: np.ndarray, count: int) -> np.ndarray:
        """By how much a unit must score above a row's `count` best, for rounding to be unable to change their order."""
        # A unit among the `count` nearest to a row is no further than this from the centre.
        reach = np.minimum(2 * length + float(self._lengths[count - 1]), float(self._lengths[-1])) + 1e-15
        terms = len(self.weights) + 6
        product = terms * float(np.finfo(self.weights.dtype).eps) * reach * (2 * length + reach)
        return product + (terms * 2.0**-51) * length * length


def layout(features: int) -> Literal["C", "F"]:
    """The memory order in which numpy's inner loops are long, for many rows of so many features."""
    return "F" if features < 24 else "C"


def zero_missing(values: np.ndarray) -> np.ndarray:
    """Set the NaNs of a float64 array to 0, and say where they were."""
    missing = np.isnan(values)
    # Scattered gaps defeat branch prediction, so this is several times faster than assigning through the mask.
    bits = values.view(np.int64)
    bits &= missing.view(np.int8) - np.int8(1)
    return missing
