"""A table that gains rows, and its evaluation, without going over the old rows again."""

from collections.abc import Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation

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
    columns = [replace(c, cells=next(cells)) if c.role == "feature" else _joined(c, other) for c, other in pairs]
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
    return Evaluation(before.map, data, *joined)


def _pairs(old: Dataset, new: Dataset) -> Iterator[tuple[Column, Column]]:
    """Each column with its continuation. One that has been empty becomes a label once it gets text or dates."""
    for column in old.columns:
        other = next((each for each in new.columns if each.name == column.name), None)
        if other and other.kind != "number" and column.role == "ignored" and column.reason == "empty":
            no_texts = Categories(np.full(len(old), -1, np.int32), np.empty(0, object))
            column = replace(other, cells=no_texts if other.kind == "text" else np.full(len(old), "NaT", "M8[us]"))
        if other is None or other.kind != column.kind:
            raise InputError(f"The column '{column.name}' of {new.name} has changed or gone. Open the file again.")
        yield column, other


def _joined(old: Column, new: Column) -> Column:
    if not (isinstance(old.cells, Categories) and isinstance(new.cells, Categories)):
        return replace(old, cells=np.concatenate([old.array(), new.array()]))
    known, more = old.cells.names, new.cells.names
    places = np.searchsorted(known, more)
    is_fresh = np.append(known, "")[places] != more
    names = np.insert(known, places[is_fresh], more[is_fresh])
    moved = np.arange(len(known)) + np.searchsorted(places[is_fresh], np.arange(len(known)), "right")
    codes = np.append(moved, -1)[old.cells.codes], np.append(np.searchsorted(names, more), -1)[new.cells.codes]
    return replace(old, cells=Categories(np.concatenate(codes).astype(np.int32), names))
