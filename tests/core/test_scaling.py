import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv
from somviewer.core.data import statistics
from somviewer.core.data.scaling import SCALINGS, Scaling, Step
from somviewer.core.data.statistics import column_statistics, data_hash
from somviewer.core.principal import principal_axes
from tests.core import slow

VALUES = slow.with_gaps(slow.clustered(300, 3))


def fitted(method, values=VALUES):
    return Scaling.fit(method, column_statistics(sv.Dataset(values)))


@pytest.mark.parametrize("method", [*SCALINGS, None])
def test_scaling_can_be_undone_and_keeps_missing_values(method):
    scaled = fitted(method).apply(VALUES)
    assert_array_equal(np.isnan(scaled), np.isnan(VALUES))
    assert_allclose(fitted(method).undo(scaled), VALUES, atol=1e-9)


@pytest.mark.parametrize("method", SCALINGS)
@pytest.mark.parametrize("seen", [[0, 1, 2, 7], [3, 3]])
def test_values_beyond_the_training_range_stay_apart(method, seen):
    scaled = fitted(method, np.array(seen)[:, None]).apply(np.array([[-20], [-5], [3], [9], [20]]))
    assert (np.diff(scaled[:, 0]) > 0).all()


def test_several_steps_apply_in_order():
    scaling = Scaling(((Step("log", [1]), Step("zscore", [1, 2])),))
    assert_allclose(scaling.apply(np.array([[np.e**3]])), 1)
    assert_allclose(scaling.undo(np.ones((1, 1))), np.e**3)


@pytest.mark.parametrize("step", [("zscore", [1, 0]), ("range", [1]), ("log", [np.nan]), ("rank", [2, 1])])
def test_damaged_parameters(step):
    with pytest.raises(sv.InputError, match="damaged"):
        Step(*step)


@pytest.mark.parametrize("offset", [0, 1e12])
def test_statistics_over_many_chunks_keep_their_digits(offset, monkeypatch):
    monkeypatch.setattr(statistics, "SCAN_VALUES", 8)
    values = VALUES + offset
    found = column_statistics(sv.Dataset(values))
    assert_array_equal(found.count, (~np.isnan(values)).sum(0))
    assert_array_equal([found.minimum, found.maximum], [np.nanmin(values, 0), np.nanmax(values, 0)])
    assert_allclose(found.mean, offset + np.nanmean(values - offset, 0), rtol=1e-14)
    assert_allclose(found.deviation, np.nanstd(values - offset, 0, ddof=1), rtol=1e-13)


def test_the_hash_knows_the_rows_in_any_order_and_precision():
    def of(values):
        return data_hash(sv.Dataset(values))

    assert of(VALUES) == of(VALUES[::-1]) == of(VALUES.astype(np.float32))
    assert len({of(VALUES), of(VALUES[1:]), of(VALUES * 1.001), of(VALUES[:, ::-1])}) == 4
    assert of([[0.0], [1]]) == of([[-0.0], [1]])


@pytest.mark.parametrize(("rows", "features"), [(200, 5), (200, 300), (4, 300)])
def test_principal_axes_agree_with_a_singular_value_decomposition(rows, features):
    values = 1e6 + slow.clustered(rows, features)
    _, singular, axes = np.linalg.svd(values - values.mean(0), full_matrices=False)
    found = principal_axes(values)
    assert_allclose(found.variances, singular[:2] ** 2 / rows, rtol=1e-6)
    assert_allclose(np.abs((found.axes * axes[:2]).sum(1)), 1, rtol=1e-6)
    assert found.total_variance == pytest.approx(values.var(0).sum())
    assert (found.axes.max(1) > -found.axes.min(1)).all()
