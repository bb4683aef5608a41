"""What the map views compute from a request beyond the evaluation."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from somviewer.core.analysis.bundles import Bundle, common_paths
from somviewer.core.analysis.results import seen_or_unseen
from somviewer.core.analysis.summaries import class_counts, unit_labels
from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Training
from somviewer.core.segmentation.segmenting import Divisions, divide
from somviewer.core.wording import number
from somviewer.workspace.listing import FEW_CLASSES, name_column
from somviewer.workspace.request import Request
from somviewer.workspace.selection import Selection
from somviewer.workspace.state import DataEntry
from somviewer.workspace.view_options import AUTOMATIC, Display

# A column of numbers with no more different values than this holds classes.
_FEW_NUMBERS = 10
# The value of `colour_by` that tells the rows that the map was trained on from the others.
SEEN_IN_TRAINING = "\0training"
_MOST_NAMES = 30_000


@dataclass(frozen=True, eq=False)
class Colouring:
    """Hits by a column: `counts` per unit and class with the class `names`, or for numbers each unit's mean."""

    title: str
    counts: np.ndarray | None = None
    names: tuple[str, ...] = ()
    means: np.ndarray | None = None


def colour_column(data: DataEntry | None, wanted: str) -> str:
    """The name of the column that colours the hits, or ''. `wanted` is the option."""
    if not (data and wanted) or wanted == SEEN_IN_TRAINING or any(column.name == wanted for column in data.columns):
        return wanted if data else ""
    labels = [*data.with_role("target"), *data.with_role("label")]
    return next((column.name for column in labels[:50] if _has_few_classes(column)), "")


def shown_column(request: Request, name: str) -> Column | None:
    """A column of the rows on show, which during training are a sample."""
    if name == SEEN_IN_TRAINING:
        return request.memo(_training_column, request.evaluation) if request.evaluation else None
    table = request.live.data if request.live else request.data.dataset if request.data else None
    return next((column for column in table.columns if column.name == name), None) if table and name else None


def _training_column(evaluation: Evaluation) -> Column | None:
    return None if (seen := seen_or_unseen(evaluation)) is None else Column("Training", seen, "label")


def colouring_column(request: Request) -> Column | None:
    return shown_column(request, colour_column(request.data, request.get(Display).colour_by))


def colouring(request: Request, evaluation: Evaluation) -> Colouring | None:
    return request.memo(_colouring, evaluation, column) if (column := colouring_column(request)) else None


def unit_texts(request: Request, som: Map, evaluation: Evaluation | None) -> list[str] | None:
    """The text to write in each cell, or None."""
    by = request.get(Display).unit_labels
    if by == "map":
        return request.memo(_own_labels, som)
    return _votes(request, som, evaluation)[0] if by == "vote" else None


def vote_note(request: Request, som: Map, evaluation: Evaluation | None) -> str:
    """For the key: whose votes the labels are, or why there are none."""
    return _votes(request, som, evaluation)[1] if request.get(Display).unit_labels == "vote" else ""


def _votes(request: Request, som: Map, evaluation: Evaluation | None) -> tuple[list[str] | None, str]:
    """The training rows vote, since labels from new rows would agree with those rows by construction."""
    labels = request.data.with_role("label") if request.data else []
    if not (evaluation and (column := colouring_column(request) or next(iter(labels), None))):
        return None, ""
    note, target = f"labels: {column.name}, by vote of the training rows", som.targets.get(column.name)
    if target and target.classes:
        return request.memo(unit_labels, evaluation, column.name), note
    if not som.training.data_hashes:
        note = f"labels: {column.name}, by vote of the rows on show"
    elif not (evaluation := training_evaluation(request, som)):
        return None, "labels by vote need the training table to be open"
    has_it = any(each.name == column.name for each in evaluation.data.columns)
    return (request.memo(unit_labels, evaluation, column.name), note) if has_it else (None, "")


def naming_column(request: Request, wanted: str) -> Column | None:
    """The column that an option names, or for `AUTOMATIC` the one that best names a row."""
    return shown_column(request, name_column(request.data.columns) if wanted == AUTOMATIC and request.data else wanted)


def time_column(request: Request) -> Column | None:
    """The column that orders the rows on show."""
    return shown_column(request, request.data.time.name) if request.data and request.data.time else None


def named_rows(evaluation: Evaluation, column: Column, most: int) -> tuple[np.ndarray, np.ndarray, bool]:
    """For each unit up to `most` rows with different names, the best fitted first, and how many names it has in all.

    A map that was trained on part of this table names only those rows, which the third value says.
    """
    codes, seen = column.categories.codes, evaluation.seen
    is_part = seen is not None and seen.any() and not seen.all()
    rows = np.flatnonzero(evaluation.is_mapped & (codes >= 0) & (seen if is_part else True))
    rows = rows[np.argsort(evaluation.distance[rows], kind="stable")]
    keys = evaluation.bmu[rows].astype(np.int64) * len(column.categories.names) + codes[rows]
    rows = rows[np.sort(np.unique(keys, return_index=True)[1])]
    rows = rows[np.argsort(evaluation.bmu[rows], kind="stable")]
    counts = np.bincount(evaluation.bmu[rows], minlength=evaluation.map.units)
    ranks = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rows[ranks < min(most, max(_MOST_NAMES // evaluation.map.units, 3))], counts, bool(is_part)


def training_data(request: Request, som: Map) -> Dataset | None:
    """The table that the map was trained on, with the map's features, if that is open."""
    return found.data if (found := training_evaluation(request, som)) else None


def training_evaluation(request: Request, som: Map) -> Evaluation | None:
    return request.evaluate(som, data) if (data := training_entry(request, som)) else None


def training_entry(request: Request, som: Map) -> DataEntry | None:
    """The open table that the map was trained on."""
    for data in request.state.datasets if som.training.data_hashes else ():
        with suppress(InputError):
            found = request.evaluate(som, data)
            if request.memo(Training.saw, som.training, found.data, key=(som.codebook, found.data)):
                return data
    return None


def segmented(request: Request, som: Map) -> Map:
    """The map with its segments or, if it has none yet, with the default ones."""
    if som.segments:
        return som
    if som.training.hits is None and (own := training_data(request, som)):
        # The map keeps these hits when its training data is closed.
        som = som.with_training(hits=request.memo(_hits, som, own, key=(som.codebook,)))
    return divisions(request, som, "auto").applied(som)


def divisions(request: Request, som: Map, method: str) -> Divisions:
    """The map in each number of segments, by its training data if that is open, and else by the active data."""
    evaluation = request.evaluation_of(som)
    rows = training_data(request, som) or (evaluation.data if evaluation else None)
    return request.memo(divide, som, rows, method, keep=8, key=(som.codebook, rows, method))


def _hits(som: Map, matched: Dataset) -> np.ndarray:
    return som.evaluate(matched).hits.astype(float)


def rows_by_error(evaluation: Evaluation) -> np.ndarray:
    """The mapped rows, worst first."""
    return np.argsort(-evaluation.distance, kind="stable")[: evaluation.mapped_rows]


def selected_paths(evaluation: Evaluation, selection: Selection) -> Bundle:
    assert selection.rows is not None
    return common_paths(evaluation, selection.rows)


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
        return 2 <= len(column.cells.names) <= FEW_CLASSES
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
