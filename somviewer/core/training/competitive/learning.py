"""What the algorithms without a lattice share: a codebook that moves after every sample, and the run that feeds it."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from somviewer.core.errors import require_count
from somviewer.core.limits import require_cells, require_units
from somviewer.core.maps.mesh import Mesh
from somviewer.core.progress import report, stage
from somviewer.core.settings import Settings
from somviewer.core.training.snapshot import Snapshot
from somviewer.core.training.training_rows import TrainingRows

BLOCK = 500


class Sample(NamedTuple):
    """One drawn row, centred. `probe` turns a product into squared distances, which are good down to `floor`."""

    row: int
    vector: np.ndarray
    probe: np.ndarray
    floor: float
    has_gaps: bool


class MovingCodebook:
    """Centred vectors beside their squared norms, so that one product measures a sample against all of them.

    `Search` prepares a codebook that stands still, which costs more than a whole step does here.
    """

    def __init__(self, rows: TrainingRows, start: np.ndarray) -> None:
        self.rows, self.mask, self.centre = rows, rows.mask, start.mean(0)
        self.replace(start - self.centre)

    def replace(self, vectors: np.ndarray) -> None:
        self._table = np.column_stack([vectors, vectors**2 @ self.mask, np.ones(len(vectors))])
        self.vectors, self._norms = self._table[:, :-2], self._table[:, -2]

    def scaled(self, units: int | slice = slice(None)) -> np.ndarray:
        return self.vectors[units] + self.centre

    def samples(self, drawn: np.ndarray) -> list[Sample]:
        vectors = self.rows.scaled(drawn) - self.centre
        norms = vectors**2 @ self.mask
        probes = np.column_stack([-2 * self.mask * vectors, np.ones(len(drawn)), norms])
        return list(map(Sample, drawn.tolist(), vectors, probes, (1e-9 * norms).tolist(), np.isnan(norms).tolist()))

    def measure(self, sample: Sample) -> tuple[int, np.ndarray]:
        """The nearest unit, and the squared distance to every unit."""
        if not sample.has_gaps:
            squares = self._table.dot(sample.probe)
            nearest = int(squares.argmin())
            if squares[nearest] > sample.floor:
                return nearest, squares
        squares = np.square(self._gaps(sample, self.vectors)).dot(self.mask)
        return int(squares.argmin()), squares

    def move(self, units: int | np.ndarray, rates: float | np.ndarray, sample: Sample) -> None:
        """Move one unit, or several with a column of rates, towards the sample's known values."""
        vectors = self.vectors[units]
        moved = self._gaps(sample, vectors)
        moved *= rates
        moved += vectors
        self.vectors[units] = moved
        self._norms[units] = (moved * moved).dot(self.mask)

    @staticmethod
    def _gaps(sample: Sample, vectors: np.ndarray) -> np.ndarray:
        gaps = sample.vector - vectors
        if sample.has_gaps:
            gaps[..., np.isnan(sample.vector)] = 0
        return gaps


class Learner(Protocol):
    codebook: MovingCodebook
    steps: int

    def learn(self, step: int, sample: Sample) -> int:
        """Take sample number `step`, counted from 0, and give its winner."""
        ...

    def mesh(self, final: bool) -> Mesh: ...


def require_size(units: Any, least: int, rows: TrainingRows) -> int:
    units = require_count("number of units", units, least)
    require_units(units)
    require_cells("The codebook", units, len(rows.mask))
    return units


def distinct_rows(rows: TrainingRows, count: int, random: np.random.Generator) -> np.ndarray:
    """`count` random usable rows, with equal values only where the data offers too few others."""
    drawn = random.choice(rows.usable, min(len(rows.usable), 2000 + 20 * count), replace=False)
    firsts = {vector.tobytes(): row for row, vector in zip(drawn[::-1], rows.filled(drawn)[::-1], strict=True)}
    return np.resize(drawn[np.isin(drawn, list(firsts.values()))], count)


def run(learner: Learner, every: int | None, random: np.random.Generator, settings: Settings) -> Iterator[Snapshot]:
    """Rows are drawn in fixed blocks, so the result does not depend on `every`."""
    every = 2 * BLOCK if every is None else require_count("number of samples between snapshots", every)
    codebook, rows, steps = learner.codebook, learner.codebook.rows, learner.steps

    def snapshot(step: int, row: int | None = None, bmu: int | None = None) -> Snapshot:
        with stage(1, 1):
            hits = rows.hits(codebook.scaled()) if step == steps else None
        build = partial(rows.make_map, learner.mesh(step == steps), codebook.scaled(), settings, hits)
        return Snapshot(build, step, steps, -(-steps // len(rows.usable)), row=row, bmu=bmu)

    yield snapshot(0)
    for first in range(0, steps, BLOCK):
        report(first / steps)
        drawn = rows.usable[random.integers(len(rows.usable), size=min(BLOCK, steps - first))]
        for step, sample in enumerate(codebook.samples(drawn), first + 1):
            bmu = learner.learn(step - 1, sample)
            if step % every == 0 or step == steps:
                yield snapshot(step, sample.row, bmu)
