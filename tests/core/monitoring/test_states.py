import numpy as np
import pytest

import somviewer as sv
from somviewer.core.monitoring.calibration import MOST_SENSORS
from somviewer.core.monitoring.states import States
from tests.core.monitoring.plants import calibrated, faulty, plant, readings


@pytest.mark.parametrize("seed", range(5))
def test_a_fit_with_gaps_equals_the_textbook_formulas(seed):
    random = np.random.default_rng(seed)
    mixing = random.normal(size=(7, 12))
    states = States(100 * random.normal(size=(3, 7)), mixing @ mixing.T)
    own = random.integers(3, size=60)
    values = states.centres[own] + random.normal(size=(60, 12)) @ mixing.T
    values[:, 2:][random.random((60, 5)) < 0.4] = np.nan
    fit, covariance = states.fit(values), states.covariance
    assert fit.state.tolist() == own.tolist()
    for row, residual in enumerate(values - states.centres[own]):
        gap, known = np.isnan(residual), ~np.isnan(residual)
        inverse = np.linalg.inv(covariance[known][:, known])
        slopes = covariance[gap][:, known] @ inverse
        assert fit.square[row] == pytest.approx(residual[known] @ inverse @ residual[known])
        assert fit.residual[row, gap] == pytest.approx(slopes @ residual[known])
        left = covariance[gap][:, gap] - slopes @ covariance[known][:, gap]
        assert fit.variance[row, gap] == pytest.approx(np.diag(left))


def test_one_cloud_is_one_state():
    assert len(calibrated().limits.normal.states.centres) == 1


def test_a_map_with_thousands_of_units_finds_the_modes():
    values = readings(4000) + 12 * np.isin(np.arange(4000) // 100, [7, 19, 31])[:, None] * [1, 0, -1, 0, 0, 1]
    som = sv.calibrate(sv.Map(sv.Grid(50, 60), values[:3000]), values)
    halfway = readings(100, seed=4) + np.array([6, 0, -6, 0, 0, 6])
    assert len(som.limits.normal.states.centres) == 2
    assert sv.monitor(som, values).alarm.mean() < 0.03 and sv.monitor(som, halfway).alarm.all()


def test_gaps_in_normal_data_leave_the_covariance_as_it_is():
    values = readings(3000)
    thinned = np.where(np.random.default_rng(1).random(values.shape) < 0.3, np.nan, values)
    som = sv.train(values)
    whole, partial = (sv.calibrate(som, each).limits.normal.states for each in (values, thinned))
    assert np.linalg.eigvalsh(partial.covariance) == pytest.approx(np.linalg.eigvalsh(whole.covariance), rel=0.3)


@pytest.mark.parametrize("sensors", [1, 120, MOST_SENSORS + 1])
def test_any_number_of_sensors_can_be_watched(sensors):
    values = np.random.default_rng(0).normal(size=(400, sensors))
    som = sv.calibrate(sv.train(values[:100]), values[:100])
    assert sv.monitor(som, values[100:]).alarm.mean() < 0.15
    assert sv.episodes(sv.monitor(som, values[100:] + 9))[0].rows.tolist() == list(range(300))


def test_a_saved_map_gives_the_same_verdicts(tmp_path):
    som = calibrated().with_limit(delay=5)
    sv.write_map(som, tmp_path / "plant.som.h5")
    before, after = (sv.monitor(each, plant(faulty())) for each in (som, sv.read_map(tmp_path / "plant.som.h5")))
    assert np.array_equal(before.score, after.score)
    assert np.array_equal(before.alarm, after.alarm)
    assert after.limits.delay == 5
