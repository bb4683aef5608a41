"""Predictions as the table of rows shows them."""

import math

import numpy as np

from somviewer.core.data.columns import Categories, Column
from somviewer.core.maps.evaluation import Evaluation
from somviewer.core.prediction.fingerprints import order_check
from somviewer.core.prediction.target import Prediction, Target


def prediction_columns(evaluation: Evaluation) -> dict[str, list[Column]]:
    """For each target: the prediction, how sure it is, and what cross-validation predicted without the row."""
    found = evaluation.predictions.of
    return {name: _columns(evaluation, each, f" {name}" * (len(found) > 1)) for name, each in found.items()}


def _columns(evaluation: Evaluation, prediction: Prediction, suffix: str) -> list[Column]:
    target = prediction.target
    columns = [target.column(f"Predicted {target.name}", rounded(target, prediction.values))]
    if target.classes:
        columns.append(Column(f"Confidence{suffix} %", np.minimum((100 * prediction.sureness).round(), 99)))
    else:
        columns.append(Column(f"Spread{suffix}", rounded(target, prediction.sureness)))
    if (left_out := left_out_values(evaluation, prediction)) is not None:
        columns.append(target.column(f"Held out{suffix}", rounded(target, left_out)))
    unsure = Categories(prediction.unsure.astype(np.int32) - 1, np.array(["yes"], object))
    return [*columns, Column(f"Unsure{suffix}", unsure)]


def left_out_values(evaluation: Evaluation, prediction: Prediction) -> np.ndarray | None:
    """What cross-validation predicted for each row, with NaN for the others; None unless this is its table."""
    target = prediction.target
    if not target.validation or target.validation.order != order_check(evaluation.data):
        return None
    scores, values = target.validation.scores, np.full(len(evaluation.data), np.nan)
    places = np.array([target.classes.index(each) if each in target.classes else np.nan for each in scores.classes])
    values[scores.rows] = places[scores.predicted.astype(int)] if target.classes else scores.predicted
    return values


def rounded(target: Target, values: np.ndarray) -> np.ndarray:
    """To about a thousandth of the target's range, which is finer than any prediction is sure."""
    low, high = target.extremes
    return values if target.classes or high == low else values.round(max(0, 3 - math.ceil(math.log10(high - low))))
