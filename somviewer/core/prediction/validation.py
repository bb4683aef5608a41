"""Honest scores: every row is predicted by a map that has seen neither its features nor its outcome."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from somviewer.core.data.dataset import Dataset, as_dataset
from somviewer.core.errors import InputError, require_count
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.prediction.fingerprints import fingerprints, repeats_are_usual
from somviewer.core.prediction.outcomes import Outcome, named_outcomes, outcome_in
from somviewer.core.prediction.scoring import Scores
from somviewer.core.prediction.supervision import as_values, fit_target, require_apart
from somviewer.core.prediction.target import Prediction, Target
from somviewer.core.progress import stage
from somviewer.core.training.algorithms import retrain
from somviewer.core.wording import counted, listed, span

FOLDS = 5
# With so many rows scored, an accuracy is known to within 0.4%, and further folds are not worth their time.
_ENOUGH_ROWS = 20_000
_FEWEST_ROWS = 6


def cross_validate(som: Map, data: Any, targets: Any = None, *, folds: int = FOLDS, seed: int = 0) -> dict[str, Scores]:
    """Each target's `Scores` from maps that are scaled, trained and taught like `som`, each without one fold of rows.

    data: rows with known outcomes, usually those that the map was trained on.
    targets: as in `train`; by default the map's own.
    folds, seed: the folds are drawn at random, with copies of a row kept together. Data with a time column is cut into
        stretches of time instead. Once 20,000 rows are scored, the other folds are skipped.
    """
    folds, seed = require_count("number of folds", folds, 2), require_count("seed", seed, 0)
    matched = som.match(data := as_dataset(data, warn=False))
    outcomes = _outcomes(som, data, matched, targets)
    weights, known = som.training.row_weights(matched), np.any([each.is_known for each in outcomes], 0)
    if fewest := [each.name for each in outcomes if np.count_nonzero(each.is_known & (weights > 0)) < _FEWEST_ROWS]:
        raise InputError(f"Cross-validation needs at least {_FEWEST_ROWS} rows in which {listed(fewest)} is known.")
    with stage(0, 0):
        fold_of, how = _folds(matched, np.flatnonzero(known & (weights > 0)), folds, seed)
    sizes = np.bincount(fold_of[fold_of >= 0])
    count = min(len(sizes), int(np.searchsorted(sizes.cumsum(), _ENOUGH_ROWS)) + 1)
    found: list[list[tuple[np.ndarray, Prediction]]] = [[] for _ in outcomes]
    for fold in range(count):
        held, kept = np.flatnonzero(fold_of == fold), (fold_of != fold) & (weights > 0)
        with stage(fold / count, (fold + 0.5) / count):
            # A map from another tool cannot be trained again. Its codebook has never seen an outcome.
            twin = retrain(som.replace(targets={}), matched, kept) if "algorithm" in som.settings else som
        with stage((fold + 0.5) / count, (fold + 1) / count):
            # Its recipe is its own, down to the climatology that it subtracts.
            table = twin.match(matched)
            for parts, outcome in zip(found, outcomes, strict=True):
                target = fit_target(twin, table, outcome, weights * kept)
                parts.append((held, target.predict(twin.codebook, table.take(held), twin.scaling)))
    method = f"by {'' if count == len(sizes) else f'{count} of '}{len(sizes)} {how}"
    return {each.name: _scores(each, parts, method) for each, parts in zip(outcomes, found, strict=True)}


def score_predictions(evaluation: Evaluation, targets: Any = None) -> dict[str, Scores]:
    """The `Scores` of a map's own predictions for new rows, for each of its targets that the rows have.

    targets: {name: array} for true values that are not among the data's columns.

    Rows that the map was trained on are left out, and a target with no other rows has no entry: see `cross_validate`.
    """
    som, matched, found = evaluation.map, evaluation.data, {}
    given = {} if targets is None else {each.name: each for each in named_outcomes(matched, targets)}
    for name, target in som.targets.items():
        if outcome := given.get(name) or outcome_in(matched, target):
            outcome = replace(outcome, kind=target.kind, spellings=target.classes)
            seen = was_seen(som, target, matched) & outcome.is_known
            if (outcome.is_known & ~seen & evaluation.is_mapped).any():
                left_out = f", without {seen.sum():,} that it was trained on" * bool(seen.any())
                parts = [(np.arange(len(matched)), evaluation.predictions.of[name])]
                found[name] = _scores(outcome, parts, f"new to the map{left_out}", seen)
    return found


def was_seen(som: Map, target: Target, matched: Dataset) -> np.ndarray:
    """Whether the map was trained on each row, or learned the target from it or from a copy of it."""
    seen = np.isin(fingerprints(matched, np.arange(len(matched))), target.seen)
    return seen | (som.training.row_weights(matched) > 0) if som.training.saw(matched) else seen


def _outcomes(som: Map, data: Dataset, matched: Dataset, targets: Any) -> list[Outcome]:
    if targets is not None or not som.targets:
        if not (outcomes := named_outcomes(data, targets)):
            raise InputError("This map has no targets. Name the columns to predict.")
        require_apart(som, outcomes)
        return outcomes
    found = {name: outcome_in(matched, target) for name, target in som.targets.items()}
    if not any(found.values()):
        raise InputError(
            f"{data.name} has no values of {listed(list(found))} to score against. Use a table that has, or give "
            "them as targets={name: array}."
        )
    return list(filter(None, found.values()))


def _folds(matched: Dataset, rows: np.ndarray, count: int, seed: int) -> tuple[np.ndarray, str]:
    """Each row's fold from 0, or -1 for those not among `rows`, and what to call the folds."""
    fold_of, time = np.full(len(matched), -1), matched.time
    if time is not None and len(moments := np.unique(time[rows])) >= count:
        # Rows close in time are alike, so a row's neighbours would give its outcome away.
        groups, how = np.searchsorted(moments, time[rows]), "cross-validation folds in time"
        # The latest stretch comes first, since it may be the only one that is scored.
        groups = len(moments) - 1 - np.minimum(groups, len(moments) - 1)
    else:
        distinct, groups = np.unique(fingerprints(matched, rows), return_inverse=True)
        if repeats_are_usual(len(distinct), len(rows)) or len(distinct) < _FEWEST_ROWS:
            groups = np.arange(len(rows))
        groups, how = np.random.default_rng(seed).permutation(groups.max() + 1)[groups], "cross-validation folds"
    fold_of[rows] = np.unique(groups * count // (groups.max() + 1), return_inverse=True)[1]
    return fold_of, how


def _scores(
    outcome: Outcome, parts: Sequence[tuple[np.ndarray, Prediction]], method: str, without: np.ndarray | None = None
) -> Scores:
    """`parts` are rows with their predictions. Each may come from another map, with fewer classes than the table."""
    classes: tuple[str, ...] = ()
    if outcome.kind == "classes":
        groups = outcome.groups
        present = groups.names[np.unique(groups.codes[groups.codes >= 0])]
        learned = [name for _, each in parts for name in each.target.classes]
        classes = tuple(dict.fromkeys([*present, *learned] if {*learned} <= {*present} else [*learned, *present]))
    table = []
    for rows, each in parts:
        answers = np.array([each.values, np.full(len(rows), each.target.usual)])
        if classes:
            places = np.array([*map(classes.index, each.target.classes), np.nan])
            answers = places[np.nan_to_num(answers, nan=-1).astype(int)]
        table.append(np.vstack([rows, answers, each.sureness, each.unsure]))
    joined = np.hstack(table)
    joined = joined[:, np.argsort(joined[0])]
    rows = joined[0].astype(int)
    truth = as_values(outcome, classes)[rows]
    scored = ~np.isnan(truth + joined[1]) & (True if without is None else ~without[rows])
    if not scored.any():
        raise InputError(f"None of the {counted(len(rows), 'row')} left out has both '{outcome.name}' and a feature.")
    if limits := [each.target.extremes for _, each in parts if each.target.has_wild]:
        usual_range = span(np.min(limits), np.max(limits))
        method += f", with wild values (outside {usual_range}) held to that range in learning but scored in full"
    predicted, usual, sureness, unsure = joined[1:, scored]
    return Scores(outcome.name, classes, method, rows[scored], truth[scored], predicted, usual, sureness, unsure > 0)
