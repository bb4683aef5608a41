"""Files of new data on a map that was trained on another file."""

import numpy as np
import pandas as pd
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.formats.tables.text import read_pasted


def matched(names, text):
    return sv.Map(sv.Grid(1, 2), np.zeros((2, len(names))), names=names).match(read_pasted(text))


@pytest.mark.parametrize(
    ("names", "text", "values"),
    [
        (["a", "B b", "sex=f"], "SEX,b_B,extra,A\nm,1,2,3\nf,4,5,6\n", [[3, 1, 0], [6, 4, 1]]),
        (["a", "b"], "1,2\n3,4\n", [[1, 2], [3, 4]]),
        (["a", "b"], "a,b\n007,1\n010,2\n", [[7, 1], [10, 2]]),
        (["a", "b"], "a,b\nOff,1\n1.5,2\n", [[np.nan, 1], [1.5, 2]]),
        (["column 2", "column 3"], "1,2,3\n4,5,6\n", [[2, 3], [5, 6]]),
        (["column 2", "column 3"], "2,3\n5,6\n", [[2, 3], [5, 6]]),
        (["column 1=f", "column 1=m", "column 2"], "m,2\nm,5\n", [[0, 1, 2], [0, 1, 5]]),
    ],
)
def test_features_are_found(names, text, values):
    np.testing.assert_array_equal(matched(names, text).values, values)


@pytest.mark.parametrize(
    ("names", "text", "cause"),
    [
        (["a", "b"], "a,c\n1,2\n", "lacks 1 feature of the map: 'b'"),
        (["a", "b"], "a,b\n5 kg,1\n7,2\n", "text such as '5 kg'"),
        (["column 1", "column 2"], "1,2,3\n4,5,6\n", "by position"),
        (["column 2", "column 3"], "1,2,3,4\n4,5,6,7\n", "by position"),
    ],
)
def test_data_that_does_not_fit_is_refused(names, text, cause):
    with pytest.raises(sv.InputError, match=cause):
        matched(names, text)


@pytest.fixture
def som():
    text = "sex,mass,heat,flow\n,kg,°C,m3/h\nfemale,1,10,1\nmale,2,20,4\nfemale,4,30,2\n"
    return sv.train(read_pasted(text, roles={"sex": "feature"}), sv.Grid(1, 2))


@pytest.mark.parametrize("role", ["label", "feature"])
def test_categories_match_in_any_letter_case_and_unseen_ones_are_reported(som, role):
    text = "sex,mass,heat,flow\nMALE,1,1,1\nFemale,1,1,1\nmale,1,1,1\nother,1,1,1\n"
    data = som.match(read_pasted(text, roles={"sex": role}))
    assert data.values[:, :2].tolist() == [[0, 1], [1, 0], [0, 1], [0, 0]]
    assert "not seen 'other' in 'sex' (1 row)" in data.notes[0] and "'MALE'" in data.notes[1]
    assert som.match(data).notes == data.notes


@pytest.mark.parametrize(
    ("units", "values", "note"),
    [
        ("g,°F,L/s", [0.5, 100, 7.2], "converted from g to kg"),
        ("KG,degC,m³/h", [500, 212, 2], None),
        (",°C,", [500, 212, 2], None),
        ("kg,°C,t/h", [500, 212, 2], "'flow' is in t/h, but the map has it in m3/h"),
    ],
)
def test_another_unit_is_converted_or_reported(som, units, values, note):
    data = som.match(som.match(read_pasted(f"sex,mass,heat,flow\n,{units}\nmale,500,212,2\n")))
    np.testing.assert_allclose(data.values[0, 2:], values)
    assert note in data.notes[1] if note else len(data.notes) == 1


@pytest.mark.parametrize("command", ["quality", "plot"])
def test_the_command_line_reports_what_matching_found(som, tmp_path, capsys, qapp, command):
    sv.write_map(som, tmp_path / "m.som.h5")
    (tmp_path / "new.csv").write_text("sex,mass,heat,flow\n,g,K,t/h\nother,500,300,2\n")
    output = ["-o", str(tmp_path / "m.png")] if command == "plot" else []
    assert main([command, str(tmp_path / "m.som.h5"), str(tmp_path / "new.csv"), *output]) == 0
    told = capsys.readouterr().err
    assert all(each in told for each in ("not seen 'other'", "from K to °C", "is in t/h"))


@pytest.mark.parametrize("names", [["a", "b"], ["goodness", "row"], ["x", "spread_a"]])
def test_results_do_not_come_back_as_features(tmp_path, names):
    data = sv.Dataset(np.random.default_rng(0).normal(size=(40, 2)), names)
    som = sv.calibrate(sv.train(data, sv.Grid(3, 3)), data)
    for _ in range(2):
        sv.write_table(
            sv.row_table(som.evaluate(data), [9, 3, 20, 4]) if len(data) > 4 else sv.row_table(som.evaluate(data)),
            tmp_path / "rows.csv",
        )
        data = sv.read_data(tmp_path / "rows.csv")
        assert data.names == tuple(names)
    sv.write_table(sv.unit_table(som, som.evaluate(data)), tmp_path / "units.csv")
    assert sv.read_data(tmp_path / "units.csv").names == tuple(names)


def test_predictions_do_not_come_back_as_features():
    assert read_pasted("a,bmu,segment,predicted_fat,spread_fat,spread_bid\n1,2,3,4,5,6\n").names == ("a", "spread_bid")
    assert read_pasted("segment,goodness,predicted_fat\n1,2,3\n").names == ("segment", "goodness", "predicted_fat")


def test_a_data_frame_says_which_columns_are_no_features():
    frame = pd.DataFrame({"x": [0.5, 2, 1], "batch": [1, 1, 2], "year": [2001, 2003, 2001], "tag": list("abc")})
    with pytest.warns(UserWarning, match=r"batch \(class numbers\), year \(years\)"):
        som = sv.train(frame, sv.Grid(1, 2))
    assert "tag (text)" in som.match(frame).notes[0]
    numbers = frame[["x", "batch", "year"]]
    assert sv.train(sv.Dataset(numbers, names=numbers.columns), sv.Grid(1, 2)).names == ("x", "batch", "year")


def test_rows_that_are_exported_again_have_the_new_results_under_the_plain_names(tmp_path):
    data, units = sv.Dataset(np.random.default_rng(0).normal(size=(60, 2)), ["a", "b"]), []
    for size in (2, 3, 4):
        ev = sv.train(data, sv.Grid(size, size)).evaluate(data)
        sv.write_table(sv.row_table(ev), tmp_path / "rows.csv")
        data, units = sv.read_data(tmp_path / "rows.csv"), [*units, ev.bmu.tolist()]
        assert data.names == ("a", "b")
    assert [data.column(name).array().tolist() for name in ("earlier_bmu", "earlier_bmu (2)", "bmu")] == units
