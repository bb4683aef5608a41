"""Magnitude Sensitive Competitive Learning (Pelayo, Buldain and Orrite): units gather where a magnitude is high."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.mesh import Mesh
from somviewer.core.progress import stage
from somviewer.core.settings import MsclSettings
from somviewer.core.training.competitive.learning import MovingCodebook, Sample, distinct_rows, require_size, run
from somviewer.core.training.competitive.mesh_layout import unlinked_layout
from somviewer.core.training.snapshot import Snapshot
from somviewer.core.training.training_rows import TrainingRows, training_rows

RIVALS = 3
Magnitude = str | Callable[[np.ndarray], float]


def mscl_snapshots(data: Any, settings: MsclSettings, every: int | None) -> Iterator[Snapshot]:
    """The run behind `train_mscl`, with a snapshot after `every` samples."""
    magnitude = settings.magnitude
    if not (isinstance(magnitude, str) or callable(magnitude)):
        raise InputError(
            "The magnitude must be 'error', 'constant', a column's name or a function. A map does not store a "
            "function, so pass it again."
        )
    with stage(0, 0):
        rows = training_rows(data, settings)
    units, random = require_size(settings.units, 2, rows), np.random.default_rng(settings.seed)
    recorded = settings if isinstance(magnitude, str) else replace(settings, magnitude=None)
    yield from run(_Competition(rows, distinct_rows(rows, units, random), magnitude), every, random, recorded)


class _Competition:
    def __init__(self, rows: TrainingRows, start: np.ndarray, magnitude: Magnitude) -> None:
        self.codebook = MovingCodebook(rows, rows.filled(start))
        self.steps = 8000 + 400 * len(start)
        self._wins, self._mesh = [1] * len(start), self._arranged()
        self._function = None if isinstance(magnitude, str) else magnitude
        self._by_error, self._column = magnitude == "error", None
        self._rivals = 1 if magnitude == "constant" else min(RIVALS, len(start))
        if self._function:
            self._magnitudes = [self._call(self._function, unit) for unit in range(len(start))]
        elif magnitude in ("error", "constant"):
            self._magnitudes = [0.0] * len(start)
        else:
            self._column = _column_magnitudes(rows.data, str(magnitude))
            self._magnitudes = self._column[start].tolist()

    def learn(self, step: int, sample: Sample) -> int:
        magnitudes = self._magnitudes
        rival, squares = self.codebook.measure(sample)
        winner, distance = rival, math.sqrt(squares[rival])
        for _ in range(self._rivals - 1):
            squares[rival] = math.inf
            rival = int(squares.argmin())
            rival_distance = math.sqrt(squares[rival])
            if magnitudes[rival] * rival_distance < magnitudes[winner] * distance:
                winner, distance = rival, rival_distance
        self._wins[winner] += 1
        rate = (1 - step / self.steps) ** 2 / self._wins[winner] ** 0.25
        self.codebook.move(winner, rate, sample)
        if self._function:
            magnitudes[winner] = self._call(self._function, winner)
        else:
            seen = distance if self._column is None else self._column.item(sample.row)
            magnitudes[winner] += (seen - magnitudes[winner]) / math.sqrt(self._wins[winner])
        return winner

    def mesh(self, final: bool) -> Mesh:
        return self._arranged() if final else self._mesh

    def _arranged(self) -> Mesh:
        return Mesh(unlinked_layout(self.codebook.vectors * np.sqrt(self.codebook.mask)), np.empty((0, 2), np.intp))

    def _call(self, function: Callable[[np.ndarray], float], unit: int) -> float:
        answer: Any = function(self.codebook.rows.scaling.undo(self.codebook.scaled(unit)))
        try:
            value = float(np.asarray(answer).item())
        except (TypeError, ValueError):
            value = math.nan
        if not 0 <= value < math.inf:
            raise InputError(f"The magnitude function must give one finite number of at least 0, not {answer!r}.")
        return value


def _column_magnitudes(data: Dataset, name: str) -> np.ndarray:
    """A row with no value has the column's mean."""
    column = data.column(name)
    if column.kind != "number":
        raise InputError(f"Column '{name}' holds no numbers, so it cannot be the magnitude. Choose another.")
    values = column.array().astype(float)
    if len(bad := np.flatnonzero((values < 0) | np.isinf(values))):
        raise InputError(
            f"A magnitude must be finite and at least 0, but row {bad[0] + 1:,} of '{name}' is {values[bad[0]]:g}. "
            "Shift the column, or choose another."
        )
    if not (values > 0).any():
        raise InputError(f"Column '{name}' has no value above 0, so it cannot be the magnitude. Choose another.")
    return np.where(np.isnan(values), np.nanmean(values), values)
