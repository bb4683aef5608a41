"""Fitting a map's scaling to its training rows: transforms first, then whole rows, then each column's scale."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from somviewer.core.data.dataset import Dataset
from somviewer.core.data.preparation.distributions import Distributions, sample_rows
from somviewer.core.data.preparation.transforms import (
    automatic_transforms,
    chosen_transforms,
    row_step,
    transforms_by_feature,
)
from somviewer.core.data.scaling import SCALINGS, Scaling, Step
from somviewer.core.data.statistics import ColumnStatistics, Scan, column_statistics
from somviewer.core.fields.row_shapes import features_by_field
from somviewer.core.search.scores import layout
from somviewer.core.wording import counted, span

# Two equally common categories lie 2 standard deviations apart. Any further, and a rare one gets an island of units.
_CATEGORY_DISTANCE = 2
# Far values are wild if they raise the standard deviation by this factor, or lie so many deviations from the mean.
_WILD_INFLATION = 1.05
_WILD_DEVIATIONS = 25


@dataclass(frozen=True, eq=False)
class FittedScaling:
    """`mean` (features) and `extremes` (2 x features) describe the rows as a map learns them, in scaled units."""

    scaling: Scaling
    mean: np.ndarray
    extremes: np.ndarray


def fit_scaling(
    data: Dataset,
    method: str | None = "auto",
    transforms: Mapping[str, str] | None = None,
    row_scaling: str | None = None,
    *,
    mask: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    statistics: ColumnStatistics | None = None,
    scan: Scan | None = None,
) -> FittedScaling:
    """The scaling that checked settings give `data`. `statistics` are its own, if the caller has them.

    Rows of weight 0 have no say, except in the Toolbox's scalings, which count every row as the Toolbox does.
    Categories and features that the `mask` gives weight 0 take no part in a scaling of whole rows.
    """
    raw = statistics or column_statistics(data, scan)
    names = transforms_by_feature(data, transforms)
    if method in (*SCALINGS, None) and not (transforms or row_scaling):
        return _fitted(Scaling.none(len(names)), Scaling.fit(method, raw), raw)
    kept = None if weights is None or method in SCALINGS or weights.all() else weights > 0

    def summary(
        before: ColumnStatistics, steps: Scaling, features: np.ndarray, fences: np.ndarray | None = None
    ) -> ColumnStatistics:
        """After `steps` and within `fences`, which change only those `features`."""
        own = steps.of_features(features)
        prepare = partial(_prepared, own, kept, None if fences is None else fences[:, features], features)
        found = before.with_features(features, column_statistics(data, scan, prepare))
        return replace(found, prepare=partial(_prepared, steps, kept, fences, np.arange(len(names))))

    raw = raw if kept is None else summary(raw, Scaling.none(len(names)), np.arange(len(names)))
    is_number = np.array([feature.category is None for feature in data.features])
    in_rows = is_number & ((data.mask if mask is None else mask) > 0) & bool(row_scaling)
    is_unset = np.array(names) == "auto"
    is_free = is_unset & is_number & ~in_rows & [each.field is None for each in data.features] & (method == "auto")
    if method == "logarithm":
        names = ["log" if takes else name for name, takes in zip(names, is_unset & is_number, strict=True)]

    sample = data.values[sample_rows(data, kept)]
    shapes = Distributions(sample)
    steps = chosen_transforms(names, shapes, raw) | (automatic_transforms(is_free, shapes) if is_free.any() else {})
    first = Scaling(tuple((steps[feature],) if feature in steps else () for feature in range(len(names))))
    if row_scaling:
        members = [name for name, is_in in zip(data.names, in_rows, strict=True) if is_in]
        shared = row_step(row_scaling, members, first.apply(sample)[:, in_rows], first.apply(raw.minimum)[in_rows])
        first = first.then(Scaling(tuple((shared,) * int(is_in) for is_in in in_rows)))
    changed = np.flatnonzero(list(map(len, first.steps)))
    found = summary(raw, first, changed) if len(changed) else raw
    if method != "auto":
        return _fitted(first, Scaling.fit("zscore" if method == "logarithm" else method, found), found)

    fences, is_nearly_constant = shapes.fences.copy(), shapes.is_nearly_constant.copy()
    if len(changed):
        shapes = Distributions(Scaling(tuple(filter(None, first.steps))).apply(sample[:, changed]))
        fences[:, changed], is_nearly_constant[changed] = shapes.fences, shapes.is_nearly_constant
    fences = np.where(is_free, fences, [[-np.inf], [np.inf]])
    wild: dict[int, Step] = {}
    if len(beyond := np.flatnonzero((found.minimum < fences[0]) | (found.maximum > fences[1]))):
        found, wild = _without_wild(found, summary(found, first, beyond, fences), first)
    scales = _rare_scales(is_free & is_nearly_constant, found) | _category_scales(data, is_unset, found)
    scales |= _field_scales(data, data.mask if mask is None else mask, found)
    last = list(Scaling.fit("zscore", found).steps)
    for at in scales.keys() | wild.keys():
        last[at] = (*([wild[at]] if at in wild else []), scales.get(at, last[at][0]))
    # A scale for each column would turn cosine, correlation and their like into other distances.
    return _fitted(first, Scaling(tuple(() if is_in else own for own, is_in in zip(last, in_rows, strict=True))), found)


def _fitted(first: Scaling, last: Scaling, found: ColumnStatistics) -> FittedScaling:
    """`found` describes the rows after the `first` steps."""
    mean, *extremes = last.apply(np.array([found.mean, found.minimum, found.maximum]))
    return FittedScaling(last if first.is_identity else first.then(last), mean, np.array(extremes))


def _prepared(
    steps: Scaling,
    kept: np.ndarray | None,
    fences: np.ndarray | None,
    features: np.ndarray,
    values: np.ndarray,
    first_row: int,
) -> np.ndarray:
    """Some `features` of a chunk after `steps`, without the rows that have no say and the values beyond the fences."""
    block = steps.apply(values if len(features) == values.shape[1] else values[:, features], layout(len(features)))
    if kept is not None:
        block[~kept[first_row : first_row + len(block)]] = np.nan
    if fences is not None:
        block[(block < fences[0]) | (block > fences[1])] = np.nan
    return block


def _without_wild(
    found: ColumnStatistics, inside: ColumnStatistics, first: Scaling
) -> tuple[ColumnStatistics, dict[int, Step]]:
    """The statistics without the values beyond the fences, for the features where those matter, and their steps."""
    reach = np.maximum(found.maximum - inside.mean, inside.mean - found.minimum)
    matters = (found.deviation > _WILD_INFLATION * inside.deviation) | (reach > _WILD_DEVIATIONS * inside.deviation)
    is_wild = matters & (inside.count < found.count) & (inside.deviation > 0)
    low, high = first.undo(np.array([inside.minimum, inside.maximum]))
    steps = {}
    for at in np.flatnonzero(is_wild).tolist():
        count = int(found.count[at] - inside.count[at])
        verb, fate = ("is", "Its row stays, and fits") if count == 1 else ("are", "Their rows stay, and fit")
        reason = (
            f"{counted(count, 'wild value')}, outside {span(low[at], high[at])}, {verb} kept from "
            f"setting the scale and dragging units. {fate} badly."
        )
        steps[at] = Step("wild", np.array([inside.minimum[at], inside.maximum[at], inside.deviation[at]]), reason)
    return found.with_features(np.flatnonzero(is_wild), inside.of_features(is_wild)), steps


def _rare_scales(is_nearly_constant: np.ndarray, found: ColumnStatistics) -> dict[int, Step]:
    reason = "Nearly all rows have the same value. The others count like another category, so they make no island."
    spread = (found.maximum - found.minimum) / _CATEGORY_DISTANCE
    features = np.flatnonzero(is_nearly_constant & (spread > found.deviation)).tolist()
    return {at: Step("rare", np.array([found.mean[at], spread[at]]), reason) for at in features}


def _field_scales(data: Dataset, mask: np.ndarray, found: ColumnStatistics) -> dict[int, Step]:
    """The pixels of a field share one spread, so that those which vary more count more."""
    steps: dict[int, Step] = {}
    for name, members in features_by_field(data.features).items():
        weights = mask[members] * (found.count[members] > 1)
        spread = np.sqrt(weights @ np.square(found.deviation[members]) / (weights.sum() or 1)) or 1
        reason = f"All of '{name}' shares one scale."
        steps |= {at: Step("field", np.array([found.mean[at], spread]), reason) for at in members}
    return steps


def _category_scales(data: Dataset, is_unset: np.ndarray, found: ColumnStatistics) -> dict[int, Step]:
    """The indicators of a column share one spread, under which their variances add up to at most 1."""
    columns: dict[str | None, list[int]] = {}
    for at, feature in enumerate(data.features):
        if feature.category is not None and is_unset[at]:
            columns.setdefault(feature.column, []).append(at)
    steps: dict[int, Step] = {}
    for members in columns.values():
        spread = np.sqrt(max(np.square(found.deviation[members]).sum(), 2 / _CATEGORY_DISTANCE**2))
        weigh = counted(len(members), "category weighs", "categories weigh")
        reason = f"{weigh} as one feature at most, so that a rare one makes no island."
        steps |= {at: Step("category", np.array([found.mean[at], spread]), reason) for at in members}
    return steps
