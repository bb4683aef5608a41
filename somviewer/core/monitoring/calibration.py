"""Learning from data of normal operation what a map's alarms are held against."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.chunks import map_chunks, one_blas_thread, sample
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.subsets import row_mask
from somviewer.core.errors import InputError
from somviewer.core.maps.evaluation import evaluate
from somviewer.core.maps.map import Map
from somviewer.core.maps.records import Limits
from somviewer.core.monitoring.alarms import Monitoring
from somviewer.core.monitoring.normal import Gauge, NormalOperation, without_logarithms
from somviewer.core.monitoring.sensor_checks import fit_checks, values_of
from somviewer.core.monitoring.state_fitting import BLOCKS, FOLDS, FittedStates, fit_states, folds, group_means
from somviewer.core.monitoring.states import States
from somviewer.core.monitoring.timeline import Timeline
from somviewer.core.progress import stage
from somviewer.core.search import Search

QUANTILE, DELAY, HOLD = 0.99, 3, 15
# An alarm clears below the level that normal rows exceed this many times as often as the limit.
_CLEAR_ODDS = 5
# Without logarithms a long tail is noisy, so that score gets only this share of the false alarms.
_PLAIN_SHARE = 0.2
LEAST_ROWS = 10
# Beyond this many rows, more of them no longer move the limit.
_ENOUGH_ROWS = 20_000
# With more sensors, a covariance costs too much to fit and to store, and the distance to the BMU is the score.
MOST_SENSORS = 500


def calibrate(
    som: Map,
    normal_data: Any,
    quantile: float = QUANTILE,
    *,
    rows: Any = None,
    keep: Any = False,
    delay: int = DELAY,
    hold: int = HOLD,
    clear: float | None = None,
) -> Map:
    """The same map with the `limits` that `monitor` needs, learnt from raw data of normal operation.

    quantile: the share of normal rows that score below the limit when their block of time is left out.
    rows: the normal rows, as a condition, a boolean mask or indices. By default all, or those that trained the map,
        also if their table has grown since.
    keep: rows far from the rest are left out, and listed in `som.limits.normal.left_out`. True accepts them all as
        normal, and a mask or indices accept those. They then become states of their own, and do not raise the limit.
    delay: how many rows in a row must be above the limit to raise an alarm. One at twice the limit needs none.
    hold, clear: an alarm ends after `hold` rows in a row below `clear` times the limit. By default that is the level
        which normal rows exceed five times as often as the limit.

    Missing values (NaN) are allowed. Rows with under a quarter of their sensors do not count. Text labels that
    behave like a state, such as a mode, are remembered in `som.limits.normal.checks.categories`.
    """
    if isinstance(quantile, bool) or not isinstance(quantile, Real) or not 0 < float(quantile) <= 1:
        raise InputError(f"The quantile must be above 0 and at most 1, such as 0.99, not {quantile!r}.")
    rule = Limits(1.0, delay, hold, 1.0 if clear is None else clear)
    data = som.match(normal_data)
    own = som.training.table_in(data)
    is_training = own is not None
    if rows is None:
        rows = slice(None) if own is None else np.flatnonzero(_training_rows(som, own))
    is_normal = row_mask(data, rows)
    order = Timeline.of(data).rows
    order = order[is_normal[order]]
    some = sample(order, max(_ENOUGH_ROWS, 5 * som.units))
    with stage(0, 0.2):
        seen = Monitoring(evaluate(som, Dataset(values_of(data, some), data.names)), np.inf) if len(some) else None
    if seen is None or (usable := np.count_nonzero(~seen.is_blind)) < LEAST_ROWS:
        raise InputError(
            f"An alarm limit needs at least {LEAST_ROWS} rows of normal operation that have their sensor values, and "
            f"{data.name} has {usable if seen else 0}. Use a longer period."
        )
    with stage(0.2, 0.8), one_blas_thread:
        some, distance, bmu = (each[~seen.is_blind] for each in (some, seen.distance, seen.evaluation.bmu))
        values = values_of(data, some)
        scaled = som.scaling.apply(values)
        own_units, plain = without_logarithms(som.scaling), None
        with stage(0, 0.6 if own_units else 1):
            is_used, sensors, fitted = _fit_without_wild_rows(som, values, scaled, bmu, distance)
        if fitted and own_units:
            with stage(0.6, 1):
                plain = fit_states(own_units.apply(values[is_used])[:, sensors], bmu[is_used])
    errors = [distance[is_used], *([_held_out_errors(som, scaled[is_used], bmu[is_used])] if is_training else [])]
    limit = max(float(np.quantile(pool, quantile)) for pool in errors) or 1.0
    states, optimism, lengths = (
        (fitted.states, fitted.optimism, fitted.lengths) if fitted else (None, np.ones(0), errors[-1])
    )
    # A row that is far from normal only while its block is out shows something new, which should raise an alarm.
    is_usual = lengths <= _fence(lengths)
    highest = lengths = lengths[is_usual]
    if plain:
        plain_top = np.quantile(plain.lengths[is_usual], 1 - _PLAIN_SHARE * (1 - quantile))
        ratio = float(np.quantile(lengths, quantile) / (plain_top or 1))
        highest = np.maximum(lengths, ratio * plain.lengths[is_usual])
    top, low = np.quantile(highest, [quantile, max(1 - _CLEAR_ODDS * (1 - quantile), quantile / 2)]).tolist()

    is_wild = np.zeros(len(data), bool)
    is_kept = np.full(len(data), keep) if isinstance(keep, bool) else row_mask(data, keep)
    is_wild[some[~is_used]] = True
    if states:
        with stage(0.8, 0.9):
            others = np.setdiff1d(order, some, assume_unique=True)
            is_wild[others] = _lengths_in(som, data, others, sensors, states) > _fence(lengths)
        if (is_own := ~is_used & is_kept[some]).any():
            states = _with_states_for(states, scaled[is_own][:, sensors], bmu[is_own])
            if plain and own_units:
                kept = own_units.apply(values[is_own])[:, sensors]
                plain = replace(plain, states=_with_states_for(plain.states, kept, bmu[is_own]))
    is_wild &= ~is_kept
    with stage(0.9, 1):
        checks = fit_checks(som, data, order[~is_wild[order]], np.isin(np.arange(len(som.names)), sensors))
    gain, level, left_out = limit / (top or 1), low / top if low else 1.0, np.flatnonzero(is_wild)
    second = Gauge(plain.states, gain * ratio, plain.optimism) if plain else None
    normal = NormalOperation(
        checks, sensors, states, gain, optimism, limit, level, quantile, data.name, len(order), left_out, second
    )
    return som.replace(limits=replace(rule, distance=limit, clear=level if clear is None else clear, normal=normal))


def recalibrated(som: Map, normal_data: Any, old: Limits | None, **options: Any) -> Map:
    """`calibrate`, keeping what the user chose in `old`. A typed limit keeps its ratio to the learnt one."""
    if not (old and old.normal):
        return calibrate(som, normal_data, **options)
    clear = None if old.clear == old.normal.clear else old.clear
    som = calibrate(som, normal_data, old.normal.quantile, delay=old.delay, hold=old.hold, clear=clear, **options)
    assert som.limit is not None
    return som.with_limit(som.limit * (old.distance / old.normal.limit))


def _training_rows(som: Map, data: Dataset) -> np.ndarray:
    """A mask of the rows of its training table that the map learnt from."""
    rows, weights = som.training.seen(data), som.training.weights_of(data)
    if rows is None or (weights is not None and len(weights) != len(data)):
        raise InputError(f"The map was trained on part of {data.name}, in another order. Say which rows are normal.")
    return rows if weights is None else rows & (weights > 0)


def _fit_without_wild_rows(
    som: Map, values: np.ndarray, scaled: np.ndarray, bmu: np.ndarray, distance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, FittedStates | None]:
    """Which rows are used, the features that vary in them, and the states of those."""
    is_used = ~_is_gross(som, values, scaled)
    for is_last in (False, True):
        some = scaled[is_used]
        sensors = np.flatnonzero((np.fmax.reduce(some) > np.fmin.reduce(some)) & (som.mask > 0))
        fitted = None
        if 0 < len(sensors) <= MOST_SENSORS:
            with stage(0.5 * is_last, 0.5 + 0.5 * is_last):
                fitted = fit_states(some[:, sensors], bmu[is_used])
        lengths = fitted.lengths if fitted else distance[is_used]
        is_wild = lengths > _fence(lengths)
        if is_last or not is_wild.any() or len(lengths) < BLOCKS:
            break
        is_used[is_used] = ~is_wild
    return is_used, sensors, fitted


def _is_gross(som: Map, values: np.ndarray, scaled: np.ndarray) -> np.ndarray:
    """Rows that would pass for a state of their own if they recur: a logger's zeros, and values ten ranges away.

    A range is that of the middle 90% of a sensor's values. Whatever fills more than a block of time is a mode.
    """
    is_zero = (values == 0).all(1) & (values.shape[1] > 2)
    watched = scaled[:, som.mask > 0]
    usual = watched[~is_zero] if is_zero.mean() < 0.5 else watched
    low, high = np.nanquantile(np.where(np.isnan(usual).all(0), 0, usual), [1 / BLOCKS, 1 - 1 / BLOCKS], axis=0)
    reach = np.where(high > low, 10 * (high - low), np.inf)
    is_gross = ((watched < low - reach) | (watched > high + reach)).any(1) | is_zero & (is_zero.mean() <= 1 / BLOCKS)
    return is_gross & (is_gross.mean() < 0.5)


def _fence(lengths: np.ndarray) -> float:
    """The length beyond which a row is no part of normal operation: 5.5 standard deviations for a single sensor."""
    middle, high = np.nanquantile(lengths, [0.5, 0.9])
    return float(middle + 5 * (high - middle)) if high > middle else np.inf


def _lengths_in(som: Map, data: Dataset, rows: np.ndarray, sensors: np.ndarray, states: States) -> np.ndarray:
    def measure(part: slice) -> np.ndarray:
        return states.lengths(som.scaling.apply(values_of(data, rows[part]))[:, sensors])

    return np.concatenate([np.zeros(0), *map_chunks(measure, len(rows), data.chunk_rows)])


def _with_states_for(states: States, values: np.ndarray, bmu: np.ndarray) -> States:
    """One more state for each unit that these rows have as their BMU."""
    fit = states.fit(values)
    centres = group_means(states.centres[fit.state] + fit.residual, bmu)
    return replace(states, centres=np.vstack([states.centres, centres]))


def _held_out_errors(som: Map, scaled: np.ndarray, bmu: np.ndarray) -> np.ndarray:
    """A map fits its training rows too well, so each block is measured on the units' means of the other blocks."""
    whole, fold, errors = np.where(np.isnan(scaled), som.codebook[bmu], scaled), folds(len(scaled)), []
    for out in (fold == each for each in range(min(FOLDS, len(scaled)))):
        means = group_means(whole[~out], bmu[~out])
        # The search gives two BMUs, and so needs two vectors.
        errors.append(Search(np.vstack([means, means[:1]]), som.mask).nearest(whole[out])[1][:, 0])
    return np.concatenate(errors)
