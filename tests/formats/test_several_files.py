import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from tests.formats.tables.helpers import cells


def saved(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    return [folder / f"{name}.csv" for name in texts]


def test_columns_match_by_name_and_a_label_names_the_file(tmp_path):
    paths = saved(tmp_path, may="day,x,kind,y\n2024-05-01,1,a,\n2024-05-02,2,b,\n", june="Y;X;z;kind\n0,5;3;7;c\n")
    data = sv.read_data(paths)
    assert cells(data) == {
        "day": ["2024-05-01", "2024-05-02", ""], "x": ["1", "2", "3"], "kind": ["a", "b", "c"], "Y": ["", "", "0.5"],
        "z": ["", "", "7"], "file": ["may", "may", "june"],
    }  # fmt: skip
    assert (data.name, data.names) == ("may and june", ("x", "Y", "z"))
    assert "'z' is not in 'may'" in " ".join(data.notes)
    assert sv.read_data(paths, roles={"z": "label", "file": "feature"}).names == ("x", "Y", "file=june", "file=may")


def test_units_codes_and_kinds_are_made_alike(tmp_path):
    paths = saved(tmp_path, a="tag,m,x\n,kg,m\n7,1.5,1\n8,-999,2\n", b="tag,m,x\n,g,m\n007,500,-999\nB,-999,4\n")
    data = sv.read_data(paths, roles={"tag": "label"})
    assert cells(data) | {"file": 0} == {
        "tag": ["7", "8", "007", "B"], "m": ["1.5", "", "0.5", ""], "x": ["1", "2", "", "4"], "file": 0,
    }  # fmt: skip
    assert "from g to kg" in " ".join(data.notes)


def test_formats_may_differ_and_names_may_repeat(tmp_path):
    (tmp_path / "old").mkdir()
    paths = [*saved(tmp_path, t="x;y\n1.234;2\n"), *saved(tmp_path / "old", t="x;y\n3;4\n"), tmp_path / "t.lrn"]
    sv.write_data(sv.Dataset([[6, 5]], ["y", "x"]), paths[2])
    data = sv.read_data(paths, decimal=",")
    assert data.values.tolist() == [[1234, 2], [3, 4], [5, 6]] and data.labels["file"][1] == "old/t.csv"


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("x,y\n1,2\n", "u,v\n1,2\n", "'b' has none of the features"),
        ("1,2\n5,4\n", "1,2,7\n5,4,1\n", "by position"),
        ("x,y\n1,2\n", "x,y\n5 kg,2\n", "'x' in 'b' needs numbers"),
        ("x,y\n1,2\n", "x,y\n1,2\n1,2,3\n4,5\n", "b.csv: Line 3"),
    ],
)
def test_files_that_do_not_fit_are_named(tmp_path, first, second, cause):
    with pytest.raises(sv.InputError, match=cause):
        sv.read_data(saved(tmp_path, a=first, b=second))


def test_the_command_line_takes_several_files_and_codes(tmp_path, capsys):
    a, b = map(str, saved(tmp_path, a="x,y\n1,2\n3,-1\n2,5\n", b="y,x\n4,6\n-1,2\n"))
    som, rows = str(tmp_path / "m.som.h5"), tmp_path / "rows.csv"
    assert main(["train", a, b, "-o", som, "--size", "2x2", "--missing", "-1"]) == 0
    assert main(["quality", som, a, b, "--rows", str(rows)]) == 0
    assert capsys.readouterr().err.count("code -1, in 2 cells of 'y'") == 2
    np.testing.assert_array_equal(sv.read_data(rows).values, [[1, 2], [3, np.nan], [2, 5], [6, 4], [2, np.nan]])
    assert main(["quality", som, a, b, "--rows", b]) != 0
    assert "also an input" in capsys.readouterr().err
