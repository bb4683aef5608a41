"""A table that gains rows, and its evaluation, without going over the old rows again."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from somviewer.core.columns import Categories, Column
from somviewer.core.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.evaluation import Evaluation

# A grown table's values are the start of a larger array. Its successor fills the rows after them, and copies none.
_rooms: WeakKeyDictionary[Dataset, np.ndarray] = WeakKeyDictionary()


def appended(old: Dataset, kept: int, new: Dataset) -> Dataset:
    """The first `kept` rows of `old` and then those of `new`, in the columns and roles of `old`."""
    notes = list(dict.fromkeys((*old.notes, *new.notes)))[-20:]
    pairs = [(column.take(slice(kept)), _counterpart(column, new)) for column in old.columns]
    if old.names != tuple(column.name for column in old.with_role("feature")):
        return Dataset.from_columns([_joined(*pair) for pair in pairs], name=old.name, notes=notes)
    more = np.column_stack([other.array() for column, other in pairs if column.role == "feature"])
    rows, room = kept + len(more), _rooms.pop(old, None)
    if room is None or kept < len(old) or rows > len(room):
        room = np.empty((rows + rows // 4, len(old.names)))
        room[:kept] = old.values[:kept]
    room[kept:rows] = more
    grown = Dataset(room[:rows], old.names, name=old.name, notes=notes)
    _rooms[grown] = room
    cells = (column.cells for column in grown.columns)
    grown.columns = tuple(replace(c, cells=next(cells)) if c.role == "feature" else _joined(c, o) for c, o in pairs)
    return grown


def overlap(old: Dataset, new: Dataset) -> int:
    """How many of the last rows of `old` a fresh reading of its file begins with. `new` may lack the very last."""
    starts = np.arange(max(len(old) - len(new) - 1, 0), len(old))
    for column in old.columns:
        first = _counterpart(column, new).take(slice(1)).array()[0]
        cells = column.take(starts).array()
        starts = starts[(cells == first) | ((cells != cells) & (first != first))]
    return len(old) - int(starts[0]) if len(starts) else 0


def continued(before: Evaluation, kept: int, data: Dataset) -> Evaluation:
    """The evaluation of matched `data`, whose first `kept` rows are those of `before`."""
    after = before.map.evaluate(data.take(slice(kept, None)))
    fields = "bmu", "second_bmu", "distance", "second_distance"
    joined = (np.concatenate([getattr(before, field)[:kept], getattr(after, field)]) for field in fields)
    return Evaluation(before.map, data, *joined)


def _counterpart(column: Column, new: Dataset) -> Column:
    other = next((each for each in new.columns if each.name == column.name), None)
    if other is None or other.kind != column.kind:
        raise InputError(f"The column '{column.name}' of {new.name} has changed or gone. Open the file again.")
    return other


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
