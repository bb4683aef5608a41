import numpy as np
import pytest

import somviewer as sv
from somviewer.core.monitoring.episodes import BLIND
from somviewer.core.monitoring.stream import AlarmStream
from tests.core.monitoring.plants import NAMES, calibrated, faulty, minutes, plant, readings


@pytest.fixture(scope="module")
def som():
    return calibrated()


def on_a_line(errors, time=None):
    """Rows with these errors, against a limit of 1."""
    som = sv.Map(sv.Grid(1, 2), [[0.0], [-9.0]]).with_limit(1.0)
    return sv.episodes(sv.monitor(som, sv.Dataset(np.array(errors, float)[:, None], time=time)))


def test_without_a_limit_it_says_what_is_needed():
    with pytest.raises(sv.InputError, match="calibrate"):
        sv.monitor(sv.train(readings(30)), readings(5))


def test_distance_and_contributions_equal_a_plain_loop():
    mask, values = np.array([1, 2, 0, 1, 0.5, 1]), readings(40, seed=2)
    som = sv.train(readings(100), mask=mask).with_limit(0.8)
    values[::3, 1] = values[::4, 4] = np.nan
    found = sv.monitor(som, values)
    for row, scaled in enumerate(som.scaling.apply(values)):
        terms = np.nan_to_num(scaled - som.codebook) ** 2 * mask * mask.sum() / mask[~np.isnan(scaled)].sum()
        best = terms[terms.sum(1).argmin()]
        assert found.contributions[row] == pytest.approx(best)
        assert found.distance[row] == pytest.approx(best.sum() ** 0.5)
        assert found.alarm[row] == (best.sum() > 0.64)


def test_missing_sensors_do_not_change_the_share_above_the_limit(som):
    values = readings(20_000, seed=4)
    gaps = np.argsort(np.random.default_rng(0).random(values.shape), axis=1) < 2
    whole, partial = sv.monitor(som, values), sv.monitor(som, np.where(gaps, np.nan, values))
    for measure in ("score", "distance"):
        shares = [(getattr(each, measure) > som.limit).mean() for each in (partial, whole)]
        assert shares[0] == pytest.approx(shares[1], rel=0.4)


def test_an_unscaled_map_counts_a_wide_sensor_for_more():
    som = sv.Map(sv.Grid(1, 2), [[0, 0, 0], [1000, 1, 1]]).with_limit(50.0)
    assert sv.monitor(som, [[np.nan, 0, 0], [0, np.nan, np.nan]]).alarm.tolist() == [True, False]


def test_rows_that_cannot_be_judged_are_in_alarm(som):
    values = faulty()[:20]
    values[3], values[10, 1:] = np.nan, np.nan
    found = sv.monitor(som, values)
    assert np.flatnonzero(found.alarm).tolist() == np.flatnonzero(found.is_blind).tolist() == [3, 10]
    assert np.isnan(found.distance[3])
    assert [episode.causes for episode in sv.episodes(found)] == [[], []]
    assert sv.episodes(found).leading.tolist() == [BLIND, BLIND]


def test_episodes_name_their_causes_in_own_units(som):
    found = sv.episodes(sv.monitor(som, plant(faulty())))
    assert [episode.rows.tolist() for episode in found] == [list(range(50, 84)), list(range(120, 139))]
    assert [episode.causes[0].name for episode in found] == found.leading.tolist() == ["pressure", "speed"]
    cause, actual = found[0].causes[0], faulty()[50:55, 2].mean()
    assert (cause.actual, cause.share) == pytest.approx((actual, 1))
    assert cause.expected == pytest.approx(actual - 15, abs=0.5)
    assert found[0].overall_causes[0].actual == pytest.approx(faulty()[50:70, 2].mean())
    assert found.timeline.text(found[0].start) == "2024-03-04 00:50"


def test_a_bare_limit_blames_by_the_distance_to_the_bmu(som):
    found = sv.episodes(sv.monitor(som.replace(limits=None).with_limit(som.limit), plant(faulty())))
    assert [episode.rows.tolist() for episode in found] == [list(range(50, 70)), list(range(120, 125))]
    cause, bmu = found[0].causes[0], found.monitoring.evaluation.bmu[50:55]
    assert (cause.actual, cause.expected) == pytest.approx((faulty()[50:55, 2].mean(), som.prototypes[bmu, 2].mean()))
    assert sum(cause.share for cause in found[0].causes) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(20))
def test_delay_and_hold_equal_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    delay, hold, clear = *random.integers(1, 6, 2), random.uniform(0.5, 1)
    errors = np.abs(np.convolve(random.normal(size=300), np.ones(3) / 2, "same"))
    expected, is_on = [], False
    for row, error in enumerate(errors):
        if row >= delay - 1 and (errors[row - delay + 1 : row + 1] > 1).all():
            is_on = True
        elif row >= hold - 1 and (errors[row - hold + 1 : row + 1] <= clear).all():
            is_on = False
        expected.append(is_on or error > 2)
    som = sv.Map(sv.Grid(1, 2), [[0.0], [-9.0]]).with_limit(1.0, delay=delay, hold=hold, clear=clear)
    assert sv.monitor(som, errors[:, None]).alarm.tolist() == expected


def test_the_onset_counts_the_rows_of_the_delay():
    som = sv.Map(sv.Grid(1, 2), [[0.0], [-9.0]]).with_limit(1.0, delay=3)
    [episode] = sv.episodes(sv.monitor(som, np.array([[0, 1.5, 1.5, 1.5, 1.5, 0]]).T))
    assert (episode.rows.tolist(), episode.onset.tolist()) == ([3, 4], [1, 2, 3, 4])


@pytest.mark.parametrize("rule", [{"delay": 0}, {"hold": 1.5}, {"clear": 2}, {"distance": np.nan}])
def test_a_bad_rule_is_refused(som, rule):
    with pytest.raises(sv.InputError):
        som.with_limit(**rule)


def test_an_episode_ends_after_three_quiet_rows():
    found = on_a_line([0, 2, 0, 0, 3, 0, 0, 0, 2, 0])
    assert [(episode.rows.tolist(), episode.peak) for episode in found] == [([1, 4], 3), ([8], 2)]
    assert [found.at(place) for place in range(10)] == [None, 0, 0, 0, 0, None, None, None, 1, None]
    assert len(quiet := on_a_line([0, 0])) == len(quiet.leading) == 0
    assert quiet.at(1) is None


def test_episodes_follow_time_and_end_at_its_gaps():
    found = on_a_line([2] * 8, minutes([502, 501, 500, 4, 3, 2, 1, 0]))
    assert [episode.rows.tolist() for episode in found] == [[7, 6, 5, 4, 3], [2, 1, 0]]


def test_a_row_without_a_time_keeps_its_alarm():
    assert [episode.rows.tolist() for episode in on_a_line([2, 0, 2], [np.nan, 5, np.nan])] == [[0, 2]]


@pytest.mark.parametrize("batch", [1, 7, 200])
def test_a_stream_tells_of_each_episode_once(som, batch):
    values = faulty(300)
    values[180:240, 0], values[205:215, 1] = values[180, 0], 30
    stream, data = AlarmStream(som), sv.Dataset(values, NAMES)
    told = [each for start in range(0, 300, batch) for each in stream.feed(data.take(slice(start, start + batch)))]
    starts = [notice.before + notice.place for notice in told if notice.event == "alarm"]
    assert starts == [episode.rows[0] for episode in sv.episodes(sv.monitor(som, data))] == [50, 120, 194, 205, 229]
    assert [notice.before + notice.place for notice in told if notice.event == "normal"] == [86, 141, 242]
