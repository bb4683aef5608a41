import shutil
from dataclasses import replace

import numpy as np
import pytest

import somviewer as sv
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.reproduction import reproducing_code
from somviewer.workspace.storage import from_project, to_project
from somviewer.workspace.view_options import Display, TrainingForm, restored
from somviewer.workspace.workspace import Workspace


def test_everything_the_user_set_survives_a_file(workspace, tmp_path):
    edits.set_roles(workspace, {"year": "feature"})
    column_edits.set_weights(workspace, ["year"], 0.25)
    som = workspace.map.with_region([4, 5], "=odd").with_training(curve=np.array([[1.0, 0.5, np.nan]]))
    workspace.change_map("x", sv.segment(som, None, 5, "ward").replace(name="Mine"))
    workspace.select_rows(7)
    workspace.set(Display, colour_by="island")
    sv.write_project(to_project(workspace.state, workspace.options), tmp_path / "a.som.h5")
    state, options = from_project(sv.read_project(tmp_path / "a.som.h5"))
    (data,), (som,) = state.content
    assert data.resolve().mask.tolist() == [1, 1, 1, 1, 0.25]
    assert (som.name, som.training.data_name, len(som.segments), som.regions.names) == (
        "Mine",
        "penguins",
        5,
        ("=odd",),
    )
    np.testing.assert_array_equal(som.training.curve, [[1, 0.5, np.nan]])
    assert state.selection.row == 7
    assert restored(Display, options["display"]) == workspace.get(Display)


def test_unusable_options_take_their_defaults():
    assert restored(Display, {"heights": "nonsense", "least_rows": "3", "hits": "colour"}) == Display(hits="colour")


@pytest.mark.parametrize("view", [{"absent": 3}, {"row": "x"}, {"options": [1]}])
def test_damaged_view_state_is_refused(workspace, view):
    with pytest.raises(sv.InputError, match="damaged"):
        from_project(replace(to_project(workspace.state, {}), view=view))


@pytest.mark.parametrize(
    "make",
    [
        lambda data: sv.train(data, sv.Grid(4, 6, "rect", "torus", True), mask=[1, 2, 0, 1, 1], init="random", seed=3),
        lambda data: sv.train(data, algorithm="sequential", epochs=1, weights=data.column("year").array()),
        lambda data: sv.grow_cells(data, units=8),
        lambda data: sv.train_mscl(data, units=4),
    ],
)
def test_the_recipe_makes_the_same_map(workspace, tmp_path, monkeypatch, make):
    edits.set_roles(workspace, {"sex": "feature", "body_mass_g": "ignored"})
    edits.add_trained(workspace, make(workspace.data.resolve()))
    shutil.copy(workspace.data.path, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(reproducing_code(workspace.map, workspace.data, True), names := {})
    np.testing.assert_array_equal(names["som"].codebook, workspace.map.codebook)


@pytest.mark.parametrize("name", ["rows.npy", "project.som.h5"])
def test_the_recipe_finds_its_data_in_any_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    sv.write_data(np.column_stack([np.arange(30.0), np.random.default_rng(0).normal(size=(30, 2))]), name)
    workspace = Workspace()
    edits.add(workspace, [sv.read_data(name)], path=tmp_path / name)
    edits.set_roles(workspace, {"column 1": "ignored"})
    edits.add_trained(workspace, sv.train(workspace.data.resolve()))
    exec(reproducing_code(workspace.map, workspace.data, True), names := {})
    np.testing.assert_array_equal(names["som"].codebook, workspace.map.codebook)


def test_damaged_training_settings_take_their_defaults():
    good = {"size": [0, 7], "radius": [0, 0.5], "scaling": None, "epochs": 3, "weights": "w", "diagonals": True}
    assert restored(TrainingForm, {"values": good}).values == good
    bad = {
        "size": [3],
        "radius": ["a", 1],
        "kernel": "box",
        "seed": 2**40,
        "init": [1],
        "weights": 4,
        "mask": 1,
        "x": 0,
    }
    assert restored(TrainingForm, {"values": bad | {"shuffle": "no", "epochs": 3}}).values == {"epochs": 3}
