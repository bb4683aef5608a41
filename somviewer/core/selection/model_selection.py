"""Finding the best map: which candidates to train, on which rows."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.data.subsets import some_rows
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.limits import memory, require_room
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.prediction.outcomes import split_outcomes
from somviewer.core.prediction.supervision import with_outcomes
from somviewer.core.progress import Cancelled, stage
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.selection.plans import last_radii, other_sizes, plan, proportions
from somviewer.core.selection.trials import Trial, bare_table, run_here, run_on_cluster
from somviewer.core.settings import KERNELS, SequentialSettings, as_radius
from somviewer.core.training.chosen_rows import chosen_rows
from somviewer.core.training.defaults import grid_for
from somviewer.core.training.training_rows import TrainingRows, training_rows
from somviewer.core.wording import counted, listed

# Starts per combination, with grids that are given and at one size.
RESTARTS, RESTARTS_AT_ONE_SIZE = 5, 3
MAX_CANDIDATES = 10_000
_OWN_OPTIONS = ("init", "kernel", "radius", "seed")
# The options of `train` that are the same for every candidate.
SHARED_OPTIONS = ("algorithm", *(name for name in SequentialSettings.declared() if name not in _OWN_OPTIONS))


def select_map(
    data: Any,
    grids: Any = None,
    *,
    size: Grid | int | None = None,
    radii: Any = None,
    kernels: Any = ("gaussian",),
    restarts: int | None = None,
    holdout: float | None = None,
    lattice: str | None = None,
    shape: str = "sheet",
    diagonals: bool = False,
    first_radius: float | None = None,
    seed: int = 0,
    targets: Any = None,
    progress: Callable[[MapSelection], bool | None] | None = None,
    client: Any = None,
    **train_options: Any,
) -> MapSelection:
    """Train `restarts` maps for each combination of grid, kernel and last radius, and choose in Kaski's two stages.

    grids: Grids or numbers of units. `lattice`, `shape` and `diagonals` apply to all but Grids. Without any, the
        search keeps to `size` and tries other proportions. Its best map then has neither a worse goodness nor more
        topographic error than plain training's, and `size_curve` shows what other sizes would give.
    size: a Grid or a number of units; by default that of `train`.
    radii, restarts: the last radii and the starts to try. By default 1 and five with `grids`, and else three of each.
    holdout: a share of the rows that no candidate is trained on, and on which goodness is measured.
    targets: as in `train`. Only the best map learns them.
    progress: gets the selection so far after each map. If it returns False or the work is cancelled, the finished
        candidates are kept.
    client: a Dask client, whose workers train the candidates.
    """
    if foreign := [name for name in train_options if name not in SHARED_OPTIONS]:
        raise InputError(
            f"The search does not take {listed(foreign)}. It chooses the starts itself, tries those given as grids, "
            f"kernels and radii, and passes on {', '.join(SHARED_OPTIONS)}."
        )
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function that takes the selection so far, not {progress!r}.")
    if grids is not None and size is not None:
        raise InputError("Give either the grids to try or the one size to keep to.")
    kernels = _distinct("kernel", kernels, _as_kernel)
    radii = (None if grids is None else [1.0]) if radii is None else _distinct("last radius", radii, as_radius)
    restarts = (RESTARTS_AT_ONE_SIZE if grids is None else RESTARTS) if restarts is None else restarts
    restarts, seed = require_count("number of starts", restarts), require_count("seed", seed, 0)
    if first_radius is not None and as_radius(first_radius) < max(radii or [0]):
        raise InputError(
            f"The first radius, {first_radius:g}, is smaller than the last, {max(radii or [0]):g}. Raise it."
        )
    data, outcomes = split_outcomes(data, targets)
    with stage(0, 0):
        chosen = chosen_rows(data, SequentialSettings.picked_from(train_options).checked())
        options = train_options | {
            name: getattr(chosen.settings, name)
            for name in ("rows", "weights", "mask", "anomalies", "transforms", "row_scaling")
        }
        trial, rows, held_out, whole = _prepare(chosen.data, holdout, seed, options)
        kind, at_one_size = (lattice, shape, diagonals), grids is None
        if at_one_size:
            grids = proportions(grid_for(rows, *kind) if size is None else _as_grids([size], rows, kind)[0])
        grids = _as_grids(grids, rows, kind)
        neighbourhoods = [(each, last) for each in kernels for last in radii or last_radii(grids[0], rows, each)]
        _require_room(grids, restarts * len(neighbourhoods), len(trial.features))
        planned = plan(grids, neighbourhoods, restarts, seed, first_radius)
        selection = MapSelection(
            [], len(planned), len(rows.usable), chosen.indices[held_out], 1 if at_one_size else None
        )
        planned += other_sizes(planned[0], rows, len(planned) + 1) if at_one_size else []
    trained = run_here(trial, planned) if client is None else run_on_cluster(trial, planned, client)
    try:
        with stage(0, 0.9 if outcomes else 1), closing(trained):
            for candidate in trained:
                som = chosen.placed(_completed(candidate.map, rows, whole, held_out))
                selection = _joined(selection, replace(candidate, map=som))
                answer = progress(selection) if progress and selection.candidates else None
                if answer is not None and not answer:
                    break
        if outcomes:
            with stage(0.9, 1):
                best = replace(selection.winner, map=with_outcomes(selection.best, data, outcomes))
            selection = _joined(selection, best)
    except Cancelled:
        if not selection.candidates:
            raise
    return selection


def _joined(selection: MapSelection, candidate: Candidate) -> MapSelection:
    """With this candidate in its place."""
    by_number = {each.number: each for each in (*selection.trained, candidate)}
    ordered = [by_number[number] for number in sorted(by_number)]
    count = sum(number <= selection.planned for number in by_number)
    return replace(selection, candidates=ordered[:count], sizes=ordered[count:])


def _completed(som: Map, rows: TrainingRows, whole: TrainingRows, held_out: np.ndarray) -> Map:
    """A trial's map with the recipe and the row weights that all candidates share, and the rows that it saw."""
    seen = None
    if len(held_out):
        seen = np.ones(len(whole.data), bool)
        seen[held_out] = False
    return som.replace(recipe=replace(whole.recipe, scaling=rows.recipe.scaling)).with_training(
        settings=replace(som.training.settings, weights=rows.weights),  # type: ignore[call-arg]
        data_name=whole.data.name,
        data_hashes=tuple(dict.fromkeys((rows.data_hash, whole.data_hash))),
        rows=seen,
        length=len(whole.data),
    )


def _prepare(
    data: Any, holdout: Any, seed: int, options: dict[str, Any]
) -> tuple[Trial, TrainingRows, np.ndarray, TrainingRows]:
    """The trial, its training rows, the indices of the rows that are held out, and all rows."""
    settings = SequentialSettings.picked_from(options).checked()
    rows = whole = training_rows(data, settings)
    table, held_out = whole.data, _held_out(whole, holdout, seed)
    if len(held_out):
        kept = np.delete(np.arange(len(table)), held_out)
        training = bare_table(some_rows(table.values, kept), table.features).named(table.name)
        weights = None if whole.weights is None else whole.weights[kept]
        rows = training_rows(training, replace(settings, mask=whole.mask, weights=weights))
    values = rows.data.values
    fitted = values if rows.weights is None else some_rows(values, np.flatnonzero(rows.weights))
    judged = some_rows(table.values, held_out) if len(held_out) else fitted
    shared = options | {"weights": rows.weights, "mask": rows.mask}
    return Trial(values, fitted, judged, table.features, shared), rows, held_out, whole


def _held_out(rows: TrainingRows, share: Any, seed: int) -> np.ndarray:
    if share is not None and (isinstance(share, bool) or not isinstance(share, Real) or not 0 <= float(share) < 1):
        raise InputError(f"The held-out share must be at least 0 and below 1, such as 0.2, not {share!r}.")
    if not share:
        return np.empty(0, int)
    count = max(1, round(float(share) * len(rows.usable)))
    if len(rows.usable) - count < 2:
        raise InputError(
            f"Holding out {count:,} of the {len(rows.usable):,} usable rows of {rows.data.name} leaves fewer than 2 "
            "to train on. Hold out less."
        )
    return np.sort(np.random.default_rng([seed, 0]).choice(rows.usable, count, replace=False, shuffle=False))


def _as_grids(grids: Any, rows: TrainingRows, kind: tuple[str | None, str, bool]) -> list[Grid]:
    if isinstance(grids, tuple) and len(grids) == 2 and not any(isinstance(each, Grid) for each in grids):
        raise InputError(f"For one map size write Grid{grids}, and for two numbers of units write {list(grids)}.")

    def as_grid(size: Any) -> Grid:
        return size if isinstance(size, Grid) else grid_for(rows, *kind, require_count("number of units", size, 2))

    return _distinct("map size", grids, as_grid)


def _as_kernel(kernel: Any) -> str:
    require_one_of("kernel", kernel, KERNELS)
    return kernel


def _distinct(what: str, values: Any, convert: Callable[[Any], Any]) -> list[Any]:
    """One value or several, checked and without repeats."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not (distinct := list(dict.fromkeys(map(convert, several)))):
        raise InputError(f"The search needs at least one {what} to try.")
    return distinct


def _require_room(grids: list[Grid], each: int, features: int) -> None:
    """`each` is the number of candidates per grid. All their codebooks are kept."""
    planned, needed = counted(each * len(grids), "candidate"), 8 * each * features * sum(g.units for g in grids)
    advice = "Try fewer sizes, kernels, radii or starts."
    if each * len(grids) > MAX_CANDIDATES:
        raise InputError(f"{planned} are beyond the limit of {MAX_CANDIDATES:,}. {advice}")
    require_room(max(grid.units for grid in grids), features)
    if needed > memory() / 2:
        raise InputError(f"Keeping {planned} needs {needed / 1e9:,.0f} GB, over half of the memory. {advice}")
