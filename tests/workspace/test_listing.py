import numpy as np
import pytest

import somviewer as sv
from somviewer.workspace.listing import listed_rows, sort_order, table_columns


def listed(workspace, only="all", find=""):
    order = sort_order(workspace.data.dataset, workspace.request().evaluation, "row", False)
    return listed_rows(order, only, find, None).tolist()


@pytest.mark.parametrize("descending", [True, False])
def test_rows_without_a_value_sort_last_either_way(workspace, descending):
    ev = workspace.request().evaluation
    rows = sort_order(workspace.data.dataset, ev, "measure:distance", descending).rows
    assert rows[-2:].tolist() == [3, 271]
    assert ev.distance[rows[:-2]].tolist() == sorted(ev.distance[ev.is_mapped], reverse=descending)


def test_filters_and_conditions(workspace):
    data, ev = workspace.data.dataset, workspace.request().evaluation
    assert listed(workspace, "unusable") == [3, 271]
    assert listed(workspace, "topographic") == np.flatnonzero(ev.is_topographic_error).tolist()
    assert len(listed(workspace, find="GENTOO")) == 124
    assert listed(workspace, find="294") == [293]
    wanted = (data.values[:, 3] > 4500) & (data.labels["island"] == "Dream")
    assert listed(workspace, find="body > 4500 and island = dream") == np.flatnonzero(wanted).tolist()
    with pytest.raises(sv.InputError, match="with a number"):
        listed(workspace, find="QE > lots")


def test_numbers_line_up_and_lose_no_typed_digit():
    data = sv.Dataset([[58.0], [59.6], [np.nan], *[[1.0]] * 20, [1.2345]])
    column = table_columns(data, None)[1]
    assert [column.text(row) for row in (0, 1, 2, 23)] == ["58.0", "59.6", "", "1.2345"]


def test_a_condition_names_one_column_and_never_holds_for_a_missing_value(workspace):
    assert 3 not in listed(workspace, find="body_mass != 4000")
    for term, cause in (("bill > 40", "bill_depth_mm"), ("beak > 40", "No column")):
        with pytest.raises(sv.InputError, match=cause):
            listed(workspace, find=term)


def test_a_search_joins_texts_columns_and_measures_by_or_not_and_brackets(workspace):
    data, ev = workspace.data.dataset, workspace.request().evaluation
    island = data.labels["island"]
    assert listed(workspace, find="island = Dream or island = Biscoe") == np.flatnonzero(island != "Torgersen").tolist()
    wanted = (island != "Dream") & ((ev.distance > 1) | (ev.path_steps > 1))
    assert listed(workspace, find="not dream and (QE > 1 or steps > 1,5)") == np.flatnonzero(wanted).tolist()
    assert listed(workspace, find="BMU 1 = 0 or row <= 2") == sorted({0, 1, *np.flatnonzero(ev.bmu == 0)})


@pytest.mark.parametrize(("rows", "values", "leads"), [(200, 6, False), (200, 40, True), (12, 12, True)])
def test_only_a_column_that_names_the_rows_leads_the_table(rows, values, leads):
    data = sv.Dataset(np.arange(rows)[:, None], ["x"], {"text": [f"t{row % values}" for row in range(rows)]})
    assert [column.title for column in table_columns(data, None)][1] == ("text" if leads else "x")
