"""Frequencies, transitions and composites, against slow and obvious counts."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import linregress

import somviewer as sv

# A row's value is its unit.
SOM = sv.Map(sv.Grid(1, 3, "rect"), [[0.0], [1], [2]], names=["x"])
DAYS = np.arange("2000-01-01", "2006-01-01", dtype="M8[D]")
UNITS = np.random.default_rng(0).integers(0, 3, len(DAYS))


def evaluated(units, time, **labels):
    return SOM.evaluate(sv.Dataset(np.array(units, float)[:, None], ["x"], labels, time))


def test_frequencies_by_month_season_and_year():
    ev, dates = evaluated(UNITS, DAYS), DAYS.tolist()
    for by, period in (
        ("month", lambda d: d.month - 1),
        ("season", lambda d: d.month % 12 // 3),
        ("year", lambda d: d.year - 2000),
    ):
        found = sv.frequencies(ev, by)
        counts = np.zeros_like(found.counts)
        np.add.at(counts, (list(map(period, dates)), UNITS), 1)
        np.testing.assert_allclose(found.shares, counts / counts.sum(1, keepdims=True))
    fits = [linregress(range(6), shares) for shares in found.shares.T]
    assert found.periods[0] == "2000"
    np.testing.assert_allclose([found.trend, found.p_value], np.transpose([(fit.slope, fit.pvalue) for fit in fits]))


def test_an_incomplete_year_makes_no_trend():
    is_summer = np.isin(DAYS.astype("M8[M]").astype(int) % 12, [5, 6, 7])
    found = sv.frequencies(evaluated(is_summer[:-250], DAYS[:-250]), "year")
    assert found.is_complete.tolist() == [True] * 5 + [False]
    assert np.abs(found.trend).max() < 1e-3 and found.p_value[2] == 1
    assert np.isnan(sv.frequencies(evaluated(UNITS[:700], DAYS[:700]), "year").trend).all()


def test_a_winter_counts_with_the_year_of_its_january():
    winter = np.isin(DAYS.astype("M8[M]").astype(int) % 12, [11, 0, 1])
    found = sv.frequencies(evaluated(UNITS[winter], DAYS[winter]), "year")
    assert found.counts.sum(1).tolist() == [60, 90, 90, 90, 91, 90, 31]
    assert found.is_complete.tolist() == [False, *[True] * 5, False]


def test_transitions_cross_no_gap_and_no_row_without_a_bmu_in_any_order_of_rows():
    random = np.random.default_rng(1)
    kept = np.flatnonzero(random.random(len(DAYS)) < 0.9)
    units = np.where(random.random(len(DAYS)) < 0.05, np.nan, UNITS)
    matrix = np.zeros((3, 3), int)
    for a, b in pairwise(kept):
        if b == a + 1 and np.isfinite(units[[a, b]]).all():
            matrix[UNITS[a], UNITS[b]] += 1
    found = sv.transitions(evaluated(units[(order := random.permutation(kept))], DAYS[order]))
    np.testing.assert_array_equal(found.matrix, matrix)
    np.testing.assert_allclose(found.persistence, matrix.diagonal() / matrix.sum(1))
    np.testing.assert_allclose(found.duration, matrix.sum(1) / (matrix.sum(1) - matrix.diagonal()))
    assert found.targets[found.likeliest].tolist() == (matrix * (1 - np.eye(3))).argmax(1).tolist()
    assert found.gaps == np.count_nonzero(np.diff(kept) > 1)


def test_winter_months_do_not_follow_each_other_across_the_summer():
    months = np.arange("2000-12", "2010-03", dtype="M8[M]")
    months = months[np.isin(months.astype(int) % 12, [11, 0, 1])].astype("M8[D]")
    found = sv.transitions(evaluated(np.zeros(30), months))
    assert (found.counts.sum(), found.gaps) == (20, 9)
    np.testing.assert_array_equal(found.persistence, [1, np.nan, np.nan])


def test_series_that_share_their_years_are_told_apart():
    labels = {"continent": ["x"] * 6, "country": list("ababab")}
    ev = evaluated([0, 2, 0, 2, 1, 2], [1952, 1952, 1957, 1957, 1962, 1962], **labels)
    found = sv.transitions(ev)
    assert (found.by, found.matrix.tolist()) == ("country", [[1, 1, 0], [0, 0, 0], [0, 0, 2]])
    table = {column.name: column.array().tolist() for column in sv.frequency_table(ev)}
    assert (table["next"], table["1962"]) == (["r0 c1", "", ""], [0, 0.5, 0.5])
    with pytest.raises(sv.InputError, match="Count by year"):
        sv.frequencies(ev, "month")
    with pytest.raises(sv.InputError, match="tells them apart"):
        sv.transitions(evaluated([0, 1, 2, 0], [1, 1, 2, 2]))
    with pytest.raises(sv.InputError, match="has no time"):
        sv.transitions(evaluated([0, 1], None))


def test_composites_match_by_date_and_not_by_row():
    random = np.random.default_rng(2)
    values, rows = random.normal(size=(len(DAYS), 2)), random.permutation(len(DAYS))[:1500]
    values[::7, 1] = np.nan
    other = sv.Dataset(values[rows], time=DAYS[rows] + np.timedelta64(12, "h"))
    found = sv.composites(evaluated(UNITS, DAYS), other)
    np.testing.assert_allclose(found.values, [np.nanmean(values[rows][UNITS[rows] == unit], 0) for unit in range(3)])
    assert (found.matched_by, found.counts.tolist()) == ("day", np.bincount(UNITS[rows]).tolist())
    anomalies = sv.composites(evaluated(UNITS, DAYS), other, "mean").values
    np.testing.assert_allclose(anomalies, found.values - np.nanmean(values[rows], 0))


def test_composites_of_data_with_a_shorter_or_a_longer_step():
    ev = evaluated([0, 1, 1], np.array(["2000-01-30", "2000-01-31", "2000-02-01"], "M8[D]"))
    hours = sv.Dataset(
        np.arange(12.0)[:, None], time=np.datetime64("2000-01-30T00") + np.timedelta64(6, "h") * np.arange(12)
    )
    np.testing.assert_array_equal(sv.composites(ev, hours).values[:, 0], [1.5, 7.5, np.nan])
    months = sv.Dataset([[10.0], [20], [30]], time=np.array(["2000-01-16", "2000-02-15", "2000-03-16"], "M8[D]"))
    np.testing.assert_array_equal(sv.composites(ev, months).values[:, 0], [10, 15, np.nan])
    with pytest.raises(sv.InputError, match=r"2000-01-30 to 2000-02-01.*no day in common"):
        sv.composites(ev, sv.Dataset([[1.0], [2]], time=DAYS[-2:]))
    with pytest.raises(sv.InputError, match="has no time"):
        sv.composites(ev, np.ones((3, 1)))
