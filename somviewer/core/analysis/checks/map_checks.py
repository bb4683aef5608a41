"""Checks on the map itself: its size, its order and how closely it fits."""

import math
from dataclasses import replace

import numpy as np

from somviewer.core.analysis.baselines import holdout_distances, kmeans_baseline
from somviewer.core.analysis.checks.finding import Case, Finding, Level, Remedy
from somviewer.core.analysis.projection import project
from somviewer.core.analysis.rescaling import is_imported
from somviewer.core.analysis.samples import euclidean, sample_rows
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.training.defaults import default_first_radius, default_last_radius, default_units
from somviewer.core.wording import counted, number, percent

NEIGHBOURS = "Neighbours"
ON_TRAINING_DATA = "Run this check on the training data. If the map passes there, it is these rows that are different."
_FIND_BEST = Remedy("find_best", "Find the best map")


def flatters(ev: Evaluation) -> bool:
    """Whether the map has so many units for its rows that it can learn them by heart, and its errors look too good."""
    return ev.mapped_rows < 1.5 * ev.map.units


def training(case: Case) -> Finding | None:
    if not case.map.partial:
        return None
    text, advice = "Training was stopped before its end, so the map is unfinished.", "Train again and let it finish."
    return Finding("Training", "warning", text, advice, (Remedy("train", "Train again"),))


def overfitting(case: Case, held_out: Finding | None = None) -> Finding | None:
    """`held_out` is what held-out rows have shown, if they were tried."""
    title, rows, units = "Overfitting", case.ev.mapped_rows, case.map.units
    if case.is_other_rows:
        return None
    text = f"The map has {counted(units, 'unit')} for {counted(rows, 'row')}, or {number(rows / units, 2)} rows a unit."
    if not flatters(case.ev):
        return Finding(title, "good", text)
    if held_out and held_out.level == "good":
        return Finding(title, "good", f"{text} That is few, but held-out rows show no harm.")
    subject = "It" if case.map.training.data_hashes else "If it was trained on these rows, it"
    text += f" {subject} can learn the rows by heart, and its errors then flatter it."
    advice, remedies = f"Train a map of at most {max(4, rows // 2):,} units", _smaller(case)
    if units <= 4:
        advice = "Collect more rows"
    elif not held_out and rows >= 25 and "algorithm" in case.map.settings:
        advice += ", or check this one on held-out rows"
        remedies += (Remedy("hold_out", "Check on held-out rows"),)
    return Finding(title, "warning", text, f"{advice}.", remedies)


def _smaller(case: Case, units: int | None = None) -> tuple[Remedy, ...]:
    """A map of about that many units: by default the usual number for its rows, or half its own if that is less."""
    units = max(4, units or min(default_units(case.ev.mapped_rows), case.map.units // 2))
    if units >= case.map.units:
        return ()
    if not (grid := case.map.grid):
        return (Remedy("train", f"Train {units:,} units", {"units": units}),)
    short = max(min(2, grid.rows, grid.cols), int(min(grid.rows, grid.cols) * math.sqrt(units / grid.units)))
    size = short, units // short
    return (Remedy("train", "Train a {} × {} map".format(*size), {"size": size, "radius": None}),)


def _sharper(case: Case) -> tuple[Remedy, ...]:
    """A smaller last radius, where the map's own is known to be above the default."""
    som = case.map
    if not som.grid or som.last_radius <= default_last_radius(som.grid, case.ev.mapped_rows, som.kernel):
        return ()
    return (Remedy("train", "Train with the default radius", {"radius": None}),)


def _judged(case: Case, measured: Finding, verdict: str, is_of_codebook: bool = False) -> Finding:
    """Rows from a faulty plant make a sound map look empty and stiff, so other rows give no verdict on the map.

    An imported map does not know its rows, so there only a fault that lies in the codebook itself is a warning.
    """
    if is_imported(case.map):
        verdict = f"If its own rows were like these, {verdict[0].lower()}{verdict[1:]}"
        measured = measured if is_of_codebook else replace(measured, level="note")
    if not case.is_other_rows:
        return replace(measured, text=f"{measured.text} {verdict}")
    shown = tuple(remedy for remedy in measured.remedies if remedy.action == "show")
    return Finding(measured.title, "note", measured.text, ON_TRAINING_DATA, shown)


def empty_units(case: Case) -> Finding:
    ev = case.ev
    title, units, empty = "Empty units", ev.map.units, int(np.count_nonzero(ev.hits == 0))
    if not empty:
        return Finding(title, "good", "Every unit has rows.")
    text = f"{empty:,} of {units:,} units ({percent(empty / units, 0)}) {'has' if empty == 1 else 'have'} no rows."
    if empty <= 0.3 * units:
        return Finding(title, "good", f"{text} That is normal, and such units mark the borders between groups.")
    rows = sample_rows(ev, 20 * units)
    if (distinct := len(np.unique(ev.distance[rows] + ev.bmu[rows]))) < units:
        advice = "Train a smaller map if you want every unit to stand for some rows."
        found = Finding(title, "note", text, advice, _smaller(case, distinct))
        return _judged(case, found, f"There are only about {counted(distinct, 'different row')} to fill them.")
    level: Level = "warning" if empty > 0.7 * units and _relative_error(ev) > 0.1 else "note"
    if sharper := _sharper(case):
        found = Finding(title, level, text, "Train again with a smaller last radius.", sharper)
        return _judged(case, found, f"A last radius of {ev.map.last_radius:g} pulls the units away from the rows.")
    advice = "That is right if they lie along the U-matrix's borders. If not, try other sizes and starts."
    return _judged(case, Finding(title, level, text, advice, (_FIND_BEST,)), "Wide gaps between groups cause this.")


def _relative_error(ev: Evaluation) -> float:
    """The quantization error beside the spread of the rows' BMUs. It is high where the data has many dimensions."""
    points = euclidean(ev.map, ev.map.codebook)
    points -= np.average(points, 0, ev.hits)
    spread = math.sqrt(np.average(np.vecdot(points, points), weights=ev.hits))
    return ev.quantization_error / spread if spread else math.inf


def _is_squeezed(som: Map) -> bool:
    """Whether a sheet is a thin strip, or has collapsed to a curve so that its rows and columns run the same way."""
    if som.grid is None or min(som.grid.rows, som.grid.cols) < 3:
        return False
    if project(som).explained[0] > 0.99:
        return True
    sheet = euclidean(som, som.codebook).reshape(som.grid.rows, som.grid.cols, -1)
    across, down = sheet[1:-1, 2:] - sheet[1:-1, :-2], sheet[2:, 1:-1] - sheet[:-2, 1:-1]
    width, height = np.linalg.norm(across, axis=2), np.linalg.norm(down, axis=2)
    return bool(np.mean(np.abs(np.vecdot(across, down)) > 0.97 * width * height) > 0.5)


def neighbours(case: Case) -> Finding | None:
    grid = case.map.grid
    if not (grid and case.map.training.counts_diagonals and grid.lattice == "rect"):
        return None
    if grid.diagonals:
        return Finding(NEIGHBOURS, "good", "A unit has 8 neighbours, as in the program that made this map.")
    ev, eight = case.ev, replace(grid, diagonals=True)
    error = 1 - eight.adjacent(ev.bmu[case.sample], ev.second_bmu[case.sample]).mean()
    text = (
        f"The program that made this map counts 8 neighbours, which gives a topographic error of {percent(error)}. "
        f"With the 4 that are counted here it is {percent(ev.topographic_error)}."
    )
    advice = "To compare with that program, count the diagonals too."
    return Finding(NEIGHBOURS, "note", text, advice, (Remedy("diagonals", "Count 8 neighbours"),))


def twists(case: Case) -> Finding:
    title, ev, som = "Twists", case.ev, case.map
    if not ev.has_topology:
        return Finding(title, "good", "Not applicable: this map's units have no neighbours.")
    limit = max(3, int(math.sqrt(som.units) / 4))
    far = int(np.count_nonzero(is_far := ev.path_steps > limit))
    share = far / ev.mapped_rows
    text = (
        f"The topographic error is {percent(ev.topographic_error)}, and the two best units lie more than {limit} steps "
        f"apart for {counted(far, 'row')} ({percent(share)})."
    )
    if ev.unreachable:
        text += f" No path joins them for {counted(ev.unreachable, 'row')}, which the goodness leaves out."
    is_rare = share < 0.025 or far < 3
    if is_rare and ev.topographic_error < 0.2:
        return Finding(title, "good", f"{text} Similar rows lie close together on the map.")
    show = Remedy("show", "Show these rows", rows=case.indices(ev.is_topographic_error if is_rare else is_far))
    found = Finding(title, "note", text, "Look at these rows' paths to see where the map folds.", (show,))
    if is_rare:
        return _judged(case, found, "Neighbouring units are often out of order, but the map has no large twist.")
    if som.grid and _is_squeezed(som):
        chain = Remedy("train", "Train a chain", {"size": (1, max(som.grid.rows, som.grid.cols) * 2), "radius": None})
        found = Finding(title, "note", text, "Train a chain: a map with one row.", (chain,))
        return _judged(case, found, "The data lies almost on a curve, so the map has no second direction to spread in.")
    if som.grid is None or share < (0.12 if _relative_error(ev) > 0.5 else 0.05) + 1 / math.sqrt(20 * ev.mapped_rows):
        return _judged(case, found, "Some of this is normal where the data has more dimensions than the map.")
    advice, cure = _untwisting(case)
    found = Finding(title, "warning", text, advice, (cure, show))
    return _judged(case, found, "The map is twisted: similar rows lie far apart on it.", is_of_codebook=True)


def _untwisting(case: Case) -> tuple[str, Remedy]:
    """The first cure that the map's training has not had."""
    som, grid = case.map, case.map.grid
    assert grid
    if grid.shape != "sheet":
        advice = "Unless the data itself is cyclic, train a sheet, since a wrapped map has to double back."
        return advice, Remedy("train", "Train a sheet", {"shape": "sheet"})
    if min(grid.rows, grid.cols) == 1:
        advice = "A chain has to wind through data of more dimensions. Train a sheet."
        return advice, Remedy("train", "Train a sheet", {"size": None, "radius": None})
    if not isinstance(start := som.settings.get("init"), str) or start != "pca":
        return "Train again from a PCA start.", Remedy("train", "Train from a PCA start", {"init": "pca"})
    radius = som.settings["radius"]
    first = radius["first"] if isinstance(radius, dict) else radius[0]
    if first < default_first_radius(grid) or som.last_radius < default_last_radius(grid, case.ev.mapped_rows):
        return "Train again with a larger radius.", Remedy("train", "Train with the default radius", {"radius": None})
    return "Try other starts and sizes, and keep the best.", _FIND_BEST


def against_kmeans(case: Case) -> Finding:
    ev = case.ev
    title, base = "Error against k-means", kmeans_baseline(ev)
    where = "" if base.rows == ev.mapped_rows else f" on a sample of {counted(base.rows, 'row')}"
    text = (
        f"The quantization error is {number(base.map_error, 3)}{where}. With as many centres k-means reaches "
        f"{number(base.kmeans_error, 3)}, and one centre for all rows gives {number(base.spread, 3)}."
    )
    behind = base.map_error - base.kmeans_error
    if behind <= 0.75 * base.kmeans_error or behind <= 0.15 * (base.spread - base.kmeans_error):
        return Finding(title, "good", f"{text} That is a normal gap: a map gives up some accuracy to stay in order.")
    if remedies := _sharper(case):
        advice = "Train again with a smaller last radius."
    elif ev.map.grid and ev.map.kernel == "gaussian" and ev.map.last_radius > 0.5:
        advice = "A last radius of 0.5 fits closer, at the price of more topographic errors."
        remedies = (Remedy("train", "Train a sharper map", {"radius": (default_first_radius(ev.map.grid), 0.5)}),)
    else:
        advice, remedies = "Try other sizes and starts.", (_FIND_BEST,)
    if ev.mapped_rows < 2.5 * ev.map.units or ev.map.units < 40:
        found = Finding(title, "note", text, advice, remedies)
        return _judged(case, found, "With so few rows or units k-means has an easy lead, so the gap says little.")
    stiff = behind > 1.5 * base.kmeans_error and behind > 0.2 * (base.spread - base.kmeans_error)
    found = Finding(title, "warning" if stiff else "note", text, advice, remedies)
    return _judged(
        case, found, "The map is too stiff to follow the rows." if stiff else "The map is on the smooth side."
    )


def held_out_rows(case: Case) -> Finding:
    ev = case.ev
    title, instead = "Held-out rows", "Measure the map on other rows that it has not seen."
    if ev.mapped_rows < 25:
        return Finding(
            title, "note", "With under 25 rows, too few could be held out to tell anything.", "Collect more rows."
        )
    try:
        seen, held = holdout_distances(ev)
    except InputError as error:
        return Finding(title, "note", f"No rows could be held out. {error}", instead)
    text = (
        f"Trained again without a fifth of the rows, the map has a quantization error of {number(seen.mean(), 3)} on "
        f"the rows that it saw and {number(held.mean(), 3)} on the others."
    )
    # One standard error of slack keeps a few odd held-out rows from raising the alarm.
    gap = held.mean() - held.std() / math.sqrt(len(held)) - seen.mean()
    if gap <= 0.25 * seen.mean():
        return Finding(title, "good", f"{text} It fits new rows about as well.")
    advice = "Quote the held-out error. A smaller map or a larger last radius narrows the gap."
    if gap <= 0.5 * seen.mean():
        return Finding(title, "note", f"{text} It fits new rows somewhat worse.", advice, _smaller(case))
    return Finding(title, "warning", f"{text} It has learned its own rows by heart.", advice, _smaller(case))
