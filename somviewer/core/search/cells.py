"""Compact cells that part the rows of a table, so that the rows of a cell need be compared with only some units."""

from dataclasses import dataclass

import numpy as np

from somviewer.core.chunks import even_size, map_chunks
from somviewer.core.search import Fetch, Search
from somviewer.core.search.landmarks import nearest_vectors
from somviewer.core.search.scores import Points, Scorer, SearchSpace
from somviewer.core.sums import sum_by_unit

_MOST = 128
_FEWEST = 8
_FEWEST_ROWS = 400
# Multiplications in the full search of one cell, below which its bookkeeping costs more than it saves.
_LEAST_WORK = 2**25
# So many cells part the groups of most tables. Further ones save less, and must have four times that work.
_ORDINARY = 32
# Cells whose rows lie further from their centre than this share of all rows' spread rule out hardly a unit.
_LOOSE = 0.7
_STEPS = 4
_FITTED_PER_CELL = 16
PROBES = 512
# From this share of complete rows, it is quicker to keep the cells for them and search the others in full.
_MOSTLY = 0.5


def cell_count(rows: int, features: int, units: int, searches: int) -> int:
    """How many cells pay for themselves in so many searches, or 0."""
    paid_for = rows * units * (features + 16) // _LEAST_WORK
    count = min(_MOST, rows // _FEWEST_ROWS, max(min(paid_for, _ORDINARY), paid_for // 4))
    return count if count >= _FEWEST and units >= 128 and units * searches >= 2000 else 0


def rows_to_fit(rows: int, count: int) -> np.ndarray:
    """The rising indices of a fixed sample, from which to fit `count` cells."""
    return np.sort(np.random.default_rng(0).integers(rows, size=_FITTED_PER_CELL * count + PROBES))


@dataclass(frozen=True, eq=False)
class Cells:
    """A row belongs to the nearest of the `centres`, unless it is too far out to be scored or has a gap outside `gaps`.

    `probes` are some rows that had no say in the centres, and `probe_cell` is their cells.
    """

    centres: Search
    gaps: tuple[int, ...]
    probes: Points
    probe_cell: np.ndarray

    @classmethod
    def fitted(cls, sample: Points, frame: SearchSpace, mask: np.ndarray, count: int) -> "Cells | None":
        """Up to `count` cells, from the points at `rows_to_fit`. None if they would not be compact."""
        gaps = () if _fit_in(sample, ()).mean() >= _MOSTLY else sample.gaps
        if (fits := _fit_in(sample, gaps)).mean() < 0.25:
            return None
        kept = np.random.default_rng(0).permutation(np.flatnonzero(fits))
        probes, fitted = (
            sample.without_gaps_but(gaps)[each] for each in np.split(kept, [PROBES * len(kept) // len(sample)])
        )
        centres = _centres(fitted, count)
        cell, distance = nearest_vectors(probes, Scorer(centres, np.float32, gaps))
        if not _are_compact(distance, probes):
            return None
        return cls(Search(frame.vectors(centres), mask, frame), gaps, probes, cell)

    def __len__(self) -> int:
        return len(self.centres.codebook)

    def of(self, points: Points, scaled: Fetch) -> np.ndarray:
        """Each point's cell, or the number of cells if it has none. That depends on no other point."""

        def find(rows: slice) -> np.ndarray:
            cell = self.centres.winners(points[rows], lambda doubtful: scaled(doubtful + rows.start))[:, 0]
            return np.where(_fit_in(points[rows], self.gaps), cell.astype(np.uint8), len(self))

        size = even_size(len(points), min(2**15, 2**21 // points.matrix.shape[1]))
        return np.concatenate(list(map_chunks(find, len(points), size)))


def _fit_in(points: Points, gaps: tuple[int, ...]) -> np.ndarray:
    """Which points cells with these `gaps`, which are all of theirs or none, can take."""
    fits = np.isfinite(points.length)
    return fits if gaps == points.gaps else fits & points.matrix[:, -len(points.gaps) :].all(1)


def _centres(sample: Points, count: int) -> np.ndarray:
    """A few steps of k-means. Each adds the worst served points as centres, so that no cluster is left without one."""
    features = sample.coordinates.shape[1]
    sums = sample.matrix[: count - _STEPS * (count // 12)]

    def means() -> np.ndarray:
        known = np.repeat(sums[:, features, None], features, axis=1)
        known[:, sample.gaps] = sums[:, features + 1 :]
        return (sums[:, :features] / np.maximum(known, 1)).astype(np.float32).astype(float)

    for _ in range(_STEPS):
        distance = nearest_vectors(sample, Scorer(means(), np.float32, sample.gaps))[1]
        sums = np.vstack([sums, sample.matrix[np.argsort(distance)[len(sample) - count // 12 :]]])
        sums = sum_by_unit(
            sample.matrix, nearest_vectors(sample, Scorer(means(), np.float32, sample.gaps))[0], len(sums)
        )
        sums = sums[sums[:, features] > 0]
    return means()


def _are_compact(distance: np.ndarray, probes: Points) -> bool:
    """Whether the probes lie much nearer to their centres, at `distance`, than to the middle of the frame."""
    return bool(np.median(distance) < _LOOSE * np.median(probes.length))
