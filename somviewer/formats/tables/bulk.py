"""The fast way through a block of regular lines. It gives the same cells as `Splitter` does, or declines."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from somviewer.formats.tables.database import connect, literal_path
from somviewer.formats.tables.parsing.raw_column import EXACT_WHOLE, Plain, RawColumn

# Joins the cells of a row that are not plain numbers, so that one string per row comes back instead of one per cell.
_GLUE = "\x1f"
_READ = """read_csv($path, delim = $separator, columns = $columns, auto_detect = false, header = false, quote = '"',
    escape = '"', new_line = '\\n', strict_mode = true, parallel = false, buffer_size = $size, max_line_size = $size)"""


class LineBlock(NamedTuple):
    """The cells of the lines `rows`. These and the `blanks` count from 0."""

    cells: list[RawColumn]
    rows: np.ndarray
    blanks: np.ndarray


def parse_block(
    text: str, lines: int, separator: str, plain: Sequence[Plain | None], header: str | None, scratch: Path
) -> LineBlock | None:
    """The cells of `lines` lines, or None if any line is neither blank nor a row: ragged, a comment or a `header`."""
    filled, blank = np.ones(lines, bool), ("", separator * (len(plain) - 1))
    cells = _parse_rows(text, lines, separator, plain, header, scratch)
    if cells is None and len(plain) > 1:
        parts = text.split("\n")[:-1]
        filled = np.array([part not in blank for part in parts])
        if 0 < (rows := int(filled.sum())) < lines:
            cells = _parse_rows("\n".join(compress(parts, filled)) + "\n", rows, separator, plain, header, scratch)
    return None if cells is None else LineBlock(cells, np.flatnonzero(filled), np.flatnonzero(~filled))


def _parse_rows(
    text: str, lines: int, separator: str, plain: Sequence[Plain | None], header: str | None, scratch: Path
) -> list[RawColumn] | None:
    import duckdb

    if separator == " " and '"' not in text:
        text, separator = "\n".join(["\t".join(line.split()) for line in text.split("\n")]), "\t"
    if separator == " " or _GLUE in text or "#" in text[:1] or ("#" in text and "\n#" in text):
        return None
    if '"' in text and (f"{separator} " in text or '" ' in text or "\n " in text) and (' "' in text or '" ' in text):
        return None
    try:
        size = scratch.write_bytes(text.encode()) + 1024
        arguments = {"path": literal_path(scratch), "separator": separator, "size": size}
        has_underscore = "_" in text
        # Most blocks have only numbers where numbers belong, and duckdb reads those twice as fast if told so.
        typed = [each == Plain(".", whole=False) and not has_underscore for each in plain]
        with connect() as connection:
            try:
                found = _fetch(connection, arguments, plain, typed, has_underscore)
            except duckdb.Error:
                found = _fetch(connection, arguments, plain, [False] * len(plain), has_underscore)
    except (duckdb.Error, OSError, UnicodeError):
        return None
    finally:
        scratch.unlink(missing_ok=True)
    if len(found["rest"]) != lines:
        return None
    numbers = [found[f"n{index}"] if each else np.full(lines, np.nan) for index, each in enumerate(plain)]
    cells = _with_texts(numbers, found["rest"])
    return None if _has_other_lines(cells, header) else cells


def _fetch(
    connection: Any,
    arguments: dict[str, Any],
    plain: Sequence[Plain | None],
    typed: Sequence[bool],
    has_underscore: bool,
) -> dict[str, np.ndarray]:
    """Column i's plain numbers as `ni`, and each row's other cells as `rest`."""
    casts, numbers, rest = ["*"], [], []
    for index, each in enumerate(plain):
        cell = f"c{index}"
        if each is None:
            rest.append(f"coalesce({cell}, '')")
            continue
        if typed[index]:
            numbers.append(f"coalesce({cell}, 'nan') AS n{index}, ")
            rest.append(f"CASE WHEN isfinite({cell}) THEN NULL WHEN {cell} IS NULL THEN '' ELSE error('a word') END")
            continue
        digits = f"replace({cell}, ',', '.')" if each.mark == "," else cell
        odd = [f"contains({cell}, '{sign}')" for sign in "_" * has_underscore + "." * (each.mark != ".")]
        odd += [f"regexp_matches({cell}, '^\\s*0\\d')"] * each.whole
        digits = f"CASE WHEN {' OR '.join(odd)} THEN NULL ELSE {digits} END" if odd else digits
        casts.append(f"try_cast({digits} AS DOUBLE) AS v{index}")
        known = f"abs(v{index}) < {EXACT_WHOLE if each.whole else 1e308}"
        numbers.append(f"CASE WHEN {known} THEN v{index} ELSE 'nan'::DOUBLE END AS n{index}, ")
        rest.append(f"CASE WHEN {known} THEN NULL ELSE coalesce({cell}, '') END")
    query = (
        f"SELECT {''.join(numbers)} concat_ws('{_GLUE}', {', '.join(rest)}) AS rest "
        f"FROM (SELECT {', '.join(casts)} FROM {_READ})"
    )
    columns = {f"c{index}": "DOUBLE" if each else "VARCHAR" for index, each in enumerate(typed)}
    return connection.execute(query, {**arguments, "columns": columns}).fetchnumpy()


def _with_texts(numbers: Sequence[np.ndarray], rest: np.ndarray) -> list[RawColumn]:
    """Deal each row's texts out to the columns that have no number in that row."""
    is_text = np.array([np.isnan(column) for column in numbers])
    counts = is_text.sum(0)
    texts = np.empty(counts.sum(), object)
    places = np.cumsum(counts) - counts
    busy = np.flatnonzero(counts)
    for start in range(0, len(busy), 2000):
        some = _GLUE.join(rest[busy[start : start + 2000]]).split(_GLUE)
        texts[places[busy[start]] :][: len(some)] = some
    cells = []
    for column, chosen in zip(numbers, is_text, strict=True):
        rows = np.flatnonzero(chosen)
        cells.append(RawColumn.mixed(column, rows, texts[places[rows]].tolist()))
        places[rows] += 1
    return cells


def _has_other_lines(cells: Sequence[RawColumn], header: str | None) -> bool:
    """Whether some row is blank, or starts as the header does."""
    if header and header in cells[0].texts:
        return True
    blanks = np.zeros(len(cells[0].numbers), int)
    for column in cells:
        if "" not in column.texts:
            return False
        blanks[column.rows] += np.array([not text for text in column.texts])[column.codes]
    return bool((blanks == len(cells)).any())
