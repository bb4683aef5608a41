"""Time the search for the best map, with the threads across the candidates and inside each."""

import time
import tracemalloc
from unittest.mock import patch

from benchmark_tools import best_of, clustered, print_header, print_row, print_versions

import somviewer as sv
from somviewer.core.chunks import using_threads
from somviewer.core.selection import trials

# Rows, features, and the options of the search.
CASES = [
    (300, 4, {"grids": [44, 61, 87, 122, 150]}),
    (3_000, 16, {"grids": [137, 192, 274, 384, 548], "restarts": 2}),
    (30_000, 16, {"grids": [400, 800], "restarts": 2, "epochs": 10}),
    (500, 8, {"grids": [56, 78, 112, 157, 224], "restarts": 1, "algorithm": "sequential"}),
    (300_000, 32, {"grids": [1000], "restarts": 2}),
]


def timed(values, options):
    """The shortest time, the cores that were busy on average, and the selection."""
    wall, processor = time.perf_counter(), time.process_time()
    seconds, selection = best_of(lambda: sv.select_map(values, **options), runs=3, patience=3)
    return seconds, (time.process_time() - processor) / (time.perf_counter() - wall), selection


def peak_megabytes(values, restarts):
    tracemalloc.start()
    sv.select_map(values, [100, 400], restarts=restarts, epochs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def main():
    print_versions()
    print_header("Data", "Candidates", "1 thread, s", "Across, s", "Cores busy", "Inside, s", "Cores busy")
    for rows, features, options in CASES:
        values, figures = clustered(rows, features), []
        with using_threads(1):
            alone, _, selection = timed(values, options)
        for side_by_side in (True, False):
            with patch.object(trials, "runs_side_by_side", return_value=side_by_side):
                figures += timed(values, options)[:2]
        print_row(f"{rows:,} x {features}, {selection.best.settings['algorithm']}", selection.planned, alone, *figures)
    print_header("Rows x features", "Candidates", "Peak beyond the data, MB")
    values = clustered(1_000_000, 32)
    for restarts in (1, 5):
        print_row("1,000,000 x 32", 2 * restarts, peak_megabytes(values, restarts))


if __name__ == "__main__":
    main()
