"""Wide rows in a few leading directions, in which the early epochs of quick training cost a fraction.

Those epochs only have to settle which rows lie together on the map. The last ones, in all features, place the units.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import even_size, map_chunks, one_blas_thread, shared_product
from somviewer.core.data.dataset import Dataset
from somviewer.core.search.scores import SearchSpace
from somviewer.core.settings import BatchSettings
from somviewer.core.training.batch.effort import drawn_rows
from somviewer.core.training.batch.plan import BLOCK_VALUES
from somviewer.core.training.training_rows import TrainingRows, training_rows

# With 32, groups that each spread in directions of their own end with 1% more quantization error.
_DIRECTIONS = 48
# With fewer features or values, finding the directions takes longer than they save.
_FEWEST_FEATURES = 4 * _DIRECTIONS
_FEWEST_VALUES = 2**21
# A missing value counts as an ordinary one here, which only a few may.
_MOST_MISSING = 0.02
_FITTED_ROWS = 1024
# If the last direction has over this share of the first one's variance, none leads, and any choice would fold the map.
_FLAT = 0.5

# Gives the rows at rising indices as float32 coordinates in the search's frame, with 0 for missing.
Coordinates = Callable[[np.ndarray], np.ndarray]


def suits_subspace(rows: TrainingRows) -> bool:
    """Features of weight 0 rule it out: no direction carries them, so a run that is stopped would lack them."""
    count, features = len(rows.usable), len(rows.mask)
    is_wide = features >= _FEWEST_FEATURES and count >= _FEWEST_FEATURES and count * features >= _FEWEST_VALUES
    return bool(is_wide and rows.mask.all() and rows.statistics.count.mean() >= (1 - _MOST_MISSING) * len(rows.data))


@dataclass(frozen=True, eq=False)
class Subspace:
    """`axes` (features x directions) pass through `mean` in the `frame`, and `rows` are some training rows on them."""

    frame: SearchSpace
    mean: np.ndarray
    axes: np.ndarray
    rows: TrainingRows

    @classmethod
    def of(
        cls, rows: TrainingRows, frame: SearchSpace, coordinates: Coordinates, most: int, random: np.random.Generator
    ) -> "Subspace | None":
        """For epochs of at `most` so many rows, or None if the rows have no leading directions."""
        fitted = coordinates(drawn_rows(rows, min(_FITTED_ROWS, len(rows.usable)), random))
        mean = fitted.mean(0)
        axes, variances = _leading_directions(fitted - mean, random)
        if not variances[-1] < _FLAT * variances[0]:
            return None
        count = min(2 * most, len(rows.usable), BLOCK_VALUES // _DIRECTIONS)
        picked, offset = drawn_rows(rows, count, random), mean @ axes
        size = even_size(count, max(256, 2**20 // len(mean)))
        values = np.concatenate(list(map_chunks(lambda part: coordinates(picked[part]) @ axes - offset, count, size)))
        return cls(frame, mean, axes.astype(float), training_rows(Dataset(values), BatchSettings(scaling=None)))

    def reduced(self, codebook: np.ndarray) -> np.ndarray:
        return (self.frame.coordinates(codebook) - self.mean) @ self.axes

    def restored(self, reduced: np.ndarray) -> np.ndarray:
        """The codebook in scaled units."""
        with one_blas_thread:
            return self.frame.vectors(reduced @ self.axes.T + self.mean)


def _leading_directions(centred: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Features x directions, and their falling variances, by two steps of subspace iteration from random mixtures."""
    spanning = shared_product(random.standard_normal((_DIRECTIONS, len(centred)), np.float32), centred)
    for _ in range(2):
        spanning = shared_product(np.linalg.qr(shared_product(centred, spanning.T)).Q.T, centred)
    precise = spanning.astype(float)
    variances, mixtures = (each[..., ::-1] for each in np.linalg.eigh(precise @ precise.T))
    # Rows that span fewer directions leave the others as rounding noise.
    kept = variances > 1e-10 * variances[0]
    return (precise.T @ (mixtures[:, kept] / np.sqrt(variances[kept]))).astype(np.float32), variances
