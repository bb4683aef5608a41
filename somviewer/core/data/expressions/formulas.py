"""Columns that are calculated from others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column
from somviewer.core.data.expressions.operations import FUNCTIONS, compute
from somviewer.core.data.expressions.syntax import Parser
from somviewer.core.data.expressions.vocabulary import Vocabulary
from somviewer.core.errors import InputError
from somviewer.core.limits import MAX_MAGNITUDE

FORMULA_HELP = (
    "gdp / pop\n"
    "log10(body mass) - 2 * length ^ 2\n"
    "if(country = China, 1, 0)\n"
    "`850` / `900` for names that are numbers\n"
    f"Functions: {', '.join(FUNCTIONS)}"
)


@dataclass(frozen=True)
class Formula:
    """A calculation on a row's cells. `text` means the same for every table, since its odd names are in backticks."""

    text: str

    @classmethod
    def read(cls, typed: str, columns: Sequence[Column]) -> "Formula":
        """The formula that a user typed for these columns."""
        parser = Parser(typed, Vocabulary(columns))
        parser.parse()
        formula = cls(parser.spelled_out())
        if not formula.sources:
            raise InputError(f"The formula '{typed}' names no column, so it would be the same in every row.")
        return formula

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """The columns that it names."""
        parser = Parser(self.text)
        parser.parse()
        return tuple(dict.fromkeys(node.value for *_, node in parser.leaves if node.operation == "column"))

    def renamed(self, names: Mapping[str, str]) -> "Formula":
        """The same calculation after columns have taken new `names`."""
        parser = Parser(self.text)
        parser.parse()
        return Formula(parser.spelled_out(lambda name: names.get(name, name)))

    def values(self, columns: Sequence[Column]) -> np.ndarray:
        """One float per row: NaN where a source is missing, and where there is no result, as for 1 / 0 or log(-1)."""
        values = compute(Parser(self.text).parse(), Vocabulary(columns))
        values[np.abs(values) > MAX_MAGNITUDE] = np.nan
        return values
