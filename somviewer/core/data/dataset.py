"""A table of rows: the matrix of its features, and every other column that came with it."""

import copy
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import (
    ROLES,
    Categories,
    Column,
    Feature,
    Role,
    default_names,
    distinct_names,
    require_columns,
)
from somviewer.core.data.expressions.calculated import with_formula, without_formula
from somviewer.core.data.expressions.conditions import renamed_condition, rows_where
from somviewer.core.data.lazy import LazyColumn, LazyMatrix, column_of
from somviewer.core.data.renaming import checked_names, renamed_columns, renamed_feature
from somviewer.core.data.roles import MAY_BE_CLASSES, role_notes, suggest_roles
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.fields.field import Field
from somviewer.core.fields.row_shapes import as_picture, fields_of, row_shape_of
from somviewer.core.limits import MAX_MAGNITUDE
from somviewer.core.wording import counted

MAX_ONE_HOT = 200
# The `reason` of a column that matching has made from one of categories.
INDICATOR = "an indicator"


class Dataset:
    """Rows to train on or to measure. Treat it as immutable.

    `values` is rows x features with NaN for missing, and `names`, `features` and `mask` have one entry per feature.
    `columns` is the whole table in file order, whatever each column's role. `notes` tell the user what reading the
    file left out or changed. `settings` are the `rows` and `row_scaling` that a project has saved for the table,
    which training takes unless it is given its own. `file_order` has the columns' names as the file had them, if
    matching has put them in a map's order.
    """

    values: np.ndarray | LazyMatrix
    names: tuple[str, ...]
    features: tuple[Feature, ...]
    mask: np.ndarray
    columns: tuple[Column, ...]
    name: str
    notes: tuple[str, ...]
    settings: Mapping[str, Any]
    file_order: tuple[str, ...] = ()

    def __init__(
        self,
        values: Any,
        names: Sequence[str] | None = None,
        labels: Mapping[str, Any] | None = None,
        time: Any = None,
        *,
        name: str = "data",
        notes: Sequence[str] = (),
    ) -> None:
        matrix = values if isinstance(values, LazyMatrix) else _as_matrix(values)
        rows, features = matrix.shape
        if names is not None and len(names) != features:
            raise InputError(f"There are {counted(len(names), 'name')} for {counted(features, 'feature')}.")
        others = [Column.of(str(key), cells, "label") for key, cells in (labels or {}).items()]
        others += [] if time is None else [Column.of("time", time, "time")]
        for column in others:
            if len(column.cells) != rows:
                raise InputError(f"'{column.name}' has {len(column.cells):,} entries for {counted(rows, 'row')}.")
        own = default_names(features) if names is None else [str(each) for each in names]
        columns = [Column.plain(each, column_of(matrix, index)) for index, each in enumerate(own)]
        self._assemble([*columns, *others], matrix, name, notes)

    @classmethod
    def from_columns(
        cls,
        columns: Sequence[Column],
        *,
        name: str = "data",
        notes: Sequence[str] = (),
        values: np.ndarray | None = None,
    ) -> "Dataset":
        """A dataset from columns that have their roles. A text feature becomes a 0/1 feature per category.

        A caller whose features are the columns of one matrix, in order, gives it as `values` to save a copy.
        """
        data = cls.__new__(cls)
        data._assemble(columns, values, name, notes)
        return data

    def _assemble(
        self, columns: Sequence[Column], matrix: np.ndarray | LazyMatrix | None, name: str, notes: Sequence[str]
    ) -> None:
        distinct = distinct_names([column.name for column in columns])
        columns = [c if c.name == own else replace(c, name=own) for c, own in zip(columns, distinct, strict=True)]
        if not columns or not len(columns[0].cells):
            raise InputError("The data has no rows." if columns else "The data has no columns.")
        features = [feature for column in columns if column.role == "feature" for feature in as_features(column)]
        if not features:
            raise InputError("The data has no feature. At least one column of numbers must have the role 'feature'.")
        self.name, self.notes, self.settings = name, tuple(notes), {}
        self.names = tuple(feature.name for feature in features)
        self.features, self.mask = tuple(each.feature for each in features), np.array([f.weight for f in features])
        self.values = _stack(features) if matrix is None else matrix
        if isinstance(self.values, np.ndarray):
            require_finite(self.values, self.names)
        # Numeric features become views of the matrix, so that the table is held once.
        place = {each: index for index, each in enumerate(self.names)}
        self.columns = tuple(
            replace(c, cells=column_of(self.values, place[c.name]))
            if matrix is None and c.role == "feature" and c.kind == "number"
            else c
            for c in columns
        )

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {counted(len(self), 'row')}, {counted(len(self.names), 'feature')}>"

    @cached_property
    def labels(self) -> dict[str, np.ndarray]:
        """Each label column's name and its entry per row: a string ('' where empty), or a number or date."""
        return {column.name: column.array() for column in self.with_role("label")}

    @property
    def time(self) -> np.ndarray | None:
        return next((column.array() for column in self.with_role("time")), None)

    @property
    def transforms(self) -> dict[str, str]:
        """The transforms that the features' columns carry, which training takes unless it is given its own."""
        return {column.name: column.transform for column in self.with_role("feature") if column.transform != "auto"}

    @property
    def fields(self) -> tuple[Field, ...]:
        """The pictures that the features make up, such as one for each variable of a NetCDF file."""
        return fields_of(self.columns)

    @property
    def row_shape(self) -> tuple[int, ...] | None:
        """A row's height and width as a picture, after the number of fields if there are several. None without one."""
        return row_shape_of(self.fields)

    @cached_property
    def missing(self) -> np.ndarray:
        """How many features each row lacks."""
        counts = map_chunks(lambda rows: np.isnan(self.values[rows]).sum(1, np.int32), len(self), self.chunk_rows)
        return np.concatenate(list(counts))

    @property
    def chunk_rows(self) -> int:
        """How many rows make a block that is cheap to copy."""
        return max(1, 2**19 // len(self.names))

    def with_role(self, role: Role) -> list[Column]:
        return [column for column in self.columns if column.role == role]

    def column(self, name: str) -> Column:
        if not (found := [column for column in self.columns if column.name == name]):
            require_columns(self.columns, [name])
        return found[0]

    def with_roles(self, roles: Mapping[str, str]) -> "Dataset":
        """The same table with the named columns in other roles."""
        return self.with_columns(assign_roles(self.columns, roles))

    def with_weights(self, weights: Mapping[str, float]) -> "Dataset":
        """The same table with other weights for the named columns. A text column's categories all take its weight."""
        require_columns(self.columns, weights)
        if not all(isinstance(weight, Real) and 0 <= float(weight) < np.inf for weight in weights.values()):
            raise InputError(f"A weight must be a finite number of at least 0, and these are {dict(weights)}.")
        columns = [replace(column, weight=weights.get(column.name, column.weight)) for column in self.columns]
        return self.with_columns(columns, self.values if isinstance(self.values, np.ndarray) else None)

    def with_column(self, name: str, formula: str) -> "Dataset":
        """The same table with one more feature, calculated by a formula such as "gdp / pop".

        A map trained on it calculates the column for new data by itself. A row with no result, as after a division by
        0, has NaN. If `name` is that of a calculated column, its formula is replaced.
        """
        return self.with_columns(with_formula(self.columns, name, formula))

    def with_row_shape(self, shape: Sequence[int] | None, start: str | None = None) -> "Dataset":
        """The same table with columns of numbers as the pixels of a picture, line by line from the top left.

        `shape` is (height, width), or (height, width, 3) for colours; None takes the shape away. `start` names the
        first pixel's column, where the names do not show which are the pixels.
        """
        return self.with_columns(as_picture(self.columns, shape, start))

    def without_column(self, name: str) -> "Dataset":
        """The same table without a calculated column."""
        return self.with_columns(without_formula(self.columns, self.column(name)))

    def with_names(self, names: Mapping[str, str]) -> "Dataset":
        """The same table with new names for some columns. A map trained on it also takes tables with the old ones."""
        names, table = checked_names(self.columns, names), copy.copy(self)
        vars(table).pop("labels", None)
        table.columns = renamed_columns(self.columns, names)
        table.features = tuple(renamed_feature(feature, names) for feature in self.features)
        table.names = tuple(feature.name for feature in table.features)
        if isinstance(rows := self.settings.get("rows"), str):
            table.settings = {**self.settings, "rows": renamed_condition(self.columns, rows, names)}
        return table

    def with_columns(self, columns: Sequence[Column], values: np.ndarray | None = None) -> "Dataset":
        """A table like this one, made of other columns. `values` is as in `from_columns`."""
        table = Dataset.from_columns(columns, name=self.name, notes=self.notes, values=values)
        table.settings = {key: own for key, own in self.settings.items() if key != "rows" or len(table) == len(self)}
        table.file_order = self.file_order
        return table

    def with_settings(self, *, rows: str | np.ndarray | None = None, row_scaling: str | None = None) -> "Dataset":
        """The same table with just these `settings`. `rows` is a condition or a boolean mask."""
        table = copy.copy(self)
        table.settings = {key: own for key, own in (("rows", rows), ("row_scaling", row_scaling)) if own is not None}
        return table

    def named(self, name: str) -> "Dataset":
        """The same table under another name."""
        renamed = copy.copy(self)
        renamed.name = name
        return renamed

    def with_notes(self, notes: Sequence[str]) -> "Dataset":
        """The same table with other notes."""
        noted = copy.copy(self)
        noted.notes = tuple(notes)
        return noted

    def take(self, rows: Any) -> "Dataset":
        """The rows picked by a slice, indices, a boolean mask or a condition, in memory."""
        rows = rows_where(self.columns, rows) if isinstance(rows, str) else rows
        try:
            columns = [column.take(rows if isinstance(rows, slice) else np.ravel(rows)) for column in self.columns]
        except IndexError as error:
            raise InputError(f"The rows must be indices below {len(self):,}, or a mask of that many.") from error
        return Dataset.from_columns(columns, name=self.name)


def assign_roles(columns: Sequence[Column], roles: Mapping[str, Any]) -> list[Column]:
    """The columns with the named ones in new roles. A new time column turns the earlier one into a label."""
    require_columns(columns, roles)
    kinds = {column.name: column.kind for column in columns}
    for name, role in roles.items():
        require_one_of("role", role, ROLES)
        if role == "time" and kinds[name] == "text":
            raise InputError(f"Column '{name}' holds text, so it cannot be the time. Make it a label.")
        if role == "place" and kinds[name] != "number":
            raise InputError(f"Column '{name}' does not hold numbers, so it cannot be a coordinate. Make it a label.")
    if list(roles.values()).count("time") > 1:
        raise InputError("Only one column can be the time.")
    displaced = {c.name: "label" for c in columns if c.role == "time" and "time" in roles.values()}
    wanted: dict[str, Any] = {**displaced, **roles}
    # To give a column any role answers the doubt about it.
    settled = [replace(c, reason="") if c.name in roles and c.reason == MAY_BE_CLASSES else c for c in columns]
    return [replace(c, role=wanted[c.name]) if c.name in wanted else c for c in settled]


def as_dataset(data: Any, *, warn: bool = True, targets: Collection[str] = ()) -> Dataset:
    """A Dataset from a Dataset, a data frame (with the default roles) or any 2-D array (all features).

    With `warn`, a warning names each of a data frame's columns of numbers that is neither a feature nor among
    the `targets`, and says why.
    """
    if isinstance(data, Dataset):
        return data
    if not hasattr(data, "columns"):
        return Dataset(data)
    names = list(data.columns)
    if len(set(names)) < len(names):
        raise InputError("The data frame repeats a column name. Give each column its own.")
    if names == list(range(len(names))):
        return Dataset(data)
    columns = suggest_roles([Column.of(str(name), data[name]) for name in names])
    if warn and (
        notes := role_notes([column for column in columns if column.kind == "number" and column.name not in targets])
    ):
        advice = "To train on every column of a frame of numbers, pass sv.Dataset(frame, names=frame.columns)."
        warnings.warn(f"{' '.join(notes)} {advice}", stacklevel=2)
    return Dataset.from_columns(columns, notes=role_notes(columns, texts=True))


def as_features(column: Column) -> Iterator[Column]:
    """The numeric columns that stand for a column: itself, or one 'column=category' indicator per category."""
    if column.kind == "date":
        raise InputError(f"Column '{column.name}' holds dates, which cannot be a feature. Make it the time or a label.")
    if not isinstance(column.cells, Categories):
        yield column
        return
    if len(column.cells.names) > MAX_ONE_HOT:
        raise InputError(
            f"Column '{column.name}' has {len(column.cells.names):,} different values, and a feature can have at most "
            f"{MAX_ONE_HOT} categories. Keep it as a label."
        )
    for category in column.cells.names:
        yield indicator(column, category)


def indicator(column: Column, category: str) -> Column:
    """1 where a column holds `category`, 0 where it holds another, and missing where it is empty."""
    groups = column.categories
    cells = np.append(groups.names == category, np.nan)[groups.codes]
    name = f"{column.name}={category}"
    return Column(
        name, cells, reason=INDICATOR, weight=column.weight, derived_from=Feature(name, column.name, category)
    )


def require_finite(values: np.ndarray, names: Sequence[str], first_row: int = 0) -> None:
    """Refuse infinities, and values so large that their squares are."""
    flat = values.reshape(-1) if values.flags.c_contiguous else values
    # Most tables pass this one quick test. Those with missing values need the two slower ones.
    if flat.ndim == 1 and float(np.einsum("i,i", flat, flat)) <= MAX_MAGNITUDE**2:
        return
    if max(abs(float(extreme.reduce(flat, axis=None))) for extreme in (np.fmin, np.fmax)) > MAX_MAGNITUDE:
        row, feature = np.argwhere(np.abs(values, dtype=float) > MAX_MAGNITUDE)[0]
        what = "infinite" if np.isinf(values[row, feature]) else f"too large ({values[row, feature]:g})"
        raise InputError(
            f"The value in row {first_row + row + 1:,} of '{names[feature]}' is {what}. "
            "Correct it, or leave the cell empty to mark it as missing."
        )


def _as_matrix(values: Any) -> np.ndarray:
    try:
        matrix = np.asarray(values)
        if matrix.dtype.kind in "cMm":
            raise TypeError(f"they are {matrix.dtype}")
        matrix = matrix if matrix.dtype in (np.float32, np.float64) else matrix.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The data must be a table of real numbers ({error}).") from error
    if matrix.ndim != 2:
        raise InputError(f"The data must be rows x features, but its shape is {matrix.shape}. Reshape it to 2-D.")
    return np.where(values.mask, np.nan, matrix) if isinstance(values, np.ma.MaskedArray) else matrix


def _stack(features: Sequence[Column]) -> np.ndarray | LazyMatrix:
    lazy = [feature.cells for feature in features if isinstance(feature.cells, LazyColumn)]
    if len(lazy) == len(features):
        return LazyMatrix(lazy[0].source, tuple(cells.index for cells in lazy))
    arrays = [feature.array() for feature in features]
    single = all(array.dtype == np.float32 for array in arrays)
    matrix = np.empty((len(arrays[0]), len(arrays)), np.float32 if single else float)

    def fill(rows: slice) -> None:
        matrix[rows] = np.array([array[rows] for array in arrays]).T

    list(map_chunks(fill, len(matrix), max(256, 2**17 // len(arrays))))
    return matrix
