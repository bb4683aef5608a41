"""Squared distances as one matrix product, with a bound on its rounding error.

In a frame centred near the data, a row z scores |m|² - 2 z·m against a unit m: its squared distance less |z|².
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import ranges, rows_at
from somviewer.core.search.ranking import PIECE, TILE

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

    @classmethod
    def empty(cls, rows: int, features: int, dtype: type, gaps: tuple[int, ...]) -> "Points":
        return cls(np.empty((rows, features + 1 + len(gaps)), dtype, layout(features)), np.empty(rows, dtype), gaps)

    def __len__(self) -> int:
        return len(self.length)

    def __getitem__(self, rows: slice | np.ndarray) -> "Points":
        return Points(rows_at(self.matrix, rows), self.length[rows], self.gaps)

    @property
    def coordinates(self) -> np.ndarray:
        return self.matrix[:, : -1 - len(self.gaps)]

    def without_gaps_but(self, gaps: tuple[int, ...]) -> "Points":
        """For all of its `gaps`, these points; for none, a view of them that takes every value as known."""
        return Points(self.matrix[:, : self.matrix.shape[1] - len(self.gaps) + len(gaps)], self.length, gaps)


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """Coordinates `(scaled - centre) * stretch`, in which plain distance is in proportion to masked distance."""

    centre: np.ndarray
    stretch: np.ndarray

    @classmethod
    def around(cls, vectors: np.ndarray, mask: np.ndarray, extremes: np.ndarray | None = None) -> "SearchSpace":
        """Centred among `vectors`, which have no missing values, such that they or `extremes` are of about size 1."""
        # Rounding grows with the distance from the centre, and one outlier would drag a mean away from all the rest.
        sample = np.sort(vectors[:: 1 + len(vectors) // 64], axis=0)
        centre, weight = sample[len(sample) // 2], np.sqrt(mask / mask.max())
        extent = (np.abs((vectors if extremes is None else extremes) - centre).max(0) * weight).max()
        typical = np.sort(np.square(sample - centre).sum(1))[len(sample) // 2]
        if 1e-3 < extent < 1e3 and 4 * np.square(centre).sum() < typical and (weight == 1).all():
            # Standardised data is in a good frame as it is.
            return cls(np.zeros(len(centre)), weight)
        return cls(centre, weight / (extent if extent > 1e-140 else 1))

    @cached_property
    def is_identity(self) -> bool:
        return not self.centre.any() and bool((self.stretch == 1).all())

    def points(self, scaled: np.ndarray, dtype: type, gaps: tuple[int, ...] | None = None) -> Points:
        """`gaps` are the features that may have missing values, if the caller knows them."""
        if gaps is None:
            gaps = tuple(np.flatnonzero(np.isnan(scaled).any(0)).tolist()) if np.isnan(scaled.min(initial=0)) else ()
        points = Points.empty(len(scaled), len(self.centre), dtype, gaps)
        for rows in ranges(len(scaled), cached_rows(scaled.shape[1])):
            self.fill(points[rows], scaled[rows])
        return points

    def fill(self, points: Points, scaled: np.ndarray) -> None:
        with np.errstate(over="ignore"):
            if not self.is_identity:
                scaled = np.subtract(scaled, self.centre, order=layout(len(self.centre)))
                scaled *= self.stretch
            points.coordinates[:] = scaled
        self.complete(points)

    def complete(self, points: Points) -> None:
        """Fill in the rest of points that have their coordinates, with NaN where a value is missing."""
        features, gaps = len(self.centre), list(points.gaps)
        coordinates, known = points.coordinates, points.matrix[:, features + 1 :]
        points.matrix[:, features] = 1
        if gaps:
            missing = zero_missing(coordinates)
            known[:] = ~(missing if len(gaps) == features else missing[:, gaps])
        with np.errstate(over="ignore"):
            np.sqrt(row_products(coordinates, coordinates), out=points.length)
        if (far := points.length > _LONGEST).any():
            coordinates[far], points.length[far] = 0, np.inf
        if gaps and np.count_nonzero(seen := self.stretch[gaps] > 0) == np.count_nonzero(self.stretch):
            points.length[known @ seen.astype(known.dtype) == 0] = np.nan

    def coordinates(self, vectors: np.ndarray) -> np.ndarray:
        if self.is_identity:
            return vectors
        with np.errstate(over="ignore"):
            return (vectors - self.centre) * self.stretch

    def vectors(self, coordinates: np.ndarray) -> np.ndarray:
        """The way back to scaled units. A feature of weight 0 counts as unstretched."""
        if self.is_identity:
            return coordinates
        return coordinates / np.where(self.stretch > 0, self.stretch, 1) + self.centre


class Scorer:
    """Vectors in a frame. For points of this `dtype` and these `gaps`, `points.matrix @ weights.T` is rows x units.

    A score is off by less than `rounding` / 2 times the sum of its terms' sizes.
    """

    def __init__(self, vectors: np.ndarray, dtype: type, gaps: tuple[int, ...] = ()) -> None:
        features = vectors.shape[1]
        terms = features + 1 + len(gaps)
        self.gaps = gaps
        self.weights: np.ndarray = np.empty((len(vectors), terms), dtype)
        self.rounding = (min(terms, PIECE) + terms // PIECE + 6) * float(np.finfo(dtype).eps)
        with np.errstate(over="ignore"):
            squares = np.einsum("ij,ij->i", vectors, vectors)
        if squares.max() > _LONGEST**2:
            # All scores then tie at 0, which leaves every row in doubt.
            vectors, squares = np.zeros(vectors.shape), np.zeros(len(vectors))
        self._lengths = np.sqrt(np.sort(squares))
        np.multiply(vectors, -2, out=self.weights[:, :features])
        if gaps:
            self.weights[:, features + 1 :] = np.square(vectors[:, gaps])
            squares = np.square(np.delete(vectors, gaps, axis=1)).sum(1)
        self.weights[:, features] = squares

    @cached_property
    def by_term(self) -> np.ndarray:
        """`weights` in the memory order that makes a product with all of them fastest."""
        return np.asfortranarray(self.weights)

    def slack(self, length: np.ndarray, count: int = 1) -> np.ndarray:
        """By how much a unit must score above a row's `count` best, for rounding to be unable to change their order."""
        # A unit among the `count` nearest to a row is no further than this from the centre.
        reach = np.minimum(2 * length + float(self._lengths[count - 1]), float(self._lengths[-1])) + 1e-15
        # The second part is the rounding of plain float64 differences, which have the last word.
        return self.rounding * reach * (2 * length + reach) + (self.weights.shape[1] + 6) * 2.0**-51 * length * length


def cached_rows(features: int) -> int:
    """How many float64 rows stay in the cache through several passes."""
    return max(1, TILE // 2 // features)


def layout(features: int) -> Literal["C", "F"]:
    """The memory order in which numpy's inner loops are long, for many rows of so many features."""
    return "F" if features < 24 else "C"


def row_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Each row of `a` times the same row of `b`, by whichever way is faster at their length."""
    return np.vecdot(a, b) if a.shape[1] >= 64 and a.strides[1] == a.itemsize else np.einsum("ij,ij->i", a, b)


def zero_missing(values: np.ndarray) -> np.ndarray:
    """Set the NaNs of a float array to 0, and say where they were."""
    missing = np.isnan(values)
    # Scattered gaps defeat branch prediction, so this is several times faster than assigning through the mask.
    bits = values.view(f"i{values.itemsize}")
    bits &= missing.view(np.int8) - np.int8(1)
    return missing
