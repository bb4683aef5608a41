"""Text labels that tell the plant's state, and those that only keep its books."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.core.maps.column_names import with_column_names
from somviewer.core.monitoring.stream import AlarmStream
from tests.core.monitoring.plants import faulty, plant, readings
from tests.core.monitoring.test_silent_failures import quiet, told, watching

MODES = ["run", "idle"] * 200
TRIPPED = ["run"] * 100 + ["trip"] * 10 + ["idle"] * 90


def knowing(**labels):
    return watching(plant(readings(400), labels=labels))


@pytest.mark.parametrize("modes", [MODES, ["run"] * 200 + ["idle"] * 200, ["run", "", "idle", "run"] * 100])
def test_a_new_state_is_in_alarm_with_a_saved_map(modes, tmp_path):
    sv.write_map(knowing(pump_state=["on"] * 400, mode=modes), tmp_path / "plant.som.h5")
    som, new = sv.read_map(tmp_path / "plant.som.h5"), plant(quiet(), labels={"Mode": TRIPPED})
    assert som.limits.normal.checks.categories == {"pump_state": ("on",), "mode": ("idle", "run")}
    assert told(som, new) == [(100, 109, "mode", "unseen")]
    found = sv.episodes(sv.monitor(som, new))
    assert (str(found[0].causes[0]), found.leading[0]) == ("mode: 'trip' was never seen", "mode")


def test_an_absent_or_ignored_label_an_empty_cell_and_another_case_raise_nothing():
    som = knowing(mode=MODES)
    assert told(som, plant(quiet())) == []
    assert told(som, plant(quiet(), labels={"mode": TRIPPED}).with_roles({"mode": "ignored"})) == []
    for cells in (["", "RUN", " idle", " "] * 50, np.full(200, np.nan)):
        assert told(som, plant(quiet(), labels={"mode": cells})) == []


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("tag", [f"r{row}" for row in range(400)]),
        ("tag", [f"r{row % 50}" for row in range(400)]),
        ("tag", [f"b{row // 134}" for row in range(400)]),
        ("tag", ["checked", "", "", ""] * 100),
        ("tag", ["oiled the pump"] + ["ok"] * 399),
        *((name, MODES) for name in ("Batch No", "file", "source_file", "sample_id", "Operator comments")),
    ],
)
def test_labels_that_are_no_state_are_not_checked(name, cells):
    assert not knowing(**{name: cells}).limits.normal.checks.categories


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [("fault", "none", "leak"), ("label", "Normal", "Attack"), ("machine_status", "NORMAL", "BROKEN"),
     ("split", "train", "test")],
)  # fmt: skip
def test_the_ground_truth_raises_no_alarm_unless_it_is_a_feature(name, before, after):
    normal, new = plant(readings(400), labels={name: [before] * 400}), plant(quiet(), labels={name: [after] * 200})
    assert told(watching(normal), new) == []
    assert told(watching(normal.with_roles({name: "feature"})), new) == [(0, 199, name, "unseen")]


@pytest.mark.parametrize(("name", "before", "after"), [("valve", "Open", "Closed"), ("pump", "A", "B")])
def test_a_label_that_never_changed_raises_an_alarm_when_it_does(name, before, after):
    normal, new = plant(readings(400), labels={name: [before] * 400}), plant(quiet(), labels={name: [after] * 200})
    assert told(watching(normal), new) == [(0, 199, name, "unseen")]


def test_exported_results_are_no_state(tmp_path):
    normal = plant(readings(400), labels={"mode": MODES})
    som = sv.calibrate(sv.train(normal, rows=np.arange(100, 400)), normal)
    table = sv.row_table(som.evaluate(normal), groups={"cluster": ["one"] * som.units})
    sv.write_table(table, tmp_path / "rows.csv")
    assert list(watching(sv.read_data(tmp_path / "rows.csv")).limits.normal.checks.categories) == ["mode"]


def test_only_normal_rows_teach_states():
    data = plant(np.vstack([readings(400), quiet()]), labels={"mode": MODES + TRIPPED})
    som = sv.calibrate(sv.train(data, rows=np.arange(400)), data)
    assert (500, 509, "mode", "unseen") in told(som, data)


def test_a_new_state_hides_no_other_alarm_and_moves_no_limit():
    som, new = knowing(mode=MODES), plant(faulty(), labels={"mode": ["run"] * 55 + ["trip"] * 5 + ["run"] * 140})
    first = sv.episodes(sv.monitor(som, new))[0]
    assert (first.causes[0].name, [cause.category for cause in first.sensor_faults]) == ("pressure", ["trip"])
    assert som.limit == knowing().limit


def test_a_new_state_is_told_once_in_rows_that_arrive_a_few_at_a_time():
    stream, new = AlarmStream(knowing(mode=MODES)), plant(quiet(), labels={"mode": TRIPPED})
    notices = [each for first in range(0, 200, 7) for each in stream.feed(new.take(slice(first, first + 7)))]
    assert [(each.event, each.before + each.place) for each in notices] == [("alarm", 100), ("normal", 112)]


def test_a_renamed_label_is_checked_under_both_names():
    normal = plant(readings(400), labels={"mode": MODES})
    som = with_column_names(watching(normal), normal, {"mode": "phase"})
    for name in ("mode", "phase"):
        assert told(som, plant(quiet(), labels={name: TRIPPED})) == [(100, 109, "phase", "unseen")]
