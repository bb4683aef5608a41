import shutil
from dataclasses import replace

import numpy as np
import pytest

import somviewer as sv
from somviewer.workspace import edits
from somviewer.workspace.options import Display, restore_options
from somviewer.workspace.recipe import recipe
from somviewer.workspace.selection import mask_of
from somviewer.workspace.storage import from_project, to_project
from somviewer.workspace.workspace import Workspace


def test_everything_the_user_set_survives_a_file(workspace, tmp_path):
    edits.set_roles(workspace, {"year": "feature"})
    edits.set_weight(workspace, "year", 0.25)
    edits.name_units(workspace, "regions", mask_of([4, 5], workspace.map.units), "=odd")
    workspace.change_map("x", workspace.entry, name="Mine", cluster_count=5, curve=((1.0, 0.5, np.nan),))
    workspace.select_rows(7)
    workspace.set(Display, view="hits", colour_by="island")
    sv.write_project(to_project(workspace.state, workspace.options), tmp_path / "a.som.h5")
    state, options = from_project(sv.read_project(tmp_path / "a.som.h5"))
    (data,), (entry,) = state.content
    assert data.mask().tolist() == [1, 1, 1, 1, 0.25]
    assert (entry.name, entry.trained_on, entry.cluster_count) == ("Mine", "penguins", 5)
    assert entry.regions == (("=odd", (4, 5)),)
    np.testing.assert_array_equal(entry.curve, [[1, 0.5, np.nan]])
    assert state.selection.row == 7
    assert restore_options(Display, options["Display"]) == workspace.get(Display)


def test_unusable_options_take_their_defaults():
    assert restore_options(Display, {"heights": "nonsense", "least_rows": "3", "view": "net"}) == Display(view="net")


@pytest.mark.parametrize(
    "view", [{"maps": [{"regions": [["a", [10**6]]]}]}, {"maps": "x"}, {"datasets": [{"weights": 3}]}]
)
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
    edits.add_trained(workspace, make(workspace.data.resolve()), "penguins")
    shutil.copy(workspace.data.path, tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(recipe(workspace.entry, workspace.data, True), names := {})
    np.testing.assert_array_equal(names["som"].codebook, workspace.map.codebook)


@pytest.mark.parametrize("name", ["rows.npy", "project.som.h5"])
def test_the_recipe_finds_its_data_in_any_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    sv.write_data(np.column_stack([np.arange(30.0), np.random.default_rng(0).normal(size=(30, 2))]), name)
    workspace = Workspace()
    edits.add(workspace, [sv.read_data(name)], path=tmp_path / name)
    edits.set_roles(workspace, {"column 1": "ignored"})
    edits.add_trained(workspace, sv.train(workspace.data.resolve()), workspace.data.name)
    exec(recipe(workspace.entry, workspace.data, True), names := {})
    np.testing.assert_array_equal(names["som"].codebook, workspace.map.codebook)
