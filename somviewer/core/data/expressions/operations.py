"""What a parsed expression computes.

A condition is 1, 0 or NaN per row. NaN is "unknown": a comparison with a missing value is neither true nor false, and
neither is its `not`.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Categories, Column, class_key
from somviewer.core.data.expressions.literals import NUMBER, typed_date, typed_number
from somviewer.core.data.expressions.vocabulary import Vocabulary
from somviewer.core.errors import InputError

_CHUNK_ROWS = 2**16


@dataclass(frozen=True)
class Node:
    """`operation` on `operands`. The leaves "column", "number", "text" and "rows" (a mask) hold a `value`."""

    operation: str
    operands: tuple["Node", ...] = ()
    value: Any = None

    @property
    def is_condition(self) -> bool:
        return self.operation in (*COMPARISONS, *_LOGIC, "missing", "rows")


def _connective(deciding: int) -> Callable[[Any, Any], np.ndarray]:
    """`and` or `or`: one operand with the deciding value settles it, even if the other is unknown."""
    return lambda a, b: np.where((a == deciding) | (b == deciding), deciding, (a + b) * 0 + 1 - deciding)


def _whole_units(dates: np.ndarray, unit: str, since: str) -> np.ndarray:
    return (dates.astype(f"M8[{unit}]") - dates.astype(f"M8[{since}]")) / np.timedelta64(1, unit)  # type: ignore[call-overload]


def _days(dates: np.ndarray) -> np.ndarray:
    return (dates - np.datetime64(0, "D")) / np.timedelta64(1, "D")


COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "contains": operator.contains,
}  # fmt: skip
_LOGIC: dict[str, Callable[..., Any]] = {"and": _connective(0), "or": _connective(1), "not": lambda a: 1 - a}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "negative": np.negative,
    "^": lambda a, b: np.where(np.isnan(a + b), np.nan, np.power(a, b)),
}  # fmt: skip
_OF_DATES: dict[str, Callable[..., Any]] = {
    "year": lambda dates: (dates.astype("M8[Y]") - np.datetime64("1970")) / np.timedelta64(1, "Y") + 1970,
    "month": lambda dates: _whole_units(dates, "M", "Y") + 1,
    "day": lambda dates: _whole_units(dates, "D", "M") + 1,
    "hour": lambda dates: _whole_units(dates, "h", "D"),
    "weekday": lambda dates: (_days(dates.astype("M8[D]")) + 3) % 7 + 1,
}
_OF_ONE: dict[str, Callable[..., Any]] = {
    "abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log, "ln": np.log, "log10": np.log10, "log2": np.log2,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "floor": np.floor, "ceil": np.ceil,
    "round": lambda a: np.trunc(a + np.copysign(0.5, a)),
}  # fmt: skip
_OF_SEVERAL: dict[str, Callable[..., Any]] = {
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
    "mean": lambda *values: sum(values) / len(values),
    "mod": np.mod,
    "if": lambda test, then, otherwise: np.where(np.isnan(test), np.nan, np.where(test, then, otherwise)),
}
_OF_NUMBERS = _LOGIC | _ARITHMETIC | _OF_ONE | _OF_SEVERAL
# How many values each function takes; None is two or more.
FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys([*_OF_ONE, *_OF_DATES], 1), **dict.fromkeys(_OF_SEVERAL), "mod": 2, "if": 3
}  # fmt: skip

# Gives a range of rows' values, or one value for all.
Values = Callable[[slice], Any]


def compute(node: Node, vocabulary: Vocabulary) -> np.ndarray:
    """One float per row."""
    result = np.empty(vocabulary.rows)

    def fill(rows: slice) -> None:
        with np.errstate(all="ignore"):
            result[rows] = values(rows)

    try:
        values = _numbers(node, vocabulary)
        list(map_chunks(fill, len(result), _CHUNK_ROWS))
    except RecursionError:
        raise InputError("This is too long. Split it into several steps.") from None
    return result


def text_test(cells: Categories, test: Callable[[str], object]) -> np.ndarray:
    """Whether each distinct text passes in lower case, with one more entry, NaN, for the code of an empty cell."""
    parts = map_chunks(lambda part: [test(text.casefold()) for text in cells.names[part]], len(cells.names), 20_000)
    return np.concatenate([*parts, [np.nan]])


def _numbers(node: Node, vocabulary: Vocabulary) -> Values:
    operation, operands = node.operation, node.operands
    if operation == "number":
        return lambda _: node.value
    if operation == "rows":
        return lambda rows: node.value[rows].astype(float)
    if operation == "text":
        raise InputError(f"A number is needed where '{node.value}' stands.")
    if column := _column(node, vocabulary):
        if column.kind == "date":
            raise InputError(f"'{column.name}' holds dates. Use a part such as year(...), or subtract another date.")
        if column.kind == "text":
            raise InputError(f"'{column.name}' holds text, which can be compared but not calculated with.")
        return lambda rows: np.asarray(column.cells[rows], float)
    if operation == "missing":
        return _missing(operands[0], vocabulary)
    if operation in COMPARISONS:
        return _comparison(node, vocabulary)
    if operation in _OF_DATES:
        dates = _dates(operands[0], vocabulary, f"{operation}() needs a column of dates")
        return lambda rows: _OF_DATES[operation](dates(rows))
    if operation == "-" and "date" in (_kind(operands[0], vocabulary), _kind(operands[1], vocabulary)):
        end, start = (_dates(each, vocabulary, "A date can only be subtracted from a date") for each in operands[:2])
        rest = [_numbers(each, vocabulary) for each in operands[2:]]
        return lambda rows: (end(rows) - start(rows)) / np.timedelta64(1, "D") - sum(each(rows) for each in rest)
    function, parts = _OF_NUMBERS[operation], [_numbers(each, vocabulary) for each in operands]
    if operation in FUNCTIONS or len(parts) == 1:
        return lambda rows: function(*(part(rows) for part in parts))
    return lambda rows: reduce(function, (part(rows) for part in parts))


def _column(node: Node, vocabulary: Vocabulary) -> Column | None:
    return vocabulary.column(node.value) if node.operation == "column" else None


def _kind(node: Node, vocabulary: Vocabulary) -> str:
    column = _column(node, vocabulary)
    return column.kind if column else "number"


def _described(node: Node) -> str:
    return "a calculation" if node.operands else f"{node.value:g}" if node.operation == "number" else f"'{node.value}'"


def _dates(node: Node, vocabulary: Vocabulary, need: str) -> Values:
    if (column := _column(node, vocabulary)) and column.kind == "date":
        return lambda rows: column.cells[rows]
    if node.operation == "text" and (date := typed_date(node.value)) is not None:
        return lambda _: date
    raise InputError(f"{need}, not {'with ' * need.startswith('Compare')}{_described(node)}.")


def _missing(node: Node, vocabulary: Vocabulary) -> Values:
    column = _column(node, vocabulary)
    if column and isinstance(cells := column.cells, Categories):
        return lambda rows: (cells.codes[rows] < 0).astype(float)
    values: Values = (lambda rows: column.cells[rows]) if column else _numbers(node, vocabulary)
    return lambda rows: np.isnan(values(rows)).astype(float)


def _comparison(node: Node, vocabulary: Vocabulary) -> Values:
    (left, right), compare = node.operands, COMPARISONS[node.operation]
    column, other = _column(left, vocabulary), _column(right, vocabulary)
    kinds = _kind(left, vocabulary), _kind(right, vocabulary)
    if column and right.operation == "text" and (kinds[0] == "text" or node.operation == "contains"):
        cells, wanted = column.categories, right.value.casefold()
        passes = text_test(cells, lambda text: compare(text, wanted))
        return lambda rows: passes[cells.codes[rows]]
    if node.operation == "contains":
        raise InputError("'contains' stands between a column and a text.")
    if column and other and kinds == ("text", "text"):
        return _texts_compared(compare, column.categories, other.categories)
    if "date" in kinds:
        need = f"Compare {_described(left if kinds[0] == 'date' else right)} with a date such as 2024-03-31"
        first, second = (_dates(each, vocabulary, need) for each in (left, right))
    else:
        if right.operation == "text":
            if not NUMBER.fullmatch(typed := class_key(right.value) if right.value.isalpha() else right.value):
                raise InputError(f"Compare {_described(left)} with a number, not with {_described(right)}.")
            right = Node("number", value=typed_number(typed))
        first, second = (_as_stored(each, vocabulary) for each in (left, right))

    def compared(rows: slice) -> np.ndarray:
        a, b = first(rows), second(rows)
        if "date" in kinds and not (column and other):
            # A typed date is a period: every time on a day equals that day.
            unit = (b if column else a).dtype
            a, b = a.astype(unit), b.astype(unit)
        return np.where(np.isnan(a) | np.isnan(b), np.nan, compare(a, b))

    return compared


def _as_stored(node: Node, vocabulary: Vocabulary) -> Values:
    """A column in its own precision, so that a single-precision 0.1 equals a typed 0.1."""
    column = _column(node, vocabulary)
    return (lambda rows: column.cells[rows]) if column and column.kind == "number" else _numbers(node, vocabulary)


def _texts_compared(compare: Callable[[Any, Any], Any], a: Categories, b: Categories) -> Values:
    ranks = Categories.of(text.casefold() for text in (*a.names, *b.names)).codes
    first, second = (np.append(part, np.nan) for part in np.split(ranks, [len(a.names)]))

    def compared(rows: slice) -> np.ndarray:
        x, y = first[a.codes[rows]], second[b.codes[rows]]
        return np.where(np.isnan(x + y), np.nan, compare(x, y))

    return compared
