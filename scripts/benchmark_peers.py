"""Time somviewer against fastersom, ubukit, XPySom and MiniSom. docs/performance.md says how to install them.

Every side gets the same rows, grid, kernel and radii, and the peers run 20 epochs on all rows. They are handed
somviewer's scaled rows and PCA start for free, while somviewer's time includes checking and scaling the data and
finding that start. Default training does less work than theirs, so its table also compares its errors with exact ones.
"""

import sys
import time
from functools import partial
from statistics import geometric_mean

import numpy as np
import ubukit
from benchmark_tools import best_of, case_name, clustered, elongated, print_header, print_row, run, square_cases
from fastersom import SOM
from minisom import MiniSom
from xpysom import XPySom

import somviewer as sv
from somviewer.core.training.algorithms import snapshots
from somviewer.core.training.defaults import EPOCHS


def peers(start, side, first, last):
    """For each peer, a function that trains on some rows."""
    # These radii fall geometrically towards a value that they would reach one epoch after the last.
    beyond = last * (last / first) ** (1 / (EPOCHS - 1))

    def xpysom(rows):
        som = XPySom(side, side, rows.shape[1], first, beyond, std_coeff=1, xp=np)
        som._weights = start.reshape(side, side, -1).copy()
        som.train(rows, EPOCHS)

    return {
        "fastersom": lambda rows: SOM(side, side, EPOCHS, first, beyond, init=start, device="cpu").fit(rows),
        "ubukit": lambda rows: ubukit.batch_som(
            rows, (side, side), epochs=EPOCHS, sigma=first, sigma_end=last, init=start
        ),
        "XPySom": xpysom,
    }


def compare(values, side):
    """One case's cells for the tables of default training, of exact training and of both errors."""
    grid = sv.Grid(side, side, "rect", diagonals=True)
    start = next(snapshots(values, grid)).map
    scaled, radius = start.scaling.apply(values).astype(np.float32), start.settings["radius"]
    rivals = peers(start.codebook.astype(np.float32), side, radius["first"], radius["last"])
    theirs = {name: best_of(partial(train, scaled), 3, 1) for name, train in rivals.items()}
    (fastersom, peer), fastest = theirs["fastersom"], min(theirs, key=lambda name: theirs[name][0])

    # A peer's threads spin for a while after its work.
    time.sleep(0.5)
    default, quick = best_of(lambda: sv.train(values, grid), 3, 2)
    exact, som = best_of(lambda: sv.train(values, grid, epochs=EPOCHS), 3, 2)
    our_errors, (qe, te) = best_of(lambda: errors(som.evaluate(values)), 3, 0.5)
    their_errors, found = best_of(lambda: (peer.quantization_error(scaled), peer.topographic_error(scaled)), 3, 0.5)
    least = theirs[fastest][0]
    return (
        [default, fastersom, *excess(quick.evaluate(values), som.evaluate(values)), fastersom / default],
        [timed(exact, qe), timed(fastersom, found[0]), f"{fastest} {least:.3g}", least / exact],
        [timed(our_errors, qe, te), timed(their_errors, *found), their_errors / our_errors],
    )


def errors(evaluation):
    return evaluation.quantization_error, evaluation.topographic_error


def excess(quick, exact):
    return [f"{getattr(quick, name) / getattr(exact, name) - 1:+.1%}" for name in ("quantization_error", "goodness")]


def timed(seconds, *measures):
    return f"{seconds:.3g} ({', '.join(f'{measure:.4g}' for measure in measures)})"


def small_cases():
    """Few rows or few units, where checking and scaling the data take much of the time."""
    for rows, features, side in [(3_000, 20, 16), (8_000, 10, 21), (100_000, 8, 5), (40_000, 64, 10)]:
        yield f"Elongated, {case_name(rows, features, side)}", elongated(rows, features), side
    patterns = np.random.default_rng(0).standard_normal((60, 4_000), np.float32)
    yield f"Fields of 60 patterns, {case_name(1_500, 4_000, 5)}", elongated(1_500, 60) @ patterns, 5


def batch(cases):
    results = {}
    for name, values, side in cases():
        results[name] = compare(values, side)
        print(
            f"{name}: leads of", ", ".join(f"{cells[-1]:.3g}" for cells in results[name]), file=sys.stderr, flush=True
        )
    tables = {
        "Default training, s": ["somviewer", "fastersom", "qe against exact", "goodness against exact"],
        "Exact training, s (qe)": ["somviewer", "fastersom", "fastest peer"],
        "Both errors, s (qe, te)": ["somviewer", "fastersom"],
    }
    for (heading, sides), table in zip(tables.items(), zip(*results.values(), strict=True), strict=True):
        print_header(heading, *sides, "lead")
        for name, cells in zip(results, table, strict=True):
            print_row(name, *cells)
        print_row("geometric mean", *[""] * len(sides), geometric_mean(cells[-1] for cells in table))


def sequential():
    values, grid = clustered(20_000, 32), sv.Grid(30, 30, "rect")
    start = next(snapshots(values, grid)).map.codebook

    def train_minisom():
        som = MiniSom(30, 30, 32, 7.5, 0.5, "inverse_decay_to_zero", sigma_decay_function="linear_decay_to_one")
        som._weights = start.reshape(30, 30, -1).copy()
        som.train(values, len(values), random_order=True)
        return sv.Map(grid, som.get_weights())

    options = {"algorithm": "sequential", "epochs": 1, "radius": (7.5, 1), "radius_decay": "linear"}
    runs = best_of(lambda: sv.train(values, grid, **options)), best_of(train_minisom)
    cells = [timed(seconds / len(values) * 1e6, som.evaluate(values).quantization_error) for seconds, som in runs]
    print_header("Sequential training, µs a step (qe)", "somviewer", "MiniSom", "lead")
    print_row(case_name(*values.shape, 30), *cells, runs[1][0] / runs[0][0])


def main():
    parts = {"batch": partial(batch, square_cases), "small": partial(batch, small_cases), "sequential": sequential}
    run(parts, __doc__, "fastersom", "torch", "ubukit", "xpysom", "minisom")


if __name__ == "__main__":
    main()
