import numpy as np

import somviewer as sv
from somviewer.core.data.columns import Column
from somviewer.core.data.roles import suggest_roles
from somviewer.core.monitoring.growth import appended


def table(values, notes):
    return sv.Dataset.from_columns(suggest_roles([Column.of("a", values), Column.of("note", notes)]))


def test_a_column_that_began_empty_takes_its_first_texts():
    first = table([1.5, 2.5], [np.nan, np.nan])
    second = appended(first, 2, table([3.5], ["trip"]))
    third = appended(second, 3, table([4.5], ["reset"]))
    assert third.values[:, 0].tolist() == [1.5, 2.5, 3.5, 4.5]
    assert third.labels["note"].tolist() == ["", "", "trip", "reset"]
    assert len(second) == 3
