import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractSpinBox, QPushButton

import somviewer as sv
from somviewer.core.maps.evaluation import evaluate
from somviewer.gui.files.figures import FigureChoice, make_figure
from somviewer.gui.monitor.alarms_panel import AlarmsPanel
from somviewer.gui.monitor.timeline_view import TimelineView
from somviewer.workspace import edits
from somviewer.workspace.monitor.watch import TrailOptions
from somviewer.workspace.request import Request
from somviewer.workspace.state import DataEntry, State
from tests.core.monitoring.plants import NAMES, calibrated, faulty, plant, readings, write_csv
from tests.gui.driving import (
    answer,
    below,
    click,
    main_view,
    open_dialog,
    open_example,
    set_form,
    settle,
    show,
    side,
    wait_until,
)


def test_the_example_ends_at_its_fault_and_its_cause(window):
    set_form(window, algorithm="mscl")
    open_example(window, "iris.csv")
    settle(window)
    window.commands["monitor_example"].trigger()
    settle(window)
    assert main_view(window).trails()[0].alarm.all()
    assert side(window).onset.causes[0].name == "A and C feed (kscmh)"
    assert window.workspace.map.settings["algorithm"] == "batch"
    assert [data.name for data in window.workspace.state.datasets] == ["iris", "plant-normal", "plant-fault"]


def test_nothing_can_be_pressed_until_the_alarms_are_known(window):
    panel = AlarmsPanel(window.session)
    assert not [each for each in panel.findChildren(QPushButton) if each.isVisibleTo(panel)]


def test_the_first_selection_leaves_a_zoomed_timeline_where_it_is(watching, qtbot):
    qtbot.addWidget(view := TimelineView(watching.session))
    view.show()
    settle(watching)
    zoom = view.plot.chart.x[0] + 600, view.plot.chart.x[0] + 1200
    view.plot.box.setXRange(*zoom, padding=0)
    watching.workspace.select_rows(slice(10, 20))
    settle(watching)
    assert view.plot.frame.x == zoom


def test_the_newest_alarm_is_on_top_and_a_click_goes_to_another(watching):
    alarms, workspace = side(watching), watching.workspace
    assert (alarms.caption.text(), alarms.onset.causes[0].name) == ("2 alarms", "speed")
    assert [alarms.model.index(line, 3).data() for line in range(2)] == ["speed", "pressure"]
    steps = len(workspace.undo_stack)
    click(alarms.table.viewport(), alarms.table.visualRect(alarms.model.index(1, 0)).center())
    settle(watching)
    assert alarms.onset.causes[0].name == "pressure"
    assert np.flatnonzero(workspace.request().selection.rows).tolist() == list(range(50, 84))
    assert main_view(watching).player.reading.text() == "2024-03-04 00:50"
    assert len(workspace.undo_stack) == steps + 1


def test_timeline_table_and_player_move_one_cursor(watching):
    view, timeline, workspace = main_view(watching), below(watching), watching.workspace
    bmu, start = workspace.request().evaluation.bmu, timeline.plot.chart.x[0]
    assert view.trails()[0].bmu.tolist() == bmu[-15:].tolist()
    timeline.plot.brushed.emit(QRectF(start + 590, 0, 620, 1), "replace")
    settle(watching)
    assert np.flatnonzero(workspace.request().selection.rows).tolist() == list(range(10, 21))
    timeline.plot.clicked.emit(QPointF(start + 60 * 90 - 10, -5), "replace")
    settle(watching)
    assert workspace.request().selection.row == view.player.slider.value() == 90
    workspace.select_rows(30)
    view.tail.setValue(4)
    settle(watching)
    version = workspace.version
    click(view.player.buttons["step"])
    assert view.trails()[0].bmu.tolist() == bmu[28:32].tolist()
    assert workspace.version == version


def test_space_plays_from_the_start_to_the_end(watching):
    player = main_view(watching).player
    watching.workspace.set(TrailOptions, speed=2500)
    settle(watching)
    watching.activateWindow()
    wait_until(watching.isActiveWindow)
    QTest.keyClick(watching, Qt.Key.Key_Space)
    assert (player.timer.isActive(), player.slider.value()) == (True, 0)
    wait_until(lambda: not player.timer.isActive())
    assert player.slider.value() == 199


def test_averaging_and_groups_come_from_the_controls(watching):
    edits.add(watching.workspace, [plant(faulty(), labels={"batch": ["a"] * 100 + ["b"] * 100})])
    settle(watching)
    view = main_view(watching)
    for box, text in ((view.period.box, "15 minutes"), (view.group.box, "batch")):
        box.setCurrentIndex(box.findText(text))
    settle(watching)
    assert [(trail.name, len(trail.bmu)) for trail in view.trails()] == [("b", 8), ("a", 7)]
    watching.workspace.select_rows(slice(3, 9))
    settle(watching)
    assert [trail.name for trail in view.trails()] == ["a"]


@pytest.fixture
def visited(window, tmp_path):
    """A saved project with a map from the Train button, after a look at Monitor."""
    window.opening.open([write_csv(tmp_path / "normal.csv", readings(400))], window.commands.commands["train"].run)
    settle(window)
    window.saving.save_to(tmp_path / "project.som.h5")
    settle(window)
    show(window, "monitor")
    return window


def ask_rule(window):
    window.commands["set_limit"].trigger()
    settle(window)
    return {box.accessibleName(): box for box in open_dialog().findChildren(QAbstractSpinBox)}


def test_a_look_shows_a_limit_and_changes_nothing_until_it_is_kept(visited):
    workspace, alarms = visited.workspace, side(visited)
    assert below(visited).answer.watch.limit == pytest.approx(calibrated().limit)
    assert (workspace.map.limit, workspace.is_modified, alarms.keep.isVisible()) == (None, False, True)
    click(alarms.keep)
    settle(visited)
    assert workspace.map.limit == pytest.approx(calibrated().limit)
    assert workspace.is_modified and not alarms.keep.isVisible()
    workspace.undo()
    assert workspace.map.limit is None


def test_following_keeps_the_limit(visited):
    visited.commands["follow"].trigger()
    wait_until(lambda: visited.workspace.map.limits)
    assert visited.workspace.map.limit == pytest.approx(calibrated().limit) and visited.workspace.is_modified


def test_a_rule_that_is_typed_after_a_look_keeps_what_was_learnt(visited):
    ask_rule(visited)["Limit"].setValue(2.5)
    answer(visited, "Set the rule")
    limits = visited.workspace.map.limits
    assert (limits.distance, limits.delay, limits.normal.rows) == (2.5, 3, 400)


def test_a_map_and_its_data_from_files_are_searched_once(window, tmp_path, monkeypatch):
    path = write_csv(tmp_path / "normal.csv", readings(400))
    sv.write_map(sv.train(sv.read_data(path)), tmp_path / "map.som.h5")
    searched = []
    monkeypatch.setattr(
        "somviewer.workspace.request.evaluate", lambda som, data: searched.append(len(data)) or evaluate(som, data)
    )
    window.opening.open([tmp_path / "map.som.h5", path], window.commands.commands["task_monitor"].run)
    settle(window)
    assert below(window).answer.watch.limit is not None
    assert searched.count(400) == 1


def test_without_its_training_data_the_page_offers_to_set_the_limit(window):
    workspace, other = window.workspace, plant(readings(100, seed=8))
    edits.add(workspace, [other], [som := sv.train(plant(readings(100)).named("elsewhere"))])
    settle(window)
    window.commands["task_monitor"].trigger()
    settle(window)
    alarms = side(window)
    assert alarms.caption.text() == "No limit yet"
    click(alarms.use)
    settle(window)
    assert workspace.map.limit == sv.calibrate(som, other).limit
    workspace.undo()
    settle(window)
    assert alarms.use.isVisible()
    ask_rule(window)
    answer(window, "Set the rule")
    assert (alarms.caption.text(), workspace.map.limits.delay) == ("No alarms", 3)


def test_the_rule_can_be_typed_and_keeps_what_was_learnt(watching):
    workspace, before = watching.workspace, watching.workspace.map.limits
    ask_rule(watching)
    answer(watching, "Set the rule")
    assert workspace.map.limits is before
    boxes = ask_rule(watching)
    boxes["Limit"].setValue(2.5)
    boxes["Clear after (hold)"].setValue(60)
    answer(watching, "Set the rule")
    after = workspace.map.limits
    assert (after.distance, after.hold, after.clear, after.normal) == (2.5, 60, before.clear, before.normal)
    assert side(watching).caption.text() == "1 alarm"


def test_the_rule_on_show_goes_to_a_map_that_has_come_meanwhile(watching):
    limit = watching.workspace.map.limit
    ask_rule(watching)
    edits.add_trained(watching.workspace, sv.train(plant(readings(50))))
    answer(watching, "Set the rule")
    assert watching.workspace.map.limit == pytest.approx(limit, abs=1e-4)


def test_the_pages_outlive_their_data_and_map(watching):
    player = main_view(watching).player
    player.toggle()
    for name in ("close_data", "undo", "delete_map"):
        watching.commands[name].trigger()
        settle(watching)
    assert not player.timer.isActive() and main_view(watching).name == "sensors"


@pytest.mark.parametrize("view", ["trajectory", "timeline", "trend", "sensors"])
@pytest.mark.parametrize(
    "make", [lambda x: sv.train(x, sv.Grid(4, 5, shape="torus")), lambda x: sv.grow_cells(x, units=12), sv.train_mscl]
)
def test_figures_show_the_alarms(window, view, make):
    normal = sv.Dataset(readings(60), NAMES)
    som, values = make(normal).with_limit(3.0), faulty()[:70]
    values[5], values[60, 1] = np.nan, np.nan

    def alarm_marks(rows):
        request = Request(State((DataEntry(sv.Dataset(rows, NAMES), "rows"),), (som,), 0, 0))
        return make_figure(request, FigureChoice(view, 600, 400)).encoded(".svg").count(b"#d1242f")

    assert alarm_marks(values) > alarm_marks(values[10:11])
    assert alarm_marks(values[5:6]) > 0
