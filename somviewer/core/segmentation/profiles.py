"""What each segment's rows are like, column by column, beside all rows."""

from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.analysis.explanation import flags
from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks, sample
from somviewer.core.data.columns import BOOLEANS, Column, class_key, distinct_names
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.scaling import Scaling
from somviewer.core.errors import require_one_of
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.progress import report, stage
from somviewer.core.sums import sum_by_unit
from somviewer.core.wording import number, percent

STATISTICS = ("mean", "median")
ALL_ROWS = "All rows"
# A box plot's whiskers, box and middle line.
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
MOST_CATEGORIES = 12
# A segment with more values than this has its quantiles taken from a sample of its rows.
_MOST_SORTED = 2**24


@dataclass(frozen=True, eq=False)
class Trait:
    """A column of numbers, or one `category` of a column, in each segment and last in all rows.

    `means` are shares for a category, and NaN where no value is known. `quantiles` is (segments + 1) x `QUANTILES`, or
    None for shares. `deviation` is the standard deviation over all rows. `on_map` has the medians as the map sees them,
    for a feature that it transforms. Years are written without a thousands separator.
    """

    column: str
    category: str | None
    is_feature: bool
    means: np.ndarray
    deviation: float
    quantiles: np.ndarray | None = None
    on_map: np.ndarray | None = None
    are_years: bool = False

    @property
    def name(self) -> str:
        return self.column if self.category is None else f"{self.column}={self.category}"

    @property
    def title(self) -> str:
        """The name as people read it."""
        return self.column if self.category is None else f"{self.column}: {self.category}"

    @property
    def is_share(self) -> bool:
        return self.quantiles is None

    def values(self, statistic: str = "mean") -> np.ndarray:
        return self.means if statistic == "mean" or self.quantiles is None else self.quantiles[:, QUANTILES.index(0.5)]

    def departures(self, statistic: str = "mean") -> np.ndarray:
        """How far each segment lies from all rows, in standard deviations. 0 where that is unknown."""
        values = self.values(statistic)
        return np.nan_to_num((values[:-1] - values[-1]) / (self.deviation or np.nan))

    def distinctions(self) -> np.ndarray:
        """The departures, on the map's scale if it transforms the feature: a long tail dwarfs them in its own units."""
        return self.departures() if self.on_map is None else np.nan_to_num(self.on_map[:-1] - self.on_map[-1])

    def shades(self, statistic: str = "mean") -> np.ndarray:
        """The departures as strengths of colour, from -1 to 1."""
        return np.tanh(self.departures(statistic))

    def decimals(self, statistic: str = "mean") -> int:
        """Enough decimals for three digits in the largest value, and for two in the standard deviation."""
        size = min(np.abs(np.nan_to_num(self.values(statistic))).max(), 10 * self.deviation or np.inf)
        return max(0, 2 - int(np.floor(np.log10(size)))) if size else 0

    def texts(self, statistic: str = "mean") -> list[str]:
        """The values in one format."""
        values, decimals = self.values(statistic).tolist(), self.decimals(statistic)
        if self.is_share:
            return [percent(value, 1 if 0 < value < 0.0095 or 0.995 <= value < 1 else 0) for value in values]
        spec = f"z{',' * (not self.are_years)}.{decimals}f"
        return [format(value, spec) if decimals < 9 and abs(value) < 1e13 else number(value) for value in values]


@dataclass(frozen=True, eq=False)
class Profile:
    """The segments' `names`, their `sizes` in rows, and their `traits`: short labels, features, then longer labels."""

    names: tuple[str, ...]
    sizes: np.ndarray
    traits: tuple[Trait, ...]

    @cached_property
    def shares(self) -> np.ndarray:
        """Each segment's share of the rows."""
        return self.sizes / max(self.sizes.sum(), 1)

    def contrast(self, trait: Trait) -> float:
        """The share of a trait's variance that lies between the segments."""
        return float(self.shares @ trait.distinctions() ** 2)

    def table(self, statistic: str = "mean") -> list[Column]:
        """One row per segment, and a last for all rows."""
        require_one_of("statistic", statistic, STATISTICS)
        own = [(trait.name, trait.values(statistic)) for trait in self.traits]
        sizes = np.append(self.sizes, self.sizes.sum())
        first = [("segment", [*self.names, ALL_ROWS]), ("rows", sizes), ("share", np.append(self.shares, 1))]
        # The user's columns keep their names.
        names = distinct_names([name for name, _ in own + first])
        columns = [Column.of(name, cells, "label") for name, (_, cells) in zip(names, own + first, strict=True)]
        return columns[len(own) :] + columns[: len(own)]


def segment_table(ev: Evaluation, statistic: str = "mean") -> list[Column]:
    """The profile of the map's segments on the evaluated rows: one row per segment, and a last one for all rows.

    The columns are "segment", "rows" and "share", then the data's labels and features in their own units. A column of
    numbers has its `statistic`, "mean" or "median". One of categories gives a column of shares for each, such as
    "Status=bad". Missing values are left out, and a cell is NaN where none is known. Rows without a BMU do not count.
    """
    return profile(ev).table(statistic)


def profile(ev: Evaluation) -> Profile:
    """The profile of the segments of the evaluation's map. Names of rows, IDs, dates and ignored columns have none."""
    segments = ev.map.require_segments()
    count, shown = len(segments), _described_columns(ev.data)
    classes = {column: _share_traits(column, ev.segment, count) for column in shown if is_categorical(column)}
    numeric = [column for column in shown if column not in classes and column.kind == "number"]
    numbers = dict(zip(numeric, _number_traits(ev.data, numeric, ev.segment, count), strict=True)) if numeric else {}
    scaling, features = ev.map.scaling, {name: at for at, name in enumerate(ev.map.names)}
    for column, trait in numbers.items():
        at = features.get(column.name)
        if at is not None and not (scaling.rows or trait.is_share) and _is_bent(scaling, at):
            on_map = scaling.of_feature(at).apply(trait.values("median")[:, None])[:, 0]
            numbers[column] = replace(trait, on_map=on_map)
        if column.reason == "years":
            numbers[column] = replace(numbers[column], are_years=True)
    traits = [trait for each in shown for trait in ([numbers[each]] if each in numbers else classes.get(each, ()))]
    return Profile(segments.names, np.bincount(ev.segment + 1, minlength=count + 1)[1:], tuple(traits))


def _is_bent(scaling: Scaling, feature: int) -> bool:
    """Whether the map sees a feature as the z-score of its logarithm or root."""
    return scaling.transform(feature) in ("log", "sqrt") and scaling.steps[feature][-1].method == "zscore"


def _described_columns(data: Dataset) -> list[Column]:
    """A text feature stands for its indicators, if it is still in the table."""
    texts = {column.name for column in data.columns if column.kind == "text" and is_categorical(column)}
    indicators = {feature.name for feature in data.features if feature.category and feature.column in texts}
    sources = {feature.column for feature in data.features if feature.name in indicators}
    shown = [
        replace(column, role="feature") if column.name in sources else column
        for column in data.columns
        if column.role not in ("ignored", "time") and column.reason != "an ID" and column.name not in indicators
    ]

    def place(column: Column) -> int:
        """Labels of many lines would push the features out of sight."""
        if column.role != "label":
            return int(column.role == "feature")
        return 2 if is_categorical(column) and len(column.categories.names) > 3 else 0

    return sorted(shown, key=place)


def is_categorical(column: Column) -> bool:
    """Whether a column holds classes: texts that repeat, or a label's few whole numbers."""
    if column.kind == "text":
        return len(column.categories.names) <= max(MOST_CATEGORIES, len(column.cells) // 2)
    if column.kind != "number" or column.role == "feature" or not isinstance(column.cells, np.ndarray):
        return False
    distinct = np.unique(column.cells[~np.isnan(column.cells)])
    is_few = column.reason == "class numbers" or len(distinct) <= MOST_CATEGORIES
    return is_few and bool((distinct == np.floor(distinct)).all())


def _share_traits(column: Column, segment: np.ndarray, count: int) -> list[Trait]:
    """The shares of the commonest categories in their own order, and of all others together."""
    report(0)
    groups = column.categories.respelled(BOOLEANS, class_key) if column.is_boolean else column.categories
    codes, names = groups.codes, groups.names
    counted = (codes >= 0) & (segment >= 0)
    totals = np.bincount(codes[counted], minlength=len(names))
    kept = np.sort(np.argsort(-totals, kind="stable")[:MOST_CATEGORIES])
    if totals[kept].sum() < totals.sum() / 4:
        return []
    place, width = np.full(len(names), len(kept)), len(kept) + 1
    place[kept] = np.arange(len(kept))
    counts = np.bincount(segment[counted] * width + place[codes[counted]], minlength=count * width).reshape(-1, width)
    counts = np.vstack([counts, counts.sum(0)])
    shares = counts / np.where(counts.any(1), counts.sum(1), np.nan)[:, None]
    titles = [*names[kept], distinct_names([*names[kept], "other"])[-1]]
    return [
        Trait(column.name, title, column.role == "feature", own, float(np.sqrt(own[-1] * (1 - own[-1]))))
        for title, own, total in zip(titles, shares.T, counts[-1], strict=True)
        if total
    ]


def _number_traits(data: Dataset, columns: list[Column], segment: np.ndarray, count: int) -> list[Trait]:
    place = {name: index for index, name in enumerate(data.names)}
    features = np.array([column.role == "feature" and column.name in place for column in columns])
    indices = [place[column.name] for column, is_feature in zip(columns, features, strict=True) if is_feature]

    def read(rows: slice | np.ndarray) -> np.ndarray:
        block = np.empty((len(segment[rows]), len(columns)), order="F")
        block[:, features] = data.values[rows][:, indices]
        for index in np.flatnonzero(~features):
            block[:, index] = columns[index].take(rows).array()
        block[np.isinf(block)] = np.nan
        return block

    members = [np.flatnonzero(segment == index) for index in range(count)] + [np.flatnonzero(segment >= 0)]
    quantiles = np.empty((count + 1, len(QUANTILES), len(columns)))
    for index, rows in enumerate(members):
        report(0.8 * index / len(members))
        quantiles[index] = _quantiles(read(sample(rows, max(1000, _MOST_SORTED // len(columns)))))
    # Sums are taken around the median, so that the variance of large values does not cancel out.
    middle = np.nan_to_num(quantiles[-1, QUANTILES.index(0.5)])

    def sums(rows: slice) -> np.ndarray:
        known = ~np.isnan(block := read(rows) - middle)
        block[~known] = 0
        return np.array([sum_by_unit(term, segment[rows], count) for term in (known, block, block**2)])

    with stage(0.8, 1):
        totals = sum(map_chunks(sums, len(data), max(1, 2**19 // len(columns))), np.zeros((3, count, len(columns))))
    known, first, second = np.concatenate([totals, totals.sum(1, keepdims=True)], axis=1)
    known[known == 0] = np.nan
    deviations = np.sqrt(np.maximum(np.nan_to_num(second[-1] / known[-1] - (first[-1] / known[-1]) ** 2), 0))
    means, is_flag = first / known + middle, features.copy()
    is_flag[features] = flags(data)[indices]
    return [
        Trait(c.name, None, c.role == "feature", means[:, i], deviations[i], None if is_flag[i] else quantiles[..., i])
        for i, c in enumerate(columns)
    ]


def _quantiles(block: np.ndarray) -> np.ndarray:
    """`QUANTILES` x columns, of the known values. numpy's nanquantile takes one column at a time."""
    if not len(block):
        return np.full((len(QUANTILES), block.shape[1]), np.nan)
    ordered = np.sort(block, axis=0)
    places = np.outer(QUANTILES, np.maximum(np.count_nonzero(~np.isnan(block), axis=0) - 1, 0))
    below, above = (np.take_along_axis(ordered, step(places).astype(np.intp), 0) for step in (np.floor, np.ceil))
    return below + (above - below) * (places % 1)
