import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import somviewer as sv
from somviewer.core.progress import report
from somviewer.core.selection.trials import Trial
from somviewer.core.wording import number
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.data.column_edits import rename_column
from somviewer.workspace.map import best_map
from somviewer.workspace.map.best_map import Comparison
from tests.gui.driving import (
    answer,
    below,
    click,
    drag,
    figure,
    main_view,
    open_dialog,
    open_example,
    set_form,
    settle,
    show,
    unit_point,
    wait_until,
)


def find_best(window):
    window.commands["find_best"].trigger()
    settle(window)
    return selection_of(window)


def selection_of(window):
    return window.workspace.data.search


def names(window):
    return [som.name for som in window.workspace.state.maps]


def click_line(window, line):
    table = below(window).table
    table.scrollTo(index := table.model().index(line, 2))
    click(table.viewport(), table.visualRect(index).center())
    settle(window)
    return table.model().lines[line][0]


def click_dot(window, chart, dot):
    plots = main_view(window).plots
    plot = plots.plots[chart]
    place = plot.box.mapViewToScene(QPointF(*plots.answer.points[chart][dot]))
    click(plot.graphics.viewport(), plot.graphics.mapFromScene(place))
    settle(window)


def is_open(window, candidate):
    return np.array_equal(window.workspace.map.codebook, candidate.map.codebook)


@pytest.fixture
def opened(window):
    open_example(window, "penguins.csv")
    set_form(window, epochs=3)
    settle(window)
    return window


@pytest.fixture
def searched(opened):
    find_best(opened)
    return opened


@pytest.fixture
def held(opened, monkeypatch):
    """The window in a search that waits at its fourth candidate until it is stopped or `go_on` is set."""
    run, opened.go_on = Trial.run, threading.Event()

    def wait_then_run(trial, recipe):
        while recipe.number > 3 and not opened.go_on.wait(0.005):
            report(0)
        return run(trial, recipe)

    monkeypatch.setattr(Trial, "run", wait_then_run)
    opened.commands["find_best"].trigger()
    wait_until(lambda: getattr(below(opened), "name", "") == "candidates" and below(opened).model.rowCount() == 3)
    return opened


def test_one_button_gives_the_map_of_the_api_and_says_why(searched):
    data = searched.workspace.data.dataset
    expected, view = sv.select_map(data, epochs=3), main_view(searched)
    assert names(searched) == ["Best"]
    assert is_open(searched, expected.winner)
    assert (view.reason.text(), view.notes.text()) == (expected.reason, " ".join(expected.notes))
    assert view.map.canvas.pictures[0].map.codebook is searched.workspace.map.codebook
    assert [bars.bars[0].figure for bars in view.cost.bars.values()] == [
        number(expected.winner.accuracy),
        number(expected.winner.ordering),
    ]
    assert [index.row() for index in below(searched).table.selectionModel().selectedRows()] == [0]
    find_best(searched)
    assert names(searched) == ["Best"]


def test_roles_weights_and_advanced_settings_apply(opened):
    edits.set_roles(opened.workspace, {"bill_depth_mm": "ignored"})
    column_edits.set_weights(opened.workspace, ["body_mass_g"], 2)
    form = {"size": [4, 6], "lattice": "rect", "kernel": "ep", "radius": [0, 2], "scaling": "range", "seed": 9}
    set_form(opened, **form | {"algorithm": "mscl"})
    found = find_best(opened)
    assert found.reference.grid == sv.Grid(4, 6, "rect")
    assert {(each.grid.units, each.kernel, each.radius) for each in found.candidates} <= {(24, "ep", 2), (25, "ep", 2)}
    first = found.candidates[0].map
    assert (first.mask.tolist(), first.seed, first.settings["scaling"]) == ([1, 1, 2], 9, "range")


def test_browsing_adds_one_map_at_most(searched):
    for line in (1, 7, 2):
        candidate = click_line(searched, line)
        assert is_open(searched, candidate)
        assert names(searched) == ["Best", f"No. {candidate.number}"]
    searched.workspace.undo()
    settle(searched)
    assert is_open(searched, below(searched).model.lines[7][0])
    QTest.keyClick(below(searched).table, Qt.Key.Key_Down)
    settle(searched)
    assert is_open(searched, below(searched).model.lines[8][0])
    assert is_open(searched, click_line(searched, 0))
    assert len(names(searched)) == 2


def test_a_candidate_that_is_kept_renamed_marked_or_compared_stays(searched):
    workspace = searched.workspace
    for line, hold in enumerate(
        [
            lambda: click(below(searched).keep),
            lambda: edits.rename_map(workspace, workspace.map, "Mine"),
            lambda: workspace.change_map("naming", workspace.map.with_region([0, 1], "Corner")),
            lambda: workspace.set(Comparison, other=workspace.map.name),
            lambda: None,
        ],
        1,
    ):
        click_line(searched, line)
        assert len(names(searched)) == line + 1
        hold()
        settle(searched)


def test_sorting_and_a_click_on_a_dot(searched):
    table, plots = below(searched), main_view(searched).plots
    planned = selection_of(searched).planned
    for expected in (range(1, planned + 1), range(planned, 0, -1)):
        click(table.header.viewport(), QPoint(table.header.sectionSize(0) // 2, 5))
        settle(searched)
        assert [int(cells[0]) for _, cells in table.model.lines] == list(expected)
    assert names(searched) == ["Best"]
    click_dot(searched, 0, 1)
    assert is_open(searched, plots.answer.candidates[0][1])


def test_one_click_on_the_size_curve_takes_a_size(searched):
    smallest = selection_of(searched).size_curve[0]
    click_dot(searched, 1, 0)
    assert is_open(searched, smallest)
    assert names(searched) == ["Best", f"{smallest.grid.rows} × {smallest.grid.cols}"]
    assert np.array_equal(find_best(searched).reference.map.codebook, smallest.map.codebook)


def test_stopping_keeps_the_candidates_and_opens_the_best(held):
    assert not held.commands["find_best"].isEnabled()
    best_map.open_candidate(held.workspace, selection_of(held).winner)
    held.commands["stop"].trigger()
    settle(held)
    assert names(held) == ["Best"]
    assert is_open(held, selection_of(held).winner)
    assert f"Only 3 of {selection_of(held).planned}" in main_view(held).notes.text()
    assert held.commands["find_best"].isEnabled()


def test_closing_the_data_in_mid_search_loses_nothing(held):
    edits.close_data(held.workspace)
    held.go_on.set()
    settle(held)
    assert names(held) == ["Best"]
    held.workspace.undo()
    held.workspace.undo()
    assert not selection_of(held).partial


def test_the_dialog(opened):
    opened.commands["find_best_options"].trigger()
    dialog = open_dialog()
    assert dialog.summary.text() == "That makes up to 36 maps."
    for field, bad, good in (
        (dialog.sizes, "8x", "3 x 4, 30"),
        (dialog.sizes, "1x1", "3 x 4, 30"),
        (dialog.radii, "0,5", ".5, 2"),
    ):
        field.setText(bad)
        assert not dialog.buttons["Start"].isEnabled()
        field.setText(good)
    dialog.kernels["bubble"].setChecked(True)
    dialog.restarts.setValue(2)
    dialog.holdout.setValue(25)
    assert dialog.summary.text() == "That makes 16 maps."
    answer(opened, "Start")
    options = {"radii": [0.5, 2], "kernels": ["gaussian", "bubble"], "restarts": 2, "holdout": 0.25, "epochs": 3}
    expected = sv.select_map(opened.workspace.data.dataset, [sv.Grid(3, 4), 30], **options)
    assert [c.goodness for c in selection_of(opened).candidates] == [c.goodness for c in expected.candidates]
    click_dot(opened, 1, 1)
    assert is_open(opened, selection_of(opened).winners[1])
    opened.commands["find_best_options"].trigger()
    assert (open_dialog().sizes.text(), open_dialog().holdout.value()) == ("3x4, 30", 25)
    answer(opened, "Cancel")


def test_units_picked_on_either_map_select_their_rows(searched):
    click_line(searched, 4)
    workspace, view = searched.workspace, show(searched, view="compare")
    assert [picture.title for picture in view.canvas.pictures] == [
        f"{name}: U-matrix" for name in names(searched)[::-1]
    ]
    assert view.canvas.pictures[0].scale == view.canvas.pictures[1].scale
    for tile in (0, 1):
        som = view.canvas.pictures[tile].map
        found = som.evaluate(workspace.data.dataset)
        click(view.canvas.viewport(), unit_point(view.canvas, unit := int(found.hits.argmax()), tile))
        settle(searched)
        assert np.array_equal(workspace.request().selection.rows, found.bmu == unit)
        terms, line = som.distortion_terms(workspace.data.dataset), view.measures.topLevelItem(tile)
        expected = [number(value) for value in (found.goodness, terms.accuracy, terms.ordering)]
        assert [line.text(column) for column in (4, 11, 12)] == expected
        further = found.trustworthiness, found.neighbourhood_preservation, som.topographic_product
        assert [float(line.text(column)) for column in (6, 7, 8)] == pytest.approx(further, abs=0.0005)
        assert line.text(5) == f"{found.explained_variance:.1%}"
    corner = view.canvas.sheet.tiles[1].frame.area.toRect().adjusted(1, 1, -1, -1)
    drag(view.canvas.viewport(), [corner.topLeft(), corner.topRight(), corner.bottomRight(), corner.bottomLeft()])
    settle(searched)
    assert np.array_equal(workspace.request().selection.rows, found.is_mapped)
    view.first.setCurrentIndex(0)
    settle(searched)
    assert [picture.title.split(":")[0] for picture in view.canvas.pictures] == names(searched)
    assert np.array_equal(workspace.request().selection.rows, found.is_mapped)


@pytest.mark.parametrize("kind", ["hits", "quantization-error", "topographic-error"])
def test_a_lattice_against_a_mesh(trained, kind):
    workspace = trained.workspace
    assert show(trained, view="compare").name == "u-matrix"
    edits.add_trained(workspace, sv.grow_cells(workspace.data.dataset, units=12))
    workspace.set(Comparison, picture=kind)
    view = show(trained, view="compare")
    assert [picture.map.grid is None for picture in view.canvas.pictures] == [True, False]
    assert view.measures.topLevelItem(0).text(10) == "–"
    edits.close_data(workspace)
    assert "Open data" in show(trained, view="compare").canvas.message


def test_the_views_as_figures(searched):
    click_line(searched, 3)
    show(searched, view="compare")
    words = {"best": "Goodness", "compare": "= accuracy"}
    for name, word in words.items():
        assert word in figure(searched, name, 900, 500).encoded(".svg").decode()


def test_a_candidate_opens_with_the_names_that_its_columns_have_by_now(searched):
    for old, new in (("body_mass_g", "mass"), ("mass", "Weight")):
        rename_column(searched.workspace, old, new)
    candidate = click_line(searched, 3)
    assert is_open(searched, candidate) and searched.workspace.map.names[-1] == "Weight"
    assert searched.workspace.request().evaluation.goodness == pytest.approx(candidate.goodness)
