"""The fast way through a block of regular lines. It gives the same cells as `Splitter` does, or declines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from somviewer.formats.tables.cells import EXACT_WHOLE, Cells, Plain
from somviewer.formats.tables.database import connect, literal_path

# Joins the cells of a row that are not plain numbers, so that one string per row comes back instead of one per cell.
_GLUE = "\x1f"
_READ = """read_csv($path, delim = $separator, columns = $columns, auto_detect = false, header = false, quote = '"',
    escape = '"', new_line = '\\n', strict_mode = true, parallel = false, buffer_size = $size, max_line_size = $size)"""


def parse_block(
    text: str, lines: int, separator: str, plain: Sequence[Plain | None], header: str | None, scratch: Path
) -> list[Cells] | None:
    """The cells of `lines` lines, or None if any line is more than a row of the table: blank, ragged or a `header`."""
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
        arguments["columns"] = {f"c{index}": "VARCHAR" for index in range(len(plain))}
        with connect() as connection:
            found = connection.execute(_query(plain, "_" in text), arguments).fetchnumpy()
    except (duckdb.Error, OSError, UnicodeError):
        return None
    finally:
        scratch.unlink(missing_ok=True)
    if len(found["rest"]) != lines:
        return None
    numbers = [found[f"n{index}"] if each else np.full(lines, np.nan) for index, each in enumerate(plain)]
    cells = _with_texts(numbers, found["rest"])
    return None if _has_other_lines(cells, header) else cells


def _query(plain: Sequence[Plain | None], has_underscore: bool) -> str:
    casts, numbers, rest = ["*"], [], []
    for index, each in enumerate(plain):
        cell = f"c{index}"
        if each is None:
            rest.append(f"coalesce({cell}, '')")
            continue
        digits = f"replace({cell}, ',', '.')" if each.mark == "," else cell
        odd = [f"contains({cell}, '{sign}')" for sign in "_" * has_underscore + "." * (each.mark != ".")]
        odd += [f"regexp_matches({cell}, '^\\s*0\\d')"] * each.whole
        digits = f"CASE WHEN {' OR '.join(odd)} THEN NULL ELSE {digits} END" if odd else digits
        casts.append(f"try_cast({digits} AS DOUBLE) AS v{index}")
        known = f"abs(v{index}) < {EXACT_WHOLE if each.whole else 1e308}"
        numbers.append(f"CASE WHEN {known} THEN v{index} ELSE 'nan'::DOUBLE END AS n{index}, ")
        rest.append(f"CASE WHEN {known} THEN NULL ELSE coalesce({cell}, '') END")
    return (
        f"SELECT {''.join(numbers)} concat_ws('{_GLUE}', {', '.join(rest)}) AS rest "
        f"FROM (SELECT {', '.join(casts)} FROM {_READ})"
    )


def _with_texts(numbers: Sequence[np.ndarray], rest: np.ndarray) -> list[Cells]:
    """Deal each row's texts out to the columns that have no number in that row."""
    is_text = np.isnan(numbers)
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
        cells.append(Cells.mixed(column, rows, texts[places[rows]].tolist()))
        places[rows] += 1
    return cells


def _has_other_lines(cells: Sequence[Cells], header: str | None) -> bool:
    """Whether some row is blank, or starts as the header does."""
    if header and header in cells[0].texts:
        return True
    blanks = np.zeros(len(cells[0].numbers), int)
    for column in cells:
        if "" not in column.texts:
            return False
        blanks[column.rows] += np.array([not text for text in column.texts])[column.codes]
    return bool((blanks == len(cells)).any())
