"""An evaluation as tables to export: one of rows, one of units, and a summary."""

import heapq
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.data.columns import Categories, Column, distinct_names, name_key
from somviewer.core.data.dataset import INDICATOR
from somviewer.core.data.roles import RESULT
from somviewer.core.errors import InputError
from somviewer.core.fields.anomalies import without_anomalies
from somviewer.core.maps.distortion import distortion
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.paths import shortest_paths
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.episodes import episodes
from somviewer.core.progress import report

Groups = Mapping[str, Sequence[Any]]


def row_table(
    ev: Evaluation, rows: Any = None, *, groups: Groups | None = None, fill_missing: bool = False
) -> list[Column]:
    """The `rows` (indices or a boolean mask, by default all), numbered from 1, with their BMUs and errors.

    The map's segments and regions add "segment" and "region", and its alarm limit "alarm_score", "alarm" and
    "alarm_cause". `groups` adds more columns, each a title with one name per unit. `fill_missing` takes missing values
    from the BMU, and lists them in a column "filled". A cell that does not apply is empty.

    Each target T adds "predicted_T", "confidence_T" or "spread_T", "unsure_T" and "probability_T_class".
    """
    som, picked = ev.map, _picked(rows, len(ev.data), "rows")
    own = [column if rows is None else column.take(picked) for column in ev.data.columns]
    first, second, steps = ev.bmu[picked], ev.second_bmu[picked], ev.path_steps[picked]
    added = [
        *((title, _lookup(names, first)) for title, names in _group_names(groups, som)),
        *((c.name, c.cells[picked]) for each in ev.predictions.of.values() for c in each.columns()),
        *_places(som, "bmu", first).items(),
        *_places(som, "second_bmu", second).items(),
        ("quantization_error", ev.distance[picked]),
        ("second_distance", ev.second_distance[picked]),
        ("topographic_error", np.where((first >= 0) & ev.has_topology, ev.is_topographic_error[picked], np.nan)),
        ("path_steps", np.where(steps >= 0, steps, np.nan)),
        ("path_length", np.where(steps >= 0, ev.path_length[picked], np.nan)),
        ("goodness", np.where(steps >= 0, ev.row_goodness[picked], np.nan)),
        ("path", _path_texts(som, np.where(ev.has_topology, first, -1), second)),
        ("missing", ev.data.missing[picked]),
    ]
    if (seen := seen_or_unseen(ev)) is not None:
        added.append(("training", seen[picked]))
    if som.limit is not None:
        added += _alarms(Monitoring(ev, som.limit), picked)
    if fill_missing:
        own, filled = _filled(ev, own, picked)
        added.append(("filled", filled))
    if som.recipe.climatology and len(first):
        own = list(without_anomalies(ev.data.with_columns(own)).columns)
    order = {name: place for place, name in enumerate(ev.data.file_order)}
    own.sort(key=lambda column: order.get(column.name, len(order)))
    return _table([("row", picked + 1)], [column for column in own if column.reason != INDICATOR], added)


def seen_or_unseen(ev: Evaluation) -> Categories | None:
    """Each row's part in training, if the map was trained on some of these rows and not on others."""
    if ev.map.training.rows is None or ev.seen is None or ev.seen.all():
        return None
    return Categories((~ev.seen).astype(np.int8), np.array(["seen", "unseen"], object))


def unit_table(
    som: Map, ev: Evaluation | None = None, units: Any = None, *, groups: Groups | None = None
) -> list[Column]:
    """The `units` (indices or a boolean mask, by default all) with their prototypes and, given `ev`, their errors."""
    if ev is not None and not np.array_equal(ev.map.codebook, som.codebook):
        raise InputError("The evaluation belongs to another map. Evaluate the data with this one.")
    picked = _picked(units, som.units, "units")
    place = _places(som, "unit", np.arange(som.units)) | {"x": som.positions[:, 0], "y": som.positions[:, 1]}
    added = [
        *((title, Categories.of(names)) for title, names in _group_names(groups, som)),
        ("u_matrix", som.u_matrix().ravel()),
        ("labels", Categories.of(", ".join(labels) for labels in som.labels)),
    ]
    if ev is not None:
        added += [
            ("hits", ev.hits),
            ("mean_quantization_error", ev.per_unit(ev.distance)),
            ("max_quantization_error", ev.per_unit(ev.distance, "max")),
            ("topographic_errors", np.where(ev.has_topology, ev.topographic_errors_per_unit, np.nan)),
            ("goodness", ev.per_unit(ev.row_goodness)),
        ]
    own = [Column(name, values) for name, values in zip(som.names, som.prototypes.T, strict=True)]
    return [column.take(picked) for column in _table(list(place.items()), own, added)]


def quality_summary(ev: Evaluation) -> dict[str, float | int | None]:
    """The measures and counts of an evaluation as JSON values, with None for one that is undefined."""
    som = ev.map
    summary = {
        "quantization_error": ev.quantization_error,
        "unweighted_quantization_error": ev.unweighted_quantization_error,
        "topographic_error": ev.topographic_error,
        "goodness": ev.goodness,
        "distortion": distortion(ev),
        "explained_variance": ev.explained_variance,
        "trustworthiness": ev.trustworthiness,
        "neighbourhood_preservation": ev.neighbourhood_preservation,
        "topographic_product": ev.topographic_product,
        "rows": len(ev.data),
        "unusable_rows": len(ev.data) - ev.mapped_rows,
        "partly_missing_rows": int(np.count_nonzero(ev.data.missing[ev.is_mapped])),
        "topographic_errors": int(np.count_nonzero(ev.is_topographic_error)) if ev.has_topology else math.nan,
        "unreachable": ev.unreachable,
        "units": som.units,
        "empty_units": int(np.count_nonzero(ev.hits == 0)),
    }
    return {key: value if math.isfinite(value) else None for key, value in summary.items()}


def _alarms(found: Monitoring, rows: np.ndarray) -> list[tuple[str, Any]]:
    """Each row's score, whether it is in alarm, and its first cause if so."""
    alarms, cause = np.flatnonzero(found.alarm[rows]), np.full(len(rows), "", object)
    cause[alarms] = episodes(found).causes_of(rows[alarms])
    return [("alarm_score", found.score[rows]), ("alarm", found.alarm[rows]), ("alarm_cause", Categories.of(cause))]


def _table(before: list[tuple[str, Any]], own: list[Column], after: list[tuple[str, Any]]) -> list[Column]:
    """The user's columns keep their names, and an added one that would clash gets a number: 'row (2)'.

    The results of an earlier export give way instead, as 'earlier_bmu'. Letter case does not tell names apart, as it
    does not in SQL or in a spreadsheet's table.
    """
    titles = {title.casefold() for title, _ in (*before, *after)}
    stale = [c for c in own if (c.role, c.reason) == ("label", RESULT) and c.name.casefold() in titles]
    renamed = distinct_names([*(c.name for c in own), *(f"earlier_{c.name}" for c in stale)])[len(own) :]
    own = [replace(c, name=renamed[stale.index(c)]) if c in stale else c for c in own]
    taken = {column.name.casefold() for column in own}
    added = []
    for title, cells in [*before, *after]:
        name = distinct_names([*taken, title.casefold()])[-1].replace(title.casefold(), title, 1)
        taken.add(name.casefold())
        added.append(Column.of(name, cells, "label"))
    return [*added[: len(before)], *own, *added[len(before) :]]


def _picked(choice: Any, count: int, what: str) -> np.ndarray:
    if choice is None or isinstance(choice, slice):
        return np.arange(count)[choice or slice(None)]
    choice = np.asarray(choice)
    if choice.dtype == bool and choice.shape == (count,):
        return np.flatnonzero(choice)
    if choice.ndim != 1 or (
        len(choice) and (choice.dtype.kind not in "iu" or choice.min() < 0 or choice.max() >= count)
    ):
        raise InputError(f"The {what} must be indices from 0 to {count - 1}, or {count:,} True or False values.")
    return choice.astype(np.intp)


def _group_names(groups: Groups | None, som: Map) -> list[tuple[str, list[str]]]:
    for title, names in (groups or {}).items():
        if len(names) != som.units:
            raise InputError(f"'{title}' has {len(names):,} names for {som.units:,} units. Give one per unit.")
    own = [(title, each.unit_names()) for title, each in (("segment", som.segments), ("region", som.regions)) if each]
    return own + [(title, ["" if n is None else str(n) for n in names]) for title, names in (groups or {}).items()]


def _lookup(texts: Sequence[str], indices: np.ndarray) -> Categories:
    """The text at each index, and an empty cell for -1."""
    # One sort of all the texts, as in Categories.of, would hold the GIL for too long where most rows have their own.
    ordered = heapq.merge(*(sorted(texts[part]) for part in ranges(len(texts), 10_000)))
    names = [text for text, _ in groupby(ordered) if text]
    code = {name: index for index, name in enumerate(names)}
    return Categories(
        np.array([code.get(text, -1) for text in (*texts, "")], np.int32)[indices], np.array(names, object)
    )


def _places(som: Map, title: str, units: np.ndarray) -> dict[str, np.ndarray]:
    places = {title: units}
    if som.grid:
        places[f"{title}_row"], places[f"{title}_col"] = np.divmod(units, som.grid.cols)
    return {name: np.where(units >= 0, values, np.nan) for name, values in places.items()}


def _path_texts(som: Map, first: np.ndarray, second: np.ndarray) -> Categories:
    mapped, index = first >= 0, np.full(len(first), -1)
    pairs, index[mapped] = np.unique(first[mapped].astype(np.int64) * som.units + second[mapped], return_inverse=True)
    names = [som.graph.unit_name(unit) for unit in range(som.units)]
    paths = shortest_paths(som, *np.divmod(pairs, som.units)) if len(pairs) else []
    return _lookup([" > ".join([names[unit] for unit in path.tolist()]) or "no path" for path in paths], index)


def _estimates(ev: Evaluation, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the map expects, in the data's own units, and for each of the `rows` that has a gap its index in that."""
    som = ev.map
    if not som.scaling.rows:
        return som.prototypes, ev.bmu[rows]
    gappy, places = np.unique(np.where(ev.data.missing[rows] > 0, rows, 0), return_inverse=True)
    return som.scaling.as_values(som.prototypes[ev.bmu[gappy]], ev.data.values[gappy]), places


def _filled(ev: Evaluation, columns: list[Column], rows: np.ndarray) -> tuple[list[Column], Categories]:
    """The columns with their gaps filled from each row's BMU, and the names of those filled in each row."""
    bmu, (estimates, estimate_of) = ev.bmu[rows], _estimates(ev, rows)
    feature = {name: index for index, name in enumerate(ev.data.names)}
    categories: dict[str, dict[str, int]] = {}
    for at, (source, category) in enumerate(each.source for each in ev.data.features):
        if category is not None:
            categories.setdefault(name_key(source), {})[category] = at
    # Each row points at its list of names among `texts`, which rows with the same gaps share.
    result, texts, lists = list(columns), [""], np.zeros(len(bmu), np.intp)
    for place, column in enumerate(columns):
        report(place / len(columns))
        if isinstance(cells := column.cells, Categories) and (known := categories.get(name_key(column.name))):
            if (gaps := (cells.codes < 0) & (bmu >= 0)).any():
                merged = Categories.of([*cells.names, *known, ""])
                likeliest = len(cells.names) + ev.map.prototypes[:, [*known.values()]].argmax(1)
                cells = Categories(merged.codes[np.where(gaps, likeliest[bmu], cells.codes)], merged.names)
        elif column.name not in feature or column.reason == INDICATOR:
            continue
        elif (gaps := np.isnan(cells := column.array()) & (bmu >= 0)).any():
            cells = cells.copy()
            cells[gaps] = estimates[estimate_of[gaps], feature[column.name]]
        if gaps.any():
            result[place] = replace(column, cells=cells)
            earlier, which = np.unique(lists[gaps], return_inverse=True)
            lists[gaps] = len(texts) + which
            texts += [f"{texts[each]}, {column.name}" if each else column.name for each in earlier.tolist()]
    used, index = np.unique(lists, return_inverse=True)
    return result, _lookup([texts[each] for each in used.tolist()], index)
