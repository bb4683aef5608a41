"""Figures, tables, maps and the report, out of the window."""

import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel, QLineEdit

import somviewer as sv
from somviewer.gui.fields.field_commands import FIELD_VIEWS
from somviewer.gui.files.figures import FigureChoice
from somviewer.gui.files.table_dialog import TableChoice
from somviewer.gui.tasks import VIEWS
from somviewer.workspace import edits
from tests.gui.driving import (
    answer,
    choose_file,
    evaluation,
    figure,
    main_view,
    open_dialog,
    settle,
    show,
    side,
)

MARKUP = "<script>&=1"


def test_the_dialog_writes_a_png_of_the_size_and_dpi_asked_for(trained, tmp_path):
    trained.commands["export_figure"].trigger()
    open_dialog().fields["Height"].setValue(127)
    answer(trained, "Save…")
    choose_file(trained, tmp_path / "figure")
    with Image.open(tmp_path / "figure.png") as image:
        assert image.size == (2125, 1500)
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_a_dialog_that_is_closed_with_a_preview_due_draws_none(trained):
    trained.commands["export_figure"].trigger()
    (dialog := open_dialog()).reject()
    dialog.findChild(QTimer).timeout.emit()
    assert trained.session.jobs.titled("Previewing") is None


def test_views_export_as_real_shapes_with_their_title(trained, tmp_path):
    for name in VIEWS.keys() - {
        "best",
        "compare",
        "place",
        "target",
        "prediction-scores",
        *(v.name for v in FIELD_VIEWS),
    }:
        for suffix in (".svg", ".pdf"):
            trained.exports.write_figure(FigureChoice(name, 700, 500), tmp_path / f"{name}{suffix}")
        settle(trained)
        tags = [each.tag.partition("}")[2] for each in ElementTree.parse(tmp_path / f"{name}.svg").iter()]
        assert "image" not in tags, name
        assert tags.count("text") > 4, name
        assert sum(map(tags.count, ("path", "polyline", "polygon", "circle", "ellipse"))) > 15, name
        assert b"/Subtype /Image" not in (tmp_path / f"{name}.pdf").read_bytes(), name


def test_a_figure_goes_to_the_clipboard(trained):
    trained.commands["copy_figure"].trigger()
    settle(trained)
    assert QGuiApplication.clipboard().image().width() == 1600


def test_names_reach_the_rows_and_stay_text_everywhere(trained, tmp_path):
    show(trained, "segments")
    trained.tasks.current.side.show_page("groups")
    settle(trained)
    side(trained).list.topLevelItem(0).setText(0, MARKUP)
    main_view(trained).select_units(np.arange(3))
    settle(trained)
    trained.commands["name_region"].trigger()
    open_dialog().findChild(QLineEdit).setText("corner")
    answer(trained, "OK")
    trained.exports.write_table(TableChoice(of_units=False, selection_only=False), tmp_path / "rows.csv")
    trained.exports.write_figure(FigureChoice("clusters", 900, 500), tmp_path / "clusters.svg")
    trained.exports.write_report(tmp_path / "report.html")
    settle(trained)
    ev, rows = evaluation(trained), sv.read_data(tmp_path / "rows.csv")
    assert ((rows.column("region").array() == "corner") == np.isin(ev.bmu, [0, 1, 2])).all()
    assert MARKUP in rows.column("segment").array()
    assert MARKUP in [each.text for each in ElementTree.parse(tmp_path / "clusters.svg").iter()]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script>" not in page
    assert "&lt;script&gt;&amp;=1" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


def test_the_report_lists_the_alarms_of_a_map_with_a_limit(trained, tmp_path):
    trained.workspace.change_map("limit", trained.workspace.map.with_limit(1.7))
    trained.exports.write_report(tmp_path / "report.html")
    settle(trained)
    assert "bill_length_mm (62%): " in (tmp_path / "report.html").read_text("utf-8").partition("<h2>Alarms")[2]


def test_copy_takes_the_selected_rows_at_full_precision(trained):
    trained.commands["copy"].trigger()
    settle(trained)
    (copied,) = csv.DictReader(QGuiApplication.clipboard().text().splitlines(), delimiter="\t")
    assert repr(float(np.nanmax(evaluation(trained).distance))) in copied.values()


def test_a_lossy_format_asks_first_and_can_keep_the_numbers(trained, tmp_path):
    trained.commands["export_map"].trigger()
    choose_file(trained, tmp_path / "m.cod")
    assert not list(tmp_path.glob("m*"))
    answer(trained, "Write scaled map and data")
    elsewhere = sv.read_map(tmp_path / "m.cod").evaluate(sv.read_data(tmp_path / "m-scaled.dat"))
    assert elsewhere.goodness == pytest.approx(evaluation(trained).goodness, rel=1e-12)


def test_a_foreign_format_says_first_that_it_cannot_keep_names(trained, tmp_path):
    trained.workspace.change_map("naming", trained.workspace.map.with_region([0], "Corner"))
    trained.exports.write_map(tmp_path / "m.mat")
    assert any("cannot keep the regions" in each.text() for each in open_dialog().findChildren(QLabel))
    answer(trained, "Write it")
    assert sv.read_map(tmp_path / "m.mat").units == trained.workspace.map.units


def test_a_view_that_needs_data_says_so_instead_of_exporting(trained, tmp_path):
    edits.close_data(trained.workspace)
    trained.exports.write_figure(FigureChoice("hits", 700, 500), tmp_path / "hits.png")
    settle(trained)
    assert "Open data" in trained.failure.message.text()
    assert not (tmp_path / "hits.png").exists()


def test_an_export_that_has_to_wait_writes_what_was_selected_when_it_was_asked_for(trained, tmp_path):
    trained.workspace.select_rows(slice(5))
    trained.exports.write_table(TableChoice(of_units=False, selection_only=True), tmp_path / "rows.csv")
    trained.workspace.select_rows(slice(20, 40))
    settle(trained)
    assert len(sv.read_data(tmp_path / "rows.csv")) == 5


def test_an_export_never_replaces_the_open_data(window, tmp_path):
    (path := tmp_path / "d.csv").write_text(content := "a,b\n1,2.5\n3,1\n0,7\n5,5\n")
    window.opening.open([path], window.commands.commands["train"].run)
    settle(window)
    window.exports.write_table(TableChoice(of_units=True, selection_only=False), path)
    settle(window)
    assert "also an input" in window.failure.message.text()
    assert path.read_text() == content


def test_the_report_names_each_transform_and_draws_a_map_without_a_u_matrix(window, tmp_path):
    data = sv.Dataset(np.random.default_rng(0).lognormal(size=(80, 70)))
    edits.add(
        window.workspace, [data], [sv.train_mscl(data, units=5, transforms={"column 1": "log", "column 2": "rank"})]
    )
    window.exports.write_report(tmp_path / "report.html")
    settle(window)
    sections = dict(part.split("</h2>") for part in (tmp_path / "report.html").read_text("utf-8").split("<h2>")[1:])
    assert "column 1: log, column 2: rank" in sections["Settings"] and ">None<" not in sections["Settings"]
    assert "<img" in sections["The map"] and "<img" in sections["Features"]


def test_control_characters_in_a_name_leave_an_svg_readable(window):
    data = sv.Dataset(np.random.default_rng(0).normal(size=(30, 2)), ["a\x01b", 'c font-family="d\ufffe'])
    edits.add(window.workspace, [data], [sv.train(data)])
    texts = {each.text for each in ElementTree.fromstring(figure(window, "components").encoded(".svg")).iter()}
    assert {"ab", 'c font-family="d'} <= texts
