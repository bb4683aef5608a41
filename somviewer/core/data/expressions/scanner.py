"""Moving through the text of an expression."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from somviewer.core.data.expressions import literals
from somviewer.core.errors import InputError

_BLANKS = re.compile(r"\s*")


class Scanner:
    """`at` is the place reached in `text`."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str) or not text.strip():
            raise InputError(f"Type a condition such as year >= 2000 or a formula such as gdp / pop, not {text!r}.")
        self.text, self.at = text.strip(), 0
        # What parts the items of the list that is being read, if any.
        self._separator = ""

    @property
    def rest(self) -> str:
        self.at = self._after_blanks(self.at)
        return self.text[self.at :]

    def take(self, pattern: str | re.Pattern[str]) -> str:
        """The next text if it matches, else ''."""
        match = (re.compile(pattern, re.I) if isinstance(pattern, str) else pattern).match(self.rest)
        self.at += match.end() if match else 0
        return match[0] if match else ""

    def expect(self, pattern: str | re.Pattern[str], what: str) -> None:
        if not self.take(pattern):
            raise self.unexpected(what)

    def unexpected(self, what: str) -> InputError:
        found = f"not '{self.rest[:30]}'" if self.rest else "but the text ends"
        after = f"After '{self.text[max(0, self.at - 40) : self.at].strip()}'" if self.at else "At the start"
        return InputError(f"{after} there should be {what}, {found}.")

    def ends(self) -> Iterator[int]:
        """Where a text without quotes that starts here could end, nearest first."""
        pattern = re.compile(rf"\s+(?:and|or)(?![^\s(])|\s*[&|){self._separator}]|$", re.I)
        return (match.start() for match in pattern.finditer(self.text, self._after_blanks(self.at) + 1))

    def nearest_end(self) -> int:
        """The first end outside the text's own brackets."""
        ends = (end for end in self.ends() if self.text.count("(", self.at, end) <= self.text.count(")", self.at, end))
        return next(ends, len(self.text))

    def bracketed(self, start: int) -> tuple[int, str]:
        """The end of the bracket that opens just before `start`, and its text outside inner brackets and quotes."""
        depth = 1
        own: list[str] = []
        for token in re.compile(r'`[^`]*`|"[^"]*"|.', re.S).finditer(self.text, start):
            depth += (token[0] == "(") - (token[0] == ")")
            if not depth:
                return token.end(), "".join(own)
            own.append(token[0] if depth == len(token[0]) == 1 else "_")
        return len(self.text), "".join(own)

    def _number_here(self) -> re.Match[str] | None:
        pattern = literals.NUMBER_WITHOUT_COMMA if self._separator == "," else literals.NUMBER
        return pattern.match(self.text, self._after_blanks(self.at))

    def _after_blanks(self, place: int) -> int:
        return match.end() if (match := _BLANKS.match(self.text, place)) else place

    @contextmanager
    def _parted_by(self, separator: str) -> Iterator[None]:
        outer, self._separator = self._separator, separator
        try:
            yield
        finally:
            self._separator = outer
