"""Time the search for the best map, with the threads across the candidates and inside each."""

import time
import tracemalloc
from unittest.mock import patch

from benchmark_tools import best_of, clustered, print_header, print_row, print_versions

import somviewer as sv
from somviewer.core import trials
from somviewer.core.chunks import using_threads

# Rows, features, and starts per size.
CASES = [(300, 4, 5), (3_000, 16, 5), (30_000, 16, 2), (200_000, 32, 1)]


def timed(values, restarts, runs=3):
    """The shortest time, the cores that were busy on average, and the selection."""
    wall, processor = time.perf_counter(), time.process_time()
    seconds, selection = best_of(lambda: sv.select_map(values, restarts=restarts), runs, patience=3)
    return seconds, (time.process_time() - processor) / (time.perf_counter() - wall), selection


def peak_megabytes(values, restarts):
    tracemalloc.start()
    sv.select_map(values, [100, 400], restarts=restarts, epochs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def main():
    print_versions()
    print_header("Rows x features", "Candidates", "1 thread, s", "Across, s", "Cores busy", "Inside, s", "Cores busy")
    for rows, features, restarts in CASES:
        values, figures = clustered(rows, features), []
        with using_threads(1):
            alone, _, selection = timed(values, restarts)
        for limit in (float("inf"), 0):
            with patch.object(trials, "SIDE_BY_SIDE_VALUES", limit):
                figures += timed(values, restarts)[:2]
        print_row(f"{rows:,} x {features}", selection.planned, alone, *figures)
    print_header("Rows x features", "Candidates", "Peak beyond the data, MB")
    values = clustered(1_000_000, 32)
    for restarts in (1, 5):
        print_row("1,000,000 x 32", 2 * restarts, peak_megabytes(values, restarts))


if __name__ == "__main__":
    main()
