"""Texts that must be whole, and must say what they stand for."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QComboBox, QLabel

import somviewer as sv
from somviewer.gui.rendering import charts, layers
from somviewer.gui.rendering.marks import BADGE_RADIUS, text_width
from somviewer.workspace import edits
from somviewer.workspace.listing import table_columns
from tests.gui.driving import evaluation, open_dialog, open_example, selection, settle, show, train

LONG_NAME = "High percelderlypoverty, low popdensity"


@pytest.fixture
def named(window, tmp_path):
    """The penguins on a map whose first segment has a long name and the worst row."""
    open_example(window, "penguins.csv")
    data = window.workspace.data.resolve()
    som = sv.segment(sv.train(data), data, 2)
    ev = som.evaluate(data)
    edits.add_trained(window.workspace, som.with_segment_names({int(ev.segment[np.nanargmax(ev.distance)]): LONG_NAME}))
    settle(window)
    return window


@pytest.fixture
def tags(monkeypatch):
    """The place of each tag that is drawn on a map, by its text."""
    drawn = {}
    monkeypatch.setattr(layers, "draw_tag", lambda _, at, text, *rest, **more: drawn.update({text: at}))
    return drawn


def test_a_long_name_takes_two_lines_on_the_map(named, tags):
    show(named, "segments").grab()
    assert {"High percelderlypoverty,", "low popdensity"} <= tags.keys()


def test_a_long_name_is_whole_in_the_inspector_and_keeps_its_caption(named):
    labels = {each.text(): each for each in show(named, side="selection").findChildren(QLabel) if each.isVisible()}
    caption, name = labels["Segment"], labels[LONG_NAME]
    assert caption.width() >= caption.sizeHint().width() and name.height() >= name.heightForWidth(name.width())


def test_the_export_says_that_the_rows_get_their_segments(named):
    named.commands["export_table"].trigger()
    settle(named)
    assert open_dialog().findChild(QComboBox).currentText() == "Rows, with segments, BMUs and errors"
    open_dialog().reject()


def test_the_codes_chart_names_the_features_on_its_axis(named):
    ticks = show(named, view="codes").plot.chart.x_ticks
    assert [text for _, text in ticks] == list(evaluation(named).map.names)


def test_a_badge_does_not_cover_its_units_count_of_errors(trained, tags):
    view = show(trained, view="topographic-error")
    trained.commands["next_error"].trigger()
    settle(trained)
    view.grab()
    ev, unit = evaluation(trained), evaluation(trained).bmu[selection(trained).row]
    at = tags[f"{ev.topographic_errors_per_unit[unit]} of {ev.hits[unit]}"]
    assert at[1] - view.canvas.sheet.tiles[0].frame.centres(unit)[1] > BADGE_RADIUS + 7


def test_days_on_a_time_axis_have_their_month_and_year(window, tmp_path):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(480, 3)), columns=["flow", "heat", "level"])
    rows.assign(time=pd.date_range("2022-01-02", periods=480, freq="15min")).to_csv(tmp_path / "log.csv", index=False)
    window.opening.open([tmp_path / "log.csv"])
    train(window)
    view = show(window, "monitor", lower="timeline")
    [(spacing, values)] = view.axis.tickValues(*view.plot.frame.x, 850)
    assert view.axis.tickStrings(values, 1, spacing)[:2] == ["2022-01-02", "2022-01-03"]


def test_amounts_group_their_thousands_alike_and_labels_do_not(tmp_path):
    (tmp_path / "towns.csv").write_text("people,post,area\n66090,60601,1.5\n5105067,60601,2\n-10626,61701,3\n")
    data = sv.read_data(tmp_path / "towns.csv", roles={"post": "label", "people": "feature"})
    texts = {each.title: [each.text(row) for row in range(3)] for each in table_columns(data, None)}
    assert texts["people"] == ["66,090", "5,105,067", "-10,626"] and texts["post"][0] == "60601"


@pytest.mark.parametrize(
    ("shape", "holds"), [((200, 25, 25), "pictures"), ((8, 12, 4), "map"), ((120, 90, 5), "pixels")]
)
def test_a_3d_array_is_offered_as_what_it_most_likely_is(window, tmp_path, shape, holds):
    np.save(tmp_path / "cube.npy", np.random.default_rng(0).random(shape))
    window.opening.open([tmp_path / "cube.npy"])
    settle(window)
    content, lattice, *_ = open_dialog().findChildren(QComboBox)
    assert (content.currentData(), lattice.isEnabled()) == (holds, holds == "map")
    open_dialog().reject()


def test_the_last_date_on_a_figures_axis_is_whole(window, monkeypatch):
    ends, image = {}, QImage(680, 200, QImage.Format.Format_RGB32)

    def note(_, box, text, *rest, **more):
        ends[text] = box.center().x() + text_width(text, 11) / 2

    monkeypatch.setattr(charts, "draw_text", note)
    with QPainter(image) as painter:
        charts.Chart(x=(0, 86_400), dates=True).draw(painter, QRectF(image.rect()), window.session.theme)
    assert ends["1970-01-02 00:00"] <= image.width()


def test_a_name_is_not_hung_on_a_stray_unit_of_its_segment(window, tags):
    open_example(window, "penguins.csv")
    data = window.workspace.data.resolve()
    som = sv.segment(sv.train(data, sv.Grid(20, 30, "rect")), data, 1)
    som = sv.paint_segment(som, [*range(29, 600, 30), 315])
    edits.add_trained(window.workspace, som.with_segment_names({int(som.segments.of_unit[315]): "Exceptionally heavy"}))
    show(window, "segments").grab()
    assert "Exceptionally heavy" not in tags and {"2", "heavy"} & tags.keys()
