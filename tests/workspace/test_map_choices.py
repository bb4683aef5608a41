import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.live_training import training_options
from somviewer.workspace.storage import from_project, to_project
from somviewer.workspace.view_options import TrainingForm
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
