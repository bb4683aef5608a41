from dataclasses import replace

import numpy as np
from PySide6.QtTest import QTest

import somviewer as sv
from somviewer.workspace import edits
from somviewer.workspace.map.findings import SEEN_IN_TRAINING, colouring
from somviewer.workspace.map.reproduction import reproducing_code, trains_again
from somviewer.workspace.storage import to_project
from somviewer.workspace.view_options import Display, Listing
from tests.gui.driving import below, click, evaluation, settle, show, train


def retype(window, box, text):
    box.selectAll()
    QTest.keyClicks(box, text)
    settle(window)


def test_find_says_why_it_lists_nothing(trained):
    rows = below(trained)
    for query, said in (("island = Draem", "Did you mean 'Dream'?"), ("(year > 1", "')'"), ("year > 3000", "No row")):
        retype(trained, rows.search, query)
        assert rows.problem.isVisible()
        assert said in rows.problem.text()
    retype(trained, rows.search, "island = Dream or island = Biscoe")
    assert rows.table.isVisible()
    assert rows.count.text() == "292 of 344 rows"


def test_a_condition_typed_in_the_form_trains_on_its_rows_and_is_saved(trained, new_window, tmp_path):
    box, data = show(trained, side="settings").rows, trained.workspace.data.dataset
    retype(trained, box.condition, "year < 2009")
    assert box.count.text() == "224 of 344"
    train(trained)
    np.testing.assert_array_equal(trained.workspace.map.codebook, sv.train(data, rows="year < 2009").codebook)
    trained.workspace.set(Listing, only="unseen")
    assert sorted(show(trained, lower="rows").model.order) == np.flatnonzero(data.labels["year"] == 2009).tolist()
    trained.workspace.set(Display, colour_by=SEEN_IN_TRAINING)
    assert colouring(trained.workspace.request(), evaluation(trained)).names == ("seen", "unseen")
    edits.show_map(trained.workspace, 0)
    settle(trained)
    assert box.condition.text() == ""
    trained.workspace.undo()
    assert reopened(trained, new_window, tmp_path).workspace.data.training_rows == "year < 2009"


def reopened(window, new_window, folder):
    sv.write_project(to_project(window.workspace.state, window.workspace.options), folder / "a.som.h5")
    (other := new_window()).opening.open([folder / "a.som.h5"])
    settle(other)
    return other


def test_a_faulty_condition_is_explained_and_never_trains_on_all_rows(trained):
    box = show(trained, side="settings").rows
    retype(trained, box.condition, "yaer < 2009")
    assert "Did you mean 'year'?" in box.problem.text()
    train(trained)
    assert len(trained.workspace.state.maps) == 1
    trained.workspace.undo()
    assert trained.workspace.data.training_rows is None


def test_training_on_the_selection_then_without_more_rows_then_on_all(trained, new_window, tmp_path):
    trained.workspace.select_rows(slice(0, 150))
    click(show(trained, side="selection").train_on)
    settle(trained)
    wanted = np.arange(344) < 150
    np.testing.assert_array_equal(evaluation(trained).seen, wanted)
    trained.workspace.select_rows(7)
    click(show(trained, side="selection").leave_out)
    settle(trained)
    wanted[7] = False
    np.testing.assert_array_equal(evaluation(trained).seen, wanted)
    np.testing.assert_array_equal(reopened(trained, new_window, tmp_path).workspace.data.training_rows, wanted)
    trained.commands["train_all"].trigger()
    settle(trained)
    np.testing.assert_array_equal(trained.workspace.map.codebook, trained.workspace.state.maps[0].codebook)


def test_plain_training_says_that_it_passed_over_the_selection(trained):
    notices = []
    trained.session.noticed.connect(notices.append)
    trained.workspace.select_rows(slice(0, 50))
    train(trained)
    assert notices[-1].startswith("Trained on all rows")


def test_the_reports_code_repeats_a_formula_and_a_condition(trained, monkeypatch):
    entry = trained.workspace.data
    shaped = replace(entry, dataset=entry.dataset.with_column("shape", "bill_length_mm / bill_depth_mm"))
    trained.workspace.change_data("formula", replace(shaped, training_rows="shape > 2,2"))
    edits.set_roles(trained.workspace, {"bill_depth_mm": "ignored"})
    train(trained)
    monkeypatch.chdir(entry.path.parent)
    som, names = trained.workspace.map, {}
    exec(reproducing_code(som, trained.workspace.data, trains_again(evaluation(trained))), names)
    np.testing.assert_array_equal(names["som"].codebook, som.codebook)
