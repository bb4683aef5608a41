"""One target of the map on show: its predictions for the active data, and the most honest scores that are to be had."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.maps.map import Map
from somviewer.core.prediction.fingerprints import order_check
from somviewer.core.prediction.outcomes import Outcome, outcome_in
from somviewer.core.prediction.scoring import Scores
from somviewer.core.prediction.supervision import as_values
from somviewer.core.prediction.target import Prediction, Target, Validation
from somviewer.core.prediction.validation import cross_validate, score_predictions, was_seen
from somviewer.workspace.request import Request
from somviewer.workspace.view_options import ViewOptions, choice

NO_TARGET = "This map predicts nothing yet. Choose a column under Predict."
# In a table that the map has mostly seen, fewer new rows than this say too little.
_FEWEST_NEW = 20


@dataclass(frozen=True)
class Predicting(ViewOptions):
    """The target on show, the Predict task's tab, and what the cells of its map stand for."""

    key = "predicting"
    target: str = ""
    view: str = "prediction"
    cells: str = choice("prediction", "sureness", "errors")


@dataclass(frozen=True, eq=False)
class Assessment:
    """`truth` has the table's own numbers or class indices, with NaN where it has none that the target knows.

    `scores` are about the table named `scored_table`, and `is_own` if that is the one on show. Without scores,
    `unvalidated` is an open table from which cross-validation could give some.
    """

    target: Target
    evaluation: Evaluation | None
    truth: np.ndarray | None = None
    scores: Scores | None = None
    scored_table: str = ""
    is_own: bool = False
    unvalidated: Dataset | None = None

    @property
    def prediction(self) -> Prediction | None:
        return self.evaluation.predictions.of[self.target.name] if self.evaluation else None

    def require_scores(self) -> Scores:
        if self.scores:
            return self.scores
        if self.unvalidated:
            raise InputError("The scores come from cross-validation, which trains the map again without each fifth.")
        raise InputError(f"To score the predictions, open a table in which '{self.target.name}' is known.")


def shown_target(som: Map | None, wanted: str) -> Target | None:
    return som.targets.get(wanted) or next(iter(som.targets.values()), None) if som else None


def assessment(request: Request, *, waits: bool = False) -> Assessment:
    """New rows score the map if the table has them, and else cross-validation does. With `waits`, that is run here."""
    request = request.settled
    som, evaluation = request.require_map(), request.evaluation
    if not (target := shown_target(som, request.get(Predicting).target)):
        raise InputError(NO_TARGET)
    truth, scores = request.memo(_own_scores, evaluation, target) if evaluation else (None, None)
    if scores and request.data:
        return Assessment(target, evaluation, truth, scores, request.data.name, is_own=True)
    table = None if target.validation else next(_taught_from(request, som, target), None)
    found = target.validation or (validation(request, som, target, table) if table and waits else None)
    if not found:
        return Assessment(target, evaluation, truth, unvalidated=table)
    is_own = bool(evaluation and request.memo(order_check, evaluation.data) == found.order)
    return Assessment(target, evaluation, truth, found.scores, found.table, is_own)


def validation(request: Request, som: Map, target: Target, table: Dataset) -> Validation:
    return request.memo(_validate, som, target, table, key=(som.codebook, target.coefficients, table))


def _validate(som: Map, target: Target, table: Dataset) -> Validation:
    scores = cross_validate(som.replace(targets={target.name: target}), table)[target.name]
    return Validation(scores, som.training.data_name if som.training.saw(table) else table.name, order_check(table))


def _own_scores(evaluation: Evaluation, target: Target) -> tuple[np.ndarray | None, Scores | None]:
    if not (outcome := outcome_in(evaluation.data, target)):
        return None, None
    scores, known = score_predictions(evaluation).get(target.name), np.count_nonzero(outcome.is_known)
    is_enough = scores and len(scores.rows) >= min(_FEWEST_NEW, known / 2)
    return as_values(outcome, target.classes), scores if is_enough else None


def _taught_from(request: Request, som: Map, target: Target) -> Iterator[Dataset]:
    """The open tables that hold the target's values for rows that the map has seen, the active one first."""
    for entry in sorted(request.state.datasets, key=lambda each: each is not request.data):
        with suppress(InputError):
            table = request.evaluate(som, entry).data
            if request.memo(_has_taught, som, target, table, keep=8, key=(som.codebook, target.coefficients, table)):
                yield table


def _has_taught(som: Map, target: Target, table: Dataset) -> bool:
    outcome: Outcome | None = outcome_in(table, target)
    return bool(
        outcome
        and 2 * np.count_nonzero(was_seen(som, target, table) & outcome.is_known)
        > min(target.rows, outcome.is_known.sum())
    )
