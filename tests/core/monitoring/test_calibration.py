import numpy as np
import pytest

import somviewer as sv
from tests.core.monitoring.plants import NAMES, calibrated, plant, readings


def test_other_data_gives_the_quantile_of_its_own_errors():
    som, other = sv.train(readings(300)), readings(500, seed=5)
    limited = sv.calibrate(som, other, quantile=0.9)
    assert limited.limit == pytest.approx(np.quantile(som.evaluate(other).distance, 0.9))
    assert som.limit is None
    assert np.array_equal(limited.codebook, som.codebook)


def test_training_data_gives_the_errors_of_rows_that_the_map_has_not_seen():
    values = np.random.default_rng(0).normal(size=(5400, 30))
    som = sv.calibrate(sv.train(values[:400]), values[:400])
    assert som.limit > np.quantile(som.evaluate(values[:400]).distance, 0.99)
    found = sv.monitor(som, values[400:])
    assert (found.distance > som.limit).mean() < 0.03
    assert (found.score > som.limit).mean() < 0.02


def test_blocks_follow_the_time_column_and_not_the_file():
    normal = plant(np.cumsum(readings(300) - 10, axis=0))
    som, shuffled = sv.train(normal), normal.take(np.random.default_rng(0).permutation(300))
    assert sv.calibrate(som, shuffled).limit == pytest.approx(sv.calibrate(som, normal).limit)
    assert sv.calibrate(som, normal).limit > 1.2 * np.quantile(som.evaluate(normal).distance, 0.99)


def test_a_sensor_that_moves_in_one_block_only_leaves_the_limit_usable():
    values = readings(400)
    values[:, 0] = 1e-4 * values[:, 1]
    values[:20, 0] += 5
    assert sv.calibrate(sv.train(values), values).limit < 6


def test_rows_of_weight_zero_are_not_normal_operation():
    values, weights = readings(400), np.ones(400)
    values[::20], weights[::20] = 100, 0
    assert sv.calibrate(sv.train(values, weights=weights, scaling=None), values).limit < 5


@pytest.mark.parametrize(
    "train", [sv.grow_cells, sv.train_mscl, lambda x: sv.train(x, algorithm="sequential", epochs=2)]
)
def test_every_algorithm_can_be_calibrated(train):
    values = readings(120)
    som = sv.calibrate(train(values), values)
    assert sv.monitor(som, readings(500, seed=3)).alarm.mean() < 0.05
    assert sv.monitor(som, values + 20).alarm.all()


def test_a_stopped_run_gets_a_limit_that_suits_its_worse_fit():
    values = readings(400)
    som = sv.calibrate(sv.train(values, init="random", progress=lambda snapshot: snapshot.step < 1), values)
    assert sv.monitor(som, readings(2000, seed=3)).alarm.mean() < 0.03


def test_the_limit_is_saved_with_the_map(tmp_path):
    sv.write_map(som := calibrated(), tmp_path / "plant.som.h5")
    assert sv.read_map(tmp_path / "plant.som.h5").limit == som.limit


@pytest.mark.parametrize("quantile", [0, 99, np.nan, "high", True])
def test_a_bad_quantile_is_refused(quantile):
    with pytest.raises(sv.InputError, match="quantile"):
        sv.calibrate(sv.train(readings(30)), readings(30), quantile)


@pytest.mark.parametrize("normal", [readings(6), np.full((50, len(NAMES)), np.nan)])
def test_too_little_normal_data_is_refused(normal):
    with pytest.raises(sv.InputError, match="at least 10 rows"):
        sv.calibrate(sv.train(readings(6)), normal)
