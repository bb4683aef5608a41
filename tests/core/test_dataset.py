import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.data.columns import Column, distinct_names
from somviewer.core.data.dataset import as_dataset
from somviewer.core.data.roles import suggest_roles

DATA = sv.Dataset([[1, 2], [3, np.nan], [5, 6]], ["Body mass", "depth"], {"sex": ["f", None, "m"]})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "rows x features"),
        ((np.empty((0, 2)),), "no rows"),
        ((np.empty((2, 0)),), "no columns"),
        (([["a"]],), "real numbers"),
        (([[1], [1, 2]],), "real numbers"),
        (([[1j]],), "real numbers"),
        (([[1, 2], [3, -np.inf]], ["a", "b"]), "row 2 of 'b' is infinite"),
        ((np.float32([[np.nan, np.inf]]),), "row 1 of 'column 2' is infinite"),
        (([[1e151]],), "too large"),
        (([[1]], ["a", "b"]), "2 names for 1 feature"),
        (([[1]], None, {"tag": [1, 2]}), "2 entries for 1 row"),
    ],
)
def test_bad_tables(arguments, message):
    with pytest.raises(sv.InputError, match=message):
        sv.Dataset(*arguments)


def match_columns(data, names, absent="error"):
    return sv.Map(sv.Grid(1, 2), np.zeros((2, len(names))), names=names).match(data, absent)


def test_large_single_precision_values_and_masked_arrays():
    assert sv.Dataset(np.float32([[1e38, -1e38]])).values.dtype == np.float32
    assert sv.Dataset(np.ma.masked_equal([[1, -9]], -9)).missing.tolist() == [1]


def test_names_are_made_distinct():
    assert distinct_names(["a", " ", "a", "a (2)"]) == ("a", "column 2", "a (3)", "a (2)")


def test_a_text_feature_becomes_one_indicator_per_category():
    data = DATA.with_roles({"sex": "feature", "depth": "label"})
    assert data.names == ("Body mass", "sex=f", "sex=m")
    assert_array_equal(data.values, [[1, 1, 0], [3, np.nan, np.nan], [5, 0, 1]])
    assert data.take([2, 0]).labels["depth"].tolist() == [6, 2]


def test_a_data_frame_with_nullable_and_object_columns():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], "Int64"),
            "flag": pd.array([True, None, False], "boolean"),
            "mixed": pd.Series([1.5, None, 2], dtype=object),
            "tag": ["a", None, "nan"],
            "code": ["1", "2", "3"],
            "when": pd.date_range("2020-01-01", periods=3, tz="UTC"),
        }
    )
    data = as_dataset(frame)
    assert data.names == ("count", "flag", "mixed")
    assert_array_equal(data.values.T, [[1, np.nan, 3], [1, np.nan, 0], [1.5, np.nan, 2]])
    assert data.labels["tag"].tolist() == ["a", "", "nan"]
    assert data.time[1] == np.datetime64("2020-01-02")


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("mass", [3, 1, 2], "feature"),
        ("sampleId", [3, 1, 2], "label"),
        ("price index", [3, 1, 2], "feature"),
        ("year", [2007, 2009, 2008], "label"),
        ("year", [7, 9, 8], "feature"),
        ("time", [0.5, 1, 2], "time"),
        ("reaction time", [0.5, 0.2, 2], "feature"),
        ("time", [9, 8, 8, 5, 1], "time"),
        ("time", [*range(9), *range(9)], "time"),
        ("time", [1, 4, 5, 11, 30, 2, 3, 9, 14, 50], "feature"),
        ("unix time", [1.7e9, 1.6e9, 1.65e9], "time"),
        *((name, [3, 1, 3], "label") for name in ("customerid", "Customer No", "Serial number", "OBJECTID", "fid")),
        *((name, [3, 1, 2], "feature") for name in ("amount paid", "uric acid", "Reynolds number", "NO")),
        ("n", range(1, 10), "ignored"),
        ("class", [1, 0, 1], "label"),
        ("blank", [np.nan] * 3, "ignored"),
        ("species", ["a", "b"], "label"),
    ],
)
def test_default_roles(name, cells, role):
    other = Column.of("x", np.full(len(cells), 0.5))
    assert suggest_roles([Column.of(name, cells), other])[0].role == role


def test_an_id_is_a_feature_when_there_is_no_other():
    assert suggest_roles([Column.of("id", [3, 1, 2])])[0].role == "feature"


def test_columns_match_by_name_whatever_their_order_case_and_role():
    matched = match_columns(DATA.with_roles({"depth": "label"}), ["sex=m", "depth", "body_mass"])
    assert matched.names == ("sex=m", "depth", "body_mass")
    assert_array_equal(matched.values, [[0, 2, 1], [np.nan, np.nan, 3], [1, 6, 5]])


def test_columns_without_names_match_by_position():
    assert match_columns(DATA, ["column 1", "column 2"]) is DATA
    assert_array_equal(match_columns(sv.Dataset(DATA.values), ["b", "a"]).values, DATA.values)


def test_absent_columns_are_named_or_treated_as_missing():
    with pytest.raises(sv.AbsentColumns) as caught:
        match_columns(DATA, ["depth", "width"])
    assert caught.value.names == ("width",)
    assert match_columns(DATA, ["depth", "width"], "missing").missing.tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("data", "names", "message"),
    [
        (DATA, ["a", "b"], "None of the map's features"),
        (DATA, ["depth", "sex"], "needs numbers"),
        (sv.Dataset([[1, 2]], ["A b", "a_b"]), ["a b"], "could be any"),
    ],
)
def test_columns_that_cannot_match(data, names, message):
    with pytest.raises(sv.InputError, match=message):
        match_columns(data, names)


def test_rows_are_taken_by_a_condition_and_bad_choices_are_refused():
    data = sv.Dataset(np.arange(8).reshape(4, 2), ["a", "b"])
    assert data.take("a > 2").values.tolist() == data.take([2, 3]).values.tolist() == [[4, 5], [6, 7]]
    for rows in ([4], [True, False], [0.5]):
        with pytest.raises(sv.InputError, match="indices below 4"):
            data.take(rows)
    for weight in (-1, np.nan, "2"):
        with pytest.raises(sv.InputError, match="A weight"):
            data.with_weights({"a": weight})
    with pytest.raises(sv.InputError, match="too long"):
        data.with_column("c", "+".join(["a - 1"] * 2000))


def test_the_month_and_day_beside_a_year_are_no_features():
    cells = {"Month": [1, 12, np.nan], "day": [31, 2, 2], "week": [0.5, 2, 3], "months": [3, 4, 9], "year": [2001] * 3}
    columns = [Column(name, np.array(each, float)) for name, each in cells.items()]
    assert [each.role for each in suggest_roles(columns)] == ["label", "label", "feature", "feature", "label"]
    assert {each.role for each in suggest_roles(columns[1:-1])} == {"feature"}
    hour = Column("hour", np.array([0.0, 23, 5]))
    assert {each.role for each in suggest_roles([*columns[:2], hour, columns[2]])[:3]} == {"label"}
    assert suggest_roles([columns[0], hour, columns[-1]])[1].role == "feature"
