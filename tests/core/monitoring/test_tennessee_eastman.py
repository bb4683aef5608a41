from pathlib import Path

import numpy as np
import pytest

import somviewer as sv
from somviewer.resources import resource

ONSET = 160


@pytest.fixture(scope="module")
def som():
    normal = sv.read_data(resource("examples", "plant-normal.csv"))
    return sv.calibrate(sv.train(normal), normal)


def run(name):
    with np.load(Path(__file__).parents[2] / "data" / "tennessee_eastman" / "runs.npz") as runs:
        return runs[name].T


def test_false_alarms_are_at_most_three_percent(som):
    assert sv.monitor(som, run("d00_te")).alarm.mean() <= 0.03


@pytest.mark.parametrize("name", ["d01_te", "d02_te", "d06_te"])
def test_faults_are_caught(som, name):
    assert sv.monitor(som, run(name)).alarm[ONSET:].mean() >= 0.98


@pytest.mark.parametrize("name", ["d11_te", "d16_te"])
def test_a_fault_that_comes_and_goes_is_caught_in_few_alarms(som, name):
    found = sv.monitor(som, run(name))
    assert found.alarm[ONSET:].mean() >= 0.9
    assert len(sv.episodes(found)) <= 3


@pytest.mark.parametrize("rows", [range(200, 206), range(5, 500, 90), range(200, 240)], ids=["run", "apart", "long"])
def test_a_loggers_dropout_is_left_out_and_listed(rows):
    values = np.array(sv.read_data(resource("examples", "plant-normal.csv")).values)
    values[rows] = 0
    som = sv.calibrate(sv.train(values), values)
    assert som.limits.normal.left_out.tolist() == list(rows)
    assert sv.monitor(som, run("d16_te")).alarm[ONSET:].mean() >= 0.9
    assert sv.monitor(som, values).alarm[rows].all()


def test_a_rare_flag_costs_no_detection():
    values = sv.read_data(resource("examples", "plant-normal.csv")).values
    flagged = np.column_stack([values, np.arange(500) // 10 == 20])
    som = sv.calibrate(sv.train(flagged), flagged)
    assert sv.monitor(som, np.column_stack([run("d16_te"), np.zeros(960)])).alarm[ONSET:].mean() >= 0.9


def test_the_bundled_fault_is_caught_and_traced_to_its_feed(som):
    found = sv.monitor(som, sv.read_data(resource("examples", "plant-fault.csv")))
    assert found.alarm[ONSET:].mean() >= 0.98
    episode = sv.episodes(found)[-1]
    assert (episode.rows[0], episode.causes[0].name) == (ONSET + 1, "A and C feed (kscmh)")
    assert episode.causes[0].actual < episode.causes[0].expected
