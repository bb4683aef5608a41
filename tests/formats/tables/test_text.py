from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from somviewer.core.data.columns import Categories
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.core.progress import Cancelled, observing
from somviewer.formats.tables import table as table_module
from somviewer.formats.tables import text as text_module
from somviewer.formats.tables.parsing.raw_column import ranked_texts
from somviewer.formats.tables.preview import preview
from somviewer.formats.tables.text import read_pasted, read_text
from tests.formats.tables.helpers import cells, contents, read

HEADER = "site,day,flow,mass\n"
BODY = "Zoë,2024-01-15,1.5,1200\nBern,2024-02-03,-2.25,3400\nOslo,2024-03-25,,15000\n"
CLEAN = HEADER + BODY
SAME = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned": CLEAN.replace(",,", ",NA,").replace(",", "   "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "hint": "sep=,\n" + CLEAN,
    "title": "Plant report\n\n" + CLEAN,
    "padded title": "Plant report,,,\n,,,\n" + CLEAN,
    "details": "Exported,2024-05-01\nRows,3\n" + CLEAN,
    "groups": "where,,what,\n" + CLEAN,
    "units": HEADER + ",,m3/h,kg\n" + BODY,
    "blank rows": CLEAN.replace("\nBern", "\n\n,,,\nBern") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "total": CLEAN + "Total,,-0.75,19600\n",
    "statistics": CLEAN + "\nMean,,-0.38,6533\nSD,,2.65,7414\nMax,,1.5,15000\n",
    "comments": "# Made by a logger, on a Monday\n" * 300 + CLEAN,
    "commented names": "# " + CLEAN,
    "padded footer": CLEAN + "Source: the plant,,,\n",
    "footer": CLEAN + "\nSource: the plant, 2024\n",
    "thousands": CLEAN.replace("1200", '"1,200"').replace("15000", '"15,000"'),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "currency": CLEAN.replace("1.5", "$1.50"),
    "percent": CLEAN.replace("1.5", "150%"),
    "word": CLEAN.replace(",,", ",I/O Timeout,"),
    "dates": CLEAN.replace("2024-01-15", "15/01/2024").replace("2024-02-03", "03/02/2024"),
    "month names": CLEAN.replace("2024-01-15", "15 Jan 2024").replace("2024-02-03", '"Feb 3, 2024"'),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name):
    assert contents(read(tmp_path, SAME[name])) == [
        ("site", "text", "label", ["Zoë", "Bern", "Oslo"]),
        ("day", "date", "time", ["2024-01-15", "2024-02-03", "2024-03-25"]),
        ("flow", "number", "feature", ["1.5", "-2.25", ""]),
        ("mass", "number", "feature", ["1200", "3400", "15000"]),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    assert contents(read(tmp_path, CLEAN, encoding)) == contents(read_pasted(CLEAN))


def test_stray_bytes_that_fit_no_encoding_cost_no_rows(tmp_path):
    (path := tmp_path / "binary.csv").write_bytes(b"\xff\xff\x00en,wid\n1.5,0.4\n2.5,0.9\n")
    assert cells(read_text(path))["wid"] == ["0.4", "0.9"]


@pytest.mark.parametrize("name", ["¢", "Ã", "\uf695\U0001f26f؊", "日本"])
def test_valid_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    assert read(tmp_path, f"x,{name}\n1,2\n").names == ("x", name)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("block", [1, 2, 7, 1000])
def test_the_encoding_does_not_depend_on_where_blocks_end(tmp_path, monkeypatch, encoding, block):
    monkeypatch.setattr(text_module, "BLOCK", block)
    text = "\ufeff" * (encoding == "utf-16-be") + "x,site\r\n1,Bern\r\n2,Zoë\r\n3,€"
    assert cells(read(tmp_path, text, encoding))["site"] == ["Bern", "Zoë", "€"]


@pytest.mark.parametrize("name", ["title", "units", "total", "statistics", "footer", "word", "blank rows"])
def test_what_is_left_out_is_reported(name):
    assert len(read_pasted(SAME[name]).notes) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x\n1\n\n3\n", {"x": ["1", "", "3"]}),
        ("n,x\nAl,1\nCy Van Dam,\n", {"n": ["Al", "Cy Van Dam"], "x": ["1", ""]}),
        ("n,x\nAl,Off\nBo,1\nCy,2\n", {"n": ["Al", "Bo", "Cy"], "x": ["", "1", "2"]}),
        ("n,x\na,1\nb,2\n\nc,foo\nd,4\ne,5\n", {"n": list("abcde"), "x": ["1", "2", "", "4", "5"]}),
        ("x\n1,5\n2,25\n", {"x": ["1.5", "2.25"]}),
        ("1,2\n3,4\n", {"column 1": ["1", "3"], "column 2": ["2", "4"]}),
        ("a,a,\n1.234,2,3\n", {"a": ["1.234"], "a (2)": ["2"], "column 3": ["3"]}),
        ("a,b\n1,2\nNA,NA\n", {"a": ["1", ""], "b": ["2", ""]}),
        ("id,x\n007,1\n9007199254740993,2\n", {"id": ["007", "9007199254740993"], "x": ["1", "2"]}),
        ("land,x\nNA,1\nNone,2\n", {"land": ["NA", "None"], "x": ["1", "2"]}),
        ('note,x\n"a\nb",TRUE\nc,false\n', {"note": ["a\nb", "c"], "x": ["True", "False"]}),
        ("t,x\n2024-01-01T12:00:01+02:00,1\n", {"t": ["2024-01-01 10:00:01"], "x": ["1"]}),
        ("d,t,x\n2024-01-01,1:30 PM,1\n", {"d": ["2024-01-01 13:30"], "t": ["1:30 PM"], "x": ["1"]}),
        (
            "land,2019,2020\nFiji,1.5,2\nPeru,3,4\n",
            {"land": ["Fiji", "Peru"], "2019": ["1.5", "3"], "2020": ["2", "4"]},
        ),
        ("town      x\nNew York  1\nOslo      2\n", {"town": ["New York", "Oslo"], "x": ["1", "2"]}),
        ("# x y\n1 2\n3 4\n", {"x": ["1", "3"], "y": ["2", "4"]}),
        ("a;b\n1.234;0,5\n", {"a": ["1234"], "b": ["0.5"]}),
        ("a\tb\n1.234\t7\n12.500\t8\n", {"a": ["1.234", "12.5"], "b": ["7", "8"]}),
        ("a\tb\n1.234\t0,5\n", {"a": ["1234"], "b": ["0.5"]}),
        ("a\tb\n1\t2\n3\t\t4\n5\t6\n", {"a": ["1", "3", "5"], "b": ["2", "4", "6"]}),
        ("Al,,\nBo,1,2\n", {"column 1": ["Al", "Bo"], "column 2": ["", "1"], "column 3": ["", "2"]}),
        ("Report\nBo,1,2\nCy,3,4\n", {"column 1": ["Bo", "Cy"], "column 2": ["1", "3"], "column 3": ["2", "4"]}),
        (",0,1\n0,5,1\n1,2,7\n", {"column 1": ["0", "1"], "0": ["5", "2"], "1": ["1", "7"]}),
        ("n,x\na,Off\nb,Off\nc,Off\nd,1.5\ne,2\n", {"n": list("abcde"), "x": ["", "", "", "1.5", "2"]}),
        ("n,x\n1,low\n2,high\n3,low\n4,1.5\n", {"n": list("1234"), "x": ["low", "high", "low", "1.5"]}),
    ],
)
def test_awkward_tables(tmp_path, text, expected):
    assert cells(read(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("text", "option", "readings"),
    [
        ("a;b\n1.234;2\n", "decimal", {".": "1.234", ",": "1234"}),
        ("a\tb\n1.234\t2\n950\t3\n", "decimal", {".": "1.234", ",": "1234"}),
        ('a,b\n"1,234",2\n', "decimal", {".": "1234", ",": "1.234"}),
        ("a,b\n01/02/2024,2\n", "day_first", {True: "2024-02-01", False: "2024-01-02"}),
    ],
)
def test_an_ambiguous_form_is_asked_about(text, option, readings):
    with pytest.raises(ChoiceNeeded, match="line 2") as asked:
        read_pasted(text)
    assert asked.value.choices == preview(text).choices == {option: list(readings)}
    assert {value: cells(read_pasted(text, **{option: value}))["a"][0] for value in readings} == readings


@pytest.mark.parametrize("line", ["1,2,3", '"1,2'])
def test_a_broken_line_is_named(line):
    with pytest.raises(InputError, match=r"ine 3\b"):
        read_pasted(f"a,b\n1,2\n{line}\n4,5\n6,7\n")


def test_roles():
    assert read_pasted("day,a\n45306.5,1\n45301,2\n").names == ("a",)
    assert read_pasted("a,b\nred,x\nblue,y\n", roles={"a": "feature"}).names == ("a=blue", "a=red")
    assert read_pasted("a,b\ninf,1\n2,3\n", roles={"a": "ignored"}).names == ("b",)
    assert read_pasted(",a\n4,1.5\n2,2.5\n").names == ("a",)
    assert read_pasted(",Unnamed: 0,Zip code,a\n0,4,10115,1\n0,2,80331,2\n").names == ("a",)
    assert read_pasted("reaction time,rooms\n0.3,1\n0.4,2\n0.9,3\n").names == ("reaction time", "rooms")


LATE = [
    "k,1.5,2.5",
    "k,Bad,NA",
    "k,1,nan",
    "k,,",
    "k,1,1e",
    "k,1,0x10",
    "k,007,1",
    "k,1_0,1e",
    "k,3",
    "",
    ",,",
    "\n,,\nk,1,2\n",
    '"k\n\nk",1,2',
    '"k\nk",1,2',
    "k,n,x",
    'k,1,"2,5"',
    "é,1,2",
]


@pytest.mark.parametrize("late", [*LATE, "k,9007199254740993,1", 'k, "1", 2', "# remark"])
def test_a_quirk_late_in_a_large_file_reads_as_in_a_small_one(tmp_path, monkeypatch, late):
    rows = [f"k{row % 7},{row * 3},{row / 8}" for row in range(900)]
    text = "\n".join(["k,n,x", *rows[:600], late, *rows[600:], "Total,1213650,50568.75"])
    small = read(tmp_path, text)
    for name, size in {"BLOCK": 3000, "SMALL_BLOCK": 100, "TAIL": 200}.items():
        monkeypatch.setattr(text_module, name, size)
    large = read(tmp_path, text)
    assert (contents(large), large.notes) == (contents(small), small.notes)
    assert len(large) >= 900


def test_small_numbers_late_in_a_large_file_raise_the_question_of_thousands():
    large = "town\tpeople\n" + "Somewhere on the coast\t12.345\n" * 5000
    assert read_pasted(large + "Nowhere\t2.000\n" * 100).values[[0, -1], 0].tolist() == [12.345, 2]
    with pytest.raises(ChoiceNeeded, match="decimal mark"):
        read_pasted(large + "Nowhere\t950\n" * 100)


def test_reading_can_be_cancelled():
    def stop(_):
        raise Cancelled

    with observing(stop), pytest.raises(Cancelled):
        read_pasted(CLEAN)


def test_many_texts_are_ranked_as_few_are():
    texts = ["", *map(str, np.random.default_rng(0).integers(0, 30_000, 50_000))]
    fast, plain = ranked_texts(texts), Categories.of(texts)
    assert (fast.codes.tolist(), fast.names.tolist()) == (plain.codes.tolist(), plain.names.tolist())


def test_preview_shows_the_options_in_force(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("Report\n" + SAME["semicolons"] + "Oslo;2024-03-25;1,5;2\n" * 9000, "cp1252")
    seen = preview(path)
    assert (seen.separator, seen.decimal, seen.encoding, seen.header_row) == (";", ",", "cp1252", 2)
    assert (seen.rows[0], seen.data.names, seen.complete) == (["Report"], ("flow", "mass"), False)
    for options in ({"encoding": "nope"}, {"encoding": "utf-8"}, {"header_row": 10**6}, {"separator": "ab"}):
        assert preview(path, **options).problem


PIECES = [*',;\t "\n\r\0#-.1é', "\n", "\n", "23", "1.234", "a", "NA", "Total", "1/2/2024", "12:30", "1e999", "%", "kg"]


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.integers(0, len(CLEAN)), st.sampled_from([None, None, 0, 2]))
def test_damaged_text_gives_a_table_or_an_input_error(pieces, cut, header_row):
    for text in ("".join(pieces), CLEAN[:cut] + "".join(pieces) + CLEAN[cut:]):
        with suppress(InputError):
            assert len(read_pasted(text, header_row=header_row)) > 0


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        read_text(tmp_path / "absent.csv")


@pytest.mark.parametrize("form", [",.", "\t.", ";,", ";.", "\t"], ids=repr)
@pytest.mark.parametrize(
    "odd", ["7", "007", "NA", "1e3", "\uff11", "1_0", "nan", "Bad", "9007199254740993", "5%", "a\0b"]
)
def test_a_wide_table_reads_as_one_whose_every_cell_is_studied(monkeypatch, form, odd):
    numbers = np.random.default_rng(0).integers(0, 4000, (12, 9)) / (8 if form[1:] else 1)
    rows = [[f"r{at}", *(f"{value:g}".replace(".", form[1:]) for value in row)] for at, row in enumerate(numbers)]
    rows[9][8] = odd
    text = "\n".join(form[0].join(row) for row in [list("nabcdefghi"), *rows])
    studied = read_pasted(text)
    monkeypatch.setattr(table_module, "_STUDIED", 2)
    wide = read_pasted(text)
    assert (contents(wide), wide.notes) == (contents(studied), studied.notes)


def test_a_blank_that_does_not_break_is_a_blank():
    assert cells(read_pasted("n,x\nNew\xa0York,1\u202f200\nNew York,2\n")) == {
        "n": ["New York"] * 2,
        "x": ["1200", "2"],
    }


@pytest.mark.parametrize("name", ["Date", "order date"])
def test_day_numbers_under_the_name_of_a_date_are_dates(name):
    data = read_pasted(text := f"{name},x\n45292,1\n,3\n45351.75,2\n")
    assert contents(data)[0] == (name, "date", "time", ["2024-01-01", "", "2024-02-29 18:00"])
    assert contents(read_pasted(text.replace("45292", "2024-01-01"))) == contents(data)
    assert read_pasted(text, roles={name: "feature"}).values[0, 0] == 45292
    assert read_pasted(text.replace(name, "sales to date")).values[0, 0] == 45292


@pytest.mark.parametrize("remark", ["Source: Gapminder", "* estimated", "```"])
def test_a_remark_is_told_from_names_of_several_words(remark):
    assert len(read_pasted(f"land,a,b\nBosnia and Herzegovina,1,2\nPeru,3,4\n{remark}\n")) == 2


@pytest.mark.parametrize(
    "note", ["Source:StatLib", "Source: StatLib\nLast Updated\n2024-01-05", "Notes\nFederal Office"]
)
def test_a_footnote_of_several_lines_is_left_out_whole(note):
    data = read_pasted("land,a,b\nPeru,1,2\nChile,3,4\nNew Zealand,,\n" + note.replace("\n", ",,\n") + ",,\n")
    assert data.labels["land"].tolist() == ["Peru", "Chile", "New Zealand"]
    assert "below the table" in data.notes[0]


def test_a_column_that_was_added_to_an_orange_file_leaves_the_others_their_roles():
    data = read_pasted(
        "n\ta\tb\tkind\tnote\nstring\tc\tc\td\tok\nmeta\t\t\tclass\tok\nx\t1\t2\t0\tok\ny\t3\t4\t1\tok\n"
    )
    assert (data.names, len(data)) == (("a", "b"), 2)
