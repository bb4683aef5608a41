"""A self-organizing map as a scikit-learn estimator. It needs the extra `sklearn`."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics.pairwise import nan_euclidean_distances
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.grid import Grid
from somviewer.core.training.algorithms import train


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """`predict` gives each row's best-matching unit, and `transform` its distance to every unit.

    grid: a `Grid`; by default one that suits the rows.
    algorithm, epochs, radius, scaling: as in `somviewer.train`.
    options: further keyword arguments of `somviewer.train`.

    NaN is a missing value. After `fit`, `map_` is the `Map` and `labels_` has the training rows' units.
    """

    def __init__(
        self,
        grid: Grid | None = None,
        *,
        algorithm: str = "batch",
        epochs: int | None = None,
        radius: tuple[float, float] | None = None,
        scaling: str | None = "auto",
        options: dict[str, Any] | None = None,
        random_state: Any = 0,
    ) -> None:
        self.grid, self.algorithm, self.epochs, self.radius = grid, algorithm, epochs, radius
        self.scaling, self.options, self.random_state = scaling, options, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        data, state = self._dataset(X, reset=True), self.random_state
        seed = state if isinstance(state, int) else int(check_random_state(state).randint(2**31 - 1))
        options: dict[str, Any] = {name: getattr(self, name) for name in ("algorithm", "epochs", "radius", "scaling")}
        options |= {"seed": seed, **(self.options or {})}
        self.map_ = train(data, self.grid, **options)
        self.labels_, self._n_features_out = self.map_.evaluate(data).bmu.astype(np.intp), self.map_.units
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's unit, or -1 for a row with no known value."""
        return self._evaluate(X).bmu.astype(np.intp)

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        return self.fit(X).labels_

    def transform(self, X: Any) -> np.ndarray:
        """Rows x units: the distances in scaled units over each row's known values, or NaN if it has none."""
        check_is_fitted(self)
        roots = np.sqrt(self.map_.mask)
        rows = self.map_.scaling.apply(self._dataset(X).values[:]) * roots
        # scikit-learn makes up for missing values, and a map does not.
        known = np.sqrt((~np.isnan(rows)).mean(1, keepdims=True))
        return nan_euclidean_distances(rows, self.map_.codebook * roots) * known

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the quantization error, so that higher is better."""
        return -self._evaluate(X).quantization_error

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _evaluate(self, X: Any) -> Evaluation:
        check_is_fitted(self)
        return self.map_.evaluate(self._dataset(X))

    def _dataset(self, X: Any, reset: bool = False) -> Dataset:
        """Every column is a feature, whatever its name."""
        rules = {"dtype": np.float64, "ensure_all_finite": "allow-nan", "ensure_min_samples": 1 + reset}
        return Dataset(validate_data(self, X, reset=reset, **rules), getattr(self, "feature_names_in_", None))
