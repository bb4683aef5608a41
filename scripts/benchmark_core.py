"""Time the core against itself: its corners, goodness, growth with the rows, memory, and a file beyond memory."""

import multiprocessing
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import psutil
from benchmark_tools import CASES, EPOCHS, best_of, case_name, clustered, print_header, print_row, run

import somviewer as sv
from somviewer.core.progress import observing


def train(values, grid, **options):
    return sv.train(values, grid, **({"epochs": EPOCHS} | options))


def variants(values, side):
    """The plain case and each corner, as arguments of `train`."""
    plain, missing = sv.Grid(side, side, "rect"), np.random.default_rng(0).random(values.shape) < 0.1
    return {
        "plain, s": (values, plain, {}),
        "hex": (values, sv.Grid(side, side), {}),
        "torus": (values, replace(plain, shape="torus"), {}),
        **{kernel: (values, plain, {"kernel": kernel}) for kernel in ("cutgauss", "bubble", "ep")},
        "mask": (values, plain, {"mask": np.resize([1, 0.5, 2, 0], values.shape[1])}),
        "10% missing": (np.where(missing, np.nan, values), plain, {}),
    }


def corners():
    titles = list(variants(np.eye(2), 2))
    for clusters in (20, 1):
        print_header(f"Batch, {clusters} cluster{'s' * (clusters > 1)}: times the plain case", *titles)
        for rows, features, side in CASES:
            runs = variants(clustered(rows, features, clusters), side).values()
            times = [best_of(partial(train, values, grid, **more), 3, 1)[0] for values, grid, more in runs]
            print_row(case_name(rows, features, side), times[0], *(f"{each / times[0]:.2f}" for each in times[1:]))
    print_header("Sequential: times the plain case", *titles)
    runs = variants(clustered(20_000, 32), 30).values()
    sequential = partial(train, algorithm="sequential", epochs=1)
    times = [best_of(partial(sequential, values, grid, **more), 3, 1)[0] for values, grid, more in runs]
    print_row(case_name(20_000, 32, 30), times[0], *(f"{each / times[0]:.2f}" for each in times[1:]))


def goodness():
    print_header("Seconds", "clusters", "training", "goodness")
    for rows, features, side in [*CASES, (50_000, 16, 200)]:
        for clusters in (20, 1):
            values = clustered(rows, features, clusters)
            training, som = best_of(partial(train, values, sv.Grid(side, side)), 2, 2)
            fresh = [som.replace().evaluate(values) for _ in range(2)]
            paths, _ = best_of(lambda fresh=fresh: fresh.pop().goodness, 2)
            print_row(case_name(rows, features, side), clusters, training, paths)


def growth():
    print_header("Rows of 32 features, 30 x 30", "training, s", "ratio", "both errors, s", "ratio")
    before = None
    for rows in (30_000, 300_000, 3_000_000):
        values = clustered(rows, 32)
        training, som = best_of(partial(train, values, sv.Grid(30, 30)))
        errors, _ = best_of(lambda som=som, values=values: som.evaluate(values).topographic_error)
        ratios = (training / before[0], errors / before[1]) if before else ("", "")
        print_row(f"{rows:,}", training, ratios[0], errors, ratios[1])
        before = training, errors


def watched(make_data, side, epochs):
    """Seconds to train and to evaluate, the longest wait for a chance to stop, and the MB held before and at most."""
    data, process, finished = make_data(), psutil.Process(), threading.Event()
    held, chances = [], [time.perf_counter()]

    def watch():
        while not held or not finished.wait(0.002):
            held.append(process.memory_info().rss / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    with observing(lambda _: chances.append(time.perf_counter())):
        training, som = best_of(partial(train, data, sv.Grid(side, side), epochs=epochs), 1)
        errors, _ = best_of(lambda: som.evaluate(data).topographic_error, 1)
    finished.set()
    watcher.join()
    return training, errors, round(np.diff(chances).max() * 1e3), round(held[0]), round(max(held))


def in_fresh_process(*arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(watched, *arguments).result()


def memory():
    print_header("In memory, 3 epochs", "data, MB", "further MB at most", "longest wait to stop, ms")
    for rows, features, side in [(60_000, 784, 50), (1_000_000, 32, 100), (10_000_000, 4, 20), (100_000, 32, 300)]:
        _, _, wait, before, peak = in_fresh_process(partial(clustered, rows, features), side, 3)
        print_row(case_name(rows, features, side), round(rows * features * 4 / 1e6), peak - before, wait)


def past_memory():
    rows, features, piece = 8_000_000, 128, clustered(250_000, 128)
    print_header("A 4.1 GB .npy file, 3 epochs", "training, s", "both errors, s", "longest wait to stop, ms", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.npy")
        stored = np.lib.format.open_memmap(path, "w+", np.float32, (rows, features))
        for start in range(0, rows, len(piece)):
            stored[start : start + len(piece)] = piece + start / rows / 10
        del stored
        training, errors, wait, _, peak = in_fresh_process(partial(sv.read_data, path, lazy=True), 20, 3)
    print_row(case_name(rows, features, 20), training, errors, wait, peak)


if __name__ == "__main__":
    run({part.__name__: part for part in (corners, goodness, growth, memory, past_memory)}, __doc__)
