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


def test_false_alarms_are_at_most_seven_percent(som):
    assert sv.monitor(som, run("d00_te")).alarm.mean() <= 0.07


@pytest.mark.parametrize("name", ["d01_te", "d02_te", "d06_te"])
def test_faults_are_caught(som, name):
    assert sv.monitor(som, run(name)).alarm[ONSET:].mean() >= 0.98


def test_the_bundled_fault_is_caught_and_traced_to_its_feed(som):
    found = sv.monitor(som, sv.read_data(resource("examples", "plant-fault.csv")))
    assert found.alarm[ONSET:].mean() >= 0.98
    episode = sv.episodes(found)[-1]
    assert (episode.rows[0], episode.causes[0].name) == (ONSET, "A and C feed (kscmh)")
    assert episode.causes[0].actual < episode.causes[0].expected
