"""A table's calculated columns: adding and removing them, and making them again in another table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from somviewer.core.data.columns import Column, name_key
from somviewer.core.data.expressions.formulas import Formula
from somviewer.core.data.lazy import LazyColumn, RowSource
from somviewer.core.errors import InputError
from somviewer.core.wording import listed


@dataclass(frozen=True)
class Calculation:
    """A column's name and the text of its `Formula`."""

    name: str
    formula: str


def with_formula(columns: Sequence[Column], name: str, typed: str) -> list[Column]:
    """The columns with a calculated one at their end, or with a new formula for the calculated one of that name."""
    if not isinstance(name, str) or not (name := name.strip()):
        raise InputError("A calculated column needs a name.")
    place = next((index for index, column in enumerate(columns) if column.name == name), len(columns))
    if place < len(columns) and not columns[place].formula:
        raise InputError(f"The data has a column '{name}' already. Give the calculated one another name.")
    formula = Formula.read(typed, columns)
    if later := [c.name for c in columns[place:] if c.formula and c.name in formula.sources]:
        raise InputError(f"The formula of '{name}' cannot use {listed(later)}, which is not calculated before it.")
    column = columns[place] if place < len(columns) else Column(name, np.empty(0))
    result = recalculated([*columns[:place], replace(column, formula=formula.text), *columns[place + 1 :]])
    if np.isnan(result[place].array()).all():
        raise InputError(f"The formula '{typed}' has a result in no row. Look for a division by 0 or an empty column.")
    return result


def without_formula(columns: Sequence[Column], removed: Column) -> list[Column]:
    if not removed.formula:
        raise InputError(f"'{removed.name}' is not calculated, so it cannot be removed. Give it the role 'ignored'.")
    if users := [c.name for c in columns if c.formula and removed.name in Formula(c.formula).sources]:
        raise InputError(f"'{removed.name}' is used by the formula of {listed(users)}. Change or remove that first.")
    return [column for column in columns if column is not removed]


def recalculated(columns: Sequence[Column]) -> list[Column]:
    """The columns with each formula worked out anew, as it must be once the cells that it reads have changed."""
    if not any(column.formula for column in columns):
        return list(columns)
    known = {column.name: column for column in columns if not column.formula}
    for column in columns:
        if column.formula:
            known[column.name] = replace(column, cells=Formula(column.formula).values([*known.values()]))
    return _in_one_source([known[column.name] for column in columns])


def calculations(columns: Sequence[Column], wanted: Sequence[str] = ()) -> tuple[Calculation, ...]:
    """The formulas that the `wanted` columns need, by default the features, each after those that it uses."""
    formulas = {column.name: column.formula for column in columns if column.formula}
    ordered: dict[str, None] = {}

    def visit(names: Iterable[str]) -> None:
        for name in names:
            if (formula := formulas.get(name)) and name not in ordered:
                visit(Formula(formula).sources)
                ordered[name] = None

    visit(wanted or (column.name for column in columns if column.role == "feature"))
    return tuple(Calculation(name, formulas[name]) for name in ordered)


def renamed_calculations(made: Iterable[Calculation], names: Mapping[str, str]) -> tuple[Calculation, ...]:
    return tuple(Calculation(names.get(c.name, c.name), Formula(c.formula).renamed(names).text) for c in made)


def sources_of(wanted: Sequence[Calculation]) -> tuple[str, ...]:
    """The columns that a table needs for these calculations."""
    made = {each.name for each in wanted}
    return tuple(dict.fromkeys(name for each in wanted for name in Formula(each.formula).sources if name not in made))


def with_calculations(columns: Sequence[Column], wanted: Sequence[Calculation]) -> list[Column]:
    """The columns with each calculation made whose sources they have, in place of any other column of its name."""
    known = {column.name: column for column in columns}
    changed: set[str] = set()
    for each in wanted:
        formula, own = Formula(each.formula), known.get(each.name)
        if own and own.formula == each.formula and not changed.intersection(formula.sources):
            continue
        if set(map(name_key, formula.sources)) <= set(map(name_key, known)):
            known[each.name] = Column(each.name, formula.values([*known.values()]), formula=each.formula)
            changed.add(each.name)
    return _in_one_source([*known.values()]) if changed else list(columns)


def _in_one_source(columns: list[Column]) -> list[Column]:
    """Features that stay in their file can only do so together, so calculated ones join their source."""
    lazy = {c: c.cells for c in columns if isinstance(c.cells, LazyColumn) and not c.formula}
    if not lazy:
        return columns
    stored = next(iter(lazy.values())).source
    stored = stored.stored if isinstance(stored, _Widened) else stored
    calculated = [column for column in columns if column.formula]
    source = _Widened(stored, np.column_stack([column.array() for column in calculated]))
    places = {column: cells.index for column, cells in lazy.items()}
    places |= {column: index for index, column in enumerate(calculated, stored.shape[1])}
    return [replace(c, cells=LazyColumn(source, places[c])) if c in places else c for c in columns]


@dataclass(frozen=True, eq=False)
class _Widened:
    stored: RowSource
    added: np.ndarray

    @property
    def shape(self) -> tuple[int, int]:
        return self.stored.shape[0], self.stored.shape[1] + self.added.shape[1]

    def read(self, rows: slice | np.ndarray) -> np.ndarray:
        return np.hstack([self.stored.read(rows), self.added[rows]])
