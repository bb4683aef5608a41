"""The cells of one column, as they come from any source and before the column's kind is known."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise
from typing import Any

import numpy as np

from somviewer.core.data.columns import Categories, cell_text
from somviewer.core.progress import report
from somviewer.formats.tables.parsing.numbers import number_form
from somviewer.formats.tables.parsing.words import BATCH, shapes_of, tidy

# From here on, a float cannot tell neighbouring whole numbers apart.
EXACT_WHOLE = 2**53


@dataclass(frozen=True)
class Plain:
    """Leave to convert a column's ordinary numbers at once, without keeping their text.

    `mark` is the decimal mark that they may have, or ''. With `whole`, the column may yet turn out to hold IDs, so
    numbers with leading zeros or with too many digits for a float stay text.
    """

    mark: str
    whole: bool


@dataclass(frozen=True, eq=False)
class RawColumn:
    """`numbers` has the cells that are numbers already, and NaN elsewhere.

    The cell in row `rows[i]` is the text `texts[codes[i]]`; a text may be listed more than once. Other cells are empty.
    """

    numbers: np.ndarray
    rows: np.ndarray
    codes: np.ndarray
    texts: list[str]

    @classmethod
    def mixed(cls, numbers: np.ndarray, rows: np.ndarray, texts: Sequence[str]) -> "RawColumn":
        """`texts` has one entry for each of `rows`."""
        code = {text: index for index, text in enumerate(dict.fromkeys(texts))}
        codes = np.fromiter(map(code.__getitem__, texts), np.int32, len(texts))
        return cls(numbers, rows, codes, [tidy(text) for text in code])

    @classmethod
    def of_texts(cls, texts: Sequence[str], plain: Plain | None = None) -> "RawColumn":
        numbers = np.full(len(texts), np.nan)
        if plain is None or not "".join(texts).isascii():
            return cls.mixed(numbers, np.arange(len(texts)), texts)
        shapes = shapes_of(texts)
        ordinary = {shape: _is_ordinary(shape.strip(" "), plain) for shape in set(shapes)}
        chosen = np.fromiter(map(ordinary.__getitem__, shapes), bool, len(shapes))
        if plain.whole:
            chosen &= [text.lstrip(" ")[:1] != "0" or not text.strip()[1:2].isdigit() for text in texts]
        digits = list(compress(texts, chosen.tolist()))
        numbers[chosen] = [float(each.replace(",", ".")) for each in digits]
        return cls.mixed(numbers, np.flatnonzero(~chosen), list(compress(texts, (~chosen).tolist())))

    @classmethod
    def of_values(cls, cells: Sequence[Any]) -> "RawColumn":
        """From a spreadsheet's cells, each a float or a text."""
        rows = [row for row, cell in enumerate(cells) if isinstance(cell, str)]
        numbers = np.array([np.nan if isinstance(cell, str) else cell for cell in cells], float)
        return cls.mixed(numbers, np.array(rows, int), [cells[row] for row in rows])

    @classmethod
    def joined(cls, parts: Sequence["RawColumn"]) -> "RawColumn":
        if len(parts) == 1:
            return parts[0]
        first_rows = np.cumsum([0, *(len(part.numbers) for part in parts)]).tolist()
        first_codes = np.cumsum([0, *(len(part.texts) for part in parts)]).tolist()
        texts: list[str] = []
        for part in parts:
            texts += part.texts
        return cls(
            np.concatenate([part.numbers for part in parts]),
            np.concatenate([part.rows + first for part, first in zip(parts, first_rows, strict=False)]),
            np.concatenate([part.codes + first for part, first in zip(parts, first_codes, strict=False)]),
            texts,
        )

    def spread(self, per_text: np.ndarray, into: np.ndarray) -> np.ndarray:
        """`into`, with each text cell's row set to the entry of its text."""
        into[self.rows] = per_text[self.codes]
        return into

    def first(self, chosen: np.ndarray) -> tuple[int, str]:
        """The row and the text of the first cell whose text is `chosen`."""
        index = np.argmax(chosen[self.codes])
        return int(self.rows[index]), self.texts[self.codes[index]]

    def categories(self, empty: frozenset[str] = frozenset()) -> Categories:
        """All cells as text. The texts in `empty` count as empty cells."""
        known = np.flatnonzero(~np.isnan(self.numbers))
        distinct, places = np.unique(self.numbers[known], return_inverse=True)
        texts = ["" if text in empty else text for text in self.texts] + [cell_text(value) for value in distinct]
        ranked = ranked_texts(texts)
        codes = self.spread(ranked.codes, np.full(len(self.numbers), -1, np.int32))
        codes[known] = ranked.codes[len(self.texts) + places]
        return Categories(codes, ranked.names)


def ranked_texts(texts: Sequence[str]) -> Categories:
    """`Categories.of`, in steps that are each short enough to leave the window responsive."""
    runs = [Categories.of(texts[start : start + BATCH]) for start in range(0, max(1, len(texts)), BATCH)]
    if len(runs) == 1:
        return runs[0]
    # A sample sort: pivots cut every sorted run into ranges, and the runs are merged one range at a time.
    pivots = sorted(chain.from_iterable(run.names[::100] for run in runs))[:: BATCH // 100]
    cuts = [[*(bisect_left(run.names, pivot) for pivot in pivots), len(run.names)] for run in runs]
    ranks = [np.full(len(run.names) + 1, -1, np.int32) for run in runs]
    names, count = [np.empty(0, object)], 0
    for step, ranges in enumerate(zip(*map(pairwise, cuts), strict=True)):
        report(step / len(pivots))
        merged = Categories.of(chain.from_iterable(run.names[a:b] for run, (a, b) in zip(runs, ranges, strict=True)))
        parts = np.split(merged.codes + count, np.cumsum([b - a for a, b in ranges[:-1]]))
        for rank, (a, b), part in zip(ranks, ranges, parts, strict=True):
            rank[a:b] = part
        names.append(merged.names)
        count += len(merged.names)
    codes = np.concatenate([rank[run.codes] for rank, run in zip(ranks, runs, strict=True)])
    return Categories(codes, np.concatenate(names))


def _is_ordinary(shape: str, plain: Plain) -> bool:
    if any(mark in shape for mark in ".," if mark != plain.mark) or (plain.whole and shape.startswith("0" * 16)):
        return False
    form = number_form(shape.replace(",", "."))
    return form is not None and form.bare
