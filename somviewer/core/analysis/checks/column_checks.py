"""Checks on how the map sees the columns: gaps, skew, wild values, balance and constants."""

from collections.abc import Sequence

import numpy as np

from somviewer.core.analysis.checks.finding import Case, Finding, Remedy
from somviewer.core.analysis.explanation import deviations
from somviewer.core.chunks import map_chunks
from somviewer.core.data.columns import Feature
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.scaling import Scaling
from somviewer.core.wording import counted, listed, number, percent

MISSING_VALUES = "Missing values"
_AUTOMATIC = Remedy("train", "Train with automatic scaling", {"scaling": "auto"})
_WEIGH = "If the other columns matter as much, raise their weights."


def missing_values(case: Case) -> Finding | None:
    ev, whole = case.ev, case.whole
    unusable, lacking = len(whole.data) - whole.mapped_rows, whole.data.missing > 0
    partly = int(np.count_nonzero(lacking & whole.is_mapped))
    if not (unusable or partly):
        return None
    sentences, is_serious = [], unusable > len(whole.data) / 2
    if unusable:
        rows = counted(unusable, "row has", "rows have")
        sentences.append(f"{rows} no value in any feature that counts, and so no BMU and no part in the measures.")
    if partly:
        sentences.append(f"Gaps in {counted(partly, 'row')} add nothing to the distances, so errors there look small.")
        gaps = np.isnan(case.scaled).sum(0) * (case.map.mask > 0)
        if gaps.any():
            sentences.append(f"'{_source(case.map.recipe.features[gaps.argmax()])}' has the most.")
        if ev.mapped_rows and (factor := _gap_factor(case)) > 1.01:
            scaled_up, own = (number(ev.quantization_error * each, 3) for each in (factor, 1))
            sentences.append(f"Scaled up to all features, the quantization error would be {scaled_up} and not {own}.")
            is_serious |= factor > 1.05
    return Finding(
        MISSING_VALUES,
        "warning" if is_serious else "note",
        " ".join(sentences),
        "Compare errors only between rows with the same gaps, or ignore the columns that have most of them.",
        (Remedy("show", "Show these rows", rows=np.flatnonzero(lacking)),),
    )


def _gap_factor(case: Case) -> float:
    """How much larger the errors would be if each row's missing features were as far off as its known ones."""
    parts, distances = case.map.mask * case.variances, case.ev.distance[case.sample]
    # A column that these rows lack altogether has no variance here, so the codebook's stands in.
    parts = np.where(parts > 0, parts, case.map.mask * case.map.codebook.var(0))
    known = ~np.isnan(case.scaled) @ parts
    factors = np.sqrt(parts.sum() / known[known > 0])
    return float(factors @ distances[known > 0] / (distances[known > 0].sum() or np.inf))


def skew(case: Case) -> Finding | None:
    if case.is_other_rows or case.map.scaling.rows:
        return None
    if not (skewed := _skewed(case)):
        logged = [name for at, name in enumerate(case.map.names) if case.map.scaling.transform(at) == "log"]
        seen = f" The map sees the logarithm of {listed(logged)}." if logged else ""
        return Finding("Skew", "good", f"No column lacks a logarithm that it needs.{seen}")
    names = [case.map.names[at] for at in skewed]
    text = (
        f"{listed(names)} {'is' if len(names) == 1 else 'are'} strongly skewed. A few extreme rows set the scale, and "
        "the map can hardly tell the others apart."
    )
    if set(names) <= set(case.map.settings.get("transforms") or ()):
        remedy = Remedy("train", "Train with logarithms", {"transforms": dict.fromkeys(names, "log")})
        return Finding(
            "Skew", "note", text, "That follows from the transform you chose. A logarithm would help.", (remedy,)
        )
    advice = "Train with the scaling 'auto', which takes the logarithm of such columns."
    return Finding("Skew", "warning", text, advice, (_automatic_for(case, names),))


def wild_values(case: Case) -> Finding | None:
    title, own = "Wild values", case.map.scaling
    # Where a column is skewed too, its logarithm is the first thing to try.
    skewed = set() if case.is_other_rows else set(_skewed(case))
    loose = [] if case.is_other_rows else [at for at in _unattended(case) if _has_wild(case.automatic, at)]
    loose = [at for at in loose if at not in skewed]
    features = loose or [at for at in np.flatnonzero(case.map.mask).tolist() if _has_wild(own, at)]
    wild = _wild_cells(case.transformed, case.automatic, loose) if loose else _wild_cells(case.ev.data, own, features)
    if not wild.any():
        is_known = not (case.is_other_rows or skewed or own.rows)
        return Finding(title, "good", "No stray value sets a column's scale.") if is_known else None
    rows, names = case.indices(np.asarray(wild.any(1))), [case.map.names[at] for at in np.array(features)[wild.any(0)]]
    which = ", ".join(f"{row + 1:,}" for row in rows[:5]) + (" and others" if len(rows) > 5 else "")
    text = (
        f"{counted(int(wild.sum()), 'value')} in {listed(names)} {'lies' if wild.sum() == 1 else 'lie'} far from all "
        f"the rest ({'row' if len(rows) == 1 else 'rows'} {which})."
    )
    show = Remedy("show", "Show this row" if len(rows) == 1 else "Show these rows", rows=rows)
    if not loose:
        text += " The scaling keeps such values from shaping the map, and their rows fit badly."
        return Finding(title, "note", text, "Check for typing errors, other units and no-data codes.", (show,))
    return Finding(
        title,
        "warning",
        f"{text} Such values set their column's scale and drag units away, so its ordinary values count for little.",
        "Correct them, leave their rows out, or train with the scaling 'auto', which holds them back.",
        (
            _automatic_for(case, names),
            Remedy("leave_out", f"Train without {counted(len(rows), 'row')}", rows=rows),
            show,
        ),
    )


def _skewed(case: Case) -> list[int]:
    own = case.map.scaling
    return [at for at in _unattended(case) if own.transform(at) != "log" and case.automatic.transform(at) == "log"]


def _unattended(case: Case) -> list[int]:
    """The columns of numbers that count, and that the automatic scaling could look after but did not."""
    som, chosen = case.map, case.map.settings.get("transforms") or {}
    if som.scaling.rows:
        return []
    is_automatic = som.settings.get("scaling") == "auto"
    return [
        at
        for at, feature in enumerate(som.recipe.features)
        if som.mask[at] > 0 and _source(feature) == feature.name
        if not is_automatic or chosen.get(feature.name, "auto") != "auto"
    ]


def _automatic_for(case: Case, names: Sequence[str]) -> Remedy:
    chosen = case.map.settings.get("transforms") or {}
    freed = {name: "auto" for name in names if name in chosen}
    return Remedy("train", _AUTOMATIC.title, {**_AUTOMATIC.settings, "transforms": freed}) if freed else _AUTOMATIC


def _has_wild(scaling: Scaling, feature: int) -> bool:
    return any(step.method == "wild" for step in scaling.steps[feature])


def _wild_cells(data: Dataset, scaling: Scaling, features: list[int]) -> np.ndarray:
    """Rows x `features`: the values that training holds back."""
    if not features:
        return np.zeros((0, 0), bool)
    own = scaling.of_features(features)

    def held_back(rows: slice) -> np.ndarray:
        values = data.values[rows][:, features]
        return np.abs(own.apply(values) - own.for_training.apply(values)) > 1e-6

    return np.concatenate(list(map_chunks(held_back, len(data), data.chunk_rows)))


def _source(feature: Feature) -> str:
    """The column that an indicator stands for, or the feature's own name."""
    column, category = feature.source
    return feature.name if category is None else column


def balance(case: Case) -> Finding | None:
    title, som = "Balance of features", case.map
    if case.is_other_rows:
        return None
    names, members = np.unique([_source(feature) for feature in som.recipe.features], return_inverse=True)
    parts, unweighted = (np.bincount(members, case.variances * weights) for weights in (som.mask, som.mask > 0))
    if (count := np.count_nonzero(parts)) < 2:
        return Finding(title, "good", "At most one column counts and varies, so there is nothing to balance.")
    top = int(parts.argmax())
    name, share, lead = str(names[top]), parts[top] / parts.sum(), _lead(parts, top)
    if lead < 1.5:
        return Finding(title, "good", f"The {count:,} columns have about the same say in the distances.")
    if share < 0.2:
        return Finding(title, "good", f"None of the {count:,} columns has over a fifth of the say in the distances.")
    text = (
        f"'{name}' makes up {percent(share, 0)} of the squared distance between rows, where an equal share of "
        f"{count:,} columns is {percent(1 / count, 0)}."
    )
    if _lead(unweighted, top) < lead / 1.5:
        remedy = Remedy("unweight", "Train with equal weights", columns=tuple(map(str, names[parts > 0])))
        return Finding(
            title, "note", f"{text} The weights cause this.", "Even them out, unless you meant it.", (remedy,)
        )
    indicators = int(np.count_nonzero(members == top))
    if som.scaling.rows:
        return Finding(title, "note", f"{text} Scaling whole rows lets large parts count most.", _WEIGH)
    if som.settings.get("scaling") == "auto":
        return Finding(title, "note", f"{text} The others vary in few rows only.", _WEIGH)
    text += f" Each of its {indicators:,} categories counts as a feature." if indicators > 1 else ""
    advice = "Train with the scaling 'auto', which gives each column the same say, or lower this one's weight."
    if share < 1 / 3 or lead < 3:
        return Finding(title, "note", text, advice, (_AUTOMATIC,))
    return Finding(title, "warning", f"{text} It dominates the map.", advice, (_AUTOMATIC,))


def _lead(parts: np.ndarray, top: int) -> float:
    """One part as a multiple of the mean of the others that are not 0."""
    others = np.delete(parts, top)
    return float(parts[top] / others[others > 0].mean())


def constant_columns(case: Case) -> Finding:
    title, features = "Constant columns", case.map.recipe.features
    is_flat = deviations(case.ev.data) == 0
    varying = {_source(features[at]) for at in np.flatnonzero(~is_flat)}
    counting = dict.fromkeys(_source(features[at]) for at in np.flatnonzero(case.map.mask))
    if not (flat := tuple(name for name in counting if name not in varying)):
        return Finding(title, "good", "Every column that counts varies.")
    text = f"Constant or empty in these rows, and so no help in telling them apart: {listed(flat)}."
    can_ignore = bool(varying) and not case.is_other_rows
    remedies = (Remedy("ignore", f"Train without {counted(len(flat), 'column')}", columns=flat),) * can_ignore
    return Finding(title, "note", text, "Check that this is expected. Ignoring them changes little.", remedies)
