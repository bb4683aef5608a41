import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.data.columns import Column
from tests.core.analysis.cases import evaluation


def cells(table):
    return {column.name: column.array() for column in table}


def test_a_row_reads_as_worked_out_by_hand():
    som = sv.Map(sv.Grid(2, 3, "rect"), [(0, 0), (50, 50), (1, 0), (0, 3), (0.5, 3), (1, 3)])
    table = sv.row_table(som.evaluate([(np.nan, np.nan), (0.25, 0)]), groups={"cluster": "aabbcc"})
    assert {column.name: column.text(1) for column in table} == {
        "row": "2", "column 1": "0.25", "column 2": "0", "cluster": "a", "bmu": "0", "bmu_row": "0", "bmu_col": "0",
        "second_bmu": "2", "second_bmu_row": "0", "second_bmu_col": "2", "quantization_error": "0.25",
        "second_distance": "0.75", "topographic_error": "1", "path_steps": "4", "path_length": "7", "goodness": "7.25",
        "path": "r0 c0 > r1 c0 > r1 c1 > r1 c2 > r0 c2", "missing": "0",
    }  # fmt: skip
    assert {column.name: column.text(0) for column in table if column.text(0)} == {"row": "1", "missing": "2"}


def test_the_rows_agree_with_the_evaluation(ev):
    table = cells(sv.row_table(ev))
    assert_array_equal(table["quantization_error"], ev.distance)
    assert ("bmu_row" in table) == (ev.map.grid is not None)
    assert (table["path"] == "no path").sum() == ev.unreachable
    assert not np.isinf(table["goodness"]).any()
    if ev.has_topology:
        assert np.nanmean(table["goodness"]) == pytest.approx(ev.goodness)
        assert np.nanmean(table["topographic_error"]) == pytest.approx(ev.topographic_error)
    else:
        assert np.isnan(table["topographic_error"]).all()
        assert set(table["path"]) == {""}


@pytest.mark.parametrize("rows", [[9, 0, 4], np.arange(120) % 7 == 0, []])
def test_some_rows_are_a_part_of_the_whole(ev, rows):
    whole = cells(sv.row_table(ev, fill_missing=True))
    part = cells(sv.row_table(ev, rows, fill_missing=True))
    assert list(part) == list(whole)
    for name, values in part.items():
        assert_array_equal(values, whole[name][rows])


def test_missing_values_are_filled_and_marked():
    columns = [
        Column.of("size", [np.nan, 4, np.nan, np.nan, 5]),
        Column.of("sex", ["f", "", "", "", "m"]),
        Column.of("age", [1, 9, 1, np.nan, 9]),
    ]
    data = sv.Dataset.from_columns(columns)
    som = sv.Map(sv.Grid(1, 2), [[2, 0.9, 0.1, 1], [5, 0.2, 0.8, 9]], names=data.names)
    table = cells(sv.row_table(som.evaluate(data), fill_missing=True))
    assert_array_equal(table["size"], [2, 4, 2, np.nan, 5])
    assert table["sex"].tolist() == ["f", "m", "f", "", "m"]
    assert table["filled"].tolist() == ["size", "sex", "size, sex", "", ""]
    assert np.isnan(data.values[0, 0])


def test_added_names_never_clash_with_the_users():
    data = sv.Dataset([[1, 2, 3]], ["Row", "row (2)", "hits"], {"bmu": ["mine"]})
    ev = sv.Map(sv.Grid(1, 2), np.eye(2, 3), names=data.names).evaluate(data)
    for table in (sv.row_table(ev, groups={"path": "ab"}), sv.unit_table(ev.map, ev, groups={"Hits": "ab"})):
        names = [column.name for column in table]
        assert len({name.casefold() for name in names}) == len(names)
    rows = cells(sv.row_table(ev))
    assert (rows["bmu"], rows["Row"], rows["row (3)"]) == (["mine"], [1], [1])


def test_the_units_agree_with_the_map(ev):
    table = cells(sv.unit_table(ev.map, ev, [1, 0]))
    assert table["unit"].tolist() == [1, 0]
    assert_array_equal(table["b"], ev.map.prototypes[[1, 0], 1])
    assert_array_equal(table["hits"], ev.hits[[1, 0]])
    assert_array_equal(table["max_quantization_error"], ev.per_unit(ev.distance, "max")[[1, 0]])
    assert "hits" not in cells(sv.unit_table(ev.map))


def test_the_summary_is_strict_json(ev):
    summary = json.loads(json.dumps(sv.quality_summary(ev), allow_nan=False))
    assert summary["quantization_error"] == ev.quantization_error
    assert summary["unusable_rows"] == (ev.bmu < 0).sum() >= 2
    assert (summary["topographic_error"] is None) != ev.has_topology
    assert sv.quality_summary(ev.map.evaluate(ev.data.take([0])))["quantization_error"] is None


def test_bad_arguments_are_named():
    ev = evaluation("hex")
    with pytest.raises(sv.InputError, match="0 to 119"):
        sv.row_table(ev, [120])
    with pytest.raises(sv.InputError, match="one per unit"):
        sv.row_table(ev, groups={"cluster": ["a"]})
    with pytest.raises(sv.InputError, match="another map"):
        sv.unit_table(evaluation("chain").map, ev)


@pytest.mark.parametrize("method", ["unit", "standard", "sum", "hellinger", "clr"])
@pytest.mark.parametrize("transform", ["none", "sqrt"])
def test_a_gap_in_a_scaled_row_is_filled_in_the_datas_own_units(method, transform):
    random = np.random.default_rng(0)
    shapes = np.array([[9.0, 1, 4, 6, 2, 7, 5, 3], [1, 8, 4, 2, 9, 3, 5, 7]])
    whole = shapes[np.arange(60) % 2] * random.uniform(10, 1000, (60, 1))
    values = whole.copy()
    values[[4, 7], 2] = np.nan
    names = list("abcdefgh")
    options = {"row_scaling": method, "transforms": dict.fromkeys(names, transform), "radius": (0.5, 0.1)}
    ev = sv.train(sv.Dataset(whole, names), sv.Grid(1, 2), **options).evaluate(sv.Dataset(values, names))
    filled = next(column for column in sv.row_table(ev, [7, 5, 4], fill_missing=True) if column.name == "c")
    np.testing.assert_allclose(filled.array(), whole[[7, 5, 4], 2], rtol=1e-6)


def test_new_rows_that_lack_a_category_get_no_indicators_and_are_filled_with_its_name():
    def table(kinds, x):
        return sv.Dataset.from_columns([Column.of("kind", kinds), Column.of("x", x)])

    som = sv.train(table(["a", "b", "c"] * 20, [0, 5, 10] * 20))
    new = table(["a", "", "", "new"], [0, 10, np.nan, 5])
    found = {column.name: column for column in sv.row_table(som.evaluate(new), fill_missing=True)}
    assert not [name for name in found if "=" in name]
    assert found["kind"].array().tolist() == ["a", "c", "", "new"]
    assert found["filled"].array().tolist() == ["", "kind", "", ""]


def test_new_rows_keep_the_order_of_their_own_columns():
    values = np.random.default_rng(0).normal(size=(30, 4))
    som = sv.train(sv.Dataset(values, names=list("abcd")))
    new = sv.Dataset.from_columns([Column.of("who", ["x"] * 30, "label"), *map(Column, ("c", "B", "z", "a"), values.T)])
    table = sv.row_table(som.evaluate(new, absent="missing"), fill_missing=True)
    assert [column.name for column in table[:7]] == ["row", "who", "c", "b", "z", "a", "d"]
    assert_array_equal(cells(table)["c"], values[:, 0])
