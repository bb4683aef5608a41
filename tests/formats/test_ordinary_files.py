"""Files as people have them: one of each kind from `tests/data/inputs`, and others of the same kinds."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import somviewer as sv
from somviewer.core.data.roles import MAY_BE_CLASSES
from somviewer.formats.tables.text import read_pasted
from tests.formats.tables.helpers import cells, read

INPUTS = Path(__file__).parents[1] / "data" / "inputs"


def numbered(*numbers):
    return tuple(f"column {number}" for number in numbers)


@pytest.mark.parametrize(
    ("name", "rows", "features", "missing", "note"),
    [
        ("nodata.csv", 6, ("depth", "density", "field"), 3, "-9999"),
        ("last-row-sd.csv", 26, ("a", "b"), 0, "was kept"),
        ("last-row-chance-sum.csv", 5, ("a", "b"), 0, "was kept"),
        ("repeated-timestamp.csv", 20, ("flow", "level"), 0, None),
        ("fid.tsv", 8, ("density", "jobs"), 0, None),
        ("no-header-id-class.data", 30, numbered(2, 3, 4), 0, None),
        ("detection-limits.csv", 30, ("lead", "rating"), 5, "half that limit"),
        ("numbered-samples.txt", 8, ("1", "2", "3"), 0, "column names"),
        ("hash-name.csv", 3, ("# of visits", "spend", "age"), 0, None),
        ("long-comment.txt", 6, numbered(1, 2, 3, 4), 0, "left out"),
        ("comment-as-names.txt", 4, numbered(1, 2, 3, 4, 5), 0, "left out"),
        ("year-span-index.data", 3, numbered(*range(1, 14)), 2, "-99.99"),
        ("three-row-header.tab", 30, ("legs", "mass"), 0, "Orange"),
        ("three-row-header-short.tab", 4, ("len", "wid"), 0, "Orange"),
        ("bare-names.lrn", 3, ("iron", "zinc"), 0, None),
        ("czech.csv", 8, ("šířka", "délka"), 0, "Windows-1250"),
        ("russian.csv", 8, ("вес", "рост"), 0, "Windows-1251"),
        ("merged-labels.xlsx", 10, ("a", "b"), 1, "#DIV/0!"),
        ("far-format.xlsx", 30, ("a", "b", "c"), 0, None),
        ("land.npy", 12, numbered(1, 3), 0, None),
        ("tiny.arff", 3, ("a", "b"), 1, None),
        ("tiny.rda", 3, ("a", "b"), 0, None),
        ("tiny.vec", 3, numbered(1, 2), 0, None),
        ("network.mat", 20, numbered(1, 2), 0, None),
    ],
)
def test_each_kind_of_file(name, rows, features, missing, note):
    data = sv.read_data(INPUTS / name)
    assert (len(data), data.names, data.missing.sum()) == (rows, features, missing)
    assert note in " ".join(data.notes) if note else not data.notes


def test_cells_that_need_care():
    assert sv.read_data(INPUTS / "czech.csv").labels["město"][0] == "Plzeň"
    assert sv.read_data(INPUTS / "russian.csv").labels["город"][0] == "Москва"
    assert sv.read_data(INPUTS / "merged-labels.xlsx").labels["site"].tolist() == ["north"] * 5 + ["south"] * 5
    assert sv.read_data(INPUTS / "detection-limits.csv").values[[0, 1, 5], 0].tolist() == [0.025, 1.95, 0.05]
    assert sv.read_data(INPUTS / "tiny.vec").labels["label"].tolist() == ["p", "q", "r"]


def test_a_last_column_of_classes_is_a_question_until_it_gets_a_role():
    data = sv.read_data(INPUTS / "no-header-id-class.data")
    assert [column.reason for column in data.columns] == ["an ID", "", "", MAY_BE_CLASSES]
    assert not data.with_roles({"column 4": "feature"}).columns[-1].reason


BODY = "name,x,y\nAl,1.5,20\nBo,2.5,35\nCy,4.5,10\nDi,3,15\n"


@pytest.mark.parametrize(
    "last",
    [
        *["Max,4.5,20", "Total,30,7", "Count,4,5", "SD,2,11", "Mean,,30", "Total,,", ",11.5,80", "Ed", "\nEd,,"],
        *["\nEd,1", "Ed van Dam,,", "Ed de la Rue,1,2", "#5,1,2", "Site: north,1,2", "(unknown),1,2", "99,1,2"],
    ],
)
def test_a_last_row_that_may_be_real_stays(last):
    assert len(read_pasted(BODY + last + "\n")) == 5


@pytest.mark.parametrize(
    "last", ["Total,11.5,80", "Total:,11.5,20", "Average,2.9,20\nn,4,4", "\nChecked", "(4 rows)", "-99.9\nIndex 3 of 9"]
)
def test_a_true_summary_or_a_remark_goes(last):
    data = read_pasted(BODY + last + "\n")
    assert len(data) == 4 and "below the table" in data.notes[0]


def test_a_summary_goes_from_below_a_real_row_that_is_named_like_one():
    assert read_pasted(BODY + "Max,1,1\nTotal,12.5,81\n").labels["name"].tolist() == ["Al", "Bo", "Cy", "Di", "Max"]


@pytest.mark.parametrize(
    "first", ["Al,1,2,3", "Al,Off,2,3", "Al,<0.5,<0.1,<0.2", "Al,NA,NA,NA", "Al,,,", "#1,4,2,3", "Al,400,500,600"]
)
def test_a_first_row_that_may_be_real_stays(first):
    rows = ["Bo,500,3,700", "Cy,Off,900,4", "Di,<0.5,<0.2,<0.3", *(f"E{n},{n},{n * 7},{n * 90}" for n in range(8))]
    assert len(read_pasted("\n".join([first, *rows]))) == 12


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("gene,1,2,3\na,0.5,1.5,2.2\nb,0.1,3.5,0.7\n", ("1", "2", "3")),
        ("id,age,1,2\n7,30,5,6\n9,41,2,1\n", ("age", "1", "2")),
        ("#YY MM WSPD\n#yr mo m/s\n2024 1 5.5\n2024 2 6.5\n", ("YY", "MM", "WSPD")),
        ("# Three made-up words.\n1 2 3.5\n4 7 6.5\n", numbered(1, 2, 3)),
        ("#       air temp speed\n 2001   3.5      4.1\n 2002   4.5      3.8\n", numbered(1, 2, 3)),
        ("Title\n\nx\tk\nc\td\n\n\tclass\n1.5\t0\n2.5\t1\n", ("x",)),
        ('"",kind,size\n1,a,big\n2,b,small\n', numbered(1)),
        ("x\tkind\tw\nc\tred blue\tcontinuous\n\t\tignore\n1\tred\t2\n2\tblue\t3\n", ("x", "kind=blue", "kind=red")),
        ("x,kind\ncontinuous,discrete\n,\n1,a\n2,a\n", ("x", "kind=a")),
        ("age,x\n<30,1\n>60,2\n<30,3\n", ("x",)),
    ],
)
def test_headers(text, names):
    assert read_pasted(text).names == names


def test_a_climate_index_with_a_small_code_and_a_long_footer():
    footer = "  -9.90\n  An index of 2 stations\n  https://example.org/index\n  1950 to 2020\n"
    data = read_pasted(" 2001 2002\n 2001 1.5 -7.5 0.5 2.0\n 2002 0.5 6.5 -9.90 -9.90\n" + footer)
    assert (len(data), data.missing.tolist()) == (2, [0, 2])


@pytest.mark.parametrize("cell", ["word " * 60_000, "a line, with a comma\n" * 20_000, 'she said ""no""\n' * 300])
@pytest.mark.parametrize("at", [0, 4000])
def test_a_long_quoted_cell(tmp_path, cell, at):
    rows = [f"row number {row},{row / 4},{row % 7}" for row in range(5000)]
    rows[at] = f'"{cell}",1,2'
    data = read(tmp_path, "\n".join(["text,x,y", *rows]))
    assert (len(data), data.names) == (5000, ("x", "y"))
    assert data.labels["text"][at] == cell.replace('""', '"').strip()


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "m³/h"),
        ("cp1252", "°C µg"),
        ("cp1252", "Zürich"),
        ("cp1250", "Łódź Gdańsk"),
        ("cp932", "東京 さいたま"),
    ],
)
def test_a_code_page_is_found_from_one_late_cell(tmp_path, encoding, word):
    assert read(tmp_path, "site,x\n" + "Bern,1\n" * 30_000 + f"{word},2\n", encoding).labels["site"][-1] == word


def test_weka_data_with_quotes_dates_and_sparse_rows(tmp_path):
    header = (
        "% A remark\n@RELATION r\n@ATTRIBUTE 'a b' REAL\n@attribute k {0,1}\n@attribute s string\n@attribute d date\n"
    )
    (tmp_path / "t.arff").write_text(header + "@DATA\n1.5, 1, 'it\\'s, so', '2024-01-02 03:04:05', {2}\n{2 z, 3 ?}\n")
    assert cells(sv.read_data(tmp_path / "t.arff")) == {
        "a b": ["1.5", "0"], "k": ["1", "0"], "s": ["it's, so", "z"], "d": ["2024-01-02 03:04:05", ""],
    }  # fmt: skip
    (tmp_path / "t.arff").write_text(header + "@data\n1,0\n")
    with pytest.raises(sv.InputError, match="Line 8 has 2 values"):
        sv.read_data(tmp_path / "t.arff")


def test_java_toolbox_files_gzipped_and_with_names(tmp_path):
    for name in ("tiny.vec", "tiny.wgt"):
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress((INPUTS / name).read_bytes()))
    (tmp_path / "tiny.tv").write_text("$TYPE template\n$VEC_DIM 2\n0 salt 1 1\n1 fat 1 1\n")
    som, data = sv.read_map(tmp_path / "tiny.wgt.gz"), sv.read_data(tmp_path / "tiny.vec.gz")
    assert (som.graph, som.names, data.names, data.name) == (sv.Grid(2, 2, "rect"), ("salt", "fat"), som.names, "tiny")
    assert som.codebook.tolist() == [[0, 0], [1, 0], [0, 1], [1, 1]]
    (tmp_path / "tiny.vec.gz").write_bytes((tmp_path / "tiny.vec.gz").read_bytes()[:-12])
    with pytest.raises(sv.InputError, match=r"tiny\.vec\.gz"):
        sv.read_data(tmp_path / "tiny.vec.gz")


def test_r_data_frames(tmp_path):
    import pandas as pd
    import rdata

    frame = pd.DataFrame({"x": [1.5, np.nan], "k": pd.Categorical(["u", None]), "n": pd.array([None, 3], "Int32")})
    frame.index = pd.Index(["first", "second"], dtype=object)
    rdata.write_rda(tmp_path / "two.RData", {"one": frame, "other": frame[["x"]]})
    rdata.write_rds(tmp_path / "one.rds", frame)
    with pytest.raises(sv.ChoiceNeeded) as asked:
        sv.read_data(tmp_path / "two.RData")
    assert asked.value.choices == {"dataset": ["one", "other"]}
    expected = {"row name": ["first", "second"], "x": ["1.5", ""], "k": ["u", ""], "n": ["", "3"]}
    assert (
        cells(sv.read_data(tmp_path / "two.RData", name="one")) == cells(sv.read_data(tmp_path / "one.rds")) == expected
    )


def test_a_matlab_network_is_a_map():
    som = sv.read_map(INPUTS / "network.mat")
    assert (som.graph, som.codebook.ravel().tolist()) == (sv.Grid(2, 3, "rect"), list(range(12)))


def test_variables_that_only_matlab_can_read_are_named(tmp_path):
    def element(kind, body):
        return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)

    table = element(
        14, element(6, struct.pack("<II", 17, 0)) + b"".join(element(1, t) for t in (b"T", b"MCOS", b"table"))
    )
    path = tmp_path / "t.mat"
    scipy.io.savemat(path, {"x": np.eye(3)})
    saved = path.read_bytes()
    path.write_bytes(saved + table)
    assert "'T' (table)" in sv.read_data(path).notes[0]
    path.write_bytes(saved[:128] + table)
    with pytest.raises(sv.InputError, match=r"'T' \(table\).*writetable"):
        sv.read_data(path)


@pytest.mark.parametrize("lazy", [False, True])
def test_an_empty_column_of_an_array_stays_out_of_the_map(lazy):
    data = sv.read_data(INPUTS / "land.npy", lazy=lazy)
    som = sv.train(data, sv.Grid(2, 2))
    assert som.prototypes.min() > 288
    assert som.evaluate(np.load(INPUTS / "land.npy")).quantization_error == som.evaluate(data).quantization_error


NAMES = [
    "Al",
    "SD",
    "Max",
    "Total",
    "Mean",
    "N",
    "NA",
    "Van der Berg",
    "#7",
    "Site: north",
    "(other)",
    "c",
    "Count",
]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_row_of_measurements_is_lost_whatever_its_label(separator):
    random = np.random.default_rng(0)
    for _ in range(300):
        numbers = random.normal(50, 20, (random.integers(2, 12), random.integers(2, 5))).round(random.integers(1, 3))
        rows = [[str(random.choice(NAMES)), *map(str, row)] for row in numbers]
        header = [["name", *"uvwx"[: numbers.shape[1]]]] * int(random.integers(2))
        text = ("\n\n" if random.random() < 0.2 else "\n").join(separator.join(row) for row in [*header, *rows])
        assert len(read_pasted(text)) == len(rows), text
