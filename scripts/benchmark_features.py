"""Time the analyses, each also as a share of training the same map in the same run, and the SOM's two relatives."""

import argparse
from functools import partial

import numpy as np
from benchmark_tools import best_of, case_name, clustered, print_header, print_row, print_versions

import somviewer as sv
from somviewer.core.data.columns import Categories
from somviewer.core.training.algorithms import snapshots

# Rows, features, and the side of the square map.
CASES = [(2_000, 8, 15), (100_000, 32, 30), (20_000, 200, 50)]
LARGE_CASES = [(1_000_000, 32, 100), (20_000, 16, 300)]
FEATURES = {
    "class_counts": lambda ev: sv.class_counts(ev, ev.data.column("class").categories),
    "unit_labels": lambda ev: sv.unit_labels(ev, "class"),
    "hit_density": sv.hit_density,
    "u_star_matrix": sv.u_star_matrix,
    "order_planes": lambda ev: sv.order_planes(ev.map),
    "distinguishing_features": lambda ev: sv.distinguishing_features(ev, ev.bmu < ev.map.units // 3),
    "Clustering, Ward": lambda ev: sv.Clustering(ev.map, hits=ev.hits),
    "Clustering, k-means": lambda ev: sv.Clustering(ev.map, "kmeans", hits=ev.hits),
    "project": lambda ev: sv.project(ev.map, ev.data),
    "crossed_edges": lambda ev: sv.crossed_edges(ev.map),
    "health_check": sv.health_check,
    "row_table": partial(sv.row_table, fill_missing=True),
    "unit_table": lambda ev: sv.unit_table(ev.map, ev),
    "quality_summary": sv.quality_summary,
}


def time_analyses(rows, features, side):
    """A table column: training, the evaluation with its paths, and then each analysis of that evaluation."""
    classes = Categories(np.arange(rows, dtype=np.int32) % 12, np.array(list("abcdefghijkl"), object))
    data = sv.Dataset(clustered(rows, features), labels={"class": classes})
    training, som = best_of(lambda: sv.train(data, sv.Grid(side, side)), runs=3)

    def evaluate():
        ev = som.evaluate(data)
        return ev, ev.goodness

    measuring, (ev, _) = best_of(evaluate, runs=3)
    times = [training, measuring, *(best_of(partial(work, ev), 3, 2.0)[0] for work in FEATURES.values())]
    return [f"{1000 * seconds:,.1f} ms ({seconds / training:.2f})" for seconds in times]


def microseconds_per_sample(values, **options):
    seconds, steps = best_of(lambda: max(snapshot.step for snapshot in snapshots(values, **options)), runs=3)
    return 1e6 * seconds / steps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="time a million rows and 300 x 300 units instead")
    cases = LARGE_CASES if parser.parse_args().large else CASES
    print_versions()
    columns = [time_analyses(*case) for case in cases]
    print_header("Time (as a share of training)", *(case_name(*case) for case in cases))
    for cells in zip(["train", "evaluate, with paths", *FEATURES], *columns, strict=True):
        print_row(*cells)
    print_header("Microseconds a sample", "Sequential SOM", "Growing cells", "MSCL")
    for features, side in [(3, 4), (4, 10), (32, 20)]:
        timed = partial(microseconds_per_sample, clustered(5000, features))
        relatives = [timed(algorithm=algorithm, units=side**2) for algorithm in ("cells", "mscl")]
        som = timed(algorithm="sequential", grid=sv.Grid(side, side), epochs=4)
        print_row(f"{side**2} units, {features} features", som, *relatives)


if __name__ == "__main__":
    main()
