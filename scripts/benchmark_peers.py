"""Time somviewer against fastersom, XPySom and MiniSom. docs/performance.md says how to install them.

Every side gets the same rows, grid, kernel, radii and epochs. The peers are handed somviewer's PCA start for free,
while somviewer's time includes checking and scaling the data and finding that start.
"""

from statistics import geometric_mean

import numpy as np
from benchmark_tools import CASES, EPOCHS, best_of, case_name, clustered, print_header, print_row, run
from fastersom import SOM
from minisom import MiniSom
from xpysom import XPySom

import somviewer as sv
from somviewer.core.training.algorithms import snapshots

OTHER_CASES = [(150, 4, 8), (2_000, 10, 12), (10_000, 100, 10), (200_000, 2, 50), (5_000, 3_000, 8)]


def compare(values, side, with_xpysom):
    """Cells for the training table and for the evaluation table, each ending in somviewer's lead."""
    grid, first = sv.Grid(side, side, "rect", diagonals=True), side / 4
    start = next(snapshots(values, grid)).map.codebook.astype(np.float32)
    # The peers' radius falls geometrically towards a value that it would reach one epoch after the last.
    beyond = first ** (-1 / (EPOCHS - 1))

    def train_xpysom():
        som = XPySom(side, side, values.shape[1], first, beyond, std_coeff=1, xp=np)
        som._weights = start.reshape(side, side, -1).copy()
        som.train(values, EPOCHS)
        return sv.Map(grid, som.get_weights())

    ours, som = best_of(lambda: sv.train(values, grid, epochs=EPOCHS, radius=(first, 1)))
    theirs, peer = best_of(lambda: SOM(side, side, EPOCHS, first, beyond, init=start, device="cpu").fit(values))
    our_errors, (qe, te) = best_of(lambda: errors(som.evaluate(values)))
    their_errors, found = best_of(lambda: (peer.quantization_error(values), peer.topographic_error(values)))
    slower, slower_cell = np.inf, "not run"
    if with_xpysom:
        slower, other = best_of(train_xpysom)
        slower_cell = timed(slower, other.evaluate(values).quantization_error)
    return (
        [timed(ours, qe), timed(theirs, found[0]), slower_cell, min(theirs, slower) / ours],
        [timed(our_errors, qe, te), timed(their_errors, *found), their_errors / our_errors],
    )


def errors(evaluation):
    return evaluation.quantization_error, evaluation.topographic_error


def timed(seconds, *measures):
    return f"{seconds:.3g} ({', '.join(f'{measure:.4g}' for measure in measures)})"


def batch(title, cases, clusters, with_xpysom):
    results = [compare(clustered(rows, features, clusters), side, with_xpysom) for rows, features, side in cases]
    tables = {
        f"{title}: training, s (qe)": ["somviewer", "fastersom", "XPySom"],
        f"{title}: both errors, s (qe, te)": ["somviewer", "fastersom"],
    }
    for (heading, sides), table in zip(tables.items(), zip(*results, strict=True), strict=True):
        print_header(heading, *sides, "lead")
        for case, cells in zip(cases, table, strict=True):
            print_row(case_name(*case), *cells)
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
    parts = {
        "clustered": lambda: batch("20 clusters", CASES, 20, with_xpysom=True),
        "round": lambda: batch("One cluster", CASES, 1, with_xpysom=False),
        "shapes": lambda: batch("Other shapes", OTHER_CASES, 20, with_xpysom=True),
        "sequential": sequential,
    }
    run(parts, __doc__, "fastersom", "torch", "xpysom", "minisom")


if __name__ == "__main__":
    main()
