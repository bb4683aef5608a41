"""The rows and the row scaling that were chosen in the window hold wherever a project is trained on."""

import numpy as np
import pytest

import somviewer as sv
from somviewer.cli import main
from somviewer.core.training.algorithms import retrain
from somviewer.resources import resource
from somviewer.workspace.state import DataEntry, State
from somviewer.workspace.storage import from_project, to_project

BIRDS, GRID = sv.read_data(resource("examples", "penguins.csv")), sv.Grid(3, 4)


@pytest.fixture(params=["body_mass_g > 4000", np.arange(len(BIRDS)) % 3 > 0], ids=["condition", "mask"])
def rows(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    entry = DataEntry(BIRDS, "birds", row_scaling="unit", training_rows=request.param)
    sv.write_project(to_project(State((entry,), (), 0), {}), "work.som.h5")
    return request.param


def is_same(som, **settings):
    return np.array_equal(som.codebook, sv.train(BIRDS, GRID, **settings).codebook)


def test_python_takes_them(rows):
    data = sv.read_data("work.som.h5", roles={"year": "ignored"}, missing=[-1]).with_names({"body_mass_g": "mass"})
    assert is_same(sv.train(data, GRID), rows=rows, row_scaling="unit")
    assert is_same(sv.train(data, GRID, row_scaling="sum", rows=slice(100)), rows=slice(100), row_scaling="sum")
    assert is_same(sv.train(data.with_settings(), GRID))
    best = sv.select_map(data, [GRID], restarts=1).best
    assert (best.settings["row_scaling"], np.array_equal(best.settings["rows"], data.settings["rows"])) == ("unit", 1)


def test_another_map_is_trained_again_without_them(rows):
    assert is_same(retrain(sv.train(BIRDS, GRID), sv.read_data("work.som.h5")))


def test_the_command_line_takes_them_and_says_so(rows, capsys):
    assert main(["train", "work.som.h5", "--size", "3x4", "-o", "a.som.h5"]) == 0
    assert is_same(sv.read_map("a.som.h5"), rows=rows, row_scaling="unit")
    assert "row scaling 'unit'. --row-scaling none undoes it." in capsys.readouterr().err
    assert (
        main(["train", "work.som.h5", "--size", "3x4", "--rows", "none", "--row-scaling", "none", "-o", "b.som.h5"])
        == 0
    )
    assert is_same(sv.read_map("b.som.h5"))


def test_the_window_gets_them_back_as_choices_that_it_can_undo(rows):
    entry = from_project(sv.read_project("work.som.h5"))[0].data
    assert (entry.row_scaling, np.array_equal(entry.training_rows, rows), entry.resolve().settings) == (
        "unit",
        True,
        {},
    )
