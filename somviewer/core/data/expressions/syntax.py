"""Reading an expression into a tree.

    either     = both {"or" both}
    both       = negation {"and" negation}
    negation   = "not" negation | comparison
    comparison = sum {sign value} | sum ["not"] ("in" list | "between" value "and" value | "contains" value)
                 | sum "is" ["not"] "missing"
    sum        = product {("+" | "-") product}
    product    = power {("*" | "/") power}
    power      = ("+" | "-") power | atom ["^" power]
    atom       = column | number | date | function list | "(" either ")"

Names and texts need no quotes, so where one ends is settled by the table: the longest that it has wins. That is why no
parser that splits its input into tokens beforehand will do.
"""

import re
from collections.abc import Callable

from somviewer.core.data.columns import Column, class_key
from somviewer.core.data.expressions import literals
from somviewer.core.data.expressions.operations import FUNCTIONS, Node
from somviewer.core.data.expressions.scanner import Scanner
from somviewer.core.data.expressions.vocabulary import Vocabulary, only, suggestion
from somviewer.core.errors import InputError
from somviewer.core.wording import counted

OR, AND, NOT = (re.compile(each, re.I) for each in (r"or\b|\|\|?", r"and\b|&&?", r"not\b|!(?!=)"))
SIGN = re.compile(r"<=|>=|!=|==|<>|[<>=≤≥≠]")
WORD = re.compile(r"[^\W\d]\w*")
_KEYWORDS = r"(?:and|or|not|in|is|between|contains)\b"
_RESERVED = re.compile(rf"{_KEYWORDS}|inf|infinity", re.I)
_AFTER_NAME = re.compile(rf"\s*(?:[-+*/^<>=!≤≥≠),;&|]|$)|\s+{_KEYWORDS}", re.I)
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "×": "*", "÷": "/"}


class Parser(Scanner):
    """Without a `vocabulary`, a name is one word or is in backticks, and a text is in quotes."""

    def __init__(self, text: str, vocabulary: Vocabulary | None = None) -> None:
        super().__init__(text)
        self.vocabulary = vocabulary
        # Where each name and each text stands.
        self.leaves: list[tuple[int, int, Node]] = []

    def parse(self) -> Node:
        try:
            node = self.either()
        except RecursionError:
            raise InputError("This is nested too deeply. Split it into several steps.") from None
        if self.rest:
            raise self.unexpected("an operator, 'and' or 'or'")
        return node

    def spelled_out(self, rename: Callable[[str], str] = str) -> str:
        """The parsed text with the quotes that let it be read without its table."""
        text = self.text
        for start, end, node in reversed(self.leaves):
            word = spelled(rename(node.value)) if node.operation == "column" else literals.quoted(node.value, '"')
            text = text[:start] + word + text[end:]
        return text

    def either(self) -> Node:
        return self._joined("or", OR, lambda: self._joined("and", AND, self.negation))

    def negation(self) -> Node:
        if not self._name_here()[1] and self.take(NOT):
            return Node("not", (self.condition(self.negation()),))
        return self._comparison()

    def condition(self, node: Node) -> Node:
        if not node.is_condition:
            what = f"'{node.value}'" if node.operation in ("column", "text") else "A number"
            raise InputError(f"{what} alone is not a condition. Compare it with something, by =, !=, < or >.")
        return node

    def abbreviated(self, typed: str) -> list[str]:
        """The columns for which this part of a name may stand."""
        return []

    def check_value(self, column: Column, sign: str, value: str) -> None:
        """Called for a text without quotes that the column does not hold, which is most likely mistyped."""
        if sign in ("=", "!="):
            hint = suggestion(value, column.categories.names) or "If you mean just that, put it in quotes."
            raise InputError(f"No row has '{value}' in '{column.name}'. {hint}")

    def _joined(self, word: str, pattern: re.Pattern[str], part: Callable[[], Node]) -> Node:
        parts = [part()]
        while self.take(pattern):
            parts.append(part())
        return parts[0] if len(parts) == 1 else Node(word, tuple(map(self.condition, parts)))

    def _comparison(self) -> Node:
        left = self._sum()
        if word := self.take(r"is(\s+not)?\b"):
            self.expect(r"(missing|empty|null)\b", "'missing'")
            return _negated(Node("missing", (left,)), len(word) > 2)
        if word := self.take(r"(not\s+)?(in|between|contains)\b").lower():
            return _negated(self._worded(left, word.split()[-1]), word.startswith("not"))
        links = []
        while sign := self.take(SIGN):
            sign = _SPELLINGS.get(sign, sign)
            links.append(Node(sign, (left, right := self._value(left, sign))))
            left = right
        return Node("and", tuple(links)) if len(links) > 1 else links[0] if links else left

    def _worded(self, left: Node, word: str) -> Node:
        if word == "contains":
            return Node(word, (left, self._value(left, word)))
        if word == "in":
            values = self._list(lambda: self._value(left, "="))
            return Node("or", tuple(Node("=", (left, value)) for value in values))
        least = self._value(left, ">=")
        self.expect(AND, "'and'")
        return Node("and", (Node(">=", (left, least)), Node("<=", (left, self._value(left, "<=")))))

    def _value(self, left: Node, sign: str) -> Node:
        """What `left` is compared with."""
        if not self.rest or self.rest[0] in f"){self._separator}":
            raise self.unexpected("a value")
        column = self.vocabulary.column(left.value) if self.vocabulary and left.operation == "column" else None
        is_text = bool(column and (column.kind != "number" or sign == "contains"))
        known = self._known_value(column) if column and column.kind == "text" else 0
        if not known and (quote := literals.QUOTED.match(self.rest)) and quote[0][0] != "`":
            value = literals.unquoted(quote[0])
            if is_text or not (self.vocabulary and self.vocabulary.named(value)):
                return self._leaf("text", value, self.at + quote.end())
        end = known or self.nearest_end()
        value = self.text[self.at : end]
        if column and is_text and not value.startswith("`"):
            if known or sign == "contains" or not self._names_its_like(value, column):
                if column.kind == "text" and not known:
                    self.check_value(column, sign, value)
                return self._leaf("text", value, end)
        elif column and WORD.fullmatch(value) and not (literals.NUMBER.match(value) or self._name_here()[1]):
            if class_key(value) in ("0", "1"):
                return self._leaf("text", value, end)
            raise InputError(f"Compare '{column.name}' with a number, not with '{value}'.")
        # Alone after a sign, a number is one even if a column has it as its name.
        number = self._number_here()
        return self._number() if number and number.end() == end else self._sum()

    def _names_its_like(self, typed: str, column: Column) -> bool:
        assert self.vocabulary
        return bool(self.vocabulary.named(typed)) and self.vocabulary.column(typed).kind == column.kind

    def _known_value(self, column: Column) -> int:
        """The end of the longest text here that the column holds, or 0."""
        ends = {self.text[self.at : end].casefold(): end for end in self.ends()}
        return max(map(ends.__getitem__, ends.keys() & map(str.casefold, column.categories.names)), default=0)

    def _sum(self) -> Node:
        return self._chain(r"[-+−]", lambda: self._chain(r"\*(?!\*)|[/×÷]", self._power))

    def _chain(self, signs: str, part: Callable[[], Node]) -> Node:
        """Operations from left to right. A run of the same one is a single node, so that a long sum stays shallow."""
        node, previous = part(), ""
        while sign := self.take(signs):
            sign = _SPELLINGS.get(sign, sign)
            node, previous = Node(sign, (*(node.operands if sign == previous else (node,)), part())), sign
        return node

    def _power(self) -> Node:
        if not self._name_here()[1] and (sign := self.take(r"[-+−]")):
            node = self._power()
            if sign == "+":
                return node
            return Node("number", value=-node.value) if node.operation == "number" else Node("negative", (node,))
        base = self.atom()
        return Node("^", (base, self._power())) if self.take(r"\^|\*\*") else base

    def atom(self) -> Node:
        end, names = self._name_here()
        call, number = re.match(rf"({WORD.pattern})\s*\(", self.rest), self._number_here()
        if call and call[1].lower() in FUNCTIONS and end < self.at + call.end():
            return self._call(self.take(WORD).lower())
        if names and not (number and end <= number.end()):
            return self._leaf("column", only(self.text[self.at : end], names), end)
        if date := self.take(literals.DATE):
            return Node("text", value=date)
        if number:
            if names and end == number.end() and self._is_column(number[0]):
                return self._leaf("column", only(number[0], names), end)
            return self._number()
        if quote := literals.QUOTED.match(self.rest):
            name = literals.unquoted(quote[0])
            name = self.vocabulary.column(name).name if self.vocabulary else name
            return self._leaf("column", name, self.at + quote.end())
        if self.take(r"\("):
            with self._parted_by(""):
                node = self.either()
            self.expect(r"\)", "')'")
            return node
        if call and not _RESERVED.fullmatch(call[1]):
            hint = suggestion(call[1], FUNCTIONS) or f"The functions are {', '.join(FUNCTIONS)}."
            raise InputError(f"No function or column is named '{call[1]}'. {hint}")
        if self.vocabulary and re.match(r"\w", self.rest) and not re.match(_KEYWORDS, self.rest, re.I):
            after = _AFTER_NAME.search(self.rest)
            self.vocabulary.refuse(self.rest[: after.start() if after else None])
        raise self.unexpected("a column or a number")

    def _is_column(self, typed: str) -> bool:
        """Whether a number that is also a column's name, as years and wavelengths are, means the column."""
        if re.match(rf"\s*(?:{SIGN.pattern}|(?:not|in|is|between)\b)", self.rest[len(typed) :], re.I):
            return True
        if self.vocabulary and self.vocabulary.named(typed):
            other = f"{typed}0" if "." in typed else f"{typed}.0"
            raise InputError(f"{typed} is both a column and a number. Type `{typed}` for the column, or {other}.")
        return False

    def _name_here(self) -> tuple[int, list[str]]:
        """The end of the longest name that starts here, and the columns that it fits."""
        rest = self.rest
        if not self.vocabulary:
            word = WORD.match(rest)
            return (self.at + word.end(), [word[0]]) if word and not _RESERVED.fullmatch(word[0]) else (0, [])
        for size in range(min(len(rest), self.vocabulary.longest), 0, -1):
            if rest[size - 1].isspace() or re.fullmatch(r"\w\w", rest[size - 1 : size + 1]):
                continue
            names = self.vocabulary.named(rest[:size])
            if names := names or (self.abbreviated(rest[:size]) if _AFTER_NAME.match(rest, size) else []):
                return self.at + size, names
        return 0, []

    def _leaf(self, operation: str, value: str, end: int) -> Node:
        self.leaves.append((self.at, end, node := Node(operation, value=value)))
        self.at = end
        return node

    def _number(self) -> Node:
        number = self._number_here()
        assert number
        self.at = number.end()
        return Node("number", value=literals.typed_number(number[0]))

    def _call(self, function: str) -> Node:
        wanted = FUNCTIONS[function]
        values = self._list(self.either, wanted == 1)
        if len(values) != wanted and (wanted or len(values) < 2):
            takes = counted(wanted, "value") if wanted else "2 or more values"
            raise InputError(f"{function}() takes {takes}, not {len(values)}.")
        return Node(function, (self.condition(values[0]), *values[1:]) if function == "if" else values)

    def _list(self, item: Callable[[], Node], is_single: bool = False) -> tuple[Node, ...]:
        """Items in brackets, parted by commas, or by semicolons where the comma is the decimal mark."""
        self.expect(r"\(", "'('")
        own = self.bracketed(self.at)[1]
        separator = ";" if ";" in own or (is_single and ", " not in own) else ","
        if separator == "," and ", " in own and (number := re.search(r"\d+,\d+", own)):
            raise InputError(f"'{number[0]}' could be one number or two. Part the values by ';' or by ', ' throughout.")
        with self._parted_by(separator):
            items = [item()]
            while self.take(separator):
                items.append(item())
        self.expect(r"\)", "')'")
        return tuple(items)


def spelled(name: str) -> str:
    """A column's name as an expression can always take it."""
    return name if WORD.fullmatch(name) and not _RESERVED.fullmatch(name) else literals.quoted(name, "`")


def _negated(node: Node, is_negated: bool) -> Node:
    return Node("not", (node,)) if is_negated else node
