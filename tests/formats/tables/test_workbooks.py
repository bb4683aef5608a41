"""What a workbook holds besides a plain table: hidden sheets and rows, merged cells, and cells far away."""

import struct
import zipfile

import openpyxl
import pytest
import xlsxwriter
import xlwt

import somviewer as sv
from somviewer.formats.tables.preview import preview
from tests.formats.tables.helpers import cells

ROWS = [["site", "x"], ["north", 1.5], [None, 2.5], ["south", 4]]


def save_xlsx(path, far=None):
    with xlsxwriter.Workbook(path) as book:
        lists, sheet = book.add_worksheet("lists"), book.add_worksheet("data")
        lists.write_column(0, 0, ["y", 7, 8])
        sheet.activate()
        lists.hide()
        sheet.merge_range(1, 0, 2, 0, "")
        for index, row in enumerate(ROWS):
            sheet.write_row(index, 0, row)
        sheet.set_row(3, options={"hidden": True})
        if far:
            sheet.write_string(1_048_575, 16_383, far)


def save_xls(path):
    book = xlwt.Workbook()
    sheet, lists = book.add_sheet("data", cell_overwrite_ok=True), book.add_sheet("lists")
    for index, cell in enumerate(["y", 7, 8]):
        lists.write(index, 0, cell)
    lists.visibility = 1
    sheet.merge(1, 2, 0, 0)
    for index, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            sheet.write(index, column, cell)
    sheet.row(3).hidden = True
    book.save(path)


def save_ods(path, repeated=1):
    from odf.opendocument import OpenDocumentSpreadsheet
    from odf.style import Style, TableProperties
    from odf.table import CoveredTableCell, Table, TableCell, TableRow
    from odf.text import P

    book, hidden = OpenDocumentSpreadsheet(), Style(name="hidden", family="table")
    hidden.addElement(TableProperties(display="false"))
    book.automaticstyles.addElement(hidden)
    for table, rows in ((Table(name="data"), ROWS), (Table(name="lists", stylename=hidden), [["y"], [7], [8]])):
        book.spreadsheet.addElement(table)
        for index, values in enumerate(rows):
            row = TableRow(visibility="filter", numberrowsrepeated=repeated) if index == 3 else TableRow()
            table.addElement(row)
            for value in values:
                if isinstance(value, str):
                    cell = TableCell(valuetype="string", numberrowsspanned=1 + (value == "north"))
                    cell.addElement(P(text=value))
                else:
                    wide = repeated if index == 3 else 1
                    cell = TableCell(valuetype="float", value=value, numbercolumnsrepeated=wide) if value else None
                row.addElement(cell or CoveredTableCell())
    book.save(path)


@pytest.mark.parametrize(("suffix", "save"), [(".xlsx", save_xlsx), (".xls", save_xls), (".ods", save_ods)])
def test_hidden_sheets_hidden_rows_and_merged_cells(tmp_path, suffix, save):
    save(path := tmp_path / f"book{suffix}")
    data = sv.read_data(path)
    expected = {"site": ["north", "north", "south"], "x": ["1.5", "2.5", "4"], "hidden": ["no", "no", "yes"]}
    assert cells(data) == cells(preview(path).data) == expected
    assert "'lists'" in data.notes[0] and "1 row" in data.notes[1]
    assert cells(sv.read_data(path, sheet="lists")) == {"y": ["7", "8"]}


def test_a_blank_at_the_far_end_is_no_cell(tmp_path):
    save_xlsx(tmp_path / "shared.xlsx", far=" ")
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["XFD1048576"] = "  "
    book.save(tmp_path / "inline.xlsx")
    assert len(sv.read_data(tmp_path / "shared.xlsx")) == len(sv.read_data(tmp_path / "inline.xlsx")) == 3


def test_a_far_value_is_refused_also_if_the_sheet_states_no_size(tmp_path):
    save_xlsx(tmp_path / "far.xlsx", far="x")
    with zipfile.ZipFile(tmp_path / "far.xlsx") as old, zipfile.ZipFile(tmp_path / "new.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<dimension ref="A1:XFD1048576"/>', b""))
    with pytest.raises(sv.InputError, match="1,048,576 rows"):
        sv.read_data(tmp_path / "new.xlsx")


def test_ods_and_xls_sheets_beyond_the_limits_are_refused(tmp_path):
    save_ods(tmp_path / "huge.ods", repeated=500_000)
    save_xls(path := tmp_path / "huge.xls")
    size = struct.Struct("<HHIIHH")
    path.write_bytes(
        path.read_bytes().replace(size.pack(0x200, 14, 0, 4, 0, 2), size.pack(0x200, 14, 0, 2**30, 0, 256))
    )
    for name, rows in (("huge.ods", "500,003"), ("huge.xls", "1,073,741,824")):
        with pytest.raises(sv.InputError, match=f"{rows} rows"):
            sv.read_data(tmp_path / name)
