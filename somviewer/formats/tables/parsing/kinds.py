"""Whether a column holds numbers, dates or text, judged from all of its cells."""

import re
from collections.abc import Collection
from typing import Literal

import numpy as np

from somviewer.core.caching import cached_property
from somviewer.core.data.roles import are_day_numbers, names_a_date, names_an_id
from somviewer.formats.tables.parsing.dates import NO_DATE, date_form
from somviewer.formats.tables.parsing.numbers import NumberForm, infinity, number_form
from somviewer.formats.tables.parsing.raw_column import EXACT_WHOLE, RawColumn
from somviewer.formats.tables.parsing.words import MISSING, by_shape, is_status

Kind = Literal["number", "date", "text"]
EMPTY, STATUS, WORD, TRUTH, NUMBER, DATE, CLOCK = range(7)
_TRUTH = {"true": 1.0, "false": 0.0, "wahr": 1.0, "falsch": 0.0}
# A column of numbers may hold this many different words, however often. More are a sign of labels.
_FEW_WORDS = 5


class Survey:
    """What each text of a column could be. The arrays have one entry per text of `cells`."""

    def __init__(self, name: str, cells: RawColumn, decimal: str | None = None) -> None:
        self.name, self.cells = name, cells
        size = len(cells.texts)
        self.sorts = np.full(size, WORD, np.int8)
        self.numbers = np.full(size, np.nan)
        self.dates = np.full((2, size), NO_DATE)
        # The mark in a number such as 1.234, which `numbers` takes for the decimal mark; else ''.
        self.doubts = np.full(size, "", "U1")
        # '<' or '>' for a number that is a limit, such as <0.05.
        self.bounds = np.full(size, "", "U1")
        self.marks: set[str] = set()
        self.symbols: set[str] = set()
        self.empties: set[str] = set()
        self.only_digits, self.has_zone, self._has_unmarked = True, False, False
        self.id_example = ""
        for shape, places in by_shape(cells.texts):
            if form := number_form(shape):
                self._add_numbers(shape, form, places, decimal)
            elif dates := date_form(shape):
                self.dates[:, places] = read = dates.read([cells.texts[place] for place in places])
                self.sorts[places] = np.where(np.isnat(read).all(0), WORD, CLOCK if dates.is_clock else DATE)
                self.has_zone |= dates.has_zone
            else:
                self._add_word(shape, places)
        self.counts = np.bincount(self.sorts[cells.codes], minlength=CLOCK + 1)
        self.converted = len(cells.numbers) - int(np.count_nonzero(np.isnan(cells.numbers)))
        self.counts[NUMBER] += self.converted

    def _add_numbers(self, shape: str, form: NumberForm, places: list[int], decimal: str | None) -> None:
        texts = [self.cells.texts[place] for place in places]
        values = form.read(texts)
        self._has_unmarked |= not form.mark
        if form.mark:
            doubtful = np.abs(values) >= 1 if form.doubtful else np.zeros(len(places), bool)
            if decimal not in (None, form.mark):
                places, values, doubtful = np.array(places)[doubtful].tolist(), values[doubtful], doubtful[doubtful]
            if not doubtful.all():
                self.marks.add(form.mark)
            if form.doubtful:
                self.doubts[places] = np.where(doubtful, form.mark, "")
        self.numbers[places], self.sorts[places], self.bounds[places] = values, NUMBER, form.bound
        if form.symbol:
            self.symbols.add(form.symbol)
        if shape.strip("0"):
            self.only_digits = False
        elif len(shape) > 2 or (len(shape) == 2 and names_an_id(self.name)):
            lost = (values < 10.0 ** min(len(shape) - 1, 300)) | (values >= EXACT_WHOLE)
            self.id_example = self.id_example or (texts[int(lost.argmax())] if lost.any() else "")

    def _add_word(self, shape: str, places: list[int]) -> None:
        word = shape.lower()
        if word in MISSING:
            self.sorts[places] = EMPTY
            self.empties.add(shape)
        elif word in _TRUTH:
            self.numbers[places], self.sorts[places] = _TRUTH[word], TRUTH
        elif value := infinity(word):
            self.numbers[places], self.sorts[places] = value, NUMBER
        elif is_status(word):
            self.sorts[places] = STATUS

    @cached_property
    def has_whole(self) -> bool:
        """Whether some number may have had no decimal mark. One in a thousand with three decimals is whole anyway."""
        return self._has_unmarked or bool(np.count_nonzero(self.cells.numbers % 1 == 0) * 200 > self.converted)

    @property
    def values(self) -> np.ndarray:
        """The number in each row, or NaN for any other cell and for a limit."""
        return self.cells.spread(np.where(self.bounds == "", self.numbers, np.nan), self.cells.numbers.copy())

    @property
    def holds_ids(self) -> bool:
        """Whether these are digits that numbers would spoil, by dropping leading zeros or rounding."""
        return self.only_digits and bool(self.id_example)

    def kind(self, role: str | None = None) -> Kind:
        """`role` is the one that the user asked for, if any."""
        status, numbers, dates = self.counts[[STATUS, NUMBER, DATE]]
        filled = self.counts[WORD:].sum()
        if dates > filled - dates:
            return "date"
        if not numbers:
            is_label = not filled and (role == "label" or "None" in self.empties)
            return "number" if filled == self.counts[TRUTH] and not is_label else "text"
        words = filled - numbers
        # A spreadsheet's date that has lost its format is a number.
        if role in (None, "time") and names_a_date(self.name) and are_day_numbers(self.values).sum() + dates == filled:
            return "date"
        if role in ("feature", "time") and numbers >= words:
            return "number"
        # Limits with no plain number among them are classes, such as <30 and >60.
        if self.holds_ids or len(self.symbols) > 1 or self.count(self.bounds != "") == numbers:
            return "text"
        if words + status and (role == "label" or names_an_id(self.name)):
            return "text"
        return "number" if words * 20 <= numbers or self._has_stray_words(words, numbers) else "text"

    def _has_stray_words(self, words: int, numbers: int) -> bool:
        """Tell a sensor that often says 'Off' from ticket numbers, and from classes such as 1, 2, 3 and 'more'."""
        if (different := len(self.words((WORD, TRUTH, DATE, CLOCK)))) > _FEW_WORDS:
            return False
        values = np.unique((cells := self.values)[np.isfinite(cells)])
        are_measured = bool((values % 1).any()) or len(values) > _FEW_WORDS
        if words >= numbers:
            return are_measured and len(values) > different
        return are_measured or 4 * words <= numbers or words + numbers < 20

    def count(self, chosen: np.ndarray) -> int:
        """How many cells have one of the `chosen` texts."""
        return int(np.count_nonzero(chosen[self.cells.codes])) if chosen.any() else 0

    def words(self, sorts: Collection[int]) -> list[str]:
        """The different texts of these sorts, in the order in which they appear."""
        places = np.flatnonzero(np.isin(self.sorts, list(sorts)))
        return list({self.cells.texts[place]: None for place in places})

    @cached_property
    def day_orders(self) -> set[bool]:
        """The values of `day_first` that some date here needs in order to exist."""
        invalid = np.isnat(self.dates)
        return {day_first for day_first in (False, True) if (invalid[1 - day_first] & ~invalid[+day_first]).any()}

    @property
    def is_clock(self) -> bool:
        return bool(self.counts[CLOCK] > self.counts[WORD:CLOCK].sum())

    def is_code_list(self) -> bool:
        """Whether the labels are two-letter codes, among which NA is Namibia or North America."""
        words = self.words((WORD,))
        return bool(words) and all(re.fullmatch("[A-Z]{2}", word) for word in words)
