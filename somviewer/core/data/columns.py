"""One column of a table: its cells, and the role that it plays."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.lazy import LazyColumn
from somviewer.core.errors import InputError
from somviewer.core.fields.climatology import Climatology
from somviewer.core.fields.field import Field
from somviewer.core.places.pixel_grid import PixelGrid
from somviewer.core.wording import listed

Role = Literal["feature", "label", "target", "time", "place", "ignored"]
ROLES: tuple[Role, ...] = get_args(Role)
BOOLEANS = ("False", "True")
_DEFAULT_NAME = re.compile(r"column \d+")


@dataclass(frozen=True, eq=False)
class Categories:
    """Text cells as a code per row into `names`, an object array of the distinct texts in rising order.

    Code -1 is an empty cell.
    """

    codes: np.ndarray
    names: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Categories":
        cells = list(texts)
        names = sorted(set(cells) - {""})
        code = {name: index for index, name in enumerate(names)} | {"": -1}
        return cls(np.fromiter(map(code.__getitem__, cells), np.int32, len(cells)), np.array(names, object))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Categories":
        return Categories(self.codes[rows], self.names)

    def respelled(self, spellings: Sequence[str], key: Callable[[str], str]) -> "Categories":
        """With each name that is not among the `spellings`, but has the same `key` as one, spelled as that one."""
        exact, alike = set(spellings), {key(name): name for name in reversed(spellings)}
        names = [name if name in exact else alike.get(key(name), name) for name in map(str, self.names)]
        if names == list(self.names):
            return self
        merged = Categories.of([*names, ""])
        return Categories(merged.codes[self.codes], merged.names)

    def texts(self) -> np.ndarray:
        """One string per row, '' for an empty cell."""
        return np.append(self.names, "")[self.codes]


@dataclass(frozen=True)
class Feature:
    """One feature of a map, and the `column` of a table that it comes from. With a `category`, it is 1 in that
    category's rows and 0 in the others. `column` is None where a file records only the feature's name.
    In a row with a shape, it is a `pixel` of the `field` of that name.
    """

    name: str
    column: str | None = None
    category: str | None = None
    field: str | None = None
    pixel: int | None = None

    @property
    def source(self) -> tuple[str, str | None]:
        """Its column and category. Another program's file tells them only by a name such as 'island=Dream'."""
        if self.column is not None:
            return self.column, self.category
        column, equals, category = self.name.partition("=")
        return (column, category) if column and equals else (self.name, None)


@dataclass(frozen=True, eq=False)
class Column:
    """`cells` are floats (NaN is missing), datetime64 (NaT is missing) or text.

    `reason` says why a column of numbers or dates is not a feature by default, or may not be one;
    `unit` comes from a file's units row.
    `weight` is how much a feature counts in training, and `transform` what is done to it there before it is scaled.
    `derived_from` marks a column that was made from another.
    A calculated column has the text of its `formula`.
    `missing_codes` are the numbers that count as missing, and `original` the cells with them, if any held one.
    A column that was renamed has the name from its file as `former_name`.
    `predict_as` is "classes" or "numbers" where the user has chosen which a target holds.
    A column may be a `pixel` of a `field`. `anomaly` is the climatology that was subtracted, and its index in that.
    The x and y of a raster's pixels have its `pixel_grid`.
    `is_boolean` marks a column whose 1 and 0 came as true and false, and are shown so.
    """

    name: str
    cells: np.ndarray | Categories | LazyColumn
    role: Role = "feature"
    reason: str = ""
    unit: str = ""
    weight: float = 1.0
    derived_from: Feature | None = None
    formula: str = ""
    missing_codes: tuple[float, ...] = ()
    original: np.ndarray | Categories | None = None
    pixel_grid: PixelGrid | None = None
    former_name: str = ""
    predict_as: str = ""
    transform: str = "auto"
    field: Field | None = None
    pixel: int | None = None
    anomaly: tuple[Climatology, int] | None = None
    is_boolean: bool = False

    @classmethod
    def of(cls, name: str, cells: Any, role: Role = "feature") -> "Column":
        """A column from any sequence of numbers, dates or texts."""
        if isinstance(cells, Categories | LazyColumn):
            return cls(name, cells, role)
        array = np.asarray(cells)
        if array.dtype.kind == "U":
            # Among texts, numpy has turned NaN into one.
            array = np.asarray(cells, object)
        predict_as = "classes" if str(getattr(cells, "dtype", "")) == "category" else ""
        if array.dtype.kind in "fM":
            return cls(name, array, role, predict_as=predict_as)
        if array.dtype.kind in "biu":
            return cls(name, array.astype(float), role, predict_as=predict_as, is_boolean=array.dtype == bool)
        items = [None if _is_blank(cell) else cell for cell in array.tolist()]
        kinds = set(map(type, items)) - {type(None)}
        if kinds and all(issubclass(kind, Real | Decimal | np.bool_) for kind in kinds):
            return cls(name, np.array(items, float), role, is_boolean=kinds <= {bool, np.bool_})
        if kinds and all(issubclass(kind, date) for kind in kinds):
            # A time with a zone keeps its local clock reading, since datetime64 has no zones.
            clock = [cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell for cell in items]
            return cls(name, np.array(clock, "datetime64[us]"), role)
        return cls(name, Categories.of("" if cell is None else str(cell) for cell in items), role)

    @classmethod
    def plain(cls, name: str, cells: np.ndarray | LazyColumn) -> "Column":
        """The same as `Column(name, cells)` in a fifth of the time, for tables of many thousand columns."""
        column = object.__new__(cls)
        vars(column).update(name=name, cells=cells)
        return column

    @property
    def kind(self) -> Literal["number", "date", "text"]:
        if isinstance(self.cells, Categories):
            return "text"
        return "date" if self.cells.dtype.kind == "M" else "number"

    @property
    def feature(self) -> Feature:
        """What a column of numbers is to a map."""
        if self.derived_from:
            return replace(self.derived_from, name=self.name)
        return Feature(self.name, self.name, None, self.field.name if self.field else None, self.pixel)

    def take(self, rows: Any) -> "Column":
        return replace(self, cells=self.cells[rows], original=None if self.original is None else self.original[rows])

    def array(self) -> np.ndarray:
        """One float, datetime64 or string per row."""
        return self.cells.texts() if isinstance(self.cells, Categories) else np.asarray(self.cells)

    def text(self, row: int) -> str:
        """One cell as it is shown, '' where missing."""
        if isinstance(self.cells, Categories):
            code = self.cells.codes[row]
            return self.cells.names[code] if code >= 0 else ""
        value = self.cells[row : row + 1][0]
        return BOOLEANS[int(value)] if self.is_boolean and value in (0, 1) else cell_text(value)

    @cached_property
    def categories(self) -> Categories:
        """The cells as groups of equal value; numbers and dates keep their own order."""
        if isinstance(self.cells, Categories):
            return self.cells
        cells = self.array()
        known = ~np.isnan(cells)
        codes = np.full(len(cells), -1, np.int32)
        distinct, codes[known] = np.unique(cells[known], return_inverse=True)
        return Categories(codes, np.array([cell_text(value) for value in distinct], object))


def require_columns(columns: Sequence[Column], names: Iterable[str]) -> None:
    present = dict.fromkeys(column.name for column in columns)
    if unknown := [name for name in names if name not in present]:
        raise InputError(f"The data has no column {listed(unknown)}. Its columns are {listed([*present], 12)}.")


def _is_blank(cell: Any) -> bool:
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "NaN", "<NA>", "NaT")


def cell_text(value: Any) -> str:
    """A number or date in its shortest faithful form."""
    if np.isnan(value):
        return ""
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto")).replace("T", " ")
    return str(value).removesuffix(".0")


def name_key(name: str) -> str:
    """Letter case does not count, and neither do blanks against underscores, which SOM_PAK files exchange."""
    return re.sub(r"[\s_]+", " ", name.removeprefix("# ")).strip().casefold()


def class_key(name: str) -> str:
    """As `name_key`, and true and false are 1 and 0."""
    return {"false": "0", "true": "1"}.get(key := name_key(name), key)


@lru_cache(maxsize=4)
def default_names(count: int) -> tuple[str, ...]:
    return tuple(f"column {number}" for number in range(1, count + 1))


def is_default_name(name: str) -> bool:
    return _DEFAULT_NAME.fullmatch(name) is not None


def distinct_names(names: Sequence[str]) -> tuple[str, ...]:
    """The names with empty ones filled in and repeats numbered: 'a', 'column 2', 'a (2)'."""
    given = [name.strip() or default for name, default in zip(names, default_names(len(names)), strict=True)]
    if len(reserved := set(given)) == len(given):
        return tuple(given)
    result: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in given:
        candidate = name
        while candidate in result or (candidate != name and candidate in reserved):
            repeats[name] = repeats.get(name, 1) + 1
            candidate = f"{name} ({repeats[name]})"
        result[candidate] = None
    return tuple(result)
