"""Anomalies and a field's defaults, against the same done by hand."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.data.statistics import column_statistics
from somviewer.core.fields.field import Field
from somviewer.core.fields.flat_views import flat_view
from somviewer.core.fields.row_shapes import pixel_columns
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.monitoring.trajectory import trajectory

DAYS = np.datetime64("2000-01-01") + np.arange(0, 1095, 3).astype("timedelta64[D]")
MONTH = DAYS.astype("M8[M]").astype(int) % 12
VALUES = np.random.default_rng(0).normal(size=(len(DAYS), 4)) + 50 + 10 * np.sin(MONTH / 2)[:, None]
DATA = sv.Dataset(VALUES, list("abcd"), {"kind": ["x", "y", "y", "y", "x"] * 73}, DAYS)
GRID = sv.Grid(3, 4)


def by_hand(kind, rows=slice(None)):
    groups = MONTH * (kind == "month")
    return VALUES - np.array([VALUES[rows][groups[rows] == group].mean(0) for group in groups])


@pytest.mark.parametrize("kind", ["mean", "month"])
def test_the_map_is_that_of_the_anomalies_of_its_training_rows(kind):
    som, anomalies = sv.train(DATA, GRID, anomalies=kind, rows=np.arange(200)), by_hand(kind, slice(200))
    plain = sv.train(anomalies[:200], GRID)
    np.testing.assert_allclose(som.prototypes, plain.prototypes, atol=1e-9)
    ev = som.evaluate(DATA)
    np.testing.assert_allclose(ev.distance, plain.evaluate(anomalies).distance)
    assert (som.settings["anomalies"], ev.seen.sum()) == (kind, 200)


@pytest.mark.parametrize("kind", ["mean", "month"])
def test_the_climatology_is_subtracted_once_whichever_way_the_rows_come(kind):
    som, other = sv.train(DATA, GRID, anomalies=kind), sv.train(DATA, GRID)
    ev = som.evaluate(DATA)
    np.testing.assert_allclose(som.evaluate(ev.data.take(slice(9))).distance, ev.distance[:9])
    np.testing.assert_allclose(other.evaluate(ev.data).distance, other.evaluate(DATA).distance)
    np.testing.assert_allclose(sv.retrain(som, DATA).codebook, som.codebook, atol=1e-9)
    np.testing.assert_array_equal(sv.train(DATA, som.grid, mask=som.mask, **som.settings).codebook, som.codebook)
    np.testing.assert_allclose(next(c for c in sv.row_table(ev, [3, 200]) if c.name == "b").cells, VALUES[[3, 200], 1])
    watched = sv.monitor(sv.calibrate(som, DATA), DATA)
    assert watched.alarm.mean() < 0.05
    np.testing.assert_array_equal(trajectory(watched, Timeline.of(DATA), period=86_400).bmu, ev.bmu)


def test_the_search_and_the_other_algorithms_take_anomalies():
    best = sv.select_map(DATA, grids=[GRID], restarts=1, anomalies="month", holdout=0.2).best
    for som in (best, sv.grow_cells(DATA, units=6, anomalies="month"), sv.train_mscl(DATA, units=4, anomalies="month")):
        assert som.settings["anomalies"] == "month" and np.abs(som.prototypes).max() < 3
        assert som.evaluate(DATA).quantization_error < 2


def test_categories_are_left_as_they_are():
    matched = sv.train(DATA.with_roles({"kind": "feature"}), GRID, anomalies="month").match(DATA)
    assert set(matched.values[:, -1]) == {0, 1}
    np.testing.assert_allclose(matched.values[:, :4], by_hand("month"), atol=1e-12)


def test_a_month_that_the_map_never_saw_gets_no_bmu_and_a_note():
    ev = sv.train(DATA, GRID, anomalies="month", rows=MONTH != 6).evaluate(DATA)
    assert np.array_equal(ev.bmu < 0, MONTH == 6) and "(Jul)" in ev.data.notes[-1]


def test_monthly_anomalies_need_dates_and_more_than_a_year_of_months():
    with pytest.raises(sv.InputError, match="need dates"):
        sv.train(VALUES, anomalies="month")
    with pytest.raises(sv.InputError, match="need dates"):
        sv.train(DATA, GRID, anomalies="month").evaluate(VALUES)
    with pytest.raises(sv.InputError, match="would be 0"):
        sv.train(DATA.take(np.unique(MONTH, return_index=True)[1]), anomalies="month")


def fields(rows):
    """Two variables of very different sizes, whose northern cells vary more."""
    north, east = np.array([0.0, 60]), np.array([0.0, 10, 20])
    values = np.random.default_rng(0).normal(size=(rows, 12)) * np.repeat([1, 3, 1000, 3000], 3)
    parts = [Field(name, (2, 3), "", "", north, east, is_image=False) for name in "uv"]
    columns = [column for at, each in enumerate(parts) for column in pixel_columns(each, values, 6 * at, np.arange(6))]
    return sv.Dataset.from_columns(columns)


def test_a_field_has_one_scale_and_the_root_of_the_cosine_as_its_weight():
    data = fields(500)
    som, weights = sv.train(data), np.sqrt(np.tile(np.repeat([1, 0.5], 3), 2))
    weighted = (data.values - data.values.mean(0)) * weights
    spreads = np.sqrt(weighted.var(0, ddof=1).reshape(2, 6).sum(1) / 4.5).repeat(6)
    ev = som.evaluate(data)
    distances = np.linalg.norm((data.values - som.prototypes[ev.bmu]) * weights / spreads, axis=1)
    np.testing.assert_allclose(ev.distance, distances)
    best = sv.select_map(data, restarts=1, radii=[som.last_radius]).candidates[0].map
    np.testing.assert_allclose(best.codebook, som.codebook)
    assert len(set(sv.train(data, scaling="zscore").scaling.linear[1])) == 12


@pytest.mark.parametrize(("rows", "sides"), [(30, (3, 4)), (1096, (3, 4)), (5000, (4, 5)), (30_000, (5, 7))])
def test_fields_get_a_small_square_map(rows, sides):
    assert sv.default_grid(fields(rows)) == sv.Grid(*sides, "rect")


@pytest.mark.parametrize("north", [[10.0, 20, 30], [30.0, 20, 10], [10.0, 12, 30]])
@pytest.mark.parametrize("curvilinear", [False, True])
def test_north_is_drawn_at_the_top_and_east_at_the_right(north, curvilinear):
    places = np.array(north), np.array([170.0, 180, 190])
    if curvilinear:
        places = np.meshgrid(places[0], [170.0, -180, -170], indexing="ij")
    view = flat_view(field := Field("t", (3, 3), "", "", *places, is_image=False))
    names = np.array(field.pixel_names())[view.pixels]
    assert (names[0, 0], names[-1, -1]) == ("t 30N 170E", "t 10N 170W")
    assert view.region == pytest.approx((170, 190, 10, 30))


def test_the_statistics_of_wide_rows_are_merged_as_they_come(monkeypatch):
    values = np.where(np.random.default_rng(1).random(VALUES.shape) < 0.6, np.nan, VALUES + 1e6)
    values[:200, 0] = values[:, 3] = np.nan
    monkeypatch.setattr("somviewer.core.data.statistics.SCAN_VALUES", 16)
    monkeypatch.setattr("somviewer.core.data.statistics._HELD_VALUES", 70)
    found, known = column_statistics(sv.Dataset(values)), values[:, :3]
    expected = np.nanmean(known, 0), np.nanstd(known, 0, ddof=1), np.nanmin(known, 0), np.nanmax(known, 0)
    np.testing.assert_allclose(
        [found.mean, found.deviation, found.minimum, found.maximum], np.pad(expected, ((0, 0), (0, 1))), 1e-10
    )
