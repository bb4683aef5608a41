"""The sensors that are behind an alarm, and the values that were expected of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.scaling import Scaling
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.normal import Gauge
from somviewer.core.monitoring.sensor_checks import category_features, checked_labels, is_outside, values_of
from somviewer.core.monitoring.states import States, length
from somviewer.core.wording import number

Kind = Literal["deviation", "moved", "unseen", "frozen", "dead"]
# The band about an expected value, in standard deviations.
BAND = 3
_LEAST_SHARE = 0.02


@dataclass(frozen=True)
class Cause:
    """A sensor's mean share of the blame in some rows, each row counting alike.

    `actual` and `expected` are in the sensor's own units, over the rows in which it is to blame, and NaN where they do
    not apply. `kind` is "deviation" from the expected value, a constant or flag that "moved", an "unseen" `category`,
    or a "frozen" or "dead" sensor.
    """

    name: str
    share: float
    actual: float
    expected: float
    kind: Kind = "deviation"
    category: str = ""

    def __str__(self) -> str:
        is_measured = self.kind == "deviation"
        return f"{self.name} {self.finding} ({self.share:.0%})" if is_measured else f"{self.name}: {self.finding}"

    @property
    def finding(self) -> str:
        """What is wrong, in words, with enough digits to tell the actual value from the expected one."""
        digits = next((d for d in range(3, 12) if number(self.actual, d) != number(self.expected, d)), 3) + 1
        actual, expected = number(self.actual, digits), number(self.expected, digits)
        return {
            "deviation": f"{actual}, expected {expected}",
            "moved": f"{actual}, normally {expected}",
            "unseen": f"'{self.category}' was never seen" if self.category else "a category that was never seen",
            "frozen": f"frozen at {actual}",
            "dead": "no value",
        }[self.kind]


def main_causes(causes: Sequence[Cause], most: int) -> list[Cause]:
    """The first few of causes in falling order, without those that have next to no share."""
    return [cause for cause in causes[:most] if cause is causes[0] or cause.share >= _LEAST_SHARE]


@dataclass(frozen=True, eq=False)
class _Expectation:
    """Rows x features under `scaling`: the values, what was `expected` of them or NaN, and its standard `deviation`.

    `weights` make the features' squared differences comparable.
    """

    scaling: Scaling
    scaled: np.ndarray
    expected: np.ndarray
    deviation: np.ndarray
    weights: np.ndarray

    def in_own_units(self, scaled: np.ndarray) -> np.ndarray:
        """NaN stands for the row's own value."""
        return self.scaling.undo(np.where(np.isnan(scaled), self.scaled, scaled))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Some `rows`, each with its `score` (NaN if blind), whether that has `raised` an alarm, and its failed checks."""

    evaluation: Evaluation
    limits: Limits
    rows: np.ndarray
    score: np.ndarray
    raised: np.ndarray
    faults: np.ndarray

    @cached_property
    def values(self) -> np.ndarray:
        return values_of(self.evaluation.data, self.rows)

    @cached_property
    def actual(self) -> np.ndarray:
        """The values in the units of the expected ones: their own, unless the map scales whole rows."""
        return self.evaluation.map.scaling.as_prototypes(self.values)

    @cached_property
    def _gauges(self) -> list[tuple[Scaling, Gauge]]:
        normal = self.limits.normal
        return normal.gauges(self.evaluation.map.scaling) if normal else []

    @cached_property
    def _loudest(self) -> np.ndarray:
        """For each row, the index of the gauge that gives it its score."""
        if not self.limits.normal or len(self._gauges) < 2:
            return np.zeros(len(self.rows), int)
        return self.limits.normal.scores(self.evaluation.map.scaling, self.values).argmax(0)

    def _expectation(self, index: int, among: slice | np.ndarray, feature: int | None = None) -> _Expectation:
        """What the gauge at `index` expects in some of the rows, from the sensors that are not suspect.

        It expects nothing of such a sensor itself, unless it is `feature`. A bare limit expects the BMU.
        """
        som, normal, values = self.evaluation.map, self.limits.normal, self.values[among]
        expected, deviation = np.full((2, *values.shape), np.nan)
        if not (normal and self._gauges):
            bmu = self.evaluation.bmu[self.rows[among]]
            expected[bmu >= 0] = som.codebook[bmu[bmu >= 0]]
            return _Expectation(som.scaling, som.scaling.apply(values), expected, deviation, som.mask)
        (scaling, gauge), sensors, weights = self._gauges[index], normal.sensors, som.mask.copy()
        scaled, level = scaling.apply(values), self.limits.clear * self.limits.distance / gauge.gain
        hidden = _suspects(gauge.states, scaled[:, sensors], level) | (sensors == feature)
        fit = gauge.states.fit(np.where(hidden, np.nan, scaled[:, sensors]))
        expected[:, sensors] = np.where(hidden, gauge.states.centres[fit.state] + fit.residual, np.nan)
        deviation[:, sensors] = np.where(hidden, gauge.optimism * np.sqrt(fit.variance), np.nan)
        weights[sensors] = gauge.states.spread**-2.0
        return _Expectation(scaling, scaled, expected, deviation, weights)

    def band(self, feature: int) -> np.ndarray:
        """3 x rows, in own units: the low end of a feature's band, its expected value and the high end, or NaN.

        One gauge draws all of it: the one that gives most of the rows above the limit their score.
        """
        normal = self.limits.normal
        if normal and not np.isnan(low := normal.checks.low[feature]):
            high = normal.checks.high[feature]
            return np.repeat([[low], [low if low == high else np.nan], [high]], len(self.rows), axis=1)
        index = int(np.bincount(self._loudest[self.score > self.limits.distance], minlength=1).argmax())
        found = self._expectation(index, slice(None), feature)
        ends = found.expected - BAND * found.deviation, found.expected, found.expected + BAND * found.deviation
        return np.array([found.in_own_units(end)[:, feature] + 0 * end[:, feature] for end in ends])

    @cached_property
    def _blame(self) -> tuple[np.ndarray, np.ndarray]:
        """Rows x features: each row's shares of its deviation, and the expected values in own units."""
        squares, expected = np.zeros((2, *self.values.shape))
        for index in np.unique(self._loudest).tolist():
            among = self._loudest == index
            found = self._expectation(index, among)
            squares[among] = np.nan_to_num(found.weights * (found.scaled - found.expected) ** 2)
            expected[among] = found.in_own_units(found.expected)
        squares[np.isnan(self.score) | self._is_check] = 0
        totals = squares.sum(1, keepdims=True)
        return squares / np.where(totals > 0, totals, 1), expected

    @cached_property
    def _is_check(self) -> np.ndarray:
        """The rows whose alarm is that of a failed check, and not of their score."""
        return self.faults.any(1) & ~self.raised

    @cached_property
    def is_quiet(self) -> np.ndarray:
        """The rows that have nothing to tell, such as those in which an alarm waits to clear."""
        return ~((self.score > self.limits.clear * self.limits.distance) | self._is_check)

    @cached_property
    def shares(self) -> np.ndarray:
        """Rows x features and checked labels: each row's shares of the blame. They add up to 1, or 0 if it is blind."""
        checks = self.faults / np.maximum(self.faults.sum(1, keepdims=True), 1)
        labels = checks.shape[1] - self.values.shape[1]
        return np.where(self._is_check[:, None], checks, np.pad(self._blame[0], ((0, 0), (0, labels))))

    def causes(self) -> list[Cause]:
        (shares, expected), names = self._blame, self.evaluation.map.names
        tells = (~self.is_quiet | self.is_quiet.all()) & self.shares.any(1)
        found = self._faults_by(self.shares * self._is_check[:, None] / max(tells.sum(), 1))
        shares, actual, expected = shares[tells], self.actual[tells], expected[tells]
        for feature in np.flatnonzero(shares.any(0)):
            share, side = shares[:, feature], np.sign(actual[:, feature] - expected[:, feature])
            # A sensor that swings both ways would average out, so it is shown on the side that is more to blame.
            is_shown = side == (1 if np.nansum(share * side) >= 0 else -1)
            is_shown &= share >= share[is_shown].mean() / 2
            means = (float(each[is_shown, feature].mean()) for each in (actual, expected))
            found.append(Cause(names[feature], float(share.mean()), *means))  # type: ignore[arg-type]
        return sorted(found, key=lambda cause: -cause.share)

    def sensor_faults(self) -> list[Cause]:
        found = self._faults_by(self.faults / max(len(self.rows), 1), np.maximum)
        return sorted(found, key=lambda cause: -cause.share)

    def _faults_by(self, weights: np.ndarray, combine: np.ufunc = np.add) -> list[Cause]:
        """One cause for each sensor with any weight. A text column is one sensor, whose features' weights combine."""
        if not weights.any():
            return []
        som, data, totals = self.evaluation.map, self.evaluation.data, weights.sum(0)
        found, first = [], (weights > 0).argmax(0)
        assert self.limits.normal
        checks = self.limits.normal.checks
        for at, (name, label) in enumerate(
            zip(checks.categories, checked_labels(checks, data), strict=True), len(som.names)
        ):
            if label and totals[at]:
                found.append(Cause(name, float(totals[at]), np.nan, np.nan, "unseen", label.text(self.rows[first[at]])))
                totals[at] = 0
        for name, members in category_features(som).items():
            row = first[members[0]]
            if totals[members].all() and not (self.values[row, members] > 0).any():
                column = next((each for each in data.columns if each.name == name), None)
                is_dead = np.isnan(self.values[row, members[0]])
                share, text = float(combine.reduce(totals[members])), column.text(self.rows[row]) if column else ""
                found.append(Cause(name, share, np.nan, np.nan, "dead" if is_dead else "unseen", text))
                totals[members] = 0
        return found + [self._fault(int(each), first[each], float(totals[each])) for each in np.flatnonzero(totals)]

    def _fault(self, feature: int, row: int, share: float) -> Cause:
        assert self.limits.normal
        checks, actual = self.limits.normal.checks, float(self.values[row, feature])
        name = self.evaluation.map.names[feature]
        if not is_outside(checks, self.values[row])[feature]:
            return Cause(name, share, actual, np.nan, "dead" if np.isnan(actual) else "frozen")
        return Cause(name, share, actual, float(np.clip(actual, checks.low[feature], checks.high[feature])), "moved")


def _suspects(states: States, values: np.ndarray, level: float) -> np.ndarray:
    """Take sensors out of each row, those with the largest whitened residual first, until its length is below `level`.

    Taking out half as many again at each step bounds the work. An innocent sensor that goes too gets no blame, as it
    agrees with what the others then predict.
    """
    missing = np.isnan(values)
    suspects, rows, count = np.zeros(values.shape, bool), np.arange(len(values)), 0
    while len(rows) and count < values.shape[1]:
        hidden = missing[rows] | suspects[rows]
        fit = states.fit(np.where(hidden, np.nan, values[rows]))
        goes_on = (length(fit.square, hidden) > level) | (count == 0)
        strength = np.where(hidden, -1, np.abs(fit.residual @ states.whitening))[goes_on]
        rows, more = rows[goes_on], max(1, count // 2)
        suspects[rows[:, None], np.argsort(-strength, axis=1)[:, :more]] = True
        count += more
    return suspects & ~missing
