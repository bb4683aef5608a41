"""The columns that an expression may name, and how a typed name finds one."""

import difflib
from collections.abc import Callable, Collection, Mapping, Sequence

from somviewer.core.caching import cached_property
from somviewer.core.data.columns import Column, name_key
from somviewer.core.errors import InputError
from somviewer.core.wording import listed

Computed = Mapping[str, Callable[[], Column]]
_MOST_SUGGESTED_FROM = 20_000


class Vocabulary:
    """A table's columns, and `computed` ones that are made only when named. The table's own go first."""

    def __init__(self, columns: Sequence[Column], computed: Computed | None = None) -> None:
        self.rows = len(columns[0].cells)
        self._columns = {column.name: column for column in columns}
        self._computed = computed or {}
        self._alike: dict[str, list[str]] = {}
        for name in self._columns:
            self._alike.setdefault(name_key(name), []).append(name)
        for name in self._computed:
            self._alike.setdefault(name_key(name), [name])

    @cached_property
    def longest(self) -> int:
        """No typed name is longer than this, with room for doubled blanks."""
        return max(map(len, self._alike)) + 8

    def named(self, typed: str) -> list[str]:
        """The columns of that name. Letter case counts only between columns that differ in nothing else."""
        alike = self._alike.get(name_key(typed), [])
        return [typed] if typed in alike else alike

    def beginning(self, typed: str) -> list[str]:
        key = name_key(typed)
        return [name for other, names in self._alike.items() if key and other.startswith(key) for name in names]

    def column(self, typed: str) -> Column:
        name = only(typed, self.named(typed) or self.refuse(typed))
        if name not in self._columns:
            self._columns[name] = self._computed[name]()
        return self._columns[name]

    def refuse(self, typed: str) -> list[str]:
        names = [name for names in self._alike.values() for name in names]
        hint = suggestion(typed, names) or f"The columns are {listed(names)}."
        raise InputError(f"No column is named '{typed}'. {hint}")


def only(typed: str, names: Sequence[str]) -> str:
    if len(names) > 1:
        raise InputError(f"'{typed}' could be {listed(names, 3)}. Type the whole name.")
    return names[0]


def suggestion(typed: str, known: Collection[str]) -> str:
    """'Did you mean ...?' with the nearest of the known texts, or '' if none is near."""
    if len(known) > _MOST_SUGGESTED_FROM:
        return ""
    folded, key = {text.casefold(): text for text in known}, typed.casefold()
    near = [text for text in folded if text.startswith(key)] or difflib.get_close_matches(key, folded, 1)
    return f"Did you mean '{folded[near[0]]}'?" if near else ""
