"""Tables in Parquet files, whose columns come with their types."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.progress import stage
from somviewer.core.wording import listed
from somviewer.formats.files import slabs
from somviewer.formats.tables.database import connect, literal_path
from somviewer.formats.tables.encoding import opened
from somviewer.formats.tables.parsing.dates import NO_DATE
from somviewer.formats.tables.parsing.raw_column import EXACT_WHOLE, ranked_texts
from somviewer.formats.tables.parsing.words import BATCH
from somviewer.formats.tables.table import as_table

_WHOLE = {sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")}
_NUMBERS = _WHOLE | {"boolean", "float", "double", "decimal"}
_NESTED = {"list", "array", "struct", "map", "union", "blob", "variant", "geometry"}
_NUMBER, _TEXT = "coalesce({}::DOUBLE, 'nan')", "coalesce({}::VARCHAR, '')"
_DATE = "CASE WHEN isfinite({0}) THEN epoch_us({0}) END"
_SOURCE = "read_parquet($path, hive_partitioning = false)"


def read_parquet(path: str | Path, *, roles: Mapping[str, str] | None = None, missing: Declared = None) -> Dataset:
    import duckdb

    with opened(path) as file, connect() as connection:
        try:
            with stage(0, 0.8):
                columns, notes = _read(connection, Path(path), file.fileno())
        except (duckdb.Error, UnicodeError, RuntimeError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise InputError(f"Cannot read '{Path(path).name}' as Parquet ({cause}). Export it again.") from error
    with stage(0.8, 1):
        return as_table(columns, Path(path).name, notes, roles, missing)


def _read(connection: Any, path: Path, descriptor: int) -> tuple[list[Column], list[str]]:
    # duckdb takes only UTF-8 paths. The systems that allow others also give an open file a second one.
    is_utf8 = not re.search("[\ud800-\udfff]", str(path.absolute()))
    arguments = {"path": literal_path(path.absolute()) if is_utf8 else f"/dev/fd/{descriptor}"}
    described = connection.execute(f"SELECT * FROM {_SOURCE} LIMIT 0", arguments).description
    claimed = "SELECT sum(row_group_num_rows) FROM parquet_metadata($path) WHERE column_id = 0"
    rows = int(connection.execute(claimed, arguments).fetchone()[0] or 0)
    require_cells(f"'{path.name}'", rows, len(described))

    def fetch(cells: Mapping[int, str], start: int = 0, size: int = rows) -> dict[int, np.ndarray]:
        """Some rows of the expression that is given for each column's index."""
        wanted = ", ".join(f"{cell.format(f'#{at + 1}')} AS c{at}" for at, cell in cells.items())
        query = f"SELECT {wanted} FROM {_SOURCE} LIMIT {size} OFFSET {start}"
        return dict(zip(cells, connection.execute(query, arguments).fetchnumpy().values(), strict=True))

    kinds = {at: kind.id for at, (_, kind, *_) in enumerate(described) if kind.id not in _NESTED}
    columns, notes, nested = [], [], [each[0] for at, each in enumerate(described) if at not in kinds]
    # Each query reads the file's whole list of columns, so it takes as many as fit in a slab.
    for part in slabs(len(kinds), rows, 2**21):
        some = {at: kinds[at] for at in list(kinds)[part]}
        typed = {
            at: _NUMBER if kind in _NUMBERS else _DATE
            for at, kind in some.items()
            if kind in _NUMBERS or kind.startswith(("timestamp", "date"))
        }
        found: dict[int, Any] = fetch(typed) if typed else {}
        for at in typed:
            if typed[at] == _DATE:
                found[at] = np.ma.filled(found[at], NO_DATE.astype(np.int64)).astype("M8[us]")
            elif some[at] in _WHOLE and (np.abs(found[at]) >= EXACT_WHOLE).any():
                notes.append(f"'{described[at][0]}' stays text, since it has more digits than a number keeps.")
                del found[at]
        texts: dict[int, list[str]] = {at: [] for at in some if at not in found}
        with stage(part.start / len(kinds), part.stop / len(kinds)):
            for block in slabs(rows, len(texts), 6 * BATCH) if texts else ():
                for at, cells in fetch(dict.fromkeys(texts, _TEXT), block.start, block.stop - block.start).items():
                    texts[at] += cells.tolist()
            for at, kind in some.items():
                name = "index" if described[at][0].startswith("__index_level_") and kind in _WHOLE else described[at][0]
                own = found[at] if at in found else ranked_texts(texts[at])
                columns.append(Column(name, own, is_boolean=kind == "boolean"))
    if len({len(column.cells) for column in columns}) > 1:
        raise InputError(f"The columns of '{path.name}' differ in length, so it is damaged. Export it again.")
    if nested:
        notes.append(f"Columns of lists, records or bytes were left out: {listed(nested)}.")
    return columns, notes
