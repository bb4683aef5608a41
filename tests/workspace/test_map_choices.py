import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.live_training import training_options
from somviewer.workspace.map.reproduction import reproducing_code
from somviewer.workspace.storage import from_project, to_project
from somviewer.workspace.view_options import Display, TrainingForm
from somviewer.workspace.workspace import Workspace

PATH = resource("examples", "penguins.csv")
DATA = sv.read_data(PATH)
PLAIN = sv.train(DATA, epochs=1)
OTHER = sv.train(
    DATA.with_roles({"island": "feature", "bill_depth_mm": "ignored"}).with_weights({"island": 0.5}),
    transforms={"body_mass_g": "log"},
    row_scaling="unit",
    epochs=1,
)


def next_map(workspace):
    data, options = training_options(workspace.data, TrainingForm())
    return sv.train(data, epochs=1, **options)


@pytest.mark.parametrize("order", [([DATA], [OTHER]), ([], [OTHER], [DATA], []), ([DATA], [], [], [OTHER])])
def test_a_table_takes_the_choices_of_the_map_that_it_meets(order):
    workspace = Workspace()
    for datasets, maps in zip(order[::2], order[1::2], strict=True):
        edits.add(workspace, datasets, maps, path=PATH)
    assert_array_equal(next_map(workspace).codebook, OTHER.codebook)
    assert not workspace.is_modified


def test_switching_maps_switches_the_choices_and_undo_brings_back_the_users_own():
    workspace = Workspace()
    edits.add(workspace, [DATA], [OTHER, PLAIN], path=PATH)
    edits.show_map(workspace, 1)
    assert_array_equal(next_map(workspace).codebook, PLAIN.codebook)
    assert not workspace.is_modified
    column_edits.set_transforms(workspace, {"bill_length_mm": "rank"})
    edits.show_map(workspace, 0)
    assert_array_equal(next_map(workspace).codebook, OTHER.codebook)
    workspace.undo()
    assert workspace.data.transforms == {"bill_length_mm": "rank"}


def test_a_table_that_lacks_a_column_keeps_its_own_choices():
    workspace = Workspace()
    edits.add(workspace, [DATA.with_columns([c for c in DATA.columns if c.name != "island"])], [OTHER])
    assert (workspace.data.changes, workspace.data.row_scaling) == ({}, None)


def test_transforms_and_row_scaling_are_saved_and_wait_while_their_column_is_no_feature(tmp_path):
    workspace = Workspace()
    edits.add(workspace, [DATA])
    column_edits.set_transforms(workspace, {"body_mass_g": "sqrt"})
    column_edits.set_row_scaling(workspace, "sum")
    edits.set_roles(workspace, {"body_mass_g": "label"})
    assert next_map(workspace).scaling.methods == ("sum",)
    sv.write_project(to_project(workspace.state, {}), tmp_path / "p.som.h5")
    state, _ = from_project(sv.read_project(tmp_path / "p.som.h5"))
    assert (state.data.transforms, state.data.row_scaling) == ({"body_mass_g": "sqrt"}, "sum")


def saved_with_a_transform(path, *maps):
    workspace = Workspace()
    edits.add(workspace, [DATA], maps, path=path)
    column_edits.set_transforms(workspace, {"body_mass_g": "rank"})
    column_edits.rename_column(workspace, "body_mass_g", "mass")
    sv.write_project(to_project(workspace.state, {}), path)
    return workspace


@pytest.mark.parametrize(
    "make",
    [
        lambda data, **given: sv.train(data, epochs=1, **given),
        lambda data, **given: sv.train(data, epochs=1, rows="year > 2007", **given),
        lambda data, **given: sv.grow_cells(data, units=5, **given),
        lambda data, **given: sv.select_map(data, [12], restarts=1, holdout=0.2, epochs=1, **given).best,
    ],
)
def test_a_projects_transforms_hold_outside_the_window_unless_others_are_given(tmp_path, make):
    saved_with_a_transform(path := tmp_path / "p.som.h5")
    data = sv.read_data(path)
    som = make(data)
    assert som.settings["transforms"] == data.transforms == {"mass": "rank"}
    assert_array_equal(som.codebook, make(DATA, transforms={"body_mass_g": "rank"}).codebook)
    assert_array_equal(make(data, transforms={}).codebook, make(DATA).codebook)


def test_a_transform_that_came_later_changes_no_repeat_of_a_map(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = saved_with_a_transform(path := tmp_path / "p.som.h5", PLAIN)
    assert_array_equal(sv.retrain(workspace.map, sv.read_data(path)).codebook, PLAIN.codebook)
    state, _ = from_project(sv.read_project(path), path)
    exec(reproducing_code(state.map, state.data, True), names := {})
    assert_array_equal(names["som"].codebook, PLAIN.codebook)


def test_the_layers_follow_a_renamed_column():
    workspace = Workspace()
    edits.add(workspace, [DATA], [PLAIN])
    workspace.set(Display, names="island", trajectories="island", colour_by="sex")
    column_edits.rename_column(workspace, "island", "site")
    assert workspace.get(Display) == Display(names="site", trajectories="site", colour_by="sex")
