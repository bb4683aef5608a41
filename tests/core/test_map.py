import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somviewer as sv

SOM = sv.Map(sv.Grid(1, 3), [(0, 0), (10, 0), (1, 4)], [4, 0])
ROWS = [(0.25, 3), (0, 0), (9, np.nan), (np.nan, 1)]


def test_errors_per_row_per_unit_and_without_the_mask():
    ev = SOM.evaluate(ROWS)
    assert_array_equal([ev.bmu, ev.second_bmu], [[0, 0, 1, -1], [2, 2, 2, -1]])
    assert_array_equal(ev.distance, [0.5, 0, 2, np.nan])
    assert_allclose(ev.unweighted_distance, [np.hypot(0.25, 3), 0, 1, np.nan])
    assert ev.unweighted_quantization_error == pytest.approx((np.hypot(0.25, 3) + 1) / 3)
    assert_array_equal(ev.row_goodness, [38.5, 38, 20, np.nan])
    assert_array_equal(ev.per_unit(ev.distance), [0.25, 2, np.nan])
    assert_array_equal(ev.per_unit(ev.distance, "max"), [0.5, 2, np.nan])
    assert (ev.hits.tolist(), ev.topographic_errors_per_unit.tolist()) == ([2, 1, 0], [2, 0, 0])


def test_with_no_row_mapped_every_mean_is_undefined():
    ev = SOM.evaluate(ROWS[3:])
    assert np.isnan([ev.quantization_error, ev.topographic_error, ev.goodness, SOM.distortion(ROWS[3:])]).all()


def test_new_data_is_scaled_as_the_training_data_was():
    values = np.random.default_rng(0).normal(50, 9, (80, 2))
    som = sv.train(values)
    assert_array_equal(som.evaluate(values[:3]).bmu, som.evaluate(values).bmu[:3])
    assert som.evaluate(som.prototypes).quantization_error < 1e-12


def test_a_map_cannot_be_changed():
    codebook = np.zeros((2, 1))
    som = sv.Map(sv.Grid(1, 2), codebook)
    codebook[0] = 1
    assert not som.codebook.any()
    with pytest.raises(ValueError, match="read-only"):
        som.codebook[0] = 1


def test_a_map_travels_between_processes():
    som = sv.train(ROWS, kernel="ep")
    copy = pickle.loads(pickle.dumps(som))
    assert (copy.kernel, copy.evaluate(ROWS).goodness) == ("ep", som.evaluate(ROWS).goodness)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: sv.Map((1, 3), SOM.codebook), "needs a Grid"),
        (lambda: sv.Map(SOM.grid, [[0], [1]]), "3 units"),
        (lambda: sv.Map(SOM.grid, [[0], [np.inf], [1]]), "r0 c1"),
        (lambda: SOM.replace(mask=[1, -1]), "at least 0"),
        (lambda: SOM.evaluate([[1, 2, 3]]), "2 features but data has 3"),
        (lambda: SOM.path(0, 3), "0 to 2"),
        (lambda: SOM.u_matrix(statistic="sum"), "Unknown statistic"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(sv.InputError, match=message):
        work()


def test_paths_do_not_depend_on_how_the_rows_are_cut_into_chunks(monkeypatch):
    random = np.random.default_rng(0)
    som, values = sv.Map(sv.Grid(4, 5), random.normal(size=(20, 2))), random.normal(size=(100, 2))
    values[[3, *range(14, 21)]] = np.nan
    whole = som.evaluate(values).path_length
    monkeypatch.setattr("somviewer.core.maps.paths._PAIR_ROWS", 7)
    np.testing.assert_array_equal(som.evaluate(values).path_length, whole)
