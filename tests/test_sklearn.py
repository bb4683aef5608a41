"""The scikit-learn estimator."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

import somviewer as sv
from somviewer.resources import resource
from somviewer.sklearn import SOM


@pytest.fixture(scope="module")
def iris():
    return sv.read_data(resource("examples", "iris.csv"))


# scikit-learn 1.6's own decorator hands pytest a generator, which pytest has deprecated.
@pytest.mark.parametrize(("estimator", "check"), list(estimator_checks_generator(SOM())))
def test_it_passes_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


def test_it_gives_the_map_and_the_distances_of_train(iris):
    rows = iris.values[:].copy()
    rows[::7, 1] = np.nan
    estimator = SOM(sv.Grid(4, 5), options={"mask": [1, 2, 0.5, 1]}).fit(rows)
    ev = sv.train(rows, sv.Grid(4, 5), mask=[1, 2, 0.5, 1]).evaluate(rows)
    assert_array_equal(estimator.predict(rows), ev.bmu)
    assert_array_equal(estimator.transform(rows).argmin(1), ev.bmu)
    assert_allclose(estimator.transform(rows).min(1), ev.distance, atol=1e-7)


def test_it_feeds_a_classifier_in_a_pipeline(iris):
    pipeline = make_pipeline(SOM(sv.Grid(4, 5)), LogisticRegression(max_iter=1000))
    assert cross_val_score(pipeline, iris.values[:], iris.labels["species"], cv=3).mean() > 0.85
