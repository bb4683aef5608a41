"""How right the predictions of one target were, beside always answering with the commonest class or the mean."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.wording import counted, number, percent


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """The predictions for `rows` of a table, each made by a map that had not seen that row. `method` says how.

    truth, predicted, usual: per scored row, numbers or indices into `classes`. `usual` is the baseline's answer.
    sureness, unsure: per scored row, the confidence or the spread, and whether it is unsure.

    A measure that does not apply to this kind of target, or is undefined, is NaN.
    """

    name: str
    classes: tuple[str, ...]
    method: str
    rows: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    usual: np.ndarray
    sureness: np.ndarray
    unsure: np.ndarray

    def __repr__(self) -> str:
        return f"<Scores of {self}>"

    def __str__(self) -> str:
        if self.classes:
            verdict = f"accuracy {percent(self.score)} (baseline {percent(self.baseline)})"
        else:
            verdict = f"R² {self.score:.3f}, RMSE {number(self.rmse)} (baseline {number(self.baseline_rmse)})"
        return f"{self.name}: {verdict} on {counted(len(self.rows), 'row')}, {self.method}"

    @property
    def score(self) -> float:
        """The accuracy for classes, and R² for numbers."""
        return self._score(self.predicted)

    @property
    def baseline(self) -> float:
        """The `score` of always answering with the training rows' commonest class, or their mean."""
        return self._score(self.usual)

    @cached_property
    def errors(self) -> np.ndarray:
        """Per scored row: 1 for a wrong class and else 0, or how far the number is off."""
        return self._errors(self.predicted)

    @property
    def beats_baseline(self) -> bool:
        """Whether the gain over the baseline, row by row, is more than twice its standard error."""
        largest = max(self.errors.max(), self._errors(self.usual).max()) or 1
        gains = (self._errors(self.usual) / largest) ** 2 - (self.errors / largest) ** 2
        return len(gains) > 1 and bool(gains.mean() > 2 * gains.std(ddof=1) / math.sqrt(len(gains)))

    @property
    def guess(self) -> str:
        """The baseline's answer in words."""
        return f"'{self.classes[np.bincount(self.usual.astype(int)).argmax()]}'" if self.classes else "the mean"

    @property
    def accuracy(self) -> float:
        return self.score if self.classes else math.nan

    @property
    def balanced_accuracy(self) -> float:
        """The mean over the true classes of the share of their rows that is predicted right."""
        return self._balanced(self.predicted)

    @property
    def baseline_balanced_accuracy(self) -> float:
        return self._balanced(self.usual)

    @cached_property
    def confusion(self) -> np.ndarray:
        """True classes x predicted classes: how many rows."""
        count = len(self.classes)
        cells = (self.truth * count + self.predicted).astype(int) if count else np.zeros(0, int)
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    @property
    def r2(self) -> float:
        return math.nan if self.classes else self.score

    @property
    def rmse(self) -> float:
        return self._mean_error(self.predicted, 2)

    @property
    def baseline_rmse(self) -> float:
        return self._mean_error(self.usual, 2)

    @property
    def mae(self) -> float:
        return self._mean_error(self.predicted, 1)

    @property
    def baseline_mae(self) -> float:
        return self._mean_error(self.usual, 1)

    @property
    def coverage(self) -> float:
        """The share of true numbers within two spreads of the prediction, which should be about 95%."""
        return math.nan if self.classes else float(np.mean(self.errors <= 2 * self.sureness))

    def summary(self) -> dict[str, Any]:
        """The measures as JSON values, with None for one that is undefined."""
        summary: dict[str, Any] = {"method": self.method, "rows": len(self.rows), "unsure_rows": int(self.unsure.sum())}
        for_classes = ("accuracy", "baseline", "balanced_accuracy", "baseline_balanced_accuracy")
        for_numbers = ("r2", "baseline", "rmse", "baseline_rmse", "mae", "baseline_mae", "coverage")
        for name in for_classes if self.classes else for_numbers:
            summary[name] = value if math.isfinite(value := getattr(self, name)) else None
        return summary | ({"classes": self.classes, "confusion": self.confusion.tolist()} if self.classes else {})

    def _errors(self, answers: np.ndarray) -> np.ndarray:
        return (answers != self.truth).astype(float) if self.classes else np.abs(answers - self.truth)

    def _score(self, answers: np.ndarray) -> float:
        if self.classes:
            return float(np.mean(answers == self.truth))
        return 1 - (self._mean_error(answers, 2) / float(self.truth.std())) ** 2 if np.ptp(self.truth) else math.nan

    def _balanced(self, answers: np.ndarray) -> float:
        if not self.classes:
            return math.nan
        which = np.unique(self.truth, return_inverse=True)[1]
        return float(np.mean(np.bincount(which, answers == self.truth) / np.bincount(which)))

    def _mean_error(self, answers: np.ndarray, power: int) -> float:
        return math.nan if self.classes else float(np.mean(self._errors(answers) ** power) ** (1 / power))
