"""A table that gains rows, and its evaluation, without going over the old rows again."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import Calculation, with_calculations
from somviewer.core.data.no_data import with_codes
from somviewer.core.data.renaming import renamed_columns
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.monitoring.alarms import Monitoring

# A grown table's values are the start of a larger array. Its successor fills the rows after them, and copies none.
_rooms: WeakKeyDictionary[Dataset, np.ndarray] = WeakKeyDictionary()


def appended(old: Dataset, kept: int, new: Dataset) -> Dataset:
    """The first `kept` rows of `old` and then those of `new`, in the columns and roles of `old`."""
    notes = list(dict.fromkeys((*old.notes, *new.notes)))[-20:]
    pairs = [(column.take(slice(kept)), other) for column, other in _pairs(old, new)]
    if old.names != tuple(column.name for column in old.with_role("feature")):
        return Dataset.from_columns([_joined(*pair) for pair in pairs], name=old.name, notes=notes)
    more = np.column_stack([other.array() for column, other in pairs if column.role == "feature"])
    rows, room = kept + len(more), _rooms.pop(old, None)
    if room is None or kept < len(old) or rows > len(room):
        room = np.empty((rows + rows // 4, len(old.names)))
        room[:kept] = old.values[:kept]
    room[kept:rows] = more
    cells = iter(room[:rows].T)
    columns = [_joined(c, other, next(cells) if c.role == "feature" else None) for c, other in pairs]
    grown = Dataset.from_columns(columns, name=old.name, notes=notes, values=room[:rows])
    _rooms[grown] = room
    return grown


def overlap(old: Dataset, new: Dataset) -> int:
    """How many of the last rows of `old` a fresh reading of its file begins with. `new` may lack the very last."""
    starts = np.arange(max(len(old) - len(new) - 1, 0), len(old))
    for column, other in _pairs(old, new):
        first = other.take(slice(1)).array()[0]
        cells = column.take(starts).array()
        starts = starts[(cells == first) | ((cells != cells) & (first != first))]
    return len(old) - int(starts[0]) if len(starts) else 0


def continued(before: Evaluation, kept: int, data: Dataset) -> Evaluation:
    """The evaluation of matched `data`, whose first `kept` rows are those of `before`."""
    after = before.map.evaluate(data.take(slice(kept, None)))
    fields = "bmu", "second_bmu", "distance", "second_distance"
    joined = (np.concatenate([getattr(before, field)[:kept], getattr(after, field)]) for field in fields)
    vars(data)["missing"] = np.concatenate([before.data.missing[:kept], after.data.missing])
    grown = Evaluation(before.map, data, *joined)
    vars(grown)["is_topographic_error"] = np.append(before.is_topographic_error[:kept], after.is_topographic_error)
    return grown


def continued_verdicts(before: Monitoring, grown: Monitoring) -> bool:
    """Spare `grown` the judging of the rows of `before`, with which it begins. That fails if it has earlier ones."""
    old, order = before.timeline.rows, grown.timeline.rows
    if len(order) <= len(old) or not np.array_equal(order[: len(old)], old):
        return False
    vars(grown)["verdicts"] = before.verdicts.followed_by(grown.verdicts_of(order[len(old) :], before.verdicts))
    return True


def _pairs(old: Dataset, new: Dataset) -> Iterator[tuple[Column, Column]]:
    """Each column with its continuation. One that has been empty becomes a label once it gets text or dates."""
    codes = {column.name: column.missing_codes for column in old.columns}
    names = {c.former_name: c.name for c in old.columns if c.former_name and not c.formula}
    read = [with_codes(each, codes.get(each.name, ())) for each in renamed_columns(new.columns, names)]
    formulas = [Calculation(column.name, column.formula) for column in old.columns if column.formula]
    others = {each.name: each for each in with_calculations(read, formulas)}
    for column in old.columns:
        other = others.get(column.name)
        if other and other.kind != "number" and column.role == "ignored" and column.reason == "empty":
            no_texts = Categories(np.full(len(old), -1, np.int32), np.empty(0, object))
            column = replace(other, cells=no_texts if other.kind == "text" else np.full(len(old), "NaT", "M8[us]"))
        if other is None or other.kind != column.kind:
            raise InputError(f"The column '{column.name}' of {new.name} has changed or gone. Open the file again.")
        yield column, other


def _joined(old: Column, new: Column, cells: np.ndarray | None = None) -> Column:
    """`cells` are those of both, if they have been put together already."""
    originals = [each.cells if each.original is None else each.original for each in (old, new)]
    original = None if old.original is None and new.original is None else _joined_cells(*originals)
    return replace(old, cells=_joined_cells(old.cells, new.cells) if cells is None else cells, original=original)


def _joined_cells(old: Any, new: Any) -> np.ndarray | Categories:
    if not isinstance(old, Categories):
        return np.concatenate([old, new])
    known, more = old.names, new.names
    places = np.searchsorted(known, more)
    is_fresh = np.append(known, "")[places] != more
    names = np.insert(known, places[is_fresh], more[is_fresh])
    moved = np.arange(len(known)) + np.searchsorted(places[is_fresh], np.arange(len(known)), "right")
    codes = np.append(moved, -1)[old.codes], np.append(np.searchsorted(names, more), -1)[new.codes]
    return Categories(np.concatenate(codes).astype(np.int32), names)
