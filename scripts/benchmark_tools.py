"""What the core's benchmarks share: their data, their clock and their tables."""

import argparse
import platform
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

from somviewer.core.chunks import thread_count

# Rows, features, and the side of the square map.
CASES = [(100_000, 32, 30), (1_000_000, 4, 20), (20_000, 784, 20), (50_000, 16, 100)]
EPOCHS = 10

clock = time.perf_counter
data_folder = None


def clustered(rows, features, clusters=20, seed=0):
    """Standardised float32 rows in round clusters, whose centres are spread three times as widely as their rows."""
    random = np.random.default_rng(seed)
    centres = random.normal(0, 3, (clusters, features)).astype(np.float32)
    values = random.standard_normal((rows, features), np.float32)
    values += centres[random.integers(clusters, size=rows)]
    values -= values.mean(0, float)
    values /= values.std(0, float)
    return values


def elongated(rows, features, clusters=8):
    """Overlapping clusters, each stretched along axes of its own."""
    random = np.random.default_rng(0)
    values = random.standard_normal((rows, features)) * 3 / np.arange(1, features + 1)
    for cluster in range(clusters):
        turn = np.linalg.qr(random.standard_normal((features, features))).Q
        values[cluster::clusters] = values[cluster::clusters] @ turn + random.normal(0, 2 / features**0.5, features)
    return random.permutation(values).astype(np.float32)


def with_rare_clusters(rows, features):
    """Five common clusters, and four distant ones of 0.02% to 0.2% of the rows."""
    random, values = np.random.default_rng(0), clustered(rows, features, 5)
    for first, share in enumerate((0.0002, 0.0005, 0.001, 0.002)):
        members = values[first :: round(1 / share)]
        members[:] = random.normal(0, 0.15, members.shape) + random.normal(0, 1.5, features)
    return values


def square_cases():
    """The name, rows and map side of cases of several kinds, and of the real sets in the folder given as `--data`."""
    round_cloud = partial(clustered, clusters=1)
    for kind, make, rows, features, side in [
        ("20 clusters", clustered, 100_000, 32, 30),
        ("20 clusters", clustered, 50_000, 16, 100),
        ("20 clusters", clustered, 10_000, 100, 10),
        ("20 clusters", clustered, 5_000, 3_000, 8),
        ("One cloud", round_cloud, 100_000, 32, 30),
        ("One cloud", round_cloud, 15_000, 500, 24),
        ("Elongated", elongated, 200_000, 12, 40),
        ("Rare clusters", with_rare_clusters, 1_000_000, 4, 20),
    ]:
        yield f"{kind}, {case_name(rows, features, side)}", make(rows, features), side
    for path in sorted(data_folder.rglob("*.npz")) if data_folder else ():
        with np.load(path) as arrays:
            largest = max(arrays.values(), key=np.size)
        values = largest.reshape(-1, largest.shape[-1]).astype(np.float32)
        if len(values) >= 20_000:
            side = round((5 * len(values) ** 0.5) ** 0.5)
            yield f"{path.stem}, {case_name(*values.shape, side)}", values, side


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
    global clock, data_folder
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="run only these parts")
    parser.add_argument("--cpu-time", action="store_true", help="count CPU time, which is steadier on a busy machine")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="add the large tables in its .npz files as cases")
    options = parser.parse_args()
    data_folder = options.data
    clock = time.process_time if options.cpu_time else time.perf_counter
    print_versions(*packages)
    for name in options.only:
        parts[name]()
