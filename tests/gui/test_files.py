"""Opening, saving and recovering through the window."""

import sys

import h5py
import numpy as np
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QPlainTextEdit

import somviewer as sv
from somviewer.gui.dialogs.fault import FaultReporter
from somviewer.gui.recent import recent_files
from somviewer.workspace import edits
from somviewer.workspace.options import Display
from tests.gui.driving import answer, choose_file, open_dialog, settle, wait_until


def open_file(window, path, **options):
    window.opening.open([path], **options)
    settle(window)


def choose(dialog, name, value):
    box = next(box for box in dialog.findChildren(QComboBox) if box.accessibleName() == name)
    box.setCurrentIndex([box.itemData(index) for index in range(box.count())].index(value))


def test_a_saved_project_comes_back_as_it_was(trained, new_window, tmp_path):
    trained.workspace.set(Display, view="clusters")
    trained.commands["save"].trigger()
    choose_file(trained, tmp_path / "work")
    assert not trained.isWindowModified()
    assert recent_files()[0] == tmp_path / "work.som.h5"
    open_file(second := new_window(), tmp_path / "work.som.h5")
    assert second.views.current.name == "clusters"
    assert second.workspace.evaluation().goodness == trained.workspace.evaluation().goodness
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
    open_file(window, tmp_path / "t.csv", ask=True)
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
    trained.commands["panel_right"].trigger()
    trained.discard_and_close()
    again = new_window()
    again.open_example("iris.csv")
    settle(again)
    assert again.session.theme is trained.session.theme
    assert again.theme_choice == "dark"
    assert (again.arrangement.is_open("right"), again.arrangement.is_open("left")) == (False, True)


def test_new_work_in_an_emptied_window_does_not_save_over_the_old_project(trained, tmp_path):
    trained.saving.save_to(tmp_path / "old.som.h5")
    settle(trained)
    for name in ("close_data", "delete_map"):
        trained.commands[name].trigger()
    trained.open_example("iris.csv")
    settle(trained)
    assert trained.workspace.path is None


def test_saving_asks_before_it_replaces_what_another_program_wrote(trained, tmp_path):
    trained.saving.save_to(path := tmp_path / "shared.som.h5")
    settle(trained)
    trained.commands["save"].trigger()
    settle(trained)
    assert open_dialog() is None
    sv.write_map(trained.workspace.map, path)
    trained.commands["save"].trigger()
    answer(trained, "Cancel")
    assert len(sv.read_project(path).maps) == 2


def test_work_that_arrives_during_the_last_save_is_asked_about(trained, tmp_path):
    trained.workspace.path = tmp_path / "a.som.h5"
    trained.commands["close"].trigger()
    open_dialog().buttons["Save"].click()
    edits.rename_map(trained.workspace, trained.workspace.entry, "Late")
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
    window.settings.set_values({"epochs": 100_000})
    window.open_example("iris.csv")
    settle(window)
    window.commands["train"].trigger()
    window.close()
    assert open_dialog().windowTitle() == "Training is still going"
    open_dialog().reject()
