"""SOM_PAK and ESOM files."""

import shutil

import numpy as np
import pytest

import somviewer as sv
from somviewer.formats.maps import number_lines as lines
from tests.formats import samples
from tests.formats.samples import FILES, described, expected, written

LRN = "% 3\n% 4\n% 9\t1\t0\t1\n% Key\ta b\tnote\tc\n7\t1\tx y\t2\n5\t\tz\t4\n9\t5\tz\tNaN\n"


@pytest.mark.parametrize(
    ("name", "text", "names"),
    [
        ("a.data", "1.5,2,cat\n3,4.5,dog\n5,6.5,cat\n", ("column 1", "column 2")),
        ("a.dat", "1.5 2\n3 4.5\n5 6.5\n", ("column 1", "column 2")),
        ("a.dat", "  u   v\n1.5   2\n  3 4.5\n  5 6.5\n", ("u", "v")),
        ("a.txt", "u;v\n1,5;2\n3;4,5\n5;6,5\n", ("u", "v")),
        ("a.txt", "2\n#note\n#n u v\n1.5 2 cat\n3 4.5\n5 6.5", ("u", "v")),
        ("a.data", "#n u v\0\n1.5 2 7\n3 4.5 8\n5 6.5 9\n", ("u", "v")),
        ("a.dat", "2 rect 1 1 bubble\n1.5 2 a b c\n3 4.5 a b c\n5 6.5 a b c\n", ("column 1", "column 2")),
        ("a.data", "1.5 2 cat b\n3 4.5\n5 6.5 dog\n", ("column 1", "column 2")),
        ("a.dat", "2 hexa 3 4 bubble\r1.5 2\r\r3 4.5\r5 6.5\r\x1a", ("column 1", "column 2")),
    ],
)
def test_tables_and_som_pak_share_suffixes(tmp_path, name, text, names):
    data = sv.read_data(written(tmp_path, name, text))
    assert (data.values.tolist(), data.names) == ([[1.5, 2], [3, 4.5], [5, 6.5]], names)


def test_a_column_of_whole_numbers_keeps_its_first(tmp_path):
    assert sv.read_data(written(tmp_path, "a.dat", "3\n8\n2\n")).values.ravel().tolist() == [3, 8, 2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_and_block_borders(tmp_path, monkeypatch, encoding):
    sv.write_data(samples.data(), tmp_path / "d.dat")
    clean = sv.read_data(tmp_path / "d.dat")
    monkeypatch.setattr(lines, "_BLOCK", 7)
    text = (tmp_path / "d.dat").read_text(encoding="utf-8").replace("\n", "\r\n")
    data = sv.read_data(written(tmp_path, "d.dat", text.encode(encoding)))
    assert described(data.with_notes(())) == described(clean)
    assert ("Windows-1252" in "".join(data.notes)) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dat", "2\n1 2\n\n3\n", "Line 4 has 1 value where the header promises 2"),
        ("a.dat", "2\n1 2\n3 4,5\n", "Value 2 in line 3 is '4,5'"),
        ("a.dat", "2\n1,5 2,5\n3,5 4,5\n", "Value 1 in line 2 is '1,5'"),
        ("a.dat", "2\n1 2\n3 1_0\n", "'1_0'"),
        ("a.dat", "2\n1,2\n3,4\n", "Separate values with blanks"),
        ("a.dat", "2\n1 inf\n", "infinite"),
        ("a.dat", "2\n#n a b c\n1 2\n", "3 names for 2 features"),
        ("a.dat", "2\n", "no rows"),
        ("a.dat", "99999999999\n1 2\n", "limits"),
        ("a.cod", "1 hexa 2 2 bubble\n1\n2\n3\n", "2 × 2 units, but the file has 3"),
        ("a.cod", "1 rect 2 1 bubble\n1\nx\n", "missing"),
        ("a.cod", "2\n1 2\n", "should give the features"),
        ("a.cod", "4 hexa 99999 99999 bubble\n", "beyond the limit"),
        ("a.cod", "999999 hexa 2000 2000 bubble\n", "beyond the limit"),
        ("a.wts", "%99999 99999\n%3\n", "beyond the limit"),
        ("a.wts", "%2 2\n%99999999999\n", "beyond the limit"),
        ("a.lrn", "%999999999999\n%3\n", "beyond the limit"),
        ("a.lrn", "%9999999999\n%9\n", "this computer has"),
        ("a.lrn", LRN.replace("% 3", "% 4"), "promises 4 rows, but the file has 3"),
        ("a.lrn", "1\t2\n", "Header line 1"),
    ],
)
def test_faults_are_named(tmp_path, name, text, message):
    with pytest.raises(sv.InputError, match=f"{name}.*{message}"):
        sv.read_file(written(tmp_path, name, text))


def test_a_category_with_a_blank_still_matches_after_a_cod(tmp_path):
    data = sv.Dataset(samples.numbers(6, 1), ["a"], {"k": ["big cat", "dog"] * 3}).with_roles({"k": "feature"})
    som = sv.Map(sv.Grid(2, 2), samples.numbers(4, 3), names=data.names)
    sv.write_map(som, tmp_path / "m.cod")
    assert "#n a k=big_cat k=dog\n" in (tmp_path / "m.cod").read_text()
    assert sv.read_map(tmp_path / "m.cod").names == ("a", "k=big cat", "k=dog")


def test_side_files_join_by_key(tmp_path):
    written(tmp_path, "a.cls", "%3\n%1 low grade 255 0 0\n9\t1\n7\t2\n5\t1\n")
    written(tmp_path, "a.names", "% 2\n9\tlast one\tmore\n7\tfirst\n")
    data = sv.read_data(written(tmp_path, "a.lrn", LRN))
    np.testing.assert_array_equal(data.values, [[1, 2], [np.nan, 4], [5, np.nan]])
    assert (data.names, data.column("note").role, data.column("note").text(0)) == (("a b", "c"), "ignored", "x y")
    assert {name: cells.tolist() for name, cells in data.labels.items()} == {
        "Key": [7, 5, 9],
        "class": ["2", "low grade", "low grade"],
        "name": ["first", "", "last one"],
        "description": ["", "", "more"],
    }
    for _ in ("new", "again"):
        sv.write_data(data, tmp_path / "b.lrn")
    assert described(sv.read_data(tmp_path / "b.lrn").labels) == described(data.labels)


def test_a_side_file_of_other_data_is_reported(tmp_path):
    written(tmp_path, "a.cls", "%2\n1\t1\n2\t1\n")
    data = sv.read_data(written(tmp_path, "a.lrn", LRN))
    assert (list(data.labels), data.notes) == (["Key"], ("Left out a.cls: Its keys are not those of the data.",))


def test_a_wts_asks_for_its_shape_unless_something_proves_it(tmp_path):
    path = shutil.copy(FILES / "somoclu_toroid.wts", tmp_path / "m.wts")
    for _ in ("with no .umx", "with that of another map"):
        with pytest.raises(sv.ChoiceNeeded) as raised:
            sv.read_map(path)
        assert list(raised.value.choices) == ["shape"]
        shutil.copy(FILES / "somoclu_planar.umx", tmp_path / "m.umx")
    assert sv.read_map(path, shape="cylinder", lattice="hex").grid == sv.Grid(5, 7, "hex", "cylinder")
    path.write_text(path.read_text().replace("%5 7", "%5 7 1"))
    assert sv.read_map(path).grid == sv.Grid(5, 7, "rect", "torus")


@pytest.mark.parametrize("name", ["somoclu_planar.wts", "somoclu_toroid.wts"])
def test_written_side_files_agree_with_somoclu(tmp_path, name):
    som, want = sv.read_map(FILES / name), expected(name)
    sv.write_map(som, tmp_path / "m.wts", data=sv.read_data(FILES / want["data_file"]))
    np.testing.assert_allclose(np.loadtxt(tmp_path / "m.umx", comments="%"), want["umx_rc"], atol=2e-6)
    matches = np.loadtxt(tmp_path / "m.bm", int, comments="%")
    assert (matches[:, 0].tolist(), matches[:, 1:].tolist()) == (list(range(1, 61)), want["bmu_rc"])
    sv.write_map(som, tmp_path / "m.wts")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.umx", "m.wts"]


def test_unrelated_side_files_are_never_replaced(tmp_path):
    for side in ("m.umx", "d.names"):
        written(tmp_path, side, "mine")
    with pytest.raises(sv.InputError, match=r"m\.umx is in the way"):
        sv.write_map(samples.som(sv.Grid(4, 3, "rect")), tmp_path / "m.wts")
    with pytest.raises(sv.InputError, match=r"d\.names is in the way"):
        sv.write_data(samples.data(), tmp_path / "d.lrn")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_a_question_mark_in_an_arff_file_is_missing_also_among_classes(tmp_path):
    (tmp_path / "v.arff").write_text("@attribute x numeric\n@attribute vote {y,n}\n@data\n1,y\n2,?\n3,n\n")
    assert sv.read_data(tmp_path / "v.arff").labels["vote"].tolist() == ["y", "", "n"]
