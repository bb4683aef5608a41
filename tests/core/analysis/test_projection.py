import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

import somviewer as sv


def test_two_features_that_count_keep_their_masked_distances(ev):
    projection = sv.project(ev.map, ev.data)
    rows = np.where(np.isnan(ev.data.values), ev.map.codebook[ev.bmu], ev.data.values)[ev.is_mapped]
    expected = cdist(rows, ev.map.codebook, w=ev.map.mask)
    assert projection.rows.dtype == np.float32
    assert cdist(projection.rows[ev.is_mapped], projection.units) == pytest.approx(expected, abs=1e-5)
    assert np.isnan(projection.rows[~ev.is_mapped]).all()
    assert sum(projection.explained) == pytest.approx(1)


def test_it_equals_a_singular_value_decomposition_far_from_the_origin():
    values = np.random.default_rng(0).normal(size=(200, 4)) * [1, 5, 2, 0.5] + 1e9
    projection = sv.project(sv.Map(sv.Grid(2, 2), values[:4]), values)
    left, spread, _ = np.linalg.svd(values - values.mean(0), full_matrices=False)
    assert np.abs(projection.rows) == pytest.approx(np.abs(left * spread)[:, :2], abs=1e-4)
    assert projection.explained == pytest.approx((spread**2 / (spread**2).sum())[:2])


def test_without_data_the_axes_are_the_codebooks(ev):
    projection = sv.project(ev.map)
    assert projection.rows is None
    assert pdist(projection.units) == pytest.approx(pdist(ev.map.codebook, w=ev.map.mask))


def test_one_feature_and_no_usable_row():
    projection = sv.project(sv.Map(sv.Grid(1, 3), [[0], [1], [2]]), [[np.nan]])
    assert projection.units.tolist() == [[-1, 0], [0, 0], [1, 0]]
    assert np.isnan(projection.rows).all()
    assert projection.explained == (1, 0)
