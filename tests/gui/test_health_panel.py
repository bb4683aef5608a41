import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QPushButton

import somviewer as sv
from somviewer.workspace import edits
from tests.gui.driving import (
    answer,
    click,
    evaluation,
    open_dialog,
    selection,
    set_form,
    settle,
    show,
    side,
    train,
)

NOISE = np.random.default_rng(0).normal(size=(200, 3))


def trained_on(window, values, weights=None, **form):
    edits.add(window.workspace, [sv.Dataset(values).with_weights(weights or {})])
    set_form(window, **form)
    train(window)
    return show(window, side="health")


def press(window, text):
    [found] = [each for each in side(window).findChildren(QPushButton) if each.isVisible() and text in each.text()]
    click(found)
    settle(window)


def levels(window):
    return {finding.title: finding.level for finding in side(window).findings}


def with_wild_value():
    values = NOISE.copy()
    values[17, 1] = 1e5
    return values


def test_the_inspector_counts_what_to_check_and_passed_checks_are_folded(window):
    panel = trained_on(window, with_wild_value(), scaling="zscore")
    line = show(window, side="selection").health.link
    assert line.text() == "! 1 thing to check"
    click(line)
    settle(window)
    assert side(window) is panel
    assert not panel.passed.isVisible()
    press(window, "checks passed")
    assert panel.passed.isVisible()
    press(window, "Show this row")
    assert selection(window).row == 17


@pytest.mark.parametrize(
    ("values", "options", "title", "remedy", "after"),
    [
        (with_wild_value(), {"scaling": "zscore"}, "Wild values", "Train without 1 row", "good"),
        (with_wild_value(), {"scaling": "zscore"}, "Wild values", "automatic scaling", "note"),
        (np.exp(2 * NOISE), {"scaling": "zscore"}, "Skew", "automatic scaling", "good"),
        (NOISE, {"weights": {"column 2": 9}}, "Balance of features", "equal weights", "good"),
        (NOISE * [1, 0, 1], {}, "Constant columns", "Train without 1 column", "good"),
        (NOISE[:60], {"size": [9, 9]}, "Overfitting", "Train a 5 × 6 map", "good"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_button_cures_its_finding_with_a_new_map(window, values, options, title, remedy, after):
    trained_on(window, values, **options)
    assert levels(window)[title] != after
    press(window, remedy)
    assert levels(window)[title] == after
    assert len(window.workspace.state.maps) == 2


def test_the_check_on_held_out_rows_is_offered_once(trained):
    panel = show(trained, side="health")
    press(trained, "held-out")
    assert levels(trained)["Held-out rows"] == "good"
    assert not panel.holdout.isVisible()


@pytest.fixture
def foreign(window, tmp_path):
    """A Somoclu map of range-scaled rows, opened with some of the raw ones. Gives the map with its scaling."""
    raw = NOISE * 30 + 500
    som = sv.train(raw, sv.Grid(5, 7, "rect"), scaling="range")
    sv.write_map(sv.Map(som.grid, som.codebook), tmp_path / "m.wts")
    np.save(tmp_path / "all.npy", raw), np.save(tmp_path / "part.npy", raw[:80])
    window.opening.open([tmp_path / "part.npy", tmp_path / "m.wts"])
    settle(window)
    answer(window, "Open")
    return som


def test_raw_rows_on_an_imported_map_are_noticed_and_scaled_from_a_reference_file(window, foreign, tmp_path):
    banner = window.cautions.banner
    assert "the measures mean nothing" in banner.message.text()
    click(banner.action)
    settle(window)
    dialog = open_dialog()
    click(next(each for each in dialog.findChildren(QPushButton) if each.text() == "Another file…"))
    files = dialog.findChild(QFileDialog)
    files.focusWidget().setText(str(tmp_path / "all.npy"))
    files.accept()
    settle(window)
    assert dialog.choices.currentItem().text(0) == "Range 0 to 1"
    answer(window, "Use this scaling")
    np.testing.assert_allclose(evaluation(window).distance, foreign.evaluate(np.load(tmp_path / "part.npy")).distance)
    assert not banner.isVisible()
    window.workspace.undo()
    assert window.workspace.map.scaling.is_identity


def test_an_imported_map_counts_neighbours_as_its_tool_does(window, foreign):
    assert window.workspace.map.grid.diagonals
    window.commands["diagonals"].trigger()
    settle(window)
    assert not evaluation(window).map.grid.diagonals


def test_the_best_map_is_not_told_to_search_again(window):
    groups = np.repeat(20 * np.eye(3), 60, axis=0) + NOISE[:180]
    trained_on(window, groups, size=[8, 12], epochs=5, radius=[0, 1])
    assert "find_best" in [remedy.action for finding in side(window).findings for remedy in finding.remedies]
    press(window, "Find the best map")
    findings = show(window, side="health").findings
    assert "find_best" not in [remedy.action for finding in findings for remedy in finding.remedies]
    assert any("already" in finding.advice for finding in findings)
