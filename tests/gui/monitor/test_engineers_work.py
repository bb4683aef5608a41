"""From one long file to acknowledged alarms."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtTest import QTest

import somviewer as sv
from somviewer.gui.views.lanes_view import Lanes
from somviewer.workspace import edits
from somviewer.workspace.monitor.alarm_focus import trend
from somviewer.workspace.monitor.watch import MonitorOptions
from tests.core.monitoring.plants import NAMES, calibrated, faulty, plant, readings, write_csv
from tests.core.monitoring.test_silent_failures import quiet
from tests.core.monitoring.test_state_labels import MODES, TRIPPED, knowing
from tests.gui.driving import below, choose_file, click, main_view, settle, show, side, train


def long_record():
    """400 normal rows with a dropout, and then the two faults."""
    values = np.vstack([readings(400), faulty()])
    values[100:104] = 0
    return values


def brush(window, first, last, mode="replace"):
    times = main_view(window).answer.timeline.times
    main_view(window).plot.brushed.emit(QRectF(times[first] - 1, 0, times[last] - times[first] + 2, 1), mode)
    settle(window)


def press(window, button):
    click(button)
    settle(window)


def status(window):
    return window.tasks.current.status.status


@pytest.fixture
def opened(window, tmp_path):
    window.opening.open([write_csv(tmp_path / "long.csv", long_record())])
    settle(window)
    show(window, "monitor")
    return window


@pytest.fixture
def monitored(opened):
    brush(opened, 0, 399)
    press(opened, side(opened).train)
    return opened


def test_periods_are_brushed_before_any_training_and_can_be_undone(opened):
    workspace = opened.workspace
    assert (main_view(opened).answer.names, status(opened).level) == (NAMES, "idle")
    assert not side(opened).train.isEnabled() and not below(opened).isVisible()
    brush(opened, 0, 199)
    brush(opened, 250, 399)
    brush(opened, 0, 9, "subtract")
    assert side(opened).caption.text() == "2 normal periods"
    press(opened, side(opened).train)
    assert np.flatnonzero(workspace.map.training.rows).tolist() == [*range(10, 200), *range(250, 400)]
    assert (side(opened).caption.text(), status(opened).headline) == ("2 alarms", "Normal")
    workspace.undo()
    workspace.undo()
    assert workspace.map is None and workspace.data.training_rows.sum() == 350


def test_the_train_button_takes_the_periods_too(opened):
    brush(opened, 0, 399)
    train(opened)
    show(opened, "monitor")
    assert below(opened).answer.watch.monitoring.limits.normal.rows == 400


def test_too_short_a_period_is_refused(opened):
    brush(opened, 0, 4)
    press(opened, side(opened).train)
    assert opened.workspace.map is None and "at least 10" in opened.failure.message.text()


def test_rows_that_were_left_out_are_shown_and_can_be_kept(monitored):
    workspace = monitored.workspace
    assert len(below(monitored).answer.watch.marks["left out"]) == 4
    workspace.set(MonitorOptions, side="normal")
    settle(monitored)
    panel = side(monitored)
    assert "(101–104)" in panel.left_out.text()
    press(monitored, panel.show_rows)
    assert np.flatnonzero(workspace.state.selection.rows).tolist() == [100, 101, 102, 103]
    press(monitored, panel.keep)
    assert not panel.wild.isVisible() and workspace.map.limits.normal.rows == 400


@pytest.mark.parametrize(("page", "button"), [("alarms", "accept"), ("normal", "train"), ("normal", "keep")])
def test_a_typed_rule_outlasts_learning_again(monitored, page, button):
    workspace, old = monitored.workspace, monitored.workspace.map
    workspace.change_map("typing", old.with_limit(1.5 * old.limit, clear=0.4, delay=2, hold=7))
    workspace.set(MonitorOptions, side=page)
    settle(monitored)
    press(monitored, getattr(side(monitored), button))
    new = workspace.map.limits
    assert new.normal is not old.limits.normal
    assert (new.distance / new.normal.limit, new.clear, new.delay, new.hold) == (pytest.approx(1.5), 0.4, 2, 7)


def test_a_learnt_rule_is_learnt_anew(monitored):
    old = monitored.workspace.map.limits
    press(monitored, side(monitored).accept)
    new = monitored.workspace.map.limits
    assert (new.distance, new.clear) == (new.normal.limit, new.normal.clear) and new.clear != old.clear


def test_a_click_on_a_cause_shows_its_trend_and_band(monitored):
    monitored.workspace.set(MonitorOptions, view="sensors")
    settle(monitored)
    press(monitored, side(monitored).onset.buttons[0])
    assert main_view(monitored).answer.title == "speed"
    found = trend(monitored.workspace.request())
    is_below = found.actual.values < found.band[0] - 5
    assert np.array_equal(found.actual.values[is_below], faulty()[120:125, 4])


def test_a_click_on_a_lane_shows_that_sensor(monitored):
    monitored.workspace.set(MonitorOptions, view="sensors")
    settle(monitored)
    main_view(monitored).plot.clicked.emit(QPointF(0, 1 - 1.5 / len(main_view(monitored).answer.names)), "replace")
    settle(monitored)
    assert main_view(monitored).answer.title == "level"


def test_remarks_are_undone_saved_and_exported(monitored, new_window, tmp_path):
    alarms, workspace = side(monitored), monitored.workspace
    press(monitored, alarms.acknowledge)
    QTest.keyClicks(alarms.note, "=belt slipped")
    settle(monitored)
    assert (alarms.caption.text(), status(monitored).detail[-33:]) == (
        "2 alarms, 1 new",
        "1 earlier alarm not acknowledged.",
    )
    workspace.undo()
    settle(monitored)
    assert (alarms.note.text(), alarms.acknowledge.isEnabled()) == ("", False)
    workspace.redo()
    press(monitored, alarms.export)
    choose_file(monitored, tmp_path / "alarms.xlsx")
    assert sv.read_data(tmp_path / "alarms.xlsx").column("note").array().tolist() == ["=belt slipped", ""]
    monitored.saving.save_to(tmp_path / "work.som.h5")
    settle(monitored)
    again = new_window()
    again.opening.open([tmp_path / "work.som.h5"])
    settle(again)
    assert (side(again).caption.text(), side(again).note.text()) == ("2 alarms, 1 new", "=belt slipped")
    assert again.workspace.data.logbook == workspace.data.logbook


def test_all_alarms_are_acknowledged_at_once(watching):
    press(watching, side(watching).all)
    assert side(watching).answer.acknowledged.tolist() == [True, True]


def assert_only_the_pressure_alarms(som):
    """The speed's drop is normal now wherever it comes, and the limit is as sharp as before."""
    found = sv.episodes(sv.monitor(som, plant(faulty(), 5000)))
    assert found.leading.tolist() == ["pressure"]


def test_this_was_normal_adds_a_period_and_retrains_in_one_step(monitored):
    workspace, before = monitored.workspace, monitored.workspace.state
    press(monitored, side(monitored).accept)
    assert (side(monitored).caption.text(), len(workspace.data.logbook.normal)) == ("1 alarm", 2)
    assert_only_the_pressure_alarms(workspace.map)
    workspace.undo()
    assert workspace.state is before


def test_this_was_normal_gathers_rows_from_two_tables(window):
    workspace, normal = window.workspace, plant(readings(400)).named("normal")
    edits.add(workspace, [normal], [sv.calibrate(sv.train(normal), normal)])
    edits.add(workspace, [plant(faulty()).named("today")])
    show(window, "monitor")
    press(window, side(window).accept)
    assert [(each.name, len(each.dataset)) for each in workspace.state.datasets[2:]] == [
        ("normal and accepted alarms", 419)
    ]
    assert (workspace.data.name, side(window).caption.text()) == ("today", "1 alarm")
    assert_only_the_pressure_alarms(workspace.map)
    press(window, side(window).accept)
    assert (len(workspace.state.datasets), side(window).caption.text()) == (3, "No alarms")
    assert not sv.monitor(workspace.map, plant(faulty())).alarm.any()


def test_the_training_rows_stay_the_normal_ones_after_their_table_has_grown(window):
    workspace, before = window.workspace, plant(long_record()[:400]).named("long")
    edits.add(workspace, [plant(long_record()).named("long")], [sv.calibrate(sv.train(before), before)])
    assert show(window, "monitor") and side(window).caption.text() == "2 alarms"
    workspace.set(MonitorOptions, side="normal")
    settle(window)
    press(window, side(window).keep)
    workspace.set(MonitorOptions, side="alarms")
    settle(window)
    assert (workspace.map.limits.normal.rows, side(window).caption.text()) == (400, "2 alarms")
    press(window, side(window).accept)
    assert side(window).caption.text() == "1 alarm"


def test_the_status_names_no_present_cause_while_an_alarm_waits_to_clear(window):
    edits.add(window.workspace, [plant(faulty()[:80])], [calibrated()])
    show(window, "monitor")
    assert status(window).detail.startswith("Began with pressure. Below the limit, waiting to clear.")


def test_this_was_normal_says_when_it_lacks_the_training_data(watching):
    before = watching.workspace.state
    press(watching, side(watching).accept)
    assert "Open it too" in watching.failure.message.text() and watching.workspace.state is before


def test_many_sensors_scroll_under_an_overview_and_can_be_found(window):
    values = np.random.default_rng(0).normal(size=(50, 60))
    values[:, 7], values[:, 8] = np.nan, 3
    edits.add(window.workspace, [sv.Dataset(values, [f"tag{index}" for index in range(60)])])
    view = show(window, "monitor")
    assert view.answer.names[:2] == ["All sensors", "tag0"]
    view.scroller.setValue(view.scroller.maximum())
    settle(window)
    assert view.answer.names[-1] == "tag59"
    QTest.keyClicks(view.search, "g7, G8")
    settle(window)
    assert (view.answer.names, window.workspace.get(Lanes).first) == (["tag7", "tag8"], 0)
    assert not view.grab().isNull()


def test_the_data_task_shows_columns_over_time_where_there_is_a_time(opened):
    show(opened, "data")
    press(opened, opened.tasks.current.main.buttons["over-time"])
    brush(opened, 10, 19)
    assert np.flatnonzero(opened.workspace.state.selection.rows).tolist() == list(range(10, 20))
    edits.add(opened.workspace, [sv.Dataset(readings(20))])
    assert show(opened, "data").name == "columns"


def test_a_click_on_a_label_among_the_causes_shows_no_other_sensors_trend(window, tmp_path):
    sv.write_map(knowing(mode=MODES), tmp_path / "plant.som.h5")
    sv.write_data(plant(quiet(), labels={"mode": TRIPPED}), tmp_path / "new.csv")
    window.opening.open([tmp_path / "plant.som.h5", tmp_path / "new.csv"])
    settle(window)
    window.commands["task_monitor"].trigger()
    window.workspace.set(MonitorOptions, view="sensors", side="alarms")
    settle(window)
    press(window, side(window).onset.buttons[0])
    assert window.workspace.get(MonitorOptions).view == "sensors"
    assert window.status.text.text() == "'mode' is a label, and has no trend."
