import numpy as np
import pytest

import somviewer as sv
from somviewer.gui.monitor.poller import FilePoller
from somviewer.workspace import edits
from somviewer.workspace.monitor.following import Following
from tests.core.monitoring.plants import append, calibrated, csv_lines, faulty, write_csv
from tests.gui.driving import (
    below,
    click,
    main_view,
    set_form,
    settle,
    show,
    side,
    wait_until,
)

MORE = faulty(300)[100:]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("somviewer.gui.monitor.poller._MILLISECONDS", 20)


def wait_for_rows(window, rows):
    wait_until(lambda: main_view(window).player.slider.maximum() == rows - 1, seconds=20)
    settle(window)


def test_new_rows_show_and_leave_history_selection_and_zoom_alone(watching, tmp_path):
    workspace, path, plot = watching.workspace, tmp_path / "new.csv", below(watching).plot
    workspace.select_rows(slice(5, 9))
    workspace.select_rows(slice(10, 20))
    zoom = plot.chart.x[0] + 600, plot.chart.x[0] + 1200
    plot.box.setXRange(*zoom, padding=0)
    steps, text = len(workspace.undo_stack), csv_lines(MORE[:40], 200)
    click(watching.tasks.current.status.follow)
    append(path, text[:-9])
    wait_for_rows(watching, 239)
    append(path, text[-9:])
    wait_for_rows(watching, 240)
    assert np.array_equal(workspace.data.dataset.values, np.vstack([faulty(), MORE[:40]]))
    assert workspace.request().evaluation.distance == pytest.approx(
        workspace.map.evaluate(workspace.data.dataset).distance
    )
    assert main_view(watching).player.slider.value() == 239
    assert side(watching).caption.text() == "3 alarms"
    assert (len(workspace.undo_stack), workspace.is_modified, plot.frame.x) == (steps, False, zoom)
    workspace.undo()
    assert (
        len(workspace.data.dataset),
        len(workspace.request().selection.rows),
        workspace.request().selection.count,
    ) == (240, 240, 4)


def test_a_rotated_file_adds_to_the_rows_also_after_a_pause(watching, tmp_path):
    path, follow = tmp_path / "new.csv", watching.commands["follow"]
    follow.trigger()
    append(path, csv_lines(MORE[:5], 200))
    wait_for_rows(watching, 205)
    path.rename(tmp_path / "new.csv.1")
    write_csv(path, MORE[5:10], 205)
    wait_for_rows(watching, 210)
    follow.trigger()
    settle(watching)
    append(path, csv_lines(MORE[10:12], 210))
    follow.trigger()
    wait_for_rows(watching, 212)
    assert np.array_equal(watching.workspace.data.dataset.values[200:], MORE[:12])


def test_a_last_line_that_was_half_written_at_opening_is_read_again(watching, tmp_path):
    path, text = write_csv(tmp_path / "live.csv", MORE[:30]), csv_lines(MORE[30:33], 30)
    cut = text.index("\n") - 8
    append(path, text[:cut])
    watching.opening.open([path], watching.commands["follow"].trigger)
    settle(watching)
    append(path, text[cut:])
    wait_for_rows(watching, 33)
    assert np.array_equal(watching.workspace.data.dataset.values, MORE[:33])


def test_the_candidates_of_a_search_outlast_new_rows(watching, tmp_path):
    set_form(watching, epochs=2, size=[3, 4])
    for command in ("find_best", "task_monitor", "follow"):
        watching.commands[command].trigger()
        settle(watching)
    search = watching.workspace.data.search
    append(tmp_path / "new.csv", csv_lines(MORE[:5], 200))
    wait_for_rows(watching, 205)
    assert search and watching.workspace.data.search is search


def test_closing_the_data_ends_it(watching):
    watching.commands["follow"].trigger()
    watching.commands["close_data"].trigger()
    settle(watching)
    watching.workspace.undo()
    settle(watching)
    assert not watching.commands["follow"].isChecked()


@pytest.fixture
def saved(window, tmp_path):
    """The folder of a project that was saved while it followed a file with read options of its own."""
    folder = tmp_path / "plant"
    folder.mkdir()
    path = write_csv(folder / "new.csv", faulty())
    options = {"missing": [-5.5], "separator": ","}
    edits.add(window.workspace, [sv.read_data(path, **options)], [calibrated()], path=path, read_options=options)
    show(window, "monitor")
    window.commands["follow"].trigger()
    window.saving.save_to(folder / "work.som.h5")
    settle(window)
    window.commands["follow"].trigger()
    return folder


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_reopened_project_resumes_with_one_click(saved, new_window, has_moved):
    folder, more = saved.rename(saved.with_name("moved")) if has_moved else saved, MORE[:9].copy()
    more[3, 0] = -5.5
    append(folder / "new.csv", csv_lines(more, 200))
    again = new_window()
    again.opening.open([folder / "work.som.h5"])
    settle(again)
    follow = again.tasks.current.status.follow
    assert follow.isVisible() and not follow.isChecked() and len(again.workspace.data.dataset) == 200
    click(follow)
    wait_for_rows(again, 209)
    more[3, 0] = np.nan
    assert np.array_equal(again.workspace.data.dataset.values, np.vstack([faulty(), more]), equal_nan=True)
    assert not again.workspace.is_modified


def test_a_damaged_record_of_the_file_is_refused(saved, new_window):
    again = new_window()
    again.opening.open([saved / "work.som.h5"])
    settle(again)
    again.workspace.set(Following, files={"new": {"path": "new.csv", "options": {"colour": 1}}})
    click(follow := again.tasks.current.status.follow)
    assert "damaged" in again.failure.message.text() and not follow.isChecked()


def wait_for_status(window, level, text=""):
    strip = window.tasks.current.status
    wait_until(lambda: strip.status.level == level and text in strip.status.detail, seconds=20)
    return strip.status


def test_a_silent_or_moved_file_shows_as_no_data_until_rows_come(watching, tmp_path, monkeypatch):
    path, clock = tmp_path / "new.csv", [0.0]
    monkeypatch.setattr("somviewer.gui.monitor.poller.monotonic", lambda: clock[0])
    watching.commands["follow"].trigger()
    append(path, csv_lines(MORE[:2], 200))
    wait_for_rows(watching, 202)
    assert wait_for_status(watching, "normal").detail.startswith("Latest row: 2024-03-04 03:21.")
    clock[0] = 6
    wait_for_status(watching, "no data", "No new row for 6 s.")
    away = path.rename(tmp_path / "away")
    wait_until(lambda: FilePoller.of(watching.session)._feed.follower.problem)
    clock[0] = 9
    wait_for_status(watching, "no data", "new.csv has been moved or deleted.")
    append(away.rename(path), csv_lines(MORE[2:23], 202))
    assert wait_for_status(watching, "alarm", "Cause: speed.").headline == "Alarm since 2024-03-04 03:40"
    assert watching.commands["follow"].isChecked()


def test_a_verdict_does_not_wait_for_the_table_to_grow(watching, tmp_path, monkeypatch):
    monkeypatch.setattr(FilePoller, "_add", lambda _: None)
    watching.commands["follow"].trigger()
    for part in (slice(0, 21), slice(21, 24)):
        append(tmp_path / "new.csv", csv_lines(MORE[part], 200 + part.start))
        status = wait_for_status(watching, "alarm", f"Latest row: 2024-03-04 03:{19 + part.stop}.")
        assert status.headline == "Alarm since 2024-03-04 03:40"
    assert len(watching.workspace.data.dataset) == 200
