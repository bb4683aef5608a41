"""Time the search for the best map, on one core and on all."""

import tracemalloc

from benchmark_tools import best_of, clustered, print_header, print_row, print_versions

import somviewer as sv
from somviewer.core.chunks import using_threads

# Rows, features, and the options of the search.
CASES = [
    (300, 4, {"grids": [44, 61, 87, 122, 150]}),
    (3_000, 16, {"grids": [137, 192, 274, 384, 548], "restarts": 2}),
    (1_500, 10, {"restarts": 10}),
    (30_000, 16, {"grids": [400, 800], "restarts": 2, "epochs": 10}),
    (500, 8, {"grids": [56, 78, 112, 157, 224], "restarts": 5, "algorithm": "sequential"}),
    (300_000, 32, {"grids": [1000], "restarts": 2}),
]


def timed(values, options):
    return best_of(lambda: sv.select_map(values, **options), runs=3, patience=3)


def peak_megabytes(values, restarts):
    tracemalloc.start()
    sv.select_map(values, [100, 400], restarts=restarts, epochs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 1e6)


def main():
    print_versions()
    print_header("Data", "Candidates", "1 thread, s", "All cores, s", "Gain")
    for rows, features, options in CASES:
        values = clustered(rows, features)
        with using_threads(1):
            alone, selection = timed(values, options)
        shared, name = timed(values, options)[0], f"{rows:,} x {features}, {selection.best.settings['algorithm']}"
        print_row(name, len(selection.trained), alone, shared, alone / shared)
    print_header("Rows x features", "Candidates", "Peak beyond the data, MB")
    values = clustered(1_000_000, 32)
    for restarts in (1, 5):
        print_row("1,000,000 x 32", 2 * restarts, peak_megabytes(values, restarts))


if __name__ == "__main__":
    main()
