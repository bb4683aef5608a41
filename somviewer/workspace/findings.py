"""What the views ask of the workspace beyond the evaluation. Each of the public functions may raise `Pending`."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from somviewer.core.analysis.bundles import Bundle, common_paths
from somviewer.core.analysis.summaries import class_counts, unit_labels
from somviewer.core.data.columns import Categories, Column
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Training
from somviewer.core.segmentation.clusters import Clustering
from somviewer.core.wording import number
from somviewer.workspace.derived import ALL
from somviewer.workspace.options import AUTOMATIC, Display
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import MapEntry
from somviewer.workspace.workspace import Workspace

# A label with more classes than this is a name, not something to colour by unasked.
_FEW_CLASSES = 20
# A column of numbers with no more different values than this holds classes.
_FEW_NUMBERS = 10


@dataclass(frozen=True, eq=False)
class Colouring:
    """Hits by a column: `counts` per unit and class with the class `names`, or for numbers each unit's mean."""

    title: str
    counts: np.ndarray | None = None
    names: tuple[str, ...] = ()
    means: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Clusters:
    clustering: Clustering
    labels: np.ndarray
    names: list[str]


def colour_column(workspace: Workspace) -> Column | None:
    if not (data := workspace.data):
        return None
    wanted = workspace.get(Display).colour_by
    if wanted != "" and wanted not in (column.name for column in data.columns):
        wanted = next((c.name for c in data.with_role("label") if _has_few_classes(c)), AUTOMATIC)
    # During training, the rows on show are a sample.
    table = workspace.live.evaluation.data if workspace.live else data.dataset
    return next((column for column in table.columns if column.name == wanted), None)


def colouring(workspace: Workspace, evaluation: Evaluation) -> Colouring | None:
    column = colour_column(workspace)
    return workspace.derived.get(_colouring, evaluation, column) if column else None


def unit_texts(workspace: Workspace, som: Map, evaluation: Evaluation | None) -> list[str] | None:
    """The text to write in each cell, or None."""
    by = workspace.get(Display).unit_labels
    if by == "map":
        return workspace.derived.get(_own_labels, som)
    if by == "none" or not evaluation:
        return None
    column = colour_column(workspace) if by == "vote" else None
    labels = (column,) if column else tuple(workspace.data.with_role("label") if workspace.data else ())
    return workspace.derived.get(_row_labels, evaluation, labels, by)


def training_evaluation(workspace: Workspace, entry: MapEntry) -> Evaluation | None:
    """The map measured on the rows that it was trained on, if those are open."""
    for data in workspace.state.datasets if entry.map.training.data_hashes else ():
        with suppress(InputError):
            evaluation = workspace.evaluate(entry, data)
            if workspace.derived.get(Training.saw, entry.map.training, evaluation.data, keep=ALL):
                return evaluation
    return None


def cluster_hits(workspace: Workspace, entry: MapEntry) -> tuple[int, ...]:
    """The hits that the clusters rest on: those of the training data, or none."""
    if entry.cluster_hits is not None:
        return entry.cluster_hits
    evaluation = training_evaluation(workspace, entry)
    return tuple(evaluation.hits.tolist()) if evaluation else ()


def clusters(workspace: Workspace, entry: MapEntry) -> Clusters:
    """The map's clusters at the chosen count. They rest on its training data, so they stay put for other data."""
    clustering = workspace.derived.get(_clustering, entry.map, cluster_hits(workspace, entry), entry.cluster_method)
    count = min(max(entry.cluster_count or clustering.suggested, clustering.fewest), clustering.most)
    labels = clustering.labels(count)
    names = [f"Cluster {number}" for number in range(1, count + 1)]
    for name, units in entry.cluster_names:
        if units and np.array_equal(np.flatnonzero(labels == labels[units[0]]), units):
            names[labels[units[0]]] = name
    return Clusters(clustering, labels, names)


def regions(entry: MapEntry) -> np.ndarray:
    """Each unit's index into `entry.regions`, or -1."""
    region = np.full(entry.map.units, -1)
    for index, (_, units) in enumerate(entry.regions):
        region[list(units)] = index
    return region


def groups(workspace: Workspace, entry: MapEntry) -> dict[str, list[str]]:
    """For export: each unit's cluster name, and its region's if there are any."""
    found = clusters(workspace, entry)
    named = {"cluster": np.array(found.names, object)[found.labels].tolist()}
    if entry.regions:
        named["region"] = np.array([*(name for name, _ in entry.regions), ""], object)[regions(entry)].tolist()
    return named


def selected_paths(evaluation: Evaluation, selection: Selection) -> Bundle:
    assert selection.rows is not None
    return common_paths(evaluation, selection.rows)


def unit_paths(evaluation: Evaluation, unit: int) -> Bundle:
    return common_paths(evaluation, evaluation.bmu == unit)


def selected_hits(evaluation: Evaluation, selection: Selection) -> np.ndarray:
    """How many of the selected rows each unit has."""
    return np.bincount(evaluation.bmu[selection.rows] + 1, minlength=evaluation.map.units + 1)[1:]


def per_unit(evaluation: Evaluation, measure: str, statistic: str) -> np.ndarray:
    return evaluation.per_unit(getattr(evaluation, measure), statistic)


def row_classes(evaluation: Evaluation, column: Column) -> tuple[np.ndarray, list[str], bool]:
    """Each row's class in a column (-1 for a missing number), their names, and whether they are ranges of numbers."""
    if _is_continuous(column):
        cells = column.array()
        edges = np.unique(np.nanquantile(cells, np.linspace(0, 1, 6)))
        names = [f"{number(low, 3)} to {number(high, 3)}" for low, high in pairwise(edges)]
        return np.where(np.isnan(cells), -1, np.searchsorted(edges[1:-1], cells)), names, True
    found = _colouring(evaluation, column).names
    place = {name: index for index, name in enumerate(found)}
    others = place.get("other", -1)
    lookup = np.array([*(place.get(name, others) for name in column.categories.names), place.get("(none)", others)])
    return lookup[column.categories.codes], list(found), False


def _is_continuous(column: Column) -> bool:
    return column.kind == "number" and len(np.unique(column.array())) > _FEW_NUMBERS


def _has_few_classes(column: Column) -> bool:
    if isinstance(column.cells, Categories):
        return 2 <= len(column.cells.names) <= _FEW_CLASSES
    # Judged by some rows spread over the table, since this runs at every redraw.
    some = column.take(np.arange(0, len(column.cells), 1 + len(column.cells) // 200))
    return column.kind == "number" and 2 <= len(np.unique(some.array())) <= _FEW_NUMBERS


def _colouring(evaluation: Evaluation, column: Column) -> Colouring:
    if _is_continuous(column):
        return Colouring(column.name, means=evaluation.per_unit(column.array()))
    counts, names = class_counts(evaluation, column.categories, most=10)
    return Colouring(column.name, counts, tuple(names))


def _own_labels(som: Map) -> list[str] | None:
    return [", ".join(labels) for labels in som.labels] if any(som.labels) else None


def _row_labels(evaluation: Evaluation, labels: tuple[Column, ...], by: str) -> list[str] | None:
    """A vote is on the label with the fewest different values, and a row's name is that with the most."""
    usable = [label for label in labels if label.name in (column.name for column in evaluation.data.columns)]
    if not usable:
        return None
    return unit_labels(
        evaluation, (max if by == "name" else min)(usable, key=lambda c: len(c.categories.names)).name, by
    )


def _clustering(som: Map, hits: tuple[int, ...], method: str) -> Clustering:
    return Clustering(som, method, hits=hits or None)
