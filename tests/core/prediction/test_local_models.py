import numpy as np
import pytest
from numpy.testing import assert_allclose

from somviewer.core.prediction import imputation, local_models
from somviewer.core.prediction.local_models import Examples, blended, fit_models


@pytest.fixture
def examples():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(60, 3))
    outputs = np.column_stack([np.sin(2 * inputs[:, 0]), inputs[:, 1] * inputs[:, 2]])
    nearest = np.argsort(((inputs[:, None] - inputs[:9]) ** 2).sum(2), 1)[:, :3]
    return Examples(inputs, outputs, random.uniform(0.5, 2, 60), nearest, inputs[:9])


def slow_prediction(examples, row, size, penalty, without):
    """The blend of one weighted ridge regression per unit, each fitted from scratch."""
    design, found = np.column_stack([np.ones(60), examples.inputs]), 0
    for share, unit in zip(local_models.BLEND, examples.nearest[row], strict=True):
        ranks = np.argsort(np.argsort(((examples.codebook - examples.codebook[unit]) ** 2).sum(1)))
        weights = examples.weights * np.exp(-ranks / size)[examples.nearest[:, 0]]
        weights[without] = 0
        weighted = design.T * weights
        model = np.linalg.solve(weighted @ design + np.diag([0, *[penalty] * 3]), weighted @ examples.outputs)
        found = found + share * design[row] @ model
    return found


@pytest.mark.parametrize(("size", "penalty"), [(2, 0.01), (4, 10.0), (np.inf, 1.0)])
def test_models_and_left_out_rows_equal_fits_from_scratch(examples, monkeypatch, size, penalty):
    monkeypatch.setattr(local_models, "SIZES", (size,))
    monkeypatch.setattr(local_models, "PENALTIES", np.array([penalty]))
    checked = np.arange(0, 60, 3)
    coefficients, left_out = fit_models(examples, checked)
    models = blended(coefficients, examples.nearest[checked])
    fitted = models[:, 0] + np.einsum("ri,rio->ro", examples.inputs[checked], models[:, 1:])
    assert_allclose(fitted, [slow_prediction(examples, row, size, penalty, []) for row in checked], atol=1e-9)
    assert_allclose(left_out, [slow_prediction(examples, row, size, penalty, [row]) for row in checked], atol=1e-9)


def test_the_stack_beats_each_of_its_members(examples, monkeypatch):
    def error():
        left_out = fit_models(examples, np.arange(60))[1]
        return examples.weights @ ((left_out - examples.outputs) ** 2).sum(1)

    stacked = error()
    for size in local_models.SIZES:
        monkeypatch.setattr(local_models, "SIZES", (size,))
        assert stacked <= error() * (1 + 1e-6)


def test_gaps_get_the_conditional_mean_and_variance():
    random = np.random.default_rng(1)
    root = random.normal(size=(5, 5))
    covariance, rows, slopes = root @ root.T, random.normal(size=(30, 5)), random.normal(size=(30, 5, 2))
    gaps = random.random(rows.shape) < 0.4
    filled = imputation.fill_gaps(np.where(gaps, np.nan, rows), np.linalg.inv(covariance))
    variances = imputation.gap_variance(gaps, slopes, np.linalg.inv(covariance))
    for row, gap, own, slope, variance in zip(rows, gaps, filled, slopes, variances, strict=True):
        gain = covariance[gap][:, ~gap] @ np.linalg.inv(covariance[~gap][:, ~gap])
        assert_allclose(own[gap], gain @ row[~gap], atol=1e-8)
        rest = covariance[gap][:, gap] - gain @ covariance[~gap][:, gap]
        assert variance == pytest.approx(np.trace(slope[gap].T @ rest @ slope[gap]), abs=1e-8)


def test_the_covariance_is_found_through_gaps():
    random = np.random.default_rng(2)
    covariance = np.array([[1, 0.9, 0], [0.9, 1, 0], [0, 0, 4]])
    rows = random.multivariate_normal(np.zeros(3), covariance, 3000)
    rows[random.random(rows.shape) < 0.2] = np.nan
    assert_allclose(np.linalg.inv(imputation.fit_precision(rows)), covariance, atol=0.15)
