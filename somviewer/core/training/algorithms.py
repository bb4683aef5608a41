"""The training functions. Each takes its algorithm's settings as keyword arguments, and drains `snapshots`."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from somviewer.core.data.subsets import row_mask
from somviewer.core.errors import InputError, require_one_of
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.prediction.outcomes import outcome_in, split_outcomes
from somviewer.core.prediction.supervision import taught
from somviewer.core.progress import Cancelled, stage
from somviewer.core.settings import (
    ALGORITHMS,
    SOM_ALGORITHMS,
    BatchSettings,
    CellSettings,
    CommonSettings,
    MsclSettings,
    SequentialSettings,
    Settings,
)
from somviewer.core.training.chosen_rows import chosen_rows
from somviewer.core.training.competitive.growing_cells import cell_snapshots
from somviewer.core.training.competitive.mscl import mscl_snapshots
from somviewer.core.training.snapshot import Progress, Snapshot, drain
from somviewer.core.training.som import som_snapshots
from somviewer.core.wording import listed

P = ParamSpec("P")
Arguments = TypeVar("Arguments", bound=Settings)


def _taking(arguments: Callable[P, Arguments]) -> Callable[[Callable[[Arguments], Map]], Callable[P, Map]]:
    """Give a function a dataclass's fields as its parameters, for callers, type checkers and `help` alike."""

    def decorate(function: Callable[[Arguments], Map]) -> Callable[P, Map]:
        @wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> Map:
            return function(arguments(*args, **kwargs))

        lines = [
            f"{name}={each.default!r}: {each.about} {', '.join(map(repr, each.choices))}".strip()
            for name, each in arguments.declared().items()  # type: ignore[attr-defined]
        ]
        call.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        vars(call)["__signature__"] = inspect.signature(arguments).replace(return_annotation=Map)
        return call

    return decorate


@dataclass(frozen=True, eq=False)
class TrainArguments(SequentialSettings):
    data: Any
    grid: Grid | None = None
    _: KW_ONLY
    algorithm: str = "batch"
    targets: Any = None
    progress: Progress | None = None
    client: Any = None


@dataclass(frozen=True, eq=False)
class CellArguments(CellSettings):
    data: Any
    _: KW_ONLY
    targets: Any = None
    progress: Progress | None = None


@dataclass(frozen=True, eq=False)
class MsclArguments(MsclSettings):
    data: Any
    _: KW_ONLY
    targets: Any = None
    progress: Progress | None = None


@_taking(TrainArguments)
def train(given: TrainArguments) -> Map:
    """Train a self-organizing map. `train(data, som.grid, mask=som.mask, **som.settings)` trains `som` again.

    data: a Dataset, a data frame, or a rows x features array with NaN for missing.
    grid: the lattice; by default `default_grid(data)`.
    algorithm: "batch" or "sequential". The learning rate and `shuffle` are for sequential training only.
    targets: the columns to learn to predict, which take no part in placing rows; by default those with the role
        "target". Give their names, or a dict from each name to its values per row, or to "classes" or "numbers".
    progress: a function of each snapshot. If it returns False, training stops with the map as it stands.
    client: a Dask client, on whose workers batch epochs run.

    Without `epochs`, batch training on many rows is "quick": all epochs but the last take samples. With `epochs`, or
    with `effort="exact"`, each epoch takes every row.

    `init` may also be a units x features codebook in scaled units. `radius` is a (first, last) tuple or a list with one
    per epoch. `mask` has one weight per feature, and `weights` one per row. `rows` is a condition, a boolean mask or
    indices; the map, its scaling and its size come out as if only those rows existed, in the table's order.
    """
    require_one_of("algorithm", given.algorithm, SOM_ALGORITHMS)
    return _drained(given.algorithm, given.checked(), grid=given.grid, client=given.client)


@_taking(CellArguments)
def grow_cells(given: CellArguments) -> Map:
    """Grow a mesh of segments, triangles or tetrahedra (Fritzke's growing cell structures).

    `data`, `targets` and `progress` are as in `train`. The measure "error" evens out the error, and "hits" follows the
    density.
    """
    return _drained("cells", given)


@_taking(MsclArguments)
def train_mscl(given: MsclArguments) -> Map:
    """Train units with no links between them, by magnitude sensitive competitive learning.

    `data`, `targets` and `progress` are as in `train`. A unit's `magnitude` is its mean "error", a "constant" (plain
    competitive learning), the mean of the named column over the rows that it wins, or a function from its vector, in
    the data's own units, to a number of at least 0.
    """
    return _drained("mscl", given)


def _drained(algorithm: str, given: TrainArguments | CellArguments | MsclArguments, **run: Any) -> Map:
    if given.progress is not None and not callable(given.progress):
        raise InputError(f"progress must be a function that takes a snapshot, not {given.progress!r}.")
    options = {name: getattr(given, name) for name in ALGORITHMS[algorithm].settings.declared()}
    return drain(snapshots(given.data, algorithm=algorithm, targets=given.targets, **run, **options), given.progress)


def snapshots(
    data: Any,
    grid: Grid | None = None,
    *,
    algorithm: str = "batch",
    every: int | None = None,
    targets: Any = None,
    **options: Any,
) -> Iterator[Snapshot]:
    """The run of any algorithm, as a generator of snapshots. One that takes samples yields after `every` of them.

    `options` are the algorithm's settings. A SOM also takes a Dask `client`, and a `schedule` in place of its decays.
    """
    require_one_of("algorithm", algorithm, ALGORITHMS)
    kind = ALGORITHMS[algorithm]
    takes = [*kind.settings.declared(), *("grid", "client", "schedule") * kind.has_lattice]
    if foreign := [name for name in (*options, *["grid"] * bool(grid)) if name not in takes]:
        raise InputError(
            f"The algorithm '{algorithm}' does not take {listed(foreign)}. Its options are {', '.join(takes)}."
        )
    settings = kind.settings.picked_from(options).checked()
    data, outcomes = split_outcomes(data, targets)
    return taught(_run(data, grid, settings, every, options.get("client"), options.get("schedule")), data, outcomes)


def _run(
    data: Any, grid: Grid | None, settings: CommonSettings, every: int | None, client: Any, schedule: Any
) -> Iterator[Snapshot]:
    with stage(0, 0):
        chosen = chosen_rows(data, settings)
    data, settings = chosen.data, chosen.settings
    if isinstance(settings, BatchSettings):
        run = som_snapshots(data, grid, settings, every, client, schedule)
    elif isinstance(settings, CellSettings):
        run = cell_snapshots(data, settings, every)
    else:
        assert isinstance(settings, MsclSettings)
        run = mscl_snapshots(data, settings, every)
    yield from map(chosen.placed_snapshot, run)


def retrain(som: Map, data: Any, rows: Any = None) -> Map:
    """Train again with the map's settings, on the `rows` of `data` (indices or a boolean mask), or on its own.

    In another table, its own rows are those that meet its condition, if it has one, and else all. It learns those of
    the map's targets that the data has. Unlike `train`, it gives no partial map when cancelled.
    """
    if "algorithm" not in som.settings:
        raise InputError("This map does not record how it was trained, so it cannot be trained again.")
    data, settings = som.match(data).with_settings(), {"transforms": {}, **som.settings}
    outcomes = [found for target in som.targets.values() if (found := outcome_in(data, target))]
    if (own := settings.pop("rows", None)) is not None and rows is None:
        rows = som.training.seen(data)
        if rows is None and isinstance(own, str):
            rows = row_mask(data, own)
    if rows is not None:
        if (weights := som.training.weights_of(data)) is not None:
            if len(weights) != len(data):
                raise InputError(
                    f"The map was trained with weights for {len(weights):,} rows, and {data.name} has {len(data):,}. "
                    "Use the data that it was trained on."
                )
            settings["weights"] = np.asarray(weights)[rows]
        data, outcomes = data.take(rows), [replace(each, column=each.column.take(rows)) for each in outcomes]
    trained = drain(taught(snapshots(data, som.grid, mask=som.mask, targets=(), **settings), data, outcomes), None)
    if trained.partial:
        raise Cancelled
    return trained
