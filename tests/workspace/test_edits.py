import numpy as np
import pytest

import somviewer as sv
from somviewer.formats.tables.text import read_pasted
from somviewer.resources import resource
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.descriptions import description
from somviewer.workspace.predict.target_edits import offered_columns
from somviewer.workspace.workspace import Workspace


def test_a_new_map_has_its_worst_row_selected(workspace):
    assert workspace.request().selection.row == np.nanargmax(workspace.request().evaluation.distance)


def test_undo_and_redo_walk_through_roles_names_selections_and_deletion(workspace):
    states = [workspace.state]
    for change in (
        lambda: edits.set_roles(workspace, {"sex": "feature"}),
        lambda: edits.rename_map(workspace, workspace.map, "Mine"),
        lambda: workspace.select_rows(3),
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
    column_edits.set_weights(workspace, ["sex"], 0.5)
    assert workspace.data.resolve().mask.tolist() == [1, 1, 1, 1, 0.5, 0.5]


def test_a_map_steps_back_for_an_unrelated_table_and_brings_its_own_along(workspace):
    edits.add(workspace, [sv.read_data(resource("examples", "iris.csv"))])
    assert workspace.map is None
    edits.show_map(workspace, 0)
    assert workspace.data.name == "penguins"


def test_a_map_on_unnamed_columns_keeps_them_when_roles_change():
    workspace, values = Workspace(), np.random.default_rng(0).normal(size=(50, 3))
    edits.add(workspace, [sv.Dataset(values)])
    edits.set_roles(workspace, {"column 2": "ignored"})
    edits.add_trained(workspace, som := sv.train(workspace.data.resolve()))
    edits.set_roles(workspace, {"column 2": "feature", "column 1": "ignored"})
    assert workspace.request().evaluation.quantization_error == som.evaluate(values[:, [0, 2]]).quantization_error


def test_naming_measures_nothing_again(workspace):
    before = workspace.request().evaluation
    workspace.change_map("naming", workspace.map.with_region([before.bmu[0]], "Here"))
    after = workspace.request().evaluation
    assert after.bmu is before.bmu and (before.region[0], after.region[0]) == (-1, 0)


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


def test_an_ignored_column_no_longer_describes_a_row(workspace):
    edits.set_roles(workspace, {"species": "ignored", "island": "ignored"})
    assert description(workspace.request()).subtitle == "female · year 2007"


def test_an_id_is_the_last_column_offered_for_prediction(workspace):
    edits.add(workspace, [read_pasted("id,kind,x\n" + "".join(f"{n},{'ab'[n % 2]},{n % 7 / 2}\n" for n in range(30)))])
    assert [each.name for each in offered_columns(workspace.state.datasets[-1])] == ["kind", "x", "id"]
