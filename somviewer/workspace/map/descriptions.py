"""A row, a unit or a selection in words and figures."""

from dataclasses import dataclass, field

import numpy as np

from somviewer.core.analysis.explanation import Contrast, RowExplanation, distinguishing_features, explain_row
from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.wording import counted, number, percent
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Selection


@dataclass(frozen=True, eq=False)
class Description:
    """`facts` are name and value; `verdict` is about the topology, and `is_broken` where it is bad news."""

    title: str
    subtitle: str = ""
    facts: list[tuple[str, str]] = field(default_factory=list)
    verdict: str = ""
    is_broken: bool = False
    total: str = ""
    explanation: RowExplanation | None = None
    contrasts: list[Contrast] = field(default_factory=list)


def description(request: Request) -> Description:
    """The selection on the map on show."""
    captions = request.data.captions if request.data else ()
    return request.memo(_describe, request.require_map(), request.evaluation, request.selection, captions)


def _describe(
    som: Map, evaluation: Evaluation | None, selection: Selection, captions: tuple[Column, ...]
) -> Description:
    if evaluation and selection.row is not None:
        return _row(evaluation, selection.row, captions)
    units = np.zeros(0, int) if selection.units is None else np.flatnonzero(selection.units)
    place = som.graph.unit_name(units[0]) if len(units) == 1 else counted(len(units), "unit")
    if evaluation and selection.count:
        return _rows(evaluation, selection, place if len(units) else "")
    if not len(units):
        return Description("Nothing selected", "Click a unit or a row, or drag a lasso around several units.")
    labels = ", ".join(dict.fromkeys(label for unit in units[:50] for label in som.labels[unit]))
    values = som.scaling.undo(som.codebook[units]).mean(0)
    facts = [(name, number(value)) for name, value in zip(som.names[:40], values, strict=False)]
    return Description(place, labels or ("No rows here." if evaluation else ""), facts)


def unit_summary(som: Map, evaluation: Evaluation | None, errors: np.ndarray | None, unit: int) -> str:
    """One line on a unit. `errors` are the mean quantization errors per unit."""
    named = [
        groups.names[groups.of_unit[unit]]
        for groups in (som.segments, som.regions)
        if groups and groups.of_unit[unit] >= 0
    ]
    parts = [*named, *som.labels[unit][:5]]
    if evaluation and errors is not None:
        hits = int(evaluation.hits[unit])
        parts += [counted(hits, "row"), f"mean QE {number(errors[unit], 3)}"] if hits else ["no rows"]
        if hits and evaluation.has_topology:
            parts.append(f"topographic errors {evaluation.topographic_errors_per_unit[unit]:,} of {hits:,}")
    return som.graph.unit_name(unit) + (": " if parts else "") + ", ".join(parts)


def row_labels(captions: tuple[Column, ...], row: int) -> str:
    """A bare number says nothing, so it gets its column's name."""
    texts = ((f"{column.name} " * (column.kind == "number"), column.text(row)) for column in captions)
    return " · ".join(name + text for name, text in texts if text)


def row_accounting(data: Dataset, features: tuple[str, ...]) -> tuple[int, int]:
    """How many rows lack some of these columns, and how many lack all."""
    if features == data.names:
        missing = data.missing
    else:
        missing = np.zeros(len(data), np.int32)
        wanted = set(features)
        for column in data.columns:
            if column.name in wanted:
                missing += column.categories.codes < 0 if column.kind == "text" else np.isnan(column.array())
    unusable = int(np.count_nonzero(missing == len(features)))
    return int(np.count_nonzero(missing)) - unusable, unusable


def _row(ev: Evaluation, row: int, captions: tuple[Column, ...]) -> Description:
    title, labels = f"Row {row + 1:,}", row_labels(captions, row)
    if ev.bmu[row] < 0:
        return Description(title, labels, verdict="It has no value in any feature that counts, and so no BMU.")
    distance, steps, name = ev.distance[row], ev.steps_of(row), ev.map.graph.unit_name
    rank = int(np.count_nonzero(ev.distance > distance)) + 1
    facts = [
        ("Quantization error", number(distance, 3)),
        ("Rank by error", f"{'worst' if rank == 1 else format(rank, ',')} of {ev.mapped_rows:,}"),
        ("BMU 1", f"{name(ev.bmu[row])} at {number(distance, 3)}"),
        ("BMU 2", f"{name(ev.second_bmu[row])} at {number(ev.second_distance[row], 3)}"),
    ]
    for kind, groups, of_rows in (("Segment", ev.map.segments, ev.segment), ("Region", ev.map.regions, ev.region)):
        facts[:0] = [(kind, groups.names[of_rows[row]])] if groups and of_rows[row] >= 0 else []
    if ev.map.training.rows is not None and ev.seen is not None:
        facts.append(("In training", "seen" if ev.seen[row] else "unseen"))
    total = ""
    if not ev.has_topology:
        verdict = "Topographic measures do not apply to this map."
    elif steps < 0:
        verdict = "No path: the two BMUs lie in separate parts of the mesh. The mean goodness leaves this row out."
    else:
        verdict = "The BMUs are neighbours." if steps == 1 else f"Not neighbours: {steps} steps."
        facts.append(("Path", number(ev.path_length[row], 3)))
        legs = (number(value, 3) for value in (distance, ev.path_length[row], ev.row_goodness[row]))
        total = "Goodness: {} + {} = {}".format(*legs)
        if steps > 1:
            path = np.array(ev.map.path(ev.bmu[row], ev.second_bmu[row]))
            total += "\nThe path's steps: " + " + ".join(
                number(leg, 2) for leg in ev.map.distances(path[:-1], path[1:])
            )
    return Description(title, labels, facts, verdict, bool(ev.is_topographic_error[row]), total, explain_row(ev, row))


def _rows(ev: Evaluation, selection: Selection, place: str) -> Description:
    assert selection.rows is not None
    rows, facts = np.flatnonzero(selection.rows & ev.is_mapped), []
    if len(rows):
        facts.append(("Quantization error", number(ev.distance[rows].mean(), 3)))
        facts.append(("Worst error", number(ev.distance[rows].max(), 3)))
    if len(rows) and ev.has_topology:
        goodness = ev.row_goodness[rows][np.isfinite(ev.row_goodness[rows])]
        facts.append(("Topographic error", f"{np.count_nonzero(ev.is_topographic_error[rows]):,} of {len(rows):,}"))
        facts.append(("Goodness", number(goodness.mean() if len(goodness) else np.nan, 3)))
    if ev.map.training.rows is not None and ev.seen is not None:
        facts.append(("Unseen in training", f"{np.count_nonzero(selection.rows & ~ev.seen):,} of {selection.count:,}"))
    subtitle = f"{percent(selection.count / len(ev.data))} of the data" + (f", in {place}" if place else "")
    contrasts = distinguishing_features(ev, selection.rows)
    return Description(counted(selection.count, "row"), subtitle, facts, contrasts=contrasts)
