"""Checks on whether the rows belong to the map at all."""

import numpy as np

from somviewer.core.analysis.checks.finding import NOTHING, Case, Finding, Remedy
from somviewer.core.analysis.checks.map_checks import ON_TRAINING_DATA
from somviewer.core.analysis.rescaling import FEWEST_ROWS, fit_of, fitting_scalings, is_imported
from somviewer.core.analysis.samples import euclidean
from somviewer.core.wording import counted, listed, number, percent

MISFIT = "Data does not fit"
# Rows whose error is a smaller share of their spread are plainly on the map.
_SUSPECT = 0.75


def misfit(case: Case) -> Finding | None:
    """Other tools' files seldom record the scaling, and raw rows then all land on a few units at the map's edge."""
    ev, som = case.ev, case.map
    if not is_imported(som) or ev.mapped_rows < FEWEST_ROWS:
        return None
    own, far = fit_of(ev), _far_columns(case)
    if own.relative_error < _SUSPECT and not far:
        return None
    text = (
        f"The rows fall on {own.units_used:,} of {som.units:,} units, with a quantization error of "
        f"{number(ev.quantization_error, 3)}."
    )
    remedies = (Remedy("rescale", "Choose a scaling…"),)
    fits = fitting_scalings(som, ev.data)
    if fits and fits[0].misfit < own.misfit / 2:
        best = fits[0]
        cause = "The map's file records no scaling" if som.scaling.is_identity else "The map scales the rows itself"
        text += (
            f" {cause}, and the measures mean nothing like this. With the scaling '{best.method}' the rows would fall "
            f"on {counted(best.units_used, 'unit')}, with an error of {number(best.quantization_error, 3)}."
        )
        advice = f"Give the map the scaling that it was trained with. These fit: {listed([f.method for f in fits])}."
        return Finding(MISFIT, "warning", text, advice, remedies)
    if not far:
        return None
    text += f" They lie far outside the map, most of all in {listed(far)}, so the measures say nothing about the map."
    advice = "Check the columns' order and units, or take the scaling from the table that the map was trained on."
    return Finding(MISFIT, "warning", text, advice, remedies)


def _far_columns(case: Case) -> list[str]:
    """If most rows are further from the map than it is wide, the few features that make up most of that."""
    som, distances = case.map, case.ev.distance[case.sample]
    radius = np.sqrt(np.square(euclidean(som, som.codebook)).sum(1).mean())
    offsets = case.scaled - som.codebook[case.ev.bmu[case.sample]]
    known = np.maximum(np.count_nonzero(~np.isnan(offsets), axis=0), 1)
    # Noise in many dimensions is far from any map too, but on all sides of it.
    shifts = som.mask * (np.nansum(offsets, 0) / known) ** 2
    if min(np.median(distances), np.sqrt(shifts.sum())) <= 2 * radius:
        return []
    return [som.names[at] for at in np.argsort(-shifts, kind="stable")[:3] if shifts[at] > shifts.max() / 4]


def other_rows(case: Case) -> Finding | None:
    if not case.is_other_rows:
        return None
    text = "The map was not trained on these rows. Where they fit badly, they may differ from its own."
    if case.ev.mapped_rows and (far := _far_columns(case)):
        text = f"The map was not trained on these rows, and they lie far outside it, most of all in {listed(far)}."
        return Finding("Other rows", "note", text, "Check that these columns are in the same units as in training.")
    return Finding("Other rows", "note", text, ON_TRAINING_DATA)


def unseen_rows(case: Case) -> Finding | None:
    whole, title = case.whole, "Unseen rows"
    if whole.seen is None or not case.ev.mapped_rows or not len(rows := np.flatnonzero(~whole.seen & whole.is_mapped)):
        return None
    own, distances = case.ev.distance[case.ev.is_mapped], whole.distance[rows]
    is_worse = distances > np.quantile(own, 0.99)
    text = (
        f"The map was trained without {counted(len(rows), 'row')}. The quantization error is "
        f"{number(distances.mean(), 3)} there, and {number(own.mean(), 3)} on the {len(own):,} that it saw."
    )
    if is_worse.mean() <= 0.1:
        return Finding(title, "good", text, NOTHING)
    text += f" {percent(is_worse.mean(), 0)} of the unseen rows fit worse than 99% of the seen ones."
    text += " The map's measures count all rows, and the other checks only the seen ones."
    remedy = Remedy("show", "Show these rows", rows=rows[is_worse])
    return Finding(title, "note", text, "Look at what sets those rows apart before you trust their places.", (remedy,))
