"""Tables in Parquet files, whose columns come with their types."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from somviewer.core.data.columns import Column
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.no_data import Declared
from somviewer.core.errors import InputError
from somviewer.core.limits import require_cells
from somviewer.core.progress import report, stage
from somviewer.core.wording import listed
from somviewer.formats.tables.database import connect, literal_path
from somviewer.formats.tables.encoding import opened
from somviewer.formats.tables.parsing.dates import NO_DATE
from somviewer.formats.tables.parsing.raw_column import EXACT_WHOLE, ranked_texts
from somviewer.formats.tables.parsing.words import BATCH
from somviewer.formats.tables.table import as_table

_WHOLE = {sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")}
_NUMBERS = _WHOLE | {"boolean", "float", "double", "decimal"}
_NESTED = {"list", "array", "struct", "map", "union", "blob", "variant", "geometry"}
_SOURCE = "read_parquet($path, hive_partitioning = false)"


def read_parquet(path: str | Path, *, roles: Mapping[str, str] | None = None, missing: Declared = None) -> Dataset:
    import duckdb

    with opened(path), connect() as connection:
        try:
            with stage(0, 0.8):
                columns, notes = _read(connection, Path(path))
        except (duckdb.Error, UnicodeError, RuntimeError) as error:
            cause = str(error).partition("\n")[0][:200]
            raise InputError(f"Cannot read '{Path(path).name}' as Parquet ({cause}). Export it again.") from error
    with stage(0.8, 1):
        return as_table(columns, Path(path).name, notes, roles, missing)


def _read(connection: Any, path: Path) -> tuple[list[Column], list[str]]:
    arguments = {"path": literal_path(path.absolute())}
    described = connection.execute(f"SELECT * FROM {_SOURCE} LIMIT 0", arguments).description
    claimed = "SELECT sum(row_group_num_rows) FROM parquet_metadata($path) WHERE column_id = 0"
    rows = int(connection.execute(claimed, arguments).fetchone()[0] or 0)
    require_cells(f"'{path.name}'", rows, len(described))
    columns, notes, nested = [], [], []
    for index, (name, kind, *_) in enumerate(described):
        if kind.id in _NESTED:
            nested.append(name)
            continue

        def fetch(expression: str, start: int = 0, size: int = rows, place: int = index + 1) -> np.ndarray:
            cell = expression.format(f"#{place}")
            query = f"SELECT {cell} AS cells FROM {_SOURCE} LIMIT {size} OFFSET {start}"
            return connection.execute(query, arguments).fetchnumpy()["cells"]

        with stage(index / len(described), (index + 1) / len(described)):
            report(0)
            cells: Any = None
            if kind.id in _NUMBERS:
                cells = fetch("coalesce({}::DOUBLE, 'nan')")
                if kind.id in _WHOLE and (np.abs(cells) >= EXACT_WHOLE).any():
                    cells = None
                    notes.append(f"'{name}' stays text, since it has more digits than a number keeps.")
            elif kind.id.startswith(("timestamp", "date")):
                micros = fetch("CASE WHEN isfinite({0}) THEN epoch_us({0}) END")
                cells = np.ma.filled(micros, NO_DATE.astype(np.int64)).astype("M8[us]")
            if cells is None:
                texts: list[str] = []
                for start in range(0, rows, 6 * BATCH):
                    report(start / rows)
                    texts += fetch("coalesce({}::VARCHAR, '')", start, min(6 * BATCH, rows - start)).tolist()
                cells = ranked_texts(texts)
        is_index = name.startswith("__index_level_") and kind.id in _WHOLE
        columns.append(Column("index" if is_index else name, cells))
    if len({len(column.cells) for column in columns}) > 1:
        raise InputError(f"The columns of '{path.name}' differ in length, so it is damaged. Export it again.")
    if nested:
        notes.append(f"Columns of lists, records or bytes were left out: {listed(nested)}.")
    return columns, notes
