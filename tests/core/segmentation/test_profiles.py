from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.core.segmentation.agreement import adjusted_rand, agreements
from somviewer.core.segmentation.profiles import QUANTILES, profile
from somviewer.formats.tables.text import read_pasted
from somviewer.resources import resource

PENGUINS = resource("examples", "penguins.csv")


@pytest.fixture(scope="module")
def ev():
    data = sv.read_data(PENGUINS)
    return sv.segment(sv.train(data), data, 3, "ward").with_segment_names({1: "=1+1"}).evaluate(data)


def frame_of(columns):
    return pd.DataFrame({column.name: column.array() for column in columns})


@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_the_table_equals_a_group_by(ev, statistic):
    table, rows = frame_of(sv.segment_table(ev, statistic)), pd.read_csv(PENGUINS)
    assert table["segment"].tolist() == ["Segment 1", "=1+1", "Segment 3", "All rows"]
    for index, part in enumerate([*(rows[ev.segment == each] for each in range(3)), rows[ev.is_mapped]]):
        own = table.iloc[index]
        assert (own["rows"], own["share"]) == (len(part), len(part) / ev.mapped_rows)
        for name in ev.map.names:
            assert own[name] == pytest.approx(part[name].agg(statistic))
        for name in ("species", "sex", "year"):
            for category, share in part[name].value_counts(normalize=True).items():
                assert own[f"{name}={category}"] == pytest.approx(share)


def test_boxes_and_departures_equal_numpys(ev):
    trait, mass = profile(ev).traits[-1], ev.data.column("body_mass_g").array()
    np.testing.assert_allclose(trait.quantiles[1], np.nanquantile(mass[ev.segment == 1], QUANTILES))
    assert trait.departures()[1] == pytest.approx(
        (np.nanmean(mass[ev.segment == 1]) - np.nanmean(mass)) / np.nanstd(mass)
    )


def test_each_kind_of_column_is_described_in_its_own_way(tmp_path):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "name": [f"row {each}" for each in range(200)],
            "id": random.permutation(200),
            "share": 1e12 + random.normal(size=200),
            "flag": random.integers(0, 2, 200),
            "kind": random.choice(["a", "b"], 200),
            "town": random.choice(list("abcdefghijklmnop"), 200),
            "day": pd.date_range("2020-01-01", periods=200),
        }
    )
    rows.to_csv(tmp_path / "rows.csv", index=False)
    data = sv.read_data(tmp_path / "rows.csv", roles={"kind": "feature"})
    found = profile(sv.segment(sv.train(data), data).evaluate(data))
    traits = {trait.name: trait for trait in found.traits}
    assert [name for name in traits if not name.startswith("town=")] == ["share", "flag", "kind=a", "kind=b"]
    assert sum(trait.means[-1] for trait in found.traits if trait.column == "town") == pytest.approx(1)
    assert traits["flag"].texts("median")[-1] == f"{rows['flag'].mean():.0%}"
    assert traits["share"].deviation == pytest.approx(rows["share"].std(ddof=0), rel=1e-3)
    assert [column.name for column in found.table()[:3]] == ["segment", "rows", "share (2)"]


def test_a_segment_without_rows_has_empty_cells_and_no_suggestion(ev):
    some = ev.map.evaluate(ev.data.take(ev.segment == 0))
    table = frame_of(sv.segment_table(some, "median"))
    assert table["rows"].tolist()[1:3] == [0, 0]
    assert table.iloc[1, 3:].isna().all()
    assert list(sv.suggest_segment_names(some)) == [0]


def test_names_come_from_a_matching_class_or_else_from_traits(ev):
    assert sorted(sv.suggest_segment_names(ev).values()) == ["Adelie", "Chinstrap", "Gentoo"]
    rows = np.random.default_rng(0).normal(size=(400, 3))
    rows[:100, :2] += [12, -5]
    data = sv.Dataset(rows, ["Debt", "Income", "Age"])
    names = sv.suggest_segment_names(sv.segment(sv.train(data), data).evaluate(data))
    assert sorted(names.values()) == ["High Debt, low Income", "Low Debt, high Income"]


def test_a_segment_between_two_others_is_not_called_high():
    cylinders = np.repeat([4, 6, 8], [220, 80, 80]) + 0.1 * np.random.default_rng(0).normal(size=380)
    data = sv.Dataset(np.column_stack([cylinders, -cylinders + 0.1 * np.sin(range(380))]), ["Cylinders", "Mileage"])
    ev = sv.segment(sv.train(data), data, 3).evaluate(data)
    names = [sv.suggest_segment_names(ev)[index].lower() for index in ev.segment[[0, 220, 300]]]
    assert [sorted(name.split(", ")) for name in names] == [
        ["high mileage", "low cylinders"],
        ["medium cylinders", "medium mileage"],
        ["high cylinders", "low mileage"],
    ]


def test_of_two_high_segments_the_higher_is_very_high():
    data = sv.Dataset(np.repeat([0, 6, 10], [400, 80, 60])[:, None] + np.sin(range(540))[:, None] / 5, ["carat"])
    ev = sv.segment(sv.train(data), data, 3).evaluate(data)
    names = sv.suggest_segment_names(ev)
    assert [names[index] for index in ev.segment[[0, 400, 480]]] == ["Low carat", "High carat", "Very high carat"]


def test_a_long_tail_does_not_keep_a_feature_out_of_the_names():
    random, is_city = np.random.default_rng(0), np.arange(600) < 300
    people, others = np.exp(3 * is_city + random.normal(size=600)), random.normal(size=(600, 2)) + is_city[:, None]
    people[:3] *= 100
    data = sv.Dataset(np.column_stack([people, others]), ["People", "Rent", "Wage"])
    ev = sv.segment(sv.train(data), data, 2).evaluate(data)
    assert sorted(name.split(",")[0] for name in sv.suggest_segment_names(ev).values()) == ["High People", "Low People"]


def test_agreement_equals_counting_pairs(ev):
    sex = ev.data.labels["sex"]
    known = (sex != "") & ev.is_mapped
    pairs = np.array([(a[0] == b[0], a[1] == b[1]) for a, b in combinations(zip(ev.segment[known], sex[known]), 2)])  # noqa: B905
    chance = pairs.mean(0).prod()
    found, cross = sv.segment_agreement(ev, "sex"), pd.crosstab(ev.segment[known], sex[known])
    assert found.adjusted_rand == pytest.approx((pairs.all(1).mean() - chance) / (pairs.mean() - chance))
    assert (found.purity, found.baseline) == (cross.max(axis=1).sum() / found.rows, cross.sum().max() / known.sum())
    assert adjusted_rand(np.array([0, 0, 1]), np.array([5, 5, 2])) == 1


def test_the_workbook_is_shaded_and_keeps_text_as_text(ev, tmp_path):
    sv.write_segments(ev, tmp_path / "s.xlsx")
    book, table = openpyxl.load_workbook(tmp_path / "s.xlsx"), frame_of(sv.segment_table(ev))
    assert book.sheetnames == ["Means", "Medians", "Agreement"]
    lines = {line[0].value: line[1:] for line in book["Means"]}
    assert (lines["Column"][1].value, lines["Column"][1].data_type) == ("=1+1", "s")
    mass = lines["body_mass_g"]
    assert [cell.value for cell in mass] == pytest.approx(table["body_mass_g"].tolist())
    for cell in mass[:3]:
        red, _, blue = bytes.fromhex(cell.fill.fgColor.rgb[2:])
        assert (red > blue) == (cell.value > mass[3].value)
    assert book["Agreement"]["A2"].value == "species"


def test_the_command_writes_a_maps_own_segments_or_finds_some(ev, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plain = ev.map.replace(segments=None)
    for som, expected in ((ev.map, ev.map), (plain, sv.segment(plain, ev.data))):
        sv.write_map(som, path := f"{bool(som.segments)}.som.h5")
        assert main(["quality", path, str(PENGUINS), "--segments", "s.csv", "--rows", "r.csv"]) == 0
        sizes = frame_of(sv.segment_table(ev.on(expected)))["rows"].tolist()
        assert pd.read_csv("s.csv")["rows"].tolist() == sizes
        assert sorted(pd.read_csv("r.csv")["segment"].value_counts()) == sorted(sizes[:-1])
    assert main(["quality", path, str(PENGUINS), "--segments", "s.csv", "--rows", "s.csv"]) != 0


def test_edits_keep_names_and_every_unit_in_a_segment(ev, tmp_path):
    som = ev.map.with_segment_names({2: "Last"})
    before = som.segments.of_unit
    merged = sv.merge_segments(som, [1, 0]).segments
    assert (merged.names, merged.edited, merged.natural) == (("=1+1", "Last"), True, False)
    np.testing.assert_array_equal(merged.of_unit, before == 2)

    split = sv.split_segment(som, 2)
    assert split.segments.names == ("Segment 1", "=1+1", "Last", "Segment 4")
    np.testing.assert_array_equal(np.minimum(split.segments.of_unit, 2), before)
    sizes = np.bincount(ev.on(split).segment + 1)
    assert 0 < sizes[4] <= sizes[3]

    assert sv.paint_segment(som, before == 0, 2).segments.names == ("=1+1", "Last")
    assert np.flatnonzero(sv.paint_segment(som, [3, 4]).segments.of_unit == 3).tolist() == [3, 4]
    assert sv.paint_segment(som, before == 1, 1) is som

    sv.write_map(split, tmp_path / "m.som.h5")
    assert sv.read_map(tmp_path / "m.som.h5").segments.edited


def test_a_segment_in_pieces_can_be_split():
    som = sv.segment(sv.Map(sv.Grid(1, 7), [[0], [5], [0.1], [5], [9], [5], [9.1]]), count=1)
    assert len(set(sv.split_segment(sv.paint_segment(som, [0, 2, 4, 6]), 1).segments.of_unit[[0, 2]])) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda som: sv.merge_segments(som, [1, 1]),
        lambda som: sv.merge_segments(som, [0, 3]),
        lambda som: sv.split_segment(som, -1),
        lambda som: sv.split_segment(sv.paint_segment(som, [0]), 3),
        lambda som: sv.paint_segment(som, [som.units]),
        lambda som: sv.paint_segment(som, None),
        lambda som: sv.paint_segment(som.replace(segments=None), [0]),
        lambda som: sv.segment_table(som.replace(segments=None).evaluate(som.prototypes)),
        lambda som: sv.segment_table(som.evaluate(som.prototypes), "mode"),
    ],
)
def test_bad_requests_are_refused(ev, change):
    with pytest.raises(sv.InputError):
        change(ev.map)


def test_true_and_false_keep_their_names_and_no_feature_passes_for_a_label(ev):
    data = sv.Dataset(
        ev.data.values, ev.data.names, {"male": ev.data.labels["sex"] == "male", "island": ev.data.labels["island"]}
    )
    data = data.with_roles({"island": "feature"})
    new = sv.segment(sv.train(data), data).evaluate(data.take("island = Dream").with_roles({"island": "label"}))
    assert [trait.category for trait in profile(new).traits if trait.column == "male"] == ["False", "True"]
    assert [each.column for each in agreements(new)] == ["male"]


def test_a_mean_year_has_no_thousands_separator():
    data = read_pasted("year,x\n" + "".join(f"{1990 + n},{2000 + n % 7}\n" for n in range(30)))
    traits = profile(sv.segment(sv.train(data), data, 2, "ward").evaluate(data)).traits
    assert [trait.texts()[-1] for trait in traits] == ["2004.5", "2,002.8"]
