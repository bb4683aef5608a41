"""Prediction with all defaults, beside 5 nearest neighbours on standardised features and the do-nothing baseline.

python scripts/benchmark_prediction.py DATA_FOLDER

The folder has `tables/*.csv`, `clustering/*.npz` (with `x` and `y`) and `rasters/indian-pines.npz`; sets that it lacks
are skipped. Each method gets the same columns and the same five random folds. Indian Pines is split in two halves.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import somviewer as sv
from somviewer.core.analysis.samples import squared_distances
from somviewer.core.chunks import ranges
from somviewer.resources import resource

# File, target, and the other outcomes, which must not be features.
TABLES = [
    ("iris.csv", "species", ()),
    ("penguins.csv", "species", ()),
    ("penguins.csv", "sex", ()),
    ("credit.csv", "Status", ()),
    ("olive.csv", "area", ()),
    ("gapminder.csv", "continent", ()),
    ("meats.csv", "fat", ("water", "protein")),
    ("meats.csv", "protein", ("water", "fat")),
    ("meats.csv", "water", ("fat", "protein")),
    ("penguins.csv", "body_mass_g", ()),
    ("credit.csv", "Price", ()),
    ("gapminder.csv", "lifeExp", ()),
    ("countries.csv", "fertility", ()),
    ("olive.csv", "oleic", ()),
]
ARRAYS = ["uci-ecoli", "uci-glass", "uci-wdbc", "uci-wine", "sipu-spiral", "sipu-compound", "fcps-chainlink"]


def problems(folder: Path) -> Iterator[tuple[str, sv.Dataset, int, int]]:
    """Each title, data with one target, number of folds, and how many of them to score."""
    for name, target, others in TABLES:
        if path := next((each for each in (folder / "tables" / name, resource("examples", name)) if each.exists()), 0):
            data = sv.read_data(path).with_roles({target: "target", **dict.fromkeys(others, "label")})
            yield f"{path.stem}: {target}", data, 5, 5
    for name in ARRAYS:
        if (path := folder / "clustering" / f"{name}.npz").exists():
            with np.load(path) as arrays:
                yield name, _with_classes(arrays["x"], arrays["y"]), 5, 5
    if (path := folder / "rasters" / "indian-pines.npz").exists():
        with np.load(path) as arrays:
            yield path.stem, _with_classes(arrays["bands"].reshape(arrays["classes"].size, -1), arrays["classes"]), 2, 1


def _with_classes(values: np.ndarray, classes: np.ndarray) -> sv.Dataset:
    known = classes.ravel() > 0
    return sv.Dataset(values[known], labels={"class": classes.ravel()[known].astype(str)}).with_roles(
        {"class": "target"}
    )


def usual(values: np.ndarray) -> object:
    """The mean of numbers, or the commonest of classes."""
    if values.dtype != object:
        return values.mean()
    names, counts = np.unique(values, return_counts=True)
    return names[counts.argmax()]


def nearest_neighbours(old: np.ndarray, outcomes: np.ndarray, new: np.ndarray) -> list[object]:
    """A gap counts as its feature's mean."""
    mean, deviation = np.nanmean(old, 0), np.nanstd(old, 0)
    old, new = (np.nan_to_num((each - mean) / np.where(deviation, deviation, 1)) for each in (old, new))
    nearest = [np.argpartition(squared_distances(new[part], old), 4)[:, :5] for part in ranges(len(new), 500)]
    return [usual(outcomes[rows]) for rows in np.concatenate(nearest)]


def score(answers: np.ndarray, truth: np.ndarray) -> float:
    return float(
        np.mean(answers == truth) if truth.dtype == object else 1 - np.mean((answers - truth) ** 2) / truth.var()
    )


def measure(data: sv.Dataset, folds: int, scored: int) -> list[float]:
    """The scores of the map, the neighbours and the baseline; the promised and the true share right; seconds a fold."""
    [column] = data.with_role("target")
    truth = column.array()
    known = (truth != "" if column.kind == "text" else ~np.isnan(truth)) & (data.missing < len(data.names))
    order, found, seconds = np.random.default_rng(0).permutation(np.flatnonzero(known)), [], 0.0
    for new in np.array_split(order, folds)[:scored]:
        old, start = np.setdiff1d(order, new), time.process_time()
        predictions = sv.train(data.take(old)).predict(data.take(new))
        seconds += time.process_time() - start
        peer = nearest_neighbours(data.values[old], truth[old], data.values[new])
        answers = np.array([truth[new], predictions[column.name], peer, [usual(truth[old])] * len(new)], truth.dtype)
        found.append((answers, predictions.of[column.name].sureness))
    (true, *answers), sureness = (np.hstack(each) for each in zip(*found, strict=True))
    check = sureness.mean() if column.kind == "text" else np.mean(np.abs(answers[0] - true) <= 2 * sureness)
    return [*(score(each, true) for each in answers), check, seconds / scored]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    found = list(problems(parser.parse_args().folder))
    for kind, title, check in (
        ("text", "Classes (accuracy)", "confidence"),
        ("number", "Numbers (R²)", "in 2 spreads"),
    ):
        print(
            f"\n{title:26}"
            + "".join(f"{each:>14}" for each in ("somviewer", "5 neighbours", "baseline", check, "CPU s"))
        )
        lines = []
        for name, data, *folds in found:
            if data.with_role("target")[0].kind == kind:
                lines.append(measure(data, *folds))
                print(f"{name:26}" + "".join(f"{each:14.3f}" for each in lines[-1]), flush=True)
        print(f"{'mean':26}" + "".join(f"{each:14.3f}" for each in np.mean(lines, 0)))


if __name__ == "__main__":
    main()
