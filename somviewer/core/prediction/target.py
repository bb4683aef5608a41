"""What a map has learned about one column, and what it predicts from that."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import even_size, map_chunks
from somviewer.core.data.columns import BOOLEANS, Categories, Column, class_key
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import Calculation
from somviewer.core.data.scaling import Scaling
from somviewer.core.prediction.input_space import InputSpace
from somviewer.core.prediction.local_models import blended
from somviewer.core.prediction.scoring import Scores
from somviewer.core.search import Search
from somviewer.core.wording import listed

# With more classes, a table of rows gives only the probability of the predicted one.
_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class Validation:
    """A target's cross-validated `scores`, with the name of their `table` and its `order_check`."""

    scores: Scores
    table: str
    order: str


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    """A linear model for each unit of `space`, whose outputs are a 0/1 per class, or the number scaled to 0 to 1.

    classes: their names, or () for numbers. `is_coded` marks classes that are numbers in the table.
    coefficients: units x (1 + inputs) x outputs. They give the departure from `mean`, the outputs' overall mean.
    extremes: the least and the greatest number learned from.
    variances: per unit, the mean squared error of rows that were left out.
    floor, power: a class's probability goes as (its output + floor) ** power.
    reach: the distance to the nearest unit beyond which a row is unsure.
    votes: for each unit of the map, its rows' commonest class or mean number; NaN without rows.
    rows, seen: how many rows it learned from, and their fingerprints.
    given, given_order: the values per row if they came as an array, and the `order_check` of the table they belong to.
    could_be_codes: whether its numbers are whole, and few enough to be classes.
    validation: its scores, once the window has found them.
    calculations: the formulas that give its true values, if it is a calculated column.
    has_wild: whether numbers beyond the `extremes` were wild, and were learned as those.
    categories: for each text column that counts, the features of the categories that the rows learned from had.
    """

    name: str
    classes: tuple[str, ...]
    is_coded: bool
    space: InputSpace
    coefficients: np.ndarray
    mean: np.ndarray
    extremes: tuple[float, float]
    variances: np.ndarray
    floor: float
    power: float
    reach: float
    votes: np.ndarray
    rows: int
    seen: np.ndarray
    given: np.ndarray | None = None
    given_order: str = ""
    could_be_codes: bool = False
    validation: Validation | None = None
    calculations: tuple[Calculation, ...] = ()
    has_wild: bool = False
    categories: tuple[tuple[int, ...], ...] = ()

    def __post_init__(self) -> None:
        units, outputs = len(self.space.units), len(self.classes) or 1
        shapes = (self.coefficients.shape, self.variances.shape, self.mean.shape)
        is_on_map = 0 <= self.space.units.min() <= self.space.units.max() < len(self.votes)
        if shapes != ((units, self.space.width + 1, outputs), (units,), (outputs,)) or not is_on_map:
            raise ValueError(f"the parts of the target '{self.name}' do not fit together")
        if self.is_coded and not np.isfinite(np.array([*map(class_key, self.classes)], float)).all():
            raise ValueError(f"the classes of the target '{self.name}' are not numbers")

    def __repr__(self) -> str:
        return f"<Target {self.name!r}: {listed(self.classes) or 'numbers'}>"

    @property
    def kind(self) -> str:
        return "classes" if self.classes else "numbers"

    @property
    def usual(self) -> float:
        """What to predict without looking at a row: the index of the commonest class, or the mean."""
        low, high = self.extremes
        return float(self.mean.argmax() if self.classes else low + (high - low) * self.mean[0])

    def column(self, name: str, values: np.ndarray) -> Column:
        """Numbers, or indices into `classes` with NaN for none, as a column like the one that was learned."""
        if not self.classes:
            return Column(name, values, "label")
        codes = np.nan_to_num(values, nan=-1).astype(np.int32)
        if self.is_coded:
            numbers = np.array([*map(class_key, self.classes), np.nan], float)
            return Column(name, numbers[codes], "label", is_boolean=set(self.classes) <= set(BOOLEANS))
        return Column(name, Categories(codes, np.array(self.classes, object)), "label")

    def predict(self, codebook: np.ndarray, data: Dataset, scaling: Scaling) -> "Prediction":
        """For `data` that has the features of the map whose `codebook` and `scaling` these are."""
        search = self.space.search(codebook)
        size = min(search.chunk_rows, max(16, 2**20 // (len(self.space.features) * len(self.mean))))

        def predict(rows: slice) -> tuple[np.ndarray, ...]:
            # A wild value counts as the nearest ordinary one, as in training, but still puts its row far away.
            values = data.values[rows]
            tamed, excess = scaling.for_training.apply(values), np.zeros(len(values))
            if scaling.for_training is not scaling:
                excess = np.nansum((self.space.points(scaling.apply(values)) - self.space.points(tamed)) ** 2, 1)
            predicted, sureness, unsure, shares = self._predict(tamed, excess, search)
            return predicted, sureness, unsure | self.new_categories(values).any(1), shares

        parts = zip(*map_chunks(predict, len(data), even_size(len(data), size)), strict=True)
        return Prediction(self, *map(np.concatenate, parts))

    def new_categories(self, values: np.ndarray) -> np.ndarray:
        """Rows x `categories`: whether a row is 0 in all known ones, which no distance would show."""
        found = [(values[:, list(known)] == 0).all(1) for known in self.categories]
        return np.array(found, bool).reshape(-1, len(values)).T

    def of_units(self, codebook: np.ndarray) -> "Prediction":
        """What it predicts for each unit's own vector."""
        return self.predict(codebook, Dataset(codebook), Scaling.none(codebook.shape[1]))

    def _predict(self, scaled: np.ndarray, excess: np.ndarray, search: Search) -> tuple[np.ndarray, ...]:
        placed = self.space.place(scaled, search)
        models, distance = blended(self.coefficients, placed.nearest), np.sqrt(placed.distances[:, 0] ** 2 + excess)
        outputs = self.mean + models[:, 0] + np.einsum("ri,rio->ro", placed.inputs, models[:, 1:])
        own, from_gaps = blended(self.variances, placed.nearest), self.space.gap_variance(placed.gaps, models[:, 1:])
        # Beyond the reach nothing has been checked, so the doubt grows with the distance. It is NaN without a BMU.
        beyond = np.maximum(distance / self.reach, 1)
        if self.classes:
            # An output that gaps have blurred is a mean over their possible values, and so a probability already.
            power = (self.power + (min(self.power, 1) - self.power) * from_gaps / (own + from_gaps + 1e-12)) / beyond
            shares = probabilities(outputs, self.floor, power[:, None])
            values, sureness = np.where(np.isnan(beyond), np.nan, outputs.argmax(1)), shares.max(1)
        else:
            (low, high), shares = self.extremes, np.zeros((len(scaled), 0))
            values = np.where(np.isnan(beyond), np.nan, np.clip(low + (high - low) * outputs[:, 0], low, high))
            sureness = (high - low) * np.sqrt(own + from_gaps) * beyond
        return values, sureness, ~(distance <= self.reach), shares


def probabilities(outputs: np.ndarray, floor: float, power: float | np.ndarray) -> np.ndarray:
    """Rows x classes. They keep the order of the outputs, which may lie outside 0 to 1."""
    logs = np.log(np.maximum(outputs, 0) + floor)
    weights = np.exp(power * (logs - logs.max(1, keepdims=True)))
    return weights / weights.sum(1, keepdims=True)


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """One target, per row. `values` are numbers or indices into the classes, and NaN for a row without a BMU.

    `sureness` is the predicted class's probability, or the number's spread. `probabilities` is rows x classes.
    """

    target: Target
    values: np.ndarray
    sureness: np.ndarray
    unsure: np.ndarray
    probabilities: np.ndarray

    def columns(self) -> list[Column]:
        """The prediction as columns for a table of rows."""
        name, classes = self.target.name, self.target.classes
        each = zip(classes, self.probabilities.T, strict=True) if len(classes) <= _MOST_LISTED else ()
        return [
            self.target.column(f"predicted_{name}", self.values),
            Column(f"{'confidence' if classes else 'spread'}_{name}", self.sureness, "label"),
            Column.of(f"unsure_{name}", self.unsure, "label"),
            *(Column(f"probability_{name}_{own}", shares, "label") for own, shares in each),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Mapping[str, np.ndarray]):
    """Each target's name, and its prediction per row: a number or a class, and NaN or '' for a row without a BMU.

    The other members go by the target's name too.
    classes, probabilities: for classes, their names, and rows x classes.
    confidence: for classes, the probability of the predicted one.
    spread: for numbers, the standard deviation of the error to expect.
    unsure: whether the row lies far from the rows that were learned from, has a category that none of them had, or
        has no BMU.
    """

    of: Mapping[str, Prediction]

    @classmethod
    def made(
        cls, targets: Mapping[str, Target], codebook: np.ndarray, data: Dataset, scaling: Scaling
    ) -> "Predictions":
        return cls({name: target.predict(codebook, data, scaling) for name, target in targets.items()})

    def for_targets(self, targets: Mapping[str, Target]) -> "Predictions | None":
        """These predictions, if the `targets` have the same models and at most other scores."""
        models = {name: each.target.coefficients for name, each in self.of.items()}
        if any(own.coefficients is not models.get(name) for name, own in targets.items()):
            return None
        return Predictions({name: replace(self.of[name], target=own) for name, own in targets.items()})

    def __getitem__(self, name: str) -> np.ndarray:
        return self.of[name].target.column(name, self.of[name].values).array()

    def __iter__(self) -> Iterator[str]:
        return iter(self.of)

    def __len__(self) -> int:
        return len(self.of)

    def __repr__(self) -> str:
        return f"<Predictions of {listed(list(self))}>"

    @cached_property
    def classes(self) -> dict[str, tuple[str, ...]]:
        return {name: each.target.classes for name, each in self.of.items() if each.target.classes}

    @cached_property
    def probabilities(self) -> dict[str, np.ndarray]:
        return {name: self.of[name].probabilities for name in self.classes}

    @cached_property
    def confidence(self) -> dict[str, np.ndarray]:
        return {name: self.of[name].sureness for name in self.classes}

    @cached_property
    def spread(self) -> dict[str, np.ndarray]:
        return {name: each.sureness for name, each in self.of.items() if name not in self.classes}

    @cached_property
    def unsure(self) -> dict[str, np.ndarray]:
        return {name: each.unsure for name, each in self.of.items()}
