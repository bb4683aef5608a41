"""Whether a map can be trusted, in plain sentences that each come with a next step."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from somviewer.core.analysis.baselines import holdout_distances, kmeans_baseline, scaled_rows
from somviewer.core.analysis.explanation import deviations
from somviewer.core.analysis.projection import project
from somviewer.core.analysis.samples import affordable, euclidean, sample_rows
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.progress import stage
from somviewer.core.wording import counted, listed, number, percent

NOTHING = "Nothing to do."


@dataclass(frozen=True)
class Finding:
    """`text` says what was measured, and `advice` what to do next."""

    title: str
    level: Literal["good", "note", "warning"]
    text: str
    advice: str = NOTHING


def flatters(ev: Evaluation) -> bool:
    """Whether the map has so many units for its rows that it can learn them by heart, and its errors look too good."""
    return ev.mapped_rows < 1.5 * ev.map.units


def health_check(ev: Evaluation, holdout: bool = False) -> list[Finding]:
    """The findings, always in the same order. `holdout` trains the map once more, to measure it on unseen rows."""
    checks = [_training, _missing]
    if ev.mapped_rows:
        checks += [_overfitting, _empty_units, _twists, _dominance, _constant_columns, _errors]
    findings, share = [], (0.2 if holdout else 1) / len(checks)
    for done, check in enumerate(checks):
        with stage(done * share, (done + 1) * share):
            findings.append(check(ev))
    if holdout:
        with stage(0.2, 1):
            findings.append(_held_out(ev))
    found = [finding for finding in findings if finding]
    return _on_other_rows(found) if ev.map.training.data_hashes and not ev.map.training.saw(ev.data) else found


def _on_other_rows(findings: list[Finding]) -> list[Finding]:
    """Rows from a faulty plant make a sound map look twisted and stiff, so such findings are not held against it."""
    text = "The map was not trained on these rows. Where they fit badly, they may differ from its own."
    advice = "Run this check on the training data. If the map passes there, it is these rows that are different."
    return [
        Finding("Other rows", "note", text, advice),
        *(
            replace(each, level="note", text=each.text.partition(" The map is ")[0], advice=advice)
            if each.level != "good" and each.title in ("Empty units", "Twists", "Error against k-means")
            else each
            for each in findings
            if each.title != "Overfitting"
        ),
    ]


def _training(ev: Evaluation) -> Finding | None:
    if not ev.map.partial:
        return None
    return Finding("Training", "warning", "Training was stopped before its end.", "Train again and let it finish.")


def _missing(ev: Evaluation) -> Finding | None:
    unusable, partly = len(ev.data) - ev.mapped_rows, int(np.count_nonzero(ev.data.missing[ev.is_mapped]))
    if not (unusable or partly):
        return None
    sentences = []
    if unusable:
        sentences.append(f"No feature that counts has a value in {counted(unusable, 'row')}, which all measures omit.")
    if partly:
        sentences.append(f"Values are missing in {counted(partly, 'row')}, which makes the error there look smaller.")
    level: Literal["note", "warning"] = "warning" if unusable > len(ev.data) / 2 else "note"
    advice = "Sort the rows by their missing values, and check that the right columns are the features."
    return Finding("Missing values", level, " ".join(sentences), advice)


def _overfitting(ev: Evaluation) -> Finding:
    rows, units = ev.mapped_rows, ev.map.units
    text = f"The map has {counted(units, 'unit')} for {counted(rows, 'row')}, or {number(rows / units, 2)} rows a unit."
    if not flatters(ev):
        return Finding("Overfitting", "good", f"{text} It cannot have learned the rows by heart.")
    return Finding(
        "Overfitting",
        "warning",
        f"{text} If it was trained on these rows it can learn them by heart, and its errors then look too good.",
        f"Check it against held-out rows, or train a map of at most {max(2, rows // 2):,} units.",
    )


def _empty_units(ev: Evaluation) -> Finding:
    title, units, empty = "Empty units", ev.map.units, int(np.count_nonzero(ev.hits == 0))
    if not empty:
        return Finding(title, "good", "Every unit has rows.")
    text = f"{empty:,} of {units:,} units ({percent(empty / units, 0)}) {'has' if empty == 1 else 'have'} no rows."
    if empty <= 0.3 * units:
        return Finding(title, "good", f"{text} A few empty units are normal, and mark the borders between groups.")
    rows = sample_rows(ev, 20 * units)
    distinct = len(np.unique(ev.distance[rows] + ev.bmu[rows]))
    if distinct < units:
        text += f" There are only about {counted(distinct, 'different row')} to fill them."
        return Finding(title, "note", text, "Train a smaller map if you want every unit to stand for some rows.")
    return Finding(
        title,
        "warning" if empty > 0.7 * units and _relative_error(ev) > 0.1 else "note",
        f"{text} Wide gaps between groups cause this, and so do far outliers and a large last radius.",
        "Unless the empty units lie along the U-matrix's borders, remove outliers or lower the last radius.",
    )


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


def _twists(ev: Evaluation) -> Finding:
    title, som = "Twists", ev.map
    if not ev.has_topology:
        return Finding(title, "note", "Not applicable: this map's units have no neighbours.")
    limit = max(3, int(math.sqrt(som.units) / 4))
    far = int(np.count_nonzero(ev.path_steps > limit))
    share = far / ev.mapped_rows
    text = (
        f"The topographic error is {percent(ev.topographic_error)}, and the two best units lie more than {limit} steps "
        f"apart for {counted(far, 'row')} ({percent(share)})."
    )
    if ev.unreachable:
        text += f" No path joins them for {counted(ev.unreachable, 'row')}, which the goodness leaves out."
    look = "Sort the rows by their steps to see where the long paths run."
    if share < 0.025 or far < 3:
        return Finding(title, "good", f"{text} Similar rows lie close together on the map.")
    if _is_squeezed(som):
        text += " The data lies almost on a line or curve, so the map has no second direction to spread in."
        return Finding(title, "note", text, "Train a chain: a map with one row.")
    if som.grid is None or share < (0.12 if _relative_error(ev) > 0.5 else 0.05) + 1 / math.sqrt(20 * ev.mapped_rows):
        text += " Some of this is normal where the data has more dimensions than the map."
        return Finding(title, "note", text, look)
    if som.grid.shape != "sheet":
        cure = "Unless the data itself is cyclic, train a sheet, since a wrapped map has to double back."
    else:
        cure = "Train again from a PCA start, with a larger first radius and more epochs."
    return Finding(title, "warning", f"{text} The map is twisted: similar rows lie far apart on it.", f"{look} {cure}")


def _dominance(ev: Evaluation) -> Finding:
    title, mask = "Balance of features", ev.map.mask
    scaled = scaled_rows(ev, sample_rows(ev, affordable(ev.map, 10_000)))
    known = np.maximum(np.count_nonzero(~np.isnan(scaled), axis=0), 1)
    variances = np.nansum((scaled - np.nansum(scaled, 0) / known) ** 2, 0) / known * (deviations(ev.data) > 0)
    shares = variances * mask / (variances @ mask or 1)
    active = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    if len(active) < 2:
        return Finding(title, "good", "At most one feature counts and varies, so there is nothing to balance.")
    top, rest = active[0], active[1:]
    text = (
        f"'{ev.data.names[top]}' makes up {percent(shares[top], 0)} of the squared distance between rows, the most of "
        f"{len(active):,} features."
    )
    if shares[top] < max(1 / 3, 5 * shares[rest].mean()):
        return Finding(title, "good", f"{text} No feature dominates.")
    if variances[top] < 5 * variances[rest].mean():
        return Finding(title, "note", f"{text} Its weight causes this.", "Lower its weight, unless you meant that.")
    text += " The map mostly sorts the rows by it."
    return Finding(title, "warning", text, "Train with z-score scaling, or give that feature a lower weight.")


def _constant_columns(ev: Evaluation) -> Finding:
    title, flat = "Constant columns", np.flatnonzero((deviations(ev.data) == 0) & (ev.map.mask > 0))
    if not len(flat):
        return Finding(title, "good", "Every feature that counts varies.")
    names = listed([ev.data.names[feature] for feature in flat])
    text = f"Constant or empty in these rows, and so no help in telling them apart: {names}."
    return Finding(title, "note", text, "Check that this is expected. Ignoring them changes little.")


def _errors(ev: Evaluation) -> Finding:
    title, base = "Error against k-means", kmeans_baseline(ev)
    where = "" if base.rows == ev.mapped_rows else f" on a sample of {counted(base.rows, 'row')}"
    text = (
        f"The quantization error is {number(base.map_error, 3)}{where}. With as many centres k-means reaches "
        f"{number(base.kmeans_error, 3)}, and one centre for all rows gives {number(base.spread, 3)}."
    )
    behind = base.map_error - base.kmeans_error
    if behind <= 0.75 * base.kmeans_error or behind <= 0.15 * (base.spread - base.kmeans_error):
        return Finding(title, "good", f"{text} That is a normal gap: a map gives up some accuracy to stay in order.")
    advice = "Train again with a smaller last radius or more epochs." if ev.map.grid else "Try more units."
    if ev.mapped_rows < 2.5 * ev.map.units or ev.map.units < 40:
        text += " With so few rows or units k-means has an easy lead, so the gap says little."
        return Finding(title, "note", text, advice)
    stiff = behind > 1.5 * base.kmeans_error and behind > 0.2 * (base.spread - base.kmeans_error)
    text += " The map is too stiff to follow the rows." if stiff else " The map is on the smooth side."
    return Finding(title, "warning" if stiff else "note", text, advice)


def _held_out(ev: Evaluation) -> Finding:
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
        return Finding(title, "note", f"{text} It fits new rows somewhat worse.", advice)
    return Finding(title, "warning", f"{text} It has learned its own rows by heart.", advice)
