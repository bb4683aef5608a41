"""Training and measuring the candidates of a search: here on threads or in processes, or on a Dask cluster."""

import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from somviewer.core.chunks import map_items, thread_count, using_threads
from somviewer.core.data.columns import Feature
from somviewer.core.data.dataset import Dataset
from somviewer.core.data.lazy import LazyMatrix
from somviewer.core.errors import InputError
from somviewer.core.maps.distortion import distortion_terms
from somviewer.core.maps.grid import Grid
from somviewer.core.maps.map import Map
from somviewer.core.progress import Cancelled, report, stage
from somviewer.core.selection.candidates import Candidate
from somviewer.core.selection.processes import map_in_processes
from somviewer.core.training.algorithms import train

Matrix = np.ndarray | LazyMatrix

# On fewer values, as in sequential training, numpy's calls are so short that only processes can share the work.
_FEWEST_VALUES = 2**16
# Each candidate in training holds a working copy of the data, and this is the most for all of those together.
_MOST_VALUES = 2**24
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class TrialSettings:
    """What sets one candidate apart from the others."""

    number: int
    grid: Grid
    kernel: str
    radii: tuple[float, float]
    init: str
    seed: int


@dataclass(frozen=True, eq=False)
class Trial:
    """What all candidates share. It holds bare matrices, since a Dataset would pickle each feature twice.

    The cost function is measured on `fitted`: the `training` rows but for those of weight 0. The other measures come
    from `judged`, which is that same matrix unless rows are held out.
    """

    training: Matrix
    fitted: Matrix
    judged: Matrix
    features: tuple[Feature, ...]
    options: dict[str, Any]

    def run(self, settings: TrialSettings) -> Candidate:
        """The map comes without its recipe and row weights, which all candidates share and which can be large."""
        data = bare_table(self.training, self.features)
        own: dict[str, Any] = {"kernel": settings.kernel, "init": settings.init, "seed": settings.seed}
        with stage(0, 0.8):
            som = train(data, settings.grid, radius=settings.radii, **own, **self.options)
        if som.partial:
            raise Cancelled
        with stage(0.8, 0.95):
            evaluation = som.evaluate(data if self.fitted is self.training else Dataset(self.fitted, data.names))
        with stage(0.95, 0.95):
            terms = distortion_terms(evaluation)
            if self.judged is not self.fitted:
                evaluation = som.evaluate(Dataset(self.judged, data.names))
            unweighted = replace(som.training.settings, weights=None)  # type: ignore[call-arg]
            return Candidate(
                settings.number,
                settings.grid,
                radius=settings.radii[1],
                **own,
                map=Map(som.graph, som.codebook, training=replace(som.training, settings=unweighted)),
                accuracy=terms.accuracy,
                ordering=terms.ordering,
                quantization_error=evaluation.quantization_error,
                topographic_error=evaluation.topographic_error,
                goodness=evaluation.goodness,
            )


def bare_table(values: Matrix, features: tuple[Feature, ...]) -> Dataset:
    """A table of the features alone, each of which still knows its column and category."""
    table = Dataset(values, [feature.name for feature in features])
    table.features = features
    return table


def run_here(trial: Trial, planned: Sequence[TrialSettings]) -> Generator[Candidate, None, None]:
    """One candidate per core, or else one at a time with all cores at its disposal."""
    values = len(trial.training) * len(trial.features)
    if values > _MOST_VALUES / thread_count():
        for done, settings in enumerate(planned):
            with stage(done / len(planned), (done + 1) / len(planned)):
                candidate = trial.run(settings)
            yield candidate
    elif values < _FEWEST_VALUES or trial.options.get("algorithm") == "sequential":
        yield from map_in_processes(trial.run, planned)
    else:
        yield from map_items(trial.run, planned)


def run_on_cluster(trial: Trial, planned: Sequence[TrialSettings], client: Any) -> Generator[Candidate, None, None]:
    """One task per candidate, in the order in which they finish. Dask repeats the tasks of a worker that is lost."""
    if not hasattr(client, "nthreads"):
        raise InputError(f"client must be a dask.distributed.Client, not {client!r}.")
    import dask
    from distributed import KilledWorker

    # The data is a task's result too. Scattered, it would be gone for good with the worker that held it.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1PB"}):
        shared = client.submit(copy, trial, pure=False)
    tasks = [client.submit(_run_on_worker, shared, each, pure=False, priority=-each.number) for each in planned]
    try:
        while tasks:
            report(1 - len(tasks) / len(planned))
            time.sleep(_POLL_SECONDS)
            for task in [task for task in tasks if task.done()]:
                tasks.remove(task)
                yield task.result()
    except (KilledWorker, CancelledError) as error:
        raise InputError(
            "The cluster gave up on a candidate. Check that it is running, and that each thread of a worker has "
            "memory for a copy of the data."
        ) from error
    finally:
        for task in (*tasks, shared):
            task.release()


def _run_on_worker(trial: Trial, settings: TrialSettings) -> Candidate:
    """Dask runs a task on each of a worker's threads."""
    with using_threads(1):
        return trial.run(settings)
