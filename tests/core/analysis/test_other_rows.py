"""Results for rows that the map was not trained on."""

import numpy as np

import somviewer as sv
from somviewer.resources import resource


def test_a_plant_fault_is_not_held_against_the_map_and_reaches_the_rows():
    normal, faulty = (sv.read_data(resource("examples", f"plant-{name}.csv")) for name in ("normal", "fault"))
    som = sv.train(normal).with_limit(8.5)
    ev, watched = som.evaluate(faulty), sv.monitor(som, faulty)
    findings = sv.health_check(ev)
    assert findings[0].title == "Other rows"
    assert not [each for each in findings if "Train again" in each.advice]
    assert "Other rows" not in [each.title for each in sv.health_check(som.evaluate(normal))]
    table = {column.name: column.array() for column in sv.row_table(ev)}
    assert table["alarm"].tolist() == watched.alarm.tolist()
    leading = np.array(som.names)[watched.contributions.argmax(1)]
    assert table["alarm_cause"].tolist() == np.where(watched.alarm, leading, "").tolist()
