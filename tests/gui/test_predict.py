import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QPointF, QSizeF, Qt
from PySide6.QtTest import QTest

import somviewer as sv
from somviewer.cli import main
from somviewer.core.progress import report
from somviewer.gui.files.table_dialog import TableChoice
from somviewer.gui.predict.learning_runs import start_learning
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.map import findings
from somviewer.workspace.predict import assessment
from somviewer.workspace.predict.assessment import Predicting
from somviewer.workspace.storage import from_project, to_project
from somviewer.workspace.view_options import Display
from tests.gui.driving import below, click, drag, figure, main_view, selection, settle, show, side, train, wait_until

MASS = "body_mass_g"
PENGUINS = sv.read_data(resource("examples", "penguins.csv"))
IS_NEW = np.arange(len(PENGUINS)) % 4 == 0
OLD, NEW = PENGUINS.take(~IS_NEW).named("old"), PENGUINS.take(IS_NEW).named("new")


def choose(window, name):
    window.commands["predict"].trigger()
    settle(window)
    offered = main_view(window).list
    [item] = offered.findItems(f"{name} ", Qt.MatchFlag.MatchStartsWith)
    offered.scrollToItem(item)
    click(offered.viewport(), offered.visualItemRect(item).center())
    settle(window)


def add(window, data):
    edits.add(window.workspace, [data])
    settle(window)


def selected(window):
    settle(window)
    return np.flatnonzero(selection(window).rows).tolist()


def table_column(window, title):
    [column] = [each for each in below(window).model.columns if each.title == title]
    return [column.text(row) for row in range(len(window.workspace.data.dataset))]


@pytest.fixture
def mapped(window):
    add(window, OLD)
    train(window)
    return window


@pytest.fixture
def taught(mapped):
    choose(mapped, "sex")
    return mapped


def test_one_click_gets_from_a_bare_table_to_the_scores_of_the_api(window):
    add(window, OLD)
    assert show(window, "predict").name == "columns"
    choose(window, "sex")
    expected = sv.cross_validate(som := sv.train(OLD, targets="sex"), OLD)["sex"]
    assert (window.tasks.current_name, side(window).score.text()) == ("predict", f"{expected.accuracy:.1%}")
    assert_array_equal(main_view(window).check.matrix.picture.counts, expected.confusion)
    assert table_column(window, "Predicted sex") == som.predict(OLD)["sex"].tolist()
    held_out = np.array(table_column(window, "Held out"))[expected.rows]
    assert_array_equal(held_out, np.array(expected.classes)[expected.predicted.astype(int)])


def test_a_label_is_taught_to_the_same_map_in_one_step_of_undo(mapped):
    workspace, before = mapped.workspace, mapped.workspace.map
    choose(mapped, "sex")
    assert (len(workspace.state.maps), workspace.map.codebook is before.codebook) == (1, True)
    assert [each.name for each in workspace.data.with_role("target")] == ["sex"]
    workspace.undo()
    settle(mapped)
    assert (workspace.map.targets, workspace.data.with_role("target"), main_view(mapped).name) == ({}, [], "columns")


def test_a_feature_gets_a_new_map_from_the_training_table_while_new_rows_are_on_show(mapped):
    add(mapped, NEW)
    choose(mapped, MASS)
    workspace = mapped.workspace
    assert (workspace.data.name, workspace.map.training.data_name, MASS in workspace.map.names) == ("new", "old", False)
    expected = sv.score_predictions(sv.train(OLD, targets=MASS).evaluate(NEW))[MASS]
    assert side(mapped).found.scores.r2 == pytest.approx(expected.r2)


def test_a_new_map_for_a_feature_is_one_step_of_undo(mapped):
    add(mapped, NEW)
    choose(mapped, MASS)
    workspace = mapped.workspace
    workspace.undo()
    settle(mapped)
    assert (len(workspace.state.maps), workspace.data.name) == (1, "new")
    assert not workspace.state.datasets[0].with_role("target")
    workspace.redo()
    settle(mapped)
    assert (list(workspace.map.targets), workspace.data.name) == ([MASS], "new")


def test_cells_and_names_of_the_matrix_select_their_rows(taught):
    matrix, scores = main_view(taught).check.matrix, side(taught).found.scores
    grid = matrix.picture.grid(QSizeF(matrix.size()))[0]
    click(matrix, matrix.picture.box(grid, 0, 1).center().toPoint())
    assert selected(taught) == scores.rows[(scores.truth == 0) & (scores.predicted == 1)].tolist()
    assert matrix.picture.marked.tolist() == [[False, True], [False, False]]
    QTest.keyClick(matrix, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    assert selected(taught) == scores.rows[scores.predicted == 1].tolist()
    click(matrix, QPointF(grid.left() - 10, grid.top() + 5).toPoint())
    assert selected(taught) == scores.rows[scores.truth == 0].tolist()


def test_dots_select_their_rows(mapped):
    choose(mapped, MASS)
    plot, scores = main_view(mapped).check.plot, side(mapped).found.scores

    def point(x, y):
        return plot.graphics.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

    top = scores.truth.argmax()
    click(plot.graphics.viewport(), point(scores.truth[top], scores.predicted[top]))
    assert selected(mapped) == [scores.rows[top]]
    assert f"Actual: {scores.truth[top]:g}" in side(mapped).row_note.text()
    assert "±" in side(mapped).row_answer.text()
    drag(plot.graphics.viewport(), [point(2650, 2650), point(3500, 4000), point(4012, 6000)])
    assert set(scores.rows[scores.truth < 3980]) <= set(selected(mapped)) <= set(scores.rows[scores.truth < 4040])


def test_new_rows_are_scored_as_they_are_and_exported(taught, tmp_path):
    add(taught, NEW)
    som = taught.workspace.map
    assert side(taught).score.text() == f"{sv.score_predictions(som.evaluate(NEW))['sex'].accuracy:.1%}"
    assert "new to the map" in side(taught).method.text()
    taught.exports.write_table(TableChoice(False, False), tmp_path / "rows.xlsx")
    settle(taught)
    assert_array_equal(sv.read_data(tmp_path / "rows.xlsx").column("predicted_sex").array(), som.predict(NEW)["sex"])


def test_a_saved_map_brings_its_score_to_rows_without_the_column(taught, tmp_path):
    score, workspace = side(taught).score.text(), taught.workspace
    edits.close_data(workspace)
    sv.write_project(to_project(workspace.state, workspace.options), tmp_path / "work.som.h5")
    workspace.reset(*from_project(sv.read_project(tmp_path / "work.som.h5")), None)
    add(taught, sv.Dataset(NEW.values, NEW.names, name="blind"))
    assert (side(taught).score.text(), "'old'" in side(taught).method.text()) == (score, True)
    assert table_column(taught, "Predicted sex") == workspace.map.predict(NEW)["sex"].tolist()
    before = selected(taught)
    click(main_view(taught).check.matrix)
    assert selected(taught) == before


def test_unsure_rows_are_one_click_away(taught):
    add(taught, sv.Dataset(NEW.values[:5] * [[1], [1], [9], [1], [1]], NEW.names, name="odd"))
    click(side(taught).unsure)
    assert selected(taught) == [2]
    assert table_column(taught, "Unsure") == ["", "", "yes", "", ""]


def test_a_stopped_cross_validation_stays_stopped_until_it_is_asked_for(mapped, monkeypatch):
    validate, go_on = assessment.cross_validate, threading.Event()

    def wait_then_validate(*arguments):
        while not go_on.wait(0.005):
            report(0)
        return validate(*arguments)

    monkeypatch.setattr(assessment, "cross_validate", wait_then_validate)
    start_learning(mapped.session, "sex")
    wait_until(lambda: mapped.session.jobs.titled("Cross-validating") and side(mapped).method.text().endswith("…"))
    mapped.commands["stop"].trigger()
    settle(mapped)
    assert side(mapped).score.text() == ""
    go_on.set()
    click(side(mapped).validate)
    settle(mapped)
    assert side(mapped).score.text().endswith("%")


def test_the_kind_can_be_switched_and_lasts_and_a_target_can_be_dropped(mapped, tmp_path):
    choose(mapped, "year")
    assert mapped.workspace.map.targets["year"].kind == "classes"
    assert side(mapped).kind.text() == "Predict it as numbers instead"
    side(mapped).kind.click()
    settle(mapped)
    assert mapped.workspace.map.targets["year"].kind == "numbers"
    train(mapped)
    assert mapped.workspace.map.targets["year"].kind == "numbers"
    sv.write_project(to_project(mapped.workspace.state, {}), tmp_path / "work.som.h5")
    assert sv.train(sv.read_data(tmp_path / "work.som.h5")).targets["year"].kind == "numbers"
    show(mapped, "predict")
    side(mapped).drop.click()
    settle(mapped)
    assert (mapped.workspace.map.targets, main_view(mapped).name) == ({}, "columns")


@pytest.mark.parametrize("name", ["species", MASS])
def test_the_views_as_figures(mapped, name, tmp_path):
    choose(mapped, name)
    for cells, word in (
        ("prediction", "Predicted"),
        ("sureness", " in " if name == "species" else "Spread"),
        ("errors", "Errors"),
    ):
        mapped.workspace.set(Predicting, cells=cells)
        assert word in figure(mapped, "target", 600).title
    assert "held-out rows" in figure(mapped, "prediction-scores", 600).encoded(".svg").decode()
    sv.write_map(sv.train(OLD, targets=name), saved := tmp_path / "map.som.h5")
    sv.write_data(OLD, table := tmp_path / "old.csv")
    assert main(["plot", str(saved), str(table), "--view", "prediction-scores", "-o", str(tmp_path / "a.svg")]) == 0
    assert "held-out rows" in (tmp_path / "a.svg").read_text("utf-8")


def test_labels_by_vote_come_from_the_training_rows(mapped):
    workspace = mapped.workspace
    workspace.set(Display, unit_labels="vote", colour_by="island")
    add(mapped, NEW)

    def texts():
        request = workspace.request()
        return findings.unit_texts(request, request.map, request.evaluation)

    assert texts() == sv.unit_labels(workspace.map.evaluate(OLD), "island")
    edits.show_data(workspace, 0)
    edits.close_data(workspace)
    assert texts() is None


def test_the_report_has_the_scores(taught, tmp_path):
    taught.exports.write_report(tmp_path / "report.html")
    settle(taught)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"sex: accuracy {side(taught).score.text()}" in page
    assert page.count('alt="Predictions of sex"') == 2


def test_the_reason_for_an_unsure_row_is_its_own(window):
    data = PENGUINS.with_roles({"island": "feature"})
    add(window, data.take("not island = Torgersen"))
    choose(window, "sex")
    add(window, data.take("island = Torgersen").named("new"))
    window.workspace.select_rows(0)
    settle(window)
    assert "has its category in 'island'" in side(window).row_note.text()


def test_true_and_false_are_shown_as_such(window):
    add(window, sv.Dataset(OLD.values, OLD.names, {"male": OLD.labels["sex"] == "male"}))
    choose(window, "male")
    assert main_view(window).check.matrix.picture.classes == ("False", "True")
    assert set(table_column(window, "male")) == set(table_column(window, "Predicted male")) - {""} == {"False", "True"}
