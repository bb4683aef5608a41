"""What a map records besides its recipe and codebook: its training, and its alarm limits."""

from contextlib import suppress
from dataclasses import dataclass, field
from numbers import Integral, Real

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.statistics import data_hash
from somviewer.core.data.subsets import row_mask, subset
from somviewer.core.errors import InputError
from somviewer.core.monitoring.normal import NormalOperation
from somviewer.core.settings import ImportedSettings, Settings


@dataclass(frozen=True, eq=False)
class Training:
    """How a map was trained, and on what.

    `data_hashes` identify the rows that it saw and, if those were part of a table, that table too. `rows` is then a
    boolean mask of them in that table. `hits` counts them per unit, each by its weight; it is None where unknown.
    `curve` has the share of the run, the quantization error and the topographic error at the points where the window
    measured them. `partial` marks a run that was stopped. `counts_diagonals` marks a map from a program that gives a
    square cell 8 neighbours. `length` is the number of rows of that whole table, or 0 if it is not known.
    """

    settings: Settings = field(default_factory=ImportedSettings)
    data_name: str = ""
    data_hashes: tuple[str, ...] = ()
    rows: np.ndarray | None = None
    hits: np.ndarray | None = None
    curve: np.ndarray | None = None
    partial: bool = False
    counts_diagonals: bool = False
    length: int = 0

    def saw(self, matched: Dataset) -> bool:
        """Whether this is the table that the map was trained on, given with the map's features."""
        return bool(self.data_hashes) and data_hash(matched) in self.data_hashes

    def seen(self, matched: Dataset) -> np.ndarray | None:
        """Whether the map was trained on each row of a table that it `saw`. None for any other table."""
        if not self.saw(matched):
            return None
        if self.rows is None or len(self.rows) != len(matched):
            return np.ones(len(matched), bool)
        # The table's rows may have been sorted since. Then only a condition can find them again.
        for rows in (self.rows, getattr(self.settings, "rows", None)):
            with suppress(InputError):
                if data_hash(subset(matched, mask := row_mask(matched, rows))) == self.data_hashes[0]:
                    return mask
        return None

    def table_in(self, matched: Dataset) -> Dataset | None:
        """The table that the map was trained on, if `matched` is that table or has grown from it at its end."""
        if 0 < self.length < len(matched):
            matched = subset(matched, np.arange(len(matched)) < self.length)
        return matched if self.saw(matched) else None

    def seen_before_growth(self, matched: Dataset) -> np.ndarray | None:
        """As `seen`, also for a table that has gained rows since."""
        table = self.table_in(matched)
        seen = None if table is None else self.seen(table)
        return None if seen is None else np.pad(seen, (0, len(matched) - len(seen)))

    def row_weights(self, matched: Dataset) -> np.ndarray:
        """How much each row counted in training if this is the map's own table, else 1."""
        weights, given = np.ones(len(matched)), self.weights_of(matched)
        if (self.rows is None and given is None) or (seen := self.seen(matched)) is None:
            return weights
        if given is not None:
            weights[slice(None) if len(given) == len(matched) else seen] = given
        return weights * seen

    def weights_of(self, matched: Dataset) -> np.ndarray | None:
        """The row weights, if there were any. For a table of only the rows that the map saw, just theirs."""
        if (weights := getattr(self.settings, "weights", None)) is None:
            return None
        is_part = self.rows is not None and len(matched) < len(weights) == len(self.rows)
        return np.asarray(weights)[self.rows] if is_part else np.asarray(weights)


@dataclass(frozen=True, eq=False)
class Limits:
    """What `monitor` holds new rows against.

    `distance` is the alarm limit. An alarm is raised by `delay` rows in a row above it, and ends after `hold` rows in
    a row below `clear` times it. Without `normal`, a row's score is its distance to the BMU and no sensor is checked.
    """

    distance: float
    delay: int = 1
    hold: int = 1
    clear: float = 1.0
    normal: NormalOperation | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.distance, Real) and self.distance >= 0):
            raise InputError(f"The alarm limit must be a number of at least 0, not {self.distance!r}.")
        for name in ("delay", "hold"):
            if isinstance(rows := getattr(self, name), bool) or not isinstance(rows, Integral) or int(rows) < 1:
                raise InputError(f"The {name} must be a whole number of rows, at least 1, not {rows!r}.")
            object.__setattr__(self, name, int(rows))
        if not (isinstance(self.clear, Real) and 0 < self.clear <= 1):
            raise InputError(f"The clear level is a share of the limit, above 0 and at most 1, not {self.clear!r}.")
