import numpy as np
import pytest

import somviewer as sv
from somviewer.resources import resource
from somviewer.workspace import edits, findings
from somviewer.workspace.descriptions import description
from somviewer.workspace.selection import mask_of
from somviewer.workspace.workspace import Workspace


def test_a_new_map_has_its_worst_row_selected(workspace):
    assert workspace.selection().row == np.nanargmax(workspace.evaluation().distance)


def test_undo_and_redo_walk_through_roles_names_selections_and_deletion(workspace):
    states = [workspace.state]
    for change in (
        lambda: edits.set_roles(workspace, {"sex": "feature"}),
        lambda: edits.rename_map(workspace, workspace.entry, "Mine"),
        lambda: workspace.select_units(3),
        lambda: edits.delete_map(workspace),
    ):
        change()
        states.append(workspace.state)
    assert workspace.map is None
    for state in states[-2::-1]:
        workspace.undo()
        assert workspace.state is state
    workspace.redo()
    assert workspace.data.resolve().names[-2:] == ("sex=female", "sex=male")


def test_an_opened_file_is_not_unsaved_work_but_a_map_is(workspace):
    assert workspace.is_modified
    workspace.undo()
    assert not workspace.is_modified


def test_the_last_feature_cannot_be_taken_away(workspace):
    with pytest.raises(sv.InputError, match="At least one"):
        edits.set_roles(workspace, dict.fromkeys(workspace.map.names, "label"))


def test_a_one_hot_column_shares_its_weight(workspace):
    edits.set_roles(workspace, {"sex": "feature"})
    edits.set_weight(workspace, "sex", 0.5)
    assert workspace.data.mask().tolist() == [1, 1, 1, 1, 0.5, 0.5]


def test_a_map_steps_back_for_an_unrelated_table_and_brings_its_own_along(workspace):
    edits.add(workspace, [sv.read_data(resource("examples", "iris.csv"))])
    assert workspace.map is None
    edits.show_map(workspace, 0)
    assert workspace.data.name == "penguins"


def test_a_map_on_unnamed_columns_keeps_them_when_roles_change():
    workspace, values = Workspace(), np.random.default_rng(0).normal(size=(50, 3))
    edits.add(workspace, [sv.Dataset(values)])
    edits.set_roles(workspace, {"column 2": "ignored"})
    edits.add_trained(workspace, som := sv.train(workspace.data.resolve()), "data")
    edits.set_roles(workspace, {"column 2": "feature", "column 1": "ignored"})
    assert workspace.evaluation().quantization_error == som.evaluate(values[:, [0, 2]]).quantization_error


def test_a_cluster_keeps_its_name_while_it_keeps_its_units(workspace):
    labels = findings.clusters(workspace, workspace.entry).labels
    edits.name_units(workspace, "cluster_names", labels == 1, "Gentoo")
    count = labels.max() + 1
    workspace.change_map("clusters", workspace.entry, cluster_count=20)
    assert "Gentoo" not in findings.clusters(workspace, workspace.entry).names
    workspace.change_map("clusters", workspace.entry, cluster_count=count)
    assert findings.clusters(workspace, workspace.entry).names[1] == "Gentoo"


def test_a_new_region_takes_its_units_from_older_ones(workspace):
    edits.name_units(workspace, "regions", mask_of([0, 1], workspace.map.units), "a")
    edits.name_units(workspace, "regions", mask_of([1, 2], workspace.map.units), "b")
    assert findings.groups(workspace, workspace.entry)["region"][:4] == ["a", "b", "b", ""]


def test_selections_push_no_real_work_out_of_undo_or_redo(workspace):
    som = workspace.map
    workspace.undo()
    workspace.select_rows(1)
    workspace.redo()
    assert workspace.map is som
    edits.delete_map(workspace)
    for row in range(300):
        workspace.select_rows(row)
    assert len(workspace.undo_stack) == 100
    while workspace.map is None:
        assert workspace.undo_stack
        workspace.undo()
    assert workspace.map is som


def test_named_clusters_outlive_their_training_data(workspace):
    labels = findings.clusters(workspace, workspace.entry).labels
    edits.name_units(workspace, "cluster_names", labels == 0, "Big")
    edits.close_data(workspace)
    assert findings.clusters(workspace, workspace.entry).names[0] == "Big"


def test_an_ignored_column_no_longer_describes_a_row(workspace):
    edits.set_roles(workspace, {"species": "ignored", "island": "ignored"})
    assert description(workspace, workspace.map).subtitle == "female · year 2007"
