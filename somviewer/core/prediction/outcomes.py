"""The columns to predict: which they are, and whether each holds classes or numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import BOOLEANS, Categories, Column, class_key, name_key
from somviewer.core.data.dataset import MAX_ONE_HOT, Dataset, as_dataset, require_finite
from somviewer.core.data.expressions.calculated import Calculation, calculations, sources_of, with_calculations
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.prediction.fingerprints import order_check
from somviewer.core.prediction.target import Target
from somviewer.core.wording import counted, listed

KINDS = ("classes", "numbers")
# Whole numbers are taken for class codes if there are at most this many, with this many rows each on average.
_MOST_CODES, _ROWS_PER_CODE = 20, 5


@dataclass(frozen=True, eq=False)
class Outcome:
    """A column to predict. `is_given` marks one that came as an array, and so is in no table.

    `spellings` are the names of the classes that a map has learned, which the column may write differently.
    """

    column: Column
    kind: str
    is_given: bool = False
    spellings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def groups(self) -> Categories:
        """Each row's class."""
        return self.column.categories.respelled(self.spellings or BOOLEANS * self.column.is_boolean, class_key)

    @property
    def is_known(self) -> np.ndarray:
        cells = self.column.cells
        return cells.codes >= 0 if isinstance(cells, Categories) else ~np.isnan(self.column.array())


def named_outcomes(data: Dataset, targets: Any = None) -> list[Outcome]:
    """`targets` is a column's name, several, or a mapping from each name to "classes", "numbers", None or its values.

    None stands for the columns with the role "target".
    """
    return [_outcome(data, name, given) for name, given in _as_mapping(data, targets).items()]


def split_outcomes(data: Any, targets: Any = None) -> tuple[Dataset, list[Outcome]]:
    """The data with none of the `targets` among its features, and those targets."""
    data = as_dataset(data, targets=targets if isinstance(targets, list | tuple | Mapping) else [str(targets)])
    outcomes = named_outcomes(data, targets)
    names = {each.name for each in outcomes}
    roles = {column.name: "target" for column in data.with_role("feature") if column.name in names}
    data = data.with_roles(roles) if roles else data
    if names and (used := sorted(names & columns_used(calculations(data.columns)))):
        raise InputError(
            f"A feature is calculated from {listed(used)}, and would give that target away. "
            "Remove the calculated column, or make it a label."
        )
    return data, outcomes


def outcome_in(matched: Dataset, target: Target) -> Outcome | None:
    """The target's true values, if the table has them or their sources, or is the one for which they were given."""
    if target.given is not None and order_check(matched) == target.given_order:
        return Outcome(target.column(target.name, target.given), target.kind, True, target.classes)
    named = [each for each in matched.columns if name_key(target.name) in map(name_key, (each.name, each.former_name))]
    column = next((each for each in named if each.name == target.name), named[0] if named else None)
    if column is None and target.calculations:
        made = with_calculations(matched.columns, target.calculations)
        column = next((replace(each, role="target") for each in made if each.name == target.name), None)
    if column is None or column.role == "feature" or (column.kind != "number" and not target.classes):
        return None
    outcome = Outcome(replace(column, name=target.name), target.kind, spellings=target.classes)
    return outcome if outcome.is_known.any() else None


def columns_used(formulas: Sequence[Calculation]) -> set[str]:
    return {*sources_of(formulas), *(each.name for each in formulas)}


def kind_of(column: Column) -> str:
    """Text holds classes, and so do a few whole numbers that repeat."""
    if column.kind == "text":
        return "classes"
    cells = column.array()
    known = cells[~np.isnan(cells)]
    if (known != np.floor(known)).any():
        return "numbers"
    codes = len(np.unique(known))
    return "classes" if codes <= 2 or codes <= min(_MOST_CODES, len(known) / _ROWS_PER_CODE) else "numbers"


def could_be_codes(known: np.ndarray) -> bool:
    """Whether numbers that were not taken for class codes might be some all the same."""
    most = min(MAX_ONE_HOT, len(known) / 2, max(_MOST_CODES, len(known) / 10))
    return bool((known == np.floor(known)).all()) and len(np.unique(known)) <= most


def checked_outcome(column: Column, kind: str | None = None, is_given: bool = False) -> Outcome:
    """The column as a target of that `kind`, by default its own. One that cannot be predicted is refused."""
    name, kind = column.name, kind or column.predict_as or None
    if column.kind == "date":
        raise InputError(f"'{name}' holds dates. A target must hold classes or numbers.")
    if kind is not None:
        require_one_of("kind of target", kind, KINDS)
    if column.kind == "text" and kind == "numbers":
        raise InputError(f"'{name}' holds text, so it can only be predicted as classes.")
    outcome = Outcome(column, kind or kind_of(column), is_given)
    known = outcome.is_known
    if isinstance(column.cells, Categories):
        distinct = len(np.unique(column.cells.codes[known]))
    else:
        require_finite(column.array()[:, None], [name])
        distinct = len(np.unique(column.array()[known]))
    if distinct < 2:
        raise InputError(f"'{name}' has {'only one' if distinct else 'no'} value, so there is nothing to learn.")
    if outcome.kind == "classes" and (distinct > MAX_ONE_HOT or distinct == known.sum() > _MOST_CODES):
        raise InputError(
            f"'{name}' has {distinct:,} different values in {counted(int(known.sum()), 'row')}. A target can have at "
            f"most {MAX_ONE_HOT} classes, and they must repeat. Choose another column."
        )
    return outcome


def _as_mapping(data: Dataset, targets: Any) -> Mapping[str, Any]:
    if targets is None:
        targets = [column.name for column in data.with_role("target")]
    if isinstance(targets, str):
        targets = [targets]
    if isinstance(targets, Iterable) and not hasattr(targets, "dtype"):
        names = list(targets)
        if all(isinstance(name, str) and name.strip() for name in names):
            return targets if isinstance(targets, Mapping) else dict.fromkeys(names)
    raise InputError('targets must be column names, such as ["fat"], or names with their values: {"fat": array}.')


def _outcome(data: Dataset, name: str, given: Any) -> Outcome:
    if given is None or isinstance(given, str):
        return checked_outcome(data.column(name), given)
    if np.shape(given) != (len(data),):
        raise InputError(
            f"The target '{name}' has the shape {np.shape(given)}. Give one value for each of {len(data):,} rows."
        )
    cells = given.tolist() if isinstance(given, np.ma.MaskedArray) else given
    return checked_outcome(Column.of(name, cells, "target"), is_given=True)
