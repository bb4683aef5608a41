"""The Segments task, by mouse and keyboard."""

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import somviewer as sv
from somviewer.workspace import edits
from somviewer.workspace.map.segment_findings import SegmentOptions
from tests.gui.driving import (
    NO_KEY,
    answer,
    below,
    choose_file,
    click,
    drag,
    evaluation,
    figure,
    main_view,
    open_dialog,
    open_example,
    selection,
    settle,
    show,
    side,
    train,
    unit_point,
)

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def page(trained):
    show(trained, "segments")
    return trained


def segments(window):
    settle(window)
    return window.workspace.map.segments


def unit_in(window, index):
    return int(np.flatnonzero(segments(window).of_unit == index)[0])


def click_segment(window, index, keys=NO_KEY):
    canvas = main_view(window).canvas
    click(canvas.viewport(), unit_point(canvas, unit_in(window, index)), keys)
    settle(window)


def header_point(window, index):
    header = side(window).grid.header
    return header.viewport(), QPoint(header.sectionViewportPosition(index + 1) + 20, 8)


def undo(window):
    window.commands["undo"].trigger()
    settle(window)


def lines(window):
    cells = side(window).grid.cells
    return {
        cells.headerData(line, Qt.Orientation.Vertical): [
            cells.data(cells.index(line, column)) for column in range(cells.columnCount())
        ]
        for line in range(cells.rowCount())
    }


def click_plot(plot, x):
    y = sum(plot.chart.y) / 2
    click(plot.graphics.viewport(), plot.graphics.mapFromScene(plot.box.mapViewToScene(QPointF(x, y))))


def test_the_window_shows_the_segments_and_profile_of_the_api(page):
    ev = evaluation(page)
    expected = sv.segment(ev.map.replace(segments=None), ev.data).segments
    np.testing.assert_array_equal(segments(page).of_unit, expected.of_unit)
    assert main_view(page).verdict.text().startswith("The rows form 3 natural groups")
    for choice, statistic in enumerate(("mean", "median")):
        side(page).statistic.setCurrentIndex(choice)
        settle(page)
        table = {column.name: np.roll(column.array(), 1) for column in sv.segment_table(ev, statistic)}
        assert lines(page)["body_mass_g"] == [f"{value:,.0f}" for value in table["body_mass_g"]]
        assert lines(page)["sex: male"] == [f"{value:.0%}" for value in table["sex=male"]]
    assert f"{sv.segment_agreement(ev, 'species').adjusted_rand:.2f}" in side(page).agreement.text()
    side(page).label.setCurrentText("island")
    settle(page)
    assert f"{sv.segment_agreement(ev, 'island').adjusted_rand:.2f}" in side(page).agreement.text()


def test_the_profile_follows_the_users_roles(page):
    page.workspace.change_data("role", page.workspace.data.changed({"island": {"role": "ignored"}}))
    settle(page)
    assert "sex: male" in lines(page)
    assert "island: Dream" not in lines(page)


def test_one_cloud_is_said_to_have_no_groups(window, tmp_path):
    sv.write_data(sv.Dataset(np.random.default_rng(0).normal(size=(400, 3)), list("abc")), tmp_path / "cloud.csv")
    window.opening.open([tmp_path / "cloud.csv"])
    train(window)
    assert "no natural groups" in show(window, "segments").verdict.text()
    assert not side(window).footer.isVisible()


def test_merge_and_split_by_mouse_are_one_step_of_undo_each(page):
    view, before = main_view(page), segments(page).of_unit
    assert not any(control.isEnabled() for control in view.edits.values())
    click_segment(page, 0)
    np.testing.assert_array_equal(selection(page).units, before == 0)
    click(*header_point(page, 2), CONTROL)
    settle(page)
    click(view.edits["merge_segments"])
    np.testing.assert_array_equal(segments(page).of_unit, before == 1)
    assert "by hand" in view.verdict.text()
    assert len(lines(page)["Rows"]) == 3
    undo(page)
    np.testing.assert_array_equal(segments(page).of_unit, before)

    click_segment(page, 1)
    click(view.edits["split_segment"])
    after = segments(page).of_unit
    assert set(before[after == 3]) == {1}
    click(view.suggested)
    np.testing.assert_array_equal(segments(page).of_unit, before)
    undo(page)
    np.testing.assert_array_equal(segments(page).of_unit, after)


def test_a_stroke_paints_the_units_that_it_crosses(page):
    view, before = main_view(page), segments(page).of_unit
    click(view.brush.switch)
    settle(page)
    drag(view.canvas.viewport(), [unit_point(view.canvas, 0), unit_point(view.canvas, 3)])
    assert np.flatnonzero(segments(page).of_unit == 3).tolist() == [0, 1, 2, 3]
    click(view.canvas.viewport(), unit_point(view.canvas, 20))
    assert np.flatnonzero(segments(page).of_unit == 3).tolist() == [0, 1, 2, 3, 20]
    undo(page)
    undo(page)
    np.testing.assert_array_equal(segments(page).of_unit, before)

    view.brush.choice.setCurrentIndex(1 + (other := (before[30] + 1) % 3))
    view.select_units(30)
    QTest.keyClick(view.canvas, Qt.Key.Key_Return)
    assert segments(page).of_unit[30] == other


def test_naming_offers_a_suggestion_and_refuses_a_repeat(page, tmp_path):
    suggested = sv.suggest_segment_names(evaluation(page))
    QTest.mouseDClick(header_point(page, 1)[0], Qt.MouseButton.LeftButton, NO_KEY, header_point(page, 1)[1])
    settle(page)
    line = open_dialog().findChild(QLineEdit)
    assert line.text() == suggested[1]
    line.setText("<b>Mine")
    answer(page, "OK")
    click(side(page).suggest)
    assert segments(page).names == (suggested[0], "<b>Mine", suggested[2])

    click_segment(page, 0)
    click(main_view(page).edits["name_segment"])
    settle(page)
    open_dialog().findChild(QLineEdit).setText("<b>Mine")
    answer(page, "OK")
    assert segments(page).names[0] == suggested[0]

    click(side(page).export)
    choose_file(page, tmp_path / "profile")
    sheet = openpyxl.load_workbook(tmp_path / "profile.xlsx")["Means"]
    assert [cell.value for cell in sheet[1]] == ["Column", *segments(page).names, "All rows"]

    page.exports.write_report(tmp_path / "report.html")
    settle(page)
    section = (tmp_path / "report.html").read_text("utf-8").split("<h2>Segments")[1].split("<h2>")[0]
    assert "&lt;b&gt;Mine" in section
    assert all(f">{text}<" in section for text in lines(page)["sex: male"])


@pytest.mark.parametrize("method", ["ward", "kmeans", "average"])
def test_each_method_has_its_scores_and_a_click_picks_a_count(page, method):
    main_view(page).method.setCurrentIndex(main_view(page).method.findData(method))
    page.workspace.set(SegmentOptions, lower="segment-counts")
    settle(page)
    click_plot(below(page).plots[1], 6)
    expected = sv.segment(page.workspace.map, None, 6, method).segments
    np.testing.assert_array_equal(segments(page).of_unit, expected.of_unit)
    assert main_view(page).slider.value() == 6


def test_a_line_of_the_profile_picks_the_box_plots_and_a_box_its_segment(page):
    grid = side(page).grid
    index = grid.cells.index(list(lines(page)).index("bill_depth_mm"), 0)
    grid.scrollTo(index)
    click(grid.viewport(), grid.visualRect(index).center())
    settle(page)
    plot = below(page).plots[0]
    assert plot.chart.title == "bill_depth_mm"
    ev, depth = evaluation(page), evaluation(page).data.column("bill_depth_mm").array()
    whiskers = np.array([np.quantile(depth[ev.segment == each], [0.05, 0.95]) for each in range(3)])
    assert np.mean(plot.chart.y) == pytest.approx((whiskers.min() + whiskers.max()) / 2)
    click_plot(plot, 2)
    settle(page)
    np.testing.assert_array_equal(selection(page).rows, ev.segment == 1)
    assert b"bill_depth_mm" in figure(page, "box-plots", 800).encoded(".svg", 96)


def test_the_evidence_is_drawn_within_segments_and_hardly_across(page):
    view = main_view(page)
    plain = view.canvas.grab().toImage()
    click(view.evidence, QPoint(6, view.evidence.height() // 2))
    settle(page)
    assert view.canvas.grab().toImage() != plain
    links = view.answer.divisions.links
    ends = segments(page).of_unit[links.unit_of_site[links.pairs[links.strengths() > 0.5]]]
    assert len(ends) > 50
    assert (ends[:, 0] != ends[:, 1]).mean() < 0.05


def test_a_map_without_data_can_be_segmented_and_then_profiled(window):
    data = sv.read_data(sv.resources.resource("examples", "iris.csv"))
    edits.add(window.workspace, maps=[sv.train(data)])
    view = show(window, "segments")
    assert side(window).message.isVisible()
    view.slider.setValue(4)
    assert len(segments(window)) == 4
    open_example(window, "iris.csv")
    show(window, "segments")
    assert len(lines(window)["Rows"]) == 5
