import numpy as np

import somviewer as sv
from somviewer.core.data.columns import Column
from somviewer.core.data.no_data import with_missing
from somviewer.core.data.roles import suggest_roles
from somviewer.core.monitoring.growth import appended, continued_verdicts
from tests.core.monitoring.plants import calibrated, faulty, plant, readings


def table(values, notes):
    return sv.Dataset.from_columns(suggest_roles([Column.of("a", values), Column.of("note", notes)]))


def test_a_column_that_began_empty_takes_its_first_texts():
    first = table([1.5, 2.5], [np.nan, np.nan])
    second = appended(first, 2, table([3.5], ["trip"]))
    third = appended(second, 3, table([4.5], ["reset"]))
    assert third.values[:, 0].tolist() == [1.5, 2.5, 3.5, 4.5]
    assert third.labels["note"].tolist() == ["", "", "trip", "reset"]
    assert len(second) == 3


def test_new_rows_get_the_tables_formulas_and_codes():
    values = readings(8)
    values[6, 0] = -99
    old = with_missing(plant(values[:5]), [-99]).with_column("twice", "2 * flow")
    grown = appended(old, 5, plant(values[5:], 5))
    assert np.array_equal(grown.column("twice").array(), np.where(values[:, 0] < 0, np.nan, 2 * values[:, 0]), True)
    assert grown.column("flow").original.tolist() == values[:, 0].tolist()


def test_continued_verdicts_equal_fresh_ones():
    som, values = calibrated(), faulty()
    values[60:100, 1] = np.nan
    whole = sv.monitor(som, plant(values))
    found = sv.monitor(som, plant(values[:40]))
    for rows in (51, 70, 75, 200):
        grown = sv.monitor(som, plant(values[:rows]))
        assert continued_verdicts(found, grown)
        found = grown
    assert np.array_equal(found.alarm, whole.alarm) and np.array_equal(found.verdicts.faults, whole.verdicts.faults)
    assert not continued_verdicts(
        sv.monitor(som, plant(values[:5], 9)), sv.monitor(som, plant(values).take(np.r_[9:14, 0]))
    )
