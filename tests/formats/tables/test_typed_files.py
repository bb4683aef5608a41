import sys
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from somviewer.core.data.columns import Column
from somviewer.core.errors import ChoiceNeeded, InputError
from somviewer.formats.tables.database import connect
from somviewer.formats.tables.parquet import read_parquet
from somviewer.formats.tables.preview import preview
from somviewer.formats.tables.spreadsheet import read_spreadsheet
from somviewer.formats.tables.table_writing import table_text, write_table
from somviewer.formats.tables.text import read_pasted, read_text
from somviewer.formats.workbooks.workbook import sheet_names
from tests.formats.tables.helpers import cells

ROWS = [["Report"], [], ["site", "day", "flow"], ["a", date(2024, 1, 2), 1.234], ["b", "2024-01-03", "Bad"]]
ROWS += [["c", date(2024, 1, 4), 3], ["Total", None, 4.234]]
TABLE = {"site": ["a", "b", "c"], "day": ["2024-01-02", "2024-01-03", "2024-01-04"], "flow": ["1.234", "", "3"]}


def save(path, sheets=("data",)):
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("data")
        for row, values in enumerate(ROWS):
            for index, value in enumerate(values):
                sheet.write(row, index, value, xlwt.easyxf(num_format_str="yyyy-mm-dd" if index == 1 else "General"))
        book.save(path)
        return path
    with pd.ExcelWriter(path) as writer:
        for name in sheets:
            pd.DataFrame([(row + [None] * 3)[:3] for row in ROWS]).to_excel(
                writer, sheet_name=name, header=False, index=False, startrow=1, startcol=1
            )
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".xls", ".ods"])
def test_workbooks(tmp_path, suffix):
    path = save(tmp_path / f"book{suffix}")
    assert cells(read_spreadsheet(path)) == cells(preview(path).data) == TABLE
    assert cells(read_spreadsheet(path, header_row=3 if suffix == ".xls" else 4)) == TABLE
    path.write_bytes(path.read_bytes()[:700])
    with pytest.raises(InputError, match="book"):
        read_spreadsheet(path)


def test_several_sheets_need_a_choice(tmp_path):
    path = save(tmp_path / "book.xlsx", ["one", "two"])
    with pytest.raises(ChoiceNeeded) as asked:
        read_spreadsheet(path)
    assert asked.value.choices == {"sheet": sheet_names(path)} == {"sheet": ["one", "two"]}
    assert cells(read_spreadsheet(path, sheet="two")) == TABLE


def test_a_sheet_beyond_memory_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="1,048,576 rows"):
        read_spreadsheet(tmp_path / "far.xlsx")


def test_parquet_with_odd_names(tmp_path):
    select = """SELECT 1.5 AS "x""; DROP", 9007199254740993 AS id, 'NA' AS land, DATE '2024-01-02' AS d, [1] AS list"""
    connect().execute(f"COPY ({select}) TO '{tmp_path / 'a.parquet'}'")
    path = (tmp_path / "a.parquet").rename(tmp_path / "it's [a].parquet")
    data = read_parquet(path)
    assert cells(data) == {'x"; DROP': ["1.5"], "id": ["9007199254740993"], "land": ["NA"], "d": ["2024-01-02"]}
    assert "'list'" in data.notes[-1]
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="Parquet"):
        read_parquet(path)


@pytest.mark.parametrize(("suffix", "rows"), [(".csv", 8), (".csv", 20_000), (".tsv", 8), (".xlsx", 8)])
def test_results_read_back_as_they_were(tmp_path, suffix, rows):
    labels = ["=1+1", "'=x", "@a", 'say "a", b', "two\nlines", "Zoë", "<r>a</r>", ""]
    odd = [0.1 + 0.2, 3, np.nan, np.inf, 1e-300, -1e22, 2**53, -7]
    columns = [
        Column.of("=name", np.resize(labels, rows)),
        Column("x", np.random.default_rng(0).normal(size=rows)),
        Column("odd", np.resize(odd, rows)),
        Column("when", np.datetime64("2024-01-01T00:00:00") + np.arange(rows) * np.timedelta64(3601, "s")),
    ]
    path = tmp_path / f"out{suffix}"
    write_table(columns, path)
    data = (read_spreadsheet if suffix == ".xlsx" else read_text)(path, roles={"odd": "ignored"})
    for written, found in zip(columns, data.columns, strict=True):
        assert found.name == written.name
        np.testing.assert_array_equal(found.array(), written.array())
    if suffix == ".xlsx":
        assert openpyxl.load_workbook(path).active["A2"].data_type == "s"
    else:
        assert "\n'=1+1" in path.read_text("utf-8") and ".0," not in path.read_text("utf-8")


def test_xlsx_refuses_too_many_rows(tmp_path):
    with pytest.raises(InputError, match="csv"):
        write_table([Column("x", np.zeros(2**20))], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.floats(-1e100, 1e100) | st.just(np.nan), min_size=1, max_size=9))
def test_numbers_survive_the_clipboard(values):
    values = np.array([0.5, *values])
    np.testing.assert_array_equal(read_pasted(table_text([Column("x", values)])).values[:, 0], values)


def test_a_sheet_of_notes_needs_no_choice(tmp_path):
    import openpyxl

    book = openpyxl.load_workbook(path := save(tmp_path / "book.xlsx", ["data"]))
    book.create_sheet("Read me", 0).append(["flow", "measured at gate 2"])
    book.save(path)
    data = read_spreadsheet(path)
    assert cells(data) == TABLE
    assert "Sheets of only text were not read: 'Read me'. The option sheet opens one." in data.notes


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a name be any bytes")
def test_parquet_with_a_name_in_latin_1(tmp_path):
    connect().execute(f"COPY (SELECT 1.5 AS x) TO '{tmp_path / 'a.parquet'}'")
    assert cells(read_parquet((tmp_path / "a.parquet").rename(tmp_path / "caf\udce9.parquet"))) == {"x": ["1.5"]}
