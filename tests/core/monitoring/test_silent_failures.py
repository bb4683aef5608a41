"""Faults that the distance to the BMU does not show, and normal data that would blunt the limit."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.monitoring.causes import Cause
from somviewer.core.monitoring.heartbeat import SILENT, Heartbeat
from tests.core.monitoring.plants import NAMES, calibrated, faulty, plant, readings, write_csv


def watching(normal, **options):
    return sv.calibrate(sv.train(normal), normal, **options)


def quiet(rows=200):
    return 10 + 0.5 * (readings(rows, seed=1) - 10)


def told(som, data, **options):
    """Each alarm's first and last row, and its first cause's name and kind."""
    found = sv.episodes(sv.monitor(som, data, **options))
    return [(*each.rows[[0, -1]].tolist(), each.causes[0].name, each.causes[0].kind) for each in found]


@pytest.mark.parametrize("second_mode", [300, 50])
def test_rows_halfway_between_two_modes_are_in_alarm(second_mode):
    shift, values = np.array([30, 0, -30, 0, 30, 0]), readings(600)
    values[-second_mode:] += shift
    som = watching(values)
    assert [sv.monitor(som, quiet() + share * shift).alarm.mean() for share in (0, 0.5, 1)] == [0, 1, 0]


def test_the_inside_of_a_cycle_is_in_alarm():
    random = np.random.default_rng(0)
    angle = np.arange(2000) / 7
    ring = np.column_stack([np.cos(angle), np.sin(angle)]) + 0.03 * random.normal(size=(2000, 2))
    som = watching(ring[:1000])
    assert sv.monitor(som, ring[1000:]).alarm.mean() < 0.03
    assert sv.monitor(som, 0.6 * ring[1000:]).alarm.mean() > 0.99


def test_a_broken_relation_is_caught_though_each_sensor_is_in_its_range():
    values = np.random.default_rng(0).normal(size=(700, 8))
    values[:, 1] = values[:, 0] + 0.02 * values[:, 1]
    som, new = watching(values[:500]), values[500:] / 2
    new[100:, 1] += 0.4
    found = sv.monitor(som, new)
    assert found.alarm.tolist() == [False] * 100 + [True] * 100
    assert not (found.distance > som.limit).any()


def test_one_sensors_dropout_is_left_out_unless_it_is_kept():
    values = readings(500)
    values[100:108, 3] = -40
    som, kept = watching(values), watching(values, keep=True)
    assert som.limits.normal.left_out_text == "8 rows far from normal were left out of the limit (101–108)."
    assert not len(kept.limits.normal.left_out)
    assert [sv.monitor(each, values[100:108]).alarm.all() for each in (som, kept)] == [True, False]
    assert all(sv.monitor(each, quiet() + 4 * np.eye(6)[2]).alarm[5:].all() for each in (som, kept))


def test_wild_rows_are_found_beyond_the_sample_of_large_data():
    values = readings(60_000)
    values[5000::9000] = 0
    assert set(range(5000, 60_000, 9000)) <= set(watching(values).limits.normal.left_out.tolist())


@pytest.mark.parametrize("step", [1, 0.01])
def test_a_constant_that_moves_is_in_alarm(step):
    def with_valve(values, valve):
        return sv.Dataset(np.column_stack([values, valve]), [*NAMES, "valve"])

    som, valve = watching(with_valve(readings(400), np.full(400, 0.3))), np.full(200, 0.3, np.float32)
    valve[60:70] += step
    assert told(som, with_valve(quiet(), valve)) == [(60, 69, "valve", "moved")]


def test_a_category_that_was_never_seen_is_in_alarm():
    def with_feed(values, feed):
        return plant(values, labels={"feed": feed}).with_roles({"feed": "feature"})

    som = watching(with_feed(readings(400), ["A", "B"] * 200))
    new = with_feed(quiet(), ["A", "B"] * 50 + ["C"] * 10 + ["A"] * 90)
    assert told(som, new) == [(100, 109, "feed", "unseen")]
    found = sv.episodes(sv.monitor(som, new))
    assert (found[0].causes[0].finding, found.leading[0]) == ("'C' was never seen", "feed")


@pytest.mark.parametrize(("value", "first", "kind"), [(10.0, 64, "frozen"), (np.nan, 64, "dead")])
def test_a_frozen_or_dead_sensor_is_reported(value, first, kind):
    values = quiet()
    values[50:120, 1] = value
    som = calibrated().with_limit(50.0)
    assert told(som, plant(values)) == [(first, 119, "level", kind)]


def test_a_sensor_that_is_slow_in_normal_operation_is_not_frozen():
    values = readings(600)
    values[:, 1] = np.repeat(values[::20, 1], 20)
    assert not sv.monitor(watching(values[:400]), values[400:]).sensor_faults(np.arange(200))


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_a_sensor_may_rest_at_zero_for_a_night_and_at_no_other_value(noise):
    values, hours = readings(800), np.arange(800) % 80
    values[:, 1] = np.where(hours < 40, noise * values[:, 0], values[:, 1])
    som = watching(plant(values)).with_limit(50.0)
    values[hours < 40, 1] = 0
    assert told(som, plant(values)) == []
    values[45:75, 1], values[400:600, 1] = 10, 0
    assert told(som, plant(values)) == [(59, 74, "level", "frozen"), (519, 599, "level", "frozen")]


def test_a_dead_sensor_hides_no_other_alarm():
    values = quiet()
    values[20:, 1], values[100:110, 2] = np.nan, 30
    assert [each[2:] for each in told(calibrated(), plant(values))] == [
        ("level", "dead"),
        ("pressure", "deviation"),
        ("level", "dead"),
    ]
    assert [cause.name for cause in sv.episodes(sv.monitor(calibrated(), plant(values)))[1].sensor_faults] == ["level"]


def test_a_column_that_is_declared_absent_is_not_dead():
    assert told(calibrated(), sv.Dataset(quiet()[:, 1:], NAMES[1:]), absent="missing") == []


def test_a_short_spike_does_not_hide_the_long_fault():
    values = quiet()
    values[50:, 0] += 10
    values[100:103, 5] += 1e5
    [episode] = sv.episodes(sv.monitor(calibrated(), plant(values)))
    assert episode.overall_causes[0].name == "flow"
    assert episode.overall_causes[0].share > 0.9


def test_a_sensor_that_swings_both_ways_is_not_shown_at_its_mean():
    values = quiet()
    values[50:, 0] += 10 * (-1) ** np.arange(150)
    cause = sv.episodes(sv.monitor(calibrated(), plant(values)))[0].overall_causes[0]
    assert abs(cause.actual - cause.expected) == pytest.approx(10, abs=1)


def test_actual_and_expected_never_read_alike():
    assert Cause("temperature", 1, 120.43, 120.41).finding == "120.430, expected 120.410"


def test_the_band_holds_normal_rows_and_not_faulty_ones():
    values = readings(600, seed=2)
    values[500:, 2] += 8
    low, expected, high = sv.monitor(calibrated(), plant(values)).evidence(np.arange(600)).band(2)
    is_inside = (low < values[:, 2]) & (values[:, 2] < high)
    assert is_inside[:500].mean() > 0.97
    assert not is_inside[500:].any()
    assert (values[500:, 2] - expected[500:]).mean() == pytest.approx(8, abs=0.3)


def test_a_feed_is_silent_after_three_of_its_own_intervals():
    heartbeat, troubles = Heartbeat(0), {}
    for now in range(200):
        heartbeat.beat(now, now in (0, 4, 24, 44, 64))
        troubles[now] = heartbeat.trouble
    assert [troubles[now] for now in (4, 63, 123, 124)] == [None, None, None, SILENT]
    assert heartbeat.reason == "No new row for 2 min."


def test_a_file_that_cannot_be_read_is_reported_after_a_moment():
    heartbeat, troubles = Heartbeat(0, patience=600), []
    for now, problem in enumerate([None, "Gone.", None, "Gone.", "Gone.", None]):
        heartbeat.beat(now, False, problem)
        troubles.append(heartbeat.trouble)
    assert troubles == [None, None, None, None, "Gone.", None]


@pytest.mark.parametrize("rows", [None, np.arange(50, 400)])
def test_rows_that_a_table_has_gained_since_training_are_not_taken_for_normal(rows, tmp_path):
    normal, grown = plant(readings(400)), plant(np.vstack([readings(400), faulty()]))
    sv.write_map(sv.train(normal, rows=rows), tmp_path / "plant.som.h5")
    som = sv.read_map(tmp_path / "plant.som.h5")
    later, expected = sv.calibrate(som, grown, keep=True), sv.calibrate(som, normal, keep=True)
    assert (later.limit, later.limits.normal.rows) == (expected.limit, expected.limits.normal.rows)
    assert [each[2] for each in told(later, plant(faulty()))] == ["pressure", "speed"]
    assert sv.calibrate(som, plant(readings(600, seed=5))).limits.normal.rows == 600


def test_rows_in_which_an_alarm_waits_to_clear_blame_no_other_sensor():
    som = calibrated()
    now = [sv.episodes(sv.monitor(som, plant(faulty()[:end]))) for end in (70, 72, 80)]
    assert [(each.is_active, each.current) for each in now] == [(True, "pressure"), (True, "pressure"), (True, "")]
    table = {column.name: column.array() for column in sv.row_table(som.evaluate(plant(faulty())))}
    assert table["alarm"][80] and table["alarm"][135]
    assert set(table["alarm_cause"][:100]) == {"", "pressure"}
    assert set(table["alarm_cause"][100:]) == {"", "speed"}


def test_a_sensor_that_says_off_in_a_whole_file_is_dead(tmp_path):
    values = quiet(40)
    values[:, 1] = -777
    path = write_csv(tmp_path / "day.csv", values)
    path.write_text(path.read_text().replace("-777.0", "Off"))
    assert told(calibrated(), sv.read_data(path)) == [(14, 39, "level", "dead")]
    path.write_text(path.read_text().replace("Off", "high"))
    with pytest.raises(sv.InputError, match="needs numbers"):
        sv.monitor(calibrated(), sv.read_data(path))


def solar_array(days, seed):
    """Irradiance, power, current and a temperature. Most rows are night, so the first three get logarithms."""
    random, hour = np.random.default_rng(seed), np.arange(96 * days) % 96 / 4
    sun = 1000 * np.maximum(np.cos((hour - 12) / 2.6), 0) * (abs(hour - 12) < 5) * random.uniform(0.3, 1, len(hour))
    noise = random.normal(size=(4, len(hour)))
    return np.column_stack([sun + 5 * noise[0], 5 * sun + 30 * noise[1], sun / 60 + 0.1 * noise[2], noise[3]])


def test_a_logarithm_hides_no_broken_straight_relation(tmp_path):
    sv.write_map(watching(solar_array(5, 0)), tmp_path / "solar.som.h5")
    som, day = sv.read_map(tmp_path / "solar.som.h5"), solar_array(1, 1)
    assert som.scaling.transform(1) == "log"
    assert not sv.monitor(som, day).alarm.any()
    sunny = np.flatnonzero(day[:, 0] > 500)
    day[sunny, 1] *= 0.85
    found = sv.monitor(som, day)
    assert (found.score[sunny] > som.limit).all()
    cause = found.causes(sunny)[0]
    assert cause.name == som.names[1] and cause.expected == pytest.approx(cause.actual / 0.85, rel=0.02)
    low, expected, high = found.evidence(sunny).band(1)
    assert expected == pytest.approx(5 * day[sunny, 0], rel=0.05) and (day[sunny, 1] < low).all() and (low < high).all()


def test_a_broken_relation_between_logarithms_is_still_caught():
    random = np.random.default_rng(0)
    values = np.exp(1.5 * random.normal(size=(1500, 1)) * [1, 0.8, 1.2, -1] + 0.05 * random.normal(size=(1500, 4)))
    som, new = watching(values[:1000]), values[1000:]
    assert (sv.monitor(som, new).score > som.limit).mean() < 0.03
    assert (sv.monitor(som, new * [1, 0.6, 1, 1]).score > som.limit).mean() > 0.9
