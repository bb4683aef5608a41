"""From a file to its worst row, and what may happen on the way."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

import somviewer as sv
from somviewer.core.training.algorithms import snapshots
from somviewer.gui.data.column_model import ROLE, WEIGHT
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.view_options import Display
from tests.gui.driving import (
    NO_KEY,
    answer,
    below,
    click,
    evaluation,
    main_view,
    open_dialog,
    selection,
    set_form,
    settle,
    show,
    side,
    train,
    wait_until,
)

PENGUINS = resource("examples", "penguins.csv")


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, NO_KEY))
    settle(window)


def start_long_run(window):
    set_form(window, epochs=100_000)
    click(window.toolbar.buttons["train"])
    wait_until(lambda: window.workspace.live and len(window.workspace.live.map.training.curve) > 1)


def test_drop_train_look(window):
    drop(window, PENGUINS)
    click(window.toolbar.buttons["train"])
    settle(window)
    som = sv.train(sv.read_data(PENGUINS))
    ev = som.evaluate(sv.read_data(PENGUINS))
    worst = int(np.nanargmax(ev.distance))
    np.testing.assert_array_equal(window.workspace.map.codebook, som.codebook)
    assert side(window).caption.text() == f"Row {worst + 1}"
    assert f"{ev.distance[worst]:.2f} + {ev.path_length[worst]:.3f}" in side(window).total.text()
    assert below(window).model.order[0] == worst
    assert f"BMU of row {worst + 1}" in [entry.text for entry in main_view(window).canvas.sheet.key]
    assert window.toolbar.values["Quantization error"].text() == f"{ev.quantization_error:.4f}"
    assert window.isWindowModified()


def test_every_row_is_accounted_for_and_every_reason_shows(window):
    drop(window, PENGUINS)
    columns = main_view(window)
    assert [name for name, button in window.tasks.buttons.items() if button.isVisible()] == [
        "data",
        "predict",
    ]
    assert columns.rows.text() == "344 rows, 4 features"
    assert "years" in columns.table.columns.lines[-1].remark.text
    click(columns.unusable)
    settle(window)
    assert below(window).model.order.tolist() == [3, 271]


def test_roles_weights_and_settings_reach_the_map(trained):
    table = show(trained, "data").table
    click(table.viewport(), table.visualRect(table.columns.index(2, ROLE)).center())
    table.menus[ROLE].actions()[-1].trigger()
    table.menus[ROLE].close()
    settle(trained)
    table.columns.setData(table.columns.index(3, WEIGHT), "0,5")
    form = side(trained).fields
    for title, value in {"Map rows": 3, "Map columns": 5, "Last radius": 0.5}.items():
        form[title].setValue(value)
    for title, text in {"Lattice": "Square", "Row weights": "year"}.items():
        form[title].setCurrentIndex(form[title].findText(text))
    click(form["Diagonals"], QPoint(6, 8))
    trained.commands["train"].trigger()
    settle(trained)
    data = sv.read_data(PENGUINS, roles={"bill_length_mm": "ignored"})
    grid, weights = sv.Grid(3, 5, "rect", diagonals=True), data.labels["year"]
    expected = sv.train(data, grid, mask=[0.5, 1, 1], radius=(1.25, 0.5), weights=weights)
    np.testing.assert_array_equal(trained.workspace.map.codebook, expected.codebook)
    assert show(trained, lower="maps").maps.topLevelItemCount() == 2


@pytest.mark.parametrize("tile", range(3))
def test_an_example_ends_at_a_finished_result(window, tile):
    click([each for each in window.welcome.examples if "learn" not in each.accessibleName()][tile])
    settle(window)
    assert main_view(window).canvas.pictures[0].map.codebook is window.workspace.map.codebook
    assert window.toolbar.values["Goodness"].text()[0].isdigit()


@pytest.mark.parametrize("view", ["overview", "components", "net"])
def test_a_view_draws_the_frames_of_a_live_run(trained, view):
    """Frames come faster than any view can draw, and each request is behind by the time that it is answered."""
    page, frames = show(trained, view=view), set()
    set_form(trained, epochs=100_000)
    trained.commands["train"].trigger()
    wait_until(lambda: page.shown and page.shown.live and not frames.add(page.shown.live) and len(frames) >= 10)
    trained.commands["stop"].trigger()
    settle(trained)
    assert page.shown.live is None and page.is_current


def test_no_frame_is_skipped_while_the_view_keeps_up(trained):
    page, data = show(trained, view="overview"), trained.workspace.data.dataset
    for snapshot in snapshots(data, epochs=5):
        trained.workspace.show_live(frame := snapshot.map.evaluate(data))
        trained.session.changed.emit()
        # The next frame arrives while this one is being drawn, which must not discard it.
        trained.workspace.touch(by_user=False)
        drawn = []
        page.present = drawn.append
        settle(trained)
        assert [each.pictures[0].map for each in drawn] == [frame.map] * 2


def test_an_answer_that_the_user_has_overtaken_is_dropped(trained):
    page, drawn = main_view(trained), []
    page.present = drawn.append
    trained.workspace.set(Display, heights="p-matrix")
    trained.session.changed.emit()
    trained.workspace.set(Display, heights="u-star")
    settle(trained)
    assert [each.title[:9] for each in drawn] == ["U*-matrix"]


def test_pause_holds_and_stop_keeps_a_marked_map(trained):
    start_long_run(trained)
    click(trained.status.pause)
    assert trained.session.jobs.foreground.is_paused
    assert "paused" in trained.status.activity.text()
    click(trained.status.stop)
    settle(trained)
    som = trained.workspace.map
    assert som.partial
    assert "stopped early" in trained.cautions.banner.message.text()
    np.testing.assert_array_equal(evaluation(trained).hits, som.evaluate(sv.read_data(PENGUINS)).hits)


def test_retraining_replaces_the_run_that_is_going(trained):
    start_long_run(trained)
    set_form(trained, epochs=2)
    click(trained.toolbar.buttons["train"])
    settle(trained)
    assert [som.settings["epochs"] for som in trained.workspace.state.maps] == [20, 2]
    assert trained.workspace.live is None


def test_closing_everything_in_mid_run_leaves_nothing_behind(trained):
    start_long_run(trained)
    trained.commands["close"].trigger()
    answer(trained, "Don't save")
    assert trained.workspace.is_empty
    assert trained.welcome.isVisible()


def test_closing_the_window_in_mid_run_ends_the_thread(trained):
    start_long_run(trained)
    job = trained.session.jobs.foreground
    trained.close()
    click(open_dialog().buttons["Don't save"])
    assert job.isFinished()
    assert not trained.isVisible()


def test_a_map_opens_alone_and_takes_data_later(window, tmp_path):
    (tmp_path / "m.cod").write_text("1 rect 3 2 bubble\n0\n1\n2 <b>two\n3\n4\n5\n")
    (tmp_path / "d.dat").write_text("1\n2.25\n")
    drop(window, tmp_path / "m.cod")
    assert main_view(window).canvas.pictures[0].values.shape == (6,)
    drop(window, tmp_path / "d.dat")
    assert window.toolbar.values["Quantization error"].text() == "0.2500"
    assert "r0 c2 at 0.250" in [each.text() for each in side(window).findChildren(QLabel) if each.isVisible()]
    assert "flatter" in window.cautions.banner.message.text()


@pytest.mark.parametrize(
    ("content", "cause"), [("", "empty"), ("a,b\nx,y\nz,w\n", "number"), ("a,b\n1,inf\n2,3\n", "infinite")]
)
def test_bad_input_names_its_cause_and_leaves_the_work(trained, tmp_path, content, cause):
    (tmp_path / "bad.csv").write_text(content)
    before = trained.workspace.state
    drop(trained, tmp_path / "bad.csv")
    assert trained.failure.isVisible()
    assert cause in trained.failure.message.text()
    assert trained.workspace.state is before


@pytest.mark.parametrize("settings", [{"size": [1, 1]}, {"size": [4, 0]}, {"radius": [1, 2]}])
def test_impossible_settings_are_refused(trained, settings):
    set_form(trained, **settings)
    click(trained.toolbar.buttons["train"])
    settle(trained)
    assert trained.failure.isVisible()
    assert len(trained.workspace.state.maps) == 1


def test_absent_columns_can_be_treated_as_missing_and_errors_stand_side_by_side(trained, tmp_path):
    (tmp_path / "new.csv").write_text("BODY_MASS_G,bill_length_mm,bill_depth_mm\n3750,39.1,18.7\n5000,47.5,15.5\n")
    drop(trained, tmp_path / "new.csv")
    assert "flipper_length_mm" in trained.cautions.banner.message.text()
    click(trained.cautions.banner.action)
    settle(trained)
    new = trained.workspace.map.evaluate(sv.read_data(tmp_path / "new.csv"), "missing").quantization_error
    lists = show(trained, lower="maps")
    assert [float(lists.datasets.topLevelItem(i).text(1)) for i in (0, 1)][1] == pytest.approx(new, abs=1e-3)
    assert lists.datasets.isVisible()


def test_the_wrong_feature_count_is_named(window):
    edits.add(window.workspace, [sv.Dataset(np.eye(3))], [sv.Map(sv.Grid(2, 2), np.eye(4))])
    settle(window)
    assert "4 features but data has 3" in window.cautions.banner.message.text()


def test_class_numbers_made_a_label_colour_the_hits(window):
    values = np.column_stack([np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 3])
    edits.add(window.workspace, [sv.Dataset(values, ["a", "b", "cultivar"])])
    edits.set_roles(window.workspace, {"cultivar": "label"})
    train(window)
    settle(window)
    assert [entry.text for entry in main_view(window).canvas.sheet.key][:4] == ["cultivar:", "0", "1", "2"]


def test_keys_walk_through_the_worst_rows_and_the_errors(trained):
    ev = evaluation(trained)
    order = np.argsort(-ev.distance)
    for key, row in (("n", order[1]), ("t", order[2:][ev.is_topographic_error[order[2:]]][0])):
        QTest.keyClick(main_view(trained).canvas, key)
        settle(trained)
        assert selection(trained).row == row
    QTest.keyClick(trained, Qt.Key.Key_Escape)
    QTest.keyClick(trained, "2")
    settle(trained)
    assert selection(trained).is_empty
    assert main_view(trained).name == "hits"


def test_the_form_shows_a_column_for_row_weights_that_the_table_lacks(trained):
    set_form(trained, weights="count")
    box = show(trained, side="settings").fields["Row weights"]
    assert box.currentText() == "count (absent)"
    box.setCurrentIndex(0)
    train(trained)
    assert len(trained.workspace.state.maps) == 2


def test_delete_in_the_list_of_maps_deletes_the_active_one_unless_a_name_is_being_typed(trained):
    train(trained)
    (maps := show(trained, lower="maps").maps).setFocus()
    maps.editItem(maps.currentItem())
    for key in (Qt.Key.Key_Delete, Qt.Key.Key_Escape):
        QTest.keyClick(trained.focusWidget(), key)
        settle(trained)
    assert len(trained.workspace.state.maps) == 2
    QTest.keyClick(maps, Qt.Key.Key_Delete)
    assert [som.name for som in trained.workspace.state.maps] == ["Map 1"]
