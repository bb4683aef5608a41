from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import somviewer as sv
from somviewer.core.data.no_data import with_missing
from somviewer.workspace import edits
from somviewer.workspace.data import column_edits
from somviewer.workspace.map.live_training import training_options
from somviewer.workspace.map.reproduction import reproducing_code, trains_again
from somviewer.workspace.row_choice import chosen_mask, set_training_rows
from somviewer.workspace.table_sources import joined_entry, replace_with_joined, replace_with_reread, require_export
from somviewer.workspace.view_options import TrainingForm
from somviewer.workspace.workspace import Workspace


@pytest.fixture
def two(tmp_path, monkeypatch):
    """Two open parts of one table, with the second active."""
    monkeypatch.chdir(tmp_path)
    workspace = Workspace()
    parts = {"a.csv": "x,y,z\n1,2,5\n3,0,1\n2,7,2\n4,-999,8\n", "b.csv": "x,Y,z\n5,6,3\n1,0,9\n6,4,4\n"}
    for name, text in parts.items():
        Path(name).write_text(text)
        edits.add(workspace, [sv.read_data(name)], path=tmp_path / name)
    return workspace


def join(workspace):
    replace_with_joined(workspace, entries := workspace.state.datasets, joined_entry(entries))
    return workspace.data


def assert_reproduced(workspace):
    data, options = training_options(workspace.data, TrainingForm())
    som = sv.train(data, **options)
    exec(code := reproducing_code(som, workspace.data, trains_again(som.evaluate(data))), names := {})
    assert "sv.train" in code
    assert_array_equal(names["som"].codebook, som.codebook)


def test_a_code_declared_in_one_part_holds_for_the_whole_and_can_be_undone(two):
    column_edits.replace_table(two, "codes", two.data.dataset, with_missing(two.data.dataset, {"Y": [0]}))
    whole = join(two).dataset
    assert_array_equal(whole.column("y").array(), [2, np.nan, 7, np.nan, 6, np.nan, 4])
    assert_array_equal(with_missing(whole, {"y": []}).column("y").array(), [2, 0, 7, -999, 6, 0, 4])
    assert_reproduced(two)


def test_names_roles_weights_and_transforms_of_any_part_hold_for_the_whole(two):
    column_edits.rename_column(two, "x", "width")
    column_edits.set_transforms(two, {"width": "sqrt"})
    column_edits.set_weights(two, ["Y"], 2)
    edits.set_roles(two, {"z": "label"})
    whole = join(two).resolve()
    assert (whole.names, whole.mask.tolist(), whole.transforms) == (("width", "y"), [1, 2], {"width": "sqrt"})
    assert_array_equal(whole.column("width").array(), [1, 3, 2, 4, 5, 1, 6])
    assert_reproduced(two)


@pytest.mark.parametrize(("part", "rows"), [(0, np.array([True, False, True, True])), (1, "z < 9")])
def test_rows_left_out_of_one_part_are_the_only_ones_left_out_of_the_whole(two, part, rows):
    edits.show_data(two, part)
    set_training_rows(two, rows)
    assert np.flatnonzero(~chosen_mask(join(two))).tolist() == [1 + 4 * part]
    assert_reproduced(two)


def test_the_reports_code_lists_a_few_selected_rows(two):
    join(two)
    set_training_rows(two, np.arange(7) % 3 == 0)
    assert_reproduced(two)


def test_no_export_replaces_a_part_of_a_joined_table(two, tmp_path):
    join(two)
    with pytest.raises(sv.InputError, match="also an input"):
        require_export(two.state, tmp_path / "b.csv")


@pytest.mark.parametrize(("rows", "stays"), [(slice(None), True), (slice(1, None), False)])
def test_picked_rows_outlast_reading_again_only_if_the_rows_do(workspace, rows, stays):
    set_training_rows(workspace, picked := np.arange(344) < 100)
    replace_with_reread(workspace, workspace.data, workspace.data.dataset.take(rows), {})
    assert workspace.data.training_rows is (picked if stays else None)
