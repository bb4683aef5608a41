import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.columns import Categories
from somviewer.core.monitoring.growth import appended, continued, overlap
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import periods, trajectory
from tests.core.monitoring.plants import NAMES, calibrated, minutes, plant, readings

LINE = sv.Map(sv.Grid(1, 10), np.arange(10.0)[:, None]).with_limit(1.0)


def course(values, time=None, groups=None, period=0):
    """On a map whose unit k is at the value k."""
    data = sv.Dataset(np.array(values, float)[:, None], time=time)
    return trajectory(sv.monitor(LINE, data), Timeline.of(data), groups and Categories.of(groups), period)


def test_a_trail_is_the_tail_up_to_a_time():
    (trail,) = course([0.1, 1.1, 2.1, 3.9, 15, 5]).trails(5, tail=3)
    assert (trail.bmu.tolist(), trail.second_bmu.tolist()) == ([2, 4, 9], [3, 3, 8])
    assert trail.alarm.tolist() == [False, False, True]
    assert course([1, 2]).trails(0, tail=3) == []


def test_it_breaks_at_a_gap_in_time_and_at_an_empty_row():
    (trail,) = course([0, 1, 2, 3, np.nan, 5, 6], minutes([0, 1, 60, 61, 62, 63, 64])).trails(np.inf, 15)
    assert trail.joined.tolist() == [False, True, False, True, False, False, True]


def test_each_group_has_its_own_trail():
    way = course([1, 7, 2, 8, 3, 5], [2001, 2001, 2002, 2002, 2003, 2000], ["a", "b", "a", "b", "a", ""])
    assert {trail.name: trail.bmu.tolist() for trail in way.trails(2002, 15)} == {
        "a": [1, 2],
        "b": [7, 8],
        "(none)": [5],
    }
    assert [trail.name for trail in way.trails(2003, 15, most=2)] == ["a", "b"]
    assert [trail.name for trail in way.trails(2003, 15, only=[2])] == ["(none)"]
    assert not any(trail.joined[0] for trail in way.trails(2003, 15))


def test_periods_map_the_means_of_known_values(monkeypatch):
    monkeypatch.setattr(sv.Dataset, "chunk_rows", 14)
    som, values, batch = calibrated(), readings(300, seed=6), np.arange(300) % 2
    values[::7, 1] = values[60:120, 3] = np.nan
    data = plant(values, first=30)
    way = trajectory(sv.monitor(som, data), Timeline.of(data), Categories.of(map(str, batch)), 3600)
    hours = (30 + np.arange(300)) // 60
    for trail in way.trails(np.inf, 15):
        means = [np.nanmean(values[(hours == hour) & (batch == trail.group)], axis=0) for hour in range(6)]
        assert trail.bmu.tolist() == som.evaluate(means).bmu.tolist()
    assert len(way.moments) == 12


def test_the_periods_on_offer_suit_the_record():
    five_days = sv.Dataset(np.zeros((2400, 1)), time=minutes(3 * np.arange(2400)))
    names = [name for _, name in periods(Timeline.of(five_days))]
    assert (names[0], names[-1], "8 hours" in names) == ("5 minutes", "1 day", True)
    assert periods(Timeline.by(None, 12)) == [(2, "2 rows"), (5, "5 rows")]
    assert periods(Timeline.by(None, 1)) == []


def test_a_grown_table_equals_one_read_whole():
    values, tags, som = readings(9), ["m", "", "c", "m", "z", "a", "", "d", "c"], calibrated()
    whole, old, new = (sv.Dataset(values[part], NAMES, {"tag": tags[part]}) for part in np.s_[:, :5, 4:])
    grown = appended(old, 4, new)
    assert np.array_equal(grown.values, values)
    assert grown.labels["tag"].tolist() == tags
    assert grown.column("tag").cells.names.tolist() == whole.column("tag").cells.names.tolist()
    assert continued(som.evaluate(old), 4, grown).distance == pytest.approx(som.evaluate(whole).distance)
    assert [overlap(old, whole.take(part)) for part in np.s_[:, :4, 1:, 5:]] == [5, 5, 4, 0]
    one_hot = appended(old.with_roles({"tag": "feature"}), 4, new)
    assert np.array_equal(one_hot.values, whole.with_roles({"tag": "feature"}).values, equal_nan=True)
    with pytest.raises(sv.InputError, match="'tag'"):
        appended(old, 5, sv.Dataset(values, NAMES))


def test_growing_shares_memory_and_changes_no_earlier_table():
    values = readings(60)
    rows = [sv.Dataset(row[None], NAMES) for row in values]
    first = appended(sv.Dataset(values[:40], NAMES), 40, rows[40])
    second, branch = appended(first, 41, rows[41]), appended(first, 41, rows[50])
    corrected = appended(second, 41, rows[55])
    assert np.shares_memory(first.values, second.values)
    assert np.array_equal(second.values, values[:42])
    assert np.array_equal([branch.values[41], corrected.values[41]], values[[50, 55]])
