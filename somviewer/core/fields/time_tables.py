"""All that is known of the units in time, as one table."""

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.fields.occurrence import PERIODS, frequencies, time_column
from somviewer.core.fields.succession import transitions
from somviewer.core.maps.evaluation import Evaluation


def frequency_table(ev: Evaluation, by: str | None = None, *, time: Column | None = None) -> list[Column]:
    """One row per unit: its frequency, persistence, likeliest successor and trend, and its share of each period.

    `by` and `time` are as in `transitions`. A cell that does not apply is empty.
    """
    column, som = time or time_column(ev.data), ev.map
    steps, names = transitions(ev, by, time=column), [som.graph.unit_name(unit) for unit in range(som.units)]
    counted = [frequencies(ev, period, time=column) for period in PERIODS if period == "year" or column.kind == "date"]
    following = [""] * som.units
    for pair in steps.likeliest:
        following[steps.sources[pair]] = names[steps.targets[pair]]
    numbers = {
        "hits": ev.hits,
        "frequency": ev.hits / ev.mapped_rows,
        "persistence": steps.persistence,
        "duration": steps.duration,
        "trend": counted[-1].trend,
        "p_value": counted[-1].p_value,
    }
    shares = {name: own for each in counted for name, own in zip(each.periods, each.shares, strict=True)}
    return [
        Column("unit", Categories.of(names), "label"),
        *(Column(name, np.asarray(values, float)) for name, values in numbers.items()),
        Column("next", Categories.of(following), "label"),
        *(Column(name, values) for name, values in shares.items()),
    ]
