"""What a sample of rows tells about the shape of each column: skew, wild values, and one value that fills it.

All of it is judged on a column's core, which leaves out the lowest and highest 2.5%, so a few wild values have no say.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.preparation.column_steps import signed_log

# With fewer values, a column's shape cannot be told from chance.
FEWEST_VALUES = 10
_TAIL = 0.025
_LEVELS = np.linspace(0, 1, 96)
_NORMAL = np.array([NormalDist().inv_cdf(_TAIL + (1 - 2 * _TAIL) * level) for level in _LEVELS])
# The core of an exponential distribution has a skewness of 1.4.
_STRONG_SKEW = 1.25
# The fences lie so many core widths beyond the core: 7.8 standard deviations from the mean of a normal column.
_FENCE = 1.5
# Up to a tenth of the values on a side can be wild if they lie so many widths beyond the rest, and would erase it.
_OUTER_TAIL, _OUTER_FENCE = 0.1, 30
_NEARLY_ALL = 0.9


def sample_rows(data: Dataset, counted: np.ndarray | None = None) -> np.ndarray:
    """The rising indices of all rows, or of those in the mask `counted`, or of a fixed sample of many."""
    rows = len(data) if counted is None else np.count_nonzero(counted)
    size = min(max(2**21 // len(data.names), 256), 2**14)
    picked = np.arange(rows) if rows <= size else np.sort(np.random.default_rng(0).choice(rows, size, replace=False))
    return picked if counted is None else np.flatnonzero(counted)[picked]


@dataclass(frozen=True, eq=False)
class Logarithms:
    """For each of the `columns` that needs a logarithm, its origin and threshold and the skewness of its core."""

    columns: np.ndarray
    origin: np.ndarray
    threshold: np.ndarray
    skewness: np.ndarray


class Distributions:
    """The columns of a sample (rows x columns, NaN for missing)."""

    def __init__(self, sample: np.ndarray) -> None:
        # Single precision sorts twice as fast, and into the same order.
        self.ordered = np.empty(sample.shape[::-1], sample.dtype)

        def sort(columns: slice) -> None:
            self.ordered[columns] = sample[:, columns].T
            self.ordered[columns].sort()

        list(map_chunks(sort, sample.shape[1], max(16, 2**18 // len(sample))))
        self.count = np.full(sample.shape[1], len(sample))
        gaps = np.isnan(self.ordered[:, -1])
        self.count[gaps] -= np.count_nonzero(np.isnan(self.ordered[gaps]), axis=1)

    def known(self, column: int) -> np.ndarray:
        """One column's known values in rising order."""
        return self.ordered[column, : self.count[column]].astype(float)

    @cached_property
    def _places(self) -> np.ndarray:
        last = np.maximum(self.count[:, None] - 1, 0)
        left_out = np.minimum(np.ceil(_TAIL * last), last // 3)
        return np.rint(left_out + (last - 2 * left_out) * _LEVELS).astype(int)

    @cached_property
    def core(self) -> np.ndarray:
        """Columns x levels: evenly spaced quantiles of the core; 0 for a column with no value."""
        return np.nan_to_num(np.take_along_axis(self.ordered, self._places, axis=1).astype(float))

    @cached_property
    def commonest_share(self) -> np.ndarray:
        """The share of each column's values that equal its median."""
        median = np.take_along_axis(self.ordered, self.count[:, None] // 2, axis=1)
        return np.count_nonzero(self.ordered == median, axis=1) / np.maximum(self.count, 1)

    @cached_property
    def is_nearly_constant(self) -> np.ndarray:
        return (self.count >= FEWEST_VALUES) & (self.commonest_share > _NEARLY_ALL)

    @cached_property
    def fences(self) -> np.ndarray:
        """2 x columns: the limits beyond which a value is far from all the rest; infinite where that cannot be told."""
        low, high = self._beyond(self.core[:, 0], self.core[:, -1], _FENCE)
        return np.array([np.maximum(low, self._outer_fences[0]), np.minimum(high, self._outer_fences[1])])

    @cached_property
    def _outer_fences(self) -> np.ndarray:
        last = np.maximum(self.count - 1, 0)
        left_out = np.ceil(_OUTER_TAIL * last).astype(int)
        low, high = self.ordered[np.arange(len(last)), [left_out, last - left_out]].astype(float)
        return self._beyond(np.nan_to_num(low), np.nan_to_num(high), _OUTER_FENCE)

    def _beyond(self, low: np.ndarray, high: np.ndarray, widths: float) -> np.ndarray:
        # The width of a small sample's core is uncertain, and may be far too small.
        reach = widths * np.maximum(1, 40 / np.maximum(self.count, 1)) * (high - low)
        reach[(self.count < FEWEST_VALUES) | (high == low)] = np.inf
        return np.array([low - reach, high + reach])

    def without_remote(self) -> "Distributions":
        """Without the values that are so far out that they say nothing of the shape of the rest."""
        low, high = self._outer_fences
        least, greatest = self.ordered[:, 0], self.ordered[np.arange(len(low)), self.count - 1]
        if not ((least < low) | (greatest > high)).any():
            return self
        return Distributions(np.where((low > self.ordered.T) | (high < self.ordered.T), np.nan, self.ordered.T))

    def thresholds(self, columns: np.ndarray) -> np.ndarray:
        """For logarithms about 0: the size below which each turns into a straight line, and so takes any value."""
        return _straightest(self.core[columns])[0]

    def logarithms(self) -> Logarithms:
        """The columns that have a long tail which a logarithm shortens."""
        skew = _skewness(self.core)
        is_skewed = np.abs(skew) > np.maximum(_STRONG_SKEW, 2.5 * np.sqrt(6 / np.maximum(self.count, 1)))
        is_long = is_skewed | (_bend(self.core) > 0.2)
        columns = np.flatnonzero(is_long & (self.count >= FEWEST_VALUES) & ~self.is_nearly_constant)
        if not len(columns):
            return Logarithms(columns, *np.zeros((3, 0)))
        core, skew, is_skewed = self.core[columns], skew[columns], is_skewed[columns]
        dense_end = np.where(skew > 0, core[:, 0], core[:, -1])
        plain, about_zero = _straightest(core)
        shifted, about_end = _straightest(core - dense_end[:, None])
        # Long tails on both sides of 0, as of gains and losses, need not make a column skewed.
        zero_helps = np.where(
            is_skewed, np.abs(_skewness(about_zero)) < 0.5 * np.abs(skew), _bend(about_zero) < 0.1 * _bend(core)
        )
        end_helps = is_skewed & (np.abs(_skewness(about_end)) < 0.8 * np.abs(skew))
        chosen = (zero_helps | end_helps) & ~self._has_groups(columns, core - dense_end[:, None])
        origin, threshold = np.where(zero_helps, [0 * plain, plain], [dense_end, shifted])
        return Logarithms(columns[chosen], origin[chosen], threshold[chosen], np.where(is_skewed, skew, 0)[chosen])

    def _has_groups(self, columns: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Whether the skew comes from a distant group of rows, and not from a tail: a gap outlasts a mild logarithm."""
        mild = np.log1p(np.abs(offsets) / _sizes(offsets, 0.5))
        gaps = np.abs(np.diff(mild)) * (np.minimum(mild[:, 1:], mild[:, :-1]) > 0)
        places, count = self._places[columns], self.count[columns, None]
        gaps *= np.minimum(places[:, :-1] + 1, count - places[:, 1:]) >= FEWEST_VALUES
        return gaps.max(1) > 0.2 * mild.max(1)


def _sizes(core: np.ndarray, levels: float | np.ndarray) -> np.ndarray:
    """Columns x levels: quantiles of the sizes other than 0; 1 where there is none."""
    sizes = np.sort(np.abs(core))
    zeros = np.minimum(np.count_nonzero(sizes == 0, axis=1), len(_LEVELS) - 1)[:, None]
    found = np.take_along_axis(sizes, (zeros + (len(_LEVELS) - 1 - zeros) * levels).astype(int), axis=1)
    return np.where(found > 0, np.maximum(found, 1e-150), 1)


def _straightest(core: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The threshold under which each column's logarithm is nearest to a normal distribution, and that logarithm."""
    tried = _sizes(core, np.array([0, 0.05, 0.1, 0.25, 0.5, 0.75]))
    bends = np.array([_bend(signed_log(core / each[:, None])) for each in tried.T])
    # Rounded, so that the smallest of equally good thresholds wins on every machine.
    best = np.take_along_axis(tried, bends.round(9).argmin(0)[:, None], axis=1)
    return best[:, 0], signed_log(core / best)


def _standardised(core: np.ndarray) -> np.ndarray:
    width = core[:, -1:] - core[:, :1]
    centred = (core - core[:, :1]) / np.where(width > 0, width, 1)
    centred -= centred.mean(1, keepdims=True)
    return centred / np.where(width > 0, centred.std(1, keepdims=True), 1)


def _skewness(core: np.ndarray) -> np.ndarray:
    """With the values that the core leaves out counted at its ends."""
    z = _standardised(np.pad(core, ((0, 0), (2, 2)), mode="edge"))
    return (z * z * z).mean(1)


def _bend(core: np.ndarray) -> np.ndarray:
    """1 - r² of the normal probability plot: 0 for a normal distribution."""
    return 1 - ((_standardised(core) * _NORMAL).mean(1) / _NORMAL.std()) ** 2
