"""The default search for the best map beside plain training, on the training rows and on a fifth that is kept aside.

python scripts/benchmark_best_map.py DATA_FOLDER

It takes every `tables/*.csv` of the folder, and its `clustering/fcps-*.npz` and `clustering/uci-*.npz`.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmark_tools import print_header, print_row

import somviewer as sv


def tables(folder: Path) -> Iterator[sv.Dataset]:
    yield from map(sv.read_data, sorted(folder.glob("tables/*.csv")))
    for path in sorted([*folder.glob("clustering/fcps-*.npz"), *folder.glob("clustering/uci-*.npz")]):
        with np.load(path) as arrays:
            yield sv.Dataset(arrays["x"], name=path.stem)


def measure(data: sv.Dataset) -> list[float]:
    is_new = np.random.default_rng(0).permutation(len(data)) % 5 == 0
    old, new = data.take(~is_new), data.take(is_new)
    start = time.process_time()
    plain, middle = sv.train(old), time.process_time()
    best, end = sv.select_map(old).best, time.process_time()
    figures = [best.units / plain.units]
    for rows in (old, new):
        usual, found = plain.evaluate(rows), best.evaluate(rows)
        figures += [found.goodness / usual.goodness, 100 * usual.topographic_error, 100 * found.topographic_error]
    return [*figures, (end - middle) / (middle - start)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    measures = ("goodness ratio", "plain TE %", "best TE %")
    print_header("Data", "Units ratio", *measures, *(f"New rows' {each}" for each in measures), "CPU time ratio")
    lines = []
    for data in tables(parser.parse_args().folder):
        lines.append(measure(data))
        print_row(data.name, *lines[-1])
    print_row("Mean", *np.mean(lines, 0))


if __name__ == "__main__":
    main()
