"""Finding the best map: which candidates to train, on which rows."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

from somviewer.core.data.subsets import some_rows
from somviewer.core.errors import InputError, require_count, require_one_of
from somviewer.core.limits import memory, require_room
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import Cancelled, stage
from somviewer.core.selection.candidates import Candidate, MapSelection
from somviewer.core.selection.trials import Trial, TrialSettings, bare_table, run_here, run_on_cluster
from somviewer.core.settings import KERNELS, SequentialSettings, as_radius
from somviewer.core.training.chosen_rows import chosen_rows
from somviewer.core.training.defaults import default_first_radius, grid_for
from somviewer.core.training.training_rows import TrainingRows, training_rows
from somviewer.core.wording import counted, listed

RESTARTS = 5
MAX_CANDIDATES = 10_000
# The default sizes, as multiples of the default number of units.
_SIZES = (0.5, 0.7, 1.4, 2)
_OWN_OPTIONS = ("init", "kernel", "radius", "seed")
# The options of `train` that are the same for every candidate.
SHARED_OPTIONS = ("algorithm", *(name for name in SequentialSettings.declared() if name not in _OWN_OPTIONS))


def select_map(
    data: Any,
    grids: Any = None,
    *,
    radii: Any = (1.0,),
    kernels: Any = ("gaussian",),
    restarts: int = RESTARTS,
    holdout: float | None = None,
    lattice: str = "hex",
    shape: str = "sheet",
    diagonals: bool = False,
    first_radius: float | None = None,
    seed: int = 0,
    progress: Callable[[MapSelection], bool | None] | None = None,
    client: Any = None,
    **train_options: Any,
) -> MapSelection:
    """Train `restarts` maps for each combination of grid, kernel and last radius, and choose in Kaski's two stages.

    `grids` lists Grids or numbers of units, by default from half to twice the default size; `lattice`, `shape` and
    `diagonals` apply to all but Grids. `holdout` is a share of the rows that no candidate is trained on, and on which
    goodness is measured. `progress` gets the selection so far after each candidate. If it returns False or the work is
    cancelled, the finished candidates are kept. With a Dask `client`, its workers train the candidates.
    """
    if foreign := [name for name in train_options if name not in SHARED_OPTIONS]:
        raise InputError(
            f"The search does not take {listed(foreign)}. It chooses the starts itself, tries those given as grids, "
            f"kernels and radii, and passes on {', '.join(SHARED_OPTIONS)}."
        )
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function that takes the selection so far, not {progress!r}.")
    kernels, radii = _distinct("kernel", kernels, _as_kernel), _distinct("last radius", radii, as_radius)
    restarts, seed = require_count("number of starts", restarts), require_count("seed", seed, 0)
    if first_radius is not None and as_radius(first_radius) < max(radii):
        raise InputError(f"The first radius, {first_radius:g}, is smaller than the last, {max(radii):g}. Raise it.")
    with stage(0, 0):
        chosen = chosen_rows(data, SequentialSettings.picked_from(train_options).checked())
        options = train_options | {name: getattr(chosen.settings, name) for name in ("rows", "weights", "mask")}
        trial, rows, held_out, whole = _prepare(chosen.data, holdout, seed, options)
        grids = _as_grids(grids, rows, (lattice, shape, diagonals))
    _require_room(grids, restarts * len(kernels) * len(radii), len(trial.features))
    planned: list[TrialSettings] = []
    # Every combination gets its first start before any gets a second, so a search that is stopped has tried them all.
    for start, grid, kernel, last in product(range(restarts), grids, kernels, radii):
        init, own_seed, first = _start(start, seed, grid)
        planned.append(
            TrialSettings(len(planned) + 1, grid, kernel, (first_radius or max(first, last), last), init, own_seed)
        )
    selection = MapSelection([], len(planned), len(rows.usable), chosen.indices[held_out])
    with closing(run_here(trial, planned) if client is None else run_on_cluster(trial, planned, client)) as finished:
        try:
            for candidate in finished:
                som = chosen.placed(_completed(candidate.map, rows, whole, held_out))
                selection = _joined(selection, replace(candidate, map=som))
                answer = progress(selection) if progress else None
                if answer is not None and not answer:
                    break
        except Cancelled:
            if not selection.candidates:
                raise
    return selection


def _start(index: int, seed: int, grid: Grid) -> tuple[str, int, float]:
    """The kind of start, its seed and its first radius, each as the window's form can take it.

    The first is that of `train`. A wide neighbourhood smooths a random codebook away, and with one schedule many
    random starts would end in the very same map, so each gets a first radius of its own.
    """
    if not index:
        return "pca", seed, default_first_radius(grid)
    # Steps of the golden ratio spread any number of starts evenly, here from half the long side down to a quarter.
    first = default_first_radius(grid, ordered_start=False) * 0.5 ** ((index - 1) * 0.618 % 1)
    return "random", int(np.random.default_rng([seed, index]).integers(2**31 - 1)), round(first, 2)


def _joined(selection: MapSelection, candidate: Candidate) -> MapSelection:
    return replace(selection, candidates=sorted([*selection.candidates, candidate], key=lambda each: each.number))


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


def _as_grids(grids: Any, rows: TrainingRows, kind: tuple[str, str, bool]) -> list[Grid]:
    if grids is None:
        usual, most = grid_for(rows, *kind), len(rows.usable) // 2
        around = [grid_for(rows, *kind, max(4, min(round(usual.units * factor), most))) for factor in _SIZES]
        # Rounded to whole rows and columns, two sizes may come out nearly equal.
        chosen = [usual]
        for grid in around:
            if grid.units <= most and all(abs(np.log(grid.units / other.units)) > 0.1 for other in chosen):
                chosen.append(grid)
        return sorted(chosen, key=lambda grid: grid.units)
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
