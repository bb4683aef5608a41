import numpy as np
import pytest

from somviewer.workspace.selection import Selection, mask_of

BMU = np.array([0, 0, 1, 2, -1])


@pytest.mark.parametrize(
    ("mode", "rows"), [("replace", [1, 2]), ("add", [0, 1, 2]), ("subtract", [0]), ("toggle", [0, 2])]
)
def test_modes_combine_masks(mode, rows):
    selection = Selection().with_rows(mask_of([0, 1], 5)).with_rows(mask_of([1, 2], 5), mode)
    assert np.flatnonzero(selection.rows).tolist() == rows
    assert selection.row == (0 if mode == "subtract" else None)


def test_units_bring_their_rows_but_never_one_without_a_bmu():
    selection = Selection().with_units(mask_of([0, 2], 3), BMU)
    assert np.flatnonzero(selection.rows).tolist() == [0, 1, 3]
    assert selection.with_units(mask_of(0, 3), BMU, "subtract").row == 3
    assert selection.with_units(mask_of([0, 2], 3), BMU, "toggle").is_empty


def test_the_table_keeps_a_units_rows_while_one_of_them_is_picked():
    unit = Selection().with_units(mask_of(0, 3), BMU)
    assert unit.with_rows(mask_of(1, 5)).scope is unit.scope
    assert unit.with_rows(mask_of(2, 5)).scope is None


def test_units_can_be_taken_out_of_brushed_rows():
    brushed = Selection().with_rows(mask_of([1, 2, 3], 5))
    assert np.flatnonzero(brushed.with_units(mask_of(1, 3), BMU, "subtract").rows).tolist() == [1, 3]
