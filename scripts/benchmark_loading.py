"""Time reading and writing a large CSV file, against duckdb's own plain read."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np

from somviewer.core.data.columns import Column
from somviewer.formats.tables.table_writing import write_table
from somviewer.formats.tables.text import read_text


def seconds(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=32)
    parser.add_argument("--runs", type=int, default=3)
    given = parser.parse_args()
    values = np.random.default_rng(0).normal(0, 20, (given.columns, given.rows)).round(5)
    columns = [Column(f"x{index}", cells) for index, cells in enumerate(values)]
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        print(f"write_table  {seconds(lambda: write_table(columns, path)):.2f} s")
        readers = (lambda: duckdb.read_csv(str(path)).fetchnumpy(), lambda: read_text(path))
        plain, ours = np.min([[seconds(reader) for reader in readers] for _ in range(given.runs)], axis=0)
    print(f"duckdb       {plain:.2f} s\nread_text    {ours:.2f} s\nratio        {ours / plain:.2f}")


if __name__ == "__main__":
    main()
