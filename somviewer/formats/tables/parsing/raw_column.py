"""The cells of one column, as they come from any source and before the column's kind is known."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np

from somviewer.core.chunks import ranges
from somviewer.core.data.columns import Categories, cell_text
from somviewer.core.progress import report
from somviewer.formats.tables.parsing.numbers import number_form
from somviewer.formats.tables.parsing.words import BATCH, shape_of, tidy

# From here on, a float cannot tell neighbouring whole numbers apart.
EXACT_WHOLE = 2**53
_NONE = np.zeros(0, np.int32)
_PADDED = re.compile(r"\0 *0\d")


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
    def of_rows(cls, rows: Sequence[Sequence[Any]], plain: Sequence[Plain | None] | None) -> list["RawColumn"]:
        """The columns of rows of texts, or with `plain` None, of a sheet's rows, whose cells are floats or texts."""
        cells = np.array(rows, object).T
        numbers = np.full(cells.shape, np.nan)
        kinds = np.array(plain or [None] * len(cells), object)
        for kind in set(plain) - {None} if plain else [None]:
            flat = cells[chosen := kinds == kind].ravel()
            parts = [_numbers(flat[part].tolist(), kind) for part in ranges(len(flat), BATCH)]
            numbers[chosen] = np.concatenate(parts).reshape(-1, len(rows))
        is_text = np.isnan(numbers)
        return [
            cls.mixed(numbers[at], own := np.flatnonzero(is_text[at]), cells[at, own].tolist())
            if has_text
            else cls(numbers[at], _NONE, _NONE, [])
            for at, has_text in enumerate(is_text.any(1).tolist())
        ]

    @classmethod
    def joined(cls, parts: Sequence["RawColumn"]) -> "RawColumn":
        rows, codes, texts, done = [_NONE], [_NONE], list[str](), 0
        for part in parts:
            if part.texts:
                rows.append(part.rows + done)
                codes.append(part.codes + len(texts))
                texts += part.texts
            done += len(part.numbers)
        return cls(np.concatenate([part.numbers for part in parts]), np.concatenate(rows), np.concatenate(codes), texts)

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
    for step, spans in enumerate(zip(*map(pairwise, cuts), strict=True)):
        report(step / len(pivots))
        merged = Categories.of(chain.from_iterable(run.names[a:b] for run, (a, b) in zip(runs, spans, strict=True)))
        parts = np.split(merged.codes + count, np.cumsum([b - a for a, b in spans[:-1]]))
        for rank, (a, b), part in zip(ranks, spans, parts, strict=True):
            rank[a:b] = part
        names.append(merged.names)
        count += len(merged.names)
    codes = np.concatenate([rank[run.codes] for rank, run in zip(ranks, runs, strict=True)])
    return Categories(codes, np.concatenate(names))


def _numbers(cells: list[Any], plain: Plain | None) -> np.ndarray:
    """The cells that are floats or, given `plain`, texts that it allows to convert. NaN for all others."""
    if plain is None:
        return np.array([np.nan if isinstance(cell, str) else cell for cell in cells], float)
    text = "\0".join(cells)
    if text.count("\0") >= len(cells):
        return np.full(len(cells), np.nan)
    # Spoilt like this, a cell is no ordinary number and keeps its text.
    text = text.encode("ascii", "replace").decode()
    text = _PADDED.sub("\0?", "\0" + text)[1:] if plain.whole else text
    shapes, digits = shape_of(text).split("\0"), text.replace(",", ".").split("\0")
    if odd := {shape for shape in set(shapes) if not _is_ordinary(shape.strip(" "), plain)}:
        digits = ["nan" if shape in odd else each for shape, each in zip(shapes, digits, strict=True)]
    return np.fromiter(map(float, digits), float, len(cells))


def _is_ordinary(shape: str, plain: Plain) -> bool:
    if any(mark in shape for mark in ".," if mark != plain.mark) or (plain.whole and shape.startswith("0" * 16)):
        return False
    form = number_form(shape.replace(",", "."))
    return form is not None and form.bare
