"""Figures, tables, maps and the report, out of the window."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit

import somviewer as sv
from somviewer.gui.dialogs.exporting import FigureChoice, TableChoice
from somviewer.gui.views.registry import VIEWS
from somviewer.workspace import edits
from tests.gui.driving import answer, choose_file, open_dialog, settle, show

MARKUP = "<script>&=1"


def test_the_dialog_writes_a_png_of_the_size_and_dpi_asked_for(trained, tmp_path):
    trained.commands["export_figure"].trigger()
    answer(trained, "Save…")
    choose_file(trained, tmp_path / "figure")
    with Image.open(tmp_path / "figure.png") as image:
        assert image.size == (2500, 1750)
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_views_export_as_real_shapes_with_their_title(trained, tmp_path):
    for name in [*list(VIEWS)[:8], "errors", "training"]:
        for suffix in (".svg", ".pdf"):
            trained.exports.write_figure(FigureChoice(name, QSize(700, 500)), tmp_path / f"{name}{suffix}")
        settle(trained)
        tags = [each.tag.partition("}")[2] for each in ElementTree.parse(tmp_path / f"{name}.svg").iter()]
        assert "image" not in tags, name
        assert tags.count("text") > 4, name
        assert sum(map(tags.count, ("path", "polyline", "polygon", "circle", "ellipse"))) > 15, name
        assert b"/Subtype /Image" not in (tmp_path / f"{name}.pdf").read_bytes(), name


def test_a_figure_goes_to_the_clipboard(trained):
    trained.commands["copy_figure"].trigger()
    settle(trained)
    assert QGuiApplication.clipboard().image().size() == QSize(1600, 1120)


def test_names_reach_the_rows_and_stay_text_everywhere(trained, tmp_path):
    groups = show(trained, side="clusters")
    groups.list.topLevelItem(0).setText(0, MARKUP)
    trained.workspace.select_units(np.arange(3))
    settle(trained)
    trained.commands["name_region"].trigger()
    open_dialog().findChild(QLineEdit).setText("corner")
    answer(trained, "OK")
    trained.exports.write_table(TableChoice(of_units=False, selection_only=False), tmp_path / "rows.csv")
    trained.exports.write_figure(FigureChoice("clusters", QSize(900, 500)), tmp_path / "clusters.svg")
    trained.exports.write_report(tmp_path / "report.html")
    settle(trained)
    ev, rows = trained.workspace.evaluation(), sv.read_data(tmp_path / "rows.csv")
    assert ((rows.column("region").array() == "corner") == np.isin(ev.bmu, [0, 1, 2])).all()
    assert MARKUP in rows.column("cluster").array()
    assert MARKUP in [each.text for each in ElementTree.parse(tmp_path / "clusters.svg").iter()]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;&amp;=1" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_the_report_lists_the_alarms_of_a_map_with_a_limit(trained, tmp_path):
    trained.workspace.change_map("limit", trained.workspace.entry, map=trained.workspace.map.with_limit(1.7))
    trained.exports.write_report(tmp_path / "report.html")
    settle(trained)
    assert "bill_length_mm (62%)<br>" in (tmp_path / "report.html").read_text("utf-8").partition("<h2>Alarms")[2]


def test_copy_takes_the_selected_rows_at_full_precision(trained):
    trained.commands["copy"].trigger()
    settle(trained)
    (copied,) = csv.DictReader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t")
    assert repr(float(np.nanmax(trained.workspace.evaluation().distance))) in copied.values()


def test_a_lossy_format_asks_first_and_can_keep_the_numbers(trained, tmp_path):
    trained.commands["export_map"].trigger()
    choose_file(trained, tmp_path / "m.cod")
    assert not list(tmp_path.glob("m*"))
    answer(trained, "Write scaled map and data")
    elsewhere = sv.read_map(tmp_path / "m.cod").evaluate(sv.read_data(tmp_path / "m-scaled.dat"))
    assert elsewhere.goodness == pytest.approx(trained.workspace.evaluation().goodness, rel=1e-12)


def test_a_view_that_needs_data_says_so_instead_of_exporting(trained, tmp_path):
    edits.close_data(trained.workspace)
    trained.exports.write_figure(FigureChoice("hits", QSize(700, 500)), tmp_path / "hits.png")
    settle(trained)
    assert "Open data" in trained.failure.message.text()
    assert not (tmp_path / "hits.png").exists()


def test_an_export_that_has_to_wait_writes_what_was_selected_when_it_was_asked_for(trained, tmp_path):
    trained.workspace.select_rows(slice(5))
    trained.exports.write_table(TableChoice(of_units=False, selection_only=True), tmp_path / "rows.csv")
    trained.workspace.select_rows(slice(20, 40))
    settle(trained)
    assert len(sv.read_data(tmp_path / "rows.csv")) == 5


def test_a_hidden_view_lends_no_stale_zoom(trained, tmp_path):
    show(trained, lower="errors")
    show(trained, lower="rows")
    edits.add(trained.workspace, [trained.workspace.data.dataset.take(np.arange(3000) % 344)])
    trained.exports.write_figure(FigureChoice("errors", QSize(900, 300)), tmp_path / "errors.svg")
    settle(trained)
    assert "2000" in [each.text for each in ElementTree.parse(tmp_path / "errors.svg").iter()]


def test_an_export_never_replaces_the_open_data(window, tmp_path):
    (path := tmp_path / "d.csv").write_text(content := "a,b\n1,2.5\n3,1\n0,7\n5,5\n")
    window.opening.open([path], window.trainer.train)
    settle(window)
    window.exports.write_table(TableChoice(of_units=True, selection_only=False), path)
    settle(window)
    assert "also an input" in window.failure.message.text()
    assert path.read_text() == content
