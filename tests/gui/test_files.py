"""Opening, saving and recovering through the window."""

import sys
from dataclasses import replace

import h5py
import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QPlainTextEdit

import somviewer as sv
from somviewer.gui.files.recent import recent_files
from somviewer.gui.shell.fault import FaultReporter
from somviewer.workspace import edits
from somviewer.workspace.storage import from_project
from tests.gui.driving import (
    answer,
    below,
    choose_file,
    evaluation,
    main_view,
    open_dialog,
    open_example,
    set_form,
    settle,
    show,
    side,
    wait_until,
)
from tests.test_release_1 import FOLDER


def open_file(window, path, **options):
    window.opening.open([path], **options)
    settle(window)


def choose(dialog, name, value):
    box = next(box for box in dialog.findChildren(QComboBox) if box.accessibleName() == name)
    box.setCurrentIndex([box.itemData(index) for index in range(box.count())].index(value))


def test_a_saved_project_comes_back_as_it_was(trained, new_window, tmp_path):
    show(trained, "segments")
    trained.commands["save"].trigger()
    choose_file(trained, tmp_path / "work")
    assert not trained.isWindowModified()
    assert recent_files()[0] == [tmp_path / "work.som.h5"]
    open_file(second := new_window(), tmp_path / "work.som.h5")
    assert main_view(second).name == "clusters"
    assert evaluation(second).goodness == evaluation(trained).goodness
    assert (second.windowTitle(), second.isWindowModified()) == ("work[*] - somviewer", False)


def test_closing_asks_and_a_failed_save_keeps_the_window(trained, tmp_path):
    trained.close()
    answer(trained, "Cancel")
    trained.workspace.path = tmp_path / "gone" / "a.som.h5"
    trained.close()
    answer(trained, "Save")
    assert trained.isVisible()
    assert "Cannot write" in trained.failure.message.text()
    trained.workspace.path = tmp_path / "a.som.h5"
    trained.close()
    answer(trained, "Save")
    assert not trained.isVisible()
    assert len(sv.read_project(tmp_path / "a.som.h5").maps) == 1


def test_a_project_does_not_sweep_away_unsaved_work_unasked(trained, tmp_path):
    sv.write_map(trained.workspace.map, tmp_path / "other.som.h5", data=trained.workspace.data.dataset)
    before = trained.workspace.state
    open_file(trained, tmp_path / "other.som.h5")
    answer(trained, "Cancel")
    assert trained.workspace.state is before


def test_unsaved_work_is_offered_after_a_crash_and_only_then(trained, new_window):
    trained.recovery.timer.start(0)
    wait_until(trained.recovery.path.exists)
    settle(trained)
    assert not new_window().offer.isVisible()
    trained.recovery._lock.unlock()
    after = new_window()
    after.offer.action.click()
    settle(after)
    np.testing.assert_array_equal(after.workspace.map.codebook, trained.workspace.map.codebook)
    assert after.isWindowModified()
    after.discard_and_close()
    assert not list(after.recovery.folder.glob("*.h5"))


def test_an_ambiguous_table_opens_the_import_dialog(window, tmp_path):
    (tmp_path / "t.csv").write_text("a;b\n1,234;2,345\n3,456;4,567\n")
    open_file(window, tmp_path / "t.csv", with_options=True)
    dialog = open_dialog()
    for mark, cell in ((",", "1.234"), (".", "1234")):
        choose(dialog, "Decimal mark", mark)
        settle(window)
        assert dialog.read.item(0, 0).text() == cell
    answer(window, "Import")
    assert window.workspace.data.dataset.values[0].tolist() == [1234, 2345]
    (tmp_path / "d.csv").write_text("when,a\n01/02/2024,1.5\n03/01/2024,2.5\n02/02/2024,0.5\n")
    open_file(window, tmp_path / "d.csv")
    assert "01/02/2024" in open_dialog().banner.message.text()
    choose(open_dialog(), "Dates", True)
    settle(window)
    answer(window, "Import")
    assert window.workspace.data.dataset.time[0] == np.datetime64("2024-02-01")


def test_the_window_asks_for_what_a_file_does_not_record(window, tmp_path):
    with h5py.File(tmp_path / "two.h5", "w") as file:
        file["a"], file["weights"] = np.eye(3), np.random.default_rng(0).normal(size=(4, 6, 3))
    open_file(window, tmp_path / "two.h5")
    choose(open_dialog(), "Array", "weights")
    answer(window, "Open")
    choose(open_dialog(), "Shape", "torus")
    answer(window, "Open")
    assert window.workspace.map.grid == sv.Grid(4, 6, "rect", "torus")


def test_pasted_cells_are_unsaved_data(window):
    QGuiApplication.clipboard().setText("x\ty\n1.5\t2\n3\t4\n")
    window.commands["paste"].trigger()
    settle(window)
    assert window.workspace.data.dataset.values.tolist() == [[1.5, 2], [3, 4]]
    assert window.isWindowModified()


def test_a_fault_shows_its_log_and_the_work_can_be_saved(trained, tmp_path, capsys):
    reporter = FaultReporter(trained, trained.saving.save_as)
    try:
        raise RuntimeError("<b>broken</b>")
    except RuntimeError:
        reporter.report(*sys.exc_info())
    settle(trained)
    assert "RuntimeError: <b>broken</b>" in open_dialog().findChild(QPlainTextEdit).toPlainText()
    answer(trained, "Save my work…")
    choose_file(trained, tmp_path / "rescued.som.h5")
    assert sv.read_map(tmp_path / "rescued.som.h5").units == trained.workspace.map.units


def test_layout_and_theme_are_remembered(trained, new_window):
    trained.commands["theme_dark"].trigger()
    trained.commands["panel_side"].trigger()
    trained.discard_and_close()
    again = new_window()
    open_example(again, "iris.csv")
    settle(again)
    assert again.session.theme is trained.session.theme
    assert again.theme_choice == "dark"
    assert (again.tasks.current.side.isVisible(), again.tasks.current.below.isVisible()) == (False, True)


def test_new_work_in_an_emptied_window_does_not_save_over_the_old_project(trained, tmp_path):
    trained.saving.save_to(tmp_path / "old.som.h5")
    settle(trained)
    for name in ("close_data", "delete_map"):
        trained.commands[name].trigger()
    open_example(trained, "iris.csv")
    settle(trained)
    assert trained.workspace.path is None


def test_saving_asks_before_it_replaces_what_another_program_wrote(trained, tmp_path):
    trained.saving.save_to(path := tmp_path / "shared.som.h5")
    settle(trained)
    trained.commands["save"].trigger()
    settle(trained)
    assert open_dialog() is None
    sv.write_map(trained.workspace.map, path)
    # An export that is still running must not spare the question.
    trained.exports.write_report(tmp_path / "report.html")
    trained.commands["save"].trigger()
    settle(trained)
    answer(trained, "Cancel")
    assert len(sv.read_project(path).maps) == 2


def test_saving_trains_nothing_and_keeps_the_candidates(trained, new_window, tmp_path):
    set_form(trained, epochs=2, size=[3, 4])
    trained.commands["find_best"].trigger()
    settle(trained)
    trained.saving.save_to(path := tmp_path / "work.som.h5")
    trained.exports.write_report(tmp_path / "report.html")
    settle(trained)
    assert sv.read_map(path).limit is None and "Alarms" not in (tmp_path / "report.html").read_text("utf-8")
    open_file(second := new_window(), path)
    lines = [[cells for _, cells in below(each).model.lines] for each in (trained, second)]
    assert lines[0] == lines[1] and len(lines[0]) > 1


def test_a_map_exported_alone_gives_new_rows_its_names(trained, new_window, tmp_path):
    show(trained, "segments")
    trained.workspace.change_map("naming", trained.workspace.map.with_segment_names({0: "Small", 1: "Large"}))
    trained.exports.write_map(tmp_path / "alone.som.h5")
    sv.write_data(new := trained.workspace.data.dataset.take(slice(0, None, 9)), tmp_path / "new.csv")
    settle(trained)
    second = new_window()
    second.opening.open([tmp_path / "alone.som.h5", tmp_path / "new.csv"])
    table, som = (settle(second), below(second).model)[1], sv.read_map(tmp_path / "alone.som.h5")
    names = next(column for column in table.columns if column.title == "Segment")
    expected = np.array([*som.segments.names, ""])[som.evaluate(new).segment].tolist()
    assert [names.text(row) for row in range(len(new))] == expected and {"Small", "Large"} < set(expected)


def test_a_project_of_release_1_opens_as_it_was_left(window):
    open_file(window, FOLDER / "penguins.som.h5")
    assert (main_view(window).name, below(window).name, side(window).name) == ("hits", "errors", "health")
    key = [entry.text for entry in main_view(window).canvas.sheet.key]
    assert {"island:", "segment border", "region", "BMU of row 42"} <= set(key) and not window.isWindowModified()


def test_segments_stay_when_the_training_data_is_closed(window):
    open_file(window, FOLDER / "penguins.som.h5")
    edits.show_map(window.workspace, 2)
    before = show(window, "segments").canvas.pictures[0].map.segments.of_unit
    edits.close_data(window.workspace)
    settle(window)
    assert main_view(window).canvas.pictures[0].map.segments.of_unit.tolist() == before.tolist()


def test_an_unrelated_table_is_offered_a_project_of_its_own(trained):
    open_example(trained, "iris.csv")
    answer(trained, "Add it to this one")
    assert (trained.workspace.map, trained.tasks.current_name) == (None, "data")
    trained.toolbar.datasets.activated.emit(0)
    assert trained.workspace.map.name == "Map 1"
    open_example(trained, "plant-normal.csv")
    answer(trained, "Start a new project")
    answer(trained, "Don't save")
    assert [data.name for data in trained.workspace.state.datasets] == [
        "plant-normal"
    ] and not trained.workspace.state.maps


def test_work_that_arrives_during_the_last_save_is_asked_about(trained, tmp_path):
    trained.workspace.path = tmp_path / "a.som.h5"
    trained.commands["close"].trigger()
    open_dialog().buttons["Save"].click()
    edits.rename_map(trained.workspace, trained.workspace.map, "Late")
    settle(trained)
    answer(trained, "Save")
    assert sv.read_map(tmp_path / "a.som.h5").name == "Late"
    assert trained.workspace.is_empty


def test_closing_waits_for_an_export_and_stays_if_it_fails(trained, tmp_path):
    trained.workspace.saved = trained.workspace.state.content
    trained.exports.write_map(tmp_path / "gone" / "m.mat")
    trained.close()
    settle(trained)
    assert trained.isVisible()
    trained.exports.write_map(tmp_path / "m.mat")
    trained.close()
    wait_until(lambda: not trained.isVisible())
    assert (tmp_path / "m.mat").exists()


def test_closing_during_the_first_training_asks(window):
    set_form(window, epochs=100_000)
    open_example(window, "iris.csv")
    settle(window)
    window.commands["train"].trigger()
    window.close()
    assert open_dialog().windowTitle() == "Training is still going"
    open_dialog().reject()
    window.session.abandon_work()


@pytest.mark.parametrize(
    "change",
    [
        lambda data: replace(data, dataset=data.dataset.with_column("twice", "2 * year")),
        lambda data: replace(data, dataset=data.dataset.with_names({"island": "home"})),
        lambda data: replace(data, training_rows="year < 2009"),
    ],
    ids=["formula", "name", "rows"],
)
def test_the_copy_for_recovery_follows_any_change_to_a_table(trained, change):
    def copied():
        settle(trained)
        assert trained.recovery.timer.isActive()
        trained.recovery.timer.start(0)
        wait_until(lambda: not trained.recovery.timer.isActive())
        settle(trained)
        return from_project(sv.read_project(trained.recovery.path))[0].data

    trained.recovery.timer.start(60_000)
    copied()
    trained.recovery.timer.setInterval(60_000)
    trained.workspace.select_rows(1)
    settle(trained)
    assert not trained.recovery.timer.isActive()
    trained.workspace.change_data("change", changed := change(trained.workspace.data))
    kept = copied()
    assert [each.name for each in kept.columns] == [each.name for each in changed.columns]
    assert kept.training_rows == changed.training_rows
