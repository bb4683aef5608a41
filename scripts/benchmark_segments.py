"""Score the default segments beside their peers, on a folder of labelled sets and on sets that are generated afresh.

Each SUITE-NAME.npz in the folder holds the rows `x` and the classes `y`, where 0 is noise. It needs scikit-learn:
uv run --with scikit-learn scripts/benchmark_segments.py FOLDER
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from benchmark_tools import print_header, print_row, print_versions
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import somviewer as sv

METHODS = {"auto": "Auto", "ward": "Ward", "kmeans": "k-means", "average": "Average"}
TITLES = [*METHODS.values(), "HDBSCAN", "k-means on rows, told the count", "Time of auto / training"]
SUITES = ("fcps", "graves", "sipu", "uci")


def timed(work):
    """The result of `work`, and the least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def measure(rows, classes):
    """The adjusted Rand index of each method, then the ratio of times."""
    data, known = sv.Dataset(rows), classes > 0
    som, training = timed(lambda: sv.train(data))
    _, segmenting = timed(lambda: sv.segment(som, data))
    found = [sv.segment(som, data, method=method).evaluate(data).segment for method in METHODS]
    standard = (rows - rows.mean(0)) / np.where(rows.std(0), rows.std(0), 1)
    found.append(HDBSCAN(copy=True).fit_predict(standard))
    found.append(KMeans(len(set(classes[known])), n_init=5, random_state=0).fit_predict(standard))
    return [*(adjusted_rand_score(classes[known], labels[known]) for labels in found), segmenting / training]


def print_means(name, scores):
    print_row(f"{name} ({len(scores)})", *(f"{value:.2f}" for value in np.mean(scores, axis=0)))


def score_folder(folder, each, seed=None):
    """With a seed, each set loses a random 15% of its rows."""
    suites = defaultdict(list)
    print_header("Sets" if seed is None else f"85% of the rows, seed {seed}", *TITLES)
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as file:
            rows, classes = file["x"].astype(float), file["y"]
        kept = slice(None) if seed is None else np.random.default_rng(seed).random(len(rows)) < 0.85
        suites[path.stem.partition("-")[0]].append(scores := measure(rows[kept], classes[kept]))
        if each:
            print_row(path.stem, *(f"{value:.2f}" for value in scores))
    for suite, scores in suites.items():
        print_means(suite, scores)
    if together := [scores for suite in SUITES for scores in suites.get(suite, ())]:
        print_means(" + ".join(SUITES), together)


def mixture(random):
    """2 to 12 Gaussians of unequal sizes and shapes in 2 to 40 dimensions, with centres at least 5 deviations apart."""
    count, features, size = random.integers(2, 13), random.choice([2, 3, 5, 10, 40]), random.choice([300, 1000, 4000])
    centres, scale = [np.zeros(features)], 2 / features**0.5
    while len(centres) < count:
        centre, scale = random.normal(0, scale, features), scale * 1.01
        centres += [centre] * bool(np.linalg.norm(centres - centre, axis=1).min() > 5)
    classes = random.choice(count, size, p=random.dirichlet(np.full(count, 4)))
    shapes = [np.linalg.qr(random.normal(size=(features, features)))[0] for _ in centres]
    shapes = np.array(shapes) * random.uniform(0.5, 1.4, (count, 1, features))
    return np.array(centres)[classes] + np.einsum(
        "ijk,ik->ij", shapes[classes], random.normal(size=(size, features))
    ), classes + 1


def curves(random):
    """Two moons or two concentric circles."""
    size, seed = int(random.choice([300, 1000, 3000])), random.integers(2**31)
    if random.random() < 0.5:
        rows, classes = make_moons(size, noise=random.uniform(0.04, 0.11), random_state=seed)
    else:
        rows, classes = make_circles(size, noise=random.uniform(0.03, 0.08), factor=0.5, random_state=seed)
    return rows, classes + 1


def score_generated(seed):
    random = np.random.default_rng(seed)
    print_header("Generated sets", *TITLES)
    for name, generate in (("Gaussian mixtures", mixture), ("Moons and circles", curves)):
        print_means(name, [measure(*generate(random)) for _ in range(20)])
    print_header("Rows in one round cloud", "Said to have natural groups")
    for size in (60, 300, 3000):
        clouds = [random.normal(size=(size, features)) for features in (1, 2, 3, 10, 40) for _ in range(10)]
        print_row(size, f"{sum(sv.segment(sv.train(rows), rows).segments.natural for rows in clouds)} of {len(clouds)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", help="a folder of .npz files")
    parser.add_argument("--each", action="store_true", help="print every set, and not only the means")
    parser.add_argument("--resample", type=int, metavar="SEED", help="leave out a random 15%% of each set's rows")
    parser.add_argument("--generate", type=int, metavar="SEED", help="score generated sets")
    options = parser.parse_args()
    if options.folder is None and options.generate is None:
        parser.error("give a folder, or --generate")
    print_versions("scikit-learn")
    if options.folder:
        score_folder(options.folder, options.each, options.resample)
    if options.generate is not None:
        score_generated(options.generate)
