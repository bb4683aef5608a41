"""No-data codes: numbers such as -999 that a file writes where it has no value."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from somviewer.core.data.columns import Categories, Column, cell_text, require_columns
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.expressions.calculated import recalculated
from somviewer.core.data.lazy import LazyColumn, RowSource, WithoutCodes
from somviewer.core.data.roles import is_id
from somviewer.core.errors import InputError
from somviewer.core.progress import report
from somviewer.core.wording import counted, listed

Codes = tuple[float, ...]
# None finds the codes. Numbers are the codes of every column, and a mapping gives either for the columns that it names.
Declared = float | Iterable[float] | Mapping[str, Any] | None

# Runs of nines, surveys' 98 and 888, and the fill values of integer rasters, NetCDF, GrADS, GIS programs and Surfer.
_USUAL = re.compile(
    r"-?(9{2,9}(\.9+)?|9+[78]|7{3,}|8{3,}|3276[78]|65535|214748364[78]|4294967295|999000000"
    r"|1e\+(20|3\d)|9\.9692\d*e\+36|3\.4028\d*e\+38|1\.7014\d*e\+38|9\.9+e\+\d\d)"
)
# No usual code is smaller.
LEAST_CODE = 97
_NOTE = "Counted as missing: the no-data code"
# The codes of a matrix that stays in its file are found from this many of its first cells.
_SAMPLE = 2**20
_samples: WeakKeyDictionary[RowSource, np.ndarray] = WeakKeyDictionary()


def _is_usual(value: float) -> bool:
    # A float32 has other digits once it has become a float64.
    spellings = {cell_text(value), f"{value:.7g}"} if abs(value) >= 1e19 or value % 1 else {cell_text(float(value))}
    return any(map(_USUAL.fullmatch, spellings))


def parse_codes(text: str) -> Codes:
    """The codes in a text such as '-999, 9999'."""
    try:
        return _checked([float(word) for word in re.split(r"[\s,;]+", text.replace("−", "-")) if word])
    except ValueError:
        raise InputError(f"No-data codes are numbers such as -999, 9999 or -99.9, not {text!r}.") from None


def find_codes(column: Column, elsewhere: Collection[float] = ()) -> Codes:
    """The usual codes that lie far outside the rest of a column. For those found `elsewhere`, outside is enough."""
    cells = column.cells if column.original is None else column.original
    if isinstance(cells, Categories):
        return tuple(code for code in elsewhere if _places(cells, [code]) and not is_id(column))
    if column.kind != "number":
        return ()
    rest, ends = _first_cells(cells) if isinstance(cells, LazyColumn) else cells, {}
    for extreme in (np.fmin, np.fmax):
        while len(rest) and _is_usual(end := extreme.reduce(rest)):
            ends[float(str(end))], rest = int(np.count_nonzero(rest == end)), rest[rest != end]
    if not ends or is_id(column):
        return ()
    rest = rest[np.isfinite(rest)]
    return tuple(sorted(code for code, count in ends.items() if _is_far(code, count, rest, code in elsewhere)))


def _first_cells(cells: LazyColumn) -> np.ndarray:
    """A file is read by whole rows, so one reading serves all its columns. Column -1 has no values."""
    if cells.index < 0:
        return np.empty(0)
    if (source := cells.source) not in _samples:
        _samples[source] = source.read(slice(0, _SAMPLE // source.shape[1] + 1))
    return _samples[source][:, cells.index]


def _is_far(code: float, count: int, rest: np.ndarray, is_known: bool) -> bool:
    if not len(rest):
        return is_known or code <= -999 or code >= 1e20
    low, high = float(rest.min()), float(rest.max())
    gap, span = max(low - code, code - high), high - low
    if code < 0 <= low or (is_known and gap > span / 4):
        return True
    if len(rest) < 5 or not span:
        # So few values show their size, but not their spread.
        return (code < 0 or code >= 9999) and gap > 10 * max(span, abs(low), abs(high))
    return gap > (span if count > 2 else 3 * span)


def with_codes(column: Column, codes: Iterable[float]) -> Column:
    """The column with exactly these codes as missing. It keeps its `original` cells, so other codes can follow."""
    codes = tuple(codes)
    if codes == column.missing_codes or column.kind == "date":
        return column
    original = column.cells if column.original is None else column.original
    if isinstance(original, LazyColumn):
        return replace(column, missing_codes=codes)
    cells = original
    if isinstance(cells, Categories):
        if places := _places(cells, codes):
            kept = np.delete(np.arange(len(cells.names)), places)
            renumbered = np.full(len(cells.names) + 1, -1, np.int32)
            renumbered[kept] = np.arange(len(kept))
            cells = Categories(renumbered[cells.codes], cells.names[kept])
    elif (is_code := WithoutCodes.places(cells, codes)).any():
        cells = np.where(is_code, np.nan, cells)
    return replace(column, cells=cells, missing_codes=codes, original=None if cells is original else original)


def coded_count(column: Column) -> int:
    """How many cells the column's codes have made missing. Those of a matrix that stays in its file are not counted."""
    if column.original is None:
        return 0
    return _gaps(column.cells) - _gaps(column.original)


def with_missing(data: Dataset, missing: Declared = None) -> Dataset:
    """The same table with other no-data codes.

    `missing` is None to find them, numbers for the codes of all columns but IDs (none keeps every number), or a
    mapping that gives either for some columns and leaves the others as they are.
    """
    if missing is None and isinstance(data.values, np.ndarray) and len(data.columns) == len(data.names) > 8:
        # Two passes over the rows of a matrix are far quicker than two over each of its columns.
        ends = np.unique([extreme.reduce(data.values) for extreme in (np.fmin, np.fmax)])
        if not any(map(_is_usual, ends[np.abs(ends) >= LEAST_CODE])) and not any(c.missing_codes for c in data.columns):
            return data
    columns, notes = coded(data.columns, missing, data.notes, find_others=False)
    if all(new is old for new, old in zip(columns, data.columns, strict=True)):
        return data
    return data.with_columns(recalculated(columns)).with_notes(notes)


def coded(
    columns: Sequence[Column], missing: Declared, notes: Sequence[str], find_others: bool = True
) -> tuple[list[Column], list[str]]:
    """The columns with their codes, and the notes with one that tells of them. Unnamed columns' codes are found."""
    wanted: dict[str, Codes | None]
    if isinstance(missing, Mapping):
        require_columns(columns, missing)
        wanted = {c.name: None if find_others else c.missing_codes for c in columns}
        wanted |= {name: None if codes is None else _checked(codes) for name, codes in missing.items()}
    elif missing is None:
        wanted = dict.fromkeys(column.name for column in columns)
    else:
        codes = _checked(missing)
        wanted = {
            c.name: codes if codes and not is_id(c) and (c.kind != "text" or find_codes(c, codes)) else ()
            for c in columns
        }
    found = {}
    for index, column in enumerate(columns):
        report(index / len(columns))
        # A calculated column has no codes but those of its sources.
        own = wanted[column.name] = () if column.formula else wanted[column.name]
        found[column.name] = find_codes(column) if own is None else own
    if known := sorted({code for codes in found.values() for code in codes}):
        found |= {column.name: find_codes(column, known) for column in columns if wanted[column.name] is None}
    result = _lazily_coded([with_codes(column, found[column.name]) for column in columns])
    return result, [*(note for note in notes if not is_code_note(note)), *_code_notes(result)]


def _lazily_coded(columns: Sequence[Column]) -> list[Column]:
    """The columns, with those that stay in their file read through one source that knows all their codes."""
    lazy = {column: column.cells for column in columns if isinstance(column.cells, LazyColumn)}
    if not lazy:
        return list(columns)
    before = next(iter(lazy.values())).source
    codes = {cells.index: column.missing_codes for column, cells in lazy.items() if column.missing_codes}
    stored, known = (before.source, before.codes) if isinstance(before, WithoutCodes) else (before, {})
    if codes == known:
        return list(columns)
    source = WithoutCodes(stored, codes) if codes else stored
    return [replace(c, cells=LazyColumn(source, lazy[c].index)) if c in lazy else c for c in columns]


def is_code_note(note: str) -> bool:
    return note.startswith(_NOTE)


def _code_notes(columns: Sequence[Column]) -> list[str]:
    held = [c for c in columns if c.original is not None or (c.missing_codes and isinstance(c.cells, LazyColumn))]
    if not held:
        return []
    codes = sorted({code for column in held for code in column.missing_codes})
    where = f"{counted(cells, 'cell')} of " if (cells := sum(map(coded_count, held))) else ""
    shown = ", ".join(map(cell_text, codes))
    return [f"{_NOTE}{'s' * (len(codes) > 1)} {shown}, in {where}{listed([column.name for column in held])}."]


def _checked(codes: Any) -> Codes:
    listing = list(codes) if isinstance(codes, Iterable) and not isinstance(codes, str) else [codes]
    if not all(isinstance(code, Real) and not isinstance(code, bool) and code == code for code in listing):
        raise InputError(f"No-data codes are numbers such as -999, not {codes!r}. Give a list of them, or () for none.")
    return tuple(sorted(set(map(float, listing))))


def _places(cells: Categories, codes: Iterable[float]) -> list[int]:
    """The positions of the texts that spell the codes."""
    spellings = {spelled for code in codes for spelled in (cell_text(code), str(code), f"{code:.2f}")}
    places = np.searchsorted(cells.names, np.array(sorted(spellings), object)).tolist()
    return sorted({at for at in places if at < len(cells.names) and cells.names[at] in spellings})


def _gaps(cells: Any) -> int:
    return int(np.count_nonzero(cells.codes < 0 if isinstance(cells, Categories) else np.isnan(cells)))
