"""What the core's benchmarks share: their data, their clock and their tables."""

import argparse
import platform
import time
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_info

from somviewer.core.chunks import thread_count

# Rows, features, and the side of the square map.
CASES = [(100_000, 32, 30), (1_000_000, 4, 20), (20_000, 784, 20), (50_000, 16, 100)]
EPOCHS = 10

clock = time.perf_counter


def clustered(rows, features, clusters=20, seed=0):
    """Standardised float32 rows in round clusters, whose centres are spread three times as widely as their rows."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, 3, (clusters, features)).astype(np.float32)
    values = random.standard_normal((rows, features), np.float32)
    values += centres[random.integers(clusters, size=rows)]
    values -= values.mean(0, float)
    values /= values.std(0, float)
    return values


def best_of(work, runs=5, patience=3.0):
    """The shortest time of several runs, or of as many as start within `patience` seconds, and the last result."""
    times = []
    while len(times) < runs and sum(times) < patience:
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


def case_name(rows, features, side):
    return f"{rows:,} x {features}, {side} x {side}"


def print_header(*titles):
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_row(*cells):
    print("|", " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_versions(*packages):
    blas = next(library for library in threadpool_info() if library["user_api"] == "blas")
    print(f"Python {platform.python_version()},", ", ".join(f"{p} {version(p)}" for p in ("numpy", "scipy", *packages)))
    print(f"{platform.machine()}, {thread_count()} cores, {blas['internal_api']} {blas.get('architecture', '')}")


def run(parts, description, *packages):
    """Run the parts that the command line asks for."""
    global clock
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="run only these parts")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, which is steadier on a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    print_versions(*packages)
    for name in options.only:
        parts[name]()
