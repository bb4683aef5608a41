"""Picking rows by a condition, and finding them by a condition or by their text."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.data.expressions import literals
from somviewer.core.data.expressions.operations import Node, compute, text_test
from somviewer.core.data.expressions.syntax import AND, NOT, OR, SIGN, Parser
from somviewer.core.data.expressions.vocabulary import Computed, Vocabulary
from somviewer.core.errors import InputError

CONDITION_HELP = (
    "year >= 2000 and (country = China or country = India)\n"
    "not status = fault\n"
    "continent in (Asia, Europe)\n"
    "time between 2024-03-01 and 2024-03-31\n"
    "name contains north\n"
    "income is missing\n"
    "gdp / pop > 2.5"
)


def rows_where(columns: Sequence[Column], condition: str) -> np.ndarray:
    """Whether each row meets a condition such as 'year >= 2000 and not country = China'.

    A comparison never holds for a missing value, and neither does its `not`. 'row' is the row's number, from 1.
    """
    parser = Parser(condition, vocabulary := _with_row_numbers(columns))
    return compute(parser.condition(parser.parse()), vocabulary) == 1


def renamed_condition(columns: Sequence[Column], condition: str, names: Mapping[str, str]) -> str:
    """A condition on these columns, for when some of them have taken new `names`. One that is faulty stays as it is."""
    try:
        (parser := Parser(condition, _with_row_numbers(columns))).parse()
    except InputError:
        return condition
    return parser.spelled_out(lambda name: names.get(name, name))


def _with_row_numbers(columns: Sequence[Column]) -> Vocabulary:
    return Vocabulary(columns, {"row": lambda: Column("row", np.arange(1.0, len(columns[0].cells) + 1))})


def rows_found(columns: Sequence[Column], query: str, computed: Computed | None = None) -> np.ndarray:
    """`rows_where` for a search box.

    The start of a column's name is enough, `computed` columns can be named too, and in place of a comparison there may
    be a row's number or a part of any of its texts.
    """
    vocabulary = Vocabulary(columns, computed)
    # The list stays as it is while the next term is being typed.
    query = re.sub(r"^\s+and\s+(?=\S)|(?<=\S)\s+and\s+$", "", query)
    return compute(_QueryParser(query, vocabulary, columns).parse(), vocabulary) == 1


class _QueryParser(Parser):
    def __init__(self, text: str, vocabulary: Vocabulary, columns: Sequence[Column]) -> None:
        super().__init__(text, vocabulary)
        self._columns, self._beginning = columns, vocabulary.beginning
        self._is_calculating = False

    def abbreviated(self, typed: str) -> list[str]:
        return [] if NOT.fullmatch(typed) else self._beginning(typed)

    def check_value(self, column: Column, sign: str, value: str) -> None:
        if sign == "=":
            super().check_value(column, sign, value)

    def atom(self) -> Node:
        outer, self._is_calculating = self._is_calculating, True
        try:
            return super().atom()
        finally:
            self._is_calculating = outer

    def negation(self) -> Node:
        if self._is_calculating or not self.rest:
            return super().negation()
        start, literal = self.at, re.split(r"\s+and\s+", self.rest)[0]
        # A text that the table holds is looked for as it is, though it has 'or', 'not' or brackets in it.
        if not SIGN.search(literal) and (node := self._term(literal)).value.any():
            self.at += len(literal)
            return node
        if self.rest.startswith("(") and self._is_boundary(self.bracketed(start + 1)[0]):
            self.at += 1
            node = self.either()
            self.expect(r"\)", "')'")
            return node
        if (quote := literals.QUOTED.match(self.rest)) and self._is_boundary(start + quote.end()):
            self.at += quote.end()
            return self._term(literals.unquoted(quote[0]))
        return self._comparison_or_term(literal)

    def _comparison_or_term(self, literal: str) -> Node:
        start, term = self.at, self.text[self.at : self.nearest_end()]
        try:
            node = self.condition(super().negation())
            if not self._is_boundary(self.at):
                raise self.unexpected("an operator, 'and' or 'or'")
            return node
        except InputError:
            # What came before the fault shows whether a condition was meant.
            is_condition = SIGN.search(term) or re.search(r"\s(is|in|between|contains)\b", self.text[start : self.at])
            for text in dict.fromkeys([literal, term]):
                if (node := self._term(text)).value.any():
                    self.at = start + len(text)
                    return node
            if is_condition or any(word.match(term) for word in (NOT, AND, OR)) or term[0] in "()":
                raise
            self.at = start + len(term)
            return node

    def _is_boundary(self, place: int) -> bool:
        rest = self.text[place:].lstrip()
        return rest[:1] in ("", ")") or bool(AND.match(rest) or OR.match(rest))

    def _term(self, term: str) -> Node:
        """The rows that have the term as their number, as a numeric label, or within a text."""
        found, wanted = np.zeros(len(self._columns[0].cells), bool), term.casefold()
        for column in self._columns:
            if isinstance(column.cells, Categories):
                found |= (text_test(column.cells, lambda text: wanted in text) == 1)[column.cells.codes]
            elif column.role == "label" and column.kind == "number" and term.isdecimal():
                found |= column.array() == float(term)
        if (digits := term.replace(",", "")).isdecimal() and len(digits) < 15 and 1 <= int(digits) <= len(found):
            found[int(digits) - 1] = True
        return Node("rows", value=found)
